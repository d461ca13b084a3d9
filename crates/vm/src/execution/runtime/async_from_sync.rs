//! Getting iterators for `yield*` and `for await`. <https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects>

use crate::Vm;
use crate::execution::{Call, Completion, Native};
use crate::memory::Kind;
use crate::object::{Function, IteratorRecord, Object};
use crate::realm::{Intrinsic, Promise};
use crate::value::{Value, name, symbol};
use glowplug_bytecode::Resumption;

pub(super) static METHODS: [Native; 3] = [
    Native::method("next", 1, |vm, call| forward(vm, call, Resumption::Next)),
    Native::method("return", 1, |vm, call| forward(vm, call, Resumption::Return)),
    Native::method("throw", 1, |vm, call| forward(vm, call, Resumption::Throw)),
];
pub(super) static REACTIONS: [Native; 2] = [Native::method("", 1, unwrap), Native::method("", 1, close_and_rethrow)];

fn call_iterator_method(vm: &mut Vm, iterable: Value, method: Value, complaint: &str) -> Completion<Object> {
    let Some(method) = method.as_callable(vm) else {
        let subject = vm.describe_subject(iterable);
        return Err(vm.type_error(&format!("{subject} is not {complaint}")));
    };
    method.call(vm, iterable, &[])?.require_object(vm, "Result of the iterator method")
}

pub(super) fn get_iterator(vm: &mut Vm, iterable: Value) -> Completion<Object> {
    let method = if iterable.is_nullish() { iterable } else { iterable.get(vm, symbol::iterator)? };
    call_iterator_method(vm, iterable, method, "iterable")
}

/// <https://tc39.es/ecma262/#sec-getiterator>, without reading `next`.
pub(crate) fn get_async_iterator(vm: &mut Vm, iterable: Value) -> Completion<Object> {
    let method = iterable.get(vm, symbol::asyncIterator)?;
    if !method.is_nullish() {
        return call_iterator_method(vm, iterable, method, "async iterable");
    }
    let method = iterable.get(vm, symbol::iterator)?;
    let iterator = call_iterator_method(vm, iterable, method, "async iterable")?;
    let record = IteratorRecord::direct(vm, iterator)?;
    async_from_sync(vm, record)
}

/// `record` is of a real iterator, so it does not come from `IteratorRecord::open`.
pub fn async_from_sync(vm: &mut Vm, record: IteratorRecord) -> Completion<Object> {
    // No script can reach the prototype, so it is filled on first use.
    let prototype = vm.intrinsic(Intrinsic::AsyncFromSyncIteratorPrototype);
    if prototype.lookup(vm, name::throw)?.is_none() {
        prototype.install(vm, &METHODS)?;
    }
    let wrapper = Object::create(vm, Kind::AsyncFromSyncIterator, Some(prototype))?;
    (0..).zip(record.to_stored()).for_each(|(index, value)| wrapper.set_internal(vm, index, value));
    Ok(wrapper)
}

fn record_of(vm: &Vm, wrapper: Object) -> IteratorRecord {
    IteratorRecord::from_stored([0, 1].map(|index| wrapper.internal(vm, index)))
}

fn forward(vm: &mut Vm, call: Call, how: Resumption) -> Completion {
    let Some(wrapper) = call.this().as_kind(vm, Kind::AsyncFromSyncIterator) else {
        return Err(vm.type_error("Receiver is not an Async-from-Sync Iterator"));
    };
    let promise = Promise::new(vm);
    if let Err(reason) = vm.attempt(|vm| settle_with_step(vm, wrapper, promise, how, call.args()))? {
        promise.reject(vm, reason)?;
    }
    Ok(promise.0.into())
}

fn settle_with_step(
    vm: &mut Vm,
    wrapper: Object,
    promise: Promise,
    how: Resumption,
    arguments: &[Value],
) -> Completion<()> {
    let record = record_of(vm, wrapper);
    let [iterator, next] = record.to_stored();
    let method = match how {
        Resumption::Next => Some(next),
        Resumption::Return => iterator.get_method(vm, name::r#return)?.map(Value::from),
        Resumption::Throw => iterator.get_method(vm, name::throw)?.map(Value::from),
    };
    let Some(method) = method else {
        if how == Resumption::Throw {
            record.close(vm)?;
            return Err(vm.type_error("The iterator does not provide a 'throw' method"));
        }
        let result = Object::result_of(vm, arguments.first().copied().unwrap_or(Value::UNDEFINED), true);
        return promise.resolve(vm, result.into());
    };
    let result = method.call(vm, iterator, arguments)?.require_iterator_result(vm)?;
    let done = result.get(vm, name::done)?.to_boolean(vm);
    let (value, closes) = (result.get(vm, name::value)?, !done && how != Resumption::Return);
    let awaited = Promise::coerce(vm, vm.intrinsic(Intrinsic::Promise), value)
        .map_err(|throw| if closes { record.close_after(vm, throw) } else { throw })?;
    let on_fulfilled = Function::native(vm, &REACTIONS[0], &[done.into()]).into();
    let on_rejected =
        if closes { Function::native(vm, &REACTIONS[1], &[wrapper.into()]).into() } else { Value::UNDEFINED };
    Promise(awaited).then(vm, on_fulfilled, on_rejected, Some(promise.into()));
    Ok(())
}

fn unwrap(vm: &mut Vm, call: Call) -> Completion {
    Ok(Object::result_of(vm, call.arg(0), call.callee().captured(vm, 0) == Value::TRUE).into())
}

fn close_and_rethrow(vm: &mut Vm, call: Call) -> Completion {
    let throw = vm.rethrow(call.arg(0));
    Err(record_of(vm, call.callee().captured(vm, 0).assume()).close_after(vm, throw))
}
