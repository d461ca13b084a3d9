//! The files in which the engine keeps WebAssembly's machine code. They belong to a module, whichever program loads it.

use super::folder::{self, Folder};
use super::{Cache, enabled_folder};
use crate::Node;
use glowplug::Context;
use rustix::fs::OFlags;
use std::fs::File;
use std::io;
use std::time::SystemTime;

/// A module's first run leaves only an empty file, so a run in CI, or of a module that never comes again, pays for no more.
fn open(folder: &Folder, module: u64) -> io::Result<File> {
    let (folder, key) = (folder.create()?, module ^ Node::build_id());
    let file = folder.open(key, folder::WASM, OFlags::RDWR).inspect_err(|_| {
        _ = folder.open(key, folder::WASM, OFlags::WRONLY | OFlags::CREATE);
        if key.is_multiple_of(super::ENTRIES_PER_SWEEP) {
            _ = folder.sweep(folder::MAX_SIZE);
        }
    })?;
    file.set_modified(SystemTime::now())?;
    if file.metadata()?.len() == 0 {
        folder.sweep(folder::MAX_SIZE)?;
    }
    Ok(file)
}

/// An executable has no entry in the cache, and uses the usual folder.
pub(crate) fn attach(cx: &mut Context, cache: Option<&'static Cache>) {
    let folder = move || cache.map_or_else(enabled_folder, |cache| Some(cache.folder().clone()));
    #[allow(unsafe_code)]
    // SAFETY: only this user can reach the folder, and each build has names of its own there.
    unsafe {
        cx.keep_wasm_code(move |module| open(&folder()?, module).ok());
    }
}
