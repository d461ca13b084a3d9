//! Preventing extensions, sealing and freezing.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Cell, Kind};
use crate::object::{Attributes, Descriptor, Object, Property, Shape, Slot};
use crate::value::PropertyKey;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integrity {
    Sealed,
    Frozen,
}

impl Integrity {
    fn removes(self) -> Attributes {
        Attributes::CONFIGURABLE.with_if(Attributes::WRITABLE, self == Integrity::Frozen)
    }
}

impl Object {
    /// Makes the object not extensible, and brings all that it stores to `level`, in one change of shape.
    pub(super) fn restrict(self, vm: &mut Vm, level: Option<Integrity>) -> Completion<()> {
        self.materialize(vm)?;
        let removed = level.map_or(Attributes::NONE, Integrity::removes);
        // Private names are never configurable, and nothing consults whether they are writable.
        let shape = self.shape(vm);
        if !self.replay(vm, shape.prototype(vm), Shape::NOT_EXTENSIBLE, |_, attributes| attributes.without(removed))? {
            let shape = self.shape_to_change(vm, Shape::CACHED | Shape::ABSENCE_CACHED)?;
            self.invalidate_chain(vm);
            shape.add_flags(vm, Shape::NOT_EXTENSIBLE | Shape::IRREGULAR);
            for (key, slot) in shape.properties(vm).into_iter().filter(|(_, slot)| slot.attributes.has(removed)) {
                if self.has(vm, Object::WATCHED) {
                    self.note_alteration(vm, key);
                }
                self.leave_cell(vm, slot);
                let attributes = slot.attributes.without(removed.with(Attributes::IN_CELL));
                shape.owned_table(vm).set(vm, key.0, Slot { attributes, ..slot }.pack())?;
            }
        }
        self.add_flags(vm, Object::NOT_EXTENSIBLE);
        let Some(level) = level else { return Ok(()) };
        if level == Integrity::Frozen && self.is(vm, Kind::Array) {
            self.add_flags(vm, Object::READ_ONLY_LENGTH);
        }
        if !self.has(vm, Object::SPARSE) {
            self.add_flags(vm, Object::SEALED | if level == Integrity::Frozen { Object::FROZEN } else { 0 });
            return Ok(());
        }
        for index in self.stored_indices(vm) {
            if let Some(element) = self.stored_element(vm, index) {
                self.store_element(vm, index, Property::new(element.value, element.attributes.without(removed)))?;
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-setintegritylevel>
    pub fn set_integrity(self, vm: &mut Vm, level: Integrity) -> Completion<bool> {
        if !self.has(vm, Object::EXOTIC_ELEMENTS) {
            return self.restrict(vm, Some(level)).map(|()| true);
        }
        if !self.prevent_extensions(vm)? {
            return Ok(false);
        }
        let keys = self.own_keys(vm)?;
        for index in 0..keys.len() {
            let key = PropertyKey(keys.get(vm, index));
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if level == Integrity::Frozen {
                let Some(property) = self.get_own_property(vm, key)? else { continue };
                descriptor.writable = property.accessor().is_none().then_some(false);
            }
            self.define_or_throw(vm, key, &descriptor)?;
        }
        Ok(true)
    }

    /// <https://tc39.es/ecma262/#sec-testintegritylevel>
    pub fn has_integrity(self, vm: &mut Vm, level: Integrity) -> Completion<bool> {
        if self.is_extensible(vm)? {
            return Ok(false);
        }
        let keys = self.own_keys(vm)?;
        for index in 0..keys.len() {
            let property = self.get_own_property(vm, PropertyKey(keys.get(vm, index)))?;
            if property.is_some_and(|property| property.attributes.has(level.removes())) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
