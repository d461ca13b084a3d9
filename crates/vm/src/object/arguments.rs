//! `arguments` objects. <https://tc39.es/ecma262/#sec-arguments-exotic-objects>
//!
//! A mapped one keeps its elements in the unmapped object that it was made from, where no fast path finds them.

use super::{Behavior, OBJECT_SIZE, ordinary};
use crate::Vm;
use crate::execution::{Completion, Scope};
use crate::memory::{Cell, Kind, List, Values};
use crate::object::{Descriptor, Object, Property};
use crate::realm::Intrinsic;
use crate::value::{PropertyKey, Value};

const ELEMENTS: u32 = 0;
const SCOPE: u32 = 1;
/// For each index, the parameter's slot in the scope, or `undefined`. Shared, so it is copied to be changed.
const SLOTS: u32 = 2;

impl Object {
    /// `callee` is given for a sloppy function with simple parameters.
    pub(crate) fn new_arguments(vm: &mut Vm, values: &[Value], callee: Option<Value>) -> Completion<Object> {
        let (realm, count) = (vm.realm(), values.len() as u32);
        let mut elements = 0;
        if count > 0 {
            elements = Object::allocate_elements(vm, count)?;
            (0..).zip(values).for_each(|(index, &value)| vm.init_value(elements + 8 * index, value));
        }
        let shape = if callee.is_some() { realm.sloppy_arguments_shape(vm) } else { realm.strict_arguments_shape(vm) };
        let object = Object::allocate(vm, shape, Kind::Arguments, 0);
        object.set_elements(vm, elements);
        let callee = callee.unwrap_or(Value::cell(realm.throwing_accessor(vm)));
        let properties = [count.into(), callee, realm.intrinsic(vm, Intrinsic::ArrayValues).into()];
        (0..).zip(properties).for_each(|(index, value)| vm.init_value(object.0 + OBJECT_SIZE + 8 * index, value));
        Ok(object)
    }

    /// The mapped object that takes the place of this new, unmapped one.
    pub fn map_arguments(self, vm: &mut Vm, scope: Scope, slots: Values) -> Completion<Object> {
        let count = self.capacity(vm);
        let slots = if count < slots.len(vm) { slots.resized(vm, count, count, Value::UNDEFINED)? } else { slots };
        let mapped = Object::with_shape(vm, vm.realm().mapped_arguments_shape(vm));
        mapped.set_internal(vm, ELEMENTS, self);
        mapped.set_internal(vm, SCOPE, Value::cell(scope));
        mapped.set_internal(vm, SLOTS, Value::cell(slots));
        (0..3).for_each(|index| mapped.set_slot(vm, index, self.slot(vm, index)));
        Ok(mapped)
    }

    /// An element of a mapped `arguments` object, unless it has been deleted or reconfigured.
    #[inline]
    pub fn mapped_element(self, vm: &Vm, index: u32) -> Option<Value> {
        let stored = elements(vm, self).dense(vm, index)?;
        Some(parameter(vm, self, PropertyKey::index(index)).map_or(stored, |(scope, slot)| scope.get(vm, slot)))
    }
}

pub(super) struct MappedArguments;

fn elements(vm: &Vm, arguments: Object) -> Object {
    arguments.internal(vm, ELEMENTS).assume()
}

fn parameter(vm: &Vm, arguments: Object, key: PropertyKey) -> Option<(Scope, u32)> {
    let slots: Values = arguments.internal(vm, SLOTS).assume();
    let slot = slots.get(vm, key.as_index().filter(|&index| index < slots.len(vm))?).as_int()?;
    Some((arguments.internal(vm, SCOPE).assume(), slot as u32))
}

fn unmap(vm: &mut Vm, arguments: Object, key: PropertyKey) -> Completion<()> {
    if let Some((_, index)) = parameter(vm, arguments, key).zip(key.as_index()) {
        let shared: Values = arguments.internal(vm, SLOTS).assume();
        let slots = shared.resized(vm, shared.len(vm), shared.len(vm), Value::UNDEFINED)?;
        slots.set(vm, index, Value::UNDEFINED);
        arguments.set_internal(vm, SLOTS, Value::cell(slots));
    }
    Ok(())
}

impl Behavior for MappedArguments {
    fn claims(&self, _: &Vm, key: PropertyKey) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, arguments: Object, key: PropertyKey) -> Completion<Option<Property>> {
        let stored = ordinary::get_own_property(vm, elements(vm, arguments), key)?;
        Ok(stored.map(|stored| match parameter(vm, arguments, key) {
            Some((scope, slot)) => Property::new(scope.get(vm, slot), stored.attributes),
            None => stored,
        }))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        arguments: Object,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let current = self.get_own_property(vm, arguments, key)?;
        let Some((property, index)) = ordinary::validate(vm, arguments, current, descriptor).zip(key.as_index()) else {
            return Ok(false);
        };
        elements(vm, arguments).store_element(vm, index, property)?;
        if let Some(((scope, slot), value)) = parameter(vm, arguments, key).zip(descriptor.value) {
            scope.set(vm, slot, value);
        }
        if !property.attributes.writable() {
            unmap(vm, arguments, key)?;
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, arguments: Object, key: PropertyKey) -> Completion<bool> {
        let deleted = ordinary::delete(vm, elements(vm, arguments), key)?;
        if deleted {
            unmap(vm, arguments, key)?;
        }
        Ok(deleted)
    }

    fn own_keys(&self, vm: &mut Vm, arguments: Object) -> Completion<List> {
        let mut keys = List::new();
        for index in elements(vm, arguments).stored_indices(vm) {
            keys.push(vm, PropertyKey::index(index).0)?;
        }
        let named = ordinary::own_keys(vm, arguments, 0, None)?;
        (0..named.len()).try_for_each(|index| keys.push(vm, named.get(vm, index)))?;
        debug_assert!(arguments.kind(vm) == Kind::MappedArguments);
        Ok(keys)
    }
}
