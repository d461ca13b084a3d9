//! The macro-assembler for AArch64. It needs nothing past ARMv8.0.
//!
//! A conditional branch reaches only 1 MiB. Backwards, the distance is known. Forwards, the branch is noted, and before the
//! oldest could fall short, an *island* gives each that is still waiting an unconditional branch to go through.

mod address;
mod control;
mod encode;
mod float;
mod integer;
mod listed;
pub mod registers;
mod saving;

use crate::Label;
use crate::assembler::{Assembler, Cpu};
use crate::buffer::Buffer;
use encode::{B, NOP};

pub type Masm = Assembler<AArch64>;

/// An island is at most as long as the code that it serves, so twice this is within reach with room to spare.
const ISLAND_INTERVAL: u32 = 384 << 10;

pub struct AArch64 {
    /// The conditional branches since the last island.
    near_uses: Vec<(u32, Label)>,
    island_due: u32,
}

impl Default for AArch64 {
    fn default() -> AArch64 {
        AArch64 { near_uses: Vec::new(), island_due: u32::MAX }
    }
}

impl Cpu for AArch64 {
    const REACH: u32 = 128 << 20;
    const IS_TARGET: bool = cfg!(all(target_arch = "aarch64", target_os = "linux"));

    fn has_instructions() -> bool {
        true
    }

    fn patch(buffer: &mut Buffer, at: u32, start: u32, target: u32) {
        let (word, here) = (buffer.word(at), start + at);
        let mut set_field = |at: u32, shift: u32, bits: u32, value: u32| {
            let mask = ((1 << bits) - 1) << shift;
            buffer.patch(at, &(buffer.word(at) & !mask | value << shift & mask).to_le_bytes());
        };
        let words = (target.wrapping_sub(here) as i32 >> 2) as u32;
        if word & 0x7c00_0000 == B {
            set_field(at, 0, 26, words);
        } else if word & 0x9f00_0000 == encode::ADRP {
            // The code space starts at a page, so the distance in pages is the same wherever that is.
            let pages = (target >> 12).wrapping_sub(here >> 12);
            set_field(at, 29, 2, pages);
            set_field(at, 5, 19, pages >> 2);
            set_field(at + 4, 10, 12, target);
        } else {
            assert!(target.abs_diff(here) < 1 << 20, "a conditional branch is out of reach");
            set_field(at, 5, 19, words);
        }
    }

    fn pad(buffer: &mut Buffer, count: usize) {
        buffer.put(0, count % 4);
        (0..count / 4).for_each(|_| buffer.put(NOP.into(), 4));
    }

    fn take_label_uses(&mut self) -> impl Iterator<Item = (u32, Label)> {
        self.island_due = u32::MAX;
        self.near_uses.drain(..)
    }
}

impl Masm {
    #[inline]
    fn emit(&mut self, word: u32) {
        self.make_room(4);
        self.put(word);
    }

    /// For a word that no island may come before.
    #[inline]
    fn put(&mut self, word: u32) {
        self.buffer.put(word.into(), 4);
    }

    /// No island will be due within this many bytes.
    #[inline]
    fn make_room(&mut self, bytes: u32) {
        if self.position() + bytes > self.cpu.island_due {
            self.island();
        }
    }

    #[cold]
    fn island(&mut self) {
        let (past, uses) = (self.label(), Vec::from_iter(self.cpu.take_label_uses()));
        self.jump(past);
        for (at, mut label) in uses {
            if self.buffer.bound(label).is_none() {
                let far = std::mem::replace(&mut label, self.label());
                self.bind(label);
                self.jump(far);
            }
            self.label_uses.push((at, label));
        }
        self.bind(past);
    }

    /// `word` is a conditional branch, and `opposite` is taken exactly when it is not.
    #[inline]
    fn branch_near(&mut self, word: u32, opposite: u32, label: Label) {
        self.make_room(8);
        match self.buffer.bound(label) {
            Some(target) if self.position() - target >= 1 << 20 => {
                self.put(opposite | 2 << 5);
                return self.jump(label);
            }
            Some(_) => self.label_uses.push((self.position(), label)),
            None => {
                self.cpu.island_due = self.cpu.island_due.min(self.position() + ISLAND_INTERVAL);
                self.cpu.near_uses.push((self.position(), label));
            }
        }
        self.put(word);
    }
}
