//! What the operators mean.

use crate::Vm;
use crate::execution::Completion;
use crate::value::{BigInt, JsString, PreferredType, Unpacked, Value, number, tag};
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Sar,
    Shr,
}

impl Arithmetic {
    pub(crate) const ALL: [Arithmetic; 12] = {
        use Arithmetic::*;
        [Add, Sub, Mul, Div, Rem, Pow, BitAnd, BitOr, BitXor, Shl, Sar, Shr]
    };

    /// The result, where it is an int32.
    #[inline(always)]
    pub fn on_ints(self, left: i32, right: i32) -> Option<i32> {
        match self {
            Arithmetic::Add => left.checked_add(right),
            Arithmetic::Sub => left.checked_sub(right),
            Arithmetic::Mul => left.checked_mul(right).filter(|&product| product != 0 || left | right >= 0),
            Arithmetic::Div => (right > 0 && left % right == 0).then(|| left / right),
            Arithmetic::Rem => (left >= 0 && right > 0).then(|| left % right),
            Arithmetic::Pow => left.checked_pow(right.try_into().ok()?),
            Arithmetic::BitAnd => Some(left & right),
            Arithmetic::BitOr => Some(left | right),
            Arithmetic::BitXor => Some(left ^ right),
            Arithmetic::Shl => Some(left.wrapping_shl(right as u32)),
            Arithmetic::Sar => Some(left.wrapping_shr(right as u32)),
            Arithmetic::Shr => (left as u32).wrapping_shr(right as u32).try_into().ok(),
        }
    }

    #[inline(always)]
    pub fn on_doubles(self, left: f64, right: f64) -> Value {
        let ints = || (number::to_int32(left), number::to_int32(right));
        match self {
            Arithmetic::Add => Value::double(left + right),
            Arithmetic::Sub => Value::double(left - right),
            Arithmetic::Mul => Value::double(left * right),
            Arithmetic::Div => Value::double(left / right),
            Arithmetic::Rem => Value::number(remainder(left, right)),
            Arithmetic::Pow => Value::number(number::power(left, right)),
            Arithmetic::Shr => (ints().0 as u32).wrapping_shr(ints().1 as u32).into(),
            _ => Value::int(self.on_ints(ints().0, ints().1).unwrap_or(0)),
        }
    }

    /// <https://tc39.es/ecma262/#sec-applystringornumericbinaryoperator>
    #[inline(always)]
    pub fn apply(self, vm: &mut Vm, mut left: Value, mut right: Value) -> Completion {
        if self == Arithmetic::Add {
            left = left.to_primitive(vm, PreferredType::Default)?;
            right = right.to_primitive(vm, PreferredType::Default)?;
            if left.is_string() || right.is_string() {
                let (left, right) = (left.to_string(vm)?, right.to_string(vm)?);
                return left.concat(vm, right).map(Value::from);
            }
        }
        self.apply_numeric(vm, left, right)
    }

    fn apply_numeric(self, vm: &mut Vm, left: Value, right: Value) -> Completion {
        let (left, right) = (left.to_numeric(vm)?, right.to_numeric(vm)?);
        if let Some(result) = left.as_int().zip(right.as_int()).and_then(|(left, right)| self.on_ints(left, right)) {
            return Ok(Value::int(result));
        }
        match (left.unpack(), right.unpack()) {
            (Unpacked::Number(left), Unpacked::Number(right)) => Ok(self.on_doubles(left, right)),
            (Unpacked::BigInt(left), Unpacked::BigInt(right)) => left.apply(vm, self, right).map(Value::from),
            _ => Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions")),
        }
    }
}

/// Integers that have outgrown an int32 are common here, in hashes and random generators, and `fmod` is slow.
#[inline]
fn remainder(left: f64, right: f64) -> f64 {
    let (dividend, divisor) = (left as i64, right as i64);
    let are_exact = dividend as f64 == left && divisor as f64 == right && dividend.max(divisor) != i64::MAX;
    if are_exact && dividend > 0 && divisor > 0 { (dividend % divisor) as f64 } else { left % right }
}

