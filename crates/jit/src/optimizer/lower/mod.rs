//! From the graph to machine code.

mod allocation;
mod bigints;
mod calls;
mod exits;
mod memory;
mod numbers;
mod operands;
mod registers;
mod tests;

use super::ir::{Block, Graph, Node, Op};
use crate::convention::*;
use crate::stubs::{Stub, Stubs};
use glowplug_asm::Cond::{AboveEq, Below, Eq};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{FP, FReg, Label, Masm, Mem, Reg, SP, Src, T0};
use glowplug_heap::Region;
use glowplug_vm::for_compilers::{Assist, ExitReason, vm_field};
use registers::{Assignment, Instruction, Place};
use smallvec::SmallVec;

/// The stack's margin must have room for a frame.
const MAX_SPILL_SLOTS: usize = 4000;

/// Where a node's inputs, temporaries and result are.
#[derive(Clone)]
struct Operands {
    inputs: SmallVec<[Place; 4]>,
    temporaries: SmallVec<[Reg; 2]>,
    result: Option<Place>,
    /// Where to jump to leave the code, or to throw.
    exit: Label,
}

impl Operands {
    fn reg(&self, index: usize) -> Reg {
        self.inputs[index].reg()
    }

    fn float(&self, index: usize) -> FReg {
        self.inputs[index].float()
    }

    fn dst(&self) -> Reg {
        self.result.map_or(T0, Place::reg)
    }

    fn float_dst(&self) -> FReg {
        self.result.map_or(glowplug_asm::F0, Place::float)
    }
}

type Deferred<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

struct Emitter<'a> {
    graph: &'a Graph,
    stubs: &'a Stubs,
    masm: Masm,
    /// By block: where a jump to it goes, which is past any blocks that have no code.
    destinations: Vec<Block>,
    labels: Vec<Label>,
    /// The block whose code follows the present one's.
    next: Option<Block>,
    deferred: Vec<Deferred<'a>>,
    exits: exits::Table,
    /// Returns `T0`.
    epilogue: Label,
}

/// Gives the code and its table of exits, unless the function is too large.
pub(super) fn lower(graph: &mut Graph, stubs: &Stubs) -> Option<(Masm, Vec<u8>)> {
    operands::place_floating_nodes(graph);
    let assignment = Assignment::of(graph).filter(|assignment| assignment.spill_slots() <= MAX_SPILL_SLOTS)?;
    let mut masm = Masm::new();
    let mut emitter = Emitter {
        graph,
        stubs,
        destinations: destinations(graph, &assignment),
        labels: graph.blocks.iter().map(|_| masm.label()).collect(),
        next: None,
        deferred: Vec::new(),
        exits: exits::Table::new(&mut masm),
        epilogue: masm.label(),
        masm,
    };
    emitter.function(&assignment);
    Some((emitter.masm, emitter.exits.finish()?))
}

fn destinations(graph: &Graph, assignment: &Assignment) -> Vec<Block> {
    let (mut all, places) = (Vec::from_iter((0..graph.blocks.len() as u32).map(Block)), graph.places());
    for &block in graph.order[1..].iter().rev() {
        if let ([only], &[next]) = (&graph[block].nodes[..], &graph[block].successors[..])
            && graph[*only].op == Op::Jump
            && places[next.index()] > places[block.index()]
            && assignment.instructions(block).count() == 1
        {
            all[block.index()] = all[next.index()];
        }
    }
    all
}

fn native(word: u16) -> Mem {
    Mem::at(FP, native_word(word))
}

