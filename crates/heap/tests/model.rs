//! The allocator and the collector against a simple model: a map from each live cell to its size and its references.
//!
//! A cell here is its size, the heap's state byte, one reference, and then a byte pattern. A large cell has a second reference
//! near its end, which is written through the card barrier.

use glowplug_heap::{CARD_SIZE, Generation, Heap, HeapOptions, MAX_SMALL, class_of, class_size};
use std::collections::{BTreeMap, BTreeSet};

const FIRST_REFERENCE: u32 = 8;
const PATTERN_START: u32 = 12;

struct Modelled {
    size: u32,
    references: [u32; 2],
    is_old: bool,
    pattern: u8,
}

struct World {
    heap: Heap,
    random: fastrand::Rng,
    /// The cells that the heap must still have.
    cells: BTreeMap<u32, Modelled>,
    roots: Vec<u32>,
    /// Old cells that have been written to. A young collection keeps what they refer to, whether or not they are alive.
    written: BTreeSet<u32>,
    /// The same, for the second references of large cells.
    written_cards: BTreeSet<u32>,
}

fn second_reference(cell: u32, size: u32) -> Option<u32> {
    (size > MAX_SMALL).then(|| cell + size - 8)
}

fn pattern_len(size: u32) -> u32 {
    size - PATTERN_START - if size > MAX_SMALL { 8 } else { 0 }
}

fn footprint(size: u32) -> u32 {
    if size > MAX_SMALL { size } else { class_size(class_of(size)) }
}

impl World {
    fn new(seed: u64, stress: Option<u32>) -> World {
        let heap = Heap::new(HeapOptions { stress, ..HeapOptions::default() }, 8).unwrap();
        let (cells, roots, written, written_cards) = Default::default();
        World { heap, random: fastrand::Rng::with_seed(seed), cells, roots, written, written_cards }
    }

    fn allocate(&mut self, size: u32) -> u32 {
        let cell = self.heap.bump(size).or_else(|| self.heap.allocate(size)).unwrap();
        assert_eq!(cell % 8, 0);
        if let Some((&before, earlier)) = self.cells.range(..cell + footprint(size)).next_back() {
            assert!(before + footprint(earlier.size) <= cell, "{cell:#x} overlaps {before:#x}");
        }
        let pattern = self.random.u8(1..);
        self.heap.region.slice_mut::<u8>(cell, size).fill(0);
        self.heap.region.write(cell, size);
        self.heap.region.slice_mut(cell + PATTERN_START, pattern_len(size)).fill(pattern);
        self.cells.insert(cell, Modelled { size, references: [0; 2], is_old: false, pattern });
        cell
    }

    fn link(&mut self, owner: u32, target: u32) {
        let modelled = self.cells.get_mut(&owner).unwrap();
        match second_reference(owner, modelled.size).filter(|_| self.random.bool()) {
            Some(slot) => {
                modelled.references[1] = target;
                self.heap.region.write(slot, target);
                self.heap.card_barrier(owner, slot);
                self.written_cards.extend(modelled.is_old.then_some(owner));
            }
            None => {
                modelled.references[0] = target;
                self.heap.region.write(owner + FIRST_REFERENCE, target);
                self.heap.barrier(owner);
                self.written.extend(modelled.is_old.then_some(owner));
            }
        }
    }

    fn trace(&mut self, cell: u32) {
        let second = second_reference(cell, self.heap.region.read(cell));
        for slot in [cell + FIRST_REFERENCE].into_iter().chain(second) {
            self.heap.mark(self.heap.region.read(slot));
        }
    }

    fn collect_heap(&mut self, generation: Generation) {
        let written = self.heap.begin_collection(generation);
        written.cells.into_iter().for_each(|cell| self.trace(cell));
        for card in written.cards {
            let owner = self.heap.cell_containing(card).unwrap();
            let slot = second_reference(owner, self.heap.region.read(owner)).unwrap();
            assert!((card..card + CARD_SIZE).contains(&slot));
            self.heap.mark(self.heap.region.read(slot));
        }
        // Roots are found as a stack's are, from any offset within their cells.
        for &root in &self.roots {
            let inside = root + self.random.u32(..footprint(self.cells[&root].size));
            assert_eq!(self.heap.cell_containing(inside), Some(root));
            self.heap.mark(root);
        }
        while let Some(cell) = self.heap.next_to_trace() {
            self.trace(cell);
        }
        self.heap.finish_collection();
    }

    /// Gives the cells that die.
    fn collect_model(&mut self, generation: Generation) -> Vec<u32> {
        let mut pending = self.roots.clone();
        if generation == Generation::All {
            self.cells.values_mut().for_each(|cell| cell.is_old = false);
        } else {
            pending.extend(self.written.iter().flat_map(|cell| self.cells[cell].references));
            pending.extend(self.written_cards.iter().map(|cell| self.cells[cell].references[1]));
        }
        while let Some(offset) = pending.pop() {
            if let Some(cell) = self.cells.get_mut(&offset).filter(|cell| !cell.is_old) {
                cell.is_old = true;
                pending.extend(cell.references);
            }
        }
        (self.written, self.written_cards) = Default::default();
        self.cells.extract_if(.., |_, cell| !cell.is_old).map(|(offset, _)| offset).collect()
    }

