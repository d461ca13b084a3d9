//! The letters after a pattern.

use std::fmt::{self, Write};
use std::ops::BitOr;

/// A set of the flags `dgimsuvy`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Flags(u8);

/// In the order of their bits, which is also that of `RegExp.prototype.flags`.
const LETTERS: &[u8; 8] = b"dgimsuvy";

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const HAS_INDICES: Flags = Flags(1);
    pub const GLOBAL: Flags = Flags(2);
    pub const IGNORE_CASE: Flags = Flags(4);
    pub const MULTILINE: Flags = Flags(8);
    pub const DOT_ALL: Flags = Flags(16);
    pub const UNICODE: Flags = Flags(32);
    pub const UNICODE_SETS: Flags = Flags(64);
    pub const STICKY: Flags = Flags(128);

    /// Reads bytes or UTF-16 units. `None` for an unknown or repeated letter, or for `u` with `v`.
    pub fn parse<U: Copy + Into<u16>>(text: &[U]) -> Option<Flags> {
        let flags = text.iter().try_fold(Flags::NONE, |flags, &unit| {
            let flag = Flags(1 << LETTERS.iter().position(|&letter| u16::from(letter) == unit.into())?);
            (!flags.contains(flag)).then_some(flags | flag)
        })?;
        (!flags.contains(Flags::UNICODE | Flags::UNICODE_SETS)).then_some(flags)
    }

    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    #[inline]
    pub const fn from_bits(bits: u8) -> Flags {
        Flags(bits)
    }

    #[inline]
    pub const fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }

    #[inline]
    pub const fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    /// In alphabetical order.
    pub fn letters(self) -> impl Iterator<Item = u8> {
        (0..8).filter(move |bit| self.0 >> bit & 1 != 0).map(|bit| LETTERS[bit])
    }

    /// Whether text is read as code points: `u` or `v`.
    #[inline]
    pub const fn is_unicode(self) -> bool {
        self.contains(Flags::UNICODE) || self.contains(Flags::UNICODE_SETS)
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letters().try_for_each(|letter| out.write_char(letter.into()))
    }
}
