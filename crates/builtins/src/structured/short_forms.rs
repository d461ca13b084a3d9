//! Quicker forms for bytes that are never stored, such as those of a message to a worker.
//!
//! Most data is many objects with the same few lists of keys. Such a list, a *layout*, is written once. The writer knows it by an
//! object's shape and the reader keeps a shape for it, so for each later object both only copy slots.
//!
//! ```text
//! [{ x: 1, y: 2 }, { x: 3, y: 4 }]    TREE  ONLY_ELEMENTS 2  NEW_LAYOUT 2 "x" "y" 1 2  KNOWN_LAYOUT 0 3 4
//! ```

use super::format::tag;
use super::read::{Reader, corrupt};
use super::write::Writer;
use glowplug_vm::for_builtins::{
    Cell, Completion, Intrinsic, Kind, List, Object, PropertyKey, Shape, Value, Values, Vm,
};
use rustc_hash::FxHashMap;

/// An object with more properties than this keeps the rest out of line.
const MOST_INLINE_PROPERTIES: u32 = 32;

/// The layouts that have been written.
#[derive(Default)]
pub(super) struct WrittenLayouts {
    /// From each shape's offset to its layout's number.
    numbers: FxHashMap<u32, u32>,
    /// Keeps them alive, so that no other shape can get the offset of one.
    shapes: List,
}

impl Writer<'_> {
    /// For an object that has each of its properties in the slot of that number.
    #[inline]
    pub(super) fn by_layout(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        let shape = object.shape(vm);
        match self.layouts.numbers.get(&shape.offset()) {
            Some(&number) => self.tagged(tag::KNOWN_LAYOUT, &[number.into()]),
            None => self.new_layout(vm, shape)?,
        }
        for index in 0..shape.count(vm) {
            if object.shape(vm) == shape {
                self.value(vm, object.slot(vm, index))?;
            } else {
                // A getter in an earlier value has changed the object.
                let key = PropertyKey::from_stored(shape.enumerable_names(vm)?.get(vm, index));
                self.property_or_hole(vm, object, key)?;
            }
        }
        Ok(())
    }

    fn new_layout(&mut self, vm: &mut Vm, shape: Shape) -> Completion<()> {
        self.layouts.numbers.insert(shape.offset(), self.layouts.shapes.len());
        self.layouts.shapes.push(vm, Value::cell(shape))?;
        let keys = shape.enumerable_names(vm)?;
        self.tagged(tag::NEW_LAYOUT, &[keys.len(vm).into()]);
        (0..keys.len(vm)).for_each(|index| self.string(vm, keys.get(vm, index).assume()));
        Ok(())
    }
}

/// The layouts that have been read, by number.
#[derive(Default)]
pub(super) struct ReadLayouts {
    /// Each is a `Values` of keys in their stored form.
    keys: List,
    /// Each has a slot for each key, in order. It is `undefined` if no shape that objects can share is like that.
    shapes: List,
}

impl Reader<'_> {
    /// Gives the layout's number.
    pub(super) fn new_layout(&mut self, vm: &mut Vm) -> Completion<u32> {
        let count = self.small_number(vm)?;
        if count as usize > self.rest().len() {
            return Err(corrupt(vm));
        }
        let (prototype, capacity) = (vm.intrinsic(Intrinsic::ObjectPrototype), count.min(MOST_INLINE_PROPERTIES));
        let root = Shape::root(vm, Some(prototype), Kind::Ordinary, capacity as u8)?;
        let (keys, model) = (Values::filled(vm, count, Value::UNDEFINED)?, Object::with_shape(vm, root));
        for index in 0..count {
            let key = self.key(vm)?;
            keys.set(vm, index, key.to_stored());
            model.create_data_property(vm, key, Value::UNDEFINED)?;
        }
        let shape = Some(model.shape(vm)).filter(|shape| !shape.is_owned(vm) && shape.count(vm) == count);
        self.layouts.keys.push(vm, Value::cell(keys))?;
        self.layouts.shapes.push(vm, shape.map_or(Value::UNDEFINED, Value::cell))?;
        Ok(self.layouts.keys.len() - 1)
    }

    #[inline]
    pub(super) fn by_layout(&mut self, vm: &mut Vm, layout: u32) -> Completion<Object> {
        if layout >= self.layouts.keys.len() {
            return Err(corrupt(vm));
        }
        let keys: Values = self.layouts.keys.get(vm, layout).assume();
        let shape = self.layouts.shapes.get(vm, layout).as_cell::<Shape>();
        let object = match shape {
            Some(shape) => Object::with_shape(vm, shape),
            None => Object::new(vm),
        };
        self.numbered(vm, object)?;
        for index in 0..keys.len(vm) {
            let key = |vm: &Vm| PropertyKey::from_stored(keys.get(vm, index));
            match self.value_or_hole(vm)? {
                // After a hole the object has another shape. A hook may also have reached it through a cycle, and changed it.
                Some(value) if Some(object.shape(vm)) == shape => object.set_slot(vm, index, value),
                Some(value) => object.create_data_property(vm, key(vm), value)?,
                None => object.delete_or_throw(vm, key(vm))?,
            }
        }
        Ok(object)
    }
}
