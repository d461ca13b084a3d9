//! Rust futures as promises. They are polled by whichever executor polls [`Runtime::settle`] or [`Runtime::finish`].

use crate::host::Host;
use crate::{Context, Error, ErrorKind, FromValue, Handle, IntoValue, PromiseState, Result, Runtime};
use futures_util::stream::{FuturesUnordered, StreamExt};
use glowplug_vm::for_builtins::{Promise, Vm};
use std::future::{poll_fn, ready};
use std::pin::Pin;
use std::task::{self, Poll};

type Outcome = Box<dyn for<'s> FnOnce(&mut Context<'s>) -> Result<'s> + Send>;
/// Gives its promise, and what to settle that with.
type Task = Pin<Box<dyn Future<Output = (Handle, Outcome)> + Send>>;
pub(crate) type Tasks = FuturesUnordered<Task>;

/// A script whose futures are always ready must not keep the executor to itself.
const TASKS_PER_POLL: u32 = 64;

impl<'s> Context<'s> {
    /// A promise of the future's output. An `Err` rejects it with an `Error`.
    ///
    /// ```
    /// let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// let work = runtime.settle::<String>(|cx| {
    ///     let look_up = cx.function("lookUp", |cx, call| {
    ///         let id: u32 = cx.convert(call.arg(0))?;
    ///         cx.promise(async move { if id == 1 { Ok("Ada".to_string()) } else { Err("no such user") } })
    ///     })?;
    ///     cx.set(cx.global(), "lookUp", look_up)?;
    ///     cx.eval("main.js", "(async () => `${await lookUp(1)}, ${await lookUp(2).catch(String)}`)()")
    /// });
    /// assert_eq!(pollster::block_on(work)?, "Ada, Error: no such user");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn promise<T>(&mut self, future: impl Future<Output = T> + Send + 'static) -> Result<'s>
    where
        T: for<'c> IntoValue<'c> + Send + 'static,
    {
        let promise = self.value(|vm| Ok(Promise::new(vm).0))?;
        let (handle, caller) = (self.keep(promise), self.caller());
        let task = async move {
            let output = future.await;
            let outcome: Outcome = Box::new(move |cx| {
                // No script is running now, so the error's stack is empty.
                output.into_value(cx).inspect_err(|exception| {
                    if let Some(place) = caller.and_then(|caller| cx.place_of_caller(&caller)) {
                        cx.attach_place(exception.value(), place);
                    }
                })
            });
            (handle, outcome)
        };
        Host::of(self.vm).tasks.get_or_insert_default().push(Box::pin(task));
        Ok(promise)
    }

    fn end_task(&mut self, promise: &Handle, outcome: Outcome) -> Result<'s, ()> {
        let (promise, outcome) = (Promise(self.open(promise)?.raw.assume()), outcome(self));
        // A rejection would let scripts catch the limit, so the promise stays pending, as that of a stopped function does.
        if let (Err(exception), Some(_)) = (outcome, self.termination()) {
            return Err(exception);
        }
        self.run(|vm| match outcome {
            Ok(value) => promise.resolve(vm, value.raw),
            Err(exception) => promise.reject(vm, exception.value().raw),
        })
    }
}

impl Runtime {
    /// Runs `start`, and then jobs and futures until the promise that it gives has settled. Any other value, a thenable too, is the result as it
    /// is. See [`Context::promise`] for an example.
    ///
    /// Futures that are still pending then, or when this is dropped, go on at the next such call.
    pub async fn settle<T: for<'s> FromValue<'s>>(
        &mut self,
        start: impl for<'s> FnOnce(&mut Context<'s>) -> Result<'s>,
    ) -> std::result::Result<T, Error> {
        let goal = self.with(|cx| {
            let value = start(cx)?;
            if let Some(promise) = Promise::from_value(cx.vm, value.raw) {
                promise.mark_handled(cx.vm);
            }
            Ok(cx.keep(value))
        })?;
        let result = poll_fn(|waker| {
            self.poll_until(waker, Vm::may_be_notified, |cx| {
                let goal = cx.open(&goal)?;
                match cx.promise_state(goal).unwrap_or(PromiseState::Fulfilled(goal)) {
                    PromiseState::Pending => Ok(None),
                    PromiseState::Fulfilled(value) => cx.convert(value).map(Some),
                    PromiseState::Rejected(reason) => Err(reason.into()),
                }
            })
        });
        result.await?.ok_or_else(|| ErrorKind::Stalled.into())
    }

    /// Runs jobs and futures until none is left.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// runtime.eval::<()>("main.js", "var steps = 0; (async () => { while (steps < 3) await steps++ })()")?;
    /// pollster::block_on(runtime.finish())?;
    /// assert_eq!(runtime.eval::<u32>("read.js", "steps")?, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub async fn finish(&mut self) -> std::result::Result<(), Error> {
        poll_fn(|waker| self.poll_until(waker, Vm::has_notified_waits, |_| Ok(None::<()>))).await.map(drop)
    }

    /// If an interrupt or the deadline has come while the future ran, its output waits for the next call.
    fn deliver(&mut self, ended: (Handle, Outcome)) -> std::result::Result<(), Error> {
        let mut ended = Some(ended);
        let result = self.with(|cx| {
            cx.run(Vm::poll)?;
            ended.take().map_or(Ok(()), |(promise, outcome)| cx.end_task(&promise, outcome))
        });
        if let Some(ended) = ended {
            Host::of(&mut self.vm).tasks.get_or_insert_default().push(Box::pin(ready(ended)));
        }
        result
    }

    /// Ends when `check` gives something, or with `None` when there is nothing more to wait for. `awaits_thread` says whether
    /// to wait for another thread's `Atomics.notify`.
    fn poll_until<T>(
        &mut self,
        waker: &mut task::Context,
        awaits_thread: fn(&Vm) -> bool,
        check: impl for<'s> Fn(&mut Context<'s>) -> Result<'s, Option<T>>,
    ) -> Poll<std::result::Result<Option<T>, Error>> {
        Host::of(&mut self.vm).watch.waiter.register(waker.waker());
        self.vm.wake_on_notify(waker.waker());
        for _ in 0..TASKS_PER_POLL {
            let found = self.with(|cx| {
                cx.run(Vm::poll)?;
                cx.run_jobs()?;
                Ok(match cx.take_unhandled_error() {
                    Some(error) => Err(error),
                    None => Ok(check(cx)?),
                })
            })??;
            if found.is_some() {
                return Poll::Ready(Ok(found));
            }
            let (delay, host) = (self.vm.next_delay(), Host::of(&mut self.vm));
            let next = host.tasks.as_mut().map_or(Poll::Ready(None), |tasks| tasks.poll_next_unpin(waker));
            let Poll::Ready(Some(ended)) = next else {
                let has_timer = delay.is_some_and(|delay| host.watch.wake_after(delay));
                return if has_timer || next.is_pending() || awaits_thread(&self.vm) {
                    Poll::Pending
                } else {
                    Poll::Ready(Ok(None))
                };
            };
            self.deliver(ended)?;
        }
        waker.waker().wake_by_ref();
        Poll::Pending
    }
}
