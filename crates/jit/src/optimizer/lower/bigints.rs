//! BigInts, and the words that stand for them modulo 2^64.

use super::{Emitter, Operands};
use crate::convention::*;
use crate::emit::Emit;
use crate::stubs::Stub;
use glowplug_asm::Cond::{Eq, Ge, Ne};
use glowplug_asm::Width::{W16, W32, W64};
use glowplug_asm::{Label, Reg};
use glowplug_vm::for_compilers::cell::header;
use glowplug_vm::for_compilers::{Arithmetic, Assist, BigInt, Kind, field, tag};

const FIRST_LIMB: u32 = item(0);

impl Emitter<'_> {
    pub(super) fn bigint_arithmetic(&mut self, operator: Arithmetic, operands: &Operands) {
        let result = self.assist_through(Stub::Assist, [Assist::BigInt as u8, operator as u8], &operands.inputs);
        self.masm.branch(W64, Eq, result, UNDEFINED, operands.exit);
        self.masm.mov(W64, operands.dst(), result);
    }

    pub(super) fn low_word(&mut self, dst: Reg, bigint: Reg, next: Label) {
        let [negative] = self.new_labels();
        self.masm.mov(W32, dst, bigint);
        self.masm.branch_flags(Ne, dst, BigInt::NEGATIVE, negative);
        self.masm.mov(W32, dst, at(dst, field!(BigInt.limb_count)));
        self.masm.branch(W32, Eq, dst, 0, next);
        self.masm.mov(W32, dst, bigint);
        self.masm.mov(W64, dst, at(dst, FIRST_LIMB));
        self.masm.jump(next);
        self.masm.bind(negative);
        self.masm.mov(W64, dst, at(dst, FIRST_LIMB));
        self.masm.neg(W64, dst);
    }

    pub(super) fn bigint_of_word(&mut self, is_signed: bool, operands: &Operands) {
        let (dst, word, scratch, [done]) =
            (operands.dst(), operands.reg(0), operands.temporaries[0], self.new_labels());
        self.allocate_cell(dst, item(1), header(0, Kind::BigInt, 0), scratch);
        self.masm.set_if(W64, Ne, scratch, word, 0);
        self.masm.store(W32, at(dst, field!(BigInt.limb_count)), scratch);
        self.masm.store(W64, at(dst, FIRST_LIMB), word);
        if is_signed {
            self.masm.branch(W64, Ge, word, 0, done);
            self.masm.mov(W64, scratch, word);
            self.masm.neg(W64, scratch);
            self.masm.store(W64, at(dst, FIRST_LIMB), scratch);
            self.masm.store(W16, flags_of(dst), i32::from(BigInt::NEGATIVE));
        }
        self.masm.bind(done);
        self.masm.set_high_half(dst, tag::BIGINT);
    }
}
