//! `Atomics.wait`, `waitAsync` and `notify`, within a runtime and between threads.
//!
//! The shared bytes have the queue of waiters, under a lock that also covers reading the element. To wake one, a notifier takes
//! it out of the queue and posts its *ticket* to the *inbox* of the waiter's runtime. That runtime is either blocked on its inbox,
//! or looks into it between jobs. A waiter whose time is up takes itself out; if it is no longer there, it has been notified.
//! <https://tc39.es/ecma262/#sec-waiterlist-records>

use super::Buffer;
use crate::Vm;
use crate::execution::{Completion, Native};
use crate::memory::{Cell, Table, Values};
use crate::object::{Function, Object};
use crate::realm::Promise;
use crate::value::{JsString, Value};
use glowplug_heap::ByteSpan;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::task::Waker;
use std::time::{Duration, Instant};

/// It captures the promise of an asynchronous wait.
pub(crate) static NATIVES: [Native; 1] = [Native::method("", 0, |vm, call| {
    vm.time_out_wait(call.callee().captured(vm, 0).assume()).map(|()| Value::UNDEFINED)
})];

/// A blocking wait polls for interruption this often.
const NAP: Duration = Duration::from_millis(5);

/// The offset of an asynchronous wait's promise, which `Roots::async_waits` keeps alive, or `BLOCKING`.
type Ticket = u32;
const BLOCKING: Ticket = 0;

