//! No pattern or input crashes or hangs the caller.

mod common;

use common::{Engines, compile, flags, units, validate};
use glowplug_regexp::*;

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    let nest = |open: &str, close: &str, depth: u32| {
        units(&(open.repeat(depth as usize) + "a" + &close.repeat(depth as usize)))
    };
    let check = move || {
        assert!(compile(&nest("(", ")", MAX_NESTING), Flags::NONE).is_ok());
        for (open, close) in [("(x|y?", ")+"), ("(?=y?", "|x)"), ("[", "]")] {
            for depth in [48, 2000] {
                assert_eq!(Engines::new().run(&nest(open, close, depth), flags("v"), &units("a"), 0).0, Outcome::Match);
            }
            assert_eq!(validate(&nest(open, close, 100_000), flags("v")), Err(Error::TooDeep));
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn huge_patterns_are_refused() {
    assert_eq!(validate(&units(&"a".repeat(MAX_PATTERN_SIZE + 1)), Flags::NONE), Err(Error::TooLarge));
    assert_eq!(validate(&units(&"()".repeat(MAX_CAPTURES as usize + 1)), Flags::NONE), Err(Error::TooManyCaptures));
    assert_eq!(compile(&units(&r"\p{RGI_Emoji}".repeat(1000)), flags("v")).err(), Some(Error::TooLarge));
    let resets = "(?:".repeat(200) + &"(a)".repeat(30_000) + &")*".repeat(200);
    assert_eq!(compile(&units(&resets), Flags::NONE).err(), Some(Error::TooLarge));
}

#[test]
fn the_backtrack_stack_grows_up_to_its_limit() {
    let (mut engines, text) = (Engines::new(), units(&("x".to_owned() + &"ab".repeat(50_000))));
    let pattern = units("(a|ab|b)+$");
    assert_eq!(engines.run(&pattern, Flags::NONE, &text, 0), (Outcome::Match, vec![1, 100_001, 100_000, 100_001]));
    engines.matcher = Matcher::with_stack_limit(0);
    assert_eq!(engines.run(&pattern, Flags::NONE, &text, 0).0, Outcome::Overflow);
    for needs_no_stack in ["(?:a|b)+$", "(?:ab|cd)+$", "x.*b"] {
        assert_eq!(engines.run(&units(needs_no_stack), Flags::NONE, &text, 0).0, Outcome::Match);
    }
}

#[test]
fn long_runs_can_be_stopped() {
    let mut engines = Engines::new();
    *engines.interrupt.get_mut() = STOP;
    for pattern in ["^(a+)+b", "^a*a*a*a*a*a*a*a*a*a*a*a*b", "(?:a?){2000000000}", "aa[bc]"] {
        assert_eq!(engines.run(&units(pattern), Flags::NONE, &units(&"a".repeat(100)), 0).0, Outcome::Interrupted);
    }
}

#[test]
fn compiling_can_be_stopped() {
    for (pattern, letters) in [("abc", ""), ("[abc]", "i"), (r"[\q{a|b}--b]", "v")] {
        let (pattern, stop) = (units(pattern), STOP.into());
        assert_eq!(glowplug_regexp::validate(&pattern, flags(letters), &stop), Err(Error::Interrupted));
        assert_eq!(glowplug_regexp::compile(&pattern, flags(letters), &stop).err(), Some(Error::Interrupted));
    }
}

#[test]
fn a_start_out_of_place_is_harmless() {
    let mut engines = Engines::new();
    assert_eq!(engines.run(&[], Flags::NONE, &units("a"), usize::MAX).0, Outcome::NoMatch);
    assert_eq!(engines.run(&units("."), flags("u"), &units("😀"), 1), (Outcome::Match, vec![0, 2]));
}
