//! Numbers as text with a chosen precision or radix.

use std::fmt::Write;

/// No double has more digits than this, either significant or after the point.
const EXACT_DIGITS: usize = 1100;

/// Drops the last digit, rounding half up. True if that made a new leading digit.
pub fn round_off_last(digits: &mut String) -> bool {
    if digits.pop() < Some('5') {
        return false;
    }
    let nines = digits.len() - digits.trim_end_matches('9').len();
    digits.truncate(digits.len() - nines);
    let carried_into = digits.pop();
    digits.push(carried_into.map_or('1', |digit| char::from(digit as u8 + 1)));
    digits.extend(std::iter::repeat_n('0', nines));
    carried_into.is_none()
}

/// The first `count` significant digits of a finite number that is not negative, and the first one's power of ten.
/// With no count, as many as tell it from its neighbours.
fn significant(number: f64, count: Option<usize>) -> (String, i32) {
    let split = |mut text: String| {
        let marker = text.find('e').unwrap_or(0);
        let exponent = text[marker + 1..].parse().unwrap_or(0);
        text.truncate(marker);
        text.retain(|character| character != '.');
        (text, exponent)
    };
    let Some(count) = count else { return split(format!("{number:e}")) };
    // Rust rounds ties to even, so it is asked for a digit more. Only a 5 there leaves the direction in doubt.
    let (mut digits, mut exponent) = split(format!("{number:.count$e}"));
    if digits.ends_with('5') {
        (digits, exponent) = split(format!("{number:.EXACT_DIGITS$e}"));
        digits.truncate(count + 1);
    }
    if round_off_last(&mut digits) {
        digits.pop();
        exponent += 1;
    }
    (digits, exponent)
}

fn signed(number: f64, mut text: String) -> String {
    if number < 0.0 {
        text.insert(0, '-');
    }
    text
}

fn with_exponent(mut digits: String, exponent: i32) -> String {
    if digits.len() > 1 {
        digits.insert(1, '.');
    }
    let _ = write!(digits, "e{exponent:+}");
    digits
}

/// `number` is finite.
pub fn fixed(number: f64, places: usize) -> String {
    let (significand, exponent, _) = num_traits::Float::integer_decode(number);
    let mut digits = String::with_capacity(places + 24);
    if places <= 19 && exponent < 0 {
        let scaled = u128::from(significand) * u128::from(10u64.pow(places as u32));
        let mut buffer = itoa::Buffer::new();
        let rounded = buffer.format(((scaled >> (-exponent - 1).min(127)) + 1) >> 1);
        digits.extend(std::iter::repeat_n('0', (places + 1).saturating_sub(rounded.len())));
        digits.push_str(rounded);
    } else {
        let _ = write!(digits, "{:.EXACT_DIGITS$}", number.abs());
        digits.truncate(digits.len() - EXACT_DIGITS + places + 1);
        digits.remove(digits.len() - places - 2);
        round_off_last(&mut digits);
    }
    if places > 0 {
        digits.insert(digits.len() - places, '.');
    }
    signed(number, digits)
}

pub fn exponential(number: f64, places: Option<usize>) -> String {
    let (digits, exponent) = significant(number.abs(), places.map(|places| places + 1));
    signed(number, with_exponent(digits, exponent))
}

pub fn precise(number: f64, count: usize) -> String {
    let (mut digits, exponent) = significant(number.abs(), Some(count));
    if !(-6..count as i32).contains(&exponent) {
        digits = with_exponent(digits, exponent);
    } else if exponent < 0 {
        digits.insert_str(0, &"0.00000"[..(1 - exponent) as usize]);
    } else if exponent + 1 < count as i32 {
        digits.insert(exponent as usize + 1, '.');
    }
    signed(number, digits)
}

/// A finite number in a radix from 2 to 36, with as many places as tell it from its neighbours.
pub fn in_radix(number: f64, radix: u32) -> String {
    let (magnitude, base) = (number.abs(), f64::from(radix));
    let (mut whole, mut fraction) = (magnitude.floor(), magnitude.fract());
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(0f64.next_up());
    let mut places = Vec::new();
    while fraction >= tolerance {
        (fraction, tolerance) = (fraction * base, tolerance * base);
        let digit = fraction as u32;
        fraction -= f64::from(digit);
        places.push(digit);
        let past_half = fraction > 0.5 || (fraction == 0.5 && digit % 2 == 1);
        if past_half && fraction + tolerance > 1.0 {
            while places.pop_if(|digit| *digit + 1 == radix).is_some() {}
            match places.last_mut() {
                Some(digit) => *digit += 1,
                None => whole += 1.0,
            }
            break;
        }
    }
    // Digits below a double's precision are written as zeros.
    let mut reversed = Vec::new();
    while whole / base >= (1u64 << 53) as f64 {
        whole /= base;
        reversed.push(0);
    }
    while whole > 0.0 || reversed.is_empty() {
        let digit = whole % base;
        reversed.push(digit as u32);
        whole = (whole - digit) / base;
    }
    let character = |digit: &u32| char::from_digit(*digit, radix);
    let point = (!places.is_empty()).then_some('.');
    signed(
        number,
        reversed.iter().rev().filter_map(character).chain(point).chain(places.iter().filter_map(character)).collect(),
    )
}
