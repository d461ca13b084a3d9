//! Stopping scripts, and getting their attention from another thread.
//!
//! One word does it all. It is usually the native stack's limit, so the check that each call makes of its stack is also
//! a poll. A value above any address makes that check fail.

use crate::Vm;
use crate::execution::{Completion, Termination, Throw};
use crate::value::Value;
use glowplug_bytecode::StackLimit;
use glowplug_heap::{RemoteWord, stack_position};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

/// The script must stop at its next poll.
const INTERRUPTED: usize = usize::MAX;
/// There is a request, after which the script goes on. A regular expression does not stop for it.
const ATTENTION: usize = usize::MAX - 1;

#[derive(Default)]
struct Requests {
    ticks: AtomicU32,
    wants_callback: AtomicBool,
}

#[derive(Default)]
pub(crate) struct Interrupts {
    requests: Option<Arc<Requests>>,
    callback: Option<fn(&mut Vm)>,
    is_in_callback: bool,
}

/// It may outlive its runtime.
#[derive(Clone)]
pub struct Interrupter {
    requests: Arc<Requests>,
    word: RemoteWord,
}

impl Interrupter {
    /// Has the profiler take one more sample.
    pub fn tick(&self) {
        self.requests.ticks.fetch_add(1, SeqCst);
        self.word.raise(ATTENTION);
    }

    /// Terminates the script that is running, or else the next one.
    pub fn terminate(&self) {
        self.word.raise(INTERRUPTED);
    }

    /// Has the callback run when a script next calls a function or has turned a loop for a while.
    pub fn request_callback(&self) {
        self.requests.wants_callback.store(true, SeqCst);
        self.word.raise(ATTENTION);
    }
}

impl Vm {
    pub fn interrupter(&mut self) -> Interrupter {
        Interrupter {
            requests: Arc::clone(self.interrupts.requests.get_or_insert_default()),
            word: self.heap.region.remote_word(),
        }
    }

    /// It may run scripts.
    pub fn set_interrupt_callback(&mut self, callback: fn(&mut Vm)) {
        self.interrupts.callback = Some(callback);
    }

    #[inline(always)]
    fn word(&self) -> &AtomicUsize {
        self.heap.region.interrupt_word()
    }

    pub(crate) fn arm_stack_limit(&self) {
        let _ = self.word().fetch_update(SeqCst, SeqCst, |word| (word < ATTENTION).then_some(self.stack_limit));
    }

