//! Declarations that top-level code makes outside itself: globals, and the variables of a sloppy `eval`.

use super::closures::Naming;
use super::variables::Variable;
use super::{Argument, Generator, SITE};
use crate::description::Nature;
use crate::{Constant, GlobalKind, Reg, Runtime, op};
use glowplug_syntax::{Binding, BindingFlags, BindingKind, FunctionForm, Name, ScopeId};

fn global_kind(binding: &Binding) -> GlobalKind {
    match binding.kind {
        BindingKind::Function => GlobalKind::Function,
        BindingKind::Let => GlobalKind::Let,
        BindingKind::Const => GlobalKind::Const,
        _ if binding.flags.contains(BindingFlags::FOR_BLOCK_FUNCTION) => GlobalKind::BlockFunction,
        _ => GlobalKind::Var,
    }
}

impl Generator<'_> {
    /// The scope around an `eval` that takes its `var`s, unless they are global.
    fn outer_var_scope(&self) -> Option<usize> {
        self.scopes[..self.described_count].iter().rposition(|scope| scope.has_vars)
    }

    /// Whether a declaration between an `eval` and the home of its `var`s has this name.
    fn blocks_var(&self, name: Name) -> bool {
        (self.outer_var_scope().unwrap_or(0)..self.described_count).any(|scope| {
            self.find_in_scope(name, scope).is_some_and(|found| match found.kind {
                BindingKind::CatchParameter | BindingKind::FunctionName => false,
                kind => !kind.is_var_like() || self.scopes[scope].nature == Nature::ParameterEvalVariables,
            })
        })
    }

    fn own_var(&self, name: Name, scope: usize) -> Option<Variable> {
        self.find_in_scope(name, scope).filter(|found| found.kind.is_var_like())
    }

    pub(super) fn declare_outer_variables(&mut self, scope: ScopeId) {
        let (tree, is_eval) = (self.tree, self.function.form != FunctionForm::Script);
        let mut bindings = Vec::new();
        for binding in tree.bindings(scope).filter(|binding| binding.kind != BindingKind::Hidden) {
            if is_eval && !binding.kind.is_var_like() {
            } else if !self.blocks_var(binding.name) {
                bindings.push(binding);
            } else if global_kind(binding) != GlobalKind::BlockFunction {
                self.fail(0, format!("Identifier '{}' has already been declared", tree.names.display(binding.name)));
            }
        }
        let (value, var_scope) = (self.code.allocate(), self.outer_var_scope());
        match var_scope {
            Some(var_scope) => bindings.iter().for_each(|binding| self.declare_eval_variable(binding.name, var_scope)),
            None if bindings.is_empty() => {}
            None => {
                let item = |binding: &&Binding| {
                    [Constant::String(self.text(binding.name)), Constant::Int(global_kind(binding) as i32)]
                };
                let list = Constant::List(bindings.iter().flat_map(item).map(Some).collect());
                let list = Argument::Constant(self.code.constant(list));
                self.runtime(value, Runtime::DeclareGlobals, &[list, Argument::Bool(is_eval)]);
            }
        }
        for binding in bindings {
            let Some(function) = binding.function else { continue };
            self.closure_at(value, function, Naming::None, 0);
            match var_scope {
                Some(var_scope) => self.store_eval_variable(binding.name, var_scope, value),
                None => {
                    let name = self.name_argument(binding.name);
                    self.runtime(value, Runtime::DefineGlobalFunction, &[name, value.into(), Argument::Bool(is_eval)]);
                }
            }
        }
        self.code.release(value);
    }

    fn declare_eval_variable(&mut self, name: Name, var_scope: usize) {
        if self.own_var(name, var_scope).is_none() {
            let (holder, variables, name) =
                (self.object_of_scope(var_scope), self.code.allocate(), self.name_argument(name));
            self.load_place(variables, holder);
            self.runtime(variables, Runtime::DeclareVariable, &[variables.into(), name]);
            self.store_place(holder, variables);
            self.code.release(variables);
        }
    }

    fn store_eval_variable(&mut self, name: Name, var_scope: usize, src: Reg) {
        if let Some(variable) = self.own_var(name, var_scope) {
            return self.store_place(variable, src);
        }
        let (object, key) = (self.code.allocate(), self.string(name));
        self.load_place(object, self.object_of_scope(var_scope));
        self.code.emit(op::SetNamed { object, src, key, site: SITE, strict: false });
        self.code.release(object);
    }

    /// Copies a block's function to the `var` of its name (Annex B).
    pub(super) fn copy_block_function(&mut self, name: Name) {
        let src = self.variable_value(self.find(name), 0);
        if !self.has_outer_vars() {
            let var_scope = self.scopes.iter().rposition(|scope| scope.has_vars);
            if let Some(variable) = var_scope.and_then(|scope| self.own_var(name, scope)) {
                self.store_place(variable, src);
            }
        } else if self.blocks_var(name) {
        } else if let Some(var_scope) = self.outer_var_scope() {
            self.store_eval_variable(name, var_scope, src);
        } else {
            let name = self.name_argument(name);
            self.runtime_effect(Runtime::StoreBlockFunction, &[name, src.into()]);
        }
    }
}
