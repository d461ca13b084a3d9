//! Making objects, arrays, scopes and closures. When a run of free cells is used up, the operation does it instead.

use super::Compiler;
use super::operands::Fact;
use crate::convention::*;
use crate::emit::Emit;
use crate::stubs::Stub;
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{self as asm, Label, T0, T1, T3, T4, T5, T6};
use glowplug_bytecode::{Reg, op};
use glowplug_vm::object::{ELEMENTS_START, OBJECT_SIZE};
use glowplug_vm::{Cell, Intrinsic, Kind, Object, Scope, Shape, field, tag};

/// Larger cells are left to the operation, which loops where a template would repeat itself.
const MAX_INLINE_SLOTS: u32 = 24;

impl Compiler<'_> {
    /// `T0` = an object whose slots the caller fills.
    fn allocate_object(&mut self, shape: Shape, fail: Label) {
        self.masm.allocate(T0, shape.instance_size(self.vm), T1, fail);
        self.masm.mov_imm64_listed(T1, shape.object_kind(self.vm) as u32, shape.offset());
        self.masm.store(W64, at(T0, 0u32), T1);
        self.masm.store(W64, at(T0, field!(Object.slots)), 0);
    }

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
        if u32::from(op.count) > MAX_INLINE_SLOTS {
            return self.operation_into(op.dst);
        }
        let (slow, join) = self.slow(Stub::Operation, &[]);
        self.allocate_object(Shape::at(op.keys.0), slow);
        self.copy_registers(T0, OBJECT_SIZE, op.first, op.count);
        self.finish_cell(op.dst, tag::OBJECT, join);
    }

    pub(super) fn create_array(&mut self, op: op::CreateArray) {
        if u32::from(op.count) > MAX_INLINE_SLOTS {
            return self.operation_into(op.dst);
        }
        let (slow, join) = self.slow(Stub::Operation, &[]);
        if op.count > 0 {
            self.masm.allocate_elements(T3, op.count.into(), T1, slow);
            self.copy_registers(T3, ELEMENTS_START, op.first, op.count);
        }
        self.allocate_object(self.code.realm(self.vm).array_shape(self.vm), slow);
        self.masm.store(W64, internal(T0, 0), i32::from(op.count));
        if op.count > 0 {
            self.masm.add(W32, T3, ELEMENTS_START as i32);
            self.masm.store(W32, at(T0, field!(Object.elements)), T3);
        }
        self.finish_cell(op.dst, tag::OBJECT, join);
    }

    /// `T0` = an object whose elements are the arguments from `first` on, and `T5` = their number.
    fn allocate_with_arguments(&mut self, shape: Shape, first: u16, fail: Label) {
        self.masm.mov(W32, T3, i32::from(first));
        self.masm.call_code(self.stubs.offset(Stub::CopyArguments));
        self.masm.branch(W32, asm::Cond::Lt, T5, 0, fail);
        self.allocate_object(shape, fail);
        self.masm.store(W32, at(T0, field!(Object.elements)), T4);
        self.masm.mov(W32, T6, T0);
        self.masm.box_cell(T6, tag::OBJECT, T1);
    }

    /// For the prologue, as is `create_arguments`: the result is in `T6`.
    pub(super) fn create_rest(&mut self, fail: Label) {
        let shape = self.code.realm(self.vm).array_shape(self.vm);
        self.allocate_with_arguments(shape, self.code.parameter_count(self.vm), fail);
        self.masm.store(W64, internal(T0, 0), T5);
    }

    pub(super) fn create_arguments(&mut self, has_callee: bool, fail: Label) {
        let (vm, realm) = (self.vm, self.code.realm(self.vm));
        let shape = if has_callee { realm.sloppy_arguments_shape(vm) } else { realm.strict_arguments_shape(vm) };
        self.allocate_with_arguments(shape, 0, fail);
        self.masm.box_int(T5);
        if has_callee {
            self.masm.mov(W64, T1, slot(Reg::CALLEE));
        } else {
            self.masm.mov_imm64_listed(T1, tag::CELL, realm.throwing_accessor(vm).offset());
        }
        self.masm.mov_imm64_listed(T3, tag::OBJECT, realm.intrinsic(vm, Intrinsic::ArrayValues).offset());
        (0..).zip([T5, T1, T3]).for_each(|(index, value)| self.masm.store(W64, internal(T0, index), value));
    }

    /// `T3` = the offset of the scope that an operand names, or zero.
    fn load_scope(&mut self, scope: Reg) {
        if scope == Reg::CALLEE { self.load_outer_scope(T3, 0) } else { self.load_payload(T3, scope) }
    }

    pub(super) fn create_scope(&mut self, op: op::CreateScope) {
        if op.size > MAX_INLINE_SLOTS {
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
