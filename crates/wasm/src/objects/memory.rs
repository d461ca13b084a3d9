//! `WebAssembly.Memory`. Its bytes are its buffer's: see `buffer/linear.rs` in the `vm` crate.

use super::trap;
use super::values::{Api, member, store_maximum, stored_maximum};
use crate::engine::Engine;
use crate::layout::{PAGE_SHIFT, Trap};
use crate::module::{Limits, MemoryType};
use glowplug_vm::for_builtins::{
    Buffer, ByteSpan, Call, Cell, Completion, Integrity, Intrinsic, Kind, Native, Object, Vm, WaitPlace,
};
use glowplug_vm::for_foreign::Reservation;
use std::time::Duration;

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("Memory", 1, construct)];
pub(super) static PROTOTYPE: [Native; 2] = [Native::method("grow", 1, grow), Native::getter("buffer", buffer)];

const BUFFER: u32 = 0;
/// In pages.
const MAXIMUM: u32 = 1;
/// For machine code: the bare count of bytes. As a value it is a tiny double.
const LENGTH: u32 = 2;

const MAX_PAGES: u64 = 1 << (u32::BITS - PAGE_SHIFT);

#[derive(Clone, Copy)]
pub(crate) struct Memory(pub(crate) Object);

impl Memory {
    pub(super) fn empty(vm: &mut Vm) -> Completion<Memory> {
        Object::of_kind(vm, Kind::WasmMemory, Intrinsic::WasmMemoryPrototype).map(Memory)
    }

    pub(super) fn initialize(self, vm: &mut Vm, MemoryType { limits, is_shared }: MemoryType) -> Completion<Memory> {
        self.0.set_internal(vm, MAXIMUM, store_maximum(limits.maximum));
        let (kind, reservation) =
            (if is_shared { Kind::SharedArrayBuffer } else { Kind::ArrayBuffer }, self.reservation(vm)?);
        let buffer = Buffer::linear(vm, kind, limits.initial << PAGE_SHIFT, reservation)?;
        self.take(vm, buffer).map(|_| self)
    }

    /// For the buffer of another runtime's shared memory.
    pub(super) fn around(vm: &mut Vm, buffer: Buffer, maximum: u64) -> Completion<Memory> {
        let memory = Memory::empty(vm)?;
        memory.0.set_internal(vm, MAXIMUM, maximum);
        memory.take(vm, buffer).map(|_| memory)
    }

    fn take(self, vm: &mut Vm, buffer: Buffer) -> Completion<Buffer> {
        self.0.set_internal(vm, BUFFER, buffer.0);
        self.0.set_word(vm, LENGTH, buffer.len(vm));
        if self.is_shared(vm) {
            buffer.0.set_integrity(vm, Integrity::Frozen)?;
        }
        Ok(buffer)
    }

    fn reservation(self, vm: &mut Vm) -> Completion<Reservation> {
        let pages = stored_maximum(self.0.internal(vm, MAXIMUM)).unwrap_or(MAX_PAGES);
        Ok(Reservation { max_len: (pages << PAGE_SHIFT) as usize, is_guarded: Engine::of(vm)?.is_guarded() })
    }

    /// A shared memory may have outgrown it.
    fn last_buffer(self, vm: &Vm) -> Buffer {
        Buffer(self.0.internal(vm, BUFFER).assume())
    }

    /// Gives a memory from an image its reservation again. It says whether guard pages follow it.
    fn make_linear(self, vm: &mut Vm) -> Completion<bool> {
        let reservation = self.reservation(vm)?;
        self.last_buffer(vm).make_linear(vm, reservation)
    }

    pub(super) fn buffer(self, vm: &mut Vm) -> Completion<Buffer> {
        let buffer = self.last_buffer(vm);
        if !self.is_shared(vm) {
            return Ok(buffer);
        }
        // Once other threads have its bytes, they can no longer move.
        self.make_linear(vm)?;
        if buffer.len(vm) == buffer.linear_len(vm) {
            return Ok(buffer);
        }
        let successor = buffer.shared_successor(vm)?;
        self.take(vm, successor)
    }

    fn is_shared(self, vm: &Vm) -> bool {
        self.last_buffer(vm).0.is(vm, Kind::SharedArrayBuffer)
    }

    pub(super) fn type_(self, vm: &Vm) -> MemoryType {
        let (initial, maximum) =
            (self.last_buffer(vm).linear_len(vm) >> PAGE_SHIFT, stored_maximum(self.0.internal(vm, MAXIMUM)));
        MemoryType { limits: Limits { initial, maximum }, is_shared: self.is_shared(vm) }
    }

