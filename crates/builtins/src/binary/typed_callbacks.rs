//! The methods of typed arrays that call back, sorting among them.

use super::typed_array::{copy_view, create_species, duplicate, element, this_with_length};
use super::typed_methods::{ALL_ELEMENTS, with_words};
use crate::arguments::{callback, comparator};
use crate::array::sort::sort_with;
use glowplug_vm::for_builtins::{Call, Cell, Completion, Kind, List, Native, Object, Value, View, Vm};

pub(super) static METHODS: [Native; 13] = [
    Native::method("every", 1, |vm, call| Ok(search(vm, call, FORWARD, Some(false))?.is_none().into())),
    Native::method("some", 1, |vm, call| Ok(search(vm, call, FORWARD, Some(true))?.is_some().into())),
    Native::method("forEach", 1, |vm, call| search(vm, call, FORWARD, None).map(|_| Value::UNDEFINED)),
    Native::method("find", 1, |vm, call| find(vm, call, FORWARD)),
    Native::method("findIndex", 1, |vm, call| find_index(vm, call, FORWARD)),
    Native::method("findLast", 1, |vm, call| find(vm, call, BACKWARD)),
    Native::method("findLastIndex", 1, |vm, call| find_index(vm, call, BACKWARD)),
    Native::method("filter", 1, filter),
    Native::method("map", 1, map),
    Native::method("reduce", 1, |vm, call| reduce(vm, call, FORWARD)),
    Native::method("reduceRight", 1, |vm, call| reduce(vm, call, BACKWARD)),
    Native::method("sort", 1, |vm, call| sort(vm, call, |_, view| Ok(view))),
    Native::method("toSorted", 1, |vm, call| sort(vm, call, duplicate)),
];

/// Gives the index to visit at a step, for a length.
type Direction = fn(u64, u64) -> u64;
const FORWARD: Direction = |step, _| step;
const BACKWARD: Direction = |step, length| length - 1 - step;

/// The receiver, its length and the callback.
fn begin(vm: &mut Vm, call: Call) -> Completion<(View, u64, Object)> {
    let (view, length) = this_with_length(vm, call)?;
    Ok((view, length, callback(vm, call.arg(0))?))
}

/// An element, and what the callback makes of it.
#[inline]
fn visit(vm: &mut Vm, call: Call, view: View, function: Object, index: u64) -> Completion<(Value, Value)> {
    let value = element(vm, view, index);
    Ok((value, function.call(vm, call.arg(1), &[value, index.into(), call.this()])?))
}

/// The first index and element for which the callback's answer is `stop`.
fn search(vm: &mut Vm, call: Call, direction: Direction, stop: Option<bool>) -> Completion<Option<(u64, Value)>> {
    let (view, length, function) = begin(vm, call)?;
    for index in (0..length).map(|step| direction(step, length)) {
        let (value, answer) = visit(vm, call, view, function, index)?;
        if Some(answer.to_boolean(vm)) == stop {
            return Ok(Some((index, value)));
        }
    }
    Ok(None)
}

fn find(vm: &mut Vm, call: Call, direction: Direction) -> Completion {
    Ok(search(vm, call, direction, Some(true))?.map_or(Value::UNDEFINED, |(_, value)| value))
}

fn find_index(vm: &mut Vm, call: Call, direction: Direction) -> Completion {
    Ok(search(vm, call, direction, Some(true))?.map_or(Value::int(-1), |(index, _)| index.into()))
}

