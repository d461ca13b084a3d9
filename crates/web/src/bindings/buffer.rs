//! Between strings and bytes, and searching and comparing bytes.

use base64_simd::{STANDARD, URL_SAFE_NO_PAD, forgiving_decode_to_vec};
use glowplug::{Context, FromValue, Result, Units, Value};
use memchr::memmem;
use std::borrow::Cow;
use std::cmp::Ordering;

glowplug::bindings! {
    pub(super) static TABLE = {
        "forbidDetaching" => |cx, buffer: Value| cx.forbid_detaching(buffer)?,
        "tracksLength" => |cx, view: Value| cx.tracks_length(view),
        "utf8Length" => |cx, text: Value| match cx.units(text)? {
            Units::Latin1(units) => units.len() + count_high_bytes(units),
            Units::Utf16(units) => utf8_length(units),
        },
        // Gives an `ArrayBuffer`.
        "encode" => |cx, text: Value, encoding: Encoding| {
            let mut short = [0; SHORT];
            let bytes = set_aside(encode(cx.units(text)?, encoding), &mut short);
            cx.array_buffer(&bytes)?
        },
        // Writes as many whole characters as fit, and gives the number of bytes.
        "write" => |cx, text: Value, encoding: Encoding, target: Value, start: usize, end: usize| {
            let mut short = [0; SHORT];
            let bytes = set_aside(encode(cx.units(text)?, encoding), &mut short);
            let mut room = cx.edit_bytes(target, start..end.min(start.saturating_add(bytes.len())))?;
            let count = whole_prefix(&bytes, encoding, room.len());
            room[..count].copy_from_slice(&bytes[..count]);
            count
        },
        "decode" => |cx, source: Value, encoding: Encoding, start: usize, end: usize| {
            let mut short = [0; SHORT];
            let text = decode(&cx.read_bytes(source, start..end)?, encoding, &mut short);
            match text {
                Text::Latin1(units) => cx.string_from_units(Units::Latin1(&units))?,
                Text::Utf16(units) => cx.string_from_units(Units::Utf16(&units))?,
            }
        },
        // Each character stands for a byte. This gives nothing if one is too large for that.
        "binaryToBase64" => |cx, text: Value| {
            let digits = latin1(cx.units(text)?).map(|bytes| STANDARD.encode_to_string(bytes));
            digits.map(|digits| cx.string_from_units(Units::Latin1(digits.as_bytes()))).transpose()?
        },
        // As `atob` reads it. This gives nothing for text that is not valid.
        "base64ToBinary" => |cx, text: Value| {
            let bytes = latin1(cx.units(text)?).and_then(|digits| forgiving_decode_to_vec(&digits).ok());
            bytes.map(|bytes| cx.string_from_units(Units::Latin1(&bytes))).transpose()?
        },
        // Backwards, `start` is the last place where a match may begin.
        "find" => |cx, haystack: Value, needle: Value, start: usize, backwards: bool| {
            let mut short = [0; SHORT];
            let needle = set_aside(cx.read_bytes(needle, ..)?, &mut short);
            match backwards {
                true => memmem::rfind(&cx.read_bytes(haystack, ..start.saturating_add(needle.len()))?, &needle),
                false => memmem::find(&cx.read_bytes(haystack, start..)?, &needle).map(|index| start + index),
            }
        },
        "compare" => |cx, left: Value, right: Value| compare(cx, left, right)? as i32,
        "isUtf8" => |cx, source: Value| {
            let bytes = cx.read_bytes(source, ..)?;
            encoding_rs::Encoding::utf8_valid_up_to(&bytes) == bytes.len()
        },
        // Reverses the bytes of each word of 2, 4 or 8.
        "swap" => |cx, target: Value, size: usize| {
            let mut bytes = cx.edit_bytes(target, ..)?;
            match size {
                2 => bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = u16::from_le_bytes(*word).to_be_bytes()),
                4 => bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = u32::from_le_bytes(*word).to_be_bytes()),
                _ => bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = u64::from_le_bytes(*word).to_be_bytes()),
            }
        },
        "isAscii" => |cx, source: Value| is_ascii(&cx.read_bytes(source, ..)?),
    };
}

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

