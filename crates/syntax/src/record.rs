//! What the first pass saves about a function, so that nothing inside it is analyzed or skimmed twice.
//!
//! A record is a header, the records of the inner functions in order, and a byte of flags for each binding that the
//! function declares. Parsing the function again declares the same bindings in the same order, so it reads their flags
//! from here and steps over the inner functions.

use crate::{BindingFlags, FunctionFlags, FunctionForm, Uses};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    /// Where an arrow function starts, or any other's parameters.
    pub start: u32,
    pub end: u32,
    /// Where a function expression's name is, or zero.
    pub name_start: u32,
    pub inner_size: u32,
    pub binding_count: u32,
    pub length: u16,
    pub form: FunctionForm,
    pub flags: FunctionFlags,
    pub uses: Uses,
    pub implicit: Implicit,
}

/// The flags of the bindings that exist only if something refers to them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Implicit {
    pub arguments: BindingFlags,
    pub own_name: BindingFlags,
}

impl Header {
    pub const SIZE: usize = 27;

    pub fn record_size(&self) -> u32 {
        Header::SIZE as u32 + self.inner_size + self.binding_count
    }

    pub fn write(&self, bytes: &mut [u8]) {
        let words = [self.start, self.end, self.name_start, self.inner_size, self.binding_count];
        for (chunk, word) in bytes.chunks_exact_mut(4).zip(words) {
            chunk.copy_from_slice(&word.to_le_bytes());
        }
        let [low, high] = self.length.to_le_bytes();
        let Implicit { arguments, own_name } = self.implicit;
        let rest = [low, high, self.form as u8, self.flags.bits(), self.uses.bits(), arguments.bits(), own_name.bits()];
        bytes[20..Header::SIZE].copy_from_slice(&rest);
    }

    pub fn read(bytes: &[u8]) -> Option<Header> {
        let bytes: &[u8; Header::SIZE] = bytes.first_chunk()?;
        let word = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        Some(Header {
            start: word(0),
            end: word(1),
            name_start: word(2),
            inner_size: word(3),
            binding_count: word(4),
            length: u16::from_le_bytes([bytes[20], bytes[21]]),
            form: *FunctionForm::ALL.get(usize::from(bytes[22]))?,
            flags: FunctionFlags::from_bits_retain(bytes[23]),
            uses: Uses::from_bits_retain(bytes[24]),
            implicit: Implicit {
                arguments: BindingFlags::from_bits_retain(bytes[25]),
                own_name: BindingFlags::from_bits_retain(bytes[26]),
            },
        })
    }
}

/// How far parsing has got through a function's record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Replay {
    pub next_inner: u32,
    pub inner_end: u32,
    pub next_flags: u32,
    /// Where the next inner function starts if it is an arrow, and otherwise `u32::MAX`.
    pub next_arrow: u32,
}

impl Replay {
    pub fn new(records: &[u8], at: u32, header: &Header) -> Replay {
        let first = at + Header::SIZE as u32;
        let inner_end = first + header.inner_size;
        let mut replay = Replay { next_inner: first, inner_end, next_flags: inner_end, next_arrow: u32::MAX };
        replay.look_ahead(records);
        replay
    }

    fn peek(&self, records: &[u8]) -> Option<Header> {
        Header::read(records.get(self.next_inner as usize..self.inner_end as usize)?)
    }

    fn look_ahead(&mut self, records: &[u8]) {
        let arrow = self.peek(records).filter(|header| header.form == FunctionForm::Arrow);
        self.next_arrow = arrow.map_or(u32::MAX, |header| header.start);
    }

    /// The next inner function's record: where it is, and its header.
    pub fn take_inner(&mut self, records: &[u8]) -> Option<(u32, Header)> {
        let (at, header) = (self.next_inner, self.peek(records)?);
        self.next_inner += header.record_size();
        self.look_ahead(records);
        Some((at, header))
    }

    pub fn take_flags(&mut self, records: &[u8]) -> BindingFlags {
        self.next_flags += 1;
        BindingFlags::from_bits_retain(records.get(self.next_flags as usize - 1).copied().unwrap_or(0))
    }
}
