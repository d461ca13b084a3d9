//! `for (… in …)`. Its state is four registers: the object, the keys, the next index, and a shape for as long as which
//! the object surely still has all of the keys.

use crate::Vm;
use crate::execution::{Completion, Frame};
use crate::memory::{Cell, Kind, List, Table, Values};
use crate::object::{Object, Shape};
use crate::value::{PropertyKey, Value};
use glowplug_bytecode::Reg;

pub(crate) fn open(vm: &mut Vm, frame: Frame, state: Reg, subject: Value) -> Completion<()> {
    let (mut object, mut keys, mut guard) = (Value::UNDEFINED, Values::EMPTY, Value::int(0));
    if !subject.is_nullish() {
        let target = subject.to_object(vm)?;
        let shape = target.shape(vm);
        object = target.into();
        if has_only_own_named_keys(vm, target)? {
            keys = shape.enumerable_names(vm)?;
            guard = if shape.allow_caching(vm, Shape::CACHED) { Value::cell(shape) } else { guard };
        } else {
            keys = collect_keys(vm, target)?;
        }
    }
    (0..)
        .zip([object, Value::cell(keys), Value::int(0), guard])
        .for_each(|(index, value)| frame.set(state.plus(index), value));
    Ok(())
}

fn has_only_own_named_keys(vm: &mut Vm, object: Object) -> Completion<bool> {
    let mut next = Some(object);
    while let Some(current) = next {
        let shape = current.shape(vm);
        if !current.has_no_elements(vm) || (current != object && shape.enumerable_names(vm)? != Values::EMPTY) {
            return Ok(false);
        }
        next = shape.prototype(vm);
    }
    Ok(true)
}

/// Each key is looked for on at most this many objects before its own.
const MAX_PASSED: u32 = 16;

/// <https://tc39.es/ecma262/#sec-enumerate-object-properties>, with the keys in their stored form.
fn collect_keys(vm: &mut Vm, object: Object) -> Completion<Values> {
    let (mut keys, mut passed) = (List::new(), List::new());
    // These keys hide those further up: a proxy's, since it is asked only once, and those far along a chain.
    let mut hidden: Option<Table> = None;
    let mut next = Some(object);
    while let Some(current) = next {
        vm.poll()?;
        let is_remembered = current.is(vm, Kind::Proxy) || passed.len() == MAX_PASSED;
        let has_nothing_to_list =
            !is_remembered && current.has_no_elements(vm) && current.shape(vm).enumerable_names(vm)? == Values::EMPTY;
        let own = if has_nothing_to_list { List::new() } else { current.own_keys(vm)? };
        for index in 0..own.len() {
            let key = PropertyKey(own.get(vm, index));
            if key.as_symbol().is_some() || is_hidden(vm, key, &passed, hidden)? {
                continue;
            }
            let Some(property) = current.get_own_property(vm, key)? else { continue };
            if property.attributes.enumerable() {
                keys.push(vm, key.0)?;
            }
            if is_remembered {
                hidden.get_or_insert_with(|| Table::new(vm, 0)).set(vm, key.0, Value::TRUE)?;
            }
        }
        if !is_remembered {
            passed.push(vm, current)?;
        }
        next = current.get_prototype_of(vm)?;
    }
    keys.into_values(vm)
}

fn is_hidden(vm: &mut Vm, key: PropertyKey, passed: &List, hidden: Option<Table>) -> Completion<bool> {
    for index in 0..passed.len() {
        if passed.get(vm, index).assume::<Object>().has_own_property(vm, key)? {
            return Ok(true);
        }
    }
    Ok(hidden.is_some_and(|table| table.contains(vm, key.0)))
}

/// The next key that the object still has.
pub(crate) fn next(vm: &mut Vm, frame: Frame, state: Reg) -> Completion<Option<Value>> {
    let (object, keys): (Object, Values) = (frame.get(state).assume(), frame.get(state.plus(1)).assume());
    for index in frame.get(state.plus(2)).payload()..keys.len(vm) {
        frame.set(state.plus(2), Value::int(index as i32 + 1));
        let key = PropertyKey(keys.get(vm, index));
        if object.shape(vm).offset() == frame.get(state.plus(3)).payload()
            || object.is(vm, Kind::Proxy)
            || object.has_key(vm, key)?
        {
            return Ok(Some(key.to_value(vm)));
        }
    }
    Ok(None)
}
