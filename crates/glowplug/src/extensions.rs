//! The globals that are features of this crate.

use glowplug_builtins::structured::Portable;
use glowplug_vm::for_builtins::{Completion, Native, Realm, Vm};

pub(crate) fn natives() -> Vec<&'static [Native]> {
    let features: &[&[&'static [Native]]] = &[
        #[cfg(feature = "intl")]
        glowplug_intl::NATIVES,
        #[cfg(feature = "wasm")]
        glowplug_wasm::NATIVES,
    ];
    features.concat()
}

/// A runtime that is made to be saved has it in any case, since it may be restored with other options.
fn has_wasm(vm: &Vm) -> bool {
    #[cfg(feature = "wasm")]
    let is_supported = glowplug_wasm::IS_SUPPORTED;
    #[cfg(not(feature = "wasm"))]
    let is_supported = false;
    (is_supported && !vm.options.jitless) || vm.options.eager_bytecode
}

pub(crate) fn new_realm(vm: &mut Vm) -> Completion<Realm> {
    glowplug_builtins::new_realm(vm, |_vm| {
        #[cfg(feature = "intl")]
        glowplug_intl::install(_vm)?;
        #[cfg(feature = "wasm")]
        if has_wasm(_vm) {
            glowplug_wasm::install(_vm)?;
        }
        Ok(())
    })
}

/// For a runtime from a snapshot: takes away the globals that its options rule out.
pub(crate) fn adapt(vm: &mut Vm) {
    if let Some(realm) = vm.roots.first_realm(vm).filter(|_| !has_wasm(vm)) {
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
