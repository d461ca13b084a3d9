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

    pub(crate) fn clear_parameters(&self) -> OrCode<()> {
        // SAFETY: the statement is live. One that is in the middle of a run may still point into its parameters.
        status(unsafe {
            if ffi::sqlite3_stmt_busy(self.raw) == 0 {
                ffi::sqlite3_clear_bindings(self.raw)
            } else {
                ffi::SQLITE_MISUSE
            }
        })
    }

    pub(crate) fn bind<'s>(&self, cx: &mut Context<'s>, index: c_int, value: Value<'s>) -> Result<'s, OrCode<()>> {
        let value = SqlValue::of(cx, value)?;
        // SAFETY: the statement is live, and SQLite checks the index.
        Ok(status(unsafe { value.bind(self.raw, index) }))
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
