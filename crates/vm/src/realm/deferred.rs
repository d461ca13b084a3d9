//! Callbacks that become jobs later: after a full collection, or at a time.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::Table;
use crate::object::{Function, Object};
use crate::value::Value;
use std::time::{Duration, SystemTime};

/// Microseconds of the wall clock, which unlike an `Instant` still mean something in an image.
fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64)
}

impl Vm {
    /// Has a job call `callback` after each full collection, for as long as `owner` lives.
    pub fn call_after_collections(&mut self, owner: Object, callback: Function) -> Completion<()> {
        let table = self.roots.finalizers(self).unwrap_or_else(|| Table::new(self, Table::WEAK_KEYS));
        self.roots.set_finalizers(self, Some(table));
        table.set(self, owner.into(), callback.into())
    }

    /// Has a job call `callback`, the first time that jobs run once `delay` has passed.
    pub fn call_after_delay(&mut self, delay: Duration, callback: Function) -> Completion<()> {
        let table = self.roots.timers(self).unwrap_or_else(|| Table::new(self, Table::BY_CONTENTS));
        let deadline = now().saturating_add(delay.as_micros().try_into().unwrap_or(u64::MAX));
        let earliest = if table.len(self) == 0 { deadline } else { deadline.min(self.roots.next_deadline(self)) };
        self.roots.set_timers(self, Some(table));
        self.roots.set_next_deadline(self, earliest);
        table.set(self, callback.into(), deadline.into())
    }

    pub fn cancel_delayed_call(&mut self, callback: Function) {
        let Some(timers) = self.roots.timers(self) else { return };
        timers.remove(self, callback.into());
        self.roots.set_timers(self, Some(timers).filter(|timers| timers.len(self) > 0));
    }

    /// No delayed call is due sooner than this. `None` if there is none.
    pub fn next_delay(&self) -> Option<Duration> {
        self.roots.timers(self).map(|_| Duration::from_micros(self.roots.next_deadline(self).saturating_sub(now())))
    }

    fn enqueue_in_own_realm(&mut self, callback: Value) {
        let callback: Function = callback.assume();
        self.in_realm(callback.code(self).realm(self), |vm| vm.enqueue_callback(callback.object()));
    }

    #[inline]
    pub(crate) fn enqueue_due_timers(&mut self) {
        if let Some(timers) = self.roots.timers(self).filter(|_| self.roots.next_deadline(self) <= now()) {
            self.expire(timers);
        }
    }

    #[cold]
    fn expire(&mut self, timers: Table) {
        let (mut cursor, mut earliest, now) = (timers.cursor(), u64::MAX, now());
        while let Some((callback, deadline)) = cursor.next(self) {
            match deadline.as_number().map_or(0, |deadline| deadline as u64) {
                deadline if deadline > now => earliest = earliest.min(deadline),
                _ => {
                    self.enqueue_in_own_realm(callback);
                    timers.remove(self, callback);
                }
            }
        }
        self.roots.set_next_deadline(self, earliest);
        self.roots.set_timers(self, Some(timers).filter(|timers| timers.len(self) > 0));
    }

    /// Says whether there were any.
    pub(crate) fn enqueue_finalizers(&mut self) -> bool {
        let is_due = std::mem::take(&mut self.has_cleared_weak_references);
        let Some(table) = self.roots.finalizers(self).filter(|_| is_due) else { return false };
        let mut cursor = table.cursor();
        while let Some((_, callback)) = cursor.next(self) {
            self.enqueue_in_own_realm(callback);
        }
        true
    }
}
