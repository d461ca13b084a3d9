//! Array buffers, the stores that hold their bytes, and the views of them.
//!
//! ```text
//!  view                     buffer                    store
//! +---------+              +---------+
//! | buffer  | -----------> | store   | -----------> a cell in the region, for a small buffer or one from an image; or
//! | version |  = or stale  | version |               a row of `Stores`, with bytes that are mapped, the host's, or shared
//! | data    |  cached from | data    |
//! | length  |              | length  |
//! +---------+              +---------+
//! ```
//!
//! `data` is an address relative to the region's base, wherever the bytes are, so every tier reaches an element in the same way.
//! Detaching a buffer, resizing it or moving its bytes gives it a new version. Its views notice that on their next use, and the
//! optimized code that had its extent as a constant is discarded. No other buffer is concerned.
//!
//! Only the first internal slot of a buffer or a view holds a value. The collector skips the rest.

mod element;
mod linear;
mod shared;
mod store;
mod view;
mod waiting;

pub use shared::SharedBytes;
pub(crate) use store::Stores;
pub use view::{View, view_slot};
pub(crate) use waiting::NATIVES;
pub use waiting::WaitPlace;

use crate::Vm;
use crate::execution::{Completion, Termination, Throw};
use crate::memory::{Cell, Kind};
use crate::object::Object;
use crate::realm::Intrinsic;
use crate::value::Value;
use buffer_slot::*;
use glowplug_heap::{ByteSpan, OwnedBytes};

/// A buffer's internal slots.
pub mod buffer_slot {
    /// A `BufferBytes` cell, the number of a row of the `Stores`, `undefined` if it has no room, or `null` once it is detached.
    pub const STORE: u32 = 0;
    pub const VERSION: u32 = 1;
    pub const DATA: u32 = 2;
    /// If other threads can grow the buffer, its store has the length instead.
    pub const LENGTH: u32 = 3;
    /// `undefined` if the length is fixed.
    pub const MAX_LENGTH: u32 = 4;
}

/// An `ArrayBuffer` or a `SharedArrayBuffer`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Buffer(pub Object);

#[cold]
fn allocation_failed(vm: &mut Vm) -> Throw {
    vm.reach_limit(Termination::HeapLimit, "Array buffer allocation failed")
}

/// Collects if it is time to, and throws unless `bytes` more fit within the heap's limit.
fn require_room(vm: &mut Vm, bytes: u64) -> Completion<()> {
    if vm.make_room(bytes as usize) { Ok(()) } else { Err(allocation_failed(vm)) }
}

fn require_room_for(vm: &mut Vm, bytes: &OwnedBytes) -> Completion<()> {
    require_room(vm, (bytes.len() + bytes.overhead()) as u64)
}

impl Buffer {
    pub const MAX_LENGTH: u64 = 1 << 33;

    /// It has no bytes until it is given a store.
    fn empty(vm: &mut Vm, kind: Kind, prototype: Object, max_length: Option<u64>) -> Completion<Buffer> {
        let object = Object::create(vm, kind, Some(prototype))?;
        [VERSION, DATA, LENGTH].into_iter().for_each(|slot| object.set_word(vm, slot, 0));
        object.set_word(vm, MAX_LENGTH, max_length.unwrap_or(Value::UNDEFINED.bits()));
        Ok(Buffer(object))
    }

    /// A zeroed buffer, resizable if it has a `max_length`, which is then at least `length`.
    pub fn new(vm: &mut Vm, kind: Kind, prototype: Object, length: u64, max_length: Option<u64>) -> Completion<Buffer> {
        let (buffer, capacity) = (Buffer::empty(vm, kind, prototype, max_length)?, max_length.unwrap_or(length));
        if capacity > Buffer::MAX_LENGTH {
            return Err(allocation_failed(vm));
        }
        if OwnedBytes::gets_mapping(length as usize, max_length.map(|max_length| max_length as usize)) {
            // A collection that is due comes first, since it may leave a mapping to use again.
            require_room(vm, length)?;
            let bytes = buffer.zeroed_bytes(vm, length)?;
            require_room_for(vm, &bytes)?;
            buffer.give_owned_store(vm, bytes);
        } else if capacity > 0 {
            require_room(vm, capacity)?;
            buffer.give_cell_store(vm, capacity as u32)?;
        }
        buffer.0.set_word(vm, LENGTH, length);
        Ok(buffer)
    }

