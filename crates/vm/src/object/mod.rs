//! Objects: a shape, out-of-line slots, elements, the internal slots of the kind, and inline slots.

mod arguments;
mod array;
mod behavior;
mod descriptor;
mod elements;
pub(crate) mod for_in;
pub(crate) mod function;
mod host_object;
mod integrity;
mod iterate;
mod lazy;
mod named;
mod operations;
mod ordinary;
mod originals;
mod prototype;
pub(crate) mod proxy;
pub(crate) mod shape;
pub mod store_layout;
mod string_object;
mod typed_array;

pub(crate) use behavior::Behavior;
pub use descriptor::{Accessor, Attributes, Descriptor, Property};
pub(crate) use elements::Described;
pub(crate) use elements::MAX_DENSE;
pub use function::{Function, function_field};
pub use host_object::HostData;
pub use integrity::Integrity;
pub use iterate::{IterationKind, IteratorRecord, array_iterator_slot, string_iterator_slot, table_iterator_slot};
pub(crate) use named::Origin;
pub(crate) use prototype::PrototypeInfo;
pub use prototype::{Protector, Validity};
pub(crate) use shape::Slot;
pub use shape::{InterestingKey, Shape};

use crate::Vm;
use crate::execution::Completion;
use crate::memory::cell::{cell, header};
use crate::memory::{Cell, Kind, Values};
use crate::realm::Intrinsic;
use crate::value::Value;

pub const OBJECT_SIZE: u32 = 16;

cell! {
    pub struct Object {
        pub shape: Shape,
        pub(crate) slots: Option<Values>,
        /// The offset of element zero, inside its store. See `elements.rs`.
        pub(crate) elements: u32,
    }
}

impl Object {
    /// The internal slot that has an array's length, as a plain integer.
    pub const LENGTH_SLOT: u32 = 0;
    /// The internal slot that has the table of a `Map`, a `Set` or one of their weak kin.
    pub const TABLE_SLOT: u32 = 0;

    pub const CALLABLE: u16 = 1;
    pub const CONSTRUCTOR: u16 = 1 << 1;
    pub const NOT_EXTENSIBLE: u16 = 1 << 2;
    /// The elements are in a table.
    pub const SPARSE: u16 = 1 << 3;
    /// The dense elements are not configurable.
    pub const SEALED: u16 = 1 << 4;
    /// The dense elements are not writable.
    pub const FROZEN: u16 = 1 << 5;
    pub const READ_ONLY_LENGTH: u16 = 1 << 6;
    /// It is a standard object, whose changes matter to a [`Protector`] or to protected code.
    pub const WATCHED: u16 = 1 << 7;
    /// Its kind, and not its store, says what its elements are.
    pub const EXOTIC_ELEMENTS: u16 = 1 << 8;
    /// `Object.prototype` or `Array.prototype`.
    pub(crate) const STANDARD_PROTOTYPE: u16 = 1 << 9;
    pub const IMMUTABLE_PROTOTYPE: u16 = 1 << 10;
    /// Optimized code has its named properties as constants, or for a buffer where its bytes are and how many.
    pub(crate) const ASSUMED: u16 = 1 << 11;
    /// Those have changed, so optimized code may not take them as constants.
    pub(crate) const VARIES: u16 = 1 << 12;
    /// A program has changed it, so protected code may see it otherwise. See `originals.rs`.
    pub(crate) const ALTERED: u16 = 1 << 13;
    /// It is a buffer that may not be detached.
    pub const KEEPS_BYTES: u16 = 1 << 14;

    /// With none of these, a hole in the store is an absent own property.
    pub const HOLES_ARE_UNUSUAL: u16 = Object::SPARSE | Object::EXOTIC_ELEMENTS;
    /// With none of these, an element can be added by writing to the store.
    pub const ADDING_IS_UNUSUAL: u16 =
        Object::HOLES_ARE_UNUSUAL | Object::NOT_EXTENSIBLE | Object::READ_ONLY_LENGTH | Object::WATCHED;

