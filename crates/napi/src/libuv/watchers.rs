//! Timer, check, idle and poll handles. One that has been started is a *watcher*, and its id is the handle's address.
//!
//! The runtime's own event loop decides when a watcher is due, and then calls [`run_watcher`]. That half is
//! `lib/internal/addon_watchers.js` of the `node` crate, which also keeps the loop alive for them.

use super::handles::{Callback, Handle, Kind, NO_DESCRIPTOR};
use super::{Loop, on_loop};
use crate::abi::Data;
use crate::addons::Addons;
use glowplug::{Context, Result};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{c_int, c_short};
use std::io;

/// It is given a status and the events.
type PollCallback = extern "C" fn(Data, c_int, c_int);

#[cfg(target_os = "linux")]
const PEER_CLOSED: c_short = libc::POLLRDHUP;
#[cfg(not(target_os = "linux"))]
const PEER_CLOSED: c_short = libc::POLLHUP;

/// `UV_READABLE`, `UV_WRITABLE` and `UV_DISCONNECT`, each with the system's bit.
const EVENTS: [(c_int, c_short); 3] = [(1, libc::POLLIN), (2, libc::POLLOUT), (4, PEER_CLOSED)];

#[derive(Clone, Copy)]
enum Action {
    Once(Callback),
    Repeat(Callback),
    /// With the events that are wanted.
    Poll(PollCallback, c_int),
}

#[derive(Default)]
pub(super) struct Watchers(RefCell<HashMap<usize, (Handle, Action)>>);

impl Watchers {
    fn get(&self, id: usize) -> Option<(Handle, Action)> {
        self.0.borrow().get(&id).copied()
    }
}

/// Calls one of the event loop's functions on watchers. Gives zero or a negated error number.
fn tell(cx: &mut Context, addons: &Addons, name: &str, handle: Handle, details: &[f64]) -> c_int {
    // The loop does not turn again.
    if addons.is_shutting_down.get() {
        return 0;
    }
    let mut call = || -> Option<c_int> {
        let mut arguments = vec![cx.to_value(handle.0.address()).ok()?, handle.is_referenced().into()];
        for &detail in details {
            arguments.push(cx.to_value(detail).ok()?);
        }
        let status = addons.call_helper(cx, name, &arguments).ok()?;
        cx.convert::<Option<c_int>>(status).ok().map(|status| status.unwrap_or(0))
    };
    call().unwrap_or(-libc::ENOMEM)
}

/// A handle that is already started starts again.
fn start(handle: Handle, action: Option<Action>, starter: &str, details: &[f64]) -> c_int {
    let Some(action) = action.filter(|_| handle.is_open()) else { return -libc::EINVAL };
    stop(handle);
    on_loop(handle.event_loop(), |cx, addons| {
        let status = tell(cx, addons, starter, handle, details);
        if status == 0 {
            addons.uv.watchers.0.borrow_mut().insert(handle.0.address(), (handle, action));
        }
        status
    })
}

pub(super) fn stop(handle: Handle) -> c_int {
    on_loop(handle.event_loop(), |cx, addons| {
        let was_started = addons.uv.watchers.0.borrow_mut().remove(&handle.0.address()).is_some();
        if was_started { tell(cx, addons, "stopWatcher", handle, &[]) } else { 0 }
    })
}

pub(super) fn is_started(handle: Handle) -> bool {
    handle.event_loop().is_some_and(|event_loop| event_loop.watchers.get(handle.0.address()).is_some())
}

pub(super) fn tell_reference(cx: &mut Context, addons: &Addons, handle: Handle) {
    if is_started(handle) {
        tell(cx, addons, "referenceWatcher", handle, &[]);
    }
}

/// Those of the wanted events that hold now, or `None` if the descriptor has an error.
fn ready_events(descriptor: c_int, wanted: c_int) -> Option<c_int> {
    let events = EVENTS.iter().filter(|&&(event, _)| wanted & event != 0).fold(0, |all, &(_, bit)| all | bit);
    let mut question = libc::pollfd { fd: descriptor, events, revents: 0 };
    // SAFETY: the one entry is a local.
    while unsafe { libc::poll(&raw mut question, 1, 0) } < 0 {
        if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return None;
        }
    }
    // After a hang-up, no use of the descriptor would block.
    let ready = EVENTS.iter().filter(|&&(_, bit)| question.revents & (bit | libc::POLLHUP) != 0);
    let ready = ready.fold(0, |all, &(event, _)| all | event) & wanted;
    (question.revents & (libc::POLLERR | libc::POLLNVAL) == 0).then_some(ready)
}

