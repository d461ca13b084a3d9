//! The one description of a cached load or store.

use crate::execution::{Completion, Scope};
use crate::memory::cell::HEADER_SIZE;
use crate::memory::{Cell, prefix};
use crate::object::{Accessor, Attributes, Object, Shape, Slot, Validity};
use crate::value::Value;
use crate::{Vm, field};
use std::mem::offset_of;

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
#[repr(C)]
pub struct Entry {
    /// The receiver's shape. Zero in an entry that is unused.
    pub shape: u32,
    /// The slot's position in its cell, in words, and the flags.
    pub info: u32,
    /// The prototype that has the property, or for `ADDS` the new shape.
    pub holder: u32,
    /// The entry is good only while this [`Validity`] holds.
    pub validity: u32,
}

impl Entry {
    pub const SIZE: u32 = size_of::<Entry>() as u32;
    /// The positions of the fields that name cells.
    pub(crate) const REFERENCES: [usize; 3] =
        [offset_of!(Entry, shape), offset_of!(Entry, holder), offset_of!(Entry, validity)];
    /// How far up `info` has the slot's position. The flags are below that.
    pub const POSITION_SHIFT: u32 = 8;

    /// The slot is in the out-of-line store.
    pub const OUTLINE: u32 = 1;
    /// The slot is the holder's.
    pub const INHERITED: u32 = 2;
    /// The slot holds an [`Accessor`].
    pub const ACCESSOR: u32 = 4;
    pub const ADDS: u32 = 8;
    /// The addition may need a larger store.
    pub const GROWS: u32 = 16;
    /// The holder is no object, but the cell of a variable that a module exports.
    pub const EXPORTED: u32 = 32;
    /// Stands for the shape of a primitive string.
    pub const STRING_SHAPE: u32 = 2;
    /// Reads the prefix's `undefined`, as if offset zero were a prototype.
    pub(super) const ABSENCE: Entry = Entry {
        shape: 0,
        info: (prefix::UNDEFINED_SLOT / 8) << Entry::POSITION_SHIFT | Entry::INHERITED,
        holder: 0,
        validity: 0,
    };

    #[inline(always)]
    pub(crate) fn read(vm: &Vm, address: u32) -> Entry {
        let word = |index: i16| vm.heap.region.read_at(address, 4 * index);
        Entry { shape: word(0), info: word(1), holder: word(2), validity: word(3) }
    }

    pub(crate) fn write(self, vm: &mut Vm, address: u32) {
        vm.heap.region.slice_mut(address, 4).copy_from_slice(&[self.shape, self.info, self.holder, self.validity]);
    }

    /// `None` for a global whose value has moved to a cell.
    pub(super) fn of_slot(vm: &Vm, object: Object, slot: Slot) -> Option<Entry> {
        let (cell, word) = object.locate(vm, slot.index);
        let flags = if cell == object.0 { 0 } else { Entry::OUTLINE }
            | if slot.attributes.is_accessor() { Entry::ACCESSOR } else { 0 };
        (!slot.attributes.has(Attributes::IN_CELL))
            .then_some(Entry { info: word << Entry::POSITION_SHIFT | flags, ..Entry::default() })
    }

    /// For an object that has just got a property, and had the shape `before`.
    pub(super) fn of_addition(vm: &Vm, object: Object, before: Shape) -> Option<Entry> {
        let after = Some(object.shape(vm)).filter(|after| after.parent(vm) == Some(before))?;
        let entry = Entry::of_slot(vm, object, after.last_property(vm)?.1)?;
        let flags = Entry::ADDS | if before.is_full(vm) { Entry::GROWS } else { 0 };
        Some(Entry { shape: before.0, info: entry.info | flags, holder: after.0, validity: 0 })
    }

    pub(super) fn of_export(namespace: Shape, cell: Scope) -> Entry {
        let info = (HEADER_SIZE / 8) << Entry::POSITION_SHIFT | Entry::INHERITED | Entry::EXPORTED;
        Entry { shape: namespace.0, info, holder: cell.0, validity: Validity::ALWAYS.0 }
    }

    pub(super) fn held_by(self, holder: Object) -> Entry {
        Entry { info: self.info | Entry::INHERITED, holder: holder.0, ..self }
    }

    #[inline(always)]
    pub fn has(self, any: u32) -> bool {
        self.info & any != 0
    }

    /// The slot's position in its cell, in bytes.
    #[inline(always)]
    pub fn displacement(self) -> u32 {
        (self.info >> Entry::POSITION_SHIFT) * 8
    }

    #[inline(always)]
    pub fn is_absence(self) -> bool {
        self.has(Entry::INHERITED) && self.holder == 0
    }

    #[inline(always)]
    pub fn is_valid(self, vm: &Vm) -> bool {
        Validity(self.validity).holds(vm)
    }

    /// Whether it can still match an object.
    pub fn is_live(self, vm: &Vm) -> bool {
        self.shape != 0
            && self.is_valid(vm)
            && (self.shape == Entry::STRING_SHAPE || !Shape(self.shape).has(vm, Shape::RETIRED))
    }

    #[inline(always)]
    fn address(self, vm: &Vm, object: Object) -> u32 {
        let owner = if self.has(Entry::INHERITED) { self.holder } else { object.0 };
        let cell =
            if self.has(Entry::OUTLINE) { vm.heap.region.read_at(owner, field!(Object.slots) as i16) } else { owner };
        cell + self.displacement()
    }

    /// The slot's contents.
    #[inline(always)]
    pub fn contents(self, vm: &Vm, object: Object) -> Value {
        vm.read_value(self.address(vm, object))
    }

    #[inline(always)]
    pub(super) fn load(self, vm: &mut Vm, object: Object, receiver: Value) -> Completion {
        let contents = self.contents(vm, object);
        if self.has(Entry::ACCESSOR) { contents.assume::<Accessor>().get(vm, receiver) } else { Ok(contents) }
    }

    /// For an entry that neither grows the object nor calls a setter.
    #[inline(always)]
    pub(crate) fn store_directly(self, vm: &mut Vm, object: Object, value: Value) {
        vm.init_value(self.address(vm, object), value);
        if self.has(Entry::ADDS) {
            vm.heap.region.write(object.0, self.holder);
        }
        vm.heap.barrier(object.0);
    }

    #[inline]
    pub(super) fn store(self, vm: &mut Vm, object: Object, value: Value) -> Completion<bool> {
        if self.has(Entry::ACCESSOR) {
            return self.contents(vm, object).assume::<Accessor>().set(vm, object.into(), value);
        }
        if self.has(Entry::GROWS) {
            object.append_slot(vm, Shape(self.holder), value)?;
        } else {
            self.store_directly(vm, object, value);
        }
        Ok(true)
    }
}
