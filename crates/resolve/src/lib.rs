//! From specifiers to files, by the two algorithms that Node documents:
//! <https://nodejs.org/api/modules.html#all-together> and <https://nodejs.org/api/esm.html#resolution-algorithm>.
//!
//! `require` works with paths (`require.rs`) and `import` with URLs (`import.rs`). Both use the `exports` and `imports`
//! of a package (`maps.rs`). A function that is a step of either document gives that step's name.
//!
//! Everything is read through a `FileSystem` (`files.rs`). As in Node, three things are remembered for good: each `package.json`,
//! which one governs a folder, and the real paths of folders. Whether a file exists is asked each time, so a program
//! can load what it has just written or installed.

#![forbid(unsafe_code)]

pub mod archive;
mod files;
mod import;
mod maps;
mod package;
mod paths;
mod require;

pub use files::{Kind, decode};
pub use paths::{shown_name, to_file_url};

use files::Files;
use package::Packages;

/// An error or a deprecation, with Node's code for it.
pub struct Problem {
    pub code: &'static str,
    pub message: String,
}

pub type Outcome<T> = Result<T, Problem>;

/// What may differ from one resolution to the next.
pub struct Rules {
    /// For `exports` and `imports`, besides "default".
    pub conditions: Vec<String>,
    pub follows_links: bool,
    /// The names that mean a built-in module as a target in `imports`.
    pub builtins: Vec<String>,
}

#[derive(Default)]
pub struct Resolver {
    pub files: Files,
    packages: Packages,
    /// Set when a resolution succeeds in a way that Node warns of.
    pub deprecation: Option<Problem>,
}

/// One resolution.
pub struct Search<'a> {
    pub resolver: &'a mut Resolver,
    pub rules: &'a Rules,
    /// The file that asks, if it is known, for the messages of errors.
    pub importer: Option<&'a str>,
}

impl Search<'_> {
    fn problem(&self, code: &'static str, message: String) -> Problem {
        match self.importer {
            Some(importer) => Problem { code, message: format!("{message} imported from {importer}") },
            None => Problem { code, message },
        }
    }

    /// The name by which the module at a path is known, if there is a file there.
    fn file_at(&mut self, path: &str) -> Option<String> {
        let entry = self.resolver.files.find(path).filter(|entry| entry.kind == Kind::File)?;
        Some(self.name_of(path, entry))
    }

    fn name_of(&mut self, path: &str, entry: files::Entry) -> String {
        if self.rules.follows_links { self.resolver.files.real_path(path, entry) } else { path.into() }
    }
}
