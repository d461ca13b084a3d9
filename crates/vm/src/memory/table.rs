//! The one hash table: for `Map` and `Set`, weak collections, property tables, transitions and sparse elements.
//!
//! Entries lie in insertion order, chained from buckets. Removal leaves a hole, and growing moves the live entries to
//! a new store. Once a [`Cursor`] has entered, each old store points to its successor, where it finds its place.
//!
//! A dead store that has grown old would keep that whole chain alive until a full collection, and a cache that evicts its oldest
//! key moves all the time. So stores that differ only by entries dropped from the front form a *lineage*, and lead only to its latest.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::cell::{cell, header};
use crate::memory::{Cell, Kind};
use crate::value::{BigInt, Flat, JsString, Value, tag};
use glowplug_heap::Region;
use std::hash::{BuildHasher, Hasher};

const LONGEST_CHAIN: u32 = 48;
const MAX_CAPACITY: u32 = 1 << 24;
pub const ENTRY_SIZE: u32 = 24;
pub const ENTRY_VALUE: u32 = 8;
pub const ENTRY_HASH: u32 = 16;
/// The next entry's position from the start of the store, as a bucket holds the first's. Zero ends the chain.
pub const ENTRY_NEXT: u32 = 20;
/// Hashing a key's bits multiplies its two halves, combined by exclusive or, by this and keeps bits 32 to 63.
pub const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

cell! {
    pub struct Table {
        pub(crate) count: u32,
        pub(crate) store: Option<TableStore>,
    }
}

cell! {
    /// Followed by `capacity` buckets and as many entries. Its flags are its table's.
    pub struct TableStore {
        pub(crate) capacity: u32,
        /// Itself, if the store has been replaced within its lineage.
        pub(crate) successor: Option<TableStore>,
        pub(crate) used: u32,
        /// Zero, unless a long chain has made the table switch to a keyed hash.
        pub(crate) seed: u64,
        /// All entries before this one are holes, so a cache that evicts its oldest key finds it at once.
        first_live: u32,
        /// Its `store` is the lineage's latest.
        lineage: Option<Table>,
        /// How many entries the lineage had dropped before this store's first.
        dropped: u64,
    }
}

/// On a store that `clear` left behind.
const CLEARED: u16 = 1 << 8;
/// A cursor has been in this store or an earlier one. Other stores are not linked to the next.
const VISITED: u16 = 1 << 9;

pub(crate) fn random_seed() -> u64 {
    std::hash::RandomState::new().hash_one(0u8) | 1
}

pub(crate) fn keyed_hasher(seed: u64) -> impl Hasher {
    let mut hasher = std::hash::DefaultHasher::new();
    hasher.write_u64(seed);
    hasher
}

#[inline(always)]
fn hash_bits(seed: u64, bits: u64) -> u32 {
    if seed == 0 {
        return ((bits ^ bits >> 32).wrapping_mul(HASH_MULTIPLIER) >> 32) as u32;
    }
    let mut hasher = keyed_hasher(seed);
    hasher.write_u64(bits);
    hasher.finish() as u32
}

#[inline(always)]
fn compares_contents(flags: u16, key: Value) -> bool {
    flags & Table::BY_CONTENTS != 0 && matches!(key.tag(), tag::STRING | tag::BIGINT)
}

impl TableStore {
    fn new(vm: &mut Vm, capacity: u32, flags: u16, seed: u64) -> Completion<TableStore> {
        let store =
            TableStore(vm.try_allocate(TableStore::size(capacity).into(), header(capacity, Kind::TableStore, flags))?);
        vm.heap.region.slice_mut::<u32>(store.0 + 8, (TableStore::SIZE - 8) / 4 + capacity).fill(0);
        store.set_seed(vm, seed);
        Ok(store)
    }

    pub(crate) const fn size(capacity: u32) -> u32 {
        TableStore::SIZE + capacity * (4 + ENTRY_SIZE)
    }

    #[inline(always)]
    pub(crate) fn entry(self, region: &Region, index: u32) -> u32 {
        self.0 + TableStore::SIZE + 4 * region.read::<u32>(self.0) + ENTRY_SIZE * index
    }

    #[inline(always)]
    fn bucket(self, region: &Region, hash: u32) -> u32 {
        self.0 + TableStore::SIZE + 4 * (hash & (region.read::<u32>(self.0) - 1))
    }

    #[inline(always)]
    fn link(self, region: &mut Region, entry: u32, hash: u32) {
        let bucket = self.bucket(region, hash);
        region.write(entry + ENTRY_HASH, u64::from(hash) | u64::from(region.read::<u32>(bucket)) << 32);
        region.write(bucket, entry - self.0);
    }

