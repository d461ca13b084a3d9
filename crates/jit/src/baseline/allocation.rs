//! Making objects, arrays, scopes and closures. When a run of free cells is used up, the operation does it instead.

use super::Compiler;
use super::operands::Fact;
use crate::convention::*;
use crate::emit::Emit;
use crate::prologue::Layout;
use crate::stubs::Stub;
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{self as asm, Label, T0, T1, T3};
use glowplug_bytecode::{Reg, op};
use glowplug_vm::for_compilers::object::OBJECT_SIZE;
use glowplug_vm::for_compilers::{Cell, Kind, Object, Scope, Shape, field, store_layout, tag};

impl Compiler<'_> {
    fn copy_registers(&mut self, cell: asm::Reg, start: u32, first: Reg, count: u16) {
        for index in 0..count {
            self.masm.mov(W64, T1, slot(first.plus(index)));
            self.masm.store(W64, at(cell, start + 8 * u32::from(index)), T1);
        }
    }

    fn finish_cell(&mut self, dst: Reg, cell_tag: u32, join: Label) {
        self.masm.box_cell(T0, cell_tag, T1);
        self.masm.bind(join);
        self.store(dst, if cell_tag == tag::OBJECT { Fact::Object } else { Fact::None });
    }

    pub(super) fn create_object(&mut self, op: op::CreateObject) {
        if u32::from(op.count) > tuning::baseline::MAX_INLINE_SLOTS {
            return self.operation_into(op.dst);
        }
        let (slow, join) = self.slow(Stub::Operation, &[]);
        Layout::of(self.vm, Shape::at(op.keys.0)).allocate(self.masm, slow);
        self.copy_registers(T0, OBJECT_SIZE, op.first, op.count);
        self.finish_cell(op.dst, tag::OBJECT, join);
    }

    pub(super) fn create_array(&mut self, op: op::CreateArray) {
        if u32::from(op.count) > tuning::baseline::MAX_INLINE_SLOTS {
            return self.operation_into(op.dst);
        }
        let (slow, join) = self.slow(Stub::Operation, &[]);
        if op.count > 0 {
            self.masm.allocate_elements(T3, op.count.into(), T1, slow);
            self.copy_registers(T3, store_layout::START, op.first, op.count);
        }
        Layout::of(self.vm, self.code.realm(self.vm).array_shape(self.vm)).allocate(self.masm, slow);
        self.masm.store(W64, length_of(T0), i32::from(op.count));
        if op.count > 0 {
            self.masm.add(W32, T3, store_layout::START as i32);
            self.masm.store(W32, at(T0, field!(Object.elements)), T3);
        }
        self.finish_cell(op.dst, tag::OBJECT, join);
    }

    /// `T3` = the offset of the scope that an operand names, or zero.
    fn load_scope(&mut self, scope: Reg) {
        if scope == Reg::CALLEE { self.load_outer_scope(T3, 0) } else { self.load_payload(T3, scope) }
    }

    pub(super) fn create_scope(&mut self, op: op::CreateScope) {
        if op.size > tuning::baseline::MAX_INLINE_SLOTS {
            return self.operation_into(op.dst);
        }
        let (slow, join) = self.slow(Stub::Operation, &[]);
        self.load_scope(op.parent);
        self.masm.allocate(T0, item(op.size), T1, slow);
        self.masm.store(W32, at(T0, field!(Scope.parent)), T3);
        self.masm.store(W32, kind_of(T0), Kind::Scope as i32 | (op.size as i32) << 16);
        (0..op.size).for_each(|index| {
            self.masm.store(W64, at(T0, item(index)), if index < op.defined { UNDEFINED } else { HOLE })
        });
        self.finish_cell(op.dst, tag::CELL, join);
    }

    pub(super) fn create_closure(&mut self, op: op::CreateClosure) {
        self.load_scope(op.scope);
        self.masm.mov_listed(T1, op.function.0);
        self.call_stub(Stub::CreateClosure, &[]);
        self.store(op.dst, Fact::Object);
    }
}
