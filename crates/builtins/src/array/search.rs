//! The methods that look for one element.

use super::generic::{find_at, is_dense, this_with_length};
use crate::arguments::{backward_search_end, clamped_index, relative_index};
use glowplug_vm::{Call, Completion, Object, Value, Vm};

/// <https://tc39.es/ecma262/#sec-array.prototype.at>
pub(super) fn at(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    match relative_index(call.arg(0).to_integer_or_infinity(vm)?, length) {
        Some(index) if index < length => array.get_at(vm, index),
        _ => Ok(Value::UNDEFINED),
    }
}

/// The first of these dense elements that is strictly equal to `wanted`. Each type has a loop of its own.
#[inline(always)]
fn find_dense(vm: &mut Vm, array: Object, mut positions: impl Iterator<Item = u64>, wanted: Value) -> Option<u64> {
    if let Some(number) = wanted.as_number() {
        let elements = array.dense_bits(vm);
        positions.find(|&position| Value::from_bits(elements[position as usize]).as_number() == Some(number))
    } else if wanted.is_string() || wanted.as_bigint().is_some() {
        positions
            .find(|&position| array.dense(vm, position as u32).is_some_and(|found| wanted.strict_equals(vm, found)))
    } else {
        let elements = array.dense_bits(vm);
        positions.find(|&position| elements[position as usize] == wanted.bits())
    }
}

/// `positions` are all below `end`.
#[inline(always)]
fn position_of(
    vm: &mut Vm,
    array: Object,
    positions: impl Iterator<Item = u64>,
    end: u64,
    wanted: Value,
) -> Completion {
    if is_dense(vm, array, end) {
        return Ok(find_dense(vm, array, positions, wanted).map_or(Value::int(-1), Value::from));
    }
    for position in positions {
        if find_at(vm, array, position)?.is_some_and(|found| wanted.strict_equals(vm, found)) {
            return Ok(position.into());
        }
    }
    Ok(Value::int(-1))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.indexof>
pub(super) fn index_of(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let start = if length == 0 { 0 } else { clamped_index(vm, call.arg(1), length)? };
    position_of(vm, array, start..length, length, call.arg(0))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.lastindexof>
pub(super) fn last_index_of(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let end = if length == 0 { 0 } else { backward_search_end(vm, call, length)? };
    position_of(vm, array, (0..end).rev(), end, call.arg(0))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.includes>
pub(super) fn includes(vm: &mut Vm, call: Call) -> Completion {
    let ((array, length), wanted) = (this_with_length(vm, call)?, call.arg(0));
    let start = if length == 0 { 0 } else { clamped_index(vm, call.arg(1), length)? };
    if is_dense(vm, array, length) && !wanted.is_undefined() && !wanted.as_number().is_some_and(f64::is_nan) {
        return Ok(find_dense(vm, array, start..length, wanted).is_some().into());
    }
    for position in start..length {
        vm.poll()?;
        if array.get_at(vm, position)?.same_value_zero(vm, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}
