//! Shapes: an object's kind, prototype and named properties.
//!
//! A *shared* shape never changes. It is a node in a tree of transitions, each adding one property, whose root hangs
//! off the prototype. An *owned* shape belongs to one object (a prototype, or one used as a table) and changes in
//! place. Caches can rely on that kind too: before a change that would make a cache wrong, the object moves to a new
//! shape cell and the old one is retired.
//!
//! Either way, property number `n` is in inline slot `n`, or past the inline capacity in the out-of-line store.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::cell::cell;
use crate::memory::{Cell, Kind, Table, Values};
use crate::object::{Attributes, OBJECT_SIZE, Object, PrototypeInfo};
use crate::value::{PropertyKey, Value, name, symbol};

/// A key that operations look up on every object, and that nearly every object lacks.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum InterestingKey {
    ToStringTag = 1,
    ToPrimitive = 2,
    HasInstance = 4,
    ToJson = 8,
    Then = 16,
}

impl InterestingKey {
    pub const ALL_BITS: u16 = 31;

    #[inline(always)]
    pub const fn key(self) -> PropertyKey {
        match self {
            InterestingKey::ToStringTag => symbol::toStringTag,
            InterestingKey::ToPrimitive => symbol::toPrimitive,
            InterestingKey::HasInstance => symbol::hasInstance,
            InterestingKey::ToJson => name::toJSON,
            InterestingKey::Then => name::then,
        }
    }

    /// The bit that a shape sets when it has this key, or zero.
    pub(crate) fn bit_of(key: PropertyKey) -> u16 {
        use InterestingKey::*;
        [ToStringTag, ToPrimitive, HasInstance, ToJson, Then]
            .into_iter()
            .find(|known| known.key() == key)
            .map_or(0, |known| known as u16)
    }
}

cell! {
    /// Its low flags are [`InterestingKey`] bits.
    pub struct Shape {
        pub prototype: Option<Object>,
        /// How many slots are in use.
        pub count: u32,
        /// The first inline slot, in words from the start of the object.
        pub inline_start: u8,
        pub inline_capacity: u8,
        pub object_kind: Kind,
        /// Of the property that this shape added.
        attributes: u8,
        pub(crate) key: Option<crate::value::Symbol>,
        pub(crate) parent: Option<Shape>,
        /// From keys to packed [`Slot`]s. Shared shapes along a chain share one, each using its first `count` entries.
        pub(crate) table: Option<Table>,
        /// A shape or a table of them, held weakly. The collector treats this field specially.
        pub(crate) transitions: u32,
        /// For the owned shape of a prototype.
        pub(crate) info: Option<PrototypeInfo>,
        /// For a root: the next root with the same prototype.
        pub(crate) next_root: Option<Shape>,
        /// The enumerable string keys, once asked for.
        pub(crate) enumerable_keys: Option<Values>,
        /// Of an owned shape: one more than the first free slot, which holds the next in the same way.
        pub(crate) free_slot: u32,
        /// A root's constructions until its capacity is settled, or how often an owned shape has been retired.
        pub countdown: u32,
    }
}

/// Where a named property is.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub index: u32,
    pub attributes: Attributes,
}

impl Slot {
    pub(crate) fn pack(self) -> Value {
        Value::int((self.index << 8 | u32::from(self.attributes.0)) as i32)
    }

    #[inline(always)]
    pub(crate) fn unpack(packed: Value) -> Slot {
        Slot { index: packed.payload() >> 8, attributes: Attributes(packed.payload() as u8) }
    }
}

/// What tells one root from the others with the same prototype.
#[derive(Clone, Copy)]
pub(crate) struct RootKey {
    pub(crate) kind: Kind,
    pub(crate) capacity: u8,
    pub(crate) flags: u16,
}

