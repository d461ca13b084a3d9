//! <https://tc39.es/ecma262/#sec-iterator-objects>

mod adapters;
mod consumers;
mod helper;
mod zip;

use crate::arguments::{new_target, object_for};
use crate::support::{define_global, define_tag, this_object, this_of_kind};
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Function, Intrinsic, IteratorRecord, Kind, Native, Object, Promise, PropertyKey,
    Value, Vm, name, symbol,
};

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Iterator", 0, construct)];
static FUNCTIONS: [Native; 4] = [
    Native::method("from", 1, from),
    Native::method("concat", 0, adapters::concat),
    Native::method("zip", 1, zip::zip),
    Native::method("zipKeyed", 1, zip::zip_keyed),
];
static PROTOTYPE: [Native; 20] = [
    Native::getter("constructor", |vm, _| Ok(vm.intrinsic(Intrinsic::Iterator).into())),
    Native::setter("constructor", |vm, call| set_own(vm, call, name::constructor)),
    Native::method("reduce", 1, consumers::reduce),
    Native::method("toArray", 0, consumers::to_array),
    Native::method("forEach", 1, consumers::for_each),
    Native::method("some", 1, consumers::some),
    Native::method("every", 1, consumers::every),
    Native::method("find", 1, consumers::find),
    Native::method("includes", 1, consumers::includes),
    Native::method("map", 1, adapters::map),
    Native::method("filter", 1, adapters::filter),
    Native::method("take", 1, adapters::take),
    Native::method("drop", 1, adapters::skip),
    Native::method("flatMap", 1, adapters::flat_map),
    Native::method("chunks", 1, adapters::chunks),
    Native::method("windows", 1, adapters::windows),
    Native::method("[Symbol.iterator]", 0, |_, call| Ok(call.this())).keyed(symbol::iterator),
    Native::getter("[Symbol.toStringTag]", |vm, _| Ok(vm.key("Iterator").atom().into())).keyed(symbol::toStringTag),
    Native::setter("[Symbol.toStringTag]", |vm, call| set_own(vm, call, symbol::toStringTag))
        .keyed(symbol::toStringTag),
    Native::method("[Symbol.dispose]", 0, |vm, call| call_return(vm, call.this()).map(|_| Value::UNDEFINED))
        .keyed(symbol::dispose),
];
static WRAPPER_PROTOTYPE: [Native; 2] =
    [Native::method("next", 0, wrapper_next), Native::method("return", 0, wrapper_return)];
static ASYNC_PROTOTYPE: [Native; 2] = [
    Native::method("[Symbol.asyncIterator]", 0, |_, call| Ok(call.this())).keyed(symbol::asyncIterator),
    Native::method("[Symbol.asyncDispose]", 0, dispose_asynchronously).keyed(symbol::asyncDispose),
];
static DISCARD: [Native; 1] = [Native::method("", 1, |_, _| Ok(Value::UNDEFINED))];
pub(crate) static NATIVES: &[&[Native]] =
    &[&CONSTRUCTOR, &FUNCTIONS, &PROTOTYPE, &WRAPPER_PROTOTYPE, &ASYNC_PROTOTYPE, &DISCARD, &helper::METHODS];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    let constructor = Function::native(vm, &CONSTRUCTOR[0], &[]).object();
    constructor.define(vm, name::prototype, vm.intrinsic(Intrinsic::IteratorPrototype), Attributes::NONE)?;
    constructor.install(vm, &FUNCTIONS)?;
    vm.realm().set_intrinsic(vm, Intrinsic::Iterator, constructor);
    define_global(vm, "Iterator", constructor)?;
    vm.intrinsic(Intrinsic::IteratorPrototype).install(vm, &PROTOTYPE)?;
    vm.intrinsic(Intrinsic::WrapForValidIteratorPrototype).install(vm, &WRAPPER_PROTOTYPE)?;
    vm.intrinsic(Intrinsic::AsyncIteratorPrototype).install(vm, &ASYNC_PROTOTYPE)?;
    vm.intrinsic(Intrinsic::IteratorHelperPrototype).install(vm, &helper::METHODS)?;
    define_tag(vm, vm.intrinsic(Intrinsic::IteratorHelperPrototype), "Iterator Helper")
}

