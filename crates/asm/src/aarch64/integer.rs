//! Moves and integer arithmetic.

use super::Masm;
use super::address::Access;
use super::encode::{Extend, Logic, Sum, fields, wide};
use super::registers::{CELL_ADDRESS, SCRATCH, SECOND_SCRATCH, SP, ZERO};
use crate::Width::{W8, W16, W32, W64};
use crate::{Mem, Reg, Src, Width};

#[derive(Clone, Copy)]
enum Shift {
    Left = 0x1ac0_2000,
    Right = 0x1ac0_2400,
    RightSigned = 0x1ac0_2800,
}

impl Masm {
    #[inline]
    pub fn mov(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        match src.into() {
            Src::Imm(value) => self.mov_imm64(dst, width.zero_extend(value)),
            Src::Mem(mem) => self.access(Access::Load, width, dst.0, mem),
            Src::Reg(src) if src == dst && width == W64 => {}
            Src::Reg(src) if src == SP || dst == SP => self.sum_constant(Sum::Add, width, dst, src, 0),
            Src::Reg(src) if matches!(width, W8 | W16) => self.bit_field(false, W32, dst, src, 0, width.bits() - 1),
            Src::Reg(src) => self.logic(Logic::Or, width, dst, ZERO, src),
        }
    }

    pub fn load_signed(&mut self, width: Width, dst: Reg, mem: Mem) {
        self.access(if matches!(width, W8 | W16) { Access::LoadSigned32 } else { Access::Load }, width, dst.0, mem);
    }

    pub fn sign_extend32(&mut self, dst: Reg, src: impl Into<Src>) {
        let src = self.in_register(W32, src.into(), SCRATCH);
        self.bit_field(true, W64, dst, src, 0, 31);
    }

    #[inline]
    pub fn mov_imm64(&mut self, dst: Reg, value: u64) {
        self.constant(W64, dst, value);
    }

    #[inline]
    pub fn store(&mut self, width: Width, mem: Mem, src: impl Into<Src>) {
        let src = match src.into() {
            Src::Imm(0) => ZERO,
            src => self.in_register(width, src, SCRATCH),
        };
        self.access(Access::Store, width, src.0, mem);
    }

    pub fn store_imm64(&mut self, mem: Mem, value: u64) {
        self.mov_imm64(SCRATCH, value);
        self.store(W64, mem, SCRATCH);
    }

    pub fn low_half_mem(&mut self, base: Reg, index: impl Into<Src>) -> Mem {
        let index = self.in_register(W32, index.into(), SCRATCH);
        self.sum_extended(Sum::Add, CELL_ADDRESS, base, index, Extend::Unsigned32, 0);
        Mem::at(CELL_ADDRESS, 0)
    }

    pub fn set_high_half(&mut self, dst: Reg, high: u32) {
        (2..4).for_each(|part| self.move_part(super::encode::MOVK, W64, dst, u64::from(high) << 32, part));
    }

    /// A register is given as it is, whatever lies above `width`.
    #[inline]
    pub(super) fn in_register(&mut self, width: Width, src: Src, scratch: Reg) -> Reg {
        if let Src::Reg(reg) = src {
            return reg;
        }
        self.mov(width, scratch, src);
        scratch
    }

    #[inline]
    pub(super) fn sum_with(&mut self, op: Sum, width: Width, dst: Reg, lhs: Reg, rhs: Src) {
        if let Src::Imm(value) = rhs {
            return self.sum_constant(op, width, dst, lhs, value);
        }
        let rhs = self.in_register(width.at_least_32(), rhs, SCRATCH);
        self.sum(op, width, dst, lhs, rhs, 0);
    }

    #[inline]
    fn logic_with(&mut self, op: Logic, width: Width, dst: Reg, src: Src) {
        if let Src::Imm(value) = src {
            return self.logic_constant(op, width, dst, dst, value as u64);
        }
        let src = self.in_register(width.at_least_32(), src, SCRATCH);
        self.logic(op, width, dst, dst, src);
    }

    #[inline]
    pub fn add(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.sum_with(Sum::Add, width, dst, dst, src.into());
    }

    #[inline]
    pub fn sub(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.sum_with(Sum::Sub, width, dst, dst, src.into());
    }

    #[inline]
    pub fn and(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.logic_with(Logic::And, width, dst, src.into());
    }

    #[inline]
    pub fn or(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.logic_with(Logic::Or, width, dst, src.into());
    }

    #[inline]
    pub fn xor(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.logic_with(Logic::Xor, width, dst, src.into());
    }

    pub fn mul(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        let src = self.in_register(width.at_least_32(), src.into(), SCRATCH);
        self.emit(0x1b00_7c00 | wide(width) | fields(dst.0, dst.0, src.0));
    }

