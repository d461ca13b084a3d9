//! Moves and integer arithmetic.

use super::Masm;
use super::encode::{Opcode, Rm, fits_i8};
use super::registers::{ADDRESS_SCRATCH, RAX, RCX, RDX, SCRATCH};
use crate::Width::{W8, W16, W32, W64};
use crate::{Mem, Reg, Src, Width};

/// The classic two-operand instructions, numbered as they are encoded.
#[derive(Clone, Copy)]
pub(super) enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Compare = 7,
}

#[derive(Clone, Copy)]
enum Shift {
    RotateRight = 1,
    Left = 4,
    Right = 5,
    RightSigned = 7,
}

impl Masm {
    /// `dst = src`, zero-extended from `width`.
    #[inline(always)]
    pub fn mov(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        let src = match src.into() {
            Src::Imm(value) => return self.mov_imm64(dst, width.zero_extend(value)),
            Src::Reg(src) if src == dst && width == W64 => return,
            Src::Reg(src) => Rm::from(src),
            Src::Mem(mem) => Rm::Mem(mem),
        };
        let opcode = match width {
            W8 => Opcode::escaped(0xb6).with_byte_rm(),
            W16 => Opcode::escaped(0xb7),
            W32 | W64 => Opcode::sized(width, 0x8b),
        };
        self.emit(opcode, dst.0, src);
    }

    /// Loads and sign-extends to 32 bits.
    #[inline]
    pub fn load_signed(&mut self, width: Width, dst: Reg, mem: Mem) {
        match width {
            W8 => self.emit(Opcode::escaped(0xbe), dst.0, mem),
            W16 => self.emit(Opcode::escaped(0xbf), dst.0, mem),
            W32 | W64 => self.mov(width, dst, mem),
        }
    }

    /// Sign-extends 32 bits to 64.
    #[inline]
    pub fn sign_extend32(&mut self, dst: Reg, src: impl Into<Src>) {
        let src = self.register_or_memory(W32, src.into());
        self.emit(Opcode::plain(0x63).wide_if(W64), dst.0, src);
    }

    #[inline]
    pub fn mov_imm64(&mut self, dst: Reg, value: u64) {
        if value == 0 {
            self.emit(Opcode::plain(0x33), dst.0, dst);
        } else if u32::try_from(value).is_ok() {
            self.emit_short(W32, 0xb8, dst);
            self.buffer.put(value, 4);
        } else if i32::try_from(value as i64).is_ok() {
            self.emit_group(Opcode::sized(W64, 0xc7), 0, dst);
            self.buffer.put(value, 4);
        } else {
            self.emit_short(W64, 0xb8, dst);
            self.buffer.put(value, 8);
        }
    }

    #[inline(always)]
    pub fn store(&mut self, width: Width, mem: Mem, src: impl Into<Src>) {
        match src.into() {
            Src::Imm(value) => {
                self.emit_group(Opcode::sized(width, 0xc7), 0, mem);
                self.immediate(width, value);
            }
            src => {
                let src = self.in_register(width, src);
                self.emit(Opcode::sized(width, 0x89), src.0, mem);
            }
        }
    }

    /// `dst` = the address itself.
    #[inline]
    pub fn lea(&mut self, width: Width, dst: Reg, mem: Mem) {
        self.emit(Opcode::plain(0x8d).wide_if(width), dst.0, mem);
    }

    #[inline(always)]
    pub(super) fn in_register(&mut self, width: Width, src: Src) -> Reg {
        if let Src::Reg(reg) = src {
            return reg;
        }
        self.load_scratch(width, src);
        SCRATCH
    }

    fn load_scratch(&mut self, width: Width, src: Src) {
        self.mov(width, SCRATCH, src);
    }

    #[inline(always)]
    pub(super) fn register_or_memory(&mut self, width: Width, src: Src) -> Rm {
        match src {
            Src::Mem(mem) => Rm::Mem(mem),
            _ => self.in_register(width, src).into(),
        }
    }

    #[inline(always)]
    pub(super) fn alu(&mut self, op: Alu, width: Width, dst: Rm, src: Src) {
        let row = (op as u8) << 3;
        match (dst, src) {
            (_, Src::Imm(value)) => self.alu_immediate(op, width, dst, value),
            (Rm::Reg(dst), Src::Mem(mem)) => self.emit(Opcode::sized(width, row | 3), dst, mem),
            _ => {
                let src = self.in_register(width, src);
                self.emit(Opcode::sized(width, row | 1), src.0, dst);
            }
        }
    }

