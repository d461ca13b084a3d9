//! The bindings beneath `node:sqlite`, most of them one call of SQLite's C interface. `lib/internal/sqlite` in the `node` crate
//! checks the arguments and makes the errors.
//!
//! A failure is SQLite's result code, negated. A connection owns its statements, sessions and backups, and closing it ends them
//! all; the objects that stand for them are useless from then on.
//!
//! SQLite calls back for the program's functions, tables and authorizer. It is told only a *slot*, which is an index into an array
//! of JavaScript objects. Each binding that may cause a callback takes that array. So the collector sees all that a database refers
//! to, and can free a database whose own functions refer to it.
//!
//! `rusqlite` would not do here: its sessions need bindgen, and its statements borrow their connection.

mod changes;
mod connection;
mod functions;
mod statement;
mod tables;
mod values;

use connection::{Connection, Opened};
use glowplug::Value;
use values::{OrCode, Text};

glowplug::bindings! {
    pub static TABLE = {
        "version" => |cx| libsqlite3_sys::SQLITE_VERSION.to_str().ok(),
        "describe" => |cx, code: i32| connection::describe(code),

        "open" => |cx, path: Text, is_read_only: bool| Connection::open(&path, is_read_only),
        "close" => |cx, db: Opened| db.close(),
        // The code and the message.
        "lastError" => |cx, db: Opened| db.last_error(),
        "configure" => |cx, db: Opened, switch: String, is_on: bool| db.configure(&switch, is_on),
        "setTimeout" => |cx, db: Opened, milliseconds: i32| db.set_timeout(milliseconds),
        // Gives the limit as it was. A negative value leaves it so.
        "limit" => |cx, db: Opened, which: i32, value: i32| db.limit(which, value),
        "isTransaction" => |cx, db: Opened| db.is_transaction(),
        "location" => |cx, db: Opened, name: Text| db.location(&name),
        "exec" => |cx, db: Opened, slots: Value, sql: Text| db.run(cx, slots, || db.exec(&sql))?,
        // Gives a message if it fails.
        "loadExtension" => |cx, db: Opened, slots: Value, path: Text, entry: Option<Text>| {
            db.run(cx, slots, || db.load_extension(&path, entry.as_deref()))?
        },
        "serialize" => |cx, db: Opened, slots: Value, name: Text| db.run(cx, slots, || db.serialize(&name))?,
        "deserialize" => |cx, db: Opened, slots: Value, name: Text, bytes: Value| {
            let bytes = cx.read_bytes(bytes, ..)?.into_owned();
            db.reset_statements();
            db.run(cx, slots, || db.deserialize(&name, &bytes))?
        },

        // Gives nothing if the text has no statement.
        "prepare" => |cx, db: Opened, slots: Value, sql: Text, is_persistent: bool| {
            db.run(cx, slots, || statement::prepare(&db, &sql, is_persistent))?
        },
        "parameterNames" => |cx, statement: Value| statement::with(cx, statement, |_, statement| Ok(statement.parameter_names()))?,
        "start" => |cx, statement: Value, slots: Value, values: Value, count: u32| {
            statement::with(cx, statement, |cx, statement| statement.start(cx, slots, values, count))?
        },
        // A whole run in one call, since calls are most of what an insert costs. Gives the count of changes and the last row's id.
        "run" => |cx, statement: Value, slots: Value, values: Value, count: u32| {
            statement::with(cx, statement, |cx, statement| match statement.start(cx, slots, values, count)? {
                OrCode(Ok(())) => statement.complete(cx, slots),
                OrCode(Err(code)) => Ok(OrCode(Err(code))),
            })?
        },
        // Gives the values of a row, or nothing at the end.
        "step" => |cx, statement: Value, slots: Value, has_bigints: bool| {
            statement::with(cx, statement, |cx, statement| statement.step(cx, slots, has_bigints))?
        },
        "reset" => |cx, statement: Value, slots: Value| statement::with(cx, statement, |cx, statement| statement.reset(cx, slots))?,
        // For each: its name, then the column, table and database that it comes from, then its declared type.
        "columns" => |cx, statement: Value| statement::with(cx, statement, |_, statement| Ok(statement.columns()))?,
        "sql" => |cx, statement: Value, is_expanded: bool| statement::with(cx, statement, |_, statement| Ok(statement.sql(is_expanded)))?,
        "counter" => |cx, statement: Value, which: i32, resets: bool| {
            statement::with(cx, statement, |_, statement| Ok(statement.counter(which, resets)))?
        },
        // Ends a statement, a session or a backup.
        "end" => |cx, part: Value| cx.with_wrapped(part, |_, part: &mut connection::Owned| {
            part.end();
            Ok(())
        })?,

        "addFunction" => |cx, db: Opened, name: Text, definition: functions::Definition| functions::add(&db, &name, definition),
        "addModule" => |cx, db: Opened, name: Text, definition: tables::Definition| tables::add(&db, &name, definition),
        "setAuthorizer" => |cx, db: Opened, is_on: bool| functions::set_authorizer(&db, is_on),
        "setTracing" => |cx, db: Opened, is_on: bool| functions::set_tracing(&db, is_on),

        "createSession" => |cx, db: Opened, name: Text, table: Option<Text>| changes::create_session(&db, &name, table.as_deref()),
        "changeset" => |cx, session: Value, slots: Value, is_patch: bool| {
            cx.with_wrapped(session, |cx, session| changes::changeset(cx, session, slots, is_patch))?
        },
        "applyChangeset" => |cx, db: Opened, slots: Value, slot: u32, bytes: Value| {
            let bytes = cx.read_bytes(bytes, ..)?.into_owned();
            db.run(cx, slots, || changes::apply(&db, slot, bytes))?
        },
        // On a failure, the target has the message.
        "startBackup" => |cx, source: Opened, source_name: Text, target: Opened, target_name: Text| {
            changes::start_backup(&source, &source_name, &target, &target_name)
        },
        // Gives SQLite's result code, how many pages remain, and how many there are.
        "copyPages" => |cx, backup: Value, count: i32| cx.with_wrapped(backup, |_, backup| Ok(changes::copy_pages(backup, count)))?,
    };
}
