//! <https://tc39.es/ecma262/#sec-proxy-objects>

use crate::arguments::new_target;
use crate::support::define_global;
use glowplug_vm::for_builtins::{Call, Completion, Function, Native, Object, Value, Vm};

static CONSTRUCTOR: [Native; 1] =
    [Native::constructor("Proxy", 2, |vm, call| new_target(vm, call).and_then(|_| create(vm, call)))];
static FUNCTIONS: [Native; 1] = [Native::method("revocable", 2, revocable)];
static REVOKE: [Native; 1] = [Native::method("", 0, revoke)];
pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTOR, &FUNCTIONS, &REVOKE];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    let constructor = Function::native(vm, &CONSTRUCTOR[0], &[]).object();
    constructor.install(vm, &FUNCTIONS)?;
    define_global(vm, "Proxy", constructor)
}

/// <https://tc39.es/ecma262/#sec-proxycreate>
fn create(vm: &mut Vm, call: Call) -> Completion {
    match call.arg(0).as_object().zip(call.arg(1).as_object()) {
        Some((target, handler)) => Object::new_proxy(vm, target, handler).map(Value::from),
        None => Err(vm.type_error("Cannot create proxy with a non-object as target or handler")),
    }
}

/// <https://tc39.es/ecma262/#sec-proxy.revocable>
fn revocable(vm: &mut Vm, call: Call) -> Completion {
    let proxy = create(vm, call)?;
    let (revoker, result) = (Function::native(vm, &REVOKE[0], &[proxy]), Object::new(vm));
    for (key, value) in [("proxy", proxy), ("revoke", revoker.into())] {
        let key = vm.key(key);
        result.create_data_property(vm, key, value)?;
    }
    Ok(result.into())
}

fn revoke(vm: &mut Vm, call: Call) -> Completion {
    if let Some(proxy) = call.callee().captured(vm, 0).as_object() {
        call.callee().set_captured(vm, 0, Value::NULL);
        proxy.revoke_proxy(vm);
    }
    Ok(Value::UNDEFINED)
}
