//! The program's SQL functions and aggregates, its authorizer, and the trace of its queries.

use crate::connection::Connection;
use crate::values::{OrCode, SqlValue, arguments_to_script, copy_text, status, take_text};
use glowplug::{Context, FromValue, Handle, Result, Value};
use libsqlite3_sys::{self as ffi, sqlite3_context as Call, sqlite3_value as Argument};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr::null_mut;

/// The object in this slot has the methods `authorize` and `trace`.
const CONNECTION_SLOT: u32 = 0;

/// A scalar function's slot has the method `call`. An aggregate's has `start`, `step` and `result`, and a window's also `inverse`.
pub(crate) struct Definition {
    slot: u32,
    kind: String,
    /// -1 for any number.
    argument_count: c_int,
    flags: c_int,
    has_bigints: bool,
}

impl<'s> FromValue<'s> for Definition {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Definition> {
        let is_deterministic: bool = field(cx, value, "deterministic")?;
        let is_direct_only: bool = field(cx, value, "directOnly")?;
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        Ok(Definition {
            slot: field(cx, value, "slot")?,
            kind: field(cx, value, "kind")?,
            argument_count: field(cx, value, "argumentCount")?,
            flags: ffi::SQLITE_UTF8
                | flag(is_deterministic, ffi::SQLITE_DETERMINISTIC)
                | flag(is_direct_only, ffi::SQLITE_DIRECTONLY),
            has_bigints: field(cx, value, "useBigIntArguments")?,
        })
    }
}

pub(crate) fn field<'s, T: FromValue<'s>>(cx: &mut Context<'s>, object: Value<'s>, name: &str) -> Result<'s, T> {
    let value = cx.get(object, name)?;
    cx.convert(value)
}

/// What SQLite keeps for a function or a module. The connection outlives its handle, and so this too.
pub(crate) struct Registered<T> {
    connection: *const Connection,
    pub(crate) definition: T,
}

impl<T> Registered<T> {
    pub(crate) fn leak(connection: &Connection, definition: T) -> *mut c_void {
        Box::into_raw(Box::new(Registered { connection, definition })).cast()
    }

    pub(crate) unsafe extern "C" fn free(data: *mut c_void) {
        // SAFETY: SQLite calls this once, with what `leak` gave.
        drop(unsafe { Box::from_raw(data.cast::<Self>()) });
    }

    pub(crate) fn connection(&self) -> &Connection {
        // SAFETY: see the type.
        unsafe { &*self.connection }
    }
}

pub(crate) fn add(connection: &Connection, name: &CStr, definition: Definition) -> OrCode<()> {
    let (count, flags, kind) = (definition.argument_count, definition.flags, definition.kind.clone());
    let (raw, name, data) = (connection.raw.get(), name.as_ptr(), Registered::leak(connection, definition));
    let free = Some(Registered::<Definition>::free as _);
    // SAFETY: the connection is open, and each callback expects this data. SQLite frees it even on a failure.
    status(unsafe {
        match &*kind {
            "scalar" => {
                ffi::sqlite3_create_function_v2(raw, name, count, flags, data, Some(call_scalar), None, None, free)
            }
            "aggregate" => {
                ffi::sqlite3_create_function_v2(raw, name, count, flags, data, None, Some(step), Some(finish), free)
            }
            _ => ffi::sqlite3_create_window_function(
                raw,
                name,
                count,
                flags,
                data,
                Some(step),
                Some(finish),
                Some(peek),
                Some(inverse),
                free,
            ),
        }
    })
}

/// Runs `work` with the function's slot and whether it takes `BigInt`s. If that throws, the statement fails.
///
/// # Safety
/// `call` is that of the running callback of a function that `add` has registered.
unsafe fn answer(call: *mut Call, work: impl for<'i> FnOnce(&mut Context<'i>, Value<'i>, bool) -> Result<'i, ()>) {
    // SAFETY: as the caller promises. SQLite refuses to replace a function while a statement runs.
    unsafe {
        let registered = &*ffi::sqlite3_user_data(call).cast::<Registered<Definition>>();
        let Definition { slot, has_bigints, .. } = registered.definition;
        if registered.connection().call_back(slot, |cx, object| work(cx, object, has_bigints)).is_none() {
            ffi::sqlite3_result_error_code(call, ffi::SQLITE_ERROR);
        }
    }
}

unsafe extern "C" fn call_scalar(call: *mut Call, count: c_int, arguments: *mut *mut Argument) {
    // SAFETY: these are the callback's own arguments.
    unsafe {
        answer(call, |cx, object, has_bigints| {
            let arguments = arguments_to_script(cx, count, arguments, has_bigints)?;
            let result = cx.invoke(object, "call", (arguments,))?;
            SqlValue::of(cx, result).map(|result| result.give(call))
        });
    }
}

/// The object that an aggregate keeps for one group. SQLite's memory for it starts as zeros, which are `None`.
type GroupState = Option<Box<Handle>>;