/// By its place in `NAMES` in `lib/internal/buffer/encodings.js`.
impl<'s> FromValue<'s> for Encoding {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Encoding> {
        use Encoding::*;
        let index: usize = cx.convert(value)?;
        let all = [Utf8, Utf16, Latin1, Ascii, Base64, Base64Url, Hex];
        all.get(index).copied().ok_or_else(|| cx.type_error("Unknown encoding"))
    }
}

/// This many bytes are set aside on the stack.
const SHORT: usize = 128;

/// Copies bytes that the engine has lent, since nothing can be made or changed while they are.
fn set_aside<'r>(bytes: Cow<[u8]>, room: &'r mut [u8; SHORT]) -> Cow<'r, [u8]> {
    match bytes {
        Cow::Borrowed(bytes) if bytes.len() <= SHORT => {
            room[..bytes.len()].copy_from_slice(bytes);
            Cow::Borrowed(&room[..bytes.len()])
        }
        _ => Cow::Owned(bytes.into_owned()),
    }
}

/// How many are not ASCII.
fn count_high_bytes(bytes: &[u8]) -> usize {
    /// So few that their sum fits 8 bits, which lets the compiler add many at once.
    const BLOCK: usize = 224;
    if is_ascii(bytes) {
        return 0;
    }
    bytes.chunks(BLOCK).map(|block| usize::from(block.iter().map(|byte| byte >> 7).sum::<u8>())).sum()
}

/// The standard library's tests a word at a time. With no exit inside a block, the compiler uses the widest registers.
fn is_ascii(bytes: &[u8]) -> bool {
    let (blocks, rest) = bytes.as_chunks::<256>();
    blocks.iter().all(|block| block.iter().fold(0, |all, byte| all | byte) < 0x80) && rest.is_ascii()
}

/// A lone surrogate takes the three bytes of U+FFFD.
fn utf8_length(units: &[u16]) -> usize {
    /// So few that their sum fits 16 bits, which lets the compiler add many at once.
    const BLOCK: usize = 4096;
    let extra_bytes = |&unit: &u16| u16::from(unit >= 0x80) + u16::from(unit >= 0x800);
    let extra: usize = units.chunks(BLOCK).map(|block| usize::from(block.iter().map(extra_bytes).sum::<u16>())).sum();
    let has_surrogates = units.iter().fold(false, |found, unit| found | (unit & 0xf800 == 0xd800));
    let is_pair = |two: &&[u16]| matches!(two, [0xd800..0xdc00, 0xdc00..0xe000]);
    let pairs = if has_surrogates { units.windows(2).filter(is_pair).count() } else { 0 };
    // Each half of a pair was counted as three bytes, and the pair takes four.
    units.len() + extra - 2 * pairs
}

