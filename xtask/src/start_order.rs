//! `cargo xtask order-start`
//!
//! Each stretch of the executable that a run touches costs a page fault. This has the linker put the functions that every run
//! uses side by side. A list that has gone stale costs only some of that gain.

use crate::{repository, run};
use anyhow::Result;
use regex_lite::Regex;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

/// What the C runtime runs before and after `main`.
const C_RUNTIME: &str = "    KEEP(*(SORT_NONE(.init)))\n    KEEP(*(SORT_NONE(.fini)))\n    *crt*.o(.text)\n";

pub fn main() -> Result<ExitCode> {
    let mut ordered = BTreeSet::new();
    // The two builds turn on different features of the dependencies, and so hash names differently.
    for packages in ["--workspace", "--package=glowplug-cli"] {
        let build = ["build", "--release", "--locked", packages, "--bin=glowplug", "--target-dir=target"];
        run(Command::new(env!("CARGO")).args(build).current_dir(repository()))?;
        ordered.extend(used_functions(&repository().join("target/release/glowplug"))?);
    }
    let lines = String::from_iter(ordered.into_iter().map(|(_, pattern)| format!("    *(.text*.{pattern})\n")));
    let script = format!(
        "/* Written by `cargo xtask order-start`. */\n\
         SECTIONS {{\n  .text.start : {{\n{C_RUNTIME}{lines}  }}\n}} INSERT BEFORE .text;\n"
    );
    fs::write(repository().join("crates/cli/start.ld"), script)?;
    Ok(ExitCode::SUCCESS)
}

/// Patterns for the functions that printing a line runs, each with whether it fits others too.
fn used_functions(binary: &Path) -> Result<Vec<(bool, String)>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("hello.cjs"), "console.log('hello');")?;
    let trace = ["-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--callgrind-out-file=trace"];
    // Valgrind has little address space to give.
    let arguments = ["--max-old-space-size=16", "hello.cjs"];
    run(Command::new("valgrind").args(trace).arg(binary).args(arguments).current_dir(&folder))?;

    // Hashes, and the references back that follow them, differ from build to build.
    let unstable = Regex::new(r"17h[0-9a-f]{16}E.*|Cs\w{8,11}_|B\w{0,2}_")?;
    let mut copies = HashMap::new();
    let symbols = Command::new("nm").args(["--defined-only", "-j"]).arg(binary).output()?.stdout;
    for symbol in String::from_utf8(symbols)?.lines() {
        *copies.entry(unstable.replace_all(symbol, "*").into_owned()).or_insert(0) += 1;
    }
    let trace = fs::read_to_string(folder.path().join("trace"))?;
    let mut used = Vec::new();
    for symbol in trace.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next()) {
        let pattern = unstable.replace_all(symbol, "*").into_owned();
        let Some(&count) = copies.get(&pattern) else { continue };
        // A pattern that fits many copies of a generic function brings the unused ones too. So it goes last, and serves
        // only once the exact name has changed.
        used.extend((count > 1).then(|| (false, symbol.into())));
        used.push((count > 1, pattern));
    }
    Ok(used)
}
