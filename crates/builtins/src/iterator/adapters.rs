//! The methods that make one iterator from others: each beside the step that it then takes.

use super::helper::{ARGUMENT, Helper, INNER, Operation, SOURCE};
use super::{flattenable, pass_over, receiver_with};
use crate::arguments::{MAX_SAFE_INTEGER, callback, choice, object_for};
use glowplug_vm::for_builtins::{Call, Completion, IteratorRecord, List, Object, Value, Values, Vm, symbol};

/// The argument is the callback, and the count how often it has been called.
fn with_callback(vm: &mut Vm, call: Call, operation: Operation) -> Completion {
    let (source, function) = receiver_with(vm, call, |vm| callback(vm, call.arg(0)))?;
    Helper::create(vm, operation, Some(source), function.into(), 0.0)
}

#[inline]
fn call_back(vm: &mut Vm, helper: Helper, value: Value) -> Completion {
    let count = helper.count(vm);
    helper.set_count(vm, count + 1.0);
    let result = helper.argument(vm).call(vm, Value::UNDEFINED, &[value, count.into()]);
    helper.closing_on_throw(vm, result)
}

pub(super) fn map(vm: &mut Vm, call: Call) -> Completion {
    with_callback(vm, call, Operation::Map)
}

pub(super) fn step_map(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    helper.pull(vm, SOURCE)?.map(|value| call_back(vm, helper, value)).transpose()
}

pub(super) fn filter(vm: &mut Vm, call: Call) -> Completion {
    with_callback(vm, call, Operation::Filter)
}

