//! Reaching a runtime from another thread while a script runs: to stop it, at once or at a deadline, or to get its attention.

use crate::host::Host;
use crate::{Context, Runtime};
use futures_util::task::AtomicWaker;
use glowplug_vm::for_builtins::Vm;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

type Handler = for<'s> fn(&mut Context<'s>);

/// Reaches a runtime from any thread. It may outlive the runtime.
///
/// ```
/// let mut runtime = glowplug::Runtime::new(Default::default())?;
/// let handle = runtime.interrupt_handle();
/// std::thread::spawn(move || handle.terminate());
/// let error = runtime.eval::<()>("stuck.js", "for (;;) try { for (;;); } catch {}").unwrap_err();
/// assert_eq!(error.kind, glowplug::ErrorKind::Interrupted);
/// assert_eq!(runtime.eval::<u32>("next.js", "1 + 1")?, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct InterruptHandle {
    interrupter: glowplug_vm::for_builtins::Interrupter,
    waiter: Arc<AtomicWaker>,
    is_requested: Arc<AtomicBool>,
}

impl InterruptHandle {
    /// Stops the script that is running or waiting for a future, or else the next one.
    ///
    /// See [`InterruptHandle`] for an example.
    pub fn terminate(&self) {
        self.is_requested.store(true, SeqCst);
        self.strike();
    }

    fn strike(&self) {
        self.interrupter.terminate();
        self.waiter.wake();
    }

    /// Has the handlers of [`Context::on_interrupt`] run, when a script next calls a function or has turned a loop for a while.
    ///
    /// See [`Context::on_interrupt`] for an example.
    pub fn request(&self) {
        self.interrupter.request_callback();
    }

    fn of(vm: &mut Vm) -> InterruptHandle {
        let (interrupter, watch) = (vm.interrupter(), &Host::of(vm).watch);
        InterruptHandle {
            interrupter,
            waiter: Arc::clone(&watch.waiter),
            is_requested: Arc::clone(&watch.is_requested),
        }
    }
}

/// A thread that waits for a time. It gives up when this is dropped.
struct Alarm {
    time: Instant,
    cancel: mpsc::Sender<()>,
    thread: JoinHandle<bool>,
}

impl Alarm {
    fn set(time: Instant, ring: impl FnOnce() + Send + 'static) -> io::Result<Alarm> {
        let (cancel, cancelled) = mpsc::channel();
        let wait = move || {
            let outcome = cancelled.recv_timeout(time.saturating_duration_since(Instant::now()));
            (outcome == Err(RecvTimeoutError::Timeout)).then(ring).is_some()
        };
        Ok(Alarm { time, cancel, thread: std::thread::Builder::new().name("alarm".into()).spawn(wait)? })
    }

    /// Says whether it had already rung.
    fn cancel(self) -> bool {
        drop(self.cancel);
        self.thread.join().unwrap_or(true)
    }
}

#[derive(Default)]
pub(crate) struct Watch {
    /// The task that is waiting for the runtime's futures.
    pub(crate) waiter: Arc<AtomicWaker>,
    /// An [`InterruptHandle::terminate`] has stopped no script yet. The engine cannot tell one from a deadline.
    pub(crate) is_requested: Arc<AtomicBool>,
    deadline: Option<Alarm>,
    /// For the scripts' next timer.
    timer: Option<Alarm>,
}

impl Watch {
    pub(crate) fn is_overdue(&self) -> bool {
        self.deadline.as_ref().is_some_and(|deadline| deadline.time <= Instant::now())
    }

    /// Wakes the waiter after at most `delay`. False if no thread can be had for that.
    pub(crate) fn wake_after(&mut self, delay: Duration) -> bool {
        let (now, waiter) = (Instant::now(), Arc::clone(&self.waiter));
        let time = now + delay.min(Duration::from_secs(86_400));
        if !self.timer.as_ref().is_some_and(|timer| now < timer.time && timer.time <= time) {
            self.timer = Alarm::set(time, move || waiter.wake()).ok();
        }
        self.timer.is_some()
    }
}

impl Runtime {
    /// For stopping this runtime's scripts from another thread.
    ///
    /// See [`InterruptHandle`] for an example.
    pub fn interrupt_handle(&mut self) -> InterruptHandle {
        InterruptHandle::of(&mut self.vm)
    }

    /// From that time until the deadline is changed, each call into the runtime's scripts fails with
    /// [`ErrorKind::TimedOut`](crate::ErrorKind::TimedOut). A thread waits for it; this fails if none can be started.
    ///
    /// ```
    /// use std::time::{Duration, Instant};
    ///
    /// let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// runtime.set_deadline(Some(Instant::now() + Duration::from_millis(10)))?;
    /// let error = runtime.eval::<()>("slow.js", "/(a+)+b/.test('a'.repeat(99))").unwrap_err();
    /// assert_eq!(error.kind, glowplug::ErrorKind::TimedOut);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_deadline(&mut self, deadline: Option<Instant>) -> io::Result<()> {
        if Host::of(&mut self.vm).watch.deadline.take().is_some_and(Alarm::cancel) {
            self.vm.cancel_interruption();
            if Host::of(&mut self.vm).watch.is_requested.load(SeqCst) {
                self.interrupt_handle().strike();
            }
        }
        let Some(deadline) = deadline else { return Ok(()) };
        let handle = self.interrupt_handle();
        Host::of(&mut self.vm).watch.deadline = Some(Alarm::set(deadline, move || handle.strike())?);
        Ok(())
    }
}

#[derive(Default)]
struct Handlers(Vec<Handler>);

fn run_handlers(vm: &mut Vm) {
    let Some(realm) = vm.roots.first_realm(vm) else { return };
    _ = vm.call_host(|vm| {
        let mut context = Context::new(vm, realm);
        context.state::<Handlers>().0.clone().into_iter().for_each(|handler| handler(&mut context));
    });
}

impl<'s> Context<'s> {
    /// Adds a handler for [`InterruptHandle::request`]. It runs between two instructions of a script, and may itself run scripts.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let handle = cx.on_interrupt(|cx| _ = cx.set(cx.global(), "isDone", true.into()));
    /// std::thread::spawn(move || handle.request());
    /// let result = cx.eval("wait.js", "while (!globalThis.isDone); 'done'")?;
    /// assert_eq!(cx.to_string(result)?, "done");
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_interrupt(&mut self, handler: Handler) -> InterruptHandle {
        self.state::<Handlers>().0.push(handler);
        self.vm.set_interrupt_callback(run_handlers);
        InterruptHandle::of(self.vm)
    }

    /// For a host function that waits for long, during which no script would run them.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.on_interrupt(|cx| *cx.state::<u32>() += 1);
    /// cx.run_interrupt_handlers();
    /// assert_eq!(*cx.state::<u32>(), 1);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_interrupt_handlers(&mut self) {
        run_handlers(self.vm);
    }

    /// For a host function that waits for long: it fails if scripts are to be terminated.
    ///
    /// ```
    /// let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// let handle = runtime.interrupt_handle();
    /// let waiting = runtime.with(|cx| {
    ///     handle.terminate();
    ///     cx.check_termination()
    /// });
    /// assert_eq!(waiting.unwrap_err().kind, glowplug::ErrorKind::Interrupted);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check_termination(&mut self) -> crate::Result<'s, ()> {
        self.run(Vm::poll)
    }
}
