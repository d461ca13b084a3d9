//! Cells that are plain runs of values or bytes, and the growable list that built-ins use in place of a `Vec`.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::cell::{HEADER_SIZE, cell, header};
use crate::memory::{Kind, prefix};
use crate::value::Value;

cell! {
    /// A fixed number of values.
    pub struct Values {
        pub(crate) count: u32,
    }
}

impl Values {
    pub const EMPTY: Values = Values(prefix::EMPTY_VALUES);

    #[inline]
    pub fn filled(vm: &mut Vm, len: u32, value: Value) -> Completion<Values> {
        let cell = vm.try_allocate(u64::from(HEADER_SIZE) + 8 * u64::from(len), header(len, Kind::Values, 0))?;
        vm.fill_values(cell + HEADER_SIZE, len, value);
        Ok(Values(cell))
    }

    /// A record of a few values.
    #[inline]
    pub fn of<const N: usize>(vm: &mut Vm, values: [Value; N]) -> Values {
        let cell = Values(vm.allocate(HEADER_SIZE + 8 * N as u32, header(N as u32, Kind::Values, 0)));
        (0..).zip(values).for_each(|(index, value)| vm.init_value(cell.address(index), value));
        cell
    }

    /// The first `keep` values in a new cell, with `filler` after them.
    pub fn resized(self, vm: &mut Vm, keep: u32, len: u32, filler: Value) -> Completion<Values> {
        let cell = Values(vm.try_allocate(u64::from(HEADER_SIZE) + 8 * u64::from(len), header(len, Kind::Values, 0))?);
        vm.heap.region.copy(self.address(0), cell.address(0), 8 * keep);
        vm.fill_values(cell.address(keep), len - keep, filler);
        Ok(cell)
    }

    #[inline(always)]
    pub fn len(self, vm: &Vm) -> u32 {
        self.count(vm)
    }

    #[inline(always)]
    pub(crate) fn address(self, index: u32) -> u32 {
        self.0 + HEADER_SIZE + 8 * index
    }

    #[inline(always)]
    pub fn get(self, vm: &Vm, index: u32) -> Value {
        debug_assert!(index < self.len(vm));
        vm.read_value(self.address(index))
    }

    #[inline(always)]
    pub fn set(self, vm: &mut Vm, index: u32, value: Value) {
        debug_assert!(index < self.len(vm));
        vm.write_value(self.0, 8 * self.len(vm), self.address(index), value);
    }
}

cell! {
    /// Plain data, aligned to eight bytes.
    pub struct Bytes {
        pub(crate) count: u32,
    }
}

impl Bytes {
    pub fn new(vm: &mut Vm, bytes: &[u8]) -> Completion<Bytes> {
        let len = bytes.len() as u32;
        let cell = vm.try_allocate(u64::from(HEADER_SIZE) + bytes.len() as u64, header(len, Kind::Bytes, 0))?;
        vm.heap.region.slice_mut(cell + HEADER_SIZE, len).copy_from_slice(bytes);
        Ok(Bytes(cell))
    }

    #[inline]
    pub fn get(self, vm: &Vm) -> &[u8] {
        self.in_region(&vm.heap.region)
    }

    /// `get`, for when another part of the `Vm` is borrowed.
    #[inline]
    pub(crate) fn in_region(self, region: &glowplug_heap::Region) -> &[u8] {
        region.slice(self.0 + HEADER_SIZE, region.read(self.0))
    }
}

/// A growable list of values that the collector sees, as long as the list itself is in a local variable.
#[derive(Debug)]
pub struct List {
    store: Values,
    len: u32,
}

impl Default for List {
    fn default() -> Self {
        List::new()
    }
}

impl List {
    pub const fn new() -> List {
        List { store: Values::EMPTY, len: 0 }
    }

    pub fn with_capacity(vm: &mut Vm, capacity: u32) -> Completion<List> {
        Ok(List { store: Values::filled(vm, capacity, Value::UNDEFINED)?, len: 0 })
    }

    /// A list that starts as these values, and takes them over.
    pub fn from_values(vm: &Vm, store: Values) -> List {
        List { store, len: store.len(vm) }
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn get(&self, vm: &Vm, index: u32) -> Value {
        debug_assert!(index < self.len);
        self.store.get(vm, index)
    }

    #[inline(always)]
    pub fn set(&self, vm: &mut Vm, index: u32, value: Value) {
        debug_assert!(index < self.len);
        self.store.set(vm, index, value);
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, value: impl Into<Value>) -> Completion<()> {
        if self.len == self.store.len(vm) {
            self.store = self.store.resized(vm, self.len, 2 * self.len + 7, Value::UNDEFINED)?;
        }
        self.store.set(vm, self.len, value.into());
        self.len += 1;
        Ok(())
    }

    pub fn pop(&mut self, vm: &Vm) -> Option<Value> {
        self.len = self.len.checked_sub(1)?;
        Some(self.store.get(vm, self.len))
    }

    /// Where the first value with these bits is.
    #[inline]
    pub fn position(&self, vm: &Vm, value: Value) -> Option<u32> {
        let all = vm.heap.region.slice::<u64>(self.address(0), self.len);
        all.contains(&value.bits()).then(|| all.iter().take_while(|&&bits| bits != value.bits()).count() as u32)
    }

    #[inline]
    pub fn truncate(&mut self, len: u32) {
        self.len = self.len.min(len);
    }

    /// The values in a cell of exactly their number.
    pub fn into_values(self, vm: &mut Vm) -> Completion<Values> {
        if self.len == self.store.len(vm) {
            return Ok(self.store);
        }
        self.store.resized(vm, self.len, self.len, Value::UNDEFINED)
    }

    #[inline(always)]
    pub(crate) fn address(&self, index: u32) -> u32 {
        self.store.address(index)
    }
}
