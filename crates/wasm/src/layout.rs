//! What both compilers, the stubs and the engine agree on. Tables that machine code reads are made of 64-bit words.
//!
//! ```text
//! an instance's context          its module's table              a table of functions
//! +------------------+           +-------------------+           +---------+--------+
//! | header           | --------> | code | budget     |           | records | length |
//! | memories         |           | ...               |           +----|----+--------+
//! | tables           |           | signatures' ids   |                v
//! | globals          |           +-------------------+           the address of a record for each element
//! | function records |
//! +------------------+
//! ```
//!
//! A call passes the callee's context first. It follows Cranelift's `tail` convention, but no value goes on the stack: whatever
//! does not fit in the registers goes through the runtime's *transfer area*, which the receiver reads at once. So a tail call is
//! only a jump, and neither compiler has to know the other's frames.

use crate::module::{Module, Type};
use borsh::{BorshDeserialize, BorshSerialize};
use glowplug_asm::{FLOAT_ARG, TAIL_ARG};

pub(crate) const PAGE_SHIFT: u32 = 16;

/// The byte offset of a word.
pub(crate) const fn offset(word: usize) -> i32 {
    (word * size_of::<u64>()) as i32
}

/// The first words of a context.
pub(crate) mod context {
    /// The stub that runs a [`Service`](super::Service).
    pub const GATE: usize = 0;
    /// A stub that keeps every register. It checks the stack and deals with interruptions.
    pub const POLL: usize = 1;
    /// The stub that a function's first call goes to.
    pub const COMPILE: usize = 2;
    /// The address of the word that is above the stack pointer when a poll is due.
    pub const INTERRUPT_WORD: usize = 3;
    pub const MODULE_TABLE: usize = 4;
    pub const TRANSFER_AREA: usize = 5;
    /// The C library's `memmove` and `memset`.
    pub const COPY: usize = 6;
    pub const FILL: usize = 7;
    /// The address of the instance's Rust state.
    pub const STATE: usize = 8;
    pub const HEADER_SIZE: usize = 9;
}

/// The words of a function's record, by which it is called from another instance or through a table.
pub(crate) mod record {
    /// The address of the word that has the address of its code.
    pub const SLOT: usize = 0;
    /// For a function of JavaScript, the function itself.
    pub const CONTEXT: usize = 1;
    pub const SIGNATURE: usize = 2;
    /// For a function of JavaScript, its stub. The slot is then this word.
    pub const STUB: usize = 3;
    pub const SIZE: usize = 4;
}

/// The words that a context points to for a table of functions.
pub(crate) mod table {
    pub const RECORDS: usize = 0;
    pub const LENGTH: usize = 1;
    pub const SIZE: usize = 2;
}

/// How many words a value of any type takes.
pub(crate) const VALUE_SIZE: usize = 2;

/// The transfer area starts with a word for each register of a call, which only stubs use.
pub(crate) mod transfer {
    use super::{FLOAT_ARG, TAIL_ARG, VALUE_SIZE};

    pub const FLOATS: usize = TAIL_ARG.len();
    pub const VALUES: usize = FLOATS + FLOAT_ARG.len();
    pub const MOST_VALUES: usize = 1000;
    pub const SIZE: usize = VALUES + VALUE_SIZE * MOST_VALUES;

    /// The word of a value. An exception's payload is passed here too.
    pub const fn value(index: usize) -> usize {
        VALUES + VALUE_SIZE * index
    }
}

/// Where an argument or a result is. Only the low half of the word counts for a narrow one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// In this one of `TAIL_ARG`, or in `TAIL_RESULT`.
    Integer(usize),
    /// In this one of `FLOAT_ARG`.
    Float(usize),
    /// At this word of the transfer area.
    Transferred(usize),
}

impl Place {
    /// Its word in the transfer area, once a stub has stored the registers.
    pub(crate) fn word(self) -> usize {
        match self {
            Place::Integer(index) => index,
            Place::Float(index) => transfer::FLOATS + index,
            Place::Transferred(word) => word,
        }
    }

