//! Running a debugger's code: in a paused frame, or with no side effects.

use super::PausedFrame;
use super::frames::Location;
use crate::Vm;
use crate::code::{Code, ScopeInfo, Script};
use crate::execution::{Completion, Scope, Throw};
use crate::memory::Kind;
use crate::realm::Intrinsic;
use crate::value::{JsString, Value, name};
use glowplug_bytecode::{DebugMap, Goal, Instruction, MappedVariable, Opcode, Runtime, Storage, instructions};
use rustc_hash::FxHashSet;

/// What the code sees of a frame's own scopes.
#[derive(Default)]
struct Surroundings {
    /// The innermost of them that exists at run time and can be found, with the index of its description.
    holder: Option<(Scope, u32)>,
    /// The variables that cannot be reached through that.
    copied: Vec<(MappedVariable, Location)>,
    names: FxHashSet<String>,
}

impl PausedFrame {
    fn surroundings(self, vm: &Vm, map: &DebugMap, offset: u32) -> Surroundings {
        let (trust, mut found) = (self.trust(vm), Surroundings::default());
        for scope in map.scopes_at(offset) {
            let own = self.holder(vm, &trust, scope, offset).zip(scope.holder.map(|holder| holder.description));
            found.holder = found.holder.or(own);
            for (variable, location) in self.locate(vm, &trust, scope, offset) {
                let is_reached = found.holder.is_some() && !matches!(variable.storage, Storage::Register { .. });
                if found.names.insert(variable.name.clone()) && !is_reached && variable.can_be_copied() {
                    found.copied.push((variable, location));
                }
            }
        }
        found
    }

    /// As a direct `eval` there would, but for its `var`s, which do not last.
    pub fn evaluate(self, vm: &mut Vm, source: JsString) -> Completion {
        let ((map, offset), code) = (vm.map_at(self.frame, self.pc).unwrap_or_default(), self.function().code(vm));
        let Surroundings { holder, copied, names } = self.surroundings(vm, &map, offset);
        // A function that does not use `arguments` has not kept them. The name must still not mean an outer function's.
        let adds_receiver = ["this", "arguments"].map(|name| map.has_own_this && !names.contains(name));
        let described =
            map.evaluation_scopes(&Vec::from_iter(copied.iter().map(|(variable, _)| variable)), adds_receiver);

        let mut descriptions = vec![&*described.call_site, &*described.copies];
        let indices =
            std::iter::successors(holder.map(|(_, index)| index), |&index| map.descriptions[index as usize].parent);
        descriptions.extend(indices.map(|index| &*map.descriptions[index as usize].bytes));
        let site = descriptions
            .into_iter()
            .rev()
            .try_fold(code.scopes(vm), |outer, bytes| ScopeInfo::new(vm, outer, bytes).map(Some))?;

        let parent = holder.map(|(scope, _)| scope).or(self.function().scope(vm));
        let copies = Scope::new(vm, parent, 1 + (copied.len() + adds_receiver.len()) as u32, 1)?;
        let first_values: Vec<Value> =
            copied.iter().map(|(_, location)| location.read(vm).unwrap_or(Value::HOLE)).collect();
        let this = adds_receiver[0].then(|| self.this(vm));
        (1..).zip(first_values.iter().copied().chain(this)).for_each(|(slot, value)| copies.set(vm, slot, value));

        let result = vm.in_realm(code.realm(vm), |vm| {
            let script = Script::for_debugger(vm, source, code.script(vm));
            let template = script.parse(vm, Goal::DirectEval { scopes: &ScopeInfo::chain(vm, site) });
            let template = template.map_err(|error| vm.compile_error(&error))?;
            script.instantiate(vm, &template, site, Some(copies))?.call(vm, Value::UNDEFINED, &[])
        });
        let result = result.map_err(|throw| explain_absence(vm, throw, &copied, offset, adds_receiver[1]));
        for ((slot, (variable, location)), first) in (1..).zip(&copied).zip(first_values) {
            let last = copies.get(vm, slot);
            if last != first && !location.write(vm, last) && result.is_ok() {
                return Err(vm.type_error(&format!("{} cannot be changed in this frame", variable.name)));
            }
        }
        result
    }
}

