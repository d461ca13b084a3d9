//! Comparisons, branches, calls and frames.

use super::Masm;
use super::encode::{Opcode, Rm, fits_i8};
use super::integer::Alu;
use super::registers::{ADDRESS_SCRATCH, FP, RAX, SCRATCH, SP};
use crate::Width::{W8, W32, W64};
use crate::{CodeOffset, Cond, Label, Mem, Reg, Src, Width};

/// A condition code, as it is encoded.
#[derive(Clone, Copy)]
pub(super) struct Flag(u8);

impl Flag {
    pub const OVERFLOW: Flag = Flag(0);
    pub const SIGN: Flag = Flag(8);
    pub const NO_SIGN: Flag = Flag(9);
    pub const PARITY: Flag = Flag(10);
    pub const NO_PARITY: Flag = Flag(11);
}

impl From<Cond> for Flag {
    #[inline(always)]
    fn from(cond: Cond) -> Flag {
        Flag(match cond {
            Cond::Below => 2,
            Cond::AboveEq => 3,
            Cond::Eq => 4,
            Cond::Ne => 5,
            Cond::BelowEq => 6,
            Cond::Above => 7,
            Cond::Lt => 12,
            Cond::Ge => 13,
            Cond::Le => 14,
            Cond::Gt => 15,
        })
    }
}

impl Masm {
    #[inline(always)]
    fn compare(&mut self, width: Width, lhs: Src, rhs: Src) {
        match (lhs, rhs) {
            (Src::Reg(reg), Src::Imm(0)) => self.emit(Opcode::sized(width, 0x85), reg.0, reg),
            _ => {
                let lhs = self.register_or_memory(width, lhs);
                self.alu(Alu::Compare, width, lhs, rhs);
            }
        }
    }

    /// Emits `opcode`, then a 32-bit distance to `label`.
    #[inline(always)]
    fn refer_to_label(&mut self, opcode: u64, opcode_len: usize, label: Label) {
        self.buffer.put(opcode, opcode_len + 4);
        self.label_uses.push((self.position() - 4, label));
    }

    /// Emits a two-byte jump if `label` is bound and near.
    #[inline(always)]
    fn try_short_jump(&mut self, opcode: u8, label: Label) -> bool {
        let Some(target) = self.buffer.bound(label) else { return false };
        let distance = target.wrapping_sub(self.position() + 2) as i32;
        if fits_i8(distance) {
            self.buffer.put(u64::from(opcode) | (distance as u64) << 8, 2);
        }
        fits_i8(distance)
    }

    #[inline]
    pub(super) fn jump_if(&mut self, flag: Flag, label: Label) {
        if !self.try_short_jump(0x70 | flag.0, label) {
            self.refer_to_label(0x800f | u64::from(flag.0) << 8, 2, label);
        }
    }

    /// Jumps over the few bytes that `body` emits.
    pub(super) fn skip_if(&mut self, flag: Flag, body: impl FnOnce(&mut Masm)) {
        self.buffer.put(u64::from(0x70 | flag.0), 2);
        let start = self.position();
        body(self);
        self.buffer.patch(start - 1, &[(self.position() - start) as u8]);
    }

    /// Jumps if `lhs cond rhs`.
    #[inline]
    pub fn branch(&mut self, width: Width, cond: Cond, lhs: impl Into<Src>, rhs: impl Into<Src>, label: Label) {
        self.compare(width, lhs.into(), rhs.into());
        self.jump_if(cond.into(), label);
    }

    /// Jumps if `lhs & mask` is zero (`Eq`) or is not (`Ne`). `lhs` is a register or memory.
    #[inline]
    pub fn branch_test(&mut self, width: Width, cond: Cond, lhs: impl Into<Src>, mask: impl Into<Src>, label: Label) {
        debug_assert!(matches!(cond, Cond::Eq | Cond::Ne));
        let lhs = self.register_or_memory(width, lhs.into());
        match mask.into() {
            Src::Imm(mask) => {
                let width = match mask {
                    0..=0xff => W8,
                    0x100.. if width == W64 => W32,
                    _ => width,
                };
                match lhs {
                    Rm::Reg(reg) if reg == RAX.0 => self.emit_bare(Opcode::sized(width, 0xa9)),
                    _ => self.emit_group(Opcode::sized(width, 0xf7), 0, lhs),
                }
                self.immediate(width, mask);
            }
            mask => {
                let mask = self.in_register(width, mask);
                self.emit(Opcode::sized(width, 0x85), mask.0, lhs);
            }
        }
        self.jump_if(cond.into(), label);
    }

    /// `dst` = 1 if `lhs cond rhs`, else 0.
    #[inline]
    pub fn set_if(&mut self, width: Width, cond: Cond, dst: Reg, lhs: impl Into<Src>, rhs: impl Into<Src>) {
        self.compare(width, lhs.into(), rhs.into());
        self.emit_group(Opcode::escaped(0x90 | Flag::from(cond).0).with_byte_rm(), 0, dst);
        self.mov(W8, dst, dst);
    }

    /// Copies all 64 bits of `src` to `dst` if `lhs cond rhs`, compared at `width`. Memory is read either way.
    #[inline]
    pub fn move_if(
        &mut self,
        width: Width,
        cond: Cond,
        lhs: impl Into<Src>,
        rhs: impl Into<Src>,
        dst: Reg,
        src: impl Into<Src>,
    ) {
        self.compare(width, lhs.into(), rhs.into());
        let src = match src.into() {
            Src::Imm(value) => {
                // Not `mov`, whose form for zero would change the flags.
                self.emit_group(Opcode::sized(W64, 0xc7), 0, SCRATCH);
                self.immediate(W32, value);
                SCRATCH.into()
            }
            src => self.register_or_memory(W64, src),
        };
        self.emit(Opcode::escaped(0x40 | Flag::from(cond).0).wide_if(W64), dst.0, src);
    }

