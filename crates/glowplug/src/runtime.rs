//! A heap with a realm in it.

use crate::{Binding, Context, Error, Options, Result, host};
use glowplug_vm::{Kind, Object, Vm};
use std::io;

/// One JavaScript engine. Runtimes share nothing, and each is used by one thread at a time.
pub struct Runtime {
    pub(crate) vm: Box<Vm>,
}

impl Runtime {
    /// Fails if the system has no address space for the heap.
    pub fn new(options: Options) -> io::Result<Runtime> {
        Runtime::with_bindings(options, &[])
    }

    /// A runtime in which [`Context::bind`] accepts these tables.
    pub fn with_bindings(options: Options, bindings: &[&'static [Binding]]) -> io::Result<Runtime> {
        let mut vm = Vm::new(options.for_vm(), &host::natives())?;
        vm.host = Some(Box::new(host::Host::new(bindings, crate::snapshot::build_id(options, bindings))));
        options.compiler()?.into_iter().for_each(|compiler| vm.set_compiler(compiler));
        let made = vm.enter(|vm| {
            glowplug_builtins::new_realm(vm)?;
            let stash = Object::create(vm, Kind::Ordinary, None)?;
            vm.roots.set_host(vm, stash.into());
            glowplug_vm::Completion::Ok(())
        });
        made.map_err(|_| io::Error::other("the heap or the stack is too small for the standard library"))?;
        Ok(Runtime { vm })
    }

    /// Has `listener` given the name and the disassembly of each function as it is compiled to bytecode.
    pub fn on_bytecode(&mut self, listener: impl FnMut(&str, &str) + Send + 'static) {
        self.vm.on_bytecode = Some(Box::new(listener));
    }

    /// Runs `work` in the runtime's first realm. An exception that it passes on becomes plain data.
    pub fn with<T>(
        &mut self,
        work: impl for<'s> FnOnce(&mut Context<'s>) -> Result<'s, T>,
    ) -> std::result::Result<T, Error> {
        self.vm.enter(|vm| {
            let realm = vm.roots.first_realm(vm).expect("`new` made a realm");
            let mut context = Context::new(vm, realm);
            let result = work(&mut context).map_err(|exception| context.to_error(exception));
            context.vm.take_termination();
            result
        })
    }
}
