//! From a function's counters to the ranges that V8 reports. Tools compare these exactly, so the steps are V8's too.

use super::CoverageRange;
use glowplug_vm::for_builtins::{Block, BlockKind};

/// The end of a continuation, until it is extended.
const OPEN: u32 = 0;

/// What `sweep` shows of a range.
struct Around<'a> {
    /// The innermost of the ranges kept so far that contains it, or else the function.
    parent: CoverageRange,
    is_top_level: bool,
    /// The range after it, if that is within the parent.
    next: Option<&'a mut CoverageRange>,
}

/// Keeps the ranges for which `keep` is true. They are sorted.
fn sweep(
    function: CoverageRange,
    ranges: &mut Vec<CoverageRange>,
    mut keep: impl FnMut(&mut CoverageRange, Around) -> bool,
) {
    let (mut enclosing, mut kept) = (Vec::<CoverageRange>::new(), 0);
    for index in 0..ranges.len() {
        let mut range = ranges[index];
        while enclosing.pop_if(|outer| outer.end <= range.start).is_some() {}
        let parent = enclosing.last().copied().unwrap_or(function);
        let next = ranges.get_mut(index + 1).filter(|next| next.start < parent.end);
        if keep(&mut range, Around { parent, is_top_level: enclosing.is_empty(), next }) {
            enclosing.push(range);
            ranges[kept] = range;
            kept += 1;
        }
    }
    ranges.truncate(kept);
}

fn sort(ranges: &mut [CoverageRange]) {
    ranges.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
}

fn merge_neighbours(function: CoverageRange, ranges: &mut Vec<CoverageRange>) {
    sweep(function, ranges, |range, around| {
        let equal = around.next.filter(|next| next.start == range.end && next.count == range.count);
        equal.map(|next| next.start = range.start).is_none()
    });
}

/// No count is above `most`.
pub(super) fn of_blocks(function: CoverageRange, blocks: &[(Block, u64)], most: u64) -> Vec<CoverageRange> {
    let range_of = |&(block, count): &(Block, u64)| {
        let end = match block.kind {
            BlockKind::Body | BlockKind::Arm => block.end,
            BlockKind::Continuation => OPEN,
            BlockKind::Function | BlockKind::ExtraArm | BlockKind::Statement => return None,
        };
        Some(CoverageRange { start: block.start, end, count: count.min(most) })
    };
    let mut ranges: Vec<CoverageRange> = blocks.iter().filter_map(range_of).collect();
    sort(&mut ranges);
    ranges.dedup_by(|range, before| range.end == OPEN && range.start == before.start);
    sweep(function, &mut ranges, |range, around| {
        if range.end == OPEN {
            // A function's closing brace never shows as not run.
            range.end = around.next.map_or(around.parent.end - u32::from(around.is_top_level), |next| next.start);
        }
        range.start < function.end
    });
    merge_neighbours(function, &mut ranges);
    sort(&mut ranges);
    ranges.dedup_by(|range, before| {
        let is_same = (range.start, range.end) == (before.start, before.end);
        before.count = if is_same { before.count.max(range.count) } else { before.count };
        is_same
    });
    sweep(function, &mut ranges, |range, around| range.count != around.parent.count);
    merge_neighbours(function, &mut ranges);
    sweep(function, &mut ranges, |range, around| range.count > 0 || around.parent.count > 0);
    ranges.retain(|range| range.start != range.end);
    ranges
}