    /// An `ArrayBuffer` of the current realm that takes the bytes over.
    pub fn from_owned(vm: &mut Vm, bytes: OwnedBytes) -> Completion<Buffer> {
        let (prototype, length) = (vm.intrinsic(Intrinsic::ArrayBufferPrototype), bytes.len() as u64);
        let buffer = Buffer::empty(vm, Kind::ArrayBuffer, prototype, bytes.max_len().map(|max| max as u64));
        match buffer.and_then(|buffer| require_room_for(vm, &bytes).map(|()| buffer)) {
            Ok(buffer) => {
                buffer.give_owned_store(vm, bytes);
                buffer.0.set_word(vm, LENGTH, length);
                Ok(buffer)
            }
            Err(throw) => vm.call_host(|_| drop(bytes)).and(Err(throw)),
        }
    }

    pub fn from_value(vm: &Vm, value: Value) -> Option<Buffer> {
        value.as_kind(vm, Kind::ArrayBuffer).or(value.as_kind(vm, Kind::SharedArrayBuffer)).map(Buffer)
    }

    #[inline]
    pub fn len(self, vm: &Vm) -> u64 {
        let growable = self.shared_store(vm).filter(|_| self.is_resizable(vm));
        growable.map_or(self.0.word(vm, LENGTH), |shared| shared.len() as u64)
    }

    /// `None` if the length is fixed.
    fn resizable_to(self, vm: &Vm) -> Option<u64> {
        Some(self.0.word(vm, MAX_LENGTH)).filter(|&max_length| max_length != Value::UNDEFINED.bits())
    }

    pub fn is_resizable(self, vm: &Vm) -> bool {
        self.resizable_to(vm).is_some()
    }

    pub fn max_length(self, vm: &Vm) -> u64 {
        if self.is_detached(vm) { 0 } else { self.resizable_to(vm).unwrap_or(self.len(vm)) }
    }

    pub fn require_detachable(self, vm: &mut Vm) -> Completion<()> {
        if self.0.has(vm, Object::KEEPS_BYTES) {
            Err(vm.type_error("The ArrayBuffer is not detachable"))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn is_detached(self, vm: &Vm) -> bool {
        self.0.internal(vm, STORE) == Value::NULL
    }

    pub fn span(self, vm: &Vm) -> ByteSpan {
        ByteSpan { address: self.0.word(vm, DATA), len: self.len(vm) as usize, is_shared: self.has_other_users(vm) }
    }

    /// Must come with each change of its length or of where its bytes are.
    fn start_new_version(self, vm: &mut Vm) {
        self.0.let_vary(vm);
        self.0.set_word(vm, VERSION, self.0.word(vm, VERSION) + 1);
    }

    /// `length` is at most the maximum. False if this would shrink a `SharedArrayBuffer`.
    pub fn resize(self, vm: &mut Vm, length: u64) -> Completion<bool> {
        let old_length = self.len(vm);
        if length < old_length && self.0.is(vm, Kind::SharedArrayBuffer) {
            return Ok(false);
        }
        if length > self.capacity(vm) {
            self.move_out_of_region(vm)?;
        }
        let has_resized = self.resize_store(vm, old_length, length)?;
        if has_resized {
            self.0.set_word(vm, LENGTH, length);
            self.start_new_version(vm);
        }
        Ok(has_resized)
    }

    /// A new `ArrayBuffer` that has this one's bytes, with no copy. This one is detached.
    pub fn transfer(self, vm: &mut Vm) -> Completion<Buffer> {
        let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
        let target = Buffer::empty(vm, Kind::ArrayBuffer, prototype, self.resizable_to(vm))?;
        target.0.set_word(vm, LENGTH, self.len(vm));
        self.hand_store_to(vm, target);
        self.detach(vm);
        Ok(target)
    }

    /// Empties an `ArrayBuffer` for good.
    pub fn detach(self, vm: &mut Vm) {
        let bytes = self.detach_store(vm);
        // Dropping the host's bytes runs its code.
        _ = vm.call_host(|_| drop(bytes));
    }

    /// Detaches an `ArrayBuffer`, and gives its bytes. They are copied only if they are in the region, or pinned.
    pub fn into_owned(self, vm: &mut Vm) -> Completion<OwnedBytes> {
        let (length, mut copy) = (self.len(vm), None);
        if !self.is_sole_owner(vm) {
            copy = Some(self.copy_of_bytes(vm)?);
        }
        let own = self.detach_store(vm).and_then(std::sync::Arc::into_inner);
        let mut bytes = copy.or(own).unwrap_or_else(|| Vec::new().into());
        bytes.record_len(length as usize);
        Ok(bytes)
    }
}

impl Kind {
    /// Whether it is a kind of buffer or of view.
    #[inline(always)]
    pub(crate) fn is_binary(self) -> bool {
        self >= Kind::ArrayBuffer
    }
}
