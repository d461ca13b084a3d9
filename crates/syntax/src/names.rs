//! Interned identifiers and strings. The words that the front end knows have fixed numbers.

use crate::token::TokenKind;
use std::hash::{BuildHasher, RandomState};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub u32);

macro_rules! known_names {
    (keywords { $($keyword:ident $keyword_text:literal)* } others { $($name:ident $text:literal)* }) => {
        #[allow(dead_code, non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { EMPTY, $($keyword,)* $($name,)* }

        impl Name {
            pub const EMPTY: Name = Name(Known::EMPTY as u32);
            $(pub const $name: Name = Name(Known::$name as u32);)*
        }

        const KNOWN: &[&str] = &["", $($keyword_text,)* $($text,)*];
        /// The token for each name up to the last reserved word.
        const KEYWORDS: &[TokenKind] = &[TokenKind::Identifier, $(TokenKind::$keyword,)*];
    };
}

known_names! {
    keywords {
        Break "break" Case "case" Catch "catch" Class "class" Const "const" Continue "continue" Debugger "debugger"
        Default "default" Delete "delete" Do "do" Else "else" Enum "enum" Export "export" Extends "extends"
        False "false" Finally "finally" For "for" Function "function" If "if" Import "import" In "in"
        InstanceOf "instanceof" New "new" Null "null" Return "return" Super "super" Switch "switch" This "this"
        Throw "throw" True "true" Try "try" TypeOf "typeof" Var "var" Void "void" While "while" With "with"
    }
    others {
        IMPLEMENTS "implements" INTERFACE "interface" PACKAGE "package" PRIVATE "private" PROTECTED "protected"
        PUBLIC "public" STATIC "static" LET "let" YIELD "yield"
        AWAIT "await" ASYNC "async" EVAL "eval" ARGUMENTS "arguments"
        AS "as" FROM "from" GET "get" SET "set" OF "of" META "meta" TARGET "target" USING "using"
        CONSTRUCTOR "constructor" PRIVATE_CONSTRUCTOR "#constructor" PROTOTYPE "prototype" PROTO "__proto__"
        LENGTH "length" NEXT "next" DONE "done" VALUE "value" UNDEFINED "undefined" NAN "NaN" INFINITY "Infinity"
        DIRECT_CALL "$call"
        NEW_TARGET "%new.target" CALLEE "%callee" HOME "%home" FIELDS "%fields" WITH_OBJECT "%with"
        VARIABLES "%variables" MODULE "%module" DEFAULT_EXPORT "%default"
    }
}

impl Name {
    pub const THIS: Name = Name(Known::This as u32);
    pub const DEFAULT: Name = Name(Known::Default as u32);
    pub const RETURN: Name = Name(Known::Return as u32);
    pub const THROW: Name = Name(Known::Throw as u32);

    #[inline]
    pub(crate) fn token_kind(self) -> TokenKind {
        KEYWORDS.get(self.0 as usize).copied().unwrap_or(TokenKind::Identifier)
    }

    /// Whether some context restricts or gives a meaning to this identifier. Most are spared all checks.
    #[inline]
    pub(crate) fn is_special(self) -> bool {
        self <= Name::ARGUMENTS
    }

    pub(crate) fn is_reserved_in_strict_code(self) -> bool {
        (Name::IMPLEMENTS..=Name::YIELD).contains(&self)
    }

    pub(crate) fn is_eval_or_arguments(self) -> bool {
        self == Name::EVAL || self == Name::ARGUMENTS
    }
}

/// A name's code units: Latin-1 if they all fit, and otherwise little-endian UTF-16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelling<'a> {
    pub bytes: &'a [u8],
    pub wide: bool,
}

impl Spelling<'_> {
    pub fn units(self) -> impl Iterator<Item = u16> {
        let width = if self.wide { 2 } else { 1 };
        self.bytes.chunks_exact(width).map(|unit| u16::from_le_bytes([unit[0], unit.get(1).copied().unwrap_or(0)]))
    }
}

#[derive(Clone, Copy)]
struct Entry {
    /// The first eight bytes, which settle most comparisons.
    head: u64,
    start: u32,
    /// The length in bytes, with `WIDE`.
    size: u32,
    hash: u32,
    /// Scope analysis keeps its state for each name here, on a cache line that the lexer has just touched.
    state: NameState,
}

