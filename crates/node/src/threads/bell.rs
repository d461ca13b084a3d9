//! How a mailbox gets the attention of its owner's event loop.
//!
//! Waking a thread that sleeps takes ten times as long as passing a message. So a ring makes a system call only if the loop is
//! asleep, and a loop that expects an answer watches the bell for a moment before it sleeps.

use super::lock;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// About as long as going to sleep and being woken would take.
const SPIN_TIME: Duration = Duration::from_micros(50);
/// After each spin in vain, twice as many waits go without one, up to this many.
const MOST_SKIPPED_SPINS: u32 = 64;

/// What the script knows a port by.
pub(crate) type PortId = u32;

pub(crate) struct Bell {
    /// A set, since a thread that only receives without its loop may be rung for each message and never answer.
    rung: Mutex<BTreeSet<PortId>>,
    has_rung: AtomicBool,
    is_asleep: AtomicBool,
    waker: Arc<mio::Waker>,
}

impl Bell {
    pub(crate) fn new(waker: Arc<mio::Waker>) -> Arc<Bell> {
        Arc::new(Bell { rung: Mutex::default(), has_rung: false.into(), is_asleep: false.into(), waker })
    }

    pub(crate) fn ring(&self, port: PortId) {
        lock(&self.rung).insert(port);
        self.has_rung.store(true, SeqCst);
        if self.is_asleep.swap(false, SeqCst) {
            _ = self.waker.wake();
        }
    }

    pub(crate) fn has_rung(&self) -> bool {
        self.has_rung.load(SeqCst)
    }

    /// The ports that have rung since the last call, the oldest first.
    pub(crate) fn answer(&self) -> Vec<PortId> {
        self.has_rung.store(false, SeqCst);
        Vec::from_iter(std::mem::take(&mut *lock(&self.rung)))
    }

    /// Runs `wait` with a timeout of zero if the bell has rung. Otherwise, a ring wakes it.
    pub(crate) fn sleep<T>(&self, timeout: Option<Duration>, wait: impl FnOnce(Option<Duration>) -> T) -> T {
        self.is_asleep.store(true, SeqCst);
        let outcome = wait(if self.has_rung() { Some(Duration::ZERO) } else { timeout });
        self.is_asleep.store(false, SeqCst);
        outcome
    }
}

/// Decides whether to spin, from how that has gone so far.
#[derive(Default)]
pub(crate) struct Spinner {
    /// This thread has posted a message since it last waited.
    pub(crate) expects_answer: bool,
    skips_left: u32,
    last_skip_count: u32,
}

impl Spinner {
    pub(crate) fn spin(&mut self, bell: &Bell) {
        if !std::mem::take(&mut self.expects_answer) || bell.has_rung() {
            return;
        }
        if self.skips_left > 0 {
            self.skips_left -= 1;
            return;
        }
        let start = Instant::now();
        while !bell.has_rung() && start.elapsed() < SPIN_TIME {
            std::hint::spin_loop();
        }
        self.last_skip_count =
            if bell.has_rung() { 0 } else { (2 * self.last_skip_count).clamp(1, MOST_SKIPPED_SPINS) };
        self.skips_left = self.last_skip_count;
    }
}
