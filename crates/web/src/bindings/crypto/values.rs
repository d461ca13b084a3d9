//! How the `crypto` crate's types cross to and from scripts, and how its slow work is run.

use crate::bindings::Work;
use glowplug::{Context, Exception, FromValue, IntoValue, Result, Value};
use glowplug_crypto::Error;
use glowplug_crypto::hash::Hash;

/// Fewer bytes than this are quicker to copy into the heap than to keep outside it.
const SMALL_OUTPUT: usize = 16 * 1024;

/// A copy of a buffer's or a view's bytes, or a string's UTF-8.
#[derive(Default)]
pub struct Input(pub Vec<u8>);

impl<'s> FromValue<'s> for Input {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Input> {
        Ok(Input(if value.is_string() { cx.to_string(value)?.into() } else { cx.read_bytes(value, ..)?.into() }))
    }
}

pub fn unwrap_all(inputs: Vec<Input>) -> Vec<Vec<u8>> {
    inputs.into_iter().map(|input| input.0).collect()
}

/// Lends what [`Input`] would copy.
pub fn with_bytes<'s, T>(cx: &mut Context<'s>, data: Value<'s>, work: impl FnOnce(&[u8]) -> T) -> Result<'s, T> {
    Ok(if data.is_string() { work(cx.to_string(data)?.as_bytes()) } else { work(&cx.read_bytes(data, ..)?) })
}

/// Becomes an `ArrayBuffer`.
pub struct Output(pub Vec<u8>);

impl<'s> IntoValue<'s> for Output {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        if self.0.len() < SMALL_OUTPUT { cx.array_buffer(&self.0) } else { cx.external_buffer(self.0) }
    }
}

pub fn outputs(list: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Vec<Output> {
    list.into_iter().map(|bytes| Output(bytes.into())).collect()
}

/// A hash, by its name.
#[derive(Clone, Copy)]
pub(super) struct Named(pub(super) &'static Hash);

impl<'s> FromValue<'s> for Named {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Named> {
        let name: String = cx.convert(value)?;
        Hash::named(&name).map(Named).or_throw(cx)
    }
}

pub fn field<'s, T: FromValue<'s>>(cx: &mut Context<'s>, object: Value<'s>, name: &str) -> Result<'s, T> {
    let value = cx.get(object, name)?;
    cx.convert(value)
}

/// Makes a plain object.
#[doc(hidden)]
#[macro_export]
macro_rules! record {
    ($cx:ident, { $($name:literal: $value:expr),* $(,)? }) => {{
        let object = $cx.object()?;
        $(
            let value = $value;
            let value = $cx.to_value(value)?;
            $cx.add_property(object, $name, value)?;
        )*
        object
    }};
}
pub use record;

fn to_exception<'s>(cx: &mut Context<'s>, Error { code, message }: Error) -> Exception<'s> {
    let exception = match code.strip_prefix("ERR_CRYPTO_INVALID_") {
        Some("KEYLEN" | "KEYTYPE" | "MESSAGELEN" | "SCRYPT_PARAMS") => cx.range_error(&message),
        Some(_) => cx.type_error(&message),
        None if code == "ERR_MISSING_PASSPHRASE" => cx.type_error(&message),
        None => cx.error(&message),
    };
    let added = cx.string(code).and_then(|code| cx.add_property(exception.value(), "code", code));
    added.err().unwrap_or(exception)
}

pub trait OrThrow<T> {
    fn or_throw<'s>(self, cx: &mut Context<'s>) -> Result<'s, T>;
}

impl<T> OrThrow<T> for glowplug_crypto::Result<T> {
    fn or_throw<'s>(self, cx: &mut Context<'s>) -> Result<'s, T> {
        self.map_err(|error| to_exception(cx, error))
    }
}

/// Becomes the value, or an error object that is not thrown.
pub struct Settled<T>(pub glowplug_crypto::Result<T>);

impl<'s, T: IntoValue<'s>> IntoValue<'s> for Settled<T> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        match self.0 {
            Ok(value) => cx.to_value(value),
            Err(error) => Ok(to_exception(cx, error).value()),
        }
    }
}

/// Gives the result or throws the failure. As a task, it gives the [`Work`], which gives either as a value.
pub(super) fn run<'s, T>(
    cx: &mut Context<'s>,
    is_task: bool,
    work: impl FnOnce() -> glowplug_crypto::Result<T> + Send + 'static,
) -> Result<'s>
where
    T: for<'any> IntoValue<'any> + Send + 'static,
{
    if is_task {
        return cx.to_value(Work::new(move || Settled(work())));
    }
    let result = work().or_throw(cx)?;
    cx.to_value(result)
}
