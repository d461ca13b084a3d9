//! The functions of `Object` that list own properties, which a shape can usually do for them.

use super::own_keys;
use glowplug_vm::for_builtins::{Call, Cell, Completion, JsString, Kind, List, Object, PropertyKey, Shape, Value, Vm};

/// The value of an own property, if it is enumerable.
fn enumerable_value(vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Value>> {
    match object.get_own_property(vm, key)?.filter(|property| property.attributes.enumerable()) {
        Some(_) if object.has(vm, Object::EXOTIC_ELEMENTS) => object.get(vm, key).map(Some),
        property => property.map(|property| property.get(vm, object.into())).transpose(),
    }
}

/// <https://tc39.es/ecma262/#sec-enumerableownproperties>
#[inline]
pub(crate) fn for_each(
    vm: &mut Vm,
    object: Object,
    with_symbols: bool,
    mut visit: impl FnMut(&mut Vm, PropertyKey, Value) -> Completion<()>,
) -> Completion<()> {
    object.materialize(vm)?;
    let shape = object.shape(vm);
    let shape_lists_all = object.has_no_elements(vm) && !shape.has(vm, Shape::IRREGULAR);
    let keys = if shape_lists_all {
        let names = shape.enumerable_names(vm)?;
        List::from_values(vm, names)
    } else {
        object.own_keys(vm)?
    };
    let slots_follow_keys = shape_lists_all && !shape.is_owned(vm);
    for index in 0..keys.len() {
        let key = PropertyKey::from_stored(keys.get(vm, index));
        if slots_follow_keys && object.shape(vm) == shape {
            visit(vm, key, object.slot(vm, index))?;
        } else if (with_symbols || key.as_symbol().is_none())
            && let Some(value) = enumerable_value(vm, object, key)?
        {
            vm.poll()?;
            visit(vm, key, value)?;
        }
    }
    Ok(())
}

/// Whether the object's named properties are all in its shape, enumerable and keyed by strings.
fn is_regular(vm: &Vm, object: Object) -> bool {
    object.is(vm, Kind::Ordinary) && !object.shape(vm).has(vm, Shape::IRREGULAR)
}

pub(super) fn own_names(vm: &mut Vm, call: Call) -> Completion {
    match call.arg(0).as_object() {
        Some(object) if is_regular(vm, object) && !object.has(vm, Object::SPARSE) => keys(vm, call),
        _ => own_keys(vm, call.arg(0), |key| key.as_symbol().is_none()),
    }
}

pub(super) fn own_symbols(vm: &mut Vm, call: Call) -> Completion {
    match call.arg(0).as_object() {
        Some(object) if !object.has(vm, Object::EXOTIC_ELEMENTS) && !object.shape(vm).has(vm, Shape::IRREGULAR) => {
            Ok(Object::new_array(vm).into())
        }
        _ => own_keys(vm, call.arg(0), |key| key.as_symbol().is_some()),
    }
}

/// <https://tc39.es/ecma262/#sec-object.keys>
pub(super) fn keys(vm: &mut Vm, call: Call) -> Completion {
    let object = call.arg(0).to_object(vm)?;
    if object.has(vm, Object::HOLES_ARE_UNUSUAL) {
        return keys_in_full(vm, object);
    }
    let names = object.shape(vm).enumerable_names(vm)?;
    if object.has_no_elements(vm) {
        return Ok(Object::array_from_list(vm, &List::from_values(vm, names))?.into());
    }
    let (result, count) =
        (Object::new_array(vm), object.dense_bits(vm).iter().filter(|&&bits| bits != Value::HOLE.bits()).count());
    result.reserve_dense(vm, count as u32 + names.len(vm))?;
    for index in 0..object.capacity(vm) {
        if object.dense(vm, index).is_some() {
            vm.poll()?;
            let key = JsString::from_integer(vm, index.into());
            result.push(vm, key)?;
        }
    }
    (0..names.len(vm)).try_for_each(|index| result.push(vm, names.get(vm, index)))?;
    Ok(result.into())
}

fn keys_in_full(vm: &mut Vm, object: Object) -> Completion {
    let (keys, result) = (object.own_keys(vm)?, Object::new_array(vm));
    result.reserve_dense(vm, keys.len())?;
    for index in 0..keys.len() {
        vm.poll()?;
        let key = PropertyKey::from_stored(keys.get(vm, index));
        if key.as_symbol().is_none() && object.get_own_property(vm, key)?.is_some_and(|own| own.attributes.enumerable())
        {
            let key = key.to_value(vm);
            result.push(vm, key)?;
        }
    }
    Ok(result.into())
}

#[inline]
fn collect(vm: &mut Vm, call: Call, item: impl Fn(&mut Vm, PropertyKey, Value) -> Completion) -> Completion {
    let (object, result) = (call.arg(0).to_object(vm)?, Object::new_array(vm));
    result.reserve_dense(vm, object.shape(vm).count(vm))?;
    for_each(vm, object, false, |vm, key, value| {
        let item = item(vm, key, value)?;
        result.push(vm, item)
    })?;
    Ok(result.into())
}

pub(super) fn values(vm: &mut Vm, call: Call) -> Completion {
    collect(vm, call, |_, _, value| Ok(value))
}

pub(super) fn entries(vm: &mut Vm, call: Call) -> Completion {
    collect(vm, call, |vm, key, value| {
        let key = key.to_value(vm);
        Object::array_of(vm, &[key, value]).map(Value::from)
    })
}

/// <https://tc39.es/ecma262/#sec-object.assign>
pub(super) fn assign(vm: &mut Vm, call: Call) -> Completion {
    let target = call.arg(0).to_object(vm)?;
    for source in call.rest(1).iter().filter(|source| source.is_object() || source.is_string()) {
        let source = source.to_object(vm)?;
        for_each(vm, source, true, |vm, key, value| target.set(vm, key, value))?;
    }
    Ok(target.into())
}
