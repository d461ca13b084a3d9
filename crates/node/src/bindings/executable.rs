//! Building an executable, for `lib/internal/executable`.

use crate::cache::{self, image};
use crate::packed::build::{self, Contents};
use crate::{Launcher, errno::or_errno};
use std::path::Path;

glowplug::bindings! {
    pub(super) static TABLE = {
        "archiveRoot" => |cx| glowplug_resolve::archive::ROOT,
        "trainingVariable" => |cx| cache::TRAINING_VARIABLE,
        // The files of the scripts that the runs with that variable have compiled.
        "trainedFiles" => |cx, folder: String| {
            or_errno(cache::trained_profile(Path::new(&folder)).map(|profile| profile.scripts.iter().filter_map(image::path_of).collect::<Vec<_>>()))
        },
        // Unlike in `path.matchesGlob`, and as in npm's lists, a star matches a leading dot.
        "matchesGlob" => |cx, pattern: String, path: String| fast_glob::glob_match(&pattern, &path),
        // Gives what `build::write` does, or throws.
        "write" => |cx, output: String, contents: (String, String, Vec<String>, Vec<(String, String)>), training: Option<String>| {
            let (root, entry, files, links) = contents;
            build::write(*cx.state::<Launcher>(), &output, Contents { root, entry, files, links }, training)
        },
    };
}
