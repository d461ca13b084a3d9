//! A date that parses is in range, and survives being written.

#![no_main]

use glowplug_fuzz::Checker;
use std::sync::LazyLock;

const CHECK: &str = r#"(text) => {
    const time = Date.parse(text), date = new Date(time);
    if (!Number.isNaN(time) && Date.parse(date.toISOString()) !== time) throw new Error(time);
    return date.toString() + date.toUTCString();
}"#;

static CHECKER: LazyLock<Checker> = LazyLock::new(|| Checker::new(Default::default(), CHECK));

libfuzzer_sys::fuzz_target!(|text: &str| drop(CHECKER.check(text)));
