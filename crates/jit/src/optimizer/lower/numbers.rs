//! Constants, conversions and arithmetic. `F0` to `F2` are free for any node to use.

use super::registers::{Place, embedded};
use super::{Emitter, Operands};
use crate::convention::*;
use crate::emit::{Emit, round_half_up};
use crate::optimizer::ir::{Math, Node, Op, Rep};
use glowplug_asm::Cond::{Above, AboveEq, Ge, Le, Lt, Ne};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{ARG, EQUAL, F0, F1, FLOAT_ARG, FReg, GREATER, LESS, Label, Reg, Src, UNORDERED, Width};
use glowplug_vm::for_compilers::{Arithmetic, Assist, Service, tag};

impl Emitter<'_> {
    /// Whether a double is so seldom whole that finding out would cost more than an int32 could save.
    fn is_seldom_whole(&self, number: Node) -> bool {
        let is_product = |node: Node| matches!(self.graph[node].op, Op::Real(Arithmetic::Mul | Arithmetic::Div));
        match self.graph[number].op {
            Op::Real(Arithmetic::Add | Arithmetic::Sub) => self.graph[number].inputs.iter().copied().any(is_product),
            Op::Math(Math::Sqrt) | Op::Random => true,
            _ => is_product(number),
        }
    }

    fn box_float(&mut self, dst: Reg, number: FReg, tries_int32: bool, next: Label) {
        if tries_int32 {
            let [inexact] = self.new_labels();
            self.masm.f64_to_int32_exact(dst, number, inexact);
            self.masm.box_int(dst);
            self.masm.jump(next);
            self.masm.bind(inexact);
        }
        self.masm.f64_to_bits(dst, number);
        // A NaN from a typed array could look like any value.
        let not_a_number = self.out_of_line(move |emitter| {
            emitter.masm.mov_imm64(dst, f64::NAN.to_bits());
            emitter.masm.jump(next);
        });
        self.masm.branch_f64(UNORDERED, number, number, not_a_number);
    }

    fn unbox_int32(&mut self, dst: Reg, value: Place, exit: Label, next: Label) {
        let other = self.out_of_line(move |emitter| {
            emitter.branch_tag(Above, value, tag::INT, exit);
            emitter.masm.mov(W64, dst, value.src());
            emitter.masm.bits_to_f64(F0, dst);
            emitter.masm.f64_to_int32_exact(dst, F0, exit);
            emitter.masm.jump(next);
        });
        self.branch_tag(Ne, value, tag::INT, other);
        self.masm.mov(W32, dst, value.src());
    }

    /// Jumps to `fail` unless the value is a number.
    pub(super) fn unbox_float(&mut self, dst: FReg, value: Reg, fail: Label) {
        let [done] = self.new_labels();
        let not_double = self.out_of_line(move |emitter| {
            emitter.masm.branch_high_half(Ne, value, tag::INT, fail);
            emitter.masm.int32_to_f64(dst, value);
            emitter.masm.jump(done);
        });
        self.masm.branch(W64, AboveEq, value, INT_TAG, not_double);
        self.masm.bits_to_f64(dst, value);
        self.masm.bind(done);
    }

    fn truncate_float(&mut self, dst: Reg, number: FReg, shift: Reg, next: Label) {
        // The number is not finite, or its lowest bit stands for 2^11 at least.
        let huge = self.out_of_line(move |emitter| {
            let ([zero], masm) = (emitter.new_labels(), &mut emitter.masm);
            masm.f64_to_bits(dst, number);
            masm.mov(W64, shift, dst);
            masm.shr(W64, shift, 52);
            masm.and(W32, shift, 0x7ff);
            masm.sub(W32, shift, 1075);
            masm.branch(W32, Above, shift, 31, zero);
            masm.shl(W32, dst, shift);
            masm.f64_to_bits(shift, number);
            masm.branch(W64, Ge, shift, 0, next);
            masm.neg(W32, dst);
            masm.jump(next);
            masm.bind(zero);
            masm.mov(W32, dst, 0);
            masm.jump(next);
        });
        self.masm.truncate_f64_to_int64(dst, number, huge);
        self.masm.mov(W32, dst, dst);
    }

    fn truncate_value(&mut self, operands: &Operands, next: Label) {
        let (dst, value, scratch, exit) = (operands.dst(), operands.reg(0), operands.temporaries[0], operands.exit);
        let other = self.out_of_line(move |emitter| {
            let [not_double] = emitter.new_labels();
            emitter.masm.branch(W64, AboveEq, value, INT_TAG, not_double);
            emitter.masm.bits_to_f64(F0, value);
            emitter.truncate_float(dst, F0, scratch, next);
            emitter.masm.jump(next);
            emitter.masm.bind(not_double);
            emitter.masm.branch_high_half(Ne, value, tag::CONSTANT, exit);
            emitter.masm.set_if(W64, glowplug_asm::Cond::Eq, dst, value, TRUE);
            emitter.masm.jump(next);
        });
        self.masm.branch_high_half(Ne, value, tag::INT, other);
        self.masm.mov(W32, dst, value);
    }

    fn checked(&mut self, operator: Arithmetic, operands: &Operands, next: Label) {
        let (dst, left, right, exit) = (operands.dst(), operands.reg(0), operands.inputs[1].src(), operands.exit);
        match (operator, right) {
            (Arithmetic::Add, _) => self.masm.add32_checked(dst, right, exit),
            (Arithmetic::Sub, _) => self.masm.sub32_checked(dst, right, exit),
            (Arithmetic::Mul, _) => {
                self.masm.mov(W32, dst, left);
                self.masm.mul32_checked(dst, right, exit);
                if !matches!(right, Src::Imm(1..)) {
                    let zero = self.out_of_line(move |emitter| {
                        emitter.masm.mov(W32, dst, left);
                        emitter.masm.or(W32, dst, right);
                        emitter.masm.branch(W32, Lt, dst, 0, exit);
                        emitter.masm.mov(W32, dst, 0);
                        emitter.masm.jump(next);
                    });
                    self.masm.branch(W32, glowplug_asm::Cond::Eq, dst, 0, zero);
                }
            }
            (Arithmetic::Div, _) => {
                self.masm.int32_to_f64(F0, left);
                self.masm.int32_to_f64(F1, right);
                self.masm.div_f64(F0, F1);
                self.masm.f64_to_int32_exact(dst, F0, exit);
            }
            (_, Src::Imm(divisor @ 1..)) if divisor.count_ones() == 1 => {
                self.masm.branch(W32, Lt, left, 0, exit);
                self.masm.mov(W32, dst, left);
                self.masm.and(W32, dst, divisor - 1);
            }
            _ => {
                self.masm.mov(W32, dst, right);
                self.masm.branch(W32, Lt, left, 0, exit);
                self.masm.branch(W32, Le, dst, 0, exit);
                self.masm.div_rem32(operands.temporaries[0], dst, left, dst);
            }
        }
    }

    fn wrapping(&mut self, width: Width, operator: Arithmetic, dst: Reg, right: Src) {
        match operator {
            Arithmetic::Add => self.masm.add(width, dst, right),
            Arithmetic::Sub => self.masm.sub(width, dst, right),
            Arithmetic::Mul => self.masm.mul(width, dst, right),
            Arithmetic::BitAnd => self.masm.and(width, dst, right),
            Arithmetic::BitOr => self.masm.or(width, dst, right),
            Arithmetic::BitXor => self.masm.xor(width, dst, right),
            Arithmetic::Shl => self.masm.shl(width, dst, right),
            Arithmetic::Sar => self.masm.sar(width, dst, right),
            _ => self.masm.shr(width, dst, right),
        }
    }

    /// The service takes the inputs, after any integer.
    fn call_on_doubles(&mut self, target: Service, integer: Option<u32>, operands: &Operands) {
        FLOAT_ARG.into_iter().zip(&operands.inputs).for_each(|(to, &from)| self.masm.move_f64(to, from.float()));
        self.masm.mov(W64, ARG[0], VM);
        if let Some(integer) = integer {
            self.masm.mov(W32, ARG[1], integer as i32);
        }
        self.masm.call_mem(service(target));
        self.masm.move_f64(operands.float_dst(), FLOAT_ARG[0]);
    }

    fn remainder(&mut self, operands: &Operands, next: Label) {
        let (dst, [left, right], inputs) =
            (operands.float_dst(), [0, 1].map(|index| operands.temporaries[index]), operands.inputs.clone());
        let in_full = self.out_of_line(move |emitter| {
            let result = emitter.assist(Assist::Remainder, &inputs);
            emitter.masm.load_f64(dst, result);
            emitter.masm.jump(next);
        });
        let floats = [0, 1].map(|index| operands.float(index));
        // Hashes and random generators divide whole numbers that have outgrown an int32.
        let large = self.out_of_line(move |emitter| {
            for (whole, float) in [left, right].into_iter().zip(floats) {
                emitter.masm.truncate_f64_to_int64(whole, float, in_full);
                emitter.masm.branch(W64, Le, whole, 0, in_full);
                emitter.masm.int64_to_f64(F0, whole);
                emitter.masm.branch_f64(LESS | GREATER, F0, float, in_full);
            }
            emitter.masm.divide(W64, false, true, left, right);
            emitter.masm.int64_to_f64(dst, left);
            emitter.masm.jump(next);
        });
        self.masm.f64_to_int32_exact(left, floats[0], large);
        self.masm.f64_to_int32_exact(right, floats[1], large);
        self.masm.branch(W32, Lt, left, 0, in_full);
        self.masm.branch(W32, Le, right, 0, in_full);
        self.masm.div_rem32(left, right, left, right);
        self.masm.int32_to_f64(dst, right);
    }

    fn extreme(&mut self, wins: u8, operands: &Operands, next: Label) {
        let (dst, left, right, [equal, unordered]) =
            (operands.float_dst(), operands.float(0), operands.float(1), self.new_labels());
        let ([first, second], masm) = ([0, 1].map(|index| operands.temporaries[index]), &mut self.masm);
        masm.move_f64(dst, left);
        masm.branch_f64(wins, left, right, next);
        masm.branch_f64(UNORDERED, left, right, unordered);
        masm.branch_f64(EQUAL, left, right, equal);
        masm.move_f64(dst, right);
        masm.jump(next);
        masm.bind(unordered);
        masm.add_f64(dst, right);
        masm.jump(next);
        // Only zeros can be equal and differ, and they differ in their signs.
        masm.bind(equal);
        masm.f64_to_bits(first, left);
        masm.f64_to_bits(second, right);
        if wins == LESS {
            masm.or(W64, first, second)
        } else {
            masm.and(W64, first, second)
        }
        masm.bits_to_f64(dst, first);
    }

    fn math(&mut self, function: Math, operands: &Operands, next: Label) {
        let (dst, src) = (operands.float_dst(), operands.float(0));
        match function {
            Math::Abs => self.masm.abs_f64(dst, src),
            Math::Floor => self.masm.floor_f64(dst, src),
            Math::Ceil => self.masm.ceil_f64(dst, src),
            Math::Trunc => self.masm.trunc_f64(dst, src),
            Math::Round => round_half_up(&mut self.masm, dst, src),
            Math::Sqrt => self.masm.sqrt_f64(dst, src),
            Math::Min => self.extreme(LESS, operands, next),
            Math::Max => self.extreme(GREATER, operands, next),
        }
    }

    /// Says whether the node was one of these. `next` is bound just after it.
    pub(super) fn number_operation(&mut self, node: Node, operands: &Operands, next: Label) -> bool {
        let (data, exit) = (&self.graph[node], operands.exit);
        match (data.op, data.inputs.first().map_or(Rep::None, |&input| self.graph.rep(input))) {
            (Op::Float(bits), _) => self.masm.load_imm_f64(operands.float_dst(), bits),
            (op @ (Op::Constant(_) | Op::Int(_) | Op::Long(_) | Op::Offset(_)), _) => {
                self.copy(embedded(op), Place::Reg(operands.dst()))
            }
            (Op::Box, Rep::Int32) => self.masm.box_int(operands.dst()),
            (Op::Box, _) => {
                self.box_float(operands.dst(), operands.float(0), !self.is_seldom_whole(data.inputs[0]), next)
            }
            (Op::ToInt32, Rep::Tagged) => self.unbox_int32(operands.dst(), operands.inputs[0], exit, next),
            (Op::ToInt32, Rep::Float64) => self.masm.f64_to_int32_exact(operands.dst(), operands.float(0), exit),
            (Op::ToFloat, Rep::Tagged) => self.unbox_float(operands.float_dst(), operands.reg(0), exit),
            (Op::ToFloat, Rep::Int32) => self.masm.int32_to_f64(operands.float_dst(), operands.reg(0)),
            (Op::ToFloat, _) => self.masm.move_f64(operands.float_dst(), operands.float(0)),
            (Op::Truncate, Rep::Tagged) => self.truncate_value(operands, next),
            (Op::Truncate, Rep::Float64) => {
                self.truncate_float(operands.dst(), operands.float(0), operands.temporaries[0], next)
            }
            (Op::Payload | Op::ToInt32 | Op::Truncate, _) => {
                self.masm.mov(W32, operands.dst(), operands.inputs[0].src())
            }
            (Op::UnsignedToFloat, _) => self.masm.int64_to_f64(operands.float_dst(), operands.reg(0)),
            (Op::Checked(operator), _) => self.checked(operator, operands, next),
            (Op::Wrapping(operator), _) => self.wrapping(W32, operator, operands.dst(), operands.inputs[1].src()),
            (Op::OnWords(operator), _) => self.wrapping(W64, operator, operands.dst(), operands.inputs[1].src()),
            (Op::Widen, _) => self.masm.sign_extend32(operands.dst(), operands.reg(0)),
            (Op::Real(Arithmetic::Add), _) => self.masm.add_f64(operands.float_dst(), operands.float(1)),
            (Op::Real(Arithmetic::Sub), _) => self.masm.sub_f64(operands.float_dst(), operands.float(1)),
            (Op::Real(Arithmetic::Mul), _) => self.masm.mul_f64(operands.float_dst(), operands.float(1)),
            (Op::Real(Arithmetic::Div), _) => self.masm.div_f64(operands.float_dst(), operands.float(1)),
            (Op::Real(Arithmetic::Pow), _) => self.call_on_doubles(Service::Power, None, operands),
            (Op::OfNumber(native), _) => self.call_on_doubles(Service::OfNumber, Some(native), operands),
            (Op::Random, _) => self.call_on_doubles(Service::Random, None, operands),
            (Op::Real(_), _) => self.remainder(operands, next),
            (Op::Math(function), _) => self.math(function, operands, next),
            (Op::Pick(cond), _) => {
                self.masm.mov(W32, operands.dst(), operands.reg(1));
                self.masm.move_if(W32, cond, operands.reg(0), operands.reg(1), operands.dst(), operands.reg(0));
            }
            (Op::LeadingZeros, _) => self.masm.count_leading_zeros32(operands.dst(), operands.reg(0)),
            _ => return false,
        }
        true
    }
}
