//! An embedder's console, clock and threads.

use crate::bindings::Work;
use futures_channel::oneshot;
use glowplug::Runtime;
use std::io::Write;
use std::time::{Instant, SystemTime};

/// Which of Node's two streams a call of `console` would print to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// From `log`, `info`, `debug`, `table` and the like.
    Output,
    /// From `warn`, `error`, `trace` and `assert`.
    Error,
}

type Printer = Box<dyn FnMut(Severity, &str) + Send>;

#[derive(Default)]
struct Console(Option<Printer>);

/// The moment of the first reading, by both clocks.
#[derive(Default)]
struct Clock(Option<(Instant, f64)>);

/// Has `printer` given each message of `console`, without its last line break. Until then, messages go to the process's
/// standard output and standard error.
///
/// ```
/// let mut runtime = glowplug_web::runtime(Default::default(), &[])?;
/// let (sender, messages) = std::sync::mpsc::channel();
/// glowplug_web::on_console(&mut runtime, move |_severity, text| _ = sender.send(text.to_string()))?;
/// runtime.eval::<()>("main.js", "console.log('%d of', 2, new Set([1, 2]))")?;
/// assert_eq!(messages.recv()?, "2 of Set(2) { 1, 2 }");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn on_console(
    runtime: &mut Runtime,
    printer: impl FnMut(Severity, &str) + Send + 'static,
) -> Result<(), glowplug::Error> {
    runtime.with(|cx| {
        *cx.state() = Console(Some(Box::new(printer)));
        Ok(())
    })
}

fn milliseconds(duration: std::time::Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

glowplug::bindings! {
    pub(super) static TABLE = {
        // A script can do nothing about a closed stream, so it is not told.
        "print" => |cx, is_error: bool, line: String| match &mut cx.state::<Console>().0 {
            Some(printer) => {
                let severity = if is_error { Severity::Error } else { Severity::Output };
                printer(severity, line.strip_suffix('\n').unwrap_or(&line));
            }
            None if is_error => _ = std::io::stderr().write_all(line.as_bytes()),
            None => _ = std::io::stdout().write_all(line.as_bytes()),
        },
        // In milliseconds. It never goes back, and it starts from the calendar so that a snapshot's readings lie in the past.
        "now" => |cx| {
            let calendar = || SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, milliseconds);
            let (start, origin) = *cx.state::<Clock>().0.get_or_insert_with(|| (Instant::now(), calendar()));
            origin + milliseconds(start.elapsed())
        },
        // Work that takes long would keep a deadline from stopping the script, so it gets a thread.
        "runWork" => |cx, work: Work| {
            let (sender, outcome) = oneshot::channel();
            let spawned = std::thread::Builder::new().name("crypto".into()).spawn(|| drop(sender.send(work.run())));
            spawned.map_err(|error| cx.error(&format!("Cannot start a thread: {error}")))?;
            cx.promise(outcome)?
        },
        // A promise that settles once the pending jobs have run, and other futures have had their turn.
        "nextTurn" => |cx| cx.promise(std::future::ready(()))?,
    };
}
