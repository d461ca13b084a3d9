//! Telling the embedder of each promise's life, as Node's `v8.promiseHooks` and `async_hooks` need.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::Values;
use crate::object::Object;
use crate::realm::Promise;
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) enum Event {
    /// A promise has been made. The hook also gets the one that it continues, if any.
    Init,
    /// A job that will settle the promise is about to run.
    Before,
    After,
    /// It is being fulfilled or rejected.
    Settled,
}

impl Vm {
    /// The functions to call for `init`, `before`, `after` and `settled`. What they throw is dropped.
    pub fn set_promise_hooks(&mut self, hooks: [Option<Object>; 4]) {
        let values = hooks.map(|hook| hook.map_or(Value::UNDEFINED, Value::from));
        let stored = hooks.iter().any(Option::is_some).then(|| Values::of(self, values));
        self.roots.set_promise_hooks(self, stored);
    }

    /// While it has, no promise that the language calls for may be left unmade.
    #[inline(always)]
    pub fn has_promise_hooks(&self) -> bool {
        self.roots.promise_hooks(self).is_some()
    }

    #[inline(always)]
    pub(super) fn tell_promise_hook(&mut self, event: Event, promise: Object, parent: Option<Promise>) {
        if self.has_promise_hooks() {
            self.call_promise_hook(event, promise, parent);
        }
    }

    #[cold]
    fn call_promise_hook(&mut self, event: Event, promise: Object, parent: Option<Promise>) {
        let hook = self.roots.promise_hooks(self).and_then(|hooks| hooks.get(self, event as u32).as_object());
        let Some(hook) = hook else { return };
        let arguments = [promise.into(), parent.map_or(Value::UNDEFINED, |parent| parent.0.into())];
        let count = if matches!(event, Event::Init) { 2 } else { 1 };
        // A termination stays in force, and ends the script at its next poll.
        if hook.call(self, Value::UNDEFINED, &arguments[..count]).is_err() {
            self.take_exception();
        }
    }

    /// Runs a job between the hooks for the promise that it serves.
    #[cold]
    pub(super) fn between_promise_hooks(
        &mut self,
        promise: Object,
        work: impl FnOnce(&mut Vm) -> Completion<()>,
    ) -> Completion<()> {
        self.tell_promise_hook(Event::Before, promise, None);
        let outcome = self.attempt(work)?;
        self.tell_promise_hook(Event::After, promise, None);
        outcome.map_err(|exception| self.rethrow(exception))
    }
}
