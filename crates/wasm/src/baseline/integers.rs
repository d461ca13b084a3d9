//! Arithmetic and comparisons of integers.

use super::Compiler;
use super::control::Test;
use super::stack::Item;
use crate::layout::{Service, Trap};
use glowplug_asm::Width::{self, W32, W64};
use glowplug_asm::{Cond, Masm, Reg, Src};
use glowplug_vm::for_builtins::Value;
use wasmparser::Operator;

impl Compiler<'_> {
    #[inline]
    fn binary(&mut self, width: Width, emit: impl FnOnce(&mut Masm, Width, Reg, Src)) {
        let (right, left) = (self.pop_source(width), self.pop_register());
        emit(self.masm, width, left, right);
        self.release_source(right);
        self.push_register(left);
    }

    #[inline]
    pub(super) fn unary(&mut self, emit: impl FnOnce(&mut Masm, Reg)) {
        let value = self.pop_register();
        emit(self.masm, value);
        self.push_register(value);
    }

    fn compare(&mut self, width: Width, condition: Cond) {
        let right = self.pop_source(width);
        let left = if matches!(right, Src::Mem(_)) { self.pop_register().into() } else { self.pop_comparable() };
        self.test = Some(Test::Integers(width, condition, left, right));
    }

    fn compare_with(&mut self, constant: u64) {
        self.push(Item::Constant(constant));
        self.compare(W64, Cond::Eq);
    }

    fn rotate_left(&mut self, width: Width) {
        let (count, value) = (self.pop_source(W32), self.pop_register());
        let count = match count {
            Src::Imm(count) => Src::Imm(count.wrapping_neg()),
            Src::Reg(register) => register.into(),
            Src::Mem(place) => self.in_register(super::stack::Operand::Memory(place)).into(),
        };
        if let Src::Reg(register) = count {
            self.masm.neg(W32, register);
        }
        self.masm.rotate_right(width, value, count);
        self.release_source(count);
        self.push_register(value);
    }

    fn divide(&mut self, width: Width, is_signed: bool, gives_remainder: bool) {
        let (divisor, value, done) = (self.pop_register(), self.pop_register(), self.masm.label());
        let by_zero = self.trap(if gives_remainder { Trap::RemainderByZero } else { Trap::DivideByZero });
        self.masm.branch(width, Cond::Eq, divisor, 0, by_zero);
        if is_signed {
            let usual = self.masm.label();
            self.masm.branch(width, Cond::Ne, divisor, -1, usual);
            if gives_remainder {
                self.masm.mov(W32, value, 0);
            } else {
                let too_large = self.trap(Trap::DivideUnrepresentable);
                self.masm.mov_imm64(divisor, if width == W32 { 1 << 31 } else { 1 << 63 });
                self.masm.branch(width, Cond::Eq, value, divisor, too_large);
                self.masm.neg(width, value);
            }
            self.masm.jump(done);
            self.masm.bind(usual);
        }
        self.masm.divide(width, is_signed, gives_remainder, value, divisor);
        self.masm.bind(done);
        self.free(divisor);
        self.push_register(value);
    }

    fn count_trailing_zeros(&mut self, bits: i32) {
        self.unary(|masm, value| {
            let (zero, done) = (masm.label(), masm.label());
            masm.branch(W64, Cond::Eq, value, 0, zero);
            masm.count_trailing_zeros64(value, value);
            masm.jump(done);
            masm.bind(zero);
            masm.mov(W32, value, bits);
            masm.bind(done);
        });
    }

    /// Extends the sign of the lowest `bits`.
    fn extend(&mut self, width: Width, bits: i32) {
        self.unary(|masm, value| {
            // A count is taken modulo the width.
            masm.shl(width, value, -bits);
            masm.sar(width, value, -bits);
        });
    }

    /// False if the instruction is of another group.
    #[inline(always)]
    pub(super) fn integer(&mut self, operator: &Operator) -> bool {
        use Operator::*;
        match operator {
            I32Add => self.binary(W32, Masm::add),
            I64Add => self.binary(W64, Masm::add),
            I32Sub => self.binary(W32, Masm::sub),
            I64Sub => self.binary(W64, Masm::sub),
            I32Mul => self.binary(W32, Masm::mul),
            I64Mul => self.binary(W64, Masm::mul),
            I32And => self.binary(W32, Masm::and),
            I64And => self.binary(W64, Masm::and),
            I32Or => self.binary(W32, Masm::or),
            I64Or => self.binary(W64, Masm::or),
            I32Xor => self.binary(W32, Masm::xor),
            I64Xor => self.binary(W64, Masm::xor),
            I32Shl => self.binary(W32, Masm::shl),
            I64Shl => self.binary(W64, Masm::shl),
            I32ShrS => self.binary(W32, Masm::sar),
            I64ShrS => self.binary(W64, Masm::sar),
            I32ShrU => self.binary(W32, Masm::shr),
            I64ShrU => self.binary(W64, Masm::shr),
            I32Rotr => self.binary(W32, Masm::rotate_right),
            I64Rotr => self.binary(W64, Masm::rotate_right),
            I32Rotl => self.rotate_left(W32),
            I64Rotl => self.rotate_left(W64),
            I32DivS => self.divide(W32, true, false),
            I64DivS => self.divide(W64, true, false),
            I32DivU => self.divide(W32, false, false),
            I64DivU => self.divide(W64, false, false),
            I32RemS => self.divide(W32, true, true),
            I64RemS => self.divide(W64, true, true),
            I32RemU => self.divide(W32, false, true),
            I64RemU => self.divide(W64, false, true),
            I32Clz => self.unary(|masm, value| masm.count_leading_zeros32(value, value)),
            I64Clz => self.unary(|masm, value| masm.count_leading_zeros64(value, value)),
            I32Ctz => self.count_trailing_zeros(32),
            I64Ctz => self.count_trailing_zeros(64),
            I32Popcnt | I64Popcnt => self.serve(Service::Popcnt.into(), 1, true),
            I32WrapI64 => self.unary(|masm, value| masm.mov(W32, value, value)),
            I64ExtendI32S | I64Extend32S => self.unary(|masm, value| masm.sign_extend32(value, value)),
            I32Extend8S => self.extend(W32, 8),
            I64Extend8S => self.extend(W64, 8),
            I32Extend16S => self.extend(W32, 16),
            I64Extend16S => self.extend(W64, 16),
            // These leave the bits as they are.
            I64ExtendI32U | I32ReinterpretF32 | I64ReinterpretF64 | F32ReinterpretI32 | F64ReinterpretI64 => {}
            I32Eqz => self.test = Some(self.take_test().inverted()),
            I64Eqz => self.compare_with(0),
            RefIsNull => self.compare_with(Value::NULL.bits()),
            I32Eq => self.compare(W32, Cond::Eq),
            I64Eq => self.compare(W64, Cond::Eq),
            I32Ne => self.compare(W32, Cond::Ne),
            I64Ne => self.compare(W64, Cond::Ne),
            I32LtS => self.compare(W32, Cond::Lt),
            I64LtS => self.compare(W64, Cond::Lt),
            I32LeS => self.compare(W32, Cond::Le),
            I64LeS => self.compare(W64, Cond::Le),
            I32GtS => self.compare(W32, Cond::Gt),
            I64GtS => self.compare(W64, Cond::Gt),
            I32GeS => self.compare(W32, Cond::Ge),
            I64GeS => self.compare(W64, Cond::Ge),
            I32LtU => self.compare(W32, Cond::Below),
            I64LtU => self.compare(W64, Cond::Below),
            I32LeU => self.compare(W32, Cond::BelowEq),
            I64LeU => self.compare(W64, Cond::BelowEq),
            I32GtU => self.compare(W32, Cond::Above),
            I64GtU => self.compare(W64, Cond::Above),
            I32GeU => self.compare(W32, Cond::AboveEq),
            I64GeU => self.compare(W64, Cond::AboveEq),
            _ => return false,
        }
        true
    }
}
