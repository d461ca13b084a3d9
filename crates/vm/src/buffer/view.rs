//! Typed arrays and data views. Each caches where its bytes are and how many elements it has, as of a version of its buffer.

use super::{Buffer, buffer_slot};
use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Cell, Kind};
use crate::object::Object;
use crate::value::Value;
use glowplug_heap::ByteSpan;
use view_slot::*;

/// A view's internal slots.
pub mod view_slot {
    pub const BUFFER: u32 = 0;
    /// The version of the buffer for which `DATA` and `LENGTH` are right.
    pub const VERSION: u32 = 1;
    /// The address of the first byte, from the region's base.
    pub const DATA: u32 = 2;
    /// Zero when the view is out of bounds.
    pub const LENGTH: u32 = 3;
    pub const BYTE_OFFSET: u32 = 4;
    /// As given to the constructor, or `undefined` for a view that tracks its buffer's length.
    pub const FIXED_LENGTH: u32 = 5;
}

/// No buffer has this version. A view has it while its length follows one that other threads can change.
const NEVER_CURRENT: u64 = u64::MAX;

/// A typed array or a data view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct View(pub Object);

impl View {
    /// Ties a new object of a view's kind to its buffer. With no `length`, in elements, it tracks the buffer's.
    pub fn attach(vm: &mut Vm, object: Object, buffer: Buffer, byte_offset: u64, length: Option<u64>) -> View {
        object.set_internal(vm, BUFFER, buffer.0);
        object.set_word(vm, BYTE_OFFSET, byte_offset);
        object.set_word(vm, FIXED_LENGTH, length.unwrap_or(Value::UNDEFINED.bits()));
        View(object).refresh(vm);
        View(object)
    }

    pub fn typed_array(vm: &Vm, value: Value) -> Option<View> {
        value.as_object().filter(|object| object.kind(vm).is_typed_array()).map(View)
    }

    /// A typed array or a data view.
    pub fn from_value(vm: &Vm, value: Value) -> Option<View> {
        View::typed_array(vm, value).or(value.as_kind(vm, Kind::DataView).map(View))
    }

    #[inline(always)]
    pub fn buffer(self, vm: &Vm) -> Buffer {
        Buffer(self.0.internal(vm, BUFFER).assume())
    }

    pub fn byte_offset(self, vm: &Vm) -> u64 {
        self.0.word(vm, BYTE_OFFSET)
    }

    pub fn tracks_length(self, vm: &Vm) -> bool {
        self.0.internal(vm, FIXED_LENGTH).is_undefined()
    }

    pub(crate) fn has_fixed_length(self, vm: &Vm) -> bool {
        let buffer = self.buffer(vm);
        !self.tracks_length(vm) && (!buffer.is_resizable(vm) || buffer.0.is(vm, Kind::SharedArrayBuffer))
    }

    /// The length, or `None` if the buffer is detached or has shrunk from under the view.
    pub fn checked_len(self, vm: &Vm) -> Option<u64> {
        let buffer = Some(self.buffer(vm)).filter(|buffer| !buffer.is_detached(vm))?;
        let room = buffer.len(vm).checked_sub(self.byte_offset(vm))? >> self.0.kind(vm).element_shift();
        if self.tracks_length(vm) {
            Some(room)
        } else {
            Some(self.0.word(vm, FIXED_LENGTH)).filter(|&length| length <= room)
        }
    }

    /// What the slots `VERSION`, `DATA` and `LENGTH` should hold, if the buffer's bytes are at `buffer_data`.
    pub(crate) fn fresh_slots(self, vm: &Vm, buffer_data: u64) -> [(u32, u64); 3] {
        let (buffer, length) = (self.buffer(vm), self.checked_len(vm).unwrap_or(0));
        let data = if length == 0 { 0 } else { buffer_data.wrapping_add(self.byte_offset(vm)) };
        [(VERSION, buffer.0.word(vm, buffer_slot::VERSION)), (DATA, data), (LENGTH, length)]
    }

    #[cold]
    fn refresh(self, vm: &mut Vm) {
        let buffer = self.buffer(vm);
        for (slot, word) in self.fresh_slots(vm, buffer.0.word(vm, buffer_slot::DATA)) {
            self.0.set_word(vm, slot, word);
        }
        if self.tracks_length(vm) && buffer.shared_store(vm).is_some() {
            self.0.set_word(vm, VERSION, NEVER_CURRENT);
        }
    }

    #[inline(always)]
    fn is_current(self, vm: &Vm) -> bool {
        self.0.word(vm, VERSION) == self.buffer(vm).0.word(vm, buffer_slot::VERSION)
    }

    /// The address of its bytes and its length, if what it has cached of them is current.
    pub fn cached_extent(self, vm: &Vm) -> Option<(u64, u64)> {
        self.is_current(vm).then(|| (self.0.word(vm, DATA), self.0.word(vm, LENGTH)))
    }

    /// In elements; zero if the view is out of bounds.
    #[inline(always)]
    pub fn len(self, vm: &mut Vm) -> u64 {
        if !self.is_current(vm) {
            self.refresh(vm);
        }
        self.0.word(vm, LENGTH)
    }

    /// The bytes that are now in view.
    #[inline(always)]
    pub fn span(self, vm: &mut Vm) -> ByteSpan {
        let len = (self.len(vm) << self.0.kind(vm).element_shift()) as usize;
        ByteSpan { address: self.0.word(vm, DATA), len, is_shared: self.buffer(vm).has_other_users(vm) }
    }

    /// The bytes of one element, or `None` if the index is out of range.
    #[inline(always)]
    pub fn element(self, vm: &mut Vm, index: u64) -> Option<ByteSpan> {
        let (all, shift) = (self.span(vm), self.0.kind(vm).element_shift());
        (index < all.len as u64 >> shift).then(|| ByteSpan {
            address: all.address.wrapping_add(index << shift),
            len: 1 << shift,
            ..all
        })
    }

    /// `None` if the index is out of range.
    #[inline]
    pub fn get(self, vm: &mut Vm, index: u64) -> Option<Value> {
        let element = self.element(vm, index)?;
        Some(self.0.kind(vm).decode_element(vm, vm.heap.region.load_element(element)))
    }

    /// Converts the value, then stores it if the index is in range.
    #[inline]
    pub fn set(self, vm: &mut Vm, index: u64, value: Value) -> Completion<()> {
        let bits = self.0.kind(vm).encode_element(vm, value)?;
        if let Some(element) = self.element(vm, index) {
            vm.heap.region.store_element(element, bits);
        }
        Ok(())
    }
}
