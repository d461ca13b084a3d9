//! Checking the heap, before collections under `--gc-stress`.
//!
//! A missing barrier or a stale reference usually does its harm long after, and far away. This follows every reference from the
//! roots, and names the first that is wrong while the cell that holds it is still there to be seen.

use super::trace::{Tracer, trace, values};
use crate::Vm;
use crate::memory::{Cell, Kind, Values, prefix};
use crate::object::Object;
use crate::value::{Value, tag};
use rustc_hash::FxHashSet;
use std::fmt;

/// A check visits every live cell, so it waits for one allocation for each this many cells that the last check visited.
const CELLS_PER_ALLOCATION: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Problem {
    /// An old cell refers to a young one, and no barrier has noted that. A young collection would free the young one.
    MissingBarrier,
    /// The offset is not the start of any cell: that has been freed.
    Stale,
    /// A value's tag is not that of its cell: that has been freed, and another has its place.
    WrongKind,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fault {
    pub(super) problem: Problem,
    owner: u32,
    owner_kind: Kind,
    /// Where the reference is.
    slot: u32,
    target: u32,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Fault { problem, owner, owner_kind, slot, target } = self;
        write!(out, "{problem:?}: the {owner_kind:?} at {owner:#x} refers at {slot:#x} to {target:#x}")
    }
}

struct Verifier<'a> {
    vm: &'a Vm,
    seen: FxHashSet<u32>,
    pending: Vec<u32>,
    /// The cell that is being traced, and the store of its own that is being scanned, or else itself again.
    holders: [u32; 2],
    fault: Option<Fault>,
}

fn tag_for(kind: Kind) -> u32 {
    match kind {
        Kind::String => tag::STRING,
        Kind::Symbol => tag::SYMBOL,
        Kind::BigInt => tag::BIGINT,
        _ if kind.is_object() => tag::OBJECT,
        _ => tag::CELL,
    }
}

impl Verifier<'_> {
    fn reach(&mut self, cell: u32) {
        if cell >= prefix::END && self.seen.insert(cell) {
            self.pending.push(cell);
        }
    }

    fn is_stale(&self, target: u32) -> bool {
        !self.vm.heap.is_immortal(target) && self.vm.heap.cell_containing(target) != Some(target)
    }

    /// Says whether the reference is sound.
    fn check(&mut self, slot: u32, target: u32, tag: Option<u32>) -> bool {
        let (heap, owner) = (&self.vm.heap, self.holders[0]);
        let is_noted = self.holders.iter().any(|&holder| heap.will_trace(holder)) || heap.will_scan(slot);
        let problem = if self.is_stale(target) {
            Problem::Stale
        } else if target >= prefix::END && tag.is_some_and(|tag| tag != tag_for(Object(target).kind(self.vm))) {
            Problem::WrongKind
        } else if !heap.is_marked(target) && !is_noted {
            Problem::MissingBarrier
        } else {
            return true;
        };
        self.fault.get_or_insert(Fault { problem, owner, owner_kind: Object(owner).kind(self.vm), slot, target });
        false
    }

    /// For a word of a stack, which may be anything. A store is left to its owner, since a dead one may hold stale values.
    fn reach_candidate(&mut self, offset: u32) {
        if let Some(cell) = self.vm.heap.cell_containing(offset).filter(|&cell| !Object(cell).is(self.vm, Kind::Values))
        {
            self.reach(cell);
        }
    }
}

impl Tracer for Verifier<'_> {
    fn vm(&self) -> &Vm {
        self.vm
    }

    fn reference(&mut self, at: u32) {
        let target = self.vm.heap.region.read(at);
        if self.check(at, target, None) {
            self.reach(target);
        }
    }

    fn value(&mut self, at: u32) {
        let value = self.vm.read_value(at);
        if value.is_heap() && self.check(at, value.payload(), Some(value.tag())) {
            self.reach(value.payload());
        }
    }

    fn possible_value(&mut self, at: u32) {
        let value = self.vm.read_value(at);
        if value.is_heap() {
            self.reach_candidate(value.payload());
        }
    }

    fn store(&mut self, at: u32, store: u32) {
        if self.check(at, store, Some(tag::CELL)) {
            self.holders[1] = store;
            values(self, Values(store).address(0), Values(store).len(self.vm));
            self.holders[1] = self.holders[0];
        }
    }

    fn takes_weak(&mut self, _: u32, _: Kind) -> bool {
        false
    }
}