impl Shape {
    pub const OWNED: u16 = 1 << 5;
    /// A cache relies on where this owned shape's properties are.
    pub(crate) const CACHED: u16 = 1 << 6;
    /// A cache relies on this owned shape's lacking a property.
    pub(crate) const ABSENCE_CACHED: u16 = 1 << 7;
    /// No object has this shape any more.
    pub(crate) const RETIRED: u16 = 1 << 8;
    /// The prototype is null, `Object.prototype` or `Array.prototype`, so a hole reads as `undefined` for as long as
    /// [`crate::object::Protector::NoInheritedElements`] holds.
    pub const STANDARD_PROTOTYPE: u16 = 1 << 9;
    pub(crate) const NOT_EXTENSIBLE: u16 = 1 << 10;
    /// In the tree of a constructor, which learns its capacity.
    pub(crate) const LEARNED: u16 = 1 << 11;
    /// For a function that has yet to make its `length`, `name` and `prototype`, or a namespace that has yet to be filled.
    pub const LAZY: u16 = 1 << 12;
    /// Has a property that is not a plain, enumerable data property with a string key.
    pub const IRREGULAR: u16 = 1 << 13;
    pub(crate) const ROOT_FLAGS: u16 = Shape::NOT_EXTENSIBLE | Shape::LEARNED | Shape::LAZY;

    /// The empty shape for objects of `kind` with room for `capacity` inline properties.
    pub fn root(vm: &mut Vm, prototype: Option<Object>, kind: Kind, capacity: u8) -> Completion<Shape> {
        Shape::find_root(vm, prototype, RootKey { kind, capacity, flags: 0 })
    }

    /// The empty shape for ordinary objects whose size is not known ahead.
    pub fn learning_root(vm: &mut Vm, prototype: Option<Object>) -> Completion<Shape> {
        Shape::find_root(
            vm,
            prototype,
            RootKey { kind: Kind::Ordinary, capacity: tuning::shapes::LEARNING_CAPACITY, flags: Shape::LEARNED },
        )
    }

    /// The shape of an object that has yet to make its properties.
    pub(crate) fn lazy_root(vm: &mut Vm, prototype: Option<Object>, kind: Kind) -> Completion<Shape> {
        Shape::find_root(vm, prototype, RootKey { kind, capacity: 0, flags: Shape::LAZY })
    }

    #[inline]
    pub(crate) fn find_root(vm: &mut Vm, prototype: Option<Object>, key: RootKey) -> Completion<Shape> {
        let info = match prototype {
            Some(prototype) => prototype.prototype_info(vm)?,
            None => vm.roots.null_prototype_info(vm),
        };
        let (mut next, mut previous, mut passed) = (info.first_root(vm), None::<Shape>, 0);
        while let Some(root) = next {
            if root.object_kind(vm) == key.kind
                && root.flags(vm) & Shape::ROOT_FLAGS == key.flags
                && (root.inline_capacity(vm) == key.capacity || key.flags & Shape::LEARNED != 0)
            {
                if let Some(previous) = previous.filter(|_| passed > tuning::shapes::ROOTS_PASSED_IN_PLACE) {
                    previous.set_next_root(vm, root.next_root(vm));
                    root.set_next_root(vm, info.first_root(vm));
                    info.set_first_root(vm, Some(root));
                }
                return Ok(root);
            }
            (next, previous, passed) = (root.next_root(vm), Some(root), passed + 1);
        }
        let root = Shape::new_root(vm, prototype, key);
        root.set_next_root(vm, info.first_root(vm));
        info.set_first_root(vm, Some(root));
        Ok(root)
    }

    #[inline(never)]
    fn new_root(vm: &mut Vm, prototype: Option<Object>, key: RootKey) -> Shape {
        let root: Shape = vm.new_cell(Kind::Shape);
        root.set_object_kind(vm, key.kind);
        root.set_inline_start(vm, (OBJECT_SIZE / 8 + key.kind.internal_slots()) as u8);
        root.set_inline_capacity(vm, key.capacity);
        root.set_countdown(
            vm,
            if key.flags & Shape::LEARNED == 0 { 0 } else { tuning::shapes::LEARNING_CONSTRUCTIONS },
        );
        let opaque = matches!(key.kind, Kind::Proxy | Kind::Namespace | Kind::Lazy);
        root.set_flags(vm, key.flags | if opaque { InterestingKey::ALL_BITS } else { 0 });
        root.link_prototype(vm, prototype);
        root
    }

    pub(crate) fn link_prototype(self, vm: &mut Vm, prototype: Option<Object>) {
        self.set_prototype(vm, prototype);
        self.remove_flags(vm, Shape::STANDARD_PROTOTYPE);
        if prototype.is_none_or(|prototype| prototype.has(vm, Object::STANDARD_PROTOTYPE)) {
            self.add_flags(vm, Shape::STANDARD_PROTOTYPE);
        }
    }

