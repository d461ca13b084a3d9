//! <https://tc39.es/ecma262/#sec-atomics-object>. No buffer is shared between threads, so plain accesses are atomic.

use super::detached;
use super::typed_array::class_name;
use super::typed_methods::with_words;
use crate::support::define_namespace;
use glowplug_vm::{
    Call, Cell, Completion, Function, JsString, Kind, Native, Object, Promise, Table, Value, View, Vm, name, symbol,
};
use std::time::{Duration, Instant};

pub(super) static FUNCTIONS: [Native; 14] = [
    Native::method("load", 2, load),
    Native::method("store", 3, store),
    Native::method("add", 3, |vm, call| modify(vm, call, u64::wrapping_add)),
    Native::method("sub", 3, |vm, call| modify(vm, call, u64::wrapping_sub)),
    Native::method("and", 3, |vm, call| modify(vm, call, |old, operand| old & operand)),
    Native::method("or", 3, |vm, call| modify(vm, call, |old, operand| old | operand)),
    Native::method("xor", 3, |vm, call| modify(vm, call, |old, operand| old ^ operand)),
    Native::method("exchange", 3, |vm, call| modify(vm, call, |_, operand| operand)),
    Native::method("compareExchange", 4, compare_exchange),
    Native::method("isLockFree", 1, |vm, call| {
        Ok([1.0, 2.0, 4.0, 8.0].contains(&call.arg(0).to_integer_or_infinity(vm)?).into())
    }),
    Native::method("wait", 4, wait),
    Native::method("waitAsync", 4, wait_async),
    Native::method("notify", 3, notify),
    Native::method("pause", 0, pause),
];
/// It captures a buffer's waiters and a promise.
pub(super) static TIME_OUT: [Native; 1] = [Native::method("", 0, |vm, call| {
    let (waiters, promise) = (call.callee().captured(vm, 0).assume(), call.callee().captured(vm, 1));
    wake(vm, waiters, promise, TIMED_OUT).map(|()| Value::UNDEFINED)
})];

const INVALID_INDEX: &str = "Invalid atomic access index";
const TIMED_OUT: &str = "timed-out";
const NOT_EQUAL: &str = "not-equal";
/// A blocking wait polls for interruption this often.
const NAP: Duration = Duration::from_millis(5);

pub(super) fn install(vm: &mut Vm) -> Completion<()> {
    define_namespace(vm, "Atomics", &FUNCTIONS).map(drop)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Plain,
    Notify,
    Wait,
}

/// One element of an integer typed array.
#[derive(Clone, Copy)]
struct Place {
    view: View,
    index: u64,
    kind: Kind,
}

impl Place {
    /// <https://tc39.es/ecma262/#sec-validateatomicaccessonintegertypedarray>
    fn of(vm: &mut Vm, call: Call, access: Access) -> Completion<Place> {
        let view = View::typed_array(vm, call.arg(0));
        let refuse = |vm: &mut Vm, wanted: &str| {
            let shown = view
                .map_or_else(|| call.arg(0).display(vm), |view| format!("[object {}]", class_name(view.0.kind(vm))));
            vm.type_error(&format!("{shown} is not {wanted}."))
        };
        let wanted =
            if access == Access::Plain { "an integer typed array" } else { "an int32 or BigInt64 typed array" };
        let view = view.ok_or_else(|| refuse(vm, wanted))?;
        let (length, kind) = (view.checked_len(vm).ok_or_else(|| detached(vm, call, "Atomics"))?, view.0.kind(vm));
        match kind {
            Kind::Int32Array | Kind::BigInt64Array => {}
            Kind::Uint8ClampedArray | Kind::Float16Array | Kind::Float32Array | Kind::Float64Array => {
                return Err(refuse(vm, wanted));
            }
            _ if access != Access::Plain => return Err(refuse(vm, wanted)),
            _ => {}
        }
        if access == Access::Wait && !view.buffer(vm).0.is(vm, Kind::SharedArrayBuffer) {
            return Err(refuse(vm, "a shared typed array"));
        }
        let index = call.arg(1).to_index(vm, INVALID_INDEX)?;
        if index < length { Ok(Place { view, index, kind }) } else { Err(vm.range_error(INVALID_INDEX)) }
    }

    /// Changes the element's bits, and gives its old value. Converting the operands may have shrunk the buffer.
    fn update(self, vm: &mut Vm, call: Call, change: impl FnOnce(u64) -> u64) -> Completion {
        let Place { view, index, kind } = self;
        view.checked_len(vm).ok_or_else(|| detached(vm, call, "Atomics"))?;
        let old = with_words!(vm, view, |words: Word| {
            words.get_mut(index as usize).map(|word| widen(std::mem::replace(word, change(widen(*word)) as Word)))
        });
        old.map(|bits| kind.decode_element(vm, bits)).ok_or_else(|| vm.range_error(INVALID_INDEX))
    }

    /// An operand's bits, with none past the element's size.
    fn encode(self, vm: &mut Vm, value: Value) -> Completion<u64> {
        Ok(self.kind.encode_element(vm, value)? & u64::MAX >> (64 - (8 << self.kind.element_shift())))
    }

    fn byte_position(self, vm: &Vm) -> Value {
        (self.view.byte_offset(vm) + (self.index << self.kind.element_shift())).into()
    }

