//! Scopes: the variables that closures capture.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::cell::{HEADER_SIZE, cell, header};
use crate::memory::{Cell, Kind};
use crate::value::Value;

cell! {
    /// Slots, and the scope around them. A scope of one slot also serves as the cell of a global or exported binding.
    /// The flags hold the size.
    pub struct Scope {
        pub parent: Option<Scope>,
    }
}

/// A size that the flags cannot hold is stored in units of 4096 slots, with this bit set.
const COARSE: u16 = 1 << 15;
/// See [`Scope::fixed_value`].
const FIXED: u16 = 1 << 14;

impl Scope {
    /// The first `defined` slots are `undefined`, and the rest holes.
    #[inline]
    pub fn new(vm: &mut Vm, parent: Option<Scope>, size: u32, defined: u32) -> Completion<Scope> {
        let (size, flags) = match u16::try_from(size) {
            Ok(exact) if exact < FIXED => (size, exact),
            _ => (size.next_multiple_of(4096), COARSE | size.div_ceil(4096) as u16),
        };
        let header = header(parent.map_or(0, Cell::offset), Kind::Scope, flags);
        let scope = Scope(vm.try_allocate(u64::from(HEADER_SIZE) + 8 * u64::from(size), header)?);
        for slot in 0..size {
            vm.init_value(scope.address(slot), if slot < defined { Value::UNDEFINED } else { Value::HOLE });
        }
        Ok(scope)
    }

    /// A scope of a few values and no parent.
    #[inline]
    pub fn of(vm: &mut Vm, values: &[Value]) -> Scope {
        let size = values.len() as u32;
        let scope = Scope(vm.allocate(HEADER_SIZE + 8 * size, header(0, Kind::Scope, size as u16)));
        (0..).zip(values).for_each(|(slot, &value)| vm.init_value(scope.address(slot), value));
        scope
    }

    /// The cell of an exported variable. One that `is_fixed` is assigned to only where it is declared.
    pub(crate) fn exported(vm: &mut Vm, first_value: Value, is_fixed: bool) -> Scope {
        let cell = Scope::of(vm, &[first_value]);
        cell.add_flags(vm, if is_fixed { FIXED } else { 0 });
        cell
    }

    /// If this is the cell of an exported variable that can no longer change: its value.
    pub fn fixed_value(self, vm: &Vm) -> Option<Value> {
        let is_fixed = self.flags(vm) & (COARSE | FIXED) == FIXED;
        is_fixed.then(|| self.get(vm, 0).present())?.filter(|value| !value.is_undefined())
    }

    pub(crate) fn size_from_flags(flags: u16) -> u32 {
        if flags & COARSE == 0 { (flags & !FIXED).into() } else { u32::from(flags & !COARSE) * 4096 }
    }

    #[inline]
    pub fn size(self, vm: &Vm) -> u32 {
        Scope::size_from_flags(self.flags(vm))
    }

    pub(crate) fn copy(self, vm: &mut Vm) -> Completion<Scope> {
        let bytes = 8 * self.size(vm);
        let header = header(self.parent(vm).map_or(0, Cell::offset), Kind::Scope, self.flags(vm));
        let copy = Scope(vm.try_allocate((HEADER_SIZE + bytes).into(), header)?);
        vm.heap.region.copy(self.address(0), copy.address(0), bytes);
        Ok(copy)
    }

    #[inline(always)]
    fn address(self, slot: u32) -> u32 {
        self.0 + HEADER_SIZE + 8 * slot
    }

    #[inline(always)]
    pub fn get(self, vm: &Vm, slot: u32) -> Value {
        vm.read_value(self.address(slot))
    }

    #[inline(always)]
    pub fn set(self, vm: &mut Vm, slot: u32, value: Value) {
        vm.init_value(self.address(slot), value);
        vm.heap.barrier(self.0);
    }

    #[inline(always)]
    pub fn ancestor(self, vm: &Vm, depth: u16) -> Scope {
        let mut scope = self;
        for _ in 0..depth {
            scope = Scope(vm.heap.region.read(scope.0));
        }
        scope
    }
}
