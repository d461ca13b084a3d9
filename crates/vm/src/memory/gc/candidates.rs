//! Marking from words that may be stale: those of the stacks, of cards and of saved registers.
//!
//! A write to an object's store runs the barrier on the object. So once an old store has lost its owner, young collections
//! no longer keep what it holds. A stale word may still lead a full collection to it.

use crate::Vm;
use crate::memory::cell::KIND;
use crate::memory::{Kind, Values};
use crate::value::Value;
use glowplug_heap::Heap;

#[derive(Default)]
pub(super) struct Candidates {
    /// These wait until all else is marked, by when their owners have reached most of them.
    stores: Vec<Values>,
}

/// Whether a slot names a cell that has died.
pub(in crate::memory) fn is_stale(vm: &Vm, at: u32) -> bool {
    let value = vm.read_value(at);
    let cell = value.payload();
    value.is_heap() && !vm.heap.is_immortal(cell) && vm.heap.cell_containing(cell) != Some(cell)
}

impl Candidates {
    /// Keeps the cell that `offset` points into, if there is one.
    #[inline]
    pub(super) fn offer(&mut self, heap: &mut Heap, offset: u32) {
        let Some(cell) = heap.cell_containing(offset).filter(|&cell| !heap.is_marked(cell)) else { return };
        if heap.region.read::<u8>(cell + u32::from(KIND)) == Kind::Values as u8 {
            self.stores.push(Values(cell));
        } else {
            heap.mark(cell);
        }
    }

    /// Only a dead store has anything stale in it, so clearing that is not seen.
    #[inline(never)]
    pub(super) fn mark_stores(&mut self, vm: &mut Vm) {
        while let Some(store) = self.stores.pop() {
            if vm.heap.is_marked(store.0) {
                continue;
            }
            vm.heap.mark(store.0);
            for at in (0..store.len(vm)).map(|index| store.address(index)) {
                let value = vm.read_value(at);
                if is_stale(vm, at) {
                    vm.init_value(at, Value::UNDEFINED);
                } else if value.is_heap() {
                    self.offer(&mut vm.heap, value.payload());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::is_stale;
    use crate::memory::Values;
    use crate::value::{JsString, Value};
    use crate::{Options, Vm};
    use glowplug_heap::Generation;

    #[test]
    fn a_store_that_has_outlived_its_contents_is_not_followed_into_them() {
        Vm::new(Options::default(), &[]).unwrap().enter(|vm| {
            let store = Values::filled(vm, 100, Value::UNDEFINED).ok().unwrap();
            let stale_count = |vm: &Vm| (0..100).filter(|&index| is_stale(vm, store.address(index))).count();
            // What only a stack leads to would stay young.
            vm.held.push(Value::cell(store));
            vm.collect_garbage(Generation::Young);
            vm.held.pop();
            for index in 0..100 {
                let text = JsString::new(vm, &format!("text {index}"));
                vm.init_value(store.address(index), text.into());
            }
            vm.collect_garbage(Generation::Young);
            assert!(stale_count(vm) > 0);
            vm.collect_garbage(Generation::All);
            assert_eq!(stale_count(vm), 0);
        });
    }
}
