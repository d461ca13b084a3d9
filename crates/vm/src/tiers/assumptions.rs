//! What optimized code takes for granted without checking it, and discarding that code when it no longer holds.
//!
//! Each thing that can be assumed is named by a heap offset. A flag on it says that some code has it in its list, so that
//! changing anything else costs nothing.

use crate::Vm;
use crate::buffer::Buffer;
use crate::execution::Scope;
use crate::memory::Cell;
use crate::memory::cell::HEADER_SIZE;
use crate::object::{Object, Protector, Shape, Validity};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Assumption {
    Valid(Validity),
    Protector(Protector),
    /// The value in a global's cell stays as it is.
    Global(Scope),
    /// An object that owns its shape keeps it, and the values of its named properties.
    Properties(Object),
    /// A buffer keeps its length, and its bytes stay where they are.
    Extent(Buffer),
}

/// The slot of a global's cell that says how its value has behaved: `undefined` until it is assumed or changed.
pub(crate) const GLOBAL_STATE: u32 = 1;
const ASSUMED: Value = Value::FALSE;
const VARIES: Value = Value::TRUE;

impl Assumption {
    /// Whether it is true now, and has never been seen to fail.
    pub fn may_be_made(self, vm: &Vm) -> bool {
        match self {
            Assumption::Valid(validity) => validity.holds(vm),
            Assumption::Protector(protector) => vm.holds(protector),
            Assumption::Extent(buffer) => !buffer.0.has(vm, Object::VARIES),
            Assumption::Global(cell) => cell.get(vm, GLOBAL_STATE) != VARIES && !cell.get(vm, 0).is_hole(),
            Assumption::Properties(object) => object.shape(vm).has(vm, Shape::OWNED) && !object.has(vm, Object::VARIES),
        }
    }

    pub(super) fn name(self) -> u32 {
        match self {
            Assumption::Valid(validity) => validity.0,
            // It is lower than any cell's offset.
            Assumption::Protector(protector) => protector as u32,
            Assumption::Global(cell) => cell.0,
            Assumption::Properties(object) | Assumption::Extent(Buffer(object)) => object.0,
        }
    }

    pub(super) fn watch(self, vm: &mut Vm) {
        match self {
            Assumption::Valid(validity) => validity.add_flags(vm, Validity::ASSUMED),
            Assumption::Protector(_) => {}
            Assumption::Global(cell) => vm.init_value(cell.0 + HEADER_SIZE + 8 * GLOBAL_STATE, ASSUMED),
            Assumption::Properties(object) | Assumption::Extent(Buffer(object)) => {
                object.add_flags(vm, Object::ASSUMED)
            }
        }
    }

    /// It is about to fail.
    #[cold]
    pub(crate) fn revoke(self, vm: &mut Vm) {
        let relying = vm.all_machine_code().filter(|machine| machine.assumptions(vm).contains(&self.name()));
        for machine in relying.collect::<Vec<_>>() {
            if machine.is_current(vm) {
                machine.owner(vm).discard_optimized(vm, &format_args!("it assumed {self:?}"));
            }
        }
    }
}

impl Scope {
    /// For a global's cell, before its value changes or a store to it is cached.
    #[inline]
    pub(crate) fn let_global_vary(self, vm: &mut Vm) {
        if self.get(vm, GLOBAL_STATE) == ASSUMED {
            Assumption::Global(self).revoke(vm);
        }
        self.set(vm, GLOBAL_STATE, VARIES);
    }
}

impl Object {
    /// Before its shape or one of its named slots changes.
    #[inline(always)]
    pub(crate) fn revoke_assumption(self, vm: &mut Vm) {
        if self.has(vm, Object::ASSUMED) {
            self.let_vary(vm);
        }
    }

    /// Before a buffer's extent changes, or a store to an object that owns its shape is cached, since such stores pass unseen.
    #[inline(never)]
    pub(crate) fn let_vary(self, vm: &mut Vm) {
        if self.has(vm, Object::ASSUMED) {
            Buffer::from_value(vm, self.into()).map_or(Assumption::Properties(self), Assumption::Extent).revoke(vm);
        }
        self.set_flags(vm, self.flags(vm) & !Object::ASSUMED | Object::VARIES);
    }
}
