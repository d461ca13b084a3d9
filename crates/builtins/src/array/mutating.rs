//! The methods that change an array in place.

use super::generic::{
    check_length, copy_elements, create_species, delete_at, find_at, has_plain_species, is_plain, make_plain,
    move_elements, set_at, set_length, set_or_delete_at, this_with_length,
};
use crate::arguments::{MAX_SAFE_INTEGER, clamped_end, clamped_index};
use glowplug_vm::for_builtins::{Call, Cell, Completion, Kind, Object, Value, Vm};
use std::collections::BTreeSet;

/// Moving this few elements is cheaper than moving the start of the store, which gives up its room.
const MOVED_DIRECTLY: u32 = 16;

#[inline(always)]
fn write_dense(vm: &mut Vm, array: Object, start: u32, items: &[Value]) {
    (start..).zip(items).for_each(|(index, &item)| array.set_dense(vm, index, item));
}

fn set_all(vm: &mut Vm, object: Object, start: u64, items: &[Value]) -> Completion<()> {
    (start..).zip(items).try_for_each(|(position, &item)| set_at(vm, object, position, item))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.push>
pub(super) fn push(vm: &mut Vm, call: Call) -> Completion {
    let ((array, length), items) = (this_with_length(vm, call)?, call.args());
    let end = length + items.len() as u64;
    if array.is_plain_array(vm) {
        array.reserve_dense(vm, end as u32)?;
        write_dense(vm, array, length as u32, items);
        array.write_array_length(vm, end as u32);
        return Ok(end.into());
    }
    if end > MAX_SAFE_INTEGER {
        return Err(vm.type_error(&format!(
            "Pushing {} elements on an array-like of length {length} is disallowed, as the total surpasses 2**53-1",
            items.len()
        )));
    }
    set_all(vm, array, length, items)?;
    set_length(vm, array, end).map(|()| end.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.pop>
pub(super) fn pop(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    if array.is_plain_array(vm) {
        let Some(last) = (length as u32).checked_sub(1) else { return Ok(Value::UNDEFINED) };
        let value = array.dense(vm, last).unwrap_or(Value::UNDEFINED);
        array.set_dense(vm, last, Value::HOLE);
        array.write_array_length(vm, last);
        return Ok(value);
    }
    let Some(last) = length.checked_sub(1) else { return set_length(vm, array, 0).map(|()| Value::UNDEFINED) };
    let value = array.get_at(vm, last)?;
    delete_at(vm, array, last)?;
    set_length(vm, array, last).map(|()| value)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.shift>
pub(super) fn shift(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    if make_plain(vm, array, length)? {
        let first = array.dense(vm, 0).unwrap_or(Value::UNDEFINED);
        return replace_dense(vm, array, 0, (length > 0).into(), &[]).map(|()| first);
    }
    let Some(last) = length.checked_sub(1) else { return set_length(vm, array, 0).map(|()| Value::UNDEFINED) };
    let first = array.get_at(vm, 0)?;
    move_elements(vm, array, 1, 0, last, false)?;
    delete_at(vm, array, last)?;
    set_length(vm, array, last).map(|()| first)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.unshift>
pub(super) fn unshift(vm: &mut Vm, call: Call) -> Completion {
    let ((array, length), items) = (this_with_length(vm, call)?, call.args());
    let new_length = check_length(vm, length + items.len() as u64)?;
    if make_plain(vm, array, length)? {
        return replace_dense(vm, array, 0, 0, items).map(|()| new_length.into());
    }
    if !items.is_empty() {
        move_elements(vm, array, 0, items.len() as u64, length, true)?;
    }
    set_all(vm, array, 0, items)?;
    set_length(vm, array, new_length).map(|()| new_length.into())
}

/// Replaces a range of a plain array, moving whichever side of it is the shorter.
#[inline(always)]
fn replace_dense(vm: &mut Vm, array: Object, start: u32, removed: u32, items: &[Value]) -> Completion<()> {
    let (length, added) = (array.array_length(vm), items.len() as u32);
    let (after, new_length) = (length - start - removed, length - removed + added);
    if added == removed {
    } else if after <= start + MOVED_DIRECTLY {
        array.reserve_dense(vm, new_length)?;
        array.copy_dense(vm, start + added, array, start + removed, after);
        array.clear_dense(vm, new_length, length);
    } else if added < removed {
        array.copy_dense(vm, removed - added, array, 0, start);
        array.drop_first_dense(vm, removed - added);
    } else {
        array.open_first_dense(vm, added - removed, length)?;
        array.copy_dense(vm, 0, array, added - removed, start);
    }
    write_dense(vm, array, start, items);
    array.write_array_length(vm, new_length);
    Ok(())
}

/// The start and the length of the range that `splice` and `toSpliced` remove.
#[inline]
pub(super) fn spliced_range(vm: &mut Vm, call: Call, length: u64) -> Completion<(u64, u64)> {
    let start = clamped_index(vm, call.arg(0), length)?;
    let removed = match call.args() {
        [] => 0,
        [_] => length,
        [_, count, ..] => count.to_length(vm)?,
    };
    Ok((start, removed.min(length - start)))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.splice>
pub(super) fn splice(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let ((start, removed), items) = (spliced_range(vm, call, length)?, call.rest(2));
    if make_plain(vm, array, length)? && has_plain_species(vm, array) {
        let result = array.slice_dense(vm, start as u32, removed as u32)?;
        return replace_dense(vm, array, start as u32, removed as u32, items).map(|()| result.into());
    }
    let added = items.len() as u64;
    let new_length = check_length(vm, length - removed + added)?;
    let result = create_species(vm, array, removed)?;
    copy_elements(vm, result, 0, array, start, removed)?;
    set_length(vm, result, removed)?;
    if added != removed {
        move_elements(vm, array, start + removed, start + added, length - start - removed, added > removed)?;
    }
    (new_length..length).rev().try_for_each(|position| delete_at(vm, array, position))?;
    set_all(vm, array, start, items)?;
    set_length(vm, array, new_length).map(|()| result.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.fill>
pub(super) fn fill(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let (start, end) = (clamped_index(vm, call.arg(1), length)?, clamped_end(vm, call.arg(2), length)?);
    // An array that was only given a length has no store for it yet.
    if array.is(vm, Kind::Array) && !array.has(vm, Object::ADDING_IS_UNUSUAL) && start <= array.capacity(vm).into() {
        array.reserve_dense(vm, end as u32)?;
    }
    if is_plain(vm, array, length) {
        (start..end).for_each(|index| array.set_dense(vm, index as u32, call.arg(0)));
    } else {
        (start..end).try_for_each(|position| set_at(vm, array, position, call.arg(0)))?;
    }
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.copywithin>
pub(super) fn copy_within(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let (to, from) = (clamped_index(vm, call.arg(0), length)?, clamped_index(vm, call.arg(1), length)?);
    let count = clamped_end(vm, call.arg(2), length)?.saturating_sub(from).min(length - to);
    if is_plain(vm, array, length) {
        array.copy_dense(vm, to as u32, array, from as u32, count as u32);
    } else {
        move_elements(vm, array, from, to, count, from < to && to < from + count)?;
    }
    Ok(array.into())
}

pub(super) fn reverse_dense(vm: &mut Vm, array: Object, length: u32) {
    for (lower, upper) in (0..length / 2).map(|lower| (lower, length - 1 - lower)) {
        let [first, second] = [lower, upper].map(|index| array.dense(vm, index).unwrap_or(Value::HOLE));
        array.set_dense(vm, lower, second);
        array.set_dense(vm, upper, first);
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reverse>
pub(super) fn reverse(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    if array.is_plain_array(vm) {
        reverse_dense(vm, array, length as u32);
        return Ok(array.into());
    }
    let few = array.few_indices_in(vm, 0..length).map(|indices| {
        let lowers = indices.into_iter().map(|index| u64::from(index).min(length - 1 - u64::from(index)));
        lowers.filter(|&lower| lower < length / 2).collect::<BTreeSet<u64>>()
    });
    let all = 0..if few.is_some() { 0 } else { length / 2 };
    for (lower, upper) in few.into_iter().flatten().chain(all).map(|lower| (lower, length - 1 - lower)) {
        let (first, second) = (find_at(vm, array, lower)?, find_at(vm, array, upper)?);
        if first.is_some() || second.is_some() {
            set_or_delete_at(vm, array, lower, second)?;
            set_or_delete_at(vm, array, upper, first)?;
        }
    }
    Ok(array.into())
}
