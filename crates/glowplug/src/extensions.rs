//! The globals that are features of this crate.

use glowplug_builtins::structured::Portable;
use glowplug_vm::for_builtins::{Completion, Native, Realm, Vm};

pub(crate) fn natives() -> Vec<&'static [Native]> {
    #[cfg(feature = "wasm")]
    return glowplug_wasm::NATIVES.to_vec();
    #[cfg(not(feature = "wasm"))]
    Vec::new()
}

fn can_run_wasm(vm: &Vm) -> bool {
    #[cfg(feature = "wasm")]
    return !vm.options.jitless && glowplug_wasm::is_supported();
    #[cfg(not(feature = "wasm"))]
    !vm.options.jitless
}

pub(crate) fn new_realm(vm: &mut Vm) -> Completion<Realm> {
    glowplug_builtins::new_realm(vm, |_vm| {
        // A runtime that is made to be saved may be restored with other options.
        #[cfg(feature = "wasm")]
        if can_run_wasm(_vm) || _vm.options.eager_bytecode {
            glowplug_wasm::install(_vm)?;
        }
        Ok(())
    })
}

/// For a runtime from a snapshot: takes away the globals that its options rule out.
pub(crate) fn adapt(vm: &mut Vm) {
    if let Some(realm) = vm.roots.first_realm(vm).filter(|_| !can_run_wasm(vm)) {
        let remove = |vm: &mut Vm| {
            let key = vm.key("WebAssembly");
            realm.global(vm).delete(vm, key)
        };
        // If a script has made it permanent, it stays, and its functions throw.
        _ = vm.enter(|vm| vm.in_realm(realm, remove));
    }
}

pub(crate) fn portable() -> Option<&'static Portable> {
    #[cfg(feature = "wasm")]
    return Some(&glowplug_wasm::portable::HOOKS);
    #[cfg(not(feature = "wasm"))]
    None
}
