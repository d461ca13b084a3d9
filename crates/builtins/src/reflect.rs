//! <https://tc39.es/ecma262/#sec-reflect-object>

use crate::arguments::object_for;
use crate::function::{applied, argument_list};
use crate::object::{as_prototype, describe_property, own_keys, prototype_of};
use crate::support::define_namespace;
use glowplug_vm::for_builtins::{Call, Completion, Descriptor, Native, Object, PropertyKey, Shortcut, Value, Vm};

static FUNCTIONS: [Native; 13] = [
    Native::method("defineProperty", 3, define_property),
    Native::method("deleteProperty", 2, |vm, call| ask_about_key(vm, call, Object::delete)),
    Native::method("apply", 3, apply).with_shortcut(Shortcut::ReflectApply).hidden(),
    Native::method("construct", 2, construct).hidden(),
    Native::method("get", 2, get),
    Native::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    Native::method("getPrototypeOf", 1, |vm, call| target(vm, call).and_then(|_| prototype_of(vm, call.arg(0)))),
    Native::method("has", 2, |vm, call| ask_about_key(vm, call, Object::has_key)),
    Native::method("isExtensible", 1, |vm, call| target(vm, call)?.is_extensible(vm).map(Value::from)),
    Native::method("ownKeys", 1, |vm, call| target(vm, call).and_then(|_| own_keys(vm, call.arg(0), |_| true))),
    Native::method("preventExtensions", 1, |vm, call| target(vm, call)?.prevent_extensions(vm).map(Value::from)),
    Native::method("set", 3, set),
    Native::method("setPrototypeOf", 2, set_prototype_of),
];
pub(crate) static NATIVES: &[&[Native]] = &[&FUNCTIONS];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    define_namespace(vm, "Reflect", &FUNCTIONS).map(drop)
}

fn target(vm: &mut Vm, call: Call) -> Completion<Object> {
    object_for(vm, call, call.arg(0), "Reflect")
}

fn target_and_key(vm: &mut Vm, call: Call) -> Completion<(Object, PropertyKey)> {
    Ok((target(vm, call)?, call.arg(1).to_key(vm)?))
}

fn ask_about_key(vm: &mut Vm, call: Call, ask: fn(Object, &mut Vm, PropertyKey) -> Completion<bool>) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    ask(target, vm, key).map(Value::from)
}

fn apply(vm: &mut Vm, call: Call) -> Completion {
    let (function, arguments) = (applied(vm, call.arg(0))?, argument_list(vm, call.arg(2))?);
    function.apply(vm, call.arg(1), arguments, false)
}

/// <https://tc39.es/ecma262/#sec-reflect.construct>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let mut constructor = |value: Value| {
        value.as_constructor(vm).ok_or_else(|| vm.type_error(&format!("{} is not a constructor", value.display(vm))))
    };
    let target = constructor(call.arg(0))?;
    let new_target = call.args().get(2).copied().map_or(Ok(target), constructor)?;
    let arguments = argument_list(vm, call.arg(1))?;
    target.apply(vm, new_target.into(), arguments, true)
}

fn define_property(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    let descriptor = Descriptor::from_value(vm, call.arg(2))?;
    target.define_own_property(vm, key, &descriptor).map(Value::from)
}

fn get(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    target.get_for(vm, key, call.args().get(2).copied().unwrap_or(target.into()))
}

fn set(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    let done = match call.args().get(3) {
        Some(&receiver) if receiver != target.into() => target.set_with_receiver(vm, key, call.arg(2), receiver),
        _ => target.try_set(vm, key, call.arg(2)),
    };
    done.map(Value::from)
}

fn get_own_property_descriptor(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    let property = target.get_own_property(vm, key)?;
    describe_property(vm, property)
}

fn set_prototype_of(vm: &mut Vm, call: Call) -> Completion {
    let (target, prototype) = (target(vm, call)?, as_prototype(vm, call.arg(1))?);
    target.set_prototype_of(vm, prototype).map(Value::from)
}
