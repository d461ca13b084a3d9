//! The frames of a paused program, and their variables.

use super::Debugger;
use crate::Vm;
use crate::code::{Code, ScopeInfo};
use crate::execution::{Frame, Scope};
use crate::memory::{Cell, Kind};
use crate::object::Function;
use crate::value::{Value, tag};
use glowplug_bytecode::{
    FunctionKind, MappedScope, MappedVariable, Reg, ScopeRole, StopKind, Storage, described_scope,
};

/// A frame that may have been in machine code when the debugger attached.
pub(super) struct EarlyFrame {
    frame: Frame,
    /// Only to tell the frame from a later one in its place.
    callee: Function,
    may_be_optimized: bool,
    /// It has since been seen in the interpreter.
    is_interpreted: bool,
}

impl EarlyFrame {
    pub(super) fn is(&self, frame: Frame) -> bool {
        self.frame == frame && self.callee == frame.callee()
    }
}

impl Debugger {
    pub(super) fn note_interpreted(&mut self, frame: Frame) {
        self.early_frames.iter_mut().filter(|early| early.is(frame)).for_each(|early| early.is_interpreted = true);
    }
}

/// Which of a frame's registers hold what the map says.
pub(super) struct Trust {
    /// `None` for all. Optimized code writes no register until it exits, and then only those that are read again.
    readable: Option<Vec<u16>>,
    /// Machine code from before the debugger came would not notice a change.
    is_writable: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Location {
    Register { frame: Frame, register: Reg, is_writable: bool },
    Slot(Scope, u32),
    Unavailable,
}

impl Location {
    /// `None` if the variable is unavailable, or not yet initialized.
    pub(super) fn read(self, vm: &Vm) -> Option<Value> {
        match self {
            Location::Register { frame, register, .. } => {
                Some(frame.get(register)).filter(|&value| is_sound(vm, value))
            }
            Location::Slot(scope, slot) => Some(scope.get(vm, slot)),
            Location::Unavailable => None,
        }
        .filter(|value| !value.is_hole() && value.tag() != tag::CELL)
    }

    /// Says whether it could.
    pub(super) fn write(self, vm: &mut Vm, value: Value) -> bool {
        match self {
            _ if self.read(vm).is_none() => return false,
            Location::Register { frame, register, is_writable: true } => {
                frame.set(register, value);
                let code = frame.callee().code(vm);
                code.watch(vm);
                vm.debugger.as_mut().map(|debugger| debugger.pinned.insert(code));
            }
            Location::Slot(scope, slot) => scope.set(vm, slot, value),
            _ => return false,
        }
        true
    }
}

/// Whether a word that may be stale is a value at all. A handler can be reached before a variable of its scope has got one.
fn is_sound(vm: &Vm, value: Value) -> bool {
    if !value.is_heap() {
        return value.is_number() || value.is_nullish() || value.as_bool().is_some();
    }
    let cell = value.payload();
    (vm.heap.is_immortal(cell) || vm.heap.cell_containing(cell) == Some(cell))
        && match (value.tag(), Scope(cell).kind(vm)) {
            (tag::OBJECT, kind) => kind.is_object(),
            (tag::STRING, Kind::String) | (tag::SYMBOL, Kind::Symbol) | (tag::BIGINT, Kind::BigInt) => true,
            (tag, kind) => tag == tag::CELL && kind == Kind::Scope,
        }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Block,
    Catch,
    With,
    Local,
    Closure,
    Module,
    /// The realm's `let`, `const` and `class` declarations.
    Script,
    Global,
}

/// A scope as a debugger shows it. It is valid until the frame or the function that it came from goes on or dies.
pub struct ScopeView {
    pub kind: ScopeKind,
    /// Of a `with` or the global scope, which has no other variables.
    pub object: Option<Value>,
    variables: Vec<(MappedVariable, Location)>,
}

impl ScopeView {
    /// A variable has no value if that is unavailable, or if it is not yet initialized.
    pub fn variables(&self, vm: &Vm) -> Vec<(String, Option<Value>)> {
        let shown = self.variables.iter().filter(|(variable, _)| variable.is_shown());
        shown.map(|(variable, location)| (variable.name.clone(), location.read(vm))).collect()
    }