/// The values that `Roots::async_waits` has for each promise.
mod record {
    pub(super) const BUFFER: u32 = 0;
    pub(super) const POSITION: u32 = 1;
    /// The function that is due when the time is up.
    pub(super) const TIME_OUT: u32 = 2;
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WaitOutcome {
    Notified,
    NotEqual,
    TimedOut,
}

impl WaitOutcome {
    pub fn to_value(self, vm: &mut Vm) -> Value {
        let name = match self {
            WaitOutcome::Notified => "ok",
            WaitOutcome::NotEqual => "not-equal",
            WaitOutcome::TimedOut => "timed-out",
        };
        JsString::new(vm, name).into()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub(super) struct Inbox {
    tickets: Mutex<Vec<Ticket>>,
    /// Lets the job queue look without taking the lock.
    has_news: AtomicBool,
    arrival: Condvar,
    waker: Mutex<Option<Waker>>,
}

/// A waker is the host's code, so it must run with no lock held.
fn wakers_of(inboxes: &[Arc<Inbox>]) -> Vec<Waker> {
    inboxes.iter().filter_map(|inbox| lock(&inbox.waker).clone()).collect()
}

struct Waiter {
    /// In bytes.
    position: usize,
    /// The runtime may have been dropped.
    inbox: Weak<Inbox>,
    ticket: Ticket,
}

/// The oldest is first.
#[derive(Default)]
pub(super) struct Waiters(Mutex<VecDeque<Waiter>>);

impl Waiters {
    /// False if it has been notified, and its ticket is in the inbox.
    fn withdraw(&self, inbox: &Arc<Inbox>, ticket: Ticket) -> bool {
        let mut queue = lock(&self.0);
        let index =
            queue.iter().position(|waiter| waiter.ticket == ticket && waiter.inbox.as_ptr() == Arc::as_ptr(inbox));
        index.and_then(|index| queue.remove(index)).is_some()
    }

    /// Has the hosts of those who wait look again at whether that can still end.
    pub(super) fn wake_hosts(&self) {
        let inboxes = Vec::from_iter(lock(&self.0).iter().filter_map(|waiter| waiter.inbox.upgrade()));
        wakers_of(&inboxes).into_iter().for_each(Waker::wake);
    }

    /// Gives the inbox of each waiter that it has taken.
    fn notify(&self, position: usize, most: u64) -> Vec<Arc<Inbox>> {
        let (mut queue, mut notified, mut index) = (lock(&self.0), Vec::new(), 0);
        while index < queue.len() && (notified.len() as u64) < most {
            if queue[index].position != position {
                index += 1;
            } else if let Some(waiter) = queue.remove(index)
                && let Some(inbox) = waiter.inbox.upgrade()
            {
                lock(&inbox.tickets).push(waiter.ticket);
                inbox.has_news.store(true, SeqCst);
                inbox.arrival.notify_one();
                notified.push(inbox);
            }
        }
        notified
    }
}

/// An element of a `SharedArrayBuffer`.
#[derive(Clone, Copy)]
pub struct WaitPlace {
    pub buffer: Buffer,
    /// In bytes, as is its size.
    pub position: usize,
    pub size: usize,
}

impl WaitPlace {
    fn holds(self, vm: &mut Vm, expected: u64) -> bool {
        let element: ByteSpan = self.buffer.span(vm).part(self.position..self.position + self.size);
        vm.heap.region.update_element(element, |_| None) == expected
    }

    /// Joins the queue, unless the element does not hold what is expected.
    fn enlist(self, vm: &mut Vm, waiters: &Waiters, expected: u64, ticket: Ticket) -> bool {
        let mut queue = lock(&waiters.0);
        let is_equal = self.holds(vm, expected);
        if is_equal {
            queue.push_back(Waiter { position: self.position, inbox: Arc::downgrade(&vm.inbox()), ticket });
        }
        is_equal
    }

    /// <https://tc39.es/ecma262/#sec-dowait>
    pub fn wait(self, vm: &mut Vm, expected: u64, timeout: Duration) -> Completion<WaitOutcome> {
        if vm.stores.forbids_blocking {
            return Err(vm.type_error("Atomics.wait cannot be called in this context"));
        }
        let (waiters, inbox, start) = (self.buffer.waiters(vm)?, vm.inbox(), Instant::now());
        if !self.enlist(vm, &waiters, expected, BLOCKING) {
            return Ok(WaitOutcome::NotEqual);
        }
        let mut polled = Ok(());
        while let Some(left) = timeout.checked_sub(start.elapsed()).filter(|_| polled.is_ok()) {
            let is_waiting = |tickets: &mut Vec<Ticket>| !tickets.contains(&BLOCKING);
            let nap = inbox.arrival.wait_timeout_while(lock(&inbox.tickets), left.min(NAP), is_waiting);
            if !nap.unwrap_or_else(PoisonError::into_inner).1.timed_out() {
                break;
            }
            polled = vm.poll();
        }
        let has_timed_out = waiters.withdraw(&inbox, BLOCKING);
        lock(&inbox.tickets).retain(|&ticket| ticket != BLOCKING);
        polled.map(|()| if has_timed_out { WaitOutcome::TimedOut } else { WaitOutcome::Notified })
    }

    /// A promise of the outcome, or the outcome itself if that is known at once. `Duration::MAX` never times out.
    pub fn wait_async(self, vm: &mut Vm, expected: u64, timeout: Duration) -> Completion {
        if timeout.is_zero() {
            let outcome = if self.holds(vm, expected) { WaitOutcome::TimedOut } else { WaitOutcome::NotEqual };
            return Ok(outcome.to_value(vm));
        }
        let (waiters, promise) = (self.buffer.waiters(vm)?, Promise::new(vm).0);
        let time_out = Function::native(vm, &NATIVES[0], &[promise.into()]);
        let record = Values::of(vm, [self.buffer.0.into(), self.position.into(), time_out.into()]);
        let waits = vm.roots.async_waits(vm).unwrap_or_else(|| Table::new(vm, Table::BY_CONTENTS));
        vm.roots.set_async_waits(vm, Some(waits));
        waits.set(vm, promise.into(), Value::cell(record))?;
        if !self.enlist(vm, &waiters, expected, promise.offset()) {
            waits.remove(vm, promise.into());
            return Ok(WaitOutcome::NotEqual.to_value(vm));
        }
        if timeout != Duration::MAX {
            vm.call_after_delay(timeout, time_out)?;
        }
        Ok(promise.into())
    }

    /// Gives how many it has woken. <https://tc39.es/ecma262/#sec-atomics.notify>
    pub fn notify(self, vm: &mut Vm, most: u64) -> Completion<u64> {
        let notified = self.buffer.waiters(vm)?.notify(self.position, most);
        vm.call_host(|_| wakers_of(&notified).into_iter().for_each(Waker::wake))?;
        vm.settle_notified_waits().map(|()| notified.len() as u64)
    }
}

impl Vm {
    fn inbox(&mut self) -> Arc<Inbox> {
        Arc::clone(self.stores.inbox.get_or_insert_default())
    }

    pub fn allow_blocking(&mut self, is_allowed: bool) {
        self.stores.forbids_blocking = !is_allowed;
    }

    /// Has `waker` woken whenever one of this runtime's asynchronous waits is notified.
    pub fn wake_on_notify(&mut self, waker: &Waker) {
        *lock(&self.inbox().waker) = Some(waker.clone());
    }

    /// The promise and the record of each asynchronous wait, the oldest first.
    fn async_waits(&self) -> impl Iterator<Item = (Object, Values)> {
        let entries = self.roots.async_waits(self).into_iter().flat_map(|waits| waits.entries(self));
        entries.map(|(promise, record)| (promise.assume(), record.assume()))
    }

    /// `has_notified_waits`, or another thread could still notify one.
    pub fn may_be_notified(&self) -> bool {
        let is_shared = |(_, wait): (_, Values)| Buffer(wait.get(self, record::BUFFER).assume()).has_other_users(self);
        self.async_waits().any(is_shared) || self.has_notified_waits()
    }

    /// Whether another thread has notified an asynchronous wait since the jobs last ran.
    #[inline]
    pub fn has_notified_waits(&self) -> bool {
        self.stores.inbox.as_ref().is_some_and(|inbox| inbox.has_news.load(SeqCst))
    }

    /// For a buffer that has just got its queue. It has waits already only if they came with it from an image.
    pub(super) fn enlist_restored_waits(&mut self, buffer: Buffer, waiters: &Waiters) {
        let inbox = Arc::downgrade(&self.inbox());
        for (promise, wait) in self.async_waits().filter(|(_, wait)| wait.get(self, record::BUFFER) == buffer.0.into())
        {
            let position = wait.get(self, record::POSITION).as_number().map_or(0, |position| position as usize);
            lock(&waiters.0).push_back(Waiter { position, inbox: inbox.clone(), ticket: promise.offset() });
        }
    }

    fn end_wait(&mut self, promise: Object, outcome: WaitOutcome) -> Completion<()> {
        let Some(waits) = self.roots.async_waits(self) else { return Ok(()) };
        let Some(wait) = waits.get(self, promise.into()) else { return Ok(()) };
        waits.remove(self, promise.into());
        self.cancel_delayed_call(wait.assume::<Values>().get(self, record::TIME_OUT).assume());
        let outcome = outcome.to_value(self);
        Promise(promise).resolve(self, outcome)
    }

    fn time_out_wait(&mut self, promise: Object) -> Completion<()> {
        let Some(wait) = self.roots.async_waits(self).and_then(|waits| waits.get(self, promise.into())) else {
            return Ok(());
        };
        let waiters = Buffer(wait.assume::<Values>().get(self, record::BUFFER).assume()).waiters(self)?;
        if waiters.withdraw(&self.inbox(), promise.offset()) {
            self.end_wait(promise, WaitOutcome::TimedOut)
        } else {
            self.settle_notified_waits()
        }
    }

    /// Fulfils the promises whose tickets are in the inbox.
    #[inline]
    pub(crate) fn settle_notified_waits(&mut self) -> Completion<()> {
        if !self.has_notified_waits() {
            return Ok(());
        }
        let inbox = self.inbox();
        inbox.has_news.store(false, SeqCst);
        let tickets = std::mem::take(&mut *lock(&inbox.tickets));
        tickets.into_iter().try_for_each(|ticket| self.end_wait(Object::at(ticket), WaitOutcome::Notified))
    }
}