impl<'a> Emitter<'a> {
    fn function(&mut self, assignment: &Assignment) {
        let (graph, prologue) = (self.graph, self.graph.entry.prologue);
        let rare_paths = (!graph.entry.is_at_loop).then(|| prologue.emit(&mut self.masm, self.stubs));
        let words = usize::from(Assist::RESERVED_WORDS) + assignment.spill_slots();
        self.masm.sub(W64, SP, 8 * words.next_multiple_of(2) as i32);
        // A block that only exits is out of the way of those that run.
        let is_cold = |block: &Block| {
            *block != graph.order[0] && graph[*block].nodes.last().is_some_and(|&last| graph[last].op == Op::Exit)
        };
        let mut blocks =
            Vec::from_iter(graph.order.iter().copied().filter(|block| self.destinations[block.index()] == *block));
        blocks.sort_by_key(is_cold);
        for (index, &block) in blocks.iter().enumerate() {
            self.next = blocks.get(index + 1).copied();
            if graph.loops.iter().any(|each| each.header == block) {
                self.masm.align(16);
            }
            self.masm.bind(self.labels[block.index()]);
            let mut instructions = assignment.instructions(block).peekable();
            while let Some(instruction) = instructions.next() {
                let is_jump =
                    |next: &Instruction| matches!(next, Instruction::Node(node, _) if graph[*node].op == Op::Jump);
                match instruction {
                    Instruction::Move { from, to } => self.copy(from, to),
                    Instruction::Node(node, places)
                        if graph[node].op == Op::Poll && instructions.next_if(is_jump).is_some() =>
                    {
                        self.poll_and_jump(node, &places, self.labels[self.destination(block, 0).index()])
                    }
                    Instruction::Node(node, places) => self.instruction(block, node, places),
                }
            }
        }
        self.masm.bind(self.epilogue);
        self.masm.leave_frame();
        self.masm.ret();
        while !self.deferred.is_empty() {
            std::mem::take(&mut self.deferred).into_iter().for_each(|emit| emit(self));
        }
        self.emit_exit_routine();
        if let Some(paths) = rare_paths {
            prologue.emit_rare_paths(&mut self.masm, self.stubs, paths);
            prologue.emit_resumption(&mut self.masm, paths, Some(paths.body()));
        }
    }

    fn new_labels<const N: usize>(&mut self) -> [Label; N] {
        std::array::from_fn(|_| self.masm.label())
    }