    #[inline(always)]
    fn hash(self, vm: &mut Vm, key: Value) -> u32 {
        let seed = self.seed(vm);
        if !compares_contents(self.flags(vm), key) {
            return hash_bits(seed, key.bits());
        }
        match key.as_string() {
            Some(string) if seed == 0 => string.hash(vm),
            _ => hash_contents(vm, seed, key),
        }
    }

    /// The key's entry, or else the length of its chain.
    #[inline(always)]
    fn find(self, vm: &mut Vm, key: Value, hash: u32) -> Result<u32, u32> {
        let by_contents = compares_contents(self.flags(vm), key);
        let (mut next, mut length) = (vm.heap.region.read::<u32>(self.bucket(&vm.heap.region, hash)), 0);
        while next != 0 {
            let entry = self.0 + next;
            let found = vm.read_value(entry);
            if found == key
                || (by_contents
                    && vm.heap.region.read::<u32>(entry + ENTRY_HASH) == hash
                    && found.strict_equals(vm, key))
            {
                return Ok(entry);
            }
            (next, length) = (vm.heap.region.read(entry + ENTRY_NEXT), length + 1);
        }
        Err(length)
    }

    #[inline(always)]
    fn write(self, vm: &mut Vm, address: u32, value: Value) {
        vm.write_value(self.0, TableStore::size(self.capacity(vm)), address, value);
    }

    /// Chains the entries again after their keys have moved, in an image.
    pub(crate) fn rehash_moved(self, region: &mut Region) {
        let (flags, seed) = (region.read(self.0 + 6), region.read(self.0 + crate::field!(TableStore.seed)));
        region.slice_mut::<u32>(self.0 + TableStore::SIZE, region.read(self.0)).fill(0);
        for index in 0..region.read(self.0 + crate::field!(TableStore.used)) {
            let entry = self.entry(region, index);
            let key = Value::from_bits(region.read(entry));
            let hash = if compares_contents(flags, key) {
                region.read(entry + ENTRY_HASH)
            } else {
                hash_bits(seed, key.bits())
            };
            if !key.is_hole() {
                self.link(region, entry, hash);
            }
        }
    }
}

#[cold]
fn hash_contents(vm: &mut Vm, seed: u64, key: Value) -> u32 {
    let mut hasher = keyed_hasher(seed);
    match key.as_string() {
        Some(string) => string.flatten(vm).units(vm).feed(&mut hasher),
        None => key.assume::<BigInt>().limbs(vm).iter().for_each(|&limb| hasher.write_u64(limb)),
    }
    hasher.finish() as u32
}

impl Table {
    /// Keys are compared by SameValueZero, rather than by their bits.
    pub const BY_CONTENTS: u16 = 1;
    /// An entry lives only as long as its key.
    pub const WEAK_KEYS: u16 = 2;
    /// An entry lives only as long as its value.
    pub(crate) const WEAK_VALUES: u16 = 4;

    pub fn new(vm: &mut Vm, flags: u16) -> Table {
        let table: Table = vm.new_cell(Kind::Table);
        table.set_flags(vm, flags);
        table
    }

