//! A heap with a realm in it.

use crate::host::{self, Host};
use crate::{Binding, Context, Error, Options, Result, Value};
use glowplug_vm::for_builtins::{Kind, Object, Termination, Vm};
use std::io;
use std::sync::atomic::Ordering::SeqCst;

/// One JavaScript engine. Runtimes share nothing but the bytes that the host has them share. One may move between threads, and is used by one at a time.
///
/// It has the ECMAScript library and nothing else: no files, network, environment or console, unless the host adds them.
///
/// ```
/// let mut runtime = glowplug::Runtime::new(Default::default())?;
/// runtime.eval::<()>("setup.js", "var count = 41")?;
/// let count: u32 = std::thread::spawn(move || runtime.eval("next.js", "++count")).join().unwrap()?;
/// assert_eq!(count, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Runtime {
    pub(crate) vm: Box<Vm>,
}

impl Runtime {
    /// Fails if the system has no address space for the heap.
    ///
    /// See [`Runtime`] for an example.
    pub fn new(options: Options) -> io::Result<Runtime> {
        Runtime::with_bindings(options, &[])
    }

    /// A runtime in which [`Context::bind`] and [`Context::class`] accept these tables.
    ///
    /// See [`bindings!`](crate::bindings) for an example.
    pub fn with_bindings(options: Options, bindings: &[&'static [Binding]]) -> io::Result<Runtime> {
        let mut vm = Vm::new(options.for_vm(), &host::natives())?;
        vm.host = Some(Box::new(Host::new(bindings, crate::snapshot::build_id(options, bindings))));
        if let Some(compiler) = options.compiler()? {
            vm.set_compiler(compiler);
        }
        let made = vm.enter(|vm| {
            crate::extensions::new_realm(vm)?;
            let stash = Object::create(vm, Kind::Ordinary, None)?;
            vm.roots.set_host(vm, stash.into());
            vm.poll()
        });
        made.map_err(|_| io::Error::other("the heap or the stack is too small for the standard library"))?;
        Ok(Runtime { vm })
    }

    /// Has `listener` given the name and the disassembly of each function as it is compiled to bytecode.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// let (sender, names) = std::sync::mpsc::channel();
    /// runtime.on_bytecode(move |name, _disassembly| _ = sender.send(name.to_string()));
    /// runtime.eval::<()>("main.js", "function used() {} function unused() {} used()")?;
    /// let names = Vec::from_iter(names.try_iter());
    /// assert!(names.contains(&"used".into()) && !names.contains(&"unused".into()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_bytecode(&mut self, listener: impl FnMut(&str, &str) + Send + 'static) {
        self.vm.on_bytecode = Some(Box::new(listener));
    }

    /// Runs `work` in the runtime's first realm. An exception that it passes on becomes plain data. If scripts were stopped
    /// by a limit, that is the result whatever `work` gives, and the runtime can be used again.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// let length = runtime.with(|cx| {
    ///     let text = cx.string("four")?;
    ///     Ok(cx.get(text, "length")?.as_number())
    /// })?;
    /// assert_eq!(length, Some(4.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// If `work`, a host function or another of the host's hooks does. Scripts are stopped first, and cannot catch it.
    pub fn with<T>(
        &mut self,
        work: impl for<'s> FnOnce(&mut Context<'s>) -> Result<'s, T>,
    ) -> std::result::Result<T, Error> {
        let run = |vm: &mut Vm| {
            let realm = vm.roots.first_realm(vm).expect("`new` made a realm");
            crate::handle::release_dropped(vm);
            let mut context = Context::new(vm, realm);
            if Host::of(context.vm).watch.is_overdue() {
                _ = context.vm.terminate(Termination::Interrupted);
            }
            let result = work(&mut context).map_err(|exception| context.to_error(exception));
            context.termination().map_or(result, |kind| Err(kind.into()))
        };
        let outcome = self.vm.enter(|vm| vm.call_host(run));
        self.end_entry();
        outcome.unwrap_or_else(|_| unreachable!("the panic has been resumed")).map_err(|error| self.locate_limit(error))
    }

    /// For when the runtime is back in the host's hands.
    pub(crate) fn end_entry(&mut self) {
        let termination = self.vm.take_termination();
        if termination.is_some() {
            Host::of(&mut self.vm).watch.is_requested.store(false, SeqCst);
        }
        if termination == Some(Termination::HeapLimit) {
            crate::memory::recover_from_heap_limit(&mut self.vm);
        }
        if let Some(panic) = self.vm.take_host_panic() {
            std::panic::resume_unwind(panic);
        }
    }

    /// Runs a script, and converts the value of its last statement. See [`Runtime::settle`] for a promise.
    ///
    /// See [`Runtime`] for an example.
    pub fn eval<T: for<'s> crate::FromValue<'s>>(&mut self, name: &str, source: &str) -> std::result::Result<T, Error> {
        self.with(|cx| cx.eval(name, source).and_then(|value: Value| cx.convert(value)))
    }
}
