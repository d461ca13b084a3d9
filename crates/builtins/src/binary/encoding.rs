//! `Uint8Array` to and from base64 and hexadecimal. <https://tc39.es/ecma262/#sec-uint8array>
//!
//! Decoding is the standard's own: it skips white space, may stop at a chunk, and keeps what came before an error.
//! A library first takes the start of the text at once, if that is nothing but digits.

use super::typed_array::{allocate, length_in_bounds};
use crate::arguments::{choice, option, options};
use crate::support::this_of_kind;
use base64_simd::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use glowplug_vm::for_builtins::{Call, Completion, Flat, JsString, Kind, Native, Object, Units, Value, View, Vm};

pub(super) static FUNCTIONS: [Native; 2] = [
    Native::method("fromBase64", 1, |vm, call| decode_to_new(vm, call, Format::read_base64)),
    Native::method("fromHex", 1, |vm, call| decode_to_new(vm, call, |_, _| Ok(Format::Hex))),
];
pub(super) static METHODS: [Native; 4] = [
    Native::method("toBase64", 0, to_base64),
    Native::method("setFromBase64", 1, |vm, call| decode_in_place(vm, call, Format::read_base64)),
    Native::method("toHex", 0, to_hex),
    Native::method("setFromHex", 1, |vm, call| decode_in_place(vm, call, |_, _| Ok(Format::Hex))),
];

const BAD_CHARACTER: &str = "Found a character that cannot be part of a valid base64 string.";
const LONE_CHARACTER: &str = "The base64 input terminates with a single character, excluding padding (=).";
const BAD_PADDING: &str = "The base64 input terminates with missing or incomplete padding (=).";
const EXTRA_BITS: &str = "The base64 input terminates with non-zero padding bits.";
const BAD_HEX: &str = "Input string must contain hex characters in even length";

fn this_bytes(vm: &mut Vm, call: Call) -> Completion<View> {
    this_of_kind(vm, call, Kind::Uint8Array, "Uint8Array").map(View)
}

fn is_url_alphabet(vm: &mut Vm, options: Option<Object>) -> Completion<bool> {
    let alphabet = option(vm, options, "alphabet")?;
    choice(vm, alphabet, &[("base64", false), ("base64url", true)])
}

