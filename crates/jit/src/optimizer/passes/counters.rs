//! Removing the checks that a loop's own test makes needless.
//!
//! ```text
//! for (let i = 0; i < view.length; i++) sum += view[i];
//! ```
//!
//! Past `i < length`, adding one to `i` cannot overflow. And since `i` starts at zero and only grows, it is a valid index.

use crate::optimizer::ir::{Block, Dominators, Graph, Loop, Node, Op, Test};
use glowplug_asm::Cond;
use glowplug_vm::for_compilers::Arithmetic;

/// A phi of a loop's header is less than `limit` in the block `from`, and in all that this dominates.
#[derive(Clone, Copy)]
struct Bound {
    counter: Node,
    limit: Node,
    from: Block,
}

pub(super) fn run(graph: &mut Graph) {
    let (dominators, places) = (Dominators::of(graph), graph.places());
    for each in graph.loops.clone() {
        let body = graph.body_of(each.header, &places);
        for bound in Vec::from_iter(body.iter().filter_map(|&block| bound_after(graph, each.header, block))) {
            let bounded = Vec::from_iter(body.iter().copied().filter(|&block| dominators.dominates(bound.from, block)));
            if only_grows(graph, bound.counter) {
                remove_bounds_checks(graph, each, bound, &bounded, &dominators);
            }
            remove_overflow_checks(graph, bound.counter, &bounded);
        }
    }
}

fn bound_after(graph: &Graph, header: Block, block: Block) -> Option<Bound> {
    let branch = *graph[block].nodes.last()?;
    let from = match (graph[branch].op, &graph[block].successors[..]) {
        (Op::Branch(Test::Int(Cond::Lt)), &[from, _]) | (Op::Branch(Test::Int(Cond::Ge)), &[_, from]) => from,
        _ => return None,
    };
    let (counter, limit) = (graph.input(branch, 0), graph.input(branch, 1));
    graph[header].phis.contains(&counter).then_some(Bound { counter, limit, from })
}

/// The constant that the node adds to the counter, with a check for overflow.
fn step_of(graph: &Graph, node: Node, counter: Node) -> Option<i32> {
    let is_step = graph[node].op == Op::Checked(Arithmetic::Add) && graph.input(node, 0) == counter;
    is_step.then(|| graph.int_of(graph.input(node, 1)))?
}

fn only_grows(graph: &Graph, counter: Node) -> bool {
    let mut later_values = (1..graph[counter].inputs.len()).map(|index| graph.input(counter, index));
    later_values.all(|value| step_of(graph, value, counter).is_some_and(|step| step >= 0))
}

fn remove_bounds_checks(graph: &mut Graph, each: Loop, bound: Bound, blocks: &[Block], dominators: &Dominators) {
    let is_check = |graph: &Graph, node: Node| {
        graph[node].op == Op::Guard(Test::Int(Cond::Below), true)
            && [graph.input(node, 0), graph.input(node, 1)] == [bound.counter, bound.limit]
    };
    let (first_value, predecessors) = (graph.input(bound.counter, 0), graph[each.header].predecessors.clone());
    if graph.int_of(first_value).is_none_or(|first| first < 0) {
        // Where each turn checks its index, a negative start would fail anyway.
        let runs_each_turn = |block: Block| predecessors[1..].iter().all(|&last| dominators.dominates(block, last));
        let has_check = |block: Block| graph[block].nodes.iter().any(|&node| is_check(graph, node));
        if each.exit.is_none() || !blocks.iter().any(|&block| runs_each_turn(block) && has_check(block)) {
            return;
        }
        let inputs = [first_value, graph.int(0)];
        let guard = graph.node(Op::Guard(Test::Int(Cond::Lt), false), &inputs);
        graph[guard].exit = each.exit;
        graph.append(predecessors[0], guard);
    }
    for &block in blocks {
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&node| !is_check(graph, node));
        graph[block].nodes = nodes;
    }
}

fn remove_overflow_checks(graph: &mut Graph, counter: Node, blocks: &[Block]) {
    for node in Vec::from_iter(blocks.iter().flat_map(|&block| graph[block].nodes.iter().copied())) {
        if step_of(graph, node, counter) == Some(1) {
            (graph[node].op, graph[node].exit) = (Op::Wrapping(Arithmetic::Add), None);
        }
    }
}
