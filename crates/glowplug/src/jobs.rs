//! The job queue, and what passes along it.

use crate::{Context, Error, ErrorKind, Result, Runtime, Value};
use glowplug_vm::for_builtins::Vm;

/// A promise that was rejected and has no handler, or one that has got a handler since it was reported.
///
/// See [`Context::take_rejection`] for an example.
#[derive(Clone, Copy, Debug)]
pub struct Rejection<'s> {
    /// The one that was rejected.
    pub promise: Value<'s>,
    /// What it was rejected with.
    pub reason: Value<'s>,
    /// Whether it has a handler now.
    pub is_handled: bool,
}

type Hook = Box<dyn FnMut(&Error) + Send>;

#[derive(Default)]
struct RejectionHook(Option<Hook>);

impl Runtime {
    /// Has `hook` told of each promise that is rejected and still has no handler when the jobs have run. With no hook, the first
    /// one fails [`Runtime::settle`] or [`Runtime::finish`].
    ///
    /// ```
    /// let (mut runtime, (sender, reports)) = (glowplug::Runtime::new(Default::default())?, std::sync::mpsc::channel());
    /// runtime.on_unhandled_rejection(move |error| _ = sender.send(error.message.clone()));
    /// runtime.with(|cx| cx.eval("main.js", "Promise.reject('lost')").and_then(|_| cx.run_jobs()))?;
    /// assert_eq!(reports.try_recv()?, "lost");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_unhandled_rejection(&mut self, hook: impl FnMut(&Error) + Send + 'static) {
        crate::host::Host::of(&mut self.vm).state::<RejectionHook>().0 = Some(Box::new(hook));
    }
}

