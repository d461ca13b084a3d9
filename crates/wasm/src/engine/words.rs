//! Words that both Rust and machine code read and write.

#![allow(unsafe_code)]

use crate::module::Bits;
use std::cell::Cell;

/// They never move.
pub(crate) struct Words(Box<[Cell<u64>]>);

impl Words {
    /// Zeros. The pages of many cost nothing until they are used.
    pub(crate) fn new(count: usize) -> Words {
        // SAFETY: zero is a valid `u64`.
        Words(unsafe { Box::new_zeroed_slice(count).assume_init() })
    }

    pub(crate) fn address(&self, index: usize) -> usize {
        self.0.as_ptr().wrapping_add(index).expose_provenance()
    }

    pub(crate) fn get(&self, index: usize) -> u64 {
        self.0[index].get()
    }

    pub(crate) fn set(&self, index: usize, word: u64) {
        self.0[index].set(word);
    }

    pub(crate) fn set_address(&self, index: usize, address: usize) {
        self.set(index, address as u64);
    }

    /// These two are for a value of any type, which takes two words.
    pub(crate) fn bits(&self, index: usize) -> Bits {
        Bits::from(self.get(index)) | Bits::from(self.get(index + 1)) << u64::BITS
    }

    pub(crate) fn set_bits(&self, index: usize, bits: Bits) {
        self.set(index, bits as u64);
        self.set(index + 1, (bits >> u64::BITS) as u64);
    }

    /// These two are for the first words.
    pub(crate) fn read(&self, copy: &mut [u64]) {
        copy.iter_mut().zip(&self.0).for_each(|(to, from)| *to = from.get());
    }

    pub(crate) fn write(&self, copy: &[u64]) {
        self.0.iter().zip(copy).for_each(|(to, &from)| to.set(from));
    }
}
