//! JavaScript values, as the host sees them.

use std::marker::PhantomData;

/// A value that is alive for as long as the [`Context`](crate::Context) that gave it. `==` compares numbers as `Object.is`
/// does, and all else by identity, strings and `BigInt`s too.
///
/// ```
/// # use glowplug::Value;
/// # glowplug::Runtime::new(Default::default())?.with(|cx| {
/// assert_eq!(cx.eval("number.js", "6 * 7")?.as_number(), Some(42.0));
/// assert_eq!(cx.eval("null.js", "null")?, Value::NULL);
/// assert_eq!(Value::from(true).as_bool(), Some(true));
/// let text = cx.string("42")?;
/// assert!(text.is_string() && !text.is_object() && text.as_number().is_none());
/// # Ok(()) })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Eq)]
pub struct Value<'s> {
    pub(crate) raw: glowplug_vm::for_builtins::Value,
    /// Invariant, so that no other context accepts the value.
    context: PhantomData<fn(&'s ()) -> &'s ()>,
}

impl Value<'_> {
    /// `undefined`
    pub const UNDEFINED: Self = Value::rooted(glowplug_vm::for_builtins::Value::UNDEFINED);
    /// `null`
    pub const NULL: Self = Value::rooted(glowplug_vm::for_builtins::Value::NULL);

    /// Something must already keep `raw` alive for as long as the context.
    #[inline(always)]
    pub(crate) const fn rooted(raw: glowplug_vm::for_builtins::Value) -> Self {
        Value { raw, context: PhantomData }
    }

    /// Functions and arrays are objects too. `null` is not.
    ///
    /// See [`Value`] for an example.
    #[inline]
    pub fn is_object(self) -> bool {
        self.raw.is_object()
    }

    /// A `String` object is not one.
    ///
    /// See [`Value`] for an example.
    #[inline]
    pub fn is_string(self) -> bool {
        self.raw.is_string()
    }

    /// See [`Context::bigint`](crate::Context::bigint) for an example.
    #[inline]
    pub fn is_bigint(self) -> bool {
        self.raw.as_bigint().is_some()
    }

    /// See [`Context::bigint`](crate::Context::bigint) for an example.
    #[inline]
    pub fn is_symbol(self) -> bool {
        self.raw.as_symbol().is_some()
    }

    /// `None` for any other type; nothing is converted.
    ///
    /// See [`Value`] for an example.
    #[inline]
    pub fn as_number(self) -> Option<f64> {
        self.raw.as_number()
    }

    /// `None` for any other type; nothing is converted.
    ///
    /// See [`Value`] for an example.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        self.raw.as_bool()
    }
}

impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // A whole number may be held as an integer or as a double.
        match self.as_number().zip(other.as_number()) {
            Some((left, right)) => left.to_bits() == right.to_bits() || (left.is_nan() && right.is_nan()),
            None => self.raw == other.raw,
        }
    }
}

impl From<bool> for Value<'_> {
    #[inline]
    fn from(truth: bool) -> Self {
        Value::rooted(truth.into())
    }
}

impl From<f64> for Value<'_> {
    #[inline]
    fn from(number: f64) -> Self {
        Value::rooted(number.into())
    }
}
