//! Worker threads, and what they share.
//!
//! A worker is another runtime, made from the boot image, with an event loop of its own. Threads talk only through *ports*. A port
//! reads from its own mailbox and writes to its peer's, and it can itself travel in a message.
//!
//! ```text
//!  thread A                                  thread B
//!  port --- post ---> mailbox --- ring ---> bell ---> event loop
//!                        ^                               |
//!                        `---------- receive ---------- port
//! ```
//!
//! A worker has two ports to its parent: the one that the program sees, and a *control* port for the start, the standard streams
//! and errors. The control port closes when all else of the worker has gone, which is how the parent learns of the end.
//! `lib/internal/worker` has the rest. Nothing here exists until the first port is made.

pub(crate) mod bell;
pub(crate) mod locks;
pub(crate) mod port;
pub(crate) mod worker;

use glowplug::Context;
use port::Mailbox;
use rustc_hash::FxHashMap;
use std::os::fd::RawFd;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Nothing that is done under these locks can be left half done.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) type ThreadId = u32;
pub(crate) const MAIN_THREAD: ThreadId = 0;

/// What the main thread and all of its workers have in common.
#[derive(Default)]
pub(crate) struct Process {
    last_thread_id: AtomicU32,
    /// The members of each `BroadcastChannel`, by its name.
    groups: Mutex<std::collections::HashMap<Vec<u16>, Vec<Weak<Mailbox>>>>,
    /// Where the runtime of each thread takes its own messages.
    pub(crate) controls: Mutex<FxHashMap<ThreadId, Weak<Mailbox>>>,
    /// The worker whose end closes each descriptor.
    pub(crate) descriptor_owners: Mutex<FxHashMap<RawFd, ThreadId>>,
    pub(crate) locks: Mutex<locks::Locks>,
}

impl Process {
    pub(crate) fn new_thread_id(&self) -> ThreadId {
        self.last_thread_id.fetch_add(1, Relaxed) + 1
    }
}

/// A runtime's place among the threads.
#[derive(Clone, Default)]
pub(crate) struct Thread {
    pub(crate) process: Arc<Process>,
    pub(crate) id: ThreadId,
}

impl Thread {
    pub(crate) fn of<'c>(cx: &'c mut Context) -> &'c Thread {
        cx.state::<Option<Thread>>().get_or_insert_default()
    }

    /// `None` in a program that has never needed it.
    pub(crate) fn if_any<'c>(cx: &'c mut Context) -> Option<&'c Thread> {
        cx.state::<Option<Thread>>().as_ref()
    }
}
