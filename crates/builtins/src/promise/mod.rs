//! <https://tc39.es/ecma262/#sec-promise-objects>

mod combinators;

use crate::arguments::object_for;
use crate::support::{SPECIES, define_class, define_tag, this_object, this_of_kind};
use combinators::{Combinator, combine};
use glowplug_vm::for_builtins::{
    Call, Capability, Completion, Function, Intrinsic, Kind, Native, Object, Promise, Value, Vm, name,
};

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Promise", 1, construct)];
static FUNCTIONS: [Native; 9] = [
    Native::method("all", 1, |vm, call| combine(vm, call, Combinator::All)),
    Native::method("allSettled", 1, |vm, call| combine(vm, call, Combinator::AllSettled)),
    Native::method("any", 1, |vm, call| combine(vm, call, Combinator::Any)),
    Native::method("resolve", 1, resolve),
    Native::method("withResolvers", 0, with_resolvers),
    Native::method("race", 1, |vm, call| combine(vm, call, Combinator::Race)),
    Native::method("reject", 1, reject),
    Native::method("try", 1, attempt),
    SPECIES,
];
static PROTOTYPE: [Native; 3] = [
    Native::method("then", 2, then),
    Native::method("catch", 1, |vm, call| call.this().invoke(vm, name::then, &[Value::UNDEFINED, call.arg(0)])),
    Native::method("finally", 1, finally),
];
/// These capture `finally`'s callback and the constructor.
static FINALLY_HANDLERS: [Native; 2] = [
    Native::method("", 1, |vm, call| run_finally(vm, call, &OUTCOMES[0])),
    Native::method("", 1, |vm, call| run_finally(vm, call, &OUTCOMES[1])),
];
/// These repeat the outcome that they have captured.
static OUTCOMES: [Native; 2] = [
    Native::method("", 0, |vm, call| Ok(call.callee().captured(vm, 0))),
    Native::method("", 0, |vm, call| Err(vm.throw(call.callee().captured(vm, 0)))),
];
pub(crate) static NATIVES: &[&[Native]] =
    &[&CONSTRUCTOR, &FUNCTIONS, &PROTOTYPE, &FINALLY_HANDLERS, &OUTCOMES, &combinators::RECORDERS];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    let constructor = define_class(vm, &CONSTRUCTOR[0], Intrinsic::PromisePrototype, &FUNCTIONS, &PROTOTYPE)?;
    let prototype = vm.intrinsic(Intrinsic::PromisePrototype);
    let then = prototype.get(vm, name::then)?.assume();
    vm.realm().set_intrinsic(vm, Intrinsic::Promise, constructor);
    vm.realm().set_intrinsic(vm, Intrinsic::PromiseThen, then);
    define_tag(vm, prototype, "Promise")
}

/// <https://tc39.es/ecma262/#sec-promise-executor>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let Some(new_target) = call.new_target() else {
        return Err(vm.type_error("Promise constructor cannot be invoked without 'new'"));
    };
    let Some(executor) = call.arg(0).as_callable(vm) else {
        return Err(vm.type_error(&format!("Promise resolver {} is not a function", call.arg(0).display(vm))));
    };
    let promise = if new_target == call.callee().object() {
        Promise::new(vm)
    } else {
        let object = Object::from_constructor(vm, Kind::Promise, new_target, Intrinsic::PromisePrototype)?;
        Promise::initialize(vm, object)
    };
    let [resolve, reject] = promise.resolving_functions(vm);
    if let Err(reason) = vm.attempt(|vm| executor.call(vm, Value::UNDEFINED, &[resolve.into(), reject.into()]))? {
        reject.call(vm, Value::UNDEFINED, &[reason])?;
    }
    Ok(promise.0.into())
}

fn resolve(vm: &mut Vm, call: Call) -> Completion {
    let constructor = call.this().as_object().ok_or_else(|| vm.type_error("PromiseResolve called on non-object"))?;
    Promise::coerce(vm, constructor, call.arg(0)).map(Value::from)
}

fn new_capability(vm: &mut Vm, call: Call) -> Completion<Capability> {
    let constructor = object_for(vm, call, call.this(), "Promise")?;
    Capability::new(vm, constructor.into())
}

fn reject(vm: &mut Vm, call: Call) -> Completion {
    let capability = new_capability(vm, call)?;
    capability.reject(vm, call.arg(0)).map(|()| capability.promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.try>
fn attempt(vm: &mut Vm, call: Call) -> Completion {
    let capability = new_capability(vm, call)?;
    let outcome = vm.attempt(|vm| call.arg(0).call(vm, Value::UNDEFINED, call.rest(1)))?;
    capability.settle(vm, outcome).map(|()| capability.promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.withResolvers>
fn with_resolvers(vm: &mut Vm, call: Call) -> Completion {
    let mut capability = new_capability(vm, call)?;
    let ([resolve, reject], result) = (capability.functions(vm), Object::new(vm));
    for (key, value) in [(name::promise, capability.promise), (name::resolve, resolve), (name::reject, reject)] {
        result.create_data_property(vm, key, value)?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.then>
fn then(vm: &mut Vm, call: Call) -> Completion {
    let promise = Promise(this_of_kind(vm, call, Kind::Promise, "Promise")?);
    let capability = if Promise::pristine(vm, call.this()).is_some() {
        Promise::continuing(vm, Some(promise)).into()
    } else {
        let constructor = promise.0.species_constructor(vm, Intrinsic::Promise)?;
        Capability::new(vm, constructor.into())?
    };
    promise.then(vm, call.arg(0), call.arg(1), Some(capability));
    Ok(capability.promise.into())
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.finally>
fn finally(vm: &mut Vm, call: Call) -> Completion {
    let constructor = this_object(vm, call, "Promise")?.species_constructor(vm, Intrinsic::Promise)?;
    let handlers = FINALLY_HANDLERS.each_ref().map(|handler| match call.arg(0).as_callable(vm) {
        Some(callback) => Function::native(vm, handler, &[callback.into(), constructor.into()]).into(),
        None => call.arg(0),
    });
    call.this().invoke(vm, name::then, &handlers)
}

fn run_finally(vm: &mut Vm, call: Call, outcome: &'static Native) -> Completion {
    let result = call.callee().captured(vm, 0).call(vm, Value::UNDEFINED, &[])?;
    let promise = Promise::coerce(vm, call.callee().captured(vm, 1).assume(), result)?;
    let repeat = Function::native(vm, outcome, &[call.arg(0)]);
    Value::from(promise).invoke(vm, name::then, &[repeat.into()])
}
