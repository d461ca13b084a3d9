//! What parses comes out the same with a reviver, and after it has been written and read again.

#![no_main]

use glowplug_fuzz::Checker;
use std::sync::LazyLock;

const CHECK: &str = r#"(text) => {
    let value;
    try { value = JSON.parse(text) } catch (error) { if (error instanceof SyntaxError) return ""; throw error }
    const written = JSON.stringify(value);
    const others = [JSON.parse(text, (key, item) => item), JSON.parse(JSON.stringify(value, null, 2))];
    if (others.some((other) => JSON.stringify(other) !== written)) throw new Error(written);
    return written;
}"#;

static CHECKER: LazyLock<Checker> = LazyLock::new(|| Checker::new(Default::default(), CHECK));

libfuzzer_sys::fuzz_target!(|text: &str| drop(CHECKER.check(text)));
