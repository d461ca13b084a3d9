//! Read-only virtual tables, whose rows come from the program.
//!
//! A table's hidden columns are its parameters. A query's plan is the list of those that it gives values for, as text: "0,2".

use crate::connection::Connection;
use crate::functions::{Registered, field};
use crate::values::{OrCode, SqlValue, Text, arguments_to_script, copy_text, status};
use glowplug::{Context, FromValue, Handle, Result, Value};
use libsqlite3_sys::{self as ffi, sqlite3_vtab as RawTable, sqlite3_vtab_cursor as RawCursor};
use std::ffi::{CStr, CString, c_char, c_int, c_void};

/// What SQLite is told that a scan costs. Each parameter with a value makes it cheaper, so that a plan gives as many as it can.
const COST_OF_SCAN: f64 = 1e6;

/// The slot has the method `scan`, which gives an object with the methods `next`, `column` and `close`.
pub(crate) struct Definition {
    slot: u32,
    /// A `CREATE TABLE` statement.
    schema: Text,
    hidden_columns: Vec<c_int>,
    is_direct_only: bool,
    has_bigints: bool,
}

impl<'s> FromValue<'s> for Definition {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, Definition> {
        Ok(Definition {
            slot: field(cx, value, "slot")?,
            schema: field(cx, value, "schema")?,
            hidden_columns: field(cx, value, "hiddenColumns")?,
            is_direct_only: field(cx, value, "directOnly")?,
            has_bigints: field(cx, value, "useBigIntArguments")?,
        })
    }
}

type Module = Registered<Definition>;

#[repr(C)]
struct Table {
    raw: RawTable,
    /// SQLite keeps a module until its last table is disconnected.
    module: *const Module,
}

#[repr(C)]
struct Cursor {
    raw: RawCursor,
    module: *const Module,
    scan: Option<Handle>,
    row_number: i64,
    has_row: bool,
}

static METHODS: ffi::sqlite3_module = ffi::sqlite3_module {
    iVersion: 1,
    // With one function for both, the module's name is also that of a table.
    xCreate: Some(connect),
    xConnect: Some(connect),
    xBestIndex: Some(plan),
    xDisconnect: Some(disconnect),
    xDestroy: Some(disconnect),
    xOpen: Some(open),
    xClose: Some(close),
    xFilter: Some(start_scan),
    xNext: Some(next),
    xEof: Some(is_at_end),
    xColumn: Some(column),
    xRowid: Some(row_id),
    // SAFETY: the other fields are optional functions.
    ..unsafe { std::mem::zeroed() }
};

pub(crate) fn add(connection: &Connection, name: &CStr, definition: Definition) -> OrCode<()> {
    let data = Module::leak(connection, definition);
    // SAFETY: the connection is open, and the methods expect this data. SQLite frees it even on a failure.
    status(unsafe {
        ffi::sqlite3_create_module_v2(connection.raw.get(), name.as_ptr(), &METHODS, data, Some(Module::free))
    })
}

unsafe extern "C" fn connect(
    database: *mut ffi::sqlite3,
    module: *mut c_void,
    _: c_int,
    _: *const *const c_char,
    table: *mut *mut RawTable,
    _: *mut *mut c_char,
) -> c_int {
    // SAFETY: `add` registered this module. A table starts with SQLite's part.
    unsafe {
        let module = module.cast_const().cast::<Module>();
        let definition = &(*module).definition;
        let code = ffi::sqlite3_declare_vtab(database, definition.schema.as_ptr());
        if code != ffi::SQLITE_OK {
            return code;
        }
        if definition.is_direct_only {
            ffi::sqlite3_vtab_config(database, ffi::SQLITE_VTAB_DIRECTONLY);
        }
        *table = Box::into_raw(Box::new(Table { raw: RawTable::default(), module })).cast();
        code
    }
}

unsafe extern "C" fn disconnect(table: *mut RawTable) -> c_int {
    // SAFETY: `connect` made it, and SQLite is done with it.
    drop(unsafe { Box::from_raw(table.cast::<Table>()) });
    ffi::SQLITE_OK
}

