//! Bytecode and feedback to a graph, in one pass.
//!
//! Registers hold tagged nodes; the passes take the boxes off. An inlined function has the frame that a call would have
//! given it, but nothing is written there until a stub or a callee needs it. So stack traces, the collector and the
//! instructions' operations work on optimized code as they do on any other.

mod allocation;
mod arithmetic;
mod bigints;
mod branches;
mod calls;
mod chains;
mod coroutines;
mod elements;
mod flow;
mod frames;
mod instructions;
mod intrinsics;
mod iteration;
mod paths;
mod properties;
mod shortcuts;
mod spreading;
mod variables;

pub(crate) use flow::live_registers;

use super::ir::{Block, Entry, Graph, Memory, Node, Op, State, Test, Type};
use crate::prologue::Prologue;
use flow::{Flow, Step};
use glowplug_bytecode::{Reg, Role};
use glowplug_vm::for_compilers::{
    Assumption, Bytecode, Cell, Code, ExitReason, OptimizeRequest, Protector, Scope, Site, Value, Vm, field, prefix,
};
use paths::{Knowledge, Path, Register};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// The function whose bytecode is being read: the outermost, or one that is inlined.
struct Activation {
    code: Code,
    bytecode: Bytecode,
    flow: Rc<Flow>,
    /// Its first slot.
    base: u16,
    /// From this depth on, its scopes are known.
    fixed_scopes: Option<(u16, Scope)>,
    /// The state of the frame that has called it.
    caller: Option<State>,
    /// The slots that tie its frame to its caller's, with their values.
    links: Vec<(u16, Node)>,
    is_construction: bool,
    /// Whether a caller has a handler for the call.
    is_guarded: bool,
    is_in_loop: bool,
    /// Of the step that is being compiled.
    index: usize,
    /// Of what that step speculates on.
    fingerprint: u32,
    /// Code that lies in fewer loops than this is left for a later pass. See `coroutines.rs`.
    least_depth: u16,
    /// By step: the paths that jump to it.
    arriving: FxHashMap<usize, Vec<Path>>,
    /// By step: the header of the loop that starts there, and its registers' phis.
    headers: FxHashMap<usize, (Block, Vec<(u16, Node)>)>,
    returns: Vec<(Block, Knowledge, Node)>,
}

impl Activation {
    fn new(code: Code, bytecode: Bytecode, flow: Rc<Flow>) -> Activation {
        Activation {
            code,
            bytecode,
            flow,
            base: 0,
            fixed_scopes: None,
            caller: None,
            links: Vec::new(),
            is_construction: false,
            is_guarded: false,
            is_in_loop: false,
            index: 0,
            fingerprint: 0,
            least_depth: 0,
            arriving: FxHashMap::default(),
            headers: FxHashMap::default(),
            returns: Vec::new(),
        }
    }
}

struct Builder<'a> {
    vm: &'a Vm,
    request: &'a OptimizeRequest,
    graph: Graph,
    references: Vec<u32>,
    assumptions: FxHashSet<Assumption>,
    flows: FxHashMap<Bytecode, Option<Rc<Flow>>>,
    frame: Activation,
    /// The outermost first.
    callers: Vec<Activation>,
    path: Path,
    /// False once the path has ended or jumped.
    is_reachable: bool,
    /// The state before the present step, once something has needed it.
    state: Option<State>,
    /// By block: whether it is in the graph's order.
    is_placed: FxHashSet<Block>,
    inlined_size: usize,
}

