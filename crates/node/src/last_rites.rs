//! Putting off a signal's ending of the process until the reports are written.

use crate::bindings::event_loop::waker;
use crate::reports;
use glowplug::Context;
use signal_hook::low_level::emulate_default_handler;
use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::time::Duration;

pub(crate) const SIGNALS: [i32; 2] = [libc::SIGINT, libc::SIGTERM];
/// A program that is stuck in a system call or a regular expression ends after this long, with no reports.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct LastRites {
    /// The signal that is to end the process, or zero.
    pub(crate) signal: AtomicI32,
    /// A signal's handler writes a byte to it.
    pub(crate) bell: UnixStream,
    has_begun: AtomicBool,
}

pub(crate) fn of(cx: &mut Context) -> Option<Arc<LastRites>> {
    cx.state::<Option<Arc<LastRites>>>().clone()
}

/// The signals' handlers come after this.
pub(crate) fn prepare(cx: &mut Context) -> io::Result<()> {
    let (mut ear, bell) = UnixStream::pair()?;
    bell.set_nonblocking(true)?;
    let rites = Arc::new(LastRites { signal: AtomicI32::new(0), bell, has_begun: AtomicBool::new(false) });
    *cx.state() = Some(Arc::clone(&rites));
    let (interrupt, wake) = (cx.on_interrupt(perform_if_due), waker(cx)?);
    let watch = move || {
        ear.read_exact(&mut [0])?;
        interrupt.request();
        wake();
        std::thread::sleep(PATIENCE);
        if rites.has_begun.load(SeqCst) {
            // Only another signal cuts the writing short.
            ear.read_exact(&mut [0])?;
        }
        emulate_default_handler(rites.signal.load(SeqCst))
    };
    std::thread::Builder::new().name("signals".into()).spawn(watch).map(drop)
}

/// If such a signal has come, this does not return.
pub(crate) fn perform_if_due(cx: &mut Context) {
    if let Some(rites) = of(cx).filter(|rites| rites.signal.load(SeqCst) != 0) {
        rites.has_begun.store(true, SeqCst);
        reports::finish(cx, 1);
        let _ = emulate_default_handler(rites.signal.load(SeqCst));
    }
}

/// For the ordinary end of the process.
pub(crate) fn finish(cx: &mut Context, status: i32) -> i32 {
    perform_if_due(cx);
    let rites = of(cx);
    rites.iter().for_each(|rites| rites.has_begun.store(true, SeqCst));
    let status = reports::finish(cx, status);
    rites.iter().for_each(|rites| rites.has_begun.store(false, SeqCst));
    perform_if_due(cx);
    crate::bindings::signals::restore_defaults(cx);
    crate::bindings::tasks::finish_writes(cx);
    glowplug_inspector::protocol::wait_for_disconnect(cx);
    crate::cache::finish(cx);
    glowplug_napi::end_process(cx, status);
    status
}
