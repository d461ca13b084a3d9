//! The threads that run the optimizer. The function that has waited with the most heat for its size goes first.

use crate::layout::Compiled;
use crate::module::Module;
use crate::operators::Refusal;
use crate::optimizer::{Optimizer, Target};
use glowplug_vm::for_builtins::{Completion, Vm};
use std::cell::Cell;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak, mpsc};
use std::thread;
use std::time::Duration;

/// Cranelift does not check its stack, so it never runs on a script's.
const STACK_SIZE: usize = 16 << 20;

pub(super) type Outcome = Result<Compiled, Refusal>;
/// Where a module's finished jobs wait for it.
pub(super) type Inbox = Mutex<Vec<(Target, Outcome)>>;

pub(super) struct Job {
    pub(super) module: Arc<Module>,
    pub(super) target: Target,
    pub(super) inbox: Weak<Inbox>,
    /// How much budget the function has used.
    pub(super) heat: u64,
}

#[derive(Default)]
struct Jobs {
    waiting: Vec<Job>,
    idle_threads: usize,
    is_closed: bool,
}

#[derive(Default)]
struct Queue {
    jobs: Mutex<Jobs>,
    arrival: Condvar,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    fn next(&self) -> Option<Job> {
        let mut jobs = lock(&self.jobs);
        jobs.idle_threads += 1;
        jobs = self
            .arrival
            .wait_while(jobs, |jobs| jobs.waiting.is_empty() && !jobs.is_closed)
            .unwrap_or_else(PoisonError::into_inner);
        jobs.idle_threads -= 1;
        let urgency = |job: &Job| job.heat / (job.module.range_of(job.target.function).len() as u64 + 1);
        let first = (0..jobs.waiting.len()).max_by_key(|&index| urgency(&jobs.waiting[index]))?;
        Some(jobs.waiting.swap_remove(first))
    }

    fn work(&self) {
        let mut optimizer = Optimizer::new();
        while let Some(Job { module, target, inbox, .. }) = self.next() {
            if let Some(inbox) = inbox.upgrade() {
                let outcome = optimizer.compile(&module, target);
                lock(&inbox).push((target, outcome));
            }
        }
    }
}

/// Threads start as jobs come, and end when this is dropped.
#[derive(Default)]
pub(super) struct Worker {
    queue: Arc<Queue>,
    /// How many more may start, once that is known.
    spare_threads: Cell<Option<usize>>,
}

fn new_thread() -> thread::Builder {
    thread::Builder::new().name("wasm optimizer".into()).stack_size(STACK_SIZE)
}

impl Worker {
    pub(super) fn start(&self, job: Job) {
        let other_cores = || thread::available_parallelism().map_or(1, |cores| cores.get() - 1);
        let spare = self.spare_threads.get().unwrap_or_else(|| other_cores().clamp(1, tuning::wasm::MOST_THREADS));
        let (mut jobs, queue) = (lock(&self.queue.jobs), Arc::clone(&self.queue));
        jobs.waiting.push(job);
        let has_started = jobs.idle_threads == 0 && spare > 0 && new_thread().spawn(move || queue.work()).is_ok();
        self.spare_threads.set(Some(spare - usize::from(has_started)));
        self.queue.arrival.notify_one();
    }

    /// For a function whose job may still be waiting.
    pub(super) fn add_heat(&self, inbox: &Arc<Inbox>, function: u32, heat: u64) {
        let is_its = |job: &&mut Job| job.target.function == function && job.inbox.as_ptr() == Arc::as_ptr(inbox);
        lock(&self.queue.jobs).waiting.iter_mut().filter(is_its).for_each(|job| job.heat += heat);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let mut jobs = lock(&self.queue.jobs);
        (jobs.waiting, jobs.is_closed) = (Vec::new(), true);
        self.queue.arrival.notify_all();
    }
}

/// For code that the script cannot go on without. If that is terminated meanwhile, the thread finishes by itself.
pub(super) fn compile_now(vm: &mut Vm, module: &Arc<Module>, target: Target) -> Completion<Outcome> {
    const POLLING_INTERVAL: Duration = Duration::from_millis(2);
    let ((sender, receiver), module) = (mpsc::channel(), Arc::clone(module));
    if new_thread().spawn(move || sender.send(Optimizer::new().compile(&module, target)).is_ok()).is_err() {
        return Err(vm.range_error("There is no thread to compile WebAssembly on"));
    }
    loop {
        match receiver.recv_timeout(POLLING_INTERVAL) {
            Err(mpsc::RecvTimeoutError::Timeout) => vm.poll()?,
            received => return Ok(received.unwrap_or(Err(Refusal::TooLarge))),
        }
    }
}
