//! A connection, what it owns, and the way back from SQLite's callbacks into scripts.

use crate::values::{Bytes, OrCode, copy_text, status, take_text};
use glowplug::{Context, Exception, FromValue, IntoValue, Result, Value};
use libsqlite3_sys as ffi;
use rustc_hash::FxHashSet;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int, c_void};
use std::ops::Deref;
use std::ptr::{self, null, null_mut};
use std::rc::Rc;

/// How many of SQLite's instructions run between two checks of whether scripts are being terminated.
const INSTRUCTIONS_PER_CHECK: c_int = 100_000;

/// What must be ended before its connection closes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Statement(*mut ffi::sqlite3_stmt),
    Session(*mut ffi::sqlite3_session),
    Backup(*mut ffi::sqlite3_backup),
}

/// The binding that has called SQLite, as its callbacks see it.
struct Caller<'a, 's> {
    cx: &'a mut Context<'s>,
    slots: Value<'s>,
    /// What a callback has thrown. No other runs after that.
    failure: Option<Exception<'s>>,
}

pub(crate) struct Connection {
    /// Null once it is closed. The methods below are reached only through [`Opened`] and [`Owned::part`], which check that.
    pub(crate) raw: Cell<*mut ffi::sqlite3>,
    parts: RefCell<FxHashSet<Part>>,
    /// Parts that were ended during a callback. They wait until SQLite is next entered from outside.
    abandoned: RefCell<Vec<Part>>,
    /// The innermost [`Caller`], or null while SQLite is not running.
    caller: Cell<*mut c_void>,
}

/// A connection that was open when the binding began. It stays so, since a callback cannot close it.
#[derive(Clone)]
pub(crate) struct Opened(Rc<Connection>);

// SAFETY: all references to a connection are in one runtime, and move to another thread together. SQLite allows that.
unsafe impl Send for Opened {}

impl Deref for Opened {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.0
    }
}

impl<'s> FromValue<'s> for Opened {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Opened> {
        let found = cx.with_wrapped(value, |_, found: &mut Opened| Ok(found.clone()))?;
        if found.raw.get().is_null() { Err(cx.type_error("The database is closed")) } else { Ok(found) }
    }
}

impl<'s> IntoValue<'s> for Opened {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.wrap("a SQLite database", self)
    }
}

/// A part, for as long as a script has it.
pub(crate) struct Owned {
    pub(crate) connection: Opened,
    part: Option<Part>,
    /// A backup's target, which must outlive it.
    _target: Option<Opened>,
}

// SAFETY: as for `Opened`.
unsafe impl Send for Owned {}

impl Owned {
    pub(crate) fn new(connection: &Opened, part: Part, target: Option<Opened>) -> Owned {
        connection.parts.borrow_mut().insert(part);
        Owned { connection: connection.clone(), part: Some(part), _target: target }
    }

    /// `None` once it has ended or its connection has closed.
    pub(crate) fn part(&self) -> Option<Part> {
        self.part.filter(|_| !self.connection.raw.get().is_null())
    }

    pub(crate) fn end(&mut self) {
        if let Some(part) = self.part.take() {
            self.connection.abandoned.borrow_mut().push(part);
            self.connection.end_abandoned();
        }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.end();
    }
}

impl<'s> IntoValue<'s> for Owned {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.wrap("a statement, session or backup of SQLite", self)
    }
}

pub(crate) fn describe(code: c_int) -> Option<String> {
    // SAFETY: it gives a static string for any number.
    unsafe { copy_text(ffi::sqlite3_errstr(code)) }
}

unsafe extern "C" fn should_stop(connection: *mut c_void) -> c_int {
    // SAFETY: `open` registered this pointer, and a connection outlives its handle.
    let connection = unsafe { &*connection.cast::<Connection>() };
    let is_stopped =
        !connection.caller.get().is_null() && connection.in_caller(|cx, _| cx.check_termination()).is_none();
    is_stopped.into()
}

impl Connection {
    pub(crate) fn open(path: &CStr, is_read_only: bool) -> OrCode<Opened> {
        let access =
            if is_read_only { ffi::SQLITE_OPEN_READONLY } else { ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE };
        let (mut raw, flags) = (null_mut(), access | ffi::SQLITE_OPEN_URI | ffi::SQLITE_OPEN_NOMUTEX);
        // SAFETY: the path is a C string. There may be a handle even after a failure, and dropping the connection closes it.
        let code = unsafe { ffi::sqlite3_open_v2(path.as_ptr(), &mut raw, flags, null()) };
        let (parts, abandoned, caller) = Default::default();
        let connection = Rc::new(Connection { raw: Cell::new(raw), parts, abandoned, caller });
        OrCode::if_ok(code, || {
            // SAFETY: the handle is open, and the connection stays where it is.
            unsafe {
                ffi::sqlite3_progress_handler(raw, INSTRUCTIONS_PER_CHECK, Some(should_stop), connection.as_user_data())
            };
            Opened(connection)
        })
    }

