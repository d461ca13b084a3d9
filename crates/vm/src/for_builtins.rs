//! What a built-in may use. The public API is written against this too, since a host's functions are built-ins of its own.
//!
//! It has values and the operations of the specification on them. It has nothing of tiers, caches or frames.

pub use crate::buffer::{Buffer, SharedBytes, View, WaitPlace};
pub use crate::code::{Code, CodeProfile, LineAndColumn, Script, ScriptKind, ScriptProfile};
pub use crate::execution::runtime::Resources;
pub use crate::execution::{
    Call, Completion, Coroutine, CoroutineState, Interrupter, Native, Shortcut, StackFrame, Termination, Throw, Thunk,
    hash_of_name,
};
pub use crate::memory::{
    Cell, Cursor, HeapEdgeLabel, HeapGraph, HeapNode, HeapNodeKind, ImageContents, Kind, List, Remains, StringMark,
    Table, Values,
};
pub use crate::object::{
    Accessor, Attributes, Descriptor, Function, HostData, Integrity, InterestingKey, IterationKind, IteratorRecord,
    Object, Property, Protector, Shape, array_iterator_slot, string_iterator_slot, table_iterator_slot,
};
pub use crate::observation::debugger::{
    AsyncStack, Onward, Pause, PausedFrame, ScopeKind, ScopeView, ScriptStop, Thrown,
};
pub use crate::observation::{Activity, FunctionCounts, Reading, Sample};
pub use crate::pattern::{Flags, Pattern, Span};
pub use crate::realm::module::{Module, ModuleLoader, ModuleType};
pub use crate::realm::{Capability, Intrinsic, Promise, PromiseState, Realm, Rejection};
pub use crate::tiers::Compiler;
pub use crate::value::{
    BigInt, Flat, JsString, PreferredType, PropertyKey, StringBuilder, Symbol, Units, Unpacked, Value, is_whitespace,
    name, symbol,
};
pub use crate::vm::{Options, Vm};
pub use glowplug_bytecode::{Block, BlockKind, Counting, Goal, Resumption, StopKind};
pub use glowplug_heap::{
    ByteSpan, BytesMut, Generation, HeapOptions, IMAGE_ALIGNMENT, ImageError, ImageSource, OutsideMemory, OwnedBytes,
    PinnedBytes,
};

pub mod module {
    pub use crate::realm::module::{ModuleLoader, Status, import_dynamically};
}

pub mod number {
    pub use crate::value::number::{Text, from_binary_digits, from_float16_bits, from_units, power, to_float16_bits};
}

pub mod pattern {
    pub use crate::pattern::LAST_INDEX_SLOT;
}

pub mod runtime {
    pub use crate::execution::runtime::{async_from_sync, indirect_eval, suppress};
}
