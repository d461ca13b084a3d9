//! Where compiled code keeps things.
//!
//! A function is entered with `FRAME` at its frame, the callee's offset in `T0`, its `Code` in `T1` and the
//! `ArgumentCount` in `T2`. It leaves a value or `Value::EXCEPTION` in `T0`, keeps the pinned registers, and has
//! nothing on the native stack but its frame pointer, so that a running frame can enter it anywhere. Optimized code
//! then makes room for its own words below that.

use glowplug_asm::{Mem, Reg, S0, S1, S2, S3, S4};
use glowplug_bytecode as bytecode;
use glowplug_vm::for_compilers::{Object, Service, Value, cell, vm_field};

/// The frame's address plus `FRAME_BIAS`.
pub(crate) const FRAME: Reg = S0;
/// The address of the code space.
pub(crate) const CODE: Reg = S1;
/// The bits of the int32 zero. Every double is below it.
pub(crate) const INT_TAG: Reg = S2;
pub(crate) const VM: Reg = S3;
pub(crate) const HEAP: Reg = S4;

/// Brings twice as many slots within a one-byte displacement.
pub(crate) const FRAME_BIAS: i32 = 120;

pub(crate) const fn slot_at(index: i32) -> Mem {
    Mem::at(FRAME, 8 * index - FRAME_BIAS)
}

pub(crate) const fn slot(register: bytecode::Reg) -> Mem {
    slot_at(register.0 as i32)
}

/// Slot `index + first`.
pub(crate) const fn indexed_slot(index: Reg, first: i32) -> Mem {
    Mem::indexed(FRAME, index, 8, 8 * first - FRAME_BIAS)
}

/// From the frame pointer of optimized code to one of its words.
pub(crate) const fn native_word(index: u16) -> i32 {
    -8 * (index as i32 + 1)
}

/// The upper half of a value in memory.
pub(crate) const fn tag_of(value: Mem) -> Mem {
    value.plus(4)
}

/// A field of the cell whose offset is in a register.
pub(crate) fn at(cell: Reg, field: impl Into<u32>) -> Mem {
    Mem::indexed(HEAP, cell, 1, field.into() as i32)
}

pub(crate) fn kind_of(cell: Reg) -> Mem {
    at(cell, cell::KIND)
}

pub(crate) fn flags_of(cell: Reg) -> Mem {
    at(cell, cell::FLAGS)
}

pub(crate) fn state_of(cell: Reg) -> Mem {
    at(cell, glowplug_heap::STATE)
}

pub(crate) fn internal(object: Reg, index: u32) -> Mem {
    at(object, Object::internal_position(index))
}

/// The length of the array whose offset is in a register.
pub(crate) fn length_of(array: Reg) -> Mem {
    internal(array, Object::LENGTH_SLOT)
}

/// The position of a value in a `Scope` or `Values` cell.
pub(crate) const fn item(index: u32) -> u32 {
    cell::HEADER_SIZE + 8 * index
}

pub(crate) const fn in_prefix(offset: u32) -> Mem {
    Mem::at(HEAP, offset as i32)
}

pub(crate) const fn in_vm(field: usize) -> Mem {
    Mem::at(VM, field as i32)
}

pub(crate) const fn service(service: Service) -> Mem {
    in_vm(vm_field::SERVICES + 8 * service.index())
}

/// One of the constants, as a sign-extended immediate.
const fn immediate(value: Value) -> i32 {
    value.bits() as i32
}

pub(crate) const EXCEPTION: i32 = immediate(Value::EXCEPTION);
pub(crate) const HOLE: i32 = immediate(Value::HOLE);
pub(crate) const UNDEFINED: i32 = immediate(Value::UNDEFINED);
pub(crate) const NULL: i32 = immediate(Value::NULL);
pub(crate) const FALSE: i32 = immediate(Value::FALSE);
pub(crate) const TRUE: i32 = immediate(Value::TRUE);

pub(crate) const fn boolean(truth: bool) -> i32 {
    if truth { TRUE } else { FALSE }
}
