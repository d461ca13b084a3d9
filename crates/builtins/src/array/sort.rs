//! A stable sort. <https://tc39.es/ecma262/#sec-sortindexedproperties>
//!
//! It only ever asks whether a later element goes before an earlier one, and sorts short runs by binary insertion.
//! V8 does both too, so a careless comparator, such as one that returns a Boolean, gives the same order there.

use super::generic::{create, delete_at, find_at, is_plain, occupied, set_at, this_with_length};
use crate::arguments::comparator;
use glowplug_vm::for_builtins::{Call, Completion, Flat, List, Object, Units, Value, Vm};
use smallvec::SmallVec;

/// Runs shorter than this are sorted by insertion.
const SHORT: usize = 64;

/// Sorts `items`, which hold no reference that the collector cannot see elsewhere.
#[inline]
fn merge_sort<T: Copy>(items: &mut [T], mut precedes: impl FnMut(T, T) -> Completion<bool>) -> Completion<()> {
    if items.len() < SHORT {
        return insertion_sort(items, &mut precedes);
    }
    sort_halves(items, &mut Vec::new(), &mut precedes)
}

fn sort_halves<T: Copy>(
    items: &mut [T],
    spare: &mut Vec<T>,
    precedes: &mut impl FnMut(T, T) -> Completion<bool>,
) -> Completion<()> {
    if items.len() < SHORT / 4 {
        return insertion_sort(items, precedes);
    }
    let middle = items.len() / 2;
    sort_halves(&mut items[..middle], spare, precedes)?;
    sort_halves(&mut items[middle..], spare, precedes)?;
    if !precedes(items[middle], items[middle - 1])? {
        return Ok(());
    }
    if precedes(items[items.len() - 1], items[0])? {
        items.rotate_left(middle);
        return Ok(());
    }
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle && right < items.len() {
        let (earlier, later) = (spare[left], items[right]);
        let takes_later = precedes(later, earlier)?;
        items[left + right - middle] = if takes_later { later } else { earlier };
        right += usize::from(takes_later);
        left += usize::from(!takes_later);
    }
    items[left + right - middle..right].copy_from_slice(&spare[left..]);
    Ok(())
}

fn insertion_sort<T: Copy>(items: &mut [T], precedes: &mut impl FnMut(T, T) -> Completion<bool>) -> Completion<()> {
    let [first, second, ..] = *items else { return Ok(()) };
    let (descends, mut sorted) = (precedes(second, first)?, 2);
    while sorted < items.len() && precedes(items[sorted], items[sorted - 1])? == descends {
        sorted += 1;
    }
    if descends {
        items[..sorted].reverse();
    }
    for next in sorted..items.len() {
        let (item, mut low, mut high) = (items[next], 0, next);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if precedes(item, items[middle])? { (low, middle) } else { (middle + 1, high) };
        }
        items.copy_within(low..next, low + 1);
        items[low] = item;
    }
    Ok(())
}

/// Sorts values of which none is `undefined`.
pub(crate) fn sort_with(vm: &mut Vm, values: &List, compare: Object) -> Completion<()> {
    let mut items: SmallVec<[Value; SHORT]> = (0..values.len()).map(|index| values.get(vm, index)).collect();
    merge_sort(&mut items, |later, earlier| {
        Ok(compare.call(vm, Value::UNDEFINED, &[later, earlier])?.to_number(vm)? < 0.0)
    })?;
    (0..).zip(items).for_each(|(index, item)| values.set(vm, index, item));
    Ok(())
}

/// A text's first eight units as bytes. Where two of these differ, their texts are in the same order.
fn prefix(units: Units) -> u64 {
    let mut bytes = [0; 8];
    for (index, unit) in units.iter().take(8).enumerate() {
        if unit >= 255 {
            bytes[index..].fill(255);
            break;
        }
        bytes[index] = unit as u8;
    }
    u64::from_be_bytes(bytes)
}

fn sort_as_text(vm: &mut Vm, values: &mut List) -> Completion<()> {
    let mut texts = List::with_capacity(vm, values.len())?;
    let mut items = SmallVec::<[(u64, Flat, u32); SHORT]>::with_capacity(values.len() as usize);
    for index in 0..values.len() {
        vm.poll()?;
        let text = values.get(vm, index).to_flat(vm)?;
        texts.push(vm, text)?;
        items.push((prefix(text.units(vm)), text, index));
    }
    merge_sort(&mut items, |later, earlier| {
        vm.poll()?;
        Ok(later.0.cmp(&earlier.0).then_with(|| later.1.units(vm).compare(earlier.1.units(vm))).is_lt())
    })?;
    (0..).zip(items).for_each(|(to, (_, _, from))| texts.set(vm, to, values.get(vm, from)));
    *values = texts;
    Ok(())
}

/// The elements that `read` finds, in order, with those that are `undefined` last.
#[inline]
fn sorted_elements(
    vm: &mut Vm,
    (array, length): (Object, u64),
    positions: impl Iterator<Item = u64>,
    compare: Option<Object>,
    read: impl Fn(&mut Vm, u64) -> Completion<Option<Value>>,
) -> Completion<List> {
    let (mut values, mut undefined) = (List::with_capacity(vm, length.min(array.capacity(vm).into()) as u32)?, 0u64);
    for position in positions {
        match read(vm, position)? {
            Some(Value::UNDEFINED) => undefined += 1,
            Some(value) => values.push(vm, value)?,
            None => {}
        }
    }
    match compare {
        _ if values.len() < 2 => {}
        Some(compare) => sort_with(vm, &values, compare)?,
        None => sort_as_text(vm, &mut values)?,
    }
    (0..undefined).try_for_each(|_| values.push(vm, Value::UNDEFINED))?;
    Ok(values)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.sort>
pub(super) fn sort(vm: &mut Vm, call: Call) -> Completion {
    let compare = comparator(vm, call.arg(0))?;
    let (array, length) = this_with_length(vm, call)?;
    if length < 2 && is_plain(vm, array, length) {
        return Ok(array.into());
    }
    let values = sorted_elements(vm, (array, length), occupied(vm, array, 0..length), compare, |vm, position| {
        find_at(vm, array, position)
    })?;
    (0..values.len()).try_for_each(|index| set_at(vm, array, index.into(), values.get(vm, index)))?;
    occupied(vm, array, values.len().into()..length).try_for_each(|position| delete_at(vm, array, position))?;
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tosorted>
pub(super) fn to_sorted(vm: &mut Vm, call: Call) -> Completion {
    let compare = comparator(vm, call.arg(0))?;
    let (array, length) = this_with_length(vm, call)?;
    if length > u32::MAX.into() {
        return create(vm, length).map(Value::from);
    }
    let values = sorted_elements(vm, (array, length), 0..length, compare, |vm, position| {
        vm.poll()?;
        array.get_at(vm, position).map(Some)
    })?;
    Object::array_from_list(vm, &values).map(Value::from)
}
