//! Runs generated programs in every tier, and compares their results. `TIERS_SEEDS=FIRST..END` chooses other programs.
//! `TIERS_REPEATS=N` makes them N times as long, and runs them with the real thresholds and the optimizer on its own thread.

use glowplug::{Options, Runtime, Value};
use std::ops::Range;

const GENERATOR: &str = include_str!("../../../tests/tiers/generator.js");
type Mode = &'static [(&'static str, Option<&'static str>)];
const EAGER_MODES: &[Mode] = &[
    &[("eager-tiers", None), ("max-tier", Some("baseline"))],
    &[("eager-tiers", None)],
    &[("eager-tiers", None), ("deopt-stress", None)],
    &[("eager-tiers", None), ("gc-stress", Some("37"))],
];

fn seeds() -> Range<u32> {
    let given = std::env::var("TIERS_SEEDS").unwrap_or_else(|_| "0..60".into());
    let (first, end) = given.split_once("..").expect("TIERS_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn digest(source: &str, flags: Mode) -> String {
    let mut options = Options { catchable_limits: true, ..Options::default() };
    flags.iter().for_each(|&(name, value)| options.apply_flag(name, value).unwrap());
    let outcome = Runtime::new(options).unwrap().with(|cx| {
        let tell = cx.eval("generated.js", source)?;
        cx.run_jobs()?;
        let digest = cx.call(tell, Value::UNDEFINED, &[])?;
        cx.to_string(digest)
    });
    // Tiers differ in where the stack runs out, so an error's place is not compared.
    outcome.unwrap_or_else(|error| error.message.lines().take(1).collect())
}

#[test]
fn generated_programs_give_the_same_results_in_every_tier() {
    let (mut generator, mut differing, mut finished) = (Runtime::new(Options::default()).unwrap(), Vec::new(), 0);
    let repeats: u32 = std::env::var("TIERS_REPEATS").map_or(1, |given| given.parse().unwrap());
    let modes = if repeats == 1 { EAGER_MODES } else { &[&[][..]] };
    for seed in seeds() {
        let source = generator.with(|cx| {
            let generate = cx.eval("generator.js", GENERATOR)?;
            cx.apply::<String>(generate, (seed, repeats))
        });
        let source = source.unwrap();
        let expected = digest(&source, &[("jitless", None)]);
        finished += usize::from(expected.parse::<i32>().is_ok());
        differing.extend(modes.iter().filter(|flags| digest(&source, flags) != expected).map(|flags| (seed, flags)));
    }
    assert!(differing.is_empty(), "{differing:?}");
    assert!(10 * finished >= 9 * seeds().len(), "only {finished} programs ran to their ends");
}
