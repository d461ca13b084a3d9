//! The methods of typed arrays that call nothing back. Converting an argument may shrink or detach the buffer, so
//! those that work on bytes measure the view again afterwards.

use super::typed_array::{
    allocate, class_name, copy_array_like, copy_view, create_species, duplicate, element, is_integer, length_in_bounds,
    require_typed_array, this_with_length,
};
use crate::arguments::{backward_search_end, clamped_end, clamped_index, relative_index};
use crate::array::{join_elements, locale_text};
use glowplug_vm::for_builtins::{
    Call, Cell, Completion, IterationKind, Native, Object, Shortcut, Thunk, Value, View, Vm, symbol,
};
use std::ops::Range;

pub(super) static METHODS: [Native; 22] = [
    Native::getter("buffer", |vm, call| Ok(require_typed_array(vm, call.this())?.buffer(vm).0.into())),
    Native::getter("byteLength", |vm, call| Ok(require_typed_array(vm, call.this())?.span(vm).len.into()))
        .with_shortcut(Shortcut::ByteLength),
    Native::getter("byteOffset", byte_offset),
    Native::getter("length", |vm, call| Ok(require_typed_array(vm, call.this())?.len(vm).into()))
        .with_thunk(Thunk::TypedArrayLength),
    Native::method("entries", 0, |vm, call| iterate(vm, call, IterationKind::Entries)),
    Native::method("keys", 0, |vm, call| iterate(vm, call, IterationKind::Keys)),
    Native::method("values", 0, |vm, call| iterate(vm, call, IterationKind::Values)),
    Native::method("at", 1, at),
    Native::method("copyWithin", 2, copy_within),
    Native::method("fill", 1, fill),
    Native::method("includes", 1, includes),
    Native::method("indexOf", 1, index_of),
    Native::method("join", 1, join),
    Native::method("lastIndexOf", 1, last_index_of),
    Native::method("reverse", 0, |vm, call| this_with_length(vm, call).map(|(view, _)| reverse(vm, view))),
    Native::method("set", 1, set),
    Native::method("slice", 2, slice),
    Native::method("subarray", 2, subarray),
    Native::method("toReversed", 0, to_reversed),
    Native::method("with", 2, with),
    Native::method("toLocaleString", 0, to_locale_string),
    Native::getter("[Symbol.toStringTag]", to_string_tag).keyed(symbol::toStringTag),
];

/// Runs `$body` with `$word` as the unsigned integer of the size of the view's elements.
macro_rules! with_word_type {
    ($vm:ident, $view:ident, $word:ident => $body:expr) => {{
        macro_rules! run {
            ($type:ty) => {{
                type $word = $type;
                $body
            }};
        }
        match $view.0.kind($vm).element_shift() {
            0 => run!(u8),
            1 => run!(u16),
            2 => run!(u32),
            _ => run!(u64),
        }
    }};
}
pub(super) use with_word_type;

/// Runs `$body` with as much of a range of the view's elements as it has, as a slice of `$word` to change.
macro_rules! with_words {
    ($vm:ident, $view:ident, $range:expr, |$words:ident: $word:ident| $body:expr) => {
        $crate::binary::typed_methods::with_word_type!($vm, $view, $word => {
            let span = $view.span($vm).elements::<$word>($range);
            let $words: &mut [$word] = &mut $vm.heap.region.edit_span(span);
            $body
        })
    };
}
pub(super) use with_words;

/// As a range for `with_words!`.
pub(super) const ALL_ELEMENTS: Range<usize> = 0..usize::MAX;

/// Shared elements are worked on through a copy, so a long range of them is taken in pieces.
fn pieces(vm: &mut Vm, view: View, range: Range<usize>) -> impl DoubleEndedIterator<Item = Range<usize>> + use<> {
    const SHARED_PIECE: usize = 1024;
    let length = if view.span(vm).is_shared { SHARED_PIECE } else { range.len().max(1) };
    range.clone().step_by(length).map(move |start| start..range.end.min(start + length))
}

fn byte_offset(vm: &mut Vm, call: Call) -> Completion {
    let view = require_typed_array(vm, call.this())?;
    Ok(view.checked_len(vm).map_or(0, |_| view.byte_offset(vm)).into())
}

fn to_string_tag(vm: &mut Vm, call: Call) -> Completion {
    let view = View::typed_array(vm, call.this());
    Ok(view.map_or(Value::UNDEFINED, |view| vm.key(class_name(view.0.kind(vm))).atom().into()))
}

fn iterate(vm: &mut Vm, call: Call, kind: IterationKind) -> Completion {
    let (view, _) = this_with_length(vm, call)?;
    Object::new_array_iterator(vm, view.0, 0, kind).map(Value::from)
}

