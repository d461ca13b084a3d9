//! A function's table of exception handlers: rows of a position and the target for code from there on, or zero.

use glowplug_bytecode::Handler;
use std::collections::BTreeSet;

/// Where the handlers' ranges overlap, the earliest in the list wins.
pub(super) fn encode(handlers: &[Handler]) -> Vec<u8> {
    let mut edges: Vec<(u32, usize)> = handlers
        .iter()
        .enumerate()
        .flat_map(|(index, handler)| [(handler.start, index), (handler.end, index)])
        .collect();
    edges.sort_unstable();
    let (mut open, mut table) = (BTreeSet::new(), Vec::new());
    for (position, index) in edges {
        if !open.remove(&index) {
            open.insert(index);
        }
        let target = open.first().map_or(0, |&innermost| handlers[innermost].target);
        table.extend([position, target].into_iter().flat_map(u32::to_ne_bytes));
    }
    table
}

pub(super) fn find(table: &[u8], position: u32) -> Option<u32> {
    let rows = table.as_chunks::<4>().0.as_chunks::<2>().0;
    let after = rows.partition_point(|&[start, _]| u32::from_ne_bytes(start) <= position);
    Some(u32::from_ne_bytes(rows[after.checked_sub(1)?][1])).filter(|&target| target != 0)
}
