//! The handlers for signals that end the process, which do what no script gets the chance to: take a terminal out of raw
//! mode, and have reports written.

#![allow(unsafe_code)]

use crate::last_rites::LastRites;
use rustix::termios::{OptionalActions, Termios, tcsetattr};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

/// The signals that Node does this for.
pub(crate) const SIGNALS: [i32; 2] = [libc::SIGINT, libc::SIGTERM];

/// It looks after the first terminal that was made raw.
#[derive(Default)]
pub(crate) struct TerminalRescue {
    original: OnceLock<(OwnedFd, Termios)>,
    is_armed: AtomicBool,
}

impl TerminalRescue {
    pub(crate) fn arm(&self, terminal: BorrowedFd, original: &Termios) -> io::Result<()> {
        if self.original.get().is_none() {
            _ = self.original.set((terminal.try_clone_to_owned()?, original.clone()));
        }
        self.is_armed.store(true, SeqCst);
        Ok(())
    }

    pub(crate) fn disarm(&self) {
        self.is_armed.store(false, SeqCst);
    }

    /// Handlers run in the order of their registration, so this must come before the one that ends the process.
    pub(crate) fn register(self: Arc<Self>, signal: i32, is_fatal: Arc<AtomicBool>) -> io::Result<()> {
        let handler = move || {
            if let Some((terminal, original)) = self.original.get()
                && is_fatal.load(SeqCst)
                && self.is_armed.load(SeqCst)
            {
                _ = tcsetattr(terminal, OptionalActions::Now, original);
            }
        };
        // SAFETY: the handler only loads atomics and calls `tcsetattr`, which is async-signal-safe. It cannot panic.
        unsafe { signal_hook::low_level::register(signal, handler) }.map(drop)
    }
}

/// Has the signal ring the bell of `rites`, where it would have ended the process.
pub(crate) fn put_off(signal: i32, is_fatal: Arc<AtomicBool>, rites: Arc<LastRites>) -> io::Result<()> {
    let handler = move || {
        if is_fatal.load(SeqCst) {
            rites.signal.store(signal, SeqCst);
            _ = rustix::io::write(&rites.bell, &[0]);
        }
    };
    // SAFETY: the handler only uses atomics and calls `write`, which is async-signal-safe. It cannot panic.
    unsafe { signal_hook::low_level::register(signal, handler) }.map(drop)
}