    /// Says whether it could.
    pub fn set(&self, vm: &mut Vm, name: &str, value: Value) -> bool {
        let found = self.variables.iter().find(|(variable, _)| variable.is_shown() && variable.name == name);
        found.is_some_and(|(_, location)| {
            if let (ScopeKind::Script, Location::Slot(cell, _)) = (self.kind, location) {
                cell.let_global_vary(vm);
            }
            location.write(vm, value)
        })
    }

    fn new(vm: &Vm, kind: ScopeKind, variables: Vec<(MappedVariable, Location)>) -> ScopeView {
        let object = variables.first().filter(|_| kind == ScopeKind::With).and_then(|(_, location)| location.read(vm));
        ScopeView { kind, object, variables }
    }

    fn is_worth_showing(&self) -> bool {
        self.object.is_some()
            || self.kind == ScopeKind::Local
            || self.variables.iter().any(|(variable, _)| variable.is_shown())
    }
}

fn slot_of(vm: &Vm, scope: Option<Scope>, storage: Storage) -> Location {
    let within = |slot: u32| scope.filter(|scope| slot < scope.size(vm));
    let found = match storage {
        Storage::Slot(slot) => within(slot).map(|scope| (scope, slot)),
        Storage::Cell(slot) => within(slot).and_then(|scope| scope.get(vm, slot).as_cell()).map(|cell| (cell, 0)),
        Storage::Register { .. } => None,
    };
    found.map_or(Location::Unavailable, |(scope, slot)| Location::Slot(scope, slot))
}

impl Function {
    /// Those that it closes over, innermost first, whether or not they are worth showing.
    fn outer_scopes(self, vm: &Vm) -> Vec<ScopeView> {
        let (code, mut next) = (self.code(vm), self.scope(vm));
        let descriptions = ScopeInfo::chain(vm, code.scopes(vm)).into_iter().filter_map(described_scope);
        let mut views = Vec::new();
        for (role, variables) in descriptions {
            let scope = next;
            next = scope.and_then(|scope| scope.parent(vm));
            let kind = match role {
                ScopeRole::With => ScopeKind::With,
                ScopeRole::Module => ScopeKind::Module,
                _ => ScopeKind::Closure,
            };
            let locate = |variable: MappedVariable| (slot_of(vm, scope, variable.storage), variable);
            views.push(ScopeView::new(vm, kind, variables.into_iter().map(locate).map(|(at, it)| (it, at)).collect()));
        }
        let realm = code.realm(vm);
        let lexical = |(name, cell): (Value, Value)| {
            Some((MappedVariable::global(name.as_string()?.to_rust(vm)), Location::Slot(cell.as_cell()?, 0)))
        };
        views.push(ScopeView::new(vm, ScopeKind::Script, realm.lexicals(vm).entries(vm).filter_map(lexical).collect()));
        views.push(ScopeView { kind: ScopeKind::Global, object: Some(realm.global(vm).into()), variables: Vec::new() });
        views
    }

    /// What the slots of the scopes around it are called, up to the first scope that is not `is_wanted`.
    pub(crate) fn variable_names(self, vm: &Vm, mut is_wanted: impl FnMut(Scope) -> bool) -> Vec<(Scope, u32, String)> {
        let scopes = std::iter::successors(self.scope(vm), |scope| scope.parent(vm));
        let descriptions = ScopeInfo::chain(vm, self.code(vm).scopes(vm)).into_iter().filter_map(described_scope);
        let named =
            scopes.take_while(|&scope| is_wanted(scope)).zip(descriptions).flat_map(|(scope, (_, variables))| {
                variables.into_iter().filter_map(move |variable| match slot_of(vm, Some(scope), variable.storage) {
                    Location::Slot(scope, slot) => Some((scope, slot, variable.name)),
                    _ => None,
                })
            });
        named.collect()
    }