    pub(crate) fn as_user_data(&self) -> *mut c_void {
        ptr::from_ref(self).cast_mut().cast()
    }

    /// Runs `work`, which calls SQLite, and throws what any callback threw.
    pub(crate) fn run<'s, T>(&self, cx: &mut Context<'s>, slots: Value<'s>, work: impl FnOnce() -> T) -> Result<'s, T> {
        // This is not done afterwards, since it would clear the message of a failure.
        self.end_abandoned();
        let mut caller = Caller { cx, slots, failure: None };
        let outer = self.caller.replace((&raw mut caller).cast());
        let result = work();
        self.caller.set(outer);
        caller.failure.map_or(Ok(result), Err)
    }

    /// For a callback. It gives `None` if `work` throws, or if no script may run: the collector ends statements too.
    fn in_caller<T>(&self, work: impl for<'i> FnOnce(&mut Context<'i>, Value<'i>) -> Result<'i, T>) -> Option<T> {
        // SAFETY: `run` is waiting for SQLite further up this stack, and does not use its caller meanwhile. A script can reach
        // another callback only through `run`, with a caller of its own. No value leaves the scope with the wrong lifetime.
        let caller =
            unsafe { self.caller.get().cast::<Caller>().as_mut() }.filter(|caller| caller.failure.is_none())?;
        let result = caller.cx.scope([caller.slots], |cx, [slots]| work(cx, slots));
        result.map_err(|exception| caller.failure = Some(exception)).ok()
    }

    /// [`Connection::in_caller`], with the object in a slot.
    pub(crate) fn call_back<T>(
        &self,
        slot: u32,
        work: impl for<'i> FnOnce(&mut Context<'i>, Value<'i>) -> Result<'i, T>,
    ) -> Option<T> {
        self.in_caller(|cx, slots| {
            let object = cx.get_index(slots, slot)?;
            work(cx, object)
        })
    }

    fn end_abandoned(&self) {
        if self.caller.get().is_null() {
            self.abandoned.take().into_iter().for_each(|part| self.end_now(part));
        }
    }

    fn end_now(&self, part: Part) {
        if !self.parts.borrow_mut().remove(&part) {
            return;
        }
        // SAFETY: it was in the set, so it has not been ended, and SQLite is not running.
        unsafe {
            match part {
                Part::Statement(statement) => _ = ffi::sqlite3_finalize(statement),
                Part::Session(session) => ffi::sqlite3session_delete(session),
                Part::Backup(backup) => _ = ffi::sqlite3_backup_finish(backup),
            }
        }
    }

    /// Ends the runs that iterators have left unfinished.
    pub(crate) fn reset_statements(&self) {
        if !self.caller.get().is_null() {
            return;
        }
        for part in self.parts.borrow().iter() {
            if let Part::Statement(statement) = *part {
                // SAFETY: what is in the set is live, and SQLite is not running.
                unsafe { ffi::sqlite3_reset(statement) };
            }
        }
    }

    pub(crate) fn close(&self) -> OrCode<()> {
        if !self.caller.get().is_null() {
            return status(ffi::SQLITE_MISUSE);
        }
        let parts = self.parts.borrow().clone();
        parts.into_iter().for_each(|part| self.end_now(part));
        // SAFETY: the handle is open or null, and is forgotten only if it has closed.
        OrCode::if_ok(unsafe { ffi::sqlite3_close(self.raw.get()) }, || self.raw.set(null_mut()))
    }

    pub(crate) fn last_error(&self) -> (c_int, Option<String>) {
        // SAFETY: the handle is open.
        unsafe { (ffi::sqlite3_extended_errcode(self.raw.get()), copy_text(ffi::sqlite3_errmsg(self.raw.get()))) }
    }

