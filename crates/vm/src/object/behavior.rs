//! The internal methods, and which kinds of object replace them.

use super::{arguments, array, ordinary, proxy, string_object, typed_array};
use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Cell, Kind, List};
use crate::object::{Descriptor, Object, Property};
use crate::value::{PropertyKey, Value};

/// An exotic object's internal methods. Those that take a key are used only for the keys that it `claims`.
pub(crate) trait Behavior {
    fn claims(&self, vm: &Vm, key: PropertyKey) -> bool;

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>>;

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> Completion<bool>;

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool>;

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List>;

    /// `None`, here and below, leaves it to the ordinary algorithm, which goes by `get_own_property`.
    fn has_property(&self, _vm: &mut Vm, _object: Object, _key: PropertyKey) -> Completion<Option<bool>> {
        Ok(None)
    }

    fn get(&self, _vm: &mut Vm, _object: Object, _key: PropertyKey, _receiver: Value) -> Completion<Option<Value>> {
        Ok(None)
    }

    fn set(
        &self,
        _vm: &mut Vm,
        _object: Object,
        _key: PropertyKey,
        _value: Value,
        _receiver: Value,
    ) -> Completion<Option<bool>> {
        Ok(None)
    }
}

impl Object {
    #[inline(always)]
    fn behavior(self, vm: &Vm) -> Option<&'static dyn Behavior> {
        if !self.has(vm, Object::EXOTIC_ELEMENTS) {
            return self.is(vm, Kind::Array).then_some(&array::ArrayBehavior);
        }
        Some(match self.kind(vm) {
            Kind::MappedArguments => &arguments::MappedArguments,
            Kind::Proxy => &proxy::Proxy,
            Kind::Namespace => &crate::realm::module::Namespace,
            Kind::StringObject => &string_object::StringObject,
            _ => &typed_array::TypedArray,
        })
    }

    /// `None` if the key is an ordinary one for this object, so that its shape and stores tell all.
    #[inline(always)]
    pub(crate) fn behavior_for(self, vm: &Vm, key: PropertyKey) -> Option<&'static dyn Behavior> {
        self.behavior(vm).filter(|behavior| behavior.claims(vm, key))
    }

    #[inline]
    pub fn get_own_property(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Property>> {
        match self.behavior_for(vm, key) {
            Some(behavior) => behavior.get_own_property(vm, self, key),
            None => ordinary::get_own_property(vm, self, key),
        }
    }

    pub fn define_own_property(self, vm: &mut Vm, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        match self.behavior_for(vm, key) {
            Some(behavior) => behavior.define_own_property(vm, self, key, descriptor),
            None => ordinary::define_own_property(vm, self, key, descriptor),
        }
    }

    pub fn delete(self, vm: &mut Vm, key: PropertyKey) -> Completion<bool> {
        match self.behavior_for(vm, key) {
            Some(behavior) => behavior.delete(vm, self, key),
            None => ordinary::delete(vm, self, key),
        }
    }

    /// The keys in their stored form: see [`PropertyKey::from_stored`].
    pub fn own_keys(self, vm: &mut Vm) -> Completion<List> {
        match self.behavior(vm) {
            Some(behavior) => behavior.own_keys(vm, self),
            None => ordinary::own_keys(vm, self, 0, None),
        }
    }

    pub fn has_property(self, vm: &mut Vm, key: PropertyKey) -> Completion<bool> {
        let mut next = Some(self);
        while let Some(object) = next {
            if let Some(behavior) = object.behavior_for(vm, key)
                && let Some(answer) = behavior.has_property(vm, object, key)?
            {
                return Ok(answer);
            }
            if object.property_as_seen(vm, key)?.is_some() {
                return Ok(true);
            }
            next = object.shape(vm).prototype(vm);
        }
        Ok(false)
    }

    /// `[[Get]]`, with no cache.
    pub fn get_with_receiver(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> Completion {
        let mut next = Some(self);
        while let Some(object) = next {
            if let Some(behavior) = object.behavior_for(vm, key)
                && let Some(value) = behavior.get(vm, object, key, receiver)?
            {
                return Ok(value);
            }
            if let Some(property) = object.property_as_seen(vm, key)? {
                return property.get(vm, receiver);
            }
            next = object.shape(vm).prototype(vm);
        }
        Ok(Value::UNDEFINED)
    }

    /// `[[Set]]`, with no cache.
    pub fn set_with_receiver(self, vm: &mut Vm, key: PropertyKey, value: Value, receiver: Value) -> Completion<bool> {
        let mut next = Some(self);
        while let Some(object) = next {
            if let Some(behavior) = object.behavior_for(vm, key)
                && let Some(done) = behavior.set(vm, object, key, value, receiver)?
            {
                return Ok(done);
            }
            if let Some(property) = object.property_as_seen(vm, key)? {
                if let Some(accessor) = property.accessor() {
                    return accessor.set(vm, receiver, value);
                }
                if !property.attributes.writable() {
                    return Ok(false);
                }
                break;
            }
            next = object.shape(vm).prototype(vm);
        }
        receiver.as_object().map_or(Ok(false), |receiver| ordinary::set_on_receiver(vm, receiver, key, value))
    }

    #[inline]
    pub fn get_prototype_of(self, vm: &mut Vm) -> Completion<Option<Object>> {
        if self.is(vm, Kind::Proxy) { proxy::get_prototype_of(vm, self) } else { Ok(self.shape(vm).prototype(vm)) }
    }

    pub fn set_prototype_of(self, vm: &mut Vm, prototype: Option<Object>) -> Completion<bool> {
        if self.is(vm, Kind::Proxy) {
            return proxy::set_prototype_of(vm, self, prototype);
        }
        ordinary::set_prototype_of(vm, self, prototype)
    }

    #[inline]
    pub fn is_extensible(self, vm: &mut Vm) -> Completion<bool> {
        if self.is(vm, Kind::Proxy) {
            proxy::is_extensible(vm, self)
        } else {
            Ok(!self.has(vm, Object::NOT_EXTENSIBLE))
        }
    }

    pub fn prevent_extensions(self, vm: &mut Vm) -> Completion<bool> {
        match self.kind(vm) {
            Kind::Proxy => proxy::prevent_extensions(vm, self),
            kind if kind.is_typed_array() && !crate::buffer::View(self).has_fixed_length(vm) => Ok(false),
            _ => self.restrict(vm, None).map(|()| true),
        }
    }
}
