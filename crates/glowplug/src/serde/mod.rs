//! Conversion through `serde`.

mod read;
mod write;

use crate::{Context, Exception, FromValue, IntoValue, Result, Value};
use ::serde::{Serialize, de, ser};
use std::fmt;

/// Converts what it wraps through `serde`, to and from the shapes that `serde_json` would use. But `NaN` and the infinities
/// stay as they are, an integer past 2⁵³ is a `BigInt`, and bytes are an `ArrayBuffer`. A property that is `undefined`
/// counts as absent.
///
/// ```
/// use glowplug::Serde;
///
/// #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
/// struct Order {
///     item: String,
///     count: u32,
/// }
///
/// let mut runtime = glowplug::Runtime::new(Default::default())?;
/// let Serde(order): Serde<Order> = runtime.with(|cx| {
///     let double = cx.eval("double.js", "(order) => ({ ...order, count: 2 * order.count })")?;
///     cx.apply(double, (Serde(Order { item: "tea".into(), count: 2 }),))
/// })?;
/// assert_eq!(order, Order { item: "tea".into(), count: 4 });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

#[derive(Debug)]
enum Failure<'s> {
    Thrown(Exception<'s>),
    Mismatch(String),
}

type Outcome<'s, T = Value<'s>> = std::result::Result<T, Failure<'s>>;

impl<'s> From<Exception<'s>> for Failure<'s> {
    fn from(exception: Exception<'s>) -> Failure<'s> {
        Failure::Thrown(exception)
    }
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Failure::Thrown(_) => "a script threw",
            Failure::Mismatch(message) => message,
        })
    }
}

impl std::error::Error for Failure<'_> {}

impl ser::Error for Failure<'_> {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Failure::Mismatch(message.to_string())
    }
}

impl de::Error for Failure<'_> {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Failure::Mismatch(message.to_string())
    }
}

impl<'s> Failure<'s> {
    fn throw(self, cx: &mut Context<'s>) -> Exception<'s> {
        match self {
            Failure::Thrown(exception) => exception,
            Failure::Mismatch(message) => cx.type_error(&message),
        }
    }
}

impl<'s, T: Serialize> IntoValue<'s> for Serde<T> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        write::write(cx, &self.0).map_err(|failure| failure.throw(cx))
    }
}

impl<'s, T: de::DeserializeOwned> FromValue<'s> for Serde<T> {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Serde<T>> {
        cx.within_budget(|cx| read::read(cx, value, std::marker::PhantomData))
            .map(Serde)
            .map_err(|failure| failure.throw(cx))
    }
}
