//! Machine code as the VM knows it, and the hook that a compiler plugs into.

use crate::cell::{KIND, cell, header};
use crate::{ArgumentCount, Bytes, Cell, Code, Completion, Frame, Kind, Scope, Value, Vm, field};
use glowplug_asm::SavedCode;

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
    /// It has bytecode and feedback.
    pub code: Code,
    /// At this depth, every closure that the code will run for has this scope.
    pub fixed_scopes: Option<(u16, Scope)>,
    /// How many times the function has been compiled before.
    pub version: u8,
    /// It will not be compiled again, so what the feedback has not yet seen must run well too.
    pub is_last: bool,
    /// While a profile is recorded: a 64-bit count for each site, of its uses while it is megamorphic. The code must also
    /// poll when it returns.
    pub miss_counts: Option<Bytes>,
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
    /// Names restored code for profilers.
    fn announce(&mut self, vm: &Vm, code: Code, offset: u32, size: u32);
    /// Another of its kind, with no code yet.
    fn for_image(&self) -> Box<dyn Compiler>;
    /// All of its code.
    fn save(&self) -> Vec<u8>;
    /// Starts with what `save` gave. `None` if that cannot run here.
    fn restore(&mut self, saved: SavedCode) -> Option<Gateway>;
}

cell! {
    /// Followed by the references, then the entries.
    pub struct MachineCode {
        pub code_offset: u32,
        pub code_size: u32,
        pub(crate) owner: Code,
        /// An older version, which frames may still be running.
        pub(crate) previous: Option<MachineCode>,
        pub(crate) reference_count: u32,
        pub(crate) entry_count: u32,
    }
}

impl MachineCode {
    /// The words of the cell.
    pub(crate) fn encode(compiled: &CompiledCode, owner: Code, previous: Option<MachineCode>) -> Vec<u32> {
        let mut words = vec![0; MachineCode::SIZE as usize / 4];
        for (field, word) in [
            (field!(MachineCode.code_offset), compiled.offset),
            (KIND.into(), Kind::MachineCode as u32),
            (field!(MachineCode.code_size), compiled.size),
            (field!(MachineCode.owner), owner.0),
            (field!(MachineCode.previous), previous.map_or(0, Cell::offset)),
            (field!(MachineCode.reference_count), compiled.references.len() as u32),
            (field!(MachineCode.entry_count), compiled.entries.len() as u32),
        ] {
            words[field as usize / 4] = word;
        }
        words.extend(compiled.references.iter().chain(compiled.entries.as_flattened()));
        words
    }

    pub(crate) fn new(vm: &mut Vm, compiled: &CompiledCode, owner: Code) -> Completion<MachineCode> {
        let words = MachineCode::encode(compiled, owner, owner.machine(vm));
        let code = MachineCode(vm.try_allocate(4 * words.len() as u64, header(0, Kind::MachineCode, 0))?);
        vm.heap.region.slice_mut(code.0, words.len() as u32).copy_from_slice(&words);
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
