//! Stopping one call after a time, or at Ctrl+C. A thread waits for either, since the script may never give way.

use crate::bindings::signals;
use glowplug::{Context, Result, Stopper, Value};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const FINISHED: &str = "finished";
const TIMED_OUT: &str = "timed out";
const INTERRUPTED: &str = "interrupted";

struct Watchdog {
    /// Closing it tells the thread that the call has ended.
    running: UnixStream,
    thread: JoinHandle<&'static str>,
}

impl Watchdog {
    fn start(stopper: Stopper, deadline: Option<Instant>, sigint: Option<UnixStream>) -> io::Result<Watchdog> {
        let (running, ended) = UnixStream::pair()?;
        let watch = move || {
            let outcome = wait(&ended, deadline, sigint.as_ref());
            if outcome != FINISHED {
                stopper.stop();
            }
            outcome
        };
        Ok(Watchdog { running, thread: std::thread::Builder::new().name("watchdog".into()).spawn(watch)? })
    }

    fn finish(self) -> &'static str {
        drop(self.running);
        self.thread.join().unwrap_or(INTERRUPTED)
    }
}

fn wait(ended: &UnixStream, deadline: Option<Instant>, sigint: Option<&UnixStream>) -> &'static str {
    let sockets = std::iter::once(ended).chain(sigint);
    let mut watched = Vec::from_iter(sockets.map(|socket| PollFd::new(socket.as_fd(), PollFlags::POLLIN)));
    loop {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left == Some(Duration::ZERO) {
            return TIMED_OUT;
        }
        // Rounded up, so that the last millisecond is not spun through.
        let milliseconds = |left: Duration| PollTimeout::try_from(left.as_millis() + 1).unwrap_or(PollTimeout::MAX);
        match poll(&mut watched, left.map_or(PollTimeout::NONE, milliseconds)) {
            Ok(0) | Err(Errno::EINTR) => {}
            _ if watched[0].any() == Some(true) => return FINISHED,
            _ if sigint.is_some_and(|mut socket| socket.read(&mut [0]).is_ok()) => return INTERRUPTED,
            _ => {}
        }
    }
}

/// Calls `work`. Gives how that ended, and its result if it finished.
pub(crate) fn run<'s>(
    cx: &mut Context<'s>,
    work: Value<'s>,
    timeout: Option<u32>,
    breaks_on_sigint: bool,
) -> Result<'s, (&'static str, Value<'s>)> {
    let refuse = |cx: &mut Context<'s>, error: io::Error| cx.error(&format!("The script cannot be watched: {error}"));
    let sigint = breaks_on_sigint.then(|| signals::borrow_sigint(cx)).transpose().map_err(|error| refuse(cx, error))?;
    let deadline = timeout.map(|milliseconds| Instant::now() + Duration::from_millis(milliseconds.into()));
    let mut ending = FINISHED;
    let result = cx.stoppably(|cx, stopper| {
        let watchdog = Watchdog::start(stopper, deadline, sigint).map_err(|error| refuse(cx, error))?;
        let result = cx.call(work, Value::UNDEFINED, &[]);
        ending = watchdog.finish();
        result
    });
    if breaks_on_sigint {
        signals::return_sigint(cx);
    }
    Ok((ending, result?.unwrap_or(Value::UNDEFINED)))
}
