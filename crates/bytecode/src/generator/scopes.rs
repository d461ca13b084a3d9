//! Opens and closes scopes: gives variables their registers and slots, and describes scopes for later compilations.

use super::Generator;
use super::closures::Naming;
use super::variables::{Place, Readiness, Variable};
use crate::description::{self, Description, Entry, Header, Nature};
use crate::{Reg, ScopeDescription, op};
use glowplug_syntax::{Binding, BindingFlags, BindingKind, FunctionForm, Name, ScopeId, ScopeKind, Surroundings};

/// Later variables go to the scope, which keeps frames small and leaves registers for temporaries.
const MAX_VARIABLE_REGISTER: Reg = Reg(2048);

#[derive(Clone, Copy)]
pub(super) struct OpenScope<'a> {
    pub nature: Nature,
    /// `var` declarations end up here.
    pub has_vars: bool,
    /// Holds the scope, if it exists at run time and belongs to a function of this tree.
    pub register: Option<Reg>,
    /// How many scopes exist at run time, from the outermost up to this one.
    pub depth: u32,
    /// Of a scope around the tree.
    pub described: Option<Description<'a>>,
    size: u32,
    defined: u32,
    pub first_variable: usize,
    first_register: Reg,
    /// The size of the code when it opened.
    pub opened_at: u32,
    /// Its index among its function's descriptions, once something has needed one.
    description: Option<u32>,
}

/// The scope through which methods find the object that `super` starts from, and a constructor its fields. It is open
/// only while their closures are made, since a computed key has the `super` of the code around it.
#[derive(Clone, Copy)]
pub(super) struct HomeScope {
    pub register: Reg,
    description: Option<u32>,
}

impl HomeScope {
    pub const HOME_SLOT: u32 = 0;
    pub const FIELDS_SLOT: u32 = 1;
}

fn slot_count(kind: BindingKind) -> u32 {
    match kind {
        BindingKind::PrivateMethod | BindingKind::PrivateGetter => 2,
        BindingKind::PrivateSetter | BindingKind::PrivateAccessors => 3,
        _ => 1,
    }
}

impl<'a> Generator<'a> {
    pub(super) fn depth(&self) -> u32 {
        self.scopes.last().map_or(0, |scope| scope.depth)
    }

    fn push_scope(&mut self, nature: Nature, has_vars: bool) {
        self.dynamic_count += u32::from(!matches!(nature, Nature::Plain | Nature::CallSite));
        self.scopes.push(OpenScope {
            nature,
            has_vars,
            register: None,
            depth: self.depth(),
            described: None,
            size: 0,
            defined: 0,
            first_variable: self.variables.len(),
            first_register: self.code.top(),
            opened_at: self.code.size(),
            description: None,
        });
    }

