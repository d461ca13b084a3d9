//! Heap offsets in code. Each is a `movz` and a `movk`, so no data is loaded for it.

use super::Masm;
use super::encode::{MOVK, MOVZ};
use super::registers::SCRATCH;
use crate::Width::{W32, W64};
use crate::{Cond, Label, Mem, Reg, Src};

impl Masm {
    #[inline]
    pub fn mov_listed(&mut self, dst: Reg, offset: u32) {
        self.move_part(MOVZ, W32, dst, offset.into(), 0);
        self.move_part(MOVK, W32, dst, offset.into(), 1);
    }

    pub fn mov_imm64_listed(&mut self, dst: Reg, high: u32, low: u32) {
        self.mov_listed(dst, low);
        self.set_high_half(dst, high);
    }

    pub fn store_listed(&mut self, mem: Mem, offset: u32) {
        self.mov_listed(SCRATCH, offset);
        self.store(W32, mem, SCRATCH);
    }

    pub fn store_extended_listed(&mut self, mem: Mem, offset: u32) {
        self.mov_listed(SCRATCH, offset);
        if (offset as i32) < 0 {
            self.sign_extend32(SCRATCH, SCRATCH);
        }
        self.store(W64, mem, SCRATCH);
    }

    pub fn branch_listed(&mut self, cond: Cond, lhs: impl Into<Src>, offset: u32, label: Label) {
        self.mov_listed(SCRATCH, offset);
        self.branch(W32, cond, lhs, SCRATCH, label);
    }

    #[inline]
    pub fn listed_mem(&mut self, base: Reg, offset: u32) -> Mem {
        Mem { listed: true, ..Mem::at(base, offset as i32) }
    }
}