    /// `emit` runs after the function's body.
    fn out_of_line(&mut self, emit: impl FnOnce(&mut Emitter<'a>) + 'a) -> Label {
        let label = self.masm.label();
        self.deferred.push(Box::new(move |emitter| {
            emitter.masm.bind(label);
            emit(emitter);
        }));
        label
    }

    /// Stores all 64 bits.
    fn store(&mut self, to: Mem, value: Place) {
        match value {
            Place::Reg(register) => self.masm.store(W64, to, register),
            Place::Float(register) => self.masm.store_f64(to, register),
            Place::Memory(from) => self.masm.store(W64, to, from),
            Place::Spilled(word) => self.masm.store(W64, to, native(word)),
            Place::Constant(bits) => self.masm.store_imm64(to, bits),
        }
    }

    fn copy(&mut self, from: Place, to: Place) {
        match (from, to) {
            (_, Place::Spilled(word)) => self.store(native(word), from),
            (Place::Float(from), _) => self.masm.move_f64(to.float(), from),
            (Place::Spilled(word), Place::Float(to)) => self.masm.load_f64(to, native(word)),
            (Place::Constant(bits), _) => self.masm.mov_imm64(to.reg(), bits),
            _ => self.masm.mov(W64, to.reg(), from.src()),
        }
    }

    /// Gives the place of the result.
    fn assist(&mut self, request: Assist, arguments: &[Place]) -> Mem {
        self.assist_through(Stub::Assist, [request as u8, 0], arguments)
    }

    fn assist_through(&mut self, stub: Stub, request: [u8; 2], arguments: &[Place]) -> Mem {
        let word = u64::from(self.graph.entry.prologue.extent) << 32 | u64::from(u16::from_le_bytes(request));
        Assist::ARGUMENTS.into_iter().zip(arguments).for_each(|(word, &argument)| self.store(native(word), argument));
        self.masm.store_imm64(native(Assist::REQUEST), word);
        self.masm.call_code(self.stubs.offset(stub));
        native(Assist::REQUEST)
    }

    /// A path that asks for something with no result, and goes on at `then`.
    fn assisting_path(&mut self, request: Assist, arguments: &[Place], then: Label) -> Label {
        let arguments = SmallVec::<[Place; 2]>::from_slice(arguments);
        self.out_of_line(move |emitter| {
            emitter.assist(request, &arguments);
            emitter.masm.jump(then);
        })
    }

    fn destination(&self, block: Block, successor: usize) -> Block {
        self.destinations[self.graph[block].successors[successor].index()]
    }

    fn jump(&mut self, to: Block) {
        if self.next != Some(to) {
            self.masm.jump(self.labels[to.index()]);
        }
    }

    /// The end of a loop's turn takes one branch.
    fn poll_and_jump(&mut self, poll: Node, places: &registers::Places, to: Label) {
        let exit = self.graph[poll]
            .exit
            .map_or(self.epilogue, |(state, reason)| self.exit_path(state, reason, &places.state, to));
        self.masm.branch(W64, AboveEq, SP, Mem::at(HEAP, Region::INTERRUPT_WORD), to);
        self.masm.jump(exit);
    }

    fn instruction(&mut self, block: Block, node: Node, places: registers::Places) {
        let (data, [next]) = (&self.graph[node], self.new_labels());
        let exit =
            data.exit.map_or(self.epilogue, |(state, reason)| self.exit_path(state, reason, &places.state, next));
        if let (Some((state, ExitReason::Failed { .. })), Op::Guard(..), true) =
            (data.exit, data.op, self.graph.entry.is_stressed)
        {
            let forced = self.exit_path(state, ExitReason::Forced, &places.state, next);
            self.masm.count_down(in_vm(vm_field::STRESS), 1, true, forced);
        }
        let operands = Operands { inputs: places.inputs, temporaries: places.temporaries, result: places.result, exit };
        match data.op {
            Op::Guard(test, expected) => self.test(test, &operands, !expected, exit),
            Op::Branch(test) => {
                let (yes, no) = (self.destination(block, 0), self.destination(block, 1));
                let (outcome, taken, other) = if self.next == Some(yes) { (false, no, yes) } else { (true, yes, no) };
                self.test(test, &operands, outcome, self.labels[taken.index()]);
                self.jump(other);
            }
            Op::Jump => self.jump(self.destination(block, 0)),
            Op::Switch(low) => {
                let labels = Vec::from_iter(
                    self.graph[block].successors.iter().map(|to| self.labels[self.destinations[to.index()].index()]),
                );
                let (index, count) = (operands.temporaries[0], labels.len() - 1);
                self.masm.lea(W32, index, Mem::at(operands.reg(0), low.wrapping_neg()));
                self.masm.branch(W32, AboveEq, index, count as i32, labels[count]);
                self.masm.jump_table(index, &labels[..count]);
            }
            Op::Return => {
                self.copy(operands.inputs[0], Place::Reg(T0));
                self.masm.leave_frame();
                self.masm.ret();
            }
            Op::Exit => self.masm.jump(exit),
            Op::Poll => self.masm.branch(W64, Below, SP, Mem::at(HEAP, Region::INTERRUPT_WORD), exit),
            Op::Call { .. } | Op::Stub { .. } => {
                self.call(data.op);
                self.masm.branch(W64, Eq, T0, EXCEPTION, exit);
            }
            Op::Allocate(cell) => self.allocate(cell, &operands),
            Op::BigInt(operator) => self.bigint_arithmetic(operator, &operands),
            Op::LowWord => self.low_word(operands.dst(), operands.reg(0), next),
            Op::BigIntOfWord { is_signed } => self.bigint_of_word(is_signed, &operands),
            Op::TypeOf => self.type_of(&operands, next),
            _ if self.number_operation(node, &operands, next) => {}
            op => self.memory_operation(op, &operands, next),
        }
        self.masm.bind(next);
    }
}

impl Place {
    fn reg(self) -> Reg {
        let Place::Reg(register) = self else { unreachable!("the operand was asked for in a register") };
        register
    }

    fn float(self) -> FReg {
        let Place::Float(register) = self else { unreachable!("the operand was asked for in a register") };
        register
    }

    /// A constant is cut down to 32 bits.
    fn src(self) -> Src {
        match self {
            Place::Constant(bits) => Src::Imm(bits as i32),
            Place::Memory(place) => place.into(),
            Place::Spilled(word) => native(word).into(),
            _ => self.reg().into(),
        }
    }
}
