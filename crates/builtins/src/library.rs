//! The library's own JavaScript, which a compiler treats like any other.
//!
//! A source is a function body that returns an array of object literals, whose methods become built-ins. Its free
//! variables are the properties of the realm's library scope. Those start with `$`, and no stack trace shows them.

use glowplug_vm::for_builtins::{Attributes, Completion, Goal, JsString, Native, Object, Script, Value, Vm};

/// Makes a table's functions visible to the library's JavaScript.
pub(crate) fn expose(vm: &mut Vm, helpers: &'static [Native]) -> Completion<()> {
    vm.realm().library_scope(vm).install(vm, helpers)
}

/// Runs `source`, and gives each target the methods of the literal in the same position.
pub(crate) fn install_source(vm: &mut Vm, source: &str, targets: &[Object]) -> Completion<()> {
    let source = JsString::new(vm, source);
    let script = Script::new(vm, source, JsString::EMPTY, Script::BUILT_IN);
    let literals = script.compile(vm, Goal::FunctionBody { parameters: &[] })?.call(vm, Value::UNDEFINED, &[])?;
    let literals = literals.to_object(vm)?;
    for (position, target) in (0..).zip(targets) {
        let literal = literals.get_at(vm, position)?.to_object(vm)?;
        for (key, slot) in literal.shape(vm).properties(vm) {
            target.define(vm, key, literal.slot(vm, slot.index), Attributes::HIDDEN)?;
        }
    }
    Ok(())
}
