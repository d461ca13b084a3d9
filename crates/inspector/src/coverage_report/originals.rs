//! Moves a script's counts to the files that its author wrote: through a source map, or back to its TypeScript.

use super::{FileCounts, Part};
use crate::source_maps;
use glowplug::Units;
use glowplug_url::Url;
use sourcemap::SourceMap;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Converts between offsets in UTF-16 units and lines and columns, which count from zero.
struct Lines {
    /// The last is the text's length.
    starts: Vec<u32>,
}

impl Lines {
    fn new(text: &str) -> Lines {
        let lengths = text.split_inclusive('\n').map(|line| line.encode_utf16().count() as u32);
        let ends = lengths.scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        Lines { starts: std::iter::once(0).chain(ends).collect() }
    }

    fn place_of(&self, offset: u32) -> (u32, u32) {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        (line as u32, offset - self.starts[line])
    }

    /// A column past the end of the line stands for that end.
    fn offset_of(&self, line: u32, column: u32) -> Option<u32> {
        let (start, next) = (self.starts.get(line as usize)?, self.starts.get(line as usize + 1)?);
        Some(start.saturating_add(column).min(*next))
    }
}

fn read_saved(path: &Path) -> Option<String> {
    let bytes = path.is_file().then(|| std::fs::read(path))?.ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn map_of(script: &FileCounts) -> Option<SourceMap> {
    // Most scripts have none, and are spared the conversion.
    let units: Vec<u16> =
        script.source.contains("sourceMappingURL=").then(|| script.source.encode_utf16().collect())?;
    source_maps::decoded(&Url::from_file_path(script.path.to_str()?)?, Units::Utf16(&units))
}

struct Original {
    counts: FileCounts,
    lines: Lines,
}

/// How webpack's names for the code that it makes up begin.
const BUNDLERS_OWN: [&str; 3] = ["webpack/", "external ", "ignored|"];

/// A URL such as `webpack://app/./src/a.ts` has a path from the project's folder, which is somewhere above the script.
fn path_of(source: &Url, script: &Path) -> Option<PathBuf> {
    if source.scheme() == "file" {
        return source.to_file_path();
    }
    let path = source.decoded_path();
    let name = path.strip_prefix('/').filter(|name| !BUNDLERS_OWN.iter().any(|start| name.starts_with(start)))?;
    let folder_with = |name: &str| script.ancestors().find(|folder| folder.join(name).is_file());
    Some(folder_with(name).or_else(|| folder_with("package.json")).or(script.parent())?.join(name))
}

fn original_of(script: &Path, map: &SourceMap, index: u32) -> Option<Original> {
    let path = path_of(&Url::parse(map.get_source(index)?)?, script)?;
    // The map's copy is what the code was made from, even if the file has changed since.
    let text = map.get_source_contents(index).map(String::from).or_else(|| read_saved(&path))?;
    let source = text.trim_start_matches('\u{feff}').to_owned();
    Some(Original { lines: Lines::new(&source), counts: FileCounts { path, source, counts: Vec::new() } })
}

/// `None` if no count has an original that can be read. Code that the map does not cover is the compiler's own.
fn through_map(script: &FileCounts, map: &SourceMap) -> Option<Vec<FileCounts>> {
    let generated = Lines::new(&script.source);
    let mut originals: BTreeMap<u32, Original> =
        (0..map.get_source_count()).filter_map(|index| Some((index, original_of(&script.path, map, index)?))).collect();
    // The file, the offset there of the mapping that an offset falls in, and the offset moved as far on from that.
    let locate = |offset: u32| {
        let (line, column) = generated.place_of(offset);
        let token = map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)?;
        let lines = &originals.get(&token.get_src_id())?.lines;
        let at = |distance: u32| lines.offset_of(token.get_src_line(), token.get_src_col().saturating_add(distance));
        Some((token.get_src_id(), at(0)?, at(column.saturating_sub(token.get_dst_col()) + 1)?))
    };
    let moved = script.counts.iter().filter_map(|((start, end, part), count)| {
        let (file, new_start, _) = locate(*start)?;
        let in_file = |offset: u32| locate(offset).filter(|&(other, ..)| other == file);
        let new_end = in_file(end.saturating_sub(1)).map_or(new_start + 1, |(.., after)| after.max(new_start + 1));
        let part = match part {
            Part::Branch(choice) => Part::Branch(in_file(*choice).map_or(new_start, |(_, choice, _)| choice)),
            other => other.clone(),
        };
        Some((file, ((new_start, if start == end { new_start } else { new_end }, part), *count)))
    });
    for (file, count) in moved.collect::<Vec<_>>() {
        originals.get_mut(&file)?.counts.counts.push(count);
    }
    let files: Vec<FileCounts> =
        originals.into_values().map(|original| original.counts).filter(|file| !file.counts.is_empty()).collect();
    (!files.is_empty()).then_some(files)
}

/// TypeScript runs with blanks in place of its types, so the saved file has the same positions.
fn with_types(mut script: FileCounts) -> FileCounts {
    let is_typescript =
        script.path.extension().is_some_and(|ending| ["ts", "mts", "cts"].iter().any(|name| ending == *name));
    if let Some(saved) = is_typescript.then(|| read_saved(&script.path)).flatten() {
        let saved = if script.source.starts_with('\u{feff}') { &saved } else { saved.trim_start_matches('\u{feff}') };
        if saved.encode_utf16().count() == script.source.encode_utf16().count() {
            script.source = saved.into();
        }
    }
    script
}

pub(super) fn originals_of(script: FileCounts) -> Vec<FileCounts> {
    map_of(&script).and_then(|map| through_map(&script, &map)).unwrap_or_else(|| vec![with_types(script)])
}
