//! BigInts: a sign and a magnitude in the heap, with the arithmetic left to `num-bigint`.

use crate::cell::{HEADER_SIZE, cell, header};
use crate::{Arithmetic, Cell, Completion, Kind, Throw, Units, Vm};
use num_bigint::{BigUint, Sign};
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use std::cmp::Ordering;

cell! {
    /// Followed by 64-bit limbs, the least significant first. The last is not zero.
    pub struct BigInt {
        pub(crate) limb_count: u32,
    }
}

const NEGATIVE: u16 = 1;

impl BigInt {
    /// Small enough that no one operation, which cannot be interrupted, takes long.
    pub const MAX_BITS: u64 = 1 << 24;

    #[inline]
    pub fn limbs(self, vm: &Vm) -> &[u64] {
        vm.heap.region.slice(self.0 + HEADER_SIZE, self.limb_count(vm))
    }

    pub fn is_negative(self, vm: &Vm) -> bool {
        self.has(vm, NEGATIVE)
    }

    pub fn is_zero(self, vm: &Vm) -> bool {
        self.limb_count(vm) == 0
    }

    pub fn from_i128(vm: &mut Vm, value: i128) -> BigInt {
        let magnitude = value.unsigned_abs();
        let count = (128 - magnitude.leading_zeros()).div_ceil(64);
        let cell = vm.allocate(HEADER_SIZE + 8 * count, header(count, Kind::BigInt, u16::from(value < 0)));
        (0..count)
            .for_each(|limb| vm.heap.region.write(cell + HEADER_SIZE + 8 * limb, (magnitude >> (64 * limb)) as u64));
        BigInt(cell)
    }

    pub fn from_i64(vm: &mut Vm, value: i64) -> BigInt {
        BigInt::from_i128(vm, value.into())
    }

    pub fn from_u64(vm: &mut Vm, value: u64) -> BigInt {
        BigInt::from_i128(vm, value.into())
    }

    pub fn too_big(vm: &mut Vm) -> Throw {
        vm.range_error("Maximum BigInt size exceeded")
    }

    pub fn from_num(vm: &mut Vm, value: &num_bigint::BigInt) -> Completion<BigInt> {
        if value.bits() > BigInt::MAX_BITS {
            return Err(BigInt::too_big(vm));
        }
        let count = value.iter_u64_digits().len() as u32;
        let header = header(count, Kind::BigInt, u16::from(value.is_negative()));
        let cell = vm.try_allocate((HEADER_SIZE + 8 * count).into(), header)?;
        let limbs = vm.heap.region.slice_mut::<u64>(cell + HEADER_SIZE, count);
        limbs.iter_mut().zip(value.iter_u64_digits()).for_each(|(limb, digit)| *limb = digit);
        Ok(BigInt(cell))
    }

    pub fn to_num(self, vm: &Vm) -> num_bigint::BigInt {
        let digits = self.limbs(vm).iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect();
        num_bigint::BigInt::from_biguint(
            if self.is_negative(vm) { Sign::Minus } else { Sign::Plus },
            BigUint::new(digits),
        )
    }

    /// The value, if its magnitude takes at most 64 bits.
    #[inline]
    fn to_small(self, vm: &Vm) -> Option<i128> {
        let magnitude = match *self.limbs(vm) {
            [] => 0,
            [limb] => i128::from(limb),
            _ => return None,
        };
        Some(if self.is_negative(vm) { -magnitude } else { magnitude })
    }

    /// The value modulo 2^64.
    pub fn low_bits(self, vm: &Vm) -> u64 {
        let low = self.limbs(vm).first().copied().unwrap_or(0);
        if self.is_negative(vm) { low.wrapping_neg() } else { low }
    }

    /// <https://tc39.es/ecma262/#sec-stringtobigint>
    pub fn parse(vm: &mut Vm, text: &str) -> Completion<Option<BigInt>> {
        let (negative, radix, digits) = match text.as_bytes() {
            [] => (false, 10, &b"0"[..]),
            [b'0', b'x' | b'X', digits @ ..] => (false, 16, digits),
            [b'0', b'o' | b'O', digits @ ..] => (false, 8, digits),
            [b'0', b'b' | b'B', digits @ ..] => (false, 2, digits),
            [sign @ (b'+' | b'-'), digits @ ..] => (*sign == b'-', 10, digits),
            digits => (false, 10, digits),
        };
        BigInt::from_digits(vm, negative, digits, radix)
    }