    /// The promises that wait in the element's buffer, oldest first, each with its byte position.
    fn waiters(self, vm: &mut Vm) -> Option<Table> {
        self.view.buffer(vm).0.get_private(vm, symbol::waiters).map(Value::assume)
    }
}

fn widen(word: impl Into<u64>) -> u64 {
    word.into()
}

fn load(vm: &mut Vm, call: Call) -> Completion {
    Place::of(vm, call, Access::Plain)?.update(vm, call, |old| old)
}

fn store(vm: &mut Vm, call: Call) -> Completion {
    let place = Place::of(vm, call, Access::Plain)?;
    let value = if place.kind.holds_bigints() {
        call.arg(2).to_bigint(vm)?.into()
    } else {
        call.arg(2).to_integer_or_infinity(vm)?.into()
    };
    let bits = place.encode(vm, value)?;
    place.update(vm, call, |_| bits).map(|_| value)
}

fn modify(vm: &mut Vm, call: Call, operation: fn(u64, u64) -> u64) -> Completion {
    let place = Place::of(vm, call, Access::Plain)?;
    let operand = place.encode(vm, call.arg(2))?;
    place.update(vm, call, |old| operation(old, operand))
}

fn compare_exchange(vm: &mut Vm, call: Call) -> Completion {
    let place = Place::of(vm, call, Access::Plain)?;
    let (expected, replacement) = (place.encode(vm, call.arg(2))?, place.encode(vm, call.arg(3))?);
    place.update(vm, call, |old| if old == expected { replacement } else { old })
}

fn pause(_: &mut Vm, _: Call) -> Completion {
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}

/// The place and how long to wait, or `None` if it does not hold what was expected.
/// <https://tc39.es/ecma262/#sec-dowait>
fn begin_wait(vm: &mut Vm, call: Call) -> Completion<Option<(Place, Duration)>> {
    let place = Place::of(vm, call, Access::Wait)?;
    let (expected, milliseconds) = (place.encode(vm, call.arg(2))?, call.arg(3).to_number(vm)?);
    let timeout = if milliseconds <= 0.0 {
        Duration::ZERO
    } else {
        Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or(Duration::MAX)
    };
    let current = place.update(vm, call, |old| old)?;
    Ok((place.encode(vm, current)? == expected).then_some((place, timeout)))
}

fn wait(vm: &mut Vm, call: Call) -> Completion {
    let Some((_, timeout)) = begin_wait(vm, call)? else { return Ok(JsString::new(vm, NOT_EQUAL).into()) };
    let start = Instant::now();
    while let Some(left) = timeout.checked_sub(start.elapsed()) {
        vm.poll()?;
        std::thread::sleep(left.min(NAP));
    }
    Ok(JsString::new(vm, TIMED_OUT).into())
}

fn wait_async(vm: &mut Vm, call: Call) -> Completion {
    let value: Value = match begin_wait(vm, call)? {
        None => JsString::new(vm, NOT_EQUAL).into(),
        Some((_, Duration::ZERO)) => JsString::new(vm, TIMED_OUT).into(),
        Some((place, timeout)) => add_waiter(vm, place, timeout)?,
    };
    let result = Object::new(vm);
    result.create_data_property(vm, name::r#async, value.is_object())?;
    result.create_data_property(vm, name::value, value).map(|()| result.into())
}

fn add_waiter(vm: &mut Vm, place: Place, timeout: Duration) -> Completion {
    let waiters = place.waiters(vm).unwrap_or_else(|| Table::new(vm, Table::BY_CONTENTS));
    place.view.buffer(vm).0.set_private(vm, symbol::waiters, Value::cell(waiters))?;
    let promise: Value = Promise::new(vm).0.into();
    waiters.set(vm, promise, place.byte_position(vm))?;
    if timeout != Duration::MAX {
        let time_out = Function::native(vm, &TIME_OUT[0], &[Value::cell(waiters), promise]);
        promise.assume::<Object>().set_private(vm, symbol::waiters, time_out.into())?;
        vm.call_after_delay(timeout, time_out)?;
    }
    Ok(promise)
}

/// Fulfils the promise, if it is still waiting.
fn wake(vm: &mut Vm, waiters: Table, promise: Value, outcome: &str) -> Completion<()> {
    let outcome = JsString::new(vm, outcome);
    if let Some(time_out) = promise.assume::<Object>().get_private(vm, symbol::waiters) {
        vm.cancel_delayed_call(time_out.assume());
    }
    if waiters.remove(vm, promise) { Promise(promise.assume()).resolve(vm, outcome.into()) } else { Ok(()) }
}

/// <https://tc39.es/ecma262/#sec-atomics.notify>
fn notify(vm: &mut Vm, call: Call) -> Completion {
    let place = Place::of(vm, call, Access::Notify)?;
    let most = if call.arg(2).is_undefined() { u64::MAX } else { call.arg(2).to_length(vm)? };
    let Some(waiters) = place.waiters(vm) else { return Ok(Value::int(0)) };
    let (mut cursor, mut woken) = (waiters.cursor(), 0);
    while let Some((promise, position)) = cursor.next(vm).filter(|_| woken < most) {
        if position == place.byte_position(vm) {
            wake(vm, waiters, promise, "ok")?;
            woken += 1;
        }
    }
    Ok(woken.into())
}
