//! `import()`. <https://tc39.es/ecma262/#sec-evaluate-import-call>

use super::Module;
use crate::Vm;
use crate::code::Script;
use crate::execution::{Call, Completion, Native};
use crate::memory::Kind;
use crate::object::{Function, Object};
use crate::realm::{Intrinsic, Promise};
use crate::value::{JsString, PropertyKey, Value};

pub(super) static NATIVES: [Native; 3] = [
    Native::method("", 0, load_and_evaluate).hidden(),
    Native::method("", 0, resolve_with_namespace),
    Native::method("", 1, |vm, call| promise_of(vm, call).reject(vm, call.arg(0)).map(|()| Value::UNDEFINED)),
];

/// Each of these functions has captured the promise first.
fn promise_of(vm: &Vm, call: Call) -> Promise {
    Promise(call.callee().captured(vm, 0).assume())
}

fn reject_on_throw(vm: &mut Vm, promise: Promise, work: impl FnOnce(&mut Vm) -> Completion<()>) -> Completion<()> {
    vm.attempt(work)?.or_else(|reason| promise.reject(vm, reason))
}

/// `referrer` is the script that asks.
pub fn import_dynamically(
    vm: &mut Vm,
    specifier: Value,
    options: Value,
    referrer: Option<Script>,
) -> Completion<Promise> {
    let promise = Promise::new(vm);
    reject_on_throw(vm, promise, |vm| {
        let (specifier, attributes) = (specifier.to_string(vm)?, attributes_of(vm, options)?);
        if let Some(importer) = referrer.and_then(|script| script.importer(vm)) {
            let namespace = importer.call(vm, Value::UNDEFINED, &[specifier.into(), attributes.into()])?;
            return promise.resolve(vm, namespace);
        }
        let referrer = referrer.map_or(JsString::EMPTY, |script| script.name(vm));
        // A job of its own, since the calling module may be in the middle of its evaluation.
        let job = Function::native(
            vm,
            &NATIVES[0],
            &[promise.0.into(), specifier.into(), attributes.into(), referrer.into()],
        );
        vm.enqueue_callback(job.object());
        Ok(())
    })?;
    Ok(promise)
}

/// Checks the options, and copies their attributes to an object with no prototype.
fn attributes_of(vm: &mut Vm, options: Value) -> Completion<Object> {
    let (copy, with) = (Object::create(vm, Kind::Ordinary, None)?, vm.key("with"));
    let given = match options {
        Value::UNDEFINED => options,
        _ => options.require_object(vm, "The second argument of import()")?.get(vm, with)?,
    };
    if given.is_undefined() {
        return Ok(copy);
    }
    let given = given.require_object(vm, "The 'with' option")?;
    let (keys, mut are_strings) = (given.own_keys(vm)?, true);
    for index in 0..keys.len() {
        let key = PropertyKey::from_stored(keys.get(vm, index));
        if key.as_symbol().is_none()
            && given.get_own_property(vm, key)?.is_some_and(|found| found.attributes.enumerable())
        {
            let value = given.get(vm, key)?;
            are_strings &= value.is_string();
            copy.create_data_property(vm, key, value)?;
        }
    }
    if are_strings { Ok(copy) } else { Err(vm.type_error("Import attribute values must be strings")) }
}

fn load_and_evaluate(vm: &mut Vm, call: Call) -> Completion {
    let promise = promise_of(vm, call);
    let [specifier, attributes, referrer] = [1, 2, 3].map(|index| call.callee().captured(vm, index));
    reject_on_throw(vm, promise, |vm| {
        let linked = vm.attempt(|vm| {
            let refusal = Intrinsic::TypeErrorPrototype;
            let module = Module::requested(vm, specifier.assume(), attributes.as_object(), referrer.assume(), refusal)?;
            module.link(vm).map(|()| module)
        })?;
        let module = linked.or_else(|error| {
            vm.module_loader.map_or(Ok(()), |loader| (loader.on_failure)(vm, error))?;
            Err(vm.rethrow(error))
        })?;
        let evaluated = module.evaluate(vm)?;
        let on_fulfilled = Function::native(vm, &NATIVES[1], &[promise.0.into(), Value::cell(module)]);
        let on_rejected = Function::native(vm, &NATIVES[2], &[promise.0.into()]);
        evaluated.then(vm, on_fulfilled.into(), on_rejected.into(), None);
        Ok(())
    })?;
    Ok(Value::UNDEFINED)
}

fn resolve_with_namespace(vm: &mut Vm, call: Call) -> Completion {
    let (promise, module) = (promise_of(vm, call), call.callee().captured(vm, 1).assume::<Module>());
    reject_on_throw(vm, promise, |vm| {
        let namespace = module.namespace(vm)?;
        promise.resolve(vm, namespace.into())
    })?;
    Ok(Value::UNDEFINED)
}
