//! Checks and conversions of arguments that many built-ins share.

use crate::support::callee_name;
use glowplug_vm::for_builtins::{Call, Completion, Object, Throw, Unpacked, Value, Vm};

pub(crate) const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[inline]
pub(crate) fn new_target(vm: &mut Vm, call: Call) -> Completion<Object> {
    call.new_target().ok_or_else(|| vm.type_error(&format!("Constructor {} requires 'new'", callee_name(vm, call))))
}

/// A value with its type, as V8 shows one for which it has no source text.
pub(crate) fn describe_with_type(vm: &Vm, value: Value) -> String {
    let type_name = value.type_of(vm).to_rust(vm);
    match value.unpack() {
        Unpacked::Null | Unpacked::Boolean(_) | Unpacked::Number(_) | Unpacked::String(_) => {
            format!("{type_name} {}", value.describe(vm))
        }
        _ => type_name,
    }
}

#[inline]
pub(crate) fn callback(vm: &mut Vm, value: Value) -> Completion<Object> {
    #[cold]
    fn refuse(vm: &mut Vm, value: Value) -> Throw {
        vm.type_error(&format!("{} is not a function", describe_with_type(vm, value)))
    }
    value.as_callable(vm).ok_or_else(|| refuse(vm, value))
}

/// `owner` is like "Reflect" or "Iterator.prototype".
#[inline]
pub(crate) fn object_for(vm: &mut Vm, call: Call, value: Value, owner: &str) -> Completion<Object> {
    value.as_object().ok_or_else(|| vm.type_error(&format!("{owner}.{} called on non-object", callee_name(vm, call))))
}

/// `method` is like "Object.groupBy".
#[cold]
pub(crate) fn called_on_nullish(vm: &mut Vm, method: &str) -> Throw {
    vm.type_error(&format!("{method} called on null or undefined"))
}

/// <https://tc39.es/ecma262/#sec-getoptionsobject>
pub(crate) fn options(vm: &mut Vm, value: Value) -> Completion<Option<Object>> {
    if value.is_undefined() { Ok(None) } else { value.require_object(vm, "The options argument").map(Some) }
}

pub(crate) fn option(vm: &mut Vm, options: Option<Object>, name: &str) -> Completion {
    let key = vm.key(name);
    options.map_or(Ok(Value::UNDEFINED), |options| options.get(vm, key))
}

/// An option that must be one of some strings, of which the first is the default.
pub(crate) fn choice<T: Copy>(vm: &mut Vm, value: Value, choices: &[(&str, T)]) -> Completion<T> {
    let text = value.as_string().map(|text| text.to_rust(vm));
    let found = choices.iter().find(|(name, _)| value.is_undefined() || text.as_deref() == Some(name));
    found.map(|&(_, chosen)| chosen).ok_or_else(|| vm.type_error(&format!("Invalid option {}", value.describe(vm))))
}

/// A position in `0..=length`, counted from the end if it is negative.
#[inline]
pub(crate) fn clamped_index(vm: &mut Vm, value: Value, length: u64) -> Completion<u64> {
    let index = match value.as_int() {
        Some(index) => index.into(),
        None if value.is_undefined() => 0,
        None => value.to_integer_or_infinity(vm)? as i64,
    };
    Ok(if index < 0 { length.saturating_add_signed(index) } else { length.min(index as u64) })
}

/// `clamped_index`, where `undefined` means `length`.
#[inline]
pub(crate) fn clamped_end(vm: &mut Vm, value: Value, length: u64) -> Completion<u64> {
    if value.is_undefined() { Ok(length) } else { clamped_index(vm, value, length) }
}

/// The position that `at` and `with` mean, which may be past the end.
#[inline]
pub(crate) fn relative_index(index: f64, length: u64) -> Option<u64> {
    if index < 0.0 { length.checked_add_signed(index as i64) } else { Some(index as u64) }
}

/// One more than the position from which `lastIndexOf` searches.
#[inline]
pub(crate) fn backward_search_end(vm: &mut Vm, call: Call, length: u64) -> Completion<u64> {
    let Some(from) = call.args().get(1) else { return Ok(length) };
    let from = relative_index(from.to_integer_or_infinity(vm)?, length);
    Ok(from.map_or(0, |from| from.saturating_add(1).min(length)))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.sort>
pub(crate) fn comparator(vm: &mut Vm, value: Value) -> Completion<Option<Object>> {
    if value.is_undefined() || value.as_callable(vm).is_some() {
        return Ok(value.as_object());
    }
    let message = format!("The comparison function must be either a function or undefined: {}", value.display(vm));
    Err(vm.type_error(&message))
}
