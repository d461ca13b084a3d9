//! The methods that run an iterator to a result.

use super::adapters::check_limit;
use super::receiver_with;
use crate::arguments::callback;
use glowplug_vm::for_builtins::{Call, Completion, Object, Value, Vm};

/// The first value whose callback's result `stops` the search, after which the iterator is closed.
#[inline]
fn search(vm: &mut Vm, call: Call, stops: impl Fn(bool) -> bool) -> Completion<Option<Value>> {
    let ((mut source, function), mut count) = (receiver_with(vm, call, |vm| callback(vm, call.arg(0)))?, 0u64);
    while let Some(value) = source.step(vm)? {
        let result = function.call(vm, Value::UNDEFINED, &[value, count.into()]);
        if stops(result.map_err(|throw| source.close_after(vm, throw))?.to_boolean(vm)) {
            return source.close(vm).map(|()| Some(value));
        }
        count += 1;
    }
    Ok(None)
}

pub(super) fn for_each(vm: &mut Vm, call: Call) -> Completion {
    search(vm, call, |_| false).map(|_| Value::UNDEFINED)
}

pub(super) fn some(vm: &mut Vm, call: Call) -> Completion {
    Ok(search(vm, call, |result| result)?.is_some().into())
}

pub(super) fn every(vm: &mut Vm, call: Call) -> Completion {
    Ok(search(vm, call, |result| !result)?.is_none().into())
}

pub(super) fn find(vm: &mut Vm, call: Call) -> Completion {
    Ok(search(vm, call, |result| result)?.unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.includes>
pub(super) fn includes(vm: &mut Vm, call: Call) -> Completion {
    let (mut source, mut to_skip) = receiver_with(vm, call, |vm| match call.arg(1).as_number() {
        Some(count) if count.trunc() == count => check_limit(vm, count, call.arg(1)),
        None if call.arg(1).is_undefined() => Ok(0.0),
        _ => Err(vm.type_error(&format!("{} is not an integer", call.arg(1).describe(vm)))),
    })?;
    while let Some(value) = source.step(vm)? {
        if to_skip > 0.0 {
            to_skip -= 1.0;
        } else if value.same_value_zero(vm, call.arg(0)) {
            return source.close(vm).map(|()| Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.reduce>
pub(super) fn reduce(vm: &mut Vm, call: Call) -> Completion {
    let (source, function) = receiver_with(vm, call, |vm| callback(vm, call.arg(0)))?;
    let (mut total, mut count) = (call.args().get(1).copied(), 0u64);
    source.for_each(vm, |vm, value| {
        total =
            Some(total.map_or(Ok(value), |total| function.call(vm, Value::UNDEFINED, &[total, value, count.into()]))?);
        count += 1;
        Ok(())
    })?;
    total.ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))
}

pub(super) fn to_array(vm: &mut Vm, call: Call) -> Completion {
    let values = receiver_with(vm, call, |_| Ok(()))?.0.into_list(vm)?;
    Object::array_from_list(vm, &values).map(Value::from)
}
