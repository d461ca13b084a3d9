//! Carrying data from one database to another: sessions and their changesets, and backups.

use crate::connection::{Connection, Opened, Owned, Part};
use crate::values::{Bytes, OrCode, copy_text, status};
use glowplug::{Context, Result, Value};
use libsqlite3_sys as ffi;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

/// With no table, it records them all.
pub(crate) fn create_session(connection: &Opened, name: &CStr, table: Option<&CStr>) -> OrCode<Owned> {
    let mut raw = null_mut();
    // SAFETY: the connection is open.
    let code = unsafe { ffi::sqlite3session_create(connection.raw.get(), name.as_ptr(), &mut raw) };
    if code != ffi::SQLITE_OK {
        return OrCode(Err(code));
    }
    let session = Owned::new(connection, Part::Session(raw), None);
    // SAFETY: the session has just been made.
    OrCode::if_ok(unsafe { ffi::sqlite3session_attach(raw, table.map_or(null(), CStr::as_ptr)) }, || session)
}

pub(crate) fn changeset<'s>(
    cx: &mut Context<'s>,
    session: &mut Owned,
    slots: Value<'s>,
    is_patch: bool,
) -> Result<'s, OrCode<Bytes>> {
    let Some(Part::Session(raw)) = session.part() else { return Ok(OrCode(Err(ffi::SQLITE_MISUSE))) };
    let write = if is_patch { ffi::sqlite3session_patchset } else { ffi::sqlite3session_changeset };
    let (mut start, mut length) = (null_mut(), 0);
    // SAFETY: the session is live, and SQLite allocates the bytes for its caller.
    session.connection.run(cx, slots, || unsafe {
        OrCode::if_ok(write(raw, &mut length, &mut start), || Bytes::take(start.cast(), length as usize))
    })
}

/// The slot has the methods `filter` and `onConflict`.
struct Applying<'a> {
    connection: &'a Connection,
    slot: u32,
}

pub(crate) fn apply(connection: &Connection, slot: u32, mut bytes: Vec<u8>) -> OrCode<()> {
    let Ok(length) = c_int::try_from(bytes.len()) else { return status(ffi::SQLITE_TOOBIG) };
    let mut applying = Applying { connection, slot };
    let (start, data) = (bytes.as_mut_ptr().cast(), (&raw mut applying).cast());
    // SAFETY: the connection is open, and the bytes and the callbacks' data outlive the call.
    status(unsafe {
        ffi::sqlite3changeset_apply(connection.raw.get(), length, start, Some(filter), Some(on_conflict), data)
    })
}

unsafe extern "C" fn filter(applying: *mut c_void, table: *const c_char) -> c_int {
    // SAFETY: `apply` passed this pointer, and the table's name is a C string.
    let (Applying { connection, slot }, table) = unsafe { (&*applying.cast::<Applying>(), copy_text(table)) };
    (connection.call_back(*slot, |cx, object| cx.invoke(object, "filter", (table,))) == Some(true)).into()
}

unsafe extern "C" fn on_conflict(applying: *mut c_void, kind: c_int, _: *mut ffi::sqlite3_changeset_iter) -> c_int {
    // SAFETY: `apply` passed this pointer.
    let Applying { connection, slot } = unsafe { &*applying.cast::<Applying>() };
    connection
        .call_back(*slot, |cx, object| cx.invoke(object, "onConflict", (kind,)))
        .unwrap_or(ffi::SQLITE_CHANGESET_ABORT)
}

/// The backup is a part of the source. The script must not use or close the target until it has ended.
pub(crate) fn start_backup(source: &Opened, source_name: &CStr, target: &Opened, target_name: &CStr) -> OrCode<Owned> {
    // SAFETY: both connections are open.
    let raw = unsafe {
        ffi::sqlite3_backup_init(target.raw.get(), target_name.as_ptr(), source.raw.get(), source_name.as_ptr())
    };
    OrCode(if raw.is_null() {
        Err(ffi::SQLITE_ERROR)
    } else {
        Ok(Owned::new(source, Part::Backup(raw), Some(target.clone())))
    })
}

pub(crate) fn copy_pages(backup: &mut Owned, count: c_int) -> (c_int, c_int, c_int) {
    let Some(Part::Backup(raw)) = backup.part() else { return (ffi::SQLITE_MISUSE, 0, 0) };
    // SAFETY: the backup is live, and keeps its target.
    unsafe {
        (ffi::sqlite3_backup_step(raw, count), ffi::sqlite3_backup_remaining(raw), ffi::sqlite3_backup_pagecount(raw))
    }
}
