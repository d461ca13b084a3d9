//! The runtime's own JavaScript. A file's id is its path within `lib/`, without `.js`.

use glowplug::{Context, Result, Value};

#[cfg(not(feature = "live-lib"))]
mod files {
    static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

    pub(crate) fn ids() -> Vec<&'static str> {
        FILES.iter().map(|&(id, _)| id).collect()
    }

    pub(super) fn source(wanted: &str) -> Option<&'static str> {
        FILES.iter().find(|&&(id, _)| id == wanted).map(|&(_, source)| source)
    }
}

#[cfg(feature = "live-lib")]
mod files {
    const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/lib/");

    pub(crate) fn ids() -> Vec<String> {
        let id =
            |file: walkdir::DirEntry| Some(file.path().to_str()?.strip_prefix(FOLDER)?.strip_suffix(".js")?.into());
        walkdir::WalkDir::new(FOLDER).sort_by_file_name().into_iter().flatten().filter_map(id).collect()
    }

    pub(super) fn source(id: &str) -> Option<String> {
        std::fs::read_to_string(format!("{FOLDER}{id}.js")).ok()
    }
}

pub(crate) use files::ids;

/// The function whose body is the file. It is strict.
pub(crate) fn compile<'s>(cx: &mut Context<'s>, id: &str) -> Result<'s, Value<'s>> {
    let source = files::source(id).ok_or_else(|| cx.type_error(&format!("The runtime has no file named {id}")))?;
    cx.compile_internal_function(
        &format!("node:{id}"),
        &["module", "exports", "require", "binding"],
        &format!("'use strict';{source}"),
    )
}
