//! Between JavaScript's values and SQLite's.

use glowplug::{Context, FromValue, IntoValue, Result, Value};
use libsqlite3_sys as ffi;
use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ops::Deref;
use std::slice;

/// A binding's result: a value, or one of SQLite's codes, which the script gets negated.
pub(crate) struct OrCode<T>(pub(crate) std::result::Result<T, c_int>);

impl<T> OrCode<T> {
    pub(crate) fn if_ok(code: c_int, make: impl FnOnce() -> T) -> OrCode<T> {
        OrCode(if code == ffi::SQLITE_OK { Ok(make()) } else { Err(code) })
    }
}

pub(crate) fn status(code: c_int) -> OrCode<()> {
    OrCode::if_ok(code, || ())
}

impl<'s, T: IntoValue<'s>> IntoValue<'s> for OrCode<T> {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        match self.0 {
            Ok(value) => value.into_value(cx),
            Err(code) => cx.to_value(-code),
        }
    }
}

/// A string or bytes, for C.
pub(crate) struct Text(CString);

impl<'s> FromValue<'s> for Text {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Text> {
        let bytes =
            if value.is_string() { cx.to_string(value)?.into_bytes() } else { cx.read_bytes(value, ..)?.into_owned() };
        CString::new(bytes).map(Text).map_err(|_| cx.type_error("SQL and the names in it cannot hold a null character"))
    }
}

impl Deref for Text {
    type Target = CStr;

    fn deref(&self) -> &CStr {
        &self.0
    }
}

/// Becomes an `ArrayBuffer`.
pub(crate) struct Bytes(Vec<u8>);

impl Bytes {
    /// # Safety
    /// `start` is null, or is this many bytes that SQLite has allocated for its caller. They are freed.
    pub(crate) unsafe fn take(start: *mut u8, length: usize) -> Bytes {
        // SAFETY: as the caller promises.
        unsafe {
            let copy = bytes_at(start, length).to_vec();
            ffi::sqlite3_free(start.cast());
            Bytes(copy)
        }
    }
}

impl<'s> IntoValue<'s> for Bytes {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.external_buffer(self.0)
    }
}

/// # Safety
/// `start` is null, or this many bytes lie there for as long as the result is used.
unsafe fn bytes_at<'a>(start: *const u8, length: usize) -> &'a [u8] {
    // SAFETY: as the caller promises.
    if start.is_null() { &[] } else { unsafe { slice::from_raw_parts(start, length) } }
}

/// # Safety
/// `text` is null or a C string.
pub(crate) unsafe fn copy_text(text: *const c_char) -> Option<String> {
    // SAFETY: as the caller promises.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// # Safety
/// `text` is null, or a C string that SQLite has allocated for its caller. It is freed.
pub(crate) unsafe fn take_text(text: *mut c_char) -> Option<String> {
    // SAFETY: as the caller promises.
    unsafe {
        let copy = copy_text(text);
        ffi::sqlite3_free(text.cast());
        copy
    }
}

/// A blob becomes an `ArrayBuffer`. An integer that a number cannot hold becomes a `BigInt` even without `has_bigints`.
///
/// # Safety
/// `value` is a callback's argument or a column of the current row.
pub(crate) unsafe fn to_script<'s>(
    cx: &mut Context<'s>,
    value: *mut ffi::sqlite3_value,
    has_bigints: bool,
) -> Result<'s> {
    // SAFETY: the value is live, and only this thread uses its connection. Its length is read after its bytes, as SQLite asks.
    unsafe {
        let whole = |start: *const u8| bytes_at(start, ffi::sqlite3_value_bytes(value) as usize);
        match ffi::sqlite3_value_type(value) {
            ffi::SQLITE_INTEGER => match ffi::sqlite3_value_int64(value) {
                integer if has_bigints => cx.bigint(integer < 0, &[integer.unsigned_abs()]),
                integer => cx.to_value(integer),
            },
            ffi::SQLITE_FLOAT => Ok(ffi::sqlite3_value_double(value).into()),
            ffi::SQLITE_TEXT => cx.string(&String::from_utf8_lossy(whole(ffi::sqlite3_value_text(value)))),
            ffi::SQLITE_BLOB => cx.array_buffer(whole(ffi::sqlite3_value_blob(value).cast())),
            _ => Ok(Value::NULL),
        }
    }
}

/// # Safety
/// These are the count and the list of a callback's arguments.
pub(crate) unsafe fn arguments_to_script<'s>(
    cx: &mut Context<'s>,
    count: c_int,
    list: *mut *mut ffi::sqlite3_value,
    has_bigints: bool,
) -> Result<'s> {
    // SAFETY: as the caller promises.
    let values = (0..count as usize).map(|index| unsafe { to_script(cx, *list.add(index), has_bigints) });
    let values = values.collect::<Result<Vec<_>>>()?;
    cx.array(&values)
}

/// A value on its way to SQLite, which copies it.
pub(crate) enum SqlValue<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Cow<'a, [u8]>),
}

impl SqlValue<'_> {
    pub(crate) fn of<'a, 's>(cx: &'a mut Context<'s>, value: Value<'s>) -> Result<'s, SqlValue<'a>> {
        Ok(match (value.as_number(), value.as_bool()) {
            (Some(number), _) => SqlValue::Real(number),
            (_, Some(boolean)) => SqlValue::Integer(boolean.into()),
            _ if value.is_string() => SqlValue::Text(cx.to_string(value)?),
            _ if value.is_bigint() => SqlValue::Integer(cx.convert(value)?),
            _ if value.is_object() => SqlValue::Blob(cx.read_bytes(value, ..)?),
            _ => SqlValue::Null,
        })
    }

    /// # Safety
    /// The statement is live.
    pub(crate) unsafe fn bind(&self, statement: *mut ffi::sqlite3_stmt, index: c_int) -> c_int {
        let copy = ffi::SQLITE_TRANSIENT();
        // SAFETY: each pointer comes with its length, and is not kept.
        unsafe {
            match self {
                SqlValue::Null => ffi::sqlite3_bind_null(statement, index),
                SqlValue::Integer(integer) => ffi::sqlite3_bind_int64(statement, index, *integer),
                SqlValue::Real(number) => ffi::sqlite3_bind_double(statement, index, *number),
                SqlValue::Text(text) => {
                    ffi::sqlite3_bind_text64(statement, index, text.as_ptr().cast(), text.len() as u64, copy, UTF8)
                }
                SqlValue::Blob(bytes) => {
                    ffi::sqlite3_bind_blob64(statement, index, bytes.as_ptr().cast(), bytes.len() as u64, copy)
                }
            }
        }
    }

    /// # Safety
    /// `call` is that of the callback that is running.
    pub(crate) unsafe fn give(&self, call: *mut ffi::sqlite3_context) {
        let copy = ffi::SQLITE_TRANSIENT();
        // SAFETY: each pointer comes with its length, and is not kept.
        unsafe {
            match self {
                SqlValue::Null => ffi::sqlite3_result_null(call),
                SqlValue::Integer(integer) => ffi::sqlite3_result_int64(call, *integer),
                SqlValue::Real(number) => ffi::sqlite3_result_double(call, *number),
                SqlValue::Text(text) => {
                    ffi::sqlite3_result_text64(call, text.as_ptr().cast(), text.len() as u64, copy, UTF8)
                }
                SqlValue::Blob(bytes) => {
                    ffi::sqlite3_result_blob64(call, bytes.as_ptr().cast(), bytes.len() as u64, copy)
                }
            }
        }
    }
}

const UTF8: u8 = ffi::SQLITE_UTF8 as u8;
