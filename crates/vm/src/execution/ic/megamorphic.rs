//! The caches from a shape and a key to an entry. They keep nothing alive.

use super::{Entry, Site};
use crate::Vm;
use crate::object::Shape;
use crate::value::PropertyKey;
use glowplug_heap::{Generation, Heap};

/// A row's index is the top bits of the 32-bit product of this and `shape ^ key << CACHE_KEY_SHIFT`.
pub const CACHE_HASH_MULTIPLIER: u32 = 0x9e37_79b1;
pub const CACHE_KEY_SHIFT: u32 = 7;
/// Is added to the key's offset in the row of a store that defines, rather than assigns.
pub const DEFINING: u32 = 1;

/// Laid out as a site is, so that one stub reads both. It is plain words, which the allocator can give as untouched zeros.
type Row = [u32; Site::SIZE as usize / size_of::<u32>()];
const KEY: usize = Site::KEY as usize / size_of::<u32>();

#[inline(always)]
fn entry_of(&[shape, info, holder, validity, ..]: &Row) -> Entry {
    Entry { shape, info, holder, validity }
}

const LOAD_ROWS: usize = 1 << tuning::caches::LOAD_CACHE_BITS;
const ROWS: usize = LOAD_ROWS + (1 << tuning::caches::STORE_CACHE_BITS);
const GROUP: usize = 8;
/// Where the rows for stores start, in bytes after those for loads.
pub const STORE_CACHE_START: usize = LOAD_ROWS * size_of::<Row>();

pub(crate) struct Caches {
    pub(crate) rows: Box<[Row; ROWS]>,
    /// Limits an index while the caches are small.
    mask: usize,
    additions: u32,
    /// A bit for each `GROUP` of rows that has had an addition since the last collection.
    changed: [u64; ROWS / GROUP / 64],
}

impl Caches {
    pub(crate) fn new() -> Caches {
        // Asking the allocator for zeros leaves the pages untouched.
        let rows = vec![Row::default(); ROWS]
            .into_boxed_slice()
            .try_into()
            .unwrap_or_else(|_| unreachable!("it has ROWS rows"));
        Caches { rows, mask: tuning::caches::FIRST_ROWS - 1, additions: 0, changed: [0; _] }
    }

    /// Compiled code expects the full size.
    pub(crate) fn grow(&mut self) {
        if self.mask != LOAD_ROWS - 1 {
            self.mask = LOAD_ROWS - 1;
            // A look-up reads a row before a miss writes it, which would cost two faults for each page.
            glowplug_heap::prefault(self.rows.as_flattened_mut());
        }
    }

    #[inline(always)]
    fn index(&self, bits: u32, shape: u32, key: PropertyKey) -> usize {
        ((shape ^ key.offset() << CACHE_KEY_SHIFT).wrapping_mul(CACHE_HASH_MULTIPLIER) >> (32 - bits)) as usize
            & self.mask
    }

    #[inline(always)]
    fn find(&self, vm: &Vm, index: usize, wanted: Shape, key: PropertyKey) -> Option<Entry> {
        let (entry, found) = (entry_of(&self.rows[index]), self.rows[index][KEY]);
        (entry.shape == wanted.0 && found == key.offset() && entry.is_valid(vm)).then_some(entry)
    }

    fn add(&mut self, index: usize, key: PropertyKey, entry: Entry) {
        self.rows[index] = [entry.shape, entry.info, entry.holder, entry.validity, 0, key.offset()];
        self.changed[index / GROUP / 64] |= 1 << (index / GROUP % 64);
        self.additions = self.additions.saturating_add(1);
        if self.additions == tuning::caches::ADDITIONS_BEFORE_GROWING {
            self.grow();
        }
    }

    #[inline(always)]
    pub(super) fn find_load(&self, vm: &Vm, shape: Shape, key: PropertyKey) -> Option<Entry> {
        self.find(vm, self.index(tuning::caches::LOAD_CACHE_BITS, shape.0, key), shape, key)
    }

    #[inline(always)]
    pub(super) fn find_store(&self, vm: &Vm, shape: Shape, key: PropertyKey) -> Option<Entry> {
        self.find(vm, LOAD_ROWS + self.index(tuning::caches::STORE_CACHE_BITS, shape.0, key), shape, key)
    }

    pub(super) fn loads_of(&self, key: PropertyKey) -> impl Iterator<Item = Entry> {
        let rows = self.rows[..LOAD_ROWS].iter().enumerate().filter(move |(index, row)| {
            row[KEY] == key.offset() && *index == self.index(tuning::caches::LOAD_CACHE_BITS, entry_of(row).shape, key)
        });
        rows.map(|(_, row)| entry_of(row))
    }

    pub(super) fn stores_of(&self, key: PropertyKey) -> impl Iterator<Item = Entry> {
        self.rows[LOAD_ROWS..].iter().filter(move |row| row[KEY] == key.offset()).map(entry_of)
    }

    pub(super) fn add_load(&mut self, key: PropertyKey, entry: Entry) {
        self.add(self.index(tuning::caches::LOAD_CACHE_BITS, entry.shape, key), key, entry);
    }

    pub(super) fn add_store(&mut self, key: PropertyKey, entry: Entry) {
        self.add(LOAD_ROWS + self.index(tuning::caches::STORE_CACHE_BITS, entry.shape, key), key, entry);
    }

    /// Forgets the rows that name a cell which a collection did not reach.
    pub(crate) fn sweep(&mut self, heap: &Heap, generation: Generation) {
        let changed = std::mem::replace(&mut self.changed, [0; _]);
        let may_have_died =
            |group: usize| generation == Generation::All || changed[group / 64] >> (group % 64) & 1 != 0;
        let groups = self.rows.chunks_mut(GROUP).enumerate().filter(|&(group, _)| may_have_died(group));
        for row in groups.flat_map(|(_, rows)| rows) {
            let (Entry { shape, holder, validity, .. }, key) = (entry_of(row), row[KEY]);
            if shape != 0 && ![shape, holder, validity, key].into_iter().all(|cell| heap.is_marked(cell)) {
                *row = Row::default();
            }
        }
    }
}
