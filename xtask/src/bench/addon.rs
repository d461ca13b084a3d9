//! Calls into a native addon, beside the engines that can load one.

use super::engines::{medians, printed_numbers};
use super::table::Table;
use super::{Bench, folder};
use crate::run;
use anyhow::Result;
use std::process::Command;

/// In the order that `bench/addon/calls.js` prints them.
const CALLS: [&str; 8] = [
    "Doing nothing",
    "Adding two numbers",
    "Copying a short string",
    "Reading a buffer",
    "Making an object",
    "Calling back",
    "A method of a wrapped object",
    "Making a wrapped object",
];

pub fn calls(bench: &Bench) -> Result<()> {
    let (sources, addon) = (folder().join("addon"), bench.scratch.path().join("calls.node"));
    run(Command::new("cc")
        .args(["-O2", "-shared", "-fPIC", "-o"])
        .args([&addon, &sources.join("calls.c")])
        .args(cfg!(target_os = "macos").then_some("-Wl,-undefined,dynamic_lookup")))?;
    let able = bench.runtimes();
    let engines = Vec::from_iter(able.map(|engine| engine.with(sources.join("calls.js")).with(&addon)));
    let (mut table, times) =
        (Table::new("A call into an addon, in ns", &engines), medians(&engines, bench.runs, printed_numbers)?);
    for (row, name) in CALLS.into_iter().enumerate() {
        table.add(name, times.iter().map(|column| column[row]).collect());
    }
    table.conclude();
    Ok(())
}
