//! Program to machine code, for one encoding.
//!
//! A backtrack entry is the address of the code that handles it, then two 32-bit values. The bottom entry moves on to
//! the next start. The compiler follows two facts along the code: which entry is on top, so that most failures are
//! direct jumps, and what may come next in the input, so that a unit that a guard has seen is not tested again.

mod entry;
mod instructions;
mod search;
mod sets;

pub use entry::NativeCode;

use crate::analysis::Next;
use crate::matcher::{Encoding, Entry};
use crate::program::{Op, Program};
use entry::Context;
use glowplug_asm::Width::{W8, W16, W32, W64};
use glowplug_asm::{
    CodeRange, CodeSpace, Cond, Label, Masm, Mem, Reg, S0, S1, S2, S3, S4, T0, T1, T2, T3, T4, T5, T6, Width,
};
use std::mem::offset_of;

const CHARACTER: Reg = T0;
const TEMP: Reg = T1;
const TEMP2: Reg = T2;
/// Positions count units from the start of the text.
const POSITION: Reg = T3;
/// The least position that a span may end at.
const FLOOR: Reg = T4;
const TEXT: Reg = T5;
const LENGTH: Reg = T6;
/// The address of the top entry.
const STACK: Reg = S0;
const REGISTERS: Reg = S1;
const DATA: Reg = S2;
const CONTEXT: Reg = S3;
/// The greatest position that a span may end at.
const CEILING: Reg = S4;

const ENTRY_BYTES: i32 = size_of::<Entry>() as i32;
const HANDLER: Mem = Mem::at(STACK, 0);
const FIRST_VALUE: Mem = Mem::at(STACK, 8);
const SECOND_VALUE: Mem = Mem::at(STACK, 12);

const fn context(offset: usize) -> Mem {
    Mem::at(CONTEXT, offset as i32)
}

const fn register(index: u32) -> Mem {
    Mem::at(REGISTERS, index as i32 * 4)
}

/// Compiles a program that [`compile`](crate::compile) made, and installs it. `masm` is cleared first. `None` if this
/// CPU is not supported, the program is huge or the space is full; the interpreter still works.
pub fn compile_native(program: &[u8], encoding: Encoding, masm: &mut Masm, space: &mut CodeSpace) -> Option<CodeRange> {
    if !Masm::is_supported() || program.len() > crate::MAX_NATIVE_PROGRAM_SIZE {
        return None;
    }
    let program = Program::new(program);
    masm.clear();
    masm.data(&entry::header(program.shape, encoding));
    let mut compiler = Compiler {
        program,
        wide: encoding == Encoding::Utf16,
        facts: None,
        targets: Vec::new(),
        deferred: Vec::new(),
        data: sets::Data::default(),
        fail_anywhere: masm.label(),
        overflow: masm.label(),
        interrupted: masm.label(),
        masm,
    };
    compiler.function();
    space.install(masm)
}

/// What holds whenever a place in the code is reached.
#[derive(Clone, Copy)]
struct Facts {
    /// Where to go on failure: the top entry's handler, if that is known.
    fail: Label,
    next: Next,
}

/// An instruction that is jumped to.
struct Target {
    pc: u32,
    label: Label,
    is_loop_head: bool,
    /// What all the jumps seen so far agree on.
    facts: Option<Facts>,
}

/// Code that goes after the main path. `below` is where to fail to once an entry is popped.
enum Deferred {
    Resume { handler: Label, target: Label },
    Restore { handler: Label, pair: u32, below: Label },
    Retreat { handler: Label, retreat: Label, resume: Label, below: Label, follow: u32, decode: bool },
    SearchHigh { start: Label, set: u32, member: Label, other: Label },
}

struct Compiler<'a> {
    masm: &'a mut Masm,
    program: Program<'a>,
    /// Whether units are 16 bits.
    wide: bool,
    /// `None` where the code cannot be reached.
    facts: Option<Facts>,
    /// In order.
    targets: Vec<Target>,
    deferred: Vec<Deferred>,
    data: sets::Data,
    /// Jumps to the handler of whatever entry is on top.
    fail_anywhere: Label,
    overflow: Label,
    interrupted: Label,
}

