//! For a runtime that builds on this crate's JavaScript, as the `node` crate does. It changes without notice.
//!
//! A layer's files and tables are in one namespace with this crate's, and come first. It must have its own
//! `internal/host.js`, and a table named `library` that calls [`Layer::ids`] and [`Layer::compile`].

pub use crate::bindings::{Work, Writing, crypto, zlib};
pub use crate::library::Library;

use glowplug::{Binding, Context, Result, Value};
use std::collections::BTreeSet;

static LIBRARY: Library = crate::library!();

/// Each with the name that `binding` knows it by.
pub type Tables = &'static [(&'static str, &'static [Binding])];

/// Declares [`Tables`] with the `TABLE` of each module.
#[doc(hidden)]
#[macro_export]
macro_rules! tables {
    ($visibility:vis static $tables:ident = $($name:ident,)*) => {
        $visibility static $tables: $crate::layer::Tables = &[$((stringify!($name), $name::TABLE),)*];
    };
}

pub struct Layer {
    pub library: Library,
    pub tables: Tables,
}

impl Layer {
    fn all_tables(&self) -> impl Iterator<Item = (&'static str, &'static [Binding])> {
        crate::bindings::TABLES.iter().chain(self.tables).copied()
    }

    /// What the runtime must be made with.
    pub fn bindings(&self) -> Vec<&'static [Binding]> {
        self.all_tables().map(|(_, table)| table).collect()
    }

    /// For `Options::host_build`.
    pub fn source_hash(&self) -> u64 {
        LIBRARY.hash ^ self.library.hash
    }

    pub fn ids(&self) -> Vec<String> {
        let unique: BTreeSet<_> = self.library.ids().into_iter().chain(LIBRARY.ids()).collect();
        unique.into_iter().map(String::from).collect()
    }

    /// The function whose body is the file. It is strict.
    pub fn compile<'s>(&self, cx: &mut Context<'s>, id: &str) -> Result<'s> {
        let source = self.library.source(id).or_else(|| LIBRARY.source(id));
        let source = source.ok_or_else(|| cx.type_error(&format!("The runtime has no file named {id}")))?;
        cx.compile_internal_function(
            &format!("node:{id}"),
            &["module", "exports", "require", "binding"],
            &format!("'use strict';{source}"),
        )
    }

    /// Loads the first file, and gives its exports.
    pub fn boot<'s>(&self, cx: &mut Context<'s>, id: &str) -> Result<'s> {
        let scope = cx.protect_built_ins()?;
        cx.set(scope, "libraryScope", scope)?;
        let tables = cx.object()?;
        for (name, table) in self.all_tables() {
            let functions = cx.bind(table)?;
            cx.set(tables, name, functions)?;
        }
        let (loader, module) = (self.compile(cx, "internal/loader")?, cx.object()?);
        cx.call(loader, Value::UNDEFINED, &[module, Value::UNDEFINED, Value::UNDEFINED, tables])?;
        let require = cx.get(module, "exports")?;
        cx.apply(require, (id,))
    }
}
