//! Removing what has been done before: operations, loads, checks and barriers, and branches whose outcome is known.
//!
//! Each part of memory has a *version*, which is the time of the last store to it on any path. A node repeats an earlier
//! one if that dominates it, and has the same operation, inputs and version.

use super::folding::Folder;
use super::phis;
use crate::optimizer::ir::{Block, Dominators, Field, Graph, Inputs, Memory, Node, Op, Test, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Time = u32;
type Key = (Op, Inputs, Time);

#[derive(Clone, Copy)]
struct Versions([Time; 64]);

impl Versions {
    fn parts(memory: Memory) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(memory.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
    }

    fn of(&self, memory: Memory) -> Time {
        Versions::parts(memory).map(|part| self.0[part]).max().unwrap_or(0)
    }
}

struct Pass<'a> {
    graph: &'a mut Graph,
    dominators: Dominators,
    block: Block,
    now: Time,
    versions: Versions,
    /// Each of these facts holds in the blocks that its own dominates.
    values: FxHashMap<Key, (Block, Node)>,
    outcomes: FxHashMap<Key, (Block, bool)>,
    types: FxHashMap<Node, SmallVec<[(Block, Type); 2]>>,
    shapes: FxHashMap<Node, (Block, u32, Time)>,
    /// When a cell was last known to be young or remembered.
    needs_no_barrier: FxHashMap<Node, (Block, Time)>,
    births: FxHashMap<Node, Time>,
}

pub(super) fn run(graph: &mut Graph) {
    let places = graph.places();
    let writes_in = |header| {
        let nodes = graph.body_of(header, &places).into_iter().flat_map(|block| &graph[block].nodes);
        nodes.fold(Memory::NONE, |all, &node| all.or(graph[node].op.writes()))
    };
    let loop_writes: FxHashMap<Block, Memory> =
        graph.loops.iter().map(|each| (each.header, writes_in(each.header))).collect();
    let (order, mut at_ends) = (std::mem::take(&mut graph.order), vec![None::<Box<Versions>>; graph.blocks.len()]);
    let (values, outcomes, types, shapes, needs_no_barrier, births) = Default::default();
    let (dominators, block, versions) = (Dominators::new(graph), order[0], Versions([0; 64]));
    let mut pass =
        Pass { graph, dominators, block, now: 0, versions, values, outcomes, types, shapes, needs_no_barrier, births };
    for block in order.iter().copied() {
        let earlier = pass.graph[block]
            .predecessors
            .iter()
            .filter_map(|predecessor| at_ends[predecessor.index()].as_deref().copied());
        let merged =
            earlier.reduce(|left, right| Versions(std::array::from_fn(|part| left.0[part].max(right.0[part]))));
        pass.block = block;
        let Some(versions) = merged.or((block == order[0]).then_some(versions)) else {
            pass.keep_successor(None);
            continue;
        };
        pass.versions = versions;
        pass.write(loop_writes.get(&block).copied().unwrap_or(Memory::NONE));
        pass.visit_block();
        at_ends[block.index()] = Some(Box::new(pass.versions));
    }
    graph.loops.retain(|each| {
        at_ends[each.header.index()].is_some() && graph.blocks[each.header.index()].predecessors.len() > 1
    });
}

