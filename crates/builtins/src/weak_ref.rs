//! <https://tc39.es/ecma262/#sec-managing-memory>: `WeakRef` and `FinalizationRegistry`.

use crate::arguments::new_target;
use crate::collections::can_be_held_weakly;
use crate::support::{define_class, define_tag, this_of_kind};
use glowplug_vm::for_builtins::{
    Call, Completion, Function, Intrinsic, Kind, Native, Object, Table, Value, Values, Vm,
};

static CONSTRUCTORS: [Native; 2] = [
    Native::constructor("WeakRef", 1, construct_ref),
    Native::constructor("FinalizationRegistry", 1, construct_registry),
];
static REF_PROTOTYPE: [Native; 1] = [Native::method("deref", 0, deref)];
static REGISTRY_PROTOTYPE: [Native; 2] =
    [Native::method("register", 2, register), Native::method("unregister", 1, unregister)];
/// It captures its registry.
static CLEAN_UP: [Native; 1] = [Native::method("", 0, clean_up)];
pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTORS, &REF_PROTOTYPE, &REGISTRY_PROTOTYPE, &CLEAN_UP];

const CALLBACK: u32 = 0;
/// A table from each registration to `true`. A registration is a weak reference to its target, the held value, and a
/// weak reference to its token or `undefined`.
const REGISTRATIONS: u32 = 1;
/// A weak table from each token to a table of its registrations.
const TOKENS: u32 = 2;

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    for (constructor, prototype, methods) in [
        (&CONSTRUCTORS[0], Intrinsic::WeakRefPrototype, &REF_PROTOTYPE[..]),
        (&CONSTRUCTORS[1], Intrinsic::FinalizationRegistryPrototype, &REGISTRY_PROTOTYPE),
    ] {
        define_class(vm, constructor, prototype, &[], methods)?;
        define_tag(vm, vm.intrinsic(prototype), constructor.name)?;
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-addtokeptobjects>
fn keep_alive(vm: &mut Vm, target: Value) -> Completion {
    let kept = vm.roots.kept_alive(vm).unwrap_or_else(|| Table::new(vm, 0));
    vm.roots.set_kept_alive(vm, Some(kept));
    kept.set(vm, target, Value::TRUE).map(|()| target)
}

fn construct_ref(vm: &mut Vm, call: Call) -> Completion {
    let new_target = new_target(vm, call)?;
    if !can_be_held_weakly(vm, call.arg(0)) {
        return Err(vm.type_error("WeakRef: invalid target"));
    }
    let reference = Object::from_constructor(vm, Kind::WeakRef, new_target, Intrinsic::WeakRefPrototype)?;
    reference.set_internal(vm, 0, call.arg(0));
    keep_alive(vm, call.arg(0)).map(|_| reference.into())
}

fn deref(vm: &mut Vm, call: Call) -> Completion {
    let target = this_of_kind(vm, call, Kind::WeakRef, "WeakRef")?.weak_target(vm);
    target.map_or(Ok(Value::UNDEFINED), |target| keep_alive(vm, target))
}

fn construct_registry(vm: &mut Vm, call: Call) -> Completion {
    let new_target = new_target(vm, call)?;
    let callback =
        call.arg(0).as_callable(vm).ok_or_else(|| vm.type_error("FinalizationRegistry: cleanup must be callable"))?;
    let registry =
        Object::from_constructor(vm, Kind::FinalizationRegistry, new_target, Intrinsic::FinalizationRegistryPrototype)?;
    registry.set_internal(vm, CALLBACK, callback);
    for (slot, flags) in [(REGISTRATIONS, Table::BY_CONTENTS), (TOKENS, Table::WEAK_KEYS)] {
        let table = Table::new(vm, flags);
        registry.set_internal(vm, slot, Value::cell(table));
    }
    let clean_up = Function::native(vm, &CLEAN_UP[0], &[registry.into()]);
    vm.call_after_collections(registry, clean_up).map(|()| registry.into())
}

fn table(vm: &Vm, registry: Object, slot: u32) -> Table {
    registry.internal(vm, slot).assume()
}

fn weakly(vm: &mut Vm, target: Value) -> Completion {
    Object::new_weak_reference(vm, target).map(Value::from)
}

fn check_token(vm: &mut Vm, token: Value) -> Completion {
    if can_be_held_weakly(vm, token) {
        return Ok(token);
    }
    Err(vm.type_error(&format!("Invalid unregisterToken ('{}')", token.display(vm))))
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.register>
fn register(vm: &mut Vm, call: Call) -> Completion {
    let registry = this_of_kind(vm, call, Kind::FinalizationRegistry, "FinalizationRegistry")?;
    let (target, held, token) = (call.arg(0), call.arg(1), call.arg(2));
    if !can_be_held_weakly(vm, target) {
        return Err(vm.type_error("FinalizationRegistry.prototype.register: invalid target"));
    }
    if target == held {
        return Err(vm.type_error("FinalizationRegistry.prototype.register: target and holdings must not be same"));
    }
    let weak_token =
        if token.is_undefined() { token } else { check_token(vm, token).and_then(|token| weakly(vm, token))? };
    let weak_target = weakly(vm, target)?;
    let registration = Value::cell(Values::of(vm, [weak_target, held, weak_token]));
    table(vm, registry, REGISTRATIONS).set(vm, registration, Value::TRUE)?;
    if !token.is_undefined() {
        let tokens = table(vm, registry, TOKENS);
        let shared = tokens.get(vm, token).map_or_else(|| Table::new(vm, 0), Value::assume);
        shared.set(vm, registration, Value::TRUE)?;
        tokens.set(vm, token, Value::cell(shared))?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.unregister>
fn unregister(vm: &mut Vm, call: Call) -> Completion {
    let registry = this_of_kind(vm, call, Kind::FinalizationRegistry, "FinalizationRegistry")?;
    let (token, tokens) = (check_token(vm, call.arg(0))?, table(vm, registry, TOKENS));
    let Some(shared) = tokens.get(vm, token).map(Value::assume::<Table>) else { return Ok(Value::FALSE) };
    tokens.remove(vm, token);
    let (mut cursor, mut removed) = (shared.cursor(), false);
    while let Some((registration, _)) = cursor.next(vm) {
        removed |= table(vm, registry, REGISTRATIONS).remove(vm, registration);
    }
    Ok(removed.into())
}

/// <https://tc39.es/ecma262/#sec-cleanup-finalization-registry>
fn clean_up(vm: &mut Vm, call: Call) -> Completion {
    let registry: Object = call.callee().captured(vm, 0).assume();
    let registrations = table(vm, registry, REGISTRATIONS);
    let mut cursor = registrations.cursor();
    while let Some((registration, _)) = cursor.next(vm) {
        let [target, held, token] = [0, 1, 2].map(|index| registration.assume::<Values>().get(vm, index));
        if target.assume::<Object>().weak_target(vm).is_some() {
            continue;
        }
        registrations.remove(vm, registration);
        if let Some(token) = token.as_object().and_then(|token| token.weak_target(vm))
            && let Some(shared) = table(vm, registry, TOKENS).get(vm, token)
        {
            shared.assume::<Table>().remove(vm, registration);
        }
        registry.internal(vm, CALLBACK).call(vm, Value::UNDEFINED, &[held])?;
    }
    Ok(Value::UNDEFINED)
}
