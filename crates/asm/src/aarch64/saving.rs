//! Saving whole sets of registers on the stack.

use super::Masm;
use super::encode::fields;
use super::registers::SP;
use std::ops::Range;

/// Registers of one kind, with the `stp` that pushes two of them and the `ldp` that pops them.
type Set = (Range<u8>, u32, u32);

const KEPT: [Set; 2] = [(19..29, 0xa9bf_0000, 0xa8c1_0000), (8..16, 0x6dbf_0000, 0x6cc1_0000)];
/// Only the low halves of `v8` to `v15` are kept, so those are here too.
const CHANGED: [Set; 2] = [(0..18, 0xa9bf_0000, 0xa8c1_0000), (0..32, 0xadbf_0000, 0xacc1_0000)];

impl Masm {
    pub const KEPT_SIZE: u32 = 8 * (10 + 8);

    fn move_pair(&mut self, instruction: u32, first: u8) {
        self.emit(instruction | u32::from(first + 1) << 10 | fields(first, SP.0, 0));
    }

    fn push_sets(&mut self, sets: [Set; 2]) {
        for (registers, push, _) in sets {
            registers.step_by(2).for_each(|first| self.move_pair(push, first));
        }
    }

    fn pop_sets(&mut self, sets: [Set; 2]) {
        for (registers, _, pop) in sets.into_iter().rev() {
            registers.step_by(2).rev().for_each(|first| self.move_pair(pop, first));
        }
    }

    pub fn push_kept(&mut self) {
        self.push_sets(KEPT);
    }

    pub fn pop_kept(&mut self) {
        self.pop_sets(KEPT);
    }

    pub fn push_changed(&mut self) {
        self.push_sets(CHANGED);
    }

    pub fn pop_changed(&mut self) {
        self.pop_sets(CHANGED);
    }
}
