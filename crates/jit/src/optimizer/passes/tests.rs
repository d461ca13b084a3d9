//! The passes and the verifier, on graphs that are made by hand.

use super::Pipeline;
use crate::optimizer::ir::{Allocation, Block, Entry, Field, Graph, Loop, Node, Op, Rep, StateData, Test, Type};
use crate::prologue::Prologue;
use glowplug_vm::for_compilers::{Arithmetic, ExitReason, Value};

const CALL: Op = Op::Call { window: 4, count: 0, code: None, runs_scripts: true };
const LOAD: Op = Op::Load(Field::Variable(0));
const STORE: Op = Op::Store(Field::Variable(0));

/// Adds to the last block of a graph.
struct Sketch {
    graph: Graph,
    block: Block,
    argument: Node,
}

impl Sketch {
    fn new() -> Sketch {
        let entry =
            Entry { prologue: Prologue::EMPTY, is_at_loop: false, generation: (0, 0), serial: 0, is_stressed: false };
        let mut graph = Graph::new("sketch".into(), entry);
        let (block, argument) = (graph.block(), graph.constant(Op::Argument(2)));
        graph.order.push(block);
        Sketch { graph, block, argument }
    }

    fn add(&mut self, op: Op, inputs: &[Node]) -> Node {
        let node = self.graph.node(op, inputs);
        self.graph[self.block].nodes.push(node);
        node
    }

    /// Its state has these values.
    fn add_exiting(&mut self, op: Op, inputs: &[Node], live: &[Node]) -> Node {
        let registers = (2..).zip(live.iter().copied()).collect();
        let (state, node) =
            (self.graph.state(StateData { caller: None, base: 0, pc: 0, registers }), self.add(op, inputs));
        self.graph[node].exit = Some((state, ExitReason::Failed { pc: 0, fingerprint: 0 }));
        node
    }

    /// Goes on in a new block.
    fn start_block(&mut self, predecessors: &[Block]) -> Block {
        self.block = self.graph.block();
        self.graph.order.push(self.block);
        predecessors.iter().for_each(|&from| self.graph.connect(from, self.block));
        self.block
    }

    /// `return argument ? load : undefined`. Gives the load and the phi.
    fn diamond() -> (Sketch, Node, Node) {
        let mut sketch = Sketch::new();
        let (entry, argument) = (sketch.block, sketch.argument);
        sketch.add(Op::Branch(Test::Truthy), &[argument]);
        let (yes, load, _) = (sketch.start_block(&[entry]), sketch.add(LOAD, &[argument]), sketch.add(Op::Jump, &[]));
        let (no, _) = (sketch.start_block(&[entry]), sketch.add(Op::Jump, &[]));
        let (merge, undefined) =
            (sketch.start_block(&[yes, no]), sketch.graph.constant(Op::Constant(Value::UNDEFINED)));
        let phi = sketch.graph.node(Op::Phi(Rep::Tagged), &[load, undefined]);
        sketch.graph[merge].phis.push(phi);
        sketch.add(Op::Return, &[phi]);
        (sketch, load, phi)
    }

    /// A loop that turns while what `body` gives is truthy.
    fn looping(body: impl FnOnce(&mut Sketch) -> Node) -> Sketch {
        let mut sketch = Sketch::new();
        let (entry, _) = (sketch.block, sketch.add(Op::Jump, &[]));
        let header = sketch.start_block(&[entry]);
        let state = sketch.graph.state(StateData { caller: None, base: 0, pc: 0, registers: Vec::new() });
        sketch.graph.loops.push(Loop { header, exit: None, state });
        let condition = body(&mut sketch);
        sketch.add(Op::Branch(Test::Truthy), &[condition]);
        let (back, _) = (sketch.start_block(&[header]), sketch.add(Op::Jump, &[]));
        sketch.graph.connect(back, header);
        sketch.start_block(&[header]);
        sketch.add(Op::Return, &[condition]);
        sketch
    }

    /// The operations of each block, after all of the passes.
    fn optimized(mut self) -> Vec<Vec<Op>> {
        super::run(&mut self.graph);
        let graph = &self.graph;
        graph.order.iter().map(|&block| graph[block].nodes.iter().map(|&node| graph[node].op).collect()).collect()
    }
}

