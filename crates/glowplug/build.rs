//! Hashes the engine's sources, so that one build can tell another's snapshots and caches from its own.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs};

const CRATES: [&str; 12] =
    ["tuning", "asm", "regexp", "syntax", "bytecode", "heap", "vm", "builtins", "intl", "jit", "wasm", "glowplug"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut hasher = DefaultHasher::new();
    env::var("CARGO_PKG_VERSION")?.hash(&mut hasher);
    // A published crate has no such neighbours, and its version stands for them.
    for folder in CRATES.map(|name| format!("../{name}/src")).iter().filter(|folder| Path::new(folder).is_dir()) {
        println!("cargo::rerun-if-changed={folder}");
        for file in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let file = file?;
            file.file_type().is_file().then(|| fs::read(file.path())).transpose()?.hash(&mut hasher);
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("source_hash.rs"), hasher.finish().to_string())?)
}
