//! <https://tc39.es/ecma262/#sec-object-constructor>

mod enumerable;
mod prototype;

use crate::arguments::{called_on_nullish, object_for};
use crate::collections::{for_each_entry, group_by};
use crate::support::define_class;
use glowplug_vm::for_builtins::{
    Call, Cell, Completion, Descriptor, Integrity, Intrinsic, Kind, List, Native, Object, Property, PropertyKey,
    Shortcut, Value, View, Vm,
};

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Object", 1, construct).with_shortcut(Shortcut::KeepsObject)];
static FUNCTIONS: [Native; 23] = [
    Native::method("assign", 2, enumerable::assign),
    Native::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    Native::method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
    Native::method("getOwnPropertyNames", 1, enumerable::own_names),
    Native::method("getOwnPropertySymbols", 1, enumerable::own_symbols),
    Native::method("hasOwn", 2, has_own),
    Native::method("is", 2, |vm, call| Ok(call.arg(0).same_value(vm, call.arg(1)).into())),
    Native::method("preventExtensions", 1, prevent_extensions),
    Native::method("seal", 1, |vm, call| restrict(vm, call.arg(0), Integrity::Sealed)),
    Native::method("create", 2, create),
    Native::method("defineProperties", 2, define_properties),
    Native::method("defineProperty", 3, define_property),
    Native::method("freeze", 1, |vm, call| restrict(vm, call.arg(0), Integrity::Frozen)),
    Native::method("getPrototypeOf", 1, |vm, call| prototype_of(vm, call.arg(0))),
    Native::method("setPrototypeOf", 2, set_prototype_of),
    Native::method("isExtensible", 1, is_extensible),
    Native::method("isFrozen", 1, |vm, call| is_restricted(vm, call.arg(0), Integrity::Frozen)),
    Native::method("isSealed", 1, |vm, call| is_restricted(vm, call.arg(0), Integrity::Sealed)),
    Native::method("keys", 1, enumerable::keys),
    Native::method("entries", 1, enumerable::entries),
    Native::method("fromEntries", 1, from_entries),
    Native::method("values", 1, enumerable::values),
    Native::method("groupBy", 2, group),
];
pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTOR, &FUNCTIONS, &prototype::TO_STRING, &prototype::METHODS];

pub(crate) use enumerable::for_each as for_each_enumerable;
pub(crate) use prototype::class_text;

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    let constructor = define_class(vm, &CONSTRUCTOR[0], Intrinsic::ObjectPrototype, &FUNCTIONS, &prototype::METHODS)?;
    vm.realm().set_intrinsic(vm, Intrinsic::Object, constructor);
    prototype::install_to_string(vm)
}

/// <https://tc39.es/ecma262/#sec-object-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let object = match call.new_target().filter(|&new_target| new_target != call.callee().object()) {
        Some(new_target) => Object::from_constructor(vm, Kind::Ordinary, new_target, Intrinsic::ObjectPrototype)?,
        None if call.arg(0).is_nullish() => Object::new(vm),
        None => call.arg(0).to_object(vm)?,
    };
    Ok(object.into())
}

/// An object or `null`, as a prototype.
pub(crate) fn as_prototype(vm: &mut Vm, value: Value) -> Completion<Option<Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    Err(vm.type_error(&format!("Object prototype may only be an Object or null: {}", value.display(vm))))
}

/// <https://tc39.es/ecma262/#sec-object.create>
fn create(vm: &mut Vm, call: Call) -> Completion {
    let prototype = as_prototype(vm, call.arg(0))?;
    let object = match prototype {
        Some(_) => Object::create(vm, Kind::Ordinary, prototype)?,
        None => new_dictionary(vm)?,
    };
    if !call.arg(1).is_undefined() {
        define_all(vm, object, call.arg(1))?;
    }
    Ok(object.into())
}

/// An object with no prototype. Such objects have no size in common, so there is none to learn.
pub(crate) fn new_dictionary(vm: &mut Vm) -> Completion<Object> {
    const INLINE_CAPACITY: u8 = 4;
    let shape = glowplug_vm::for_builtins::Shape::root(vm, None, Kind::Ordinary, INLINE_CAPACITY)?;
    Ok(Object::with_shape(vm, shape))
}

/// <https://tc39.es/ecma262/#sec-object.defineproperty>
fn define_property(vm: &mut Vm, call: Call) -> Completion {
    let (object, key) = (object_for(vm, call, call.arg(0), "Object")?, call.arg(1).to_key(vm)?);
    let descriptor = Descriptor::from_value(vm, call.arg(2))?;
    object.define_or_throw(vm, key, &descriptor).map(|()| object.into())
}

fn define_properties(vm: &mut Vm, call: Call) -> Completion {
    let object = object_for(vm, call, call.arg(0), "Object")?;
    define_all(vm, object, call.arg(1)).map(|()| object.into())
}

/// <https://tc39.es/ecma262/#sec-objectdefineproperties>
fn define_all(vm: &mut Vm, object: Object, properties: Value) -> Completion<()> {
    let (mut definitions, mut kept_alive) = (Vec::new(), List::new());
    let properties = properties.to_object(vm)?;
    enumerable::for_each(vm, properties, true, |vm, key, value| {
        let descriptor = Descriptor::from_value(vm, value)?;
        definitions.push((key, descriptor));
        let functions = [descriptor.get, descriptor.set].map(|function| function.flatten().map(Value::from));
        let values = [Some(key.to_stored()), descriptor.value, functions[0], functions[1]];
        values.into_iter().flatten().try_for_each(|value| kept_alive.push(vm, value))
    })?;
    definitions.iter().try_for_each(|(key, descriptor)| object.define_or_throw(vm, *key, descriptor))?;
    std::hint::black_box(&kept_alive);
    Ok(())
}

