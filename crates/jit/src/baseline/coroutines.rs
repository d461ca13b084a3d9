//! Suspending a coroutine, and resuming it.

use super::Compiler;
use crate::convention::*;
use crate::emit::state_after;
use crate::prologue::{Prologue, RarePaths};
use crate::stubs::Stub;
use glowplug_asm::Cond::{AboveEq, Below};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Mem, T0, T1, T2, T3, T4, T5, T6};
use glowplug_bytecode::{Opcode, Operands, Reg, instructions, op};
use glowplug_vm::for_compilers::{SavedRegisters, coroutine_slot, field};

impl Compiler<'_> {
    fn first_position(&self) -> u32 {
        self.code.bytecode(self.vm).map_or(0, |bytecode| bytecode.first_position(self.vm))
    }

    /// Copies the first `count` registers but the callee, to or from the cell in `T0`. It changes `T1` to `T3`.
    fn copy_saved_registers(&mut self, count: glowplug_asm::Reg, is_saving: bool) {
        let (index, cell, [next]) = (T1, T3, self.new_labels());
        let places = [Mem::indexed(cell, index, 8, SavedRegisters::position_of(0) as i32), indexed_slot(index, 0)];
        self.masm.lea(W64, cell, at(T0, 0u32));
        self.masm.mov(W32, index, i32::from(Reg::THIS.0));
        self.masm.bind(next);
        self.masm.mov(W64, T2, places[usize::from(is_saving)]);
        self.masm.store(W64, places[usize::from(!is_saving)], T2);
        self.masm.add(W32, index, 1);
        self.masm.branch(W32, Below, index, count, next);
    }

    pub(super) fn suspend(&mut self, op: op::Suspend) {
        let is_observed = self.request.is_debugged || self.request.miss_counts.is_some();
        let Some(state) = state_after(op.reason).filter(|_| !is_observed) else {
            self.call_stub(Stub::Operation, &[]);
            let next = self.label_at(self.position + op::Suspend::SIZE as u32);
            self.masm.branch(W64, glowplug_asm::Cond::Eq, T0, HOLE, next);
            return self.leave();
        };
        let ([noted], position) = (self.new_labels(), self.first_position() + self.position);
        self.load_payload(T0, op.coroutine);
        self.masm.store(W32, internal(T0, coroutine_slot::STATE), state as i32);
        self.masm.mov(W32, T0, internal(T0, coroutine_slot::REGISTERS));
        self.masm.mov(W32, T4, i32::from(op.live));
        self.masm.store(W32, at(T0, field!(SavedRegisters.live)), T4);
        self.masm.store(W32, at(T0, field!(SavedRegisters.position)), position as i32);
        self.copy_saved_registers(T4, true);
        self.barrier(Stub::Barrier, noted);
        self.load(T0, op.src);
        self.leave();
    }

    /// The entry at which a coroutine is resumed.
    pub(super) fn resumption(&mut self, prologue: Prologue, paths: RarePaths) {
        let suspensions = prologue.resumes_from.iter().flat_map(|_| instructions(self.bytes));
        let points =
            Vec::from_iter(suspensions.filter(|&(_, opcode)| opcode == Opcode::Suspend).map(|(at, _)| at as u32));
        let restore = (!points.is_empty() && !self.request.is_debugged).then(|| self.masm.label());
        prologue.emit_resumption(self.masm, paths, restore);
        let Some(restore) = restore else { return };
        self.masm.bind(restore);
        self.note_call();
        self.masm.mov(W32, T0, slot(Reg::THIS));
        self.masm.mov(W64, T5, slot_at(2));
        self.masm.mov(W64, T6, slot_at(3));
        self.masm.mov(W32, T4, at(T0, field!(SavedRegisters.live)));
        self.copy_saved_registers(T4, false);
        self.masm.mov(W32, T0, at(T0, field!(SavedRegisters.position)));
        self.go_on_after(&points);
    }

    /// Finds which of these `Suspend`s has the position in `T0`, and gives it `T5` and `T6`.
    fn go_on_after(&mut self, points: &[u32]) {
        let (earlier, later) = points.split_at(points.len() / 2);
        if earlier.is_empty() {
            let received = op::Suspend::decode(&self.bytes[later[0] as usize..]).received;
            let next = self.label_at(later[0] + op::Suspend::SIZE as u32);
            self.masm.store(W64, slot(received), T5);
            self.masm.store(W64, slot(received.plus(1)), T6);
            return self.masm.jump(next);
        }
        let [is_later] = self.new_labels();
        self.masm.branch(W32, AboveEq, T0, (self.first_position() + later[0]) as i32, is_later);
        self.go_on_after(earlier);
        self.masm.bind(is_later);
        self.go_on_after(later);
    }
}