    /// An object whose internal and inline slots the caller fills before it allocates again.
    #[inline(always)]
    pub(crate) fn allocate(vm: &mut Vm, shape: Shape, kind: Kind, flags: u16) -> Object {
        let cell = vm.allocate(shape.instance_size(vm), header(shape.0, kind, flags));
        vm.heap.region.write_at(cell, 8, 0u64);
        Object(cell)
    }

    /// An object whose internal slots and properties are all `undefined`. The shape is a shared one.
    #[inline]
    pub fn with_shape(vm: &mut Vm, shape: Shape) -> Object {
        let kind = shape.object_kind(vm);
        let object =
            Object::allocate(vm, shape, kind, if kind.has_exotic_elements() { Object::EXOTIC_ELEMENTS } else { 0 });
        let (count, capacity) = (shape.count(vm), u32::from(shape.inline_capacity(vm)));
        for word in OBJECT_SIZE / 8..u32::from(shape.inline_start(vm)) + count.min(capacity) {
            vm.init_value(object.0 + 8 * word, Value::UNDEFINED);
        }
        match kind {
            Kind::Array => object.set_word(vm, Object::LENGTH_SLOT, 0),
            _ if kind.has_code() => vm.fill_values(object.0 + OBJECT_SIZE, 2, Value::from_bits(0)),
            _ => {}
        }
        if count > capacity {
            object.make_slots(vm, count - capacity);
        }
        object
    }

    /// An ordinary object of a shared shape, with what `value` gives for each slot.
    #[inline(always)]
    pub fn with_slots(vm: &mut Vm, shape: Shape, value: impl Fn(&Vm, u32) -> Value) -> Object {
        let count = shape.count(vm);
        if count > shape.inline_capacity(vm).into() {
            let object = Object::with_shape(vm, shape);
            (0..count).for_each(|index| object.set_slot(vm, index, value(vm, index)));
            return object;
        }
        let object = Object::allocate(vm, shape, Kind::Ordinary, 0);
        (0..count).for_each(|index| vm.init_value(object.0 + OBJECT_SIZE + 8 * index, value(vm, index)));
        object
    }

    /// Its shape, if its slots are all that it has, and are plain enumerable properties in their order.
    #[inline(always)]
    pub fn regular_shape(self, vm: &Vm) -> Option<Shape> {
        let is_bare = self.is(vm, Kind::Ordinary) && self.elements(vm) == 0 && !self.has(vm, Object::SPARSE);
        Some(self.shape(vm)).filter(|shape| is_bare && !shape.has(vm, Shape::OWNED | Shape::IRREGULAR))
    }

    /// An object of a shape whose properties are all inline, with these values for them.
    #[inline(always)]
    pub fn with_values<const N: usize>(vm: &mut Vm, shape: Shape, values: [Value; N]) -> Object {
        debug_assert!(shape.count(vm) as usize == N && shape.object_kind(vm) == Kind::Ordinary);
        let object = Object::allocate(vm, shape, Kind::Ordinary, 0);
        (0..).zip(values).for_each(|(index, value)| vm.init_value(object.0 + OBJECT_SIZE + 8 * index, value));
        object
    }

    /// An object of a shape with no properties, with these values for all of its internal slots.
    #[inline(always)]
    pub(crate) fn with_internals<const N: usize>(vm: &mut Vm, shape: Shape, kind: Kind, values: [Value; N]) -> Object {
        debug_assert!(shape.instance_size(vm) == Object::internal_position(N as u32) && shape.object_kind(vm) == kind);
        let object = Object(vm.allocate(Object::internal_position(N as u32), header(shape.0, kind, 0)));
        vm.heap.region.write_at(object.0, 8, 0u64);
        (0..).zip(values).for_each(|(index, value)| vm.init_value(object.internal_address(index), value));
        object
    }

    /// `{}`
    #[inline]
    pub fn new(vm: &mut Vm) -> Object {
        Object::allocate(vm, vm.realm().object_shape(vm), Kind::Ordinary, 0)
    }

    /// An object of any kind, with `undefined` in its internal slots.
    #[inline]
    pub fn create(vm: &mut Vm, kind: Kind, prototype: Option<Object>) -> Completion<Object> {
        let shape = match kind {
            Kind::Ordinary => Shape::learning_root(vm, prototype)?,
            _ => Shape::root(vm, prototype, kind, kind.usual_capacity())?,
        };
        shape.note_construction(vm);
        Ok(Object::with_shape(vm, shape))
    }

