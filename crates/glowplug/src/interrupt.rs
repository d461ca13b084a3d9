//! Reaching a runtime from another thread while a script runs.

use crate::Context;
use glowplug_vm::Vm;

type Handler = for<'s> fn(&mut Context<'s>);

/// It may outlive its runtime.
#[derive(Clone)]
pub struct InterruptHandle(glowplug_vm::Interrupter);

impl InterruptHandle {
    /// Has the runtime's handlers run, when a script next calls a function or has turned a loop for a while.
    pub fn request(&self) {
        self.0.request_callback();
    }
}

#[derive(Default)]
struct Handlers(Vec<Handler>);

fn run_handlers(vm: &mut Vm) {
    let Some(realm) = vm.roots.first_realm(vm) else { return };
    let mut context = Context::new(vm, realm);
    context.state::<Handlers>().0.clone().into_iter().for_each(|handler| handler(&mut context));
}

impl Context<'_> {
    /// Adds a handler. It runs between two instructions of a script, and may itself run scripts.
    pub fn on_interrupt(&mut self, handler: Handler) -> InterruptHandle {
        self.state::<Handlers>().0.push(handler);
        self.vm.set_interrupt_callback(run_handlers);
        InterruptHandle(self.vm.interrupter())
    }

    /// For a host function that waits for long, during which no script would run them.
    pub fn run_interrupt_handlers(&mut self) {
        run_handlers(self.vm);
    }
}