impl<'s> Context<'s> {
    /// With `false`, `Atomics.wait` is a TypeError, as on a browser's main thread. A snapshot does not keep this.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.allow_blocking(false);
    /// assert!(cx.eval("wait.js", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)").is_err());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn allow_blocking(&mut self, is_allowed: bool) {
        self.vm.allow_blocking(is_allowed);
    }

    /// Has [`Context::run_jobs`] call the function, after the jobs that are already waiting.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let job = cx.eval("main.js", "var order = []; Promise.resolve().then(() => order.push(1)); () => order.push(2)")?;
    /// cx.enqueue_job(job)?;
    /// cx.run_jobs()?;
    /// let order = cx.get(cx.global(), "order")?;
    /// assert_eq!(cx.convert::<Vec<u8>>(order)?, [1, 2]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn enqueue_job(&mut self, function: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| function.raw.require_callable(vm).map(|function| vm.enqueue_callback(function)))
    }

    /// How long a host with an event loop of its own may sleep before it calls [`Context::run_jobs`], so that
    /// `Atomics.waitAsync` times out when it should. `None` if no timeout is pending.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// assert_eq!(cx.next_timeout(), None);
    /// cx.eval("wait.js", "Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000)")?;
    /// assert!(cx.next_timeout().is_some_and(|delay| delay.as_secs() <= 60));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn next_timeout(&self) -> Option<std::time::Duration> {
        self.vm.next_delay()
    }

    /// Has `waker` woken whenever an `Atomics.waitAsync` of this runtime is notified, so that a host with an event loop of its own
    /// knows to call [`Context::run_jobs`]. [`Runtime::settle`] and [`Runtime::finish`] put their own in its place.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// struct Unpark(std::thread::Thread);
    ///
    /// impl std::task::Wake for Unpark {
    ///     fn wake(self: std::sync::Arc<Self>) {
    ///         self.0.unpark();
    ///     }
    /// }
    ///
    /// cx.wake_on_notify(&std::sync::Arc::new(Unpark(std::thread::current())).into());
    /// cx.eval("main.js", "const a = new Int32Array(new SharedArrayBuffer(4)); Atomics.waitAsync(a, 0, 0); Atomics.notify(a, 0)")?;
    /// std::thread::park();
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn wake_on_notify(&mut self, waker: &std::task::Waker) {
        self.vm.wake_on_notify(waker);
    }

    /// Runs promise jobs and [finalizers](Context::on_collected) until there are none, or one throws. Then any hook hears of the unhandled rejections.
    ///
    /// See [`Context::enqueue_job`] for an example.
    pub fn run_jobs(&mut self) -> Result<'s, ()> {
        self.run(Vm::run_jobs)?;
        while self.run_due_finalizers()? {
            self.run(Vm::run_jobs)?;
        }
        while self.state::<RejectionHook>().0.is_some()
            && let Some(error) = self.scope([], |cx, []| cx.run(Vm::poll).map(|()| cx.take_unhandled_error()))?
        {
            self.run(Vm::poll)?;
            if let Some(hook) = &mut self.state::<RejectionHook>().0 {
                hook(&error);
            }
        }
        Ok(())
    }

    pub(crate) fn take_unhandled_error(&mut self) -> Option<Error> {
        let reason = self.take_unhandled_rejection()?;
        let mut error = self.to_error(reason.into());
        error.kind = ErrorKind::UnhandledRejection;
        Some(error)
    }

    /// The oldest news of a rejected promise. It is not given again.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let promise = cx.eval("main.js", "var late = Promise.reject(1); Promise.reject(2); late")?;
    /// assert!(cx.take_rejection().is_some_and(|news| news.promise == promise && !news.is_handled));
    /// assert_eq!(cx.take_unhandled_rejection(), Some(2.0.into()));
    /// cx.eval("handle.js", "late.catch(() => {})")?;
    /// assert!(cx.take_rejection().is_some_and(|news| news.promise == promise && news.is_handled));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn take_rejection(&mut self) -> Option<Rejection<'s>> {
        self.take_rejection_with_context().map(|(news, _)| news)
    }

    /// [`Context::take_rejection`], with the [async context](Context::async_context) of the code that caused the news.
    ///
    /// See [`Context::take_rejection`] for an example.
    pub fn take_rejection_with_context(&mut self) -> Option<(Rejection<'s>, Value<'s>)> {
        let glowplug_vm::for_builtins::Rejection { promise, reason, is_handled, async_context } =
            self.vm.take_rejection()?;
        let news = Rejection { promise: self.root(promise.into()), reason: self.root(reason), is_handled };
        Some((news, self.root(async_context)))
    }

    /// The reason of the oldest promise that was rejected and still has no handler. It is not given again.
    ///
    /// See [`Context::take_rejection`] for an example.
    pub fn take_unhandled_rejection(&mut self) -> Option<Value<'s>> {
        std::iter::from_fn(|| self.take_rejection()).find(|news| !news.is_handled).map(|news| news.reason)
    }

    /// A value that each job, and each continuation of an `await`, inherits from the code that created it.
    ///
    /// ```
    /// # use glowplug::Value;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let note = cx.function("note", |cx, _| {
    ///     let request = cx.async_context();
    ///     cx.stash("request", request).map(|()| request)
    /// })?;
    /// let start = cx.eval("main.js", "async (note) => { await 0; note() }")?;
    /// cx.set_async_context(Value::from(7.0));
    /// cx.apply::<()>(start, (note,))?;
    /// cx.set_async_context(Value::UNDEFINED);
    /// cx.run_jobs()?;
    /// assert_eq!(cx.stashed("request")?.as_number(), Some(7.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn async_context(&mut self) -> Value<'s> {
        self.root(self.vm.roots.async_context(self.vm))
    }

    /// See [`Context::async_context`].
    pub fn set_async_context(&mut self, context: Value<'s>) {
        self.vm.roots.set_async_context(self.vm, context.raw);
    }

    /// Sets the functions that hear of each promise: when it is made (with the promise that it continues), before and after a job
    /// runs for it, and when it is fulfilled or rejected. Any other value stands for no hook. What a hook throws is dropped.
    ///
    /// ```
    /// # use glowplug::Value;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let count = cx.eval("hook.js", "var made = 0; () => made++")?;
    /// cx.set_promise_hooks([count, Value::UNDEFINED, Value::UNDEFINED, Value::UNDEFINED]);
    /// assert_eq!(cx.eval("main.js", "Promise.resolve().then(); made")?.as_number(), Some(2.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_promise_hooks(&mut self, hooks: [Value<'s>; 4]) {
        self.vm.set_promise_hooks(hooks.map(|hook| hook.raw.as_callable(self.vm)));
    }
}
