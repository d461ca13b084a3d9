//! One collection. A young one treats weak references as strong; a full one clears them. The one before an image is
//! written also takes feedback as weak, and the stacks as empty.

use super::candidates::Candidates;
use super::trace::{Tracer, size_of_cell, trace, values};
use crate::Vm;
use crate::execution::ic::{Entry, Feedback, Site};
use crate::memory::table::ENTRY_VALUE;
use crate::memory::{Cell, Kind, Table, Values};
use crate::object::{Object, Shape, Validity, store_layout};
use crate::value::{JsString, Value, string};
use glowplug_heap::{CARD_SIZE, Generation, Written};
use std::collections::{HashMap, VecDeque};

/// When a collection takes place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occasion {
    Running,
    /// No script is running, and the host has no value but those in `held`. So the stacks are taken as empty.
    Idle,
    /// `Idle`, before an image is written.
    Image,
}

struct Marker<'a> {
    vm: &'a mut Vm,
    is_full: bool,
    occasion: Occasion,
    feedback: Vec<Feedback>,
    weak_tables: Vec<Table>,
    weak_refs: Vec<Object>,
    /// Those with a single transition.
    shapes: Vec<Shape>,
    validities: Vec<Validity>,
    candidates: Candidates,
    /// Of the buffers' stores that are cells and have been marked.
    buffer_bytes: usize,
    /// Objects' pointers to their elements. Finding the store reads it, so each waits here while that is fetched.
    fetching: VecDeque<u32>,
    has_scanned_again: bool,
}

impl Tracer for Marker<'_> {
    #[inline(always)]
    fn vm(&self) -> &Vm {
        self.vm
    }

    #[inline(always)]
    fn reference(&mut self, at: u32) {
        self.mark(self.vm.heap.region.read(at));
    }

    #[inline(always)]
    fn value(&mut self, at: u32) {
        let value = self.vm.read_value(at);
        if value.is_heap() {
            self.mark(value.payload());
        }
    }

    fn possible_value(&mut self, at: u32) {
        self.mark_candidate(self.vm.read_value(at));
    }

    /// Writes to a store run the barrier on its owner, so an old store is scanned whenever its owner is.
    #[inline(always)]
    fn store(&mut self, _: u32, store: u32) {
        if self.vm.heap.is_marked(store) {
            self.scan_again(Values(store));
        } else {
            self.vm.heap.mark(store);
        }
    }

    #[inline(always)]
    fn elements(&mut self, _: u32, elements: u32) {
        self.vm.heap.region.prefetch(elements - store_layout::START);
        self.fetching.push_back(elements);
        if self.fetching.len() > tuning::heap::FETCH_AHEAD {
            self.mark_fetched_store();
        }
    }

    fn takes_weak(&mut self, cell: u32, kind: Kind) -> bool {
        match kind {
            Kind::Feedback | Kind::MoreEntries if self.occasion != Occasion::Image => return false,
            _ if !self.is_full => {}
            Kind::Feedback => self.feedback.push(Feedback(cell)),
            Kind::Table => self.weak_tables.push(Table(cell)),
            Kind::WeakRef => self.weak_refs.push(Object(cell)),
            Kind::Shape if Shape(cell).transitions(self.vm) != 0 => self.shapes.push(Shape(cell)),
            Kind::Validity => self.validities.push(Validity(cell)),
            _ => {}
        }
        self.is_full
    }

    fn buffer_bytes(&mut self, count: u32) {
        self.buffer_bytes += count as usize;
    }
}

