//! What an embedder pays, beside rquickjs and Boa: `cargo xtask bench embed [PART…]`.

mod engines;
mod interrupts;
mod memory;

use anyhow::{Result, ensure};
use engines::{Boa, Engine, Glowplug, QuickJs};
use std::time::{Duration, Instant};

const ROUNDS: usize = 9;
const TIME_PER_ROUND: Duration = Duration::from_millis(200);
const CALLS: u32 = 200_000;

/// The median time of one run, for each engine. They take turns, so that noise falls on all alike.
fn compare(
    title: &str,
    engines: &mut [Box<dyn Engine>],
    units: u32,
    run: fn(&mut dyn Engine) -> Result<()>,
) -> Result<()> {
    let mut times = vec![Vec::new(); engines.len()];
    for _ in 0..ROUNDS {
        for (engine, times) in engines.iter_mut().zip(&mut times) {
            let (start, mut runs) = (Instant::now(), 0);
            while start.elapsed() < TIME_PER_ROUND {
                run(&mut **engine)?;
                runs += units;
            }
            times.push(start.elapsed() / runs);
        }
    }
    let medians = Vec::from_iter(times.iter_mut().map(|times| *times.select_nth_unstable(ROUNDS / 2).1));
    println!("{title}");
    for (engine, time) in engines.iter().zip(&medians) {
        println!("  {:10} {time:>10.1?}  Glowplug over it: {:.3}", engine.name(), medians[0].div_duration_f64(*time));
    }
    Ok(())
}

fn main() -> Result<()> {
    let parts = Vec::from_iter(std::env::args().skip(1));
    let known = ["memory", "start", "calls", "interrupts"];
    ensure!(parts.iter().all(|part| known.contains(&part.as_str())), "the parts are {}", known.join(", "));
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);

    let lodash = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../node_modules/lodash/lodash.js"))?;
    let glowplug = Glowplug::new(&lodash)?;
    if wants("memory") {
        memory::report(&glowplug)?;
    }
    let engines: &mut [Box<dyn Engine>] =
        &mut [Box::new(glowplug), Box::new(QuickJs::new(&lodash)?), Box::new(Boa::new(lodash)?)];
    if wants("start") {
        compare("A fresh runtime with lodash loaded, one call, and the drop", engines, 1, |engine| {
            ensure!(engine.serve_once()? == 3.0);
            Ok(())
        })?;
    }
    if wants("calls") {
        compare("A call from JavaScript to Rust, and one back", engines, CALLS, |engine| {
            ensure!(engine.relay(CALLS)? == f64::from(CALLS));
            Ok(())
        })?;
    }
    if wants("interrupts") {
        interrupts::report()?;
    }
    Ok(())
}
