//! `import()`. <https://tc39.es/ecma262/#sec-evaluate-import-call>

use super::Module;
use super::load::{is_type_attribute, refuse_attribute};
use crate::Vm;
use crate::execution::{Call, Completion, Native};
use crate::memory::List;
use crate::object::Function;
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

/// `referrer` is the name of the script that asks.
pub fn import_dynamically(vm: &mut Vm, specifier: Value, options: Value, referrer: JsString) -> Completion<Promise> {
    let promise = Promise::new(vm);
    reject_on_throw(vm, promise, |vm| {
        let (specifier, type_name) = (specifier.to_string(vm)?, type_attribute(vm, options)?);
        // A job of its own, since the calling module may be in the middle of its evaluation.
        let job = Function::native(vm, &NATIVES[0], &[promise.0.into(), specifier.into(), type_name, referrer.into()]);
        vm.enqueue_callback(job.object());
        Ok(())
    })?;
    Ok(promise)
}

/// Checks the options, and gives their `type` attribute or `undefined`.
fn type_attribute(vm: &mut Vm, options: Value) -> Completion {
    if options.is_undefined() {
        return Ok(options);
    }
    let with = vm.key("with");
    let attributes = options.require_object(vm, "The second argument of import()")?.get(vm, with)?;
    if attributes.is_undefined() {
        return Ok(attributes);
    }
    let attributes = attributes.require_object(vm, "The 'with' option")?;
    let (keys, mut entries) = (attributes.own_keys(vm)?, List::new());
    for index in 0..keys.len() {
        let key = PropertyKey::from_stored(keys.get(vm, index));
        if key.as_symbol().is_none()
            && attributes.get_own_property(vm, key)?.is_some_and(|found| found.attributes.enumerable())
        {
            let entry = [key.to_value(vm), attributes.get(vm, key)?];
            entry.into_iter().try_for_each(|part| entries.push(vm, part))?;
        }
    }
    let mut type_name = Value::UNDEFINED;
    for index in (0..entries.len()).step_by(2) {
        type_name = entries.get(vm, index + 1);
        if !type_name.is_string() {
            return Err(vm.type_error("Import attribute values must be strings"));
        }
        let key = entries.get(vm, index).to_flat(vm)?;
        if !is_type_attribute(key.units(vm)) {
            return Err(refuse_attribute(vm, key.into(), Intrinsic::TypeErrorPrototype));
        }
    }
    Ok(type_name)
}

fn load_and_evaluate(vm: &mut Vm, call: Call) -> Completion {
    let promise = promise_of(vm, call);
    let [specifier, type_name, referrer] = [1, 2, 3].map(|index| call.callee().captured(vm, index));
    reject_on_throw(vm, promise, |vm| {
        let module = Module::requested(vm, specifier.assume(), type_name, referrer.assume())?;
        let evaluated = module.run(vm)?;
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
