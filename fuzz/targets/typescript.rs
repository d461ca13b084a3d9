//! Any source has its types erased or is refused. Erasing keeps its length, and an error is within it.

#![no_main]

use glowplug_syntax::{Source, StackLimit, Stripped, strip_types};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let units = Vec::from_iter(text.encode_utf16());
    let source = if text.is_ascii() { Source::Latin1(text.as_bytes()) } else { Source::Utf16(&units) };
    let stack_limit = StackLimit { lowest: &raw const units as usize - (1 << 20), ..StackLimit::default() };
    match strip_types(source, stack_limit) {
        Ok(Stripped::Latin1(erased)) => assert_eq!(erased.len(), units.len()),
        Ok(Stripped::Utf16(erased)) => assert_eq!(erased.len(), units.len()),
        Err(error) => assert!(error.start <= error.end && error.end as usize <= units.len(), "{error:?}"),
    }
});
