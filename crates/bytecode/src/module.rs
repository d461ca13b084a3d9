//! What compiling a module gives.

use crate::{FunctionTemplate, Text};

#[derive(Clone, Debug)]
pub struct ModuleRequest {
    pub specifier: Text,
    /// Sorted by key.
    pub attributes: Vec<(Text, Text)>,
}

/// An export of the module that one of the `requests` names. With no name, that module's namespace.
#[derive(Clone, Debug)]
pub struct Import {
    pub request: u32,
    pub name: Option<Text>,
    /// In the source.
    pub position: u32,
}

#[derive(Clone, Debug)]
pub enum Export {
    /// The number of one of the module's own cells.
    Local(u32),
    Indirect(Import),
}

/// Imported and exported bindings are cells: scopes of one slot, which modules share. A module's scope starts with the
/// module itself, then the cell of each import, then its own cells.
#[derive(Clone, Debug)]
pub struct CompiledModule {
    /// Called once the imports are resolved, with the module as its argument. It makes the scope and the hoisted
    /// functions, and returns the function that evaluates the module.
    pub link: FunctionTemplate,
    /// It has a top-level `await`, so evaluating it gives a promise.
    pub is_async: bool,
    pub requests: Vec<ModuleRequest>,
    pub imports: Vec<Import>,
    /// For each of its own cells: whether the variable is assigned to only where it is declared.
    pub fixed_cells: Vec<bool>,
    pub exports: Vec<(Text, Export)>,
    /// The request of each `export * from`.
    pub star_exports: Vec<u32>,
}