    fn innermost_scope(&mut self) -> &mut OpenScope<'a> {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    pub(super) fn open_described_scope(&mut self, bytes: &'a [u8]) {
        let description = Description::new(bytes);
        let nature = description.header().nature;
        self.push_scope(nature, matches!(nature, Nature::EvalVariables | Nature::ParameterEvalVariables));
        let scope = self.innermost_scope();
        scope.described = Some(description);
        scope.depth += u32::from(nature != Nature::CallSite);
    }

    fn declare(&mut self, variable: Variable) {
        let innermost = &mut self.names[variable.name.0 as usize].variable;
        let shadowed = std::mem::replace(innermost, self.variables.len() as u32 + 1);
        self.variables.push(Variable { scope: self.scopes.len() as u32 - 1, shadowed, ..variable });
    }

    /// Opens a scope, creates it and makes its functions. Says whether there is a scope to close.
    #[inline]
    pub(super) fn enter_scope(&mut self, id: ScopeId) -> bool {
        let is_needed = self.tree.bindings(id).next().is_some() || self.tree[id].has_eval_variables;
        if is_needed {
            self.open_scope(id);
            self.create_scope();
            self.hoist_functions(id, |_| true);
        }
        is_needed
    }

    /// Declares a scope's variables, without creating it at run time.
    pub(super) fn open_scope(&mut self, id: ScopeId) {
        let nature = match self.tree[id] {
            scope if scope.kind == ScopeKind::With => Nature::With,
            scope if scope.has_eval_variables => Nature::EvalVariables,
            _ => Nature::Plain,
        };
        self.open_scope_with(id, nature, |_| true);
    }

    /// Declares some of a scope's variables. Those that arrive in registers are left for the prologue to place.
    pub(super) fn open_scope_with(&mut self, id: ScopeId, nature: Nature, includes: impl Fn(&Binding) -> bool) {
        let (tree, first) = (self.tree, self.variables.len());
        let kind = tree[id].kind;
        self.push_scope(nature, matches!(kind, ScopeKind::Function | ScopeKind::Body));
        for binding in tree.bindings(id).filter(|binding| includes(binding)) {
            let place = if binding.flags.contains(BindingFlags::CAPTURED) { Place::Slot(0) } else { Place::Unplaced };
            let readiness = match binding.ready_at {
                0 => Readiness::Ready,
                _ if kind == ScopeKind::Switch || binding.kind == BindingKind::Hidden => Readiness::Unknown,
                _ => Readiness::Dead,
            };
            self.declare(Variable {
                readiness,
                ready_at: binding.ready_at,
                is_reassigned: binding.flags.contains(BindingFlags::REASSIGNED),
                ..Variable::new(binding.name, binding.kind, place)
            });
        }
        let first_var = self.code.top();
        self.give_registers(first, |kind| kind == BindingKind::Var);
        match self.code.top().0 - first_var.0 {
            0 => {}
            1 => self.code.emit(op::LoadUndefined { dst: first_var }),
            count => self.code.emit(op::Clear { first: first_var, count }),
        }
        use BindingKind::{Arguments, FunctionName, Hidden, Parameter};
        self.give_registers(first, |kind| !matches!(kind, Parameter | Arguments | FunctionName | Hidden));
        self.give_slots(first, u32::from(matches!(nature, Nature::EvalVariables | Nature::ParameterEvalVariables)));
    }

    fn give_registers(&mut self, first: usize, wants: impl Fn(BindingKind) -> bool) {
        for index in first..self.variables.len() {
            let variable = &mut self.variables[index];
            if variable.place != Place::Unplaced || !wants(variable.kind) {
                continue;
            }
            if self.code.top() >= MAX_VARIABLE_REGISTER {
                variable.place = Place::Slot(0);
                continue;
            }
            let register = self.code.allocate();
            variable.place = Place::Register(register);
            if variable.readiness != Readiness::Dead {
                self.code.dedicate(register, variable.name);
            }
            if variable.readiness == Readiness::Unknown {
                self.code.emit(op::LoadHole { dst: register });
                self.note_filled(register);
            }
        }
    }

    /// Numbers the slots from `reserved`, those with no dead zone first.
    fn give_slots(&mut self, first: usize, reserved: u32) {
        let (mut size, mut defined) = (reserved, reserved);
        for has_dead_zone in [false, true] {
            defined = size;
            for variable in &mut self.variables[first..] {
                if matches!(variable.place, Place::Slot(_)) && (variable.ready_at != 0) == has_dead_zone {
                    variable.place = Place::Slot(size);
                    size += slot_count(variable.kind);
                }
            }
        }
        if size > 0 {
            let register = self.code.allocate();
            let scope = self.innermost_scope();
            (scope.register, scope.size, scope.defined) = (Some(register), size, defined);
            scope.depth += 1;
        }
    }

    /// Declares the part of a module's scope that outlives its body, giving the exported variables in order.
    pub(super) fn open_module_scope(&mut self, id: ScopeId, includes: impl Fn(&Binding) -> bool) -> Vec<Name> {
        let tree = self.tree;
        self.push_scope(Nature::Plain, true);
        let imports = tree.bindings(id).filter(|binding| binding.kind == BindingKind::Import);
        let exports = tree.bindings(id).filter(|binding| binding.flags.contains(BindingFlags::EXPORTED));
        let mut slot = 1;
        for binding in imports.chain(exports.clone()) {
            self.declare_module_variable(binding, Place::Cell(slot));
            slot += 1;
        }
        let first = self.variables.len();
        for binding in tree.bindings(id).filter(|binding| includes(binding)) {
            if binding.kind != BindingKind::Import && !binding.flags.contains(BindingFlags::EXPORTED) {
                self.declare_module_variable(binding, Place::Slot(0));
            }
        }
        self.give_slots(first, slot);
        self.declare(Variable::new(Name::MODULE, BindingKind::Hidden, Place::Slot(0)));
        exports.map(|binding| binding.name).collect()
    }

    fn declare_module_variable(&mut self, binding: &Binding, place: Place) {
        let readiness = if binding.ready_at == 0 { Readiness::Ready } else { Readiness::Unknown };
        self.declare(Variable {
            readiness,
            ready_at: binding.ready_at,
            is_reassigned: binding.flags.contains(BindingFlags::REASSIGNED),
            ..Variable::new(binding.name, binding.kind, place)
        });
    }

    /// The innermost scope, as an operand.
    pub(super) fn scope_register(&self) -> Reg {
        self.scope_register_below(self.scopes.len())
    }

    fn scope_register_below(&self, end: usize) -> Reg {
        self.scopes[self.function.first_scope..end].iter().rev().find_map(|scope| scope.register).unwrap_or(Reg::CALLEE)
    }

    /// Creates the innermost scope at run time, if it needs to exist.
    pub(super) fn create_scope(&mut self) {
        if let OpenScope { register: Some(dst), size, defined, .. } = *self.innermost_scope() {
            let parent = self.scope_register_below(self.scopes.len() - 1);
            self.code.emit(op::CreateScope { dst, parent, size, defined });
            self.note_filled(dst);
        }
    }

    /// Gives the next turn of a loop its own copy of the innermost scope.
    pub(super) fn clone_scope(&mut self) {
        if let Some(scope) = self.innermost_scope().register {
            self.code.emit(op::CloneScope { scope });
        }
    }

    pub(super) fn hoist_functions(&mut self, id: ScopeId, includes: impl Fn(&Binding) -> bool) {
        let tree = self.tree;
        for binding in tree.bindings(id).filter(|binding| includes(binding)) {
            let Some(function) = binding.function else { continue };
            if !binding.flags.contains(BindingFlags::USED) {
                if self.counts() {
                    let template = self.template_of(function, Naming::Static(binding.name), Some(tree[id].start));
                    self.function.unused_functions.push(template);
                }
                continue;
            }
            let top = self.code.top();
            let dst = self.register_to_initialize(binding.name);
            self.closure_at(dst, function, Naming::Static(binding.name), tree[id].start);
            self.initialize(binding.name, dst);
            self.code.release(top);
        }
    }

    pub(super) fn close_scope(&mut self) {
        if self.maps {
            self.map_scope();
        }
        let Some(scope) = self.scopes.pop() else { return };
        self.dynamic_count -= u32::from(!matches!(scope.nature, Nature::Plain | Nature::CallSite));
        for variable in self.variables.drain(scope.first_variable..).rev() {
            self.names[variable.name.0 as usize].variable = variable.shadowed;
        }
        self.code.release(scope.first_register);
    }

    /// Control can reach the next `case` without passing the declarations so far. Forgets those of the variables from
    /// `first` on, and gives the first variable whose declaration is yet to come.
    pub(super) fn forget_initializations(&mut self, mut first: usize) -> usize {
        while let Some(variable) = self.variables.get_mut(first)
            && variable.readiness == Readiness::Ready
        {
            if variable.ready_at != 0 {
                variable.readiness = Readiness::Unknown;
            }
            first += 1;
        }
        first
    }

    pub(super) fn create_home_scope(&mut self) -> HomeScope {
        let (parent, register) = (self.scope_register(), self.code.allocate());
        self.code.emit(op::CreateScope { dst: register, parent, size: 2, defined: 2 });
        HomeScope { register, description: None }
    }

    pub(super) fn in_home_scope(&mut self, home: Option<&mut HomeScope>, make_closure: impl FnOnce(&mut Self)) {
        let Some(home) = home else { return make_closure(self) };
        self.push_scope(Nature::Plain, false);
        self.declare(Variable::new(Name::HOME, BindingKind::Hidden, Place::Slot(HomeScope::HOME_SLOT)));
        self.declare(Variable::new(Name::FIELDS, BindingKind::Hidden, Place::Slot(HomeScope::FIELDS_SLOT)));
        let scope = self.innermost_scope();
        (scope.register, scope.description) = (Some(home.register), home.description);
        scope.depth += 1;
        make_closure(self);
        home.description = self.innermost_scope().description;
        self.close_scope();
    }

    /// Describes this function's open scopes, giving the innermost's index.
    pub(super) fn describe_scopes(&mut self) -> Option<u32> {
        let mut parent = None;
        for index in self.function.first_scope..self.scopes.len() {
            let scope = self.scopes[index];
            if scope.register.is_some() {
                parent = scope.description.or_else(|| Some(self.describe_scope(index, parent)));
                self.scopes[index].description = parent;
            }
        }
        parent
    }

    fn describe_scope(&mut self, index: usize, parent: Option<u32>) -> u32 {
        let scope = self.scopes[index];
        let end = self.scopes.get(index + 1).map_or(self.variables.len(), |next| next.first_variable);
        let entries = self.variables[scope.first_variable..end].iter().filter_map(|variable| {
            let (Place::Slot(slot) | Place::Cell(slot)) = variable.place else { return None };
            let is_cell = matches!(variable.place, Place::Cell(_));
            Some((
                variable.name,
                Entry {
                    slot,
                    ready_at: variable.ready_at,
                    kind: variable.kind,
                    is_cell,
                    is_reassigned: variable.is_reassigned,
                },
            ))
        });
        let position_outside = self.function.position.filter(|_| parent.is_none());
        let header = Header { nature: scope.nature, surroundings: Surroundings::empty(), position_outside };
        let bytes = description::describe(header, &self.tree.names, entries);
        self.add_description(parent, bytes)
    }

    /// Describes the place of a direct `eval`.
    pub(super) fn describe_call_site(&mut self, position: u32) -> u32 {
        let parent = self.describe_scopes();
        let position_outside = Some(self.position_in(parent, position));
        let header = Header { nature: Nature::CallSite, surroundings: self.function.surroundings, position_outside };
        self.add_description(parent, description::describe(header, &self.tree.names, std::iter::empty()))
    }

    fn add_description(&mut self, parent: Option<u32>, bytes: Box<[u8]>) -> u32 {
        self.code.function.scopes.push(ScopeDescription { parent, bytes });
        self.code.function.scopes.len() as u32 - 1
    }

    /// Where the innermost described scope sees code at `position`. `own` is that scope, if it is this function's.
    pub(super) fn position_in(&self, own: Option<u32>, position: u32) -> u32 {
        self.function.position.filter(|_| own.is_none()).unwrap_or(position)
    }

    /// Whether the `var`s at the top of this code belong to the global object or to the function around an `eval`.
    pub(super) fn has_outer_vars(&self) -> bool {
        match self.function.form {
            FunctionForm::Script => true,
            FunctionForm::DirectEval | FunctionForm::IndirectEval => !self.is_strict(),
            _ => false,
        }
    }
}
