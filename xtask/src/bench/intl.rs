//! `Intl` and `Temporal`, beside the peers that have them.

use super::engines::{medians, printed_numbers, race};
use super::table::Table;
use super::{Bench, folder};
use anyhow::Result;

/// What the numbers that `operations.js` prints are.
const OPERATIONS: [&str; 12] = [
    "`format` of a date",
    "`toLocaleDateString` with options",
    "`format` of a price",
    "`toLocaleString` of a number",
    "`new NumberFormat`",
    "`select` of a plural",
    "`format` of a list",
    "A sort by `localeCompare`, for each of 20,000 words",
    "Graphemes, for each of 100,000",
    "`PlainDate.add`",
    "`ZonedDateTime.add`",
    "Parsing and printing a `ZonedDateTime`",
];

pub fn all(bench: &Bench) -> Result<()> {
    let engines = || bench.runtimes();
    let running = |file| Vec::from_iter(engines().map(|engine| engine.with(folder().join("intl").join(file))));
    let mut process = Table::new("A process, in ms", engines());
    process.add("One date in `de-DE`", race(&running("one-date.js"), 20 * bench.runs)?);
    process.conclude();

    let mut table = Table::new("`Intl` and `Temporal`, in ns", engines());
    let figures = medians(&running("operations.js"), bench.runs, printed_numbers)?;
    for (index, label) in OPERATIONS.iter().enumerate() {
        table.add(label, figures.iter().map(|row| row[index]).collect());
    }
    table.conclude();
    Ok(())
}
