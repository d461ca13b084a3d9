//! Storing an object's indexed properties. Nothing here checks attributes or runs scripts.
//!
//! Dense elements lie in a store (see [`store_layout`]), with holes for absent ones and past an array's length. With no store the
//! object's pointer is zero, where the capacity also reads as zero.
//!
//! Sparse elements have a capacity of zero too, so every fast path misses them; in place of element zero is a table.

use super::store_layout;
use crate::Vm;
use crate::execution::Completion;
use crate::memory::cell::{CARDED_SIZE, cell};
use crate::memory::{Cell, Kind, Table};
use crate::object::{Attributes, Object, Property, Protector, Shape};
use crate::value::{PropertyKey, Value};

pub(crate) const MAX_DENSE: u32 = 1 << 27;

cell! {
    /// A sparse element whose attributes are not the usual ones.
    pub(crate) struct Described {
        attributes: u32,
        value: Value,
    }
}

impl Object {
    /// How many elements the dense store can hold.
    #[inline(always)]
    pub fn capacity(self, vm: &Vm) -> u32 {
        vm.heap.region.read_at(self.elements(vm), store_layout::CAPACITY)
    }

    #[inline(always)]
    pub(crate) fn element_address(self, vm: &Vm, index: u32) -> u32 {
        self.elements(vm) + 8 * index
    }

    /// The start of the store's cell, given the pointer into it.
    #[inline(always)]
    pub(crate) fn store_at(region: &glowplug_heap::Region, elements: u32) -> u32 {
        elements - region.read_at::<u32>(elements, store_layout::DISTANCE)
    }

    /// An element of the dense store. `None` says nothing: the object may have it elsewhere, or inherit it.
    #[inline(always)]
    pub fn dense(self, vm: &Vm, index: u32) -> Option<Value> {
        if index < self.capacity(vm) { vm.read_value(self.element_address(vm, index)).present() } else { None }
    }

    /// The whole dense store, as the bits of its values and holes.
    #[inline(always)]
    pub fn dense_bits(self, vm: &Vm) -> &[u64] {
        vm.heap.region.slice(self.elements(vm), self.capacity(vm))
    }

    /// Writes a value or a hole to the dense store, within its capacity, leaving any length alone.
    #[inline(always)]
    pub fn set_dense(self, vm: &mut Vm, index: u32, value: Value) {
        debug_assert!(index < self.capacity(vm));
        vm.write_value(self.0, 8 * self.capacity(vm), self.element_address(vm, index), value);
    }

    /// Whether a hole in the dense store means that neither the object nor its prototypes have the element.
    #[inline(always)]
    pub fn holes_are_absent(self, vm: &Vm) -> bool {
        !self.has(vm, Object::HOLES_ARE_UNUSUAL) && self.inherits_no_elements(vm)
    }

    #[inline(always)]
    pub(crate) fn inherits_no_elements(self, vm: &Vm) -> bool {
        let mut shape = self.shape(vm);
        while !(shape.has(vm, Shape::STANDARD_PROTOTYPE) && vm.holds(Protector::NoInheritedElements)) {
            let Some(prototype) = shape.prototype(vm) else { break };
            if prototype.elements(vm) != 0 || prototype.has(vm, Object::EXOTIC_ELEMENTS) {
                return false;
            }
            shape = prototype.shape(vm);
        }
        true
    }

    /// Whether the object surely has no own elements.
    #[inline(always)]
    pub fn has_no_elements(self, vm: &Vm) -> bool {
        self.elements(vm) == 0 && !self.has(vm, Object::EXOTIC_ELEMENTS)
    }

    /// A store whose elements the caller fills before it allocates again. Gives the pointer to element zero.
    #[inline(always)]
    pub(crate) fn allocate_elements(vm: &mut Vm, capacity: u32) -> Completion<u32> {
        let elements =
            vm.try_allocate(store_layout::size(capacity), store_layout::header(capacity))? + store_layout::START;
        Object::write_bounds(vm, elements, capacity, store_layout::START);
        Ok(elements)
    }

    #[inline(always)]
    fn write_bounds(vm: &mut Vm, elements: u32, capacity: u32, distance: u32) {
        vm.init_value(
            elements.wrapping_add_signed(store_layout::BOUNDS.into()),
            store_layout::bounds(capacity, distance),
        );
    }

    #[inline(always)]
    pub(crate) fn install_elements(self, vm: &mut Vm, elements: u32) {
        self.set_elements(vm, elements);
        vm.heap.barrier(self.0);
    }

    pub(crate) fn resize_dense(self, vm: &mut Vm, capacity: u32) -> Completion<()> {
        let elements = Object::allocate_elements(vm, capacity)?;
        let kept = self.capacity(vm).min(capacity);
        vm.heap.region.copy(self.elements(vm), elements, 8 * kept);
        vm.fill_values(elements + 8 * kept, capacity - kept, Value::HOLE);
        self.install_elements(vm, elements);
        Ok(())
    }

