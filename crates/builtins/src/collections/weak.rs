//! <https://tc39.es/ecma262/#sec-weakmap-objects> and <https://tc39.es/ecma262/#sec-weakset-objects>

use super::{Class, for_each_entry, get_or_insert, table_of};
use crate::arguments::callback;
use crate::support::{define_class, define_tag};
use glowplug_vm::for_builtins::{
    Call, Cell, Completion, Intrinsic, IteratorRecord, Kind, Native, Object, Symbol, Table, Thunk, Value, Vm, name,
};

const WEAK_MAP: Class = Class {
    name: "WeakMap",
    kind: Kind::WeakMap,
    prototype: Intrinsic::WeakMapPrototype,
    table_flags: Table::WEAK_KEYS,
};
const WEAK_SET: Class = Class {
    name: "WeakSet",
    kind: Kind::WeakSet,
    prototype: Intrinsic::WeakSetPrototype,
    table_flags: Table::WEAK_KEYS,
};

pub(super) static CONSTRUCTORS: [Native; 2] =
    [Native::constructor("WeakMap", 0, construct_map), Native::constructor("WeakSet", 0, construct_set)];
pub(super) static MAP_PROTOTYPE: [Native; 6] = [
    Native::method("delete", 1, |vm, call| WEAK_MAP.delete(vm, call)),
    Native::method("get", 1, |vm, call| WEAK_MAP.get(vm, call)).with_thunk(Thunk::WeakMapGet),
    Native::method("set", 2, set),
    Native::method("has", 1, |vm, call| WEAK_MAP.has(vm, call)).with_thunk(Thunk::WeakMapHas),
    Native::method("getOrInsert", 2, get_or_insert_value),
    Native::method("getOrInsertComputed", 2, get_or_insert_computed),
];
pub(super) static SET_PROTOTYPE: [Native; 3] = [
    Native::method("delete", 1, |vm, call| WEAK_SET.delete(vm, call)),
    Native::method("has", 1, |vm, call| WEAK_SET.has(vm, call)).with_thunk(Thunk::WeakSetHas),
    Native::method("add", 1, add),
];

pub(super) fn install(vm: &mut Vm) -> Completion<()> {
    for (constructor, class, methods) in
        [(&CONSTRUCTORS[0], WEAK_MAP, &MAP_PROTOTYPE[..]), (&CONSTRUCTORS[1], WEAK_SET, &SET_PROTOTYPE)]
    {
        define_class(vm, constructor, class.prototype, &[], methods)?;
        define_tag(vm, vm.intrinsic(class.prototype), class.name)?;
    }
    Ok(())
}

/// An array of a weak set's items, or of a weak map's keys and values in turn.
pub fn preview_weak_collection(vm: &mut Vm, collection: Object) -> Completion<Option<Object>> {
    let kind @ (Kind::WeakMap | Kind::WeakSet) = collection.kind(vm) else { return Ok(None) };
    let (items, mut cursor) = (Object::new_array(vm), table_of(vm, collection).cursor());
    while let Some((key, value)) = cursor.next(vm) {
        items.push(vm, key)?;
        if kind == Kind::WeakMap {
            items.push(vm, value)?;
        }
    }
    Ok(Some(items))
}

/// <https://tc39.es/ecma262/#sec-canbeheldweakly>
#[inline]
pub(crate) fn can_be_held_weakly(vm: &Vm, value: Value) -> bool {
    value.is_object() || value.as_symbol().is_some_and(|symbol| !symbol.has(vm, Symbol::REGISTERED))
}

fn construct_map(vm: &mut Vm, call: Call) -> Completion {
    let (map, adder) = WEAK_MAP.construct(vm, call, name::set)?;
    if let Some(adder) = adder {
        for_each_entry(vm, call.arg(0), |vm, key, value| adder.call(vm, map.into(), &[key, value]).map(drop))?;
    }
    Ok(map.into())
}

fn construct_set(vm: &mut Vm, call: Call) -> Completion {
    let (set, adder) = WEAK_SET.construct(vm, call, name::add)?;
    if let Some(adder) = adder {
        IteratorRecord::open(vm, call.arg(0))?.for_each(vm, |vm, key| adder.call(vm, set.into(), &[key]).map(drop))?;
    }
    Ok(set.into())
}

/// The receiver's table, once the first argument is known to be fit for a key.
#[inline]
fn table_for_insertion(vm: &mut Vm, call: Call, class: &Class) -> Completion<Table> {
    let table = class.this_table(vm, call)?;
    match class.kind {
        _ if can_be_held_weakly(vm, call.arg(0)) => Ok(table),
        Kind::WeakMap => Err(vm.type_error("Invalid value used as weak map key")),
        _ => Err(vm.type_error("Invalid value used in weak set")),
    }
}

fn set(vm: &mut Vm, call: Call) -> Completion {
    table_for_insertion(vm, call, &WEAK_MAP)?.set(vm, call.arg(0), call.arg(1)).map(|()| call.this())
}

fn add(vm: &mut Vm, call: Call) -> Completion {
    table_for_insertion(vm, call, &WEAK_SET)?.set(vm, call.arg(0), Value::TRUE).map(|()| call.this())
}

fn get_or_insert_value(vm: &mut Vm, call: Call) -> Completion {
    let table = table_for_insertion(vm, call, &WEAK_MAP)?;
    get_or_insert(vm, table, call.arg(0), |_| Ok(call.arg(1)))
}

fn get_or_insert_computed(vm: &mut Vm, call: Call) -> Completion {
    let (table, compute) = (table_for_insertion(vm, call, &WEAK_MAP)?, callback(vm, call.arg(1))?);
    get_or_insert(vm, table, call.arg(0), |vm| compute.call(vm, Value::UNDEFINED, &[call.arg(0)]))
}
