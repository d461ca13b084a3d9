//! Entering and leaving a function, calling others, and looping.

use super::Compiler;
use super::operands::Fact;
use crate::convention::*;
use crate::emit::Emit;
use crate::stubs::Stub;
use glowplug_asm::Cond::{AboveEq, Below, Eq, Ge, Lt, Ne};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Label, Mem, SP, T0, T1, T2, T3, T6};
use glowplug_bytecode::{Prologue, Reg, Target};
use glowplug_heap::Region;
use glowplug_vm::{ArgumentCount, Cell, Code, Frame, FunctionKind, Object, field, tag, vm_field};

impl Compiler<'_> {
    pub(super) fn prologue(&mut self, prologue: Prologue) {
        let [filled, body] = self.new_labels();
        self.masm.enter_frame();
        let in_full = self.out_of_line(move |compiler| {
            compiler.masm.call_code(compiler.stubs.offset(Stub::Enter));
            compiler.masm.jump(body);
        });
        self.masm.branch(W64, Below, SP, Mem::at(HEAP, Region::INTERRUPT_WORD), in_full);
        if self.code.register_count(self.vm) > Frame::MAX_UNCHECKED_SLOTS {
            self.masm.branch(W64, AboveEq, FRAME, in_vm(vm_field::STACK_LIMIT), in_full);
        }
        self.masm.count_down(at(T1, field!(Code.budget)), Code::CALL_COST, true, in_full);
        match (prologue.arguments, prologue.rest) {
            (Some(_), Some(_)) => self.masm.jump(in_full),
            (Some(_), None) => self.create_arguments(prologue.arguments_has_callee, in_full),
            (None, Some(_)) => self.create_rest(in_full),
            (None, None) => {}
        }
        let parameters = i32::from(self.code.parameter_count(self.vm));
        let constructs = self.code.closure_flags(self.vm) & Object::CONSTRUCTOR != 0;
        if parameters > 0 || constructs {
            // A construction's count is negative.
            let adapt =
                self.out_of_line(move |compiler| compiler.adapt(prologue.new_target, constructs, in_full, filled));
            self.masm.branch(W32, Lt, T2, parameters, adapt);
        }
        if let Some(new_target) = prologue.new_target {
            self.masm.store(W64, slot(new_target), UNDEFINED);
        }
        self.masm.bind(filled);
        if let Some(list) = prologue.arguments.or(prologue.rest) {
            self.masm.store(W64, slot(list), T6);
        }
        self.masm.bind(body);
    }

    /// The rest of the prologue, for a construction or a call with too few arguments. It keeps `T6`.
    fn adapt(&mut self, new_target: Option<Reg>, constructs: bool, in_full: Label, body: Label) {
        let (parameters, [called, pad]) = (i32::from(self.code.parameter_count(self.vm)), self.new_labels());
        if constructs {
            let makes_this = self.code.function_kind(self.vm) != FunctionKind::DerivedConstructor;
            self.masm.branch(W32, Ge, T2, 0, called);
            if makes_this {
                self.masm.call_code(self.stubs.offset(Stub::NewThis));
                self.masm.branch(W32, Eq, T0, 0, in_full);
            }
            if let Some(new_target) = new_target {
                self.masm.mov(W64, T1, slot(Reg::THIS));
                self.masm.store(W64, slot(new_target), T1);
            }
            if makes_this {
                self.masm.store(W64, slot(Reg::THIS), T0);
            }
            self.masm.and(W32, T2, !ArgumentCount::CONSTRUCTING as i32);
            self.masm.branch(W32, Ge, T2, parameters, body);
            self.masm.jump(pad);
        }
        self.masm.bind(called);
        if let Some(new_target) = new_target {
            self.masm.store(W64, slot(new_target), UNDEFINED);
        }
        self.masm.bind(pad);
        self.masm.store(W64, indexed_slot(T2, 2), UNDEFINED);
        self.masm.add(W32, T2, 1);
        self.masm.branch(W32, Lt, T2, parameters, pad);
        self.masm.jump(body);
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
        if self.is_hot() {
            // A call instruction of its own lets the CPU predict this site's target apart from all others.
            let [ready] = self.new_labels();
            let refuse = self.out_of_line(move |compiler| {
                compiler.masm.lea(W64, T3, Mem::at(CODE, compiler.stubs.offset(Stub::RefuseCallee).0 as i32));
                compiler.masm.jump(ready);
            });
            self.masm.load_payload(T0, slot_at(0), tag::OBJECT, refuse);
            self.masm.branch_flags(Eq, T0, if constructing { Object::CONSTRUCTOR } else { Object::CALLABLE }, refuse);
            let entry = self.masm.load_entry();
            self.masm.bind(ready);
            self.masm.call_reg(entry);
        } else {
            self.masm.call_code(self.stubs.offset(if constructing { Stub::Construct } else { Stub::Call }));
        }
        self.masm.sub(W64, FRAME, distance);
        let thrown = self.handler().unwrap_or(self.exit);
        self.masm.branch(W64, Eq, T0, EXCEPTION, thrown);
        if constructing {
            self.masm.tag_to(T1, T0);
            self.masm.move_if(W32, Ne, T1, tag::OBJECT as i32, T0, slot(window.plus(1)));
        }
        self.store(dst, if constructing { Fact::Object } else { Fact::None });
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
        let header = self.target(target);
        let budget = self.masm.listed_mem(HEAP, self.code.offset()).plus(field!(Code.budget) as i32);
        self.masm.count_down(budget, 1, false, header);
        self.call_stub(Stub::Operation, &[]);
        self.masm.mov(W32, T0, T0);
        self.masm.branch(W32, Eq, T0, 0, header);
        self.masm.add(W64, T0, CODE);
        self.masm.jump_reg(T0);
    }
}
