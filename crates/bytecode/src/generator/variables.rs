//! Finds variables, and reads and writes them.

use super::{Argument, Generator, SITE};
use crate::description::Nature;
use crate::{Reg, Runtime, op};
use glowplug_syntax::{BindingKind, Name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Register(Reg),
    Slot(u32),
    /// The slot holds a scope whose only slot holds the value.
    Cell(u32),
    Global,
    /// Waits for the prologue to give it the register in which it arrives.
    Unplaced,
}

/// Whether a variable is initialized at the code being compiled. Within its own function that is nearly always known,
/// since declarations are compiled in the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Readiness {
    Ready,
    Dead,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub name: Name,
    pub kind: BindingKind,
    pub place: Place,
    pub readiness: Readiness,
    pub ready_at: u32,
    pub is_reassigned: bool,
    /// Its index in `Generator::scopes`.
    pub scope: u32,
    /// What `NameState::variable` was before it.
    pub shadowed: u32,
}

impl Variable {
    pub fn new(name: Name, kind: BindingKind, place: Place) -> Variable {
        Variable {
            name,
            kind,
            place,
            readiness: Readiness::Ready,
            ready_at: 0,
            is_reassigned: false,
            scope: 0,
            shadowed: 0,
        }
    }

    /// A later slot of a private method or accessor.
    pub fn part(self, number: u32) -> Variable {
        match self.place {
            Place::Slot(slot) => Variable { place: Place::Slot(slot + number), ..self },
            _ => self,
        }
    }

    fn has_fixed_slot(self) -> bool {
        !self.is_reassigned || matches!(self.place, Place::Cell(_))
    }

    /// Its register, if assigning to it is no more than writing that.
    pub fn writable_register(self) -> Option<Reg> {
        let is_mutable = !self.kind.is_constant() && self.kind != BindingKind::FunctionName;
        match self.place {
            Place::Register(register) if is_mutable && self.readiness == Readiness::Ready => Some(register),
            _ => None,
        }
    }
}

