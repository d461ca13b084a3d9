//! The iterators of maps and sets, which also serve `forEach` as cursors.

use super::map::MAP;
use super::set::SET;
use super::{Class, table_of};
use crate::arguments::callback;
use crate::support::{define_tag, incompatible_receiver, this_of_kind};
use glowplug_vm::for_builtins::table_iterator_slot::{INDEX, KIND, STORE, TABLE};
use glowplug_vm::for_builtins::{
    Call, Cell, Completion, Cursor, Intrinsic, IterationKind, Kind, Native, Object, Shortcut, Table, Thunk, Value, Vm,
};

pub(super) static MAP_METHODS: [Native; 1] =
    [Native::method("next", 0, |vm, call| next(vm, call, Kind::MapIterator, "Map Iterator"))
        .with_shortcut(Shortcut::Step(Kind::MapIterator, step))
        .with_thunk(Thunk::MapIteratorNext)];
pub(super) static SET_METHODS: [Native; 1] =
    [Native::method("next", 0, |vm, call| next(vm, call, Kind::SetIterator, "Set Iterator"))
        .with_shortcut(Shortcut::Step(Kind::SetIterator, step))
        .with_thunk(Thunk::SetIteratorNext)];
pub(super) static HELPERS: [Native; 3] = [
    Native::method("$mapCursor", 2, |vm, call| begin_for_each(vm, call, &MAP)),
    Native::method("$setCursor", 2, |vm, call| begin_for_each(vm, call, &SET)),
    Native::method("$advance", 2, advance_into_entry),
];

pub(super) fn install(vm: &mut Vm) -> Completion<()> {
    for (prototype, methods, tag) in [
        (Intrinsic::MapIteratorPrototype, &MAP_METHODS, "Map Iterator"),
        (Intrinsic::SetIteratorPrototype, &SET_METHODS, "Set Iterator"),
    ] {
        vm.intrinsic(prototype).install(vm, methods)?;
        define_tag(vm, vm.intrinsic(prototype), tag)?;
    }
    Ok(())
}

#[inline]
fn create(vm: &mut Vm, class: &Class, table: Table, kind: IterationKind) -> Completion {
    let iterator = match class.kind {
        Kind::Map => Object::of_kind(vm, Kind::MapIterator, Intrinsic::MapIteratorPrototype)?,
        _ => Object::of_kind(vm, Kind::SetIterator, Intrinsic::SetIteratorPrototype)?,
    };
    iterator.set_internal(vm, TABLE, Value::cell(table));
    iterator.set_word(vm, INDEX, 0);
    iterator.set_word(vm, KIND, kind as u64);
    Ok(iterator.into())
}

#[inline]
pub(super) fn open(vm: &mut Vm, call: Call, class: &Class, kind: IterationKind) -> Completion {
    let table = class.this_table(vm, call)?;
    create(vm, class, table, kind)
}

#[inline(always)]
fn advance(vm: &mut Vm, iterator: Object) -> Option<(Value, Value)> {
    let (table, stored) = (iterator.internal(vm, TABLE).as_cell()?, iterator.internal(vm, STORE).as_cell());
    let mut cursor = Cursor { table, store: stored, index: iterator.word(vm, INDEX) as u32 };
    let entry = cursor.next(vm);
    iterator.set_word(vm, INDEX, cursor.index.into());
    if entry.is_none() {
        iterator.set_internal(vm, TABLE, Value::UNDEFINED);
        cursor.store = None;
    }
    if cursor.store != stored {
        iterator.set_internal(vm, STORE, cursor.store.map_or(Value::UNDEFINED, Value::cell));
    }
    entry
}

#[inline]
fn step(vm: &mut Vm, iterator: Object) -> Completion<Option<Value>> {
    let Some((key, value)) = advance(vm, iterator) else { return Ok(None) };
    Ok(Some(match iterator.word(vm, KIND) {
        kind if kind == IterationKind::Keys as u64 => key,
        kind if kind == IterationKind::Values as u64 => value,
        _ => Object::array_of(vm, &[key, if iterator.is(vm, Kind::MapIterator) { value } else { key }])?.into(),
    }))
}

/// An array of what a map's or set's iterator has left, and whether those are entries. The iterator does not move.
pub fn preview_iterator(vm: &mut Vm, iterator: Object) -> Completion<Option<(Object, bool)>> {
    let kind @ (Kind::MapIterator | Kind::SetIterator) = iterator.kind(vm) else { return Ok(None) };
    let (copy, items) = (Object::create(vm, kind, None)?, Object::new_array(vm));
    (0..kind.internal_slots()).for_each(|slot| copy.set_internal(vm, slot, iterator.internal(vm, slot)));
    while let Some(item) = step(vm, copy)? {
        items.push(vm, item)?;
    }
    Ok(Some((items, iterator.word(vm, KIND) == IterationKind::Entries as u64)))
}

#[inline]
fn next(vm: &mut Vm, call: Call, kind: Kind, class: &str) -> Completion {
    let iterator = this_of_kind(vm, call, kind, class)?;
    let value = step(vm, iterator)?;
    Ok(Object::iterator_result(vm, value).into())
}

/// `(receiver, callback)`: checks both, and gives a cursor.
#[inline]
fn begin_for_each(vm: &mut Vm, call: Call, class: &Class) -> Completion {
    let Some(collection) = call.arg(0).as_kind(vm, class.kind) else {
        return Err(incompatible_receiver(vm, &format!("{}.prototype.forEach", class.name), call.arg(0)));
    };
    callback(vm, call.arg(1))?;
    create(vm, class, table_of(vm, collection), IterationKind::Entries)
}

/// `(cursor, entry)`: puts the next key and value in the array `entry`, and says whether there were any.
fn advance_into_entry(vm: &mut Vm, call: Call) -> Completion {
    let Some((key, value)) = advance(vm, call.arg(0).assume()) else { return Ok(Value::FALSE) };
    let entry: Object = call.arg(1).assume();
    entry.set_dense(vm, 0, key);
    entry.set_dense(vm, 1, value);
    Ok(Value::TRUE)
}
