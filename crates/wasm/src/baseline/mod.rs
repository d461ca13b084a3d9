//! The first tier: one pass from instructions to the macro-assembler.
//!
//! Locals stay in the frame. The operand stack is followed at compile time (`stack.rs`), so a value is loaded only when it is used,
//! and stored only at a call or where control flow meets. Every value, floats too, is kept as its bits in an integer register or
//! a word, with zeros above a narrow one.
//!
//! ```text
//! FP -> | caller's FP | context | locals ... | the operand stack ... | saved registers | <- SP
//! ```
//!
//! The size of the frame is known only at the end, so the prologue comes last in the code, and jumps back to the body.

mod calls;
mod control;
mod floats;
mod integers;
mod memory;
mod stack;

use crate::layout::{Compiled, Mode, Request, Service, Site, Trap, context, local_offset, offset};
use crate::module::{Body, Module, Type};
use crate::operators::{Reach, Refusal, as_access, as_service, as_truncation};
use control::{Block, Test};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{CodeOffset, Cond, FP, Label, Masm, Mem, Reg, S0, S1, S2, S3, SP, T0, TAIL_ARG};
use glowplug_vm::for_builtins::Value;
use stack::{Item, Stack};
use wasmparser::Operator;

/// These four keep their values through a function.
const CONTEXT: Reg = S0;
const MODULE_TABLE: Reg = S1;
/// Both are of the first memory. The second has the address of its length.
const MEMORY_BASE: Reg = S2;
const MEMORY_LENGTH: Reg = S3;

const CONTEXT_SLOT: Mem = Mem::at(FP, -offset(1));
/// Branches that carry many values could make code without bound from a small function.
const MAX_CODE_SIZE: u32 = 64 << 20;
/// More locals than this are cleared by a loop.
const MOST_UNROLLED_LOCALS: usize = 32;

const fn in_context(word: usize) -> Mem {
    Mem::at(CONTEXT, offset(word))
}

const fn local_slot(local: u32) -> Mem {
    Mem::at(FP, local_offset(local))
}

/// Code that seldom runs, and so comes after the body.
enum Aside {
    Trap(Trap),
    /// The budget has run out at a loop, which optimized code may be able to take over.
    HotLoop {
        resume: Label,
        can_enter: bool,
    },
}

struct Compiler<'a> {
    masm: &'a mut Masm,
    module: &'a Module,
    function: u32,
    mode: Mode,
    /// Of the instruction that is being compiled, in the binary.
    position: u32,
    stack: Stack,
    blocks: Vec<Block>,
    reach: Reach,
    /// The result of the last instruction, if that was a comparison. A branch can then use it without making a number of it.
    test: Option<Test>,
    /// Each with its handler.
    sites: Vec<(Site, Option<Label>)>,
    asides: Vec<(Label, u32, Aside)>,
    /// With the results in their places.
    epilogue: Label,
    /// With the arguments in their places, and the callee's code in `T0`.
    tail_call: Option<Label>,
    has_handlers: bool,
}

/// The function is valid.
pub(crate) fn compile(masm: &mut Masm, module: &Module, function: u32, mode: Mode) -> Result<Compiled, Refusal> {
    let Body { locals, mut operators } = module.body(function)?;
    let results = &module.signature_of(function).results;
    refuse_vectors(locals.iter().chain(results).copied())?;
    masm.clear();
    let (body, epilogue, outermost) = (masm.label(), masm.label(), masm.label());
    masm.bind(body);
    let mut compiler = Compiler {
        masm,
        module,
        function,
        mode,
        position: 0,
        stack: Stack::new(locals.len() as u32),
        blocks: vec![Block::of_function(outermost, results.len())],
        reach: Reach::default(),
        test: None,
        sites: Vec::new(),
        asides: Vec::new(),
        epilogue,
        tail_call: None,
        has_handlers: false,
    };
    while !operators.eof() {
        compiler.position = operators.original_position() as u32;
        let operator = operators.read()?;
        if !compiler.reach.skips(&operator) {
            compiler.instruction(&operator)?;
            compiler.check_size()?;
        }
    }
    Ok(compiler.finish(&locals, body))
}

fn refuse_vectors(mut types: impl Iterator<Item = Type>) -> Result<(), Refusal> {
    if types.any(|type_| type_ == Type::V128) { Err(Refusal::NeedsOptimizer) } else { Ok(()) }
}

