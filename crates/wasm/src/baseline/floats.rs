//! Floats. Singles are computed as doubles and rounded again, which gives the same results for all of these operations.

use super::Compiler;
use super::control::Test;
use super::stack::Item;
use crate::layout::Trap;
use crate::module::Type::{self, F32, F64, I32, I64};
use crate::operators::Truncation;
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Cond, EQUAL, F0, F1, FReg, GREATER, LESS, Masm, Reg, UNORDERED};
use wasmparser::Operator;

/// The bits of an integer that a double may be unable to hold.
const EXCESS_BITS: i32 = (1 << (u64::BITS - f64::MANTISSA_DIGITS)) - 1;

fn widen(masm: &mut Masm, type_: Type, to: FReg, bits: Reg) {
    if type_ == F32 { masm.single_bits_to_f64(to, bits) } else { masm.bits_to_f64(to, bits) }
}

/// From `F0`.
fn narrow(masm: &mut Masm, type_: Type, bits: Reg) {
    if type_ == F32 { masm.f64_to_single_bits(bits, F0) } else { masm.f64_to_bits(bits, F0) }
}

fn sign_bit(type_: Type) -> u64 {
    if type_.is_narrow() { 1 << 31 } else { 1 << 63 }
}

impl Compiler<'_> {
    /// Pops two floats into `F0` and `F1`, and gives the registers that have their bits.
    fn pop_floats(&mut self, type_: Type) -> (Reg, Reg) {
        let (right, left) = (self.pop_register(), self.pop_register());
        widen(self.masm, type_, F0, left);
        widen(self.masm, type_, F1, right);
        (left, right)
    }

    fn float_binary(&mut self, type_: Type, emit: fn(&mut Masm, FReg, FReg)) {
        let (left, right) = self.pop_floats(type_);
        emit(self.masm, F0, F1);
        narrow(self.masm, type_, left);
        self.free(right);
        self.push_register(left);
    }

    fn float_unary(&mut self, from: Type, to: Type, emit: fn(&mut Masm, FReg, FReg)) {
        self.unary(|masm, value| {
            widen(masm, from, F0, value);
            emit(masm, F0, F0);
            narrow(masm, to, value);
        });
    }

    fn compare_floats(&mut self, type_: Type, outcomes: u8) {
        let (left, right) = self.pop_floats(type_);
        self.free(left);
        self.free(right);
        self.test = Some(Test::Floats(outcomes));
    }

    /// The left operand is chosen if comparing gives `wanted`.
    fn extreme(&mut self, type_: Type, wanted: u8) {
        let ((left, right), [equal, unordered, done]) = (self.pop_floats(type_), [(); 3].map(|()| self.masm.label()));
        self.masm.branch_f64(wanted, F0, F1, done);
        self.masm.branch_f64(EQUAL, F0, F1, equal);
        self.masm.branch_f64(UNORDERED, F0, F1, unordered);
        self.masm.mov(W64, left, right);
        self.masm.jump(done);
        self.masm.bind(unordered);
        self.masm.add_f64(F0, F1);
        narrow(self.masm, type_, left);
        self.masm.jump(done);
        // They may be zeros with different signs.
        self.masm.bind(equal);
        if wanted == LESS {
            self.masm.or(W64, left, right)
        } else {
            self.masm.and(W64, left, right)
        }
        self.masm.bind(done);
        self.free(right);
        self.push_register(left);
    }

    /// Runs an instruction on integers, with the value at the top and a constant.
    fn with_mask(&mut self, operator: Operator, mask: u64) {
        self.push(Item::Constant(mask));
        self.integer(&operator);
    }

    fn copy_sign(&mut self, type_: Type) {
        self.with_mask(Operator::I64And, sign_bit(type_));
        let sign = self.pop_register();
        self.with_mask(Operator::I64And, sign_bit(type_) - 1);
        self.push_register(sign);
        self.integer(&Operator::I64Or);
    }

    fn convert(&mut self, from: Type, is_signed: bool, to: Type) {
        let (value, scratch) = (self.pop_register(), self.allocate());
        let masm = &mut *self.masm;
        let [is_exact, is_small, done] = [(); 3].map(|()| masm.label());
        if (from, to) == (I64, F32) {
            // Rounding twice could be wrong. So the bits that a double would lose are first folded into the one above them.
            masm.mov(W64, scratch, value);
            masm.sar(W64, scratch, f64::MANTISSA_DIGITS as i32);
            masm.add(W64, scratch, i32::from(is_signed));
            masm.branch(W64, Cond::BelowEq, scratch, i32::from(is_signed), is_exact);
            masm.branch_test(W32, Cond::Eq, value, EXCESS_BITS, is_exact);
            masm.and(W64, value, !EXCESS_BITS);
            masm.or(W64, value, EXCESS_BITS + 1);
            masm.bind(is_exact);
        }
        if (from, is_signed) == (I64, false) {
            // One that looks negative is halved, keeping its lowest bit for the rounding.
            masm.branch(W64, Cond::Ge, value, 0, is_small);
            masm.mov(W64, scratch, value);
            masm.and(W32, scratch, 1);
            masm.shr(W64, value, 1);
            masm.or(W64, value, scratch);
            masm.int64_to_f64(F0, value);
            masm.add_f64(F0, F0);
            masm.jump(done);
            masm.bind(is_small);
        }
        if (from, is_signed) == (I32, true) {
            masm.int32_to_f64(F0, value)
        } else {
            masm.int64_to_f64(F0, value)
        }
        masm.bind(done);
        narrow(masm, to, value);
        self.free(scratch);
        self.push_register(value);
    }

    pub(super) fn truncate_float(&mut self, truncation: Truncation) {
        let (Truncation { from, to, is_signed, saturates }, (below, above)) = (truncation, truncation.bounds());
        let (value, [is_small, done]) = (self.pop_register(), [(); 2].map(|()| self.masm.label()));
        let trap = (!saturates).then(|| self.trap(Trap::FloatUnrepresentable));
        let masm = &mut *self.masm;
        let least = if is_signed { sign_bit(to) } else { 0 };
        let greatest = least.wrapping_sub(1) & (sign_bit(to) | (sign_bit(to) - 1));
        widen(masm, from, F0, value);
        for (outcomes, bound, result) in
            [(UNORDERED, below, 0), (LESS | EQUAL, below, least), (GREATER | EQUAL, above, greatest)]
        {
            masm.load_imm_f64(F1, bound.to_bits());
            if saturates {
                masm.mov_imm64(value, result);
            }
            masm.branch_f64(outcomes, F0, F1, trap.unwrap_or(done));
        }
        if (to, is_signed) == (I64, false) {
            // Taking 2^64 from one that is too large to be signed is exact, and gives the same bits.
            masm.load_imm_f64(F1, (above / 2.0).to_bits());
            masm.branch_f64(LESS, F0, F1, is_small);
            masm.load_imm_f64(F1, above.to_bits());
            masm.sub_f64(F0, F1);
            masm.bind(is_small);
        }
        // It fails only for -2^63, and has then given that all the same.
        masm.truncate_f64_to_int64(value, F0, done);
        masm.mov(if to == I32 { W32 } else { W64 }, value, value);
        masm.bind(done);
        self.push_register(value);
    }

    /// False if the instruction is of another group.
    pub(super) fn float(&mut self, operator: &Operator) -> bool {
        use Operator::*;
        let is_single = matches!(
            operator,
            F32Add
                | F32Sub
                | F32Mul
                | F32Div
                | F32Min
                | F32Max
                | F32Sqrt
                | F32Ceil
                | F32Floor
                | F32Trunc
                | F32Nearest
                | F32Abs
                | F32Neg
                | F32Copysign
                | F32Eq
                | F32Ne
                | F32Lt
                | F32Le
                | F32Gt
                | F32Ge
                | F32ConvertI32S
                | F32ConvertI32U
                | F32ConvertI64S
                | F32ConvertI64U
        );
        let type_ = if is_single { F32 } else { F64 };
        match operator {
            F32Add | F64Add => self.float_binary(type_, Masm::add_f64),
            F32Sub | F64Sub => self.float_binary(type_, Masm::sub_f64),
            F32Mul | F64Mul => self.float_binary(type_, Masm::mul_f64),
            F32Div | F64Div => self.float_binary(type_, Masm::div_f64),
            F32Min | F64Min => self.extreme(type_, LESS),
            F32Max | F64Max => self.extreme(type_, GREATER),
            F32Sqrt | F64Sqrt => self.float_unary(type_, type_, Masm::sqrt_f64),
            F32Ceil | F64Ceil => self.float_unary(type_, type_, Masm::ceil_f64),
            F32Floor | F64Floor => self.float_unary(type_, type_, Masm::floor_f64),
            F32Trunc | F64Trunc => self.float_unary(type_, type_, Masm::trunc_f64),
            F32Nearest | F64Nearest => self.float_unary(type_, type_, Masm::nearest_f64),
            F32DemoteF64 => self.float_unary(F64, F32, Masm::move_f64),
            F64PromoteF32 => self.float_unary(F32, F64, Masm::move_f64),
            F32Abs | F64Abs => self.with_mask(I64And, sign_bit(type_) - 1),
            F32Neg | F64Neg => self.with_mask(I64Xor, sign_bit(type_)),
            F32Copysign | F64Copysign => self.copy_sign(type_),
            F32Eq | F64Eq => self.compare_floats(type_, EQUAL),
            F32Ne | F64Ne => self.compare_floats(type_, LESS | GREATER | UNORDERED),
            F32Lt | F64Lt => self.compare_floats(type_, LESS),
            F32Le | F64Le => self.compare_floats(type_, LESS | EQUAL),
            F32Gt | F64Gt => self.compare_floats(type_, GREATER),
            F32Ge | F64Ge => self.compare_floats(type_, GREATER | EQUAL),
            F32ConvertI32S | F64ConvertI32S => self.convert(I32, true, type_),
            F32ConvertI32U | F64ConvertI32U => self.convert(I32, false, type_),
            F32ConvertI64S | F64ConvertI64S => self.convert(I64, true, type_),
            F32ConvertI64U | F64ConvertI64U => self.convert(I64, false, type_),
            _ => return false,
        }
        true
    }
}
