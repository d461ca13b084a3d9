//! Comparisons, branches, calls and frames.

use super::Masm;
use super::encode::{ADRP, B, BL, Extend, Logic, Sum, fields, wide};
use super::registers::{FP, LINK, SCRATCH, SECOND_SCRATCH, SP, ZERO};
use crate::Width::{W8, W16, W32, W64};
use crate::{CodeOffset, Cond, Label, Mem, Reg, Src, Width};

/// A condition code, as it is encoded. Its low bit inverts it.
#[derive(Clone, Copy)]
pub(super) struct Flag(pub u32);

impl Flag {
    pub const NEGATIVE: Flag = Flag(4);
    pub const NOT_NEGATIVE: Flag = Flag(5);
    pub const OVERFLOW: Flag = Flag(6);
    pub const NO_OVERFLOW: Flag = Flag(7);
}

impl From<Cond> for Flag {
    #[inline(always)]
    fn from(cond: Cond) -> Flag {
        Flag(match cond {
            Cond::Eq => 0,
            Cond::Ne => 1,
            Cond::AboveEq => 2,
            Cond::Below => 3,
            Cond::Above => 8,
            Cond::BelowEq => 9,
            Cond::Ge => 10,
            Cond::Lt => 11,
            Cond::Gt => 12,
            Cond::Le => 13,
        })
    }
}

impl Masm {
    /// No comparison is narrower than 32 bits, so such an operand is extended in the way that `cond` reads it.
    #[inline]
    fn comparable(&mut self, width: Width, cond: Cond, src: Src, scratch: Reg) -> Src {
        let (is_signed, unused) = (matches!(cond, Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge), 64 - width.bits());
        match (src, matches!(width, W8 | W16)) {
            (Src::Imm(_) | Src::Reg(_), false) => return src,
            (Src::Imm(value), true) if is_signed => return Src::Imm((i64::from(value) << unused >> unused) as i32),
            (Src::Imm(value), true) => return Src::Imm(width.zero_extend(value) as i32),
            (Src::Reg(reg), true) => self.bit_field(is_signed, W32, scratch, reg, 0, width.bits() - 1),
            (Src::Mem(mem), _) if is_signed => self.load_signed(width, scratch, mem),
            (Src::Mem(mem), _) => self.mov(width, scratch, mem),
        }
        scratch.into()
    }

    #[inline]
    fn left_side(&mut self, width: Width, cond: Cond, lhs: Src) -> Reg {
        let lhs = self.comparable(width, cond, lhs, SECOND_SCRATCH);
        self.in_register(width.at_least_32(), lhs, SECOND_SCRATCH)
    }

    #[inline]
    fn compare(&mut self, width: Width, cond: Cond, lhs: Src, rhs: Src) {
        let (lhs, rhs) = (self.left_side(width, cond, lhs), self.comparable(width, cond, rhs, SCRATCH));
        self.sum_with(Sum::Subs, width, ZERO, lhs, rhs);
    }

    #[inline]
    pub(super) fn jump_if(&mut self, flag: impl Into<Flag>, label: Label) {
        let word = 0x5400_0000 | flag.into().0;
        self.branch_near(word, word ^ 1, label);
    }

    #[inline]
    pub fn branch(&mut self, width: Width, cond: Cond, lhs: impl Into<Src>, rhs: impl Into<Src>, label: Label) {
        let (lhs, rhs) = (lhs.into(), rhs.into());
        if let (Cond::Eq | Cond::Ne, Src::Imm(0)) = (cond, rhs) {
            const NOT: u32 = 1 << 24;
            let cbz = 0x3400_0000 | wide(width) | u32::from(self.left_side(width, cond, lhs).0);
            let word = if cond == Cond::Eq { cbz } else { cbz | NOT };
            return self.branch_near(word, word ^ NOT, label);
        }
        self.compare(width, cond, lhs, rhs);
        self.jump_if(cond, label);
    }

    pub fn branch_imm64(&mut self, cond: Cond, lhs: Reg, rhs: u64, label: Label) {
        if let Ok(small) = i32::try_from(rhs as i64) {
            return self.branch(W64, cond, lhs, small, label);
        }
        self.mov_imm64(SCRATCH, rhs);
        self.branch(W64, cond, lhs, SCRATCH, label);
    }

    pub fn branch_high_half(&mut self, cond: Cond, lhs: Reg, rhs: u32, label: Label) {
        self.bit_field(false, W64, SCRATCH, lhs, 32, 63);
        self.branch(W32, cond, SCRATCH, rhs as i32, label);
    }

    pub fn branch_test(&mut self, width: Width, cond: Cond, lhs: impl Into<Src>, mask: impl Into<Src>, label: Label) {
        debug_assert!(matches!(cond, Cond::Eq | Cond::Ne));
        let lhs = self.in_register(width, lhs.into(), SECOND_SCRATCH);
        match mask.into() {
            Src::Imm(mask) => self.logic_constant(Logic::Test, width, ZERO, lhs, width.zero_extend(mask)),
            mask => {
                let mask = self.comparable(width, cond, mask, SCRATCH);
                let mask = self.in_register(width, mask, SCRATCH);
                self.logic(Logic::Test, width, ZERO, lhs, mask);
            }
        }
        self.jump_if(cond, label);
    }

