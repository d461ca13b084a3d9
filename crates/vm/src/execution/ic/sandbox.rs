//! Shortcuts past a global object that is a proxy.
//!
//! A host may make a realm's global object a proxy that shows another object, the *sandbox*, in front of the proxy's target.
//! The sandbox can change behind the realm's back, so no site may cache its variables. But where a variable is an own
//! property of a plain object, the traps' answer is known, and they are not called.

use super::{Entry, locate};
use crate::Vm;
use crate::execution::Completion;
use crate::object::{Object, Slot};
use crate::value::{PropertyKey, Value};

/// What a shortcut has found.
pub(crate) enum Variable {
    Found(Value),
    Absent,
    /// The traps must be asked.
    Unknown,
}

/// The sandbox and the proxy's target, if `global` is the current realm's global object and has those.
#[inline]
fn sandbox_and_target(vm: &Vm, global: Object, name: PropertyKey) -> Option<(Object, Object)> {
    let sandbox = vm.realm().sandbox(vm).filter(|_| global == vm.realm().global(vm) && name.as_index().is_none())?;
    Some((sandbox, global.proxy_parts(vm)?.0))
}

#[inline]
pub(crate) fn load(vm: &mut Vm, global: Object, name: PropertyKey) -> Completion<Variable> {
    match sandbox_and_target(vm, global, name) {
        Some(parts) => load_from(vm, global, parts, name),
        None => Ok(Variable::Unknown),
    }
}

fn load_from(
    vm: &mut Vm,
    global: Object,
    (sandbox, target): (Object, Object),
    name: PropertyKey,
) -> Completion<Variable> {
    let held = target.lookup(vm, name)?;
    let is_fixed = held.is_some_and(|slot| !slot.attributes.configurable() && !slot.attributes.writable());
    if !is_fixed {
        match locate(vm, sandbox, name)? {
            Some(entry) if entry.is_absence() => {}
            Some(entry) if !entry.has(Entry::INHERITED) => {
                let value = entry.load(vm, sandbox, sandbox.into())?;
                return Ok(Variable::Found(if value == sandbox.into() { global.into() } else { value }));
            }
            _ => return Ok(Variable::Unknown),
        }
    }
    Ok(match held {
        Some(slot) if !slot.attributes.is_accessor() => Variable::Found(target.property_at(vm, slot).value),
        None if locate(vm, target, name)?.is_some_and(|entry| entry.is_absence()) => Variable::Absent,
        _ => Variable::Unknown,
    })
}

/// Assigns to a variable that the sandbox has, and to the target's copy if it is declared. False if the traps must do it.
pub(super) fn store(vm: &mut Vm, global: Object, name: PropertyKey, value: Value) -> Completion<bool> {
    let Some((sandbox, target)) = sandbox_and_target(vm, global, name) else { return Ok(false) };
    if sandbox.behavior_for(vm, name).is_some() {
        return Ok(false);
    }
    let is_writable = |slot: Option<Slot>| slot.map(|slot| slot.attributes.writable());
    let held = target.lookup(vm, name)?;
    if is_writable(sandbox.lookup(vm, name)?) != Some(true) || is_writable(held) == Some(false) {
        return Ok(false);
    }
    Value::from(sandbox).put(vm, name, value, false)?;
    if held.is_some_and(|slot| !slot.attributes.configurable()) {
        Value::from(target).put(vm, name, value, false)?;
    }
    Ok(true)
}
