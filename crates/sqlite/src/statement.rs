//! Prepared statements.

use crate::connection::{Connection, Opened, Owned, Part};
use crate::values::{OrCode, SqlValue, copy_text, status, take_text, to_script};
use glowplug::{Context, Result, Value};
use libsqlite3_sys as ffi;
use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

/// One that is live. Its object is lent meanwhile, so no callback can step, reset or end it.
pub(crate) struct Statement<'a> {
    raw: *mut ffi::sqlite3_stmt,
    connection: &'a Connection,
}

pub(crate) fn prepare(connection: &Opened, sql: &CStr, is_persistent: bool) -> OrCode<Option<Owned>> {
    let (mut raw, flags) = (null_mut(), if is_persistent { ffi::SQLITE_PREPARE_PERSISTENT } else { 0 });
    // SAFETY: the connection is open, and the length of -1 means a C string.
    let code = unsafe { ffi::sqlite3_prepare_v3(connection.raw.get(), sql.as_ptr(), -1, flags, &mut raw, null_mut()) };
    OrCode::if_ok(code, || (!raw.is_null()).then(|| Owned::new(connection, Part::Statement(raw), None)))
}

pub(crate) fn with<'s, T>(
    cx: &mut Context<'s>,
    object: Value<'s>,
    work: impl FnOnce(&mut Context<'s>, Statement) -> Result<'s, T>,
) -> Result<'s, T> {
    cx.with_wrapped(object, |cx, owned: &mut Owned| match owned.part() {
        Some(Part::Statement(raw)) => work(cx, Statement { raw, connection: &owned.connection }),
        _ => Err(cx.type_error("The statement has ended")),
    })
}

impl Statement<'_> {
    pub(crate) fn parameter_names(&self) -> Vec<Option<String>> {
        // SAFETY: the statement is live, and the indices are in range.
        unsafe {
            let indices = 1..=ffi::sqlite3_bind_parameter_count(self.raw);
            indices.map(|index| copy_text(ffi::sqlite3_bind_parameter_name(self.raw, index))).collect()
        }
    }

    /// Ends any earlier run, and binds the first `count` items of `values` to the parameters in order. The rest become NULL.
    pub(crate) fn start<'s>(
        &self,
        cx: &mut Context<'s>,
        slots: Value<'s>,
        values: Value<'s>,
        count: u32,
    ) -> Result<'s, OrCode<()>> {
        // A failure here belongs to the earlier run, which has reported it.
        self.reset(cx, slots)?;
        // SAFETY: the statement is live. It has been reset, so it no longer points into its parameters.
        unsafe { ffi::sqlite3_clear_bindings(self.raw) };
        for index in 0..count {
            let value = cx.get_index(values, index)?;
            // SAFETY: the statement is live, and SQLite checks the index, which counts from one.
            let code = unsafe { SqlValue::of(cx, value)?.bind(self.raw, (index + 1) as c_int) };
            if code != ffi::SQLITE_OK {
                return Ok(status(code));
            }
        }
        Ok(status(ffi::SQLITE_OK))
    }

    /// Takes a statement that has been started through one step, and ends the run. Gives how many rows it has changed and the last
    /// row's id.
    pub(crate) fn complete<'s>(&self, cx: &mut Context<'s>, slots: Value<'s>) -> Result<'s, OrCode<(i64, i64)>> {
        // SAFETY: the statement is live.
        let code = self.connection.run(cx, slots, || unsafe {
            let stepped = ffi::sqlite3_step(self.raw);
            // Ending the run may commit it, which can fail.
            let ended = ffi::sqlite3_reset(self.raw);
            if matches!(stepped, ffi::SQLITE_ROW | ffi::SQLITE_DONE) { ended } else { stepped }
        })?;
        Ok(OrCode::if_ok(code, || (self.connection.changes(), self.connection.last_row_id())))
    }

    pub(crate) fn step<'s>(
        &self,
        cx: &mut Context<'s>,
        slots: Value<'s>,
        has_bigints: bool,
    ) -> Result<'s, OrCode<Option<Vec<Value<'s>>>>> {
        // SAFETY: the statement is live. No script runs between the step and the reading of its row.
        unsafe {
            Ok(OrCode(match self.connection.run(cx, slots, || ffi::sqlite3_step(self.raw))? {
                ffi::SQLITE_ROW => {
                    let columns =
                        (0..ffi::sqlite3_data_count(self.raw)).map(|index| ffi::sqlite3_column_value(self.raw, index));
                    Ok(Some(columns.map(|value| to_script(cx, value, has_bigints)).collect::<Result<_>>()?))
                }
                ffi::SQLITE_DONE => Ok(None),
                code => Err(code),
            }))
        }
    }

    pub(crate) fn reset<'s>(&self, cx: &mut Context<'s>, slots: Value<'s>) -> Result<'s, OrCode<()>> {
        // SAFETY: the statement is live.
        self.connection.run(cx, slots, || status(unsafe { ffi::sqlite3_reset(self.raw) }))
    }

    pub(crate) fn columns(&self) -> Vec<Vec<Option<String>>> {
        let facts = [
            ffi::sqlite3_column_name,
            ffi::sqlite3_column_origin_name,
            ffi::sqlite3_column_table_name,
            ffi::sqlite3_column_database_name,
            ffi::sqlite3_column_decltype,
        ];
        // SAFETY: the statement is live, and the indices are in range.
        unsafe {
            let indices = 0..ffi::sqlite3_column_count(self.raw);
            indices.map(|index| facts.iter().map(|fact| copy_text(fact(self.raw, index))).collect()).collect()
        }
    }

    pub(crate) fn sql(&self, is_expanded: bool) -> Option<String> {
        // SAFETY: the statement is live. Only the expanded text is the caller's to free.
        unsafe {
            if is_expanded {
                take_text(ffi::sqlite3_expanded_sql(self.raw))
            } else {
                copy_text(ffi::sqlite3_sql(self.raw))
            }
        }
    }

    pub(crate) fn counter(&self, which: c_int, resets: bool) -> Option<c_int> {
        let is_known = matches!(
            which,
            ffi::SQLITE_STMTSTATUS_FULLSCAN_STEP..=ffi::SQLITE_STMTSTATUS_FILTER_HIT | ffi::SQLITE_STMTSTATUS_MEMUSED
        );
        // SAFETY: the statement is live, and has that counter.
        is_known.then(|| unsafe { ffi::sqlite3_stmt_status(self.raw, which, resets.into()) })
    }
}