impl Value {
    /// `-value`
    pub(crate) fn negate(self, vm: &mut Vm) -> Completion {
        let numeric = self.to_numeric(vm)?;
        match numeric.as_bigint() {
            Some(bigint) => BigInt::from_i64(vm, 0).apply(vm, Arithmetic::Sub, bigint).map(Value::from),
            None => Ok(Value::number(-numeric.to_number(vm)?)),
        }
    }

    /// Applies an operator to the value and to `constant`, as a Number or a BigInt to match.
    pub(crate) fn apply_unary(self, vm: &mut Vm, operator: Arithmetic, constant: i32) -> Completion {
        let numeric = self.to_numeric(vm)?;
        let constant =
            if numeric.is_number() { Value::int(constant) } else { BigInt::from_i64(vm, constant.into()).into() };
        operator.apply_numeric(vm, numeric, constant)
    }

    #[inline(always)]
    pub fn strict_equals(self, vm: &mut Vm, other: Value) -> bool {
        if self.is_double() || other.is_double() {
            return self.as_number().zip(other.as_number()).is_some_and(|(left, right)| left == right);
        }
        self == other || (self.tag() == other.tag() && self.has_same_contents(vm, other))
    }

    #[inline(always)]
    fn has_same_contents(self, vm: &mut Vm, other: Value) -> bool {
        match self.tag() {
            tag::STRING => self.assume::<JsString>().equals(vm, other.assume()),
            tag::BIGINT => self.assume::<BigInt>().equals(vm, other.assume()),
            _ => false,
        }
    }

    #[inline]
    pub fn same_value(self, vm: &mut Vm, other: Value) -> bool {
        match self.as_number().zip(other.as_number()) {
            Some((left, right)) => Value::number(left) == Value::number(right),
            None => self.strict_equals(vm, other),
        }
    }

    #[inline]
    pub fn same_value_zero(self, vm: &mut Vm, other: Value) -> bool {
        self.strict_equals(vm, other) || [self, other].iter().all(|value| value.as_number().is_some_and(f64::is_nan))
    }

    /// <https://tc39.es/ecma262/#sec-islooselyequal>
    pub fn loose_equals(self, vm: &mut Vm, other: Value) -> Completion<bool> {
        if self.is_nullish() || other.is_nullish() {
            return Ok(self.is_nullish() && other.is_nullish());
        }
        if self.tag() == other.tag() {
            return Ok(self.strict_equals(vm, other));
        }
        if self.is_object() || other.is_object() {
            let left = self.to_primitive(vm, PreferredType::Default)?;
            let right = other.to_primitive(vm, PreferredType::Default)?;
            return left.loose_equals(vm, right);
        }
        if self.as_symbol().is_some() || other.as_symbol().is_some() {
            return Ok(false);
        }
        Ok(self.compare(vm, other)? == Some(Ordering::Equal))
    }

    /// The order that `<` and its kin go by, converting this value first.
    /// <https://tc39.es/ecma262/#sec-islessthan>
    pub fn compare(self, vm: &mut Vm, other: Value) -> Completion<Option<Ordering>> {
        let left = self.to_primitive(vm, PreferredType::Number)?;
        let right = other.to_primitive(vm, PreferredType::Number)?;
        Ok(match (left.unpack(), right.unpack()) {
            (Unpacked::String(left), Unpacked::String(right)) => Some(left.compare(vm, right)),
            (Unpacked::BigInt(left), Unpacked::BigInt(right)) => Some(left.compare(vm, right)),
            (Unpacked::BigInt(left), Unpacked::String(right)) => {
                BigInt::from_string(vm, right)?.map(|right| left.compare(vm, right))
            }
            (Unpacked::BigInt(left), _) => {
                let right = right.to_number(vm)?;
                left.compare_with_number(vm, right)
            }
            (_, Unpacked::BigInt(_)) => right.compare(vm, left)?.map(Ordering::reverse),
            _ => left.to_number(vm)?.partial_cmp(&right.to_number(vm)?),
        })
    }
}
