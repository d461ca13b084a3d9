//! The halves of a 64-bit register, and constants too wide for an instruction, for code that has no register to spare.

use super::Masm;
use super::registers::{ADDRESS_SCRATCH, SCRATCH};
use crate::Width::{W32, W64};
use crate::{Cond, Label, Mem, Reg, Src};

impl Masm {
    /// The address `base` plus the low half of `index`. It lasts for as long as only loads, stores and comparisons follow.
    #[inline]
    pub fn low_half_mem(&mut self, base: Reg, index: impl Into<Src>) -> Mem {
        self.mov(W32, ADDRESS_SCRATCH, index);
        Mem::indexed(base, ADDRESS_SCRATCH, 1, 0)
    }

    /// Jumps if the upper half of `lhs`, as 32 bits, is `cond` to `rhs`.
    pub fn branch_high_half(&mut self, cond: Cond, lhs: Reg, rhs: u32, label: Label) {
        self.mov(W64, SCRATCH, lhs);
        self.shr(W64, SCRATCH, 32);
        self.branch(W32, cond, SCRATCH, rhs as i32, label);
    }

    /// Sets the upper half of a register in which it is zero.
    pub fn set_high_half(&mut self, dst: Reg, high: u32) {
        self.mov_imm64(SCRATCH, u64::from(high) << 32);
        self.or(W64, dst, SCRATCH);
    }

    pub fn store_imm64(&mut self, mem: Mem, value: u64) {
        if let Ok(small) = i32::try_from(value as i64) {
            return self.store(W64, mem, small);
        }
        self.mov_imm64(SCRATCH, value);
        self.store(W64, mem, SCRATCH);
    }

    pub fn branch_imm64(&mut self, cond: Cond, lhs: Reg, rhs: u64, label: Label) {
        if let Ok(small) = i32::try_from(rhs as i64) {
            return self.branch(W64, cond, lhs, small, label);
        }
        self.mov_imm64(SCRATCH, rhs);
        self.branch(W64, cond, lhs, SCRATCH, label);
    }

    pub fn load_imm_f64(&mut self, dst: crate::FReg, bits: u64) {
        if bits == 0 {
            return self.zero_f64(dst);
        }
        self.mov_imm64(SCRATCH, bits);
        self.bits_to_f64(dst, SCRATCH);
    }

    pub fn abs_f64(&mut self, dst: crate::FReg, src: crate::FReg) {
        self.f64_to_bits(SCRATCH, src);
        self.shl(W64, SCRATCH, 1);
        self.shr(W64, SCRATCH, 1);
        self.bits_to_f64(dst, SCRATCH);
    }
}
