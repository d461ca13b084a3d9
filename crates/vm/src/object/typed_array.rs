//! Typed arrays and data views. <https://tc39.es/ecma262/#sec-typedarray-exotic-objects>
//!
//! A view caches where its bytes are and how many elements it has. Detaching or resizing any buffer starts a new
//! epoch, and a view from an older one works the two out again.

use super::{Behavior, ordinary};
use crate::{
    Attributes, BigInt, Buffer, Cell, Completion, Descriptor, Flat, Kind, List, Object, Property, PropertyKey, Value,
    Vm, number, prefix,
};

/// A view's internal slots.
pub mod view_slot {
    pub const BUFFER: u32 = 0;
    pub const EPOCH: u32 = 1;
    /// The offset of the first byte in the buffer region.
    pub const DATA: u32 = 2;
    /// Zero when the view is out of bounds.
    pub const LENGTH: u32 = 3;
    pub const BYTE_OFFSET: u32 = 4;
    /// As given to the constructor, or `undefined` for a view that tracks its buffer's length.
    pub const FIXED_LENGTH: u32 = 5;
}
use view_slot::*;

impl Kind {
    /// The logarithm of an element's size. A data view's elements are bytes.
    #[inline(always)]
    pub const fn element_shift(self) -> u32 {
        match self {
            Kind::Int16Array | Kind::Uint16Array | Kind::Float16Array => 1,
            Kind::Int32Array | Kind::Uint32Array | Kind::Float32Array => 2,
            Kind::Float64Array | Kind::BigInt64Array | Kind::BigUint64Array => 3,
            _ => 0,
        }
    }

    pub const fn holds_bigints(self) -> bool {
        matches!(self, Kind::BigInt64Array | Kind::BigUint64Array)
    }

    /// Converts a value to the bits of an element of this kind, which may run scripts.
    #[inline]
    pub fn encode_element(self, vm: &mut Vm, value: Value) -> Completion<u64> {
        if self.holds_bigints() {
            return Ok(value.to_bigint(vm)?.low_bits(vm));
        }
        let number = value.to_number(vm)?;
        Ok(match self {
            Kind::Uint8ClampedArray => (number.round_ties_even() as u8).into(),
            Kind::Float16Array => number::to_float16_bits(number).into(),
            Kind::Float32Array => (number as f32).to_bits().into(),
            Kind::Float64Array => number.to_bits(),
            _ => (number::to_int32(number) as u32).into(),
        })
    }

    /// The value of an element of this kind. Bits past its size are ignored.
    #[inline]
    pub fn decode_element(self, vm: &mut Vm, bits: u64) -> Value {
        match self {
            Kind::Int8Array => Value::int((bits as i8).into()),
            Kind::Int16Array => Value::int((bits as i16).into()),
            Kind::Uint16Array => (bits as u16).into(),
            Kind::Int32Array => Value::int(bits as i32),
            Kind::Uint32Array => (bits as u32).into(),
            Kind::Float16Array => number::from_float16_bits(bits as u16).into(),
            Kind::Float32Array => f64::from(f32::from_bits(bits as u32)).into(),
            Kind::Float64Array => f64::from_bits(bits).into(),
            Kind::BigInt64Array => BigInt::from_i64(vm, bits as i64).into(),
            Kind::BigUint64Array => BigInt::from_u64(vm, bits).into(),
            _ => (bits as u8).into(),
        }
    }
}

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

    pub fn buffer(self, vm: &Vm) -> Buffer {
        Buffer(self.0.internal(vm, BUFFER).assume())
    }

    pub fn byte_offset(self, vm: &Vm) -> u64 {
        self.0.word(vm, BYTE_OFFSET)
    }

    pub fn tracks_length(self, vm: &Vm) -> bool {
        self.0.internal(vm, FIXED_LENGTH).is_undefined()
    }

    pub(super) fn has_fixed_length(self, vm: &Vm) -> bool {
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

    #[cold]
    fn refresh(self, vm: &mut Vm) {
        let length = self.checked_len(vm).unwrap_or(0);
        let data = if length == 0 { 0 } else { self.buffer(vm).data(vm) as u64 + self.byte_offset(vm) };
        self.0.set_word(vm, LENGTH, length);
        self.0.set_word(vm, DATA, data);
        self.0.set_word(vm, EPOCH, vm.heap.region.read(prefix::BUFFER_EPOCH));
    }

    /// The offset of its bytes and its length, if what it has cached of them is current.
    pub fn cached_extent(self, vm: &Vm) -> Option<(u64, u64)> {
        let is_current = self.0.word(vm, EPOCH) == vm.heap.region.read::<u64>(prefix::BUFFER_EPOCH);
        is_current.then(|| (self.0.word(vm, DATA), self.0.word(vm, LENGTH)))
    }

    /// In elements; zero if the view is out of bounds.
    #[inline(always)]
    pub fn len(self, vm: &mut Vm) -> u64 {
        if self.0.word(vm, EPOCH) != vm.heap.region.read::<u64>(prefix::BUFFER_EPOCH) {
            self.refresh(vm);
        }
        self.0.word(vm, LENGTH)
    }

    /// The offset in `vm.heap.buffers` and the number of the bytes that are now in view.
    #[inline(always)]
    pub fn span(self, vm: &mut Vm) -> (usize, usize) {
        let len = self.len(vm) << self.0.kind(vm).element_shift();
        (self.0.word(vm, DATA) as usize, len as usize)
    }

    #[inline]
    pub fn bytes_mut(self, vm: &mut Vm) -> &mut [u8] {
        let (data, len) = self.span(vm);
        vm.heap.buffers.bytes_mut(data, len)
    }

    /// `None` if the index is out of range.
    #[inline]
    pub fn get(self, vm: &mut Vm, index: u64) -> Option<Value> {
        let kind = self.0.kind(vm);
        let bytes = self.bytes_mut(vm).get((index as usize).checked_mul(1 << kind.element_shift())?..)?;
        let bits = match kind.element_shift() {
            0 => (*bytes.first()?).into(),
            1 => u16::from_ne_bytes(*bytes.first_chunk()?).into(),
            2 => u32::from_ne_bytes(*bytes.first_chunk()?).into(),
            _ => u64::from_ne_bytes(*bytes.first_chunk()?),
        };
        Some(kind.decode_element(vm, bits))
    }

    /// Converts the value, then stores it if the index is in range.
    #[inline]
    pub fn set(self, vm: &mut Vm, index: u64, value: Value) -> Completion<()> {
        let kind = self.0.kind(vm);
        let bits = kind.encode_element(vm, value)?;
        if index < self.len(vm) {
            let bytes = &mut self.bytes_mut(vm)[(index as usize) << kind.element_shift()..];
            match kind.element_shift() {
                0 => bytes[0] = bits as u8,
                1 => bytes[..2].copy_from_slice(&(bits as u16).to_ne_bytes()),
                2 => bytes[..4].copy_from_slice(&(bits as u32).to_ne_bytes()),
                _ => bytes[..8].copy_from_slice(&bits.to_ne_bytes()),
            }
        }
        Ok(())
    }
}

