//! The start of the region: immortal cells at fixed offsets, so that Rust and compiled code can name them as
//! constants. They refer to nothing outside the prefix, and an image copies them as they are.

use crate::Vm;
use crate::memory::Kind;
use crate::memory::cell::header;
use crate::value::names::{NAMES, SYMBOLS};
use crate::value::{JsString, Symbol, Value, string};
use glowplug_heap::STATE_OLD;

// Offset zero serves twice: as the cache of a function with no feedback, which matches no shape, and as a validity
// cell that is always valid. For both, its first word is 1 and the next five are zero.

/// Holds `undefined`, for a cached load of an absent property to read.
pub(crate) const UNDEFINED_SLOT: u32 = 24;
/// A word of [`crate::object::Protector`] bits that have been broken.
pub const BROKEN_PROTECTORS: u32 = 32;
pub(crate) const EMPTY_VALUES: u32 = 40;
/// The strings of one Latin-1 character.
pub const CHARACTERS: u32 = 48;
pub const CHARACTER_SIZE: u32 = 24;
pub(crate) const FIRST_NAME: u32 = CHARACTERS + 256 * CHARACTER_SIZE;
pub(crate) const NAME_SIZE: u32 = 48;
/// Each symbol is followed by its description.
pub(crate) const FIRST_SYMBOL: u32 = FIRST_NAME + NAMES.len() as u32 * NAME_SIZE;
pub(crate) const SYMBOL_SIZE: u32 = 8 + NAME_SIZE;
pub const END: u32 = FIRST_SYMBOL + SYMBOLS.len() as u32 * SYMBOL_SIZE;

/// The atoms in the prefix.
pub(crate) fn atoms() -> impl Iterator<Item = JsString> {
    let characters = (0..=255).map(JsString::from_latin1_char);
    characters.chain((0..NAMES.len() as u32).map(|index| JsString(FIRST_NAME + index * NAME_SIZE)))
}

pub(crate) fn write(vm: &mut Vm) {
    vm.heap.region.write(0, 1u32);
    vm.init_value(UNDEFINED_SLOT, Value::UNDEFINED);
    vm.heap.region.write(EMPTY_VALUES, header(0, Kind::Values, 0));
    for character in 0..=255 {
        write_string(vm, JsString::from_latin1_char(character).0, &[character], string::ATOM);
    }
    for (index, name) in (0..).zip(NAMES) {
        write_string(vm, FIRST_NAME + index * NAME_SIZE, name.as_bytes(), string::ATOM);
    }
    for (index, &(description, private)) in (0..).zip(SYMBOLS) {
        let symbol = FIRST_SYMBOL + index * SYMBOL_SIZE;
        vm.heap.region.write(symbol, header(symbol + 8, Kind::Symbol, if private { Symbol::PRIVATE } else { 0 }));
        vm.heap.region.write(symbol + glowplug_heap::STATE, STATE_OLD);
        write_string(vm, symbol + 8, description.as_bytes(), string::ATOM);
    }
    for atom in atoms().chain(descriptions()) {
        vm.add_atom(atom);
    }
}

/// The well-known symbols' descriptions are atoms too, so that nothing in the prefix is ever forwarded to one.
pub(crate) fn descriptions() -> impl Iterator<Item = JsString> {
    (0..SYMBOLS.len() as u32).map(|index| JsString(FIRST_SYMBOL + index * SYMBOL_SIZE + 8))
}

fn write_string(vm: &mut Vm, cell: u32, text: &[u8], flags: u16) {
    assert!(text.len() as u32 <= NAME_SIZE - string::CHARACTERS);
    let index = if matches!(text, [b'0'..=b'9']) { string::INDEX } else { 0 };
    vm.heap.region.write(cell, header(text.len() as u32, Kind::String, flags | index));
    JsString(cell).set_data(vm, cell + string::CHARACTERS);
    JsString(cell).set_hash_or_atom(vm, crate::value::Units::Latin1(text).hash());
    vm.heap.region.slice_mut(cell + string::CHARACTERS, text.len() as u32).copy_from_slice(text);
}