impl Vm {
    /// Gives how many cells it has visited.
    pub(super) fn verify_heap(&self) -> Result<usize, Fault> {
        let (seen, pending) = Default::default();
        let mut verifier = Verifier { vm: self, seen, pending, holders: [0; 2], fault: None };
        verifier.reach(self.roots.0);
        self.held.iter().filter(|value| value.is_heap()).for_each(|value| verifier.reach(value.payload()));
        let is_heap = |value: &Value| value.is_heap();
        self.stack_values().filter(is_heap).for_each(|value| verifier.reach_candidate(value.payload()));
        while let Some(cell) = verifier.pending.pop().filter(|_| verifier.fault.is_none()) {
            verifier.holders = [cell; 2];
            trace(&mut verifier, cell);
        }
        verifier.fault.map_or(Ok(verifier.seen.len()), Err)
    }

    /// # Panics
    /// If the engine has a fault that has left the heap wrong.
    #[cold]
    pub(super) fn verify_heap_if_due(&mut self, allocations: u32) {
        self.cells_to_earn = self.cells_to_earn.saturating_sub(allocations as usize * CELLS_PER_ALLOCATION);
        if self.cells_to_earn == 0 {
            self.cells_to_earn = self.verify_heap().unwrap_or_else(|fault| panic!("the heap is corrupt. {fault}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Problem;
    use crate::memory::Values;
    use crate::value::{JsString, Value};
    use crate::{Options, Vm};
    use glowplug_heap::{Generation, HeapOptions};

    /// Runs `work` with an old cell of `len` values.
    fn with_old_cell(stress: Option<u32>, len: u32, work: impl FnOnce(&mut Vm, Values)) {
        let options = Options { heap: HeapOptions { stress, ..HeapOptions::default() }, ..Options::default() };
        Vm::new(options, &[]).unwrap().enter(|vm| {
            let old = Values::filled(vm, len, Value::UNDEFINED).ok().unwrap();
            vm.held.push(Value::cell(old));
            vm.collect_garbage(Generation::Young);
            work(vm, old);
        });
    }

    fn problem(vm: &Vm) -> Option<Problem> {
        vm.verify_heap().err().map(|fault| fault.problem)
    }

    #[test]
    fn a_store_with_no_barrier_is_found() {
        // The second is large enough to have cards.
        for len in [4, 10_000] {
            with_old_cell(None, len, |vm, old| {
                let young = JsString::new(vm, "young").into();
                vm.init_value(old.address(len - 1), young);
                assert_eq!(problem(vm), Some(Problem::MissingBarrier));
                old.set(vm, len - 1, young);
                assert_eq!(problem(vm), None);
            });
        }
    }

    #[test]
    fn a_reference_to_what_has_been_freed_or_replaced_is_found() {
        with_old_cell(None, 4, |vm, old| {
            let strings = Vec::from_iter((0..100).map(|_| JsString::new(vm, "short-lived")));
            vm.collect_garbage(Generation::Young);
            let freed = strings.into_iter().find(|string| !vm.heap.is_marked(string.0)).unwrap();
            old.set(vm, 0, freed.into());
            assert_eq!(problem(vm), Some(Problem::Stale));
            old.set(vm, 0, JsString(old.0).into());
            assert_eq!(problem(vm), Some(Problem::WrongKind));
        });
    }

    #[test]
    #[should_panic(expected = "the heap is corrupt. MissingBarrier")]
    fn stress_runs_the_verifier() {
        with_old_cell(Some(1000), 4, |vm, old| {
            let young = JsString::new(vm, "young");
            vm.init_value(old.address(0), young.into());
            (0..2000).for_each(|_| _ = JsString::new(vm, "garbage"));
        });
    }
}