    /// Grows the dense store to hold at least `needed` elements, with room to spare.
    #[inline]
    pub fn reserve_dense(self, vm: &mut Vm, needed: u32) -> Completion<()> {
        let capacity = self.capacity(vm);
        if needed <= capacity {
            return Ok(());
        }
        if needed > MAX_DENSE {
            return Err(vm.range_error("Invalid array length"));
        }
        let roomy = if capacity < tuning::elements::DOUBLING_CAPACITY {
            2 * capacity + tuning::elements::FIRST_CAPACITY
        } else {
            capacity + capacity / 2
        };
        self.resize_dense(vm, roomy.clamp(needed, MAX_DENSE))
    }

    /// Copies `count` dense elements, holes included, from `source`, which may be this object. Both ranges lie within
    /// the capacities.
    pub fn copy_dense(self, vm: &mut Vm, to: u32, source: Object, from: u32, count: u32) {
        debug_assert!(to + count <= self.capacity(vm) && from + count <= source.capacity(vm));
        let start = self.element_address(vm, to);
        vm.heap.region.copy(source.element_address(vm, from), start, 8 * count);
        if 8 * self.capacity(vm) < CARDED_SIZE {
            vm.heap.barrier(self.0);
        } else if count > 0 {
            let last = start + 8 * (count - 1);
            for address in (start..last).step_by(glowplug_heap::CARD_SIZE as usize).chain([last]) {
                vm.heap.card_barrier(self.0, address);
            }
        }
    }

    /// Fills a range of the dense store with holes.
    pub fn clear_dense(self, vm: &mut Vm, start: u32, end: u32) {
        let end = end.min(self.capacity(vm));
        if start < end {
            vm.fill_values(self.element_address(vm, start), end - start, Value::HOLE);
        }
    }

    /// Removes the first `count` dense elements in constant time each, so that the others' indices go down.
    pub fn drop_first_dense(self, vm: &mut Vm, count: u32) {
        let (elements, capacity) = (self.elements(vm), self.capacity(vm));
        let count = count.min(capacity);
        if count > 0 {
            let distance = elements - Object::store_at(&vm.heap.region, elements) + 8 * count;
            self.clear_dense(vm, 0, count);
            Object::write_bounds(vm, elements + 8 * count, capacity - count, distance);
            self.set_elements(vm, elements + 8 * count);
        }
    }

    /// Opens `count` holes before the first `len` dense elements. It takes constant time each, amortized.
    pub fn open_first_dense(self, vm: &mut Vm, count: u32, len: u32) -> Completion<()> {
        let mut elements = self.elements(vm);
        let mut distance = elements - Object::store_at(&vm.heap.region, elements);
        let mut capacity = self.capacity(vm);
        if distance < store_layout::START + 8 * count {
            let (kept, front) = (len.min(capacity), count + len / 2);
            if u64::from(len) + u64::from(count) > u64::from(MAX_DENSE) {
                return Err(vm.range_error("Invalid array length"));
            }
            capacity = len + len / 4 + 1;
            let store = Object::allocate_elements(vm, front + capacity)?;
            vm.fill_values(store, front + capacity, Value::HOLE);
            (elements, distance) = (store + 8 * front, store_layout::START + 8 * front);
            vm.heap.region.copy(self.elements(vm), elements, 8 * kept);
            vm.heap.barrier(self.0);
        }
        vm.fill_values(elements - 8 * count, count, Value::HOLE);
        Object::write_bounds(vm, elements - 8 * count, capacity + count, distance - 8 * count);
        self.set_elements(vm, elements - 8 * count);
        Ok(())
    }

    fn sparse_table(self, vm: &Vm) -> Option<Table> {
        self.has(vm, Object::SPARSE).then(|| vm.read_value(self.elements(vm)).assume())
    }

    fn dense_attributes(self, vm: &Vm) -> Attributes {
        Attributes::ENUMERABLE
            .with_if(Attributes::WRITABLE, !self.has(vm, Object::FROZEN))
            .with_if(Attributes::CONFIGURABLE, !self.has(vm, Object::SEALED))
    }

    #[inline]
    pub(crate) fn stored_element(self, vm: &Vm, index: u32) -> Option<Property> {
        let Some(table) = self.sparse_table(vm) else {
            return Some(Property::new(self.dense(vm, index)?, self.dense_attributes(vm)));
        };
        let value = table.get_identical(vm, PropertyKey::index(index).0)?;
        Some(match value.as_cell::<Described>() {
            Some(described) => Property::new(described.value(vm), Attributes(described.attributes(vm) as u8)),
            None => Property::new(value, Attributes::ALL),
        })
    }

    /// Adds or replaces an element, leaving any length alone.
    pub(crate) fn store_element(self, vm: &mut Vm, index: u32, property: Property) -> Completion<()> {
        if self.has(vm, Object::WATCHED) {
            vm.note_watched_change(self, PropertyKey::index(index));
        }
        if !self.has(vm, Object::SPARSE)
            && property.attributes == self.dense_attributes(vm)
            && self.stays_dense(vm, index)
        {
            self.reserve_dense(vm, index + 1)?;
            self.set_dense(vm, index, property.value);
            return Ok(());
        }
        let table = self.make_sparse(vm)?;
        let count = table.len(vm);
        set_sparse(vm, table, index, property)?;
        if table.len(vm) > count && count.is_power_of_two() {
            self.try_make_dense(vm, table)?;
        }
        Ok(())
    }

