//! Takes a terminal out of raw mode when a signal ends the process, which no script gets the chance to do.

#![allow(unsafe_code)]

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