pub(super) fn step_filter(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    while let Some(value) = helper.pull(vm, SOURCE)? {
        if call_back(vm, helper, value)?.to_boolean(vm) {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

pub(super) fn flat_map(vm: &mut Vm, call: Call) -> Completion {
    with_callback(vm, call, Operation::FlatMap)
}

pub(super) fn step_flat_map(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    loop {
        let pulled = helper.pull(vm, INNER);
        if let Some(value) = helper.closing_on_throw(vm, pulled)? {
            return Ok(Some(value));
        }
        let Some(mapped) = step_map(vm, helper)? else { return Ok(None) };
        let inner = match mapped.as_object() {
            Some(_) => flattenable(vm, mapped),
            None => Err(vm.type_error("Iterator.prototype.flatMap called on non-object")),
        };
        let inner = helper.closing_on_throw(vm, inner)?;
        helper.set_record(vm, INNER, Some(inner));
    }
}

/// Refuses a number of elements that is negative, or finite and too large to count exactly.
pub(super) fn check_limit(vm: &mut Vm, limit: f64, shown: Value) -> Completion<f64> {
    if limit.is_nan() || limit < 0.0 {
        return Err(vm.range_error(&format!("{} must be positive", shown.display(vm))));
    }
    if limit.is_finite() && limit > MAX_SAFE_INTEGER as f64 {
        return Err(vm.range_error(&format!("{} is too large", shown.display(vm))));
    }
    Ok(limit)
}

/// The count is how many elements are left to take or to skip.
fn with_limit(vm: &mut Vm, call: Call, operation: Operation) -> Completion {
    let (source, limit) = receiver_with(vm, call, |vm| {
        let limit = call.arg(0).to_number(vm)?.trunc();
        check_limit(vm, limit, call.arg(0))
    })?;
    Helper::create(vm, operation, Some(source), Value::UNDEFINED, limit)
}

pub(super) fn take(vm: &mut Vm, call: Call) -> Completion {
    with_limit(vm, call, Operation::Take)
}

pub(super) fn step_take(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    if helper.count(vm) == 0.0 {
        return helper.close_iterators(vm).map(|()| None);
    }
    helper.set_count(vm, helper.count(vm) - 1.0);
    helper.pull(vm, SOURCE)
}

pub(super) fn skip(vm: &mut Vm, call: Call) -> Completion {
    with_limit(vm, call, Operation::Skip)
}

pub(super) fn step_skip(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    while let Some(source) = helper.record(vm, SOURCE).filter(|_| helper.count(vm) > 0.0) {
        helper.set_count(vm, helper.count(vm) - 1.0);
        if !pass_over(vm, source)? {
            return Ok(None);
        }
    }
    helper.pull(vm, SOURCE)
}

fn group_size(vm: &mut Vm, value: Value) -> Completion<f64> {
    match value.as_number().filter(|size| size.fract() == 0.0) {
        Some(size) if (1.0..=u32::MAX.into()).contains(&size) => Ok(size),
        Some(_) => Err(vm.range_error(&format!("Invalid size {}", value.display(vm)))),
        None => Err(vm.type_error(&format!("{} is not an integer", value.describe(vm)))),
    }
}

/// Appends the source's values to a new array until it has as many as the count, and says whether it does.
fn fill_group(vm: &mut Vm, helper: Helper, group: Object) -> Completion<bool> {
    while f64::from(group.array_length(vm)) < helper.count(vm) {
        let Some(value) = helper.pull(vm, SOURCE)? else { return Ok(false) };
        group.push(vm, value)?;
    }
    Ok(true)
}

pub(super) fn chunks(vm: &mut Vm, call: Call) -> Completion {
    let (source, size) = receiver_with(vm, call, |vm| group_size(vm, call.arg(0)))?;
    Helper::create(vm, Operation::Chunks, Some(source), Value::UNDEFINED, size)
}

pub(super) fn step_chunks(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    let chunk = Object::new_array(vm);
    fill_group(vm, helper, chunk)?;
    Ok((chunk.array_length(vm) > 0).then_some(chunk.into()))
}

/// The argument is at first whether a short window is allowed, and then the start of the next window.
pub(super) fn windows(vm: &mut Vm, call: Call) -> Completion {
    let (source, (size, allows_short)) = receiver_with(vm, call, |vm| {
        Ok((group_size(vm, call.arg(0))?, choice(vm, call.arg(1), &[("only-full", false), ("allow-partial", true)])?))
    })?;
    Helper::create(vm, Operation::Windows, Some(source), allows_short.into(), size)
}

pub(super) fn step_windows(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    let argument = helper.argument(vm);
    let window = argument.as_object().unwrap_or_else(|| Object::new_array(vm));
    let is_full = fill_group(vm, helper, window)?;
    let Some(overlap) = window.array_length(vm).checked_sub(1).filter(|_| is_full || argument == Value::TRUE) else {
        return Ok(None);
    };
    let next = window.slice_dense(vm, 1, overlap)?;
    helper.0.set_internal(vm, ARGUMENT, next);
    Ok(Some(window.into()))
}

/// <https://tc39.es/ecma262/#sec-iterator.concat>. The argument lists each iterable and its method, and the count is
/// the position of the next.
pub(super) fn concat(vm: &mut Vm, call: Call) -> Completion {
    let mut parts = List::new();
    for &item in call.args() {
        object_for(vm, call, item, "Iterator")?;
        let Some(method) = item.get_method(vm, symbol::iterator)? else {
            return Err(vm.type_error(&format!("{} is not iterable", item.display(vm))));
        };
        parts.push(vm, item)?;
        parts.push(vm, method)?;
    }
    let parts = parts.into_values(vm)?;
    Helper::create(vm, Operation::Concat, None, Value::cell(parts), 0.0)
}

pub(super) fn step_concat(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    let parts: Values = helper.argument(vm).assume();
    loop {
        let (value, position) = (helper.pull(vm, INNER)?, helper.count(vm) as u32);
        if value.is_some() || position == parts.len(vm) {
            return Ok(value);
        }
        helper.set_count(vm, (position + 2).into());
        let inner = IteratorRecord::from_method(vm, parts.get(vm, position), parts.get(vm, position + 1).assume())?;
        helper.set_record(vm, INNER, Some(inner));
    }
}
