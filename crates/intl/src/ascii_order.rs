//! Comparing ASCII text in the order that most languages share, without the collator's general steps.

use icu_collator::options::{AlternateHandling, CaseLevel, ResolvedCollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use std::cmp::Ordering;

/// Their default collations change nothing about ASCII.
pub(crate) const LANGUAGES: [&str; 9] = ["de", "en", "es", "fr", "id", "it", "nl", "pt", "ru"];

const ORDER: &[u8] = b"\t\n\x0b\x0c\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";

/// By character: its place in `ORDER` from one, in either case. Zero for any other.
const WEIGHTS: [u8; 256] = {
    let (mut weights, mut place) = ([0; 256], 0);
    while place < ORDER.len() {
        weights[ORDER[place] as usize] = place as u8 + 1;
        weights[ORDER[place].to_ascii_uppercase() as usize] = place as u8 + 1;
        place += 1;
    }
    weights
};

pub(crate) fn suits(options: ResolvedCollatorOptions) -> bool {
    options.strength == Strength::Tertiary
        && options.alternate_handling == AlternateHandling::NonIgnorable
        && options.case_level == CaseLevel::Off
        && options.case_first == CollationCaseFirst::False
        && options.numeric == CollationNumericOrdering::False
}

/// For Latin-1 text. `None` if the outcome may turn on a character that is not in `ORDER`.
pub(crate) fn compare(left: &[u8], right: &[u8]) -> Option<Ordering> {
    let weight = |character: u8| Some(WEIGHTS[usize::from(character)]).filter(|&weight| weight != 0);
    let mut by_case = Ordering::Equal;
    for (&left, &right) in left.iter().zip(right) {
        let by_letter = weight(left)?.cmp(&weight(right)?);
        if by_letter.is_ne() {
            return Some(by_letter);
        }
        // Small letters come first, and have the greater codes.
        by_case = by_case.then(right.cmp(&left));
    }
    match left.get(right.len()).or(right.get(left.len())) {
        Some(&next) => weight(next).map(|_| left.len().cmp(&right.len())),
        None => Some(by_case),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use icu_collator::CollatorBorrowed;

    #[test]
    fn it_agrees_with_the_collator_of_each_language() {
        let words =
            ["", "ch", "cH", "Ch", "ci", "ll", "lm", "l\u{b7}", "aa", "ab", "a\u{1}", "a\u{e9}", "ij", "ik", "a b"];
        let words = words.map(|word| Vec::from_iter(word.chars().map(|character| character as u8)));
        let texts = Vec::from_iter((0..128).map(|character| vec![character]).chain(words));
        for language in LANGUAGES {
            let locale: icu_locale::Locale = language.parse().unwrap();
            let collator = CollatorBorrowed::try_new(locale.into(), Default::default()).unwrap();
            assert!(suits(collator.resolved_options()));
            for (left, right) in texts.iter().flat_map(|left| texts.iter().map(move |right| (left, right))) {
                let expected = collator.compare_latin1(left, right);
                assert_eq!(compare(left, right).unwrap_or(expected), expected, "{left:?} and {right:?} in {language}");
            }
        }
        assert_eq!(compare(b"apple", b"Banana"), Some(Ordering::Less));
    }
}
