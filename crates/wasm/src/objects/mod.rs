//! Modules, instances, memories and the rest as objects, with the JavaScript API.
//! <https://webassembly.github.io/spec/js-api/>

mod exception;
mod function;
mod global;
mod imports;
mod instance;
mod instantiate;
mod memory;
mod module;
mod namespace;
mod overwritten;
pub mod portable;
mod restoring;
mod table;
mod values;

pub(crate) use exception::Exception;
pub(crate) use function::{call_import, gather_results, spread_results};
pub(crate) use global::Global;
pub(crate) use instance::InstanceState;
pub(crate) use memory::Memory;
pub(crate) use module::{make_marker, marker_of};
pub use namespace::{IS_SUPPORTED, NATIVES, install};
pub(crate) use table::{Element, Table};
pub(crate) use values::to_bits;

use crate::layout::Trap;
use glowplug_vm::for_builtins::{Intrinsic, Throw, Vm};

#[cold]
pub(crate) fn trap(vm: &mut Vm, trap: Trap) -> Throw {
    match trap {
        Trap::StackOverflow => vm.overflow(),
        _ => vm.throw_error(Intrinsic::WasmRuntimeErrorPrototype, trap.message()),
    }
}
