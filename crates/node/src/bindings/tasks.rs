//! Tasks: work that a binding hands to another thread, so that the event loop goes on turning.
//!
//! A task owns or pins all that it uses, and runs no script. Its thread posts the outcome to a channel and wakes the
//! loop. The binding gives the task's id to the script, which passes it to `whenFinished` in `lib/internal/loop.js`.
//!
//! Each [`Lane`] has threads of its own, so that one kind of work cannot starve another. Nothing here exists until the
//! first task.

use super::event_loop::waker;
use crate::errno::or_errno;
use crate::pool::{Line, Pool};
use glowplug::{Context, IntoValue, Result, Value};
use std::collections::BTreeSet;
use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

/// As many as Node has.
const WORK_THREADS: usize = 4;
const LOOK_UP_THREADS: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum Lane {
    /// Computing, and using files. Such work ends by itself.
    Work,
    /// Asking for a name's addresses, which takes many seconds if a server is down.
    LookUp,
    /// Using a pipe or a terminal, which may wait for ever, even on a later task. So this lane has no bound.
    Waiting,
}

/// How a task is to be run.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    lane: Lane,
    line: Option<Line>,
    is_write: bool,
}

impl Plan {
    pub(super) fn on(lane: Lane) -> Plan {
        Plan { lane, line: None, is_write: false }
    }

    /// It starts when the lane's earlier tasks in this line have finished.
    pub(super) fn in_line(self, line: Line) -> Plan {
        Plan { line: Some(line), ..self }
    }

    /// The process does not exit until it has finished.
    pub(super) fn writing(self) -> Plan {
        Plan { is_write: true, ..self }
    }
}

/// Becomes an `ArrayBuffer`, with no copy.
pub(super) struct Bytes(pub(super) Vec<u8>);

impl<'s> IntoValue<'s> for Bytes {
    fn into_value(mut self, cx: &mut Context<'s>) -> Result<'s> {
        // The heap counts only the length against its limit.
        self.0.shrink_to_fit();
        cx.external_buffer(self.0)
    }
}

/// Turns what a task found into a value, back on the runtime's thread.
type Outcome = Box<dyn for<'s> FnOnce(&mut Context<'s>) -> Result<'s, Value<'s>> + Send>;

struct Tasks {
    /// By lane.
    pools: [Arc<Pool>; 3],
    post: Sender<(u64, Outcome)>,
    finished: Receiver<(u64, Outcome)>,
    last_id: u64,
    unfinished_writes: BTreeSet<u64>,
}

impl Tasks {
    fn new() -> Box<Tasks> {
        let (post, finished) = mpsc::channel();
        let pools = [WORK_THREADS, LOOK_UP_THREADS, usize::MAX].map(Pool::new);
        Box::new(Tasks { pools, post, finished, last_id: 0, unfinished_writes: BTreeSet::new() })
    }

    #[cold]
    fn wait_for_writes(&mut self) {
        while !self.unfinished_writes.is_empty() {
            let Ok((id, _)) = self.finished.recv() else { return };
            self.unfinished_writes.remove(&id);
        }
    }
}

/// Gives the task's id, or a negated error number if there is no thread or descriptor to be had for it.
pub(super) fn spawn<'s, T>(cx: &mut Context<'s>, plan: Plan, work: impl FnOnce() -> T + Send + 'static) -> Result<'s>
where
    T: for<'any> IntoValue<'any> + Send + 'static,
{
    let work = move || -> Outcome {
        let found = work();
        Box::new(move |cx| cx.to_value(found))
    };
    let id = submit(cx, plan, Box::new(work));
    cx.to_value(or_errno(id))
}

fn submit(cx: &mut Context, plan: Plan, work: Box<dyn FnOnce() -> Outcome + Send>) -> io::Result<u64> {
    let wake = waker(cx)?;
    let tasks = cx.state::<Option<Box<Tasks>>>().get_or_insert_with(Tasks::new);
    tasks.last_id += 1;
    let (id, post) = (tasks.last_id, tasks.post.clone());
    let job = move || {
        // This fails only when the runtime has gone, and then nobody is waiting.
        if post.send((id, work())).is_ok() {
            wake();
        }
    };
    tasks.pools[plan.lane as usize].submit(plan.line, Box::new(job))?;
    if plan.is_write {
        tasks.unfinished_writes.insert(id);
    }
    Ok(id)
}

/// Sets how many threads the lanes with a bound may each have.
pub(super) fn set_max_threads(cx: &mut Context, count: usize) {
    let Some(count) = NonZeroUsize::new(count) else { return };
    let tasks = cx.state::<Option<Box<Tasks>>>().get_or_insert_with(Tasks::new);
    [Lane::Work, Lane::LookUp].into_iter().for_each(|lane| tasks.pools[lane as usize].set_max_threads(count));
}

/// For work that reports its own end, as an addon's does.
pub(super) fn spawn_unwatched(cx: &mut Context, job: Box<dyn FnOnce() + Send>) -> io::Result<()> {
    cx.state::<Option<Box<Tasks>>>().get_or_insert_with(Tasks::new).pools[Lane::Work as usize].submit(None, job)
}

/// A finished task's id and result. A result that the heap has no room for becomes `ENOMEM`, for the task's caller to report.
pub(super) fn take_finished<'s>(cx: &mut Context<'s>) -> Result<'s, Option<(u64, Value<'s>)>> {
    let Some(tasks) = cx.state::<Option<Box<Tasks>>>() else { return Ok(None) };
    let Ok((id, outcome)) = tasks.finished.try_recv() else { return Ok(None) };
    tasks.unfinished_writes.remove(&id);
    Ok(Some((id, outcome(cx).or_else(|_| cx.to_value(-libc::ENOMEM))?)))
}

/// For the end of a worker, whose descriptors must not be closed under its tasks. Those that may wait for ever are left behind.
pub(crate) fn finish_work(cx: &mut Context) {
    if let Some(tasks) = cx.state::<Option<Box<Tasks>>>() {
        tasks.wait_for_writes();
        tasks.pools.iter().for_each(|pool| pool.retire());
        tasks.pools[Lane::Work as usize].wait_until_idle();
    }
}

/// For the end of the process. No script hears of the tasks that finish meanwhile.
#[inline]
pub(crate) fn finish_writes(cx: &mut Context) {
    if let Some(tasks) = cx.state::<Option<Box<Tasks>>>() {
        tasks.wait_for_writes();
    }
}
