//! Executables of unmodified tools: a copy of the command, with the tool's files and an image of its code.
//!
//! `lib/internal/executable` chooses the files, and `build.rs` packs them. At run time they appear below one root, through the
//! module resolver and through `node:fs` (`files.rs`). The system can load native code only from real files, so that is unpacked
//! when it is first wanted (`native.rs`).

pub(crate) mod build;
pub(crate) mod files;
pub(crate) mod native;

use glowplug_resolve::archive::Archive;
use std::env;

/// Set for a child that a tool starts as it would start Node. Its value is the executable's path.
const AS_RUNTIME_VARIABLE: &str = "GLOWPLUG_AS_RUNTIME";

/// What an executable holds. Either may be empty.
#[derive(Clone, Copy)]
pub struct Payload<'a> {
    /// With an archive it is an overlay on the boot snapshot, and without one an application's snapshot.
    pub image: &'a [u8],
    pub archive: &'a [u8],
}

/// Whether this executable is to read its command line as `glowplug` does. It is called once, before there are other threads.
pub fn is_started_as_runtime() -> bool {
    let Some(wanted) = env::var_os(AS_RUNTIME_VARIABLE) else { return false };
    crate::system::set_variable(AS_RUNTIME_VARIABLE, None);
    env::current_exe().is_ok_and(|own| own == wanted)
}

/// The variable for a child with these words in its command, if one of them has `process.execPath` in it.
pub(crate) fn variable_for_child<'a>(mut words: impl Iterator<Item = &'a String>) -> Option<String> {
    let own = Archive::mounted().and_then(|_| env::current_exe().ok()?.into_os_string().into_string().ok())?;
    words.any(|word| word.contains(&own)).then(|| format!("{AS_RUNTIME_VARIABLE}={own}"))
}
