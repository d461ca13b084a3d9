//! What `package.json` says about loading.

use super::paths::{child_of, join, upwards_from};
use super::{Outcome, Problem, Search};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use std::sync::{Arc, OnceLock};

pub struct Package {
    pub(super) folder: String,
    pub(super) name: Option<String>,
    pub(super) main: Option<String>,
    pub module_type: Option<String>,
    pub(super) exports: Option<Field>,
    pub(super) imports: Option<Field>,
}

/// A field that is parsed on first use, since some packages export thousands of files.
pub(super) struct Field {
    text: Box<RawValue>,
    parsed: OnceLock<serde_json::Result<Json>>,
}

impl Package {
    fn parse(folder: &str, text: &str) -> Result<Package, String> {
        if text.starts_with("\u{fffd}\u{fffd}") && text.contains('\0') {
            return Err("it is saved as UTF-16. Save it as UTF-8".into());
        }
        let fields: FxHashMap<String, &RawValue> =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
        let string = |key| serde_json::from_str::<String>(fields.get(key)?.get()).ok().filter(|text| !text.is_empty());
        let map = |key| {
            let text = fields.get(key).filter(|text| text.get().starts_with(['"', '[', '{']))?;
            Some(Field { text: (*text).to_owned(), parsed: OnceLock::new() })
        };
        Ok(Package {
            folder: folder.into(),
            name: string("name"),
            main: string("main"),
            module_type: string("type"),
            exports: map("exports"),
            imports: map("imports"),
        })
    }

    pub fn file(&self) -> String {
        child_of(&self.folder, "package.json")
    }
}

/// Both are by folder.
#[derive(Default)]
pub(super) struct Packages {
    own: FxHashMap<String, Arc<Package>>,
    governing: FxHashMap<String, Option<Arc<Package>>>,
}

impl Search<'_> {
    pub(super) fn invalid_config(&self, file: &str, reason: impl std::fmt::Display) -> Problem {
        let occasion = self.importer.map(|importer| format!(" while loading {importer}")).unwrap_or_default();
        let message = format!("Invalid package config {file}{occasion}: {reason}");
        Problem { code: "ERR_INVALID_PACKAGE_CONFIG", message }
    }

    pub(super) fn parsed<'p>(&self, package: &Package, field: &'p Field) -> Outcome<&'p Json> {
        let parsed = field.parsed.get_or_init(|| serde_json::from_str(field.text.get()));
        parsed.as_ref().map_err(|error| self.invalid_config(&package.file(), error))
    }

    /// READ_PACKAGE_JSON
    pub fn package_in(&mut self, folder: &str) -> Outcome<Option<Arc<Package>>> {
        if let Some(known) = self.resolver.packages.own.get(folder) {
            return Ok(Some(Arc::clone(known)));
        }
        let file = child_of(folder, "package.json");
        let Ok(text) = self.resolver.files.read_text(&file) else { return Ok(None) };
        let package = Arc::new(Package::parse(folder, &text).map_err(|reason| self.invalid_config(&file, reason))?);
        self.resolver.packages.own.insert(folder.into(), Arc::clone(&package));
        Ok(Some(package))
    }

    /// LOOKUP_PACKAGE_SCOPE
    pub fn package_governing(&mut self, start: &str) -> Outcome<Option<Arc<Package>>> {
        let start = join("/", start);
        let (mut found, mut visited) = (None, Vec::new());
        for folder in upwards_from(&start).take_while(|folder| !folder.ends_with("/node_modules")) {
            if let Some(known) = self.resolver.packages.governing.get(folder) {
                found = known.clone();
                break;
            }
            visited.push(folder);
            found = self.package_in(folder)?;
            if found.is_some() {
                break;
            }
        }
        self.resolver.packages.governing.extend(visited.into_iter().map(|folder| (folder.into(), found.clone())));
        Ok(found)
    }
}
