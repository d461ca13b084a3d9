//! <https://tc39.es/ecma262/#sec-global-object>

use crate::support::define_global;
use glowplug_vm::{Attributes, Call, Completion, Goal, Intrinsic, JsString, Native, Script, Value, Vm, name};

pub(crate) static NATIVES: &[&[Native]] = &[&FUNCTIONS];

static FUNCTIONS: [Native; 3] = [
    Native::method("eval", 1, eval),
    Native::method("isFinite", 1, |vm, call| Ok(call.arg(0).to_number(vm)?.is_finite().into())),
    Native::method("isNaN", 1, |vm, call| Ok(call.arg(0).to_number(vm)?.is_nan().into())),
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

/// <https://tc39.es/ecma262/#sec-eval-x>. A direct `eval` never gets here.
fn eval(vm: &mut Vm, call: Call) -> Completion {
    let Some(source) = call.arg(0).as_string() else { return Ok(call.arg(0)) };
    let name = JsString::new(vm, "<anonymous>");
    let script = Script::new(vm, source, name, Script::EVAL);
    if let Some(caller) = vm.running_script_position().and_then(|(code, _)| code.script(vm)) {
        script.set_owner(vm, Value::cell(caller));
    }
    script.compile(vm, Goal::IndirectEval)?.call(vm, vm.realm().global(vm).into(), &[])
}
