//! Backreferences, for both engines.

use crate::case::CaseTable;
use crate::program::{BACKWARD, DECODE, IGNORE_CASE};
use crate::utf16;

/// Matches a copy of the capture `[start, end]` next to `position`, and returns the position past it.
pub fn follow<U: Copy + Eq + Into<u32>>(
    text: &[U],
    position: usize,
    [start, end]: [i32; 2],
    mode: u32,
) -> Option<usize> {
    if start < 0 || end < 0 {
        return Some(position);
    }
    let captured = text.get(start as usize..end as usize)?;
    let past = if mode & BACKWARD == 0 { position + captured.len() } else { position.checked_sub(captured.len())? };
    let candidate = text.get(position.min(past)..position.max(past))?;
    let decode = mode & DECODE != 0;
    let equal = captured == candidate || mode & IGNORE_CASE != 0 && equal_ignoring_case(captured, candidate, decode);
    (equal && !(decode && utf16::splits_pair(text, past))).then_some(past)
}

/// Characters that are equal but for case take the same number of units, so both texts advance together.
fn equal_ignoring_case<U: Copy + Into<u32>>(first: &[U], second: &[U], unicode: bool) -> bool {
    let cases = CaseTable::new(unicode);
    let mut position = 0;
    while let Some(((ours, past), (theirs, _))) =
        utf16::step(first, position, false, unicode).zip(utf16::step(second, position, false, unicode))
    {
        if !cases.equal(ours, theirs) {
            return false;
        }
        position = past;
    }
    true
}
