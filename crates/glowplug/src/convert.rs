//! Between JavaScript values and Rust types.

use crate::{Context, Result, Value};
use glowplug_vm::Object;

/// Nothing is coerced: a value of another type, or a number out of range, is a TypeError.
pub trait FromValue<'s>: Sized {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Self>;
}

pub trait IntoValue<'s> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s>;
}

impl<'s> Context<'s> {
    pub fn convert<T: FromValue<'s>>(&mut self, value: Value<'s>) -> Result<'s, T> {
        T::from_value(self, value)
    }

    pub fn to_value(&mut self, value: impl IntoValue<'s>) -> Result<'s> {
        value.into_value(self)
    }

    fn expect<T>(&mut self, found: Option<T>, value: Value<'s>, expected: &str) -> Result<'s, T> {
        found.ok_or_else(|| self.type_error(&format!("Expected {expected}, got {}", value.raw.describe(self.vm))))
    }
}

macro_rules! conversions {
    ($($type:ty: $expected:expr, $read:expr, $write:expr;)*) => {$(
        impl<'s> FromValue<'s> for $type {
            #[inline]
            fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, $type> {
                cx.expect($read(value), value, $expected)
            }
        }

        impl<'s> IntoValue<'s> for $type {
            #[inline]
            fn into_value(self, _: &mut Context<'s>) -> Result<'s> {
                Ok($write(self))
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {
        conversions! {$(
            $type: concat!("an integer that fits in ", stringify!($type)),
            |value: Value| value.as_number().filter(|number| number.fract() == 0.0).and_then(|number| (number as i128).try_into().ok()),
            |integer| Value::from(integer as f64);
        )*}
    };
}

conversions! {
    Value<'s>: "any value", Some, Value::from;
    bool: "a boolean", Value::as_bool, Value::from;
    f64: "a number", Value::as_number, Value::from;
}
integers!(u8, u16, i32, u32, i64, u64, usize);

/// Lone surrogates become U+FFFD.
impl<'s> FromValue<'s> for String {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, String> {
        let string = cx.expect(value.raw.as_string(), value, "a string")?;
        Ok(string.to_rust(cx.vm))
    }
}

impl<'s> IntoValue<'s> for &str {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.string(self)
    }
}

impl<'s> IntoValue<'s> for String {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.string(&self)
    }
}

impl<'s> IntoValue<'s> for () {
    fn into_value(self, _: &mut Context<'s>) -> Result<'s> {
        Ok(Value::UNDEFINED)
    }
}

/// `None` is `undefined` or `null`.
impl<'s, T: FromValue<'s>> FromValue<'s> for Option<T> {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Option<T>> {
        (!value.raw.is_nullish()).then(|| cx.convert(value)).transpose()
    }
}

/// `None` is `undefined`.
impl<'s, T: IntoValue<'s>> IntoValue<'s> for Option<T> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        self.map_or(Ok(Value::UNDEFINED), |value| value.into_value(cx))
    }
}

impl<'s, T: FromValue<'s>> FromValue<'s> for Vec<T> {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Vec<T>> {
        let array: Object = cx.expect(value.raw.as_kind(cx.vm, glowplug_vm::Kind::Array), value, "an array")?;
        let item = |cx: &mut Context<'s>, index: u32| cx.value(|vm| array.get_at(vm, index.into()));
        (0..array.array_length(cx.vm)).map(|index| item(cx, index).and_then(|item| cx.convert(item))).collect()
    }
}

impl<'s, T: IntoValue<'s>> IntoValue<'s> for Vec<T> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        let items = self.into_iter().map(|item| item.into_value(cx)).collect::<Result<Vec<_>>>()?;
        cx.array(&items)
    }
}

/// A tuple becomes an array.
macro_rules! tuples {
    ($(($($item:ident),*))*) => {$(
        impl<'s, $($item: IntoValue<'s>),*> IntoValue<'s> for ($($item,)*) {
            #[allow(non_snake_case)]
            fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
                let ($($item,)*) = self;
                let items = [$($item.into_value(cx)?),*];
                cx.array(&items)
            }
        }
    )*};
}
tuples!((A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));
