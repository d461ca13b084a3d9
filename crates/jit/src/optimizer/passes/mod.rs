//! The passes over the graph.

mod dead_code;
mod escape;
mod folding;
mod hoisting;
mod phis;
mod redundancy;
mod unboxing;

use super::ir::Graph;

pub(super) fn run(graph: &mut Graph) {
    phis::remove_trivial(graph);
    unboxing::run(graph);
    redundancy::run(graph);
    // Loads that were forwarded and branches that were folded show more phis to be numbers.
    phis::remove_trivial(graph);
    unboxing::run(graph);
    if !graph.loops.is_empty() {
        hoisting::run(graph);
    }
    redundancy::run(graph);
    phis::remove_trivial(graph);
    // The passes from here on remove nodes that only the loops' states may name.
    graph.loops.iter_mut().for_each(|each| each.exit = None);
    dead_code::run(graph);
    if escape::run(graph) {
        unboxing::run(graph);
        redundancy::run(graph);
        phis::remove_trivial(graph);
        dead_code::run(graph);
    }
}
