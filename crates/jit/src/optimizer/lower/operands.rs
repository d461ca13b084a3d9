//! How each operation takes its inputs and gives its result.

use crate::optimizer::ir::{Allocation, Graph, Math, Node, Op, Rep, Test};
use glowplug_vm::Arithmetic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Register,
    /// A register, or an int32 in the instruction.
    Immediate,
    /// The same, if it is small enough to be scaled into a displacement.
    Index,
    /// A register, or a slot of the frame.
    Value,
    /// Either of those, or any constant.
    Flexible,
    /// The same, or a spill slot.
    Anywhere,
    /// The register that a stub takes its input with this number in.
    Fixed(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Definition {
    /// It is written after the inputs are read for the last time.
    Late,
    Early,
    /// It starts as the first input.
    InPlace,
    /// It is in `T0`, and no register survives.
    OfCall,
}

pub(super) fn use_of(op: Op, index: usize) -> Use {
    match (op, index) {
        (Op::Guard(test, _) | Op::Branch(test), _) => match (test, index) {
            (Test::Int(_) | Test::Equal { .. }, 1) => Use::Immediate,
            (Test::Type(_) | Test::Truthy, _) => Use::Value,
            (
                Test::Kind(_)
                | Test::Flags(_)
                | Test::Shape(_)
                | Test::Code(_)
                | Test::StandardPrototype
                | Test::MayHave(_),
                _,
            ) => Use::Flexible,
            _ => Use::Register,
        },
        (Op::ToInt32, 0) => Use::Value,
        (Op::Checked(Arithmetic::Div), _) => Use::Register,
        (Op::Checked(_) | Op::Wrapping(_), 1) => Use::Immediate,
        (Op::LoadElement | Op::StoreElement | Op::LoadTyped(..) | Op::StoreTyped(..), 1) => Use::Index,
        (Op::LoadTyped(..) | Op::StoreTyped(..), 2) | (Op::Allocate(_), _) | (Op::Choose, 1..) => Use::Anywhere,
        (Op::StoreTyped(..), 3) | (Op::ElementBarrier, 1) => Use::Immediate,
        (
            Op::Load(_)
            | Op::Store(_)
            | Op::StoreFrame(_)
            | Op::Transition { .. }
            | Op::Barrier
            | Op::RefreshView
            | Op::Return,
            _,
        )
        | (Op::StoreElement | Op::PutElement | Op::ElementBarrier, 2)
        | (Op::PutElement | Op::ElementBarrier | Op::LoadUnit, 0) => Use::Flexible,
        (Op::Stub { .. }, _) => Use::Fixed(index),
        (Op::Call { .. }, _) => Use::Fixed(0),
        _ => Use::Register,
    }
}

pub(super) fn definition_of(graph: &Graph, node: Node) -> Definition {
    use Arithmetic::*;
    match graph[node].op {
        Op::Call { .. } | Op::Stub { .. } => Definition::OfCall,
        Op::Checked(Add | Sub) | Op::Wrapping(_) | Op::Real(Add | Sub | Mul | Div) => Definition::InPlace,
        Op::Box if graph.rep(graph[node].inputs[0]) == Rep::Int32 => Definition::InPlace,
        Op::Checked(_)
        | Op::Real(_)
        | Op::Math(Math::Round | Math::Min | Math::Max)
        | Op::Pick(_)
        | Op::Truncate
        | Op::LoadUnit
        | Op::Inherits
        | Op::FindEntry
        | Op::Choose
        | Op::ObjectOr
        | Op::LeadingZeros
        | Op::Allocate(_) => Definition::Early,
        _ => Definition::Late,
    }
}

pub(super) fn temporaries_of(op: Op) -> usize {
    match op {
        Op::Real(Arithmetic::Rem)
        | Op::FindEntry
        | Op::Math(Math::Min | Math::Max)
        | Op::Allocate(Allocation::Array(_) | Allocation::Arguments(_)) => 2,
        Op::Guard(test, _) | Op::Branch(test) => match test {
            Test::Equal { .. }
            | Test::Comparable
            | Test::Text(_)
            | Test::Truthy
            | Test::StandardPrototype
            | Test::MayHave(_) => 1,
            _ => 0,
        },
        Op::Checked(Arithmetic::Rem)
        | Op::Truncate
        | Op::PutElement
        | Op::Allocate(_)
        | Op::Switch(_)
        | Op::Inherits
        | Op::BuiltinTag
        | Op::RefreshView => 1,
        _ => 0,
    }
}

/// Whether a floating input can be part of the instruction.
fn embeds(user: Op, how: Use, input: Op) -> bool {
    match (how, input) {
        (Use::Immediate, Op::Constant(value)) => {
            value.is_int() && matches!(user, Op::Guard(Test::Equal { .. }, _) | Op::Branch(Test::Equal { .. }))
        }
        (Use::Immediate, Op::Int(_) | Op::Offset(_)) | (Use::Value, Op::Argument(_)) => true,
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
