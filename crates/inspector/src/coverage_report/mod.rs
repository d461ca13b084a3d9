//! The report of `--coverage`: a table, an LCOV file and a page. It counts statements, so it is exact where V8's ranges
//! are not, such as after a call that throws.

mod html;
mod lcov;
mod originals;
mod selection;
mod summary;
mod table;

pub use html::html;
pub use lcov::lcov;
pub use selection::Selection;
pub use summary::{Summary, Tally};
pub use table::table;

use glowplug::{BlockKind, Context, FunctionCounts, ScriptInfo};
use glowplug_url::Url;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Part {
    Function(String),
    Statement,
    /// With where its choice is made.
    Branch(u32),
}

/// A range, in UTF-16 units, and what it is.
type Key = (u32, u32, Part);

/// One file's counters, in a form that a child process can hand to its parent.
#[derive(Serialize, Deserialize)]
pub struct FileCounts {
    path: PathBuf,
    source: String,
    counts: Vec<(Key, u64)>,
}

fn path_of(script: &ScriptInfo) -> Option<PathBuf> {
    if script.name.starts_with('/') {
        Some(script.name.clone().into())
    } else {
        Url::parse(&script.name)?.to_file_path()
    }
}

fn counts_of(functions: Vec<FunctionCounts>) -> Vec<(Key, u64)> {
    let mut counts = Vec::new();
    // The first is the file's top level, and a class's initializers are nothing that its author wrote as a function.
    for (index, function) in functions.into_iter().enumerate() {
        if index > 0 && !function.name.starts_with('<') {
            let calls = function.blocks.first().map_or(0, |&(_, calls)| calls);
            counts.push(((function.start, function.end, Part::Function(function.name)), calls));
        }
        counts.extend(function.blocks.into_iter().filter_map(|(block, count)| {
            let part = match block.kind {
                BlockKind::Statement => Part::Statement,
                BlockKind::Arm | BlockKind::ExtraArm => Part::Branch(block.choice),
                _ => return None,
            };
            Some(((block.start, block.end, part), count))
        }));
    }
    counts
}

/// Of the files that have been loaded.
pub fn collect(cx: &mut Context, base: &Path, with_node_modules: bool) -> Vec<FileCounts> {
    let is_wanted = |path: PathBuf| (with_node_modules || !selection::is_in_package(&path, base)) && path.is_file();
    let totals = cx.coverage_totals(|script| path_of(script).is_some_and(is_wanted));
    let mut by_id: HashMap<u32, _> =
        totals.into_iter().map(|(script, functions)| (script.id, (script, functions))).collect();
    let sources = cx.with_sources(|id| by_id.contains_key(&id), |id, source| (id, source.to_rust()));
    let file = |(id, source): (u32, String)| {
        let (script, mut functions) = by_id.remove(&id)?;
        // In a module the functions that are hoisted come before the top level.
        functions.sort_by_key(|function| (function.start, std::cmp::Reverse(function.end), !function.name.is_empty()));
        Some(FileCounts { path: path_of(&script)?, source, counts: counts_of(functions) })
    };
    sources.into_iter().filter_map(file).collect()
}

pub fn encode(files: &[FileCounts]) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(files)
}

pub fn decode(bytes: &[u8]) -> serde_json::Result<Vec<FileCounts>> {
    serde_json::from_slice(bytes)
}

type Merged = BTreeMap<(PathBuf, String), BTreeMap<Key, u64>>;

/// Adds up the counts of a file that was loaded more than once with the same source.
fn merge(files: impl IntoIterator<Item = FileCounts>) -> Merged {
    let mut merged = Merged::new();
    for FileCounts { path, source, counts } in files {
        let sums = merged.entry((path, source)).or_default();
        counts.into_iter().for_each(|(key, count)| *sums.entry(key).or_default() += count);
    }
    merged
}

/// The original files that `selection` has, in order of path.
pub fn summarize(scripts: Vec<FileCounts>, selection: &Selection, base: &Path) -> Vec<Summary> {
    // Merging first has each map read once, however many processes loaded its script.
    let scripts = merge(scripts).into_iter();
    let scripts =
        scripts.map(|((path, source), counts)| FileCounts { path, source, counts: counts.into_iter().collect() });
    let mut merged = merge(scripts.flat_map(originals::originals_of).filter(|file| selection.has(&file.path, base)));
    // A script may only have borrowed a file's name.
    let is_as_saved = |(path, source): &&(PathBuf, String)| {
        std::fs::read(path).is_ok_and(|saved| String::from_utf8_lossy(&saved).ends_with(source.as_str()))
    };
    let saved: HashMap<PathBuf, String> = merged.keys().filter(is_as_saved).cloned().collect();
    merged.retain(|(path, source), _| saved.get(path).is_none_or(|saved| saved == source));
    merged.into_iter().map(|((path, source), counts)| Summary::new(path, &source, counts)).collect()
}
