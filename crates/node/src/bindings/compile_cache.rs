//! The automatic cache, for `lib/internal/modules/compile_cache.js`.

use crate::cache::{self, Cache};
use std::path::Path;

glowplug::bindings! {
    pub(super) static TABLE = {
        // `undefined` if the process has no cache.
        "folder" => |cx| Cache::of(cx).map(|cache| cache.folder().0.to_string_lossy().into_owned()),
        // Gives the reason if it cannot be used.
        "choose" => |cx, parent: String| Cache::of(cx).and_then(|cache| cache.choose(Path::new(&parent)).err()).map(|error| error.to_string()),
        "flush" => |cx| cache::flush(cx),
    };
}
