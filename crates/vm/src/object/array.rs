//! Arrays. The length is the internal slot; it may exceed the capacity, and all past it is holes.

use super::{Behavior, ordinary};
use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Cell, Kind, List};
use crate::object::{Attributes, Descriptor, Object, Property, Protector};
use crate::value::{PropertyKey, Value, name};

impl Object {
    /// `[]`
    #[inline(always)]
    pub fn new_array(vm: &mut Vm) -> Object {
        Object::array_around(vm, 0, 0)
    }

    /// The new store may be held by nothing else: an offset inside a cell keeps it alive, as does one just past it.
    #[inline(always)]
    pub(crate) fn array_around(vm: &mut Vm, elements: u32, length: u32) -> Object {
        let array = Object::allocate(vm, vm.realm().array_shape(vm), Kind::Array, 0);
        array.set_elements(vm, elements);
        array.set_word(vm, Object::LENGTH_SLOT, length.into());
        array
    }

    /// An array of holes. Its capacity is its length, unless that is very large.
    pub fn array_of_holes(vm: &mut Vm, length: u32) -> Completion<Object> {
        if length == 0 || length > tuning::elements::MAX_PREALLOCATED {
            return Ok(Object::array_around(vm, 0, length));
        }
        let elements = Object::allocate_elements(vm, length)?;
        vm.fill_values(elements, length, Value::HOLE);
        Ok(Object::array_around(vm, elements, length))
    }

    /// The values must be visible to the collector: on the native stack, or a call's arguments.
    #[inline]
    pub fn array_of(vm: &mut Vm, values: &[Value]) -> Completion<Object> {
        if values.is_empty() {
            return Ok(Object::new_array(vm));
        }
        let elements = Object::allocate_elements(vm, values.len() as u32)?;
        (0..).zip(values).for_each(|(index, &value)| vm.init_value(elements + 8 * index, value));
        Ok(Object::array_around(vm, elements, values.len() as u32))
    }

    pub fn array_from_list(vm: &mut Vm, list: &List) -> Completion<Object> {
        Object::array_from_list_tail(vm, list, 0)
    }

    /// The values from `first` on.
    pub fn array_from_list_tail(vm: &mut Vm, list: &List, first: u32) -> Completion<Object> {
        let len = list.len() - first;
        if len == 0 {
            return Ok(Object::new_array(vm));
        }
        let elements = Object::allocate_elements(vm, len)?;
        vm.heap.region.copy(list.address(first), elements, 8 * len);
        Ok(Object::array_around(vm, elements, len))
    }

    /// A new array of `count` dense elements, holes included. They lie within the capacity, unless there are none.
    #[inline]
    pub fn slice_dense(self, vm: &mut Vm, start: u32, count: u32) -> Completion<Object> {
        if count == 0 {
            return Ok(Object::new_array(vm));
        }
        let elements = Object::allocate_elements(vm, count)?;
        vm.heap.region.copy(self.element_address(vm, start), elements, 8 * count);
        Ok(Object::array_around(vm, elements, count))
    }

    /// The object is an array.
    #[inline(always)]
    pub fn array_length(self, vm: &Vm) -> u32 {
        self.word(vm, Object::LENGTH_SLOT) as u32
    }

    /// Writes an array's length and nothing else. Elements past it must already be holes.
    #[inline(always)]
    pub fn write_array_length(self, vm: &mut Vm, length: u32) {
        self.set_word(vm, Object::LENGTH_SLOT, length.into());
    }

    /// If the object is an array, makes its length cover a new element.
    #[inline(always)]
    pub(crate) fn cover_with_length(self, vm: &mut Vm, index: u32) {
        if self.is(vm, Kind::Array) && index >= self.array_length(vm) {
            self.write_array_length(vm, index + 1);
        }
    }

    /// Whether this is an array whose elements can be read, moved, added and removed through the dense store alone:
    /// all of its length is within its capacity, and its holes are absent properties.
    #[inline(always)]
    pub fn is_plain_array(self, vm: &Vm) -> bool {
        self.is(vm, Kind::Array)
            && !self.has(vm, Object::ADDING_IS_UNUSUAL)
            && self.array_length(vm) <= self.capacity(vm)
            && self.inherits_no_elements(vm)
    }