impl Marker<'_> {
    #[inline(always)]
    fn mark(&mut self, cell: u32) {
        let heap = &mut self.vm.heap;
        debug_assert!(heap.is_marked(cell) || heap.cell_containing(cell) == Some(cell), "{cell:#x} has been freed");
        heap.mark(cell);
    }

    #[inline(never)]
    fn scan_again(&mut self, store: Values) {
        self.has_scanned_again = true;
        values(self, store.address(0), store.len(self.vm));
    }

    #[inline(always)]
    fn mark_fetched_store(&mut self) {
        if let Some(elements) = self.fetching.pop_front() {
            self.store(0, Object::store_at(&self.vm.heap.region, elements));
        }
    }

    #[inline]
    fn mark_candidate(&mut self, value: Value) {
        if value.is_heap() {
            self.candidates.offer(&mut self.vm.heap, value.payload());
        }
    }

    fn mark_roots(&mut self) {
        let vm = &mut *self.vm;
        vm.heap.mark(vm.roots.0);
        vm.held.iter().filter(|value| value.is_heap()).for_each(|value| vm.heap.mark(value.payload()));
        vm.stores.pinned_cells().for_each(|cell| vm.heap.mark(cell));
        vm.heap.mark(vm.coverage.kept_aside.map_or(0, Cell::offset));
        vm.recording.iter().flat_map(|recording| recording.cells()).for_each(|cell| vm.heap.mark(cell));
    }

    fn mark_from_stacks(&mut self) {
        let vm = &mut *self.vm;
        vm.heap.mark(vm.thrown_at.map_or(0, crate::execution::error::ThrowSite::cell));
        vm.heap.visit_native_stack(vm.stack_base, |heap, offset| self.candidates.offer(heap, offset));
        self.vm.stack_values().for_each(|value| self.mark_candidate(value));
    }

    #[inline(always)]
    fn next_to_trace(&mut self) -> Option<u32> {
        self.vm.heap.next_to_trace().or_else(|| self.next_of_waiting_stores())
    }

    #[inline(never)]
    fn next_of_waiting_stores(&mut self) -> Option<u32> {
        while !self.fetching.is_empty() {
            self.mark_fetched_store();
            if let Some(cell) = self.vm.heap.next_to_trace() {
                return Some(cell);
            }
        }
        self.candidates.mark_stores(self.vm);
        self.vm.heap.next_to_trace()
    }

    fn drain(&mut self) {
        while let Some(cell) = self.next_to_trace() {
            trace(self, cell);
        }
    }

    /// For when all that old cells lead to has been marked, and the stacks have been scanned since. What is left is mostly about to
    /// die, and if it grew old it would litter the blocks until a full collection. So where there is little of it, it stays young.
    fn keep_the_rest_young(&mut self) {
        let (mut cells, mut bytes) = (Vec::new(), 0);
        self.has_scanned_again = false;
        while let Some(cell) = self.next_to_trace() {
            trace(self, cell);
            let kind = Object(cell).kind(self.vm);
            bytes += size_of_cell(self.vm, cell).min(tuning::heap::MAX_KEPT_YOUNG);
            if bytes >= tuning::heap::MAX_KEPT_YOUNG || !may_stay_young(kind) {
                return;
            }
            // The table of atoms takes a survivor as old. An atom refers to nothing, so it can be so by itself.
            if kind != Kind::String || !JsString(cell).has(self.vm, string::ATOM) {
                cells.push(cell);
            }
        }
        if !self.has_scanned_again {
            cells.into_iter().for_each(|cell| self.vm.heap.keep_young(cell));
        }
    }

    fn is_live(&self, value: Value) -> bool {
        !value.is_heap() || self.vm.heap.is_marked(value.payload())
    }

    /// The addresses of a table's entries.
    fn entries(&self, table: Table) -> Vec<u32> {
        let Some(store) = table.store(self.vm) else { return Vec::new() };
        let entries = (0..store.used(self.vm)).map(|index| store.entry(&self.vm.heap.region, index));
        entries.filter(|&entry| !self.vm.read_value(entry).is_hole()).collect()
    }

    /// Adds the entries of the tables with weak keys that have been reached since the last call.
    fn gather_ephemerons(&self, waiting: &mut Vec<u32>, tables_seen: &mut usize) {
        let fresh = &self.weak_tables[std::mem::replace(tables_seen, self.weak_tables.len())..];
        for &table in fresh.iter().filter(|table| table.has(self.vm, Table::WEAK_KEYS)) {
            waiting.extend(self.entries(table));
        }
    }

    /// Marks the values of live weak keys, until that brings no more keys to life.
    fn mark_ephemerons(&mut self) {
        let (mut waiting, mut tables_seen) = (Vec::new(), 0);
        for _ in 0..tuning::heap::EPHEMERON_PASSES {
            self.gather_ephemerons(&mut waiting, &mut tables_seen);
            let before = waiting.len();
            waiting.retain(|&entry| {
                let is_live = self.is_live(self.vm.read_value(entry));
                if is_live {
                    self.value(entry + ENTRY_VALUE);
                    self.drain();
                }
                !is_live
            });
            if waiting.len() == before {
                return;
            }
            // A chain of keys that was made in either direction then takes two passes.
            waiting.reverse();
        }
        self.mark_ephemerons_by_key(waiting, tables_seen);
    }

    /// Takes linear time whatever the order of the entries, by looking up each cell as it is traced.
    fn mark_ephemerons_by_key(&mut self, mut waiting: Vec<u32>, mut tables_seen: usize) {
        // For each key, the last of a chain of links: an entry, and the link before it.
        let mut last_links: HashMap<u32, u32> = HashMap::with_capacity(waiting.len());
        let mut links: Vec<(u32, Option<u32>)> = Vec::new();
        loop {
            self.gather_ephemerons(&mut waiting, &mut tables_seen);
            if waiting.is_empty() {
                return;
            }
            for entry in waiting.drain(..) {
                let key = self.vm.read_value(entry);
                if self.is_live(key) {
                    self.value(entry + ENTRY_VALUE);
                } else {
                    links.push((entry, last_links.insert(key.payload(), links.len() as u32)));
                }
            }
            while let Some(cell) = self.next_to_trace() {
                trace(self, cell);
                let mut link = last_links.remove(&cell);
                while let Some((entry, earlier)) = link.map(|link| links[link as usize]) {
                    self.value(entry + ENTRY_VALUE);
                    link = earlier;
                }
            }
        }
    }

    /// Whether an object with this shape could be made again, from what is alive.
    fn may_recur(&self, shape: Shape) -> bool {
        let (vm, is_marked) = (&*self.vm, |cell: Option<u32>| self.vm.heap.is_marked(cell.unwrap_or(0)));
        let mut unmarked =
            std::iter::successors(Some(shape), |shape| shape.parent(vm)).take_while(|shape| !is_marked(Some(shape.0)));
        unmarked.all(|shape| {
            !shape.has(vm, Shape::OWNED)
                && is_marked(shape.prototype(vm).map(Cell::offset))
                && is_marked(shape.key(vm).map(Cell::offset))
        })
    }

    fn is_worth_keeping(&self, entry: Entry) -> bool {
        let has_holder = if entry.has(Entry::ADDS) {
            self.may_recur(Shape(entry.holder))
        } else {
            self.vm.heap.is_marked(entry.holder)
        };
        has_holder && (entry.shape == 0 || (entry.is_live(self.vm) && self.may_recur(Shape(entry.shape))))
    }

    /// Keeps the entries that would bring no object or name back to life.
    fn prune_feedback(&mut self) {
        while let Some(feedback) = self.feedback.pop() {
            for site in feedback.sites(self.vm) {
                for address in site.addresses(self.vm) {
                    let entry = Some(Entry::read(self.vm, address)).filter(|&entry| self.is_worth_keeping(entry));
                    let entry = entry.unwrap_or_default();
                    entry.write(self.vm, address);
                    [entry.shape, entry.holder, entry.validity].into_iter().for_each(|cell| self.vm.heap.mark(cell));
                }
                [Site::MORE, Site::KEY].into_iter().for_each(|field| self.reference(site.0 + field));
            }
            self.drain();
        }
    }

    fn clear_weak_references(&mut self) {
        for table in std::mem::take(&mut self.weak_tables) {
            let weak_part = if table.has(self.vm, Table::WEAK_KEYS) { 0 } else { ENTRY_VALUE };
            for entry in self.entries(table) {
                if let Some(store) =
                    table.store(self.vm).filter(|_| !self.is_live(self.vm.read_value(entry + weak_part)))
                {
                    table.remove_entry(self.vm, store, entry);
                }
            }
        }
        for weak_ref in std::mem::take(&mut self.weak_refs) {
            if !self.is_live(weak_ref.internal(self.vm, 0)) {
                weak_ref.set_internal(self.vm, 0, Value::UNDEFINED);
            }
        }
        for &shape in &self.shapes {
            if !self.vm.heap.is_marked(shape.transitions(self.vm)) {
                shape.set_transitions(self.vm, 0);
            }
        }
        self.prune_dependents();
    }

    fn prune_dependents(&mut self) {
        let vm = &mut *self.vm;
        let live_dependents = |parent: &Validity| {
            let first = Some(parent.first_dependent(vm));
            let all = std::iter::successors(first, |&cell| Some(Validity(cell).next_sibling(vm)))
                .take_while(|&cell| cell != 0);
            all.filter(|&cell| vm.heap.is_marked(cell)).collect::<Vec<u32>>()
        };
        let lists: Vec<_> = self.validities.iter().map(live_dependents).collect();
        // Immortal cells come last in a list, so their links never change.
        for &cell in &self.validities {
            if !vm.heap.is_immortal(cell.0) {
                cell.set_next_sibling(vm, 0);
            }
        }
        for (parent, list) in self.validities.iter().zip(lists) {
            parent.set_first_dependent(vm, list.first().copied().unwrap_or(0));
            for pair in list.windows(2) {
                if !vm.heap.is_immortal(pair[0]) {
                    Validity(pair[0]).set_next_sibling(vm, pair[1]);
                }
            }
        }
    }
}

