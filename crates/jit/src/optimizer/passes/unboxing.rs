//! Finding the phis' types, and making int32s or doubles of those that are numbers.

use crate::optimizer::ir::{Block, Graph, Inputs, Loop, Node, Op, Rep, Test, Type};
use rustc_hash::{FxHashMap, FxHashSet};

/// Gives each phi the least type that covers its inputs, leaving out the first of `hopeful` phis unless that is a number.
fn infer(graph: &mut Graph, phis: &[(Block, Node)], hopeful: &FxHashMap<Node, Loop>) {
    phis.iter().for_each(|&(_, phi)| graph[phi].ty = Type::NONE);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &(_, phi) in phis {
            let types = graph[phi].inputs.iter().map(|&input| graph[graph.resolve(input)].ty).enumerate();
            let counted = types.filter(|&(index, ty)| index > 0 || ty.is(Type::NUMBER) || !hopeful.contains_key(&phi));
            let ty = counted.fold(graph[phi].ty, |all, (_, ty)| all.or(ty));
            has_changed |= std::mem::replace(&mut graph[phi].ty, ty) != ty;
        }
    }
}

fn rep_for(ty: Type) -> Option<Rep> {
    (ty != Type::NONE && ty.is(Type::NUMBER)).then_some(if ty == Type::INT { Rep::Int32 } else { Rep::Float64 })
}

/// The loops' phis that are used as numbers, and whose first values may be checked for being such.
fn find_hopeful(graph: &Graph) -> FxHashMap<Node, Loop> {
    let converts = |&&node: &&Node| {
        matches!(graph[node].op, Op::ToInt32 | Op::ToFloat | Op::Truncate | Op::Guard(Test::Type(Type::NUMBER), true))
    };
    let conversions = graph.order.iter().flat_map(|&block| &graph[block].nodes).filter(converts);
    let converted: FxHashSet<Node> = conversions.map(|&node| graph.input(node, 0)).collect();
    let phis = graph
        .loops
        .iter()
        .filter(|each| each.exit.is_some())
        .flat_map(|each| graph[each.header].phis.iter().map(|&phi| (phi, *each)));
    phis.filter(|(phi, _)| converted.contains(phi) && graph[graph.input(*phi, 0)].ty.may_be(Type::NUMBER)).collect()
}

fn convert(graph: &mut Graph, value: Node, rep: Rep, at_end_of: Block) -> Node {
    let number = graph.unboxed(value).expect("a value whose type is a number's is a box or a constant");
    if graph.rep(number) == rep {
        return number;
    }
    graph.int_of(number).map(|whole| graph.float(whole.into())).unwrap_or_else(|| {
        let float = graph.node(Op::ToFloat, &[number]);
        graph.append(at_end_of, float);
        float
    })
}

pub(super) fn run(graph: &mut Graph) {
    let all = graph.order.iter().flat_map(|&block| graph[block].phis.iter().map(move |&phi| (block, phi)));
    let phis: Vec<(Block, Node)> = all.filter(|&(_, phi)| graph.rep(phi) == Rep::Tagged).collect();
    let hopeful = find_hopeful(graph);
    infer(graph, &phis, &hopeful);
    for &(header, phi) in &phis {
        let first = graph.input(phi, 0);
        if let Some((each, rep)) =
            hopeful.get(&phi).zip(rep_for(graph[phi].ty)).filter(|_| !graph[first].ty.is(Type::NUMBER))
        {
            let number = graph.node(if rep == Rep::Int32 { Op::ToInt32 } else { Op::ToFloat }, &[first]);
            graph[number].exit = each.exit;
            graph.append(graph[header].predecessors[0], number);
            graph[phi].inputs[0] = graph.boxed(number);
        }
    }
    infer(graph, &phis, &FxHashMap::default());

    let mut unboxed = Vec::new();
    for (block, phi) in phis {
        let Some(rep) = rep_for(graph[phi].ty) else { continue };
        let inputs = graph.resolve_inputs(phi);
        let number = graph.node(Op::Phi(rep), &inputs);
        graph[block].phis.iter_mut().filter(|other| **other == phi).for_each(|other| *other = number);
        (graph[phi].op, graph[phi].inputs) = (Op::Box, Inputs::from_slice(&[number]));
        graph[phi].ty = if rep == Rep::Int32 { Type::INT } else { Type::NUMBER };
        unboxed.push((block, number, rep));
    }
    for (block, phi, rep) in unboxed {
        for (index, predecessor) in graph[block].predecessors.clone().into_iter().enumerate() {
            graph[phi].inputs[index] = convert(graph, graph.input(phi, index), rep, predecessor);
        }
    }
}
