//! Operations on doubles that need no heap.

use crate::value::Units;

/// <https://tc39.es/ecma262/#sec-toint32>
#[inline(always)]
pub(crate) fn to_int32(number: f64) -> i32 {
    const TWO_TO_THE_63: f64 = 9_223_372_036_854_775_808.0;
    if number.abs() < TWO_TO_THE_63 { number as i64 as i32 } else { (number % 4_294_967_296.0) as i64 as i32 }
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-exponentiate>
pub fn power(base: f64, exponent: f64) -> f64 {
    match exponent {
        // The optimizer multiplies too, and the library need not round as that does.
        2.0 => base * base,
        _ if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) => f64::NAN,
        _ => base.powf(exponent),
    }
}

/// Room for the text of a number.
#[derive(Default)]
pub struct Text {
    plain: zmij::Buffer,
    any: ryu_js::Buffer,
}

impl Text {
    /// <https://tc39.es/ecma262/#sec-numeric-types-number-tostring>
    #[inline]
    pub fn of(&mut self, number: f64) -> &str {
        // `zmij` is the quicker, but starts to write exponents sooner than JavaScript does.
        const WITHOUT_EXPONENT: std::ops::Range<f64> = 1e-5..1e15;
        if !WITHOUT_EXPONENT.contains(&number.abs()) {
            return self.any.format(number);
        }
        let text = self.plain.format_finite(number);
        text.strip_suffix(".0").unwrap_or(text)
    }
}

/// <https://tc39.es/ecma262/#sec-stringtonumber>
pub fn from_units(units: Units) -> f64 {
    let units = units.trim();
    if let Some(index) = units.array_index() {
        return index.into();
    }
    units.narrowed(from_ascii).flatten().unwrap_or(f64::NAN)
}

fn from_ascii(text: &[u8]) -> Option<f64> {
    match text {
        [] => Some(0.0),
        [b'0', b'x' | b'X', digits @ ..] => from_binary_digits(digits, 4),
        [b'0', b'o' | b'O', digits @ ..] => from_binary_digits(digits, 3),
        [b'0', b'b' | b'B', digits @ ..] => from_binary_digits(digits, 1),
        b"Infinity" | b"+Infinity" => Some(f64::INFINITY),
        b"-Infinity" => Some(f64::NEG_INFINITY),
        // Rust's grammar is the same, but for the words that it also takes.
        [.., b'0'..=b'9' | b'.'] => std::str::from_utf8(text).ok()?.parse().ok(),
        _ => None,
    }
}

/// Digits of `bits` bits each, correctly rounded. `None` if there are none, or one is out of range.
pub fn from_binary_digits(digits: &[u8], bits: u32) -> Option<f64> {
    let (mut leading, mut dropped_bits) = (0u64, 0i32);
    for &digit in digits {
        let digit = u64::from(char::from(digit).to_digit(1 << bits)?);
        if leading.leading_zeros() >= bits {
            leading = leading << bits | digit;
        } else {
            // The lowest bit is far below where the rounding happens, and only needs to show that something was there.
            leading |= u64::from(digit != 0);
            dropped_bits = dropped_bits.saturating_add(bits as i32);
        }
    }
    (!digits.is_empty()).then(|| leading as f64 * 2f64.powi(dropped_bits))
}

/// The nearest half-precision number, ties to even.
pub fn to_float16_bits(number: f64) -> u16 {
    let (sign, magnitude) = (u16::from(number.is_sign_negative()) << 15, number.abs());
    if number.is_nan() {
        return 0x7e00;
    }
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    // A significand that rounds up to 2048 carries into the exponent, as it should.
    let significand = (magnitude * 2f64.powi(10 - exponent)).round_ties_even().min(2048.0) as i32;
    sign | (((exponent + 14) << 10) + significand).min(0x7c00) as u16
}

pub fn from_float16_bits(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_ways_of_writing_a_number_agree() {
        let mut state = 0x9e37_79b9_7f4a_7c15_u64;
        for round in 0..200_000 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let (digits, scale) = ((state as i64 >> (round % 60)) as f64, round % 41 - 24);
            for number in [digits * 10f64.powi(scale), digits * 2f64.powi(scale), 10f64.powi(scale)] {
                assert_eq!(super::Text::default().of(number), ryu_js::Buffer::new().format(number));
            }
        }
    }
}
