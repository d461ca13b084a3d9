//! Checking that a graph is well formed. It runs after each pass, so that a fault is found at the pass that made it.

use super::row::{Exits, Nature};
use super::{Block, Dominators, Graph, Node, Op, Rep};

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

/// Just before the node with this index among a block's. The phis come before index zero.
#[derive(Clone, Copy)]
struct Point {
    block: Block,
    index: usize,
}

struct Verifier<'a> {
    graph: &'a Graph,
    dominators: Dominators,
    places: Vec<u32>,
    /// By node, for those that are in a block: the first point at which its result is there.
    definitions: Vec<Option<Point>>,
}

impl Graph {
    /// The error says what is wrong.
    pub(crate) fn verify(&self) -> Result<(), String> {
        let (places, definitions) = (self.places(), vec![None; self.nodes.len()]);
        let mut verifier = Verifier { graph: self, dominators: Dominators::of(self), places, definitions };
        let in_block = |block: Block| move |fault| format!("in {block:?}: {fault}");
        for (place, &block) in self.order.iter().enumerate() {
            verifier.edges(block, place).and_then(|()| verifier.placement(block)).map_err(in_block(block))?;
        }
        self.order.iter().try_for_each(|&block| verifier.nodes(block).map_err(in_block(block)))
    }
}

impl Verifier<'_> {
    fn edges(&self, block: Block, place: usize) -> Result<(), String> {
        let (graph, data) = (self.graph, &self.graph[block]);
        require!(self.places[block.index()] as usize == place, "it is in the order twice");
        require!(data.predecessors.is_empty() == (place == 0), "the entry, and no other block, has no predecessor");
        for (index, &from) in data.predecessors.iter().enumerate() {
            require!(self.dominators.has(from), "its predecessor {from:?} is not in the order");
            require!(graph[from].successors.contains(&block), "its predecessor {from:?} does not lead to it");
            require!(
                data.predecessors.len() == 1 || graph[from].successors.len() == 1,
                "the edge from {from:?} is critical"
            );
            let is_back_edge = self.places[from.index()] as usize >= place;
            let is_header = index > 0 && graph.loops.iter().any(|each| each.header == block);
            require!(
                is_back_edge == is_header,
                "the edge from {from:?} must go back if, and only if, it closes a loop"
            );
            require!(!is_back_edge || self.dominators.dominates(block, from), "its loop can be entered elsewhere");
        }
        for &to in &data.successors {
            require!(
                self.dominators.has(to) && graph[to].predecessors.contains(&block),
                "its successor {to:?} does not know it"
            );
        }
        let last = data.nodes.last().map(|&last| graph[last].op);
        let fits = matches!(
            (last, data.successors.len()),
            (Some(Op::Return | Op::Exit), 0)
                | (Some(Op::Jump), 1)
                | (Some(Op::Branch(_)), 2)
                | (Some(Op::Switch(_)), 1..)
        );
        require!(fits, "it ends with {last:?}, and has {} successors", data.successors.len());
        Ok(())
    }

    fn placement(&mut self, block: Block) -> Result<(), String> {
        let data = &self.graph[block];
        let phis = data.phis.iter().map(|&phi| (0, phi));
        for (index, node) in phis.chain((1..).zip(data.nodes.iter().copied())) {
            let op = self.graph[node].op;
            require!(!op.floats() && op != Op::Replaced, "{op:?} belongs in no block");
            require!(matches!(op, Op::Phi(_)) == (index == 0), "{op:?} is in the wrong list");
            require!(op.ends_block() == (index == data.nodes.len()), "{op:?} is at the wrong end");
            require!(
                self.definitions[node.index()].replace(Point { block, index }).is_none(),
                "{op:?} is placed twice"
            );
        }
        Ok(())
    }

    fn nodes(&self, block: Block) -> Result<(), String> {
        let (graph, data) = (self.graph, &self.graph[block]);
        for &phi in &data.phis {
            require!(
                graph[phi].inputs.len() == data.predecessors.len(),
                "a phi has not one input for each predecessor"
            );
            for (&input, &from) in graph[phi].inputs.iter().zip(&data.predecessors) {
                require!(graph.rep(input) == graph.rep(phi), "{:?} merges a {:?}", graph[phi].op, graph.rep(input));
                self.availability(input, Point { block: from, index: graph[from].nodes.len() })?;
            }
        }
        for (index, &node) in data.nodes.iter().enumerate() {
            let point = Point { block, index };
            let checked = self.inputs(node, point).and_then(|()| self.exit(node, point));
            checked.map_err(|fault| format!("{:?}: {fault}", graph[node].op))?;
        }
        Ok(())
    }

    fn inputs(&self, node: Node, point: Point) -> Result<(), String> {
        let (data, signature) = (&self.graph[node], self.graph[node].op.row().inputs);
        require!(data.inputs.len() >= signature.first.len(), "it has too few inputs");
        for (index, &input) in data.inputs.iter().enumerate() {
            let rep = self.graph.rep(input);
            require!(
                signature.get(index).is_some_and(|wanted| wanted.0.has(rep)),
                "input {index} may not be a {rep:?}"
            );
            self.availability(input, point)?;
        }
        Ok(())
    }

    fn exit(&self, node: Node, point: Point) -> Result<(), String> {
        let (graph, data, row) = (self.graph, &self.graph[node], self.graph[node].op.row());
        let can_fail = row.nature == Nature::Conversion
            && matches!((data.op, graph.rep(data.inputs[0])), (_, Rep::Tagged) | (Op::ToInt32, Rep::Float64));
        let Some((state, _)) = data.exit else {
            require!(row.exits != Exits::Always && !can_fail, "it can exit, and has no state");
            return Ok(());
        };
        require!(row.exits != Exits::Never, "it cannot exit, and has a state");
        let mut values = graph.frames(state).flat_map(|frame| &graph[frame].registers);
        values
            .try_for_each(|&(_, value)| self.availability(value, point))
            .map_err(|fault| format!("in its state, {fault}"))
    }

    /// Each way to the point must have computed the value.
    fn availability(&self, value: Node, point: Point) -> Result<(), String> {
        let value = self.graph.resolve(value);
        let op = self.graph[value].op;
        if op.floats() {
            return self.inputs(value, point);
        }
        let is_there = self.definitions[value.index()].is_some_and(|made| {
            if made.block == point.block {
                made.index <= point.index
            } else {
                self.dominators.dominates(made.block, point.block)
            }
        });
        require!(is_there, "{op:?} is used where it may not have been computed");
        require!(op.rep() != Rep::None, "{op:?} is used, and has no result");
        Ok(())
    }
}
