//! What optimized code asks of the VM with all of its registers kept. Only an exit can run a script.

use super::exits;
use crate::Vm;
use crate::buffer::View;
use crate::execution::Frame;
use crate::object::{MAX_DENSE, Object};
use crate::value::{Arithmetic, BigInt, JsString, Value};
use glowplug_bytecode::Reg;

/// Each takes up to two words, and gives one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Assist {
    /// `(size)`: the offset of a cell to fill in.
    Allocate,
    /// `(owner)`
    Barrier,
    /// `(object, index)`
    ElementBarrier,
    /// `(object, index)`: whether the dense store now has room for an element that is at most a little past its end.
    Grow,
    /// `(view)`: brings its length and data up to date.
    RefreshView,
    /// `(string)`: whether it is now flat.
    Flatten,
    /// `(value, value)`: a boolean.
    StrictEquals,
    /// `(double, double)`: a double.
    Remainder,
    /// `(BigInt, BigInt)`: the result of the operator that is the request's second byte, or `undefined` unless all are short.
    BigInt,
    /// `(number)`: see [`super::Exit`].
    Exit,
}

impl Assist {
    const ALL: [Assist; 10] = {
        use Assist::*;
        [Allocate, Barrier, ElementBarrier, Grow, RefreshView, Flatten, StrictEquals, Remainder, BigInt, Exit]
    };
    /// How many words are saved from registers. Those after them are the native frame's, from its frame pointer down.
    pub const SAVED_REGISTERS: u16 = 32;
    /// The native frame's first words: the request, whose upper half is how many slots of the value stack the code
    /// uses, and the two arguments.
    pub const REQUEST: u16 = 0;
    pub const ARGUMENTS: [u16; 2] = [1, 2];
    pub const RESERVED_WORDS: u16 = 3;
}

/// The words of the optimized code that asked. Both parts are on the native stack, and can be read as a frame can.
#[derive(Clone, Copy)]
pub(super) struct Saved {
    registers: Frame,
    frame_pointer: Frame,
}

impl Saved {
    pub(super) fn word(self, number: u16) -> Value {
        match number.checked_sub(Assist::SAVED_REGISTERS) {
            None => self.registers.get(Reg(number)),
            Some(below) => self.frame_pointer.below(usize::from(below) + 1).slot(0),
        }
    }
}

fn grow(vm: &mut Vm, object: Object, index: u32) -> bool {
    index <= object.capacity(vm) + tuning::elements::LARGEST_GAP
        && index < MAX_DENSE
        && vm.make_room(32 * (index as usize + 8))
        && object.reserve_dense(vm, index + 1).is_ok()
}

/// The operands and the result are the bits of doubles.
fn remainder(left: Value, right: Value) -> Value {
    let [left, right] = [left, right].map(|bits| f64::from_bits(bits.bits()));
    Value::double(Arithmetic::Rem.on_doubles(left, right).as_number().unwrap_or(f64::NAN))
}

pub(super) extern "C" fn assist(vm: &mut Vm, frame: Frame, frame_pointer: Frame, registers: Frame) -> Value {
    let saved = Saved { registers, frame_pointer };
    let [request, first, second] = [Assist::REQUEST, Assist::ARGUMENTS[0], Assist::ARGUMENTS[1]]
        .map(|word| saved.word(Assist::SAVED_REGISTERS + word));
    // A collection then scans the frames of inlined functions too.
    (vm.frame, vm.pc, vm.argument_count) = (frame, 0, request.tag());
    let object = Object(first.payload());
    let [number, detail, ..] = request.payload().to_le_bytes().map(usize::from);
    match Assist::ALL[number] {
        Assist::Allocate => return Value::from_bits(vm.allocate(first.payload(), 0).into()),
        Assist::Barrier => vm.heap.barrier(object.0),
        Assist::ElementBarrier => super::services::element_barrier(vm, object.0, second.payload()),
        Assist::Grow => return grow(vm, object, second.payload()).into(),
        Assist::RefreshView => _ = View(object).len(vm),
        Assist::Flatten => {
            JsString(object.0).flatten(vm);
            return JsString(object.0).as_flat(vm).is_some().into();
        }
        Assist::StrictEquals => return first.strict_equals(vm, second).into(),
        Assist::Remainder => return remainder(first, second),
        Assist::BigInt => {
            let result = BigInt(object.0).apply_if_short(vm, Arithmetic::ALL[detail], second.assume());
            return result.map_or(Value::UNDEFINED, Value::from);
        }
        Assist::Exit => return exits::take(vm, frame, saved, first.payload()).unwrap_or(Value::EXCEPTION),
    }
    Value::UNDEFINED
}
