//! Arithmetic, ordering and conversions.

use super::Builder;
use super::frames::Effects;
use crate::optimizer::ir::{Node, Op, Rep, Test, Type};
use crate::stubs::Stub;
use glowplug_asm::{self as asm, Cond};
use glowplug_bytecode::{Hint, Reg, Relation};
use glowplug_vm::for_compilers::{Arithmetic, Value, hint, name};

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Reg),
    /// It is part of the instruction.
    Immediate(i32),
}

fn is_bitwise(operator: Arithmetic) -> bool {
    use Arithmetic::*;
    matches!(operator, BitAnd | BitOr | BitXor | Shl | Sar | Shr)
}

impl Builder<'_> {
    fn operand(&mut self, operand: Operand) -> Node {
        match operand {
            Operand::Register(register) => self.get(register),
            Operand::Immediate(value) => self.constant(Value::int(value)),
        }
    }

    /// `op` is `ToInt32`, `ToFloat` or `Truncate`.
    pub(super) fn number(&mut self, op: Op, value: Node) -> Node {
        match self.graph.unboxed(value) {
            Some(number) if self.graph.rep(number) == op.rep() => number,
            Some(number) if op != Op::ToInt32 => self.add(op, &[number]),
            number => self.checked(op, &[number.unwrap_or(value)]),
        }
    }

    /// Whether the code may rely on there being no objects among the values, so that converting them runs no script.
    fn effects_on(&mut self, values: [Node; 2], seen: Hint) -> Effects {
        if seen.0 & hint::OTHER != 0 || !self.speculates(1) {
            return Effects::Any;
        }
        values.into_iter().for_each(|value| self.guard(Test::Type(Type::OBJECT), &[value], false));
        Effects::None
    }

    pub(super) fn binary(&mut self, operator: Arithmetic, dst: Reg, lhs: Reg, rhs: Operand, seen: Hint) {
        use Arithmetic::*;
        let values = [self.get(lhs), self.operand(rhs)];
        if let Some(numbers) = self.converted_to_numbers(values) {
            return self.compute(operator, dst, numbers, true);
        }
        let may_be_bigints = values.iter().all(|&value| self.type_of(value).may_be(Type::BIGINT));
        if seen.0 == hint::BIGINT && may_be_bigints && operator != Pow && self.speculates(0) {
            let result = self.bigint_arithmetic(operator, values);
            return self.set(dst, result);
        }
        let is_bitwise = is_bitwise(operator);
        let unhandled = hint::STRING | hint::BIGINT | if is_bitwise { 0 } else { hint::OTHER };
        // An instruction that has not run yet has no hint.
        let may_be_numbers = is_bitwise || values.iter().all(|&value| self.type_of(value).may_be(Type::NUMBER));
        if seen.0 & unhandled != 0 || !may_be_numbers || !self.speculates(0) {
            let effects = self.effects_on(values, seen);
            return match (operator, rhs) {
                (Add, Operand::Register(rhs)) => {
                    let joins = values.iter().any(|&value| self.type_of(value) == Type::STRING);
                    self.stub_into(dst, if joins { Type::STRING } else { Type::ANY }, Stub::Add, &[lhs, rhs], effects)
                }
                _ => self.stub_into(dst, Type::ANY, Stub::Operation, &[], effects),
            };
        }
        // A power records no hint, and soon outgrows an int32.
        self.compute(operator, dst, values, seen.0 != 0 || operator == Pow);
    }

    fn compute(&mut self, operator: Arithmetic, dst: Reg, values: [Node; 2], has_seen_doubles: bool) {
        let result = if is_bitwise(operator) {
            let inputs = values.map(|value| self.number(Op::Truncate, value));
            let bits = self.add(Op::Wrapping(operator), &inputs);
            if operator == Arithmetic::Shr { self.unsigned(bits, has_seen_doubles) } else { bits }
        } else if !has_seen_doubles && !values.iter().any(|&value| self.type_of(value) == Type::DOUBLE) {
            let inputs = values.map(|value| self.number(Op::ToInt32, value));
            self.checked(Op::Checked(operator), &inputs)
        } else {
            let inputs = values.map(|value| self.number(Op::ToFloat, value));
            self.add(Op::Real(operator), &inputs)
        };
        self.set_number(dst, result);
    }

    /// The number that 32 bits stand for when they have no sign.
    pub(super) fn unsigned(&mut self, bits: Node, may_be_large: bool) -> Node {
        if may_be_large {
            return self.add(Op::UnsignedToFloat, &[bits]);
        }
        let zero = self.graph.int(0);
        self.guard(Test::Int(Cond::Lt), &[bits, zero], false);
        bits
    }

    pub(super) fn compare(&mut self, lhs: Reg, rhs: Operand, relation: Relation, seen: Hint) {
        let values = [self.get(lhs), self.operand(rhs)];
        if let Some(numbers) = self.converted_to_numbers(values) {
            return self.compare_as_doubles(numbers, relation);
        }
        if seen.0 & (hint::STRING | hint::OTHER) != 0 || !self.speculates(0) {
            let effects = self.effects_on(values, seen);
            let holds = match rhs {
                Operand::Register(rhs) if seen.0 & hint::STRING != 0 => {
                    self.stub(Stub::OrderStrings, &[lhs, rhs], effects)
                }
                _ => self.stub(Stub::Operation, &[], effects),
            };
            return self.jump_if(Test::Is(Value::TRUE), &[holds], true);
        }
        let is_float = |builder: &mut Self, value| {
            builder.graph.unboxed(value).is_some_and(|number| builder.graph.rep(number) == Rep::Float64)
        };
        if seen.0 == 0 && !values.into_iter().any(|value| is_float(self, value)) {
            let inputs = values.map(|value| self.number(Op::ToInt32, value));
            let cond = match relation.0 & !asm::UNORDERED {
                asm::LESS => Cond::Lt,
                asm::GREATER => Cond::Gt,
                outcomes if outcomes & asm::LESS != 0 => Cond::Le,
                _ => Cond::Ge,
            };
            return self.jump_if(Test::Int(cond), &inputs, true);
        }
        self.compare_as_doubles(values, relation);
    }

    fn compare_as_doubles(&mut self, values: [Node; 2], relation: Relation) {
        let inputs = values.map(|value| self.number(Op::ToFloat, value));
        self.jump_if(Test::Float(relation.0), &inputs, true);
    }

    pub(super) fn convert_to_number(&mut self, dst: Reg, src: Reg) {
        let converted = self.converted(self.get(src), name::valueOf);
        let value = converted.unwrap_or(self.get(src));
        if converted.is_none() && !self.speculates(0) {
            return self.either(
                Test::Type(Type::NUMBER),
                &[value],
                |builder| builder.set(dst, value),
                |builder| builder.convert_other_to_number(dst, value),
            );
        }
        self.require(value, Type::NUMBER);
        self.set(dst, value);
    }

    fn convert_other_to_number(&mut self, dst: Reg, value: Node) {
        let set_to = |number: i32| {
            move |builder: &mut Self| {
                let number = builder.constant(Value::int(number));
                builder.set(dst, number);
            }
        };
        let count = |builder: &mut Self| builder.either(Test::Is(Value::TRUE), &[value], set_to(1), set_to(0));
        self.either(Test::Type(Type::BOOLEAN), &[value], count, |builder| builder.operation_into(dst));
    }

    pub(super) fn convert_to_string(&mut self, dst: Reg, src: Reg) {
        let value = self.get(src);
        if let Some(text) = self.converted(value, name::toString) {
            self.require(text, Type::STRING);
            return self.set(dst, text);
        }
        let convert = |builder: &mut Self| {
            let effects = builder.effects_on([value; 2], Hint(0));
            builder.stub_into(dst, Type::STRING, Stub::Operation, &[], effects);
        };
        self.either(Test::Type(Type::STRING), &[value], |builder| builder.set(dst, value), convert);
    }

    pub(super) fn convert_to_key(&mut self, dst: Reg, src: Reg) {
        match self.effects_on([self.get(src); 2], Hint(0)) {
            Effects::None => self.set(dst, self.get(src)),
            Effects::Any => self.operation_into(dst),
        }
    }
}
