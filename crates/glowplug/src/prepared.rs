//! Compiling scripts ahead of the runs that will want them.

use crate::{Context, Result, Value};
/// See [`Context::prepare_script`] for an example.
pub use glowplug_vm::for_builtins::{CodeProfile, ScriptKind, ScriptProfile};

impl<'s> Context<'s> {
    /// From now on, what is compiled of the program's scripts goes into a profile. That has none of the program's data.
    ///
    /// See [`Context::prepare_script`] for an example.
    pub fn record_code(&mut self) {
        self.vm.record_code();
    }

    /// The sum of the [`ScriptProfile::work`] that [`Context::take_code_profile`] would give.
    ///
    /// See [`Context::prepare_script`] for an example.
    pub fn recorded_work(&self) -> u64 {
        self.vm.recorded_work()
    }

    /// What has been recorded since the last call. It can be stored with `borsh`, for the same build.
    ///
    /// See [`Context::prepare_script`] for an example.
    pub fn take_code_profile(&mut self) -> CodeProfile {
        self.vm.take_code_profile()
    }

    /// Compiles from `source` what the profile lists of one of its scripts, and runs none of it. Compiling a script of the same
    /// name, kind and source then costs next to nothing, in this runtime and in those that start from a snapshot of it.
    ///
    /// ```
    /// use glowplug::{Options, Runtime, Snapshot};
    ///
    /// const SOURCE: &str = "function twice(n) { return 2 * n; } twice(21)";
    /// let base = Runtime::new(Options::default())?.snapshot()?;
    /// let run = |snapshot: Snapshot| -> Result<_, Box<dyn std::error::Error>> {
    ///     Ok(Runtime::from_snapshot(Options::default(), &[], snapshot)?.with(|cx| {
    ///         cx.record_code();
    ///         assert_eq!(cx.eval("twice.js", SOURCE)?.as_number(), Some(42.0));
    ///         Ok((cx.recorded_work(), cx.take_code_profile()))
    ///     })?)
    /// };
    /// let (work, profile) = run((&base).into())?;
    /// assert!(work > 0);
    ///
    /// let (mut builder, mut file) = (Runtime::from_snapshot(Options::default(), &[], &base)?, tempfile::tempfile()?);
    /// builder.with(|cx| {
    ///     let source = cx.string(SOURCE)?;
    ///     cx.prepare_script(&profile, &profile.scripts[0], source)
    /// })?;
    /// builder.write_overlay(&base, &mut file)?;
    ///
    /// // SAFETY: this program has just written the file, and nothing else can reach it.
    /// let overlay = unsafe { Snapshot::from_file(&file, 0) };
    /// assert_eq!(run(Snapshot::from(&base).with_overlay(overlay))?.0, 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prepare_script(&mut self, all: &CodeProfile, script: &ScriptProfile, source: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let source = source.raw.to_string(vm)?;
            vm.prepare_script(all, script, source)
        })
    }

    /// Has the machine code of large WebAssembly modules kept between runs. `open` gets a module's key, and gives the file for that
    /// key, open for reading and writing, or `None` to keep nothing. A file that is empty, damaged or in use elsewhere is fine.
    ///
    /// ```
    /// use glowplug::{Options, Runtime};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let open = move |key: u64| {
    ///     std::fs::File::options().read(true).write(true).create(true).open(folder.path().join(key.to_string())).ok()
    /// };
    /// // SAFETY: the folder is this process's own.
    /// Runtime::new(Options::default())?.with(|cx| Ok(unsafe { cx.keep_wasm_code(open) }))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Safety
    /// What the files hold is run. Only this build of the program may write to them.
    #[allow(unsafe_code)]
    pub unsafe fn keep_wasm_code(&mut self, open: impl Fn(u64) -> Option<std::fs::File> + Send + 'static) {
        self.vm.foreign.open_code_file = Some(Box::new(open));
    }
}
