//! Variables that are properties: those of a `with` object, and those that a sloppy `eval` adds to a function.
//! <https://tc39.es/ecma262/#sec-object-environment-records>

use crate::Vm;
use crate::execution::{Completion, Throw};
use crate::memory::Kind;
use crate::object::{Attributes, Object, Property};
use crate::value::{PropertyKey, Value, symbol};

fn not_defined(vm: &mut Vm, name: PropertyKey) -> Throw {
    vm.reference_error(&format!("{} is not defined", name.display(vm)))
}

pub(super) fn find_in_with(vm: &mut Vm, object: Object, name: PropertyKey) -> Completion {
    if !object.has_property(vm, name)? {
        return Ok(Value::UNDEFINED);
    }
    let is_hidden = match object.get(vm, symbol::unscopables)?.as_object() {
        Some(unscopables) => unscopables.get(vm, name)?.to_boolean(vm),
        None => false,
    };
    Ok(if is_hidden { Value::UNDEFINED } else { object.into() })
}

pub(super) fn find_variable(vm: &mut Vm, variables: Object, name: PropertyKey) -> Completion {
    Ok(if variables.lookup(vm, name)?.is_some() { variables.into() } else { Value::UNDEFINED })
}

pub(super) fn get(vm: &mut Vm, object: Object, name: PropertyKey, strict: bool) -> Completion {
    match object.has_property(vm, name)? {
        true => object.get(vm, name),
        false if strict => Err(not_defined(vm, name)),
        false => Ok(Value::UNDEFINED),
    }
}

pub(super) fn set(vm: &mut Vm, object: Object, name: PropertyKey, value: Value, strict: bool) -> Completion<()> {
    if !object.has_property(vm, name)? && strict {
        return Err(not_defined(vm, name));
    }
    Value::from(object).put(vm, name, value, strict)
}

pub(super) fn declare_variable(vm: &mut Vm, variables: Option<Object>, name: PropertyKey) -> Completion<Object> {
    let variables = variables.map_or_else(|| Object::create(vm, Kind::Ordinary, None), Ok)?;
    if variables.lookup(vm, name)?.is_none() {
        variables.add_property(vm, name, Property::new(Value::UNDEFINED, Attributes::ALL))?;
    }
    Ok(variables)
}
