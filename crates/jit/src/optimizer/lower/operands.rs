//! Deciding which floating nodes become part of their users' instructions, and placing the rest.

use crate::optimizer::ir::{Definition, Graph, Node, Op, Rep, Test, Use};

pub(super) fn use_of(op: Op, index: usize) -> Use {
    op.row().inputs.get(index).expect("a node has no more inputs than its row").1
}

pub(super) fn definition_of(graph: &Graph, node: Node) -> Definition {
    match graph[node].op {
        // An int32 only needs its tag.
        Op::Box if graph.rep(graph[node].inputs[0]) == Rep::Int32 => Definition::InPlace,
        op => op.row().definition,
    }
}

/// Whether a floating input can be part of the instruction.
fn embeds(user: Op, how: Use, input: Op) -> bool {
    match (how, input) {
        (Use::Immediate, Op::Constant(value)) => {
            value.is_int() && matches!(user, Op::Guard(Test::Equal { .. }, _) | Op::Branch(Test::Equal { .. }))
        }
        (Use::Immediate, Op::Int(_) | Op::Offset(_)) | (Use::RegisterOrSlot, Op::Argument(_)) => true,
        (Use::Index, Op::Int(index)) => (0..1 << 24).contains(&index),
        (Use::Flexible | Use::Anywhere, Op::Constant(_) | Op::Int(_) | Op::Offset(_) | Op::Argument(_)) => true,
        _ => false,
    }
}

/// A copy of a floating node, in the place where `placed` ends.
fn place(graph: &mut Graph, node: Node, placed: &mut Vec<Node>) -> Node {
    if !graph[node].op.floats() {
        return node;
    }
    let inputs = Vec::from_iter(graph[node].inputs.clone().into_iter().map(|input| place(graph, input, placed)));
    placed.push(graph.node(graph[node].op, &inputs));
    placed[placed.len() - 1]
}

/// Afterwards an input that is in no block is part of its user's instruction.
pub(super) fn place_floating_nodes(graph: &mut Graph) {
    for block in graph.order.clone() {
        let mut placed = Vec::new();
        for node in std::mem::take(&mut graph[block].nodes) {
            let op = graph[node].op;
            // A barrier's value has served its purpose, which was to show when the barrier could go.
            let count = if op == Op::Barrier { 1 } else { graph[node].inputs.len() };
            graph[node].inputs.truncate(count);
            for index in 0..count {
                let input = graph[node].inputs[index];
                if !embeds(op, use_of(op, index), graph[input].op) {
                    graph[node].inputs[index] = place(graph, input, &mut placed);
                }
            }
            if let (Op::Jump, Some(&next)) = (op, graph[block].successors.first()) {
                let index = graph[next].predecessors.iter().position(|&predecessor| predecessor == block).unwrap_or(0);
                for phi in graph[next].phis.clone() {
                    graph[phi].inputs[index] = place(graph, graph[phi].inputs[index], &mut placed);
                }
            }
            placed.push(node);
        }
        graph[block].nodes = placed;
    }
}
