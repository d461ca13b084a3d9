//! The caches from a shape and a key to an entry. They keep nothing alive.

use super::Entry;
use crate::{PropertyKey, Shape, Vm};
use glowplug_heap::Heap;

pub const LOAD_CACHE_BITS: u32 = 12;
pub const STORE_CACHE_BITS: u32 = 11;
/// A row's index is the top bits of the 32-bit product of this and `shape ^ key << CACHE_KEY_SHIFT`.
pub const CACHE_HASH_MULTIPLIER: u32 = 0x9e37_79b1;
pub const CACHE_KEY_SHIFT: u32 = 7;
/// Is added to the key's offset in the row of a store that defines, rather than assigns.
pub const DEFINING: u32 = 1;

/// Laid out as a site is: the entry, an unused word and the key.
type Row = [u32; 6];

pub(crate) struct Caches {
    pub(crate) loads: Box<[Row; 1 << LOAD_CACHE_BITS]>,
    pub(crate) stores: Box<[Row; 1 << STORE_CACHE_BITS]>,
}

/// Untouched pages cost nothing, so this must ask the allocator for zeros rather than write them.
fn empty<const N: usize>() -> Box<[Row; N]> {
    vec![[0; 6]; N].into_boxed_slice().try_into().unwrap_or_else(|_| unreachable!("it has N rows"))
}

#[inline(always)]
fn index<const N: usize>(shape: u32, key: PropertyKey) -> usize {
    ((shape ^ key.offset() << CACHE_KEY_SHIFT).wrapping_mul(CACHE_HASH_MULTIPLIER) >> (32 - N.ilog2())) as usize
}

#[inline(always)]
fn find<const N: usize>(rows: &[Row; N], vm: &Vm, wanted: Shape, key: PropertyKey) -> Option<Entry> {
    let [shape, info, holder, validity, _, found] = rows[index::<N>(wanted.0, key)];
    let entry = Entry { shape, info, holder, validity };
    (shape == wanted.0 && found == key.offset() && entry.is_valid(vm)).then_some(entry)
}

fn add<const N: usize>(rows: &mut [Row; N], key: PropertyKey, entry: Entry) {
    rows[index::<N>(entry.shape, key)] = [entry.shape, entry.info, entry.holder, entry.validity, 0, key.offset()];
}

impl Caches {
    pub(crate) fn new() -> Caches {
        Caches { loads: empty(), stores: empty() }
    }

    #[inline(always)]
    pub(super) fn find_load(&self, vm: &Vm, shape: Shape, key: PropertyKey) -> Option<Entry> {
        find(&self.loads, vm, shape, key)
    }

    #[inline(always)]
    pub(super) fn find_store(&self, vm: &Vm, shape: Shape, key: PropertyKey) -> Option<Entry> {
        find(&self.stores, vm, shape, key)
    }

    pub(super) fn add_load(&mut self, key: PropertyKey, entry: Entry) {
        add(&mut self.loads, key, entry);
    }

    pub(super) fn add_store(&mut self, key: PropertyKey, entry: Entry) {
        add(&mut self.stores, key, entry);
    }

    /// Forgets the rows that name a cell which a collection did not reach.
    pub(crate) fn sweep(&mut self, heap: &Heap) {
        for row in self.loads.iter_mut().chain(self.stores.iter_mut()) {
            let [shape, _, holder, validity, _, key] = *row;
            if shape != 0 && ![shape, holder, validity, key].into_iter().all(|cell| heap.is_marked(cell)) {
                row[0] = 0;
            }
        }
    }
}
