//! Surrogate pairs. Patterns and inputs may hold lone surrogates, so characters are `u32`, not `char`.

pub const LEAD: u32 = 0xd800;
pub const TRAIL: u32 = 0xdc00;
/// How many surrogates there are of each kind.
pub const SURROGATES: u32 = 0x400;

#[inline]
pub fn is_lead(unit: u32) -> bool {
    unit.wrapping_sub(LEAD) < SURROGATES
}

#[inline]
pub fn is_trail(unit: u32) -> bool {
    unit.wrapping_sub(TRAIL) < SURROGATES
}

#[inline]
pub fn combine(lead: u32, trail: u32) -> u32 {
    0x10000 + (lead - LEAD) * SURROGATES + (trail - TRAIL)
}

/// The pair for a character that needs one.
pub fn split(character: u32) -> Option<[u32; 2]> {
    character.checked_sub(0x10000).map(|rest| [LEAD + rest / SURROGATES, TRAIL + rest % SURROGATES])
}

/// Whether `position` is between the halves of a pair.
#[inline]
pub fn splits_pair<U: Copy + Into<u32>>(text: &[U], position: usize) -> bool {
    text.get(position).is_some_and(|&unit| is_trail(unit.into())) && position > 0 && is_lead(text[position - 1].into())
}

/// The character next to `position` in the given direction, and the position past it. Pairs are joined if `decode`.
#[inline]
pub fn step<U: Copy + Into<u32>>(text: &[U], position: usize, backward: bool, decode: bool) -> Option<(u32, usize)> {
    let past = if backward { position.checked_sub(1)? } else { position + 1 };
    let unit = (*text.get(position.min(past))?).into();
    if decode && splits_pair(text, past) {
        return Some((combine(text[past - 1].into(), text[past].into()), if backward { past - 1 } else { past + 1 }));
    }
    Some((unit, past))
}
