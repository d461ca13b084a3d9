//! The layout of a store of dense elements, for Rust and for compiled code.
//!
//! ```text
//! cell                          Object::elements
//! v                             v
//! | header | distance, capacity | element 0 | element 1 | ...
//!            `----- bounds ----'
//! ```
//!
//! To the collector it is a `Values` cell, whose first value is the *bounds*: the distance from the cell's start to element zero,
//! and the capacity from there on. Removing the first element moves the bounds forward over it, and copies nothing.

use crate::memory::Kind;
use crate::memory::cell::HEADER_SIZE;
use crate::value::Value;

const VALUE_SIZE: u32 = size_of::<Value>() as u32;

/// From the start of a new store to element zero.
pub const START: u32 = HEADER_SIZE + VALUE_SIZE;
/// How many values the header counts besides the elements.
pub const EXTRA_VALUES: u32 = 1;
pub const KIND: Kind = Kind::Values;

/// These three are positions from element zero.
pub const BOUNDS: i16 = -(VALUE_SIZE as i16);
pub const DISTANCE: i16 = BOUNDS;
pub const CAPACITY: i16 = BOUNDS + size_of::<u32>() as i16;

/// The position from a new store's start of what is at `from_elements`.
pub const fn from_start(from_elements: i16) -> u32 {
    START.wrapping_add_signed(from_elements as i32)
}

pub const fn size(capacity: u32) -> u64 {
    START as u64 + VALUE_SIZE as u64 * capacity as u64
}

pub const fn header(capacity: u32) -> u64 {
    crate::memory::cell::header(capacity.wrapping_add(EXTRA_VALUES), KIND, 0)
}

/// No capacity is large enough to look like a tag, so this is a double.
pub const fn bounds(capacity: u32, distance: u32) -> Value {
    Value::tagged(capacity, distance)
}