/// The position that a canonical numeric key names, which is past any length if it is not a natural number.
fn position(vm: &Vm, key: PropertyKey) -> Option<u64> {
    let Some(atom) = key.as_atom() else { return key.as_index().map(u64::from) };
    let units = Flat(atom).units(vm);
    if !matches!(u8::try_from(units.get(0)?), Ok(b'0'..=b'9' | b'-' | b'I' | b'N')) {
        return None;
    }
    let (text, value) = (units.to_rust(), number::from_units(units));
    let is_natural = value.fract() == 0.0 && value.is_sign_positive();
    (text == "-0" || text == ryu_js::Buffer::new().format(value)).then_some(if is_natural {
        value as u64
    } else {
        u64::MAX
    })
}

fn element(vm: &mut Vm, array: Object, key: PropertyKey) -> Option<Value> {
    View(array).get(vm, position(vm, key)?)
}

pub(super) struct TypedArray;

impl Behavior for TypedArray {
    fn claims(&self, vm: &Vm, key: PropertyKey) -> bool {
        position(vm, key).is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, array: Object, key: PropertyKey) -> Completion<Option<Property>> {
        Ok(element(vm, array, key).map(|value| Property::new(value, Attributes::ALL)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        array: Object,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let restricts = [descriptor.configurable, descriptor.enumerable, descriptor.writable].contains(&Some(false));
        if element(vm, array, key).is_none() || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        if let Some(value) = descriptor.value {
            self.set(vm, array, key, value, array.into())?;
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, array: Object, key: PropertyKey) -> Completion<bool> {
        Ok(element(vm, array, key).is_none())
    }

    fn own_keys(&self, vm: &mut Vm, array: Object) -> Completion<List> {
        let length = View(array).len(vm).try_into().unwrap_or(u32::MAX);
        ordinary::own_keys(vm, array, length, None)
    }

    fn has_property(&self, vm: &mut Vm, array: Object, key: PropertyKey) -> Completion<Option<bool>> {
        Ok(Some(element(vm, array, key).is_some()))
    }

    fn get(&self, vm: &mut Vm, array: Object, key: PropertyKey, _: Value) -> Completion<Option<Value>> {
        Ok(Some(element(vm, array, key).unwrap_or(Value::UNDEFINED)))
    }

    fn set(
        &self,
        vm: &mut Vm,
        array: Object,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> Completion<Option<bool>> {
        if receiver == array.into() {
            return View(array).set(vm, position(vm, key).unwrap_or(u64::MAX), value).map(|()| Some(true));
        }
        Ok(element(vm, array, key).is_none().then_some(true))
    }
}
