//! The buffers of WebAssembly's memories.
//!
//! A memory's bytes never move: they lie at the start of a reservation that is as large as the memory may become. Its buffer has a
//! fixed length, so each growth is followed by a *successor* on the same bytes. An `ArrayBuffer` is then detached, and a
//! `SharedArrayBuffer` goes on showing what it did.

use super::buffer_slot::LENGTH;
use super::{Buffer, allocation_failed, require_room_for};
use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Cell, Kind};
use crate::object::Object;
use crate::realm::Intrinsic;
use glowplug_heap::{Generation, OwnedBytes, Reservation};

/// How many bytes are looked at together when those from an image are copied, so that pages of zeros are never touched.
const COPIED_CHUNK: usize = 4096;

/// What a memory leaves of the heap's limit, so that the script can go on after one is refused.
const HEADROOM: usize = 2 << 20;

impl Buffer {
    /// `kind` says whether it is shared.
    pub fn linear(vm: &mut Vm, kind: Kind, length: u64, reservation: Reservation) -> Completion<Buffer> {
        let buffer = Buffer::successor_of_kind(vm, kind)?;
        let bytes = reserve(vm, length, reservation)?;
        buffer.give_owned_store(vm, bytes);
        buffer.0.set_word(vm, LENGTH, length);
        Ok(buffer)
    }

    fn successor_of_kind(vm: &mut Vm, kind: Kind) -> Completion<Buffer> {
        let is_shared = kind == Kind::SharedArrayBuffer;
        let prototype = if is_shared { Intrinsic::SharedArrayBufferPrototype } else { Intrinsic::ArrayBufferPrototype };
        let buffer = Buffer::empty(vm, kind, vm.intrinsic(prototype), None)?;
        buffer.0.add_flags(vm, Object::KEEPS_BYTES);
        Ok(buffer)
    }

    /// For a memory's buffer: gives it its reservation again, if it has come from an image. It says whether guard pages follow it.
    pub fn make_linear(self, vm: &mut Vm, reservation: Reservation) -> Completion<bool> {
        if let Some(store) = self.outside_store(vm) {
            match store.bytes.is_guarded() {
                Some(is_guarded) => return Ok(is_guarded),
                None if store.shared.is_some() => {
                    return Err(vm.type_error("The memory was shared before it was restored"));
                }
                None => {}
            }
        }
        let (length, mut bytes) = (self.len(vm), reserve(vm, self.len(vm), reservation)?);
        let saved = vm.heap.region.read_span::<u8>(self.span(vm));
        for (from, to) in saved.chunks(COPIED_CHUNK).zip(bytes.chunks_mut(COPIED_CHUNK)) {
            if from != [0; COPIED_CHUNK] {
                to.copy_from_slice(from);
            }
        }
        self.detach(vm);
        self.give_owned_store(vm, bytes);
        self.0.set_word(vm, LENGTH, length);
        Ok(reservation.is_guarded)
    }

    /// For a shared memory's buffer: the address of the word that has the memory's present length.
    pub fn address_of_shared_length(self, vm: &mut Vm) -> Completion<usize> {
        Ok(self.share(vm)?.address_of_len())
    }

    /// The length of the memory, which for a shared one may be more than this buffer's.
    pub fn linear_len(self, vm: &Vm) -> u64 {
        self.shared_store(vm).map_or(self.len(vm), |shared| shared.len() as u64)
    }

    /// Gives the memory's earlier length and this buffer's successor, or `None` if there is no room.
    pub fn grow_linear(self, vm: &mut Vm, added: u64) -> Completion<Option<(u64, Buffer)>> {
        let successor = Buffer::successor_of_kind(vm, self.0.kind(vm))?;
        if self.0.is(vm, Kind::SharedArrayBuffer) {
            self.share(vm)?;
        }
        let fits = added <= Buffer::MAX_LENGTH && vm.make_room(added as usize + HEADROOM);
        let Some(store) = self.outside_store(vm).filter(|_| fits) else { return Ok(None) };
        let old_length = match &store.shared {
            Some(shared) => shared.grow_linear(added as usize),
            None => Some(self.len(vm) as usize).filter(|length| store.bytes.commit(length + added as usize)),
        };
        let Some(old_length) = old_length else { return Ok(None) };
        if let Some(store) = self.outside_store_mut(vm) {
            store.counted += added as usize;
            vm.heap.add_owned(added as usize);
        }
        if self.shared_store(vm).is_some() {
            return Ok(Some((old_length as u64, self.shared_successor(vm)?)));
        }
        successor.0.set_word(vm, LENGTH, old_length as u64 + added);
        self.hand_store_to(vm, successor);
        self.detach(vm);
        Ok(Some((old_length as u64, successor)))
    }

    /// For a shared memory's buffer: another, which shows all of the memory and is counted in its place.
    pub fn shared_successor(self, vm: &mut Vm) -> Completion<Buffer> {
        let shared = self.share(vm)?.showing_all();
        let successor = Buffer::from_shared(vm, shared)?;
        let take =
            |store: &mut super::store::Store| (std::mem::take(&mut store.counted), std::mem::take(&mut store.overhead));
        if let Some(counts) = self.outside_store_mut(vm).map(take)
            && let Some(store) = successor.outside_store_mut(vm)
        {
            (store.counted, store.overhead) = counts;
        }
        Ok(successor)
    }
}

fn reserve(vm: &mut Vm, length: u64, reservation: Reservation) -> Completion<OwnedBytes> {
    if !vm.make_room(length as usize + HEADROOM) {
        return Err(vm.range_error("A WebAssembly memory of this size does not fit within the heap's limit"));
    }
    // Dead memories may be holding the address space.
    let bytes = OwnedBytes::linear(length as usize, reservation).or_else(|| {
        vm.collect_garbage(Generation::All);
        OwnedBytes::linear(length as usize, reservation)
    });
    let bytes = bytes.ok_or_else(|| allocation_failed(vm))?;
    require_room_for(vm, &bytes).map(|()| bytes)
}
