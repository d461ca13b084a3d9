//! Strings: Latin-1 or UTF-16; flat, slices of flat strings, or ropes.

mod atoms;
mod builder;
mod rope;
mod units;

pub(crate) use atoms::Atoms;
pub use builder::StringBuilder;
pub use units::{Units, is_whitespace};

use crate::Vm;
use crate::execution::{Completion, Throw};
use crate::memory::cell::{cell, header};
use crate::memory::{Cell, Holds, Kind, prefix};
use crate::value::name;

/// Its units are 16 bits wide, although they may all be small.
pub const WIDE: u16 = 1;
/// It is the one interned string with its contents.
pub const ATOM: u16 = 2;
/// `hash_or_atom` holds the atom with the same contents.
pub const FORWARDED: u16 = 4;
/// An atom that spells an array index.
pub(crate) const INDEX: u16 = 8;
/// The units are not in this cell: it is a rope if `data` is zero, and otherwise a slice of `left`.
pub const INDIRECT: u16 = 16;
/// Only slices refer to it, and it has room after them. `hash_or_atom` holds the number of units in use.
const ROOMY: u16 = 32;

/// Where a flat string's units start, and where the others have `left` and `right`.
pub const CHARACTERS: u32 = 16;
pub const LEFT: u16 = 16;
pub const RIGHT: u16 = 20;
pub const INDIRECT_SIZE: u32 = 24;

cell! {
    pub struct JsString {
        pub(crate) length: u32,
        /// The offset of the first unit.
        pub(crate) data: u32,
        /// Zero until the hash is first needed.
        pub(crate) hash_or_atom: u32,
    }
}

/// A string that is known not to be a rope.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Flat(pub(crate) JsString);

impl Cell for Flat {
    type Layout = <JsString as Cell>::Layout;

    #[inline(always)]
    fn at(offset: u32) -> Flat {
        Flat(JsString(offset))
    }

    #[inline(always)]
    fn offset(self) -> u32 {
        self.0.0
    }

    fn fields(visit: impl FnMut(u32, Holds)) {
        JsString::fields(visit);
    }
}

impl std::ops::Deref for Flat {
    type Target = JsString;

    #[inline(always)]
    fn deref(&self) -> &JsString {
        &self.0
    }
}

impl From<Flat> for JsString {
    fn from(flat: Flat) -> JsString {
        flat.0
    }
}

impl Flat {
    #[inline(always)]
    pub fn units(self, vm: &Vm) -> Units<'_> {
        let (data, len) = (self.data(vm), self.len(vm));
        if self.has(vm, WIDE) {
            Units::Utf16(vm.heap.region.slice(data, len))
        } else {
            Units::Latin1(vm.heap.region.slice(data, len))
        }
    }

    /// The units of a narrow string that has at most sixteen, and how many they are. What follows them has no meaning. Working on
    /// a fixed number is quicker than on few, since no branch then depends on the length.
    #[inline(always)]
    pub fn short_latin1(self, vm: &Vm) -> Option<([u8; 16], usize)> {
        let (word, len) = (|at| u128::from(vm.heap.region.read_at::<u64>(self.data(vm), at).to_le()), self.len(vm));
        (len <= 16 && !self.has(vm, WIDE)).then(|| ((word(0) | word(8) << 64).to_le_bytes(), len as usize))
    }

    /// `index` is less than the length.
    #[inline(always)]
    pub fn unit(self, vm: &Vm, index: u32) -> u16 {
        let data = self.data(vm);
        if self.has(vm, WIDE) {
            vm.heap.region.read(data + 2 * index)
        } else {
            vm.heap.region.read::<u8>(data + index).into()
        }
    }

    /// The units in `start..end`, which lies within the string.
    pub fn substring(self, vm: &mut Vm, start: u32, end: u32) -> JsString {
        let (len, wide) = (end - start, self.flags(vm) & WIDE);
        match len {
            0 => return JsString::EMPTY,
            1 => return JsString::from_unit(vm, self.unit(vm, start)),
            _ if len == self.len(vm) => return self.0,
            _ => {}
        }
        let data = self.data(vm) + (start << wide);
        if len >= tuning::strings::MIN_INDIRECT_LENGTH {
            let owner = if self.has(vm, INDIRECT) { self.left(vm) } else { self.0 };
            return JsString::indirect(vm, len, wide, data, owner.0, 0);
        }
        // A token cut from a wide source is nearly always narrow, and everything done with it is then cheaper.
        if wide != 0 && vm.heap.region.slice::<u16>(data, len).iter().all(|&unit| unit < 256) {
            let copy = JsString::uninitialized(vm, len, 0);
            for index in 0..len {
                let unit = self.unit(vm, start + index) as u8;
                vm.heap.region.write(copy.0 + CHARACTERS + index, unit);
            }
            return copy;
        }
        let copy = JsString::uninitialized(vm, len, wide);
        vm.heap.region.copy(self.data(vm) + (start << wide), copy.0 + CHARACTERS, len << wide);
        copy
    }
}

