//! A crate's own JavaScript. A file's id is its path within `lib/`, without `.js`.

use std::borrow::Cow;

/// The files of one `lib/` folder. See [`library!`](crate::library).
pub struct Library {
    /// Each id with the length of its source, and that source compressed: a boot snapshot has the text too. With the `live-lib`
    /// feature there are none, and `folder` is read.
    pub files: &'static [(&'static str, usize, &'static [u8])],
    pub folder: &'static str,
    /// Of all of the crate's sources.
    pub hash: u64,
}

/// The calling crate's [`Library`]. That crate must have this one's build script.
#[doc(hidden)]
#[macro_export]
macro_rules! library {
    () => {{
        use $crate::layer::Library;
        include!(concat!(env!("OUT_DIR"), "/library.rs"))
    }};
}

#[cfg(not(feature = "live-lib"))]
impl Library {
    pub(crate) fn ids(&self) -> Vec<Cow<'static, str>> {
        self.files.iter().map(|&(id, ..)| id.into()).collect()
    }

    pub(crate) fn source(&self, wanted: &str) -> Option<String> {
        let &(_, length, compressed) = self.files.iter().find(|&&(id, ..)| id == wanted)?;
        let mut source = vec![0; length];
        let (_, outcome) = zlib_rs::decompress_slice(&mut source, compressed, zlib_rs::InflateConfig::default());
        String::from_utf8(source).ok().filter(|_| outcome == zlib_rs::ReturnCode::Ok)
    }
}

#[cfg(feature = "live-lib")]
impl Library {
    pub(crate) fn ids(&self) -> Vec<Cow<'static, str>> {
        let id = |file: walkdir::DirEntry| {
            Some(file.path().to_str()?.strip_prefix(self.folder)?.strip_suffix(".js")?.to_owned().into())
        };
        walkdir::WalkDir::new(self.folder).sort_by_file_name().into_iter().flatten().filter_map(id).collect()
    }

    pub(crate) fn source(&self, id: &str) -> Option<String> {
        std::fs::read_to_string(format!("{}{id}.js", self.folder)).ok()
    }
}
