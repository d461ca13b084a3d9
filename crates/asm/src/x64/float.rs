//! Doubles, with SSE up to 4.1.

use super::Masm;
use super::control::Flag;
use super::encode::{Opcode, Rm};
use super::integer::Alu;
use super::registers::{ADDRESS_SCRATCH, FLOAT_SCRATCH, SCRATCH};
use crate::Width::{W8, W32, W64};
use crate::{Cond, EQUAL, FReg, FSrc, GREATER, LESS, Label, Mem, Reg, Src, UNORDERED, Width};

const fn double(byte: u8) -> Opcode {
    Opcode::escaped(byte).prefixed(0xf2)
}

const fn single(byte: u8) -> Opcode {
    Opcode::escaped(byte).prefixed(0xf3)
}

const TRUNCATE: Opcode = double(0x2c);

impl From<FReg> for Rm {
    #[inline(always)]
    fn from(reg: FReg) -> Rm {
        Rm::Reg(reg.0)
    }
}

impl From<FSrc> for Rm {
    #[inline(always)]
    fn from(src: FSrc) -> Rm {
        match src {
            FSrc::Reg(reg) => reg.into(),
            FSrc::Mem(mem) => mem.into(),
        }
    }
}

impl Masm {
    #[inline]
    pub fn load_f64(&mut self, dst: FReg, mem: Mem) {
        self.emit(double(0x10), dst.0, mem);
    }

    #[inline]
    pub fn store_f64(&mut self, mem: Mem, src: FReg) {
        self.emit(double(0x11), src.0, mem);
    }

    /// Loads a single and widens it.
    pub fn load_f32(&mut self, dst: FReg, mem: Mem) {
        self.emit(single(0x10), dst.0, mem);
        self.emit(single(0x5a), dst.0, dst);
    }

    /// Rounds to a single and stores that; `src` is unchanged.
    pub fn store_f32(&mut self, mem: Mem, src: FReg) {
        self.zero_f64(FLOAT_SCRATCH);
        self.emit(double(0x5a), FLOAT_SCRATCH.0, src);
        self.emit(single(0x11), FLOAT_SCRATCH.0, mem);
    }

    #[inline]
    pub fn move_f64(&mut self, dst: FReg, src: FReg) {
        if dst != src {
            self.emit(Opcode::escaped(0x28), dst.0, src);
        }
    }

    /// Also used ahead of instructions that write half a register, and so would wait for its last value.
    #[inline]
    pub fn zero_f64(&mut self, dst: FReg) {
        self.emit(Opcode::escaped(0x57), dst.0, dst);
    }

    #[inline]
    pub fn bits_to_f64(&mut self, dst: FReg, src: Reg) {
        self.emit(Opcode::escaped(0x6e).prefixed(0x66).wide_if(W64), dst.0, src);
    }

    #[inline]
    pub fn f64_to_bits(&mut self, dst: Reg, src: FReg) {
        self.emit(Opcode::escaped(0x7e).prefixed(0x66).wide_if(W64), src.0, dst);
    }

    /// Widens the single whose bits are the low half of `src`.
    pub fn single_bits_to_f64(&mut self, dst: FReg, src: Reg) {
        self.bits_to_f64(dst, src);
        self.emit(single(0x5a), dst.0, dst);
    }

    /// Rounds to a single, and gives its bits. `src` is changed.
    pub fn f64_to_single_bits(&mut self, dst: Reg, src: FReg) {
        self.emit(double(0x5a), src.0, src);
        self.emit(Opcode::escaped(0x7e).prefixed(0x66), src.0, dst);
    }

    #[inline]
    pub fn int32_to_f64(&mut self, dst: FReg, src: impl Into<Src>) {
        self.integer_to_f64(W32, dst, src.into());
    }

    #[inline]
    pub fn int64_to_f64(&mut self, dst: FReg, src: impl Into<Src>) {
        self.integer_to_f64(W64, dst, src.into());
    }

    fn integer_to_f64(&mut self, width: Width, dst: FReg, src: Src) {
        let src = self.register_or_memory(width, src);
        self.zero_f64(dst);
        self.emit(double(0x2a).wide_if(width), dst.0, src);
    }