impl Compiler<'_> {
    fn unit_width(&self) -> Width {
        if self.wide { W16 } else { W8 }
    }

    fn unit_bytes(&self) -> u8 {
        if self.wide { 2 } else { 1 }
    }

    fn unit_at(&self, position: Reg, ahead: i32) -> Mem {
        Mem::indexed(TEXT, position, self.unit_bytes(), ahead * i32::from(self.unit_bytes()))
    }

    fn load_unit(&mut self, ahead: i32) {
        self.masm.mov(self.unit_width(), CHARACTER, self.unit_at(POSITION, ahead));
    }

    fn poll(&mut self) {
        self.masm.mov(W64, TEMP, context(offset_of!(Context, interrupt)));
        self.masm.branch(W64, Cond::Eq, Mem::at(TEMP, 0), crate::STOP as i32, self.interrupted);
    }

    /// Pushes an entry, and returns its handler.
    fn push(&mut self) -> Label {
        let handler = self.masm.label();
        self.masm.add(W64, STACK, ENTRY_BYTES);
        self.masm.branch(W64, Cond::AboveEq, STACK, context(offset_of!(Context, stack_end)), self.overflow);
        self.masm.lea_label(TEMP, handler);
        self.masm.store(W64, HANDLER, TEMP);
        handler
    }

    fn pop_and_jump(&mut self, label: Label) {
        self.masm.sub(W64, STACK, ENTRY_BYTES);
        if label == self.fail_anywhere {
            self.masm.jump_mem(HANDLER);
        } else {
            self.masm.jump(label);
        }
    }

    fn merge(&self, first: Option<Facts>, second: Option<Facts>) -> Option<Facts> {
        let (Some(first), Some(second)) = (first, second) else { return first.or(second) };
        let fail = if first.fail == second.fail { first.fail } else { self.fail_anywhere };
        Some(Facts { fail, next: first.next | second.next })
    }

    /// The label of the instruction at `pc`, for a jump at which `facts` hold.
    fn target(&mut self, pc: u32, facts: Facts) -> Label {
        let index = self.targets.partition_point(|target| target.pc < pc);
        self.targets[index].facts = self.merge(self.targets[index].facts, Some(facts));
        self.targets[index].label
    }

    /// Decodes the program, and notes which instructions are jumped to.
    fn decode(&mut self) -> Vec<(u32, Op)> {
        let code_end = self.program.search.code_end as usize;
        let (mut ops, mut jumps) = (Vec::with_capacity(code_end / 2), Vec::new());
        let mut pc = Program::CODE_START;
        while pc < code_end {
            let (at, op) = (pc as u32, Op::decode(self.program.words, &mut pc));
            if let Op::Guard { target, .. }
            | Op::Push { target }
            | Op::Jump { target }
            | Op::JumpIfFewer { target, .. }
            | Op::JumpIfReached { target, .. } = op
            {
                jumps.push((target, target > at));
            }
            ops.push((at, op));
        }
        // Of the jumps to one place, a backward one sorts first and is kept.
        jumps.sort_unstable();
        jumps.dedup_by_key(|jump| jump.0);
        let target =
            |(pc, forward): (u32, bool)| Target { pc, label: self.masm.label(), is_loop_head: !forward, facts: None };
        self.targets = jumps.into_iter().map(target).collect();
        ops
    }

    fn body(&mut self) {
        let ops = self.decode();
        let (mut rest, mut upcoming) = (ops.as_slice(), 0);
        while let Some(&(pc, op)) = rest.first() {
            if let Some(&Target { label, is_loop_head, facts, .. }) = self.targets.get(upcoming).filter(|t| t.pc == pc)
            {
                upcoming += 1;
                self.masm.bind(label);
                self.facts = self.merge(self.facts, facts);
                if is_loop_head {
                    self.facts = Some(Facts { fail: self.fail_anywhere, next: Next::ANYTHING });
                    self.poll();
                }
            }
            let block_end = self.targets.get(upcoming).map_or(u32::MAX, |target| target.pc);
            let run = rest.iter().take_while(|&&(pc, op)| pc < block_end && self.consumes_one_unit(op)).count();
            self.facts = self.facts.and_then(|facts| match run {
                0 => self.instruction(op, facts),
                _ => self.unit_run(&rest[..run], facts),
            });
            rest = &rest[run.max(1)..];
        }
    }

    fn deferred_code(&mut self) {
        while let Some(deferred) = self.deferred.pop() {
            match deferred {
                Deferred::Resume { handler, target } => {
                    self.masm.bind(handler);
                    self.poll();
                    self.masm.mov(W32, POSITION, FIRST_VALUE);
                    self.pop_and_jump(target);
                }
                Deferred::Restore { handler, pair, below } => {
                    self.masm.bind(handler);
                    self.copy_pair(register(pair), FIRST_VALUE);
                    self.pop_and_jump(below);
                }
                Deferred::Retreat { handler, retreat, resume, below, follow, decode } => {
                    let exhausted = self.masm.label();
                    self.masm.bind(handler);
                    self.poll();
                    self.masm.mov(W32, POSITION, FIRST_VALUE);
                    self.masm.mov(W32, FLOOR, SECOND_VALUE);
                    self.masm.bind(retreat);
                    self.masm.branch(W32, Cond::Eq, POSITION, FLOOR, exhausted);
                    self.masm.sub(W32, POSITION, 1);
                    if decode {
                        self.branch_if_within_pair(retreat);
                    }
                    self.load_unit(0);
                    self.branch_on_set(follow, false, retreat);
                    self.masm.jump(resume);
                    self.masm.bind(exhausted);
                    self.pop_and_jump(below);
                }
                Deferred::SearchHigh { start, set, member, other } => {
                    self.masm.bind(start);
                    self.search_high(set, member, other);
                }
            }
        }
    }

    /// In halves, as they were written: one wide load would wait for both stores to reach the cache.
    fn copy_pair(&mut self, to: Mem, from: Mem) {
        self.masm.store(W32, to, from);
        self.masm.store(W32, to.plus(4), from.plus(4));
    }
}
