//! Finding one run of code units in another, in linear time.

use glowplug_vm::Units;
use memchr::memmem;

/// Below this many bytes, preparing a vector search costs more than it saves.
const SHORT_TEXT: usize = 64;

fn narrow(units: &[u16]) -> Option<Vec<u8>> {
    units.iter().map(|&unit| u8::try_from(unit).ok()).collect()
}

#[inline]
fn find_bytes(text: &[u8], pattern: &[u8]) -> Option<usize> {
    match *pattern {
        [] => Some(0),
        [byte] if text.len() < 16 => text.iter().position(|&candidate| candidate == byte),
        [byte] => memchr::memchr(byte, text),
        [first, .., last] if text.len() < SHORT_TEXT => text
            .windows(pattern.len())
            .position(|window| window[0] == first && window[pattern.len() - 1] == last && window == pattern),
        _ => memmem::find(text, pattern),
    }
}

fn wide_bytes(pattern: Units) -> Vec<u8> {
    pattern.iter().flat_map(u16::to_ne_bytes).collect()
}

/// Wide text is searched as bytes, skipping hits that straddle units.
fn find_wide(text: &[u16], pattern: Units) -> Option<usize> {
    let Some(first) = pattern.get(0) else { return Some(0) };
    let is_at =
        |index: usize| text.get(index..index + pattern.len()).is_some_and(|window| Units::Utf16(window) == pattern);
    if text.len() < SHORT_TEXT {
        return (0..text.len()).find(|&index| text[index] == first && is_at(index));
    }
    let bytes: &[u8] = bytemuck::cast_slice(text);
    if pattern.len() == 1 {
        // The larger byte is the rarer: the other is usually zero.
        let [low, high] = first.to_le_bytes();
        return memchr::memchr_iter(low.max(high), bytes).map(|hit| hit / 2).find(|&index| text[index] == first);
    }
    let needle = wide_bytes(pattern);
    let finder = memmem::Finder::new(&needle);
    let mut from = 0;
    loop {
        from += finder.find(&bytes[from..])?;
        if from.is_multiple_of(2) {
            return Some(from / 2);
        }
        from += 1;
    }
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
        (Units::Latin1(text), Units::Latin1(&[byte])) => memchr::memrchr(byte, text),
        (Units::Latin1(text), Units::Latin1(pattern)) => memmem::rfind(text, pattern),
        (Units::Latin1(text), Units::Utf16(pattern)) => memmem::rfind(text, &narrow(pattern)?),
        (Units::Utf16(text), _) if pattern.len() == 1 => text.iter().rposition(|&unit| unit == pattern.at(0)),
        (Units::Utf16(text), _) => {
            let (mut bytes, needle): (&[u8], _) = (bytemuck::cast_slice(text), wide_bytes(pattern));
            let finder = memmem::FinderRev::new(&needle);
            loop {
                let hit = finder.rfind(bytes)?;
                if hit.is_multiple_of(2) {
                    return Some(hit / 2);
                }
                bytes = &bytes[..hit + needle.len() - 1];
            }
        }
    }
}
