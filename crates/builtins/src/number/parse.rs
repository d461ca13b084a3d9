//! `parseInt` and `parseFloat`, which read the number that a string starts with.

use glowplug_vm::for_builtins::{Call, Completion, Units, Value, Vm, is_whitespace, number};

fn byte_at(text: Units, index: usize) -> u8 {
    text.get(index).map_or(0, |unit| u8::try_from(unit).unwrap_or(0))
}

/// Skips white space and a sign. The factor is 1 or -1.
fn unsigned(text: Units<'_>) -> (f64, Units<'_>) {
    let start = text.iter().take_while(|&unit| is_whitespace(unit)).count();
    let sign = byte_at(text, start);
    (if sign == b'-' { -1.0 } else { 1.0 }, text.slice(start + usize::from(matches!(sign, b'+' | b'-')), text.len()))
}

fn digits_end(text: Units, start: usize, radix: u32) -> usize {
    (start..text.len()).find(|&index| !char::from(byte_at(text, index)).is_digit(radix)).unwrap_or(text.len())
}

fn integer_value(digits: Units, radix: u32) -> f64 {
    let values = digits.iter().filter_map(|unit| char::from(unit as u8).to_digit(radix));
    let exact = values.clone().try_fold(0u64, |sum, digit| sum.checked_mul(radix.into())?.checked_add(digit.into()));
    match exact {
        _ if digits.is_empty() => f64::NAN,
        Some(exact) => exact as f64,
        None if radix == 10 => number::from_units(digits),
        None if radix.is_power_of_two() => {
            number::from_binary_digits(digits.to_rust().as_bytes(), radix.ilog2()).unwrap_or(f64::NAN)
        }
        None => values.fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit)),
    }
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
pub fn parse_int(vm: &mut Vm, call: Call) -> Completion {
    if call.arg(0).is_int() && (call.arg(1).is_undefined() || call.arg(1) == Value::int(10)) {
        return Ok(call.arg(0));
    }
    let (string, radix) = (call.arg(0).to_flat(vm)?, call.arg(1).to_uint32(vm)?);
    let (sign, text) = unsigned(string.units(vm));
    let (start, radix) = match (radix, byte_at(text, 0), byte_at(text, 1)) {
        (0 | 16, b'0', b'x' | b'X') => (2, 16),
        (0, ..) => (0, 10),
        (2..=36, ..) => (0, radix),
        _ => return Ok(Value::NAN),
    };
    Ok(Value::number(sign * integer_value(text.slice(start, digits_end(text, start, radix)), radix)))
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
pub fn parse_float(vm: &mut Vm, call: Call) -> Completion {
    if let Some(number) = call.arg(0).as_number() {
        return Ok(Value::number(number + 0.0));
    }
    let (sign, text) = unsigned(call.arg(0).to_flat(vm)?.units(vm));
    let mut end = digits_end(text, 0, 10);
    if byte_at(text, end) == b'.' {
        end = digits_end(text, end + 1, 10);
    }
    if end == 0 {
        let is_infinity = text.slice(0, text.len().min(8)) == Units::Latin1(b"Infinity");
        return Ok(if is_infinity { Value::number(sign * f64::INFINITY) } else { Value::NAN });
    }
    if matches!(byte_at(text, end), b'e' | b'E') {
        let first = end + 1 + usize::from(matches!(byte_at(text, end + 1), b'+' | b'-'));
        end = Some(digits_end(text, first, 10)).filter(|&last| last > first).unwrap_or(end);
    }
    Ok(Value::number(sign * number::from_units(text.slice(0, end))))
}
