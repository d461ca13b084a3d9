//! The licences of the crates that the command is built from.

use crate::output_of;
use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use walkdir::WalkDir;

/// How the names of files with terms in them begin.
const FILE_PREFIXES: [&str; 6] = ["license", "licence", "unlicense", "copying", "copyright", "notice"];

/// Each as `NAME vVERSION`. Those of build scripts count, since their tables end up in the binary.
fn crates_of_the_command() -> Result<BTreeSet<String>> {
    let tree = ["tree", "--locked", "--package=glowplug-cli", "--edges=normal,build", "--prefix=none", "--color=never"];
    let without_remarks = |line: &str| line.split(" (").next().unwrap_or(line).to_owned();
    Ok(output_of(env!("CARGO"), &tree)?.lines().map(without_remarks).collect())
}

/// Subfolders are searched too, for the licences of C libraries and other code that a crate bundles.
fn shipped_texts(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let path = entry.path().strip_prefix(folder)?.to_string_lossy().to_lowercase();
        let is_named_so = path.split('/').any(|part| FILE_PREFIXES.iter().any(|prefix| part.starts_with(prefix)));
        if is_named_so && entry.file_type().is_file() && !path.ends_with(".rs") {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).into_owned());
        }
    }
    Ok(texts)
}

/// For a crate that names its licence and ships no text.
fn standard_texts(expression: &str) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for term in spdx::Expression::parse_mode(expression, spdx::ParseMode::LAX)?.requirements() {
        texts.push(term.req.license.id().context("it has no standard text")?.text().into());
        if let Some(addition) = &term.req.addition {
            texts.push(addition.id().context("its exception has no standard text")?.text().into());
        }
    }
    Ok(texts)
}

/// Gives each distinct text once, below the crates that it covers. It fails if a crate's terms cannot be found.
pub fn of_dependencies(target: &str) -> Result<String> {
    let used = crates_of_the_command()?;
    let metadata =
        output_of(env!("CARGO"), &["metadata", "--locked", "--format-version=1", "--filter-platform", target])?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut crates_by_text = BTreeMap::<String, BTreeSet<String>>::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        let is_ours = package["source"].is_null();
        if is_ours || !used.contains(&name) {
            continue;
        }
        let mut texts = shipped_texts(Path::new(field("manifest_path")).parent().context("a crate has no folder")?)?;
        let mut heading = format!("{name} ({}) {}", field("license"), field("repository"));
        if texts.is_empty() {
            texts = standard_texts(field("license")).with_context(|| format!("cannot find the licence of {name}"))?;
            // A standard text names no holder of the copyright.
            for author in package["authors"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                write!(heading, "\n  by {author}")?;
            }
        }
        for text in texts {
            crates_by_text.entry(text).or_default().insert(heading.clone());
        }
    }

    let mut notices =
        String::from("Glowplug is built from these crates. Each text follows the crates that it covers.\n");
    for (text, crates) in crates_by_text {
        write!(notices, "\n{:=<80}\n{}\n\n{}\n", "", Vec::from_iter(crates).join("\n"), text.trim_end())?;
    }
    Ok(notices)
}