    /// As with the other checked operations, `dst` holds the wrapped result at `overflow`.
    #[inline]
    pub fn add32_checked(&mut self, dst: Reg, src: impl Into<Src>, overflow: Label) {
        self.add(W32, dst, src);
        self.jump_if(Flag::OVERFLOW, overflow);
    }

    #[inline]
    pub fn sub32_checked(&mut self, dst: Reg, src: impl Into<Src>, overflow: Label) {
        self.sub(W32, dst, src);
        self.jump_if(Flag::OVERFLOW, overflow);
    }

    #[inline]
    pub fn mul32_checked(&mut self, dst: Reg, src: impl Into<Src>, overflow: Label) {
        self.mul(W32, dst, src);
        self.jump_if(Flag::OVERFLOW, overflow);
    }

    /// Subtracts from 32 bits in memory, and jumps if the result's being negative is as `negative` says.
    #[inline]
    pub fn count_down(&mut self, mem: Mem, amount: i32, negative: bool, label: Label) {
        self.alu(Alu::Sub, W32, mem.into(), Src::Imm(amount));
        self.jump_if(if negative { Flag::SIGN } else { Flag::NO_SIGN }, label);
    }

    #[inline]
    pub fn jump(&mut self, label: Label) {
        if !self.try_short_jump(0xeb, label) {
            self.refer_to_label(0xe9, 1, label);
        }
    }

    #[inline]
    pub fn jump_reg(&mut self, target: Reg) {
        self.emit_group(Opcode::plain(0xff), 4, target);
    }

    #[inline]
    pub fn jump_mem(&mut self, target: Mem) {
        self.emit_group(Opcode::plain(0xff), 4, target);
    }

    /// Jumps to `targets[index]`. The caller has checked the 32-bit `index`, and must not rely on it afterwards.
    pub fn jump_table(&mut self, index: Reg, targets: &[Label]) {
        let table = self.label();
        self.mov(W32, ADDRESS_SCRATCH, index);
        self.lea_label(SCRATCH, table);
        // Like any other use of a label, an entry is relative to its own end.
        self.lea(W64, SCRATCH, Mem::indexed(SCRATCH, ADDRESS_SCRATCH, 4, 4));
        self.sign_extend32(ADDRESS_SCRATCH, Mem::at(SCRATCH, -4));
        self.add(W64, SCRATCH, ADDRESS_SCRATCH);
        self.jump_reg(SCRATCH);
        self.align(4);
        self.bind(table);
        for &target in targets {
            self.refer_to_label(0, 0, target);
        }
    }

    /// `dst` = the address of `label`.
    #[inline]
    pub fn lea_label(&mut self, dst: Reg, label: Label) {
        let (rex, modrm) = (0x48 | (dst.0 >> 3) << 2, (dst.0 & 7) << 3 | 5);
        self.refer_to_label(u64::from(rex) | 0x8d00 | u64::from(modrm) << 16, 3, label);
    }

    /// Like every call but [`call_leaf`](Masm::call_leaf), this is for code that has a frame.
    #[inline]
    pub fn call(&mut self, label: Label) {
        self.refer_to_label(0xe8, 1, label);
    }

    /// For a routine with no frame. The callee calls nothing, and always returns.
    #[inline]
    pub fn call_leaf(&mut self, label: Label) {
        self.call(label);
    }

    #[inline]
    pub fn call_reg(&mut self, target: Reg) {
        self.emit_group(Opcode::plain(0xff), 2, target);
    }

    #[inline]
    pub fn call_mem(&mut self, target: Mem) {
        self.emit_group(Opcode::plain(0xff), 2, target);
    }

    /// Calls code that is already in the code space where this code will be installed.
    #[inline]
    pub fn call_code(&mut self, target: CodeOffset) {
        self.buffer.put(0xe8, 5);
        self.code_uses.push((self.position() - 4, target));
    }

    #[inline]
    pub fn ret(&mut self) {
        self.buffer.put(0xc3, 1);
    }

    /// Starts a called routine's frame: the caller's `FP` is at `FP`, the return address at `FP + 8`, and the stack
    /// is aligned for C calls.
    #[inline]
    pub fn enter_frame(&mut self) {
        self.emit_short(W32, 0x50, FP);
        self.mov(W64, FP, SP);
    }

    /// Undoes [`enter_frame`](Masm::enter_frame), dropping whatever was pushed since.
    #[inline]
    pub fn leave_frame(&mut self) {
        self.buffer.put(0xc9, 1);
    }

    /// Leaves `first` at `SP + 8` and `second` at `SP`. Pairs keep the stack aligned.
    #[inline]
    pub fn push_pair(&mut self, first: Reg, second: Reg) {
        self.emit_short(W32, 0x50, first);
        self.emit_short(W32, 0x50, second);
    }

    /// Undoes [`push_pair`](Masm::push_pair), given the registers in the same order.
    #[inline]
    pub fn pop_pair(&mut self, first: Reg, second: Reg) {
        self.emit_short(W32, 0x58, second);
        self.emit_short(W32, 0x58, first);
    }
}
