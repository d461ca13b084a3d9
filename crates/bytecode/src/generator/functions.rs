//! A function's own code: what comes before and after its statements.

use super::closures::Naming;
use super::patterns::Binds;
use super::variables::{Place, Readiness};
use super::{Argument, FunctionState, Generator};
use crate::description::Nature;
use crate::emitter::Emitter;
use crate::{BlockKind, CompileError, CompiledFunction, Constant, FunctionTemplate, Reg, Runtime, StopKind, op};
use glowplug_syntax::{
    Binding, BindingKind, Function, FunctionBody, FunctionFlags, FunctionForm, Kind, List, Name, NodeId, ScopeId,
    ScopeKind, Surroundings,
};

fn is_constructor(form: FunctionForm) -> bool {
    matches!(form, FunctionForm::BaseConstructor | FunctionForm::DerivedConstructor)
}

impl Generator<'_> {
    pub fn root(mut self) -> Result<FunctionTemplate, CompileError> {
        for &(name, position) in &self.tree.outer_private_names {
            if self.find(name).place == Place::Global {
                let name = self.tree.names.display(name);
                self.fail(position, format!("Private field '{name}' must be declared in an enclosing class"));
            }
        }
        let template = self.template_of(self.tree.root, Naming::None, Some(0));
        self.finish(template)
    }

    pub fn root_body(mut self) -> Result<CompiledFunction, CompileError> {
        let function = self.compile_function(&self.tree[self.tree.root], Some(self.origin.position));
        self.finish(function)
    }

    /// Compiles `body` as a function of its own.
    pub(super) fn in_function(
        &mut self,
        mut state: FunctionState,
        start: u32,
        body: impl FnOnce(&mut Self),
    ) -> CompiledFunction {
        self.function_count += 1;
        (state.serial, state.first_scope, state.outer_depth) = (self.function_count, self.scopes.len(), self.depth());
        let outer_state = std::mem::replace(&mut self.function, state);
        let outer_code = std::mem::replace(&mut self.code, Emitter::new());
        self.code.allocate_many(2);
        self.code.dedicate(Reg::CALLEE, Name::CALLEE);
        self.code.dedicate(Reg::THIS, Name::THIS);
        self.code.at(start);
        if self.maps {
            self.start_map();
        }
        body(self);
        if self.maps {
            self.finish_map();
        }
        let unused = std::mem::replace(&mut self.function, outer_state).unused_functions;
        self.code.function.constants.extend(unused.into_iter().map(Constant::Function));
        std::mem::replace(&mut self.code, outer_code).finish().unwrap_or_else(|| {
            self.fail(start, "Function is too large to compile".into());
            CompiledFunction::default()
        })
    }

    pub(super) fn compile_function(&mut self, function: &Function, position: Option<u32>) -> CompiledFunction {
        let around = self.function.surroundings;
        let mut surroundings = around.inside(function.form);
        if function.flags.contains(FunctionFlags::STRICT) {
            surroundings |= Surroundings::STRICT;
        }
        if is_constructor(function.form) {
            surroundings |= around & Surroundings::FIELDS;
        }
        let state = FunctionState {
            is_async: function.flags.contains(FunctionFlags::ASYNC),
            is_generator: function.flags.contains(FunctionFlags::GENERATOR),
            return_position: function.end.saturating_sub(1),
            ..FunctionState::new(function.form, surroundings, position)
        };
        self.in_function(state, function.start, |this| match function.body {
            FunctionBody::Parsed { scope, parameters, statements } => {
                this.code.reserve(function.end.saturating_sub(function.start) as usize);
                this.count(BlockKind::Function, 0, function.start, function.end);
                this.function_code(function, scope, &this.tree[parameters], statements);
            }
            _ => this.default_constructor(function.start),
        })
    }

    fn function_code(&mut self, function: &Function, scope: ScopeId, parameters: &[NodeId], statements: List) {
        let has_rest = parameters.last().is_some_and(|&last| matches!(self.tree[last].kind, Kind::Spread(_)));
        self.code.allocate_many(parameters.len());
        self.code.function.parameter_count = (parameters.len() - usize::from(has_rest)) as u16;
        self.code.function.prologue.rest = has_rest.then(|| Reg::FIRST_PARAMETER.plus(parameters.len() as u16 - 1));
        self.reserve_prologue_registers(function, scope);
        if !self.function.is_async || self.function.is_generator {
            return self.function_body(function, scope, parameters, statements);
        }
        let (coroutine, error) = (self.code.allocate(), self.code.allocate());
        self.function.coroutine = coroutine;
        self.code.emit(op::CreateCoroutine { dst: coroutine });
        self.with_handler(
            error,
            |this| this.function_body(function, scope, parameters, statements),
            |this| {
                this.runtime(error, Runtime::AsyncReject, &[coroutine.into(), error.into()]);
                this.code.emit(op::Return { src: error });
            },
        );
    }

    fn reserve_prologue_registers(&mut self, function: &Function, scope: ScopeId) {
        let (mut has_arguments, mut has_new_target) = (false, is_constructor(function.form));
        for binding in self.tree.bindings(scope) {
            has_arguments |= binding.kind == BindingKind::Arguments;
            has_new_target |= binding.name == Name::NEW_TARGET;
        }
        let (arguments, new_target) =
            (has_arguments.then(|| self.code.allocate()), has_new_target.then(|| self.code.allocate()));
        let prologue = &mut self.code.function.prologue;
        (prologue.arguments, prologue.new_target) = (arguments, new_target);
        prologue.arguments_has_callee = has_arguments && function.flags.contains(FunctionFlags::SLOPPY_ARGUMENTS);
    }

    fn function_body(&mut self, function: &Function, scope: ScopeId, parameters: &[NodeId], statements: List) {
        use FunctionForm::*;
        let (form, has_outer_vars) = (function.form, self.has_outer_vars());
        let is_own = |binding: &Binding| match form {
            Script => binding.kind == BindingKind::Hidden,
            Module => !super::modules::outlives_body(binding),
            _ => !(has_outer_vars && binding.kind.is_var_like()),
        };
        let has_body_scope = matches!(self.tree[statements], [only]
            if matches!(self.tree[only].kind, Kind::Block { scope, .. } if self.tree[scope].kind == ScopeKind::Body));
        let nature = match self.tree[scope].has_eval_variables && !has_outer_vars {
            true if has_body_scope => Nature::ParameterEvalVariables,
            true => Nature::EvalVariables,
            false => Nature::Plain,
        };
        if is_constructor(form) {
            self.refuse_call();
        }
        if form == DerivedConstructor {
            self.function.epilogue = Some((self.code.label(), self.code.allocate()));
            self.code.emit(op::LoadHole { dst: Reg::THIS });
        }
        self.open_scope_with(scope, nature, is_own);
        self.place_parameters(parameters);
        self.create_scope();
        self.receive_implicit_variables(function, parameters);
        if form == BaseConstructor {
            self.initialize_fields(Reg::THIS);
        }
        for (index, &parameter) in (0..).zip(parameters) {
            self.bind_parameter(parameter, Reg::FIRST_PARAMETER.plus(index));
        }
        if has_outer_vars {
            self.declare_outer_variables(scope);
        }
        self.hoist_functions(scope, is_own);
        if self.function.is_generator {
            self.start_generator();
        }
        if matches!(form, Script | IndirectEval | DirectEval) {
            let completion = self.code.allocate();
            self.code.dedicate(completion, Name::VALUE);
            self.function.completion = Some(completion);
            self.reset_completion();
        }
        match form {
            Initializer => self.initialize_members(&self.tree[statements]),
            _ => self.statements(scope, statements, true),
        }
        self.end_function();
        self.close_scope();
    }

    /// A parameter that is a plain name, and that no closure captures, stays in the register in which it arrives.
    fn place_parameters(&mut self, parameters: &[NodeId]) {
        for (index, &parameter) in (0..parameters.len() as u16).zip(parameters).rev() {
            let target = match self.tree[parameter].kind {
                Kind::Assign { target, .. } | Kind::Spread(target) => target,
                _ => parameter,
            };
            if let Kind::Identifier(name) = self.tree[target].kind
                && let Some(variable) = self.declared(name).filter(|variable| variable.place == Place::Unplaced)
            {
                variable.place = Place::Register(Reg::FIRST_PARAMETER.plus(index));
            }
        }
        let first = self.scopes[self.function.first_scope].first_variable;
        for variable in &mut self.variables[first..] {
            if variable.kind == BindingKind::Parameter && variable.place == Place::Unplaced {
                variable.place = Place::Register(self.code.allocate());
            }
        }
    }

    fn bind_parameter(&mut self, parameter: NodeId, src: Reg) {
        // Of parameters with one name, the last has the register.
        if let Kind::Identifier(name) = self.tree[parameter].kind
            && matches!(self.find(name).place, Place::Register(own) if own != src)
        {
            return;
        }
        self.bind_element(parameter, src, Binds::New);
    }

    /// Gives `this`, `arguments`, `new.target` and the function's own name their values.
    fn receive_implicit_variables(&mut self, function: &Function, parameters: &[NodeId]) {
        let prologue = self.code.function.prologue;
        for index in self.scopes[self.function.first_scope].first_variable..self.variables.len() {
            let variable = self.variables[index];
            let src = match (variable.kind, variable.name) {
                (BindingKind::Hidden, Name::THIS) => Some(Reg::THIS),
                (BindingKind::Hidden, Name::NEW_TARGET) => prologue.new_target,
                (BindingKind::Hidden, Name::CALLEE) | (BindingKind::FunctionName, _) => Some(Reg::CALLEE),
                (BindingKind::Arguments, _) => prologue.arguments,
                _ => None,
            };
            let Some(src) = src else { continue };
            if src == Reg::THIS && !self.is_strict() && !self.has_outer_vars() {
                self.code.emit(op::CoerceThis {});
            }
            if variable.kind == BindingKind::Arguments && function.flags.contains(FunctionFlags::MAPS_ARGUMENTS) {
                self.map_arguments(src, parameters);
            }
            if variable.place == Place::Unplaced {
                self.variables[index].place = Place::Register(src);
                self.code.dedicate(src, variable.name);
                self.note_filled(src);
            } else {
                self.store_place(variable, src);
            }
        }
    }

    fn map_arguments(&mut self, arguments: Reg, parameters: &[NodeId]) {
        let mut seen = rustc_hash::FxHashSet::default();
        let slot_of = |&parameter: &NodeId| match self.tree[parameter].kind {
            Kind::Identifier(name) if seen.insert(name) => match self.find(name).place {
                Place::Slot(slot) => Some(Constant::Int(slot as i32)),
                _ => None,
            },
            _ => None,
        };
        let mut slots: Vec<_> = parameters.iter().rev().map(slot_of).collect();
        slots.reverse();
        let slots = Argument::Constant(self.code.constant(Constant::List(slots)));
        self.runtime(arguments, Runtime::MapArguments, &[arguments.into(), self.scope_register().into(), slots]);
    }

    /// A `var` of a body that has its own scope starts with the value of the parameter of its name.
    pub(super) fn copy_parameters_to_vars(&mut self, body: ScopeId) {
        for binding in self.tree.bindings(body).filter(|binding| binding.kind == BindingKind::Var) {
            let parameter = self.find_in_scope(binding.name, self.function.first_scope);
            if let Some(parameter) = parameter.filter(|parameter| parameter.kind.is_var_like()) {
                let (top, src) = (self.code.top(), self.variable_value(parameter, 0));
                self.initialize(binding.name, src);
                self.code.release(top);
            }
        }
    }

    fn refuse_call(&mut self) {
        let Some(src) = self.code.function.prologue.new_target else { return };
        let is_constructed = self.code.label();
        self.code.branch(is_constructed, |target| op::JumpIfUndefined { src, expect: false, target });
        self.throw_new(Runtime::NewClassCallError, &[Reg::CALLEE.into()]);
        self.code.bind(is_constructed);
    }

    fn default_constructor(&mut self, start: u32) {
        self.code.function.prologue.new_target = Some(self.code.allocate());
        if self.function.form == FunctionForm::BaseConstructor {
            self.refuse_call();
            self.initialize_fields(Reg::THIS);
            return self.code.emit(op::ReturnUndefined {});
        }
        self.code.function.prologue.rest = Some(self.code.allocate());
        self.refuse_call();
        let result = self.code.allocate();
        self.super_call(NodeId::NONE, None, start, result);
        self.code.emit(op::Return { src: result });
    }

    /// Returns from outside all guards.
    pub(super) fn return_from_function(&mut self, src: Reg) {
        if self.function.epilogue.is_none() {
            self.stop_at_return(Some(src));
        }
        if let Some((epilogue, result)) = self.function.epilogue {
            self.code.copy(result, src);
            self.code.jump(epilogue);
        } else if self.function.is_async && !self.function.is_generator {
            let promise = self.code.allocate();
            self.runtime(promise, Runtime::AsyncResolve, &[self.function.coroutine.into(), src.into()]);
            self.code.emit(op::Return { src: promise });
            self.code.release(promise);
        } else {
            self.code.emit(op::Return { src });
        }
    }

    pub(super) fn return_undefined(&mut self) {
        let top = self.code.top();
        if self.function.epilogue.is_some() && self.find(Name::THIS).readiness == Readiness::Ready {
            let src = self.unchecked_this();
            self.stop_at_return(Some(src));
            self.code.emit(op::Return { src });
        } else if self.function.epilogue.is_some() || (self.function.is_async && !self.function.is_generator) {
            let src = self.temporary(NodeId::NONE);
            self.return_from_function(src);
        } else {
            self.stop_at_return(None);
            self.code.emit(op::ReturnUndefined {});
        }
        self.code.release(top);
    }

    #[inline(always)]
    fn stop_at_return(&mut self, result: Option<Reg>) {
        self.stop(StopKind::Return(result), self.function.return_position);
    }

    fn end_function(&mut self) {
        match self.function.completion {
            Some(src) => self.return_from_function(src),
            None => self.return_undefined(),
        }
        // A derived constructor's result is checked here, where none of its own handlers can catch the error.
        let Some((epilogue, src)) = self.function.epilogue else { return };
        let (is_object, is_invalid) = (self.code.label(), self.code.label());
        self.code.bind(epilogue);
        self.code.branch(is_object, |target| op::JumpIfObject { src, expect: true, target });
        self.code.branch(is_invalid, |target| op::JumpIfUndefined { src, expect: false, target });
        let this = self.unchecked_this();
        self.code.branch(is_invalid, |target| op::JumpIfHole { src: this, expect: true, target });
        self.code.copy(src, this);
        self.code.bind(is_object);
        self.stop_at_return(Some(src));
        self.code.emit(op::Return { src });
        self.code.bind(is_invalid);
        self.throw_new(Runtime::NewConstructorResultError, &[src.into()]);
    }
}
