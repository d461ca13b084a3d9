//! Escape analysis: removing the allocations that only exits can see.
//!
//! A cell *escapes* if it is passed to a call, returned, merged by a phi, or stored in a cell that escapes. One that does not is
//! never made. Its loads become the values that were stored, and each state that has it gets a `Virtual` node instead, from which
//! an exit can still make it:
//!
//! ```text
//! v1 = Allocate({x, y})  a, b
//! Store(x)               v1, c
//! Guard Type(int)        b         state: v1    -->    Guard Type(int)  b      state: Virtual({x, y}) c, b
//! v2 = Load(x)           v1
//! Return                 v2                            Return           c
//! ```
//!
//! `find_removable` assumes that no cell escapes, and then takes out those with a use that it does not know to be harmless. `Pass`
//! walks the blocks in order, keeping each removed cell's contents. The pass for redundancy has already forwarded most loads.
//!
//! A removed cell may be stored to only in the straight run of blocks that starts with its own, so that its contents at any
//! point are known without phis. A short list that is only read may be read at any index, which then chooses among its elements.

use crate::optimizer::ir::{Allocation, Block, Field, Graph, Inputs, Node, Op, State, StateData, Test};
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

/// Whether a list that nothing else has seen passes the guard.
fn list_passes(graph: &Graph, list: Allocation, test: Test, expected: bool) -> bool {
    list.first_element().and(list.header()).is_some_and(|(shape, _, flags)| match test {
        Test::Shape(set) => graph.shape_sets[set as usize].contains(&shape) == expected,
        Test::Flags(wanted) => (flags & wanted != 0) == expected,
        Test::StandardPrototype => expected,
        _ => false,
    })
}

/// The inputs that are elements, if the node makes a short list.
fn choices(graph: &Graph, list: Node) -> Option<&[Node]> {
    let Op::Allocate(cell) = graph[list].op else { return None };
    Some(&graph[list].inputs[cell.first_element()?..])
        .filter(|elements| (1..=tuning::optimizer::MAX_CHOICES).contains(&elements.len()))
}

fn find_removable(graph: &Graph) -> FxHashSet<Node> {
    let (mut sizes, mut stores) = (FxHashMap::<Node, usize>::default(), FxHashSet::default());
    let (runs, mut homes, mut escaping) = (runs(graph), FxHashMap::<Node, (Block, Allocation)>::default(), Vec::new());
    for &block in &graph.order {
        for &node in graph[block].phis.iter().chain(&graph[block].nodes) {
            let (op, inputs) = (graph[node].op, &graph[node].inputs[..]);
            let home = inputs.first().and_then(|cell| homes.get(cell));
            let is_at_home = home.is_some_and(|&(run, _)| run == runs[&block]);
            let harmless = match op {
                Op::Allocate(cell) => {
                    homes.insert(node, (runs[&block], cell));
                    match 1 + inputs.iter().filter_map(|input| sizes.get(input)).sum::<usize>() {
                        size @ ..=tuning::optimizer::MAX_NESTED_CELLS => _ = sizes.insert(node, size),
                        _ => escaping.push(node),
                    }
                    inputs.len()
                }
                Op::Store(field) => {
                    usize::from(is_at_home && home.is_some_and(|(_, cell)| cell.input_of(field).is_some()))
                }
                Op::Transition { .. } => usize::from(is_at_home && matches!(home, Some((_, Allocation::Object(_))))),
                Op::Guard(test, expected) => {
                    usize::from(home.is_some_and(|&(_, cell)| list_passes(graph, cell, test, expected)))
                }
                Op::Load(Field::ArrayLength) => usize::from(matches!(home, Some((_, Allocation::Array(_))))),
                Op::Load(Field::Elements) if choices(graph, inputs[0]).is_some() => {
                    stores.insert(node);
                    escaping.extend(choices(graph, inputs[0]).unwrap_or_default());
                    1
                }
                Op::Load(Field::Capacity) | Op::LoadElement => 1,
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
        if removable.remove(&node) || stores.remove(&node) {
            escaping.extend(&graph[node].inputs);
        }
    }
    removable
}

struct Pass<'a> {
    graph: &'a mut Graph,
    /// What each removed cell holds by now.
    contents: FxHashMap<Node, (Allocation, Inputs)>,
    /// For each removed load of the address of a list's elements: those elements.
    stores: FxHashMap<Node, Inputs>,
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
        if let Some(elements) = inputs.first().and_then(|store| self.stores.get(store)) {
            if op == Op::LoadElement {
                self.graph[node].op = Op::Choose;
                self.graph[node].inputs = inputs[1..].iter().chain(elements).copied().collect();
                return true;
            }
            let capacity = self.graph.int(elements.len() as i32);
            self.graph.replace(node, capacity);
            return false;
        }
        let Some((cell, values)) = inputs.first().and_then(|cell| self.contents.get_mut(cell)) else {
            self.graph[node].exit = self.graph[node].exit.map(|(state, reason)| (self.rewrite(state), reason));
            return true;
        };
        match (op, *cell) {
            (Op::Load(Field::Elements), _) => {
                _ = self.stores.insert(node, values[cell.first_element().unwrap_or(0)..].into())
            }
            (Op::Load(Field::ArrayLength), _) => {
                let length = self.graph.int(values.len() as i32);
                self.graph.replace(node, length);
            }
            (Op::Load(field), _) => {
                if let Some(index) = cell.input_of(field) {
                    self.graph.replace(node, values[index]);
                }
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
    let (contents, stores, virtuals, states) = Default::default();
    let mut pass = Pass { graph, contents, stores, virtuals, states };
    for block in pass.graph.order.clone() {
        let mut nodes = std::mem::take(&mut pass.graph[block].nodes);
        nodes.retain(|&node| pass.visit(node, &removable));
        pass.graph[block].nodes = nodes;
    }
    true
}
