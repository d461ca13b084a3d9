//! The table through which compiled code calls Rust, so that the code holds no address.

use super::{enter, operations};
use crate::Vm;
use crate::execution::{Frame, Shortcut};
use crate::object::Object;
use crate::value::Value;
use glowplug_bytecode::Opcode;

/// A C function whose first argument is the `Vm`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Service {
    /// `(frame, pc)`: the definition of the instruction at heap offset `pc`. It gives the value for `dst`, or for a
    /// conditional jump whether the condition holds, or `Value::EXCEPTION`. It gives the hole when an iteration is
    /// done, and for `Loop` an int32: the code offset at which to go on, or zero.
    Operation(Opcode),
    /// `(frame, count)`: runs a call whose callee has no machine code.
    Interpret,
    /// `(frame, count, code)`: runs a call to a native function.
    CallNative,
    /// `(frame, count)`: checks the stacks and the budget, makes `this`, pads the arguments and fills the prologue's
    /// registers. It may give `Value::EXCEPTION`.
    Enter,
    /// `(frame, pc)`: true or false, as the function has a handler for the instruction or not.
    HasHandler,
    /// `(frame)`: interprets the rest of a frame, from the VM's `pc`.
    TakeOver,
    /// `(owner)`: the write barrier.
    Barrier,
    /// `(object, index)`: the write barrier for a dense element.
    ElementBarrier,
    /// `(callee's frame, feedback, index)`: records the target of a call.
    RecordCall,
    /// `(frame, native frame, saved registers)`: see [`super::Assist`].
    Assist,
    /// `(frame)`: goes on with a coroutine, for an entry that cannot.
    Resume,
    /// `(frame, is_done, value)`: `{ value, done }`, for the native function that is running.
    NewIteratorResult,
    /// `(frame, pc, result)`: the rest of an `IteratorNext` that has called the method.
    UnpackIteratorResult,
    /// These three give a double. `(native's number, double)`: see [`Shortcut::OfNumber`].
    OfNumber,
    /// `(double, double)`
    Power,
    Random,
}

const OPERATIONS: usize = Opcode::ALL.len();
const COUNT: usize = Service::Random.index() + 1;

impl Service {
    /// Its place in the table, in words.
    pub const fn index(self) -> usize {
        match self {
            Service::Operation(opcode) => opcode as usize,
            Service::Interpret => OPERATIONS,
            Service::CallNative => OPERATIONS + 1,
            Service::Enter => OPERATIONS + 2,
            Service::HasHandler => OPERATIONS + 3,
            Service::Barrier => OPERATIONS + 4,
            Service::ElementBarrier => OPERATIONS + 5,
            Service::RecordCall => OPERATIONS + 6,
            Service::Assist => OPERATIONS + 7,
            Service::TakeOver => OPERATIONS + 8,
            Service::Resume => OPERATIONS + 9,
            Service::NewIteratorResult => OPERATIONS + 10,
            Service::UnpackIteratorResult => OPERATIONS + 11,
            Service::OfNumber => OPERATIONS + 12,
            Service::Power => OPERATIONS + 13,
            Service::Random => OPERATIONS + 14,
        }
    }
}

#[repr(transparent)]
pub(crate) struct Services([usize; COUNT]);

impl Services {
    pub(crate) fn new() -> Services {
        let mut table = [0; COUNT];
        for &(opcode, operation) in operations::ALL {
            table[Service::Operation(opcode).index()] = operation as usize;
        }
        for (service, function) in [
            (Service::Interpret, enter::interpret as *const ()),
            (Service::CallNative, crate::execution::native::call_native as *const ()),
            (Service::Enter, enter::enter_compiled as *const ()),
            (Service::HasHandler, has_handler as *const ()),
            (Service::TakeOver, enter::take_over as *const ()),
            (Service::Barrier, barrier as *const ()),
            (Service::ElementBarrier, element_barrier as *const ()),
            (Service::RecordCall, crate::execution::ic::record_call as *const ()),
            (Service::Assist, super::assist::assist as *const ()),
            (Service::Resume, enter::resume as *const ()),
            (Service::NewIteratorResult, new_iterator_result as *const ()),
            (Service::UnpackIteratorResult, unpack_iterator_result as *const ()),
            (Service::OfNumber, of_number as *const ()),
            (Service::Power, power as *const ()),
            (Service::Random, random as *const ()),
        ] {
            table[service.index()] = function as usize;
        }
        Services(table)
    }
}

pub(super) fn handler(vm: &Vm, frame: Frame, pc: u32) -> Option<u32> {
    frame.callee().code(vm).bytecode_with(vm, pc)?.handler_for(vm, pc)
}

/// `handler`, for an exception that has just reached the frame. A debugger may pause here.
pub(super) fn receive_exception(vm: &mut Vm, frame: Frame, pc: u32) -> Option<u32> {
    let handler = handler(vm, frame, pc);
    if vm.debugger.is_some() {
        vm.debug_unwinding(frame, pc, handler.is_some());
    }
    handler
}

extern "C" fn has_handler(vm: &mut Vm, frame: Frame, pc: u32) -> Value {
    receive_exception(vm, frame, pc).is_some().into()
}

extern "C" fn barrier(vm: &mut Vm, owner: u32) {
    vm.heap.barrier(owner);
}

pub(super) extern "C" fn element_barrier(vm: &mut Vm, object: u32, index: u32) {
    let object = Object(object);
    object.set_dense(vm, index, vm.read_value(object.element_address(vm, index)));
}

extern "C" fn new_iterator_result(vm: &mut Vm, frame: Frame, is_done: u32, value: Value) -> Value {
    (vm.frame, vm.pc, vm.argument_count) = (frame, 0, 0);
    Object::result_of(vm, value, is_done != 0).into()
}

extern "C" fn unpack_iterator_result(vm: &mut Vm, frame: Frame, pc: u32, result: Value) -> Value {
    (vm.frame, vm.pc) = (frame, pc);
    result.unpack_iterator_result(vm).map_or(Value::EXCEPTION, |value| value.unwrap_or(Value::HOLE))
}

extern "C" fn of_number(vm: &mut Vm, native: u32, number: f64) -> f64 {
    let Some(Shortcut::OfNumber(function)) = vm.natives.rows[native as usize].shortcut else { return f64::NAN };
    function(number)
}

extern "C" fn power(_: &mut Vm, base: f64, exponent: f64) -> f64 {
    crate::value::number::power(base, exponent)
}

extern "C" fn random(vm: &mut Vm) -> f64 {
    vm.random()
}