    /// Makes room for `count` entries in all.
    pub fn reserve(self, vm: &mut Vm, count: u32) -> Completion<()> {
        if count > self.store(vm).map_or(0, |store| store.capacity(vm)) {
            self.move_entries(vm, count, self.store(vm).map_or(0, |store| store.seed(vm)))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn len(self, vm: &Vm) -> u32 {
        self.count(vm)
    }

    /// Equal numbers get equal bits, and -0 becomes 0.
    #[inline(always)]
    fn normalize(self, vm: &Vm, key: Value) -> Value {
        if key.is_double() && self.has(vm, Table::BY_CONTENTS) {
            Value::number(f64::from_bits(key.bits()) + 0.0)
        } else {
            key
        }
    }

    #[inline(always)]
    fn find(self, vm: &mut Vm, key: Value) -> Option<u32> {
        let (store, key) = (self.store(vm)?, self.normalize(vm, key));
        let hash = store.hash(vm, key);
        store.find(vm, key, hash).ok()
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, key: Value) -> Option<Value> {
        self.find(vm, key).map(|entry| vm.read_value(entry + ENTRY_VALUE))
    }

    /// `get` for a table whose keys are compared by their bits.
    #[inline]
    pub fn get_identical(self, vm: &Vm, key: Value) -> Option<Value> {
        let (store, region) = (self.store(vm)?, &vm.heap.region);
        let mut next = region.read::<u32>(store.bucket(region, hash_bits(store.seed(vm), key.bits())));
        while next != 0 {
            if vm.read_value(store.0 + next) == key {
                return Some(vm.read_value(store.0 + next + ENTRY_VALUE));
            }
            next = region.read(store.0 + next + ENTRY_NEXT);
        }
        None
    }

    #[inline]
    pub fn contains(self, vm: &mut Vm, key: Value) -> bool {
        self.find(vm, key).is_some()
    }

    /// Replaces the key's value, or adds an entry at the end.
    pub fn set(self, vm: &mut Vm, key: Value, value: Value) -> Completion<()> {
        let key = self.normalize(vm, key);
        let mut store = self.store(vm).map_or_else(|| self.move_entries(vm, 4, 0), Ok)?;
        let mut hash = store.hash(vm, key);
        let chain = match store.find(vm, key, hash) {
            Ok(entry) => {
                self.note_write(vm);
                store.write(vm, entry + ENTRY_VALUE, value);
                return Ok(());
            }
            Err(chain) => chain,
        };
        if chain > LONGEST_CHAIN && store.seed(vm) == 0 {
            store = self.move_entries(vm, 2 * self.len(vm), random_seed())?;
            hash = store.hash(vm, key);
        }
        if store.used(vm) == store.capacity(vm) {
            store = self.move_entries(vm, self.len(vm) + self.len(vm) / 2 + 1, store.seed(vm))?;
        }
        let entry = store.entry(&vm.heap.region, store.used(vm));
        store.set_used(vm, store.used(vm) + 1);
        store.write(vm, entry, key);
        store.write(vm, entry + ENTRY_VALUE, value);
        store.link(&mut vm.heap.region, entry, hash);
        self.set_count(vm, self.len(vm) + 1);
        self.note_write(vm);
        Ok(())
    }

    /// The collector finds weak entries through their table, so it must visit a table from an image that is written to.
    #[inline(always)]
    fn note_write(self, vm: &mut Vm) {
        vm.heap.barrier(self.0);
    }

    #[inline(never)]
    fn move_entries(self, vm: &mut Vm, room: u32, seed: u64) -> Completion<TableStore> {
        if self.len(vm) >= MAX_CAPACITY {
            return Err(vm.range_error("Maximum collection size exceeded"));
        }
        let store = self.copy_entries(vm, room, seed)?;
        if let Some(old) = self.store(vm) {
            old.hand_over(vm, store);
        }
        self.set_store(vm, Some(store));
        Ok(store)
    }

    /// Gives a new table the entries of another that has the same flags.
    pub fn copy_from(self, vm: &mut Vm, source: Table) -> Completion<()> {
        debug_assert!(self.store(vm).is_none() && self.flags(vm) == source.flags(vm));
        if let Some(old) = source.store(vm) {
            let store = source.copy_entries(vm, source.len(vm), old.seed(vm))?;
            self.set_store(vm, Some(store));
            self.set_count(vm, source.len(vm));
        }
        Ok(())
    }

    fn copy_entries(self, vm: &mut Vm, room: u32, seed: u64) -> Completion<TableStore> {
        let store = TableStore::new(vm, room.clamp(4, MAX_CAPACITY).next_power_of_two(), self.flags(vm), seed)?;
        if let Some(old) = self.store(vm) {
            let (mut used, same_hashes) = (0, old.seed(vm) == seed);
            for index in 0..old.used(vm) {
                let from = old.entry(&vm.heap.region, index);
                let (key, value) = (vm.read_value(from), vm.read_value(from + ENTRY_VALUE));
                if !key.is_hole() {
                    // The keys are already flat, so this does not allocate.
                    debug_assert!(key.as_string().is_none_or(|key: JsString| key.as_flat(vm) == Some(Flat(key))));
                    let hash = if same_hashes { vm.heap.region.read(from + ENTRY_HASH) } else { store.hash(vm, key) };
                    let to = store.entry(&vm.heap.region, used);
                    vm.init_value(to, key);
                    vm.init_value(to + ENTRY_VALUE, value);
                    store.link(&mut vm.heap.region, to, hash);
                    used += 1;
                }
            }
            store.set_used(vm, used);
        }
        Ok(store)
    }

    pub fn remove(self, vm: &mut Vm, key: Value) -> bool {
        let Some((entry, store)) = self.find(vm, key).zip(self.store(vm)) else { return false };
        self.remove_entry(vm, store, entry);
        let mut first = store.first_live(vm);
        while first < store.used(vm) && vm.read_value(store.entry(&vm.heap.region, first)).is_hole() {
            first += 1;
        }
        store.set_first_live(vm, first);
        // If there is no room to shrink, the table is as good as it was.
        if self.len(vm) < store.used(vm) / 4
            && store.used(vm) > 32
            && self.move_entries(vm, 2 * self.len(vm), store.seed(vm)).is_err()
        {
            vm.take_exception();
        }
        true
    }

    pub(crate) fn remove_entry(self, vm: &mut Vm, store: TableStore, entry: u32) {
        let region = &mut vm.heap.region;
        let mut link = store.bucket(region, region.read(entry + ENTRY_HASH));
        while store.0 + region.read::<u32>(link) != entry {
            link = store.0 + region.read::<u32>(link) + ENTRY_NEXT;
        }
        region.write(link, region.read::<u32>(entry + ENTRY_NEXT));
        vm.fill_values(entry, 2, Value::HOLE);
        self.set_count(vm, self.len(vm) - 1);
    }

    pub fn clear(self, vm: &mut Vm) -> Completion<()> {
        if let Some(old) = self.store(vm).filter(|old| old.used(vm) > 0) {
            let store = TableStore::new(vm, 4, self.flags(vm), old.seed(vm))?;
            old.add_flags(vm, CLEARED);
            old.set_used(vm, 0);
            old.hand_over(vm, store);
            self.set_store(vm, Some(store));
            self.set_count(vm, 0);
        }
        Ok(())
    }

    /// The keys and values in order, for when nothing is allocated meanwhile.
    pub fn entries(self, vm: &Vm) -> impl Iterator<Item = (Value, Value)> {
        let addresses = move |store: TableStore| {
            (store.first_live(vm)..store.used(vm)).map(move |index| store.entry(&vm.heap.region, index))
        };
        let read = |entry| Some((vm.read_value(entry).present()?, vm.read_value(entry + ENTRY_VALUE)));
        self.store(vm).into_iter().flat_map(addresses).filter_map(read)
    }

    /// A position before the first entry.
    pub fn cursor(self) -> Cursor {
        Cursor { table: self, store: None, index: 0 }
    }
}

impl TableStore {
    /// Only a `Map` or `Set` is changed while a cursor is in it.
    fn hand_over(self, vm: &mut Vm, successor: TableStore) {
        if !self.has(vm, Table::BY_CONTENTS) || !self.has(vm, VISITED) {
            return;
        }
        successor.add_flags(vm, VISITED);
        if self.has(vm, CLEARED) || self.first_live(vm) + successor.used(vm) != self.used(vm) {
            return self.set_successor(vm, Some(successor));
        }
        let lineage = self.lineage(vm).unwrap_or_else(|| Table::new(vm, 0));
        lineage.set_store(vm, Some(successor));
        [self, successor].into_iter().for_each(|store| store.set_lineage(vm, Some(lineage)));
        successor.set_dropped(vm, self.dropped(vm) + u64::from(self.first_live(vm)));
        self.set_successor(vm, Some(self));
    }

    /// If it has been replaced: a later store, and where the entry at `index`, or else the next that is left, lies there.
    fn follow(self, vm: &Vm, index: u32) -> Option<(TableStore, u32)> {
        let successor = self.successor(vm)?;
        if successor == self {
            let latest = self.lineage(vm)?.store(vm)?;
            return Some((latest, (self.dropped(vm) + u64::from(index)).saturating_sub(latest.dropped(vm)) as u32));
        }
        let is_live = |&index: &u32| !vm.read_value(self.entry(&vm.heap.region, index)).is_hole();
        Some((successor, if self.has(vm, CLEARED) { 0 } else { (0..index).filter(is_live).count() as u32 }))
    }
}

/// A position in a table. In one that compares by contents, it keeps its place however the table changes.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub table: Table,
    pub store: Option<TableStore>,
    pub index: u32,
}

impl Cursor {
    /// The next key and value.
    #[inline]
    pub fn next(&mut self, vm: &mut Vm) -> Option<(Value, Value)> {
        let mut store = self.store.or_else(|| self.table.store(vm))?;
        while let Some(later) = store.follow(vm, self.index) {
            (store, self.index) = later;
        }
        if self.store.replace(store) != Some(store) && !store.has(vm, VISITED) {
            store.add_flags(vm, VISITED);
        }
        self.index = self.index.max(store.first_live(vm));
        while self.index < store.used(vm) {
            let entry = store.entry(&vm.heap.region, self.index);
            self.index += 1;
            if let Some(key) = vm.read_value(entry).present() {
                return Some((key, vm.read_value(entry + ENTRY_VALUE)));
            }
        }
        None
    }
}