    fn stays_dense(self, vm: &Vm, index: u32) -> bool {
        let capacity = self.capacity(vm);
        if index < capacity || index < tuning::elements::ALWAYS_DENSE {
            return true;
        }
        let used = self.dense_bits(vm).iter().filter(|&&bits| bits != Value::HOLE.bits());
        index < MAX_DENSE && used.count() as u32 >= index / tuning::elements::MAX_SPARSENESS
    }

    fn make_sparse(self, vm: &mut Vm) -> Completion<Table> {
        if let Some(table) = self.sparse_table(vm) {
            return Ok(table);
        }
        let table = Table::new(vm, 0);
        for index in 0..self.capacity(vm) {
            if let Some(property) = self.stored_element(vm, index) {
                set_sparse(vm, table, index, property)?;
            }
        }
        let elements = Object::allocate_elements(vm, 1)?;
        Object::write_bounds(vm, elements, 0, store_layout::START);
        vm.init_value(elements, Value::cell(table));
        self.install_elements(vm, elements);
        self.remove_flags(vm, Object::SEALED | Object::FROZEN);
        self.add_flags(vm, Object::SPARSE);
        Ok(table)
    }

    fn try_make_dense(self, vm: &mut Vm, table: Table) -> Completion<()> {
        let (mut cursor, mut end) = (table.cursor(), 0);
        while let Some((index, value)) = cursor.next(vm) {
            if value.as_cell::<Described>().is_some() {
                return Ok(());
            }
            end = end.max(index.payload() + 1);
        }
        if end > MAX_DENSE || table.len(vm) < end / (tuning::elements::MAX_SPARSENESS / 2) {
            return Ok(());
        }
        let elements = Object::allocate_elements(vm, end)?;
        vm.fill_values(elements, end, Value::HOLE);
        let mut cursor = table.cursor();
        while let Some((index, value)) = cursor.next(vm) {
            vm.init_value(elements + 8 * index.payload(), value);
        }
        self.install_elements(vm, elements);
        self.remove_flags(vm, Object::SPARSE);
        Ok(())
    }

    pub(crate) fn remove_element(self, vm: &mut Vm, index: u32) {
        match self.sparse_table(vm) {
            Some(table) => drop(table.remove(vm, PropertyKey::index(index).0)),
            None => self.clear_dense(vm, index, index + 1),
        }
    }

    /// The indices of the stored elements, in ascending order.
    pub fn stored_indices(self, vm: &Vm) -> Vec<u32> {
        let Some(table) = self.sparse_table(vm) else {
            return (0..self.capacity(vm)).filter(|&index| self.dense(vm, index).is_some()).collect();
        };
        let mut indices: Vec<u32> = table.entries(vm).map(|(index, _)| index.payload()).collect();
        indices.sort_unstable();
        indices
    }

    /// The indices in a long range that has few elements, if reading them runs no script and none is inherited.
    pub fn few_indices_in(self, vm: &Vm, range: std::ops::Range<u64>) -> Option<Vec<u32>> {
        let stored = self.sparse_table(vm).map_or(self.capacity(vm), |table| table.len(vm));
        let is_sparse =
            range.end.saturating_sub(range.start) > u64::from(tuning::elements::ALWAYS_DENSE) + 4 * u64::from(stored);
        let has_only_indices = range.end <= u32::MAX.into() && !self.has(vm, Object::EXOTIC_ELEMENTS);
        let mut indices =
            (is_sparse && has_only_indices && self.inherits_no_elements(vm)).then(|| self.stored_indices(vm))?;
        indices.retain(|&index| range.contains(&index.into()));
        let is_accessor = |&index: &u32| self.stored_element(vm, index).is_some_and(|own| own.attributes.is_accessor());
        (!indices.iter().any(is_accessor)).then_some(indices)
    }

    /// Assigns to an element where that needs only the dense store. False if the full algorithm must run.
    #[inline(always)]
    pub fn try_set_dense(self, vm: &mut Vm, index: u32, value: Value) -> bool {
        if index >= self.capacity(vm) || self.has(vm, Object::FROZEN) {
            return false;
        }
        if vm.read_value(self.element_address(vm, index)).is_hole() {
            if self.has(vm, Object::ADDING_IS_UNUSUAL) || !self.inherits_no_elements(vm) {
                return false;
            }
            self.cover_with_length(vm, index);
        }
        self.set_dense(vm, index, value);
        true
    }
}

fn set_sparse(vm: &mut Vm, table: Table, index: u32, property: Property) -> Completion<()> {
    let mut value = property.value;
    if property.attributes != Attributes::ALL {
        let described: Described = vm.new_cell(Kind::Described);
        described.set_attributes(vm, property.attributes.0.into());
        described.set_value(vm, value);
        value = Value::cell(described);
    }
    table.set(vm, PropertyKey::index(index).0, value)
}