    /// `change` works on the value in `SECOND_SCRATCH`, and must leave `ADDRESS_SCRATCH` alone.
    pub(super) fn update(&mut self, width: Width, mem: Mem, change: impl FnOnce(&mut Masm)) {
        let address = self.address(width, mem);
        self.access_at(Access::Load, SECOND_SCRATCH.0, address);
        change(self);
        self.access_at(Access::Store, SECOND_SCRATCH.0, address);
    }

    /// The source of an `update`.
    pub(super) fn small_or_in_register(&mut self, width: Width, src: Src) -> Src {
        if matches!(src, Src::Imm(0..0x1000)) { src } else { self.in_register(width, src, SCRATCH).into() }
    }

    pub fn add_to_memory(&mut self, width: Width, mem: Mem, src: impl Into<Src>) {
        let src = self.small_or_in_register(width, src.into());
        self.update(width, mem, |masm| masm.add(width, SECOND_SCRATCH, src));
    }

    pub fn or_to_memory(&mut self, width: Width, mem: Mem, src: impl Into<Src>) {
        let src = self.in_register(width, src.into(), SCRATCH);
        self.update(width, mem, |masm| masm.or(width, SECOND_SCRATCH, src));
    }

    pub fn neg(&mut self, width: Width, dst: Reg) {
        self.emit(0x4b00_0000 | wide(width) | fields(dst.0, ZERO.0, dst.0));
    }

    pub fn not(&mut self, width: Width, dst: Reg) {
        self.emit(0x2a20_0000 | wide(width) | fields(dst.0, ZERO.0, dst.0));
    }

    #[inline]
    pub fn shl(&mut self, width: Width, dst: Reg, count: impl Into<Src>) {
        self.shift(Shift::Left, width, dst, count.into());
    }

    #[inline]
    pub fn shr(&mut self, width: Width, dst: Reg, count: impl Into<Src>) {
        self.shift(Shift::Right, width, dst, count.into());
    }

    #[inline]
    pub fn sar(&mut self, width: Width, dst: Reg, count: impl Into<Src>) {
        self.shift(Shift::RightSigned, width, dst, count.into());
    }

    pub fn rotate_right(&mut self, width: Width, dst: Reg, count: impl Into<Src>) {
        let count = self.in_register(W32, count.into(), SCRATCH);
        self.emit(0x1ac0_2c00 | wide(width) | fields(dst.0, dst.0, count.0));
    }

    fn shift(&mut self, op: Shift, width: Width, dst: Reg, count: Src) {
        let Src::Imm(count) = count else {
            let count = self.in_register(W32, count, SCRATCH);
            return self.emit(op as u32 | wide(width) | fields(dst.0, dst.0, count.0));
        };
        let top = width.at_least_32().bits() - 1;
        let count = count as u32 & top;
        match op {
            Shift::Left => self.bit_field(false, width, dst, dst, count.wrapping_neg() & top, top - count),
            _ => self.bit_field(matches!(op, Shift::RightSigned), width, dst, dst, count, top),
        }
    }

    pub fn count_leading_zeros32(&mut self, dst: Reg, src: Reg) {
        self.emit(0x5ac0_1000 | fields(dst.0, src.0, 0));
    }

    pub fn reverse_bytes(&mut self, width: Width, dst: Reg) {
        self.emit(if width == Width::W64 { 0xdac0_0c00 } else { 0x5ac0_0800 } | fields(dst.0, dst.0, 0)); // rev
    }

    pub fn count_leading_zeros64(&mut self, dst: Reg, src: Reg) {
        self.emit(0xdac0_1000 | fields(dst.0, src.0, 0));
    }

    pub fn divide(&mut self, width: Width, is_signed: bool, gives_remainder: bool, dst: Reg, rhs: Reg) {
        let quotient = if gives_remainder { SCRATCH } else { dst };
        self.emit(0x1ac0_0800 | u32::from(is_signed) << 10 | wide(width) | fields(quotient.0, dst.0, rhs.0)); // udiv or sdiv
        if gives_remainder {
            self.emit(0x1b00_8000 | wide(width) | u32::from(dst.0) << 10 | fields(dst.0, SCRATCH.0, rhs.0)); // msub
        }
    }

    pub fn count_trailing_zeros64(&mut self, dst: Reg, src: Reg) {
        self.emit(0xdac0_0000 | fields(dst.0, src.0, 0)); // rbit
        self.emit(0xdac0_1000 | fields(dst.0, dst.0, 0)); // clz
    }

    pub fn div_rem32(&mut self, quotient: Reg, remainder: Reg, lhs: Reg, rhs: Reg) {
        self.emit(0x1ac0_0c00 | fields(SCRATCH.0, lhs.0, rhs.0)); // sdiv
        self.emit(0x1b00_8000 | u32::from(lhs.0) << 10 | fields(remainder.0, SCRATCH.0, rhs.0)); // msub
        self.mov(W32, quotient, SCRATCH);
    }
}
