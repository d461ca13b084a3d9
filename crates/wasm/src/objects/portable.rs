//! Modules and shared memories in a structured clone.

use super::{Memory, module};
use crate::module::{Limits, MemoryType, Module};
use glowplug_builtins::structured::{Portable, SharedModule};
use glowplug_vm::for_builtins::{Completion, Object, Vm};
use std::sync::Arc;

pub static HOOKS: Portable = Portable {
    share_module: |vm, object| Ok(Arc::clone(&module::code_of(vm, object)?.module) as SharedModule),
    receive_module,
    share_memory: |vm, object| match Memory(object).type_(vm) {
        MemoryType { is_shared: true, limits: Limits { maximum: Some(maximum), .. } } => {
            Ok(Some((Memory(object).buffer(vm)?, maximum)))
        }
        _ => Ok(None),
    },
    receive_memory: |vm, buffer, maximum| Ok(Memory::around(vm, buffer, maximum)?.0),
};

fn receive_module(vm: &mut Vm, shared: SharedModule) -> Completion<Object> {
    let shared = shared.downcast::<Module>().map_err(|_| vm.type_error("What was shared is not a module"))?;
    module::new(vm, shared)
}
