//! Binary data: buffers, the views of them, and `Atomics`.

mod atomics;
mod buffer;
mod conversion;
mod data_view;
mod encoding;
mod typed_array;
mod typed_callbacks;
mod typed_methods;

use crate::support::callee_name;
use glowplug_vm::for_builtins::{Call, Completion, Native, Throw, Vm};

pub(crate) static NATIVES: &[&[Native]] = &[
    &buffer::CONSTRUCTORS,
    &buffer::FUNCTIONS,
    &buffer::PROTOTYPE,
    &buffer::SHARED_FUNCTIONS,
    &buffer::SHARED_PROTOTYPE,
    &data_view::CONSTRUCTOR,
    &data_view::GETTERS,
    &data_view::METHODS,
    &typed_array::BASE,
    &typed_array::CONSTRUCTORS,
    &typed_array::FUNCTIONS,
    &typed_methods::METHODS,
    &typed_callbacks::METHODS,
    &encoding::FUNCTIONS,
    &encoding::METHODS,
    &atomics::FUNCTIONS,
];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    buffer::install(vm)?;
    data_view::install(vm)?;
    typed_array::install(vm)?;
    atomics::install(vm)
}

/// `owner` is like "DataView.prototype".
#[cold]
fn detached(vm: &mut Vm, call: Call, owner: &str) -> Throw {
    let operation = match call.new_target() {
        Some(_) => "Construct".into(),
        None => format!("{owner}.{}", callee_name(vm, call)),
    };
    vm.type_error(&format!("Cannot perform {operation} on a detached or out-of-bounds ArrayBuffer"))
}

#[cold]
fn offset_out_of_bounds(vm: &mut Vm, offset: u64) -> Throw {
    vm.range_error(&format!("Start offset {offset} is outside the bounds of the buffer"))
}
