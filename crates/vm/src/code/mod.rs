//! Scripts and their functions, from source to bytecode. `tiers` takes them on to machine code.

mod bytecode;
mod copy;
mod handlers;
mod naming;
mod prepared;
mod profile;
mod script;

pub use bytecode::Bytecode;
pub(crate) use profile::CodeLog;
pub use profile::{CodeProfile, ScriptKind, ScriptProfile};
pub(crate) use script::ScopeInfo;
pub use script::{LineAndColumn, Script};

use crate::Vm;
use crate::execution::Native;
use crate::execution::native::Role;
use crate::memory::cell::cell;
use crate::memory::{Bytes, Cell, Kind};
use crate::object::{Object, Shape};
use crate::realm::Realm;
use crate::tiers::{MachineCode, entry};
use crate::value::{JsString, Value};
use glowplug_bytecode::FunctionKind;
use glowplug_bytecode::SourcePosition;

cell! {
    /// What all the closures of one function share.
    pub struct Code {
        /// Where a call goes: see [`entry`].
        pub entry: u32,
        /// Calls and loop turns count this down. When it goes negative, the function is due for its next tier.
        pub budget: i32,
        pub bytecode: Option<Bytecode>,
        pub parameter_count: u16,
        pub register_count: u16,
        pub realm: Realm,
        pub closure_shape: Shape,
        pub closure_flags: u16,
        pub length: u16,
        pub name: JsString,
        /// `None` for a native function.
        pub script: Option<Script>,
        /// The range in the script's source. For a native function, `start` is its number.
        pub start: u32,
        pub end: u32,
        /// These three are from its [`glowplug_bytecode::Appearance`].
        pub(crate) own_start: u32,
        pub(crate) own_end: u32,
        assigned_to: u32,
        /// The scopes around the function and what the first pass noted of it, from which it is compiled.
        pub(crate) scopes: Option<ScopeInfo>,
        saved: Option<Bytes>,
        /// The newest, which is in use only if `entry` says so.
        pub(crate) machine: Option<MachineCode>,
        /// The newest of its optimized versions.
        pub(crate) optimized: Option<MachineCode>,
        pub(crate) parent: Option<Code>,
        /// How many scopes each of its closures has around it.
        pub(crate) scope_count: u16,
        function_kind_index: u8,
        /// How many times it has been compiled to machine code.
        pub(crate) compilations: u8,
        /// How much budget it has had.
        pub(crate) spent_thousands: u8,
        /// How many times it has been given to the optimizer.
        pub(crate) optimizations: u8,
        /// How many times its optimized code has been discarded.
        pub generation: u8,
        /// How many checks have failed in this generation.
        pub(crate) exits: u8,
    }
}

impl Code {
    pub const STRICT: u16 = 1;
    /// Entering it fills registers other than the parameters.
    pub const HAS_PROLOGUE: u16 = 1 << 1;
    pub(crate) const HAS_CLOSURE: u16 = 1 << 2;
    pub const MANY_CLOSURES: u16 = 1 << 3;
    /// Machine code, of this function or of one inside it, has the scopes of its only closure as constants.
    pub(crate) const SCOPES_ASSUMED: u16 = 1 << 4;
    /// Its feedback has changed since it was last compiled.
    pub(crate) const CHANGED: u16 = 1 << 5;
    pub(crate) const HAS_RUN: u16 = 1 << 6;
    /// It was compiled before counting started.
    pub const WANTS_COUNTERS: u16 = 1 << 7;
    /// A reading of its counters has found a call.
    pub(crate) const TAKEN: u16 = 1 << 8;
    pub(crate) const UNREACHABLE: u16 = 1 << 9;
    const INSTANCE_INITIALIZER: u16 = 1 << 10;
    const STATIC_INITIALIZER: u16 = 1 << 11;
    const COMPUTED_NAME: u16 = 1 << 12;
    /// It is optimized when its budget next runs out.
    pub(crate) const WARM: u16 = 1 << 13;
    /// Set by baseline code that records calls. Without it, a warm function is spending its time in one call.
    pub const WAS_CALLED: u16 = 1 << 14;
    /// Its baseline code records calls.
    pub(crate) const RECORDS_CALLS: u16 = 1 << 15;

    fn new(vm: &mut Vm, realm: Realm, kind: FunctionKind, shape: Shape, name: JsString, length: u16) -> Code {
        let code: Code = vm.new_cell(Kind::Code);
        let constructs =
            matches!(kind, FunctionKind::Normal | FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor);
        code.set_realm(vm, realm);
        code.set_function_kind_index(vm, kind as u8);
        code.set_closure_shape(vm, shape);
        code.set_closure_flags(vm, Object::CALLABLE | if constructs { Object::CONSTRUCTOR } else { 0 });
        code.set_name(vm, name);
        code.set_length(vm, length);
        code
    }

