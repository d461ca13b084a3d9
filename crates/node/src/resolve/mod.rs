//! From specifiers to files, by the two algorithms that Node documents:
//! <https://nodejs.org/api/modules.html#all-together> and <https://nodejs.org/api/esm.html#resolution-algorithm>.
//!
//! `require` works with paths (`require.rs`) and `import` with URLs (`import.rs`). Both use the `exports` and `imports`
//! of a package (`maps.rs`). A function that is a step of either document gives that step's name.
//!
//! Everything is read through a `FileSystem` (`files.rs`). As in Node, three things are remembered for good: each `package.json`,
//! which one governs a folder, and the real paths of folders. Whether a file exists is asked each time, so a program
//! can load what it has just written or installed.

mod files;
mod import;
mod maps;
mod package;
mod paths;
mod require;

pub(crate) use files::{Kind, decode};
pub(crate) use paths::{shown_name, to_file_url};

use files::Files;
use package::Packages;

/// An error or a deprecation, with Node's code for it.
pub(crate) struct Problem {
    pub(crate) code: &'static str,
    pub(crate) message: String,
}

pub(crate) type Outcome<T> = Result<T, Problem>;

/// What may differ from one resolution to the next.
pub(crate) struct Rules {
    /// For `exports` and `imports`, besides "default".
    pub(crate) conditions: Vec<String>,
    pub(crate) follows_links: bool,
    /// The names that mean a built-in module as a target in `imports`.
    pub(crate) builtins: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Resolver {
    pub(crate) files: Files,
    packages: Packages,
    /// Set when a resolution succeeds in a way that Node warns of.
    pub(crate) deprecation: Option<Problem>,
}

/// One resolution.
pub(crate) struct Search<'a> {
    pub(crate) resolver: &'a mut Resolver,
    pub(crate) rules: &'a Rules,
    /// The file that asks, if it is known, for the messages of errors.
    pub(crate) importer: Option<&'a str>,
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
