//! Named properties, by the entries of sites and of the megamorphic caches.

use super::calls::Invocation;
use super::frames::Effects;
use super::{Builder, mix};
use crate::optimizer::ir::{Field, Node, Op, Test, Type};
use crate::stubs::Stub;
use glowplug_asm::Cond;
use glowplug_bytecode::{Reg, op};
use glowplug_vm::for_compilers::{
    Accessor, Assumption, Cell, Entry, Function, Kind, Object, PropertyKey, Shape, Site, Validity, Value, hint, ic,
    name, tag,
};

fn are_alike(left: &Entry, right: &Entry) -> bool {
    Entry { shape: 0, ..*left } == Entry { shape: 0, ..*right }
        && (left.shape == Entry::STRING_SHAPE) == (right.shape == Entry::STRING_SHAPE)
}

impl Builder<'_> {
    pub(super) fn known_object(&self, node: Node) -> Option<Object> {
        self.graph.value_of(node)?.as_object()
    }

    pub(super) fn known_shape(&self, object: Node) -> Option<u32> {
        self.path.known.shapes.iter().find(|&&(node, _)| node == object).map(|&(_, shape)| shape)
    }

    pub(super) fn learn_shape(&mut self, object: Node, shape: u32) {
        let shapes = &mut self.path.known.shapes;
        shapes.retain(|&(node, _)| node != object);
        shapes.insert(0, (object, shape));
        shapes.truncate(tuning::optimizer::MAX_KNOWN_SHAPES);
    }

    pub(super) fn shape_test(&mut self, shapes: impl IntoIterator<Item = u32>) -> Test {
        let mut set = Vec::from_iter(shapes.into_iter().map(|shape| self.keep(shape)));
        set.sort_unstable();
        let sets = &mut self.graph.shape_sets;
        let index = sets.iter().rposition(|other| *other == set).unwrap_or_else(|| {
            sets.push(set);
            sets.len() - 1
        });
        Test::Shape(index as u32)
    }

    /// The shape that the object is known to have, or has now if it is a constant.
    fn likely_shape(&self, object: Node) -> Option<u32> {
        self.known_shape(object).or_else(|| Some(self.known_object(object)?.shape(self.vm).offset()))
    }

    /// Runs `access` for the entry that fits the receiver. Where none does, the code exits if it `is_speculating`, and
    /// otherwise runs `generic`.
    fn by_shape(
        &mut self,
        receiver: Node,
        mut entries: Vec<Entry>,
        is_speculating: bool,
        access: impl Fn(&mut Self, Entry),
        generic: impl Fn(&mut Self),
    ) {
        let likely = self.likely_shape(receiver);
        if let Some(entry) = entries.iter().copied().find(|entry| Some(entry.shape) == likely) {
            let keeps_shape = |builder: &mut Self, object| builder.assumes(Assumption::Properties(object));
            if self.known_shape(receiver).is_some()
                || self.known_object(receiver).is_some_and(|object| keeps_shape(self, object))
            {
                return self.through(entry, &access);
            }
            entries.retain(|&other| other == entry || !is_speculating);
        }
        let order = entries.clone();
        entries.sort_by_key(|entry| {
            (entry.shape != Entry::STRING_SHAPE, order.iter().position(|other| are_alike(entry, other)))
        });
        let (mut groups, mut misses, mut is_object) = (entries.chunk_by(are_alike).peekable(), Vec::new(), false);
        while let Some(group) = groups.next() {
            let is_string = group[0].shape == Entry::STRING_SHAPE;
            if !is_string && !std::mem::replace(&mut is_object, true) {
                if is_speculating {
                    self.require(receiver, Type::OBJECT)
                } else {
                    misses.extend(self.fork(Test::Type(Type::OBJECT), &[receiver], true))
                }
            }
            if !self.is_reachable {
                break;
            }
            let test = if is_string {
                Test::Type(Type::STRING)
            } else {
                self.shape_test(group.iter().map(|entry| entry.shape))
            };
            let other = if is_speculating && groups.peek().is_none() {
                self.guard(test, &[receiver], true);
                None
            } else {
                self.fork(test, &[receiver], true)
            };
            if self.is_reachable {
                if let ([only], false) = (group, is_string) {
                    self.learn_shape(receiver, only.shape);
                }
                self.through(group[0], &access);
            }
            let Some(other) = other else { break };
            self.go_to_next();
            self.follow(other);
            if groups.peek().is_none() {
                generic(self);
            }
        }
        if entries.is_empty() {
            generic(self);
        }
        for miss in misses {
            self.go_to_next();
            self.follow(miss);
            generic(self);
        }
    }

    pub(super) fn rely_on(&mut self, entry: Entry) {
        if entry.validity != 0 {
            self.assumes(Assumption::Valid(Validity::at(entry.validity)));
        }
    }

    fn through(&mut self, entry: Entry, access: &impl Fn(&mut Self, Entry)) {
        self.rely_on(entry);
        access(self, entry);
    }

    /// The cell that has the entry's slot, and the slot.
    fn slot_of(&mut self, entry: Entry, receiver: Node, key: u32) -> (Node, Field) {
        let owner = if entry.has(Entry::INHERITED) { self.offset(entry.holder) } else { receiver };
        let cell = if entry.has(Entry::OUTLINE) { self.add(Op::Load(Field::Slots), &[owner]) } else { owner };
        (cell, Field::Property { key, displacement: entry.displacement() })
    }

    /// The object that has the entry's slot, if that is a constant.
    fn known_holder(&self, entry: Entry, receiver: Node) -> Option<Object> {
        match entry.has(Entry::INHERITED) {
            true => Some(Object::at(entry.holder)),
            false => self.known_object(receiver).filter(|object| object.shape(self.vm).offset() == entry.shape),
        }
    }

    pub(super) fn contents(&mut self, entry: Entry, receiver: Node, key: u32) -> Node {
        if entry.is_absence() {
            return self.constant(Value::UNDEFINED);
        }
        if entry.has(Entry::EXPORTED) {
            let cell = self.offset(entry.holder);
            return self.load_variable(cell, 0);
        }
        if let Some(holder) =
            self.known_holder(entry, receiver).filter(|&holder| self.assumes(Assumption::Properties(holder)))
        {
            return self.constant(entry.contents(self.vm, holder));
        }
        let (cell, field) = self.slot_of(entry, receiver, key);
        self.add(Op::Load(field), &[cell])
    }

    /// The entry's getter or setter, if the code can be sure of it.
    fn accessor(&mut self, entry: Entry, receiver: Node, key: u32, wants_setter: bool) -> Option<Function> {
        let pair = entry.contents(self.vm, self.known_holder(entry, receiver)?);
        let cell: Accessor = pair.as_cell()?;
        let function = if wants_setter { cell.setter(self.vm) } else { cell.getter(self.vm) }?.as_function(self.vm)?;
        let contents = self.contents(entry, receiver, key);
        if self.graph.value_of(contents).is_none() {
            self.speculates(0).then_some(())?;
            self.keep(pair.payload());
            self.guard(Test::Is(pair), &[contents], true);
        }
        Some(function)
    }

    fn count_miss(&mut self, site: Site) {
        if let Some((counts, counter)) = self.vm.miss_counter(self.frame.code, self.frame.bytecode, site) {
            self.keep(counts.offset());
            self.add(Op::Count(counter), &[]);
        }
    }

    fn load_named(&mut self, dst: Reg, object: Reg, key: PropertyKey, site: Site, stub: Stub) {
        let (vm, receiver, offset) = (self.vm, self.get(object), key.offset());
        let cached = self.likely_shape(receiver).and_then(|shape| vm.cached_load(Shape::at(shape), key));
        let entries = if site.is_megamorphic(vm) { Vec::from_iter(cached) } else { site.entries(vm).collect() };
        let generic = |builder: &mut Self| {
            let result = if site.is_megamorphic(vm) && stub == Stub::GetNamed {
                builder.count_miss(site);
                builder.stub_with_key(Stub::GetMegamorphic, &[object], offset, Effects::Any)
            } else {
                builder.stub(stub, &[], Effects::Any)
            };
            builder.set(dst, result);
        };
        let access = |builder: &mut Self, entry: Entry| {
            if !entry.has(Entry::ACCESSOR) {
                let value = builder.contents(entry, receiver, offset);
                return builder.set(dst, value);
            }
            let Some(getter) = builder.accessor(entry, receiver, offset, false) else { return generic(builder) };
            let call = Invocation {
                dst: Some(dst),
                window: None,
                callee: builder.constant(getter.into()),
                this: receiver,
                arguments: Vec::new(),
                constructs: false,
            };
            if !(builder.intrinsic(getter.code(vm), &call)
                || (stub == Stub::GetNamed && builder.inline(getter.code(vm), &call)))
            {
                generic(builder);
            }
        };
        let is_speculating = self.speculates(0);
        self.by_shape(receiver, entries, is_speculating, access, generic);
    }

    pub(super) fn get_named(&mut self, dst: Reg, object: Reg, key: u32, site: Site) {
        if !self.prunes(site) {
            self.load_named(dst, object, PropertyKey::of_atom_at(key), site, Stub::GetNamed);
        }
    }

    pub(super) fn get_length(&mut self, op: op::GetLength) {
        let (value, dst, seen) = (self.get(op.object), op.dst, op.hint.0);
        if !self.speculates(0) {
            return self.stub_into(dst, Type::ANY, Stub::GetLength, &[], Effects::Any);
        }
        let of_string = |builder: &mut Self| {
            builder.require(value, Type::STRING);
            let length = builder.add(Op::Load(Field::Count), &[value]);
            builder.set_number(dst, length);
        };
        let of_array = |builder: &mut Self| {
            builder.require_kind(value, Kind::Array);
            let length = builder.add(Op::Load(Field::ArrayLength), &[value]);
            let length = builder.unsigned(length, false);
            builder.set_number(dst, length);
        };
        let of_object = |builder: &mut Self| {
            if seen & hint::OTHER == 0 {
                return of_array(builder);
            }
            let (vm, site) = (builder.vm, Site(op.site.0));
            let of_other = |builder: &mut Self| builder.load_named(dst, op.object, name::length, site, Stub::GetLength);
            let is_typed = |entry: Entry| {
                entry.shape != Entry::STRING_SHAPE && Shape::at(entry.shape).object_kind(vm).is_typed_array()
            };
            builder.require(value, Type::OBJECT);
            // No hint says whether there have been arrays too. Beside typed arrays there seldom are, and with no branch a loop
            // can check its view once.
            if site.entries(vm).next().is_some_and(is_typed) && builder.speculates(1) {
                builder.guard(Test::Kind(Kind::Array), &[value], false);
                return of_other(builder);
            }
            // This makes a failure from here on that of the whole instruction again.
            builder.speculates(0);
            builder.either(Test::Kind(Kind::Array), &[value], of_array, of_other);
        };
        if seen & hint::STRING == 0 {
            return of_object(self);
        }
        self.either(Test::Type(Type::STRING), &[value], of_string, of_object);
    }

    fn store_by(&mut self, entry: Entry, receiver: Node, key: u32, value: Node) {
        let (cell, field) = self.slot_of(entry, receiver, key);
        self.add(Op::Store(field), &[cell, value]);
        if !entry.has(Entry::ADDS) {
            self.add(Op::Barrier, &[receiver, value]);
            return;
        }
        let shape = self.offset(entry.holder);
        self.add(Op::Transition { from: entry.shape, to: entry.holder }, &[receiver]);
        self.add(Op::Barrier, &[receiver, shape]);
        self.path.known.shapes.retain(|&(_, shape)| shape != entry.shape);
        self.learn_shape(receiver, entry.holder);
    }

    pub(super) fn set_named(&mut self, object: Reg, src: Reg, key: u32, site: Site, stub: Stub) {
        if stub == Stub::SetNamed && self.prunes(site) {
            return;
        }
        let (vm, receiver, value) = (self.vm, self.get(object), self.get(src));
        let row_key = key + if stub == Stub::DefineNamed { ic::DEFINING } else { 0 };
        let cached = self
            .known_shape(receiver)
            .and_then(|shape| vm.cached_store(Shape::at(shape), PropertyKey::of_atom_at(row_key)));
        let entries = if site.is_megamorphic(vm) { Vec::from_iter(cached) } else { site.entries(vm).collect() };
        let generic = |builder: &mut Self| {
            if site.is_megamorphic(vm) {
                builder.count_miss(site);
                builder.stub_with_key(Stub::SetMegamorphic, &[object, object, src], row_key, Effects::Any);
            } else {
                builder.stub(stub, &[], Effects::Any);
            }
        };
        let access = |builder: &mut Self, entry: Entry| {
            if !entry.has(Entry::ACCESSOR | Entry::GROWS) {
                return builder.store_by(entry, receiver, key, value);
            }
            let setter = entry.has(Entry::ACCESSOR).then(|| builder.accessor(entry, receiver, key, true)).flatten();
            let Some(setter) = setter else { return generic(builder) };
            let call = Invocation {
                dst: None,
                window: None,
                callee: builder.constant(setter.into()),
                this: receiver,
                arguments: vec![value],
                constructs: false,
            };
            if !builder.inline(setter.code(vm), &call) {
                generic(builder);
            }
        };
        let is_speculating = self.speculates(0);
        self.by_shape(receiver, entries, is_speculating, access, generic);
    }

    /// For a key that is a constant symbol or private name: its offset, and where objects have been found to hold it.
    fn entries_for_symbol(&mut self, object: Reg, key: Reg) -> (u32, Vec<Entry>, bool) {
        let key = self.graph.value_of(self.get(key)).filter(|key| key.tag() == tag::SYMBOL).map(PropertyKey::of_symbol);
        let mut entries = Vec::from_iter(key.into_iter().flat_map(|key| self.vm.cached_loads(key)));
        if let Some(shape) = self.known_shape(self.get(object)) {
            entries.retain(|entry| entry.shape == shape);
        }
        if entries.len() > tuning::optimizer::MAX_SHAPES || entries.iter().any(|entry| entry.has(Entry::ACCESSOR)) {
            entries.clear();
        }
        let is_speculating = self.speculates(entries.iter().map(|entry| entry.shape).fold(0, mix));
        (key.map_or(0, PropertyKey::offset), entries, is_speculating)
    }

    pub(super) fn get_by_symbol(&mut self, dst: Reg, object: Reg, key: Reg, stub: Stub) {
        let (receiver, (offset, entries, is_speculating)) = (self.get(object), self.entries_for_symbol(object, key));
        let access = |builder: &mut Self, entry| {
            let value = builder.contents(entry, receiver, offset);
            builder.set(dst, value);
        };
        let effects = if stub == Stub::GetPrivate { Effects::None } else { Effects::Any };
        self.by_shape(receiver, entries, is_speculating, access, |builder| {
            builder.stub_into(dst, Type::ANY, stub, &[object, key], effects)
        });
    }

    pub(super) fn set_private(&mut self, op: op::SetPrivate) {
        let (receiver, value, (key, entries, is_speculating)) =
            (self.get(op.object), self.get(op.src), self.entries_for_symbol(op.object, op.key));
        let generic =
            |builder: &mut Self| _ = builder.stub(Stub::SetPrivate, &[op.object, op.key, op.src], Effects::Any);
        self.by_shape(
            receiver,
            entries,
            is_speculating,
            |builder, entry| builder.store_by(entry, receiver, key, value),
            generic,
        );
    }

    /// For a `stub` that stores by a computed key. A constant symbol's entries are found in the megamorphic cache.
    pub(super) fn store_by_symbol(&mut self, inputs @ [object, key, src]: [Reg; 3], stub: Stub) {
        let generic = |builder: &mut Self| _ = builder.stub(stub, &inputs, Effects::Any);
        let Some(key) = self.graph.value_of(self.get(key)).filter(|key| key.tag() == tag::SYMBOL) else {
            return generic(self);
        };
        let (receiver, value, key) = (self.get(object), self.get(src), key.payload());
        let row_key = PropertyKey::of_atom_at(key + if stub == Stub::DefineKeyed { ic::DEFINING } else { 0 });
        let mut entries = Vec::from_iter(self.vm.cached_stores(row_key));
        entries.retain(|entry| self.known_shape(receiver).is_none_or(|shape| entry.shape == shape));
        entries.sort_unstable_by_key(|entry| entry.shape);
        if entries.len() > tuning::optimizer::MAX_SHAPES {
            entries.clear();
        }
        let is_speculating = self.speculates(entries.iter().map(|entry| entry.shape).fold(0, mix));
        let access = |builder: &mut Self, entry: Entry| match entry.has(Entry::ACCESSOR | Entry::GROWS) {
            true => generic(builder),
            false => builder.store_by(entry, receiver, key, value),
        };
        self.by_shape(receiver, entries, is_speculating, access, generic);
    }

    /// The prototype of a constant, for as long as that stays the same.
    fn known_prototype(&mut self, object: Node) -> Option<Object> {
        let prototype = self.known_object(object)?.shape(self.vm).prototype(self.vm)?;
        self.speculates(prototype.offset()).then_some(())?;
        let shape = self.add(Op::Load(Field::Shape), &[object]);
        let inputs = [self.add(Op::Load(Field::Prototype), &[shape]), self.offset(prototype.offset())];
        self.guard(Test::Int(Cond::Eq), &inputs, true);
        Some(prototype)
    }

    pub(super) fn prototype_of(&mut self, dst: Reg, object: Reg) {
        match self.known_prototype(self.get(object)) {
            Some(prototype) => self.set_constant(dst, prototype.into()),
            None => self.creation_into(dst, Type::ANY),
        }
    }

    /// The data property of a constant, if a cache knows where it is.
    pub(super) fn load_from_constant(&mut self, object: Object, key: PropertyKey) -> Option<Node> {
        let entry = self.vm.cached_load(object.shape(self.vm), key).filter(|entry| !entry.has(Entry::ACCESSOR))?;
        let receiver = self.constant(object.into());
        if !self.assumes(Assumption::Properties(object)) {
            let test = self.shape_test([entry.shape]);
            self.guard(test, &[receiver], true);
        }
        self.rely_on(entry);
        Some(self.contents(entry, receiver, key.offset()))
    }

    pub(super) fn get_super(&mut self, dst: Reg, home: Reg) {
        let key = self
            .graph
            .value_of(self.get(home.plus(1)))
            .and_then(Value::as_string)
            .map(|key| PropertyKey::of_atom_at(key.offset()));
        let value = key.and_then(|key| {
            let base = self.known_prototype(self.get(home))?;
            self.load_from_constant(base, key)
        });
        match value {
            Some(value) => self.set(dst, value),
            None => self.stub_into(dst, Type::ANY, Stub::GetSuper, &[home.plus(2), home.plus(1), home], Effects::Any),
        }
    }
}
