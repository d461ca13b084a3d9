//! <https://tc39.es/ecma262/#sec-global-object>

use crate::support::define_global;
use glowplug_vm::for_builtins::{Attributes, Completion, Intrinsic, Native, Shortcut, Value, Vm, name, runtime};

pub(crate) static NATIVES: &[&[Native]] = &[&FUNCTIONS];

static FUNCTIONS: [Native; 3] = [
    Native::method("eval", 1, |vm, call| runtime::indirect_eval(vm, call.arg(0))),
    Native::method("isFinite", 1, |vm, call| Ok(call.arg(0).to_number(vm)?.is_finite().into()))
        .with_shortcut(Shortcut::SaysOfInt(true)),
    Native::method("isNaN", 1, |vm, call| Ok(call.arg(0).to_number(vm)?.is_nan().into()))
        .with_shortcut(Shortcut::SaysOfInt(false)),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    let global = vm.realm().global(vm);
    define_global(vm, "globalThis", global)?;
    for (key, value) in
        [(name::Infinity, f64::INFINITY.into()), (name::NaN, Value::NAN), (name::undefined, Value::UNDEFINED)]
    {
        global.define(vm, key, value, Attributes::NONE)?;
    }
    global.install(vm, &FUNCTIONS)?;
    let eval = global.get(vm, name::eval)?.assume();
    vm.realm().set_intrinsic(vm, Intrinsic::Eval, eval);
    Ok(())
}
