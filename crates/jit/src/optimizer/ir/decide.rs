//! The outcomes of tests that follow from their inputs alone.

use super::{Allocation, Graph, Node, Op, Test, Type};
use glowplug_asm::{Cond, EQUAL, GREATER, LESS, UNORDERED};
use glowplug_vm::for_compilers::Value;
use std::cmp::Ordering;

impl Graph {
    pub(crate) fn decide(&self, test: Test, inputs: &[Node]) -> Option<bool> {
        self.decide_with(test, inputs, |node| self[node].ty)
    }

    /// `type_of` may know more than the nodes do.
    pub(crate) fn decide_with(&self, test: Test, inputs: &[Node], type_of: impl Fn(Node) -> Type) -> Option<bool> {
        let (&first, &last) = inputs.first().zip(inputs.last())?;
        let (ty, value) = (type_of(first), self.value_of(first));
        let never = |other: Type| (!ty.may_be(other)).then_some(false);
        match (test, self[first].op) {
            (Test::Is(wanted), _) => value.map(|value| value == wanted).or(never(Type::of(wanted))),
            (Test::Type(wanted), _) => never(wanted).or(ty.is(wanted).then_some(true)),
            (Test::Text(_), _) => never(Type::STRING),
            (Test::Truthy, _) if ty.is(Type::OBJECT.or(Type::SYMBOL)) => Some(true),
            (Test::Truthy, _) if ty.is(Type::NULLISH) => Some(false),
            (Test::Truthy, _) => {
                value?.as_bool().or(value?.as_number().map(|number| number != 0.0 && !number.is_nan()))
            }
            (Test::Same, _) => value.zip(self.value_of(last)).map(|(left, right)| left == right),
            (Test::Equal { is_loose: false }, _) => {
                let numbers = value.and_then(Value::as_number).zip(self.value_of(last).and_then(Value::as_number));
                let widened =
                    if type_of(last).may_be(Type::NUMBER) { type_of(last).or(Type::NUMBER) } else { type_of(last) };
                numbers.map(|(left, right)| left == right).or(never(widened))
            }
            (Test::Comparable, _) => {
                let both = ty.or(type_of(last));
                let is_alike = [Type::NUMBER, Type::STRING, Type::BOOLEAN, Type::OBJECT]
                    .into_iter()
                    .any(|kind| both.is(kind.or(Type::NULLISH)));
                (is_alike || ty.is(Type::NULLISH) || type_of(last).is(Type::NULLISH)).then_some(true)
            }
            (Test::Int(cond), Op::Int(left)) => Some(cond.holds(left, self.int_of(last)?)),
            (Test::Int(Cond::Lt), _) if self.int_of(last) == Some(0) => self.upper_bound(first).map(|_| false),
            (Test::Int(Cond::Below), _) => (self.upper_bound(first)? < self.int_of(last)?).then_some(true),
            (Test::Float(outcomes), Op::Float(left)) => {
                let Op::Float(right) = self[last].op else { return None };
                let outcome = match f64::from_bits(left).partial_cmp(&f64::from_bits(right)) {
                    Some(Ordering::Less) => LESS,
                    Some(Ordering::Equal) => EQUAL,
                    Some(Ordering::Greater) => GREATER,
                    None => UNORDERED,
                };
                Some(outcomes & outcome != 0)
            }
            (Test::Kind(wanted), Op::Allocate(cell)) => Some(cell.header()?.1 == wanted),
            (Test::Code(wanted), Op::Allocate(Allocation::Closure { code, .. })) => Some(code == wanted),
            _ => None,
        }
    }

    /// For an int32 that cannot be negative: the most that it can be.
    pub(crate) fn upper_bound(&self, node: Node) -> Option<i32> {
        use glowplug_vm::for_compilers::Arithmetic::{BitAnd, Shr};
        use glowplug_vm::for_compilers::Kind::{Uint8Array, Uint8ClampedArray, Uint16Array};
        let constant = || self.int_of(self.input(node, 1));
        match self[node].op {
            Op::Int(value) => Some(value).filter(|&value| value >= 0),
            Op::Wrapping(BitAnd) => constant().filter(|&mask| mask >= 0),
            Op::Wrapping(Shr) => i32::try_from(u32::MAX >> (constant()? & 31)).ok(),
            Op::LoadTyped(Uint8Array | Uint8ClampedArray, _) => Some(0xff),
            Op::LoadUnit | Op::LoadTyped(Uint16Array, _) => Some(0xffff),
            Op::Load(super::Field::Count) | Op::LeadingZeros => Some(i32::MAX),
            _ => None,
        }
    }
}
