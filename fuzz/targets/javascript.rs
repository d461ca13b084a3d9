//! Any source compiles or is refused, and compiling its functions later finds no error that the first pass missed.

#![no_main]

use glowplug_bytecode::{Counting, Goal, Options, Source, StackLimit, compile, compile_module};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let units = Vec::from_iter(text.encode_utf16());
    let source = if text.is_ascii() { Source::Latin1(text.as_bytes()) } else { Source::Utf16(&units) };
    let stack_limit = StackLimit { lowest: &raw const units as usize - (1 << 20), ..StackLimit::default() };
    let lazy = Options { stack_limit, ..Options::default() };
    let eager = Options { eager: true, counting: Counting::Everything, ..lazy };
    let scripts = [lazy, eager].map(|options| compile(source, Goal::Script, options).err());
    let modules = [lazy, eager].map(|options| compile_module(source, options).err());
    for [first, second] in [scripts, modules] {
        assert!(
            first.is_some() == second.is_some() || [&first, &second].into_iter().flatten().any(|error| error.too_deep),
            "{first:?} {second:?}"
        );
    }
});