    #[inline]
    fn alu_immediate(&mut self, op: Alu, width: Width, dst: Rm, value: i32) {
        if width != W8 && fits_i8(value) {
            self.emit_group(Opcode::sized(width, 0x83), op as u8, dst);
            return self.immediate(W8, value);
        }
        match dst {
            Rm::Reg(reg) if reg == RAX.0 => self.emit_bare(Opcode::sized(width, (op as u8) << 3 | 5)),
            _ => self.emit_group(Opcode::sized(width, 0x81), op as u8, dst),
        }
        self.immediate(width, value);
    }

    #[inline]
    pub fn add(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.alu(Alu::Add, width.at_least_32(), dst.into(), src.into());
    }

    #[inline]
    pub fn sub(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.alu(Alu::Sub, width.at_least_32(), dst.into(), src.into());
    }

    #[inline]
    pub fn and(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.alu(Alu::And, width.at_least_32(), dst.into(), src.into());
    }

    #[inline]
    pub fn or(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.alu(Alu::Or, width.at_least_32(), dst.into(), src.into());
    }

    #[inline]
    pub fn xor(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        self.alu(Alu::Xor, width.at_least_32(), dst.into(), src.into());
    }

    #[inline]
    pub fn mul(&mut self, width: Width, dst: Reg, src: impl Into<Src>) {
        match src.into() {
            Src::Imm(value) => {
                let (opcode, size) = if fits_i8(value) { (0x6b, W8) } else { (0x69, W32) };
                self.emit(Opcode::plain(opcode).wide_if(width), dst.0, dst);
                self.immediate(size, value);
            }
            src => {
                let src = self.register_or_memory(width, src);
                self.emit(Opcode::escaped(0xaf).wide_if(width), dst.0, src);
            }
        }
    }

    #[inline]
    pub fn add_to_memory(&mut self, width: Width, mem: Mem, src: impl Into<Src>) {
        self.alu(Alu::Add, width, mem.into(), src.into());
    }

    #[inline]
    pub fn or_to_memory(&mut self, width: Width, mem: Mem, src: impl Into<Src>) {
        self.alu(Alu::Or, width, mem.into(), src.into());
    }

    #[inline]
    pub fn neg(&mut self, width: Width, dst: Reg) {
        self.emit_group(Opcode::plain(0xf7).wide_if(width), 3, dst);
    }

    #[inline]
    pub fn not(&mut self, width: Width, dst: Reg) {
        self.emit_group(Opcode::plain(0xf7).wide_if(width), 2, dst);
    }

    /// Like every shift, this takes its count modulo the width.
    #[inline]
    pub fn shl(&mut self, width: Width, dst: Reg, count: impl Into<Src>) {
        self.shift(Shift::Left, width, dst, count.into());
    }

    /// Shifts in zeros.
    #[inline]
    pub fn shr(&mut self, width: Width, dst: Reg, count: impl Into<Src>) {
        self.shift(Shift::Right, width, dst, count.into());
    }

    /// Shifts in copies of the sign.
    #[inline]
    pub fn sar(&mut self, width: Width, dst: Reg, count: impl Into<Src>) {
        self.shift(Shift::RightSigned, width, dst, count.into());
    }

    pub fn rotate_right(&mut self, width: Width, dst: Reg, count: impl Into<Src>) {
        self.shift(Shift::RotateRight, width, dst, count.into());
    }

    #[inline]
    fn shift(&mut self, op: Shift, width: Width, dst: Reg, count: Src) {
        let Src::Imm(count) = count else {
            return self.shift_by_variable(op, width, dst, count);
        };
        match count & if width == W64 { 63 } else { 31 } {
            0 => self.mov(width.at_least_32(), dst, dst),
            1 => self.emit_group(Opcode::plain(0xd1).wide_if(width), op as u8, dst),
            count => {
                self.emit_group(Opcode::plain(0xc1).wide_if(width), op as u8, dst);
                self.immediate(W8, count);
            }
        }
    }