    /// `integers` and `floats` are the registers that may be used.
    fn assign(
        types: &[Type],
        mut integers: std::ops::Range<usize>,
        mut floats: std::ops::Range<usize>,
    ) -> impl Iterator<Item = (Type, Place)> {
        let mut transferred = 0..;
        types.iter().map(move |&type_| {
            let register = match type_ {
                Type::V128 => None,
                Type::F32 | Type::F64 => floats.next().map(Place::Float),
                _ => integers.next().map(Place::Integer),
            };
            (type_, register.unwrap_or_else(|| Place::Transferred(transfer::value(transferred.next().unwrap_or(0)))))
        })
    }

    pub(crate) fn of_arguments(types: &[Type]) -> impl Iterator<Item = (Type, Place)> {
        Place::assign(types, 1..TAIL_ARG.len(), 0..FLOAT_ARG.len())
    }

    pub(crate) fn of_results(types: &[Type]) -> impl Iterator<Item = (Type, Place)> {
        Place::assign(types, 0..1, 0..1)
    }
}

/// The words of a context after its header, and those of the module's table.
impl Module {
    pub(crate) fn memory_base_word(&self, memory: u32) -> usize {
        context::HEADER_SIZE + 2 * memory as usize
    }

    /// It has the address of the memory's length in bytes.
    pub(crate) fn memory_length_word(&self, memory: u32) -> usize {
        self.memory_base_word(memory) + 1
    }

    pub(crate) fn table_word(&self, table: u32) -> usize {
        self.memory_base_word(self.memories.len() as u32) + table as usize
    }

    /// It has the value, or its address if the global has an object.
    pub(crate) fn global_word(&self, global: u32) -> usize {
        self.table_word(self.tables.len() as u32) + VALUE_SIZE * global as usize
    }

    pub(crate) fn record_word(&self, function: u32) -> usize {
        self.global_word(self.globals.len() as u32) + record::SIZE * function as usize
    }

    pub(crate) fn context_size(&self) -> usize {
        self.record_word(self.functions.len() as u32)
    }

    /// For a function that is not imported. Its budget is in the next word.
    pub(crate) fn code_word(&self, function: u32) -> usize {
        2 * (function - self.imported_function_count()) as usize
    }

    pub(crate) fn budget_word(&self, function: u32) -> usize {
        self.code_word(function) + 1
    }

    pub(crate) fn signature_word(&self, signature: u32) -> usize {
        2 * self.defined_function_count() as usize + signature as usize
    }
}

macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub(crate) const ALL: &[$name] = &[$($name::$variant,)*];
        }
    };
}

numbered! {
    /// What machine code leaves to Rust. The gate takes a context, a [`Request`] and up to three operands, and gives a word. Unless a
    /// comment says otherwise, a service is the instruction of that name, whose immediates are in the request.
    Service {
        /// The request has a [`Trap`].
        Trap,
        /// Takes a function's index, and gives its code.
        Compile,
        Poll,
        /// The request has a function whose budget has run out. At a loop that can be entered, it takes the loop's position, and
        /// gives zero or code that goes on from there.
        Hot,
        /// For the stubs: calls the function that stands in the place of the context. The request has its signature's id.
        CallImport,
        /// For the stubs: converts a value of JavaScript to the type in the request.
        Convert,
        /// For the stubs: gives what JavaScript gets for the results in the transfer area. The request has their signature's id.
        GatherResults,
        /// For the stubs: the reverse, for several results.
        SpreadResults,
        /// For the stubs: goes on with the exception that is pending.
        Unwind,
        /// Its payload is in the transfer area.
        Throw,
        ThrowRef,
        /// In a handler: gives the exception.
        Caught,
        /// Takes an exception. If it has the tag, this gives one, and leaves its payload in the transfer area.
        Matches,
        MemoryGrow,
        MemoryCopy,
        MemoryFill,
        MemoryInit,
        DataDrop,
        /// These three take the sum of the address and the offset.
        Wait32,
        Wait64,
        Notify,
        TableGet,
        TableSet,
        TableSize,
        TableGrow,
        TableFill,
        TableCopy,
        TableInit,
        ElemDrop,
        RefFunc,
        /// These two are for references.
        GlobalGet,
        GlobalSet,
        Popcnt,
    }
}

