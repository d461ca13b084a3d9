//! Machine code as the VM knows it, and the hook that a compiler plugs into.

use crate::code::Code;
use crate::execution::ic::Feedback;
use crate::execution::{ArgumentCount, Frame, Scope};
use crate::memory::cell::{KIND, cell};
use crate::memory::{Bytes, Cell, Kind};
use crate::object::Function;
use crate::tiers::Assumption;
use crate::value::Value;
use crate::{Vm, field};
use glowplug_asm::SavedCode;

/// The values of [`crate::code::Code::entry`]. Each is an offset in the compiler's code space, where the low ones are fixed.
pub mod entry {
    use crate::execution::Thunk;

    pub const INTERPRET: u32 = 0;
    pub const NATIVE: u32 = SLOT_SIZE;
    /// Room for a jump. It is the same on every CPU, since the boot image holds entries.
    pub const SLOT_SIZE: u32 = 16;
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
    /// Where the code must record its calls' targets. It then also sets [`Code::WAS_CALLED`].
    pub calls: Option<Feedback>,
    /// The code must hand its frame over once its bytecode is [`WATCHED`](crate::code::Bytecode::WATCHED), and call
    /// [`HasHandler`](crate::execution::interpreter::Service::HasHandler) for each exception.
    pub is_debugged: bool,
}

pub struct OptimizeRequest {
    /// It has baseline code.
    pub code: Code,
    /// The heap offset of the loop at which frames enter the code, or zero if calls do.
    pub start: u32,
    /// Tells this version's exits from those of the function's other versions.
    pub serial: u8,
    /// The code's assumptions hold for as long as [`Code::generation`] is this.
    pub generation: u8,
    /// The one closure that the code will run for.
    pub only_closure: Option<Function>,
    pub fixed_scopes: Option<(u16, Scope)>,
    /// An instruction that has never run may become an exit.
    pub prunes: bool,
    /// The code must also poll when it, or a function that it has inlined, returns.
    pub is_profiled: bool,
}

/// What is known of optimized code before it is made.
pub struct Plan {
    /// Is not used twice by one compiler.
    pub job: u32,
    pub references: Vec<u32>,
    pub assumptions: Vec<Assumption>,
}

pub struct OptimizedCode {
    pub job: u32,
    pub offset: u32,
    /// Zero if the compiler gave up.
    pub size: u32,
    /// Encoded [`crate::execution::interpreter::Exit`]s.
    pub exits: Vec<u8>,
    pub time: std::time::Duration,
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
    /// The offset to which baseline code jumps to have the interpreter take its frame over.
    pub hand_over: u32,
}

/// # Safety
/// Running what `compile` returned, through the gateway, must do only what interpreting the bytecode would, for as long
/// as the compiler lives and the code is not released.
pub unsafe trait Compiler: Send {
    /// `None` leaves the function as it is.
    fn compile(&mut self, vm: &Vm, request: &CompileRequest) -> Option<(CompiledCode, Gateway)>;
    /// Reads all that it needs of the heap, and leaves the rest of the work to another thread. `None` is a refusal.
    fn start_optimizing(&mut self, vm: &Vm, request: &OptimizeRequest) -> Option<Plan>;
    /// Installs the result of the oldest job, if it is done or if the caller `waits` for it.
    fn take_optimized(&mut self, waits: bool) -> Option<OptimizedCode>;
    /// The registers that optimized code keeps, when it exits at this position.
    fn live_registers(&self, vm: &Vm, code: Code, bytecode: crate::code::Bytecode, position: u32) -> Vec<u16>;
    /// The code can no longer run.
    fn release(&mut self, offset: u32, size: u32);
    /// Names the code for profilers.
    fn announce(&mut self, vm: &Vm, machine: MachineCode);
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
        pub owner: Code,
        /// An older version, which frames may still be running.
        pub(crate) previous: Option<MachineCode>,
        pub(crate) reference_count: u32,
        pub(crate) entry_count: u32,
        /// The rest are for optimized code. Its first references are the names of its assumptions.
        assumption_count: u32,
        pub exits: Option<Bytes>,
        pub(crate) start: u32,
        pub(crate) serial: u32,
        generation: u32,
    }
}

/// What only optimized code has.
#[derive(Default)]
pub(crate) struct Speculation {
    start: u32,
    serial: u8,
    generation: u8,
    assumptions: Vec<u32>,
    pub(super) exits: u32,
}

impl Speculation {
    /// The assumptions are watched from now on.
    pub(super) fn new(vm: &mut Vm, request: &OptimizeRequest, assumptions: &[Assumption]) -> Speculation {
        let OptimizeRequest { start, serial, generation, .. } = *request;
        assumptions.iter().for_each(|assumption| assumption.watch(vm));
        Speculation {
            start,
            serial,
            generation,
            assumptions: assumptions.iter().map(|assumption| assumption.name()).collect(),
            exits: 0,
        }
    }
}

impl MachineCode {
    /// The words of the cell.
    pub(crate) fn encode(
        compiled: &CompiledCode,
        owner: Code,
        previous: Option<MachineCode>,
        speculation: &Speculation,
    ) -> Vec<u32> {
        let mut words = vec![0; MachineCode::SIZE as usize / 4];
        for (field, word) in [
            (field!(MachineCode.code_offset), compiled.offset),
            (KIND.into(), Kind::MachineCode as u32),
            (field!(MachineCode.code_size), compiled.size),
            (field!(MachineCode.owner), owner.0),
            (field!(MachineCode.previous), previous.map_or(0, Cell::offset)),
            (field!(MachineCode.reference_count), (speculation.assumptions.len() + compiled.references.len()) as u32),
            (field!(MachineCode.entry_count), compiled.entries.len() as u32),
            (field!(MachineCode.assumption_count), speculation.assumptions.len() as u32),
            (field!(MachineCode.exits), speculation.exits),
            (field!(MachineCode.start), speculation.start),
            (field!(MachineCode.serial), speculation.serial.into()),
            (field!(MachineCode.generation), speculation.generation.into()),
        ] {
            words[field as usize / 4] = word;
        }
        words.extend(speculation.assumptions.iter().chain(&compiled.references).chain(compiled.entries.as_flattened()));
        words
    }

    /// It never collects garbage, since some of the references may come from caches that keep nothing alive.
    pub(crate) fn new(
        vm: &mut Vm,
        compiled: &CompiledCode,
        owner: Code,
        previous: Option<MachineCode>,
        speculation: &Speculation,
    ) -> Option<MachineCode> {
        let words = MachineCode::encode(compiled, owner, previous, speculation);
        let code = MachineCode(vm.heap.allocate((4 * words.len() as u32).next_multiple_of(8))?);
        vm.heap.region.slice_mut(code.0, words.len() as u32).copy_from_slice(&words);
        Some(code)
    }

    pub(super) fn assumptions(self, vm: &Vm) -> &[u32] {
        vm.heap.region.slice(self.0 + MachineCode::SIZE, self.assumption_count(vm))
    }

    /// For optimized code: whether it has not been discarded.
    pub(crate) fn is_current(self, vm: &Vm) -> bool {
        self.generation(vm) == self.owner(vm).generation(vm).into()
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
        Gateway { call, resume, hand_over: 0 }
    };
}