    fn shift_by_variable(&mut self, op: Shift, width: Width, dst: Reg, count: Src) {
        let by_cl = Opcode::plain(0xd3).wide_if(width);
        if count == Src::Reg(RCX) {
            return self.emit_group(by_cl, op as u8, dst);
        }
        self.mov(W64, SCRATCH, RCX);
        self.mov(W32, RCX, count);
        self.emit_group(by_cl, op as u8, if dst == RCX { SCRATCH } else { dst });
        self.mov(W64, RCX, SCRATCH);
    }

    /// Gives 32 for zero.
    pub fn count_leading_zeros32(&mut self, dst: Reg, src: Reg) {
        self.mov(W32, SCRATCH, 32 ^ 31);
        self.emit(Opcode::escaped(0xbd), dst.0, src); // bsr
        self.emit(Opcode::escaped(0x44), dst.0, SCRATCH); // cmovz
        self.xor(W32, dst, 31);
    }

    /// Of 32 or 64 bits.
    pub fn reverse_bytes(&mut self, width: Width, dst: Reg) {
        self.emit_with_register(Opcode::escaped(0xc8 | dst.0 & 7).wide_if(width), dst); // bswap
    }

    /// Gives 64 for zero.
    pub fn count_leading_zeros64(&mut self, dst: Reg, src: Reg) {
        self.mov(W32, SCRATCH, 64 ^ 63);
        self.emit(Opcode::escaped(0xbd).wide_if(W64), dst.0, src); // bsr
        self.emit(Opcode::escaped(0x44), dst.0, SCRATCH); // cmovz
        self.xor(W32, dst, 63);
    }

    /// `dst` = the quotient of `dst` and `rhs`, rounded toward zero, or else the remainder. The caller rules out a zero `rhs`, and a
    /// quotient that does not fit. It uses the stack.
    pub fn divide(&mut self, width: Width, is_signed: bool, gives_remainder: bool, dst: Reg, rhs: Reg) {
        self.mov(W64, SCRATCH, rhs);
        self.push_pair(RAX, RDX);
        self.mov(W64, RAX, dst);
        if is_signed {
            self.emit_bare(Opcode::plain(0x99).wide_if(width)); // cdq or cqo
        } else {
            self.mov(W32, RDX, 0);
        }
        self.emit_group(Opcode::plain(0xf7).wide_if(width), 6 + u8::from(is_signed), SCRATCH); // div or idiv
        self.mov(width, SCRATCH, if gives_remainder { RDX } else { RAX });
        self.pop_pair(RAX, RDX);
        self.mov(W64, dst, SCRATCH);
    }

    /// `src` is not zero.
    pub fn count_trailing_zeros64(&mut self, dst: Reg, src: Reg) {
        // `tzcnt`, which older CPUs run as `bsf`: the two differ only on zero.
        self.emit(Opcode::escaped(0xbc).prefixed(0xf3).wide_if(W64), dst.0, src);
    }

    /// Signed division, rounding toward zero. The caller rules out a zero `rhs`, and `i32::MIN / -1`. The two
    /// destinations differ from each other; either may be a source.
    pub fn div_rem32(&mut self, quotient: Reg, remainder: Reg, lhs: Reg, rhs: Reg) {
        debug_assert_ne!(quotient, remainder);
        let saves = [(RAX, SCRATCH), (RDX, ADDRESS_SCRATCH)];
        let must_survive = |reg: Reg| reg != quotient && reg != remainder;
        let mut divisor = rhs;
        for (reg, copy) in saves {
            if must_survive(reg) || reg == rhs {
                self.mov(W64, copy, reg);
            }
            if reg == rhs {
                divisor = copy;
            }
        }
        if lhs != RAX {
            self.mov(W32, RAX, lhs);
        }
        self.emit_bare(Opcode::plain(0x99)); // cdq
        self.emit_group(Opcode::plain(0xf7), 7, divisor); // idiv
        if quotient == RDX && remainder == RAX {
            self.emit_short(W32, 0x90, RDX); // xchg
        } else if quotient == RDX {
            self.mov(W64, remainder, RDX);
            self.mov(W64, quotient, RAX);
        } else {
            self.mov(W64, quotient, RAX);
            self.mov(W64, remainder, RDX);
        }
        for (reg, copy) in saves {
            if must_survive(reg) {
                self.mov(W64, reg, copy);
            }
        }
    }
}