fn at(vm: &mut Vm, call: Call) -> Completion {
    let (view, length) = this_with_length(vm, call)?;
    let index = relative_index(call.arg(0).to_integer_or_infinity(vm)?, length).filter(|&index| index < length);
    Ok(index.map_or(Value::UNDEFINED, |index| element(vm, view, index)))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.copywithin>
fn copy_within(vm: &mut Vm, call: Call) -> Completion {
    let (view, length) = this_with_length(vm, call)?;
    let (to, from) = (clamped_index(vm, call.arg(0), length)?, clamped_index(vm, call.arg(1), length)?);
    let mut count = clamped_end(vm, call.arg(2), length)?.saturating_sub(from).min(length - to);
    if count > 0 {
        count = count.min(length_in_bounds(vm, call, view)?.saturating_sub(from.max(to)));
    }
    if count > 0 {
        let [from, to, count] = [from, to, count].map(|index| (index << view.0.kind(vm).element_shift()) as usize);
        let all = view.span(vm);
        vm.heap.region.copy_span(all.part(from..from + count), all.part(to..));
    }
    Ok(call.this())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.fill>
fn fill(vm: &mut Vm, call: Call) -> Completion {
    let (view, length) = this_with_length(vm, call)?;
    let bits = view.0.kind(vm).encode_element(vm, call.arg(0))?;
    let (start, end) = (clamped_index(vm, call.arg(1), length)?, clamped_end(vm, call.arg(2), length)?);
    let range = start as usize..end.min(length_in_bounds(vm, call, view)?) as usize;
    for piece in pieces(vm, view, range) {
        with_words!(vm, view, piece, |words: Word| words.fill(bits as Word));
    }
    Ok(call.this())
}

/// The first or the last index in `start..end` of an element that is strictly equal to `wanted`.
fn find(vm: &mut Vm, view: View, start: u64, end: u64, wanted: Value, from_end: bool) -> Completion<Option<u64>> {
    let kind = view.0.kind(vm);
    if if kind.holds_bigints() { wanted.as_bigint().is_none() } else { !wanted.is_number() } {
        return Ok(None);
    }
    let bits = kind.encode_element(vm, wanted)?;
    if !kind.decode_element(vm, bits).strict_equals(vm, wanted) {
        return Ok(None);
    }
    // The two zeros of a floating-point type are equal, and differ in the sign bit.
    let ignored = u64::from(!is_integer(kind) && wanted.as_number() == Some(0.0)) << ((8 << kind.element_shift()) - 1);
    let range = start as usize..end.min(view.len(vm)) as usize;
    let mut pieces = pieces(vm, view, range);
    let search = |piece: Range<usize>| {
        if kind.element_shift() == 0 {
            let span = view.span(vm).elements::<u8>(piece.clone());
            let find_byte = if from_end { memchr::memrchr } else { memchr::memchr };
            let offset = find_byte(bits as u8, &vm.heap.region.read_span::<u8>(span));
            return offset.map(|offset| (piece.start + offset) as u64);
        }
        let offset = with_word_type!(vm, view, Word => {
            let span = view.span(vm).elements::<Word>(piece.clone());
            let words = vm.heap.region.read_span::<Word>(span);
            let matches = |&word: &Word| word | ignored as Word == (bits | ignored) as Word;
            if from_end { words.iter().rposition(matches) } else { words.iter().position(matches) }
        });
        offset.map(|offset| (piece.start + offset) as u64)
    };
    Ok(if from_end { pieces.rev().find_map(search) } else { pieces.find_map(search) })
}

fn includes(vm: &mut Vm, call: Call) -> Completion {
    let ((view, length), wanted) = (this_with_length(vm, call)?, call.arg(0));
    let start = if length == 0 { 0 } else { clamped_index(vm, call.arg(1), length)? };
    let found = match wanted {
        Value::UNDEFINED => start.max(view.len(vm)) < length,
        _ if wanted.as_number().is_some_and(f64::is_nan) => {
            (start..length).any(|index| element(vm, view, index).as_number().is_some_and(f64::is_nan))
        }
        _ => find(vm, view, start, length, wanted, false)?.is_some(),
    };
    Ok(found.into())
}

fn index_of(vm: &mut Vm, call: Call) -> Completion {
    let (view, length) = this_with_length(vm, call)?;
    let start = if length == 0 { 0 } else { clamped_index(vm, call.arg(1), length)? };
    Ok(find(vm, view, start, length, call.arg(0), false)?.map_or(Value::int(-1), Value::from))
}

fn last_index_of(vm: &mut Vm, call: Call) -> Completion {
    let (view, length) = this_with_length(vm, call)?;
    let end = if length == 0 { 0 } else { backward_search_end(vm, call, length)? };
    Ok(find(vm, view, 0, end, call.arg(0), true)?.map_or(Value::int(-1), Value::from))
}

fn join(vm: &mut Vm, call: Call) -> Completion {
    let (view, length) = this_with_length(vm, call)?;
    join_elements(vm, call, (view.0, length), call.arg(0), |_, element| Ok(element))
}

fn to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    let (view, length) = this_with_length(vm, call)?;
    join_elements(vm, call, (view.0, length), Value::UNDEFINED, |vm, element| locale_text(vm, call, element))
}

fn reverse(vm: &mut Vm, view: View) -> Value {
    with_words!(vm, view, ALL_ELEMENTS, |words: Word| words.reverse());
    view.0.into()
}

fn to_reversed(vm: &mut Vm, call: Call) -> Completion {
    let (view, _) = this_with_length(vm, call)?;
    duplicate(vm, view).map(|copy| reverse(vm, copy))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.set>
fn set(vm: &mut Vm, call: Call) -> Completion {
    const OUTSIDE: &str = "offset is out of bounds";
    let (target, offset) = (require_typed_array(vm, call.this())?, call.arg(1).to_integer_or_infinity(vm)?);
    if offset < 0.0 {
        return Err(vm.range_error(OUTSIDE));
    }
    let (room, source) = (length_in_bounds(vm, call, target)?, call.arg(0).to_object(vm)?);
    let view = View::typed_array(vm, source.into());
    let length = match view {
        Some(view) => length_in_bounds(vm, call, view)?,
        None => source.length(vm)?,
    };
    if length.saturating_add(offset as u64) > room {
        return Err(vm.range_error(OUTSIDE));
    }
    match view {
        Some(view) => copy_view(vm, target, offset as u64, view)?,
        None => copy_array_like(vm, target, offset as u64, source, length)?,
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.slice>
fn slice(vm: &mut Vm, call: Call) -> Completion {
    let (source, length) = this_with_length(vm, call)?;
    let (start, end) = (clamped_index(vm, call.arg(0), length)?, clamped_end(vm, call.arg(1), length)?);
    let target = create_species(vm, call, source, &[end.saturating_sub(start).into()])?;
    if start >= end {
        return Ok(target.0.into());
    }
    let (count, kind) = (end.min(length_in_bounds(vm, call, source)?).saturating_sub(start), source.0.kind(vm));
    if target.0.kind(vm) != kind {
        for index in 0..count {
            vm.poll()?;
            let value = element(vm, source, start + index);
            target.set(vm, index, value)?;
        }
    } else if count > 0 {
        let [start, size] = [start, count].map(|index| (index << kind.element_shift()) as usize);
        let (from, to) = (source.span(vm).part(start..start + size), target.span(vm));
        // A species may share the buffer, and then the bytes go one at a time, repeating where they overlap.
        let stride = Some(to.address.wrapping_sub(from.address) as usize)
            .filter(|&gap| gap > 0)
            .map_or(size, |gap| gap.min(size));
        for done in (0..size).step_by(stride) {
            vm.heap.region.copy_span(from.part(done..done + stride), to.part(done..));
        }
    }
    Ok(target.0.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.subarray>
fn subarray(vm: &mut Vm, call: Call) -> Completion {
    let view = require_typed_array(vm, call.this())?;
    let length = view.len(vm);
    let (start, end) = (clamped_index(vm, call.arg(0), length)?, clamped_end(vm, call.arg(1), length)?);
    let offset = view.byte_offset(vm) + (start << view.0.kind(vm).element_shift());
    let arguments = [view.buffer(vm).0.into(), offset.into(), end.saturating_sub(start).into()];
    let tracks_length = view.tracks_length(vm) && call.arg(1).is_undefined();
    Ok(create_species(vm, call, view, &arguments[..if tracks_length { 2 } else { 3 }])?.0.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.with>
fn with(vm: &mut Vm, call: Call) -> Completion {
    let (view, length) = this_with_length(vm, call)?;
    let (index, kind) = (relative_index(call.arg(0).to_integer_or_infinity(vm)?, length), view.0.kind(vm));
    let bits = kind.encode_element(vm, call.arg(1))?;
    let Some(replaced) = index.filter(|&index| index < view.len(vm)) else {
        return Err(vm.range_error("Invalid typed array index"));
    };
    if view.len(vm) == length {
        let (copy, place) = (duplicate(vm, view)?, replaced as usize);
        with_words!(vm, copy, place..place + 1, |words: Word| words.fill(bits as Word));
        // Another thread may have made a shared view longer since it was measured.
        if copy.len(vm) == length {
            return Ok(copy.0.into());
        }
    }
    let result = allocate(vm, kind, length)?;
    for index in 0..length {
        vm.poll()?;
        let value = if index == replaced { kind.decode_element(vm, bits) } else { element(vm, view, index) };
        result.set(vm, index, value)?;
    }
    Ok(result.0.into())
}
