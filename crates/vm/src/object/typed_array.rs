//! A typed array's elements as properties. <https://tc39.es/ecma262/#sec-typedarray-exotic-objects>

use super::{Behavior, ordinary};
use crate::Vm;
use crate::buffer::View;
use crate::execution::Completion;
use crate::memory::List;
use crate::object::{Attributes, Descriptor, Object, Property};
use crate::value::{Flat, PropertyKey, Value, number};

/// The position that a canonical numeric key names, which is past any length if it is not a natural number.
fn position(vm: &Vm, key: PropertyKey) -> Option<u64> {
    let Some(atom) = key.as_atom() else { return key.as_index().map(u64::from) };
    let units = Flat(atom).units(vm);
    if !matches!(u8::try_from(units.get(0)?), Ok(b'0'..=b'9' | b'-' | b'I' | b'N')) {
        return None;
    }
    let (text, value) = (units.to_rust(), number::from_units(units));
    let is_natural = value.fract() == 0.0 && value.is_sign_positive();
    (text == "-0" || text == number::Text::default().of(value)).then_some(if is_natural {
        value as u64
    } else {
        u64::MAX
    })
}

fn element(vm: &mut Vm, array: Object, key: PropertyKey) -> Option<Value> {
    View(array).get(vm, position(vm, key)?)
}

pub(super) struct TypedArray;

impl Behavior for TypedArray {
    fn claims(&self, vm: &Vm, key: PropertyKey) -> bool {
        position(vm, key).is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, array: Object, key: PropertyKey) -> Completion<Option<Property>> {
        Ok(element(vm, array, key).map(|value| Property::new(value, Attributes::ALL)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        array: Object,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let restricts = [descriptor.configurable, descriptor.enumerable, descriptor.writable].contains(&Some(false));
        if element(vm, array, key).is_none() || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        if let Some(value) = descriptor.value {
            self.set(vm, array, key, value, array.into())?;
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, array: Object, key: PropertyKey) -> Completion<bool> {
        Ok(element(vm, array, key).is_none())
    }

    fn own_keys(&self, vm: &mut Vm, array: Object) -> Completion<List> {
        let length = View(array).len(vm).try_into().unwrap_or(u32::MAX);
        ordinary::own_keys(vm, array, length, None)
    }

    fn has_property(&self, vm: &mut Vm, array: Object, key: PropertyKey) -> Completion<Option<bool>> {
        Ok(Some(element(vm, array, key).is_some()))
    }

    fn get(&self, vm: &mut Vm, array: Object, key: PropertyKey, _: Value) -> Completion<Option<Value>> {
        Ok(Some(element(vm, array, key).unwrap_or(Value::UNDEFINED)))
    }

    fn set(
        &self,
        vm: &mut Vm,
        array: Object,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> Completion<Option<bool>> {
        if receiver == array.into() {
            return View(array).set(vm, position(vm, key).unwrap_or(u64::MAX), value).map(|()| Some(true));
        }
        Ok(element(vm, array, key).is_none().then_some(true))
    }
}
