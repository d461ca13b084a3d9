//! Access by a computed key.

use super::Builder;
use super::frames::Effects;
use crate::optimizer::ir::{Field, Node, Op, Test, Type};
use crate::stubs::Stub;
use glowplug_asm::Cond;
use glowplug_bytecode::{Hint, Reg, op};
use glowplug_vm::for_compilers::{Assumption, Kind, Object, Protector, Value, View, hint};

/// An address below this goes into the instruction, where it leaves room to add a constant index.
const MAX_DISPLACEMENT: u64 = 1 << 30;

/// The one kind of typed array that an access has met, if it has met nothing else but ordinary elements.
fn typed_array(seen: Hint) -> Option<Kind> {
    hint::typed_array(seen.0).filter(|&kind| kind != Kind::Float16Array && seen.0 & (hint::STRING | hint::NAMED) == 0)
}

impl Builder<'_> {
    pub(super) fn require_kind(&mut self, value: Node, kind: Kind) {
        if !self.known_object(value).is_some_and(|object| object.is(self.vm, kind)) {
            self.require(value, Type::OBJECT);
            self.guard(Test::Kind(kind), &[value], true);
        }
    }

    /// The address of an object's elements, and their capacity.
    fn store_of(&mut self, object: Node) -> (Node, Node) {
        let elements = self.add(Op::Load(Field::Elements), &[object]);
        (elements, self.add(Op::Load(Field::Capacity), &[elements]))
    }

    /// The address of the elements, and the one at the index, which must be there.
    pub(super) fn present_element(&mut self, object: Node, index: Node) -> (Node, Node) {
        let (elements, capacity) = self.store_of(object);
        self.guard(Test::Int(Cond::Below), &[index, capacity], true);
        let value = self.add(Op::LoadElement, &[elements, index]);
        self.guard(Test::Is(Value::HOLE), &[value], false);
        (elements, value)
    }

    /// The protector holds.
    pub(super) fn require_plain_holes(&mut self, object: Node, unusual: u16) {
        self.assumes_protector(Protector::NoInheritedElements);
        self.guard(Test::Flags(unusual), &[object], false);
        self.guard(Test::StandardPrototype, &[object], true);
    }

    /// The address and displacement of a view's bytes, and its length.
    pub(super) fn extent_of(&mut self, view: Node, kind: Kind) -> (Node, i32, Node) {
        self.require_kind(view, kind);
        if let Some(known) = self.graph.value_of(view).and_then(|view| View::typed_array(self.vm, view))
            && let Some((data, length)) = known.cached_extent(self.vm)
            && let Ok(length) = i32::try_from(length)
            && self.assumes(Assumption::Extent(known.buffer(self.vm)))
        {
            let (base, displacement) = if data < MAX_DISPLACEMENT { (0, data as i32) } else { (data, 0) };
            return (self.graph.constant(Op::Address(base)), displacement, self.graph.int(length));
        }
        self.add(Op::RefreshView, &[view]);
        let (data, length) =
            (self.add(Op::Load(Field::ViewData), &[view]), self.add(Op::Load(Field::ViewLength), &[view]));
        (data, 0, self.unsigned(length, false))
    }

    /// The code unit at an index that must be within the string.
    pub(super) fn unit_at(&mut self, text: Node, index: Node) -> Node {
        let length = self.add(Op::Load(Field::Count), &[text]);
        self.guard(Test::Int(Cond::Below), &[index, length], true);
        self.checked(Op::LoadUnit, &[text, index])
    }

    pub(super) fn character(&mut self, unit: Node) -> Node {
        let limit = self.graph.int(256);
        self.guard(Test::Int(Cond::Below), &[unit, limit], true);
        self.add(Op::Character, &[unit])
    }

    /// For what was loaded from a typed array.
    pub(super) fn set_element(&mut self, dst: Reg, element: Node, kind: Kind) {
        match kind {
            Kind::BigInt64Array | Kind::BigUint64Array => {
                let bigint = self.add(Op::BigIntOfWord { is_signed: kind == Kind::BigInt64Array }, &[element]);
                self.set(dst, bigint);
            }
            Kind::Uint32Array => {
                let number = self.unsigned(element, true);
                self.set_number(dst, number);
            }
            _ => self.set_number(dst, element),
        }
    }

    fn load_typed(&mut self, dst: Reg, view: Node, index: Node, kind: Kind, is_within: bool) {
        let (data, displacement, length) = self.extent_of(view, kind);
        let known = self.graph.value_of(view).and_then(|view| View::typed_array(self.vm, view));
        let is_own = known.is_some_and(|view| view.buffer(self.vm).0.is(self.vm, Kind::ArrayBuffer))
            || self.assumes_protector(Protector::OwnBytes);
        let operation = if is_own { Op::LoadTyped } else { Op::LoadShared };
        let load = |builder: &mut Self| {
            let element = builder.add(operation(kind, displacement), &[data, index, view]);
            builder.set_element(dst, element, kind);
        };
        if is_within {
            self.guard(Test::Int(Cond::Below), &[index, length], true);
            return load(self);
        }
        self.either(Test::Int(Cond::Below), &[index, length], load, |builder| {
            builder.set_constant(dst, Value::UNDEFINED)
        });
    }

    fn load_element_or_undefined(&mut self, dst: Reg, object: Node, index: Node) {
        let absent = |builder: &mut Self| {
            builder.unsigned(index, false);
            builder.require_plain_holes(object, Object::HOLES_ARE_UNUSUAL);
            builder.set_constant(dst, Value::UNDEFINED);
        };
        let (elements, capacity) = self.store_of(object);
        let within = |builder: &mut Self| {
            let value = builder.add(Op::LoadElement, &[elements, index]);
            builder.either(Test::Is(Value::HOLE), &[value], absent, |builder| builder.set(dst, value));
        };
        self.either(Test::Int(Cond::Below), &[index, capacity], within, absent);
    }

    /// Whether the access is to be treated as one to the dense elements of an object.
    fn is_dense_access(&mut self, key: Node, seen: Hint) -> bool {
        self.type_of(key).may_be(Type::NUMBER)
            && seen.0 & !(hint::HOLE | hint::OTHER) == 0
            && self.speculates_on_elements(seen)
    }

    fn speculates_on_elements(&mut self, seen: Hint) -> bool {
        (seen.0 & hint::HOLE == 0 || self.vm.holds(Protector::NoInheritedElements)) && self.speculates(0)
    }

    /// For an access that has met a typed array. Both ways get the index, and `typed` whether that has always been within bounds.
    fn typed_or_dense(
        &mut self,
        [object, key]: [Node; 2],
        seen: Hint,
        typed: impl FnOnce(&mut Self, Node, Kind, bool),
        dense: impl FnOnce(&mut Self, Node),
    ) -> Option<()> {
        let (kind, is_within) = (typed_array(seen)?, seen.0 & hint::HOLE == 0);
        if seen.0 & hint::OTHER == 0 {
            let attempt = (u32::from(!is_within)..2).find(|&attempt| self.speculates(attempt))?;
            let index = self.number(Op::ToInt32, key);
            typed(self, index, kind, attempt == 0);
        } else {
            self.speculates_on_elements(seen).then(|| self.require(object, Type::OBJECT))?;
            let index = self.number(Op::ToInt32, key);
            let of_view = |builder: &mut Self| typed(builder, index, kind, is_within);
            self.either(Test::Kind(kind), &[object], of_view, |builder| dense(builder, index));
        }
        Some(())
    }

    pub(super) fn get_keyed(&mut self, op: op::GetKeyed) {
        let (object, key, seen) = (self.get(op.object), self.get(op.key), op.hint);
        let typed =
            |builder: &mut Self, index, kind, is_within| builder.load_typed(op.dst, object, index, kind, is_within);
        let dense = |builder: &mut Self, index| {
            if seen.0 & hint::HOLE != 0 {
                return builder.load_element_or_undefined(op.dst, object, index);
            }
            let (_, value) = builder.present_element(object, index);
            builder.set(op.dst, value);
        };
        if self.typed_or_dense([object, key], seen, typed, dense).is_some() {
            return;
        }
        if seen.0 == hint::STRING && self.speculates(0) {
            self.require(object, Type::STRING);
            let index = self.number(Op::ToInt32, key);
            let unit = self.unit_at(object, index);
            let character = self.character(unit);
            self.set(op.dst, character);
        } else if self.is_dense_access(key, seen) {
            self.require(object, Type::OBJECT);
            let index = self.number(Op::ToInt32, key);
            dense(self, index);
        } else {
            self.get_by_symbol(op.dst, op.object, op.key, Stub::GetKeyed);
        }
    }

    /// What a typed array of this kind stores for the value.
    pub(super) fn element_for(&mut self, value: Node, kind: Kind) -> Node {
        match kind {
            Kind::Float32Array | Kind::Float64Array => self.number(Op::ToFloat, value),
            Kind::BigInt64Array | Kind::BigUint64Array => {
                self.require(value, Type::BIGINT);
                self.low_word(value)
            }
            Kind::Uint8ClampedArray => {
                let (number, limits) = (self.number(Op::ToInt32, value), [(Cond::Lt, 255), (Cond::Gt, 0)]);
                limits.into_iter().fold(number, |number, (cond, limit)| {
                    let limit = self.graph.int(limit);
                    self.add(Op::Pick(cond), &[number, limit])
                })
            }
            _ => self.number(Op::Truncate, value),
        }
    }

    fn store_typed(&mut self, view: Node, index: Node, value: Node, kind: Kind, is_within: bool) {
        let number = self.element_for(value, kind);
        let (data, displacement, length) = self.extent_of(view, kind);
        let store =
            |builder: &mut Self| _ = builder.add(Op::StoreTyped(kind, displacement), &[data, index, view, number]);
        if is_within {
            self.guard(Test::Int(Cond::Below), &[index, length], true);
            return store(self);
        }
        self.either(Test::Int(Cond::Below), &[index, length], store, |_| {});
    }

    pub(super) fn set_keyed(&mut self, op: op::SetKeyed) {
        let (object, key, value, seen) = (self.get(op.object), self.get(op.key), self.get(op.src), op.hint);
        let typed =
            |builder: &mut Self, index, kind, is_within| builder.store_typed(object, index, value, kind, is_within);
        let dense = |builder: &mut Self, index| {
            if seen.0 & hint::HOLE != 0 {
                return builder.put_element(object, index, value);
            }
            let (elements, _) = builder.present_element(object, index);
            builder.guard(Test::Flags(Object::FROZEN), &[object], false);
            builder.add(Op::StoreElement, &[elements, index, value]);
            builder.add(Op::ElementBarrier, &[object, index, value]);
        };
        if self.typed_or_dense([object, key], seen, typed, dense).is_some() {
            return;
        }
        if !self.is_dense_access(key, seen) {
            return self.store_by_symbol([op.object, op.key, op.src], Stub::SetKeyed);
        }
        self.require(object, Type::OBJECT);
        let index = self.number(Op::ToInt32, key);
        dense(self, index);
    }

    pub(super) fn put_element(&mut self, object: Node, index: Node, value: Node) {
        self.require_plain_holes(object, Object::ADDING_IS_UNUSUAL | Object::FROZEN);
        self.checked(Op::PutElement, &[object, index, value]);
        self.add(Op::ElementBarrier, &[object, index, value]);
    }

    pub(super) fn has_key(&mut self, op: op::In) {
        let (key, object) = (self.get(op.key), self.get(op.object));
        let generic =
            |builder: &mut Self| builder.stub_into(op.dst, Type::BOOLEAN, Stub::In, &[op.key, op.object], Effects::Any);
        if !self.speculates(0) {
            return generic(self);
        }
        let by_index = |builder: &mut Self| {
            builder.require(object, Type::OBJECT);
            let index = builder.number(Op::ToInt32, key);
            builder.present_element(object, index);
            builder.set_constant(op.dst, Value::TRUE);
        };
        self.either(Test::Type(Type::INT), &[key], by_index, generic);
    }
}
