//! Instruction formats: prefixes, REX, ModRM, SIB, displacements and immediates.

use super::Masm;
use super::registers::{FP, SP};
use crate::{Mem, Reg, Width};

/// An opcode, with what it asks of the prefixes.
#[derive(Clone, Copy)]
pub(super) struct Opcode {
    bytes: u32,
    len: u8,
    /// A legacy prefix, or 0.
    prefix: u8,
    rex: u8,
    /// Without a REX prefix, byte registers 4 to 7 would mean `ah` to `bh`.
    byte_reg: bool,
    byte_rm: bool,
}

impl Opcode {
    #[inline(always)]
    pub const fn plain(byte: u8) -> Opcode {
        Opcode { bytes: byte as u32, len: 1, prefix: 0, rex: 0, byte_reg: false, byte_rm: false }
    }

    /// `0F byte`.
    #[inline(always)]
    pub const fn escaped(byte: u8) -> Opcode {
        Opcode { bytes: 0x0f | (byte as u32) << 8, len: 2, ..Opcode::plain(0) }
    }

    /// `0F 3A byte`.
    #[inline(always)]
    pub const fn escaped_3a(byte: u8) -> Opcode {
        Opcode { bytes: 0x3a0f | (byte as u32) << 16, len: 3, ..Opcode::plain(0) }
    }

    /// One of the classic pairs, where `byte` takes words and `byte - 1` takes bytes.
    #[inline(always)]
    pub const fn sized(width: Width, byte: u8) -> Opcode {
        match width {
            Width::W8 => Opcode { byte_reg: true, byte_rm: true, ..Opcode::plain(byte - 1) },
            Width::W16 => Opcode::plain(byte).prefixed(0x66),
            _ => Opcode::plain(byte).wide_if(width),
        }
    }

    #[inline(always)]
    pub const fn prefixed(self, prefix: u8) -> Opcode {
        Opcode { prefix, ..self }
    }

    #[inline(always)]
    pub const fn wide_if(self, width: Width) -> Opcode {
        Opcode { rex: if matches!(width, Width::W64) { 0x48 } else { 0 }, ..self }
    }

    #[inline(always)]
    pub const fn with_byte_rm(self) -> Opcode {
        Opcode { byte_rm: true, ..self }
    }
}

/// What the ModRM byte's `r/m` field names: a register of either kind, or memory.
#[derive(Clone, Copy)]
pub(super) enum Rm {
    Reg(u8),
    Mem(Mem),
}

impl From<Reg> for Rm {
    #[inline(always)]
    fn from(reg: Reg) -> Rm {
        Rm::Reg(reg.0)
    }
}

impl From<Mem> for Rm {
    #[inline(always)]
    fn from(mem: Mem) -> Rm {
        Rm::Mem(mem)
    }
}

#[inline(always)]
pub(super) fn fits_i8(value: i32) -> bool {
    value == i32::from(value as i8)
}

impl Masm {
    /// Emits the prefixes and the opcode, then up to two bytes of `tail`. `rex` is 0 or the register-extension bits.
    #[inline(always)]
    fn head(&mut self, opcode: Opcode, rex: u8, tail: u64, tail_len: usize) {
        let mut bits = u64::from(opcode.bytes) | tail << (8 * opcode.len);
        let mut len = usize::from(opcode.len) + tail_len;
        if rex | opcode.rex != 0 {
            bits = bits << 8 | u64::from(0x40 | rex | opcode.rex);
            len += 1;
        }
        if opcode.prefix != 0 {
            bits = bits << 8 | u64::from(opcode.prefix);
            len += 1;
        }
        self.buffer.put(bits, len);
    }

    /// Emits an instruction that has a ModRM byte, up to its immediate.
    #[inline(always)]
    pub(super) fn emit(&mut self, opcode: Opcode, reg: u8, rm: impl Into<Rm>) {
        let rex = (reg >> 3) << 2 | if opcode.byte_reg && reg >= 4 { 0x40 } else { 0 };
        match rm.into() {
            Rm::Reg(rm) => {
                let rex = rex | rm >> 3 | if opcode.byte_rm && rm >= 4 { 0x40 } else { 0 };
                self.head(opcode, rex, u64::from(0xc0 | (reg & 7) << 3 | rm & 7), 1);
            }
            Rm::Mem(mem) => self.emit_memory(opcode, rex, reg & 7, mem),
        }
    }

    /// The same, where the `reg` field extends the opcode.
    #[inline(always)]
    pub(super) fn emit_group(&mut self, opcode: Opcode, extension: u8, rm: impl Into<Rm>) {
        self.emit(Opcode { byte_reg: false, ..opcode }, extension, rm);
    }

    #[inline]
    fn emit_memory(&mut self, opcode: Opcode, rex: u8, reg: u8, mem: Mem) {
        debug_assert_ne!(mem.index, SP.0);
        let base = mem.base.0 & 7;
        let (mode, disp_len) = if mem.listed || !fits_i8(mem.disp) {
            (0x80, 4)
        } else if mem.disp != 0 || base == FP.0 {
            (0x40, 1)
        } else {
            (0, 0)
        };
        let mut rex = rex | mem.base.0 >> 3;
        let modrm = u64::from(mode | reg << 3);
        let (tail, tail_len) = if mem.index != Mem::NO_INDEX {
            rex |= (mem.index >> 3) << 1;
            (modrm | 4 | u64::from(mem.scale_log2 << 6 | (mem.index & 7) << 3 | base) << 8, 2)
        } else if base == SP.0 {
            (modrm | 0x2404, 2)
        } else {
            (modrm | u64::from(base), 1)
        };
        self.head(opcode, rex, tail, tail_len);
        self.buffer.put(mem.disp as u64, disp_len);
    }

    /// Emits an instruction that names its register in the low bits of its opcode.
    #[inline(always)]
    pub(super) fn emit_short(&mut self, width: Width, opcode: u8, reg: Reg) {
        self.head(Opcode::plain(opcode | reg.0 & 7).wide_if(width), reg.0 >> 3, 0, 0);
    }

    /// Emits an instruction whose operands are all implied.
    #[inline(always)]
    pub(super) fn emit_bare(&mut self, opcode: Opcode) {
        self.head(opcode, 0, 0, 0);
    }

    /// For an opcode that has the register's low bits in it.
    pub(super) fn emit_with_register(&mut self, opcode: Opcode, reg: Reg) {
        self.head(opcode, reg.0 >> 3, 0, 0);
    }

    #[inline(always)]
    pub(super) fn immediate(&mut self, width: Width, value: i32) {
        let len = match width {
            Width::W8 => 1,
            Width::W16 => 2,
            Width::W32 | Width::W64 => 4,
        };
        self.buffer.put(value as u64, len);
    }
}
