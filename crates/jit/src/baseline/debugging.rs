//! What baseline code does for a debugger, which can pause only in the interpreter.

use super::Compiler;
use crate::convention::*;
use crate::stubs::Stub;
use glowplug_asm::Cond::Ne;
use glowplug_asm::Width::{W8, W32, W64};
use glowplug_asm::{Label, Mem, T2};
use glowplug_bytecode::{Instruction, Runtime};
use glowplug_vm::for_compilers::{Cell, cell, vm_field};

impl Compiler<'_> {
    /// Whether the next instruction needs `hand_over_if_watched`. A `debugger` statement works in code of any age.
    #[inline]
    pub(super) fn may_become_watched_in(&self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            CallRuntime(op) if op.function == Runtime::Debugger => true,
            Move(_) | LoadUndefined(_) | LoadInt(_) | LoadString(_) | LoadSlot(_) | LoadOuter(_) | StoreSlot(_) => {
                false
            }
            _ => self.request.is_debugged,
        }
    }

    /// Before the instruction that is being compiled.
    pub(super) fn hand_over_if_watched(&mut self) {
        let Some(bytecode) = self.code.bytecode(self.vm) else { return };
        let hand_over = self.out_of_line(|compiler| {
            compiler.masm.mov_listed(T2, compiler.pc());
            compiler.masm.store(W32, in_vm(vm_field::PC), T2);
            compiler.masm.lea(W64, T2, Mem::at(CODE, compiler.stubs.offset(Stub::HandOver).0 as i32));
            compiler.masm.jump_reg(T2);
        });
        let flags = self.masm.listed_mem(HEAP, bytecode.offset()).plus(i32::from(cell::FLAGS));
        self.masm.branch(W8, Ne, flags, 0, hand_over);
    }

    /// Where a call goes on if it throws. A debugger must see the exception on the way.
    pub(super) fn after_throwing_call(&mut self) -> Label {
        let onward = self.handler().unwrap_or(self.exit);
        if !self.request.is_debugged {
            return onward;
        }
        self.out_of_line(move |compiler| {
            compiler.masm.mov_listed(T2, compiler.pc());
            compiler.masm.call_code(compiler.stubs.offset(Stub::Thrown));
            compiler.masm.jump(onward);
        })
    }
}
