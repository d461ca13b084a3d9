//! The table that is printed.

use super::summary::totals;
use super::{Summary, Tally};
use std::path::Path;

/// The page has them all.
const MAX_STRETCHES: usize = 12;

fn row(name: String, tallies: [Tally; 3], bytes: usize, mut uncovered: Vec<String>) -> [String; 6] {
    if uncovered.len() > MAX_STRETCHES {
        uncovered.splice(MAX_STRETCHES.., ["...".into()]);
    }
    let [lines, functions, branches] = tallies.map(|tally| format!("{:.1}%", tally.percent()));
    [name, lines, functions, branches, bytes.to_string(), uncovered.join(", ")]
}

/// Files are named from `folder`.
pub fn table(files: &[Summary], folder: &Path) -> String {
    let (tallies, bytes) = totals(files);
    let mut rows =
        vec![["File", "Lines", "Functions", "Branches", "Bytes never run", "Uncovered lines"].map(String::from)];
    rows.extend(
        files.iter().map(|file| row(file.name(folder), file.tallies(), file.bytes_never_run(), file.uncovered_lines())),
    );
    rows.push(row("All files".into(), tallies, bytes, Vec::new()));
    let [a, b, c, d, e] =
        [0, 1, 2, 3, 4].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |[name, lines, functions, branches, bytes, uncovered]: &[String; 6]| {
        format!("{name:<a$}  {lines:>b$}  {functions:>c$}  {branches:>d$}  {bytes:>e$}  {uncovered}")
            .trim_end()
            .to_owned()
            + "\n"
    };
    rows.iter().map(line).collect()
}
