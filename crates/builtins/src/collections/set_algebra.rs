//! The methods of a set that take another, or anything like one.

use super::set::{SET, insert};
use crate::arguments::callback;
use crate::support::callee_name;
use glowplug_vm::for_builtins::{Call, Completion, IteratorRecord, Native, Object, Table, Value, Vm, name};

pub(super) static METHODS: [Native; 7] = [
    Native::method("union", 1, union),
    Native::method("intersection", 1, intersection),
    Native::method("difference", 1, difference),
    Native::method("symmetricDifference", 1, symmetric_difference),
    Native::method("isSubsetOf", 1, is_subset_of),
    Native::method("isSupersetOf", 1, is_superset_of),
    Native::method("isDisjointFrom", 1, is_disjoint_from),
];

/// <https://tc39.es/ecma262/#sec-set-records>
#[derive(Clone, Copy)]
struct SetLike {
    object: Object,
    size: f64,
    has: Object,
    keys: Object,
}

/// The receiver's table, and the argument. <https://tc39.es/ecma262/#sec-getsetrecord>
fn operands(vm: &mut Vm, call: Call) -> Completion<(Table, SetLike)> {
    let table = SET.this_table(vm, call)?;
    let Some(object) = call.arg(0).as_object() else {
        return Err(vm.type_error(&format!("Set.prototype.{} argument must be an object", callee_name(vm, call))));
    };
    let size = object.get(vm, name::size)?.to_number(vm)?.trunc();
    if size.is_nan() {
        return Err(vm.type_error("The .size property is NaN"));
    }
    if size < 0.0 {
        return Err(vm.range_error(&format!("'{}' is an invalid size", Value::from(size).display(vm))));
    }
    let mut method = |key| object.get(vm, key).and_then(|method| callback(vm, method));
    Ok((table, SetLike { object, size, has: method(name::has)?, keys: method(name::keys)? }))
}

impl SetLike {
    fn contains(self, vm: &mut Vm, value: Value) -> Completion<bool> {
        Ok(self.has.call(vm, self.object.into(), &[value])?.to_boolean(vm))
    }

    fn keys(self, vm: &mut Vm) -> Completion<IteratorRecord> {
        IteratorRecord::from_method(vm, self.object.into(), self.keys)
    }

    fn is_smaller_than(self, vm: &Vm, table: Table) -> bool {
        self.size < f64::from(table.len(vm))
    }

    /// Whether it has a key whose membership of `table` is `wanted`.
    fn has_key_with_membership(self, vm: &mut Vm, table: Table, wanted: bool) -> Completion<bool> {
        let mut keys = self.keys(vm)?;
        while let Some(key) = keys.step(vm)? {
            if table.contains(vm, key) == wanted {
                return keys.close(vm).map(|()| true);
            }
        }
        Ok(false)
    }

    /// Whether `table` has a key whose membership of this is `wanted`.
    fn answers_for_some(self, vm: &mut Vm, table: Table, wanted: bool) -> Completion<bool> {
        let mut cursor = table.cursor();
        while let Some((key, _)) = cursor.next(vm) {
            if self.contains(vm, key)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn copy(vm: &mut Vm, table: Table) -> Completion<Table> {
    let copy = Table::new(vm, SET.table_flags);
    copy.copy_from(vm, table).map(|()| copy)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.union>
fn union(vm: &mut Vm, call: Call) -> Completion {
    let (table, other) = operands(vm, call)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, table)?);
    keys.for_each(vm, |vm, key| insert(vm, result, key))?;
    SET.around(vm, result)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.intersection>
fn intersection(vm: &mut Vm, call: Call) -> Completion {
    let (table, other) = operands(vm, call)?;
    let result = Table::new(vm, SET.table_flags);
    if other.is_smaller_than(vm, table) {
        other
            .keys(vm)?
            .for_each(vm, |vm, key| if table.contains(vm, key) { insert(vm, result, key) } else { Ok(()) })?;
    } else {
        let mut cursor = table.cursor();
        while let Some((key, _)) = cursor.next(vm) {
            if other.contains(vm, key)? {
                insert(vm, result, key)?;
            }
        }
    }
    SET.around(vm, result)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.difference>
fn difference(vm: &mut Vm, call: Call) -> Completion {
    let (table, other) = operands(vm, call)?;
    let result = copy(vm, table)?;
    if other.is_smaller_than(vm, table) {
        let mut keys = other.keys(vm)?;
        while let Some(key) = keys.step(vm)? {
            result.remove(vm, key);
        }
    } else {
        let mut cursor = result.cursor();
        while let Some((key, _)) = cursor.next(vm) {
            if other.contains(vm, key)? {
                result.remove(vm, key);
            }
        }
    }
    SET.around(vm, result)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.symmetricdifference>
fn symmetric_difference(vm: &mut Vm, call: Call) -> Completion {
    let (table, other) = operands(vm, call)?;
    let (mut keys, result) = (other.keys(vm)?, copy(vm, table)?);
    while let Some(key) = keys.step(vm)? {
        if table.contains(vm, key) {
            result.remove(vm, key);
        } else {
            insert(vm, result, key)?;
        }
    }
    SET.around(vm, result)
}

fn is_subset_of(vm: &mut Vm, call: Call) -> Completion {
    let (table, other) = operands(vm, call)?;
    Ok((!other.is_smaller_than(vm, table) && !other.answers_for_some(vm, table, false)?).into())
}

fn is_superset_of(vm: &mut Vm, call: Call) -> Completion {
    let (table, other) = operands(vm, call)?;
    Ok((f64::from(table.len(vm)) >= other.size && !other.has_key_with_membership(vm, table, false)?).into())
}

fn is_disjoint_from(vm: &mut Vm, call: Call) -> Completion {
    let (table, other) = operands(vm, call)?;
    let overlaps = if other.is_smaller_than(vm, table) {
        other.has_key_with_membership(vm, table, true)?
    } else {
        other.answers_for_some(vm, table, true)?
    };
    Ok((!overlaps).into())
}
