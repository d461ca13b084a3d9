//! <https://tc39.es/ecma262/#sec-atomics-object>

use super::detached;
use super::typed_array::class_name;
use crate::support::define_namespace;
use glowplug_vm::for_builtins::{Call, Cell, Completion, Kind, Native, Object, Value, View, Vm, WaitPlace, name};
use std::time::Duration;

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

const INVALID_INDEX: &str = "Invalid atomic access index";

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

    /// Changes the element's bits if `change` gives others, and gives its old value. Converting the operands may have shrunk the
    /// buffer.
    fn update(self, vm: &mut Vm, call: Call, change: impl Fn(u64) -> Option<u64>) -> Completion {
        let Place { view, index, kind } = self;
        view.checked_len(vm).ok_or_else(|| detached(vm, call, "Atomics"))?;
        let element = view.element(vm, index).ok_or_else(|| vm.range_error(INVALID_INDEX))?;
        let old = vm.heap.region.update_element(element, change);
        Ok(kind.decode_element(vm, old))
    }

    /// An operand's bits, with none past the element's size.
    fn encode(self, vm: &mut Vm, value: Value) -> Completion<u64> {
        Ok(self.kind.encode_element(vm, value)? & u64::MAX >> (64 - (8 << self.kind.element_shift())))
    }

    fn in_buffer(self, vm: &Vm) -> WaitPlace {
        let (size, start) = (1 << self.kind.element_shift(), self.view.byte_offset(vm) as usize);
        WaitPlace { buffer: self.view.buffer(vm), position: start + size * self.index as usize, size }
    }
}

fn load(vm: &mut Vm, call: Call) -> Completion {
    Place::of(vm, call, Access::Plain)?.update(vm, call, |_| None)
}

fn store(vm: &mut Vm, call: Call) -> Completion {
    let place = Place::of(vm, call, Access::Plain)?;
    let value = if place.kind.holds_bigints() {
        call.arg(2).to_bigint(vm)?.into()
    } else {
        call.arg(2).to_integer_or_infinity(vm)?.into()
    };
    let bits = place.encode(vm, value)?;
    place.update(vm, call, |_| Some(bits)).map(|_| value)
}

fn modify(vm: &mut Vm, call: Call, operation: fn(u64, u64) -> u64) -> Completion {
    let place = Place::of(vm, call, Access::Plain)?;
    let operand = place.encode(vm, call.arg(2))?;
    place.update(vm, call, |old| Some(operation(old, operand)))
}

fn compare_exchange(vm: &mut Vm, call: Call) -> Completion {
    let place = Place::of(vm, call, Access::Plain)?;
    let (expected, replacement) = (place.encode(vm, call.arg(2))?, place.encode(vm, call.arg(3))?);
    place.update(vm, call, |old| (old == expected).then_some(replacement))
}

fn pause(_: &mut Vm, _: Call) -> Completion {
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}

/// The place, the bits that it is expected to hold, and how long to wait. <https://tc39.es/ecma262/#sec-dowait>
fn read_wait(vm: &mut Vm, call: Call) -> Completion<(WaitPlace, u64, Duration)> {
    let place = Place::of(vm, call, Access::Wait)?;
    let (expected, milliseconds) = (place.encode(vm, call.arg(2))?, call.arg(3).to_number(vm)?);
    let timeout = if milliseconds <= 0.0 {
        Duration::ZERO
    } else {
        Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or(Duration::MAX)
    };
    Ok((place.in_buffer(vm), expected, timeout))
}

fn wait(vm: &mut Vm, call: Call) -> Completion {
    let (place, expected, timeout) = read_wait(vm, call)?;
    Ok(place.wait(vm, expected, timeout)?.to_value(vm))
}

fn wait_async(vm: &mut Vm, call: Call) -> Completion {
    let (place, expected, timeout) = read_wait(vm, call)?;
    let (value, result) = (place.wait_async(vm, expected, timeout)?, Object::new(vm));
    result.create_data_property(vm, name::r#async, value.is_object())?;
    result.create_data_property(vm, name::value, value).map(|()| result.into())
}

/// <https://tc39.es/ecma262/#sec-atomics.notify>
fn notify(vm: &mut Vm, call: Call) -> Completion {
    let place = Place::of(vm, call, Access::Notify)?.in_buffer(vm);
    let most = if call.arg(2).is_undefined() { u64::MAX } else { call.arg(2).to_length(vm)? };
    if place.buffer.0.is(vm, Kind::SharedArrayBuffer) {
        place.notify(vm, most).map(Value::from)
    } else {
        Ok(Value::int(0))
    }
}
