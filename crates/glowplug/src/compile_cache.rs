//! Keeping bytecode between runs.

use crate::Context;
use crate::host::Host;
pub use glowplug_vm::CodeStore;

impl Context<'_> {
    /// Differs between builds of the engine and of the host. A [`CodeStore`] must keep their entries apart.
    pub fn build_id(&mut self) -> u64 {
        Host::of(self.vm).build_id
    }

    /// Modules and function bodies that are compiled from now on take their bytecode from the store, if it has it.
    pub fn use_compile_cache(&mut self, store: impl CodeStore + 'static) {
        self.vm.set_code_store(Box::new(store));
    }

    /// Gives the store what has been compiled since the last call. Nothing else does.
    pub fn flush_compile_cache(&mut self) {
        self.vm.flush_compile_cache();
    }
}
