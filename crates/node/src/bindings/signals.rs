//! Signals, which reach the event loop through a socket.

use crate::errno::or_errno;
use crate::terminal_rescue::{self, TerminalRescue};
use glowplug::Context;
use nix::sys::signal::Signal;
use nix::unistd::Pid;
use std::collections::hash_map::{Entry, HashMap};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

glowplug::bindings! {
    pub(super) static TABLE = {
        "all" => |cx| Signal::iterator().map(|signal| (signal.as_str(), signal as i32)).collect::<Vec<_>>(),
        // Gives a descriptor that is readable when the signal has come. It is the same each time.
        "listen" => |cx, signal: i32| or_errno(cx.state::<Listeners>().listen(signal)),
        "restoreDefault" => |cx, signal: i32| {
            cx.state::<Listeners>().0.get(&signal).into_iter().for_each(|listener| listener.acts_by_default.store(true, SeqCst))
        },
        // How many times it has come since the last call.
        "take" => |cx, signal: i32| {
            let socket = cx.state::<Listeners>().0.get(&signal).map(|listener| &listener.socket);
            socket.map_or(0, |mut socket| std::iter::from_fn(|| socket.read(&mut [0; 64]).ok().filter(|&count| count > 0)).sum())
        },
        "send" => |cx, pid: i32, signal: i32| {
            let signal = (signal != 0).then(|| Signal::try_from(signal)).transpose();
            or_errno(signal.and_then(|signal| nix::sys::signal::kill(Pid::from_raw(pid), signal)))
        },
    };
}

struct Listener {
    socket: UnixStream,
    /// A handler cannot be taken back, so it does what the system would have while this is set.
    acts_by_default: Arc<AtomicBool>,
}

#[derive(Default)]
struct Listeners(HashMap<i32, Listener>, Arc<TerminalRescue>);

/// Makes sure that the signals which need it reach the rescue.
pub(super) fn terminal_rescue(cx: &mut Context) -> io::Result<Arc<TerminalRescue>> {
    let Listeners(listeners, rescue) = cx.state();
    for signal in terminal_rescue::SIGNALS {
        if let Entry::Vacant(place) = listeners.entry(signal) {
            place.insert(Listener::new(signal, rescue)?).acts_by_default.store(true, SeqCst);
        }
    }
    Ok(Arc::clone(rescue))
}

impl Listeners {
    fn listen(&mut self, signal: i32) -> io::Result<i32> {
        let listener = self.0.remove(&signal).map_or_else(|| Listener::new(signal, &self.1), Ok)?;
        listener.acts_by_default.store(false, SeqCst);
        Ok(self.0.entry(signal).or_insert(listener).socket.as_raw_fd())
    }
}

impl Listener {
    fn new(signal: i32, rescue: &Arc<TerminalRescue>) -> io::Result<Listener> {
        if signal_hook::consts::FORBIDDEN.contains(&signal) {
            return Err(io::Error::from_raw_os_error(libc::EINVAL));
        }
        let ((socket, writer), acts_by_default) = (UnixStream::pair()?, Arc::new(AtomicBool::new(false)));
        socket.set_nonblocking(true)?;
        if terminal_rescue::SIGNALS.contains(&signal) {
            Arc::clone(rescue).register(signal, Arc::clone(&acts_by_default))?;
        }
        // The runtime ignores SIGPIPE from the start.
        if signal != libc::SIGPIPE && signal_hook::low_level::signal_name(signal).is_some() {
            signal_hook::flag::register_conditional_default(signal, Arc::clone(&acts_by_default))?;
        }
        signal_hook::low_level::pipe::register(signal, writer)?;
        Ok(Listener { socket, acts_by_default })
    }
}
