//! Removing the phis that merge only one value.

use crate::optimizer::ir::{Block, Graph, Node};

fn only_input(graph: &Graph, phi: Node) -> Option<Node> {
    let mut others = graph[phi].inputs.iter().map(|&input| graph.resolve(input)).filter(|&input| input != phi);
    others.next().filter(|&first| others.all(|other| other == first))
}

/// Says whether there were any.
pub(super) fn remove_trivial_in(graph: &mut Graph, block: Block) -> bool {
    let mut phis = std::mem::take(&mut graph[block].phis);
    let count = phis.len();
    phis.retain(|&phi| only_input(graph, phi).map(|input| graph.replace(phi, input)).is_none());
    graph[block].phis = phis;
    graph[block].phis.len() < count
}

pub(super) fn remove_trivial(graph: &mut Graph) {
    let order = graph.order.clone();
    while order.iter().filter(|&&block| remove_trivial_in(graph, block)).count() > 0 {}
}
