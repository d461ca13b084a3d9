//! What an engine for other code than JavaScript may use, besides [`for_builtins`](crate::for_builtins): its way in, and the layouts
//! that its calls rely on. See `execution/foreign.rs`.

pub use crate::execution::foreign::{Foreign, call_native, entry_cache, invoke};
pub use crate::field;
pub use crate::memory::Bytes;
pub use crate::memory::cell::{FLAGS, HEADER_SIZE, header};
pub use crate::object::function_field;
pub use crate::tiers::entry;
pub use crate::value::tag;
pub use crate::vm::vm_field;
pub use glowplug_heap::{Region, Reservation, Run, class_of, class_size};
