//! `cargo xtask order-start`
//!
//! Each stretch of the executable that a run touches costs a page fault, and counts as the run's memory. This has the linker put
//! side by side the functions that every run uses, then those of a tool that starts hot, then those of its first run. A list that
//! has gone stale costs only some of that gain.

use crate::{release_binary, repository, run};
use anyhow::Result;
use regex_lite::Regex;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

/// What the C runtime runs before and after `main`.
const C_RUNTIME: &str = "    KEEP(*(SORT_NONE(.init)))\n    KEEP(*(SORT_NONE(.fini)))\n    *crt*.o(.text)\n";
/// The compiler gives this prefix to what the profile has found hot.
const HOT_BY_PROFILE: &str = "    *(.text.hot.*)\n";
/// Valgrind has little address space to give.
const SMALL_HEAP: &str = "--max-old-space-size=128";
/// A real tool, which the repository already has.
const TOOL: [&str; 2] = ["node_modules/eslint/bin/eslint.js", "examples"];
/// The automatic cache has an image after this many runs.
const RUNS_UNTIL_HOT: usize = 3;

pub fn main() -> Result<ExitCode> {
    let (binary, folder) = (release_binary()?, tempfile::tempdir()?);
    let in_repository = |program: &Path| {
        let mut command = Command::new(program);
        command.current_dir(repository()).env("XDG_CACHE_HOME", folder.path());
        command
    };
    let functions_of = |arguments: &[&str]| -> Result<BTreeSet<String>> {
        let trace = folder.path().join("trace");
        let options = ["-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--smc-check=all"];
        let mut valgrind = in_repository(Path::new("valgrind"));
        valgrind.args(options).arg(format!("--callgrind-out-file={}", trace.display()));
        run(valgrind.arg(&binary).arg(SMALL_HEAP).args(arguments))?;
        let trace = fs::read_to_string(trace)?;
        Ok(trace.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next()).map(String::from).collect())
    };

    let hello = folder.path().join("hello.cjs");
    fs::write(&hello, "console.log('hello');")?;
    let of_any_run = functions_of(&[&hello.to_string_lossy()])?;
    let of_first_run = functions_of(&TOOL)?;
    for _ in 0..RUNS_UNTIL_HOT {
        run(in_repository(&binary).arg(SMALL_HEAP).args(TOOL))?;
    }
    let of_hot_run = functions_of(&[&["--max-tier=baseline"], &TOOL[..]].concat())?;

    let patterns = patterns_for(&binary, [of_any_run, of_hot_run, of_first_run])?;
    let lines = String::from_iter(patterns.iter().map(|pattern| format!("    *(.text*.{pattern})\n")));
    let script = format!(
        "/* Written by `cargo xtask order-start`. */\n\
         SECTIONS {{\n  .text.start : {{\n{C_RUNTIME}{lines}{HOT_BY_PROFILE}  }}\n}} INSERT BEFORE .text;\n"
    );
    fs::write(repository().join("crates/cli/start.ld"), script)?;
    Ok(ExitCode::SUCCESS)
}

/// Patterns for the binary's functions among those of each group, in the groups' order.
fn patterns_for(binary: &Path, groups: [BTreeSet<String>; 3]) -> Result<Vec<String>> {
    // Hashes, and the references back that follow them, differ from build to build.
    let unstable = Regex::new(r"17h[0-9a-f]{16}E.*|Cs\w{8,11}_|B\w{0,2}_")?;
    let pattern_of = |symbol: &str| unstable.replace_all(symbol, "*").into_owned();
    let mut copies = HashMap::new();
    let symbols = Command::new("nm").args(["--defined-only", "-j"]).arg(binary).output()?.stdout;
    for symbol in String::from_utf8(symbols)?.lines() {
        *copies.entry(pattern_of(symbol)).or_insert(0) += 1;
    }
    let mut patterns = Vec::new();
    for symbol in groups.iter().flatten() {
        let pattern = pattern_of(symbol);
        patterns.extend(copies.get(&pattern).map(|&count| if count > 1 { symbol.clone() } else { pattern }));
    }
    // A pattern that fits many copies of a generic function brings the unused ones too. So it goes last, and serves only once
    // the exact name has changed.
    patterns.extend(groups[0].iter().map(|symbol| pattern_of(symbol)).filter(|pattern| copies.contains_key(pattern)));
    let mut seen = HashSet::new();
    patterns.retain(|pattern| seen.insert(pattern.clone()));
    Ok(patterns)
}
