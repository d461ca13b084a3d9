//! Compresses and lists the files in `lib/`, for `library!` to include, and hashes the crate's sources. The `node` crate has a link to this file.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs};

fn compress(contents: &[u8]) -> Result<Vec<u8>, &'static str> {
    let mut room = vec![0; zlib_rs::compress_bound(contents.len())];
    match zlib_rs::compress_slice(&mut room, contents, zlib_rs::DeflateConfig::best_compression()) {
        (compressed, zlib_rs::ReturnCode::Ok) => Ok(compressed.to_vec()),
        _ => Err("a file could not be compressed"),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let has_live_lib = env::var_os("CARGO_FEATURE_LIVE_LIB").is_some();
    let (mut rows, mut hasher) = (String::new(), DefaultHasher::new());
    for folder in if has_live_lib { &["src"][..] } else { &["src", "lib"] } {
        println!("cargo::rerun-if-changed={folder}");
        for file in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let path = file?.into_path();
            let Some(contents) = path.is_file().then(|| fs::read(&path)).transpose()? else { continue };
            contents.hash(&mut hasher);
            if let Some(id) = path.to_str().and_then(|name| name.strip_prefix("lib/")?.strip_suffix(".js")) {
                let (name, length) = (id.replace('/', "."), contents.len());
                fs::write(Path::new(&env::var("OUT_DIR")?).join(&name), compress(&contents)?)?;
                writeln!(rows, r#"({id:?}, {length}, include_bytes!(concat!(env!("OUT_DIR"), "/{name}"))),"#)?;
            }
        }
    }
    let folder = if has_live_lib { env::var("CARGO_MANIFEST_DIR")? + "/lib/" } else { String::new() };
    let hash = hasher.finish();
    let library = format!("Library {{ files: &[{rows}], folder: {folder:?}, hash: {hash} }}");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("library.rs"), library)?)
}