    /// Whether this is an array with the current realm's prototype and no named property of its own, while
    /// `protector` holds.
    #[inline(always)]
    pub fn is_pristine_array(self, vm: &Vm, protector: Protector) -> bool {
        self.shape(vm) == vm.realm().array_shape(vm) && vm.holds(protector)
    }

    /// Appends to a plain array, or to one that no script has yet seen.
    #[inline(always)]
    pub fn push(self, vm: &mut Vm, value: impl Into<Value>) -> Completion<()> {
        let length = self.array_length(vm);
        self.reserve_dense(vm, length + 1)?;
        self.set_dense(vm, length, value.into());
        self.write_array_length(vm, length + 1);
        Ok(())
    }

    /// Assigns to `length`, if the object is an array and that is a plain matter.
    #[inline]
    pub(crate) fn try_truncate(self, vm: &mut Vm, length: Value) -> Completion<bool> {
        let is_plain = self.is(vm, Kind::Array) && !self.has(vm, Object::ADDING_IS_UNUSUAL);
        match length.as_int() {
            Some(length @ 0..) if is_plain => self.resize_array(vm, length as u32),
            _ => Ok(false),
        }
    }

    /// Changes a writable length. False if an element that cannot be deleted stopped it short.
    pub fn resize_array(self, vm: &mut Vm, length: u32) -> Completion<bool> {
        let old_length = self.array_length(vm);
        if length < old_length && self.has(vm, Object::SPARSE | Object::SEALED) {
            let few = old_length - length < 64;
            let doomed = if few { (length..old_length).collect() } else { self.stored_indices(vm) };
            for index in doomed.into_iter().rev().take_while(|&index| index >= length) {
                if !ordinary::delete(vm, self, PropertyKey::index(index))? {
                    self.write_array_length(vm, index + 1);
                    return Ok(false);
                }
            }
        } else if length < old_length && self.capacity(vm) / 4 > length.max(256) {
            self.resize_dense(vm, 2 * length)?;
            self.clear_dense(vm, length, old_length);
        } else {
            self.clear_dense(vm, length, old_length);
        }
        self.write_array_length(vm, length);
        Ok(true)
    }
}

/// <https://tc39.es/ecma262/#sec-array-exotic-objects>
pub(super) struct ArrayBehavior;

fn length_property(vm: &Vm, array: Object) -> Property {
    let writable = !array.has(vm, Object::READ_ONLY_LENGTH);
    Property::new(array.array_length(vm), Attributes::NONE.with_if(Attributes::WRITABLE, writable))
}

/// <https://tc39.es/ecma262/#sec-arraysetlength>
fn define_length(vm: &mut Vm, array: Object, descriptor: &Descriptor) -> Completion<bool> {
    let mut length = None;
    if let Some(value) = descriptor.value {
        let converted = value.to_uint32(vm)?;
        if f64::from(converted) != value.to_number(vm)? {
            return Err(vm.range_error("Invalid array length"));
        }
        length = Some(converted);
    }
    if !(Descriptor { value: length.map(Value::from), ..*descriptor })
        .is_compatible_with(vm, length_property(vm, array))
    {
        return Ok(false);
    }
    if descriptor.writable == Some(false) {
        array.add_flags(vm, Object::READ_ONLY_LENGTH);
    }
    length.map_or(Ok(true), |length| array.resize_array(vm, length))
}

impl Behavior for ArrayBehavior {
    #[inline]
    fn claims(&self, _: &Vm, key: PropertyKey) -> bool {
        key == name::length || key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, array: Object, key: PropertyKey) -> Completion<Option<Property>> {
        Ok(key.as_index().map_or(Some(length_property(vm, array)), |index| array.stored_element(vm, index)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        array: Object,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let Some(index) = key.as_index() else { return define_length(vm, array, descriptor) };
        let fits = index < array.array_length(vm) || !array.has(vm, Object::READ_ONLY_LENGTH);
        let defined = fits && ordinary::define_own_property(vm, array, key, descriptor)?;
        if defined {
            array.cover_with_length(vm, index);
        }
        Ok(defined)
    }

    fn delete(&self, vm: &mut Vm, array: Object, key: PropertyKey) -> Completion<bool> {
        Ok(key != name::length && ordinary::delete(vm, array, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, array: Object) -> Completion<List> {
        ordinary::own_keys(vm, array, 0, Some(name::length))
    }
}
