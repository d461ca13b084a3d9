//! Heap offsets in code. Each has a fixed width, and the compiler lists it among the code's references for the collector.

use super::Masm;
use super::encode::Opcode;
use super::integer::Alu;
use super::registers::ADDRESS_SCRATCH;
use crate::Width::{W32, W64};
use crate::{Cond, Label, Mem, Reg, Src};

/// Displacements are signed. This stops short of 2^31 to leave room for [`Mem::plus`].
const DISPLACEMENT_LIMIT: u32 = 0x7f00_0000;

impl Masm {
    #[inline(always)]
    fn listed_field(&mut self, offset: u32) {
        self.buffer.put(u64::from(offset), 4);
    }

    #[inline]
    pub fn mov_listed(&mut self, dst: Reg, offset: u32) {
        self.emit_short(W32, 0xb8, dst);
        self.listed_field(offset);
    }

    /// `dst = high << 32 | low`, where `low` is listed.
    #[inline]
    pub fn mov_imm64_listed(&mut self, dst: Reg, high: u32, low: u32) {
        self.emit_short(W64, 0xb8, dst);
        self.listed_field(low);
        self.buffer.put(u64::from(high), 4);
    }

    /// Stores 32 bits.
    #[inline]
    pub fn store_listed(&mut self, mem: Mem, offset: u32) {
        self.emit_group(Opcode::plain(0xc7), 0, mem);
        self.listed_field(offset);
    }

    /// Stores 64 bits, of which the upper half is copies of the offset's top bit.
    #[inline]
    pub fn store_extended_listed(&mut self, mem: Mem, offset: u32) {
        self.emit_group(Opcode::sized(W64, 0xc7), 0, mem);
        self.listed_field(offset);
    }

    /// Compares 32 bits.
    #[inline]
    pub fn branch_listed(&mut self, cond: Cond, lhs: impl Into<Src>, offset: u32, label: Label) {
        let lhs = self.register_or_memory(W32, lhs.into());
        self.emit_group(Opcode::plain(0x81), Alu::Compare as u8, lhs);
        self.listed_field(offset);
        self.jump_if(cond.into(), label);
    }

    /// The address `base + offset`, for use in the next operation only.
    #[inline]
    pub fn listed_mem(&mut self, base: Reg, offset: u32) -> Mem {
        if offset < DISPLACEMENT_LIMIT {
            return Mem { listed: true, ..Mem::at(base, offset as i32) };
        }
        self.mov_listed(ADDRESS_SCRATCH, offset);
        Mem::indexed(base, ADDRESS_SCRATCH, 1, 0)
    }
}