/// Text is mostly long runs of ASCII, which can be tested and copied this many bytes at a time.
const TEXT_CHUNK: usize = 256;

/// `out` has exactly as many units as `text`.
fn decode_into<U>(mut out: &mut [U], mut text: &str, convert: impl Fn(u16) -> U) {
    while !text.is_empty() {
        let (chunk, rest) = text.split_at(text.ceil_char_boundary(TEXT_CHUNK));
        let written = if chunk.is_ascii() {
            out.iter_mut().zip(chunk.as_bytes()).for_each(|(slot, &byte)| *slot = convert(byte.into()));
            chunk.len()
        } else {
            chunk.encode_utf16().zip(out.iter_mut()).map(|(unit, slot)| *slot = convert(unit)).count()
        };
        (out, text) = (&mut out[written..], rest);
    }
}

impl JsString {
    pub const EMPTY: JsString = name::empty.atom();
    pub const MAX_LENGTH: u32 = (1 << 29) - 24;

    #[inline(always)]
    pub fn len(self, vm: &Vm) -> u32 {
        self.length(vm)
    }

    #[inline(always)]
    pub fn is_empty(self, vm: &Vm) -> bool {
        self.length(vm) == 0
    }

    #[inline(always)]
    pub fn is_wide(self, vm: &Vm) -> bool {
        self.has(vm, WIDE)
    }

    #[inline(always)]
    fn uninitialized(vm: &mut Vm, len: u32, wide: u16) -> JsString {
        let cell = vm.allocate(CHARACTERS + (len << wide), header(len, Kind::String, wide));
        vm.heap.region.write_at(cell, 8, u64::from(cell + CHARACTERS));
        JsString(cell)
    }

    #[inline(always)]
    fn indirect(vm: &mut Vm, len: u32, wide: u16, data: u32, left: u32, right: u32) -> JsString {
        let cell = vm.allocate(INDIRECT_SIZE, header(len, Kind::String, wide | INDIRECT));
        vm.heap.region.write_at(cell, 8, u64::from(data));
        vm.heap.region.write_at(cell, LEFT, u64::from(left) | u64::from(right) << 32);
        JsString(cell)
    }

    /// A rope takes no room until it is flattened, which cannot fail. So one that the heap could never hold is refused at once.
    #[inline]
    pub(crate) fn check_length(vm: &mut Vm, len: usize) -> Completion<()> {
        match len {
            _ if len <= vm.longest_string as usize => Ok(()),
            _ if len > JsString::MAX_LENGTH as usize => Err(JsString::too_long(vm)),
            // See `flatten_rope` for why its units must fit the region, however wide they turn out to be.
            _ if crate::memory::prefix::END as usize + 2 * len > vm.heap.region.size() => vm.ensure_room(2 * len),
            _ => vm.ensure_room(len),
        }
    }

    pub(crate) fn too_long(vm: &mut Vm) -> Throw {
        vm.range_error("Invalid string length")
    }

    /// Copies the units as they are.
    #[inline]
    pub fn from_units(vm: &mut Vm, units: Units) -> Completion<JsString> {
        if units.len() > JsString::MAX_LENGTH as usize {
            return Err(JsString::too_long(vm));
        }
        if units.len() > glowplug_heap::MAX_SMALL as usize {
            vm.ensure_room(units.byte_len())?;
        }
        Ok(JsString::from_short_units(vm, units))
    }

    #[inline]
    pub(crate) fn from_short_units(vm: &mut Vm, units: Units) -> JsString {
        match units.len() {
            0 => JsString::EMPTY,
            1 => JsString::from_unit(vm, units.at(0)),
            _ => JsString::copy_of(vm, units),
        }
    }

    #[inline]
    fn copy_of(vm: &mut Vm, units: Units) -> JsString {
        let len = units.len() as u32;
        let string = JsString::uninitialized(vm, len, matches!(units, Units::Utf16(_)).into());
        match units {
            Units::Latin1(bytes) => vm.heap.region.slice_mut(string.0 + CHARACTERS, len).copy_from_slice(bytes),
            Units::Utf16(units) => vm.heap.region.slice_mut(string.0 + CHARACTERS, len).copy_from_slice(units),
        }
        string
    }

