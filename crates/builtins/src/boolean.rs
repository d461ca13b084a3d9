//! <https://tc39.es/ecma262/#sec-boolean-objects>

use crate::support::{define_constructor, incompatible_receiver};
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Kind, Native, Object, Shortcut, Value, Vm};

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Boolean", 1, construct).with_shortcut(Shortcut::Boolean)];
static PROTOTYPE: [Native; 2] = [Native::method("toString", 0, to_string), Native::method("valueOf", 0, value_of)];
pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTOR, &PROTOTYPE];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    define_constructor(vm, &CONSTRUCTOR[0], Intrinsic::BooleanPrototype)?;
    vm.intrinsic(Intrinsic::BooleanPrototype).install(vm, &PROTOTYPE)
}

/// <https://tc39.es/ecma262/#sec-boolean-constructor-boolean-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let value = Value::from(call.arg(0).to_boolean(vm));
    let Some(new_target) = call.new_target() else { return Ok(value) };
    let wrapper = Object::from_constructor(vm, Kind::BooleanObject, new_target, Intrinsic::BooleanPrototype)?;
    wrapper.set_internal(vm, 0, value);
    Ok(wrapper.into())
}

/// <https://tc39.es/ecma262/#sec-thisbooleanvalue>
fn this_boolean(vm: &mut Vm, call: Call, method: &str) -> Completion {
    let value = call.this().as_kind(vm, Kind::BooleanObject).map_or(call.this(), |wrapper| wrapper.internal(vm, 0));
    if value.as_bool().is_some() { Ok(value) } else { Err(incompatible_receiver(vm, method, value)) }
}

fn to_string(vm: &mut Vm, call: Call) -> Completion {
    Ok(this_boolean(vm, call, "Boolean.prototype.toString")?.to_string(vm)?.into())
}

fn value_of(vm: &mut Vm, call: Call) -> Completion {
    this_boolean(vm, call, "Boolean.prototype.valueOf")
}
