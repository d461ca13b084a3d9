//! The public API, as a host uses and misuses it.

mod buffers;
mod classes;
#[cfg(feature = "serde")]
mod data;
mod errors;
mod futures;
mod limits;
mod memory;
mod misuse;
mod threads;
#[cfg(feature = "wasm")]
mod wasm;

use glowplug::{Options, Runtime, Tier};

/// Options under which a function that runs twice is in each tier.
fn each_tier() -> [Options; 3] {
    let eager = Options { eager_tiers: true, ..Options::default() };
    [Options { jitless: true, ..Options::default() }, Options { max_tier: Tier::Baseline, ..eager }, eager]
}

/// One that collects garbage all the time.
fn stressed() -> Runtime {
    Runtime::new(Options { gc_stress: 3.try_into().ok(), ..Options::default() }).unwrap()
}

fn failure_of(runtime: &mut Runtime, source: &str) -> String {
    runtime.eval::<()>("test.js", source).unwrap_err().message.lines().next().unwrap().into()
}
