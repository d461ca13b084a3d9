//! Stopping one piece of work, while the scripts that started it go on.

use crate::host::Host;
use crate::{Context, Result};
use glowplug_vm::for_builtins::{Interrupter, Termination};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Running,
    Stopped,
    Finished,
}

/// Stops one call of [`Context::stoppably`], from any thread.
///
/// See that for an example.
#[derive(Clone)]
pub struct Stopper {
    interrupter: Interrupter,
    progress: Arc<Mutex<Progress>>,
}

impl Stopper {
    /// It does nothing once the work has finished.
    ///
    /// See [`Context::stoppably`] for an example.
    pub fn stop(&self) {
        // The lock keeps the interruption from landing after the work has ended.
        let mut progress = self.progress();
        if *progress == Progress::Running {
            *progress = Progress::Stopped;
            self.interrupter.terminate();
        }
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Those of the calls that are running, the outermost first.
#[derive(Default)]
struct Stoppers(Vec<Stopper>);

impl<'s> Context<'s> {
    /// Runs `work`, and gives `None` if its stopper has stopped it. No `catch` or `finally` inside it runs, but the scripts outside it
    /// go on. Calls may nest.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let outcome = cx.stoppably(|cx, stopper| {
    ///     std::thread::spawn(move || stopper.stop());
    ///     cx.eval("stuck.js", "for (;;) try { for (;;); } catch {}")
    /// })?;
    /// assert!(outcome.is_none());
    /// assert_eq!(cx.eval("next.js", "1 + 1")?.as_number(), Some(2.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stoppably<T>(
        &mut self,
        work: impl FnOnce(&mut Context<'s>, Stopper) -> Result<'s, T>,
    ) -> Result<'s, Option<T>> {
        let stopper = Stopper { interrupter: self.vm.interrupter(), progress: Arc::new(Mutex::new(Progress::Running)) };
        let (depth, async_context) = (self.state::<Stoppers>().0.len(), self.async_context());
        self.state::<Stoppers>().0.push(stopper.clone());
        let outcome = work(self, stopper.clone());
        self.state::<Stoppers>().0.truncate(depth);
        let was_stopped = std::mem::replace(&mut *stopper.progress(), Progress::Finished) == Progress::Stopped;
        if !was_stopped || self.vm.termination().is_some_and(|reason| reason != Termination::Interrupted) {
            return outcome.map(Some);
        }
        if self.vm.take_termination().is_none() {
            self.vm.cancel_interruption();
        }
        self.set_async_context(async_context);
        // One word serves for every reason to stop, so any other reason must be raised again.
        let is_outer_stopped = self.state::<Stoppers>().0.iter().any(|outer| *outer.progress() == Progress::Stopped);
        let watch = &Host::of(self.vm).watch;
        if is_outer_stopped || watch.is_requested.load(SeqCst) || watch.is_overdue() {
            stopper.interrupter.terminate();
        }
        self.check_termination().map(|()| None)
    }
}
