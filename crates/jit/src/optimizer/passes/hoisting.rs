//! Moving to before a loop what gives the same result on each turn, checks included.
//!
//! A load is safe only because of earlier tests of its inputs. So a value that a test inside the loop looks at is *pinned*
//! from there on, and nothing that uses it moves.

use crate::optimizer::ir::{Block, Dominators, Graph, Loop, Memory, Node, Op, Rep, Test};
use glowplug_vm::for_compilers::ExitReason;
use rustc_hash::FxHashSet;

pub(super) fn run(graph: &mut Graph) {
    let (dominators, places) = (Dominators::of(graph), graph.places());
    for each in graph.loops.clone().into_iter().rev() {
        hoist(graph, each, &graph.body_of(each.header, &places), &dominators);
    }
}

/// What a node's value comes from, past any box.
fn source(graph: &Graph, node: Node) -> Node {
    if graph[node].op == Op::Box { graph.input(node, 0) } else { node }
}

fn hoist(graph: &mut Graph, each: Loop, body: &[Block], dominators: &Dominators) {
    let nodes = body.iter().flat_map(|&block| graph[block].phis.iter().chain(&graph[block].nodes).copied());
    let writes = nodes.clone().fold(Memory::NONE, |all, node| all.or(graph[node].op.writes()));
    let (mut inside, mut pinned): (FxHashSet<Node>, _) = (nodes.collect(), FxHashSet::default());
    let predecessors = graph[each.header].predecessors.clone();
    for &block in body {
        let runs_each_turn = predecessors[1..].iter().all(|&last| dominators.dominates(block, last));
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&node| {
            let (op, inputs) = (graph[node].op, graph.resolve_inputs(node));
            let dereferences = op.rep() == Rep::None
                || !matches!(
                    op,
                    Op::Checked(_)
                        | Op::Wrapping(_)
                        | Op::Real(_)
                        | Op::OfNumber(_)
                        | Op::ToFloat
                        | Op::ToInt32
                        | Op::Truncate
                );
            let is_invariant = op.is_repeatable()
                && !op.reads(&graph.shape_sets).overlaps(writes)
                && inputs.iter().all(|&input| {
                    !(inside.contains(&source(graph, input)) || (dereferences && pinned.contains(&input)))
                });
            let exit = match graph[node].exit {
                Some((_, ExitReason::Unhandled)) if op == Op::Guard(Test::Assumptions, true) => {
                    Some((each.state, ExitReason::Unhandled))
                }
                Some(_) => each.exit.filter(|_| runs_each_turn),
                None => None,
            };
            let moves = is_invariant && if graph[node].exit.is_some() { exit.is_some() } else { runs_each_turn };
            if moves {
                graph[node].exit = exit;
                graph.append(predecessors[0], node);
                inside.remove(&node);
            } else if matches!(op, Op::Guard(..) | Op::Branch(_) | Op::RefreshView) {
                // A constant that is only compared with is not what is being tested.
                let tested =
                    inputs.iter().enumerate().filter(|&(index, &input)| index == 0 || !graph[input].op.floats());
                pinned.extend(tested.map(|(_, &input)| input));
            }
            !moves
        });
        graph[block].nodes = nodes;
    }
}
