//! Resolving imports to cells. <https://tc39.es/ecma262/#sec-moduledeclarationlinking>

use super::{Module, Status};
use crate::Vm;
use crate::execution::error::ThrowSite;
use crate::execution::{Completion, Scope};
use crate::memory::{Cell, Kind, Table, Values};
use crate::value::{JsString, Value, name};
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resolution {
    Variable(Scope),
    Namespace(Module),
    Missing,
    Ambiguous,
}

impl Resolution {
    pub(super) fn cell(self, vm: &mut Vm) -> Completion<Option<Scope>> {
        match self {
            Resolution::Variable(cell) => Ok(Some(cell)),
            Resolution::Namespace(module) => module.namespace(vm).map(|_| Some(module.namespace_cell(vm))),
            Resolution::Missing | Resolution::Ambiguous => Ok(None),
        }
    }
}

/// The exports that a search has been to. The modules keep each other, and their names, alive.
type Visited = HashSet<(Module, JsString)>;

/// The index of an import's position, after its `parts`.
const POSITION: u32 = 2;

fn parts(vm: &Vm, import: Values) -> (u32, Option<JsString>) {
    (import.get(vm, 0).payload(), import.get(vm, 1).as_string())
}

impl Module {
    /// Loads all that it imports, and binds the imports. If anything is missing, no module is changed.
    pub fn link(self, vm: &mut Vm) -> Completion<()> {
        let unlinked = Table::new(vm, Table::BY_CONTENTS);
        if self.status(vm) == Status::Unlinked {
            unlinked.set(vm, Value::cell(self), Value::TRUE)?;
        }
        for_each_module(vm, unlinked, |vm, module| {
            (0..module.request_count(vm)).try_for_each(|request| match module.load_dependency(vm, request)? {
                dependency if dependency.status(vm) == Status::Unlinked => {
                    unlinked.set(vm, Value::cell(dependency), Value::TRUE)
                }
                _ => Ok(()),
            })
        })?;
        for_each_module(vm, unlinked, |vm, module| module.check_imports(vm))?;
        let bodies = Table::new(vm, 0);
        for_each_module(vm, unlinked, |vm, module| {
            let Some(link) = module.function(vm) else { return Ok(()) };
            let body = link.call(vm, Value::UNDEFINED, &[Value::cell(module)])?;
            bodies.set(vm, Value::cell(module), body)
        })?;
        let mut cursor = bodies.cursor();
        while let Some((module, body)) = cursor.next(vm) {
            module.assume::<Module>().set_function(vm, Some(body.assume()));
            module.assume::<Module>().set_status(vm, Status::Linked);
        }
        Ok(())
    }

    /// Whether it, or any module that it depends on, has a top-level `await`. It must be linked.
    pub fn is_graph_async(self, vm: &mut Vm) -> Completion<bool> {
        let (graph, mut is_async) = (Table::new(vm, Table::BY_CONTENTS), false);
        graph.set(vm, Value::cell(self), Value::TRUE)?;
        for_each_module(vm, graph, |vm, module| {
            is_async |= module.has_top_level_await(vm);
            (0..module.request_count(vm))
                .try_for_each(|request| graph.set(vm, Value::cell(module.dependency(vm, request)), Value::TRUE))
        })?;
        Ok(is_async)
    }

    fn check_imports(self, vm: &mut Vm) -> Completion<()> {
        let mut exports = self.exports(vm).cursor();
        while let Some((_, source)) = exports.next(vm) {
            if source.assume::<Values>().kind(vm) == Kind::Values {
                self.require_import(vm, source.assume())?;
            }
        }
        let imports = self.imports(vm);
        (0..imports.len(vm)).try_for_each(|index| self.require_import(vm, imports.get(vm, index).assume()).map(drop))
    }

    fn require_import(self, vm: &mut Vm, import: Values) -> Completion<Resolution> {
        let problem = match self.resolve_import(vm, import, &mut Visited::new())? {
            Resolution::Missing => "does not provide an export named",
            Resolution::Ambiguous => "contains conflicting star exports for name",
            found => return Ok(found),
        };
        let (request, name) = parts(vm, import);
        let (specifier, name) = (self.specifier(vm, request).to_rust(vm), name.unwrap_or(JsString::EMPTY).to_rust(vm));
        let throw = vm.syntax_error(&format!("The requested module '{specifier}' {problem} '{name}'"));
        if let Some(script) = self.function(vm).and_then(|link| link.code(vm).script(vm)) {
            vm.thrown_at = Some(ThrowSite::Source(script, import.get(vm, POSITION).payload()));
        }
        Err(throw)
    }

    fn resolve_import(self, vm: &mut Vm, import: Values, visited: &mut Visited) -> Completion<Resolution> {
        match parts(vm, import) {
            (request, Some(name)) => self.dependency(vm, request).resolve_export(vm, name, visited),
            (request, None) => Ok(Resolution::Namespace(self.dependency(vm, request))),
        }
    }

    pub(super) fn star_export(self, vm: &Vm, index: u32) -> Option<Module> {
        let requests = self.star_exports(vm);
        (index < requests.len(vm)).then(|| self.dependency(vm, requests.get(vm, index).payload()))
    }

    /// <https://tc39.es/ecma262/#sec-resolveexport>
    pub(super) fn resolve_export(self, vm: &mut Vm, name: JsString, visited: &mut Visited) -> Completion<Resolution> {
        vm.check_stack()?;
        let own = self.exports(vm).get_identical(vm, name.into());
        if let Some(cell) = own.map(Value::assume::<Scope>).filter(|cell| cell.kind(vm) == Kind::Scope) {
            return Ok(Resolution::Variable(cell));
        }
        let is_dead_end = own.is_none() && (name == name::default.atom() || self.star_export(vm, 0).is_none());
        if is_dead_end || !visited.insert((self, name)) {
            return Ok(Resolution::Missing);
        }
        if let Some(import) = own {
            return self.resolve_import(vm, import.assume(), visited);
        }
        let (mut found, mut index) = (Resolution::Missing, 0);
        while let Some(module) = self.star_export(vm, index) {
            match module.resolve_export(vm, name, visited)? {
                Resolution::Missing => {}
                other if found == Resolution::Missing || found == other => found = other,
                _ => return Ok(Resolution::Ambiguous),
            }
            index += 1;
        }
        Ok(found)
    }

    /// Fills the start of the module's new scope.
    pub(crate) fn bind(self, vm: &mut Vm, scope: Scope) -> Completion<()> {
        let (imports, cells) = (self.imports(vm), self.cells(vm));
        scope.set(vm, 0, Value::cell(self));
        for index in 0..imports.len(vm) {
            let cell = self.require_import(vm, imports.get(vm, index).assume())?.cell(vm)?;
            scope.set(vm, 1 + index, cell.map_or(Value::UNDEFINED, Value::cell));
        }
        (0..cells.len(vm)).for_each(|index| scope.set(vm, 1 + imports.len(vm) + index, cells.get(vm, index)));
        Ok(())
    }
}

/// If the set compares by contents, this goes on to the modules that `visit` adds.
pub(super) fn for_each_module(
    vm: &mut Vm,
    set: Table,
    mut visit: impl FnMut(&mut Vm, Module) -> Completion<()>,
) -> Completion<()> {
    let mut cursor = set.cursor();
    while let Some((module, _)) = cursor.next(vm) {
        vm.poll()?;
        visit(vm, module.assume())?;
    }
    Ok(())
}
