//! The exact values that are formatted. <https://tc39.es/ecma402/#sec-tointlmathematicalvalue>

use fixed_decimal::{Decimal, FloatPrecision, Sign};
use glowplug_vm::for_builtins::{Completion, PreferredType, Value, Vm};

/// A `Decimal` has room for 32,767 digits on each side of the point. Rounding and percentages need a few of those.
const MAX_DIGITS: usize = 32_000;

#[derive(Clone, PartialEq)]
pub(crate) enum Number {
    Finite(Decimal),
    Infinite { is_negative: bool },
    NaN,
}

impl Number {
    pub fn from_f64(number: f64) -> Number {
        let small = number as i32;
        if f64::from(small) == number && small != 0 {
            return Number::Finite(small.into());
        }
        match Decimal::try_from_f64(number, FloatPrecision::RoundTrip) {
            Ok(decimal) => Number::Finite(decimal),
            Err(_) if number.is_nan() => Number::NaN,
            Err(_) => Number::Infinite { is_negative: number < 0.0 },
        }
    }

    pub fn from_value(vm: &mut Vm, value: Value) -> Completion<Number> {
        let value = value.to_primitive(vm, PreferredType::Number)?;
        if let Some(bigint) = value.as_bigint() {
            // A limb has more than 19 digits, so this refuses a huge value before its slow conversion.
            let digits = (bigint.limbs(vm).len() <= MAX_DIGITS / 19).then(|| bigint.to_text(vm, 10)).transpose()?;
            let decimal = digits.filter(|digits| digits.len() <= MAX_DIGITS).and_then(|digits| digits.parse().ok());
            let complaint = || format!("A number to format for a locale can have at most {MAX_DIGITS} digits");
            return decimal.map(Number::Finite).ok_or_else(|| vm.range_error(&complaint()));
        }
        let number = value.to_number(vm)?;
        if value.is_string() && number.is_finite() && number != 0.0 {
            let text = value.to_flat(vm)?.units(vm).trim().to_rust();
            if let Some(decimal) = parse_exactly(&text) {
                return Ok(Number::Finite(decimal));
            }
        }
        Ok(Number::from_f64(number))
    }
}

/// The text is known to be a number within the range of doubles.
fn parse_exactly(text: &str) -> Option<Decimal> {
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find(|(prefix, _)| text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)));
    if let Some((prefix, radix)) = radix {
        return u128::from_str_radix(&text[prefix.len()..], radix).ok().map(Decimal::from);
    }
    let unsigned = text.trim_start_matches(['+', '-']);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if mantissa.len() > MAX_DIGITS {
        return None;
    }
    let mut decimal: Decimal = format!("0{whole}.{fraction}0").parse().ok()?;
    decimal.trim_start();
    decimal.trim_end();
    decimal.multiply_pow10(exponent.parse().ok()?);
    decimal.trim_start();
    decimal.trim_end();
    Some(decimal.with_sign(if text.starts_with('-') { Sign::Negative } else { Sign::None }))
}
