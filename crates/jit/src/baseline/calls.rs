//! Entering and leaving a function, calling others, and looping.

use super::Compiler;
use super::operands::Fact;
use crate::convention::*;
use crate::emit::Emit;
use crate::prologue::Prologue;
use crate::stubs::Stub;
use glowplug_asm::Cond::{Below, Eq, Ne};
use glowplug_asm::Width::{W8, W32, W64};
use glowplug_asm::{Mem, SP, T0, T1, T2, T3, T5, T6};
use glowplug_bytecode::{Reg, Target};
use glowplug_heap::Region;
use glowplug_vm::for_compilers::{
    ArgumentCount, CallTarget, Cell, Code, Entry, Object, Site, cell, field, function_field, tag,
};
use std::mem::offset_of;

impl Compiler<'_> {
    pub(super) fn prologue(&mut self, registers: glowplug_bytecode::Prologue) {
        let prologue = Prologue::of(self.vm, self.code, registers);
        let paths = prologue.emit(self.masm, self.stubs);
        self.out_of_line(move |compiler| {
            prologue.emit_rare_paths(compiler.masm, compiler.stubs, paths);
            compiler.resumption(prologue, paths);
        });
        self.note_call();
    }

    pub(super) fn note_call(&mut self) {
        if self.request.calls.is_some() {
            let flags = self.masm.listed_mem(HEAP, self.code.offset()).plus(i32::from(cell::FLAGS) + 1);
            self.masm.or_to_memory(W8, flags, i32::from(Code::WAS_CALLED >> 8));
        }
    }

    /// For a call to the function in `T0`, whose frame is `FRAME`.
    fn record_target(&mut self, index: u32) {
        let Some(calls) = self.request.calls else { return };
        let (site, [known]) = (calls.call_site(index), self.new_labels());
        let field =
            move |compiler: &mut Compiler, field: usize| compiler.masm.listed_mem(HEAP, site.0).plus(field as i32);
        if site.call_target(self.vm) == CallTarget::Many {
            return;
        }
        let other = self.out_of_line(move |compiler| {
            compiler.masm.mov(W32, T1, at(T0, function_field::CODE));
            let holder = field(compiler, offset_of!(Entry, holder));
            compiler.masm.branch(W32, Eq, T1, holder, known);
            let info = field(compiler, offset_of!(Entry, info));
            compiler.masm.branch(W32, Eq, info, Site::MANY_TARGETS as i32, known);
            compiler.masm.mov_listed(T5, calls.offset());
            compiler.masm.mov(W32, T6, index as i32);
            compiler.masm.call_code(compiler.stubs.offset(Stub::RecordCall));
            compiler.masm.jump(known);
        });
        let holder = field(self, offset_of!(Entry, holder));
        self.masm.branch(W32, Ne, T0, holder, other);
        self.masm.bind(known);
    }

    pub(super) fn leave(&mut self) {
        self.masm.leave_frame();
        self.masm.ret();
    }

    pub(super) fn return_value(&mut self, src: Option<Reg>) {
        if self.request.miss_counts.is_some() {
            let (slow, join) = self.slow(Stub::Operation, &[]);
            self.masm.branch(W64, Below, SP, Mem::at(HEAP, Region::INTERRUPT_WORD), slow);
            self.masm.bind(join);
            self.facts.forget_t0();
        }
        match src {
            Some(src) => self.load(T0, src),
            None => self.masm.mov(W64, T0, UNDEFINED),
        }
        self.leave();
    }

    pub(super) fn call(&mut self, dst: Reg, window: Reg, count: u16, constructing: bool) {
        let distance = 8 * i32::from(window.0);
        self.masm.store_extended_listed(slot(window).plus(-8), self.pc());
        self.masm.add(W64, FRAME, distance);
        self.masm.mov(W32, T2, ArgumentCount::new(count.into(), constructing).0 as i32);
        if self.is_hot() || self.request.calls.is_some() {
            // A call instruction of its own lets the CPU predict this site's target apart from all others.
            let [ready] = self.new_labels();
            let refuse = self.out_of_line(move |compiler| {
                compiler.masm.lea(W64, T3, Mem::at(CODE, compiler.stubs.offset(Stub::RefuseCallee).0 as i32));
                compiler.masm.jump(ready);
            });
            self.masm.load_payload(T0, slot_at(0), tag::OBJECT, refuse);
            self.masm.branch_flags(Eq, T0, if constructing { Object::CONSTRUCTOR } else { Object::CALLABLE }, refuse);
            self.record_target(self.calls_before);
            let entry = self.masm.load_entry();
            self.masm.bind(ready);
            self.masm.call_reg(entry);
        } else {
            self.masm.call_code(self.stubs.offset(if constructing { Stub::Construct } else { Stub::Call }));
        }
        self.masm.sub(W64, FRAME, distance);
        let thrown = self.after_throwing_call();
        self.masm.branch(W64, Eq, T0, EXCEPTION, thrown);
        if constructing {
            self.masm.tag_to(T1, T0);
            self.masm.move_if(W32, Ne, T1, tag::OBJECT as i32, T0, slot(window.plus(1)));
        }
        self.store(dst, if constructing { Fact::Object } else { Fact::None });
    }

    pub(super) fn call_spread(&mut self, dst: Reg, window: Reg, stub: Stub) {
        self.stub_into(dst, stub, &[window, window.plus(1), window.plus(2)]);
    }

    pub(super) fn count(&mut self, counter: u32) {
        if let Some(counters) = self.code.bytecode(self.vm).and_then(|bytecode| bytecode.counters(self.vm)) {
            let count = self.masm.listed_mem(HEAP, counters.offset()).plus(item(counter) as i32);
            self.masm.add_to_memory(W64, count, 1);
        }
        self.facts.keep_t0();
    }

    /// The budget is also how a loop polls, and how it moves to newer code.
    pub(super) fn loop_back(&mut self, target: Target) {
        let (header, slow) = (self.target(target), self.masm.label());
        // One turn may take so long that the budget would not run out for hours.
        self.masm.branch(W64, Eq, glowplug_asm::Mem::at(HEAP, glowplug_heap::Region::INTERRUPT_WORD), -1, slow);
        let budget = self.masm.listed_mem(HEAP, self.code.offset()).plus(field!(Code.budget) as i32);
        self.masm.count_down(budget, 1, false, header);
        self.masm.bind(slow);
        self.call_stub(Stub::Operation, &[]);
        self.masm.mov(W32, T0, T0);
        self.masm.branch(W32, Eq, T0, 0, header);
        self.masm.add(W64, T0, CODE);
        self.masm.jump_reg(T0);
    }
}
