//! Scope analysis: conflicts between declarations, and which variables are used, captured and reassigned.
//!
//! Each name points at its innermost binding in the open scopes. References wait in one list, at most about once per
//! name and scope, until a scope that declares the name closes.

use super::{Failed, Parsed, Parser};
use crate::record::Implicit;
use crate::*;

#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub name: Name,
    pub flags: BindingFlags,
    pub position: u32,
}

/// A function in a sloppy block that, so far, could also be a `var`.
#[derive(Clone, Copy)]
pub(super) struct BlockFunction {
    name: Name,
    function: FunctionId,
    scope: ScopeId,
}

const EXPOSED: BindingFlags = BindingFlags::USED.union(BindingFlags::CAPTURED).union(BindingFlags::REASSIGNED);

impl Parser<'_> {
    /// The scope that collects the free variables, and the binding that stands for none.
    pub(super) fn open_outermost_scope(&mut self) {
        self.open_scope(ScopeKind::Function);
        self.push_binding(Name::EMPTY, BindingKind::Hidden, ScopeId(0), 0, BindingId::NONE);
    }

    #[inline]
    pub(super) fn current_scope(&mut self) -> &mut Scope {
        &mut self.scopes[self.scope.0 as usize]
    }

    #[inline]
    pub(super) fn open_scope(&mut self, kind: ScopeKind) -> ScopeId {
        let id = ScopeId(self.scopes.len() as u32);
        let has_vars = matches!(kind, ScopeKind::Function | ScopeKind::Body);
        let var_scope = if has_vars { id } else { self.current_scope().var_scope };
        self.scopes.push(Scope {
            kind,
            start: self.start(),
            has_using: false,
            has_await_using: false,
            has_eval_variables: false,
            first: BindingId::NONE,
            last: BindingId::NONE,
            parent: self.scope,
            var_scope,
            references_before: self.references.len() as u32,
            block_functions_before: self.block_functions.len() as u32,
            evals_before: self.eval_count,
        });
        self.scope = id;
        id
    }

    #[inline]
    pub(super) fn close_scope(&mut self) {
        if self.block_functions.len() as u32 > self.current_scope().block_functions_before {
            self.settle_block_functions();
        }
        if self.current_scope().first.is_some() {
            self.resolve();
        }
        self.scope = self.current_scope().parent;
    }

    /// Gives the current scope's references to its bindings, and takes those bindings out of sight.
    fn resolve(&mut self) {
        let scope = *self.current_scope();
        let mut kept = scope.references_before as usize;
        for index in scope.references_before as usize..self.references.len() {
            let reference = self.references[index];
            let state = self.lexer.names.state(reference.name);
            let binding = &mut self.bindings[state.binding as usize];
            if binding.scope == self.scope {
                binding.flags |= reference.flags;
            } else {
                state.reference = kept as u32;
                self.references[kept] = reference;
                kept += 1;
            }
        }
        self.references.truncate(kept);
        let exposed = if self.eval_count == scope.evals_before { BindingFlags::empty() } else { EXPOSED };
        let mut id = scope.first;
        while id.is_some() {
            let binding = &mut self.bindings[id.index()];
            binding.flags |= exposed;
            self.lexer.names.state(binding.name).binding = binding.shadowed.0;
            id = binding.next;
        }
    }

    /// Closes a function's scope, whose free variables are then captured. Reports the uses of its implicit names.
    pub(super) fn close_function_scope(&mut self, has_arguments: bool, own_name: Name) -> Implicit {
        let scope = *self.current_scope();
        let mut implicit = Implicit::default();
        self.close_scope();
        let outer_start = self.current_scope().references_before as usize;
        let mut kept = scope.references_before as usize;
        for index in scope.references_before as usize..self.references.len() {
            let Reference { name, flags, position } = self.references[index];
            if name == Name::ARGUMENTS && has_arguments {
                implicit.arguments |= flags;
            } else if name == own_name {
                implicit.own_name |= flags;
            } else {
                // The name's innermost binding is outside. If it is already known to be captured, there is no news.
                let flags = flags | BindingFlags::CAPTURED;
                let state = self.lexer.names.state(name);
                let binding = &self.bindings[state.binding as usize];
                if binding.scope == self.scope && state.binding != 0 && binding.flags.contains(flags) {
                    continue;
                }
                let earlier = state.reference as usize;
                if (outer_start..kept).contains(&earlier) && self.references[earlier].name == name {
                    self.references[earlier].flags |= flags;
                } else {
                    state.reference = kept as u32;
                    self.references[kept] = Reference { name, flags, position };
                    kept += 1;
                }
            }
        }
        self.references.truncate(kept);
        if self.eval_count != scope.evals_before && own_name != Name::EMPTY {
            implicit.own_name |= EXPOSED;
        }
        if has_arguments && self.context.uses.contains(Uses::EVAL) {
            implicit.arguments |= EXPOSED;
        }
        implicit
    }

    #[inline]
    pub(super) fn refer(&mut self, name: Name, flags: BindingFlags, position: u32) {
        if self.replay.is_some() {
            return;
        }
        let scope_start = self.scopes[self.scope.0 as usize].references_before;
        let state = self.lexer.names.state(name);
        match self.references.get_mut(state.reference as usize) {
            Some(earlier) if earlier.name == name && state.reference >= scope_start => earlier.flags |= flags,
            _ => {
                state.reference = self.references.len() as u32;
                self.references.push(Reference { name, flags, position });
            }
        }
    }

    pub(super) fn note_assignment(&mut self, name: Name) {
        let position = self.lexer.previous_end.saturating_sub(1);
        self.refer(name, BindingFlags::USED | BindingFlags::REASSIGNED, position);
        if !self.context.skimming {
            self.assignments.push((position, name));
        }
    }

    /// Notes that a `var` declaration gives its variable a value.
    pub(super) fn note_var_initializer(&mut self, name: Name, repeats: bool) {
        let repeats = repeats || self.context.in_loop;
        let is_first_pass = self.replay.is_none();
        let binding = self.innermost(name);
        let has_value = binding.kind != BindingKind::Var || binding.flags.contains(BindingFlags::INITIALIZED);
        if is_first_pass && (repeats || has_value) {
            binding.flags |= BindingFlags::REASSIGNED;
        }
        binding.flags |= BindingFlags::INITIALIZED;
    }

    pub(super) fn note_direct_eval(&mut self) {
        self.eval_count += 1;
        self.closure_count += 1;
        self.context.uses = Uses::all();
        self.context.captures = Uses::all();
        self.context.arguments_escapes += 1;
        if !self.is_strict() {
            let var_scope = self.current_scope().var_scope;
            self.scopes[var_scope.0 as usize].has_eval_variables = true;
        }
    }

    /// The name's innermost binding, or the one that stands for none.
    #[inline]
    pub(super) fn innermost(&mut self, name: Name) -> &mut Binding {
        &mut self.bindings[self.lexer.names.state(name).binding as usize]
    }

    #[inline]
    pub(super) fn is_declared_here(&mut self, name: Name) -> bool {
        let scope = self.scope;
        self.innermost(name).scope == scope
    }

    #[inline]
    fn push_binding(
        &mut self,
        name: Name,
        kind: BindingKind,
        scope: ScopeId,
        position: u32,
        shadowed: BindingId,
    ) -> BindingId {
        let id = BindingId(self.bindings.len() as u32);
        let (flags, next) = (BindingFlags::empty(), BindingId::NONE);
        self.bindings.push(Binding { name, kind, flags, ready_at: 0, function: None, position, scope, next, shadowed });
        let scope = &mut self.scopes[scope.0 as usize];
        match std::mem::replace(&mut scope.last, id) {
            BindingId::NONE => scope.first = id,
            last => self.bindings[last.index()].next = id,
        }
        id
    }

    #[inline]
    fn add_binding(
        &mut self,
        name: Name,
        kind: BindingKind,
        scope: ScopeId,
        position: u32,
        shadowed: BindingId,
    ) -> BindingId {
        let id = self.push_binding(name, kind, scope, position, shadowed);
        if let Some(replay) = &mut self.replay {
            self.bindings[id.index()].flags = replay.take_flags(&self.records);
        }
        id
    }

    /// Adds a binding to the current scope, whatever else has the name.
    #[inline]
    pub(super) fn bind(&mut self, name: Name, kind: BindingKind, position: u32) -> &mut Binding {
        let shadowed = BindingId(self.lexer.names.state(name).binding);
        let id = self.add_binding(name, kind, self.scope, position, shadowed);
        self.lexer.names.state(name).binding = id.0;
        &mut self.bindings[id.index()]
    }

    /// Adds a binding to a function's closed scope. It has no byte in the record.
    pub(super) fn bind_implicit(
        &mut self,
        scope: ScopeId,
        name: Name,
        kind: BindingKind,
        flags: BindingFlags,
    ) -> &mut Binding {
        let id = self.push_binding(name, kind, scope, 0, BindingId::NONE);
        self.bindings[id.index()].flags = flags;
        &mut self.bindings[id.index()]
    }

    #[cold]
    pub(super) fn redeclared(&mut self, name: Name, position: u32) -> Failed {
        self.fail_naming(name, position, "Identifier '{}' has already been declared")
    }

    #[inline]
    pub(super) fn declare(&mut self, name: Name, kind: BindingKind, position: u32) -> Parsed<()> {
        match kind {
            BindingKind::Var => self.declare_var(name, position).map(drop),
            BindingKind::Parameter => {
                if self.is_declared_here(name) {
                    self.context.duplicate_parameter.get_or_insert(position);
                    self.innermost(name).flags |= BindingFlags::REASSIGNED;
                } else {
                    self.bind(name, kind, position);
                }
                Ok(())
            }
            _ => self.declare_lexical(name, kind, position),
        }
    }

    fn declare_var(&mut self, name: Name, position: u32) -> Parsed<BindingId> {
        let var_scope = self.current_scope().var_scope;
        let (mut inner, mut id) = (BindingId::NONE, BindingId(self.lexer.names.state(name).binding));
        while self.bindings[id.index()].scope > var_scope {
            if self.bindings[id.index()].kind != BindingKind::CatchParameter {
                return Err(self.redeclared(name, position));
            }
            (inner, id) = (id, self.bindings[id.index()].shadowed);
        }
        let found = &mut self.bindings[id.index()];
        if found.scope == var_scope {
            found.position = position;
            return if found.kind.is_var_like() { Ok(id) } else { Err(self.redeclared(name, position)) };
        }
        // It may start with the value of a parameter or of `arguments`.
        let scope = &self.scopes[var_scope.0 as usize];
        let is_preset = name == Name::ARGUMENTS || (scope.kind == ScopeKind::Body && found.scope == scope.parent);
        let added = self.add_binding(name, BindingKind::Var, var_scope, position, id);
        if is_preset {
            self.bindings[added.index()].flags |= BindingFlags::REASSIGNED;
        }
        match inner {
            BindingId::NONE => self.lexer.names.state(name).binding = added.0,
            _ => self.bindings[inner.index()].shadowed = added,
        }
        Ok(added)
    }

    fn declare_lexical(&mut self, name: Name, kind: BindingKind, position: u32) -> Parsed<()> {
        let scope = *self.current_scope();
        let mut found = *self.innermost(name);
        if found.scope == self.scope && found.kind == kind && kind == BindingKind::SloppyBlockFunction {
            return Ok(());
        }
        let shares_names = matches!(scope.kind, ScopeKind::Body | ScopeKind::CatchBody);
        if found.scope == self.scope || (shares_names && found.scope == scope.parent) {
            return Err(self.redeclared(name, position));
        }
        while found.kind == BindingKind::CatchParameter {
            found = self.bindings[found.shadowed.index()];
        }
        if found.scope == scope.var_scope && found.kind.is_var_like() && found.position >= scope.start {
            return Err(self.redeclared(name, position));
        }
        let has_dead_zone = kind == BindingKind::Let || kind.is_constant();
        self.bind(name, kind, position).ready_at = if has_dead_zone { u32::MAX } else { 0 };
        Ok(())
    }

    /// Notes that the current scope's bindings among `declared` are initialized after the last consumed token.
    pub(super) fn mark_ready(&mut self, declared: std::ops::Range<usize>) {
        if self.context.skimming || self.current_scope().kind == ScopeKind::Switch {
            return;
        }
        for binding in self.bindings[declared].iter_mut().filter(|binding| binding.scope == self.scope) {
            binding.ready_at = self.lexer.previous_end;
        }
    }

    pub(super) fn declare_function(&mut self, name: Name, position: u32, function: FunctionId) -> Parsed<()> {
        let is_module_top =
            self.allows(Surroundings::MODULE) && !self.context.allows_return && self.scope == ScopeId(1);
        let special = FunctionFlags::ASYNC | FunctionFlags::GENERATOR;
        if self.scopes[self.scope.0 as usize].var_scope == self.scope && !is_module_top {
            let id = self.declare_var(name, position)?;
            let binding = &mut self.bindings[id.index()];
            if binding.kind == BindingKind::Parameter
                || binding.flags.contains(BindingFlags::INITIALIZED) && self.replay.is_none()
            {
                binding.flags |= BindingFlags::REASSIGNED;
            }
            if binding.kind == BindingKind::Var {
                binding.kind = BindingKind::Function;
            }
        } else if self.is_strict() || self.functions[function.0 as usize].flags.intersects(special) {
            self.declare_lexical(name, BindingKind::BlockFunction, position)?;
        } else {
            self.declare_lexical(name, BindingKind::SloppyBlockFunction, position)?;
            self.innermost(name).flags |= BindingFlags::USED;
            self.block_functions.push(BlockFunction { name, function, scope: self.scope });
        }
        self.innermost(name).function = Some(function);
        Ok(())
    }

    /// Drops the block functions whose `var` would conflict with the closing scope, and declares those that end here.
    #[cold]
    fn settle_block_functions(&mut self) {
        let scope = *self.current_scope();
        for candidate in self.block_functions.split_off(scope.block_functions_before as usize) {
            let found = *self.innermost(candidate.name);
            let is_here = found.scope == self.scope;
            if scope.var_scope != self.scope {
                if !is_here || candidate.scope == self.scope || found.kind == BindingKind::CatchParameter {
                    self.block_functions.push(candidate);
                }
                continue;
            }
            let outer = if is_here { self.bindings[found.shadowed.index()] } else { found };
            let is_parameter = (is_here && found.kind == BindingKind::Parameter)
                || (scope.kind == ScopeKind::Body && outer.scope == scope.parent)
                || (candidate.name == Name::ARGUMENTS && self.context.allows_return);
            if is_parameter || (is_here && !found.kind.is_var_like()) {
                continue;
            }
            if !is_here {
                self.bind(candidate.name, BindingKind::Var, 0).flags |= BindingFlags::FOR_BLOCK_FUNCTION;
            }
            self.innermost(candidate.name).flags |= BindingFlags::REASSIGNED;
            self.functions[candidate.function.0 as usize].flags |= FunctionFlags::ALSO_VAR;
        }
    }
}
