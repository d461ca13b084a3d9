//! What the parts share for setting themselves up.

use glowplug_vm::{Attributes, Completion, Function, Intrinsic, Native, Object, Throw, Value, Vm, name};

pub(crate) fn define_global(vm: &mut Vm, global_name: &str, value: impl Into<Value>) -> Completion<()> {
    let key = vm.key(global_name);
    vm.realm().global(vm).define(vm, key, value, Attributes::HIDDEN)
}

/// Makes a constructor, and ties it and its prototype together.
pub(crate) fn new_constructor(vm: &mut Vm, native: &'static Native, prototype: Intrinsic) -> Completion<Object> {
    let (constructor, prototype) = (Function::native(vm, native, &[]).object(), vm.intrinsic(prototype));
    constructor.define(vm, name::prototype, prototype, Attributes::NONE)?;
    prototype.define(vm, name::constructor, constructor, Attributes::HIDDEN)?;
    Ok(constructor)
}

/// `new_constructor`, as a global.
pub(crate) fn define_constructor(vm: &mut Vm, native: &'static Native, prototype: Intrinsic) -> Completion<Object> {
    let constructor = new_constructor(vm, native, prototype)?;
    define_global(vm, native.name, constructor).map(|()| constructor)
}

/// `method` is like "Map.prototype.get".
#[cold]
pub(crate) fn incompatible_receiver(vm: &mut Vm, method: &str, receiver: Value) -> Throw {
    vm.type_error(&format!("Method {method} called on incompatible receiver {}", receiver.display(vm)))
}
