//! The methods that look for one element.

use super::generic::{find_at, is_dense, occupied, this_with_length};
use crate::arguments::{backward_search_end, clamped_index, relative_index};
use glowplug_vm::for_builtins::{Call, Completion, Object, Value, Vm};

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
fn find_dense(
    vm: &mut Vm,
    array: Object,
    mut positions: impl Iterator<Item = u64>,
    wanted: Value,
) -> Completion<Option<u64>> {
    Ok(if let Some(number) = wanted.as_number() {
        let elements = array.dense_bits(vm);
        positions.find(|&position| Value::from_bits(elements[position as usize]).as_number() == Some(number))
    } else if wanted.is_string() || wanted.as_bigint().is_some() {
        let text = wanted.as_string();
        let may_match = |vm: &Vm, found: Value| match text {
            Some(text) => found.as_string().is_some_and(|found| text.may_equal(vm, found)),
            None => true,
        };
        loop {
            let elements = array.dense_bits(vm);
            let next = positions.find(|&position| may_match(vm, Value::from_bits(elements[position as usize])));
            let Some(position) = next else { break };
            vm.poll()?;
            if array.dense(vm, position as u32).is_some_and(|found| wanted.strict_equals(vm, found)) {
                return Ok(Some(position));
            }
        }
        None
    } else {
        let elements = array.dense_bits(vm);
        positions.find(|&position| elements[position as usize] == wanted.bits())
    })
}

/// An object or a number has only a few forms, so this can compare many dense elements at once. Gives where to search from.
#[inline(always)]
fn skip_unequal(vm: &Vm, array: Object, start: u64, end: u64, wanted: Value) -> u64 {
    const AT_ONCE: usize = 16;
    let Some(elements) = array.dense_bits(vm).get(start as usize..end as usize) else { return start };
    let groups = elements.as_chunks::<AT_ONCE>().0.iter();
    let skipped = match wanted.as_number() {
        _ if wanted.is_object() => groups
            .take_while(|group| group.iter().fold(true, |all, &bits| all & (bits as u32 != wanted.payload())))
            .count(),
        // Zero has a third form, with its sign.
        Some(number) if number != 0.0 => {
            let fold = |bits: u64| bits as u32 ^ (bits >> 32) as u32;
            let [least, wide] = [Value::number(number), Value::double(number)].map(|form| fold(form.bits()));
            let differs = |&bits: &u64| (fold(bits) != least) & (fold(bits) != wide);
            groups.take_while(|group| group.iter().fold(true, |all, bits| all & differs(bits))).count()
        }
        _ => 0,
    };
    start + (AT_ONCE * skipped) as u64
}

fn find_anywhere(
    vm: &mut Vm,
    array: Object,
    positions: impl Iterator<Item = u64>,
    wanted: Value,
) -> Completion<Option<u64>> {
    for position in positions {
        vm.poll()?;
        if find_at(vm, array, position)?.is_some_and(|found| wanted.strict_equals(vm, found)) {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

/// The first position in `start..end` of an element that is strictly equal to `wanted`.
#[inline(always)]
fn find_first(vm: &mut Vm, array: Object, start: u64, end: u64, wanted: Value) -> Completion<Option<u64>> {
    if is_dense(vm, array, end) {
        return find_dense(vm, array, skip_unequal(vm, array, start, end, wanted)..end, wanted);
    }
    find_anywhere(vm, array, occupied(vm, array, start..end), wanted)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.indexof>
pub(super) fn index_of(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let start = if length == 0 { 0 } else { clamped_index(vm, call.arg(1), length)? };
    Ok(find_first(vm, array, start, length, call.arg(0))?.map_or(Value::int(-1), Value::from))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.lastindexof>
pub(super) fn last_index_of(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let end = if length == 0 { 0 } else { backward_search_end(vm, call, length)? };
    let found = if is_dense(vm, array, end) {
        find_dense(vm, array, (0..end).rev(), call.arg(0))?
    } else {
        find_anywhere(vm, array, occupied(vm, array, 0..end).rev(), call.arg(0))?
    };
    Ok(found.map_or(Value::int(-1), Value::from))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.includes>
pub(super) fn includes(vm: &mut Vm, call: Call) -> Completion {
    let ((array, length), wanted) = (this_with_length(vm, call)?, call.arg(0));
    let start = if length == 0 { 0 } else { clamped_index(vm, call.arg(1), length)? };
    if is_dense(vm, array, length) && !wanted.is_undefined() && !wanted.as_number().is_some_and(f64::is_nan) {
        return find_first(vm, array, start, length, wanted).map(|found| found.is_some().into());
    }
    // A hole counts as `undefined`, so the search for that ends at the first.
    let (mut all, mut few) = (start..length, occupied(vm, array, start..length));
    while let Some(position) = if wanted.is_undefined() { all.next() } else { few.next() } {
        vm.poll()?;
        if array.get_at(vm, position)?.same_value_zero(vm, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}
