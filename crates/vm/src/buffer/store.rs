//! Where a buffer's bytes are, and keeping them there while they are pinned.

use super::buffer_slot::{DATA, LENGTH, STORE};
use super::shared::SharedBytes;
use super::waiting::Inbox;
use super::{Buffer, allocation_failed, require_room, require_room_for};
use crate::Vm;
use crate::execution::Completion;
use crate::memory::cell::{HEADER_SIZE, header};
use crate::memory::owned_rows::OwnedRows;
use crate::memory::{Bytes, Cell, Kind};
use crate::value::Value;
use glowplug_heap::{ByteSpan, Generation, Mapping, OutsideMemory, OwnedBytes, PinnedBytes};
use std::sync::{Arc, Weak};

/// The bytes of a buffer that are outside the region.
pub(crate) struct Store {
    /// Each pin has another reference.
    pub(super) bytes: Arc<OwnedBytes>,
    /// Once a `SharedArrayBuffer` has been waited on, or given to the host.
    pub(super) shared: Option<SharedBytes>,
    /// How many bytes count against this heap's limit, and how many of those are not the buffer's length.
    pub(super) counted: usize,
    pub(super) overhead: usize,
    /// For shared bytes that another runtime has allocated, and counts against its own limit.
    pub(super) _reported: Option<OutsideMemory>,
}

#[derive(Default)]
pub(crate) struct Stores {
    pub(super) rows: OwnedRows<Store>,
    /// The cells that are stores and are pinned, each until its keeper is dropped.
    pins: Vec<(Bytes, Weak<Arc<Mapping>>)>,
    /// The sizes of the cells that are stores: those that have survived a collection, and the rest.
    old_cell_bytes: usize,
    young_cell_bytes: usize,
    /// `Atomics.wait` throws.
    pub(super) forbids_blocking: bool,
    pub(super) inbox: Option<Arc<Inbox>>,
}

impl Stores {
    /// These are roots.
    pub(crate) fn pinned_cells(&mut self) -> impl Iterator<Item = u32> {
        self.pins.retain(|(_, keeper)| keeper.strong_count() > 0);
        self.pins.iter().map(|(cell, _)| cell.offset())
    }

    /// Whether another runtime, another buffer or the host has any buffer's bytes.
    pub(crate) fn is_any_shared(&self) -> bool {
        self.rows.iter().any(|(_, store)| store.shared.as_ref().is_some_and(SharedBytes::has_other_users))
    }
}

impl Vm {
    /// Gives the stores of the buffers that have died. The collection has marked `marked_cell_bytes` of stores in cells.
    pub(crate) fn sweep_stores(&mut self, generation: Generation, marked_cell_bytes: usize) -> Vec<Store> {
        let stores = &mut self.stores;
        stores.old_cell_bytes =
            marked_cell_bytes + if generation == Generation::All { 0 } else { stores.old_cell_bytes };
        stores.young_cell_bytes = 0;
        let dead = stores.rows.sweep(&self.heap, generation);
        dead.iter().for_each(|store| self.heap.remove_owned(store.counted));
        dead
    }

    /// For what `sweep_stores` gave.
    pub(crate) fn release_store(&mut self, Store { bytes, shared, .. }: Store) {
        let bytes = Arc::into_inner(bytes).and_then(|bytes| self.heap.keep_spare(bytes));
        // Dropping these runs the host's code.
        _ = self.call_host(|_| drop((bytes, shared)));
    }

    /// The bytes of all buffers, including those that have died since the last collection.
    pub fn buffer_bytes(&self) -> usize {
        let Stores { rows, old_cell_bytes, young_cell_bytes, .. } = &self.stores;
        let outside: usize = rows.iter().map(|(_, store)| store.counted - store.overhead).sum();
        self.roots.image_buffer_bytes(self) as usize + old_cell_bytes + young_cell_bytes + outside
    }
}

impl Buffer {
    fn row(self, vm: &Vm) -> Option<u32> {
        self.0.internal(vm, STORE).as_int().map(|row| row as u32)
    }

    pub(super) fn outside_store(self, vm: &Vm) -> Option<&Store> {
        vm.stores.rows.get(self.row(vm)?)
    }

    pub(super) fn outside_store_mut(self, vm: &mut Vm) -> Option<&mut Store> {
        self.row(vm).and_then(|row| vm.stores.rows.get_mut(row))
    }

    pub(crate) fn has_outside_store(self, vm: &Vm) -> bool {
        self.row(vm).is_some()
    }

    fn cell_store(self, vm: &Vm) -> Option<Bytes> {
        self.0.internal(vm, STORE).as_cell()
    }

    /// How long it can become with the store that it has. An image keeps of a large store only what is in use.
    pub(super) fn capacity(self, vm: &Vm) -> u64 {
        match self.cell_store(vm) {
            Some(cell) => cell.count(vm).into(),
            None if self.has_outside_store(vm) => self.max_length(vm),
            None => 0,
        }
    }

    pub(super) fn give_cell_store(self, vm: &mut Vm, capacity: u32) -> Completion<()> {
        let cell = vm.try_allocate((HEADER_SIZE + capacity).into(), header(capacity, Kind::BufferBytes, 0))?;
        vm.heap.region.slice_mut::<u8>(cell + HEADER_SIZE, capacity).fill(0);
        vm.stores.young_cell_bytes += capacity as usize;
        self.0.set_internal(vm, STORE, Value::cell(Bytes(cell)));
        self.0.set_word(vm, DATA, (cell + HEADER_SIZE).into());
        Ok(())
    }

