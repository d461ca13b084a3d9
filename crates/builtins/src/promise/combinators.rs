//! `Promise.all`, `allSettled`, `any` and `race`. <https://tc39.es/ecma262/#sec-performpromiseall>

use super::new_capability;
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Function, Intrinsic, IteratorRecord, Native, Object, Promise, PropertyKey, Protector,
    Value, Values, Vm, name,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

/// Each captures a `Tally` and the index of its element.
pub(super) static RECORDERS: [Native; 4] = [
    Native::method("", 1, |vm, call| record(vm, call, Combinator::All, None)),
    Native::method("", 1, |vm, call| record(vm, call, Combinator::Any, None)),
    Native::method("", 1, |vm, call| record(vm, call, Combinator::AllSettled, Some((name::fulfilled, name::value)))),
    Native::method("", 1, |vm, call| record(vm, call, Combinator::AllSettled, Some((name::rejected, name::reason)))),
];

/// What has come in so far.
#[derive(Clone, Copy)]
struct Tally(Values);

/// An array, with a hole for each outcome that is still awaited.
const OUTCOMES: u32 = 0;
/// The number of those holes, and one more until the iterator is done.
const REMAINING: u32 = 1;
/// The function to call when none remains.
const FINISH: u32 = 2;

impl Tally {
    fn outcomes(self, vm: &Vm) -> Object {
        self.0.get(vm, OUTCOMES).assume()
    }

    /// Gives the new count.
    fn adjust(self, vm: &mut Vm, change: i32) -> i32 {
        let remaining = self.0.get(vm, REMAINING).payload() as i32 + change;
        self.0.set(vm, REMAINING, Value::int(remaining));
        remaining
    }

    fn finish(self, vm: &mut Vm, combinator: Combinator) -> Completion {
        let result = if combinator == Combinator::Any { self.aggregate_error(vm)? } else { self.outcomes(vm) };
        self.0.get(vm, FINISH).call(vm, Value::UNDEFINED, &[result.into()])
    }

    fn aggregate_error(self, vm: &mut Vm) -> Completion<Object> {
        let error = vm.new_error(Intrinsic::AggregateErrorPrototype, "All promises were rejected")?;
        error.define(vm, name::errors, self.outcomes(vm), Attributes::HIDDEN).map(|()| error)
    }
}

/// `wrapping` is the status and the key of the object that `allSettled` makes.
fn record(vm: &mut Vm, call: Call, combinator: Combinator, wrapping: Option<(PropertyKey, PropertyKey)>) -> Completion {
    let (tally, index) = (Tally(call.callee().captured(vm, 0).assume()), call.callee().captured(vm, 1).payload());
    // Once none remains, a script has the array.
    if tally.adjust(vm, 0) == 0 || tally.outcomes(vm).dense(vm, index).is_some() {
        return Ok(Value::UNDEFINED);
    }
    let mut outcome = call.arg(0);
    if let Some((status, key)) = wrapping {
        let wrapper = Object::new(vm);
        wrapper.create_data_property(vm, name::status, status.atom())?;
        wrapper.create_data_property(vm, key, outcome)?;
        outcome = wrapper.into();
    }
    tally.outcomes(vm).set_dense(vm, index, outcome);
    if tally.adjust(vm, -1) == 0 { tally.finish(vm, combinator) } else { Ok(Value::UNDEFINED) }
}

pub(super) fn combine(vm: &mut Vm, call: Call, combinator: Combinator) -> Completion {
    let mut capability = new_capability(vm, call)?;
    let settlers = capability.functions(vm).map(Value::from);
    if let Err(reason) = vm.attempt(|vm| subscribe_all(vm, call, combinator, settlers))? {
        capability.reject(vm, reason)?;
    }
    Ok(capability.promise.into())
}

fn subscribe_all(vm: &mut Vm, call: Call, combinator: Combinator, [resolve, reject]: [Value; 2]) -> Completion<()> {
    let constructor = call.this();
    let coerce = constructor.get(vm, name::resolve)?.require_callable(vm)?;
    let outcomes = Object::new_array(vm);
    let finish = if combinator == Combinator::Any { reject } else { resolve };
    let tally = Tally(Values::of(vm, [outcomes.into(), Value::int(1), finish]));
    IteratorRecord::open(vm, call.arg(0))?.for_each(vm, |vm, element| {
        let captured = [Value::cell(tally.0), outcomes.array_length(vm).into()];
        let mut recorder = |row: usize| Function::native(vm, &RECORDERS[row], &captured).into();
        let handlers = match combinator {
            Combinator::All => [recorder(0), reject],
            Combinator::Any => [resolve, recorder(1)],
            Combinator::AllSettled => [recorder(2), recorder(3)],
            Combinator::Race => [resolve, reject],
        };
        outcomes.push(vm, Value::HOLE)?;
        tally.adjust(vm, 1);
        let is_standard = constructor == vm.intrinsic(Intrinsic::Promise).into() && vm.holds(Protector::Promise);
        let promise = if is_standard {
            Promise::coerce(vm, constructor.assume(), element)?.into()
        } else {
            coerce.call(vm, constructor, &[element])?
        };
        match Promise::pristine(vm, promise).filter(|_| is_standard && !vm.has_promise_hooks()) {
            // Nothing could see the promise that `then` makes, and these handlers never throw.
            Some(promise) => promise.then(vm, handlers[0], handlers[1], None),
            None => drop(promise.invoke(vm, name::then, &handlers)?),
        }
        Ok(())
    })?;
    match combinator {
        _ if tally.adjust(vm, -1) != 0 => Ok(()),
        Combinator::Race => Ok(()),
        Combinator::Any => Err(tally.aggregate_error(vm).map(|error| vm.throw(error))?),
        _ => tally.finish(vm, combinator).map(drop),
    }
}