impl Generator<'_> {
    /// The variable that a name means, unless `with` or `eval` comes between.
    #[inline]
    pub(super) fn find(&self, name: Name) -> Variable {
        let Some(index) = self.names[name.0 as usize].variable.checked_sub(1) else { return self.find_outside(name) };
        let mut variable = self.variables[index as usize];
        if variable.readiness == Readiness::Dead && (variable.scope as usize) < self.function.first_scope {
            variable.readiness = Readiness::Unknown;
        }
        variable
    }

    fn find_outside(&self, name: Name) -> Variable {
        let mut position = self.origin.position;
        for (index, scope) in self.scopes[..self.described_count].iter().enumerate().rev() {
            let Some(description) = scope.described else { continue };
            if let Some(entry) = description.find(&self.tree.names, name) {
                let place = if entry.is_cell { Place::Cell(entry.slot) } else { Place::Slot(entry.slot) };
                let readiness = if position >= entry.ready_at { Readiness::Ready } else { Readiness::Unknown };
                return Variable {
                    readiness,
                    is_reassigned: entry.is_reassigned,
                    scope: index as u32,
                    ..Variable::new(name, entry.kind, place)
                };
            }
            position = description.header().position_outside.unwrap_or(position);
        }
        Variable::new(name, BindingKind::Var, Place::Global)
    }

    /// The variable of this name in one of the open scopes.
    pub(super) fn find_in_scope(&self, name: Name, scope: usize) -> Option<Variable> {
        if let Some(description) = self.scopes[scope].described {
            let entry = description.find(&self.tree.names, name)?;
            return Some(Variable {
                scope: scope as u32,
                is_reassigned: entry.is_reassigned,
                ..Variable::new(name, entry.kind, Place::Slot(entry.slot))
            });
        }
        let variable = |number: u32| number.checked_sub(1).map(|index| self.variables[index as usize]);
        std::iter::successors(variable(self.names[name.0 as usize].variable), |inner| variable(inner.shadowed))
            .find(|variable| variable.scope as usize == scope)
    }

    /// The variable as the generator tracks it, if a scope of this tree declares it.
    pub(super) fn declared(&mut self, name: Name) -> Option<&mut Variable> {
        let index = self.names[name.0 as usize].variable.checked_sub(1)?;
        Some(&mut self.variables[index as usize])
    }

    /// The scopes whose objects may have the name before `variable` does, innermost first.
    fn objects_before(&self, variable: Variable) -> impl Iterator<Item = usize> {
        // A function's own name lies outside the variables that `eval` adds to it.
        let first = match variable.place {
            Place::Global => 0,
            _ => variable.scope as usize + usize::from(variable.kind != BindingKind::FunctionName),
        };
        (first..self.scopes.len())
            .rev()
            .filter(|&index| !matches!(self.scopes[index].nature, Nature::Plain | Nature::CallSite))
    }

    #[inline]
    pub(super) fn is_dynamic(&self, variable: Variable) -> bool {
        self.dynamic_count != 0 && self.objects_before(variable).next().is_some()
    }

    /// The first slot of a scope that has an object.
    pub(super) fn object_of_scope(&self, scope: usize) -> Variable {
        Variable { scope: scope as u32, ..Variable::new(Name::VARIABLES, BindingKind::Hidden, Place::Slot(0)) }
    }

    /// Gives a register with the object that has the name, or `undefined` if it means `variable` after all. `this`
    /// gets the receiver for a call.
    pub(super) fn find_object(&mut self, variable: Variable, this: Option<Reg>) -> Reg {
        let (object, name, found) = (self.code.allocate(), self.code.allocate(), self.code.label());
        let string = self.string(variable.name);
        self.code.emit(op::LoadString { dst: name, string });
        for scope in self.objects_before(variable).collect::<Vec<usize>>() {
            let next = self.code.label();
            self.load_place(object, self.object_of_scope(scope));
            if self.scopes[scope].nature == Nature::With {
                self.runtime(object, Runtime::FindInWith, &[object.into(), name.into()]);
                this.inspect(|&this| self.code.copy(this, object));
            } else {
                this.inspect(|&dst| self.code.emit(op::LoadUndefined { dst }));
                self.code.branch(next, |target| op::JumpIfUndefined { src: object, expect: true, target });
                self.runtime(object, Runtime::FindVariable, &[object.into(), name.into()]);
            }
            self.code.branch(found, |target| op::JumpIfUndefined { src: object, expect: false, target });
            self.code.bind(next);
        }
        self.code.bind(found);
        object
    }

    /// Runs `in_object` if `find_object` found one, and otherwise `in_variable`. The former gets the object and name.
    pub(super) fn with_found(
        &mut self,
        object: Reg,
        in_object: impl FnOnce(&mut Self, Argument, Argument),
        in_variable: impl FnOnce(&mut Self),
    ) {
        let (missing, end) = (self.code.label(), self.code.label());
        self.code.branch(missing, |target| op::JumpIfUndefined { src: object, expect: true, target });
        in_object(self, object.into(), object.plus(1).into());
        self.code.jump(end);
        self.code.bind(missing);
        in_variable(self);
        self.code.bind(end);
    }

    /// The register of the variable's scope, or how far out it is.
    #[inline]
    fn scope_of(&mut self, variable: Variable) -> Result<Reg, u16> {
        let scope = &self.scopes[variable.scope as usize];
        match scope.register {
            Some(register) if variable.scope as usize >= self.function.first_scope => Ok(register),
            _ => Err(u16::try_from(self.function.outer_depth - scope.depth).unwrap_or_else(|_| {
                self.give_up(0);
                0
            })),
        }
    }

    fn load_slot(&mut self, dst: Reg, variable: Variable, slot: u32) {
        match self.scope_of(variable) {
            Ok(scope) => self.code.emit(op::LoadSlot { dst, scope, slot }),
            Err(depth) => self.code.emit(op::LoadOuter { dst, depth, slot, fixed: variable.has_fixed_slot() }),
        }
    }

    /// Reads a variable with no check for its dead zone.
    pub(super) fn load_place(&mut self, dst: Reg, variable: Variable) {
        match variable.place {
            Place::Register(src) => self.code.copy(dst, src),
            Place::Slot(slot) => self.load_slot(dst, variable, slot),
            Place::Cell(slot) => {
                self.load_slot(dst, variable, slot);
                self.code.emit(op::LoadSlot { dst, scope: dst, slot: 0 });
            }
            Place::Global | Place::Unplaced => self.load_global(dst, variable.name, false),
        }
    }

    pub(super) fn load_global(&mut self, dst: Reg, name: Name, in_typeof: bool) {
        let name = self.string(name);
        self.code.emit(op::LoadGlobal { dst, name, site: SITE, in_typeof });
    }

    pub(super) fn store_place(&mut self, variable: Variable, src: Reg) {
        match variable.place {
            Place::Register(dst) => self.code.copy(dst, src),
            Place::Slot(slot) => match self.scope_of(variable) {
                Ok(scope) => self.code.emit(op::StoreSlot { scope, slot, src }),
                Err(depth) => self.code.emit(op::StoreOuter { depth, slot, src }),
            },
            Place::Cell(slot) => {
                let scope = self.code.allocate();
                self.load_slot(scope, variable, slot);
                self.code.emit(op::StoreSlot { scope, slot: 0, src });
                self.code.release(scope);
            }
            Place::Global | Place::Unplaced => {
                let (name, strict) = (self.string(variable.name), self.is_strict());
                self.code.emit(op::StoreGlobal { src, name, site: SITE, strict });
            }
        }
    }

    /// Reads a variable that may be in its dead zone, using `scratch` unless it has a register of its own.
    fn load_checked(&mut self, scratch: Reg, variable: Variable, position: u32) -> Reg {
        let mut src = scratch;
        match variable.place {
            _ if variable.readiness == Readiness::Dead => self.code.emit(op::LoadHole { dst: scratch }),
            Place::Register(register) => src = register,
            _ => self.load_place(scratch, variable),
        }
        let name = self.string(variable.name);
        self.code.at(position);
        self.code.emit(op::CheckInitialized { src, name });
        src
    }

    pub(super) fn load_variable(&mut self, dst: Reg, variable: Variable, position: u32) {
        if variable.readiness == Readiness::Ready {
            if variable.place == Place::Global {
                self.code.at(position);
            }
            return self.load_place(dst, variable);
        }
        if let Place::Slot(slot) = variable.place
            && let Err(depth) = self.scope_of(variable)
        {
            let name = self.string(variable.name);
            self.code.at(position);
            return self.code.emit(op::LoadOuterChecked { dst, depth, slot, name, fixed: variable.has_fixed_slot() });
        }
        let (top, scratch) = (self.code.top(), self.code.scratch(dst));
        let src = self.load_checked(scratch, variable, position);
        self.code.copy(dst, src);
        self.code.release(top);
    }

    /// A register with the variable's value: its own, if it has one.
    #[inline]
    pub(super) fn variable_value(&mut self, variable: Variable, position: u32) -> Reg {
        match (variable.place, variable.readiness) {
            (Place::Register(register), Readiness::Ready) => register,
            (Place::Register(register), Readiness::Unknown) => self.load_checked(register, variable, position),
            _ => {
                let dst = self.code.allocate();
                self.load_variable(dst, variable, position);
                dst
            }
        }
    }

    pub(super) fn store_variable(&mut self, variable: Variable, src: Reg, position: u32) {
        if variable.readiness != Readiness::Ready && variable.kind != BindingKind::Import {
            let top = self.code.top();
            self.variable_value(variable, position);
            self.code.release(top);
        }
        if variable.kind.is_constant() || (variable.kind == BindingKind::FunctionName && self.is_strict()) {
            self.code.at(position);
            self.throw_message(Runtime::NewTypeError, "Assignment to constant variable.");
        } else if variable.kind != BindingKind::FunctionName {
            if variable.place == Place::Global {
                self.code.at(position);
            }
            self.store_place(variable, src);
        }
    }

    /// Where to put the first value of a variable: its own register, or a new one.
    pub(super) fn register_to_initialize(&mut self, name: Name) -> Reg {
        match self.declared(name).map(|variable| variable.place) {
            Some(Place::Register(register)) => register,
            _ => self.code.allocate(),
        }
    }

    /// Ends a variable's dead zone. A name that no scope declares is a script's own.
    pub(super) fn initialize(&mut self, name: Name, src: Reg) {
        let Some(variable) = self.declared(name) else {
            let name = self.name_argument(name);
            return self.runtime_effect(Runtime::InitializeGlobal, &[name, src.into()]);
        };
        variable.readiness = Readiness::Ready;
        let variable = *variable;
        self.store_place(variable, src);
        if let Place::Register(register) = variable.place {
            self.code.dedicate(register, name);
            self.note_filled(register);
        }
    }
}
