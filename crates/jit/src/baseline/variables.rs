//! Variables that are not in registers, and `this`.

use super::Compiler;
use super::operands::Fact;
use crate::convention::*;
use crate::stubs::Stub;
use glowplug_asm::Cond::Eq;
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Label, T0, T1};
use glowplug_bytecode::{Reg, op};
use glowplug_vm::for_compilers::{Cell, Scope, Site, field, function_field};

impl Compiler<'_> {
    pub(super) fn coerce_this(&mut self) {
        let [done] = self.new_labels();
        let slow = self.out_of_line(move |compiler| {
            compiler.operation_into(Reg::THIS);
            compiler.masm.jump(done);
        });
        self.require_object(Reg::THIS, slow);
        self.masm.bind(done);
        self.facts.this_is_object = true;
    }

    /// A path on which the instruction's operation throws.
    fn throwing_path(&mut self) -> Label {
        let exit = self.exit;
        self.out_of_line(move |compiler| {
            compiler.call_stub(Stub::Operation, &[]);
            compiler.masm.jump(exit);
        })
    }

    pub(super) fn check_initialized(&mut self, src: Reg) {
        let throw = self.throwing_path();
        self.masm.branch(W64, Eq, self.source(src), HOLE, throw);
        self.facts.keep_t0();
    }

    pub(super) fn load_slot(&mut self, op: op::LoadSlot) {
        self.load_payload(T0, op.scope);
        self.masm.mov(W64, T0, at(T0, item(op.slot)));
        self.store(op.dst, Fact::None);
    }

    /// Stores `T1` in the scope in `T0`.
    fn write_variable(&mut self, index: u32, src: Reg, join: Label) {
        self.masm.store(W64, at(T0, item(index)), T1);
        self.barrier_for(src, Stub::Barrier, join);
    }

    /// `barrier`, unless the value that was stored is known to be a number.
    pub(super) fn barrier_for(&mut self, src: Reg, stub: Stub, join: Label) {
        match self.facts.get(src) {
            Fact::Int | Fact::Constant(_) | Fact::Double => self.masm.bind(join),
            Fact::None | Fact::Object => self.barrier(stub, join),
        }
    }

    pub(super) fn store_slot(&mut self, op: op::StoreSlot) {
        let [join] = self.new_labels();
        self.load(T1, op.src);
        self.load_payload(T0, op.scope);
        self.write_variable(op.slot, op.src, join);
    }

    /// The scope at this depth, if it is the same for every closure.
    fn fixed_scope(&mut self, depth: u16) -> Option<Scope> {
        let (first, innermost) = self.request.fixed_scopes?;
        let scope = innermost.ancestor(self.vm, depth.checked_sub(first)?);
        self.keep(scope.offset());
        Some(scope)
    }

    pub(super) fn load_outer_scope(&mut self, dst: glowplug_asm::Reg, depth: u16) {
        if let Some(scope) = self.fixed_scope(depth) {
            return self.masm.mov_listed(dst, scope.offset());
        }
        self.masm.mov(W32, dst, slot(Reg::CALLEE));
        self.masm.mov(W32, dst, at(dst, function_field::SCOPE));
        (0..depth).for_each(|_| self.masm.mov(W32, dst, at(dst, field!(Scope.parent))));
    }

    pub(super) fn load_outer(&mut self, dst: Reg, depth: u16, index: u32, mut checked: bool) {
        let variable = match self.fixed_scope(depth) {
            Some(scope) => {
                // A binding never becomes uninitialized again.
                checked &= scope.get(self.vm, index).is_hole();
                self.masm.listed_mem(HEAP, scope.offset()).plus(item(index) as i32)
            }
            None => {
                self.load_outer_scope(T0, depth);
                at(T0, item(index))
            }
        };
        self.masm.mov(W64, T0, variable);
        if checked {
            let throw = self.throwing_path();
            self.masm.branch(W64, Eq, T0, HOLE, throw);
        }
        self.store(dst, Fact::None);
    }

    pub(super) fn store_outer(&mut self, op: op::StoreOuter) {
        let [join] = self.new_labels();
        self.load(T1, op.src);
        self.load_outer_scope(T0, op.depth);
        self.write_variable(op.slot, op.src, join);
    }

    pub(super) fn load_global(&mut self, dst: Reg, site: Site) {
        let Some(cell) = site.global_cell(self.vm) else { return self.stub_into(dst, Stub::LoadGlobal, &[]) };
        let ((slow, join), cell) = (self.slow(Stub::LoadGlobal, &[]), self.keep(cell.offset()));
        let variable = self.masm.listed_mem(HEAP, cell).plus(item(0) as i32);
        self.masm.mov(W64, T0, variable);
        self.masm.branch(W64, Eq, T0, HOLE, slow);
        self.masm.bind(join);
        self.store(dst, Fact::None);
    }

    pub(super) fn store_global(&mut self, src: Reg, site: Site) {
        let Some(cell) = site.global_cell(self.vm) else { return self.call_stub(Stub::Operation, &[]) };
        let ((slow, join), cell) = (self.slow(Stub::Operation, &[]), self.keep(cell.offset()));
        self.load(T1, src);
        self.masm.mov_listed(T0, cell);
        self.masm.branch(W64, Eq, at(T0, item(0)), HOLE, slow);
        self.write_variable(0, src, join);
    }
}
