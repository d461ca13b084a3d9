//! Removing the allocations that only exits can see. Loads from them have mostly been forwarded already.
//!
//! A cell may be stored to only in the straight run of blocks that starts with its own. So its contents at any point are
//! known without phis.

use crate::optimizer::ir::{Allocation, Block, Graph, Inputs, Node, Op, State, StateData};
use crate::prologue::Layout;
use rustc_hash::{FxHashMap, FxHashSet};

/// By block: the first of the run that it is in. Each block of a run always leads to the next, and only from there.
fn runs(graph: &Graph) -> FxHashMap<Block, Block> {
    let mut firsts = FxHashMap::default();
    for &block in &graph.order {
        let first = match graph[block].predecessors[..] {
            [only] if graph[only].successors.len() == 1 => firsts[&only],
            _ => block,
        };
        firsts.insert(block, first);
    }
    firsts
}

fn find_removable(graph: &Graph) -> FxHashSet<Node> {
    let (runs, mut homes, mut escaping) = (runs(graph), FxHashMap::<Node, (Block, Allocation)>::default(), Vec::new());
    for &block in &graph.order {
        for &node in graph[block].phis.iter().chain(&graph[block].nodes) {
            let (op, inputs) = (graph[node].op, &graph[node].inputs[..]);
            let home = inputs.first().and_then(|cell| homes.get(cell));
            let is_at_home = home.is_some_and(|&(run, _)| run == runs[&block]);
            let harmless = match op {
                Op::Allocate(cell) => {
                    homes.insert(node, (runs[&block], cell));
                    inputs.len()
                }
                Op::Store(field) => {
                    usize::from(is_at_home && home.is_some_and(|(_, cell)| cell.input_of(field).is_some()))
                }
                Op::Transition { .. } => usize::from(is_at_home && matches!(home, Some((_, Allocation::Object(_))))),
                Op::Load(field) => {
                    let index = home.and_then(|(_, cell)| cell.input_of(field));
                    // The load's own uses are not followed, so a cell that it may give must stay.
                    escaping.extend(index.and_then(|index| graph[inputs[0]].inputs.get(index)));
                    usize::from(index.is_some())
                }
                Op::Barrier => 1,
                _ => 0,
            };
            escaping.extend(&inputs[harmless..]);
        }
    }
    let mut removable: FxHashSet<Node> = homes.into_keys().collect();
    while let Some(node) = escaping.pop() {
        if removable.remove(&node) {
            escaping.extend(&graph[node].inputs);
        }
    }
    removable
}

struct Pass<'a> {
    graph: &'a mut Graph,
    /// What each removed cell holds by now.
    contents: FxHashMap<Node, (Allocation, Inputs)>,
    /// Since the last store to one of them: the nodes that stand for the cells, and the states that have those.
    virtuals: FxHashMap<Node, Node>,
    states: FxHashMap<State, State>,
}

impl Pass<'_> {
    fn virtualize(&mut self, node: Node) -> Node {
        let node = self.graph.resolve(node);
        if let Some(&known) = self.virtuals.get(&node) {
            return known;
        }
        let Some((cell, values)) = self.contents.get(&node).cloned() else { return node };
        let values: Inputs = values.into_iter().map(|value| self.virtualize(value)).collect();
        let made = self.graph.node(Op::Virtual(cell), &values);
        self.virtuals.insert(node, made);
        made
    }

    fn rewrite(&mut self, state: State) -> State {
        if let Some(&known) = self.states.get(&state) {
            return known;
        }
        let old = self.graph[state].clone();
        let registers: Vec<_> =
            old.registers.iter().map(|&(register, value)| (register, self.virtualize(value))).collect();
        let caller = old.caller.map(|caller| self.rewrite(caller));
        let new = if caller == old.caller && registers == old.registers {
            state
        } else {
            self.graph.state(StateData { caller, registers, ..old })
        };
        self.states.insert(state, new);
        new
    }

    /// Says whether the node stays.
    fn visit(&mut self, node: Node, removable: &FxHashSet<Node>) -> bool {
        let (op, inputs) = (self.graph[node].op, self.graph.resolve_inputs(node));
        if let (Op::Allocate(cell), true) = (op, removable.contains(&node)) {
            self.contents.insert(node, (cell, inputs));
            return false;
        }
        let Some((cell, values)) = inputs.first().and_then(|cell| self.contents.get_mut(cell)) else {
            self.graph[node].exit = self.graph[node].exit.map(|(state, reason)| (self.rewrite(state), reason));
            return true;
        };
        match (op, *cell) {
            (Op::Load(field), _) => {
                cell.input_of(field).into_iter().for_each(|index| self.graph.replace(node, values[index]))
            }
            (Op::Store(field), _) => match cell.input_of(field).and_then(|index| values.get_mut(index)) {
                Some(value) => *value = inputs[1],
                None => values.push(inputs[1]),
            },
            (Op::Transition { to, .. }, Allocation::Object(layout)) => {
                *cell = Allocation::Object(Layout { shape: to, ..layout })
            }
            _ => {}
        }
        if matches!(op, Op::Store(_) | Op::Transition { .. }) {
            (self.virtuals, self.states) = Default::default();
        }
        false
    }
}

/// Says whether it removed any.
pub(super) fn run(graph: &mut Graph) -> bool {
    let removable = find_removable(graph);
    if removable.is_empty() {
        return false;
    }
    let mut pass =
        Pass { graph, contents: FxHashMap::default(), virtuals: FxHashMap::default(), states: FxHashMap::default() };
    for block in pass.graph.order.clone() {
        let mut nodes = std::mem::take(&mut pass.graph[block].nodes);
        nodes.retain(|&node| pass.visit(node, &removable));
        pass.graph[block].nodes = nodes;
    }
    true
}
