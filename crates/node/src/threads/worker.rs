//! The life of a worker's thread, and stopping it from outside.

use super::port::Port;
use super::{Thread, ThreadId, lock};
use crate::bindings::event_loop::{self, LoopClock};
use crate::bindings::{ports, tasks};
use crate::{Node, call_entry_point, descriptor, reports};
use glowplug::{Context, ErrorKind, InterruptHandle, Options};
use glowplug_inspector::protocol::{self, Threads};
use rustc_hash::FxHashMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

/// A thread's stack has this much more than its scripts may use, for the engine itself and for addons.
const STACK_MARGIN: usize = 1 << 20;
/// As in Node, the status of a worker that did not end by itself.
const STOPPED_STATUS: i32 = 1;

/// How a worker has ended.
pub(crate) enum Ending {
    Exited(i32),
    OutOfMemory,
    /// With the reason.
    NeverStarted(String),
}

/// Reaches a running worker.
struct Remote {
    interrupt: InterruptHandle,
    wake: Box<dyn Fn() + Send>,
}

#[derive(Default)]
struct Progress {
    /// Set by whichever comes first: its own exit, or a request to stop.
    status: Option<i32>,
    /// Only while its program runs.
    remote: Option<Remote>,
}

/// What a worker and its parent share.
#[derive(Default)]
pub(crate) struct Control {
    progress: Mutex<Progress>,
    pub(crate) clock: Arc<LoopClock>,
}

impl Control {
    /// Stops its scripts, wherever they are.
    pub(crate) fn stop(&self, status: Option<i32>) {
        let mut progress = lock(&self.progress);
        // As in Node, one that is stopped before it has started has not failed.
        let by_default = if progress.remote.is_some() { STOPPED_STATUS } else { 0 };
        progress.status.get_or_insert(status.unwrap_or(by_default));
        if let Some(Remote { interrupt, wake }) = &progress.remote {
            interrupt.terminate();
            wake();
        }
    }

    /// Has it look at its control port, even in the middle of a script.
    pub(crate) fn interrupt(&self) {
        if let Some(remote) = &lock(&self.progress).remote {
            remote.interrupt.request();
        }
    }

    /// In a worker, its own.
    pub(crate) fn own(cx: &mut Context) -> Option<Arc<Control>> {
        cx.state::<Option<Arc<Control>>>().clone()
    }
}

/// The workers that a runtime has started, and not yet joined.
#[derive(Default)]
pub(crate) struct Children(FxHashMap<ThreadId, (Arc<Control>, JoinHandle<Ending>)>);

impl Children {
    pub(crate) fn control(&self, id: ThreadId) -> Option<&Control> {
        self.0.get(&id).map(|(control, _)| &**control)
    }

    pub(crate) fn join(&mut self, id: ThreadId) -> Option<Ending> {
        self.0.remove(&id)?.1.join().ok()
    }
}

/// Stops all of this runtime's workers, and waits until they have gone.
pub(crate) fn stop_children(cx: &mut Context) {
    let Children(children) = std::mem::take(cx.state());
    if !children.is_empty() {
        protocol::leave_workers(cx);
    }
    children.values().for_each(|(control, _)| control.stop(None));
    children.into_values().for_each(|(_, thread)| drop(thread.join()));
}

pub(crate) struct Plan {
    pub(crate) id: ThreadId,
    pub(crate) name: String,
    pub(crate) engine: Options,
    pub(crate) control_port: Port,
}

pub(crate) fn spawn(cx: &mut Context, plan: Plan) -> io::Result<()> {
    let (thread, control) = (Thread { id: plan.id, ..Thread::of(cx).clone() }, Arc::<Control>::default());
    let builder = std::thread::Builder::new().name(plan.name.replace('\0', ""));
    let (id, launcher, shared) = (plan.id, *cx.state(), Arc::clone(&control));
    let inspectors = event_loop::waker(cx).map(|wake| protocol::threads(cx, wake))?;
    let (process, inbox) = (Arc::clone(&thread.process), plan.control_port.inbox());
    lock(&process.controls).insert(id, inbox);
    let spawned = builder.stack_size(plan.engine.stack_size + STACK_MARGIN).spawn(move || {
        let _keeps_parent_waiting = plan.control_port.outlet();
        let ending = live(launcher, &thread, &shared, plan, inspectors);
        lock(&thread.process.controls).remove(&id);
        lock(&thread.process.locks).remove(|_, request| request.thread == id);
        descriptor::close_all_of(&thread);
        ending
    });
    let handle = spawned.inspect_err(|_| _ = lock(&process.controls).remove(&id))?;
    cx.state::<Children>().0.insert(id, (control, handle));
    Ok(())
}

fn live(launcher: crate::Launcher, thread: &Thread, control: &Arc<Control>, plan: Plan, inspectors: Threads) -> Ending {
    let Node(mut runtime) = match launcher.start(plan.engine) {
        Ok(node) => node,
        Err(error) => return Ending::NeverStarted(error.to_string()),
    };
    runtime.use_module_hooks();
    let outcome = runtime.with(|cx| {
        *cx.state() = Some(thread.clone());
        *cx.state() = Some(Arc::clone(control));
        launcher.attach(cx);
        event_loop::use_clock(cx, Arc::clone(&control.clock));
        let wake = Box::new(event_loop::waker(cx).map_err(|error| cx.error(&error.to_string()))?);
        protocol::join_threads(cx, inspectors, wake.clone());
        let remote = Remote { interrupt: cx.on_interrupt(answer_interrupt), wake };
        let mut progress = lock(&control.progress);
        if progress.status.is_some() {
            return Ok(());
        }
        progress.remote = Some(remote);
        drop(progress);
        let arguments = [ports::wrap(cx, plan.control_port)?, cx.to_value(thread.id)?];
        call_entry_point(cx, "runWorker", &arguments).map(drop)
    });
    _ = runtime.with(|cx| {
        protocol::end_worker(cx, thread.id);
        Ok(())
    });
    // From here on nothing can interrupt it. An empty script uses up a request to stop that has come too late.
    let Progress { status, .. } = std::mem::take(&mut *lock(&control.progress));
    _ = runtime.eval::<()>("", "");
    _ = runtime.with(|cx| {
        clean_up(cx);
        Ok(())
    });
    match outcome {
        Err(error) if error.kind == ErrorKind::HeapLimit => Ending::OutOfMemory,
        Err(error) if error.kind == ErrorKind::Thrown => Ending::NeverStarted(error.message),
        _ => Ending::Exited(status.unwrap_or(STOPPED_STATUS)),
    }
}

fn answer_interrupt(cx: &mut Context) {
    _ = call_entry_point(cx, "interruptWorker", &[]);
}

fn clean_up(cx: &mut Context) {
    stop_children(cx);
    reports::finish(cx, 0);
    crate::cache::save_rest(cx);
    // A task may be using an addon's bytes, which a finalizer would free. Yet the addons' own work may need this thread to end.
    glowplug_napi::finish_work(cx);
    tasks::finish_work(cx);
    glowplug_napi::shut_down(cx);
}