    /// For a context: the addresses of the bytes and of their count. Neither ever changes.
    pub(super) fn addresses(self, vm: &mut Vm) -> Completion<[usize; 2]> {
        if !self.make_linear(vm)? && Engine::of(vm)?.is_guarded() {
            return Err(vm.throw_error(
                Intrinsic::WasmLinkErrorPrototype,
                "The memory is from a runtime that has no guard pages",
            ));
        }
        let (heap, buffer) = (vm.heap.region.base().expose_provenance(), self.last_buffer(vm));
        let own_length = heap + (self.0.offset() + Object::internal_position(LENGTH)) as usize;
        let length = if self.is_shared(vm) { buffer.address_of_shared_length(vm)? } else { own_length };
        Ok([heap.wrapping_add(buffer.span(vm).address as usize), length])
    }

    /// Gives the earlier count of pages, or `None` if there is no room.
    pub(crate) fn grow(self, vm: &mut Vm, pages: u64) -> Completion<Option<u64>> {
        self.make_linear(vm)?;
        let Some((old_length, successor)) = self.last_buffer(vm).grow_linear(vm, pages << PAGE_SHIFT)? else {
            return Ok(None);
        };
        self.take(vm, successor).map(|_| Some(old_length >> PAGE_SHIFT))
    }

    /// It traps unless all of the part is in the memory.
    pub(crate) fn part(self, vm: &mut Vm, start: u64, length: u64) -> Completion<ByteSpan> {
        let buffer = self.last_buffer(vm);
        let whole = ByteSpan { len: buffer.linear_len(vm) as usize, ..buffer.span(vm) };
        let range = start as usize..(start + length) as usize;
        if range.end <= whole.len { Ok(whole.part(range)) } else { Err(trap(vm, Trap::MemoryOutOfBounds)) }
    }

    pub(super) fn write(self, vm: &mut Vm, start: u64, bytes: &[u8]) -> Completion<()> {
        self.part(vm, start, bytes.len() as u64).map(|part| vm.heap.region.edit_span::<u8>(part).copy_from_slice(bytes))
    }

    /// `None` if the memory is not shared.
    fn wait_place(self, vm: &mut Vm, position: u64, size: usize) -> Completion<Option<WaitPlace>> {
        self.part(vm, position, size as u64)?;
        let buffer = self.buffer(vm)?;
        Ok(self.is_shared(vm).then_some(WaitPlace { buffer, position: position as usize, size }))
    }

    /// The timeout is in nanoseconds, and a negative one never passes.
    pub(crate) fn wait(self, vm: &mut Vm, position: u64, size: usize, expected: u64, timeout: i64) -> Completion<u64> {
        let place = self.wait_place(vm, position, size)?.ok_or_else(|| trap(vm, Trap::WaitOnUnshared))?;
        Ok(place.wait(vm, expected, u64::try_from(timeout).map_or(Duration::MAX, Duration::from_nanos))? as u64)
    }

    pub(crate) fn notify(self, vm: &mut Vm, position: u64, most: u64) -> Completion<u64> {
        self.wait_place(vm, position, size_of::<u32>())?.map_or(Ok(0), |place| place.notify(vm, most))
    }
}

fn construct(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Memory");
    let (new_target, descriptor) = (api.new_target(vm, call)?, api.descriptor(vm, call)?);
    api.check_address_type(vm, descriptor)?;
    let (limits, is_shared) = (api.limits(vm, descriptor)?, member(vm, descriptor, "shared")?.to_boolean(vm));
    if limits.maximum.unwrap_or(limits.initial) > MAX_PAGES {
        return Err(api.range_error(vm, &format!("A memory has at most {MAX_PAGES} pages")));
    }
    if is_shared && limits.maximum.is_none() {
        return Err(api.type_error(vm, "If shared is true, maximum property should be defined."));
    }
    let object = Object::from_constructor(vm, Kind::WasmMemory, new_target, Intrinsic::WasmMemoryPrototype)?;
    Memory(object).initialize(vm, MemoryType { limits, is_shared }).map(|_| object.into())
}

fn grow(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Memory.grow");
    let (memory, pages) =
        (Memory(api.receiver(vm, call, Kind::WasmMemory)?), api.count(vm, "Argument 0", call.arg(0))?);
    memory.grow(vm, pages.into())?.map(Into::into).ok_or_else(|| api.range_error(vm, "Maximum memory size exceeded"))
}

fn buffer(vm: &mut Vm, call: Call) -> Completion {
    Memory(Api("Memory.buffer").receiver(vm, call, Kind::WasmMemory)?).buffer(vm).map(|buffer| buffer.0.into())
}
