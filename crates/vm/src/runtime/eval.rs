//! <https://tc39.es/ecma262/#sec-performeval>

use crate::{Completion, Goal, JsString, Object, Scope, ScopeInfo, Script, Value, Vm};

/// The code of an `eval` takes the name of the script that runs it, from which its `import()`s start.
fn script_for(vm: &mut Vm, source: JsString) -> Script {
    let caller = vm.running_script_position().and_then(|(code, _)| code.script(vm));
    let script = Script::new(vm, source, caller.map_or(JsString::EMPTY, |caller| caller.name(vm)), Script::EVAL);
    script.set_owner(vm, caller.map_or(Value::UNDEFINED, Value::cell));
    script
}

/// What calling `eval` by any other name does.
pub fn indirect_eval(vm: &mut Vm, argument: Value) -> Completion {
    let Some(source) = argument.as_string() else { return Ok(argument) };
    let global = vm.realm().global(vm);
    script_for(vm, source).compile(vm, Goal::IndirectEval)?.call(vm, global.into(), &[])
}

pub(super) fn direct_eval(vm: &mut Vm, arguments: Object, scope: Option<Scope>, site: ScopeInfo) -> Completion {
    let argument = if arguments.array_length(vm) == 0 { Value::UNDEFINED } else { arguments.get_at(vm, 0)? };
    let Some(source) = argument.as_string() else { return Ok(argument) };
    let script = script_for(vm, source);
    let template = script.parse(vm, Goal::DirectEval { scopes: &ScopeInfo::chain(vm, Some(site)) });
    let template = template.map_err(|error| vm.compile_error(&error))?;
    script.instantiate(vm, &template, Some(site), scope)?.call(vm, Value::UNDEFINED, &[])
}