    /// The size of an object's cell.
    #[inline(always)]
    pub fn instance_size(self, vm: &Vm) -> u32 {
        8 * (u32::from(self.inline_start(vm)) + u32::from(self.inline_capacity(vm)))
    }

    #[inline(always)]
    pub fn is_owned(self, vm: &Vm) -> bool {
        self.has(vm, Shape::OWNED)
    }

    /// Counts a construction from this root. After the last that it learns from, the tree shrinks to what it uses.
    #[inline]
    pub(crate) fn note_construction(self, vm: &mut Vm) {
        let Some(left) = self.countdown(vm).checked_sub(1) else { return };
        self.set_countdown(vm, left);
        if left == 0 {
            self.settle_capacity(vm);
        }
    }

    #[cold]
    fn settle_capacity(self, vm: &mut Vm) {
        let mut tree = vec![self];
        let mut next = 0;
        while let Some(&shape) = tree.get(next) {
            match shape.transition_table(vm) {
                Some(table) => tree.extend(table.entries(vm).map(|(_, child)| child.assume::<Shape>())),
                None => tree.extend(Some(Shape(shape.transitions(vm))).filter(|child| child.0 != 0)),
            }
            next += 1;
        }
        let used =
            tree.iter().map(|shape| shape.count(vm)).max().unwrap_or(0).min(tuning::shapes::LEARNING_CAPACITY.into());
        tree.into_iter().for_each(|shape| shape.set_inline_capacity(vm, used as u8));
    }

    pub(crate) fn last_property(self, vm: &Vm) -> Option<(PropertyKey, Slot)> {
        let slot = Slot { index: self.count(vm).checked_sub(1)?, attributes: Attributes(self.attributes(vm)) };
        Some((PropertyKey::at(vm, self.key(vm)?.0), slot))
    }

    /// `key` is not an index.
    #[inline]
    pub fn lookup(self, vm: &mut Vm, key: PropertyKey) -> Option<Slot> {
        let count = self.count(vm);
        if self.table(vm).is_none() && count > tuning::shapes::WALKED_PROPERTIES {
            self.build_table(vm);
        }
        if let Some(table) = self.table(vm) {
            return table.get_identical(vm, key.0).map(Slot::unpack).filter(|slot| slot.index < count);
        }
        let mut shape = self;
        for index in (0..count).rev() {
            if shape.key(vm)?.0 == key.offset() {
                return Some(Slot { index, attributes: Attributes(shape.attributes(vm)) });
            }
            shape = shape.parent(vm)?;
        }
        None
    }

    /// With no room for a table, lookups go on walking.
    #[cold]
    fn build_table(self, vm: &mut Vm) {
        match self.copy_properties(vm) {
            Ok(table) => self.set_table(vm, Some(table)),
            Err(_) => drop(vm.take_exception()),
        }
    }

    pub(crate) fn copy_properties(self, vm: &mut Vm) -> Completion<Table> {
        let table = Table::new(vm, 0);
        table.reserve(vm, self.count(vm))?;
        for (key, slot) in self.properties(vm) {
            table.set(vm, key.0, slot.pack())?;
        }
        Ok(table)
    }

    /// In the order in which they were added. The shape keeps the keys alive, for as long as it has them.
    pub fn properties(self, vm: &Vm) -> Vec<(PropertyKey, Slot)> {
        let mut properties = Vec::with_capacity(self.count(vm) as usize);
        if let Some(table) = self.table(vm) {
            let entries = table.entries(vm).take(self.count(vm) as usize);
            properties.extend(entries.map(|(key, slot)| (PropertyKey(key), Slot::unpack(slot))));
        } else {
            let chain = std::iter::successors(Some(self), |shape| shape.parent(vm));
            properties.extend(chain.filter_map(|shape| shape.last_property(vm)));
            properties.reverse();
        }
        properties
    }

    pub(crate) fn transition_table(self, vm: &Vm) -> Option<Table> {
        Some(Table(self.transitions(vm))).filter(|table| table.0 != 0 && table.kind(vm) == Kind::Table)
    }