    pub(crate) fn configure(&self, switch: &str, is_on: bool) -> OrCode<()> {
        let option = match switch {
            "defensive" => ffi::SQLITE_DBCONFIG_DEFENSIVE,
            "extensions" => ffi::SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION,
            "foreign keys" => ffi::SQLITE_DBCONFIG_ENABLE_FKEY,
            "double quotes in definitions" => ffi::SQLITE_DBCONFIG_DQS_DDL,
            "double quotes in queries" => ffi::SQLITE_DBCONFIG_DQS_DML,
            _ => return status(ffi::SQLITE_MISUSE),
        };
        // SAFETY: the handle is open, and each of those options takes an integer and a pointer that may be null.
        status(unsafe { ffi::sqlite3_db_config(self.raw.get(), option, c_int::from(is_on), null_mut::<c_int>()) })
    }

    pub(crate) fn set_timeout(&self, milliseconds: c_int) -> OrCode<()> {
        // SAFETY: the handle is open.
        status(unsafe { ffi::sqlite3_busy_timeout(self.raw.get(), milliseconds) })
    }

    pub(crate) fn limit(&self, which: c_int, value: c_int) -> c_int {
        // SAFETY: the handle is open, and SQLite checks both numbers.
        unsafe { ffi::sqlite3_limit(self.raw.get(), which, value) }
    }

    pub(crate) fn is_transaction(&self) -> bool {
        // SAFETY: the handle is open.
        unsafe { ffi::sqlite3_get_autocommit(self.raw.get()) == 0 }
    }

    pub(crate) fn location(&self, name: &CStr) -> Option<String> {
        // SAFETY: the handle is open.
        unsafe { copy_text(ffi::sqlite3_db_filename(self.raw.get(), name.as_ptr())) }
    }

    pub(crate) fn changes(&self) -> i64 {
        // SAFETY: the handle is open.
        unsafe { ffi::sqlite3_changes64(self.raw.get()) }
    }

    pub(crate) fn last_row_id(&self) -> i64 {
        // SAFETY: the handle is open.
        unsafe { ffi::sqlite3_last_insert_rowid(self.raw.get()) }
    }

    pub(crate) fn exec(&self, sql: &CStr) -> OrCode<()> {
        // SAFETY: the handle is open.
        status(unsafe { ffi::sqlite3_exec(self.raw.get(), sql.as_ptr(), None, null_mut(), null_mut()) })
    }

    pub(crate) fn load_extension(&self, path: &CStr, entry: Option<&CStr>) -> Option<String> {
        let mut message = null_mut();
        // SAFETY: the handle is open. The program has asked for extensions, which are trusted as native addons are.
        unsafe {
            let code = ffi::sqlite3_load_extension(
                self.raw.get(),
                path.as_ptr(),
                entry.map_or(null(), CStr::as_ptr),
                &mut message,
            );
            take_text(message).or_else(|| describe(code)).filter(|_| code != ffi::SQLITE_OK)
        }
    }

    pub(crate) fn serialize(&self, name: &CStr) -> OrCode<Bytes> {
        let mut length = 0;
        // SAFETY: the handle is open.
        let start = unsafe { ffi::sqlite3_serialize(self.raw.get(), name.as_ptr(), &mut length, 0) };
        let code = if start.is_null() && length != 0 { ffi::SQLITE_ERROR } else { ffi::SQLITE_OK };
        // SAFETY: SQLite has allocated that many bytes for its caller.
        OrCode::if_ok(code, || unsafe { Bytes::take(start, length as usize) })
    }

    pub(crate) fn deserialize(&self, name: &CStr, bytes: &[u8]) -> OrCode<()> {
        // SQLite would free the old contents under these.
        let is_using_contents = |part: &Part| match *part {
            // SAFETY: what is in the set is live.
            Part::Statement(statement) => unsafe { ffi::sqlite3_stmt_busy(statement) != 0 },
            Part::Backup(_) => true,
            Part::Session(_) => false,
        };
        if self.parts.borrow().iter().any(is_using_contents) {
            return status(ffi::SQLITE_BUSY);
        }
        let (length, flags) =
            (bytes.len() as i64, ffi::SQLITE_DESERIALIZE_FREEONCLOSE | ffi::SQLITE_DESERIALIZE_RESIZEABLE);
        // SAFETY: the copy fits its allocation, which SQLite frees even on a failure.
        unsafe {
            let copy = ffi::sqlite3_malloc64(length as u64).cast::<u8>();
            if copy.is_null() {
                return status(ffi::SQLITE_NOMEM);
            }
            copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            status(ffi::sqlite3_deserialize(self.raw.get(), name.as_ptr(), copy, length, length, flags))
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.close();
    }
}
