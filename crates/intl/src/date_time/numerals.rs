//! The traditional numerals that some patterns ask for, which are not ten digits in places.

use crate::number::systems::HAN_DIGITS;
use icu_datetime::provider::fields::FieldNumericOverrides as Numerals;

const ROMAN_MONTHS: [&str; 13] = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii"];

/// `None` if the number is written in ordinary digits after all.
pub(super) fn spell(numerals: Numerals, number: u32) -> Option<String> {
    match numerals {
        Numerals::Jpnyear => (number == 1).then(|| "元".into()),
        Numerals::Hanidec => {
            Some(number.to_string().bytes().map(|digit| HAN_DIGITS[usize::from(digit - b'0')]).collect())
        }
        Numerals::Hanidays => han_day(number),
        Numerals::Romanlow => ROMAN_MONTHS.get(number.checked_sub(1)? as usize).map(|&month| month.into()),
        Numerals::Hebr => hebrew(number),
        _ => None,
    }
}

fn han_day(day: u32) -> Option<String> {
    let letters = match day {
        10 => ['初', '十'],
        20 | 30 => [HAN_DIGITS[day as usize / 10], '十'],
        _ => [*['初', '十', '廿', '卅'].get(day as usize / 10)?, HAN_DIGITS[day as usize % 10]],
    };
    Some(String::from_iter(letters))
}

/// The letters' values add up to the number. A year is written without its thousands.
fn hebrew(number: u32) -> Option<String> {
    let values = [400, 300, 200, 100, 90, 80, 70, 60, 50, 40, 30, 20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1];
    let (mut rest, mut letters) = (number % 1000, Vec::new());
    for (letter, value) in "תשרקצפעסנמלכיטחזוהדגבא".chars().zip(values) {
        // 15 and 16 are written with a nine, since with a ten they would spell a name of God.
        while rest >= value && !(value == 10 && matches!(rest, 15 | 16)) {
            letters.push(letter);
            rest -= value;
        }
    }
    match letters.len() {
        0 => return None,
        1 => letters.push('׳'),
        count => letters.insert(count - 1, '״'),
    }
    Some(String::from_iter(letters))
}
