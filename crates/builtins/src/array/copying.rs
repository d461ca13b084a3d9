//! The methods that make a new array, and call nothing back.

use super::generic::{
    Walk, check_length, copy_elements, create, create_at, create_species, find_at, has_plain_species, is_dense,
    set_length, this_with_length,
};
use super::mutating::{reverse_dense, spliced_range};
use crate::arguments::{called_on_nullish, clamped_end, clamped_index, relative_index};
use glowplug_vm::for_builtins::{Call, Cell, Completion, Kind, Object, Value, Vm, symbol};

/// <https://tc39.es/ecma262/#sec-array.prototype.slice>
pub(super) fn slice(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let (start, end) = (clamped_index(vm, call.arg(0), length)?, clamped_end(vm, call.arg(1), length)?);
    let count = end.saturating_sub(start);
    if is_dense(vm, array, end) && has_plain_species(vm, array) {
        return array.slice_dense(vm, start as u32, count as u32).map(Value::from);
    }
    let result = create_species(vm, array, count)?;
    copy_elements(vm, result, 0, array, start, count)?;
    set_length(vm, result, count).map(|()| result.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.concat>
pub(super) fn concat(vm: &mut Vm, call: Call) -> Completion {
    if call.this().is_nullish() {
        return Err(called_on_nullish(vm, "Array.prototype.concat"));
    }
    let first = call.this().to_object(vm)?;
    let items = || std::iter::once(first.into()).chain(call.args().iter().copied());
    // While this holds, no script has seen the result, and its length is `end`.
    let mut is_fresh = has_plain_species(vm, first);
    let result = if is_fresh { Object::new_array(vm) } else { create_species(vm, first, 0)? };
    if is_fresh {
        let room = |item: Value| {
            item.as_kind(vm, Kind::Array).map_or(1, |array| array.array_length(vm).min(array.capacity(vm)))
        };
        let expected = items().map(room).fold(0, u32::saturating_add);
        result.reserve_dense(vm, expected)?;
    }
    let mut end = 0;
    for item in items() {
        let Some(source) = spreadable(vm, item)? else {
            check_length(vm, end + 1)?;
            create_at(vm, result, end, item)?;
            end += 1;
            continue;
        };
        let count = source.length(vm)?;
        let new_end = check_length(vm, end + count)?;
        is_fresh = is_fresh && is_dense(vm, source, count) && new_end <= result.capacity(vm).into();
        if is_fresh {
            result.copy_dense(vm, end as u32, source, 0, count as u32);
            result.write_array_length(vm, new_end as u32);
        } else {
            copy_elements(vm, result, end, source, 0, count)?;
        }
        end = new_end;
    }
    if !is_fresh {
        set_length(vm, result, end)?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
#[inline]
fn spreadable(vm: &mut Vm, item: Value) -> Completion<Option<Object>> {
    let Some(object) = item.as_object() else { return Ok(None) };
    let spreads = match object.get(vm, symbol::isConcatSpreadable)? {
        Value::UNDEFINED => object.is_array(vm)?,
        wish => wish.to_boolean(vm),
    };
    Ok(spreads.then_some(object))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flat>
pub(super) fn flat(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let depth = if call.arg(0).is_undefined() { 1 } else { call.arg(0).to_length(vm)? };
    let result = create_species(vm, array, 0)?;
    flatten_elements(vm, result, 0, array, length, depth).map(|_| result.into())
}

/// <https://tc39.es/ecma262/#sec-flattenintoarray>. Gives the new end of `target`.
fn flatten_elements(
    vm: &mut Vm,
    target: Object,
    mut end: u64,
    source: Object,
    length: u64,
    depth: u64,
) -> Completion<u64> {
    vm.check_stack()?;
    let mut walk = Walk::new(length);
    while let Some(position) = walk.next(vm, source) {
        if let Some(element) = find_at(vm, source, position)? {
            if (depth > 0 && element.is_object()) || target == source || target.has(vm, Object::EXOTIC_ELEMENTS) {
                walk.forget_gaps();
            }
            end = flatten_value(vm, target, end, element, depth)?;
        }
    }
    Ok(end)
}

#[inline]
pub(super) fn flatten_value(vm: &mut Vm, target: Object, end: u64, value: Value, depth: u64) -> Completion<u64> {
    if let Some(inner) = value.as_object().filter(|_| depth > 0)
        && inner.is_array(vm)?
    {
        let length = inner.length(vm)?;
        return flatten_elements(vm, target, end, inner, length, depth - 1);
    }
    create_at(vm, target, end, value).map(|()| end + 1)
}

/// A plain array with no holes.
#[inline]
fn tabulate(vm: &mut Vm, length: u64, element: impl Fn(&mut Vm, u64) -> Completion) -> Completion {
    let result = create(vm, length)?;
    for position in 0..length {
        vm.poll()?;
        let value = element(vm, position)?;
        create_at(vm, result, position, value)?;
    }
    Ok(result.into())
}

/// Whether the dense store has every element below `length`, so that they can be copied in bulk.
fn is_packed(vm: &Vm, array: Object, length: u64) -> bool {
    length > 0 && is_dense(vm, array, length) && !array.dense_bits(vm)[..length as usize].contains(&Value::HOLE.bits())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.toreversed>
pub(super) fn to_reversed(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    if is_packed(vm, array, length) {
        let copy = array.slice_dense(vm, 0, length as u32)?;
        reverse_dense(vm, copy, length as u32);
        return Ok(copy.into());
    }
    tabulate(vm, length, |vm, position| array.get_at(vm, length - 1 - position))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tospliced>
pub(super) fn to_spliced(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let ((start, removed), items) = (spliced_range(vm, call, length)?, call.rest(2));
    let added = items.len() as u64;
    let new_length = check_length(vm, length - removed + added)?;
    if let Ok(total) = u32::try_from(new_length)
        && is_packed(vm, array, length)
    {
        let result = Object::new_array(vm);
        result.reserve_dense(vm, total)?;
        let [start, source_rest, target_rest] = [start, start + removed, start + added].map(|index| index as u32);
        result.copy_dense(vm, 0, array, 0, start);
        (start..).zip(items).for_each(|(index, &item)| result.set_dense(vm, index, item));
        result.copy_dense(vm, target_rest, array, source_rest, total - target_rest);
        result.write_array_length(vm, total);
        return Ok(result.into());
    }
    tabulate(vm, new_length, |vm, position| match position.checked_sub(start) {
        None => array.get_at(vm, position),
        Some(offset) if offset < added => Ok(items[offset as usize]),
        Some(_) => array.get_at(vm, position - added + removed),
    })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.with>
pub(super) fn with(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = this_with_length(vm, call)?;
    let index = call.arg(0).to_integer_or_infinity(vm)?;
    let Some(replaced) = relative_index(index, length).filter(|&index| index < length) else {
        return Err(vm.range_error(&format!("Invalid index : {}", Value::from(index).display(vm))));
    };
    if is_packed(vm, array, length) {
        let copy = array.slice_dense(vm, 0, length as u32)?;
        copy.set_dense(vm, replaced as u32, call.arg(1));
        return Ok(copy.into());
    }
    tabulate(vm, length, |vm, position| if position == replaced { Ok(call.arg(1)) } else { array.get_at(vm, position) })
}