    /// For text of any length, such as a source file.
    pub fn from_text(vm: &mut Vm, text: &str) -> Completion<JsString> {
        if text.is_ascii() {
            return JsString::from_units(vm, Units::Latin1(text.as_bytes()));
        }
        let measure = |(len, wide): (usize, bool), chunk: &[u8]| match chunk.is_ascii() {
            true => (len + chunk.len(), wide),
            false => {
                let units = chunk.iter().map(|&byte| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0));
                (len + units.sum::<usize>(), wide || chunk.iter().any(|&byte| byte >= 0xc4))
            }
        };
        let (len, wide) = text.as_bytes().chunks(TEXT_CHUNK).fold((0, false), measure);
        if len > JsString::MAX_LENGTH as usize {
            return Err(JsString::too_long(vm));
        }
        if len <= TEXT_CHUNK {
            return Ok(JsString::new(vm, text));
        }
        vm.ensure_room(len << u8::from(wide))?;
        let string = JsString::uninitialized(vm, len as u32, wide.into());
        if wide {
            decode_into(vm.heap.region.slice_mut(string.0 + CHARACTERS, len as u32), text, |unit| unit);
        } else {
            decode_into(vm.heap.region.slice_mut(string.0 + CHARACTERS, len as u32), text, |unit| unit as u8);
        }
        Ok(string)
    }

    /// For the engine's own short text, such as a message.
    pub fn new(vm: &mut Vm, text: &str) -> JsString {
        let text = &text[..text.floor_char_boundary(JsString::MAX_LENGTH as usize)];
        if text.is_ascii() {
            return JsString::from_short_units(vm, Units::Latin1(text.as_bytes()));
        }
        let mut builder = StringBuilder::new();
        builder.push_str(text);
        JsString::from_short_units(vm, builder.units())
    }

    #[inline(always)]
    pub const fn from_latin1_char(character: u8) -> JsString {
        JsString(prefix::CHARACTERS + character as u32 * prefix::CHARACTER_SIZE)
    }

    #[inline]
    pub fn from_unit(vm: &mut Vm, unit: u16) -> JsString {
        u8::try_from(unit).map_or_else(|_| JsString::copy_of(vm, Units::Utf16(&[unit])), JsString::from_latin1_char)
    }

    pub fn from_integer(vm: &mut Vm, integer: i64) -> JsString {
        JsString::from_short_units(vm, Units::Latin1(itoa::Buffer::new().format(integer).as_bytes()))
    }

    /// Lone surrogates become U+FFFD.
    pub fn to_rust(self, vm: &Vm) -> String {
        if let Some(flat) = self.as_flat(vm) {
            return flat.units(vm).to_rust();
        }
        let mut builder = StringBuilder::with_capacity(self.len(vm) as usize);
        builder.push(vm, self);
        builder.units().to_rust()
    }

    #[inline]
    pub fn equals(self, vm: &mut Vm, other: JsString) -> bool {
        self == other || (self.may_equal(vm, other) && self.has_same_units(vm, other))
    }

    /// False if a glance shows that they differ.
    #[inline(always)]
    pub fn may_equal(self, vm: &Vm, other: JsString) -> bool {
        let length = self.len(vm);
        // Strings of one length, such as paths and numbered names, differ at the end more often than at the start.
        let last = |string: JsString| {
            let is_legible = length > 0 && string.data(vm) != 0 && !string.has(vm, WIDE);
            is_legible.then(|| vm.heap.region.read::<u8>(string.data(vm) + length - 1))
        };
        length == other.len(vm)
            && (self == other || self.flags(vm) & other.flags(vm) & ATOM == 0)
            && last(self).zip(last(other)).is_none_or(|(left, right)| left == right)
    }

    fn has_same_units(self, vm: &mut Vm, other: JsString) -> bool {
        let (left, right) = (self.flatten(vm), other.flatten(vm));
        left.units(vm) == right.units(vm)
    }

    /// Orders by code units.
    pub fn compare(self, vm: &mut Vm, other: JsString) -> std::cmp::Ordering {
        let (left, right) = (self.flatten(vm), other.flatten(vm));
        left.units(vm).compare(right.units(vm))
    }

    /// The same in every process, and never zero.
    #[inline]
    pub fn hash(self, vm: &mut Vm) -> u32 {
        match self.hash_or_atom(vm) {
            0 => self.compute_hash(vm),
            atom if self.has(vm, FORWARDED) => JsString(atom).hash_or_atom(vm),
            hash => hash,
        }
    }

    fn compute_hash(self, vm: &mut Vm) -> u32 {
        let hash = self.flatten(vm).units(vm).hash();
        self.set_hash_or_atom(vm, hash);
        hash
    }
}
