//! <https://tc39.es/ecma262/#sec-string-exotic-objects>

use super::{Behavior, ordinary};
use crate::Vm;
use crate::execution::Completion;
use crate::memory::List;
use crate::object::{Attributes, Descriptor, Object, Property};
use crate::value::{JsString, PropertyKey, name};

impl JsString {
    /// The length or a character.
    #[inline]
    pub(crate) fn own_property(self, vm: &mut Vm, key: PropertyKey) -> Option<Property> {
        if key == name::length {
            return Some(Property::new(self.len(vm), Attributes::NONE));
        }
        let index = key.as_index().filter(|&index| index < self.len(vm))?;
        let unit = self.flatten(vm).unit(vm, index);
        Some(Property::new(JsString::from_unit(vm, unit), Attributes::ENUMERABLE))
    }
}

pub(super) struct StringObject;

fn fixed_property(vm: &mut Vm, object: Object, key: PropertyKey) -> Option<Property> {
    object.internal(vm, 0).as_string()?.own_property(vm, key)
}

impl Behavior for StringObject {
    fn claims(&self, _: &Vm, key: PropertyKey) -> bool {
        key == name::length || key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>> {
        fixed_property(vm, object, key)
            .map_or_else(|| ordinary::get_own_property(vm, object, key), |fixed| Ok(Some(fixed)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        match fixed_property(vm, object, key) {
            Some(fixed) => Ok(descriptor.is_compatible_with(vm, fixed)),
            None => ordinary::define_own_property(vm, object, key, descriptor),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        Ok(fixed_property(vm, object, key).is_none() && ordinary::delete(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List> {
        let length = object.internal(vm, 0).as_string().map_or(0, |string| string.len(vm));
        ordinary::own_keys(vm, object, length, Some(name::length))
    }
}
