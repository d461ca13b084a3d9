//! <https://tc39.es/ecma262/#sec-set-objects>

use super::{Class, iterator, set_algebra, table_of};
use crate::support::{SPECIES, define_class, define_tag};
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Intrinsic, IterationKind, IteratorRecord, Kind, Native, Table, Thunk, Value, Vm,
    name, symbol,
};

pub(super) const SET: Class =
    Class { name: "Set", kind: Kind::Set, prototype: Intrinsic::SetPrototype, table_flags: Table::BY_CONTENTS };

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("Set", 0, construct)];
pub(super) static FUNCTIONS: [Native; 1] = [SPECIES];
pub(super) static PROTOTYPE: [Native; 7] = [
    Native::method("add", 1, add),
    Native::method("has", 1, |vm, call| SET.has(vm, call)).with_thunk(Thunk::SetHas),
    Native::method("delete", 1, |vm, call| SET.delete(vm, call)),
    Native::method("clear", 0, |vm, call| SET.clear(vm, call)),
    Native::method("entries", 0, |vm, call| iterator::open(vm, call, &SET, IterationKind::Entries)),
    Native::getter("size", |vm, call| SET.size(vm, call)),
    Native::method("values", 0, |vm, call| iterator::open(vm, call, &SET, IterationKind::Keys)),
];
static ADD: &Native = &PROTOTYPE[0];

pub(super) fn install(vm: &mut Vm) -> Completion<()> {
    define_class(vm, &CONSTRUCTOR[0], SET.prototype, &FUNCTIONS, &PROTOTYPE)?;
    let (prototype, values) = (vm.intrinsic(SET.prototype), vm.key("values"));
    let values = prototype.get(vm, values)?;
    prototype.define(vm, name::keys, values, Attributes::HIDDEN)?;
    prototype.install(vm, &set_algebra::METHODS)?;
    define_tag(vm, prototype, SET.name)?;
    prototype.define(vm, symbol::iterator, values, Attributes::HIDDEN)
}

/// <https://tc39.es/ecma262/#sec-set-iterable>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let (set, adder) = SET.construct(vm, call, name::add)?;
    let Some(adder) = adder else { return Ok(set.into()) };
    let (table, is_standard) = (table_of(vm, set), adder.is_native(vm, ADD));
    match SET.plainly_iterated(vm, call.arg(0)).filter(|_| is_standard) {
        Some(source) => table.copy_from(vm, source)?,
        None => IteratorRecord::open(vm, call.arg(0))?.for_each(vm, |vm, value| {
            if is_standard { insert(vm, table, value) } else { adder.call(vm, set.into(), &[value]).map(drop) }
        })?,
    }
    Ok(set.into())
}

#[inline]
pub(super) fn insert(vm: &mut Vm, table: Table, value: Value) -> Completion<()> {
    table.set(vm, value, Value::TRUE)
}

fn add(vm: &mut Vm, call: Call) -> Completion {
    let table = SET.this_table(vm, call)?;
    insert(vm, table, call.arg(0)).map(|()| call.this())
}
