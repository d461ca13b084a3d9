//! The decoders of the WHATWG Encoding Standard, for `TextDecoder`.

use encoding_rs::{Decoder, DecoderResult, Encoding};
use glowplug::{Units, Value};

glowplug::bindings! {
    pub(super) static TABLE = {
        "encodingFor" => |cx, label: String| Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::name),
        "newDecoder" => |cx, label: String, keeps_bom: bool| {
            let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| cx.type_error("Unknown encoding"))?;
            let decoder = if keeps_bom { encoding.new_decoder_without_bom_handling() } else { encoding.new_decoder_with_bom_removal() };
            cx.wrap("a TextDecoder in the middle of a character", Some(decoder))?
        },
        // Then a new decoder would go on as this one does. The library cannot tell that of UTF-16.
        "isBetweenCharacters" => |cx, decoder: Value| cx.with_wrapped(decoder, |_, slot: &mut Option<Decoder>| {
            Ok(slot.as_ref().is_some_and(|decoder| decoder.latin1_byte_compatible_up_to(&[]).is_some()))
        })?,
        // Gives nothing if `is_fatal` and the bytes are malformed. A decoder is spent after its last call.
        "decode" => |cx, decoder: Value, source: Value, is_last: bool, is_fatal: bool| {
            cx.with_wrapped(decoder, |cx, slot: &mut Option<Decoder>| {
                let bytes = cx.read_bytes(source, ..)?;
                let units = slot.as_mut().and_then(|decoder| decode(decoder, &bytes, is_last, is_fatal));
                slot.take_if(|_| is_last);
                units.map(|units| cx.string_from_units(Units::Utf16(&units))).transpose()
            })?
        },
    };
}

fn decode(decoder: &mut Decoder, bytes: &[u8], is_last: bool, is_fatal: bool) -> Option<Vec<u16>> {
    let mut units = vec![0; decoder.max_utf16_buffer_length(bytes.len())?];
    let count = if is_fatal {
        let (result, _, count) = decoder.decode_to_utf16_without_replacement(bytes, &mut units, is_last);
        (result == DecoderResult::InputEmpty).then_some(count)?
    } else {
        decoder.decode_to_utf16(bytes, &mut units, is_last).2
    };
    units.truncate(count);
    Some(units)
}
