//! A function that is overwritten in a table may still be running, with nothing else to keep its instance alive. So such instances
//! are kept until it is known that they are not on the stack.

use super::module::code_of;
use crate::engine::Engine;
use glowplug_vm::for_builtins::{Cell, Completion, Object, Table, Value, Vm};

/// The stack is looked at each time that this many more instances have been kept.
const KEPT_BETWEEN_LOOKS: u32 = 32;

/// It does nothing while any WebAssembly runs.
pub(super) fn release_all(vm: &mut Vm, engine: &Engine) {
    if !engine.is_running() && vm.roots.running_instances(vm).is_some() {
        vm.roots.set_running_instances(vm, None);
    }
}

pub(super) fn keep(vm: &mut Vm, engine: &Engine, instance: Object) -> Completion<()> {
    let mut kept = vm.roots.running_instances(vm).unwrap_or_else(|| Table::new(vm, 0));
    if kept.get(vm, instance.into()).is_some() {
        return Ok(());
    }
    kept.set(vm, instance.into(), Value::TRUE)?;
    if kept.len(vm).is_multiple_of(KEPT_BETWEEN_LOOKS) {
        kept = running_instances(vm, engine)?.unwrap_or(kept);
    }
    vm.roots.set_running_instances(vm, Some(kept));
    Ok(())
}

/// A frame tells only its module. So this gives `None` if the module of any has several instances.
fn running_instances(vm: &mut Vm, engine: &Engine) -> Completion<Option<Table>> {
    let running = Table::new(vm, 0);
    for module in engine.running_modules() {
        let code = code_of(vm, module)?;
        let instances = code.instances.borrow();
        let Some(&only) = instances.iter().next().filter(|_| instances.len() == 1) else { return Ok(None) };
        drop(instances);
        running.set(vm, Object::at(only).into(), Value::TRUE)?;
    }
    Ok(Some(running))
}