    fn collect(&mut self, generation: Generation) {
        self.collect_heap(generation);
        for dead in self.collect_model(generation) {
            assert_eq!(self.heap.cell_containing(dead), None, "{dead:#x} should have been freed");
        }
        if self.random.u8(..4) == 0 {
            self.heap.trim_all();
        }
        for (&offset, cell) in &self.cells {
            assert!(self.heap.is_marked(offset), "{offset:#x} should have survived");
            assert_eq!(self.heap.cell_containing(offset + footprint(cell.size) - 1), Some(offset));
            assert_eq!(self.heap.region.read::<u32>(offset + FIRST_REFERENCE), cell.references[0]);
            let pattern = self.heap.region.slice::<u8>(offset + PATTERN_START, pattern_len(cell.size));
            assert!(pattern.iter().all(|&byte| byte == cell.pattern), "{offset:#x} has been overwritten");
        }
    }

    fn any_size(&mut self) -> u32 {
        let largest = [64, 64, 512, 4096, MAX_SMALL, 5 * MAX_SMALL][self.random.usize(..6)];
        self.random.u32(16..=largest).next_multiple_of(8)
    }

    /// Cells of a few sizes, of which some stay roots and some are linked to others.
    fn run_phase(&mut self) {
        let (sizes, keep_one_in) = ([self.any_size(), self.any_size()], self.random.u32(1..60));
        for _ in 0..self.random.u32(..400).min((2 << 20) / sizes[0].max(sizes[1])) {
            let size = sizes[self.random.usize(..2)];
            let cell = self.allocate(size);
            if self.random.u32(..keep_one_in) == 0 {
                self.roots.push(cell);
            }
            if let Some(&owner) = self.random.choice(&self.roots).filter(|_| self.random.u8(..8) == 0) {
                let (owner, target) = if self.random.bool() { (owner, cell) } else { (cell, owner) };
                self.link(owner, target);
            }
        }
        self.roots.retain(|_| self.random.u8(..12) != 0);
        let is_full = self.random.u8(..5) == 0;
        self.collect(if is_full { Generation::All } else { Generation::Young });
    }
}

#[test]
fn the_heap_keeps_exactly_what_the_model_keeps() {
    for seed in 0..24 {
        let mut world = World::new(seed, (seed % 8 == 0).then_some(100));
        (0..60).for_each(|_| world.run_phase());
        world.roots.clear();
        world.collect(Generation::All);
        assert_eq!(world.heap.size(), World::new(seed, None).heap.size(), "seed {seed}");
        assert_eq!(world.heap.footprint(), world.heap.size(), "seed {seed}");
    }
}

#[test]
fn the_gaps_that_one_size_leaves_serve_the_next() {
    const BATCH: u32 = 2 << 20;
    let mut world = World::new(1, None);
    for size in (32..=512).step_by(16) {
        let batch = Vec::from_iter((0..BATCH / size).map(|_| world.allocate(size)));
        world.roots.extend(batch.into_iter().step_by(100));
        world.collect(Generation::All);
    }
    assert!(world.heap.footprint() < 3 * BATCH as usize, "{} bytes", world.heap.footprint());
}

#[test]
fn fragmentation_cannot_take_a_heap_far_past_its_limit() {
    const LIMIT: usize = 4 << 20;
    let mut world =
        World { heap: Heap::new(HeapOptions { limit: LIMIT, stress: None }, 8).unwrap(), ..World::new(1, None) };
    let batch = Vec::from_iter((0..LIMIT / 256).map(|_| world.allocate(256)));
    world.roots.extend(batch.into_iter().step_by(8));
    world.collect(Generation::All);
    let fitting = std::iter::from_fn(|| world.heap.allocate(8192)).count();
    assert!(fitting > 0 && world.heap.footprint() <= LIMIT + LIMIT / 2);
    assert!(world.heap.allocate(512).is_some(), "the gaps can still be used");
    assert!(world.heap.allocate_from_reserve(8192).is_some());
}

#[test]
fn outside_memory_brings_on_a_collection_until_it_is_dropped() {
    let mut heap = Heap::new(HeapOptions::default(), 8).unwrap();
    let mut memory = heap.report_outside_memory(1 << 20);
    assert_eq!(heap.collection_due(0), None);
    memory.resize(8 << 20);
    assert_eq!(heap.collection_due(0), Some(Generation::Young));
    memory.resize(1 << 30);
    assert_eq!(heap.collection_due(0), Some(Generation::All));
    drop(memory);
    assert_eq!((heap.collection_due(0), heap.reported_bytes()), (None, 0));
}
