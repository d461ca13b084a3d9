//! Conversion through `serde`.

mod read;
mod write;

use crate::{Context, Exception, FromValue, IntoValue, Result, Value};
use ::serde::{Serialize, de, ser};
use std::fmt;

/// Converts what it wraps through `serde`, to and from the shapes that `serde_json` would use. But `NaN` and the infinities
/// stay as they are, an integer past 2⁵³ is a `BigInt`, and bytes are an `ArrayBuffer`. A property that is `undefined`
/// counts as absent. An object with a `toJSON` method, such as a `Date`, is read as what that gives. An error says where in the
/// value it is, as in `items[2].count`.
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
    /// What is wrong, and the path to it. Each step of that starts with its dot or bracket.
    Mismatch(String, String),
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
            Failure::Mismatch(message, _) => message,
        })
    }
}

impl std::error::Error for Failure<'_> {}

impl ser::Error for Failure<'_> {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Failure::Mismatch(message.to_string(), String::new())
    }
}

impl de::Error for Failure<'_> {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Failure::Mismatch(message.to_string(), String::new())
    }
}

impl<'s> Failure<'s> {
    fn throw(self, cx: &mut Context<'s>) -> Exception<'s> {
        match self {
            Failure::Thrown(exception) => exception,
            Failure::Mismatch(message, path) if path.is_empty() => cx.type_error(&message),
            Failure::Mismatch(message, path) => {
                cx.type_error(&format!("{message}, at {}", path.trim_start_matches('.')))
            }
        }
    }

    fn inside(mut self, step: fmt::Arguments) -> Failure<'s> {
        if let Failure::Mismatch(_, path) = &mut self {
            path.insert_str(0, &step.to_string());
        }
        self
    }

    fn at_index(self, index: u32) -> Failure<'s> {
        self.inside(format_args!("[{index}]"))
    }

    fn at_key(self, key: &str) -> Failure<'s> {
        let is_plain =
            !key.is_empty() && key.chars().all(|character| character.is_alphanumeric() || "_$".contains(character));
        if is_plain { self.inside(format_args!(".{key}")) } else { self.inside(format_args!("[{key:?}]")) }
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
