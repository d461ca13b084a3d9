//! BigInts: a sign and a magnitude in the heap, with the arithmetic left to `ruint` and `num-bigint`.

mod long;
mod short;

use crate::Vm;
use crate::execution::{Completion, Throw};
use crate::memory::cell::{HEADER_SIZE, cell, header};
use crate::memory::{Cell, Kind};
use crate::value::{Arithmetic, Units};
use num_bigint::{BigUint, Sign};
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use std::cmp::Ordering;

cell! {
    /// Followed by 64-bit limbs, the least significant first. The last is not zero.
    pub struct BigInt {
        pub limb_count: u32,
    }
}

impl BigInt {
    /// Its only flag.
    pub const NEGATIVE: u16 = 1;
    /// As in V8.
    pub const MAX_BITS: u64 = 1 << 30;

    #[inline]
    pub fn limbs(self, vm: &Vm) -> &[u64] {
        vm.heap.region.slice(self.0 + HEADER_SIZE, self.limb_count(vm))
    }

    pub fn is_negative(self, vm: &Vm) -> bool {
        self.has(vm, BigInt::NEGATIVE)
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
        signed(self.is_negative(vm), BigUint::new(digits))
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

    pub fn to_i128(self, vm: &Vm) -> Option<i128> {
        (self.limb_count(vm) <= 2).then(|| self.to_num(vm).to_i128())?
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
        if digits.is_empty() || !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
            return Ok(None);
        }
        let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
        if (digits.len() as f64 - 1.0) * f64::from(radix).log2() > BigInt::MAX_BITS as f64 {
            return Err(BigInt::too_big(vm));
        }
        let magnitude = long::parse(vm, digits, radix)?;
        BigInt::from_num(vm, &signed(negative, magnitude)).map(Some)
    }

    pub fn to_text(self, vm: &mut Vm, radix: u32) -> Completion<String> {
        let value = self.to_num(vm);
        let mut text = long::digits(vm, value.magnitude(), radix)?;
        if value.is_negative() {
            text.insert(0, '-');
        }
        Ok(text)
    }

    /// For messages, which have no room for a long one.
    pub(crate) fn display(self, vm: &Vm) -> String {
        const MOST_LIMBS: u32 = 100;
        if self.limb_count(vm) > MOST_LIMBS { "<a very large BigInt>".into() } else { self.to_num(vm).to_string() }
    }

    pub(crate) fn from_string(vm: &mut Vm, string: crate::value::JsString) -> Completion<Option<BigInt>> {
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
        self.apply_if_short(vm, operator, other).map_or_else(|| self.apply_in_full(vm, operator, other), Ok)
    }

    #[inline(never)]
    fn apply_in_full(self, vm: &mut Vm, operator: Arithmetic, other: BigInt) -> Completion<BigInt> {
        let (left, right) = (self.to_num(vm), other.to_num(vm));
        let signs_differ = left.is_negative() != right.is_negative();
        let result = match operator {
            Arithmetic::Add => left + right,
            Arithmetic::Sub => left - right,
            Arithmetic::Mul if left.bits() + right.bits() > BigInt::MAX_BITS + 1 => return Err(BigInt::too_big(vm)),
            Arithmetic::Mul => signed(signs_differ, long::multiply(vm, left.magnitude(), right.magnitude())?),
            Arithmetic::Div | Arithmetic::Rem if right.is_zero() => return Err(vm.range_error("Division by zero")),
            Arithmetic::Div => signed(signs_differ, long::divide(vm, left.magnitude(), right.magnitude())?.0),
            Arithmetic::Rem => signed(left.is_negative(), long::divide(vm, left.magnitude(), right.magnitude())?.1),
            Arithmetic::Pow if right.is_negative() => return Err(vm.range_error("Exponent must be non-negative")),
            Arithmetic::Pow => power(vm, &left, &right)?,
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

fn signed(is_negative: bool, magnitude: BigUint) -> num_bigint::BigInt {
    num_bigint::BigInt::from_biguint(if is_negative { Sign::Minus } else { Sign::Plus }, magnitude)
}

fn power(vm: &mut Vm, base: &num_bigint::BigInt, exponent: &num_bigint::BigInt) -> Completion<num_bigint::BigInt> {
    if base.bits() <= 1 && !exponent.is_zero() {
        return Ok(base.pow(2 - u32::from(exponent.bit(0))));
    }
    let dropped = base.bits().saturating_sub(64);
    let logarithm = (base.magnitude() >> dropped).to_f64().map_or(0.0, f64::log2) + dropped as f64;
    let fits = |&exponent: &u32| exponent == 0 || logarithm * f64::from(exponent) <= BigInt::MAX_BITS as f64;
    let exponent = exponent.to_u32().filter(fits).ok_or_else(|| BigInt::too_big(vm))?;
    Ok(signed(base.is_negative() && exponent % 2 == 1, long::power(vm, base.magnitude(), exponent)?))
}

fn shift_left(value: num_bigint::BigInt, count: &num_bigint::BigInt) -> Option<num_bigint::BigInt> {
    let distance = count.magnitude().to_u64().unwrap_or(u64::MAX).min(BigInt::MAX_BITS + 1);
    if count.is_negative() || value.is_zero() {
        return Some(value >> distance);
    }
    (value.bits() + distance <= BigInt::MAX_BITS).then(|| value << distance)
}
