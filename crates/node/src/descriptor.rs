//! File descriptors, which scripts hold as plain numbers.

#![allow(unsafe_code)]

use glowplug::{Context, FromValue, Result, Value};
use std::os::fd::{AsFd, BorrowedFd};

/// A binding's argument. As in Node, a script may name any of the process's descriptors; one that is not open fails
/// with `EBADF`.
#[derive(Clone, Copy)]
pub(crate) struct Descriptor(i32);

impl<'s> FromValue<'s> for Descriptor {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Descriptor> {
        let number: i32 = cx.convert(value)?;
        if number < 0 { Err(cx.type_error("A file descriptor cannot be negative")) } else { Ok(Descriptor(number)) }
    }
}

impl AsFd for Descriptor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        // SAFETY: it is not -1, and it is only passed to system calls, which check that it is open.
        unsafe { BorrowedFd::borrow_raw(self.0) }
    }
}

impl Descriptor {
    pub(crate) fn number(self) -> i32 {
        self.0
    }
}
