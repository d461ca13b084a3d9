//! Sets of characters.

use std::ops::{BitAnd, BitOr, Not};

pub const MAX_CODE_POINT: u32 = 0x10ffff;

/// A set of the first 256 characters.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Bitmap(pub [u64; 4]);

impl Bitmap {
    pub const EMPTY: Bitmap = Bitmap([0; 4]);
    pub const FULL: Bitmap = Bitmap([u64::MAX; 4]);

    /// The part of `first..=last` that is below 256.
    pub fn range(first: u32, last: u32) -> Bitmap {
        let from = |bit: u32, word: u32| u64::MAX.checked_shl(bit.saturating_sub(word * 64)).unwrap_or(0);
        Bitmap(std::array::from_fn(|word| from(first, word as u32) & !from(last + 1, word as u32)))
    }

    #[inline]
    pub fn contains(&self, character: u32) -> bool {
        self.0.get(character as usize / 64).is_some_and(|word| word >> (character % 64) & 1 != 0)
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn iter(self) -> impl Iterator<Item = u32> {
        (0..4).flat_map(move |word: u32| {
            let nonzero = |bits: u64| Some(bits).filter(|&bits| bits != 0);
            std::iter::successors(nonzero(self.0[word as usize]), move |bits| nonzero(bits & (bits - 1)))
                .map(move |bits| word * 64 + bits.trailing_zeros())
        })
    }

    /// The first and last member, if there is no gap between them.
    pub fn as_range(self) -> Option<(u32, u32)> {
        let first = self.iter().next()?;
        let last = first + self.len() - 1;
        (self == Bitmap::range(first, last)).then_some((first, last))
    }
}

impl BitOr for Bitmap {
    type Output = Bitmap;

    fn bitor(self, other: Bitmap) -> Bitmap {
        Bitmap(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Bitmap {
    type Output = Bitmap;

    fn bitand(self, other: Bitmap) -> Bitmap {
        Bitmap(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Not for Bitmap {
    type Output = Bitmap;

    fn not(self) -> Bitmap {
        Bitmap(self.0.map(|word| !word))
    }
}

/// Any set of characters. Most stay below 256, and allocate nothing.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct CharSet {
    pub low: Bitmap,
    /// From 256 up: the characters at which membership flips, in order, starting from "out".
    pub high: Vec<u32>,
}

impl CharSet {
    pub fn of(ranges: impl IntoIterator<Item = (u32, u32)>) -> CharSet {
        let mut set = CharSet::default();
        ranges.into_iter().for_each(|(first, last)| set.add_range(first, last));
        set
    }

    pub fn digits() -> CharSet {
        CharSet::of([(0x30, 0x39)])
    }

    /// With `folded`, also the two other characters that fold to ASCII letters.
    pub fn word(folded: bool) -> CharSet {
        let low = Bitmap([0x03ff_0000_0000_0000, 0x07ff_fffe_87ff_fffe, 0, 0]);
        CharSet { low, high: if folded { vec![0x17f, 0x180, 0x212a, 0x212b] } else { Vec::new() } }
    }

    pub fn white_space() -> CharSet {
        CharSet::of([
            (0x09, 0x0d),
            (0x20, 0x20),
            (0xa0, 0xa0),
            (0x1680, 0x1680),
            (0x2000, 0x200a),
            (0x2028, 0x2029),
            (0x202f, 0x202f),
            (0x205f, 0x205f),
            (0x3000, 0x3000),
            (0xfeff, 0xfeff),
        ])
    }

    /// Everything but the line terminators.
    pub fn within_line() -> CharSet {
        CharSet::of([(0x0a, 0x0a), (0x0d, 0x0d), (0x2028, 0x2029)]).inverted()
    }

    pub fn is_empty(&self) -> bool {
        self.low == Bitmap::EMPTY && self.high.is_empty()
    }

    pub fn contains(&self, character: u32) -> bool {
        self.low.contains(character) || self.flips_through(character) % 2 == 1
    }

    fn flips_through(&self, character: u32) -> usize {
        self.high.partition_point(|&flip| flip <= character)
    }

    /// Whether a member is a surrogate or takes two units, so that matching by code point must decode.
    pub fn involves_surrogates(&self) -> bool {
        let within =
            |first: u32, last: u32| self.contains(first) || self.flips_through(first) != self.flips_through(last);
        within(0xd800, 0xdfff) || within(0x10000, MAX_CODE_POINT)
    }

    /// The member, if there is just one.
    pub fn as_single(&self) -> Option<u32> {
        match (self.low.len(), self.high.as_slice()) {
            (1, []) => self.low.iter().next(),
            (0, &[first, end]) if end == first + 1 => Some(first),
            _ => None,
        }
    }

    pub fn add(&mut self, character: u32) {
        match self.low.0.get_mut(character as usize / 64) {
            Some(word) => *word |= 1 << (character % 64),
            None => self.add_range(character, character),
        }
    }

    pub fn add_range(&mut self, first: u32, last: u32) {
        if first < 256 {
            self.low = self.low | Bitmap::range(first, last);
        }
        if last < 256 {
            return;
        }
        let (first, end) = (first.max(256), last + 1);
        if self.high.len().is_multiple_of(2) && self.high.last() < Some(&first) && end <= MAX_CODE_POINT {
            return self.high.extend([first, end]);
        }
        let (from, to) = (self.flips_through(first - 1), self.flips_through(end));
        let opening = (from % 2 == 0).then_some(first);
        let closing = (to % 2 == 0 && end <= MAX_CODE_POINT).then_some(end);
        self.high.splice(from..to, opening.into_iter().chain(closing));
    }

    pub fn inverted(mut self) -> CharSet {
        self.low = !self.low;
        if self.high.first() == Some(&256) {
            self.high.remove(0);
        } else {
            self.high.insert(0, 256);
        }
        self
    }

    pub fn unite(&mut self, other: &CharSet) {
        self.low = self.low | other.low;
        if other.high.len() <= 2 {
            if let Some(&first) = other.high.first() {
                self.add_range(first, other.high.get(1).map_or(MAX_CODE_POINT, |end| end - 1));
            }
            return;
        }
        self.merge_high(other, |ours, theirs| ours || theirs);
    }

    pub fn intersect(&mut self, other: &CharSet) {
        self.low = self.low & other.low;
        self.merge_high(other, |ours, theirs| ours && theirs);
    }

    pub fn subtract(&mut self, other: &CharSet) {
        self.low = self.low & !other.low;
        self.merge_high(other, |ours, theirs| ours && !theirs);
    }

    fn merge_high(&mut self, other: &CharSet, keep: impl Fn(bool, bool) -> bool) {
        let mut merged = Vec::with_capacity(self.high.len() + other.high.len());
        let (mut ours, mut theirs) = (0, 0);
        while let Some(&flip) = self.high.get(ours).into_iter().chain(other.high.get(theirs)).min() {
            ours += usize::from(self.high.get(ours) == Some(&flip));
            theirs += usize::from(other.high.get(theirs) == Some(&flip));
            if keep(ours % 2 == 1, theirs % 2 == 1) != (merged.len() % 2 == 1) {
                merged.push(flip);
            }
        }
        self.high = merged;
    }
}
