//! Known answers: each group's start and end in UTF-16 units, or nothing for no match.

mod common;

use common::{Engines, compile, flags, units, validate};
use glowplug_regexp::*;

fn check(cases: &[(&str, &str, &str, &[i32])]) {
    let mut engines = Engines::new();
    for &(pattern, letters, text, expected) in cases {
        let (outcome, captures) = engines.run(&units(pattern), flags(letters), &units(text), 0);
        assert_eq!(if outcome == Outcome::NoMatch { &[] } else { &captures[..] }, expected, "/{pattern}/{letters}");
    }
}

#[test]
fn choices_and_loops() {
    check(&[
        ("a|ab", "", "abc", &[0, 1]),
        ("((a)|(ab))((c)|(bc))", "", "abc", &[0, 3, 0, 1, 0, 1, -1, -1, 1, 3, -1, -1, 1, 3]),
        ("a[a-z]{2,4}?", "", "abcdefghi", &[0, 3]),
        ("(aa|aabaac|ba|b|c)*", "", "aabaac", &[0, 4, 2, 4]),
        ("(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", &[0, 10, 0, 1, 8, 10, 8, 9, -1, -1, 9, 10]),
        ("(a*)*", "", "b", &[0, 0, -1, -1]),
        ("(a*)+", "", "b", &[0, 0, 0, 0]),
        ("(?:a?){3}b", "", "ab", &[0, 2]),
        ("(?:){1000000000}a", "", "a", &[0, 1]),
        ("(a?b??)*", "", "ab", &[0, 2, 1, 2]),
        (r"(\w+)@(\w+)", "", "some words, then me@here", &[17, 24, 17, 19, 20, 24]),
        (r#""[^"]*?""#, "", "say \"a long enough quotation\" \"b\"", &[4, 29]),
        (r"(.*)\.(.*)", "", "a.b.c", &[0, 5, 0, 3, 4, 5]),
        ("(a)b|ac", "", "ac", &[0, 2, -1, -1]),
        ("a{2147483648}", "", "aa", &[]),
    ]);
}

#[test]
fn assertions() {
    check(&[
        ("^b$", "m", "a\nb\nc", &[2, 3]),
        ("^b", "", "a\nb", &[]),
        ("b", "y", "ab", &[]),
        (r"\bb\B", "", "ab bb", &[3, 4]),
        (r"(?=(a+))a*b\1", "", "baaabac", &[3, 6, 3, 4]),
        (r"(.*?)a(?!(a+)b\2c)\2(.*)", "", "baaabaac", &[0, 8, 0, 2, -1, -1, 3, 8]),
        (r"(?<=(\d+)(\d+))$", "", "1053", &[4, 4, 0, 1, 1, 4]),
        (r"(?<=\1(a))b", "", "ab aab", &[5, 6, 4, 5]),
        ("(?<!a)b", "", "abb", &[2, 3]),
        ("(?:(?=(a))b|a)", "", "a", &[0, 1, -1, -1]),
    ]);
}

#[test]
fn references() {
    check(&[
        (r"(a*)b\1+", "", "baaaac", &[0, 1, 0, 0]),
        (r"\1(a)", "", "aa", &[0, 1, 0, 1]),
        (r"(é)\1", "i", "éÉ", &[0, 2, 0, 1]),
        (r"(?:(?<x>a)|(?<x>b))\k<x>", "", "abb", &[1, 3, -1, -1, 1, 2]),
        (r"(𐐀)\1", "iu", "𐐀𐐨", &[0, 4, 0, 2]),
        (r"(𐐀)\1", "i", "𐐀𐐨", &[]),
    ]);
}

#[test]
fn case_and_modifiers() {
    check(&[
        ("k", "i", "\u{212a}", &[]),
        ("k", "iu", "\u{212a}", &[0, 1]),
        (r"\W", "iu", "ſ!", &[1, 2]),
        (r"[^\P{Ll}]", "iu", "aA", &[]),
        (r"[^\P{Ll}]", "iv", "A", &[0, 1]),
        ("ÿ", "i", "Ÿ", &[0, 1]),
        ("μ", "i", "µ", &[0, 1]),
        ("ß", "iu", "ẞ", &[0, 1]),
        ("i", "iu", "ıİ", &[]),
        ("(?i:a)b", "", "AB Ab", &[3, 5]),
        ("(?-i:a)b", "i", "AB aB", &[3, 5]),
        ("(?s:.).", "", "\n\n.", &[1, 3]),
    ]);
}

#[test]
fn unicode() {
    check(&[
        ("^.$", "u", "😀", &[0, 2]),
        ("^.$", "", "😀", &[]),
        (r"\ude00", "u", "😀", &[]),
        ("(.+)(.)", "u", "a😀😀", &[0, 5, 0, 3, 3, 5]),
        ("(?<=😀)a", "u", "a😀a", &[3, 4]),
        (r"\p{sc=Greek}+", "u", "abγδe", &[2, 4]),
        (r"[\p{L}--[a-z]]+", "v", "abCÉd", &[2, 4]),
        (r"[\w&&\d]", "v", "a1", &[1, 2]),
        (r"[\q{ab|abc|}a]", "v", "abc", &[0, 3]),
        (r"^\p{RGI_Emoji}$", "v", "👩🏽\u{200d}🚀", &[0, 7]),
        (r"\p{RGI_Emoji_Flag_Sequence}", "v", "🇽🇽 🇫🇷", &[5, 9]),
    ]);
}

#[test]
fn annex_b() {
    check(&[
        ("a{,2}]", "", "a{,2}]", &[0, 6]),
        (r"\1\8\101", "", "\u{1}8A", &[0, 3]),
        (r"\c1[\c1]", "", "\\c1\u{11}", &[0, 4]),
        (r"[\d-x]+", "", "a1-x", &[1, 4]),
        (r"\k\p{L}\u{2}", "", "kp{L}uu", &[0, 7]),
        ("(?=a)*a", "", "a", &[0, 1]),
    ]);
}

#[test]
fn group_names_are_in_order_of_appearance() {
    let compiled = compile(&units(r"(?<z>.)(?:(?<\u0061>.)|(.)(?<a>.))"), Flags::NONE).unwrap();
    let names: Vec<_> = compiled.group_names.iter().map(|named| (named.name.as_str(), &named.groups[..])).collect();
    assert_eq!((compiled.capture_count, names), (5, vec![("z", &[1][..]), ("a", &[2, 4])]));
}

#[test]
fn flag_letters() {
    assert_eq!(flags("ysmigdu").to_string(), "dgimsuy");
    assert_eq!(["gg", "uv", "x"].map(|letters| Flags::parse(&units(letters))), [None; 3]);
}

#[test]
fn syntax_errors() {
    for (pattern, letters, error) in [
        ("(a", "", Error::UnterminatedGroup),
        ("a)", "", Error::UnmatchedParenthesis),
        ("a**", "", Error::NothingToRepeat),
        ("(?<=a)*", "", Error::NothingToRepeat),
        ("a{2,1}", "", Error::QuantifierOutOfOrder),
        ("a{", "u", Error::IncompleteQuantifier),
        ("[b-a]", "", Error::RangeOutOfOrder),
        (r"[\d-a]", "u", Error::InvalidClass),
        (r"\2(a)", "u", Error::InvalidEscape),
        ("(?<a>.)(?<a>.)", "", Error::DuplicateGroupName),
        (r"\k<b>(?<a>.)", "", Error::UnknownGroupName),
        ("(?i-i:a)", "", Error::RepeatedFlag),
        (r"\p{letter}", "u", Error::InvalidPropertyName),
        (r"\p{RGI_Emoji}", "u", Error::InvalidPropertyName),
        (r"[^\q{ab}]", "v", Error::NegatedStrings),
        ("[ab--c]", "v", Error::InvalidSetOperation),
    ] {
        assert_eq!(validate(&units(pattern), flags(letters)), Err(error), "/{pattern}/{letters}");
    }
}
