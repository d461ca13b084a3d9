//! Keeping bytecode between runs.

use crate::Context;
use crate::host::Host;
/// See [`Context::use_compile_cache`] for an example.
pub use glowplug_vm::for_builtins::CodeStore;

impl Context<'_> {
    /// Differs between builds of the engine and of the host. A [`CodeStore`] must keep their entries apart.
    ///
    /// ```
    /// # use glowplug::{Options, Runtime};
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let mut other = Runtime::new(Options { host_build: 2, ..Options::default() }).unwrap();
    /// assert_ne!(cx.build_id(), other.with(|cx| Ok(cx.build_id())).unwrap());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn build_id(&mut self) -> u64 {
        Host::of(self.vm).build_id
    }

    /// Modules and function bodies that are compiled from now on take their bytecode from the store, if it has it.
    ///
    /// ```
    /// # use std::{collections::HashMap, sync::{Arc, Mutex}};
    /// #[derive(Clone, Default)]
    /// struct Memory(Arc<Mutex<HashMap<u64, Vec<u8>>>>);
    ///
    /// impl glowplug::CodeStore for Memory {
    ///     fn load(&mut self, slot: u64) -> Option<Vec<u8>> {
    ///         self.0.lock().ok()?.get(&slot).cloned()
    ///     }
    ///
    ///     fn save(&mut self, slot: u64, bytes: &[u8]) {
    ///         self.0.lock().unwrap().insert(slot, bytes.into());
    ///     }
    /// }
    ///
    /// // A short source is not worth an entry.
    /// let (store, source) = (Memory::default(), format!("return 0{}", " + 1".repeat(500)));
    /// for _run in 0..2 {
    ///     glowplug::Runtime::new(Default::default())?.with(|cx| {
    ///         cx.use_compile_cache(store.clone());
    ///         let sum = cx.compile_function("sum.js", &[], &source)?;
    ///         assert_eq!(cx.apply::<u32>(sum, ())?, 500);
    ///         cx.flush_compile_cache();
    ///         Ok(())
    ///     })?;
    ///     assert_eq!(store.0.lock().unwrap().len(), 1);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn use_compile_cache(&mut self, store: impl CodeStore + 'static) {
        self.vm.set_code_store(Box::new(store));
    }

    /// Gives the store what has been compiled since the last call. Nothing else does.
    ///
    /// See [`Context::use_compile_cache`] for an example.
    pub fn flush_compile_cache(&mut self) {
        self.vm.flush_compile_cache();
    }
}
