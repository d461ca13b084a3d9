//! A pool of threads that start when there is work for them, and end when there has been none for a while.
//!
//! Jobs start in the order in which they came. Those that name the same *line* also run one at a time, which keeps the
//! writes to one file in order. Only the first job of a line is in the queue, so the rest hold no thread while they wait.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::num::NonZeroUsize;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long a thread waits for another job before it ends.
const IDLE_TIME: Duration = Duration::from_secs(5);

/// As in Node. The work of addons, such as parsers, may recurse deeply.
const STACK_SIZE: usize = 8 << 20;

/// Names a line. It is the descriptor that the jobs use.
pub(crate) type Line = i32;

struct Job {
    line: Option<Line>,
    work: Box<dyn FnOnce() + Send>,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Job>,
    /// For each line with a job that is queued or running, the jobs behind that one.
    lines: BTreeMap<Line, VecDeque<Job>>,
    thread_count: usize,
    max_threads: usize,
    /// How many of the threads are running a job.
    busy_count: usize,
    /// No more jobs will come, so threads need not wait for any.
    is_retired: bool,
}

pub(crate) struct Pool {
    state: Mutex<State>,
    has_job: Condvar,
    is_idle: Condvar,
}

impl Pool {
    pub(crate) fn new(max_threads: usize) -> Arc<Pool> {
        Arc::new(Pool {
            state: Mutex::new(State { max_threads, ..State::default() }),
            has_job: Condvar::new(),
            is_idle: Condvar::new(),
        })
    }

    /// Threads that have already started go on.
    pub(crate) fn set_max_threads(&self, count: NonZeroUsize) {
        self.lock().max_threads = count.get();
    }

    /// Fails if the job needs a new thread and the system refuses one. The job is then dropped.
    pub(crate) fn submit(self: &Arc<Pool>, line: Option<Line>, work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        let (job, mut state) = (Job { line, work }, self.lock());
        if let Some(behind) = line.and_then(|line| state.lines.get_mut(&line)) {
            behind.push_back(job);
            return Ok(());
        }
        let has_free_thread = state.thread_count > state.busy_count + state.queue.len();
        if !has_free_thread && state.thread_count < state.max_threads {
            let pool = Arc::clone(self);
            std::thread::Builder::new().name("pool".into()).stack_size(STACK_SIZE).spawn(move || pool.serve())?;
            state.thread_count += 1;
        }
        if let Some(line) = line {
            state.lines.insert(line, VecDeque::new());
        }
        state.queue.push_back(job);
        drop(state);
        self.has_job.notify_one();
        Ok(())
    }

    /// Drops the jobs that have not started, and has each thread end when its job has.
    pub(crate) fn retire(&self) {
        let mut state = self.lock();
        state.is_retired = true;
        let dropped = (std::mem::take(&mut state.queue), std::mem::take(&mut state.lines));
        drop((state, dropped));
        self.has_job.notify_all();
    }

    /// For a retired pool.
    pub(crate) fn wait_until_idle(&self) {
        drop(self.is_idle.wait_while(self.lock(), |state| state.busy_count > 0));
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The life of one thread.
    fn serve(&self) {
        let mut state = self.lock();
        loop {
            let waited =
                self.has_job.wait_timeout_while(state, IDLE_TIME, |state| state.queue.is_empty() && !state.is_retired);
            (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let Some(Job { line, work }) = state.queue.pop_front() else { break };
            state.busy_count += 1;
            drop(state);
            work();
            state = self.lock();
            state.busy_count -= 1;
            if let Some(line) = line {
                state.advance(line);
            }
            if state.is_retired {
                self.is_idle.notify_one();
            }
        }
        state.thread_count -= 1;
    }
}

impl State {
    /// Queues the next job of a line whose first has finished.
    fn advance(&mut self, line: Line) {
        match self.lines.get_mut(&line).and_then(VecDeque::pop_front) {
            Some(next) => self.queue.push_back(next),
            None => _ = self.lines.remove(&line),
        }
    }
}