unsafe extern "C" fn plan(table: *mut RawTable, query: *mut ffi::sqlite3_index_info) -> c_int {
    // SAFETY: `connect` made the table. The query has a usage for each constraint, and SQLite frees the text that it has copied.
    unsafe {
        let (definition, query) = (&(*(*table.cast::<Table>()).module).definition, &mut *query);
        let constraints: Vec<_> =
            (0..query.nConstraint as usize).map(|index| (index, *query.aConstraint.add(index))).collect();
        let mut given = Vec::new();
        for (parameter, &column) in definition.hidden_columns.iter().enumerate() {
            let equalities = constraints
                .iter()
                .filter(|(_, it)| it.iColumn == column && c_int::from(it.op) == ffi::SQLITE_INDEX_CONSTRAINT_EQ);
            match equalities.max_by_key(|(_, constraint)| constraint.usable) {
                // The value comes from a table that this order of the join has not read yet.
                Some((_, constraint)) if constraint.usable == 0 => return ffi::SQLITE_CONSTRAINT,
                Some(&(index, _)) => {
                    given.push(parameter.to_string());
                    *query.aConstraintUsage.add(index) =
                        ffi::sqlite3_index_constraint_usage { argvIndex: given.len() as c_int, omit: 1 };
                }
                None => {}
            }
        }
        query.estimatedCost = COST_OF_SCAN / (given.len() + 1) as f64;
        query.idxStr = ffi::sqlite3_mprintf(c"%s".as_ptr(), CString::new(given.join(",")).unwrap_or_default().as_ptr());
        query.needToFreeIdxStr = 1;
        if query.idxStr.is_null() { ffi::SQLITE_NOMEM } else { ffi::SQLITE_OK }
    }
}

unsafe extern "C" fn open(table: *mut RawTable, cursor: *mut *mut RawCursor) -> c_int {
    // SAFETY: `connect` made the table. A cursor starts with SQLite's part.
    unsafe {
        let module = (*table.cast::<Table>()).module;
        *cursor = Box::into_raw(Box::new(Cursor {
            raw: RawCursor::default(),
            module,
            scan: None,
            row_number: 0,
            has_row: false,
        }))
        .cast();
    }
    ffi::SQLITE_OK
}

impl Cursor {
    fn module<'a>(&self) -> &'a Module {
        // SAFETY: a cursor's table keeps the module, and the reference is used within one callback.
        unsafe { &*self.module }
    }

    fn with_scan<T>(&self, work: impl for<'i> FnOnce(&mut Context<'i>, Value<'i>) -> Result<'i, T>) -> Option<T> {
        let (module, scan) = (self.module(), self.scan.as_ref()?);
        module.connection().call_back(module.definition.slot, |cx, _| cx.open(scan).and_then(|scan| work(cx, scan)))
    }

    fn end_scan(&mut self) {
        self.with_scan(|cx, scan| cx.invoke::<()>(scan, "close", ()));
        self.scan = None;
    }

    fn advance(&mut self) -> c_int {
        let has_row = self.with_scan(|cx, scan| cx.invoke(scan, "next", ()));
        (self.has_row, self.row_number) = (has_row == Some(true), self.row_number + 1);
        code_of(has_row)
    }
}

fn code_of<T>(outcome: Option<T>) -> c_int {
    outcome.map_or(ffi::SQLITE_ERROR, |_| ffi::SQLITE_OK)
}

unsafe extern "C" fn close(cursor: *mut RawCursor) -> c_int {
    // SAFETY: `open` made it, and SQLite is done with it.
    unsafe { Box::from_raw(cursor.cast::<Cursor>()) }.end_scan();
    ffi::SQLITE_OK
}

unsafe extern "C" fn start_scan(
    cursor: *mut RawCursor,
    _: c_int,
    plan: *const c_char,
    count: c_int,
    values: *mut *mut ffi::sqlite3_value,
) -> c_int {
    // SAFETY: `open` made the cursor, and `plan` the text.
    let (cursor, plan) = unsafe { (&mut *cursor.cast::<Cursor>(), copy_text(plan)) };
    cursor.end_scan();
    let module = cursor.module();
    cursor.scan = module.connection().call_back(module.definition.slot, |cx, object| {
        // SAFETY: these are the callback's own arguments.
        let values = unsafe { arguments_to_script(cx, count, values, module.definition.has_bigints) }?;
        cx.invoke(object, "scan", (plan, values)).map(|scan| cx.keep(scan))
    });
    cursor.row_number = 0;
    cursor.advance()
}

unsafe extern "C" fn next(cursor: *mut RawCursor) -> c_int {
    // SAFETY: `open` made it.
    unsafe { &mut *cursor.cast::<Cursor>() }.advance()
}

unsafe extern "C" fn is_at_end(cursor: *mut RawCursor) -> c_int {
    // SAFETY: `open` made it.
    (!unsafe { &*cursor.cast::<Cursor>() }.has_row).into()
}

unsafe extern "C" fn column(cursor: *mut RawCursor, call: *mut ffi::sqlite3_context, index: c_int) -> c_int {
    // SAFETY: `open` made the cursor, and the call is this callback's.
    code_of(unsafe {
        (*cursor.cast::<Cursor>()).with_scan(|cx, scan| {
            let value = cx.invoke(scan, "column", (index,))?;
            SqlValue::of(cx, value).map(|value| value.give(call))
        })
    })
}

unsafe extern "C" fn row_id(cursor: *mut RawCursor, id: *mut i64) -> c_int {
    // SAFETY: `open` made the cursor, and SQLite has given the place for the result.
    unsafe { *id = (*cursor.cast::<Cursor>()).row_number };
    ffi::SQLITE_OK
}
