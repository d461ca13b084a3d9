//! Calling functions and stubs.

use super::Emitter;
use crate::convention::*;
use crate::emit::Emit;
use crate::optimizer::ir::Op;
use crate::stubs::Stub;
use glowplug_asm::Cond::{Eq, Ne};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Mem, T0, T1, T2, T3};
use glowplug_vm::for_compilers::{ArgumentCount, Code, Object, field, tag};

impl Emitter<'_> {
    fn in_frame_at(&mut self, slot: u16, call: impl FnOnce(&mut Self)) {
        if slot == 0 {
            return call(self);
        }
        self.masm.add(W64, FRAME, 8 * i32::from(slot));
        call(self);
        self.masm.sub(W64, FRAME, 8 * i32::from(slot));
    }

    pub(super) fn call(&mut self, op: Op) {
        match op {
            Op::Call { window, count, code, .. } => {
                self.in_frame_at(window, |emitter| emitter.call_function(ArgumentCount(count), code))
            }
            Op::Stub { stub, pc, base, key, .. } => self.in_frame_at(base, |emitter| {
                if key != 0 {
                    emitter.masm.mov_listed(T3, key);
                }
                emitter.masm.mov_listed(T2, pc);
                emitter.masm.call_code(emitter.stubs.offset(stub));
            }),
            _ => unreachable!("{op:?} is no call"),
        }
    }

    /// The callee's value is in `T0`.
    fn call_function(&mut self, count: ArgumentCount, code: Option<u32>) {
        self.masm.mov(W32, T2, count.0 as i32);
        if let Some(code) = code {
            self.masm.mov(W32, T0, T0);
            self.masm.mov_listed(T1, code);
            self.masm.mov(W32, T3, at(T1, field!(Code.entry)));
            self.masm.add(W64, T3, CODE);
            return self.masm.call_reg(T3);
        }
        let [ready] = self.new_labels();
        let refuse = self.out_of_line(move |emitter| {
            emitter.masm.lea(W64, T3, Mem::at(CODE, emitter.stubs.offset(Stub::RefuseCallee).0 as i32));
            emitter.masm.jump(ready);
        });
        self.masm.branch_high_half(Ne, T0, tag::OBJECT, refuse);
        self.masm.mov(W32, T0, T0);
        self.masm.branch_flags(
            Eq,
            T0,
            if count.is_constructing() { Object::CONSTRUCTOR } else { Object::CALLABLE },
            refuse,
        );
        let entry = self.masm.load_entry();
        self.masm.bind(ready);
        self.masm.call_reg(entry);
    }
}
