//! The input's lines are flags, a pattern and a subject. The interpreter and machine code must agree.

#![no_main]

use glowplug::Options;
use glowplug_fuzz::Checker;
use std::sync::LazyLock;

const CHECK: &str = r#"(input) => {
    const [flags, source, ...lines] = input.split("\n"), subject = lines.join("\n");
    let pattern;
    try { pattern = new RegExp(source, flags) } catch (error) { return error.message }
    return JSON.stringify([subject, subject + "€"].map((text) => [pattern.exec(text)?.index, text.replace(pattern, "<$&|$1>"), text.split(pattern)]));
}"#;

static TIERS: LazyLock<[Checker; 2]> = LazyLock::new(|| {
    let plain = Options::default();
    [Options { jitless: true, ..plain }, Options { eager_tiers: true, ..plain }]
        .map(|options| Checker::new(options, CHECK))
});

libfuzzer_sys::fuzz_target!(|input: &str| {
    if let Some(interpreted) = TIERS[0].check_in_time(input)
        && let Some(compiled) = TIERS[1].check_in_time(input)
    {
        assert_eq!(interpreted, compiled);
    }
});
