//! <https://tc39.es/ecma262/#sec-keyed-collections>. Each keeps its `Table` in internal slot 0.

mod iterator;
mod map;
mod set;
mod set_algebra;
mod weak;

pub use iterator::preview_iterator;
pub use weak::preview_weak_collection;

use crate::arguments::{callback, called_on_nullish, new_target};
use crate::library::{expose, install_source};
use crate::support::this_of_kind;
use glowplug_vm::for_builtins::{
    Call, Completion, Intrinsic, IteratorRecord, Kind, Native, Object, PropertyKey, Protector, Table, Value, Vm,
};
pub(crate) use weak::can_be_held_weakly;

pub(crate) static NATIVES: &[&[Native]] = &[
    &map::CONSTRUCTOR,
    &map::FUNCTIONS,
    &map::PROTOTYPE,
    &set::CONSTRUCTOR,
    &set::FUNCTIONS,
    &set::PROTOTYPE,
    &set_algebra::METHODS,
    &iterator::MAP_METHODS,
    &iterator::SET_METHODS,
    &iterator::HELPERS,
    &weak::CONSTRUCTORS,
    &weak::MAP_PROTOTYPE,
    &weak::SET_PROTOTYPE,
];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    map::install(vm)?;
    set::install(vm)?;
    iterator::install(vm)?;
    weak::install(vm)?;
    expose(vm, &iterator::HELPERS)?;
    let prototypes = [Intrinsic::MapPrototype, Intrinsic::SetPrototype].map(|prototype| vm.intrinsic(prototype));
    install_source(vm, include_str!("for_each.js"), &prototypes)
}

/// What tells the four collections apart.
struct Class {
    name: &'static str,
    kind: Kind,
    prototype: Intrinsic,
    table_flags: u16,
}

#[inline(always)]
pub(crate) fn table_of(vm: &Vm, collection: Object) -> Table {
    collection.internal(vm, 0).assume()
}

/// An empty map or set of the current realm.
pub(crate) fn new_collection(vm: &mut Vm, kind: Kind) -> Completion<Object> {
    let class = if kind == Kind::Map { &map::MAP } else { &set::SET };
    let table = Table::new(vm, class.table_flags);
    class.around(vm, table).map(Value::assume)
}

impl Class {
    #[inline(always)]
    fn this_table(&self, vm: &mut Vm, call: Call) -> Completion<Table> {
        this_of_kind(vm, call, self.kind, self.name).map(|collection| table_of(vm, collection))
    }

    fn around(&self, vm: &mut Vm, table: Table) -> Completion {
        let collection = Object::of_kind(vm, self.kind, self.prototype)?;
        collection.set_internal(vm, 0, Value::cell(table));
        Ok(collection.into())
    }

    /// A new, empty collection, and if there is an iterable to fill it from, its method `adder`.
    #[inline]
    fn construct(&self, vm: &mut Vm, call: Call, adder: PropertyKey) -> Completion<(Object, Option<Object>)> {
        let new_target = new_target(vm, call)?;
        let collection = if new_target == call.callee().object() {
            Object::of_kind(vm, self.kind, self.prototype)?
        } else {
            Object::from_constructor(vm, self.kind, new_target, self.prototype)?
        };
        let table = Table::new(vm, self.table_flags);
        collection.set_internal(vm, 0, Value::cell(table));
        if call.arg(0).is_nullish() {
            return Ok((collection, None));
        }
        Ok((collection, Some(collection.get(vm, adder)?.require_callable(vm)?)))
    }

    /// The table of a collection of this class that iterates as specified.
    fn plainly_iterated(&self, vm: &Vm, value: Value) -> Option<Table> {
        let collection = value.as_kind(vm, self.kind).filter(|_| vm.holds(Protector::Iteration))?;
        let shape = collection.shape(vm);
        let is_plain = shape.count(vm) == 0 && shape.prototype(vm) == Some(vm.intrinsic(self.prototype));
        is_plain.then(|| table_of(vm, collection))
    }

    #[inline(always)]
    fn get(&self, vm: &mut Vm, call: Call) -> Completion {
        Ok(self.this_table(vm, call)?.get(vm, call.arg(0)).unwrap_or(Value::UNDEFINED))
    }

    #[inline(always)]
    fn has(&self, vm: &mut Vm, call: Call) -> Completion {
        Ok(self.this_table(vm, call)?.contains(vm, call.arg(0)).into())
    }

    #[inline(always)]
    fn delete(&self, vm: &mut Vm, call: Call) -> Completion {
        Ok(self.this_table(vm, call)?.remove(vm, call.arg(0)).into())
    }

    #[inline(always)]
    fn size(&self, vm: &mut Vm, call: Call) -> Completion {
        Ok(self.this_table(vm, call)?.len(vm).into())
    }

    fn clear(&self, vm: &mut Vm, call: Call) -> Completion {
        self.this_table(vm, call)?.clear(vm).map(|()| Value::UNDEFINED)
    }
}

/// The key's value, after adding the one that `compute` gives if there was none.
fn get_or_insert(vm: &mut Vm, table: Table, key: Value, compute: impl FnOnce(&mut Vm) -> Completion) -> Completion {
    if let Some(value) = table.get(vm, key) {
        return Ok(value);
    }
    let value = compute(vm)?;
    table.set(vm, key, value).map(|()| value)
}

/// <https://tc39.es/ecma262/#sec-add-entries-from-iterable>
#[inline]
pub(crate) fn for_each_entry(
    vm: &mut Vm,
    iterable: Value,
    mut add: impl FnMut(&mut Vm, Value, Value) -> Completion<()>,
) -> Completion<()> {
    IteratorRecord::open(vm, iterable)?.for_each(vm, |vm, entry| {
        let Some(entry) = entry.as_object() else {
            return Err(vm.type_error(&format!("Iterator value {} is not an entry object", entry.display(vm))));
        };
        let (key, value) = (entry.get_at(vm, 0)?, entry.get_at(vm, 1)?);
        add(vm, key, value)
    })
}

/// <https://tc39.es/ecma262/#sec-groupby>, as a table of arrays.
pub(crate) fn group_by(
    vm: &mut Vm,
    call: Call,
    method: &str,
    to_key: fn(&mut Vm, Value) -> Completion,
) -> Completion<Table> {
    if call.arg(0).is_nullish() {
        return Err(called_on_nullish(vm, method));
    }
    let (classify, groups, mut index) = (callback(vm, call.arg(1))?, Table::new(vm, Table::BY_CONTENTS), 0u64);
    IteratorRecord::open(vm, call.arg(0))?.for_each(vm, |vm, item| {
        let key = classify.call(vm, Value::UNDEFINED, &[item, index.into()])?;
        let key = to_key(vm, key)?;
        index += 1;
        get_or_insert(vm, groups, key, |vm| Ok(Object::new_array(vm).into()))?.assume::<Object>().push(vm, item)
    })?;
    Ok(groups)
}