/// # Safety
/// `call` is that of an aggregate's running callback.
unsafe fn group_state<'a>(call: *mut Call) -> Option<&'a mut GroupState> {
    // SAFETY: SQLite gives the same aligned memory for each call in a group, or null if it has none.
    unsafe { ffi::sqlite3_aggregate_context(call, size_of::<GroupState>() as c_int).cast::<GroupState>().as_mut() }
}

/// # Safety
/// As for `group_state`.
unsafe fn open_group<'s>(cx: &mut Context<'s>, call: *mut Call, object: Value<'s>) -> Result<'s> {
    // SAFETY: as the caller promises. No script can step this statement meanwhile.
    match unsafe { group_state(call) } {
        Some(Some(handle)) => cx.open(handle),
        Some(empty) => cx.invoke(object, "start", ()).inspect(|&state| *empty = Some(Box::new(cx.keep(state)))),
        None => Err(cx.range_error("SQLite is out of memory")),
    }
}

/// # Safety
/// These are the arguments of an aggregate's running callback.
unsafe fn accumulate(method: &str, call: *mut Call, count: c_int, arguments: *mut *mut Argument) {
    // SAFETY: as the caller promises.
    unsafe {
        answer(call, |cx, object, has_bigints| {
            let (state, arguments) =
                (open_group(cx, call, object)?, arguments_to_script(cx, count, arguments, has_bigints)?);
            cx.invoke(object, method, (state, arguments))
        });
    }
}

unsafe extern "C" fn step(call: *mut Call, count: c_int, arguments: *mut *mut Argument) {
    // SAFETY: these are the callback's own arguments.
    unsafe { accumulate("step", call, count, arguments) }
}

unsafe extern "C" fn inverse(call: *mut Call, count: c_int, arguments: *mut *mut Argument) {
    // SAFETY: these are the callback's own arguments.
    unsafe { accumulate("inverse", call, count, arguments) }
}

/// # Safety
/// As for `group_state`.
unsafe fn give_result(call: *mut Call, is_last: bool) {
    // SAFETY: as the caller promises.
    unsafe {
        answer(call, |cx, object, _| {
            let state = open_group(cx, call, object)?;
            let result = cx.invoke(object, "result", (state, is_last))?;
            SqlValue::of(cx, result).map(|result| result.give(call))
        });
    }
}

unsafe extern "C" fn peek(call: *mut Call) {
    // SAFETY: this is the callback's own argument.
    unsafe { give_result(call, false) }
}

unsafe extern "C" fn finish(call: *mut Call) {
    // SAFETY: this is the callback's own argument.
    unsafe {
        give_result(call, true);
        drop(group_state(call).and_then(Option::take));
    }
}

pub(crate) fn set_authorizer(connection: &Connection, is_on: bool) -> OrCode<()> {
    // SAFETY: the connection is open, and outlives its handle.
    status(unsafe {
        ffi::sqlite3_set_authorizer(connection.raw.get(), is_on.then_some(authorize as _), connection.as_user_data())
    })
}

unsafe extern "C" fn authorize(
    connection: *mut c_void,
    action: c_int,
    first: *const c_char,
    second: *const c_char,
    database: *const c_char,
    trigger: *const c_char,
) -> c_int {
    // SAFETY: `set_authorizer` registered this pointer, and each text is null or a C string.
    let (connection, texts) =
        unsafe { (&*connection.cast::<Connection>(), [first, second, database, trigger].map(|text| copy_text(text))) };
    let verdict =
        connection.call_back(CONNECTION_SLOT, |cx, object| cx.invoke(object, "authorize", (action, Vec::from(texts))));
    verdict.unwrap_or(ffi::SQLITE_DENY)
}

pub(crate) fn set_tracing(connection: &Connection, is_on: bool) -> OrCode<()> {
    let raw = connection.raw.get();
    // SAFETY: the connection is open, and outlives its handle.
    status(unsafe {
        match is_on {
            true => ffi::sqlite3_trace_v2(raw, ffi::SQLITE_TRACE_PROFILE, Some(trace), connection.as_user_data()),
            false => ffi::sqlite3_trace_v2(raw, 0, None, null_mut()),
        }
    })
}

unsafe extern "C" fn trace(
    _: c_uint,
    connection: *mut c_void,
    statement: *mut c_void,
    nanoseconds: *mut c_void,
) -> c_int {
    // SAFETY: `set_tracing` registered this pointer, for the one event that comes with a statement and its time.
    let (connection, sql, nanoseconds) = unsafe {
        (
            &*connection.cast::<Connection>(),
            take_text(ffi::sqlite3_expanded_sql(statement.cast())),
            *nanoseconds.cast::<i64>(),
        )
    };
    connection.call_back(CONNECTION_SLOT, |cx, object| cx.invoke::<()>(object, "trace", (sql, nanoseconds)));
    ffi::SQLITE_OK
}