    /// Rounds toward zero. Fails, with `dst` changed, on NaN and on magnitudes of 2^63 or more.
    pub fn truncate_f64_to_int64(&mut self, dst: Reg, src: FReg, fail: Label) {
        self.emit(TRUNCATE.wide_if(W64), dst.0, src);
        // Failure gives `i64::MIN`, the one value that overflows when 1 is taken from it.
        self.alu(Alu::Compare, W64, dst.into(), Src::Imm(1));
        self.jump_if(Flag::OVERFLOW, fail);
    }

    /// Fails, with `dst` changed, on fractions, NaN, values out of range and -0.
    pub fn f64_to_int32_exact(&mut self, dst: Reg, src: FReg, fail: Label) {
        self.emit(TRUNCATE, dst.0, src);
        self.int32_to_f64(FLOAT_SCRATCH, dst);
        // Comparing bits catches all four with one branch.
        self.f64_to_bits(SCRATCH, FLOAT_SCRATCH);
        self.f64_to_bits(ADDRESS_SCRATCH, src);
        self.branch(W64, Cond::Ne, SCRATCH, ADDRESS_SCRATCH, fail);
    }

    #[inline]
    pub fn add_f64(&mut self, dst: FReg, src: impl Into<FSrc>) {
        self.emit(double(0x58), dst.0, src.into());
    }

    #[inline]
    pub fn sub_f64(&mut self, dst: FReg, src: impl Into<FSrc>) {
        self.emit(double(0x5c), dst.0, src.into());
    }

    #[inline]
    pub fn mul_f64(&mut self, dst: FReg, src: impl Into<FSrc>) {
        self.emit(double(0x59), dst.0, src.into());
    }

    #[inline]
    pub fn div_f64(&mut self, dst: FReg, src: impl Into<FSrc>) {
        self.emit(double(0x5e), dst.0, src.into());
    }

    pub fn sqrt_f64(&mut self, dst: FReg, src: FReg) {
        self.move_f64(dst, src);
        self.emit(double(0x51), dst.0, dst);
    }

    /// A half goes to the even neighbour.
    pub fn nearest_f64(&mut self, dst: FReg, src: FReg) {
        self.round(dst, src, 0);
    }

    pub fn floor_f64(&mut self, dst: FReg, src: FReg) {
        self.round(dst, src, 1);
    }

    pub fn ceil_f64(&mut self, dst: FReg, src: FReg) {
        self.round(dst, src, 2);
    }

    pub fn trunc_f64(&mut self, dst: FReg, src: FReg) {
        self.round(dst, src, 3);
    }

    fn round(&mut self, dst: FReg, src: FReg, mode: i32) {
        const QUIET: i32 = 8;
        self.move_f64(dst, src);
        self.emit(Opcode::escaped_3a(0x0b).prefixed(0x66), dst.0, dst);
        self.immediate(W8, mode | QUIET);
    }

    /// Jumps if comparing `lhs` with `rhs` gives one of `outcomes`: a set of [`LESS`], [`EQUAL`], [`GREATER`] and
    /// [`UNORDERED`].
    pub fn branch_f64(&mut self, outcomes: u8, lhs: FReg, rhs: FReg, label: Label) {
        let has = |outcome: u8| outcomes & outcome != 0;
        let (less, equal, greater, unordered) = (has(LESS), has(EQUAL), has(GREATER), has(UNORDERED));
        if less == equal && equal == greater && greater == unordered {
            if less {
                self.jump(label);
            }
            return;
        }
        // An unordered result reads as "below and equal", so put the operands in the order where that is wanted.
        let swap = less != greater && less != unordered;
        let (first, second) = if swap { (rhs, lhs) } else { (lhs, rhs) };
        self.emit(Opcode::escaped(0x2e).prefixed(0x66), first.0, second);
        let flag = match (less != greater, less, equal, unordered) {
            (true, _, false, false) => Cond::Above.into(),
            (true, _, true, false) => Cond::AboveEq.into(),
            (true, _, false, true) => Cond::Below.into(),
            (true, _, true, true) => Cond::BelowEq.into(),
            (false, false, false, _) => Flag::PARITY,
            (false, true, true, _) => Flag::NO_PARITY,
            (false, false, true, true) => Cond::Eq.into(),
            (false, true, false, false) => Cond::Ne.into(),
            (false, false, true, false) => {
                return self.skip_if(Flag::PARITY, |masm| masm.jump_if(Cond::Eq.into(), label));
            }
            (false, true, false, true) => {
                self.jump_if(Cond::Ne.into(), label);
                Flag::PARITY
            }
        };
        self.jump_if(flag, label);
    }
}
