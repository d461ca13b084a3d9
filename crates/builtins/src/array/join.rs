//! The methods that make a string of an array.

use super::generic::{Walk, this_with_length};
use crate::object::class_text;
use glowplug_vm::for_builtins::{Call, Completion, JsString, Object, StringBuilder, Units, Value, Vm, name};

/// Whether a call further out is already joining the receiver. A cycle then adds nothing, as on the web.
#[cold]
fn is_cyclic(vm: &Vm, call: Call) -> bool {
    vm.stack_frames().skip(1).any(|frame| frame.this == call.this() && frame.function == call.callee())
}

/// `separator` is as it was passed. `convert` is given each element that is not nullish.
#[inline]
pub(crate) fn join_elements(
    vm: &mut Vm,
    call: Call,
    (array, length): (Object, u64),
    separator: Value,
    convert: impl Fn(&mut Vm, Value) -> Completion,
) -> Completion {
    let separator =
        if separator.is_undefined() { JsString::from_latin1_char(b',') } else { separator.to_string(vm)? };
    let separator = separator.flatten(vm);
    if length.saturating_sub(1).saturating_mul(separator.len(vm).into()) > JsString::MAX_LENGTH.into() {
        return Err(vm.range_error("Invalid string length"));
    }
    let (mut text, mut may_be_cyclic) = (StringBuilder::with_capacity(8 * length.min(1 << 16) as usize), true);
    let mut walk = Walk::new(length);
    let mut all = 0..length;
    // With a separator, every gap adds to the text.
    while let Some(position) = if separator.is_empty(vm) { walk.next(vm, array) } else { all.next() } {
        vm.poll()?;
        if position > 0 && !separator.is_empty(vm) {
            text.push_units(separator.units(vm));
        }
        let element = array.get_at(vm, position)?;
        if element.is_nullish() {
            continue;
        }
        if element.is_object() {
            if std::mem::take(&mut may_be_cyclic) && is_cyclic(vm, call) {
                return Ok(JsString::EMPTY.into());
            }
            walk.forget_gaps();
        }
        let element = convert(vm, element)?;
        if let Some(integer) = element.as_int() {
            text.push_units(Units::Latin1(itoa::Buffer::new().format(integer).as_bytes()));
        } else {
            let part = element.to_string(vm)?;
            if length == 1 {
                return Ok(part.into());
            }
            text.push(vm, part);
        }
        text.check_length(vm)?;
    }
    text.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.join>
pub(super) fn join(vm: &mut Vm, call: Call) -> Completion {
    let elements = this_with_length(vm, call)?;
    join_elements(vm, call, elements, call.arg(0), |_, element| Ok(element))
}

/// Passes on the locales and options, as ECMA-402 has it.
pub(crate) fn locale_text(vm: &mut Vm, call: Call, element: Value) -> Completion {
    element.invoke(vm, name::toLocaleString, &[call.arg(0), call.arg(1)])
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tolocalestring>
pub(super) fn to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    let elements = this_with_length(vm, call)?;
    join_elements(vm, call, elements, Value::UNDEFINED, |vm, element| locale_text(vm, call, element))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tostring>
pub(super) fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let array = call.this().to_object(vm)?;
    match array.get(vm, name::join)?.as_callable(vm) {
        Some(join) => join.call(vm, array.into(), &[]),
        None => class_text(vm, array.into(), None),
    }
}
