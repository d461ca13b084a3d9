//! `cargo xtask wpt`

mod known;
mod suite;

use anyhow::{Result, ensure};
use known::{Excuse, KnownFailures};
use lexopt::Arg::{Long, Value};
use lexopt::ValueExt;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use suite::Suite;

const FOLDERS: [&str; 11] = [
    "url",
    "urlpattern",
    "streams",
    "encoding",
    "compression",
    "WebCryptoAPI",
    "dom",
    "FileAPI",
    "html",
    "wasm/jsapi",
    "wasm/webapi",
];
/// How much of a failure's message is shown.
const MESSAGE_LENGTH: usize = 300;

#[derive(Default)]
struct Tally {
    passed: u32,
    failed: u32,
    left_out: u32,
    files_left_out: u32,
}

pub fn main(mut arguments: lexopt::Parser) -> Result<ExitCode> {
    let (mut folders, mut engine, mut verbose) = (Vec::new(), None, false);
    while let Some(argument) = arguments.next()? {
        match argument {
            Long("engine") => engine = Some(PathBuf::from(arguments.value()?)),
            Long("verbose") => verbose = true,
            Value(folder) => folders.push(folder.string()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    if folders.is_empty() {
        folders.extend(FOLDERS.map(String::from));
    }
    let suite = Suite::open(engine.map_or_else(crate::release_binary, Ok)?)?;
    let (mut known, mut tallies, mut differences) = (KnownFailures::read()?, BTreeMap::<_, Tally>::new(), 0);
    for folder in &folders {
        let (files, tally) = (suite.files_in(folder)?, tallies.entry(folder).or_default());
        ensure!(!files.is_empty(), "there is no test in {folder}");
        for file in files {
            if known.leaves_out(&file) {
                tally.files_left_out += 1;
                continue;
            }
            for (name, failure) in suite.run(&file)? {
                let Some(message) = failure else {
                    tally.passed += 1;
                    continue;
                };
                let excuse = known.excuse_for(&file, &name);
                if excuse == Some(Excuse::IsLeftOut) {
                    tally.left_out += 1;
                    continue;
                }
                let is_known = excuse.is_some();
                tally.failed += 1;
                differences += u32::from(!is_known);
                if verbose || !is_known {
                    let message = String::from_iter(message.chars().take(MESSAGE_LENGTH));
                    println!("{} {file} | {name}: {message}", if is_known { "known" } else { "FAIL" });
                }
            }
        }
    }
    for line in known.unused() {
        println!("FIXED {line}");
        differences += 1;
    }
    println!(
        "\n{:<16}{:>8}{:>8}{:>10}{:>10}{:>16}",
        "folder", "passed", "failed", "rate", "left out", "files left out"
    );
    for (folder, Tally { passed, failed, left_out, files_left_out }) in tallies {
        // Rounded down, so that only a clean run shows 100%.
        let rate = (u64::from(passed) * 10_000).checked_div((passed + failed).into()).unwrap_or(0) as f64 / 100.0;
        println!("{folder:<16}{passed:>8}{failed:>8}{rate:>9.2}%{left_out:>10}{files_left_out:>16}");
    }
    if differences > 0 {
        println!("{differences} results differ from the known failures");
    }
    Ok(if differences == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
