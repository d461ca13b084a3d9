//! Instruction words, and the forms that their constants take.

use super::Masm;
use super::registers::{ADDRESS_SCRATCH, SP, ZERO};
use crate::Width::W64;
use crate::{Reg, Width};

pub(super) const B: u32 = 0x1400_0000;
pub(super) const BL: u32 = 0x9400_0000;
pub(super) const ADRP: u32 = 0x9000_0000;
pub(super) const NOP: u32 = 0xd503_201f;
pub(super) const MOVN: u32 = 0x1280_0000;
pub(super) const MOVZ: u32 = 0x5280_0000;
pub(super) const MOVK: u32 = 0x7280_0000;

/// Additions and subtractions, as their bits in any form. The last two set the flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sum {
    Add = 0,
    Sub = 0x4000_0000,
    Adds = 0x2000_0000,
    Subs = 0x6000_0000,
}

#[derive(Clone, Copy)]
pub(super) enum Logic {
    And = 0,
    Or = 0x2000_0000,
    Xor = 0x4000_0000,
    /// `And`, setting the flags.
    Test = 0x6000_0000,
}

/// How the second source of a sum is widened.
#[derive(Clone, Copy)]
pub(super) enum Extend {
    Unsigned32 = 2,
    None = 3,
    Signed32 = 6,
}

/// The bit that makes an operation 64 bits wide.
#[inline(always)]
pub(super) fn wide(width: Width) -> u32 {
    u32::from(width == W64) << 31
}

/// The usual places of a destination and two sources.
#[inline(always)]
pub(super) fn fields(dst: u8, first: u8, second: u8) -> u32 {
    u32::from(dst) | u32::from(first) << 5 | u32::from(second) << 16
}

/// The fields of a logical immediate, which is one rotated run of ones in a repeated element.
fn logical_immediate(width: Width, value: u64) -> Option<u32> {
    let value = if width == W64 { value } else { (value & 0xffff_ffff) * 0x1_0000_0001 };
    if value == 0 || value == u64::MAX {
        return None;
    }
    let size = [2, 4, 8, 16, 32].into_iter().find(|&size| value.rotate_left(size) == value).unwrap_or(64);
    let run_start = (value & !value.rotate_left(1)).trailing_zeros();
    let (run, ones) = (value.rotate_right(run_start).trailing_ones(), value.count_ones() * size / 64);
    let size_and_length = (!(2 * size - 1) | (run - 1)) & 63;
    (run == ones).then_some(u32::from(size == 64) << 22 | ((size - run_start) % size) << 16 | size_and_length << 10)
}

/// The fields of an immediate of a sum: twelve bits, which may be shifted by twelve.
#[inline]
fn sum_immediate(value: u32) -> Option<u32> {
    match value {
        0..0x1000 => Some(value << 10),
        0x1000..0x100_0000 if value.is_multiple_of(0x1000) => Some(1 << 22 | value >> 2),
        _ => None,
    }
}

impl Masm {
    /// `dst = lhs op (rhs << shift)`. `lhs` may be `SP`, and so may `dst` if no flags are set.
    #[inline]
    pub(super) fn sum(&mut self, op: Sum, width: Width, dst: Reg, lhs: Reg, rhs: Reg, shift: u8) {
        debug_assert_ne!(rhs, SP);
        if lhs == SP || dst == SP && matches!(op, Sum::Add | Sum::Sub) {
            return self.sum_extended(op, dst, lhs, rhs, Extend::None, shift);
        }
        self.emit(0x0b00_0000 | op as u32 | wide(width) | u32::from(shift) << 10 | fields(dst.0, lhs.0, rhs.0));
    }

    #[inline]
    pub(super) fn sum_extended(&mut self, op: Sum, dst: Reg, lhs: Reg, rhs: Reg, extend: Extend, shift: u8) {
        self.emit(
            0x8b20_0000 | op as u32 | (extend as u32) << 13 | u32::from(shift) << 10 | fields(dst.0, lhs.0, rhs.0),
        );
    }

