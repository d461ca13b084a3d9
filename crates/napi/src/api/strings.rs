//! Making strings, and copying them out.

use crate::abi::{AUTO_LENGTH, Data, Local, Out, Outcome, Status, Text, ensure, items};
use crate::env::EnvPointer;
use crate::finalizers::Finalize;
use encoding_rs::mem::{convert_latin1_to_utf8_partial, convert_utf16_to_utf8_partial};
use glowplug::{Context, Exception, Units, Value};

/// The most bytes of UTF-8 that one code unit needs.
const MAX_BYTES_PER_UNIT: usize = 3;

/// A string that is too long is a status, and throws nothing.
fn too_long(_: Exception) -> Status {
    Status::GenericFailure
}

fn latin1<'s>(cx: &mut Context<'s>, text: Text, length: usize) -> Outcome<'s, Value<'s>> {
    Ok(cx.string_from_units(Units::Latin1(text.bytes(length)?)).map_err(too_long)?)
}

#[inline]
pub(super) fn utf8<'s>(cx: &mut Context<'s>, text: Text, length: usize) -> Outcome<'s, Value<'s>> {
    let bytes = text.bytes(length)?;
    let string =
        if bytes.is_ascii() { cx.string_from_units(Units::Latin1(bytes)) } else { cx.string(&text.utf8(bytes.len())?) };
    Ok(string.map_err(too_long)?)
}

fn utf16<'s>(cx: &mut Context<'s>, text: *const u16, mut length: usize) -> Outcome<'s, Value<'s>> {
    if length == AUTO_LENGTH && !text.is_null() {
        // SAFETY: the addon has said that a zero ends it.
        length = (0..).take_while(|&index| unsafe { text.add(index).read() } != 0).count();
    }
    // SAFETY: the addon has given that length, or it has just been measured.
    Ok(cx.string_from_units(Units::Utf16(unsafe { items(text, length) }?)).map_err(too_long)?)
}

macro_rules! makers {
    ($($make:ident($text:ty): $string:ident, $key:ident $(, $external:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $string(env: EnvPointer, text: $text, length: usize, result: Out<Local>) -> Status {
            env.run(|_, cx| result.set($make(cx, text, length)?))
        }

        #[unsafe(no_mangle)]
        extern "C" fn $key(env: EnvPointer, text: $text, length: usize, result: Out<Local>) -> Status {
            env.run(|_, cx| {
                let string = $make(cx, text, length)?;
                result.set(cx.property_key(string)?)
            })
        }

        $(
            /// Every string lives in the heap. The API allows for that: the text is copied, and its finalizer is called at once.
            #[unsafe(no_mangle)]
            extern "C" fn $external(
                env: EnvPointer,
                text: $text,
                length: usize,
                finalize: Option<Finalize>,
                hint: Data,
                result: Out<Local>,
                is_copied: Out<bool>,
            ) -> Status {
                let status = $string(env, text, length, result);
                if status == Status::Ok {
                    is_copied.offer(true);
                    finalize.inspect(|finalize| finalize(env, text.into(), hint));
                }
                status
            }
        )?
    )*};
}

impl From<*const u16> for Data {
    fn from(text: *const u16) -> Data {
        Data(text.cast_mut().cast())
    }
}

makers! {
    latin1(Text): napi_create_string_latin1, node_api_create_property_key_latin1, node_api_create_external_string_latin1;
    utf8(Text): napi_create_string_utf8, node_api_create_property_key_utf8;
    utf16(*const u16): napi_create_string_utf16, node_api_create_property_key_utf16, node_api_create_external_string_utf16;
}

/// With no buffer, the result is the whole length. With one, it is how many items were copied, and a zero follows those.
#[inline(always)]
fn copy_out<T: Default>(
    env: EnvPointer,
    (value, mut buffer, capacity, result): (Local, Out<T>, usize, Out<usize>),
    measure: impl FnOnce(Units) -> usize,
    copy: impl FnOnce(Units, &mut [T]) -> usize,
) -> Status {
    env.run(|_, cx| {
        ensure(value.get()?.is_string(), Status::StringExpected)?;
        let units = cx.units(value.get()?)?;
        if !buffer.is_wanted() {
            return result.set(measure(units));
        }
        // SAFETY: it is no more than the addon's capacity.
        let room = unsafe { buffer.room(capacity.min(MAX_BYTES_PER_UNIT * units.len() + 1)) };
        let mut count = 0;
        if let Some(last) = room.len().checked_sub(1) {
            count = copy(units, &mut room[..last]);
            room[count] = T::default();
        }
        result.offer(count);
        Ok(())
    })
}

/// Gives how many fitted.
fn copy_units<T>(units: Units, room: &mut [T], convert: impl Fn(u16) -> T) -> usize {
    match units {
        Units::Latin1(bytes) => room.iter_mut().zip(bytes).for_each(|(place, &byte)| *place = convert(byte.into())),
        Units::Utf16(units) => room.iter_mut().zip(units).for_each(|(place, &unit)| *place = convert(unit)),
    }
    room.len().min(units.len())
}

fn utf8_length(units: Units) -> usize {
    match units {
        Units::Latin1(bytes) if bytes.is_ascii() => bytes.len(),
        Units::Latin1(bytes) => bytes.len() + bytes.iter().filter(|byte| !byte.is_ascii()).count(),
        Units::Utf16(units) => char::decode_utf16(units.iter().copied())
            .map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER).len_utf8())
            .sum(),
    }
}

fn copy_utf8(units: Units, room: &mut [u8]) -> usize {
    match units {
        Units::Latin1(bytes) if bytes.len() <= room.len() && bytes.is_ascii() => {
            room[..bytes.len()].copy_from_slice(bytes);
            bytes.len()
        }
        Units::Latin1(bytes) => convert_latin1_to_utf8_partial(bytes, room).1,
        Units::Utf16(units) => convert_utf16_to_utf8_partial(units, room).1,
    }
}

macro_rules! readers {
    ($($name:ident($item:ty): $measure:expr, $copy:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(env: EnvPointer, value: Local, buffer: Out<$item>, capacity: usize, result: Out<usize>) -> Status {
            copy_out(env, (value, buffer, capacity, result), $measure, $copy)
        }
    )*};
}

readers! {
    napi_get_value_string_utf8(u8): utf8_length, copy_utf8;
    napi_get_value_string_latin1(u8): |units| units.len(), |units, room| copy_units(units, room, |unit| unit as u8);
    napi_get_value_string_utf16(u16): |units| units.len(), |units, room| copy_units(units, room, |unit| unit);
}
