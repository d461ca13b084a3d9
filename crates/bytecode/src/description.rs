//! The bytes that tell a later compilation about the code around it.
//!
//! A scope's description is a header, a table of hashes and offsets, and an entry for each variable, so a name is found
//! in place however large the scope is.
//!
//! A variable needs no check for its dead zone in a closure that is made after its declaration has run. So each
//! function notes the position at which it is made, and each variable the position from which it is ready.

use glowplug_syntax::{BindingKind, Name, Names, Spelling, Surroundings};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState};

/// What a lazy function needs to know of the place where it stands.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub surroundings: Surroundings,
    /// Where it is made, as seen by the innermost described scope.
    pub position: u32,
}

impl Origin {
    const SIZE: usize = 5;

    pub fn with_record(self, record: &[u8]) -> Box<[u8]> {
        [&self.position.to_le_bytes(), &[self.surroundings.bits()][..], record].concat().into()
    }

    pub fn read(saved: &[u8]) -> (Origin, &[u8]) {
        let surroundings = Surroundings::from_bits_retain(byte(saved, 4));
        (Origin { surroundings, position: word(saved, 0) }, saved.get(Origin::SIZE..).unwrap_or_default())
    }
}

crate::operands::byte_enum! {
    /// What a scope is besides its variables.
    pub enum Nature {
        Plain,
        /// Its first slot is the object of a `with`.
        With,
        /// Its first slot is `undefined` or an object of the variables that `eval` has added.
        EvalVariables,
        /// As `EvalVariables`, for an `eval` among parameters, whose variables lie outside theirs.
        ParameterEvalVariables,
        /// The place of a direct `eval`. No scope exists for it at run time.
        CallSite,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub nature: Nature,
    /// Of a `CallSite`.
    pub surroundings: Surroundings,
    /// Where the scopes further out see the code inside this one, unless they belong to the same function.
    pub position_outside: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub slot: u32,
    pub ready_at: u32,
    pub kind: BindingKind,
    pub is_cell: bool,
    pub is_reassigned: bool,
}

impl Entry {
    #[inline]
    fn read(bytes: &[u8]) -> Option<Entry> {
        Some(Entry {
            slot: word(bytes, 4),
            ready_at: word(bytes, 8),
            kind: *BindingKind::ALL.get(usize::from(byte(bytes, 13)))?,
            is_cell: byte(bytes, 14) & 1 != 0,
            is_reassigned: byte(bytes, 14) & 2 != 0,
        })
    }
}

const SEED: usize = 10;
const HEADER_SIZE: usize = SEED + 4;
const BUCKET_SIZE: usize = 8;
const ENTRY_SIZE: usize = 15;

#[inline]
fn word(bytes: &[u8], at: usize) -> u32 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&word| u32::from_le_bytes(word))
}

#[inline]
fn byte(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

/// Zero, unless the names crowd into a part of the table, as they would if they were chosen to collide.
fn choose_seed(hashes: impl Iterator<Item = u32>, buckets: usize) -> u32 {
    const STRETCH: usize = 256;
    const CROWDED: usize = 232;
    if buckets <= STRETCH {
        return 0;
    }
    let mut counts = vec![0; buckets / STRETCH];
    hashes.for_each(|hash| counts[(hash as usize & (buckets - 1)) / STRETCH] += 1);
    if counts.iter().any(|&count| count > CROWDED) { RandomState::new().hash_one(()) as u32 | 1 } else { 0 }
}

#[inline]
fn hash_of(names: &Names, name: Name, seed: u32) -> u32 {
    if seed == 0 {
        return names.hash(name);
    }
    BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, names.spelling(name).bytes)) as u32
}