impl Compiler<'_> {
    #[inline]
    fn check_size(&self) -> Result<(), Refusal> {
        if self.masm.position() > MAX_CODE_SIZE { Err(Refusal::TooLarge) } else { Ok(()) }
    }

    #[inline(always)]
    fn instruction(&mut self, operator: &Operator) -> Result<(), Refusal> {
        use Operator::*;
        if self.test.is_some() && !matches!(operator, BrIf { .. } | If { .. } | I32Eqz | Select | TypedSelect { .. }) {
            self.settle_test();
        }
        match *operator {
            LocalGet { local_index } => self.push(Item::Local(local_index)),
            LocalSet { local_index } => self.set_local(local_index, false),
            LocalTee { local_index } => self.set_local(local_index, true),
            I32Const { value } => self.push(Item::Constant((value as u32).into())),
            I64Const { value } => self.push(Item::Constant(value as u64)),
            F32Const { value } => self.push(Item::Constant(value.bits().into())),
            F64Const { value } => self.push(Item::Constant(value.bits())),
            RefNull { .. } => self.push(Item::Constant(Value::NULL.bits())),
            Drop => self.truncate(self.stack.height() - 1),
            Nop => {}
            _ if self.integer(operator) || self.control(operator)? => {}
            _ => return self.rarer_instruction(operator),
        }
        Ok(())
    }

    fn rarer_instruction(&mut self, operator: &Operator) -> Result<(), Refusal> {
        if let Some(access) = as_access(operator) {
            self.access(access);
        } else if let Some((request, operand_count, result)) = as_service(self.module, operator) {
            self.serve(request, operand_count, result.is_some());
        } else if let Some(truncation) = as_truncation(operator) {
            self.truncate_float(truncation);
        } else if !(self.call(operator)? || self.global_or_size(operator)? || self.float(operator)) {
            return Err(Refusal::NeedsOptimizer);
        }
        Ok(())
    }

    /// Notes that the last instruction of the machine is a call or an access.
    fn mark_site(&mut self, handler: Option<Label>) {
        self.sites.push((Site { end: self.masm.position(), position: self.position, handler: 0 }, handler));
    }

    fn aside(&mut self, aside: Aside) -> Label {
        let label = self.masm.label();
        self.asides.push((label, self.position, aside));
        label
    }

    fn trap(&mut self, trap: Trap) -> Label {
        self.aside(Aside::Trap(trap))
    }

    /// Sets up the registers that keep their values, from `CONTEXT`.
    fn load_pinned(&mut self) {
        self.masm.mov(W64, MODULE_TABLE, in_context(context::MODULE_TABLE));
        if !self.module.memories.is_empty() {
            self.masm.mov(W64, MEMORY_BASE, in_context(self.module.memory_base_word(0)));
            if !self.mode.is_guarded {
                self.masm.mov(W64, MEMORY_LENGTH, in_context(self.module.memory_length_word(0)));
            }
        }
    }

    fn count_down(&mut self, exhausted: Label) {
        self.masm.count_down(Mem::at(MODULE_TABLE, offset(self.module.budget_word(self.function))), 1, true, exhausted);
    }

    /// Jumps if the stack is too deep, or something wants the runtime's attention.
    fn branch_if_poll_is_due(&mut self, scratch: Reg, label: Label) {
        self.masm.mov(W64, scratch, in_context(context::INTERRUPT_WORD));
        self.masm.branch(W64, Cond::Below, SP, Mem::at(scratch, 0), label);
    }

    fn emit_asides(&mut self) {
        for (label, position, aside) in std::mem::take(&mut self.asides) {
            self.masm.bind(label);
            self.position = position;
            match aside {
                Aside::Trap(trap) => self.call_gate(trap.into(), None),
                Aside::HotLoop { resume, can_enter } => {
                    self.masm.mov(W32, TAIL_ARG[2], if can_enter { position as i32 } else { 0 });
                    self.call_gate(Request(Service::Hot, self.function, 0), None);
                    self.masm.mov(W64, T0, glowplug_asm::TAIL_RESULT);
                    self.masm.branch(W64, Cond::Eq, T0, 0, resume);
                    self.masm.mov(W64, TAIL_ARG[0], CONTEXT);
                    self.masm.mov(W64, TAIL_ARG[1], FP);
                    // With no site, stack traces show the function only once.
                    self.masm.call_reg(T0);
                    self.masm.jump(self.epilogue);
                }
            }
        }
    }

    /// A handler may be jumped to from any depth, past frames that have changed the registers that callers rely on. So a function
    /// that has one saves all of those.
    fn leave_frame(&mut self) {
        if self.has_handlers {
            self.masm.pop_kept();
        } else {
            self.masm.pop_pair(MEMORY_BASE, MEMORY_LENGTH);
            self.masm.pop_pair(CONTEXT, MODULE_TABLE);
        }
        self.masm.leave_frame();
    }

    fn emit_exits(&mut self) {
        self.masm.bind(self.epilogue);
        if self.mode.is_profiled {
            let (due, polled) = (self.masm.label(), self.masm.label());
            self.branch_if_poll_is_due(TAIL_ARG[1], due);
            self.masm.jump(polled);
            self.masm.bind(due);
            self.masm.call_mem(in_context(context::POLL));
            self.mark_site(None);
            self.masm.bind(polled);
        }
        self.leave_frame();
        self.masm.ret();
        if let Some(tail_call) = self.tail_call {
            self.masm.bind(tail_call);
            self.leave_frame();
            self.masm.jump_reg(T0);
        }
    }

    fn clear_locals(&mut self, locals: &[Type], first: usize) {
        let is_looped = locals.len() - first > MOST_UNROLLED_LOCALS;
        if is_looped {
            let (next, place, last) = (self.masm.label(), T0, TAIL_ARG[0]);
            self.masm.lea(W64, place, local_slot(first as u32));
            self.masm.lea(W64, last, local_slot(locals.len() as u32));
            self.masm.bind(next);
            self.masm.store(W64, Mem::at(place, 0), 0);
            self.masm.sub(W64, place, offset(1));
            self.masm.branch(W64, Cond::Ne, place, last, next);
        }
        for (index, type_) in (0..).zip(locals).skip(first) {
            if type_.is_reference() {
                self.masm.store(W64, local_slot(index), Value::NULL.bits() as i32);
            } else if !is_looped {
                self.masm.store(W64, local_slot(index), 0);
            }
        }
    }

    /// Gives the size of the frame.
    fn emit_prologue(&mut self, locals: &[Type], body: Label) -> u32 {
        let [due, polled, hot] = [(); 3].map(|()| self.masm.label());
        let own_size = (offset(1) as u32 * (1 + self.stack.slot_count())).next_multiple_of(16);
        self.masm.enter_frame();
        self.masm.sub(W64, SP, own_size as i32);
        let saved_size = if self.has_handlers {
            self.masm.push_kept();
            self.masm.store(W64, CONTEXT_SLOT, TAIL_ARG[0]);
            Masm::KEPT_SIZE
        } else {
            self.masm.push_pair(CONTEXT, MODULE_TABLE);
            self.masm.push_pair(MEMORY_BASE, MEMORY_LENGTH);
            offset(4) as u32
        };
        self.masm.mov(W64, CONTEXT, TAIL_ARG[0]);
        self.branch_if_poll_is_due(T0, due);
        self.masm.bind(polled);
        self.load_pinned();
        let parameters = &self.module.signature_of(self.function).parameters;
        self.receive_arguments(parameters);
        self.clear_locals(locals, parameters.len());
        self.count_down(hot);
        self.masm.jump(body);

        self.masm.bind(due);
        self.masm.call_mem(in_context(context::POLL));
        self.mark_site(None);
        self.masm.jump(polled);
        self.masm.bind(hot);
        self.masm.mov(W32, TAIL_ARG[2], 0);
        self.call_gate(Request(Service::Hot, self.function, 0), None);
        self.masm.jump(body);
        own_size + saved_size
    }

    fn finish(mut self, locals: &[Type], body: Label) -> Compiled {
        self.emit_exits();
        self.emit_asides();
        self.masm.align(16);
        self.position = self.module.range_of(self.function).start;
        let (entry, frame_size) = (self.masm.position(), self.emit_prologue(locals, body));
        let Compiler { masm, sites, .. } = self;
        let with_handler = |(site, handler): (Site, Option<Label>)| Site {
            handler: handler.map_or(0, |label| masm.label_position(label)),
            ..site
        };
        let sites = sites.into_iter().map(with_handler).collect();
        Compiled { code: masm.link(CodeOffset(0)).to_vec(), entry, frame_size, sites, is_optimized: false }
    }
}
