//! The operations that take more than linear time. `num-bigint` cannot be interrupted, so it gets them in pieces.

use crate::Vm;
use crate::execution::Completion;
use num_bigint::BigUint;
use num_traits::{Euclid, One, Zero};

/// Each takes a few milliseconds at most.
const PIECE_BITS: u64 = 1 << 19;
/// `num-bigint` reads decimal digits in quadratic time.
const PIECE_DIGITS: usize = 4096;

/// The bits from `at` up, and those below.
fn split(value: &BigUint, at: u64) -> (BigUint, BigUint) {
    let high = value >> at;
    let low = value - (&high << at);
    (high, low)
}

pub(super) fn multiply(vm: &mut Vm, left: &BigUint, right: &BigUint) -> Completion<BigUint> {
    vm.poll()?;
    let (long, short) = if left.bits() >= right.bits() { (left, right) } else { (right, left) };
    if long.bits() <= PIECE_BITS || short.bits() <= 64 {
        return Ok(long * short);
    }
    let half = long.bits() / 2;
    let (high, low) = split(long, half);
    if short.bits() <= half {
        return Ok((multiply(vm, &high, short)? << half) + multiply(vm, &low, short)?);
    }
    // Karatsuba's step.
    let (other_high, other_low) = split(short, half);
    let (top, bottom) = (multiply(vm, &high, &other_high)?, multiply(vm, &low, &other_low)?);
    let middle = multiply(vm, &(high + low), &(other_high + other_low))? - &top - &bottom;
    Ok((((top << half) + middle) << half) + bottom)
}

/// The quotient and the remainder. The divisor is not zero.
pub(super) fn divide(vm: &mut Vm, dividend: &BigUint, divisor: &BigUint) -> Completion<(BigUint, BigUint)> {
    vm.poll()?;
    if dividend.bits() <= 2 * PIECE_BITS || divisor.bits() <= 64 || dividend < divisor {
        return Ok(dividend.div_rem_euclid(divisor));
    }
    let quotient_bits = dividend.bits() - divisor.bits();
    let unneeded = divisor.bits().saturating_sub(quotient_bits + 64);
    if unneeded > 0 {
        // Without the low bits, the quotient is at most one too large.
        let (mut quotient, _) = divide(vm, &(dividend >> unneeded), &(divisor >> unneeded))?;
        let mut product = multiply(vm, &quotient, divisor)?;
        if product > *dividend {
            quotient -= 1u32;
            product -= divisor;
        }
        return Ok((quotient, dividend - product));
    }
    let half = quotient_bits / 2;
    let (high, low) = split(dividend, half);
    let (upper, carried) = divide(vm, &high, divisor)?;
    let (lower, remainder) = divide(vm, &((carried << half) + low), divisor)?;
    Ok(((upper << half) + lower, remainder))
}

/// The caller has checked that the result is not too large.
pub(super) fn power(vm: &mut Vm, base: &BigUint, exponent: u32) -> Completion<BigUint> {
    let twos = base.trailing_zeros().unwrap_or(0);
    let (odd, mut result) = (base >> twos, BigUint::one());
    for bit in (0..u32::BITS - exponent.leading_zeros()).rev() {
        result = multiply(vm, &result, &result)?;
        if exponent >> bit & 1 != 0 {
            result = multiply(vm, &result, &odd)?;
        }
    }
    Ok(result << (twos * u64::from(exponent)))
}

/// All of the digits are valid.
pub(super) fn parse(vm: &mut Vm, digits: &[u8], radix: u32) -> Completion<BigUint> {
    if digits.len() <= PIECE_DIGITS || radix.is_power_of_two() {
        return Ok(BigUint::parse_bytes(digits, radix).unwrap_or_else(BigUint::zero));
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    let (high, scale) = (parse(vm, high, radix)?, power(vm, &radix.into(), low.len() as u32)?);
    Ok(multiply(vm, &high, &scale)? + parse(vm, low, radix)?)
}

pub(super) fn digits(vm: &mut Vm, value: &BigUint, radix: u32) -> Completion<String> {
    if value.bits() <= PIECE_BITS || radix.is_power_of_two() {
        return Ok(value.to_str_radix(radix));
    }
    let low_count = (value.bits() as f64 / f64::from(radix).log2() / 2.0) as usize;
    let scale = power(vm, &radix.into(), low_count as u32)?;
    let (high, low) = divide(vm, value, &scale)?;
    let low = digits(vm, &low, radix)?;
    Ok(digits(vm, &high, radix)? + &"0".repeat(low_count - low.len()) + &low)
}