#[derive(Clone, Copy)]
pub(crate) struct NameState {
    /// The innermost binding in the open scopes, or zero.
    pub binding: u32,
    /// Where the name was last put among the unresolved references. It may be out of date.
    pub reference: u32,
}

const WIDE: u32 = 1 << 31;
const FIRST_CAPACITY: usize = 512;
/// A longer search for a free slot means that the names were chosen to collide.
const MAX_PROBES: usize = 128;

/// Up to eight bytes of `text[at..end]`.
#[inline(always)]
const fn word(text: &[u8], at: usize, end: usize) -> u64 {
    let count = end - at;
    if let Some(chunk) = text.split_at(at).1.first_chunk::<8>() {
        let all = u64::from_le_bytes(*chunk);
        return if count >= 8 { all } else { all & ((1 << (count * 8)) - 1) };
    }
    let (mut all, mut index) = (0, 0);
    while index < count {
        all |= (text[at + index] as u64) << (index * 8);
        index += 1;
    }
    all
}

#[inline(always)]
const fn head_and_hash(text: &[u8], start: usize, end: usize) -> (u64, u32) {
    const fn mix(value: u64) -> u64 {
        let product = value as u128 * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    }
    let head = word(text, start, end);
    let mut hash = mix(head ^ 0x243f_6a88_85a3_08d3);
    let mut at = start + 8;
    while at < end {
        hash = mix(hash ^ word(text, at, end));
        at += 8;
    }
    (head, (hash >> 24) as u32)
}

struct Seed {
    table: [u32; FIRST_CAPACITY],
    entries: [Entry; KNOWN.len()],
    text: [u8; 640],
}

/// The known names, interned at build time so that starting a parse is three copies.
static SEED: Seed = {
    let blank = Entry { head: 0, start: 0, size: 0, hash: 0, state: NameState { binding: 0, reference: 0 } };
    let mut seed = Seed { table: [0; FIRST_CAPACITY], entries: [blank; KNOWN.len()], text: [0; 640] };
    let (mut index, mut start) = (1, 0);
    while index < KNOWN.len() {
        let text = KNOWN[index].as_bytes();
        let (head, hash) = head_and_hash(text, 0, text.len());
        seed.entries[index] = Entry { head, start: start as u32, size: text.len() as u32, hash, ..blank };
        seed.text.split_at_mut(start).1.split_at_mut(text.len()).0.copy_from_slice(text);
        let mut slot = hash as usize % FIRST_CAPACITY;
        while seed.table[slot] != 0 {
            slot = (slot + 1) % FIRST_CAPACITY;
        }
        seed.table[slot] = index as u32;
        start += text.len();
        index += 1;
    }
    seed
};

pub struct Names {
    /// Open addressing. Zero is a free slot, since the empty name is never looked up.
    table: Vec<u32>,
    entries: Vec<Entry>,
    text: Vec<u8>,
    /// Once names have collided, this hash places them in the table.
    keyed: Option<RandomState>,
}

