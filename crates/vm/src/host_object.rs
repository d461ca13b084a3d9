//! Objects that own Rust data. The data is in a table outside the heap, and is dropped when the object dies.

use crate::{Completion, Kind, Object, Value, Vm, symbol};
use glowplug_heap::Heap;
use std::any::Any;

type Data = Box<dyn Any + Send>;

struct Row {
    owner: Object,
    name: &'static str,
    /// `None` while it is lent.
    data: Option<Data>,
}

#[derive(Default)]
pub(crate) struct HostObjects {
    rows: Vec<Option<Row>>,
    free: Vec<u32>,
}

/// What one is taken to cost, so that many of them bring on a collection although their objects are small.
const ASSUMED_SIZE: usize = 8 << 10;

impl HostObjects {
    pub(crate) fn sweep(&mut self, heap: &Heap) {
        for (index, row) in (0..).zip(&mut self.rows) {
            if row.take_if(|row| !heap.is_marked(row.owner.0)).is_some() {
                self.free.push(index);
            }
        }
    }

    pub(crate) fn any_name(&self) -> Option<&'static str> {
        self.rows.iter().flatten().map(|row| row.name).next()
    }
}

impl Vm {
    /// `name` is for messages, with its article.
    pub fn new_host_object(&mut self, data: Data, name: &'static str) -> Completion<Object> {
        self.heap.note_external_allocation(ASSUMED_SIZE);
        self.ensure_room(0)?;
        let owner = Object::create(self, Kind::Ordinary, None)?;
        let HostObjects { rows, free } = &mut self.host_objects;
        let index = free.pop().unwrap_or_else(|| {
            rows.push(None);
            rows.len() as u32 - 1
        });
        rows[index as usize] = Some(Row { owner, name, data: Some(data) });
        owner.set_private(self, symbol::host_data, index.into()).map(|()| owner)
    }

    /// Where a host object's data is kept.
    pub fn host_data(&mut self, value: Value) -> Option<&mut Option<Data>> {
        let index = value.as_object()?.get_private(self, symbol::host_data)?.payload();
        Some(&mut self.host_objects.rows.get_mut(index as usize)?.as_mut()?.data)
    }
}
