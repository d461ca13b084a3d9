//! Objects that own Rust data. The data is in a table outside the heap, and is dropped when the object dies.
//!
//! The object has its row's number under a private name. In an image it has there what its save hook gave.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Bytes, Kind};
use crate::object::Object;
use crate::value::{Value, symbol};
use std::any::Any;

pub(crate) type SaveHook = fn(&dyn Any) -> Option<Vec<u8>>;

pub struct HostData {
    /// For messages.
    pub name: &'static str,
    /// `None` while it is lent.
    pub data: Option<Box<dyn Any + Send>>,
    pub save: SaveHook,
}

impl Vm {
    /// Gives the object, and the number of its data.
    pub fn new_host_object(&mut self, prototype: Option<Object>, data: HostData) -> Completion<(Object, u32)> {
        self.ensure_room(0)?;
        let owner = Object::create(self, Kind::Ordinary, prototype)?;
        self.attach_host_data(owner, data).map(|index| (owner, index))
    }

    /// For a new object, or one that has `saved_host_data`.
    pub fn attach_host_data(&mut self, owner: Object, data: HostData) -> Completion<u32> {
        self.heap.hasten_collection(tuning::heap::HOST_OBJECT_SIZE);
        let index = self.host_objects.add(owner.0, data);
        owner.set_private(self, symbol::host_data, index.into()).map(|()| index)
    }

    /// The number of a host object's data.
    pub fn host_data_index(&mut self, value: Value) -> Option<u32> {
        Some(value.as_object()?.get_private(self, symbol::host_data)?.as_int()? as u32)
    }

    #[inline]
    pub fn host_data(&mut self, index: u32) -> Option<&mut HostData> {
        self.host_objects.get_mut(index)
    }

    /// For a host object that has come from an image and has no data yet: its data's name, and what the save hook gave.
    pub fn saved_host_data(&mut self, value: Value) -> Option<(&[u8], &[u8])> {
        let record = value.as_object()?.get_private(self, symbol::host_data)?.as_cell::<Bytes>()?.get(self);
        let (length, rest) = record.split_first_chunk()?;
        rest.split_at_checked(u32::from_ne_bytes(*length) as usize)
    }

    fn save_host_object(&mut self, index: u32) -> Option<Bytes> {
        let save = |vm: &mut Vm| {
            let HostData { name, data, save } = vm.host_data(index)?;
            Some([&(name.len() as u32).to_ne_bytes()[..], name.as_bytes(), &save(data.as_deref()?)?].concat())
        };
        let record = self.call_host(save).ok()??;
        self.in_realm(self.roots.first_realm(self)?, |vm| Bytes::new(vm, &record)).ok()
    }

    /// The number and the owner of each row.
    pub(crate) fn all_host_objects(&self) -> Vec<(u32, Object)> {
        self.host_objects.iter().map(|((index, owner), _)| (index, Object(owner))).collect()
    }

    /// Gives the name of one that cannot be saved, if there is any.
    pub(crate) fn save_host_objects(&mut self) -> Option<&'static str> {
        for (index, owner) in self.all_host_objects() {
            // Saving an earlier one may have collected this one.
            let Some(name) = self.host_data(index).map(|data| data.name) else { continue };
            let record = self.save_host_object(index);
            if record.is_none_or(|record| owner.set_private(self, symbol::host_data, Value::cell(record)).is_err()) {
                return Some(name);
            }
        }
        None
    }

    /// Undoes `save_host_objects`.
    pub(crate) fn reattach_host_objects(&mut self) {
        for (index, owner) in self.all_host_objects() {
            // Replacing a value cannot fail.
            _ = owner.set_private(self, symbol::host_data, index.into());
        }
    }
}
