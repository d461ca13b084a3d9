//! <https://tc39.es/ecma262/#sec-ordinary-object-internal-methods-and-internal-slots>

use super::Origin;
use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Cell, Kind, List};
use crate::object::{Attributes, Descriptor, Object, Property};
use crate::value::{PropertyKey, Value};

#[inline]
pub(super) fn get_own_property(vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>> {
    match key.as_index() {
        Some(index) => Ok(object.stored_element(vm, index)),
        None => Ok(object.lookup(vm, key)?.map(|slot| object.property_at(vm, slot))),
    }
}

/// The property that results from a definition, if it is allowed.
pub(super) fn validate(
    vm: &mut Vm,
    object: Object,
    current: Option<Property>,
    descriptor: &Descriptor,
) -> Option<Property> {
    let allowed = match current {
        Some(current) => descriptor.is_compatible_with(vm, current),
        None => !object.has(vm, Object::NOT_EXTENSIBLE),
    };
    allowed.then(|| descriptor.applied_to(vm, current))
}

pub(super) fn define_own_property(
    vm: &mut Vm,
    object: Object,
    key: PropertyKey,
    descriptor: &Descriptor,
) -> Completion<bool> {
    if let Some(index) = key.as_index() {
        let Some(property) = validate(vm, object, object.stored_element(vm, index), descriptor) else {
            return Ok(false);
        };
        return object.store_element(vm, index, property).map(|()| true);
    }
    let slot = object.lookup(vm, key)?;
    let current = slot.map(|slot| object.property_at(vm, slot));
    let Some(property) = validate(vm, object, current, descriptor) else { return Ok(false) };
    match slot {
        Some(slot) => object.replace_named(vm, key, slot, property)?,
        None => object.add_named(vm, key, property, Origin::Keyed)?,
    }
    Ok(true)
}

/// The end of OrdinarySet, once no setter or read-only property has been found.
pub(super) fn set_on_receiver(vm: &mut Vm, receiver: Object, key: PropertyKey, value: Value) -> Completion<bool> {
    match receiver.get_own_property(vm, key)? {
        Some(existing) if !existing.attributes.writable() => Ok(false),
        Some(_) => receiver.define_own_property(vm, key, &Descriptor { value: Some(value), ..Descriptor::default() }),
        None => receiver.define_own_property(vm, key, &Descriptor::data(value, Attributes::ALL)),
    }
}

pub(super) fn delete(vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
    if let Some(index) = key.as_index() {
        let configurable = object.stored_element(vm, index).is_none_or(|element| element.attributes.configurable());
        if configurable {
            object.remove_element(vm, index);
        }
        return Ok(configurable);
    }
    match object.lookup(vm, key)? {
        Some(slot) if slot.attributes.configurable() => object.remove_named(vm, key, slot).map(|()| true),
        slot => Ok(slot.is_none()),
    }
}

/// The keys of an object that has `virtual_indices` indices and perhaps one name that are not stored.
pub(super) fn own_keys(
    vm: &mut Vm,
    object: Object,
    virtual_indices: u32,
    virtual_name: Option<PropertyKey>,
) -> Completion<List> {
    object.materialize(vm)?;
    let (indices, named) = (object.stored_indices(vm), object.shape(vm).properties(vm));
    let mut keys = List::with_capacity(vm, virtual_indices.saturating_add((indices.len() + named.len() + 1) as u32))?;
    let strings = named.iter().map(|&(key, _)| key).filter(|key| key.as_atom().is_some());
    for key in (0..virtual_indices).chain(indices).map(PropertyKey::index).chain(virtual_name).chain(strings) {
        keys.push(vm, key.0)?;
    }
    for (key, _) in named {
        if key.as_symbol().is_some() && !key.is_private(vm) {
            keys.push(vm, key.0)?;
        }
    }
    Ok(keys)
}

pub(super) fn set_prototype_of(vm: &mut Vm, object: Object, prototype: Option<Object>) -> Completion<bool> {
    if prototype == object.shape(vm).prototype(vm) {
        return Ok(true);
    }
    // A proxy's shape has no prototype, which ends the search for a cycle as it should.
    let mut chain = std::iter::successors(prototype, |above| above.shape(vm).prototype(vm));
    let may_be_on_chain = prototype == Some(object) || object.shape(vm).info(vm).is_some();
    if object.has(vm, Object::NOT_EXTENSIBLE | Object::IMMUTABLE_PROTOTYPE)
        || (may_be_on_chain && chain.any(|above| above == object))
    {
        return Ok(false);
    }
    debug_assert!(!object.is(vm, Kind::Proxy));
    object.replace_prototype(vm, prototype).map(|()| true)
}
