//! Doubles.

use super::Masm;
use super::address::Access;
use super::control::Flag;
use super::encode::{fields, wide};
use super::registers::{FLOAT_SCRATCH, SCRATCH, SECOND_SCRATCH, ZERO};
use crate::Width::{W32, W64};
use crate::{Cond, EQUAL, FReg, FSrc, GREATER, LESS, Label, Mem, Reg, Src, UNORDERED, Width};

const FCMP: u32 = 0x1e60_2000;
const FCVTZS: u32 = 0x1e78_0000;

impl Masm {
    #[inline]
    fn unary(&mut self, op: u32, dst: FReg, src: FReg) {
        self.emit(op | fields(dst.0, src.0, 0));
    }

    fn binary(&mut self, op: u32, dst: FReg, src: FSrc) {
        let src = match src {
            FSrc::Reg(reg) => reg,
            FSrc::Mem(mem) => {
                self.load_f64(FLOAT_SCRATCH, mem);
                FLOAT_SCRATCH
            }
        };
        self.emit(op | fields(dst.0, dst.0, src.0));
    }

    pub fn load_f64(&mut self, dst: FReg, mem: Mem) {
        self.access(Access::LoadFloat, W64, dst.0, mem);
    }

    pub fn store_f64(&mut self, mem: Mem, src: FReg) {
        self.access(Access::StoreFloat, W64, src.0, mem);
    }

    pub fn load_f32(&mut self, dst: FReg, mem: Mem) {
        self.access(Access::LoadFloat, W32, dst.0, mem);
        self.unary(0x1e22_c000, dst, dst);
    }

    pub fn store_f32(&mut self, mem: Mem, src: FReg) {
        self.unary(0x1e62_4000, FLOAT_SCRATCH, src);
        self.access(Access::StoreFloat, W32, FLOAT_SCRATCH.0, mem);
    }

    pub fn move_f64(&mut self, dst: FReg, src: FReg) {
        if dst != src {
            self.unary(0x1e60_4000, dst, src);
        }
    }

    pub fn zero_f64(&mut self, dst: FReg) {
        self.bits_to_f64(dst, ZERO);
    }

    pub fn load_imm_f64(&mut self, dst: FReg, bits: u64) {
        self.mov_imm64(SCRATCH, bits);
        self.bits_to_f64(dst, SCRATCH);
    }

    pub fn bits_to_f64(&mut self, dst: FReg, src: Reg) {
        self.emit(0x9e67_0000 | fields(dst.0, src.0, 0));
    }

    pub fn f64_to_bits(&mut self, dst: Reg, src: FReg) {
        self.emit(0x9e66_0000 | fields(dst.0, src.0, 0));
    }

    pub fn single_bits_to_f64(&mut self, dst: FReg, src: Reg) {
        self.bits_to_f64(dst, src);
        self.unary(0x1e22_c000, dst, dst);
    }

    pub fn f64_to_single_bits(&mut self, dst: Reg, src: FReg) {
        self.unary(0x1e62_4000, src, src);
        self.emit(0x1e26_0000 | fields(dst.0, src.0, 0));
    }

    pub fn int32_to_f64(&mut self, dst: FReg, src: impl Into<Src>) {
        self.integer_to_f64(W32, dst, src.into());
    }

    pub fn int64_to_f64(&mut self, dst: FReg, src: impl Into<Src>) {
        self.integer_to_f64(W64, dst, src.into());
    }

    fn integer_to_f64(&mut self, width: Width, dst: FReg, src: Src) {
        let src = self.in_register(width, src, SCRATCH);
        self.emit(0x1e62_0000 | wide(width) | fields(dst.0, src.0, 0));
    }

    pub fn truncate_f64_to_int64(&mut self, dst: Reg, src: FReg, fail: Label) {
        const ELSE_OVERFLOW: u32 = 1;
        self.emit(FCVTZS | wide(W64) | fields(dst.0, src.0, 0));
        // A NaN sets the overflow flag here. Any other failure saturates, and then overflows when 1 is taken or added.
        self.emit(FCMP | fields(0, src.0, src.0));
        for conditional_compare in [0xfa40_0800, 0xba40_0800] {
            self.emit(conditional_compare | Flag::NO_OVERFLOW.0 << 12 | fields(0, dst.0, 1) | ELSE_OVERFLOW);
        }
        self.jump_if(Flag::OVERFLOW, fail);
    }

    pub fn f64_to_int32_exact(&mut self, dst: Reg, src: FReg, fail: Label) {
        self.emit(FCVTZS | fields(dst.0, src.0, 0));
        self.int32_to_f64(FLOAT_SCRATCH, dst);
        self.f64_to_bits(SCRATCH, FLOAT_SCRATCH);
        self.f64_to_bits(SECOND_SCRATCH, src);
        self.branch(W64, Cond::Ne, SCRATCH, SECOND_SCRATCH, fail);
    }

    pub fn add_f64(&mut self, dst: FReg, src: impl Into<FSrc>) {
        self.binary(0x1e60_2800, dst, src.into());
    }

    pub fn sub_f64(&mut self, dst: FReg, src: impl Into<FSrc>) {
        self.binary(0x1e60_3800, dst, src.into());
    }

    pub fn mul_f64(&mut self, dst: FReg, src: impl Into<FSrc>) {
        self.binary(0x1e60_0800, dst, src.into());
    }

    pub fn div_f64(&mut self, dst: FReg, src: impl Into<FSrc>) {
        self.binary(0x1e60_1800, dst, src.into());
    }

    pub fn abs_f64(&mut self, dst: FReg, src: FReg) {
        self.unary(0x1e60_c000, dst, src);
    }

    pub fn sqrt_f64(&mut self, dst: FReg, src: FReg) {
        self.unary(0x1e61_c000, dst, src);
    }

    pub fn nearest_f64(&mut self, dst: FReg, src: FReg) {
        self.unary(0x1e64_4000, dst, src);
    }

    pub fn floor_f64(&mut self, dst: FReg, src: FReg) {
        self.unary(0x1e65_4000, dst, src);
    }

    pub fn ceil_f64(&mut self, dst: FReg, src: FReg) {
        self.unary(0x1e64_c000, dst, src);
    }

    pub fn trunc_f64(&mut self, dst: FReg, src: FReg) {
        self.unary(0x1e65_c000, dst, src);
    }

    pub fn branch_f64(&mut self, outcomes: u8, lhs: FReg, rhs: FReg, label: Label) {
        // What each condition code holds for after `fcmp`, largest first. Any set is a union of two of them at most.
        const CONDITIONS: [(u8, u32); 12] = [
            (LESS | GREATER | UNORDERED, 1),
            (EQUAL | GREATER | UNORDERED, 2),
            (LESS | EQUAL | GREATER, 7),
            (LESS | EQUAL | UNORDERED, 13),
            (GREATER | UNORDERED, 8),
            (LESS | EQUAL, 9),
            (EQUAL | GREATER, 10),
            (LESS | UNORDERED, 11),
            (EQUAL, 0),
            (LESS, 4),
            (UNORDERED, 6),
            (GREATER, 12),
        ];
        self.emit(FCMP | fields(0, lhs.0, rhs.0));
        let mut missing = outcomes;
        for (set, flag) in CONDITIONS {
            if set & !outcomes == 0 && set & missing != 0 {
                self.jump_if(Flag(flag), label);
                missing &= !set;
            }
        }
    }
}