/// Calls a watcher back. It gives false if the watcher has stopped, or its descriptor is not ready after all.
pub fn run_watcher<'s>(cx: &mut Context<'s>, id: usize) -> Result<'s, bool> {
    let Some(addons) = Addons::of(cx) else { return Ok(false) };
    let Some((handle, action)) = addons.uv.watchers.get(id) else { return Ok(false) };
    let mut is_due = true;
    addons.call_back(cx, || match action {
        Action::Once(callback) => {
            stop(handle);
            callback(handle.0);
        }
        Action::Repeat(callback) => callback(handle.0),
        Action::Poll(callback, wanted) => match ready_events(handle.descriptor(), wanted) {
            Some(0) => is_due = false,
            Some(events) => callback(handle.0, 0, events),
            None => {
                stop(handle);
                callback(handle.0, -libc::EBADF, 0);
            }
        },
    })?;
    Ok(is_due)
}

/// The functions that are the same for several kinds.
macro_rules! plain_functions {
    (initialize: $($initialize:ident => $kind:ident),*; stop: $($stop:ident),*) => {
        $(#[unsafe(no_mangle)]
        extern "C" fn $initialize(event_loop: Option<&'static Loop>, handle: Handle) -> c_int {
            handle.initialize(event_loop, Kind::$kind, NO_DESCRIPTOR, None)
        })*
        $(#[unsafe(no_mangle)]
        extern "C" fn $stop(handle: Handle) -> c_int {
            stop(handle)
        })*
    };
}

plain_functions! {
    initialize: uv_timer_init => Timer, uv_check_init => Check, uv_idle_init => Idle;
    stop: uv_timer_stop, uv_check_stop, uv_idle_stop, uv_poll_stop
}

/// The times are in milliseconds.
#[unsafe(no_mangle)]
extern "C" fn uv_timer_start(handle: Handle, callback: Option<Callback>, delay: u64, period: u64) -> c_int {
    let action = callback.map(if period == 0 { Action::Once } else { Action::Repeat });
    start(handle, action, "startTimer", &[delay as f64, period as f64])
}

#[unsafe(no_mangle)]
extern "C" fn uv_check_start(handle: Handle, callback: Option<Callback>) -> c_int {
    if is_started(handle) { 0 } else { start(handle, callback.map(Action::Repeat), "startCheck", &[]) }
}

#[unsafe(no_mangle)]
extern "C" fn uv_idle_start(handle: Handle, callback: Option<Callback>) -> c_int {
    if is_started(handle) { 0 } else { start(handle, callback.map(Action::Repeat), "startIdle", &[]) }
}

/// As in libuv, the descriptor no longer blocks.
#[unsafe(no_mangle)]
extern "C" fn uv_poll_init(event_loop: Option<&'static Loop>, handle: Handle, descriptor: c_int) -> c_int {
    let is_on: c_int = 1;
    // SAFETY: this request reads one `int`, which is a local.
    if unsafe { libc::ioctl(descriptor, libc::FIONBIO, &raw const is_on) } < 0 {
        return -io::Error::last_os_error().raw_os_error().unwrap_or(libc::EBADF);
    }
    handle.initialize(event_loop, Kind::Poll, descriptor, None)
}

#[unsafe(no_mangle)]
extern "C" fn uv_poll_init_socket(event_loop: Option<&'static Loop>, handle: Handle, socket: c_int) -> c_int {
    uv_poll_init(event_loop, handle, socket)
}

#[unsafe(no_mangle)]
extern "C" fn uv_poll_start(handle: Handle, wanted: c_int, callback: Option<PollCallback>) -> c_int {
    match EVENTS.iter().fold(wanted, |others, &(event, _)| others & !event) {
        0 if wanted == 0 => stop(handle),
        0 => {
            let action = callback.map(|callback| Action::Poll(callback, wanted));
            start(handle, action, "startPoll", &[handle.descriptor().into()])
        }
        _ => -libc::ENOTSUP,
    }
}
