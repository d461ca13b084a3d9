//! Interning. The atoms of an image are in a frozen table in the image; those of this run are in a weak one.
//!
//! Both are open-addressed arrays of `hash << 32 | offset`. A table that sees a long probe run takes a random seed,
//! and from then on places atoms by a keyed hash of their contents.

use super::{ATOM, FORWARDED, INDEX, INDIRECT};
use crate::Vm;
use crate::memory::table::{keyed_hasher, random_seed};
use crate::memory::{Bytes, Cell};
use crate::value::{Flat, JsString, PropertyKey, Units};
use std::hash::Hasher;

const LONGEST_PROBE: usize = 200;
/// The frozen table has a filter of a word for this many slots, so that a new name touches few pages of a large image.
const SLOTS_PER_FILTER_WORD: usize = 16;

#[derive(Default)]
pub(crate) struct Atoms {
    slots: Vec<u64>,
    count: usize,
    seed: u64,
    /// The entries added since the last collection.
    young: Vec<u64>,
    /// A seed, a Bloom filter, then the slots.
    pub(crate) frozen: Option<Bytes>,
}

fn placement(seed: u64, hash: u32, units: Units) -> u32 {
    if seed == 0 {
        return hash;
    }
    let mut hasher = keyed_hasher(seed);
    units.feed(&mut hasher);
    hasher.finish() as u32
}

fn home(entry: u64, slots: &[u64]) -> usize {
    (entry >> 32) as usize & (slots.len() - 1)
}

/// The word of a filter of `len` words for an atom's place, and its bits there.
#[inline]
fn filter_bits(place: u32, len: usize) -> (usize, u64) {
    let mixed = u64::from(place).wrapping_mul(crate::memory::table::HASH_MULTIPLIER);
    (place as usize & (len - 1), [58, 52, 46, 40].into_iter().fold(0, |bits, shift| bits | 1 << (mixed >> shift & 63)))
}

#[inline]
fn find(vm: &Vm, slots: &[u64], place: u32, units: Units) -> Option<JsString> {
    let mut index = place as usize;
    loop {
        let entry = *slots.get(index & slots.len().wrapping_sub(1)).filter(|&&entry| entry != 0)?;
        if (entry >> 32) as u32 == place && Flat::at(entry as u32).units(vm) == units {
            return Some(JsString(entry as u32));
        }
        index += 1;
    }
}

impl Atoms {
    /// Gives the length of the probe run.
    fn place(&mut self, entry: u64) -> usize {
        let (start, mask) = (home(entry, &self.slots), self.slots.len() - 1);
        let distance = (0..).find(|distance| self.slots[(start + distance) & mask] == 0).unwrap_or(0);
        self.slots[(start + distance) & mask] = entry;
        distance
    }

    fn rebuild(&mut self, entries: Vec<u64>) {
        self.count = entries.len();
        // The briefest runs add only a few atoms, and pay for each page. Others soon add thousands.
        let least = if self.slots.is_empty() { 128 } else { 4096 };
        self.slots = vec![0; (3 * self.count).next_power_of_two().max(least)];
        for entry in entries {
            self.place(entry);
        }
    }

    fn entries(&self) -> impl Iterator<Item = u64> {
        self.slots.iter().copied().filter(|&entry| entry != 0)
    }

    fn remove(&mut self, entry: u64) {
        let mask = self.slots.len() - 1;
        let mut gap = home(entry, &self.slots);
        while self.slots[gap] != entry {
            gap = (gap + 1) & mask;
        }
        // Later members of the run move up, if that does not put them before their home.
        let mut next = (gap + 1) & mask;
        while self.slots[next] != 0 {
            if next.wrapping_sub(home(self.slots[next], &self.slots)) & mask >= next.wrapping_sub(gap) & mask {
                self.slots[gap] = self.slots[next];
                gap = next;
            }
            next = (next + 1) & mask;
        }
        self.slots[gap] = 0;
        self.count -= 1;
    }

    /// Forgets the atoms that a collection did not reach.
    pub(crate) fn sweep(&mut self, all: bool, is_marked: impl Fn(u32) -> bool) {
        let young = std::mem::take(&mut self.young);
        if all {
            self.rebuild(self.entries().filter(|&entry| is_marked(entry as u32)).collect());
        } else {
            young.into_iter().filter(|&entry| !is_marked(entry as u32)).for_each(|entry| self.remove(entry));
        }
    }

    /// Those of the image, then those of this run.
    pub(crate) fn all(vm: &Vm) -> impl Iterator<Item = JsString> {
        let (_, _, frozen) = vm.frozen_atoms().unwrap_or_default();
        frozen.iter().chain(&vm.atoms.slots).filter(|&&entry| entry != 0).map(|&entry| JsString(entry as u32))
    }

    /// The contents of a frozen table of these atoms, each given with its offset in the image.
    pub(crate) fn freeze(vm: &Vm, atoms: &[(JsString, u32)]) -> Vec<u8> {
        let frozen_seed = vm.atoms.frozen.map_or(0, |table| vm.heap.region.read(table.0 + 8));
        let mut table = Atoms { seed: vm.atoms.seed | frozen_seed, ..Atoms::default() };
        let entries = atoms.iter().map(|&(atom, offset)| entry(vm, table.seed, atom) >> 32 << 32 | u64::from(offset));
        table.rebuild(entries.collect());
        let mut filter = vec![0; table.slots.len() / SLOTS_PER_FILTER_WORD];
        for entry in table.entries() {
            let (word, bits) = filter_bits((entry >> 32) as u32, filter.len());
            filter[word] |= bits;
        }
        std::iter::once(table.seed).chain(filter).chain(table.slots).flat_map(u64::to_ne_bytes).collect()
    }
}

