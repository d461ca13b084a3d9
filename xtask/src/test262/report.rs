//! Comparing a run with the known failures, and its pass rates.

use super::pool::Verdict;
use super::suite::folder_of;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::fs;

const KNOWN_FAILURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/test262-known-failures.txt");
const HEADING: &str = "# A test that fails, then why. `cargo xtask test262 --update` keeps the reasons written here.\n";

/// Prints how the run differs from the list, or with `update` changes the list. Gives the number of differences left.
pub fn compare(verdicts: &[(&str, Verdict)], update: bool, verbose: bool) -> Result<usize> {
    let list = fs::read_to_string(KNOWN_FAILURES).context("reading the known failures")?;
    let lines = list.lines().filter(|line| !line.starts_with('#') && !line.is_empty());
    let mut known: BTreeMap<_, _> = lines.map(|line| line.split_once(' ').unwrap_or((line, ""))).collect();
    let mut differences = 0;
    for (path, verdict) in verdicts {
        match (verdict, known.contains_key(path)) {
            (Verdict::Failed(message), false) => {
                println!("FAIL {path}: {message}");
                known.insert(path, message);
                differences += 1;
            }
            (Verdict::Failed(message), true) if verbose => println!("known {path}: {message}"),
            (Verdict::Passed | Verdict::LeftOut(_), true) => {
                println!("FIXED {path}");
                known.remove(path);
                differences += 1;
            }
            _ => {}
        }
    }
    if !update {
        return Ok(differences);
    }
    let lines: String = known.iter().map(|(path, reason)| format!("{path} {reason}\n")).collect();
    fs::write(KNOWN_FAILURES, format!("{HEADING}{lines}")).context("writing the known failures")?;
    Ok(0)
}

#[derive(Default)]
struct Tally {
    passed: u32,
    failed: u32,
    left_out: u32,
}

impl Tally {
    fn add(&mut self, verdict: &Verdict) {
        match verdict {
            Verdict::Passed => self.passed += 1,
            Verdict::Failed(_) => self.failed += 1,
            Verdict::LeftOut(_) => self.left_out += 1,
        }
    }

    fn print(&self, name: &str) {
        let Tally { passed, failed, left_out } = *self;
        // Rounded down, so that only a clean run shows 100%.
        let rate = |of: u32| {
            (passed * 10_000).checked_div(of).map_or("-".into(), |rate| format!("{:.2}%", f64::from(rate) / 100.0))
        };
        let (of_run, of_all) = (rate(passed + failed), rate(passed + failed + left_out));
        println!("{name:<20}{passed:>8}{failed:>8}{left_out:>10}{of_run:>10}{of_all:>10}");
    }
}

pub fn print_rates(verdicts: &[(&str, Verdict)]) {
    let (mut total, mut folders, mut reasons) =
        (Tally::default(), BTreeMap::<_, Tally>::new(), BTreeMap::<_, u32>::new());
    for (path, verdict) in verdicts {
        total.add(verdict);
        folders.entry(folder_of(path)).or_default().add(verdict);
        if let Verdict::LeftOut(reason) = verdict {
            *reasons.entry(reason).or_default() += 1;
        }
    }
    println!("\n{:<20}{:>8}{:>8}{:>10}{:>10}{:>10}", "folder", "passed", "failed", "left out", "of run", "of all");
    folders.iter().for_each(|(folder, tally)| tally.print(folder));
    total.print("total");
    if !reasons.is_empty() {
        let counts: Vec<_> = reasons.iter().map(|(reason, count)| format!("{reason} {count}")).collect();
        println!("Left out: {}", counts.join(", "));
    }
}
