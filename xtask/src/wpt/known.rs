//! The list of known failures, whose first lines give its format.

use anyhow::{Context, Result, bail};
use regex_lite::Regex;

const LIST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/wpt-known-failures.txt");
const ALL: &str = "*";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Excuse {
    /// It counts as a failure.
    Fails,
    /// It counts in no rate.
    IsLeftOut,
}

struct Entry {
    line: String,
    excuse: Excuse,
    files: Regex,
    /// `None` for all of the files' tests.
    names: Option<Regex>,
    has_file_run: bool,
    has_failed: bool,
}

pub struct KnownFailures(Vec<Entry>);

/// `*` stands for any text.
fn to_regex(pattern: &str) -> Result<Regex> {
    let pieces = Vec::from_iter(pattern.split('*').map(regex_lite::escape));
    Ok(Regex::new(&format!("(?s)^{}$", pieces.join(".*")))?)
}

impl KnownFailures {
    pub fn read() -> Result<KnownFailures> {
        let list = std::fs::read_to_string(LIST).context("reading the known failures")?;
        let to_entry = |line: &str| {
            let (excuse, rest) = match line.split_once(' ') {
                Some(("fail", rest)) => (Excuse::Fails, rest),
                Some(("skip", rest)) => (Excuse::IsLeftOut, rest),
                _ => bail!("this starts with neither `fail` nor `skip`: {line}"),
            };
            let (files, names) = rest.split_once(" | ").unwrap_or((rest, ALL));
            let (files, names) = (to_regex(files)?, (names != ALL).then(|| to_regex(names)).transpose()?);
            Ok(Entry { line: line.into(), excuse, files, names, has_file_run: false, has_failed: false })
        };
        let lines = list.lines().filter(|line| !line.starts_with('#') && !line.is_empty());
        lines.map(to_entry).collect::<Result<_>>().map(KnownFailures)
    }

    /// If it does not, the file counts as run.
    pub fn leaves_out(&mut self, file: &str) -> bool {
        let mut entries = Vec::from_iter(self.0.iter_mut().filter(|entry| entry.files.is_match(file)));
        let is_left_out = entries.iter().any(|entry| entry.excuse == Excuse::IsLeftOut && entry.names.is_none());
        entries.iter_mut().for_each(|entry| entry.has_file_run |= !is_left_out);
        is_left_out
    }

    /// For a test that has failed.
    pub fn excuse_for(&mut self, file: &str, name: &str) -> Option<Excuse> {
        let matches = |entry: &&mut Entry| {
            entry.files.is_match(file) && entry.names.as_ref().is_none_or(|names| names.is_match(name))
        };
        let entry = self.0.iter_mut().find(matches)?;
        entry.has_failed = true;
        Some(entry.excuse)
    }

    /// The `fail` lines whose files have run without such a failure.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(|entry| entry.excuse == Excuse::Fails && entry.has_file_run && !entry.has_failed)
            .map(|entry| &*entry.line)
    }
}