/// The caches outside the heap take a survivor of the other kinds as old.
fn may_stay_young(kind: Kind) -> bool {
    use Kind::{BigInt, Job, SavedRegisters, Scope, String, Table, TableStore, Values};
    matches!(kind, String | BigInt | Values | Scope | Table | TableStore | SavedRegisters | Job) || kind.is_object()
}

impl Vm {
    /// The slots of the running frames, and the exception. Any of them may be stale.
    pub(super) fn stack_values(&self) -> impl Iterator<Item = Value> + use<> {
        let bottom = self.stack.bottom();
        let slots = self.frame.slots_above(bottom) + self.frame_size();
        (0..slots).map(move |index| bottom.slot(index)).chain([self.exception])
    }

    pub fn collect_garbage(&mut self, generation: Generation) {
        self.during(crate::observation::Activity::Collecting, |vm| vm.collect(generation, Occasion::Running));
    }

    /// A full collection that no stale word can mislead. No script is running, and the host has no value but those in `held`.
    pub fn collect_while_idle(&mut self) {
        self.collect(Generation::All, Occasion::Idle);
    }

    pub(in crate::memory) fn collect_for_image(&mut self) {
        self.collect(Generation::All, Occasion::Image);
    }

    #[inline(never)]
    fn collect(&mut self, generation: Generation, occasion: Occasion) {
        assert!(self.stack_base != 0, "the heap is used outside `Vm::enter`");
        if occasion != Occasion::Running {
            (self.exception, self.thrown_at, self.continuing) = (Value::UNDEFINED, None, None);
        } else if !self.is_on_entered_stack() {
            _ = self.terminate(crate::execution::Termination::StackLimit);
            return;
        }
        if let Some(interval) = self.options.heap.stress {
            self.verify_heap_if_due(interval);
        }
        let is_full = generation == Generation::All;
        let Written { cells: written, cards } = self.heap.begin_collection(generation);
        let mut marker = Marker {
            vm: self,
            is_full,
            occasion,
            feedback: Vec::new(),
            weak_tables: Vec::new(),
            weak_refs: Vec::new(),
            shapes: Vec::new(),
            validities: Vec::new(),
            candidates: Candidates::default(),
            buffer_bytes: 0,
            fetching: VecDeque::new(),
            has_scanned_again: false,
        };
        written.into_iter().for_each(|cell| trace(&mut marker, cell));
        for card in cards {
            (card..card + CARD_SIZE).step_by(8).for_each(|at| marker.possible_value(at));
        }
        marker.mark_roots();
        if occasion == Occasion::Running {
            marker.drain();
            marker.mark_from_stacks();
            if !is_full {
                marker.keep_the_rest_young();
            }
        }
        marker.drain();
        marker.mark_ephemerons();
        if occasion == Occasion::Image {
            marker.prune_feedback();
            marker.mark_ephemerons();
        }
        marker.clear_weak_references();
        let buffer_bytes = marker.buffer_bytes;

        self.atoms.sweep(is_full, |atom| self.heap.is_marked(atom));
        self.caches.sweep(&self.heap, generation);
        let dead_stores = self.sweep_stores(generation, buffer_bytes);
        self.finalizers.sweep(&self.heap, generation);
        crate::pattern::sweep(self);
        let dead_data = self.host_objects.sweep(&self.heap, generation);
        self.release_dead_machine_code();
        if is_full {
            self.has_cleared_weak_references = true;
        }
        // Dropping these runs the host's code. It comes first, so that the next budget is not set by memory that has died.
        dead_data.into_iter().for_each(|data| _ = self.call_host(|_| drop(data)));
        dead_stores.into_iter().for_each(|store| self.release_store(store));
        self.heap.finish_collection();
    }
}
