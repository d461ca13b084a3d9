//! What the host wants done when a cell has died. A collection only sets it aside, since the host may want to run scripts.

use crate::Vm;
use crate::memory::owned_rows::OwnedRows;
use crate::value::Value;
use glowplug_heap::{Generation, Heap};
use std::any::Any;
use std::collections::VecDeque;

/// Only the host knows what it is.
pub(crate) type Finalizer = Box<dyn Any + Send>;

#[derive(Default)]
pub(crate) struct Finalizers {
    waiting: OwnedRows<Finalizer>,
    due: VecDeque<Finalizer>,
}

impl Finalizers {
    pub(crate) fn sweep(&mut self, heap: &Heap, generation: Generation) {
        self.due.extend(self.waiting.sweep(heap, generation));
    }
}

impl Vm {
    /// `target` is in the heap.
    pub fn add_finalizer(&mut self, target: Value, finalizer: Finalizer) {
        self.heap.hasten_collection(tuning::heap::HOST_OBJECT_SIZE);
        self.finalizers.waiting.add(target.payload(), finalizer);
    }

    #[inline]
    pub fn has_due_finalizers(&self) -> bool {
        !self.finalizers.due.is_empty()
    }

    pub fn take_due_finalizer(&mut self) -> Option<Finalizer> {
        self.finalizers.due.pop_front()
    }

    /// Makes each finalizer due, although its target lives. Says whether any is due.
    pub fn hasten_finalizers(&mut self) -> bool {
        let Finalizers { waiting, due } = &mut self.finalizers;
        due.extend(waiting.take_all());
        !due.is_empty()
    }
}
