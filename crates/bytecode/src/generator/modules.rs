//! Modules: the function that links one, and its tables of imports and exports.

use super::closures::Naming;
use super::variables::Variable;
use super::{FunctionState, Generator};
use crate::{
    Body, CompileError, CompiledModule, Export, FunctionKind, FunctionTemplate, Import, ModuleRequest, Runtime, op,
};
use glowplug_syntax::{
    Binding, BindingFlags, BindingKind, Exported, FunctionBody, FunctionFlags, FunctionForm, Imported, Name,
};
use rustc_hash::FxHashMap;

/// Whether a top-level variable must exist from linking on, rather than only while the module's body runs.
pub(super) fn outlives_body(binding: &Binding) -> bool {
    binding.kind == BindingKind::Import
        || (binding.flags.contains(BindingFlags::CAPTURED) && binding.kind != BindingKind::Hidden)
}

impl Generator<'_> {
    pub fn module(mut self) -> Result<CompiledModule, CompileError> {
        let (tree, mut cells) = (self.tree, Vec::new());
        let state = FunctionState::new(FunctionForm::Module, self.origin.surroundings, Some(0));
        let link = self.in_function(state, 0, |this| cells = this.link_function());
        let link = FunctionTemplate {
            name: self.text(Name::EMPTY),
            length: 0,
            kind: FunctionKind::Method,
            strict: true,
            start: 0,
            end: tree[tree.root].end,
            scope: None,
            body: Body::Compiled(Box::new(link)),
            appearance: Default::default(),
        };
        let cell_numbers: FxHashMap<Name, u32> = cells.iter().map(|cell| cell.name).zip(0..).collect();
        let import =
            |Imported { request, name, position }| Import { request, name: name.map(|name| self.text(name)), position };
        let export = |exported| match exported {
            Exported::Local(name) => Export::Local(cell_numbers.get(&name).copied().unwrap_or(0)),
            Exported::Indirect(imported) => Export::Indirect(import(imported)),
        };
        let requests = tree.module.requests.iter().map(|request| ModuleRequest {
            specifier: self.text(request.specifier),
            attributes: request.attributes.iter().map(|&(key, value)| (self.text(key), self.text(value))).collect(),
        });
        let module = CompiledModule {
            link,
            is_async: tree[tree.root].flags.contains(FunctionFlags::ASYNC),
            requests: requests.collect(),
            imports: tree.module.imports.iter().map(|&(_, imported)| import(imported)).collect(),
            fixed_cells: cells.iter().map(|cell| !cell.is_reassigned).collect(),
            exports: tree
                .module
                .exports
                .iter()
                .map(|&(name, exported, _)| (self.text(name), export(exported)))
                .collect(),
            star_exports: tree.module.star_exports.clone(),
        };
        self.finish(module)
    }

    /// Gives the variables in the module's own cells.
    fn link_function(&mut self) -> Vec<Variable> {
        let FunctionBody::Parsed { scope, .. } = self.tree[self.tree.root].body else { return Vec::new() };
        let module = self.code.allocate();
        self.code.function.parameter_count = 1;
        let cells = self.open_module_scope(scope, outlives_body);
        self.create_scope();
        let value = self.code.allocate();
        self.runtime(value, Runtime::BindModule, &[module.into(), self.scope_register().into()]);
        for &name in &cells {
            if self.find(name).kind == BindingKind::Var {
                self.code.emit(op::LoadUndefined { dst: value });
                self.initialize(name, value);
            }
        }
        self.hoist_functions(scope, outlives_body);
        let body = self.template_of(self.tree.root, Naming::None, None);
        self.create_closure(value, body);
        self.code.emit(op::Return { src: value });
        let variables = cells.into_iter().map(|name| self.find(name)).collect();
        self.close_scope();
        variables
    }
}
