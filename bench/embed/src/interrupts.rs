//! How long a script takes to stop.

use anyhow::{Result, ensure};
use glowplug::{ErrorKind, Options, Runtime, Tier};
use std::time::{Duration, Instant};

const HEAP_LIMIT: usize = 64 << 20;
const TRIALS: u32 = 7;

/// A name, what is made beforehand, and what is then repeated for ever.
const CASES: [(&str, &str, &str); 14] = [
    ("Empty loop", "", ""),
    ("Allocator", "var ring = [], at = 0", "ring[at++ % 2e5] = { at }"),
    ("Catastrophic pattern", "", "/(a+)+b/.test('a'.repeat(99))"),
    ("Pattern over a long text", "var text = 'ab'.repeat(4e6)", "text.replace(/b/g, 'c')"),
    ("BigInt power", "", "3n ** 50000000n"),
    ("BigInt division", "var big = (1n << 40000000n) - 1n, half = (1n << 20000000n) / 3n", "big / half"),
    ("BigInt to text", "var big = (1n << 40000000n) - 1n", "big.toString()"),
    ("BigInt from text", "var text = '7'.repeat(1e7)", "BigInt(text)"),
    ("JSON.parse", "var text = `[${'{\"a\":[1,2.5,\"x\"]},'.repeat(1e5)}0]`", "JSON.parse(text)"),
    ("JSON.stringify", "var data = Array.from({ length: 2e5 }, (_, n) => ({ n }))", "JSON.stringify(data)"),
    ("Sorting", "var list = Array.from({ length: 2e5 }, Math.random)", "list.toSorted()"),
    (
        "Sorting with a function",
        "var list = Array.from({ length: 5e5 }, Math.random)",
        "list.toSorted((a, b) => a - b)",
    ),
    ("Sorting a typed array", "var list = new Float64Array(1e6).map(Math.random)", "list.toSorted()"),
    ("Parser", "var text = 'function f(a) { return a.b + 1 }'.repeat(1e5)", "Function(text)"),
];

/// The longest of several waits, from requests at different moments.
fn longest_wait(options: Options, setup: &str, work: &str) -> Result<Duration> {
    let mut runtime = Runtime::new(Options { heap_limit: HEAP_LIMIT, ..options })?;
    runtime.eval::<()>("setup.js", setup)?;
    (0..TRIALS).try_fold(Duration::ZERO, |longest, trial| {
        let handle = runtime.interrupt_handle();
        let request = std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(30) + Duration::from_millis(23) * trial);
            (Instant::now(), handle.terminate()).0
        });
        let outcome = runtime.eval::<()>("work.js", &format!("for (;;) {{ {work} }}"));
        let end = Instant::now();
        ensure!(outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::Interrupted), "{work}: {outcome:?}");
        Ok(longest.max(request.join().map_or(Duration::MAX, |start| end - start)))
    })
}

pub fn report() -> Result<()> {
    println!("From interrupt to return, the longest of {TRIALS}, in a heap of {} MiB", HEAP_LIMIT >> 20);
    println!("  {:26}{:>12}{:>12}{:>12}", "", "interpreter", "baseline", "optimizer");
    let best = Options::default();
    for (name, setup, work) in CASES {
        print!("  {name:26}");
        for options in [Options { jitless: true, ..best }, Options { max_tier: Tier::Baseline, ..best }, best] {
            print!("{:>9.2} ms", longest_wait(options, setup, work)?.as_secs_f64() * 1e3);
        }
        println!();
    }
    Ok(())
}
