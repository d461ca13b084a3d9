//! Array buffers. Their bytes are in the heap's second region, and are freed when the collector finds the object dead.

use crate::{Completion, Kind, Object, Termination, Value, Vm, prefix};

const DATA: u32 = 0;
const LENGTH: u32 = 1;
/// How many bytes were allocated: a resizable buffer takes its maximum at once, as address space.
const RESERVED: u32 = 2;
const STATE: u32 = 3;
const FIXED: u64 = 0;
const RESIZABLE: u64 = 1;
const DETACHED: u64 = 2;

/// An `ArrayBuffer` or a `SharedArrayBuffer`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Buffer(pub Object);

impl Buffer {
    pub const MAX_LENGTH: u64 = 1 << 33;

    /// A zeroed buffer, resizable if it has a `max_length`, which is then at least `length`.
    pub fn new(vm: &mut Vm, kind: Kind, prototype: Object, length: u64, max_length: Option<u64>) -> Completion<Buffer> {
        let (object, reserved) = (Object::create(vm, kind, Some(prototype))?, max_length.unwrap_or(length) as usize);
        let fits = reserved as u64 <= Buffer::MAX_LENGTH && vm.make_room(reserved);
        let Some(data) = fits.then(|| vm.heap.buffers.allocate(reserved)).flatten() else {
            return Err(vm.reach_limit(Termination::HeapLimit, "Array buffer allocation failed"));
        };
        vm.heap.note_external_allocation(reserved);
        vm.buffers.push(Buffer(object));
        let state = if max_length.is_some() { RESIZABLE } else { FIXED };
        (0..)
            .zip([data as u64, length, reserved as u64, state])
            .for_each(|(slot, word)| object.set_word(vm, slot, word));
        Ok(Buffer(object))
    }

    pub fn from_value(vm: &Vm, value: Value) -> Option<Buffer> {
        value.as_kind(vm, Kind::ArrayBuffer).or(value.as_kind(vm, Kind::SharedArrayBuffer)).map(Buffer)
    }

    /// The offset of its first byte in `vm.heap.buffers`.
    #[inline]
    pub fn data(self, vm: &Vm) -> usize {
        self.0.word(vm, DATA) as usize
    }

    #[inline]
    pub fn len(self, vm: &Vm) -> u64 {
        self.0.word(vm, LENGTH)
    }

    pub fn is_resizable(self, vm: &Vm) -> bool {
        self.0.word(vm, STATE) & RESIZABLE != 0
    }

    pub fn max_length(self, vm: &Vm) -> u64 {
        self.0.word(vm, RESERVED)
    }

    #[inline]
    pub fn is_detached(self, vm: &Vm) -> bool {
        self.0.word(vm, STATE) & DETACHED != 0
    }

    pub fn bytes(self, vm: &Vm) -> &[u8] {
        vm.heap.buffers.bytes(self.data(vm), self.len(vm) as usize)
    }

    pub fn bytes_mut(self, vm: &mut Vm) -> &mut [u8] {
        let (data, len) = (self.data(vm), self.len(vm) as usize);
        vm.heap.buffers.bytes_mut(data, len)
    }

    /// `length` is at most the maximum.
    pub fn resize(self, vm: &mut Vm, length: u64) {
        if let Some(dropped) = self.bytes_mut(vm).get_mut(length as usize..) {
            dropped.fill(0);
        }
        self.0.set_word(vm, LENGTH, length);
        vm.break_protectors(crate::Protector::FixedBuffers as u32);
        let epoch = vm.heap.region.read::<u64>(prefix::BUFFER_EPOCH);
        vm.heap.region.write(prefix::BUFFER_EPOCH, epoch + 1);
    }

    /// Exchanges the bytes and the state. The caller then detaches one, which refreshes the views of both.
    pub fn swap_contents(self, vm: &mut Vm, other: Buffer) {
        for slot in DATA..=STATE {
            let word = self.0.word(vm, slot);
            self.0.set_word(vm, slot, other.0.word(vm, slot));
            other.0.set_word(vm, slot, word);
        }
    }

    pub fn detach(self, vm: &mut Vm) {
        self.release(vm);
        (0..STATE).for_each(|slot| self.0.set_word(vm, slot, 0));
        self.0.set_word(vm, STATE, self.0.word(vm, STATE) | DETACHED);
        self.resize(vm, 0);
    }

    pub(crate) fn release(self, vm: &mut Vm) {
        if !self.is_detached(vm) {
            let (data, reserved) = (self.data(vm), self.max_length(vm) as usize);
            vm.heap.buffers.free(data, reserved);
        }
    }

    /// Adds the bytes to an image in which this buffer's cell is at `moved`.
    pub(crate) fn write_to_image(self, vm: &Vm, writer: &mut glowplug_heap::ImageWriter, moved: u32) {
        if self.0.internal(vm, STATE).is_undefined() {
            return;
        }
        let data = writer.append_buffer(vm.heap.buffers.bytes(self.data(vm), self.max_length(vm) as usize));
        writer.copy.region.write(moved + super::OBJECT_SIZE + 8 * DATA, data as u64);
    }
}
