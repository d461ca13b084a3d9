//! The tracefile that `genhtml` and coverage services read.

use super::Summary;
use std::collections::HashMap;
use std::fmt::{self, Write};
use std::path::Path;

/// The format knows a function by its name alone, which therefore must be unique and fit in a field.
fn function_names(file: &Summary) -> Vec<String> {
    let mut uses: HashMap<String, u32> = HashMap::new();
    let unique = |function: &super::summary::Function| {
        let name = if function.name.is_empty() {
            "(anonymous)".into()
        } else {
            function.name.replace(|character: char| character.is_control() || character == ',', "_")
        };
        match *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name}({count})"),
        }
    };
    file.functions.iter().map(unique).collect()
}

fn write_record(out: &mut String, file: &Summary, folder: &Path) -> fmt::Result {
    let ([lines, functions, branches], names) = (file.tallies(), function_names(file));
    writeln!(out, "TN:\nSF:{}", file.name(folder))?;
    file.functions.iter().zip(&names).try_for_each(|(function, name)| writeln!(out, "FN:{},{name}", function.line))?;
    file.functions
        .iter()
        .zip(&names)
        .try_for_each(|(function, name)| writeln!(out, "FNDA:{},{name}", function.calls))?;
    writeln!(out, "FNF:{}\nFNH:{}", functions.total, functions.covered)?;
    for (block, choice) in file.branches.chunk_by(|left, right| left.choice == right.choice).enumerate() {
        choice
            .iter()
            .enumerate()
            .try_for_each(|(index, branch)| writeln!(out, "BRDA:{},{block},{index},{}", branch.line, branch.count))?;
    }
    writeln!(out, "BRF:{}\nBRH:{}", branches.total, branches.covered)?;
    file.lines.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"))?;
    writeln!(out, "LF:{}\nLH:{}\nend_of_record", lines.total, lines.covered)
}

/// Files are named from `folder`.
pub fn lcov(files: &[Summary], folder: &Path) -> String {
    let mut out = String::new();
    // Writing to a string cannot fail.
    let _ = files.iter().try_for_each(|file| write_record(&mut out, file, folder));
    out
}
