//! A borrowed run of code units.

use std::cmp::Ordering;
use std::hash::Hasher;

#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// WhiteSpace or LineTerminator.
pub fn is_whitespace(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000 | 0xfeff)
}

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Units::Latin1(bytes) => bytes.len(),
            Units::Utf16(units) => units.len(),
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub(crate) fn byte_len(self) -> usize {
        self.len() << u8::from(matches!(self, Units::Utf16(_)))
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        match self {
            Units::Latin1(bytes) => bytes[index].into(),
            Units::Utf16(units) => units[index],
        }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        (index < self.len()).then(|| self.at(index))
    }

    /// The code point or lone surrogate at `index`. It takes two units if it is above 0xFFFF.
    #[inline]
    pub fn code_point_at(self, index: usize) -> u32 {
        match (self.at(index), self.get(index + 1)) {
            (high @ 0xd800..=0xdbff, Some(low @ 0xdc00..=0xdfff)) => {
                0x10000 + ((u32::from(high) - 0xd800) << 10) + (u32::from(low) - 0xdc00)
            }
            (unit, _) => unit.into(),
        }
    }

    #[inline(always)]
    pub fn slice(self, start: usize, end: usize) -> Units<'a> {
        match self {
            Units::Latin1(bytes) => Units::Latin1(&bytes[start..end]),
            Units::Utf16(units) => Units::Utf16(&units[start..end]),
        }
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    pub fn trim(self) -> Units<'a> {
        let end = self.iter().rposition(|unit| !is_whitespace(unit)).map_or(0, |last| last + 1);
        self.slice(self.iter().position(|unit| !is_whitespace(unit)).unwrap_or(0), end)
    }

    /// Lone surrogates become U+FFFD.
    pub fn to_rust(self) -> String {
        match self {
            Units::Latin1(bytes) => match bytes.is_ascii().then(|| str::from_utf8(bytes)) {
                Some(Ok(ascii)) => ascii.to_owned(),
                _ => bytes.iter().copied().map(char::from).collect(),
            },
            Units::Utf16(units) => String::from_utf16_lossy(units),
        }
    }

    pub fn compare(self, other: Units) -> Ordering {
        match (self, other) {
            (Units::Latin1(left), Units::Latin1(right)) => left.cmp(right),
            _ => self.iter().cmp(other.iter()),
        }
    }

    /// Calls `use_bytes` with the units as Latin-1, if they all fit.
    #[inline]
    pub(crate) fn narrowed<T>(self, use_bytes: impl FnOnce(&[u8]) -> T) -> Option<T> {
        match self {
            Units::Latin1(bytes) => Some(use_bytes(bytes)),
            Units::Utf16(units) if units.iter().all(|&unit| unit < 256) => {
                Some(use_bytes(&units.iter().map(|&unit| unit as u8).collect::<Vec<u8>>()))
            }
            Units::Utf16(_) => None,
        }
    }

    /// Feeds the contents to a hasher, in the same way for either width.
    #[inline]
    pub(crate) fn feed(self, hasher: &mut impl Hasher) {
        if self.narrowed(|bytes| hasher.write(bytes)).is_none() {
            self.iter().for_each(|unit| hasher.write_u16(unit));
        }
    }

    #[inline]
    pub(crate) fn hash(self) -> u32 {
        let mut hasher = rustc_hash::FxHasher::default();
        self.feed(&mut hasher);
        (hasher.finish() as u32).max(1)
    }

    /// The array index that these units spell canonically.
    #[inline]
    pub fn array_index(self) -> Option<u32> {
        if !(1..=10).contains(&self.len()) || (self.at(0) == u16::from(b'0') && self.len() > 1) {
            return None;
        }
        let digits = |sum: u64, unit: u16| Some(sum * 10 + u64::from(char::from_u32(unit.into())?.to_digit(10)?));
        u32::try_from(self.iter().try_fold(0, digits)?).ok().filter(|&index| index != u32::MAX)
    }
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Units) -> bool {
        match (*self, *other) {
            (Units::Latin1(left), Units::Latin1(right)) => left == right,
            (Units::Utf16(left), Units::Utf16(right)) => left == right,
            (Units::Latin1(narrow), Units::Utf16(wide)) | (Units::Utf16(wide), Units::Latin1(narrow)) => {
                narrow.len() == wide.len() && narrow.iter().zip(wide).all(|(&byte, &unit)| u16::from(byte) == unit)
            }
        }
    }
}

impl<'a> From<&'a glowplug_bytecode::Text> for Units<'a> {
    fn from(text: &'a glowplug_bytecode::Text) -> Units<'a> {
        match text {
            glowplug_bytecode::Text::Narrow(bytes) => Units::Latin1(bytes),
            glowplug_bytecode::Text::Wide(units) => Units::Utf16(units),
        }
    }
}
