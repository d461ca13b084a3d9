//! The slices of strings that nothing else uses. An image has only the parts of those strings that the slices cover.

use super::survey::{Survey, as_slice};
use crate::Vm;
use crate::memory::cell::header;
use crate::memory::{Cell, Kind};
use crate::value::JsString;
use crate::value::string::{CHARACTERS, FORWARDED, WIDE};
use std::ops::Range;

/// A stretch of units, by their addresses, and the slices that together cover it.
pub(super) struct Stretch {
    pub(super) bytes: Range<u32>,
    pub(super) slices: Vec<JsString>,
}

pub(super) fn stretches(vm: &Vm, survey: &Survey) -> Vec<Stretch> {
    let slices = survey.cells.iter().filter_map(|&cell| as_slice(vm, cell));
    let mut orphans: Vec<JsString> = slices.filter(|slice| !survey.has_reached(slice.left(vm).0)).collect();
    orphans.sort_unstable_by_key(|slice| slice.data(vm));
    let mut stretches: Vec<Stretch> = Vec::new();
    for slice in orphans {
        let bytes =
            slice.data(vm)..slice.data(vm) + slice.as_flat(vm).map_or(0, |flat| flat.units(vm).byte_len() as u32);
        match stretches.last_mut().filter(|last| bytes.start < last.bytes.end) {
            Some(last) => {
                last.bytes.end = last.bytes.end.max(bytes.end);
                last.slices.push(slice);
            }
            None => stretches.push(Stretch { bytes, slices: vec![slice] }),
        }
    }
    stretches
}

impl Stretch {
    /// A flat string's cell, whose `data` is yet to be set. That of a single slice takes the slice's place.
    pub(super) fn as_cell(&self, vm: &Vm) -> Vec<u8> {
        let (first, is_single) = (self.slices[0], self.slices.len() == 1);
        let (kept, hash_or_atom) = if is_single { (WIDE | FORWARDED, first.hash_or_atom(vm)) } else { (WIDE, 0) };
        let (units, flags) =
            (vm.heap.region.slice::<u8>(self.bytes.start, self.bytes.len() as u32), first.flags(vm) & kept);
        let start = [header(units.len() as u32 >> (flags & WIDE), Kind::String, flags), u64::from(hash_or_atom) << 32];
        const { assert!(CHARACTERS == 16) };
        [start.map(u64::to_le_bytes).as_flattened(), units].concat()
    }
}