    /// The existing shape that adds this property to this shared one.
    #[inline]
    pub(crate) fn find_transition(self, vm: &Vm, key: PropertyKey, attributes: Attributes) -> Option<Shape> {
        let child = match self.transition_table(vm) {
            Some(table) => table.get_identical(vm, transition_key(key.offset(), attributes.0))?.assume(),
            None => Some(Shape(self.transitions(vm))).filter(|child| child.0 != 0)?,
        };
        (child.key(vm)?.0 == key.offset() && child.attributes(vm) == attributes.0).then_some(child)
    }

    /// The shape that adds a property, which this shared one lacks.
    pub fn with_property(self, vm: &mut Vm, key: PropertyKey, attributes: Attributes) -> Completion<Shape> {
        if let Some(child) = self.find_transition(vm, key, attributes) {
            return Ok(child);
        }
        let (child, index) = (self.derive(vm), self.count(vm));
        child.set_count(vm, index + 1);
        child.set_parent(vm, Some(self));
        child.set_key(vm, Some(crate::value::Symbol(key.offset())));
        child.set_attributes(vm, attributes.0);
        child.note_property(vm, key, attributes);
        if let Some(table) = self.table(vm).filter(|table| table.len(vm) == index) {
            table.set(vm, key.0, Slot { index, attributes }.pack())?;
            child.set_table(vm, Some(table));
        }
        let holder = match (self.transition_table(vm), Shape(self.transitions(vm))) {
            (None, Shape(0)) => child.0,
            (Some(table), _) => child.enter_in(vm, table)?.0,
            (None, only) => {
                let table = Table::new(vm, Table::WEAK_VALUES);
                only.enter_in(vm, table)?;
                child.enter_in(vm, table)?.0
            }
        };
        self.set_transitions(vm, holder);
        vm.heap.barrier(self.0);
        Ok(child)
    }

    fn enter_in(self, vm: &mut Vm, table: Table) -> Completion<Table> {
        let key = transition_key(self.key(vm).map_or(0, Cell::offset), self.attributes(vm));
        table.set(vm, key, Value::cell(self))?;
        Ok(table)
    }

    /// Gives the entries of a transition table in an image the keys that their shapes have there.
    pub(crate) fn moved_transition_key(region: &glowplug_heap::Region, child: u32) -> Value {
        transition_key(
            region.read(child + crate::field!(Shape.key)),
            region.read(child + crate::field!(Shape.attributes)),
        )
    }

    pub(crate) fn note_property(self, vm: &mut Vm, key: PropertyKey, attributes: Attributes) {
        let regular = attributes == Attributes::ALL && key.as_atom().is_some();
        self.add_flags(vm, InterestingKey::bit_of(key) | if regular { 0 } else { Shape::IRREGULAR });
    }

    /// A new shape for objects laid out like this one's, with no links to other shapes.
    pub(crate) fn derive(self, vm: &mut Vm) -> Shape {
        let shape: Shape = vm.new_cell(Kind::Shape);
        shape.set_prototype(vm, self.prototype(vm));
        shape.set_flags(vm, self.flags(vm) & !(Shape::CACHED | Shape::ABSENCE_CACHED));
        shape.set_count(vm, self.count(vm));
        shape.set_inline_start(vm, self.inline_start(vm));
        shape.set_inline_capacity(vm, self.inline_capacity(vm));
        shape.set_object_kind(vm, self.object_kind(vm));
        shape
    }

    /// The strings that `Object.keys` gives for the named properties, in order.
    pub fn enumerable_names(self, vm: &mut Vm) -> Completion<Values> {
        if let Some(keys) = self.enumerable_keys(vm) {
            return Ok(keys);
        }
        let mut properties = self.properties(vm);
        properties.retain(|(key, slot)| slot.attributes.enumerable() && key.as_atom().is_some());
        let keys = if properties.is_empty() {
            Values::EMPTY
        } else {
            Values::filled(vm, properties.len() as u32, Value::UNDEFINED)?
        };
        (0..).zip(properties).for_each(|(index, (key, _))| keys.set(vm, index, key.0));
        self.set_enumerable_keys(vm, Some(keys));
        Ok(keys)
    }
}

/// Looks like a double to the collector. The child shape keeps the key itself alive.
fn transition_key(key: u32, attributes: u8) -> Value {
    Value::tagged(attributes.into(), key)
}
