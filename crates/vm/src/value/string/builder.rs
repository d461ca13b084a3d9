//! Building a string piece by piece, outside the heap.

use super::{JsString, Units};
use crate::Vm;
use crate::execution::Completion;

/// Stays Latin-1 until it meets a unit that is not. Past the longest string it drops what it is given, and `finish`
/// throws; a loop that may get there should call `check_length` as it goes.
#[derive(Default)]
pub struct StringBuilder {
    narrow: Vec<u8>,
    wide: Vec<u16>,
    /// The parts of a rope that are yet to be read. It is kept only for its room.
    pending: Vec<JsString>,
    is_wide: bool,
    overflowed: bool,
}

impl StringBuilder {
    pub fn new() -> StringBuilder {
        StringBuilder::default()
    }

    pub fn with_capacity(capacity: usize) -> StringBuilder {
        StringBuilder { narrow: Vec::with_capacity(capacity.min(1 << 26)), ..StringBuilder::default() }
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.is_wide { Units::Utf16(&self.wide) } else { Units::Latin1(&self.narrow) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.narrow.truncate(len);
        self.wide.truncate(len);
    }

    /// Makes it empty and narrow again, keeping its memory.
    pub fn clear(&mut self) {
        self.truncate(0);
        (self.is_wide, self.overflowed) = (false, false);
    }

    #[cold]
    fn widen(&mut self) {
        self.wide.reserve(self.narrow.capacity());
        self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
        self.is_wide = true;
    }

    #[inline]
    pub fn push_byte(&mut self, latin1: u8) {
        if self.is_wide { self.wide.push(latin1.into()) } else { self.narrow.push(latin1) }
    }

    /// The first `len` of these Latin-1 units. Copying a fixed number is quicker than copying few.
    #[inline(always)]
    pub fn push_prefix<const N: usize>(&mut self, latin1: &[u8; N], len: usize) {
        #[inline(always)]
        fn push<U: Copy>(units: &mut Vec<U>, more: &[U], len: usize) {
            let end = units.len() + len;
            units.extend_from_slice(more);
            units.truncate(end);
        }
        if self.is_wide {
            push(&mut self.wide, &latin1.map(u16::from), len)
        } else {
            push(&mut self.narrow, latin1, len)
        }
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        if let Ok(byte) = u8::try_from(unit) {
            return self.push_byte(byte);
        }
        if !self.is_wide {
            self.widen();
        }
        self.wide.push(unit);
    }

    /// Takes lone surrogates too.
    #[inline]
    pub fn push_code_point(&mut self, code_point: u32) {
        match code_point.checked_sub(0x10000) {
            None => self.push_unit(code_point as u16),
            Some(rest) => {
                self.push_unit(0xd800 + (rest >> 10) as u16);
                self.push_unit(0xdc00 + (rest & 0x3ff) as u16);
            }
        }
    }

    #[inline]
    pub fn push_units(&mut self, units: Units) {
        if self.len() + units.len() > JsString::MAX_LENGTH as usize {
            self.overflowed = true;
            return;
        }
        match units {
            Units::Latin1(bytes) if self.is_wide => self.wide.extend(bytes.iter().copied().map(u16::from)),
            Units::Latin1(bytes) => self.narrow.extend_from_slice(bytes),
            Units::Utf16(units) if self.is_wide => self.wide.extend_from_slice(units),
            Units::Utf16(units) if units.iter().fold(0, |all, unit| all | unit) < 256 => {
                self.narrow.extend(units.iter().map(|&unit| unit as u8));
            }
            Units::Utf16(units) => {
                self.widen();
                self.wide.extend_from_slice(units);
            }
        }
    }

    pub fn push_str(&mut self, mut text: &str) {
        while !text.is_empty() {
            let (chunk, rest) = text.split_at(text.ceil_char_boundary(super::TEXT_CHUNK));
            if chunk.is_ascii() {
                self.push_units(Units::Latin1(chunk.as_bytes()));
            } else {
                chunk.encode_utf16().for_each(|unit| self.push_unit(unit));
            }
            text = rest;
        }
    }

    /// Appends a string. A rope is read where it lies.
    #[inline]
    pub fn push(&mut self, vm: &Vm, string: JsString) {
        match string.as_flat(vm) {
            Some(flat) => self.push_units(flat.units(vm)),
            None => self.push_rope(vm, string),
        }
    }

    fn push_rope(&mut self, vm: &Vm, rope: JsString) {
        let mut part = rope;
        loop {
            let Some(flat) = part.as_flat(vm) else {
                self.pending.push(part.right(vm));
                part = part.left(vm);
                continue;
            };
            self.push_units(flat.units(vm));
            match self.pending.pop() {
                Some(next) if !self.overflowed => part = next,
                _ => return self.pending.clear(),
            }
        }
    }

    #[inline]
    pub fn check_length(&self, vm: &mut Vm) -> Completion<()> {
        JsString::check_length(vm, if self.overflowed { usize::MAX } else { self.len() })
    }

    pub fn finish(&self, vm: &mut Vm) -> Completion<JsString> {
        self.check_length(vm)?;
        JsString::from_units(vm, self.units())
    }
}
