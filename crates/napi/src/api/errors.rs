//! Errors, pending exceptions and the status of the last call.

use super::strings::utf8;
use crate::abi::{AUTO_LENGTH, Failure, Local, Out, Outcome, Status, Text, ensure};
use crate::env::{EnvPointer, ErrorInfo};
use glowplug::{Class, Context, ErrorType, Key, Value};
use std::ffi::CStr;
use std::io::Write;

/// It leaves the status as it is.
#[unsafe(no_mangle)]
extern "C" fn napi_get_last_error_info(env: EnvPointer, result: Out<&'static ErrorInfo>) -> Status {
    let Some(info) = env.0.filter(|_| result.is_wanted()).map(|env| &env.last_error) else {
        return env.run(|_, _| Err(Status::InvalidArgument.into()));
    };
    info.message.set(info.status.get().message().map_or(std::ptr::null(), CStr::as_ptr));
    result.offer(info);
    Status::Ok
}

fn new_error<'s>(
    cx: &mut Context<'s>,
    class: ErrorType,
    code: Option<Value<'s>>,
    message: Value<'s>,
) -> Outcome<'s, Value<'s>> {
    ensure(message.is_string() && code.is_none_or(Value::is_string), Status::StringExpected)?;
    let error = cx.error_of_type(class, message)?;
    if let Some(code) = code {
        cx.try_set(error, Key::Name("code"), code)?;
    }
    Ok(error)
}

fn error_from_text<'s>(cx: &mut Context<'s>, class: ErrorType, code: Text, message: Text) -> Outcome<'s, Value<'s>> {
    let message = utf8(cx, message, AUTO_LENGTH)?;
    let code = (!code.is_null()).then(|| utf8(cx, code, AUTO_LENGTH)).transpose()?;
    new_error(cx, class, code, message)
}

/// For the few misuses that both give a status and throw.
pub(super) fn coded_failure<'s>(
    cx: &mut Context<'s>,
    class: ErrorType,
    code: &str,
    message: &str,
    status: Status,
) -> Failure<'s> {
    let mut make = || {
        let (code, message) = (cx.string(code)?, cx.string(message)?);
        new_error(cx, class, Some(code), message)
    };
    make().map_or_else(|failure| failure, |error| Failure::Threw(error.into(), status))
}

macro_rules! error_types {
    ($($class:ident: $create:ident, $throw:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $create(env: EnvPointer, code: Local, message: Local, result: Out<Local>) -> Status {
            env.run(|_, cx| {
                result.require()?;
                result.set(new_error(cx, ErrorType::$class, code.optional(), message.get()?)?)
            })
        }

        #[unsafe(no_mangle)]
        extern "C" fn $throw(env: EnvPointer, code: Text, message: Text) -> Status {
            env.run_scripts(|env, cx| error_from_text(cx, ErrorType::$class, code, message).map(|error| env.throw(cx, error)))
        }
    )*};
}

error_types! {
    Error: napi_create_error, napi_throw_error;
    TypeError: napi_create_type_error, napi_throw_type_error;
    RangeError: napi_create_range_error, napi_throw_range_error;
    SyntaxError: node_api_create_syntax_error, node_api_throw_syntax_error;
}

#[unsafe(no_mangle)]
extern "C" fn napi_throw(env: EnvPointer, exception: Local) -> Status {
    env.run_scripts(|env, cx| {
        env.throw(cx, exception.get()?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_error(env: EnvPointer, value: Local, result: Out<bool>) -> Status {
    env.run(|_, cx| result.set(cx.class_of(value.get()?) == Some(Class::Error)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_exception_pending(env: EnvPointer, result: Out<bool>) -> Status {
    env.run(|env, _| result.set(env.is_throwing()))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_and_clear_last_exception(env: EnvPointer, result: Out<Local>) -> Status {
    env.run(|env, cx| {
        result.require()?;
        result.set(env.take_exception(cx).unwrap_or(Value::UNDEFINED))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_fatal_exception(env: EnvPointer, error: Local) -> Status {
    env.run_scripts(|env, cx| Ok(env.addons.call_helper(cx, "reportUncaught", &[error.get()?]).map(drop)?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_fatal_error(place: Text, place_length: usize, message: Text, message_length: usize) -> ! {
    let (place, message) =
        (place.utf8(place_length).unwrap_or_default(), message.utf8(message_length).unwrap_or_default());
    _ = writeln!(std::io::stderr(), "FATAL ERROR: {place} {message}");
    std::process::abort()
}