pub(crate) fn describe_property(vm: &mut Vm, property: Option<Property>) -> Completion {
    property.map_or(Ok(Value::UNDEFINED), |property| Ok(property.to_descriptor(vm).to_object(vm)?.into()))
}

fn get_own_property_descriptor(vm: &mut Vm, call: Call) -> Completion {
    let (object, key) = (call.arg(0).to_object(vm)?, call.arg(1).to_key(vm)?);
    let property = object.get_own_property(vm, key)?;
    describe_property(vm, property)
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptors>
fn get_own_property_descriptors(vm: &mut Vm, call: Call) -> Completion {
    let object = call.arg(0).to_object(vm)?;
    let (keys, result) = (object.own_keys(vm)?, Object::new(vm));
    for index in 0..keys.len() {
        let key = PropertyKey::from_stored(keys.get(vm, index));
        if let Some(property) = object.get_own_property(vm, key)? {
            let descriptor = describe_property(vm, Some(property))?;
            result.create_data_property(vm, key, descriptor)?;
        }
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-getownpropertykeys>
pub(crate) fn own_keys(vm: &mut Vm, value: Value, is_wanted: fn(PropertyKey) -> bool) -> Completion {
    let (keys, result) = (value.to_object(vm)?.own_keys(vm)?, Object::new_array(vm));
    for index in 0..keys.len() {
        let key = PropertyKey::from_stored(keys.get(vm, index));
        if is_wanted(key) {
            vm.poll()?;
            let key = key.to_value(vm);
            result.push(vm, key)?;
        }
    }
    Ok(result.into())
}

fn has_own(vm: &mut Vm, call: Call) -> Completion {
    let (object, key) = (call.arg(0).to_object(vm)?, call.arg(1).to_key(vm)?);
    object.has_own_property(vm, key).map(Value::from)
}

pub(crate) fn prototype_of(vm: &mut Vm, value: Value) -> Completion {
    Ok(value.to_object(vm)?.get_prototype_of(vm)?.map_or(Value::NULL, Value::from))
}

/// <https://tc39.es/ecma262/#sec-object.setprototypeof>
fn set_prototype_of(vm: &mut Vm, call: Call) -> Completion {
    if call.arg(0).is_nullish() {
        return Err(called_on_nullish(vm, "Object.setPrototypeOf"));
    }
    let prototype = as_prototype(vm, call.arg(1))?;
    call.arg(0).as_object().map_or(Ok(()), |object| set_prototype_or_throw(vm, object, prototype))?;
    Ok(call.arg(0))
}

fn set_prototype_or_throw(vm: &mut Vm, object: Object, prototype: Option<Object>) -> Completion<()> {
    if object.set_prototype_of(vm, prototype)? {
        return Ok(());
    }
    Err(vm.type_error(&if object.is(vm, Kind::Proxy) {
        "'setPrototypeOf' on proxy: trap returned falsish".into()
    } else if object.has(vm, Object::NOT_EXTENSIBLE) {
        format!("{} is not extensible", Value::from(object).display(vm))
    } else if object.has(vm, Object::IMMUTABLE_PROTOTYPE) {
        "Immutable prototype object 'Object.prototype' cannot have their prototype set".into()
    } else {
        "Cyclic __proto__ value".into()
    }))
}

fn refuse_restriction(vm: &mut Vm, object: Object) -> glowplug_vm::for_builtins::Throw {
    vm.type_error(if object.is(vm, Kind::Proxy) {
        "'preventExtensions' on proxy: trap returned falsish"
    } else {
        "Cannot prevent extensions"
    })
}

fn prevent_extensions(vm: &mut Vm, call: Call) -> Completion {
    match call.arg(0).as_object() {
        Some(object) if !object.prevent_extensions(vm)? => Err(refuse_restriction(vm, object)),
        _ => Ok(call.arg(0)),
    }
}

fn restrict(vm: &mut Vm, value: Value, level: Integrity) -> Completion {
    if let Some(view) = View::typed_array(vm, value).filter(|view| level == Integrity::Frozen && view.len(vm) > 0) {
        view.0.prevent_extensions(vm)?;
        return Err(vm.type_error("Cannot freeze array buffer views with elements"));
    }
    match value.as_object() {
        Some(object) if !object.set_integrity(vm, level)? => Err(refuse_restriction(vm, object)),
        _ => Ok(value),
    }
}

fn is_extensible(vm: &mut Vm, call: Call) -> Completion {
    call.arg(0).as_object().map_or(Ok(false), |object| object.is_extensible(vm)).map(Value::from)
}

fn is_restricted(vm: &mut Vm, value: Value, level: Integrity) -> Completion {
    value.as_object().map_or(Ok(true), |object| object.has_integrity(vm, level)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.fromentries>
fn from_entries(vm: &mut Vm, call: Call) -> Completion {
    let object = Object::new(vm);
    for_each_entry(vm, call.arg(0), |vm, key, value| {
        let key = key.to_key(vm)?;
        object.create_data_property(vm, key, value)
    })?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.groupby>
fn group(vm: &mut Vm, call: Call) -> Completion {
    let groups = group_by(vm, call, "Object.groupBy", |vm, key| Ok(key.to_key(vm)?.to_stored()))?;
    let (result, mut cursor) = (new_dictionary(vm)?, groups.cursor());
    while let Some((key, members)) = cursor.next(vm) {
        result.create_data_property(vm, PropertyKey::from_stored(key), members)?;
    }
    Ok(result.into())
}