impl Names {
    #[expect(clippy::new_without_default, reason = "it starts with the known names")]
    pub fn new() -> Names {
        let mut entries = Vec::with_capacity(FIRST_CAPACITY / 2);
        entries.extend_from_slice(&SEED.entries);
        let mut text = Vec::with_capacity(2048);
        text.extend_from_slice(&SEED.text);
        Names { table: SEED.table.to_vec(), entries, text, keyed: None }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Interns the Latin-1 `text[start..end]`. The bytes after `end` only make the reads wider.
    #[inline(always)]
    pub(crate) fn intern_range(&mut self, text: &[u8], start: usize, end: usize) -> Name {
        self.intern_bytes(text, start, end, 0)
    }

    #[inline]
    pub(crate) fn intern_units(&mut self, units: &[u16]) -> Name {
        const SHORT: usize = 64;
        let (mut narrow, mut all) = ([0; SHORT + 8], if units.len() <= SHORT { 0 } else { u16::MAX });
        for (byte, &unit) in narrow.iter_mut().zip(units) {
            *byte = unit as u8;
            all |= unit;
        }
        if all < 256 { self.intern_range(&narrow, 0, units.len()) } else { self.intern_long_or_wide(units) }
    }

    #[inline(never)]
    fn intern_long_or_wide(&mut self, units: &[u16]) -> Name {
        let (bytes, wide): (Vec<u8>, u32) = if units.iter().fold(0, |all, unit| all | unit) < 256 {
            (units.iter().map(|&unit| unit as u8).collect(), 0)
        } else {
            (units.iter().map(|unit| unit.to_le_bytes()).collect::<Vec<[u8; 2]>>().into_flattened(), WIDE)
        };
        self.intern_bytes(&bytes, 0, bytes.len(), wide)
    }

    pub fn intern_str(&mut self, text: &str) -> Name {
        self.intern_units(&text.encode_utf16().collect::<Vec<u16>>())
    }

    #[inline(always)]
    fn intern_bytes(&mut self, text: &[u8], start: usize, end: usize, wide: u32) -> Name {
        if start == end {
            return Name::EMPTY;
        }
        let (head, hash) = head_and_hash(text, start, end);
        let length = end - start;
        let size = length as u32 | wide;
        let mask = self.table.len() - 1;
        let mut slot = self.home(hash, &text[start..end]) & mask;
        loop {
            let index = self.table[slot];
            if index == 0 {
                return self.insert(slot, &text[start..end], head, size, hash);
            }
            let entry = &self.entries[index as usize];
            if entry.head == head && entry.size == size {
                let (mut at, own) = (8, entry.start as usize);
                while at < length && word(text, start + at, end) == word(&self.text, own + at, own + length) {
                    at += 8;
                }
                if at >= length {
                    return Name(index);
                }
            }
            slot = (slot + 1) & mask;
        }
    }

    #[inline(never)]
    fn insert(&mut self, slot: usize, bytes: &[u8], head: u64, size: u32, hash: u32) -> Name {
        let index = self.entries.len() as u32;
        let state = NameState { binding: 0, reference: 0 };
        self.entries.push(Entry { head, start: self.text.len() as u32, size, hash, state });
        self.text.extend_from_slice(bytes);
        self.table[slot] = index;
        if self.entries.len() * 2 > self.table.len() {
            self.rebuild(self.table.len() * 4);
        } else if self.keyed.is_none() && slot.wrapping_sub(hash as usize) & (self.table.len() - 1) > MAX_PROBES {
            self.keyed = Some(RandomState::new());
            self.rebuild(self.table.len());
        }
        Name(index)
    }

    #[inline(always)]
    fn home(&self, hash: u32, bytes: &[u8]) -> usize {
        #[cold]
        fn keyed_home(keyed: &RandomState, bytes: &[u8]) -> usize {
            keyed.hash_one(bytes) as usize
        }
        self.keyed.as_ref().map_or(hash as usize, |keyed| keyed_home(keyed, bytes))
    }

    fn rebuild(&mut self, capacity: usize) {
        self.table = vec![0; capacity];
        for name in (1..self.entries.len() as u32).map(Name) {
            let mut slot = self.home(self.hash(name), self.spelling(name).bytes) & (capacity - 1);
            while self.table[slot] != 0 {
                slot = (slot + 1) & (capacity - 1);
            }
            self.table[slot] = name.0;
        }
    }

    #[inline]
    pub fn spelling(&self, name: Name) -> Spelling<'_> {
        let entry = &self.entries[name.0 as usize];
        let bytes = &self.text[entry.start as usize..][..(entry.size & !WIDE) as usize];
        Spelling { bytes, wide: entry.size & WIDE != 0 }
    }

    /// Depends on the spelling alone, so it may be saved.
    #[inline]
    pub fn hash(&self, name: Name) -> u32 {
        self.entries[name.0 as usize].hash
    }

    /// For messages.
    pub fn display(&self, name: Name) -> String {
        String::from_utf16_lossy(&self.spelling(name).units().collect::<Vec<u16>>())
    }

    pub fn is_array_index(&self, name: Name) -> bool {
        match self.spelling(name) {
            Spelling { wide: true, .. } => false,
            Spelling { bytes: b"0", .. } => true,
            Spelling { bytes: digits @ [b'1'..=b'9', ..], .. } => {
                str::from_utf8(digits).is_ok_and(|digits| digits.parse::<u32>().is_ok_and(|index| index != u32::MAX))
            }
            _ => false,
        }
    }

    #[inline(always)]
    pub(crate) fn state(&mut self, name: Name) -> &mut NameState {
        &mut self.entries[name.0 as usize].state
    }
}
