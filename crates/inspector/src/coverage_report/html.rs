//! One page, with no script: the table, and the source of the file that is chosen in it.

use super::summary::totals;
use super::{Summary, Tally};
use html_escape::encode_text;
use std::collections::HashSet;
use std::fmt::{self, Write};
use std::path::Path;

const HEAD: &str = concat!(
    "<!doctype html>\n<meta charset=utf-8>\n<title>Coverage</title>\n",
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<style>\n",
    include_str!("report.css"),
    "</style>\n<h1>Coverage</h1>\n",
    "<table><tr><th>File<th>Lines<th>Functions<th>Branches<th>Bytes never run<th>Uncovered lines\n",
);

fn write_cells(out: &mut String, tallies: [Tally; 3], bytes: usize) -> fmt::Result {
    for tally in tallies {
        let Tally { covered, total } = tally;
        write!(
            out,
            "<td><small>{covered}/{total}</small> {:.1}% <meter value={0} max=100 low=50 high=80 optimum=100></meter>",
            tally.percent()
        )?;
    }
    write!(out, "<td>{bytes}")
}

fn write_source(out: &mut String, file: &Summary) -> fmt::Result {
    let absent_elses: HashSet<usize> =
        file.branches.iter().filter(|branch| branch.is_empty && branch.count == 0).map(|branch| branch.line).collect();
    let ends = file.line_starts.iter().skip(1).copied().chain([file.source.len()]);
    for (line, (&start, end)) in (1..).zip(file.line_starts.iter().zip(ends)).filter(|(_, (start, end))| *start < end) {
        match file.lines.get(&line) {
            Some(&count) => {
                write!(out, "<div class={}><i>{line}</i><b>{count}×</b>", if count > 0 { "ran" } else { "missed" })?
            }
            None => write!(out, "<div><i>{line}</i><b></b>")?,
        }
        let mut at = start;
        for stretch in file.is_missed[start..end].chunk_by(|left, right| left == right) {
            let text = String::from_utf16_lossy(&file.source[at..][..stretch.len()]);
            let text = encode_text(text.trim_end_matches(['\r', '\n']));
            if stretch[0] {
                write!(out, "<mark>{text}</mark>")?
            } else {
                out.push_str(&text)
            }
            at += stretch.len();
        }
        out.push_str(if absent_elses.contains(&line) { "<em>never false</em></div>" } else { "</div>" });
    }
    Ok(())
}

fn write_page(out: &mut String, files: &[Summary], folder: &Path) -> fmt::Result {
    for (index, file) in files.iter().enumerate() {
        write!(out, "<tr><td><a href=#file{index}>{}</a>", encode_text(&file.name(folder)))?;
        write_cells(out, file.tallies(), file.bytes_never_run())?;
        writeln!(out, "<td>{}", file.uncovered_lines().join(", "))?;
    }
    let (tallies, bytes) = totals(files);
    if files.is_empty() {
        out.push_str("<tfoot><tr><td>No files");
    } else {
        out.push_str("<tfoot><tr><td>All files");
        write_cells(out, tallies, bytes)?;
    }
    out.push_str("<td></table>\n");
    for (index, file) in files.iter().enumerate() {
        write!(
            out,
            "<section id=file{index}><h2>{} <a href=#>all files</a></h2><pre>",
            encode_text(&file.name(folder))
        )?;
        write_source(out, file)?;
        out.push_str("</pre></section>\n");
    }
    Ok(())
}

/// Files are named from `folder`.
pub fn html(files: &[Summary], folder: &Path) -> String {
    let mut out = String::from(HEAD);
    // Writing to a string cannot fail.
    let _ = write_page(&mut out, files, folder);
    out
}