pub(crate) fn describe(
    header: Header,
    names: &Names,
    entries: impl Iterator<Item = (Name, Entry)> + Clone,
) -> Box<[u8]> {
    let (count, text_size) =
        entries.clone().fold((0, 0), |(count, size), (name, _)| (count + 1, size + names.spelling(name).bytes.len()));
    let buckets = (count + count / 2 + 1_usize).next_power_of_two();
    let mut bytes = Vec::with_capacity(HEADER_SIZE + BUCKET_SIZE * buckets + ENTRY_SIZE * count + text_size);
    bytes.extend((buckets as u32 - 1).to_le_bytes());
    bytes.extend(header.position_outside.unwrap_or(u32::MAX).to_le_bytes());
    bytes.extend([header.nature as u8, header.surroundings.bits()]);
    let seed = choose_seed(entries.clone().map(|(name, _)| names.hash(name)), buckets);
    bytes.extend(seed.to_le_bytes());
    bytes.resize(HEADER_SIZE + BUCKET_SIZE * buckets, 0);
    for (name, entry) in entries {
        let hash = hash_of(names, name, seed);
        let mut bucket = hash as usize & (buckets - 1);
        while word(&bytes, HEADER_SIZE + BUCKET_SIZE * bucket) != 0 {
            bucket = (bucket + 1) & (buckets - 1);
        }
        let offset = bytes.len() as u32;
        bytes[HEADER_SIZE + BUCKET_SIZE * bucket..][..BUCKET_SIZE]
            .copy_from_slice([offset, hash].map(u32::to_le_bytes).as_flattened());
        let spelling = names.spelling(name);
        for field in [spelling.bytes.len() as u32, entry.slot, entry.ready_at] {
            bytes.extend(field.to_le_bytes());
        }
        bytes.extend([
            spelling.wide.into(),
            entry.kind as u8,
            u8::from(entry.is_cell) | u8::from(entry.is_reassigned) << 1,
        ]);
        bytes.extend_from_slice(spelling.bytes);
    }
    bytes.into()
}

#[derive(Clone, Copy)]
pub(crate) struct Description<'a>(&'a [u8]);

impl<'a> Description<'a> {
    pub fn new(bytes: &'a [u8]) -> Description<'a> {
        Description(bytes)
    }

    pub fn header(self) -> Header {
        Header {
            nature: Nature::ALL.get(usize::from(byte(self.0, 8))).copied().unwrap_or(Nature::Plain),
            surroundings: Surroundings::from_bits_retain(byte(self.0, 9)),
            position_outside: Some(word(self.0, 4)).filter(|&position| position != u32::MAX),
        }
    }

    pub fn find(self, names: &Names, name: Name) -> Option<Entry> {
        let (mask, hash) = (word(self.0, 0), hash_of(names, name, word(self.0, SEED)));
        let mut bucket = hash & mask;
        loop {
            let at = HEADER_SIZE + BUCKET_SIZE * bucket as usize;
            let offset = word(self.0, at) as usize;
            let entry = self.0.get(offset..).filter(|_| offset != 0)?;
            if word(self.0, at + 4) == hash
                && let spelling = names.spelling(name)
                && word(entry, 0) as usize == spelling.bytes.len()
                && byte(entry, 12) == u8::from(spelling.wide)
                && entry.get(ENTRY_SIZE..)?.starts_with(spelling.bytes)
            {
                return Entry::read(entry);
            }
            bucket = (bucket + 1) & mask;
        }
    }

    /// Each variable, with its name.
    pub fn entries(self) -> impl Iterator<Item = (String, Entry)> {
        let mut rest = self.0.get(HEADER_SIZE + BUCKET_SIZE * (word(self.0, 0) as usize + 1)..).unwrap_or_default();
        std::iter::from_fn(move || {
            let (entry, end) = (rest, ENTRY_SIZE + word(rest, 0) as usize);
            let spelling = Spelling { bytes: entry.get(ENTRY_SIZE..end)?, wide: byte(entry, 12) != 0 };
            rest = &entry[end..];
            Some((String::from_utf16_lossy(&Vec::from_iter(spelling.units())), Entry::read(entry)?))
        })
    }
}