    pub(crate) fn from_digits(vm: &mut Vm, negative: bool, digits: &[u8], radix: u32) -> Completion<Option<BigInt>> {
        if !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
            return Ok(None);
        }
        if digits.iter().skip_while(|&&digit| digit == b'0').count() as u64 * u64::from(radix.ilog2())
            > BigInt::MAX_BITS + 4
        {
            return Err(BigInt::too_big(vm));
        }
        let Some(magnitude) = parse_magnitude(digits, radix) else { return Ok(None) };
        BigInt::from_num(vm, &if negative { -magnitude } else { magnitude }).map(Some)
    }

    pub(crate) fn from_string(vm: &mut Vm, string: crate::JsString) -> Completion<Option<BigInt>> {
        let text = Units::to_rust(string.flatten(vm).units(vm).trim());
        BigInt::parse(vm, &text)
    }

    pub fn equals(self, vm: &Vm, other: BigInt) -> bool {
        self.compare(vm, other).is_eq()
    }

    pub fn compare(self, vm: &Vm, other: BigInt) -> Ordering {
        let (left, right) = (self.limbs(vm), other.limbs(vm));
        let magnitudes = left.len().cmp(&right.len()).then_with(|| left.iter().rev().cmp(right.iter().rev()));
        let signs = other.is_negative(vm).cmp(&self.is_negative(vm));
        signs.then(if self.is_negative(vm) { magnitudes.reverse() } else { magnitudes })
    }

    pub(crate) fn compare_with_number(self, vm: &Vm, number: f64) -> Option<Ordering> {
        let Some(whole) = num_bigint::BigInt::from_f64(number.trunc()) else { return 0f64.partial_cmp(&number) };
        Some(self.to_num(vm).cmp(&whole).then(0f64.partial_cmp(&number.fract())?))
    }

    pub(crate) fn apply(self, vm: &mut Vm, operator: Arithmetic, other: BigInt) -> Completion<BigInt> {
        if let Some((left, right)) = self.to_small(vm).zip(other.to_small(vm))
            && let Some(result) = apply_small(operator, left, right)
        {
            return Ok(BigInt::from_i128(vm, result));
        }
        let (left, right) = (self.to_num(vm), other.to_num(vm));
        let result = match operator {
            Arithmetic::Add => left + right,
            Arithmetic::Sub => left - right,
            Arithmetic::Mul if left.bits() + right.bits() > BigInt::MAX_BITS + 1 => return Err(BigInt::too_big(vm)),
            Arithmetic::Mul => left * right,
            Arithmetic::Div | Arithmetic::Rem if right.is_zero() => return Err(vm.range_error("Division by zero")),
            Arithmetic::Div => left / right,
            Arithmetic::Rem => left % right,
            Arithmetic::Pow if right.is_negative() => return Err(vm.range_error("Exponent must be non-negative")),
            Arithmetic::Pow => power(&left, &right).ok_or_else(|| BigInt::too_big(vm))?,
            Arithmetic::BitAnd => left & right,
            Arithmetic::BitOr => left | right,
            Arithmetic::BitXor => left ^ right,
            Arithmetic::Shl => shift_left(left, &right).ok_or_else(|| BigInt::too_big(vm))?,
            Arithmetic::Sar => shift_left(left, &-right).ok_or_else(|| BigInt::too_big(vm))?,
            Arithmetic::Shr => return Err(vm.type_error("BigInts have no unsigned right shift, use >> instead")),
        };
        BigInt::from_num(vm, &result)
    }
}

/// `num-bigint` reads decimal digits in quadratic time, so a long run is read in halves.
fn parse_magnitude(digits: &[u8], radix: u32) -> Option<num_bigint::BigInt> {
    if digits.len() <= 4096 || radix.is_power_of_two() {
        return num_bigint::BigInt::parse_bytes(digits, radix);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(
        parse_magnitude(high, radix)? * num_bigint::BigInt::from(radix).pow(low.len() as u32)
            + parse_magnitude(low, radix)?,
    )
}

fn apply_small(operator: Arithmetic, left: i128, right: i128) -> Option<i128> {
    match operator {
        Arithmetic::Add => Some(left + right),
        Arithmetic::Sub => Some(left - right),
        Arithmetic::Mul => left.checked_mul(right),
        Arithmetic::Div => left.checked_div(right),
        Arithmetic::Rem => left.checked_rem(right),
        Arithmetic::BitAnd => Some(left & right),
        Arithmetic::BitOr => Some(left | right),
        Arithmetic::BitXor => Some(left ^ right),
        Arithmetic::Shl => (0..63).contains(&right).then(|| left << right),
        Arithmetic::Sar => (0..127).contains(&right).then(|| left >> right),
        Arithmetic::Pow | Arithmetic::Shr => None,
    }
}

fn power(base: &num_bigint::BigInt, exponent: &num_bigint::BigInt) -> Option<num_bigint::BigInt> {
    if base.bits() <= 1 && !exponent.is_zero() {
        return Some(base.pow(2 - u32::from(exponent.bit(0))));
    }
    let exponent = exponent.to_u32()?;
    (base.bits().saturating_sub(1) * u64::from(exponent) <= BigInt::MAX_BITS).then(|| base.pow(exponent))
}

fn shift_left(value: num_bigint::BigInt, count: &num_bigint::BigInt) -> Option<num_bigint::BigInt> {
    let distance = count.magnitude().to_u64().unwrap_or(u64::MAX).min(BigInt::MAX_BITS + 1);
    if count.is_negative() || value.is_zero() {
        return Some(value >> distance);
    }
    (value.bits() + distance <= BigInt::MAX_BITS).then(|| value << distance)
}
