//! What a compiler may use: the hook that it plugs into, the feedback that it reads, and the layouts that its code relies on.

pub use crate::buffer::{View, buffer_slot, view_slot};
pub use crate::code::{Bytecode, Code};
pub use crate::execution::ic::{CallTarget, Entry, MoreEntries, Site};
pub use crate::execution::interpreter::{Assist, Blueprint, Exit, ExitFrame, ExitReason, Service, Source, hint};
pub use crate::execution::{
    ArgumentCount, CoroutineState, Frame, SavedRegisters, Scope, Shortcut, Thunk, coroutine_slot,
};
pub use crate::field;
pub use crate::memory::{Cell, Kind, Table, TableStore, Values};
pub use crate::object::{
    Accessor, Function, InterestingKey, IterationKind, Object, Protector, Shape, Validity, array_iterator_slot,
    function_field, store_layout, string_iterator_slot, table_iterator_slot,
};
pub use crate::realm::{Intrinsic, Realm};
pub use crate::tiers::{
    Assumption, CompileRequest, CompiledCode, Compiler, Gateway, MachineCode, OptimizeRequest, OptimizedCode, Plan,
    entry,
};
pub use crate::value::{Arithmetic, BigInt, JsString, PropertyKey, Units, Value, name, tag};
pub use crate::vm::{Vm, vm_field};
pub use glowplug_bytecode::FunctionKind;

pub mod cell {
    pub use crate::memory::cell::{FLAGS, HEADER_SIZE, KIND, header};
}

pub mod ic {
    pub use crate::execution::ic::{
        CACHE_BITS, CACHE_HASH_MULTIPLIER, CACHE_KEY_SHIFT, DEFINING, STORE_CACHE_START, SharedCache,
    };
}

pub mod object {
    pub use crate::object::OBJECT_SIZE;
}

pub mod prefix {
    pub use crate::memory::prefix::{BROKEN_PROTECTORS, CHARACTER_SIZE, CHARACTERS, END};
}

pub mod string {
    pub use crate::value::string::{ATOM, CHARACTERS, FORWARDED, INDIRECT, INDIRECT_SIZE, LEFT, RIGHT, WIDE};
}

pub mod table {
    pub use crate::memory::table::{ENTRY_HASH, ENTRY_NEXT, ENTRY_SIZE, ENTRY_VALUE, HASH_MULTIPLIER};
}
