//! A file's counts, by line.

use super::{Key, Part};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub covered: usize,
    pub total: usize,
}

impl Tally {
    fn of(counts: impl Iterator<Item = u64>) -> Tally {
        counts.map(|count| Tally { covered: usize::from(count > 0), total: 1 }).sum()
    }

    /// Rounded down to a tenth, so that it is 100 only if nothing is missing.
    pub fn percent(self) -> f64 {
        (1000 * self.covered).checked_div(self.total).map_or(100.0, |tenths| tenths as f64 / 10.0)
    }
}

impl std::iter::Sum for Tally {
    fn sum<Tallies: Iterator<Item = Tally>>(tallies: Tallies) -> Tally {
        tallies.fold(Tally::default(), |sum, tally| Tally {
            covered: sum.covered + tally.covered,
            total: sum.total + tally.total,
        })
    }
}

pub(super) struct Function {
    pub(super) name: String,
    pub(super) line: usize,
    pub(super) calls: u64,
}

pub(super) struct Branch {
    /// Where the choice is made, and on which line.
    pub(super) choice: u32,
    pub(super) line: usize,
    pub(super) start: u32,
    pub(super) is_empty: bool,
    pub(super) count: u64,
}

/// Lines count from one.
pub struct Summary {
    pub(super) path: PathBuf,
    pub(super) source: Vec<u16>,
    pub(super) line_starts: Vec<usize>,
    /// For each on which a statement or a function starts: the most that any statement there, or else that function, ran.
    /// It is zero if one of those statements, or a function that is all on that line, never ran.
    pub(super) lines: BTreeMap<usize, u64>,
    pub(super) functions: Vec<Function>,
    pub(super) branches: Vec<Branch>,
    /// For each unit of the source: whether the innermost part around it never ran.
    pub(super) is_missed: Vec<bool>,
}

impl Summary {
    pub(super) fn new(path: PathBuf, text: &str, counts: BTreeMap<Key, u64>) -> Summary {
        let source: Vec<u16> = text.encode_utf16().collect();
        let ends_line = |at: usize| source[at] == 10 || (source[at] == 13 && source.get(at + 1) != Some(&10));
        let line_starts: Vec<usize> =
            std::iter::once(0).chain((0..source.len()).filter(|&at| ends_line(at)).map(|at| at + 1)).collect();
        let line_of = |position: u32| line_starts.partition_point(|&start| start <= position as usize);
        let (mut lines, mut functions, mut branches, mut is_missed) =
            (BTreeMap::new(), Vec::new(), Vec::new(), vec![false; source.len()]);
        let mut parts: Vec<_> = counts.into_iter().collect();
        parts.sort_by_key(|&((start, end, _), _)| (start, std::cmp::Reverse(end)));
        let mut partly_run = Vec::new();
        for ((start, end, part), count) in parts {
            let is_on_one_line = line_of(start) == line_of(end.saturating_sub(1));
            if count == 0 && (part == Part::Statement || (is_on_one_line && matches!(part, Part::Function(_)))) {
                partly_run.push(line_of(start));
            }
            is_missed.get_mut(start as usize..end as usize).unwrap_or_default().fill(count == 0);
            match part {
                Part::Statement => {
                    _ = lines
                        .entry(line_of(start))
                        .and_modify(|most: &mut u64| *most = count.max(*most))
                        .or_insert(count)
                }
                Part::Function(name) => functions.push(Function { name, line: line_of(start), calls: count }),
                Part::Branch(choice) => {
                    branches.push(Branch { choice, line: line_of(choice), start, is_empty: start == end, count })
                }
            }
        }
        functions.iter().for_each(|function| _ = lines.entry(function.line).or_insert(function.calls));
        lines.extend(partly_run.into_iter().map(|line| (line, 0)));
        branches.sort_by_key(|branch| (branch.choice, branch.start));
        Summary { path, source, line_starts, lines, functions, branches, is_missed }
    }

    pub fn line_tally(&self) -> Tally {
        Tally::of(self.lines.values().copied())
    }

    /// Of lines, functions and branches.
    pub(super) fn tallies(&self) -> [Tally; 3] {
        let (calls, taken) =
            (self.functions.iter().map(|function| function.calls), self.branches.iter().map(|branch| branch.count));
        [self.line_tally(), Tally::of(calls), Tally::of(taken)]
    }

    /// In UTF-8.
    pub(super) fn bytes_never_run(&self) -> usize {
        let missed =
            self.source.iter().zip(&self.is_missed).filter(|&(_, &is_missed)| is_missed).map(|(&unit, _)| unit);
        char::decode_utf16(missed).map(|character| character.map_or(3, char::len_utf8)).sum()
    }

    /// Such as "3-5, 9". A stretch goes on over lines that have no code.
    pub(super) fn uncovered_lines(&self) -> Vec<String> {
        let lines: Vec<_> = self.lines.iter().collect();
        let stretches =
            lines.chunk_by(|left, right| (*left.1 == 0) == (*right.1 == 0)).filter(|stretch| *stretch[0].1 == 0);
        stretches
            .map(|stretch| {
                if let [first, .., last] = stretch {
                    format!("{}-{}", first.0, last.0)
                } else {
                    stretch[0].0.to_string()
                }
            })
            .collect()
    }

    /// Relative to `folder`, if it is inside it.
    pub(super) fn name(&self, folder: &Path) -> String {
        self.path.strip_prefix(folder).unwrap_or(&self.path).to_string_lossy().replace(char::is_control, "\u{fffd}")
    }
}

pub(super) fn totals(files: &[Summary]) -> ([Tally; 3], usize) {
    let tallies = [0, 1, 2].map(|index| files.iter().map(|file| file.tallies()[index]).sum());
    (tallies, files.iter().map(Summary::bytes_never_run).sum())
}
