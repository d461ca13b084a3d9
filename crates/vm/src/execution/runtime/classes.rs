//! Defining classes and methods, and `super`. <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>

use crate::Vm;
use crate::execution::Completion;
use crate::memory::Kind;
use crate::object::{Attributes, Descriptor, Object, Property, Shape};
use crate::realm::Intrinsic;
use crate::value::{JsString, Symbol, Value, name};

/// The parents of the prototype and of the constructor, if that is not `Function.prototype`.
fn parents(vm: &mut Vm, heritage: Value) -> Completion<(Option<Object>, Option<Object>)> {
    match heritage {
        Value::HOLE => return Ok((Some(vm.intrinsic(Intrinsic::ObjectPrototype)), None)),
        Value::NULL => return Ok((None, None)),
        _ => {}
    }
    let Some(parent) = heritage.as_constructor(vm) else {
        return Err(
            vm.type_error(&format!("Class extends value {} is not a constructor or null", heritage.display(vm)))
        );
    };
    let prototype = parent.get(vm, name::prototype)?;
    if !prototype.is_object() && !prototype.is_null() {
        let prototype = prototype.display(vm);
        return Err(vm.type_error(&format!("Class extends value does not have valid prototype property {prototype}")));
    }
    Ok((prototype.as_object(), Some(parent)))
}

pub(super) fn create(vm: &mut Vm, constructor: Object, heritage: Value) -> Completion<Object> {
    let (prototype_parent, constructor_parent) = parents(vm, heritage)?;
    let shape = Shape::root(vm, prototype_parent, Kind::Ordinary, 0)?;
    let prototype = Object::with_shape(vm, shape);
    // It will own its shape as a prototype, so transitions for its methods would be wasted.
    prototype.own_shape(vm)?;
    prototype.add_property(vm, name::constructor, Property::new(constructor, Attributes::HIDDEN))?;
    constructor.add_property(vm, name::prototype, Property::new(prototype, Attributes::NONE))?;
    if constructor_parent.is_some() {
        constructor.replace_prototype(vm, constructor_parent)?;
    }
    Ok(prototype)
}

pub(super) fn define_method(vm: &mut Vm, object: Object, key: Value, function: Value) -> Completion<()> {
    let key = key.to_key(vm)?;
    object.define(vm, key, function, Attributes::HIDDEN)
}

pub(super) fn define_accessor(
    vm: &mut Vm,
    object: Object,
    key: Value,
    function: Object,
    is_getter: bool,
    enumerable: bool,
) -> Completion<()> {
    let key = key.to_key(vm)?;
    let descriptor = Descriptor {
        get: is_getter.then_some(Some(function)),
        set: (!is_getter).then_some(Some(function)),
        enumerable: Some(enumerable),
        configurable: Some(true),
        ..Descriptor::default()
    };
    object.define_or_throw(vm, key, &descriptor)
}

/// <https://tc39.es/ecma262/#sec-setfunctionname>
pub(super) fn set_function_name(vm: &mut Vm, function: Object, key: Value, prefix: JsString) -> Completion<()> {
    let text = match key.as_symbol().map(|symbol| symbol.description(vm)) {
        Some(Some(description)) => {
            JsString::from_latin1_char(b'[').concat(vm, description)?.concat(vm, JsString::from_latin1_char(b']'))?
        }
        Some(None) => JsString::EMPTY,
        None => key.to_string(vm)?,
    };
    let text = prefix.concat(vm, text)?;
    function.define(vm, name::name, text, Attributes::CONFIGURABLE)
}

pub(super) fn has_private(vm: &mut Vm, name: Symbol, value: Value) -> Completion<bool> {
    let Some(object) = value.as_object() else {
        let (name, value) = (name.display(vm), value.display(vm));
        return Err(vm.type_error(&format!("Cannot use 'in' operator to search for '{name}' in {value}")));
    };
    Ok(object.get_private(vm, name.into()).is_some())
}

pub(super) fn prototype_of(vm: &Vm, object: Object) -> Value {
    object.shape(vm).prototype(vm).map_or(Value::NULL, Value::from)
}

/// A `base` that is `null` is refused before the key is converted.
pub(super) fn get_super(vm: &mut Vm, base: Value, key: Value, this: Value) -> Completion {
    let Some(base) = base.as_object() else {
        return Err(vm.type_error(&format!("Cannot read properties of null (reading '{}')", key.display(vm))));
    };
    let key = key.to_key(vm)?;
    base.get_for(vm, key, this)
}

pub(super) fn set_super(
    vm: &mut Vm,
    base: Value,
    key: Value,
    this: Value,
    value: Value,
    strict: bool,
) -> Completion<()> {
    let Some(base) = base.as_object() else {
        return Err(vm.type_error(&format!("Cannot set properties of null (setting '{}')", key.display(vm))));
    };
    let key = key.to_key(vm)?;
    if base.set_with_receiver(vm, key, value, this)? || !strict {
        Ok(())
    } else {
        Err(this.refused_assignment(vm, key))
    }
}