#[test]
fn a_load_is_repeated_only_after_what_may_change_it() {
    for (between, loads) in [(Op::Store(Field::Variable(1)), 1), (STORE, 2), (CALL, 2)] {
        let mut sketch = Sketch::new();
        let (scope, other) = (sketch.argument, sketch.graph.constant(Op::Argument(3)));
        let first = sketch.add(LOAD, &[scope]);
        sketch.add(between, &[other, first][..between.row().inputs.first.len()]);
        let second = sketch.add(LOAD, &[scope]);
        sketch.add(Op::StoreFrame(4), &[first]);
        sketch.add(Op::Return, &[second]);
        assert_eq!(sketch.optimized()[0].iter().filter(|&&op| op == LOAD).count(), loads, "{between:?}");
    }
}

#[test]
fn an_unused_result_goes_but_a_conversion_that_could_run_a_script_stays() {
    let mut sketch = Sketch::new();
    let number = sketch.add_exiting(Op::ToInt32, &[sketch.argument], &[]);
    sketch.add_exiting(Op::Checked(Arithmetic::Mul), &[number, number], &[]);
    sketch.add(Op::Return, &[sketch.argument]);
    assert_eq!(sketch.optimized(), [[Op::ToInt32, Op::Return]]);
}

#[test]
fn a_load_leaves_a_loop_unless_the_loop_calls() {
    let quiet = Sketch::looping(|sketch| sketch.add(LOAD, &[sketch.argument]));
    assert_eq!(quiet.optimized()[0], [LOAD, Op::Jump]);
    let calling = Sketch::looping(|sketch| {
        sketch.add(CALL, &[sketch.argument]);
        sketch.add(LOAD, &[sketch.argument])
    });
    assert_eq!(calling.optimized()[0], [Op::Jump]);
}

#[test]
fn an_allocation_goes_if_only_an_exit_sees_it() {
    for is_returned in [false, true] {
        let mut sketch = Sketch::new();
        let (parent, value) = (sketch.graph.constant(Op::Offset(0)), sketch.argument);
        let scope = sketch.add(Op::Allocate(Allocation::Scope), &[parent, value]);
        sketch.add_exiting(Op::Guard(Test::Type(Type::STRING), true), &[value], &[scope]);
        let loaded = sketch.add(LOAD, &[scope]);
        sketch.add(Op::Return, &[if is_returned { scope } else { loaded }]);
        assert_eq!(sketch.optimized()[0].contains(&Op::Allocate(Allocation::Scope)), is_returned);
    }
}

#[test]
fn the_verifier_finds_each_planted_fault() {
    type Plant = fn(&mut Graph, Node, Node);
    fn last_node(graph: &Graph) -> Node {
        graph[graph.order[3]].nodes[0]
    }
    let faults: [(&str, Plant); 7] = [
        ("may not have been computed", |graph, load, _| {
            let user = last_node(graph);
            graph[user].inputs[0] = load;
        }),
        ("input 0 may not be a Int32", |graph, load, _| graph[load].inputs[0] = graph.int(1)),
        ("one input for each predecessor", |graph, _, phi| _ = graph[phi].inputs.pop()),
        ("merges a Float64", |graph, _, phi| graph[phi].inputs[1] = graph.float(0.5)),
        ("has no state", |graph, load, _| graph[load].op = Op::ToInt32),
        ("has 0 successors", |graph, _, _| {
            let user = last_node(graph);
            graph[user].op = Op::Jump;
        }),
        ("placed twice", |graph, load, _| graph.append(graph.order[2], load)),
    ];
    for (message, plant) in faults {
        let (Sketch { mut graph, .. }, load, phi) = Sketch::diamond();
        assert_eq!(graph.verify(), Ok(()));
        plant(&mut graph, load, phi);
        let fault = graph.verify().unwrap_err();
        assert!(fault.contains(message), "{fault}");
    }
}

#[test]
#[should_panic(expected = "malformed after sinking")]
fn a_faulty_pass_is_named() {
    let (Sketch { mut graph, .. }, load, _) = Sketch::diamond();
    let sink_into_other_arm = |graph: &mut Graph| {
        let (yes, no) = (graph.order[1], graph.order[2]);
        graph[yes].nodes.remove(0);
        graph.append(no, load);
    };
    Pipeline { graph: &mut graph, verifies: true }.run("sinking", sink_into_other_arm);
}
