//! Reaching a runtime from another thread while a script runs: to stop it, at once or at a deadline, or to get its attention.

use crate::host::Host;
use crate::{Context, Runtime};
use futures_util::task::AtomicWaker;
use glowplug_vm::Vm;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Instant;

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
    interrupter: glowplug_vm::Interrupter,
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

/// A thread that waits for a deadline. It gives up when `cancel` is dropped, and says whether it had already struck.
struct Watchdog {
    deadline: Instant,
    cancel: mpsc::Sender<()>,
    thread: JoinHandle<bool>,
}

#[derive(Default)]
pub(crate) struct Watch {
    /// The task that is waiting for the runtime's futures.
    pub(crate) waiter: Arc<AtomicWaker>,
    /// An [`InterruptHandle::terminate`] has stopped no script yet. The engine cannot tell one from a deadline.
    pub(crate) is_requested: Arc<AtomicBool>,
    watchdog: Option<Watchdog>,
}

impl Watch {
    pub(crate) fn is_overdue(&self) -> bool {
        self.watchdog.as_ref().is_some_and(|watchdog| watchdog.deadline <= Instant::now())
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
        if let Some(Watchdog { cancel, thread, .. }) = Host::of(&mut self.vm).watch.watchdog.take() {
            drop(cancel);
            if thread.join().unwrap_or(true) {
                self.vm.cancel_interruption();
                if Host::of(&mut self.vm).watch.is_requested.load(SeqCst) {
                    self.interrupt_handle().strike();
                }
            }
        }
        let Some(deadline) = deadline else { return Ok(()) };
        let (handle, (cancel, cancelled)) = (self.interrupt_handle(), mpsc::channel());
        let wait = move || {
            let outcome = cancelled.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            (outcome == Err(RecvTimeoutError::Timeout)).then(|| handle.strike()).is_some()
        };
        let thread = std::thread::Builder::new().name("deadline".into()).spawn(wait)?;
        Host::of(&mut self.vm).watch.watchdog = Some(Watchdog { deadline, cancel, thread });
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

impl Context<'_> {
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
}
