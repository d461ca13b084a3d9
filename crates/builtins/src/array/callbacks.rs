//! The native helpers of `callbacks.js`, which has the methods that call back.
//!
//! `map`, `filter` and `from` fill a *blank*: an array with no prototype. Assigning to it is defining, whatever a callback does
//! to `Array.prototype` meanwhile, and compiled code assigns without entering Rust.

use super::copying::flatten_value;
use super::generic::{create, create_at, create_species, custom_constructor, has_plain_species, set_length};
use crate::arguments::{callback, called_on_nullish, describe_with_type};
use crate::object::new_dictionary;
use glowplug_vm::for_builtins::runtime::async_from_sync;
use glowplug_vm::for_builtins::{
    Call, Completion, Function, Intrinsic, IteratorRecord, Kind, Native, Object, PropertyKey, Protector, Shape, Value,
    Values, Vm, symbol,
};

pub(super) static HELPERS: [Native; 16] = [
    Native::method("$toObject", 2, to_object),
    Native::method("$checkedLength", 2, checked_length),
    Native::method("$blankFor", 3, blank_for),
    Native::method("$adopt", 1, adopt),
    Native::method("$species", 2, species),
    Native::method("$define", 3, define),
    Native::method("$flattenInto", 3, flatten_into),
    Native::method("$emptyReduce", 0, |vm, _| Err(vm.type_error("Reduce of empty array with no initial value"))),
    Native::method("$beginFrom", 3, begin_from),
    Native::method("$isPlain", 1, |vm, call| Ok(custom_constructor(vm, call.arg(0)).is_none().into())),
    Native::method("$copyIterable", 2, copy_iterable),
    Native::method("$newResult", 2, new_result),
    Native::method("$finishResult", 3, finish_result),
    Native::method("$iterable", 2, iterable),
    Native::method("$asyncIterable", 2, async_iterable),
    Native::method("$captured", 0, |vm, call| Ok(call.callee().captured(vm, 0))),
];
static CAPTURED: &Native = &HELPERS[15];

/// `filter` starts with room for at most this many elements.
const FILTER_CAPACITY: u64 = 16;

/// `(receiver, method's name)`
fn to_object(vm: &mut Vm, call: Call) -> Completion {
    if call.arg(0).is_nullish()
        && let Some(method) = call.arg(1).as_string()
    {
        return Err(called_on_nullish(vm, &format!("Array.prototype.{}", method.to_rust(vm))));
    }
    call.arg(0).to_object(vm).map(Value::from)
}

/// `(object, callback?)`: the object's length, after which any callback is checked.
fn checked_length(vm: &mut Vm, call: Call) -> Completion {
    let length = call.arg(0).assume::<Object>().length(vm)?;
    if let Some(&function) = call.args().get(1) {
        callback(vm, function)?;
    }
    Ok(length.into())
}

/// `(original, its length, starts empty?)`: a blank, or `undefined` if the species must be asked for.
fn blank_for(vm: &mut Vm, call: Call) -> Completion {
    if !has_plain_species(vm, call.arg(0).assume()) {
        return Ok(Value::UNDEFINED);
    }
    let (length, starts_empty) = (call.arg(1).to_length(vm)?, call.args().len() > 2);
    let blank = new_blank(vm, if starts_empty { length.min(FILTER_CAPACITY) } else { length })?;
    if starts_empty {
        blank.write_array_length(vm, 0);
    }
    Ok(blank.into())
}

#[inline]
fn new_blank(vm: &mut Vm, length: u64) -> Completion<Object> {
    let (blank, shape) = (create(vm, length)?, Shape::root(vm, None, Kind::Array, 0)?);
    blank.set_shape(vm, shape);
    Ok(blank)
}

/// `(blank)`: makes it an ordinary array.
fn adopt(vm: &mut Vm, call: Call) -> Completion {
    call.arg(0).assume::<Object>().set_shape(vm, vm.realm().array_shape(vm));
    Ok(call.arg(0))
}

/// `(original, length)`
fn species(vm: &mut Vm, call: Call) -> Completion {
    let length = call.arg(1).to_length(vm)?;
    create_species(vm, call.arg(0).assume(), length).map(Value::from)
}

/// `(object, position, value)`
fn define(vm: &mut Vm, call: Call) -> Completion {
    let position = call.arg(1).to_length(vm)?;
    create_at(vm, call.arg(0).assume(), position, call.arg(2)).map(|()| Value::UNDEFINED)
}

