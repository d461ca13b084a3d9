//! Saving whole sets of registers on the stack.

use super::Masm;
use super::encode::Opcode;
use super::registers::*;
use crate::Width::W64;
use crate::{Mem, Reg};

const KEPT: [(Reg, Reg); 3] = [(S0, S1), (S2, S3), (S4, S4)];
const CHANGED: [(Reg, Reg); 5] = [(T0, T1), (T2, T3), (T4, T5), (T6, SCRATCH), (ADDRESS_SCRATCH, ADDRESS_SCRATCH)];
const VECTOR_COUNT: u8 = 16;
const VECTOR_SIZE: i32 = 16;

impl Masm {
    /// How many bytes [`push_kept`](Masm::push_kept) pushes.
    pub const KEPT_SIZE: u32 = 16 * KEPT.len() as u32;

    /// Pushes every register that a C function must keep, but for `FP`.
    pub fn push_kept(&mut self) {
        KEPT.into_iter().for_each(|(first, second)| self.push_pair(first, second));
    }

    pub fn pop_kept(&mut self) {
        KEPT.into_iter().rev().for_each(|(first, second)| self.pop_pair(first, second));
    }

    /// Pushes every register that a C function may change: those of the assembler's own too, and vectors in full.
    pub fn push_changed(&mut self) {
        CHANGED.into_iter().for_each(|(first, second)| self.push_pair(first, second));
        self.sub(W64, SP, VECTOR_SIZE * i32::from(VECTOR_COUNT));
        self.move_vectors(Opcode::escaped(0x11));
    }

    pub fn pop_changed(&mut self) {
        self.move_vectors(Opcode::escaped(0x10));
        self.add(W64, SP, VECTOR_SIZE * i32::from(VECTOR_COUNT));
        CHANGED.into_iter().rev().for_each(|(first, second)| self.pop_pair(first, second));
    }

    fn move_vectors(&mut self, movups: Opcode) {
        (0..VECTOR_COUNT).for_each(|vector| self.emit(movups, vector, Mem::at(SP, VECTOR_SIZE * i32::from(vector))));
    }
}
