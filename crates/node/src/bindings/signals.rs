//! Signals, which reach the event loop through a socket.

use crate::errno::or_errno;
use crate::last_rites::{self, LastRites};
use crate::terminal_rescue::{self, TerminalRescue};
use glowplug::Context;
use nix::sys::signal::Signal;
use nix::unistd::Pid;
use std::collections::HashMap;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

glowplug::bindings! {
    pub(super) static TABLE = {
        "all" => |cx| Signal::iterator().map(|signal| (signal.as_str(), signal as i32)).collect::<Vec<_>>(),
        // Gives a descriptor that is readable when the signal has come. It is the same each time.
        "listen" => |cx, signal: i32| or_errno(listen(cx, signal)),
        "restoreDefault" => |cx, signal: i32| {
            if let Some(listener) = cx.state::<Listeners>().0.get_mut(&signal) {
                listener.update(|listener| listener.is_heard = false);
            }
        },
        // How many times it has come since the last call.
        "take" => |cx, signal: i32| {
            let socket = cx.state::<Listeners>().0.get(&signal).map(|listener| &listener.socket);
            socket.map_or(0, |mut socket| std::iter::from_fn(|| socket.read(&mut [0; 64]).ok().filter(|&count| count > 0)).sum())
        },
        "send" => |cx, pid: i32, signal: i32| {
            let signal = (signal != 0).then(|| Signal::try_from(signal)).transpose();
            if pid == Pid::this().as_raw() && signal.is_ok_and(|signal| signal.is_some_and(|signal| is_fatal(cx, signal))) {
                crate::reports::finish(cx, 1);
            }
            let sent = signal.and_then(|signal| nix::sys::signal::kill(Pid::from_raw(pid), signal));
            // A program that ends itself in this way expects to go no further.
            last_rites::perform_if_due(cx);
            or_errno(sent)
        },
    };
}

struct Listener {
    socket: UnixStream,
    /// A handler cannot be taken back, so it does what the system would have while this is set.
    acts_by_default: Arc<AtomicBool>,
    /// The program has a listener for it.
    is_heard: bool,
    /// How many running scripts it would stop.
    watchdogs: u32,
}

#[derive(Default)]
struct Listeners(HashMap<i32, Listener>, Arc<TerminalRescue>);

fn listener<'c>(cx: &'c mut Context, signal: i32) -> io::Result<&'c mut Listener> {
    let rites = last_rites::of(cx).filter(|_| last_rites::SIGNALS.contains(&signal));
    let Listeners(listeners, rescue) = cx.state();
    let listener = listeners.remove(&signal).map_or_else(|| Listener::new(signal, rescue, rites), Ok)?;
    Ok(listeners.entry(signal).or_insert(listener))
}

fn is_fatal(cx: &mut Context, signal: Signal) -> bool {
    use Signal::*;
    let listener = cx.state::<Listeners>().0.get(&(signal as i32));
    listener.is_none_or(|listener| listener.acts_by_default.load(SeqCst))
        && !matches!(
            signal,
            SIGCHLD | SIGCONT | SIGPIPE | SIGSTOP | SIGTSTP | SIGTTIN | SIGTTOU | SIGURG | SIGWINCH | SIGXFSZ
        )
}

/// For when the program's listeners can no longer run.
pub(crate) fn restore_defaults(cx: &mut Context) {
    cx.state::<Listeners>().0.values().for_each(|listener| listener.acts_by_default.store(true, SeqCst));
}

fn listen(cx: &mut Context, signal: i32) -> io::Result<i32> {
    let listener = listener(cx, signal)?;
    listener.update(|listener| listener.is_heard = true);
    Ok(listener.socket.as_raw_fd())
}

/// Keeps SIGINT from ending the process, until `return_sigint`. Gives a socket that gets a byte each time it comes.
pub(crate) fn borrow_sigint(cx: &mut Context) -> io::Result<UnixStream> {
    let listener = listener(cx, libc::SIGINT)?;
    let socket = listener.socket.try_clone()?;
    listener.update(|listener| listener.watchdogs += 1);
    Ok(socket)
}

pub(crate) fn return_sigint(cx: &mut Context) {
    if let Some(listener) = cx.state::<Listeners>().0.get_mut(&libc::SIGINT) {
        listener.update(|listener| listener.watchdogs -= 1);
    }
}

/// Makes sure that the signals which need it reach the rescue.
pub(super) fn terminal_rescue(cx: &mut Context) -> io::Result<Arc<TerminalRescue>> {
    terminal_rescue::SIGNALS.into_iter().try_for_each(|signal| listener(cx, signal).map(drop))?;
    Ok(Arc::clone(&cx.state::<Listeners>().1))
}

/// Has reports written when a signal ends the process. It comes before any other use of signals.
pub(super) fn finish_reports_on_signals(cx: &mut Context) -> io::Result<()> {
    if last_rites::of(cx).is_some() {
        return Ok(());
    }
    last_rites::prepare(cx)?;
    last_rites::SIGNALS.into_iter().try_for_each(|signal| listener(cx, signal).map(drop))
}

impl Listener {
    fn new(signal: i32, rescue: &Arc<TerminalRescue>, rites: Option<Arc<LastRites>>) -> io::Result<Listener> {
        if signal_hook::consts::FORBIDDEN.contains(&signal) {
            return Err(io::Error::from_raw_os_error(libc::EINVAL));
        }
        let ((socket, writer), acts_by_default) = (UnixStream::pair()?, Arc::new(AtomicBool::new(true)));
        socket.set_nonblocking(true)?;
        if terminal_rescue::SIGNALS.contains(&signal) {
            Arc::clone(rescue).register(signal, Arc::clone(&acts_by_default))?;
        }
        if let Some(rites) = rites {
            terminal_rescue::put_off(signal, Arc::clone(&acts_by_default), rites)?;
        } else if ![libc::SIGPIPE, libc::SIGXFSZ].contains(&signal)
            && signal_hook::low_level::signal_name(signal).is_some()
        {
            // The runtime survives those two from the start.
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&acts_by_default))?;
        }
        signal_hook::low_level::pipe::register(signal, writer)?;
        Ok(Listener { socket, acts_by_default, is_heard: false, watchdogs: 0 })
    }

    fn update(&mut self, change: impl FnOnce(&mut Listener)) {
        change(self);
        self.acts_by_default.store(!self.is_heard && self.watchdogs == 0, SeqCst);
    }
}
