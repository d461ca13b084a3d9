//! Compiles the SQLite that comes with `libsqlite3-sys`, for size and with the extensions that Node has.
//!
//! That crate compiles it too, but can add sessions only through bindgen, and the other extensions only through a variable that
//! `cargo install` would not set. The linker takes this copy, which it meets first.

use std::env;
use std::path::Path;

const EXTENSIONS: &str = "COLUMN_METADATA DBSTAT_VTAB FTS3 FTS3_PARENTHESIS FTS5 GEOPOLY MATH_FUNCTIONS PERCENTILE PREUPDATE_HOOK RBU RTREE SESSION";

fn main() -> Result<(), env::VarError> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut build = cc::Build::new();
    for extension in EXTENSIONS.split(' ') {
        build.define(&format!("SQLITE_ENABLE_{extension}"), None);
    }
    // Optimizing takes most of a minute, which neither tests nor the making of the boot snapshot would win back.
    let level = if env::var("PROFILE")? == "release" && env::var("OPT_LEVEL")? != "0" { "s" } else { "0" };
    build
        .file(Path::new(&env::var("DEP_SQLITE3_INCLUDE")?).join("sqlite3.c"))
        .define("SQLITE_DEFAULT_MEMSTATUS", "0")
        .define("HAVE_LOCALTIME_R", None)
        .opt_level_str(level)
        .warnings(false)
        .compile("glowplug_sqlite3");
    Ok(())
}
