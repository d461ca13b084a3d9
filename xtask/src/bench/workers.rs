//! Worker threads, beside the peers that have them.

use super::engines::{medians, printed_numbers};
use super::table::Table;
use super::{Bench, folder};
use anyhow::Result;

/// Each program, with what the numbers that it prints are.
const PROGRAMS: [(&str, &[&str]); 2] = [
    ("start.js", &["From `new Worker` to its first message", "The same, for a process's first worker"]),
    ("messages.js", &["A number there and back", "A small object", "1,000 small objects", "1 MiB, transferred"]),
];

pub fn all(bench: &Bench) -> Result<()> {
    let engines = || bench.runtimes();
    let mut table = Table::new("Workers, in µs", engines());
    for (file, labels) in PROGRAMS {
        let running = Vec::from_iter(engines().map(|engine| engine.with(folder().join("workers").join(file))));
        let figures = medians(&running, bench.runs, printed_numbers)?;
        for (index, label) in labels.iter().enumerate() {
            table.add(label, figures.iter().map(|row| row[index]).collect());
        }
    }
    table.conclude();
    Ok(())
}