/// What a frame has not kept looks like a variable that is undeclared or not yet initialized. This gives the true cause.
fn explain_absence(
    vm: &mut Vm,
    throw: Throw,
    copied: &[(MappedVariable, Location)],
    offset: u32,
    lacks_arguments: bool,
) -> Throw {
    const UNUSED: &str = "the function does not use it";
    let error = vm.exception.as_kind(vm, Kind::Error).filter(|_| vm.termination.is_none());
    let Some(error) = error else { return throw };
    let message = match error.get(vm, name::message) {
        Ok(message) => message.as_string().map(|message| message.to_rust(vm)).unwrap_or_default(),
        Err(second) => return second,
    };
    let is_dropped = |name: &str| {
        copied.iter().any(|(variable, location)| {
            let is_declared = !matches!(variable.storage, Storage::Register { from, .. } if from > offset);
            variable.name == name && is_declared && matches!(location, Location::Unavailable)
        })
    };
    let early = message.strip_prefix("Cannot access '").and_then(|rest| rest.strip_suffix("' before initialization"));
    let (name, cause) = match (early, message.strip_suffix(" is not defined")) {
        (Some("arguments"), _) if lacks_arguments => ("arguments", UNUSED),
        (Some(name), _) if is_dropped(name) => (name, "this frame has run optimized code"),
        (_, Some("%home")) => ("super", UNUSED),
        (_, Some("%new.target")) => ("new.target", UNUSED),
        _ => return throw,
    };
    vm.reference_error(&format!("'{name}' is unavailable, since {cause}"))
}

impl Script {
    fn for_debugger(vm: &mut Vm, source: JsString, owner: Option<Script>) -> Script {
        let name = owner.map_or(JsString::EMPTY, |owner| owner.name(vm));
        let script = Script::new(vm, source, name, Script::EVAL | Script::INTERNAL);
        script.set_owner(vm, owner.map_or(Value::UNDEFINED, Value::cell));
        script.set_importer(vm, owner.and_then(|owner| owner.importer(vm)));
        script
    }
}

/// Whether an instruction may change what outlives its frame, or call a built-in, or never end. One that runs a getter does not
/// count, since that getter is judged in its turn.
fn may_have_effects(opcode: Opcode, bytes: &[u8]) -> bool {
    use Opcode::*;
    if let Instruction::CallRuntime(op) = Instruction::decode(bytes) {
        use Runtime::*;
        return !matches!(op.function, FindInWith | FindVariable | GetBinding | HasPrivate | PrototypeOf | GetSuper);
    }
    let writes = matches!(opcode, StoreSlot | StoreOuter | StoreGlobal | SetNamed | SetKeyed | SetPrivate | Delete);
    let defines = matches!(opcode, DefineNamed | DefineKeyed | DefinePrivate);
    let iterates = matches!(opcode, Loop | AppendSpread | SpreadAlone | IteratorOpen | IteratorNext | IteratorClose);
    let calls = opcode.has_window() || opcode == CreateCoroutine;
    // A handler could swallow the refusal.
    writes || defines || iterates || calls || opcode == Catch
}

impl Vm {
    /// While this is on, a function that may have side effects throws an EvalError when it is called. It says whether it was on.
    /// `None` if there is no debugger.
    pub fn forbid_effects(&mut self, forbids: bool) -> Option<bool> {
        let was_on = std::mem::replace(&mut self.debugger.as_mut()?.forbids_effects, forbids);
        self.keep_attention_if_wanted();
        Some(was_on)
    }

    pub fn refuse_effects(&mut self) -> Throw {
        self.throw_error(Intrinsic::EvalErrorPrototype, "Possible side-effect in debug-evaluate")
    }

    pub(super) fn require_no_effects(&mut self, code: Code) -> Completion<()> {
        let bytes = code.bytecode(self).map_or(&[][..], |bytecode| bytecode.bytes(self));
        let is_refused = instructions(bytes).any(|(at, opcode)| may_have_effects(opcode, &bytes[at..]));
        if is_refused { Err(self.refuse_effects()) } else { Ok(()) }
    }
}