/// Gives the graph, the cells whose offsets are in it, and what it assumes.
pub(super) fn build(vm: &Vm, request: &OptimizeRequest) -> Option<(Graph, Vec<u32>, Vec<Assumption>)> {
    let (code, bytecode) = (request.code, request.code.bytecode(vm)?);
    let fits = bytecode.bytes(vm).len() <= tuning::optimizer::MAX_BYTECODE_SIZE
        && code.register_count(vm) <= tuning::optimizer::MAX_REGISTERS;
    let flow = Rc::new(fits.then(|| Flow::of(vm, bytecode, code.register_count(vm)))??);
    let mut prologue = Prologue::of(vm, code, bytecode.prologue(vm));
    prologue.counts_calls = false;
    let entry = Entry {
        prologue,
        is_at_loop: request.start != 0,
        generation: (code.offset() + field!(Code.generation), request.generation),
        serial: request.serial,
        is_stressed: vm.options.deopt_stress,
    };
    let mut graph = Graph::new(code.name(vm).to_rust(vm), entry);
    let path = Path { block: graph.block(), registers: Vec::new(), known: Knowledge::default() };
    let mut builder = Builder {
        vm,
        request,
        graph,
        references: vec![bytecode.offset()],
        assumptions: FxHashSet::default(),
        flows: FxHashMap::default(),
        frame: Activation { fixed_scopes: request.fixed_scopes, ..Activation::new(code, bytecode, flow) },
        callers: Vec::new(),
        path: path.clone(),
        is_reachable: true,
        state: None,
        is_placed: FxHashSet::default(),
        inlined_size: 0,
    };
    builder.follow(path);
    if prologue.resumes_from.is_some() && request.start == 0 {
        builder.coroutine();
    } else {
        builder.enter();
        builder.body();
    }
    builder.references.sort_unstable();
    builder.references.dedup();
    Some((builder.graph, builder.references, builder.assumptions.into_iter().collect()))
}

