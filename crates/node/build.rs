//! Lists the files in `lib/`, for `library.rs` to include.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if env::var_os("CARGO_FEATURE_LIVE_LIB").is_some() {
        println!("cargo::rerun-if-changed=build.rs");
        return Ok(());
    }
    println!("cargo::rerun-if-changed=lib");
    let mut rows = String::new();
    for file in walkdir::WalkDir::new("lib").sort_by_file_name() {
        let path = file?.into_path();
        if let Some(id) = path.strip_prefix("lib")?.to_str().and_then(|name| name.strip_suffix(".js")) {
            writeln!(rows, r#"({id:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/lib/{id}.js"))),"#)?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("library.rs"), format!("&[{rows}]"))?)
}
