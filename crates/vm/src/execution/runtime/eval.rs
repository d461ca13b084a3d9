//! <https://tc39.es/ecma262/#sec-performeval>

use crate::Vm;
use crate::code::{ScopeInfo, Script};
use crate::execution::{Completion, Scope};
use crate::object::Object;
use crate::value::Value;
use glowplug_bytecode::Goal;

/// What calling `eval` by any other name does.
pub fn indirect_eval(vm: &mut Vm, argument: Value) -> Completion {
    let Some(source) = argument.as_string() else { return Ok(argument) };
    let global = vm.realm().global(vm);
    Script::for_eval(vm, source)?.compile(vm, Goal::IndirectEval)?.call(vm, global.into(), &[])
}

pub(super) fn direct_eval(vm: &mut Vm, arguments: Object, scope: Option<Scope>, site: ScopeInfo) -> Completion {
    let argument = if arguments.array_length(vm) == 0 { Value::UNDEFINED } else { arguments.get_at(vm, 0)? };
    let Some(source) = argument.as_string() else { return Ok(argument) };
    let script = Script::for_eval(vm, source)?;
    let template = script.parse(vm, Goal::DirectEval { scopes: &ScopeInfo::chain(vm, Some(site)) });
    let template = template.map_err(|error| vm.compile_error(&error))?;
    script.instantiate(vm, &template, Some(site), scope)?.call(vm, Value::UNDEFINED, &[])
}
