//! Numbers, booleans, `BigInt`s and symbols; the types of values, and conversions between them.

use crate::abi::{Local, Out, Outcome, Status, Text, ensure, items, threw};
use crate::env::EnvPointer;
use glowplug::{Context, Value};
use std::ffi::c_int;

/// `napi_valuetype`
#[repr(C)]
enum Type {
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    Symbol,
    Object,
    Function,
    External,
    BigInt,
}

#[unsafe(no_mangle)]
extern "C" fn napi_typeof(env: EnvPointer, value: Local, result: Out<Type>) -> Status {
    env.run(|env, cx| {
        result.set(match value.get()? {
            value if value.as_number().is_some() => Type::Number,
            value if value.is_string() => Type::String,
            value if cx.is_callable(value) => Type::Function,
            value if cx.get_private(value, &env.addons.names.external).is_some() => Type::External,
            value if value.is_object() => Type::Object,
            value if value.as_bool().is_some() => Type::Boolean,
            value if value.is_symbol() => Type::Symbol,
            value if value.is_bigint() => Type::BigInt,
            value if value == Value::NULL => Type::Null,
            _ => Type::Undefined,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_undefined(env: EnvPointer, result: Out<Local>) -> Status {
    env.run(|_, _| result.set(Value::UNDEFINED))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_null(env: EnvPointer, result: Out<Local>) -> Status {
    env.run(|_, _| result.set(Value::NULL))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_global(env: EnvPointer, result: Out<Local>) -> Status {
    env.run(|_, cx| result.set(cx.global()))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_boolean(env: EnvPointer, truth: u8, result: Out<Local>) -> Status {
    env.run(|_, _| result.set(Value::from(truth != 0)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bool(env: EnvPointer, value: Local, result: Out<bool>) -> Status {
    env.run(|_, _| {
        result.require()?;
        result.set(value.get()?.as_bool().ok_or(Status::BooleanExpected)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_double(env: EnvPointer, number: f64, result: Out<Local>) -> Status {
    env.run(|_, _| result.set(Value::from(number)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_int32(env: EnvPointer, number: i32, result: Out<Local>) -> Status {
    env.run(|_, _| result.set(Value::from(f64::from(number))))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_uint32(env: EnvPointer, number: u32, result: Out<Local>) -> Status {
    env.run(|_, _| result.set(Value::from(f64::from(number))))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_int64(env: EnvPointer, number: i64, result: Out<Local>) -> Status {
    env.run(|_, _| result.set(Value::from(number as f64)))
}

#[inline(always)]
fn read_number<T>(env: EnvPointer, value: Local, result: Out<T>, convert: impl FnOnce(f64) -> T) -> Status {
    env.run(|_, _| {
        result.require()?;
        result.set(convert(value.get()?.as_number().ok_or(Status::NumberExpected)?))
    })
}

/// <https://tc39.es/ecma262/#sec-touint32>
#[inline]
fn low_bits(number: f64) -> u32 {
    const MODULUS: f64 = (1u64 << u32::BITS) as f64;
    (if number.abs() < MODULUS { number } else { number % MODULUS }) as i64 as u32
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_double(env: EnvPointer, value: Local, result: Out<f64>) -> Status {
    read_number(env, value, result, |number| number)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_int32(env: EnvPointer, value: Local, result: Out<i32>) -> Status {
    read_number(env, value, result, |number| low_bits(number) as i32)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_uint32(env: EnvPointer, value: Local, result: Out<u32>) -> Status {
    read_number(env, value, result, low_bits)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_int64(env: EnvPointer, value: Local, result: Out<i64>) -> Status {
    read_number(env, value, result, |number| if number.is_finite() { number as i64 } else { 0 })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_bigint_int64(env: EnvPointer, number: i64, result: Out<Local>) -> Status {
    env.run(|_, cx| result.set(cx.bigint(number < 0, &[number.unsigned_abs()])?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_bigint_uint64(env: EnvPointer, number: u64, result: Out<Local>) -> Status {
    env.run(|_, cx| result.set(cx.bigint(false, &[number])?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_bigint_words(
    env: EnvPointer,
    sign: c_int,
    count: usize,
    words: *const u64,
    result: Out<Local>,
) -> Status {
    /// 2³⁰ bits. Past that the words are not even read.
    const MAX_WORDS: usize = 1 << 24;
    env.run_scripts(|_, cx| {
        ensure(!words.is_null() && result.is_wanted() && count <= i32::MAX as usize, Status::InvalidArgument)?;
        if count > MAX_WORDS {
            let message = cx.string("Maximum BigInt size exceeded")?;
            return Err(glowplug::Exception::from(cx.error_of_type(glowplug::ErrorType::RangeError, message)?).into());
        }
        // SAFETY: the two come together.
        result.set(cx.bigint(sign % 2 != 0, unsafe { items(words, count) }?)?)
    })
}

/// The lowest 64 bits in two's complement, and the whole number if it has no more than one word.
fn read_bigint<'s>(cx: &Context<'s>, value: Local) -> Outcome<'s, (u64, Option<i128>)> {
    let (is_negative, words) = cx.bigint_words(value.get()?).ok_or(Status::BigIntExpected)?;
    let magnitude = i128::from(words.first().copied().unwrap_or(0));
    let low = if is_negative { -magnitude } else { magnitude };
    Ok((low as u64, (words.len() <= 1).then_some(low)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bigint_int64(
    env: EnvPointer,
    value: Local,
    result: Out<i64>,
    is_exact: Out<bool>,
) -> Status {
    env.run(|_, cx| {
        result.require().and(is_exact.require())?;
        let (bits, whole) = read_bigint(cx, value)?;
        is_exact.offer(whole == Some((bits as i64).into()));
        result.set(bits as i64)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bigint_uint64(
    env: EnvPointer,
    value: Local,
    result: Out<u64>,
    is_exact: Out<bool>,
) -> Status {
    env.run(|_, cx| {
        result.require().and(is_exact.require())?;
        let (bits, whole) = read_bigint(cx, value)?;
        is_exact.offer(whole == Some(bits.into()));
        result.set(bits)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bigint_words(
    env: EnvPointer,
    value: Local,
    sign: Out<c_int>,
    count: Out<usize>,
    mut result: Out<u64>,
) -> Status {
    env.run(|_, cx| {
        count.require()?;
        let (is_negative, words) = cx.bigint_words(value.get()?).ok_or(Status::BigIntExpected)?;
        if sign.is_wanted() || result.is_wanted() {
            result.require()?;
            sign.set(is_negative)?;
            // SAFETY: with an array, the count is first its capacity.
            let room = unsafe { result.room(count.read()?.min(words.len())) };
            room.copy_from_slice(&words[..room.len()]);
        }
        count.set(words.len())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_symbol(env: EnvPointer, description: Local, result: Out<Local>) -> Status {
    env.run(|env, cx| {
        result.require()?;
        ensure(description.optional().is_none_or(Value::is_string), Status::StringExpected)?;
        result.set(env.addons.call_helper(cx, "Symbol", description.optional().as_slice())?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_symbol_for(env: EnvPointer, description: Text, length: usize, result: Out<Local>) -> Status {
    env.run(|env, cx| {
        let description = cx.string(&description.utf8(length)?)?;
        result.set(env.addons.call_helper(cx, "symbolFor", &[description])?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_coerce_to_bool(env: EnvPointer, value: Local, result: Out<Local>) -> Status {
    env.run_scripts(|_, cx| result.set(Value::from(cx.to_boolean(value.get()?))))
}

#[unsafe(no_mangle)]
extern "C" fn napi_coerce_to_number(env: EnvPointer, value: Local, result: Out<Local>) -> Status {
    env.make(result, |_, cx| Ok(Value::from(cx.to_number(value.get()?).map_err(threw(Status::NumberExpected))?)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_coerce_to_string(env: EnvPointer, value: Local, result: Out<Local>) -> Status {
    env.make(result, |_, cx| cx.to_string_value(value.get()?).map_err(threw(Status::StringExpected)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_coerce_to_object(env: EnvPointer, value: Local, result: Out<Local>) -> Status {
    env.make(result, |_, cx| super::objects::to_object(cx, value))
}

#[unsafe(no_mangle)]
extern "C" fn napi_strict_equals(env: EnvPointer, left: Local, right: Local, result: Out<bool>) -> Status {
    env.run_scripts(|_, cx| result.set(cx.strict_equals(left.get()?, right.get()?)))
}