    /// `lhs` is not `ADDRESS_SCRATCH`, unless the constant is below 2^24 and no flags are set.
    #[inline]
    pub(super) fn sum_constant(&mut self, op: Sum, width: Width, dst: Reg, lhs: Reg, value: i32) {
        let (magnitude, bits) = (value.unsigned_abs(), op as u32 ^ if value < 0 { Sum::Sub as u32 } else { 0 });
        let word = |immediate: u32, lhs: Reg| 0x1100_0000 | bits | wide(width) | immediate | fields(dst.0, lhs.0, 0);
        if let Some(immediate) = sum_immediate(magnitude) {
            self.emit(word(immediate, lhs));
        } else if let (Sum::Add | Sum::Sub, Some(upper)) = (op, sum_immediate(magnitude & !0xfff)) {
            self.emit(word(upper, lhs));
            self.emit(word((magnitude & 0xfff) << 10, dst));
        } else {
            self.constant(width, ADDRESS_SCRATCH, value as u64);
            self.sum(op, width, dst, lhs, ADDRESS_SCRATCH, 0);
        }
    }

    #[inline]
    pub(super) fn logic(&mut self, op: Logic, width: Width, dst: Reg, lhs: Reg, rhs: Reg) {
        self.emit(0x0a00_0000 | op as u32 | wide(width) | fields(dst.0, lhs.0, rhs.0));
    }

    pub(super) fn logic_constant(&mut self, op: Logic, width: Width, dst: Reg, lhs: Reg, value: u64) {
        if let Some(immediate) = logical_immediate(width, value) {
            return self.emit(0x1200_0000 | op as u32 | wide(width) | immediate | fields(dst.0, lhs.0, 0));
        }
        self.constant(width, ADDRESS_SCRATCH, value);
        self.logic(op, width, dst, lhs, ADDRESS_SCRATCH);
    }

    /// One of `MOVN`, `MOVZ` and `MOVK`, with the 16 bits of `value` that have this number.
    #[inline]
    pub(super) fn move_part(&mut self, op: u32, width: Width, dst: Reg, value: u64, part: u32) {
        self.emit(op | wide(width) | part << 21 | u32::from((value >> (16 * part)) as u16) << 5 | u32::from(dst.0));
    }

    /// In the fewest instructions. Anything narrower than 64 bits takes the low half of `value`.
    pub(super) fn constant(&mut self, width: Width, dst: Reg, value: u64) {
        let width = if value >> 32 == 0 { Width::W32 } else { width };
        let parts_other_than = |filler: u16| {
            (0..if width == W64 { 4 } else { 2 }).filter(move |part| (value >> (16 * part)) as u16 != filler)
        };
        let is_inverted = parts_other_than(0xffff).count() < parts_other_than(0).count();
        let mut parts = parts_other_than(if is_inverted { 0xffff } else { 0 });
        if parts.clone().count() > 1 && logical_immediate(width, value).is_some() {
            return self.logic_constant(Logic::Or, width, dst, ZERO, value);
        }
        let (op, first) = if is_inverted { (MOVN, !value) } else { (MOVZ, value) };
        self.move_part(op, width, dst, first, parts.next().unwrap_or(0));
        parts.for_each(|part| self.move_part(MOVK, width, dst, value, part));
    }

    /// `ubfm` or `sbfm`, of which shifts by constants and extensions are cases.
    #[inline]
    pub(super) fn bit_field(&mut self, is_signed: bool, width: Width, dst: Reg, src: Reg, rotation: u32, top: u32) {
        let op = if is_signed { 0x1300_0000 } else { 0x5300_0000 };
        self.emit(op | wide(width) | wide(width) >> 9 | rotation << 16 | top << 10 | fields(dst.0, src.0, 0));
    }
}
