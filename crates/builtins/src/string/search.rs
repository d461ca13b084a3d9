//! Finding one run of code units in another, in linear time.

use glowplug_vm::for_builtins::Units;
use memchr::memmem;

/// After this many wrong candidates, a search is worth the preparation that makes it vectorized and linear.
const PATIENCE: usize = 6;
/// A search from the end of such text, which is mostly a path, is over before `memchr` has asked what the CPU can do.
const SHORT: usize = 256;

fn narrow(units: &[u16]) -> Option<Vec<u8>> {
    units.iter().map(|&unit| u8::try_from(unit).ok()).collect()
}

#[inline]
fn find_bytes(text: &[u8], pattern: &[u8]) -> Option<usize> {
    match *pattern {
        [] => Some(0),
        [byte] if text.len() < 16 => text.iter().position(|&candidate| candidate == byte),
        [byte] => memchr::memchr(byte, text),
        [first, .., last] => {
            let mut from = 0;
            for _ in 0..PATIENCE {
                from += memchr::memchr(first, &text[from..])?;
                let window = text.get(from..from + pattern.len())?;
                if window[pattern.len() - 1] == last && window == pattern {
                    return Some(from);
                }
                from += 1;
            }
            memmem::find(&text[from..], pattern).map(|index| from + index)
        }
    }
}

fn wide_bytes(pattern: Units) -> smallvec::SmallVec<[u8; 64]> {
    pattern.iter().flat_map(u16::to_ne_bytes).collect()
}

/// Wide text is searched as bytes, unless that finds a hit that straddles units.
fn find_wide(text: &[u16], pattern: Units) -> Option<usize> {
    let Some(first) = pattern.get(0) else { return Some(0) };
    let bytes: &[u8] = bytemuck::cast_slice(text);
    // The larger byte is the rarer: the other is usually zero.
    let [low, high] = first.to_le_bytes();
    let (mut candidates, mut from) = (memchr::memchr_iter(low.max(high), bytes), 0);
    for _ in 0..PATIENCE {
        let index = candidates.next()? / 2;
        if Units::Utf16(text.get(index..index + pattern.len())?) == pattern {
            return Some(index);
        }
        from = 2 * index;
    }
    let hit = from + memmem::find(&bytes[from..], &wide_bytes(pattern))?;
    if hit.is_multiple_of(2) {
        Some(hit / 2)
    } else {
        find_by_units(text.iter().copied(), &pattern.iter().collect::<Vec<_>>())
    }
}

/// Knuth, Morris and Pratt's search, for text that misleads one by bytes. The pattern is not empty.
#[cold]
fn find_by_units(mut text: impl Iterator<Item = u16>, pattern: &[u16]) -> Option<usize> {
    // For each prefix of the pattern, the length of its longest proper suffix that is a prefix too.
    let mut borders = vec![0; pattern.len()];
    let extend = |borders: &[u32], mut matched: usize, unit: u16| {
        while matched > 0 && pattern[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(pattern[matched] == unit)
    };
    for index in 1..pattern.len() {
        borders[index] = extend(&borders, borders[index - 1] as usize, pattern[index]) as u32;
    }
    let mut matched = 0;
    let last = text.position(|unit| {
        matched = extend(&borders, matched, unit);
        matched == pattern.len()
    });
    last.map(|last| last + 1 - pattern.len())
}

/// The first position at or after `from`.
#[inline]
pub fn find(text: Units, pattern: Units, from: usize) -> Option<usize> {
    if from + pattern.len() > text.len() {
        return None;
    }
    let found = match (text.slice(from, text.len()), pattern) {
        (Units::Latin1(text), Units::Latin1(pattern)) => find_bytes(text, pattern),
        (Units::Latin1(text), Units::Utf16(pattern)) => find_bytes(text, &narrow(pattern)?),
        (Units::Utf16(text), _) => find_wide(text, pattern),
    };
    found.map(|index| from + index)
}

/// The last position at or before `from`.
pub fn find_last(text: Units, pattern: Units, from: usize) -> Option<usize> {
    match (text.slice(0, text.len().min(from + pattern.len())), pattern) {
        (Units::Latin1(text), Units::Latin1(&[byte])) if text.len() < SHORT => {
            text.iter().rposition(|&candidate| candidate == byte)
        }
        (Units::Latin1(text), Units::Latin1(&[byte])) => memchr::memrchr(byte, text),
        (Units::Latin1(text), Units::Latin1(pattern)) => memmem::rfind(text, pattern),
        (Units::Latin1(text), Units::Utf16(pattern)) => memmem::rfind(text, &narrow(pattern)?),
        (Units::Utf16(text), _) if pattern.len() == 1 => text.iter().rposition(|&unit| unit == pattern.at(0)),
        (Units::Utf16(text), _) => {
            let hit = memmem::rfind(bytemuck::cast_slice(text), &wide_bytes(pattern))?;
            if hit.is_multiple_of(2) {
                return Some(hit / 2);
            }
            let from_end = find_by_units(text.iter().rev().copied(), &pattern.iter().rev().collect::<Vec<_>>())?;
            Some(text.len() - from_end - pattern.len())
        }
    }
}
