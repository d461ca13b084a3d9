//! Following the low 32 bits of whole numbers through phis.
//!
//! In `sum = (sum + item) >>> 0`, the phi of `sum` is a double, since its value may not fit an int32. Each turn would convert it
//! twice. This pass gives such a phi a twin that has its low bits, and `folding` then does the sum on the twin. The double is left
//! for the exits and for what follows the loop, where nothing waits for it.

use crate::optimizer::ir::{Block, Graph, Math, Node, Op, Rep, State, Test};
use glowplug_asm::EQUAL;
use glowplug_vm::for_compilers::ExitReason;
use rustc_hash::FxHashSet;

/// The int32 that has the low bits of a double, if that is plainly whole and within 32 bits.
fn bits_of(graph: &mut Graph, float: Node) -> Option<Node> {
    match graph[float].op {
        Op::UnsignedToFloat | Op::ToFloat => Some(graph.input(float, 0)).filter(|&bits| graph.rep(bits) == Rep::Int32),
        Op::Float(constant) => {
            let number = f64::from_bits(constant);
            let fits = number == f64::from(number as i32) || number == f64::from(number as u32);
            fits.then(|| graph.int(number as i64 as i32))
        }
        _ => None,
    }
}

/// The exit of a check that an input is whole. Only the first value of a loop's variable is worth one, and only if the loop
/// makes that variable unsigned.
fn exit_for_check(graph: &Graph, block: Block, phi: Node, index: usize) -> Option<(State, ExitReason)> {
    let op_of = |index: usize| graph[graph.input(phi, index)].op;
    let becomes_unsigned = (1..graph[phi].inputs.len()).any(|index| op_of(index) == Op::UnsignedToFloat);
    let is_worth_it = index == 0 && becomes_unsigned && !matches!(op_of(0), Op::Float(_));
    graph.loops.iter().find(|each| is_worth_it && each.header == block)?.exit
}

/// Gives the low bits, having checked that the double is whole and that its magnitude fits 32 bits.
fn checked_bits(graph: &mut Graph, float: Node, at_end_of: Block, exit: Option<(State, ExitReason)>) -> Node {
    let mut append = |op: Op, inputs: &[Node]| {
        let node = graph.node(op, inputs);
        graph[node].exit = exit.filter(|_| matches!(op, Op::Guard(..)));
        graph.append(at_end_of, node);
        node
    };
    let magnitude = append(Op::Math(Math::Abs), &[float]);
    let truncated = append(Op::Truncate, &[magnitude]);
    let whole = append(Op::UnsignedToFloat, &[truncated]);
    append(Op::Guard(Test::Float(EQUAL), true), &[whole, magnitude]);
    append(Op::Truncate, &[float])
}

fn find_whole_phis(graph: &mut Graph) -> Vec<(Block, Node)> {
    let all = graph.order.iter().flat_map(|&block| graph[block].phis.iter().map(move |&phi| (block, phi)));
    let mut phis = Vec::from_iter(all.filter(|&(_, phi)| graph[phi].op == Op::Phi(Rep::Float64)));
    loop {
        let hopeful = FxHashSet::from_iter(phis.iter().map(|&(_, phi)| phi));
        phis.retain(|&(block, phi)| {
            graph.resolve_inputs(phi).into_iter().enumerate().all(|(index, input)| {
                hopeful.contains(&input)
                    || bits_of(graph, input).is_some()
                    || exit_for_check(graph, block, phi, index).is_some()
            })
        });
        if phis.len() == hopeful.len() {
            return phis;
        }
    }
}

/// Fills in `Graph::low_bits`.
pub(super) fn run(graph: &mut Graph) {
    let phis = find_whole_phis(graph);
    for &(block, phi) in &phis {
        let twin = graph.node(Op::Phi(Rep::Int32), &[]);
        graph[block].phis.push(twin);
        graph.low_bits.insert(phi, twin);
    }
    for (block, phi) in phis {
        let twin = graph.low_bits[&phi];
        for (index, input) in graph.resolve_inputs(phi).into_iter().enumerate() {
            let bits = graph.low_bits.get(&input).copied().or_else(|| bits_of(graph, input)).unwrap_or_else(|| {
                let (before, exit) = (graph[block].predecessors[index], exit_for_check(graph, block, phi, index));
                checked_bits(graph, input, before, exit)
            });
            graph[twin].inputs.push(bits);
        }
    }
}
