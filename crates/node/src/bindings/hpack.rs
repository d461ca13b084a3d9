//! The header blocks of one HTTP/2 connection, for `lib/internal/http2`. A list of fields has names and values in turn, in Latin-1.

use glowplug::{Context, OutsideMemory, Result, Units, Value};
use glowplug_compression::hpack::{Decoder, Encoder, Field};
use glowplug_web::layer::crypto::values::Output;

/// Both tables at their usual size, with what keeps their entries.
const CODEC_SIZE: usize = 16 * 1024;
/// What HTTP/2 adds for each field when it measures a list.
const FIELD_OVERHEAD: usize = 32;

/// Why a block gives no fields. `lib/internal/http2/receiving.js` has the same.
const CORRUPT: u8 = 1;
const TOO_LARGE: u8 = 2;
const MALFORMED: u8 = 3;

struct Codec {
    encoder: Encoder,
    decoder: Decoder,
    _memory: OutsideMemory,
}

glowplug::bindings! {
    pub(super) static TABLE = {
        "create" => |cx| {
            let _memory = cx.report_outside_memory(CODEC_SIZE);
            cx.wrap("an HPACK codec", Codec { encoder: Encoder::default(), decoder: Decoder::default(), _memory })?
        },
        "setEncoderTableSize" => |cx, codec: Value, size: u32| cx.with_wrapped(codec, |_, codec: &mut Codec| {
            codec.encoder.set_table_size(size);
            Ok(())
        })?,
        "setDecoderTableSize" => |cx, codec: Value, size: u32| cx.with_wrapped(codec, |_, codec: &mut Codec| {
            codec.decoder.set_max_table_size(size);
            Ok(())
        })?,
        // The bytes in the encoder's table, and in the decoder's.
        "tableUsage" => |cx, codec: Value| {
            cx.with_wrapped(codec, |_, codec: &mut Codec| Ok((codec.encoder.table_usage(), codec.decoder.table_usage())))?
        },
        "encode" => |cx, codec: Value, fields: Value, sensitive_names: Vec<String>| {
            cx.with_wrapped(codec, |cx, codec: &mut Codec| encode(cx, &mut codec.encoder, fields, &sensitive_names))?
        },
        // Gives the fields, with one more item at the end: the names of the sensitive ones, if there are any. Or it gives a number.
        "decode" => |cx, codec: Value, block: Value, max_count: usize, max_size: usize, allows_outer_spaces: bool| {
            let limits = Limits { max_count, max_size, allows_outer_spaces };
            cx.with_wrapped(codec, |cx, codec: &mut Codec| decode(cx, &mut codec.decoder, block, limits))?
        },
    };
}

/// As in Node, a character past Latin-1 loses its high byte.
fn read_latin1<'s>(cx: &mut Context<'s>, list: Value<'s>, index: u32, bytes: &mut Vec<u8>) -> Result<'s, ()> {
    let text = cx.get_index(list, index)?;
    bytes.clear();
    match cx.units(text)? {
        Units::Latin1(narrow) => bytes.extend(narrow),
        Units::Utf16(wide) => bytes.extend(wide.iter().map(|unit| *unit as u8)),
    }
    Ok(())
}

fn encode<'s>(
    cx: &mut Context<'s>,
    encoder: &mut Encoder,
    fields: Value<'s>,
    sensitive_names: &[String],
) -> Result<'s, Output> {
    let (mut block, mut name, mut value) = (encoder.start_block(), Vec::new(), Vec::new());
    for index in (0..cx.array_length(fields).unwrap_or(0)).step_by(2) {
        read_latin1(cx, fields, index, &mut name)?;
        read_latin1(cx, fields, index + 1, &mut value)?;
        // A peer must not use such a field, and a careless proxy would make two lines of it.
        if !value.iter().any(|byte| matches!(byte, b'\0' | b'\r' | b'\n')) {
            let is_sensitive = sensitive_names.iter().any(|sensitive| sensitive.as_bytes() == name);
            encoder.encode(Field { name: &name, value: &value, is_sensitive }, &mut block);
        }
    }
    Ok(Output(block))
}

struct Limits {
    max_count: usize,
    max_size: usize,
    allows_outer_spaces: bool,
}

fn is_name(name: &[u8]) -> bool {
    let token = name.strip_prefix(b":").unwrap_or(name);
    let is_allowed =
        |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-!#$%&'*+.^_`|~".contains(byte);
    !token.is_empty() && token.iter().all(is_allowed)
}

fn is_value(value: &[u8], allows_outer_spaces: bool) -> bool {
    value.iter().all(|byte| !byte.is_ascii_control() || *byte == b'\t')
        && (allows_outer_spaces || value.trim_ascii().len() == value.len())
}

/// A block that is refused is still read to its end, since later ones refer to what it adds to the table.
fn decode<'s>(cx: &mut Context<'s>, decoder: &mut Decoder, block: Value<'s>, limits: Limits) -> Result<'s> {
    let (mut text, mut ends, mut sensitive_places) = (Vec::new(), Vec::new(), Vec::new());
    let (mut count, mut size, mut refusal) = (0, 0, None);
    let outcome = decoder.decode(&cx.read_bytes(block, ..)?, |Field { name, value, is_sensitive }| {
        count += 1;
        size += name.len() + value.len() + FIELD_OVERHEAD;
        if count > limits.max_count || size > limits.max_size {
            refusal = Some(TOO_LARGE);
        } else if is_name(name) && is_value(value, limits.allows_outer_spaces) {
            sensitive_places.extend(is_sensitive.then_some(ends.len()));
            for part in [name, value] {
                text.extend(part);
                ends.push(text.len());
            }
        } else if name.starts_with(b":") || name.iter().any(u8::is_ascii_uppercase) {
            // As in Node, any other field that is invalid is only left out.
            refusal = Some(MALFORMED);
        }
    });
    if let Some(reason) = outcome.err().map(|_| CORRUPT).or(refusal) {
        return cx.to_value(reason);
    }
    let (mut items, mut start) = (Vec::with_capacity(ends.len() + 1), 0);
    for end in ends {
        items.push(cx.string_from_units(Units::Latin1(&text[start..end]))?);
        start = end;
    }
    let sensitive_names = Vec::from_iter(sensitive_places.into_iter().map(|place| items[place]));
    items.push(if sensitive_names.is_empty() { Value::UNDEFINED } else { cx.array(&sensitive_names)? });
    cx.array(&items)
}
