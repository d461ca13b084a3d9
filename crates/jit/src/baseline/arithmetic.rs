//! Arithmetic and ordering. Int32s are inline unless doubles have been seen; then the two change places.

use super::Compiler;
use super::operands::{Fact, Operand};
use crate::convention::*;
use crate::emit::Emit;
use crate::stubs::Stub;
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{self as asm, Cond, F0, F1, FReg, Label, Src, T0, T1, T2, T3};
use glowplug_bytecode::{Hint, Reg, Relation, Target};
use glowplug_vm::for_compilers::{Arithmetic, hint, tag};

impl Compiler<'_> {
    /// Increments, negation and `~`. Unlike a binary operator with an int32, these work on BigInts and never join.
    pub(super) fn unary(&mut self, operator: Arithmetic, dst: Reg, src: Reg, constant: i32, seen: Hint) {
        let join = self.numeric(operator, self.operand(src), Operand::Int(constant), seen, Stub::Operation, &[]);
        self.masm.bind(join);
        self.store(dst, Fact::None);
    }

    pub(super) fn binary(&mut self, operator: Arithmetic, dst: Reg, left: Operand, right: Operand, seen: Hint) {
        let (stub, inputs) = match (operator, left, right) {
            (Arithmetic::Add, Operand::Register(left), Operand::Register(right)) => {
                (self.stub_or_learn(Stub::Add, seen), [left, right])
            }
            _ => (Stub::Operation, [dst; 2]),
        };
        if stub == Stub::Add && seen.0 == hint::STRING {
            // Hints do not record int32s, so they may be common here too.
            let [done] = self.new_labels();
            let ints = self.out_of_line(move |compiler| {
                let join = compiler.numeric(operator, left, right, seen, Stub::Operation, &[]);
                compiler.masm.bind(join);
                compiler.masm.jump(done);
            });
            self.masm.branch_tag(Cond::BelowEq, slot(inputs[0]), tag::INT, ints);
            self.call_stub(stub, &inputs);
            self.masm.bind(done);
            return self.store(dst, Fact::None);
        }
        let stub = if seen.0 & hint::STRING == 0 && !self.request.is_last { Stub::Operation } else { stub };
        // With one operand that is no BigInt, a bitwise operator gives an int32 or throws.
        let is_int = |operand| !matches!(operand, Operand::Register(register) if self.facts.get(register) != Fact::Int);
        let gives_int = match (operator, right) {
            (Arithmetic::Shr, Operand::Int(count)) => count & 31 != 0,
            _ => is_bitwise(operator) && operator != Arithmetic::Shr && (is_int(left) || is_int(right)),
        };
        let join = self.numeric(operator, left, right, seen, stub, &inputs);
        self.masm.bind(join);
        self.store(dst, if gives_int { Fact::Int } else { Fact::None });
    }

    fn expects_doubles(&self, seen: Hint) -> bool {
        seen.0 & hint::DOUBLE != 0
    }

    /// Leaves the result in `T0`, at the label that it gives.
    fn numeric(
        &mut self,
        operator: Arithmetic,
        left: Operand,
        right: Operand,
        seen: Hint,
        stub: Stub,
        inputs: &[Reg],
    ) -> Label {
        let (slow, join) = self.slow(stub, inputs);
        let may_be_doubles = self.expects_doubles(seen) || self.request.is_last;
        if is_bitwise(operator) {
            self.bitwise(operator, left, right, may_be_doubles, slow);
        } else if operator == Arithmetic::Rem || !may_be_doubles {
            self.on_ints(operator, left, right, slow);
        } else if self.expects_doubles(seen) {
            let [operate] = self.new_labels();
            let mixed = self.out_of_line(move |compiler| {
                let [convert] = compiler.new_labels();
                compiler.on_ints(operator, left, right, convert);
                compiler.masm.jump(join);
                compiler.masm.bind(convert);
                compiler.load_numbers(left, right, slow);
                compiler.masm.jump(operate);
            });
            self.load_doubles(left, right, mixed);
            self.masm.bind(operate);
            self.on_doubles(operator);
        } else {
            let doubles = self.out_of_line(move |compiler| {
                compiler.load_numbers(left, right, slow);
                compiler.on_doubles(operator);
                compiler.masm.jump(join);
            });
            self.on_ints(operator, left, right, doubles);
        }
        join
    }

    /// Puts the left operand's low half in `T0`, and says where the right one's is.
    fn load_ints(&mut self, left: Operand, right: Operand, fail: Label) -> Src {
        self.require_int(left, fail);
        self.require_int(right, fail);
        let mut other = self.int_source(right);
        if other == T0.into() {
            self.masm.mov(W32, T1, T0);
            other = T1.into();
        }
        self.masm.mov(W32, T0, self.int_source(left));
        self.facts.forget_t0();
        other
    }

    fn on_ints(&mut self, operator: Arithmetic, left: Operand, right: Operand, inexact: Label) {
        let other = self.load_ints(left, right, inexact);
        match (operator, other) {
            (Arithmetic::Add, _) => self.masm.add32_checked(T0, other, inexact),
            (Arithmetic::Sub, _) => self.masm.sub32_checked(T0, other, inexact),
            (Arithmetic::Mul, Src::Imm(1..)) => self.masm.mul32_checked(T0, other, inexact),
            (Arithmetic::Mul, _) => {
                let [done] = self.new_labels();
                self.masm.mov(W32, T2, T0);
                self.masm.mul32_checked(T0, other, inexact);
                self.masm.branch(W32, Cond::Ne, T0, 0, done);
                self.masm.or(W32, T2, other);
                self.masm.branch(W32, Cond::Lt, T2, 0, inexact);
                self.masm.bind(done);
            }
            (Arithmetic::Div, _) => {
                self.masm.mov(W32, T1, other);
                self.masm.int32_to_f64(F0, T0);
                self.masm.int32_to_f64(F1, T1);
                self.masm.div_f64(F0, F1);
                self.masm.f64_to_int32_exact(T0, F0, inexact);
            }
            (_, Src::Imm(divisor @ 1..)) if divisor.count_ones() == 1 => {
                self.masm.branch(W32, Cond::Lt, T0, 0, inexact);
                self.masm.and(W32, T0, divisor - 1);
            }
            _ => {
                self.masm.mov(W32, T1, other);
                self.masm.branch(W32, Cond::Lt, T0, 0, inexact);
                self.masm.branch(W32, Cond::Le, T1, 0, inexact);
                self.masm.div_rem32(T2, T0, T0, T1);
            }
        }
        self.masm.box_int(T0);
    }

    fn load_constant_f64(&mut self, dst: FReg, value: i32) {
        self.masm.mov_imm64(T1, f64::from(value).to_bits());
        self.masm.bits_to_f64(dst, T1);
    }

    /// Loads `F0` and `F1`, failing unless the registers among the operands hold doubles.
    fn load_doubles(&mut self, left: Operand, right: Operand, fail: Label) {
        if let (Operand::Int(_), Operand::Int(_)) = (left, right) {
            self.masm.jump(fail);
        }
        for (operand, dst) in [(left, F0), (right, F1)] {
            match operand {
                Operand::Int(value) => self.load_constant_f64(dst, value),
                Operand::Register(register) => {
                    if self.facts.get(register) != Fact::Double {
                        self.masm.branch(W64, Cond::AboveEq, self.source(register), INT_TAG, fail);
                    }
                    if self.facts.is_in_t0(register) {
                        self.masm.bits_to_f64(dst, T0)
                    } else {
                        self.masm.load_f64(dst, slot(register))
                    }
                }
            }
        }
    }

    /// Loads `F0` and `F1` from numbers of either form.
    fn load_numbers(&mut self, left: Operand, right: Operand, fail: Label) {
        for (operand, dst) in [(left, F0), (right, F1)] {
            match operand {
                Operand::Int(value) => self.load_constant_f64(dst, value),
                Operand::Register(register) => {
                    let ([done], value) = (self.new_labels(), slot(register));
                    self.masm.load_f64(dst, value);
                    self.masm.branch_tag(Cond::Below, value, tag::INT, done);
                    self.masm.branch_tag(Cond::Ne, value, tag::INT, fail);
                    self.masm.int32_to_f64(dst, value);
                    self.masm.bind(done);
                }
            }
        }
    }

    fn on_doubles(&mut self, operator: Arithmetic) {
        match operator {
            Arithmetic::Add => self.masm.add_f64(F0, F1),
            Arithmetic::Sub => self.masm.sub_f64(F0, F1),
            Arithmetic::Mul => self.masm.mul_f64(F0, F1),
            _ => self.masm.div_f64(F0, F1),
        }
        self.masm.f64_to_bits(T0, F0);
    }

    fn bitwise(&mut self, operator: Arithmetic, left: Operand, right: Operand, may_be_doubles: bool, slow: Label) {
        let is_shift = matches!(operator, Arithmetic::Shl | Arithmetic::Sar | Arithmetic::Shr);
        let [operate] = self.new_labels();
        let truncate = |compiler: &mut Compiler, operand, dst: asm::Reg, slow| match operand {
            Operand::Int(value) => compiler.masm.mov(W32, dst, value),
            Operand::Register(register) => {
                compiler.load(T3, register);
                compiler.masm.number_to_int32(dst, T3, slow);
                compiler.masm.mov(W32, dst, dst);
            }
        };
        let not_ints = match may_be_doubles {
            true => self.out_of_line(move |compiler| {
                truncate(compiler, left, T0, slow);
                truncate(compiler, right, T1, slow);
                compiler.masm.jump(operate);
            }),
            false => slow,
        };
        let mut other = self.load_ints(left, right, not_ints);
        if let Src::Mem(_) = other
            && (may_be_doubles || is_shift)
        {
            self.masm.mov(W32, T1, other);
            other = T1.into();
        }
        self.masm.bind(operate);
        match operator {
            Arithmetic::BitOr if other == 0.into() => {}
            Arithmetic::BitAnd => self.masm.and(W32, T0, other),
            Arithmetic::BitOr => self.masm.or(W32, T0, other),
            Arithmetic::BitXor => self.masm.xor(W32, T0, other),
            Arithmetic::Shl => self.masm.shl(W32, T0, other),
            Arithmetic::Sar => self.masm.sar(W32, T0, other),
            _ => self.masm.shr(W32, T0, other),
        }
        let may_overflow = operator == Arithmetic::Shr && !matches!(other, Src::Imm(count) if count & 31 != 0);
        if may_overflow && may_be_doubles {
            return self.masm.box_uint32(T0);
        }
        if may_overflow {
            self.masm.branch(W32, Cond::Lt, T0, 0, slow);
        }
        self.masm.box_int(T0);
    }

    /// `ToNumber` and its kin, which leave a value alone unless `cond` holds of its tag.
    pub(super) fn convert(&mut self, dst: Reg, src: Reg, cond: Cond, boundary: u32) {
        let (slow, join) = self.slow(Stub::Operation, &[]);
        self.masm.branch_tag(cond, slot(src), boundary, slow);
        self.load(T0, src);
        self.masm.bind(join);
        self.store(dst, Fact::None);
    }

    pub(super) fn compare(&mut self, left: Operand, right: Operand, relation: Relation, target: Target, seen: Hint) {
        let taken = self.target(target);
        let (slow, next) = match (left, right) {
            (Operand::Register(left), Operand::Register(right)) if seen.0 & hint::STRING != 0 => {
                self.slow_branch(Stub::OrderStrings, &[left, right], true, taken)
            }
            _ => self.slow_branch(Stub::Operation, &[], true, taken),
        };
        let cond = match relation.0 & !Relation::UNORDERED.0 {
            asm::LESS => Cond::Lt,
            asm::GREATER => Cond::Gt,
            outcomes if outcomes & asm::LESS != 0 => Cond::Le,
            _ => Cond::Ge,
        };
        let not_ints = match self.expects_doubles(seen) || self.request.is_last {
            true => self.out_of_line(move |compiler| {
                compiler.load_numbers(left, right, slow);
                compiler.masm.branch_f64(relation.0, F0, F1, taken);
                compiler.masm.jump(next);
            }),
            false => slow,
        };
        self.require_int(left, not_ints);
        self.require_int(right, not_ints);
        let (mut left, right) = (self.int_source(left), self.int_source(right));
        if matches!((left, right), (Src::Imm(_), _) | (Src::Mem(_), Src::Mem(_))) {
            self.masm.mov(W32, T1, left);
            left = T1.into();
        }
        self.masm.branch(W32, cond, left, right, taken);
        self.masm.bind(next);
    }
}

fn is_bitwise(operator: Arithmetic) -> bool {
    use Arithmetic::*;
    matches!(operator, BitAnd | BitOr | BitXor | Shl | Sar | Shr)
}