/// `(result, its end, value)`: the new end.
fn flatten_into(vm: &mut Vm, call: Call) -> Completion {
    let end = call.arg(1).to_length(vm)?;
    flatten_value(vm, call.arg(0).assume(), end, call.arg(2), 1).map(Value::from)
}

/// `(items, mapper, is async)`: checks the mapper, and gives the iterator method or `undefined`. A synchronous method
/// that is to be used asynchronously comes wrapped in a cell.
fn begin_from(vm: &mut Vm, call: Call) -> Completion {
    let (items, is_async) = (call.arg(0), call.arg(2) == Value::TRUE);
    if !call.arg(1).is_undefined() {
        callback(vm, call.arg(1))?;
    }
    if items.is_nullish() {
        let subject = describe_with_type(vm, items);
        return Err(vm.type_error(&format!("{subject} is not iterable (cannot read property Symbol(Symbol.iterator))")));
    }
    if is_async && let Some(method) = items.get_method(vm, symbol::asyncIterator)? {
        return Ok(method.into());
    }
    Ok(match items.get_method(vm, symbol::iterator)? {
        Some(method) if is_async => Value::cell(Values::of(vm, [method.into()])),
        method => method.map_or(Value::UNDEFINED, Value::from),
    })
}

/// `(items, method)`: an array of all of the items.
fn copy_iterable(vm: &mut Vm, call: Call) -> Completion {
    let (items, result) = (call.arg(0), Object::new_array(vm));
    if is_plainly_iterated(vm, items, call.arg(1)) {
        result.append_all(vm, items)?;
    } else {
        let mut record = IteratorRecord::from_method(vm, items, call.arg(1).assume())?;
        while let Some(value) = record.step(vm)? {
            result.push(vm, value)?;
        }
    }
    Ok(result.into())
}

fn is_plainly_iterated(vm: &Vm, items: Value, method: Value) -> bool {
    method == vm.intrinsic(Intrinsic::ArrayValues).into()
        && items.as_object().is_some_and(|array| array.is_pristine_array(vm, Protector::Iteration))
}

/// `(constructor, length?)`: a blank, if a plain array will do.
fn new_result(vm: &mut Vm, call: Call) -> Completion {
    let result = match custom_constructor(vm, call.arg(0)) {
        Some(constructor) => constructor.construct(vm, call.rest(1), constructor)?,
        None => call.arg(1).to_length(vm).and_then(|length| new_blank(vm, length))?,
    };
    Ok(result.into())
}

/// `(constructor, result, length)`
fn finish_result(vm: &mut Vm, call: Call) -> Completion {
    let (result, length) = (call.arg(1).assume::<Object>(), call.arg(2).to_length(vm)?);
    match custom_constructor(vm, call.arg(0)) {
        Some(_) => set_length(vm, result, length)?,
        None => result.set_shape(vm, vm.realm().array_shape(vm)),
    }
    Ok(result.into())
}

/// An object whose method `key` gives `iterator`, so that a loop does not look the real method up again.
fn offering(vm: &mut Vm, key: PropertyKey, iterator: Value) -> Completion {
    let (iterable, method) = (new_dictionary(vm)?, Function::native(vm, CAPTURED, &[iterator]));
    iterable.create_data_property(vm, key, method).map(|()| iterable.into())
}

/// `(items, method)`: what a `for…of` can loop over.
fn iterable(vm: &mut Vm, call: Call) -> Completion {
    if is_plainly_iterated(vm, call.arg(0), call.arg(1)) {
        return Ok(call.arg(0));
    }
    let iterator = call.arg(1).call(vm, call.arg(0), &[])?;
    offering(vm, symbol::iterator, iterator)
}

/// `(items, method)`: what a `for await` can loop over.
fn async_iterable(vm: &mut Vm, call: Call) -> Completion {
    let iterator = match call.arg(1).as_cell::<Values>() {
        Some(synchronous) => {
            let record = IteratorRecord::from_method(vm, call.arg(0), synchronous.get(vm, 0).assume())?;
            async_from_sync(vm, record)?.into()
        }
        None => call.arg(1).call(vm, call.arg(0), &[])?,
    };
    offering(vm, symbol::asyncIterator, iterator)
}