fn set_all(vm: &mut Vm, view: View, values: &List) -> Completion {
    (0..values.len()).try_for_each(|index| view.set(vm, index.into(), values.get(vm, index)))?;
    Ok(view.0.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.filter>
fn filter(vm: &mut Vm, call: Call) -> Completion {
    let ((view, length, function), mut kept) = (begin(vm, call)?, List::new());
    for index in 0..length {
        let (value, answer) = visit(vm, call, view, function, index)?;
        if answer.to_boolean(vm) {
            kept.push(vm, value)?;
        }
    }
    let result = create_species(vm, call, view, &[kept.len().into()])?;
    set_all(vm, result, &kept)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.map>
fn map(vm: &mut Vm, call: Call) -> Completion {
    let (view, length, function) = begin(vm, call)?;
    let result = create_species(vm, call, view, &[length.into()])?;
    for index in 0..length {
        let (_, mapped) = visit(vm, call, view, function, index)?;
        result.set(vm, index, mapped)?;
    }
    Ok(result.0.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.reduce>
fn reduce(vm: &mut Vm, call: Call, direction: Direction) -> Completion {
    let ((view, length, function), mut total) = (begin(vm, call)?, call.args().get(1).copied());
    for index in (0..length).map(|step| direction(step, length)) {
        let value = element(vm, view, index);
        let combine = |total| function.call(vm, Value::UNDEFINED, &[total, value, index.into(), call.this()]);
        total = Some(total.map_or(Ok(value), combine)?);
    }
    total.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.sort>, of what `choose` makes of the receiver.
fn sort(vm: &mut Vm, call: Call, choose: fn(&mut Vm, View) -> Completion<View>) -> Completion {
    let compare = comparator(vm, call.arg(0))?;
    let (view, length) = this_with_length(vm, call)?;
    let view = choose(vm, view)?;
    let Some(compare) = compare else {
        sort_numerically(vm, view)?;
        return Ok(view.0.into());
    };
    let mut values = List::new();
    for index in 0..length {
        let value = element(vm, view, index);
        values.push(vm, value)?;
    }
    sort_with(vm, &values, compare)?;
    set_all(vm, view, &values)
}

/// Sorts the bits by a key whose unsigned order is the elements' own: -0 before 0, and NaN last.
fn sort_numerically(vm: &mut Vm, view: View) -> Completion<()> {
    // Other threads must not see the keys.
    if view.span(vm).is_shared {
        let copy = duplicate(vm, view)?;
        return sort_numerically(vm, copy).and_then(|()| copy_view(vm, view, 0, copy));
    }
    let kind = view.0.kind(vm);
    let infinity = match kind {
        Kind::Float16Array => Some(0x7c00),
        Kind::Float32Array => Some(f32::INFINITY.to_bits().into()),
        Kind::Float64Array => Some(f64::INFINITY.to_bits()),
        _ => None,
    };
    let is_signed = matches!(kind, Kind::Int8Array | Kind::Int16Array | Kind::Int32Array | Kind::BigInt64Array);
    with_words!(vm, view, ALL_ELEMENTS, |words: Word| {
        const SIGN: Word = 1 << (Word::BITS - 1);
        let flipped = if is_signed { SIGN } else { 0 };
        words.iter_mut().for_each(|word| {
            *word = match infinity {
                Some(infinity) if *word & !SIGN > infinity as Word => *word | SIGN,
                Some(_) if *word & SIGN != 0 => !*word,
                Some(_) => *word | SIGN,
                None => *word ^ flipped,
            };
        });
    });
    let outcome = sort_words(vm, view);
    with_words!(vm, view, ALL_ELEMENTS, |words: Word| {
        const SIGN: Word = 1 << (Word::BITS - 1);
        let flipped = if is_signed { SIGN } else { 0 };
        words.iter_mut().for_each(|key| {
            *key = match infinity {
                Some(_) if *key & SIGN == 0 => !*key,
                Some(_) => *key & !SIGN,
                None => *key ^ flipped,
            };
        });
    });
    outcome
}

/// The standard library's sort cannot be interrupted, so it gets a long array in pieces.
fn sort_words(vm: &mut Vm, view: View) -> Completion<()> {
    const PIECE: usize = 1 << 18;
    let (mut later, mut next) = (Vec::new(), Some(0..view.len(vm) as usize));
    while let Some(range) = next.take().or_else(|| later.pop()) {
        vm.poll()?;
        if range.len() <= PIECE {
            with_words!(vm, view, range, |words: Word| words.sort_unstable());
            continue;
        }
        let half = range.len() / 2;
        with_words!(vm, view, range.clone(), |words: Word| _ = words.select_nth_unstable(half));
        later.extend([range.start..range.start + half, range.start + half..range.end]);
    }
    Ok(())
}