numbered! {
    Trap {
        Unreachable,
        MemoryOutOfBounds,
        UnalignedAccess,
        DivideByZero,
        DivideUnrepresentable,
        RemainderByZero,
        FloatUnrepresentable,
        TableOutOfBounds,
        ElementsOutOfBounds,
        SignatureMismatch,
        NullException,
        WaitOnUnshared,
        StackOverflow,
    }
}

impl Service {
    /// The others are asked for by stubs, which have none at hand.
    pub(crate) fn has_context(self) -> bool {
        use Service::*;
        !matches!(self, Trap | Poll | CallImport | Convert | GatherResults | SpreadResults | Unwind)
    }

    /// Whether WebAssembly can catch what it throws. Any other failure counts as a trap.
    pub(crate) fn throws(self) -> bool {
        use Service::*;
        matches!(self, Throw | ThrowRef | CallImport | Convert | SpreadResults | Unwind)
    }

    pub(crate) fn is_for_table(self) -> bool {
        use Service::*;
        matches!(self, TableGet | TableSet | TableSize | TableGrow | TableFill | TableCopy | TableInit)
    }
}

impl Trap {
    /// As V8 words them, since programs test for some.
    pub(crate) fn message(self) -> &'static str {
        match self {
            Trap::Unreachable => "unreachable",
            Trap::MemoryOutOfBounds => "memory access out of bounds",
            Trap::UnalignedAccess => "operation does not support unaligned accesses",
            Trap::DivideByZero => "divide by zero",
            Trap::DivideUnrepresentable => "divide result unrepresentable",
            Trap::RemainderByZero => "remainder by zero",
            Trap::FloatUnrepresentable => "float unrepresentable in integer range",
            Trap::TableOutOfBounds => "table index is out of bounds",
            Trap::ElementsOutOfBounds => "element segment out of bounds",
            Trap::SignatureMismatch => "null function or function signature mismatch",
            Trap::NullException => "rethrowing null value",
            Trap::WaitOnUnshared => "Atomics.wait cannot be called in this context",
            Trap::StackOverflow => "Maximum call stack size exceeded",
        }
    }
}

/// A service with two numbers, of which the first has at most 24 bits.
#[derive(Clone, Copy)]
pub(crate) struct Request(pub(crate) Service, pub(crate) u32, pub(crate) u32);

impl Request {
    pub(crate) fn to_word(self) -> u64 {
        self.0 as u64 | u64::from(self.1) << 8 | u64::from(self.2) << 32
    }

    pub(crate) fn from_word(word: u64) -> Request {
        Request(Service::ALL[usize::from(word as u8)], word as u32 >> 8, (word >> 32) as u32)
    }
}

impl From<Service> for Request {
    fn from(service: Service) -> Request {
        Request(service, 0, 0)
    }
}

impl From<Trap> for Request {
    fn from(trap: Trap) -> Request {
        Request(Service::Trap, trap as u32, 0)
    }
}

/// A call, or an access that may fault.
#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Site {
    /// In the code: for a call, its return address. For an access, any place after its start and before the next site's.
    pub(crate) end: u32,
    /// In the binary.
    pub(crate) position: u32,
    /// In the code, where an exception from the call is caught. Zero if that is nowhere in this function.
    pub(crate) handler: u32,
}

/// What either compiler makes of a function.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Compiled {
    pub(crate) code: Vec<u8>,
    /// In the code.
    pub(crate) entry: u32,
    /// From its frame pointer down to its stack pointer.
    pub(crate) frame_size: u32,
    /// In the order of the code.
    pub(crate) sites: Vec<Site>,
    pub(crate) is_optimized: bool,
}

/// What the code depends on besides its module.
#[derive(Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(crate) struct Mode {
    /// Without guard pages, each access checks its bounds.
    pub(crate) is_guarded: bool,
    /// The code also polls when it returns, so that each tick of a profile goes to the function that it fell in.
    pub(crate) is_profiled: bool,
}

/// Where baseline code keeps a local, from its frame pointer. Optimized code that takes over a loop reads them there.
pub(crate) const fn local_offset(local: u32) -> i32 {
    -offset(local as usize + 2)
}
