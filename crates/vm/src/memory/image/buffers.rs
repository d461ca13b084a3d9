//! Buffers in an image. All of their bytes are in cells there, so the image needs nothing outside the region.

use crate::Vm;
use crate::buffer::{Buffer, View, buffer_slot};
use crate::memory::cell::{HEADER_SIZE, header};
use crate::memory::{Bytes, Cell, Kind};
use crate::object::Object;
use crate::value::Value;
use glowplug_heap::ImageWriter;
use std::io;

/// Where the copy of an object has an internal slot.
fn slot_of_copy(writer: &ImageWriter, object: Object, slot: u32) -> u32 {
    Object::at(writer.forwarded(object.offset())).internal_address(slot)
}

/// Makes cells of the stores that are outside the region, and has each buffer and view know where its bytes now are. The cells
/// of `layout` have been copied. It gives the size of all the stores.
pub(super) fn settle(vm: &Vm, layout: &[u32], writer: &mut ImageWriter) -> io::Result<u32> {
    let objects = layout.iter().map(|&cell| Object::at(cell)).filter(|object| object.kind(vm).is_binary());
    let mut total = 0;
    for buffer in objects.clone().filter_map(|object| Buffer::from_value(vm, object.into())) {
        let store_slot = slot_of_copy(writer, buffer.0, buffer_slot::STORE);
        if buffer.has_outside_store(vm) {
            let bytes = vm.heap.region.read_span::<u8>(buffer.span(vm));
            let cell =
                writer.append_parts(&[&header(bytes.len() as u32, Kind::BufferBytes, 0).to_ne_bytes(), &bytes])?;
            writer.copy.region.write(store_slot, Value::cell(Bytes::at(cell)).bits());
        }
        let store = Value::from_bits(writer.copy.region.read(store_slot)).as_cell::<Bytes>();
        total += store.map_or(0, |store| store.in_region(&writer.copy.region).len() as u32);
        let data = store.map_or(0, |store| store.offset() + HEADER_SIZE);
        for (slot, word) in [(buffer_slot::DATA, data.into()), (buffer_slot::LENGTH, buffer.len(vm))] {
            writer.copy.region.write::<u64>(slot_of_copy(writer, buffer.0, slot), word);
        }
    }
    for view in objects.filter_map(|object| View::from_value(vm, object.into())) {
        let data = writer.copy.region.read(slot_of_copy(writer, view.buffer(vm).0, buffer_slot::DATA));
        for (slot, word) in view.fresh_slots(vm, data) {
            writer.copy.region.write(slot_of_copy(writer, view.0, slot), word);
        }
    }
    Ok(total)
}