    /// `create`, with one of the current realm's prototypes.
    #[inline]
    pub fn of_kind(vm: &mut Vm, kind: Kind, prototype: Intrinsic) -> Completion<Object> {
        Object::create(vm, kind, Some(vm.intrinsic(prototype)))
    }

    /// <https://tc39.es/ecma262/#sec-ordinarycreatefromconstructor>
    pub fn from_constructor(vm: &mut Vm, kind: Kind, new_target: Object, fallback: Intrinsic) -> Completion<Object> {
        let prototype = new_target.prototype_from_constructor(vm, fallback)?;
        Object::create(vm, kind, Some(prototype))
    }

    /// A `WeakRef` that no script sees.
    pub fn new_weak_reference(vm: &mut Vm, target: Value) -> Completion<Object> {
        let reference = Object::create(vm, Kind::WeakRef, None)?;
        reference.set_internal(vm, 0, target);
        Ok(reference)
    }

    /// For a `WeakRef`: its target, unless that has been collected.
    pub fn weak_target(self, vm: &Vm) -> Option<Value> {
        Some(self.internal(vm, 0)).filter(|target| !target.is_undefined())
    }

    #[inline(always)]
    pub fn is(self, vm: &Vm, kind: Kind) -> bool {
        vm.heap.region.read_at::<u8>(self.0, crate::memory::cell::KIND as i16) == kind as u8
    }

    #[inline(always)]
    pub fn is_callable(self, vm: &Vm) -> bool {
        self.has(vm, Object::CALLABLE)
    }

    #[inline(always)]
    pub fn is_constructor(self, vm: &Vm) -> bool {
        self.has(vm, Object::CONSTRUCTOR)
    }

    /// Where an internal slot is within an object.
    #[inline(always)]
    pub const fn internal_position(index: u32) -> u32 {
        OBJECT_SIZE + 8 * index
    }

    #[inline(always)]
    pub(crate) fn internal_address(self, index: u32) -> u32 {
        self.0 + Object::internal_position(index)
    }

    /// One of the internal slots that the object's [`Kind`] gives it.
    #[inline(always)]
    pub fn internal(self, vm: &Vm, index: u32) -> Value {
        debug_assert!(index < self.kind(vm).internal_slots());
        vm.read_value(self.internal_address(index))
    }

    #[inline(always)]
    pub fn set_internal(self, vm: &mut Vm, index: u32, value: impl Into<Value>) {
        debug_assert!(index < self.kind(vm).internal_slots());
        vm.write_value(self.0, 0, self.internal_address(index), value.into());
    }

    /// An internal slot that holds a plain integer. Unless the collector skips the slot, that is below 2^63, and so looks like a
    /// double.
    #[inline(always)]
    pub fn word(self, vm: &Vm, index: u32) -> u64 {
        self.internal(vm, index).bits()
    }

    #[inline(always)]
    pub fn set_word(self, vm: &mut Vm, index: u32, word: u64) {
        vm.init_value(self.internal_address(index), Value::from_bits(word));
    }
}

impl Kind {
    #[inline(always)]
    fn has_exotic_elements(self) -> bool {
        matches!(self, Kind::MappedArguments | Kind::Proxy | Kind::Namespace | Kind::StringObject)
            || self.is_typed_array()
    }

    /// Inline slots for the properties that objects of this kind always get.
    const fn usual_capacity(self) -> u8 {
        match self {
            Kind::Error => 4,
            Kind::RegExp => 1,
            _ => 0,
        }
    }
}

impl Value {
    /// The object, if this is one of that kind.
    #[inline(always)]
    pub fn as_kind(self, vm: &Vm, kind: Kind) -> Option<Object> {
        self.as_object().filter(|object| object.is(vm, kind))
    }

    #[inline(always)]
    pub fn as_callable(self, vm: &Vm) -> Option<Object> {
        self.as_object().filter(|object| object.is_callable(vm))
    }

    #[inline(always)]
    pub fn as_constructor(self, vm: &Vm) -> Option<Object> {
        self.as_object().filter(|object| object.is_constructor(vm))
    }
}
