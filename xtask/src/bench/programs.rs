//! Assembles each workload into one file, which every engine runs unchanged.

use super::{Bench, folder};
use anyhow::{Context, Result};
use regex_lite::Regex;
use serde_json::to_string as quoted;
use std::fs;
use std::path::{Path, PathBuf};

/// zlib is left out, since V8 runs its asm.js as WebAssembly.
pub const OCTANE: [&str; 14] = [
    "richards",
    "deltablue",
    "crypto",
    "raytrace",
    "earley-boyer",
    "regexp",
    "splay",
    "navier-stokes",
    "pdfjs",
    "mandreel",
    "code-load",
    "box2d",
    "gbemu",
    "typescript",
];

pub fn read(path: impl AsRef<Path>) -> Result<String> {
    let path = folder().join(path);
    fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn library_names() -> Result<Vec<String>> {
    let stem = |entry: fs::DirEntry| entry.path().file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut names =
        fs::read_dir(folder().join("libraries"))?.map(|entry| entry.map(stem)).collect::<Result<Vec<_>, _>>()?;
    names.sort();
    Ok(names)
}

/// The paths that a driver gives to one of the prelude's functions.
fn paths_for<'a>(driver: &'a str, function: &str) -> Result<Vec<&'a str>> {
    let call = Regex::new(&format!(r"\b{function}\('([^']+)'"))?;
    Ok(call.captures_iter(driver).map(|found| found.extract::<1>().1[0]).collect())
}

impl Bench {
    pub fn program(&self, name: &str, source: &str) -> Result<PathBuf> {
        let path = self.scratch.path().join(format!("{name}.cjs"));
        fs::write(&path, source)?;
        Ok(path)
    }

    /// A driver, with all that it loads and reads written in, and then `ending`.
    pub fn library(&self, name: &str, ending: &str) -> Result<PathBuf> {
        let (driver, packages) = (read(format!("libraries/{name}.js"))?, Path::new("node_modules"));
        let mut source = String::from("const LIBRARIES = {\n");
        for path in paths_for(&driver, "load")? {
            let body = read(packages.join(path))?;
            source += &format!(
                "{}: function (module, exports, require, process, Buffer, define) {{\n{body}\n}},\n",
                quoted(path)?
            );
        }
        source += "};\nconst TEXTS = {\n";
        for path in paths_for(&driver, "text")? {
            source += &format!("{}: {},\n", quoted(path)?, quoted(&read(packages.join(path))?)?);
        }
        self.program(name, &format!("{source}}};\n{}{driver}{ending}\n", read("prelude.js")?))
    }

    /// It prints its score.
    pub fn octane(&self, name: &str) -> Result<PathBuf> {
        let parts = match name {
            "gbemu" => &["gbemu-part1", "gbemu-part2"][..],
            "typescript" => &["typescript", "typescript-input", "typescript-compiler"],
            _ => &[name],
        };
        let files = ["base"]
            .iter()
            .chain(parts)
            .map(|part| read(format!("node_modules/benchmark-octane/lib/octane/{part}.js")));
        let source = files.chain([read("octane.js")]).collect::<Result<Vec<_>>>()?.join("\n");
        self.program(name, &format!("(0, eval)({});\n", quoted(&source)?))
    }
}