    /// Those that it closes over, innermost first. A built-in has none.
    pub fn scopes(self, vm: &Vm) -> Vec<ScopeView> {
        let all = if self.code(vm).is_debuggable(vm) { self.outer_scopes(vm) } else { Vec::new() };
        all.into_iter().filter(ScopeView::is_worth_showing).collect()
    }
}

/// A frame of the program while that is paused, and no longer.
#[derive(Clone, Copy)]
pub struct PausedFrame {
    pub(super) frame: Frame,
    pub(super) pc: u32,
    /// In the source.
    pub position: u32,
    /// Where its result is, if it is about to return.
    result: Option<Option<Reg>>,
}

impl PausedFrame {
    pub fn function(self) -> Function {
        self.frame.callee()
    }

    pub(super) fn trust(self, vm: &Vm) -> Trust {
        let code = self.function().code(vm);
        let early = vm.debugger.iter().flat_map(|debugger| &debugger.early_frames).find(|early| early.is(self.frame));
        let is_coroutine = matches!(
            code.function_kind(vm),
            FunctionKind::Generator | FunctionKind::Async | FunctionKind::AsyncGenerator
        );
        let readable = match early {
            Some(EarlyFrame { may_be_optimized: true, is_interpreted: false, .. }) => Some(Vec::new()),
            Some(EarlyFrame { may_be_optimized: true, .. }) => Some(vm.live_registers(code, self.pc)),
            _ if is_coroutine && code.has_been_optimized(vm) => Some(vm.live_registers(code, self.pc)),
            _ => None,
        };
        Trust { readable, is_writable: early.is_none_or(|early| early.is_interpreted) }
    }

    fn register(self, trust: &Trust, register: Reg, is_filled: bool) -> Location {
        let is_readable = is_filled && trust.readable.as_ref().is_none_or(|readable| readable.contains(&register.0));
        // The caller writes these two, in every tier. The callee is also a function's own name, which is constant.
        if is_readable || (is_filled && register <= Reg::THIS) {
            Location::Register { frame: self.frame, register, is_writable: trust.is_writable && register > Reg::THIS }
        } else {
            Location::Unavailable
        }
    }

    /// What stands for one of the function's own scopes at run time, if anything does and it can be found.
    pub(super) fn holder(self, vm: &Vm, trust: &Trust, scope: &MappedScope, offset: u32) -> Option<Scope> {
        let holder = scope.holder?;
        let Location::Register { register, .. } = self.register(trust, holder.register, holder.from <= offset) else {
            return None;
        };
        Some(self.frame.get(register)).filter(|&value| is_sound(vm, value))?.as_cell()
    }

    pub(super) fn locate(
        self,
        vm: &Vm,
        trust: &Trust,
        scope: &MappedScope,
        offset: u32,
    ) -> Vec<(MappedVariable, Location)> {
        let holder = self.holder(vm, trust, scope, offset);
        let locate = |variable: &MappedVariable| match variable.storage {
            Storage::Register { register, from } => self.register(trust, register, from <= offset),
            storage => slot_of(vm, holder, storage),
        };
        scope.variables.iter().map(|variable| (variable.clone(), locate(variable))).collect()
    }