    pub(super) fn give_outside_store(self, vm: &mut Vm, store: Store) {
        vm.heap.add_owned(store.counted);
        self.0.set_word(vm, DATA, vm.heap.region.address_of(&store.bytes));
        let row = vm.stores.rows.add(self.0.offset(), store);
        self.0.set_internal(vm, STORE, Value::int(row as i32));
    }

    pub(super) fn give_owned_store(self, vm: &mut Vm, bytes: OwnedBytes) {
        let overhead = bytes.overhead();
        self.give_outside_store(
            vm,
            Store { counted: bytes.len() + overhead, overhead, bytes: Arc::new(bytes), shared: None, _reported: None },
        );
    }

    /// Zeros outside the region, with room for this buffer to grow.
    pub(super) fn zeroed_bytes(self, vm: &mut Vm, length: u64) -> Completion<OwnedBytes> {
        let max_length = self.resizable_to(vm).map(|max_length| max_length as usize);
        // Dead buffers may be holding the address space.
        let bytes = vm.heap.zeroed_bytes(length as usize, max_length).or_else(|| {
            vm.collect_garbage(Generation::All);
            vm.heap.zeroed_bytes(length as usize, max_length)
        });
        bytes.ok_or_else(|| allocation_failed(vm))
    }

    pub(super) fn copy_of_bytes(self, vm: &mut Vm) -> Completion<OwnedBytes> {
        let mut copy = self.zeroed_bytes(vm, self.len(vm))?;
        copy.copy_from_slice(&vm.heap.region.read_span(self.span(vm)));
        Ok(copy)
    }

    /// Afterwards the bytes stay where they are for as long as the buffer has them, and do not depend on this heap.
    pub(super) fn move_out_of_region(self, vm: &mut Vm) -> Completion<()> {
        if !self.has_outside_store(vm) {
            let bytes = self.copy_of_bytes(vm)?;
            require_room_for(vm, &bytes)?;
            self.give_owned_store(vm, bytes);
            self.start_new_version(vm);
        }
        Ok(())
    }

    /// False if another thread has meanwhile made it longer than `length`.
    pub(super) fn resize_store(self, vm: &mut Vm, old_length: u64, length: u64) -> Completion<bool> {
        let (added, dropped) = (length.saturating_sub(old_length) as usize, length as usize..old_length as usize);
        let Some(row) = self.row(vm) else {
            vm.heap.region.edit_span::<u8>(self.span(vm).part(dropped)).fill(0);
            return Ok(true);
        };
        require_room(vm, added as u64)?;
        let store = vm.stores.rows.get_mut(row).expect("a buffer keeps its row");
        if store.shared.as_ref().is_some_and(|shared| !shared.grow_to(length as usize)) {
            return Ok(false);
        }
        store.counted = store.counted + added - dropped.len();
        vm.heap.add_owned(added);
        vm.heap.remove_owned(dropped.len());
        if !dropped.is_empty() {
            vm.heap.region.clear_owned(&store.bytes, dropped);
        }
        Ok(true)
    }

    /// `target` has no store, and afterwards this buffer has none.
    pub(super) fn hand_store_to(self, vm: &mut Vm, target: Buffer) {
        if let Some(row) = self.row(vm) {
            vm.stores.rows.set_owner(row, target.0.offset());
        }
        target.0.set_internal(vm, STORE, self.0.internal(vm, STORE));
        target.0.set_word(vm, DATA, self.0.word(vm, DATA));
        self.0.set_internal(vm, STORE, Value::UNDEFINED);
    }

    /// Whether the bytes are outside the region, and not pinned.
    pub(super) fn is_sole_owner(self, vm: &Vm) -> bool {
        self.outside_store(vm).is_some_and(|store| Arc::strong_count(&store.bytes) == 1)
    }

    /// Gives the bytes, if they were outside the region.
    pub(super) fn detach_store(self, vm: &mut Vm) -> Option<Arc<OwnedBytes>> {
        let store = self.row(vm).and_then(|row| vm.stores.rows.remove(row));
        vm.heap.remove_owned(store.as_ref().map_or(0, |store| store.counted));
        self.0.set_internal(vm, STORE, Value::NULL);
        [DATA, LENGTH].into_iter().for_each(|slot| self.0.set_word(vm, slot, 0));
        self.start_new_version(vm);
        store.map(|store| store.bytes)
    }

    /// Pins the bytes that `choose` gives, which are this buffer's.
    pub fn pin(self, vm: &mut Vm, choose: impl FnOnce(&mut Vm) -> ByteSpan) -> Completion<PinnedBytes> {
        // Sharing the buffer or growing it would otherwise move the bytes from under the pin.
        if self.0.is(vm, Kind::SharedArrayBuffer) || self.capacity(vm) < self.max_length(vm) {
            self.move_out_of_region(vm)?;
        }
        let keeper: Arc<dyn Send + Sync> = match self.outside_store(vm) {
            Some(store) => store.bytes.clone(),
            None => {
                let (keeper, cell) = (Arc::new(vm.heap.region.keep_mapped()), self.cell_store(vm));
                if vm.stores.pins.len() == vm.stores.pins.capacity() {
                    // This forgets the pins that have been dropped, which bounds the list between collections.
                    let count = vm.stores.pinned_cells().count();
                    vm.stores.pins.reserve(count);
                }
                vm.stores.pins.extend(cell.map(|cell| (cell, Arc::downgrade(&keeper))));
                keeper
            }
        };
        let span = choose(vm);
        Ok(vm.heap.region.pin(span, keeper))
    }
}