    pub fn stack_limit(&self) -> StackLimit<'_> {
        StackLimit { lowest: self.stack_limit, interrupt: self.word() }
    }

    #[inline(always)]
    pub(crate) fn wants_attention(&self) -> bool {
        self.word().load(Relaxed) >= ATTENTION
    }

    #[inline(always)]
    pub(crate) fn is_interrupted(&self) -> bool {
        self.word().load(Relaxed) == INTERRUPTED
    }

    /// Each recursion calls this. It polls too.
    #[inline(always)]
    pub fn check_stack(&mut self) -> Completion<()> {
        if stack_position() < self.word().load(Relaxed) { self.look_into_stack() } else { Ok(()) }
    }

    #[cold]
    fn look_into_stack(&mut self) -> Completion<()> {
        self.poll()?;
        if stack_position() < self.stack_limit { Err(self.overflow()) } else { Ok(()) }
    }

    /// Each loop whose length a script chooses calls this, unless every turn calls a function.
    #[inline(always)]
    pub fn poll(&mut self) -> Completion<()> {
        if self.wants_attention() { self.attend() } else { Ok(()) }
    }

    #[cold]
    fn attend(&mut self) -> Completion<()> {
        self.sample();
        if self.is_interrupted() { Err(self.overflow()) } else { Ok(()) }
    }

    /// `check_stack`, for a frame that is being entered.
    #[inline(always)]
    pub(crate) fn check_entry(&mut self) -> Completion<()> {
        if stack_position() >= self.word().load(Relaxed) {
            return Ok(());
        }
        self.sample_caller();
        self.poll_between_instructions()?;
        self.look_into_stack()
    }

    /// `poll`, where other scripts may run.
    #[inline]
    pub(crate) fn poll_between_instructions(&mut self) -> Completion<()> {
        if self.wants_attention() {
            self.attend()?;
            self.run_callback();
        }
        self.poll()
    }

    #[cold]
    fn run_callback(&mut self) {
        let (Some(requests), Some(callback)) = (&self.interrupts.requests, self.interrupts.callback) else { return };
        if !self.interrupts.is_in_callback && requests.wants_callback.swap(false, SeqCst) {
            self.interrupts.is_in_callback = true;
            callback(self);
            self.interrupts.is_in_callback = false;
            self.keep_attention_if_wanted();
        }
    }

    pub(crate) fn keep_attention_if_wanted(&self) {
        let wants_callback = match &self.interrupts {
            Interrupts { requests: Some(requests), callback: Some(_), is_in_callback: false } => {
                requests.wants_callback.load(SeqCst)
            }
            _ => false,
        };
        if wants_callback || self.debugger.as_ref().is_some_and(|debugger| debugger.wants_calls()) {
            self.word().fetch_max(ATTENTION, SeqCst);
        }
    }

    /// How many samples are due.
    pub(crate) fn take_ticks(&mut self) -> u32 {
        let _ = self.word().compare_exchange(ATTENTION, self.stack_limit, SeqCst, SeqCst);
        self.keep_attention_if_wanted();
        self.interrupts.requests.as_ref().map_or(0, |requests| requests.ticks.swap(0, SeqCst))
    }

    /// The error for a stack that is too deep, unless it is an interruption that made it look so.
    #[cold]
    pub fn overflow(&mut self) -> Throw {
        if self.is_interrupted() {
            return self.terminate_here(Termination::Interrupted);
        }
        self.reach_limit(Termination::StackLimit, "Maximum call stack size exceeded")
    }

    /// For a limit that leaves room for scripts to go on, if the host lets them.
    #[cold]
    pub(crate) fn reach_limit(&mut self, limit: Termination, message: &str) -> Throw {
        if self.options.catchable_limits { self.range_error(message) } else { self.terminate_here(limit) }
    }

    /// Unwinds all scripts. No `catch` or `finally` runs.
    #[cold]
    pub fn terminate(&mut self, reason: Termination) -> Throw {
        if self.termination.is_none() {
            (self.termination, self.thrown_at) = (Some(reason), None);
        }
        self.word().store(INTERRUPTED, Relaxed);
        self.rethrow(Value::UNDEFINED)
    }

    /// `terminate`, from where an exception could be thrown. The first such place becomes [`Vm::thrown_at`].
    #[cold]
    pub(crate) fn terminate_here(&mut self, reason: Termination) -> Throw {
        let throw = self.terminate(reason);
        if self.thrown_at.is_none() { self.throw(Value::UNDEFINED) } else { throw }
    }

    /// Why scripts are being terminated, if they are.
    pub fn termination(&self) -> Option<Termination> {
        self.termination
    }

    /// For when an operation that cannot fail has had to leave the heap wrong.
    #[cold]
    pub(crate) fn terminate_for_good(&mut self) {
        self.is_spent = true;
        self.terminate(Termination::HeapLimit);
    }

    /// Why scripts were terminated, if they were. They can then run again, unless that was for good.
    pub fn take_termination(&mut self) -> Option<Termination> {
        if self.is_spent {
            return self.termination;
        }
        let reason = self.termination.take()?;
        self.cancel_interruption();
        Some(reason)
    }

    /// Forgets an [`Interrupter::terminate`] that has stopped no script yet.
    pub fn cancel_interruption(&mut self) {
        if self.termination.is_none() {
            self.word().store(self.stack_limit, SeqCst);
            self.keep_attention_if_wanted();
        }
    }
}