fn entry(vm: &Vm, seed: u64, atom: JsString) -> u64 {
    u64::from(placement(seed, atom.hash_or_atom(vm), Flat(atom).units(vm))) << 32 | u64::from(atom.0)
}

impl Vm {
    /// The seed, the filter and the slots of the image's table.
    #[inline(always)]
    fn frozen_atoms(&self) -> Option<(u64, &[u64], &[u64])> {
        let table = self.atoms.frozen?;
        let (&seed, words) = self.heap.region.slice::<u64>(table.0 + 8, table.count(self) / 8).split_first()?;
        let (filter, slots) = words.split_at(words.len() / (SLOTS_PER_FILTER_WORD + 1));
        Some((seed, filter, slots))
    }

    #[inline]
    fn find_atom(&self, hash: u32, units: Units) -> Option<JsString> {
        if let Some((seed, filter, slots)) = self.frozen_atoms()
            && let place = placement(seed, hash, units)
            && let (word, bits) = filter_bits(place, filter.len())
            && filter[word] & bits == bits
            && let Some(atom) = find(self, slots, place, units)
        {
            return Some(atom);
        }
        find(self, &self.atoms.slots, placement(self.atoms.seed, hash, units), units)
    }

    /// Enters a flat string whose hash is set.
    pub(crate) fn add_atom(&mut self, atom: JsString) {
        let index = if Flat(atom).units(self).array_index().is_some() { INDEX } else { 0 };
        atom.add_flags(self, ATOM | index);
        if 2 * self.atoms.count >= self.atoms.slots.len() {
            self.atoms.rebuild(self.atoms.entries().collect());
        }
        let added = entry(self, self.atoms.seed, atom);
        self.atoms.count += 1;
        self.atoms.young.push(added);
        if self.atoms.place(added) > LONGEST_PROBE && self.atoms.seed == 0 {
            let seed = random_seed();
            let rekey = |old: u64| entry(self, seed, JsString(old as u32));
            let (all, young) =
                (self.atoms.entries().map(rekey).collect(), self.atoms.young.iter().copied().map(rekey).collect());
            (self.atoms.seed, self.atoms.young) = (seed, young);
            self.atoms.rebuild(all);
        }
    }

    /// The atom with these units, which are not borrowed from the heap.
    pub fn atom_from_units(&mut self, units: Units) -> JsString {
        let hash = units.hash();
        self.find_atom(hash, units).unwrap_or_else(|| {
            let narrow = units.narrowed(|bytes| JsString::copy_of(self, Units::Latin1(bytes)));
            let atom = narrow.unwrap_or_else(|| JsString::copy_of(self, units));
            atom.set_hash_or_atom(self, hash);
            self.add_atom(atom);
            atom
        })
    }

    pub fn key_from_units(&mut self, units: Units) -> PropertyKey {
        match units.array_index() {
            Some(index) => PropertyKey::index(index),
            None => PropertyKey(self.atom_from_units(units).into()),
        }
    }

    /// Interns a name. For a hot one, add a row to [`crate::value::name`] instead.
    pub fn key(&mut self, name: &str) -> PropertyKey {
        if name.is_ascii() {
            return self.key_from_units(Units::Latin1(name.as_bytes()));
        }
        JsString::new(self, name).to_key(self)
    }
}

impl JsString {
    /// The atom with the same contents, if this string already knows it.
    #[inline(always)]
    pub fn known_atom(self, vm: &Vm) -> Option<JsString> {
        if self.has(vm, ATOM) { Some(self) } else { self.has(vm, FORWARDED).then(|| JsString(self.hash_or_atom(vm))) }
    }

    #[inline]
    pub fn to_key(self, vm: &mut Vm) -> PropertyKey {
        match self.known_atom(vm) {
            Some(atom) => PropertyKey::from_atom(vm, atom),
            None => match self.flatten(vm).units(vm).array_index() {
                Some(index) => PropertyKey::index(index),
                None => PropertyKey(self.intern(vm).into()),
            },
        }
    }

    pub fn intern(self, vm: &mut Vm) -> JsString {
        if let Some(atom) = self.known_atom(vm) {
            return atom;
        }
        let (flat, hash) = (self.flatten(vm), self.hash(vm));
        let atom = match vm.find_atom(hash, flat.units(vm)) {
            Some(atom) => atom,
            // A slice would keep its whole source alive, and an atom is narrow wherever it can be.
            None if self.has(vm, INDIRECT | super::WIDE) => {
                let mut copy = crate::value::StringBuilder::new();
                copy.push(vm, self);
                vm.atom_from_units(copy.units())
            }
            None => {
                vm.add_atom(self);
                return self;
            }
        };
        self.set_hash_or_atom(vm, atom.0);
        self.add_flags(vm, FORWARDED);
        vm.heap.barrier(self.0);
        atom
    }
}
