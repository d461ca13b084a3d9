//! The caches from a shape and a key to an entry. They keep nothing alive.

use super::{Entry, Site};
use crate::Vm;
use crate::object::{Object, Shape};
use crate::value::PropertyKey;
use glowplug_heap::{Generation, Heap};
use std::ops::Range;
use tuning::caches::{ADDITIONS_PER_ROW, ROWS};

/// A row's index is the top `CACHE_BITS` of the 32-bit product of this and `shape ^ key << CACHE_KEY_SHIFT`, masked.
pub const CACHE_HASH_MULTIPLIER: u32 = 0x9e37_79b1;
pub const CACHE_KEY_SHIFT: u32 = 7;
pub const CACHE_BITS: u32 = MOST_ROWS.ilog2();
/// Is added to the key's offset in the row of a store that defines, rather than assigns.
pub const DEFINING: u32 = 1;

/// Laid out as a site is, so that one stub reads both. It is plain words, which the allocator can give as untouched zeros.
type Row = [u32; Site::SIZE as usize / size_of::<u32>()];
const KEY: usize = Site::KEY as usize / size_of::<u32>();

#[inline(always)]
fn entry_of(&[shape, info, holder, validity, ..]: &Row) -> Entry {
    Entry { shape, info, holder, validity }
}

const MOST_ROWS: usize = ROWS[ROWS.len() - 1] as usize;
const GROUP: usize = 8;
/// Where the rows for stores start, in bytes after those for loads.
pub const STORE_CACHE_START: usize = MOST_ROWS * size_of::<Row>();

#[derive(Clone, Copy)]
pub enum SharedCache {
    Loads,
    Stores,
}
use SharedCache::{Loads, Stores};

pub(crate) struct Caches {
    pub(crate) rows: Box<[Row; 2 * MOST_ROWS]>,
    /// For each cache, one less than the number of rows that it uses so far.
    pub(crate) masks: [u32; 2],
    /// For each, since it last grew.
    additions: [u32; 2],
    /// A bit for each `GROUP` of rows that has had an addition since the last collection.
    changed: [u64; 2 * MOST_ROWS / GROUP / 64],
}

impl Caches {
    pub(crate) fn new() -> Caches {
        // Asking the allocator for zeros leaves the pages untouched.
        let rows = vec![Row::default(); 2 * MOST_ROWS]
            .into_boxed_slice()
            .try_into()
            .unwrap_or_else(|_| unreachable!("it has that many rows"));
        Caches { rows, masks: [ROWS[0] - 1; 2], additions: [0; 2], changed: [0; _] }
    }

    fn in_use(&self, cache: SharedCache) -> Range<usize> {
        let start = cache as usize * MOST_ROWS;
        start..start + self.masks[cache as usize] as usize + 1
    }

    #[cold]
    fn grow(&mut self, cache: SharedCache) {
        self.additions[cache as usize] = 0;
        let old = self.in_use(cache);
        let Some(count) = ROWS.into_iter().find(|&count| count as usize > old.len()) else { return };
        self.masks[cache as usize] = count - 1;
        // A look-up reads a row before a miss writes it, which would cost two faults for each page.
        glowplug_heap::prefault(self.rows[old.end..old.start + count as usize].as_flattened_mut());
        for index in old {
            let row = std::mem::take(&mut self.rows[index]);
            if entry_of(&row).shape != 0 {
                self.put(self.index(cache, entry_of(&row).shape, row[KEY]), row);
            }
        }
    }

    #[inline(always)]
    fn index(&self, cache: SharedCache, shape: u32, key: u32) -> usize {
        let hash = (shape ^ key << CACHE_KEY_SHIFT).wrapping_mul(CACHE_HASH_MULTIPLIER) >> (u32::BITS - CACHE_BITS);
        cache as usize * MOST_ROWS + (hash & self.masks[cache as usize]) as usize
    }

    #[inline(always)]
    fn find(&self, vm: &Vm, cache: SharedCache, wanted: Shape, key: PropertyKey) -> Option<Entry> {
        let row = &self.rows[self.index(cache, wanted.0, key.offset())];
        let entry = entry_of(row);
        (entry.shape == wanted.0 && row[KEY] == key.offset() && entry.is_valid(vm)).then_some(entry)
    }

    fn put(&mut self, index: usize, row: Row) {
        self.rows[index] = row;
        self.changed[index / GROUP / 64] |= 1 << (index / GROUP % 64);
    }

    fn add(&mut self, cache: SharedCache, key: PropertyKey, entry: Entry) {
        let row = [entry.shape, entry.info, entry.holder, entry.validity, 0, key.offset()];
        self.put(self.index(cache, entry.shape, key.offset()), row);
        self.additions[cache as usize] += 1;
        if self.additions[cache as usize] > ADDITIONS_PER_ROW * self.masks[cache as usize] {
            self.grow(cache);
        }
    }

    #[inline(always)]
    pub(super) fn find_load(&self, vm: &Vm, shape: Shape, key: PropertyKey) -> Option<Entry> {
        self.find(vm, Loads, shape, key)
    }

    #[inline(always)]
    pub(super) fn find_store(&self, vm: &Vm, shape: Shape, key: PropertyKey) -> Option<Entry> {
        self.find(vm, Stores, shape, key)
    }

    /// The shape that an object with a shared one gets with another prototype. Frameworks do that to each request. The prototype
    /// stands in the place of a store's key, which it cannot be mistaken for.
    pub(crate) fn find_reparented(&self, vm: &Vm, old: Shape, prototype: Object) -> Option<Shape> {
        let new = Shape(self.find_store(vm, old, PropertyKey(prototype.into()))?.holder);
        // A constructor's shapes shrink once it has learnt their size.
        (new.inline_capacity(vm) == old.inline_capacity(vm)).then_some(new)
    }

    pub(crate) fn add_reparented(&mut self, old: Shape, prototype: Object, new: Shape) {
        self.add_store(PropertyKey(prototype.into()), Entry { shape: old.0, holder: new.0, ..Entry::default() });
    }

    pub(super) fn entries_for(&self, cache: SharedCache, key: PropertyKey) -> impl Iterator<Item = Entry> {
        self.rows[self.in_use(cache)].iter().filter(move |row| row[KEY] == key.offset()).map(entry_of)
    }

    pub(super) fn add_load(&mut self, key: PropertyKey, entry: Entry) {
        self.add(Loads, key, entry);
    }

    pub(super) fn add_store(&mut self, key: PropertyKey, entry: Entry) {
        self.add(Stores, key, entry);
    }

    /// Forgets the rows that name a cell which a collection did not reach.
    pub(crate) fn sweep(&mut self, heap: &Heap, generation: Generation) {
        let changed = std::mem::replace(&mut self.changed, [0; _]);
        let may_have_died =
            |group: usize| generation == Generation::All || changed[group / 64] >> (group % 64) & 1 != 0;
        let groups = [Loads, Stores].map(|cache| self.in_use(cache).step_by(GROUP)).into_iter().flatten();
        for index in groups.filter(|first| may_have_died(first / GROUP)).flat_map(|first| first..first + GROUP) {
            let row = &mut self.rows[index];
            let (Entry { shape, holder, validity, .. }, key) = (entry_of(row), row[KEY]);
            if shape != 0 && ![shape, holder, validity, key].into_iter().all(|cell| heap.is_marked(cell)) {
                *row = Row::default();
            }
        }
    }
}