fn low_bytes(units: Units<'_>) -> Cow<'_, [u8]> {
    match units {
        Units::Latin1(units) => units.into(),
        Units::Utf16(units) => units.iter().map(|&unit| unit as u8).collect(),
    }
}

/// A unit that is too large for a byte must not turn into a digit.
fn digits(units: Units<'_>) -> Cow<'_, [u8]> {
    match units {
        Units::Latin1(units) => units.into(),
        Units::Utf16(units) => units.iter().map(|&unit| u8::try_from(unit).unwrap_or(u8::MAX)).collect(),
    }
}

fn latin1(units: Units<'_>) -> Option<Cow<'_, [u8]>> {
    let is_too_wide = matches!(units, Units::Utf16(wide) if !encoding_rs::mem::is_utf16_latin1(wide));
    (!is_too_wide).then(|| low_bytes(units))
}

fn encode(units: Units<'_>, encoding: Encoding) -> Cow<'_, [u8]> {
    match (encoding, units) {
        (Encoding::Utf8, Units::Latin1(units)) if is_ascii(units) => units.into(),
        (Encoding::Utf8, Units::Latin1(units)) => {
            encoding_rs::mem::decode_latin1(units).into_owned().into_bytes().into()
        }
        (Encoding::Utf8, Units::Utf16(units)) => {
            let mut bytes = vec![0; units.len() * 3];
            let count = encoding_rs::mem::convert_utf16_to_utf8(units, &mut bytes);
            bytes.truncate(count);
            bytes.into()
        }
        (Encoding::Utf16, Units::Latin1(units)) => units.iter().flat_map(|&unit| [unit, 0]).collect(),
        (Encoding::Utf16, Units::Utf16(units)) => units.iter().flat_map(|unit| unit.to_le_bytes()).collect(),
        (Encoding::Latin1 | Encoding::Ascii, _) => low_bytes(units),
        (Encoding::Base64 | Encoding::Base64Url, _) => from_base64(&digits(units)).into(),
        (Encoding::Hex, _) => from_hex(&digits(units)).into(),
    }
}

/// As Node reads it: the whole pairs before the first character that is not a digit.
fn from_hex(text: &[u8]) -> Vec<u8> {
    let is_whole = const_hex::check_raw(text);
    let digits = if is_whole { text.len() } else { text.iter().take_while(|byte| byte.is_ascii_hexdigit()).count() };
    const_hex::decode(&text[..digits & !1]).unwrap_or_default()
}

/// As Node reads it: either alphabet, up to the first `=`, skipping anything else.
fn from_base64(text: &[u8]) -> Vec<u8> {
    forgiving_decode_to_vec(text).unwrap_or_else(|_| {
        let digit = |&byte: &u8| match byte {
            b'-' | b'+' => Some(b'+'),
            b'_' | b'/' => Some(b'/'),
            _ => byte.is_ascii_alphanumeric().then_some(byte),
        };
        let mut digits: Vec<u8> = text.iter().take_while(|&&byte| byte != b'=').filter_map(digit).collect();
        if digits.len() % 4 == 1 {
            digits.pop();
        }
        forgiving_decode_to_vec(&digits).unwrap_or_default()
    })
}

/// The length of the longest start of `bytes` that fits and does not end inside a character.
fn whole_prefix(bytes: &[u8], encoding: Encoding, room: usize) -> usize {
    match encoding {
        _ if bytes.len() <= room => bytes.len(),
        Encoding::Utf8 => bytes[..=room].iter().rposition(|byte| byte & 0xc0 != 0x80).unwrap_or(0),
        Encoding::Utf16 => room & !1,
        _ => room,
    }
}

enum Text<'r> {
    Latin1(Cow<'r, [u8]>),
    Utf16(Vec<u16>),
}

fn decode<'r>(bytes: &[u8], encoding: Encoding, room: &'r mut [u8; SHORT]) -> Text<'r> {
    match encoding {
        Encoding::Utf8 if !is_ascii(bytes) => {
            let mut units = vec![0; bytes.len() + 1];
            let count = encoding_rs::mem::convert_utf8_to_utf16(bytes, &mut units);
            units.truncate(count);
            Text::Utf16(units)
        }
        Encoding::Utf8 | Encoding::Latin1 => Text::Latin1(set_aside(bytes.into(), room)),
        Encoding::Utf16 => Text::Utf16(bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect()),
        Encoding::Ascii => Text::Latin1(bytes.iter().map(|byte| byte & 0x7f).collect()),
        Encoding::Base64 => Text::Latin1(STANDARD.encode_type::<Vec<u8>>(bytes).into()),
        Encoding::Base64Url => Text::Latin1(URL_SAFE_NO_PAD.encode_type::<Vec<u8>>(bytes).into()),
        Encoding::Hex => Text::Latin1(const_hex::encode(bytes).into_bytes().into()),
    }
}

/// Only one buffer can be borrowed at a time, so the left one is copied in pieces. Most that differ do so in the first.
fn compare<'s>(cx: &mut Context<'s>, left: Value<'s>, right: Value<'s>) -> Result<'s, Ordering> {
    const STEP: usize = 4096;
    let (mut short, mut range) = ([0; SHORT], 0..SHORT);
    loop {
        let piece = set_aside(cx.read_bytes(left, range.clone())?, &mut short);
        let order = (*piece).cmp(&cx.read_bytes(right, range.clone())?);
        if order.is_ne() || piece.len() < range.len() {
            return Ok(order);
        }
        range = range.end..range.end + STEP;
    }
}
