//! Running code: frames and calls, the interpreter with its inline caches, throwing, suspending and being interrupted.

mod call;
pub(crate) mod coroutine;
pub(crate) mod error;
pub(crate) mod foreign;
pub(crate) mod frame;
pub(crate) mod ic;
pub(crate) mod interpreter;
pub(crate) mod interrupt;
pub(crate) mod native;
pub(crate) mod runtime;
mod scope;
mod stack_trace;

pub use coroutine::{Coroutine, CoroutineState, SavedRegisters, coroutine_slot};
pub use error::{Completion, Termination, Throw};
pub use frame::{ArgumentCount, Frame};
pub use interrupt::Interrupter;
pub use native::{Call, Native, Shortcut, Thunk, hash_of_name};
pub use scope::Scope;
pub use stack_trace::StackFrame;
