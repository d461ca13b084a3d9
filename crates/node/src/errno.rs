//! How bindings report a failed system call: by returning the error's number, negated. JavaScript makes the error,
//! with `check` from `lib/internal/errors.js`.

use glowplug::{Context, IntoValue, Result};
use std::io;

/// A binding's result. `T` is never a negative number.
pub(crate) struct OrErrno<T>(io::Result<T>);

pub(crate) fn or_errno<T>(result: std::result::Result<T, impl Into<io::Error>>) -> OrErrno<T> {
    OrErrno(result.map_err(Into::into))
}

impl<'s, T: IntoValue<'s>> IntoValue<'s> for OrErrno<T> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        match self.0 {
            Ok(value) => value.into_value(cx),
            Err(error) => cx.to_value(-error.raw_os_error().unwrap_or(libc::EINVAL)),
        }
    }
}