fn encode(vm: &mut Vm, view: View, text_length: usize, spell: impl Fn(&[u8]) -> String) -> Completion {
    if text_length > JsString::MAX_LENGTH as usize {
        return Err(vm.range_error("Invalid string length"));
    }
    let span = view.span(vm);
    let text = spell(&vm.heap.region.read_span(span));
    JsString::from_units(vm, Units::Latin1(text.as_bytes())).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tohex>
fn to_hex(vm: &mut Vm, call: Call) -> Completion {
    let view = this_bytes(vm, call)?;
    let length = length_in_bounds(vm, call, view)? as usize;
    encode(vm, view, 2 * length, |bytes| const_hex::encode(bytes))
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tobase64>
fn to_base64(vm: &mut Vm, call: Call) -> Completion {
    let (view, options) = (this_bytes(vm, call)?, options(vm, call.arg(0))?);
    let encoding = match (is_url_alphabet(vm, options)?, option(vm, options, "omitPadding")?.to_boolean(vm)) {
        (false, false) => STANDARD,
        (false, true) => STANDARD_NO_PAD,
        (true, false) => URL_SAFE,
        (true, true) => URL_SAFE_NO_PAD,
    };
    let length = length_in_bounds(vm, call, view)? as usize;
    encode(vm, view, encoding.encoded_length(length), |bytes| encoding.encode_to_string(bytes))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

#[derive(Clone, Copy)]
enum Format {
    Hex,
    Base64 { is_url: bool, last_chunk: LastChunk },
}

type ReadFormat = fn(&mut Vm, Value) -> Completion<Format>;

impl Format {
    fn read_base64(vm: &mut Vm, value: Value) -> Completion<Format> {
        let options = options(vm, value)?;
        let (is_url, handling) = (is_url_alphabet(vm, options)?, option(vm, options, "lastChunkHandling")?);
        let choices = [
            ("loose", LastChunk::Loose),
            ("strict", LastChunk::Strict),
            ("stop-before-partial", LastChunk::StopBeforePartial),
        ];
        Ok(Format::Base64 { is_url, last_chunk: choice(vm, handling, &choices)? })
    }

    /// Puts at most `room` bytes in an empty vector, and gives how many units they came from.
    fn decode(self, text: Units, room: usize, bytes: &mut Vec<u8>) -> Result<usize, &'static str> {
        match self {
            Format::Hex => decode_hex(text, room, bytes),
            Format::Base64 { is_url, last_chunk } => decode_base64(text, is_url, last_chunk, room, bytes),
        }
    }
}

/// <https://tc39.es/ecma262/#sec-fromhex>
fn decode_hex(text: Units, room: usize, bytes: &mut Vec<u8>) -> Result<usize, &'static str> {
    if !text.len().is_multiple_of(2) {
        return Err(BAD_HEX);
    }
    let pairs = room.min(text.len() / 2);
    // The library would also accept a `0x` before the digits.
    if let Units::Latin1(digits) = text.slice(0, 2 * pairs)
        && const_hex::check_raw(digits)
    {
        *bytes = const_hex::decode(digits).map_err(|_| BAD_HEX)?;
        return Ok(digits.len());
    }
    let digit = |index| char::from_u32(text.at(index).into()).and_then(|digit| digit.to_digit(16)).ok_or(BAD_HEX);
    for pair in 0..pairs {
        bytes.push((digit(2 * pair)? << 4 | digit(2 * pair + 1)?) as u8);
    }
    Ok(2 * bytes.len())
}

fn sextet(unit: u16, is_url: bool) -> Option<u32> {
    Some(u32::from(match (u8::try_from(unit).ok()?, is_url) {
        (letter @ b'A'..=b'Z', _) => letter - b'A',
        (letter @ b'a'..=b'z', _) => letter - b'a' + 26,
        (digit @ b'0'..=b'9', _) => digit - b'0' + 52,
        (b'+', false) | (b'-', true) => 62,
        (b'/', false) | (b'_', true) => 63,
        _ => return None,
    }))
}

/// Decodes the chunks that fit, but for the last of the text, if they are all digits. Gives how many units they are.
fn decode_plain_chunks(text: Units, is_url: bool, room: usize, bytes: &mut Vec<u8>) -> usize {
    let Units::Latin1(digits) = text else { return 0 };
    let length = 4 * (digits.len().saturating_sub(1) / 4).min(room / 3);
    let encoding = if is_url { URL_SAFE_NO_PAD } else { STANDARD_NO_PAD };
    let Ok(decoded) = encoding.decode_to_vec(&digits[..length]) else { return 0 };
    *bytes = decoded;
    length
}

/// <https://tc39.es/ecma262/#sec-frombase64>
fn decode_base64(
    text: Units,
    is_url: bool,
    last_chunk: LastChunk,
    room: usize,
    bytes: &mut Vec<u8>,
) -> Result<usize, &'static str> {
    const PAD: u16 = b'=' as u16;
    let start = decode_plain_chunks(text, is_url, room, bytes);
    let mut units =
        (start..).zip(text.slice(start, text.len()).iter()).filter(|(_, unit)| !matches!(unit, 9 | 10 | 12 | 13 | 32));
    let (mut read, mut chunk, mut count) = (start, 0, 0);
    let is_padded = loop {
        if bytes.len() == room {
            return Ok(read);
        }
        let (index, unit) = match units.next() {
            None => break false,
            Some((_, PAD)) => break true,
            Some(next) => next,
        };
        chunk = chunk << 6 | sextet(unit, is_url).ok_or(BAD_CHARACTER)?;
        count += 1;
        if count - 1 > room - bytes.len() {
            return Ok(read);
        }
        if count == 4 {
            bytes.extend_from_slice(&chunk.to_be_bytes()[1..]);
            (read, chunk, count) = (index + 1, 0, 0);
        }
    };
    match (is_padded, count, last_chunk) {
        (false, 0, _) => return Ok(text.len()),
        (false, _, LastChunk::StopBeforePartial) => return Ok(read),
        (true, 0, _) => return Err(BAD_CHARACTER),
        (_, 1, _) => return Err(LONE_CHARACTER),
        (false, _, LastChunk::Strict) => return Err(BAD_PADDING),
        (true, 2, _) => match units.next() {
            Some((_, PAD)) => {}
            Some(_) => return Err(BAD_CHARACTER),
            None if last_chunk == LastChunk::StopBeforePartial => return Ok(read),
            None => return Err(BAD_PADDING),
        },
        _ => {}
    }
    if units.next().is_some() {
        return Err(BAD_CHARACTER);
    }
    let last = (chunk << (6 * (4 - count))).to_be_bytes();
    if last_chunk == LastChunk::Strict && last[count] != 0 {
        return Err(EXTRA_BITS);
    }
    bytes.extend_from_slice(&last[1..count]);
    Ok(text.len())
}

fn text_and_format(vm: &mut Vm, call: Call, read_format: ReadFormat) -> Completion<(Flat, Format)> {
    let text = call.arg(0).as_string().ok_or_else(|| vm.type_error("input argument must be a string"))?;
    Ok((text.flatten(vm), read_format(vm, call.arg(1))?))
}

/// The view has room for the bytes.
fn write_start(vm: &mut Vm, view: View, bytes: &[u8]) {
    let start = view.span(vm).part(..bytes.len());
    vm.heap.region.edit_span(start).copy_from_slice(bytes);
}

fn decode_to_new(vm: &mut Vm, call: Call, read_format: ReadFormat) -> Completion {
    let ((text, format), mut bytes) = (text_and_format(vm, call, read_format)?, Vec::new());
    format.decode(text.units(vm), usize::MAX, &mut bytes).map_err(|message| vm.syntax_error(message))?;
    let view = allocate(vm, Kind::Uint8Array, bytes.len() as u64)?;
    write_start(vm, view, &bytes);
    Ok(view.0.into())
}

fn decode_in_place(vm: &mut Vm, call: Call, read_format: ReadFormat) -> Completion {
    let (view, (text, format)) = (this_bytes(vm, call)?, text_and_format(vm, call, read_format)?);
    let (room, mut bytes) = (length_in_bounds(vm, call, view)?, Vec::new());
    let read = format.decode(text.units(vm), room as usize, &mut bytes);
    write_start(vm, view, &bytes);
    let (read, result) = (read.map_err(|message| vm.syntax_error(message))?, Object::new(vm));
    for (key, count) in [("read", read), ("written", bytes.len())] {
        let key = vm.key(key);
        result.create_data_property(vm, key, count)?;
    }
    Ok(result.into())
}
