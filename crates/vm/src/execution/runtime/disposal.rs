//! The resources of `using` declarations. <https://tc39.es/ecma262/#sec-disposeresources>

use crate::Vm;
use crate::execution::Completion;
use crate::memory::Values;
use crate::object::Attributes;
use crate::realm::{Capability, Intrinsic, Promise};
use crate::value::{Value, symbol};

/// The newest resource, or `undefined`.
const TOP: u32 = 0;
/// An `await using` had nothing to dispose of, but must still await once.
const NEEDS_AWAIT: u32 = 1;
const HAS_AWAITED: u32 = 2;

const SYNC: Value = Value::int(0);
const ASYNC: Value = Value::int(1);
/// An `await using` of an object that has only `@@dispose`, whose result is not awaited.
const ASYNC_FROM_SYNC: Value = Value::int(2);

/// A stack. Each resource is the one below it, its value, its method or `undefined`, and how it is disposed of.
#[derive(Clone, Copy)]
pub struct Resources(Values);

impl From<Value> for Resources {
    fn from(stored: Value) -> Resources {
        Resources(stored.assume())
    }
}

impl From<Resources> for Value {
    fn from(resources: Resources) -> Value {
        Value::cell(resources.0)
    }
}

impl Resources {
    pub fn new(vm: &mut Vm) -> Resources {
        Resources(Values::of(vm, [Value::UNDEFINED, Value::FALSE, Value::FALSE]))
    }

    pub fn add(self, vm: &mut Vm, value: Value, is_async: bool) -> Completion<()> {
        let (method, how) = match value.as_object() {
            Some(_) => find_method(vm, value, is_async)?,
            None if !value.is_nullish() => return Err(vm.type_error("An object is expected with `using` declarations")),
            None if is_async => (Value::UNDEFINED, ASYNC),
            None => return Ok(()),
        };
        self.push(vm, value, method, how);
        Ok(())
    }

    /// Adds a function to call with no receiver.
    pub fn defer(self, vm: &mut Vm, function: crate::object::Object, is_async: bool) {
        self.push(vm, Value::UNDEFINED, function.into(), if is_async { ASYNC } else { SYNC });
    }

    fn push(self, vm: &mut Vm, value: Value, method: Value, how: Value) {
        let resource = Values::of(vm, [self.0.get(vm, TOP), value, method, how]);
        self.0.set(vm, TOP, Value::cell(resource));
    }

    /// Whether an await is owed, which the caller then makes.
    fn take_owed_await(self, vm: &mut Vm) -> bool {
        let is_owed = self.0.get(vm, NEEDS_AWAIT) == Value::TRUE && self.0.get(vm, HAS_AWAITED) == Value::FALSE;
        self.0.set(vm, NEEDS_AWAIT, Value::FALSE);
        is_owed
    }

    /// Gives the next value to await, or the hole when all is done. After a throw, the next call goes on.
    pub fn dispose(self, vm: &mut Vm) -> Completion {
        while let Some(resource) = self.0.get(vm, TOP).as_cell::<Values>() {
            let [below, value, method, how] = [0, 1, 2, 3].map(|index| resource.get(vm, index));
            if how == SYNC && self.take_owed_await(vm) {
                return Ok(Value::UNDEFINED);
            }
            self.0.set(vm, TOP, below);
            let awaited = match how {
                _ if method.is_undefined() => {
                    self.0.set(vm, NEEDS_AWAIT, Value::TRUE);
                    continue;
                }
                SYNC => {
                    method.call(vm, value, &[])?;
                    continue;
                }
                ASYNC => method.call(vm, value, &[])?,
                _ => {
                    let outcome = vm.attempt(|vm| method.call(vm, value, &[]))?;
                    let capability = Capability::from(Promise::new(vm));
                    capability.settle(vm, outcome.map(|_| Value::UNDEFINED))?;
                    capability.promise.into()
                }
            };
            self.0.set(vm, HAS_AWAITED, Value::TRUE);
            return Ok(awaited);
        }
        Ok(if self.take_owed_await(vm) { Value::UNDEFINED } else { Value::HOLE })
    }
}

/// <https://tc39.es/ecma262/#sec-getdisposemethod>
fn find_method(vm: &mut Vm, value: Value, is_async: bool) -> Completion<(Value, Value)> {
    if is_async && let Some(method) = value.get_method(vm, symbol::asyncDispose)? {
        return Ok((method.into(), ASYNC));
    }
    match value.get_method(vm, symbol::dispose)? {
        Some(method) => Ok((method.into(), if is_async { ASYNC_FROM_SYNC } else { SYNC })),
        None if is_async => Err(vm.type_error("Symbol(Symbol.asyncDispose) is not a function")),
        None => Err(vm.type_error("Symbol(Symbol.dispose) is not a function")),
    }
}

/// The error that disposal goes on with. `earlier` is the hole if there was none.
pub fn suppress(vm: &mut Vm, error: Value, earlier: Value) -> Completion {
    if earlier.is_hole() {
        return Ok(error);
    }
    let combined = vm.new_error(Intrinsic::SuppressedErrorPrototype, "An error was suppressed during disposal")?;
    for (key, value) in [("error", error), ("suppressed", earlier)] {
        let key = vm.key(key);
        combined.define(vm, key, value, Attributes::HIDDEN)?;
    }
    Ok(combined.into())
}