impl Builder<'_> {
    /// Gives the registers the values that the outermost frame has when the code is entered.
    fn enter(&mut self) {
        let (flow, count) = (Rc::clone(&self.frame.flow), self.frame.code.register_count(self.vm));
        if self.request.start != 0 {
            self.frame.index = flow.index_of(self.request.start - self.frame.bytecode.first_instruction());
        }
        let (is_written, live) = (flow.written_in(0..flow.steps.len()), flow.live_before(self.frame.index));
        let lowest_window =
            flow.steps.iter().filter(|step| step.opcode.has_window()).map(|step| step.registers.reads[0].start).min();
        for register in 0..count {
            let value = match self.request.only_closure {
                Some(closure) if register == Reg::CALLEE.0 => self.constant(closure.into()),
                _ if !live.has(register) => self.constant(Value::UNDEFINED),
                _ if is_written(register) || lowest_window.is_some_and(|window| register + 1 >= window) => {
                    self.add(Op::LoadFrame(register), &[])
                }
                _ => self.graph.constant(Op::Argument(register)),
            };
            self.path.registers.push(Register { value, is_in_frame: live.has(register) });
        }
        if self.request.start != 0 {
            self.guard_for(ExitReason::Unhandled, Test::Room, &[], true);
        } else if self.graph.entry.prologue.resumes_from.is_none() {
            self.take_loose_arguments();
        }
    }

    fn step(&self) -> &Step {
        &self.frame.flow.steps[self.frame.index]
    }

    /// The instruction's heap offset.
    fn pc(&self) -> u32 {
        self.frame.bytecode.first_instruction() + self.step().position
    }

    /// For a cell whose offset goes in the code.
    fn keep(&mut self, cell: u32) -> u32 {
        if cell >= prefix::END {
            self.references.push(cell);
        }
        cell
    }

    fn constant(&mut self, value: Value) -> Node {
        if value.is_heap() {
            self.keep(value.payload());
        }
        self.graph.constant(Op::Constant(value))
    }

    fn offset(&mut self, cell: u32) -> Node {
        self.keep(cell);
        self.graph.constant(Op::Offset(cell))
    }

    fn get(&self, register: Reg) -> Node {
        self.path.registers[usize::from(register.0)].value
    }

    /// It comes after all of the instruction's checks.
    fn set(&mut self, register: Reg, value: Node) {
        self.path.registers[usize::from(register.0)] = Register { value, is_in_frame: false };
    }

    fn set_constant(&mut self, register: Reg, value: Value) {
        let value = self.constant(value);
        self.set(register, value);
    }

    fn set_number(&mut self, register: Reg, number: Node) {
        let value = self.graph.boxed(number);
        self.set(register, value);
    }

    fn type_of(&self, node: Node) -> Type {
        self.graph[node].ty
    }

    fn add(&mut self, op: Op, inputs: &[Node]) -> Node {
        let node = self.graph.node(op, inputs);
        self.graph[self.path.block].nodes.push(node);
        if op.writes().overlaps(Memory(!Memory::AGES.or(Memory::FRAMES).0)) {
            self.path.known.untouched_lists.clear();
        }
        if op.writes() == Memory::ALL {
            self.path.known.shapes.clear();
        }
        node
    }

    fn add_exiting(&mut self, reason: ExitReason, op: Op, inputs: &[Node]) -> Node {
        let (state, node) = (self.state(), self.add(op, inputs));
        self.graph[node].exit = Some((state, reason));
        node
    }

    fn failure(&self) -> ExitReason {
        ExitReason::Failed { pc: self.pc(), fingerprint: self.frame.fingerprint }
    }

    /// A node that exits if what the instruction speculates on is not so.
    fn checked(&mut self, op: Op, inputs: &[Node]) -> Node {
        self.add_exiting(self.failure(), op, inputs)
    }

    fn guard_for(&mut self, reason: ExitReason, test: Test, inputs: &[Node], expected: bool) {
        if self.graph.decide(test, inputs) != Some(expected) {
            self.add_exiting(reason, Op::Guard(test, expected), inputs);
        }
    }

    fn guard(&mut self, test: Test, inputs: &[Node], expected: bool) {
        self.guard_for(self.failure(), test, inputs, expected);
    }

    fn require(&mut self, value: Node, ty: Type) {
        self.guard(Test::Type(ty), &[value], true);
    }

    /// Whether the instruction may speculate on its feedback, which it may unless just that has failed before. `more`
    /// stands for what else it goes by, or tells one way of speculating from another.
    fn speculates(&mut self, more: u32) -> bool {
        let (vm, Step { position, opcode, .. }) = (self.vm, self.step());
        let bytes = &self.frame.bytecode.bytes(vm)[*position as usize..];
        let hint = opcode.has_hint().then(|| u32::from(bytes[opcode.size() - 1]));
        let site = opcode
            .position_of(Role::Site)
            .and_then(|at| bytes[at..].first_chunk())
            .map(|&site| Site(u32::from_ne_bytes(site)));
        let entries =
            site.into_iter().flat_map(|site| site.entries(vm)).flat_map(|entry| [entry.shape, entry.validity]);
        let fingerprint = entries.chain(hint).chain(site.map(|site| site.was_used(vm).into())).fold(more, mix);
        let has_failed = self.frame.bytecode.has_failed(vm, *position, fingerprint);
        self.frame.fingerprint = fingerprint;
        !has_failed
    }

    /// Ends the path if the instruction has never run.
    fn prunes(&mut self, site: Site) -> bool {
        let is_pruned = self.request.prunes && !site.was_used(self.vm) && self.speculates(0);
        if is_pruned {
            self.leave(self.failure());
        }
        is_pruned
    }

    fn leave(&mut self, reason: ExitReason) {
        self.add_exiting(reason, Op::Exit, &[]);
        self.is_reachable = false;
    }

    /// From here until the next call, what the code assumes is so.
    fn check_assumptions(&mut self) {
        self.guard_for(ExitReason::Unhandled, Test::Assumptions, &[], true);
    }

    fn assumes(&mut self, assumption: Assumption) -> bool {
        let holds = assumption.may_be_made(self.vm);
        if holds {
            self.assumptions.insert(assumption);
            self.check_assumptions();
        }
        holds
    }

    fn assumes_protector(&mut self, protector: Protector) -> bool {
        self.assumes(Assumption::Protector(protector))
    }
}

fn mix(hash: u32, word: u32) -> u32 {
    (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b1)
}
