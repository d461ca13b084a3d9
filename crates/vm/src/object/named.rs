//! Storing an object's named properties. Nothing here checks attributes or runs scripts.

use crate::Vm;
use crate::execution::{Completion, Scope};
use crate::memory::cell::{HEADER_SIZE, header};
use crate::memory::{Cell, Kind, Values};
use crate::object::shape::RootKey;
use crate::object::{Attributes, InterestingKey, Object, Property, Shape, Slot};
use crate::value::{PropertyKey, Value, name};

/// How a property came to be added. Computed keys are what make an object a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Named,
    Keyed,
}

/// How many out-of-line slots an object has, at least, when it uses `used`. A cached addition relies on it.
pub(crate) fn slot_capacity(used: u32) -> u32 {
    if used == 0 { 0 } else { (used + 1).next_power_of_two().max(4) - 1 }
}

impl Shape {
    /// The shared shape with one more property, unless the object should rather own its shape.
    #[inline]
    pub(crate) fn transition(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        attributes: Attributes,
        origin: Origin,
    ) -> Completion<Option<Shape>> {
        if self.is_owned(vm) {
            return Ok(None);
        }
        if let Some(child) = self.find_transition(vm, key, attributes) {
            return Ok(Some(child));
        }
        // Programs use symbols as the names of fields, and hardly ever as the keys of a table.
        let is_field = origin == Origin::Named || key.as_symbol().is_some();
        let is_crowded =
            || self.transition_table(vm).is_some_and(|table| table.len(vm) >= tuning::shapes::MAX_KEYED_TRANSITIONS);
        let is_table = (!is_field && self.count(vm) >= tuning::shapes::MAX_KEYED_PROPERTIES)
            || (origin == Origin::Keyed && is_crowded());
        let is_constructed = is_field && self.has(vm, Shape::LEARNED);
        if is_table
            || self.count(vm)
                >= if is_constructed {
                    tuning::shapes::MAX_CONSTRUCTED_PROPERTIES
                } else {
                    tuning::shapes::MAX_SHARED_PROPERTIES
                }
        {
            return Ok(None);
        }
        self.with_property(vm, key, attributes).map(Some)
    }

    /// Lets a cache rely on this shape for what `reliance` says, unless it changes too often.
    #[inline]
    pub(crate) fn allow_caching(self, vm: &mut Vm, reliance: u16) -> bool {
        if !self.is_owned(vm) {
            return true;
        }
        if self.countdown(vm) >= tuning::shapes::MAX_RETIREMENTS {
            let has_settled = self.countdown(vm) >= tuning::shapes::MAX_RETIREMENTS + tuning::shapes::LOOKUPS_TO_SETTLE;
            self.set_countdown(
                vm,
                if has_settled { tuning::shapes::MAX_RETIREMENTS - 1 } else { self.countdown(vm) + 1 },
            );
        }
        let allowed = self.countdown(vm) < tuning::shapes::MAX_RETIREMENTS;
        if allowed && self.flags(vm) & reliance != reliance {
            self.add_flags(vm, reliance);
        }
        allowed
    }

    /// Whether adding the next property needs a larger out-of-line store.
    pub(crate) fn is_full(self, vm: &Vm) -> bool {
        self.count(vm).checked_sub(self.inline_capacity(vm).into()).is_some_and(|used| used == slot_capacity(used))
    }
}