    pub fn set_if(&mut self, width: Width, cond: Cond, dst: Reg, lhs: impl Into<Src>, rhs: impl Into<Src>) {
        self.compare(width, cond, lhs.into(), rhs.into());
        self.emit(0x1a80_0400 | Flag::from(cond.invert()).0 << 12 | fields(dst.0, ZERO.0, ZERO.0)); // csinc
    }

    pub fn move_if(
        &mut self,
        width: Width,
        cond: Cond,
        lhs: impl Into<Src>,
        rhs: impl Into<Src>,
        dst: Reg,
        src: impl Into<Src>,
    ) {
        self.compare(width, cond, lhs.into(), rhs.into());
        let src = self.in_register(W64, src.into(), SCRATCH);
        self.emit(0x9a80_0000 | Flag::from(cond).0 << 12 | fields(dst.0, src.0, dst.0)); // csel
    }

    pub fn add32_checked(&mut self, dst: Reg, src: impl Into<Src>, overflow: Label) {
        self.sum_with(Sum::Adds, W32, dst, dst, src.into());
        self.jump_if(Flag::OVERFLOW, overflow);
    }

    pub fn sub32_checked(&mut self, dst: Reg, src: impl Into<Src>, overflow: Label) {
        self.sum_with(Sum::Subs, W32, dst, dst, src.into());
        self.jump_if(Flag::OVERFLOW, overflow);
    }

    pub fn mul32_checked(&mut self, dst: Reg, src: impl Into<Src>, overflow: Label) {
        let src = self.in_register(W32, src.into(), SCRATCH);
        self.emit(0x9b20_7c00 | fields(SCRATCH.0, dst.0, src.0)); // smull
        self.mov(W32, dst, SCRATCH);
        self.sum_extended(Sum::Subs, ZERO, SCRATCH, dst, Extend::Signed32, 0);
        self.jump_if(Cond::Ne, overflow);
    }

    pub fn count_down(&mut self, mem: Mem, amount: i32, negative: bool, label: Label) {
        let amount = self.small_or_in_register(W32, amount.into());
        self.update(W32, mem, |masm| masm.sum_with(Sum::Subs, W32, SECOND_SCRATCH, SECOND_SCRATCH, amount));
        self.jump_if(if negative { Flag::NEGATIVE } else { Flag::NOT_NEGATIVE }, label);
    }

    #[inline]
    fn refer_to_label(&mut self, word: u32, label: Label) {
        self.emit(word);
        self.label_uses.push((self.position() - 4, label));
    }

    #[inline]
    pub fn jump(&mut self, label: Label) {
        self.refer_to_label(B, label);
    }

    pub fn jump_reg(&mut self, target: Reg) {
        self.emit(0xd61f_0000 | fields(0, target.0, 0));
    }

    pub fn jump_mem(&mut self, target: Mem) {
        self.mov(W64, SCRATCH, target);
        self.jump_reg(SCRATCH);
    }

    pub fn jump_table(&mut self, index: Reg, targets: &[Label]) {
        const HEAD: u32 = 3;
        self.make_room(4 * (HEAD + targets.len() as u32));
        self.put(0x1000_0000 | HEAD << 5 | u32::from(SCRATCH.0)); // adr
        self.sum_extended(Sum::Add, SCRATCH, SCRATCH, index, Extend::Unsigned32, 2);
        self.jump_reg(SCRATCH);
        targets.iter().for_each(|&target| self.jump(target));
    }

    pub fn lea_label(&mut self, dst: Reg, label: Label) {
        self.refer_to_label(ADRP | u32::from(dst.0), label);
        self.put(0x9100_0000 | fields(dst.0, dst.0, 0)); // add
    }

    pub fn call(&mut self, label: Label) {
        self.refer_to_label(BL, label);
    }

    pub fn call_leaf(&mut self, label: Label) {
        self.push_pair(LINK, ZERO);
        self.call(label);
        self.pop_pair(LINK, ZERO);
    }

    pub fn call_reg(&mut self, target: Reg) {
        self.emit(0xd63f_0000 | fields(0, target.0, 0));
    }

    pub fn call_mem(&mut self, target: Mem) {
        self.mov(W64, SCRATCH, target);
        self.call_reg(SCRATCH);
    }

    #[inline]
    pub fn call_code(&mut self, target: CodeOffset) {
        self.emit(BL);
        self.code_uses.push((self.position() - 4, target));
    }

    pub fn ret(&mut self) {
        self.emit(0xd65f_03c0);
    }

    pub fn enter_frame(&mut self) {
        self.push_pair(LINK, FP);
        self.mov(W64, FP, SP);
    }

    pub fn leave_frame(&mut self) {
        self.mov(W64, SP, FP);
        self.pop_pair(LINK, FP);
    }

    pub fn push_pair(&mut self, first: Reg, second: Reg) {
        self.emit(0xa9bf_0000 | u32::from(first.0) << 10 | fields(second.0, SP.0, 0));
    }

    pub fn pop_pair(&mut self, first: Reg, second: Reg) {
        // One instruction may not load a register twice.
        let second = if first == second { ZERO } else { second };
        self.emit(0xa8c1_0000 | u32::from(first.0) << 10 | fields(second.0, SP.0, 0));
    }
}
