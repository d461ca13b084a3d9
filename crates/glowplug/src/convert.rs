//! Between JavaScript values and Rust types.

use crate::{Context, Result, Value};
use glowplug_vm::for_builtins::{BigInt, Kind};

const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// A type that a value can be read as. Nothing is coerced: a value of another type, or a number out of range, is a TypeError.
///
/// ```
/// use glowplug::{Context, FromValue, IntoValue, Value};
///
/// struct Metres(f64);
///
/// impl<'s> FromValue<'s> for Metres {
///     fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> glowplug::Result<'s, Metres> {
///         cx.convert(value).map(Metres)
///     }
/// }
///
/// impl<'s> IntoValue<'s> for Metres {
///     fn into_value(self, cx: &mut Context<'s>) -> glowplug::Result<'s> {
///         cx.to_value(self.0)
///     }
/// }
///
/// # let mut runtime = glowplug::Runtime::new(Default::default())?;
/// let Metres(half) = runtime.with(|cx| {
///     let halve = cx.eval("halve.js", "(length) => length / 2")?;
///     cx.apply(halve, (Metres(3.0),))
/// })?;
/// assert_eq!(half, 1.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait FromValue<'s>: Sized {
    /// Reads the value.
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Self>;
}

/// A type that can become a value.
///
/// See [`FromValue`] for an example.
pub trait IntoValue<'s> {
    /// Makes the value.
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s>;
}

impl<'s> Context<'s> {
    /// From JavaScript to Rust.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let value = cx.to_value(("sizes", vec![Some(1), None, Some(300)]))?;
    /// let (name, sizes): (String, Vec<Option<u16>>) = cx.convert(value)?;
    /// assert_eq!((&*name, sizes), ("sizes", vec![Some(1), None, Some(300)]));
    /// assert!(cx.convert::<(String, Vec<Option<u8>>)>(value).is_err());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn convert<T: FromValue<'s>>(&mut self, value: Value<'s>) -> Result<'s, T> {
        T::from_value(self, value)
    }

    /// From Rust to JavaScript.
    ///
    /// See [`Context::convert`] for an example.
    #[inline]
    pub fn to_value(&mut self, value: impl IntoValue<'s>) -> Result<'s> {
        value.into_value(self)
    }

    #[inline]
    pub(crate) fn exact_integer(&self, value: Value<'s>) -> Option<i128> {
        let is_safe = |number: &f64| number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER as f64;
        value.raw.as_int().map(i128::from).or_else(|| match value.as_number() {
            Some(number) => Some(number).filter(is_safe).map(|number| number as i128),
            None => value.raw.as_bigint()?.to_i128(self.vm),
        })
    }

    #[inline]
    fn integer(&mut self, integer: i128) -> Result<'s> {
        if let Ok(small) = i32::try_from(integer) {
            return Ok(Value::rooted(glowplug_vm::for_builtins::Value::int(small)));
        }
        if integer.unsigned_abs() <= MAX_SAFE_INTEGER {
            return Ok(Value::from(integer as i64 as f64));
        }
        self.value(|vm| Ok(BigInt::from_i128(vm, integer)))
    }

    /// Runs a conversion whose copies must together fit within the heap's limit. An array may be sparse, or hold the same long
    /// string many times.
    pub(crate) fn within_budget<T>(&mut self, work: impl FnOnce(&mut Context<'s>) -> T) -> T {
        let is_outermost = self.copied.is_none();
        self.copied.get_or_insert(0);
        let result = work(self);
        self.copied.take_if(|_| is_outermost);
        result
    }

    pub(crate) fn charge(&mut self, bytes: usize) -> Result<'s, ()> {
        self.copied = self.copied.map(|copied| copied.saturating_add(bytes));
        match self.copied.filter(|&copied| copied > self.vm.options.heap.limit) {
            Some(copied) => self.run(|vm| vm.ensure_room(copied)),
            None => Ok(()),
        }
    }

    /// An array's length, once a copy with items of that size has been charged.
    pub(crate) fn affordable_length(&mut self, array: Value<'s>, item_size: usize) -> Result<'s, u32> {
        let length = self.expect(array.raw.as_kind(self.vm, Kind::Array), array, "an array")?.array_length(self.vm);
        self.charge(item_size.saturating_mul(length as usize)).map(|()| length)
    }

    #[inline]
    pub(crate) fn expect<T>(&mut self, found: Option<T>, value: Value<'s>, expected: &str) -> Result<'s, T> {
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

/// A number that is whole, or a `BigInt`. One that a number cannot hold exactly becomes a `BigInt`.
macro_rules! integers {
    ($($type:ty),*) => {$(
        impl<'s> FromValue<'s> for $type {
            #[inline]
            fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, $type> {
                let found = cx.exact_integer(value).and_then(|integer| integer.try_into().ok());
                cx.expect(found, value, concat!("an integer that fits in ", stringify!($type)))
            }
        }

        impl<'s> IntoValue<'s> for $type {
            #[inline]
            fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
                cx.integer(self as i128)
            }
        }
    )*};
}

/// It rounds, but not to an infinity.
fn as_f32(value: Value) -> Option<f32> {
    let number = value.as_number()?;
    Some(number as f32).filter(|narrow| narrow.is_finite() == number.is_finite())
}

conversions! {
    Value<'s>: "any value", Some, Value::from;
    bool: "a boolean", Value::as_bool, Value::from;
    f64: "a number", Value::as_number, Value::from;
    f32: "a number that fits in f32", as_f32, |number| Value::from(f64::from(number));
}
integers!(i8, u8, i16, u16, i32, u32, i64, u64, i128, usize);

/// Lone surrogates become U+FFFD.
impl<'s> FromValue<'s> for String {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, String> {
        let string = cx.expect(value.raw.as_string(), value, "a string")?;
        cx.charge(string.len(cx.vm) as usize)?;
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

/// Any value will do.
impl<'s> FromValue<'s> for () {
    fn from_value(_: &mut Context<'s>, _: Value<'s>) -> Result<'s, ()> {
        Ok(())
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

/// An `Err` is thrown as an `Error` with that message.
impl<'s, T: IntoValue<'s>, E: std::fmt::Display> IntoValue<'s> for std::result::Result<T, E> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        self.map_err(|error| cx.error(&error.to_string()))?.into_value(cx)
    }
}

impl<'s, T: FromValue<'s>> FromValue<'s> for Vec<T> {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Vec<T>> {
        cx.within_budget(|cx| {
            let length = cx.affordable_length(value, size_of::<T>())?;
            (0..length).map(|index| cx.get_index(value, index).and_then(|item| cx.convert(item))).collect()
        })
    }
}

impl<'s, T: IntoValue<'s>> IntoValue<'s> for Vec<T> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        let items = self.into_iter().map(|item| item.into_value(cx)).collect::<Result<Vec<_>>>()?;
        cx.array(&items)
    }
}

/// A tuple is an array of that length.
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

        impl<'s, $($item: FromValue<'s>),*> FromValue<'s> for ($($item,)*) {
            #[allow(non_snake_case)]
            fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Self> {
                let items = cx.convert::<Vec<Value>>(value)?.try_into().ok();
                let [$($item),*] = cx.expect(items, value, "an array of the tuple's length")?;
                Ok(($(cx.convert($item)?,)*))
            }
        }
    )*};
}
tuples!((A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));