    fn all_scopes(self, vm: &mut Vm) -> Vec<ScopeView> {
        let ((map, offset), trust) = (vm.map_at(self.frame, self.pc).unwrap_or_default(), self.trust(vm));
        let own = map.scopes_at(offset).map(|scope| {
            let kind = match scope.role {
                ScopeRole::Function => ScopeKind::Local,
                ScopeRole::Block => ScopeKind::Block,
                ScopeRole::Catch => ScopeKind::Catch,
                ScopeRole::With => ScopeKind::With,
                ScopeRole::Module => ScopeKind::Module,
            };
            ScopeView::new(vm, kind, self.locate(vm, &trust, scope, offset))
        });
        let mut views: Vec<ScopeView> = own.chain(self.function().outer_scopes(vm)).collect();
        // The parameters and the body are one scope to a reader, and so are the two parts of a module's.
        views.dedup_by(|outer, inner| {
            let are_one = outer.kind == inner.kind && matches!(inner.kind, ScopeKind::Local | ScopeKind::Module);
            if are_one {
                outer
                    .variables
                    .retain(|(variable, _)| inner.variables.iter().all(|(own, _)| own.name != variable.name));
                inner.variables.splice(..0, outer.variables.drain(..));
            }
            are_one
        });
        views
    }

    /// Innermost first.
    pub fn scopes(self, vm: &mut Vm) -> Vec<ScopeView> {
        self.all_scopes(vm).into_iter().filter(ScopeView::is_worth_showing).collect()
    }

    /// `undefined` before `super()`, and in an arrow function whose code has not needed it kept.
    pub fn this(self, vm: &mut Vm) -> Value {
        let has_own = vm.map_at(self.frame, self.pc).is_some_and(|(map, _)| map.has_own_this);
        let scopes = self.all_scopes(vm);
        let searched = scopes.iter().filter(|scope| !has_own || scope.kind == ScopeKind::Local);
        let variable = searched.flat_map(|scope| &scope.variables).find(|(variable, _)| variable.name == "this");
        let code = self.function().code(vm);
        match (variable, self.frame.get(Reg::THIS)) {
            (Some((_, location)), _) => location.read(vm).unwrap_or(Value::UNDEFINED),
            (None, this) if has_own && this.is_nullish() && !code.has(vm, Code::STRICT) => {
                code.realm(vm).global(vm).into()
            }
            (None, this) if has_own && is_sound(vm, this) => this,
            _ => Value::UNDEFINED,
        }
    }

    /// `None` unless it is about to return.
    pub fn result(self) -> Option<Value> {
        self.result.map(|register| register.map_or(Value::UNDEFINED, |register| self.frame.get(register)))
    }
}

impl Code {
    fn has_been_optimized(self, vm: &Vm) -> bool {
        self.optimized(vm).is_some() || self.optimizations(vm) > 0
    }
}

impl Vm {
    pub(super) fn find_early_frames(&self) -> Vec<EarlyFrame> {
        let frames: Vec<Frame> = self.all_frames_from(self.frame, self.pc).map(|(frame, _)| frame).collect();
        let (mut early, mut may_be_optimized) = (Vec::new(), false);
        for &frame in frames.iter().rev() {
            let (callee, code) = (frame.callee(), frame.callee().code(self));
            // Any function may have been inlined into the one below it, unless a native one lies between.
            may_be_optimized = code.has_been_optimized(self) || (may_be_optimized && code.script(self).is_some());
            if may_be_optimized || code.machine(self).is_some() {
                early.push(EarlyFrame { frame, callee, may_be_optimized, is_interpreted: false });
            }
        }
        early
    }

    /// One of the program's own while it is paused, where the innermost is zero.
    pub fn paused_frame(&self, index: usize) -> Option<PausedFrame> {
        let paused = self.debugger.as_ref()?.paused.as_ref()?;
        let (&(frame, pc), stop) = (paused.frames.get(index)?, paused.stop.filter(|_| index == 0));
        let code = frame.callee().code(self);
        let position =
            stop.map_or(code.source_position(self, code.position_of(self, pc)?).position, |stop| stop.position);
        let result = stop.and_then(|stop| if let StopKind::Return(result) = stop.kind { Some(result) } else { None });
        Some(PausedFrame { frame, pc, position, result })
    }
}