impl Pass<'_> {
    fn write(&mut self, memory: Memory) {
        self.now += 1;
        Versions::parts(memory).for_each(|part| self.versions.0[part] = self.now);
    }

    fn holds_here(&self, block: Block) -> bool {
        self.dominators.dominates(block, self.block)
    }

    fn key(&self, op: Op, inputs: &[Node]) -> Key {
        (op, inputs.into(), self.versions.of(op.reads(&self.graph.shape_sets)))
    }

    /// Removes the block's other edges.
    fn keep_successor(&mut self, kept: Option<usize>) {
        for (index, successor) in std::mem::take(&mut self.graph[self.block].successors).into_iter().enumerate() {
            if kept == Some(index) {
                self.graph[self.block].successors.push(successor)
            } else {
                self.graph.remove_predecessor(successor, self.block)
            }
        }
    }

    fn visit_block(&mut self) {
        let block = self.block;
        self.dominators.add(self.graph, block);
        self.graph.order.push(block);
        phis::remove_trivial_in(self.graph, block);
        if let [only] = self.graph[block].predecessors[..]
            && let Some(&last) = self.graph[only].nodes.last()
            && let Op::Branch(test) = self.graph[last].op
        {
            self.learn(test, &self.graph[last].inputs.clone(), self.graph[only].successors[0] == block);
        }
        for node in std::mem::take(&mut self.graph[block].nodes) {
            let mut folder = Folder { graph: self.graph, added: Vec::new() };
            folder.graph.resolve_inputs(node).into_iter().for_each(|input| folder.narrow_box(input));
            let simpler = folder.fold(node);
            folder.added.into_iter().for_each(|added| self.visit(added));
            match simpler {
                Some(same) => self.graph.replace(node, same),
                None => self.visit(node),
            }
            if self.graph[node].op == Op::Exit {
                return self.keep_successor(None);
            }
        }
    }

    /// Puts the node back in the block, unless it is redundant.
    fn visit(&mut self, node: Node) {
        let (op, inputs) = (self.graph[node].op, self.graph.resolve_inputs(node));
        match op {
            Op::Guard(test, expected) => match self.outcome(test, &inputs) {
                Some(outcome) if outcome == expected => return,
                Some(_) => (self.graph[node].op, self.graph[node].inputs) = (Op::Exit, Inputs::new()),
                None => self.learn(test, &inputs, expected),
            },
            Op::Branch(test) => {
                if let Some(outcome) = self.outcome(test, &inputs) {
                    self.make_jump(node, usize::from(!outcome));
                }
            }
            Op::Switch(low) => {
                let last = self.graph[self.block].successors.len() - 1;
                if let Some(value) = self.graph.int_of(inputs[0]) {
                    self.make_jump(node, (value.wrapping_sub(low) as u32 as usize).min(last));
                }
            }
            Op::Barrier | Op::ElementBarrier if self.is_needless_barrier(op, &inputs) => return,
            _ if op.is_repeatable() => {
                let key = self.key(op, &inputs);
                let earlier =
                    self.values.get(&key).filter(|&&(block, _)| self.holds_here(block)).map(|&(_, earlier)| earlier);
                if let Some(earlier) = earlier.or_else(|| self.first_contents(op, &inputs)) {
                    return self.graph.replace(node, earlier);
                }
                self.values.insert(key, (self.block, node));
            }
            _ => {}
        }
        self.graph[self.block].nodes.push(node);
        self.write(self.graph[node].op.writes());
        self.note_effects(node, op, &inputs);
    }

    fn make_jump(&mut self, node: Node, successor: usize) {
        (self.graph[node].op, self.graph[node].inputs) = (Op::Jump, Inputs::new());
        self.keep_successor(Some(successor));
    }

    fn note_effects(&mut self, node: Node, op: Op, inputs: &[Node]) {
        let (block, now) = (self.block, self.now);
        match (op, inputs) {
            (Op::Store(field), &[cell, value]) => {
                _ = self.values.insert(self.key(Op::Load(field), &[cell]), (block, value))
            }
            (Op::StoreElement, &[elements, index, value]) => {
                _ = self.values.insert(self.key(Op::LoadElement, &[elements, index]), (block, value))
            }
            (Op::Transition { to, .. }, &[object]) => _ = self.shapes.insert(object, (block, to, now)),
            (Op::Barrier, &[owner, _]) => _ = self.needs_no_barrier.insert(owner, (block, now)),
            (Op::ToInt32 | Op::ToFloat, &[value]) => self.narrow(value, Type::NUMBER),
            (Op::Allocate(cell), _) => {
                self.births.insert(node, now);
                self.needs_no_barrier.insert(node, (block, now));
                self.shapes.extend(cell.header().map(|(shape, ..)| (node, (block, shape, now))));
            }
            _ => {}
        }
    }

    fn is_needless_barrier(&self, op: Op, inputs: &[Node]) -> bool {
        let is_fresh =
            |&(block, time): &(Block, Time)| self.holds_here(block) && self.versions.of(Memory::AGES) <= time;
        let value = inputs[if op == Op::Barrier { 1 } else { 2 }];
        self.type_of(value).is(Type::IMMEDIATE) || self.needs_no_barrier.get(&inputs[0]).is_some_and(is_fresh)
    }

    /// Whether the cell was made here, and the memory has not been written since.
    fn is_as_made(&self, cell: Node, memory: Memory) -> bool {
        self.births.get(&cell).is_some_and(|&birth| self.versions.of(memory) <= birth)
    }

    /// For a load from a cell that was made here: what it was made with.
    fn first_contents(&mut self, op: Op, inputs: &[Node]) -> Option<Node> {
        let (&first, mut memory) = (inputs.first()?, op.reads(&self.graph.shape_sets));
        let through_store = matches!(op, Op::Load(Field::Capacity) | Op::LoadElement)
            && self.graph[first].op == Op::Load(Field::Elements);
        let cell = if through_store { self.graph.input(first, 0) } else { first };
        memory = memory.or(if through_store { Memory::STORES } else { Memory::NONE });
        let (Op::Allocate(made), true) = (self.graph[cell].op, self.is_as_made(cell, memory)) else { return None };
        let values = self.graph.resolve_inputs(cell);
        match op {
            Op::Load(Field::ArrayLength | Field::Capacity) => {
                Some(self.graph.int((values.len() - made.first_element()?) as i32))
            }
            Op::LoadElement => {
                values.get(made.first_element()? + usize::try_from(self.graph.int_of(inputs[1])?).ok()?).copied()
            }
            // A scope's parent may be given as a value, where a load gives an offset. Either will do as a cell.
            Op::Load(field) => values.get(made.input_of(field)?).copied(),
            _ => None,
        }
    }

    fn type_of(&self, value: Node) -> Type {
        let known = self.types.get(&value).into_iter().flatten().rev().find(|&&(block, _)| self.holds_here(block));
        known.map_or(self.graph[value].ty, |&(_, ty)| ty)
    }

    fn narrow(&mut self, value: Node, ty: Type) {
        let (old, block) = (self.type_of(value), self.block);
        if !old.is(ty) {
            let facts = self.types.entry(value).or_default();
            facts.truncate(tuning::optimizer::MAX_TYPE_FACTS - 1);
            facts.push((block, Type(old.0 & ty.0)));
        }
    }

    fn outcome(&self, test: Test, inputs: &[Node]) -> Option<bool> {
        let earlier =
            self.outcomes.get(&self.key(Op::Branch(test), inputs)).filter(|&&(block, _)| self.holds_here(block));
        let known = earlier
            .map(|&(_, outcome)| outcome)
            .or_else(|| self.graph.decide_with(test, inputs, |value| self.type_of(value)));
        known.or_else(|| match (test, self.graph[*inputs.first()?].op) {
            (Test::Shape(set), _) => {
                let &(block, shape, time) = self.shapes.get(&inputs[0])?;
                let is_current = self.holds_here(block) && self.versions.of(Memory::of_shape(shape)) <= time;
                is_current.then(|| self.graph.shape_sets[set as usize].contains(&shape))
            }
            (Test::Flags(flags), Op::Allocate(cell)) => {
                self.is_as_made(inputs[0], Memory::WORLD).then_some(cell.header()?.2 & flags != 0)
            }
            (Test::StandardPrototype, Op::Allocate(cell)) => {
                cell.first_element().and(self.is_as_made(inputs[0], Memory::WORLD).then_some(true))
            }
            _ => None,
        })
    }

    fn learn(&mut self, test: Test, inputs: &[Node], outcome: bool) {
        self.outcomes.insert(self.key(Op::Branch(test), inputs), (self.block, outcome));
        match (test, outcome) {
            (Test::Type(ty), _) => self.narrow(inputs[0], if outcome { ty } else { Type(!ty.0) }),
            (Test::Is(value), true) => self.narrow(inputs[0], Type::of(value)),
            (Test::Truthy, true) => self.narrow(inputs[0], Type(!Type::NULLISH.0)),
            (Test::Text(_), true) => self.narrow(inputs[0], Type::STRING),
            (Test::Shape(set), true) => {
                if let [shape] = self.graph.shape_sets[set as usize][..] {
                    self.shapes.insert(inputs[0], (self.block, shape, self.now));
                }
            }
            _ => {}
        }
    }
}
