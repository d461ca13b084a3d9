//! <https://tc39.es/ecma262/#sec-map-objects>

use super::{Class, for_each_entry, get_or_insert, group_by, iterator, table_of};
use crate::arguments::callback;
use crate::support::{SPECIES, define_class, define_tag};
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Intrinsic, IterationKind, Kind, Native, Table, Thunk, Value, Vm, name, symbol,
};

pub(super) const MAP: Class =
    Class { name: "Map", kind: Kind::Map, prototype: Intrinsic::MapPrototype, table_flags: Table::BY_CONTENTS };

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("Map", 0, construct)];
pub(super) static FUNCTIONS: [Native; 2] = [Native::method("groupBy", 2, group), SPECIES];
pub(super) static PROTOTYPE: [Native; 11] = [
    Native::method("set", 2, set),
    Native::method("get", 1, |vm, call| MAP.get(vm, call)).with_thunk(Thunk::MapGet),
    Native::method("has", 1, |vm, call| MAP.has(vm, call)).with_thunk(Thunk::MapHas),
    Native::method("delete", 1, |vm, call| MAP.delete(vm, call)),
    Native::method("clear", 0, |vm, call| MAP.clear(vm, call)),
    Native::method("entries", 0, |vm, call| iterator::open(vm, call, &MAP, IterationKind::Entries)),
    Native::method("keys", 0, |vm, call| iterator::open(vm, call, &MAP, IterationKind::Keys)),
    Native::getter("size", |vm, call| MAP.size(vm, call)),
    Native::method("values", 0, |vm, call| iterator::open(vm, call, &MAP, IterationKind::Values)),
    Native::method("getOrInsert", 2, get_or_insert_value),
    Native::method("getOrInsertComputed", 2, get_or_insert_computed),
];
static SET: &Native = &PROTOTYPE[0];

pub(super) fn install(vm: &mut Vm) -> Completion<()> {
    define_class(vm, &CONSTRUCTOR[0], MAP.prototype, &FUNCTIONS, &PROTOTYPE)?;
    let (prototype, entries) = (vm.intrinsic(MAP.prototype), vm.key("entries"));
    let entries = prototype.get(vm, entries)?;
    define_tag(vm, prototype, MAP.name)?;
    prototype.define(vm, symbol::iterator, entries, Attributes::HIDDEN)
}

/// <https://tc39.es/ecma262/#sec-map-iterable>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let (map, adder) = MAP.construct(vm, call, name::set)?;
    let Some(adder) = adder else { return Ok(map.into()) };
    let table = table_of(vm, map);
    match MAP.plainly_iterated(vm, call.arg(0)) {
        _ if !adder.is_native(vm, SET) => {
            for_each_entry(vm, call.arg(0), |vm, key, value| adder.call(vm, map.into(), &[key, value]).map(drop))?;
        }
        Some(source) => table.copy_from(vm, source)?,
        None => for_each_entry(vm, call.arg(0), |vm, key, value| table.set(vm, key, value))?,
    }
    Ok(map.into())
}

/// <https://tc39.es/ecma262/#sec-map.groupby>
fn group(vm: &mut Vm, call: Call) -> Completion {
    let groups = group_by(vm, call, "Map.groupBy", |_, key| Ok(key))?;
    MAP.around(vm, groups)
}

fn set(vm: &mut Vm, call: Call) -> Completion {
    MAP.this_table(vm, call)?.set(vm, call.arg(0), call.arg(1)).map(|()| call.this())
}

fn get_or_insert_value(vm: &mut Vm, call: Call) -> Completion {
    let table = MAP.this_table(vm, call)?;
    get_or_insert(vm, table, call.arg(0), |_| Ok(call.arg(1)))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsertcomputed>
fn get_or_insert_computed(vm: &mut Vm, call: Call) -> Completion {
    let (table, compute) = (MAP.this_table(vm, call)?, callback(vm, call.arg(1))?);
    let key = if call.arg(0).as_number() == Some(0.0) { Value::int(0) } else { call.arg(0) };
    get_or_insert(vm, table, key, |vm| compute.call(vm, Value::UNDEFINED, &[key]))
}