/// <https://tc39.es/ecma262/#sec-iterator>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let new_target = new_target(vm, call)?;
    if new_target == call.callee().object() {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    Object::from_constructor(vm, Kind::Ordinary, new_target, Intrinsic::IteratorPrototype).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties>
fn set_own(vm: &mut Vm, call: Call, key: PropertyKey) -> Completion {
    let object = this_object(vm, call, "Iterator")?;
    if object == vm.intrinsic(Intrinsic::IteratorPrototype) {
        return Err(vm.type_error(&format!("Cannot assign to read only property '{}' of object", key.display(vm))));
    }
    if object.has_own_property(vm, key)? {
        object.set(vm, key, call.arg(0))?;
    } else {
        object.create_data_property(vm, key, call.arg(0))?;
    }
    Ok(Value::UNDEFINED)
}

/// The receiver as an iterator, and the arguments as `check` converts them. It is closed if they are refused.
fn receiver_with<T>(
    vm: &mut Vm,
    call: Call,
    check: impl FnOnce(&mut Vm) -> Completion<T>,
) -> Completion<(IteratorRecord, T)> {
    let iterator = object_for(vm, call, call.this(), "Iterator.prototype")?;
    let unopened = IteratorRecord::from_stored([iterator.into(), Value::UNDEFINED]);
    let checked = check(vm).map_err(|throw| unopened.close_after(vm, throw))?;
    Ok((IteratorRecord::direct(vm, iterator)?, checked))
}

/// Steps without reading the value. False if the iterator is done. The record is not from `IteratorRecord::open`.
fn pass_over(vm: &mut Vm, record: IteratorRecord) -> Completion<bool> {
    let [iterator, next] = record.to_stored();
    let result = next.call(vm, iterator, &[])?.require_iterator_result(vm)?;
    Ok(!result.get(vm, name::done)?.to_boolean(vm))
}

/// <https://tc39.es/ecma262/#sec-getiteratorflattenable>, for a value of a type that is allowed.
fn flattenable(vm: &mut Vm, value: Value) -> Completion<IteratorRecord> {
    let iterator = value.get_method(vm, symbol::iterator)?.map_or(Ok(value), |method| method.call(vm, value, &[]))?;
    let iterator = iterator.require_object(vm, "Result of the Symbol.iterator method")?;
    IteratorRecord::direct(vm, iterator)
}

/// <https://tc39.es/ecma262/#sec-iterator.from>
fn from(vm: &mut Vm, call: Call) -> Completion {
    if !call.arg(0).is_string() {
        object_for(vm, call, call.arg(0), "Iterator")?;
    }
    let [iterator, next] = flattenable(vm, call.arg(0))?.to_stored();
    if vm.intrinsic(Intrinsic::Iterator).ordinary_has_instance(vm, iterator)? {
        return Ok(iterator);
    }
    let wrapper = Object::of_kind(vm, Kind::IteratorWrapper, Intrinsic::WrapForValidIteratorPrototype)?;
    wrapper.set_internal(vm, 0, iterator);
    wrapper.set_internal(vm, 1, next);
    Ok(wrapper.into())
}

fn wrapper_next(vm: &mut Vm, call: Call) -> Completion {
    let wrapper = this_of_kind(vm, call, Kind::IteratorWrapper, "%WrapForValidIterator%")?;
    wrapper.internal(vm, 1).call(vm, wrapper.internal(vm, 0), &[])
}

fn wrapper_return(vm: &mut Vm, call: Call) -> Completion {
    let iterator = this_of_kind(vm, call, Kind::IteratorWrapper, "%WrapForValidIterator%")?.internal(vm, 0);
    Ok(call_return(vm, iterator)?.unwrap_or_else(|| Object::iterator_result(vm, None).into()))
}

/// What the iterator's `return` gives, if it has one.
fn call_return(vm: &mut Vm, iterator: Value) -> Completion<Option<Value>> {
    iterator.get_method(vm, name::r#return)?.map(|method| method.call(vm, iterator, &[])).transpose()
}

/// <https://tc39.es/ecma262/#sec-%asynciteratorprototype%-%symbol.asyncdispose%>
fn dispose_asynchronously(vm: &mut Vm, call: Call) -> Completion {
    let promise = Promise::new(vm);
    let returned = vm.attempt(|vm| {
        let result = call_return(vm, call.this())?;
        result.map(|result| Promise::coerce(vm, vm.intrinsic(Intrinsic::Promise), result)).transpose()
    })?;
    match returned {
        Ok(Some(result)) => {
            let discard = Function::native(vm, &DISCARD[0], &[]);
            Promise(result).then(vm, discard.into(), Value::UNDEFINED, Some(promise.into()));
        }
        Ok(None) => promise.resolve(vm, Value::UNDEFINED)?,
        Err(reason) => promise.reject(vm, reason)?,
    }
    Ok(promise.0.into())
}
