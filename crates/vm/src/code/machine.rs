//! Machine code as the VM knows it, and the hook that a compiler plugs into.

use crate::cell::{cell, header};
use crate::{ArgumentCount, Cell, Completion, Frame, Function, Kind, Value, Vm};

/// The values of [`crate::Code::entry`]. Each is an offset in the compiler's code space, where the low ones are fixed.
pub mod entry {
    use crate::Thunk;

    pub const INTERPRET: u32 = 0;
    pub const NATIVE: u32 = SLOT_SIZE;
    pub const SLOT_SIZE: u32 = 256;
    /// The entries from `NATIVE` up to this one are native functions.
    pub const FIRST_COMPILED: u32 = NATIVE + SLOT_SIZE * (1 + Thunk::ALL.len() as u32);

    pub const fn of_thunk(thunk: Thunk) -> u32 {
        NATIVE + SLOT_SIZE * (1 + thunk as u32)
    }
}

pub struct CompileRequest {
    /// One of the closures. It has bytecode and feedback.
    pub function: Function,
    /// From this depth outwards, every closure that the code will run for has the same scopes as `function`.
    pub fixed_scope_depth: Option<u16>,
    /// How many times the function has been compiled before.
    pub version: u8,
    /// It will not be compiled again, so what the feedback has not yet seen must run well too.
    pub is_last: bool,
}

pub struct CompiledCode {
    /// The range in the code space. Calls enter at its start.
    pub offset: u32,
    pub size: u32,
    /// The cells whose offsets are in the instructions.
    pub references: Vec<u32>,
    /// Where a running frame can enter: positions in the bytecode, ascending, with offsets in the code space.
    pub entries: Vec<[u32; 2]>,
}

/// The ways from Rust into machine code. The last argument of each is an offset in the code space.
#[derive(Clone, Copy)]
pub struct Gateway {
    /// Calls a function's entry.
    pub call: unsafe extern "C" fn(&mut Vm, Frame, ArgumentCount, u32) -> Value,
    /// Goes on with a frame that is already running, from one of its code's `entries`.
    pub resume: unsafe extern "C" fn(&mut Vm, Frame, u32) -> Value,
}

/// # Safety
/// Running what `compile` returned, through the gateway, must do only what interpreting the bytecode would, for as long
/// as the compiler lives and the code is not released.
pub unsafe trait Compiler: Send {
    /// `None` leaves the function as it is.
    fn compile(&mut self, vm: &Vm, request: &CompileRequest) -> Option<(CompiledCode, Gateway)>;
    /// The code can no longer run.
    fn release(&mut self, offset: u32, size: u32);
}

cell! {
    /// Followed by the references, then the entries.
    pub struct MachineCode {
        pub code_offset: u32,
        pub code_size: u32,
        /// An older version, which frames may still be running.
        pub(crate) previous: Option<MachineCode>,
        pub(crate) reference_count: u32,
        pub(crate) entry_count: u32,
    }
}

impl MachineCode {
    pub(crate) fn new(vm: &mut Vm, compiled: &CompiledCode, previous: Option<MachineCode>) -> Completion<MachineCode> {
        let words = [&compiled.references[..], compiled.entries.as_flattened()].concat();
        let size = u64::from(MachineCode::SIZE) + 4 * words.len() as u64;
        let code = MachineCode(vm.try_allocate(size, header(compiled.offset, Kind::MachineCode, 0))?);
        code.set_code_size(vm, compiled.size);
        code.set_previous(vm, previous);
        code.set_reference_count(vm, compiled.references.len() as u32);
        code.set_entry_count(vm, compiled.entries.len() as u32);
        vm.heap.region.slice_mut(code.0 + MachineCode::SIZE, words.len() as u32).copy_from_slice(&words);
        Ok(code)
    }

    pub(crate) fn entry_at(self, vm: &Vm, position: u32) -> Option<u32> {
        let first = self.0 + MachineCode::SIZE + 4 * self.reference_count(vm);
        let (entries, _) = vm.heap.region.slice::<u32>(first, 2 * self.entry_count(vm)).as_chunks::<2>();
        entries.binary_search_by_key(&position, |entry| entry[0]).ok().map(|index| entries[index][1])
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn call_compiled(&mut self, frame: Frame, count: ArgumentCount, entry: u32) -> Value {
        // SAFETY: the entry came from the compiler, which vouches for it, and the frame's callee keeps it alive.
        unsafe { (self.tiers.gateway.call)(self, frame, count, entry) }
    }

    #[inline(always)]
    pub(crate) fn resume_compiled(&mut self, frame: Frame, entry: u32) -> Value {
        // SAFETY: as above.
        unsafe { (self.tiers.gateway.resume)(self, frame, entry) }
    }
}

impl Gateway {
    /// Stands in until there is machine code.
    pub(crate) const CLOSED: Gateway = {
        extern "C" fn call(_: &mut Vm, _: Frame, _: ArgumentCount, _: u32) -> Value {
            unreachable!("a function has an entry that no compiler made")
        }
        extern "C" fn resume(vm: &mut Vm, frame: Frame, entry: u32) -> Value {
            call(vm, frame, ArgumentCount(0), entry)
        }
        Gateway { call, resume }
    };
}