    pub(crate) fn of_native(vm: &mut Vm, realm: Realm, number: u32) -> Code {
        let native = vm.natives.rows[number as usize];
        let kind = if native.role == Role::Constructor { FunctionKind::BaseConstructor } else { FunctionKind::Method };
        let name = vm.atom_from_units(crate::value::Units::Latin1(native.name.as_bytes()));
        let code = Code::new(vm, realm, kind, realm.function_shape(vm), name, native.length);
        code.set_start(vm, number);
        code.set_entry(vm, native.thunk.map_or(entry::NATIVE, entry::of_thunk));
        code.add_flags(vm, Code::STRICT | Code::MANY_CLOSURES);
        realm.native_codes(vm).set(vm, number, Value::cell(code));
        code
    }

    /// What stands for a function of WebAssembly in stack traces and profiles. It is never called.
    pub fn foreign(vm: &mut Vm, script: Script, name: JsString, index: u32, start: u32) -> Code {
        let realm = vm.realm();
        let code = Code::new(vm, realm, FunctionKind::Method, realm.function_shape(vm), name, 0);
        code.set_script(vm, Some(script));
        code.set_start(vm, start);
        code.set_end(vm, index);
        code.add_flags(vm, Code::STRICT | Code::MANY_CLOSURES);
        code
    }

    /// For what `foreign` gave: the function's index in its module.
    pub fn foreign_index(self, vm: &Vm) -> Option<u32> {
        self.script(vm).is_some_and(|script| script.has(vm, Script::FOREIGN)).then(|| self.end(vm))
    }

    #[inline(always)]
    pub fn function_kind(self, vm: &Vm) -> FunctionKind {
        FunctionKind::ALL[usize::from(self.function_kind_index(vm))]
    }

    #[inline]
    pub fn native(self, vm: &Vm) -> Option<&'static Native> {
        self.script(vm).is_none().then(|| vm.natives.rows[self.start(vm) as usize])
    }

    /// Native, or part of the library's own JavaScript.
    pub fn is_built_in(self, vm: &Vm) -> bool {
        self.script(vm).is_none_or(|script| script.has(vm, Script::BUILT_IN))
    }

    /// The first value of the `name` property.
    pub fn function_name(self, vm: &mut Vm) -> JsString {
        match self.native(vm).map(|native| (native.role, native.name)) {
            Some((Role::Getter, name)) => JsString::new(vm, &format!("get {name}")),
            Some((Role::Setter, name)) => JsString::new(vm, &format!("set {name}")),
            _ => self.name(vm),
        }
    }

    /// What `Function.prototype.toString` gives.
    pub fn source_text(self, vm: &mut Vm) -> JsString {
        match self.script(vm).filter(|_| !self.is_built_in(vm)) {
            Some(script) => script.source(vm).substring(vm, self.start(vm), self.end(vm)),
            None => JsString::new(vm, &self.display(vm)),
        }
    }

    pub(crate) fn display(self, vm: &Vm) -> String {
        match self.script(vm).filter(|_| !self.is_built_in(vm)) {
            Some(script) => script.source(vm).units(vm).slice(self.start(vm) as usize, self.end(vm) as usize).to_rust(),
            None => {
                // The text must parse as a function, which it would not with the name of `RegExp["$&"]`.
                let name = Some(self.name(vm).to_rust(vm)).filter(|name| !name.ends_with(['&', '+', '`', '\'']));
                format!("function {}() {{ [native code] }}", name.unwrap_or_default())
            }
        }
    }

    /// The bytecode with the instruction at heap offset `pc`, which a running frame may have from before the newest.
    #[inline]
    pub(crate) fn bytecode_with(self, vm: &Vm, pc: u32) -> Option<Bytecode> {
        self.versions(vm).find(|bytecode| bytecode.contains(vm, pc))
    }

    #[inline]
    pub(crate) fn versions(self, vm: &Vm) -> impl Iterator<Item = Bytecode> {
        std::iter::successors(self.bytecode(vm), |bytecode| bytecode.previous(vm))
    }

    /// A position counts through all versions of the bytecode, so that it keeps its meaning.
    #[inline]
    pub(crate) fn position_of(self, vm: &Vm, pc: u32) -> Option<u32> {
        self.bytecode_with(vm, pc).map(|bytecode| bytecode.first_position(vm) + pc - bytecode.first_instruction())
    }

    /// The bytecode with that position, and the position within it.
    #[inline]
    pub(crate) fn locate(self, vm: &Vm, position: u32) -> Option<(Bytecode, u32)> {
        self.versions(vm).find_map(|bytecode| Some((bytecode, position.checked_sub(bytecode.first_position(vm))?)))
    }

    /// For the instruction at this position in the bytecode.
    pub fn source_position(self, vm: &Vm, position: u32) -> SourcePosition {
        match self.locate(vm, position) {
            Some((bytecode, within)) => glowplug_bytecode::source_position(bytecode.positions(vm).get(vm), within),
            None if self.foreign_index(vm).is_some() => SourcePosition { position, subject: None },
            // An image may have an error's frames without their bytecode.
            None => {
                let options = glowplug_bytecode::Options { stack_limit: vm.stack_limit(), ..Default::default() };
                let compiled = self.generate_with(vm, options).and_then(Result::ok).unwrap_or_default();
                glowplug_bytecode::source_position(&compiled.positions, position)
            }
        }
    }
}
