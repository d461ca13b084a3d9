//! *Foreign* code, which is WebAssembly: machine code that keeps no frames on the value stack.
//!
//! Scripts enter it by calling a native function that has [`Thunk::Foreign`](crate::execution::Thunk). That function's frame
//! stands for all of the foreign frames above it, and a hook lists those for stack traces and profiles.

use crate::Vm;
use crate::execution::{ArgumentCount, Completion, Frame};
use crate::object::Function;
use crate::value::Value;
use std::any::Any;

/// Gives the foreign frames that the frame at this address stands for, innermost first. Each is a function of
/// [`Code::foreign`](crate::code::Code::foreign), and a position in its script.
type ListFrames = fn(&Vm, usize) -> Vec<(Function, u32)>;

/// Gives the file in which the machine code with this key is kept between runs.
type OpenCodeFile = dyn Fn(u64) -> Option<std::fs::File> + Send;

#[derive(Default)]
pub struct Foreign {
    /// The address of a table of [`entry_cache::COUNT`] rows, or zero.
    pub entry_cache: usize,
    pub list_frames: Option<ListFrames>,
    pub open_code_file: Option<Box<OpenCodeFile>>,
    pub state: Option<Box<dyn Any + Send>>,
}

/// The table by which compiled code goes from a foreign function's offset straight to machine code. That gets the arguments of
/// [`call_native`], and then the address of the row.
pub mod entry_cache {
    pub const COUNT: u32 = 1024;
    pub const ROW_SIZE: u32 = 32;
    /// The row of a function is at its offset, masked by this.
    pub const MASK: u32 = (COUNT - 1) * ROW_SIZE;
    /// These are within a row.
    pub const FUNCTION: i32 = 0;
    pub const CODE: i32 = 8;
}

/// Runs a frame whose callee is native, as the interpreter would.
pub extern "C" fn call_native(vm: &mut Vm, frame: Frame, count: ArgumentCount) -> Value {
    super::native::call_native(vm, frame, count, frame.callee().code(vm).0)
}

/// Runs a frame whose callee is any callable.
pub extern "C" fn invoke(vm: &mut Vm, frame: Frame, count: ArgumentCount) -> Value {
    vm.invoke(frame, count)
}

impl Vm {
    /// In a native function: the address of its frame, and how many arguments that has.
    pub fn native_frame(&self) -> (usize, u32) {
        (self.frame.address(), self.argument_count)
    }

    /// Polls for foreign code, between two of whose instructions other scripts may run.
    pub fn poll_foreign(&mut self) -> Completion<()> {
        self.poll_between_instructions()?;
        self.check_stack()
    }
}
