//! Values, strings, shapes, objects, inline caches, the interpreter, realms, jobs and modules. It does no I/O, and
//! knows a JIT only as a [`Compiler`].

mod bigint;
mod buffer;
mod call;
pub mod cell;
mod code;
mod convert;
mod coroutine;
mod coverage;
mod deferred;
mod error;
mod finalizers;
mod for_in;
mod frame;
mod function;
mod gc;
mod host_object;
pub mod ic;
pub mod interpreter;
mod interrupt;
mod intrinsics;
mod iterate;
mod key;
mod kind;
mod list;
pub mod module;
mod names;
mod native;
pub mod number;
pub mod object;
mod operators;
mod owned_rows;
pub mod pattern;
pub mod prefix;
mod profiler;
mod promise;
mod realm;
pub mod runtime;
mod scope;
mod shape;
mod stack_trace;
pub mod string;
pub mod table;
mod tiers;
mod value;
mod vm;

pub use bigint::BigInt;
pub use buffer::{Buffer, SharedBytes, View, WaitOutcome, WaitPlace, buffer_slot, view_slot};
pub use cell::{Cell, Holds};
pub use code::{Bytecode, Code, CodeStore, LineAndColumn, ScopeInfo, Script};
pub use convert::PreferredType;
pub use coroutine::{Coroutine, CoroutineState};
pub use coverage::{FunctionCounts, Reading};
pub use error::{Completion, Termination, Throw};
pub use frame::{ArgumentCount, Frame};
pub use function::{Function, function_field};
pub use gc::{Census, ImageContents, ImageSummary};
pub use glowplug_bytecode::{Block, BlockKind, Counting, FunctionKind, Goal, Resumption};
pub use glowplug_heap::{
    BytesMut, Generation, HeapOptions, IMAGE_ALIGNMENT, ImageError, ImageSource, OutsideMemory, OwnedBytes,
    PinnedBytes, Span,
};
pub use host_object::{HostData, SaveHook};
pub use interrupt::Interrupter;
pub use intrinsics::Intrinsic;
pub use iterate::{IterationKind, IteratorRecord, array_iterator_slot};
pub use key::{PropertyKey, Symbol};
pub use kind::Kind;
pub use list::{Bytes, List, Values};
pub use names::{name, symbol};
pub use native::{Call, Native, NativeFn, Thunk, hash_of_name};
pub(crate) use object::Origin;
pub use object::{Accessor, Attributes, Descriptor, Integrity, Object, Property, Protector, Validity};
pub use operators::Arithmetic;
pub use profiler::{Activity, Recording, Sample};
pub use promise::{Capability, Promise, PromiseState, Rejection};
pub use realm::{Realm, Roots};
pub use scope::Scope;
pub use shape::{InterestingKey, Shape, Slot};
pub use stack_trace::StackFrame;
pub use string::{Flat, JsString, StringBuilder, Units, is_whitespace};
pub use table::{Cursor, Table, TableStore};
pub use tiers::{
    Assumption, CompileRequest, CompiledCode, Compiler, Gateway, MachineCode, OptimizeRequest, OptimizedCode, Plan,
    entry,
};
pub use value::{Unpacked, Value, tag};
pub use vm::{Options, Vm, vm_field};
