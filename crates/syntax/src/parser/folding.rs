//! Operators on literals.

use super::Parser;
use crate::*;

/// Longer strings are joined at run time, so that a long chain of `+` takes linear time here.
const MAX_JOINED_BYTES: usize = 512;

fn to_int32(number: f64) -> i32 {
    if number.is_finite() { (number % 4_294_967_296.0) as i64 as i32 } else { 0 }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn fold_binary(&mut self, operator: BinaryOperator, left: NodeId, right: NodeId) -> Option<Kind> {
        if self.context.skimming {
            return None;
        }
        match (self.get(left).kind, self.get(right).kind) {
            (Kind::Number(left), Kind::Number(right)) => fold_numbers(operator, left, right).map(Kind::Number),
            (Kind::String(left), Kind::String(right)) if operator == BinaryOperator::Add => {
                let (left, right) = (self.lexer.names.spelling(left), self.lexer.names.spelling(right));
                let units: Vec<u16> = (left.bytes.len() + right.bytes.len() <= MAX_JOINED_BYTES)
                    .then(|| left.units().chain(right.units()).collect())?;
                Some(Kind::String(self.lexer.names.intern_units(&units)))
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn fold_unary(&self, operator: UnaryOperator, operand: NodeId) -> Option<Kind> {
        Some(match (operator, self.get(operand).kind) {
            (UnaryOperator::Void, Kind::Number(_)) => Kind::Undefined,
            (UnaryOperator::Plus, Kind::Number(number)) => Kind::Number(number),
            (UnaryOperator::Minus, Kind::Number(number)) => Kind::Number(-number),
            (UnaryOperator::BitNot, Kind::Number(number)) => Kind::Number((!to_int32(number)).into()),
            (UnaryOperator::Not, Kind::Number(number)) => Kind::Bool(number == 0.0 || number.is_nan()),
            (UnaryOperator::Not, Kind::Bool(value)) => Kind::Bool(!value),
            _ => return None,
        })
    }
}

/// `**` is left to the VM, whose rounding is the one that counts.
fn fold_numbers(operator: BinaryOperator, left: f64, right: f64) -> Option<f64> {
    Some(match operator {
        BinaryOperator::Add => left + right,
        BinaryOperator::Sub => left - right,
        BinaryOperator::Mul => left * right,
        BinaryOperator::Div => left / right,
        BinaryOperator::Rem => left % right,
        BinaryOperator::BitAnd => (to_int32(left) & to_int32(right)).into(),
        BinaryOperator::BitOr => (to_int32(left) | to_int32(right)).into(),
        BinaryOperator::BitXor => (to_int32(left) ^ to_int32(right)).into(),
        BinaryOperator::Shl => to_int32(left).wrapping_shl(to_int32(right) as u32).into(),
        BinaryOperator::Sar => to_int32(left).wrapping_shr(to_int32(right) as u32).into(),
        BinaryOperator::Shr => (to_int32(left) as u32).wrapping_shr(to_int32(right) as u32).into(),
        _ => return None,
    })
}
