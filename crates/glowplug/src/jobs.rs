//! The job queue, and what passes along it.

use crate::{Context, Result, Value};
use glowplug_vm::Vm;

/// A promise that was rejected and has no handler, or one that has got a handler since it was reported.
#[derive(Clone, Copy, Debug)]
pub struct Rejection<'s> {
    pub promise: Value<'s>,
    pub reason: Value<'s>,
    pub is_handled: bool,
}

impl<'s> Context<'s> {
    /// Has [`Context::run_jobs`] call the function, after the jobs that are already waiting.
    pub fn enqueue_job(&mut self, function: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| function.raw.require_callable(vm).map(|function| vm.enqueue_callback(function)))
    }

    /// Runs promise jobs until there are none, or one throws.
    pub fn run_jobs(&mut self) -> Result<'s, ()> {
        self.run(Vm::run_jobs)
    }

    /// The oldest news of a rejected promise. It is not given again.
    pub fn take_rejection(&mut self) -> Option<Rejection<'s>> {
        let glowplug_vm::Rejection { promise, reason, is_handled } = self.vm.take_rejection()?;
        Some(Rejection { promise: self.root(promise.into()), reason: self.root(reason), is_handled })
    }

    /// The reason of the oldest promise that was rejected and still has no handler. It is not given again.
    pub fn take_unhandled_rejection(&mut self) -> Option<Value<'s>> {
        std::iter::from_fn(|| self.take_rejection()).find(|news| !news.is_handled).map(|news| news.reason)
    }

    /// A value that each job, and each continuation of an `await`, inherits from the code that created it.
    pub fn async_context(&mut self) -> Value<'s> {
        self.root(self.vm.roots.async_context(self.vm))
    }

    pub fn set_async_context(&mut self, context: Value<'s>) {
        self.vm.roots.set_async_context(self.vm, context.raw);
    }
}
