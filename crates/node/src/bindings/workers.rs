//! Starting and stopping workers, and the environment that they may share. See `lib/internal/worker`.

use super::ports::take_port;
use crate::Launcher;
use crate::errno::or_errno;
use crate::threads::port::Shared;
use crate::threads::worker::{self, Children, Control, Ending, Plan};
use crate::threads::{Thread, ThreadId};
use glowplug::{Options, Value};
use std::sync::{Arc, Mutex};

glowplug::bindings! {
    pub(super) static TABLE = {
        "newThreadId" => |cx| Thread::of(cx).process.new_thread_id(),
        // Gives each option by its long name, with any value; or else what is wrong with them.
        "parseOptions" => |cx, arguments: Vec<String>, node_options: Option<String>| {
            match (cx.state::<Launcher>().parse_options)(arguments, node_options) {
                Ok(options) => cx.to_value(options)?,
                Err(complaint) => cx.to_value(complaint)?,
            }
        },
        "defaultHeapLimit" => |cx| cx.state::<Launcher>().engine.heap_limit,
        // The limits are in bytes.
        "spawn" => |cx, id: ThreadId, name: String, control_end: Value, heap_limit: usize, stack_size: usize| {
            let control_port = take_port(cx, control_end)?.ok_or_else(|| cx.type_error("The port is closed"))?;
            let engine = Options { heap_limit, stack_size, optimize_early: false, ..cx.state::<Launcher>().engine };
            or_errno(worker::spawn(cx, Plan { id, name, engine, control_port }))
        },
        "stop" => |cx, id: ThreadId| cx.state::<Children>().control(id).map(|control| control.stop(None)),
        "interrupt" => |cx, id: ThreadId| cx.state::<Children>().control(id).map(Control::interrupt),
        "loopTimes" => |cx, id: ThreadId| cx.state::<Children>().control(id).and_then(|control| control.clock.times()),
        // For one whose control port has closed. Gives its status, and what went wrong if the runtime could not say so itself.
        "join" => |cx, id: ThreadId| match cx.state::<Children>().join(id) {
            Some(Ending::Exited(status)) => (status, None, None),
            Some(Ending::OutOfMemory) => (1, Some("ERR_WORKER_OUT_OF_MEMORY"), None),
            Some(Ending::NeverStarted(reason)) => (1, Some("ERR_WORKER_INIT_FAILED"), Some(reason)),
            None => (1, None, None),
        },
        // With `false`, the end of this worker will not close the descriptor.
        "setOwnership" => |cx, fd: crate::descriptor::Descriptor, is_own: bool| fd.set_ownership(cx, is_own),

        "shareVariables" => |cx, variables: Vec<(String, String)>| {
            cx.wrap("a shared environment", Shared(Arc::new(Mutex::new(Variables { version: 1, variables }))))?
        },
        // Gives their version and the variables, unless that version is the known one.
        "readVariables" => |cx, shared: Value, known: u64| Shared::with(cx, shared, |Variables { version, variables }| {
            (*version != known).then(|| (*version, variables.clone()))
        })?,
        "writeVariable" => |cx, shared: Value, name: String, value: Option<String>| Shared::with(cx, shared, |all: &mut Variables| {
            all.variables.retain(|(other, _)| *other != name);
            all.variables.extend(value.map(|value| (name, value)));
            all.version += 1;
        })?,
    };
}

/// An environment that several threads have.
struct Variables {
    version: u64,
    variables: Vec<(String, String)>,
}