impl Object {
    /// `key` is not an index.
    #[inline]
    pub fn lookup(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Slot>> {
        if self.shape(vm).has(vm, Shape::LAZY) {
            if ![name::prototype, name::name, name::length].contains(&key) && !self.is(vm, Kind::Lazy) {
                return Ok(None);
            }
            self.materialize(vm)?;
        }
        Ok(self.shape(vm).lookup(vm, key))
    }

    /// The cell that holds a slot, and the slot's position in it, in words.
    #[inline(always)]
    pub(crate) fn locate(self, vm: &Vm, index: u32) -> (u32, u32) {
        let shape = self.shape(vm);
        match index.checked_sub(shape.inline_capacity(vm).into()) {
            None => (self.0, u32::from(shape.inline_start(vm)) + index),
            Some(outside) => (self.slots(vm).map_or(0, Cell::offset), HEADER_SIZE / 8 + outside),
        }
    }

    /// The contents of slot `index` of the shape.
    #[inline(always)]
    pub fn slot(self, vm: &Vm, index: u32) -> Value {
        let (cell, word) = self.locate(vm, index);
        vm.read_value(cell + 8 * word)
    }

    #[inline(always)]
    pub fn set_slot(self, vm: &mut Vm, index: u32, value: Value) {
        self.revoke_assumption(vm);
        let (cell, word) = self.locate(vm, index);
        let store_size = if cell == self.0 { 0 } else { 8 * Values(cell).len(vm) };
        vm.write_value(self.0, store_size, cell + 8 * word, value);
    }

    #[inline]
    pub fn property_at(self, vm: &Vm, slot: Slot) -> Property {
        let value = self.slot(vm, slot.index);
        if slot.attributes.has(Attributes::IN_CELL) {
            return Property::new(value.assume::<Scope>().get(vm, 0), slot.attributes.without(Attributes::IN_CELL));
        }
        Property::new(value, slot.attributes)
    }

    /// Replaces the value of an existing property.
    #[inline]
    pub(crate) fn write_property(self, vm: &mut Vm, key: PropertyKey, slot: Slot, value: Value) {
        if self.has(vm, Object::WATCHED) && self.property_at(vm, slot).value != value {
            vm.note_watched_change(self, key);
            self.part_views(vm, key);
        }
        if key == name::prototype && self.is(vm, Kind::Function) {
            crate::object::Function(self.0).set_instance_shape(vm, None);
        }
        if slot.attributes.has(Attributes::IN_CELL) {
            let cell: Scope = self.slot(vm, slot.index).assume();
            cell.let_global_vary(vm);
            cell.set(vm, 0, value);
        } else {
            self.set_slot(vm, slot.index, value);
        }
    }

    /// The out-of-line store of a new object that uses `used` slots there.
    pub(crate) fn make_slots(self, vm: &mut Vm, used: u32) {
        let capacity = slot_capacity(used);
        let slots = Values(vm.allocate(HEADER_SIZE + 8 * capacity, header(capacity, Kind::Values, 0)));
        vm.fill_values(slots.address(0), capacity, Value::UNDEFINED);
        self.set_slots(vm, Some(slots));
    }

    /// Makes sure that slot `index` exists.
    #[inline]
    pub(crate) fn reserve_slot(self, vm: &mut Vm, index: u32) -> Completion<()> {
        let slots = self.slots(vm).unwrap_or(Values::EMPTY);
        if let Some(outside) = index.checked_sub(self.shape(vm).inline_capacity(vm).into())
            && outside >= slots.len(vm)
        {
            let larger = slots.resized(vm, slots.len(vm), slot_capacity(outside + 1), Value::UNDEFINED)?;
            self.set_slots(vm, Some(larger));
        }
        Ok(())
    }

    /// Moves to `child`, a transition from the object's shape.
    #[inline]
    pub fn append_slot(self, vm: &mut Vm, child: Shape, value: Value) -> Completion<()> {
        let index = child.count(vm) - 1;
        self.reserve_slot(vm, index)?;
        self.set_slot(vm, index, value);
        self.set_shape(vm, child);
        Ok(())
    }

    /// Adds a named property that the object lacks, whether or not it is extensible.
    pub fn add_property(self, vm: &mut Vm, key: PropertyKey, property: Property) -> Completion<()> {
        self.add_named(vm, key, property, Origin::Named)
    }

    pub(crate) fn add_named(self, vm: &mut Vm, key: PropertyKey, property: Property, origin: Origin) -> Completion<()> {
        self.materialize(vm)?;
        let Property { value, attributes } = property;
        if let Some(child) = self.shape(vm).transition(vm, key, attributes, origin)? {
            return self.append_slot(vm, child, value);
        }
        let shape = self.shape_to_change(vm, Shape::ABSENCE_CACHED)?;
        self.note_change(vm, key);
        let reused = shape.free_slot(vm).checked_sub(1);
        let index = reused.unwrap_or(shape.count(vm));
        self.reserve_slot(vm, index)?;
        shape.owned_table(vm).set(vm, key.0, Slot { index, attributes }.pack())?;
        match reused {
            Some(_) => shape.set_free_slot(vm, self.slot(vm, index).payload()),
            None => shape.set_count(vm, index + 1),
        }
        self.set_slot(vm, index, value);
        shape.note_property(vm, key, attributes);
        Ok(())
    }

    /// Gives an existing property a new value and attributes.
    pub(crate) fn replace_named(self, vm: &mut Vm, key: PropertyKey, slot: Slot, property: Property) -> Completion<()> {
        if property.attributes != slot.attributes.without(Attributes::IN_CELL) {
            self.leave_cell(vm, slot);
            self.change_attributes(vm, key, Slot { attributes: property.attributes, ..slot })?;
            self.write_property(vm, key, Slot { attributes: property.attributes, ..slot }, property.value);
        } else {
            self.write_property(vm, key, slot, property.value);
        }
        Ok(())
    }

    pub(crate) fn change_attributes(self, vm: &mut Vm, key: PropertyKey, slot: Slot) -> Completion<()> {
        let shape = self.shape(vm);
        let change = |index, old| if index == slot.index { slot.attributes } else { old };
        if !self.replay(vm, shape.prototype(vm), 0, change)? {
            let shape = self.shape_to_change(vm, Shape::CACHED)?;
            self.note_change(vm, key);
            shape.owned_table(vm).set(vm, key.0, slot.pack())?;
            shape.add_flags(vm, Shape::IRREGULAR);
        }
        Ok(())
    }

    /// Takes a global's value out of its cell, leaving a hole there for the code that cached it. The caller then
    /// changes the attributes.
    pub(crate) fn leave_cell(self, vm: &mut Vm, slot: Slot) {
        if slot.attributes.has(Attributes::IN_CELL) {
            let cell: Scope = self.slot(vm, slot.index).assume();
            self.set_slot(vm, slot.index, cell.get(vm, 0));
            cell.let_global_vary(vm);
            cell.set(vm, 0, Value::HOLE);
        }
    }

    pub(crate) fn remove_named(self, vm: &mut Vm, key: PropertyKey, slot: Slot) -> Completion<()> {
        self.leave_cell(vm, slot);
        let shape = self.shape(vm);
        if let Some(parent) = shape.parent(vm).filter(|parent| parent.count(vm) == slot.index) {
            self.set_slot(vm, slot.index, Value::UNDEFINED);
            self.set_shape(vm, parent);
            return Ok(());
        }
        let shape = self.shape_to_change(vm, Shape::CACHED)?;
        self.note_change(vm, key);
        shape.owned_table(vm).remove(vm, key.0);
        self.set_slot(vm, slot.index, Value::int(shape.free_slot(vm) as i32));
        shape.set_free_slot(vm, slot.index + 1);
        // Protected code may still see the key.
        if !matches!(self.kind(vm), Kind::Proxy | Kind::Namespace) && !self.has(vm, Object::ALTERED) {
            shape.remove_flags(vm, InterestingKey::bit_of(key));
        }
        Ok(())
    }

    /// Moves to the shared shape with the same keys in the same slots, but this prototype, these further root flags
    /// and changed attributes. False if the object should rather own its shape.
    pub(crate) fn replay(
        self,
        vm: &mut Vm,
        prototype: Option<Object>,
        flags: u16,
        change: impl Fn(u32, Attributes) -> Attributes,
    ) -> Completion<bool> {
        let old = self.shape(vm);
        if old.is_owned(vm) || old.count(vm) > tuning::shapes::MAX_REPLAYED_PROPERTIES {
            return Ok(false);
        }
        let mut flags = flags | old.flags(vm) & Shape::ROOT_FLAGS;
        if prototype != old.prototype(vm) || flags & Shape::NOT_EXTENSIBLE != 0 {
            flags &= !Shape::LEARNED;
        }
        let key = RootKey { kind: old.object_kind(vm), capacity: old.inline_capacity(vm), flags };
        let mut shape = Shape::find_root(vm, prototype, key)?;
        for (key, slot) in old.properties(vm) {
            shape = shape.with_property(vm, key, change(slot.index, slot.attributes))?;
        }
        self.set_shape(vm, shape);
        Ok(true)
    }

    /// The object's shape, after giving it one of its own if it had none.
    pub(crate) fn own_shape(self, vm: &mut Vm) -> Completion<Shape> {
        self.materialize(vm)?;
        let shared = self.shape(vm);
        if shared.is_owned(vm) {
            return Ok(shared);
        }
        let table = shared.copy_properties(vm)?;
        let owned = shared.derive(vm);
        owned.add_flags(vm, Shape::OWNED);
        owned.set_table(vm, Some(table));
        self.set_shape(vm, owned);
        Ok(owned)
    }

    /// An owned shape that may be changed in the way that would break `reliance`.
    pub(crate) fn shape_to_change(self, vm: &mut Vm, reliance: u16) -> Completion<Shape> {
        self.own_shape(vm)?;
        Ok(self.renew_shape(vm, reliance))
    }

    /// `shape_to_change`, for an object that already owns its shape.
    pub(super) fn renew_shape(self, vm: &mut Vm, reliance: u16) -> Shape {
        self.revoke_assumption(vm);
        let old = self.shape(vm);
        if !old.has(vm, reliance) {
            old.set_enumerable_keys(vm, None);
            return old;
        }
        let new = old.derive(vm);
        new.set_table(vm, old.table(vm));
        new.set_info(vm, old.info(vm));
        new.set_free_slot(vm, old.free_slot(vm));
        new.set_countdown(vm, old.countdown(vm) + 1);
        old.add_flags(vm, Shape::RETIRED);
        self.set_shape(vm, new);
        new
    }

    /// Reads a private name, which no prototype or proxy takes part in.
    #[inline]
    pub fn get_private(self, vm: &mut Vm, key: PropertyKey) -> Option<Value> {
        self.shape(vm).lookup(vm, key).map(|slot| self.slot(vm, slot.index))
    }

    /// Writes a private name, adding it if need be.
    pub fn set_private(self, vm: &mut Vm, key: PropertyKey, value: Value) -> Completion<()> {
        match self.shape(vm).lookup(vm, key) {
            Some(slot) => self.set_slot(vm, slot.index, value),
            None => self.add_property(vm, key, Property::new(value, Attributes::WRITABLE))?,
        }
        Ok(())
    }
}

impl Shape {
    #[inline]
    pub(crate) fn owned_table(self, vm: &Vm) -> crate::memory::Table {
        debug_assert!(self.is_owned(vm));
        crate::memory::Table(self.table(vm).map_or(0, Cell::offset))
    }
}
