//! Removing the nodes whose results nothing needs. Afterwards no input or state names a node that was replaced.

use crate::optimizer::ir::{Graph, Nature, Node, Rep};

fn must_stay(graph: &Graph, node: Node) -> bool {
    match graph[node].op.nature() {
        Nature::Floating | Nature::Pure | Nature::Unique => false,
        Nature::Conversion => graph.rep(graph[node].inputs[0]) == Rep::Tagged,
        Nature::Check | Nature::Effect | Nature::Control => true,
    }
}

pub(super) fn run(graph: &mut Graph) {
    let (mut is_live, mut has_seen) = (vec![false; graph.nodes.len()], vec![false; graph.states.len()]);
    let mut pending: Vec<Node> = graph
        .order
        .iter()
        .flat_map(|&block| graph[block].nodes.iter().copied())
        .filter(|&node| must_stay(graph, node))
        .collect();
    while let Some(node) = pending.pop() {
        if std::mem::replace(&mut is_live[node.index()], true) {
            continue;
        }
        pending.extend(graph.resolve_inputs(node));
        let mut next = graph[node].exit.map(|(state, _)| state);
        while let Some(state) = next.filter(|state| !std::mem::replace(&mut has_seen[state.index()], true)) {
            for index in 0..graph[state].registers.len() {
                let value = graph.resolve(graph[state].registers[index].1);
                graph[state].registers[index].1 = value;
                pending.push(value);
            }
            next = graph[state].caller;
        }
    }
    for block in &mut graph.blocks {
        [&mut block.phis, &mut block.nodes].into_iter().for_each(|nodes| nodes.retain(|node| is_live[node.index()]));
    }
}
