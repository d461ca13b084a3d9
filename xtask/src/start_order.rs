//! `cargo xtask order-start`
//!
//! Each stretch of the executable that a run touches costs a page fault. This has the linker put the functions that every run
//! uses side by side. A list that has gone stale costs only some of that gain.

use crate::{release_binary, repository, run};
use anyhow::Result;
use regex_lite::Regex;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::process::{Command, ExitCode};

pub fn main() -> Result<ExitCode> {
    let (binary, folder) = (release_binary()?, tempfile::tempdir()?);
    fs::write(folder.path().join("hello.cjs"), "console.log('hello');")?;
    let trace = ["-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--callgrind-out-file=trace"];
    // Valgrind has little address space to give.
    let arguments = ["--max-old-space-size=16", "hello.cjs"];
    run(Command::new("valgrind").args(trace).arg(&binary).args(arguments).current_dir(&folder))?;

    // Hashes, and the references back that follow them, differ from build to build.
    let unstable = Regex::new(r"17h[0-9a-f]{16}E.*|Cs\w{8,11}_|B\w{0,2}_")?;
    let mut copies = HashMap::new();
    for symbol in
        String::from_utf8(Command::new("nm").args(["--defined-only", "-j"]).arg(&binary).output()?.stdout)?.lines()
    {
        *copies.entry(unstable.replace_all(symbol, "*").into_owned()).or_insert(0) += 1;
    }
    let trace = fs::read_to_string(folder.path().join("trace"))?;
    let mut ordered = BTreeSet::new();
    for symbol in trace.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next()) {
        let pattern = unstable.replace_all(symbol, "*").into_owned();
        let Some(&count) = copies.get(&pattern) else { continue };
        // A pattern that fits many copies of a generic function brings the unused ones too. So it goes last, and serves
        // only once the exact name has changed.
        ordered.extend((count > 1).then(|| (false, symbol.into())));
        ordered.insert((count > 1, pattern));
    }
    let lines = String::from_iter(ordered.into_iter().map(|(_, pattern)| format!("    *(.text*.{pattern})\n")));
    let script = format!(
        "/* Written by `cargo xtask order-start`. */\nSECTIONS {{\n  .text.start : {{\n{lines}  }}\n}} INSERT BEFORE .text;\n"
    );
    fs::write(repository().join("crates/cli/start.ld"), script)?;
    Ok(ExitCode::SUCCESS)
}
