//! Access by a computed key, and iteration.

use super::Builder;
use super::frames::Effects;
use crate::emit::has_typed_path;
use crate::optimizer::ir::{Field, Node, Op, Test, Type};
use crate::stubs::Stub;
use glowplug_asm::Cond;
use glowplug_bytecode::{Hint, Reg, op};
use glowplug_vm::for_compilers::{Arithmetic, Assumption, Cell, Kind, Object, Protector, Value, View, hint};

/// An address below this goes into the instruction, where it leaves room to add a constant index.
const MAX_DISPLACEMENT: u64 = 1 << 30;

/// The kind of typed array that an access has met, if it has met nothing else.
fn typed_array(seen: Hint) -> Option<Kind> {
    hint::typed_array(seen.0)
        .filter(|&kind| has_typed_path(kind) && seen.0 & (hint::HOLE | hint::STRING | hint::NAMED) == 0)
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

    fn load_typed(&mut self, dst: Reg, view: Node, index: Node, kind: Kind, is_within: bool) {
        let (data, displacement, length) = self.extent_of(view, kind);
        let known = self.graph.value_of(view).and_then(|view| View::typed_array(self.vm, view));
        let is_own = known.is_some_and(|view| view.buffer(self.vm).0.is(self.vm, Kind::ArrayBuffer))
            || self.assumes_protector(Protector::OwnBytes);
        let operation = if is_own { Op::LoadTyped } else { Op::LoadShared };
        let load = |builder: &mut Self| {
            let element = builder.add(operation(kind, displacement), &[data, index, view]);
            let number = if kind == Kind::Uint32Array { builder.unsigned(element, true) } else { element };
            builder.set_number(dst, number);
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
    fn is_dense_access(&mut self, seen: Hint) -> bool {
        seen.0 & !(hint::HOLE | hint::OTHER) == 0
            && (seen.0 & hint::HOLE == 0 || self.vm.holds(Protector::NoInheritedElements))
            && self.speculates(0)
    }

    pub(super) fn get_keyed(&mut self, op: op::GetKeyed) {
        let (object, key, seen) = (self.get(op.object), self.get(op.key), op.hint);
        if let Some(kind) = typed_array(seen)
            && let Some(attempt) = (0..2).find(|&attempt| self.speculates(attempt))
        {
            let index = self.number(Op::ToInt32, key);
            self.load_typed(op.dst, object, index, kind, attempt == 0);
        } else if seen.0 == hint::STRING && self.speculates(0) {
            self.require(object, Type::STRING);
            let index = self.number(Op::ToInt32, key);
            let unit = self.unit_at(object, index);
            let character = self.character(unit);
            self.set(op.dst, character);
        } else if self.type_of(key).may_be(Type::NUMBER) && self.is_dense_access(seen) {
            self.require(object, Type::OBJECT);
            let index = self.number(Op::ToInt32, key);
            if seen.0 & hint::HOLE != 0 {
                return self.load_element_or_undefined(op.dst, object, index);
            }
            let (_, value) = self.present_element(object, index);
            self.set(op.dst, value);
        } else {
            self.get_by_symbol(op.dst, op.object, op.key, Stub::GetKeyed);
        }
    }

    fn store_typed(&mut self, view: Node, index: Node, value: Node, kind: Kind, is_within: bool) {
        let number = match kind {
            Kind::Float32Array | Kind::Float64Array => self.number(Op::ToFloat, value),
            Kind::Uint8ClampedArray => {
                let (number, limits) = (self.number(Op::ToInt32, value), [(Cond::Lt, 255), (Cond::Gt, 0)]);
                limits.into_iter().fold(number, |number, (cond, limit)| {
                    let limit = self.graph.int(limit);
                    self.add(Op::Pick(cond), &[number, limit])
                })
            }
            _ => self.number(Op::Truncate, value),
        };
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
        if let Some(kind) = typed_array(seen)
            && let Some(attempt) = (0..2).find(|&attempt| self.speculates(attempt))
        {
            let index = self.number(Op::ToInt32, key);
            return self.store_typed(object, index, value, kind, attempt == 0);
        }
        if !(self.type_of(key).may_be(Type::NUMBER) && self.is_dense_access(seen)) {
            self.stub(Stub::SetKeyed, &[op.object, op.key, op.src], Effects::Any);
            return;
        }
        self.require(object, Type::OBJECT);
        let index = self.number(Op::ToInt32, key);
        if seen.0 & hint::HOLE != 0 {
            return self.put_element(object, index, value);
        }
        let (elements, _) = self.present_element(object, index);
        self.guard(Test::Flags(Object::FROZEN), &[object], false);
        self.add(Op::StoreElement, &[elements, index, value]);
        self.add(Op::ElementBarrier, &[object, index, value]);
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

    /// Leaves the next index in its register, and the value in `dst`.
    fn advance(&mut self, register: Reg, index: Node, dst: Reg, value: Node) {
        let one = self.graph.int(1);
        let next = self.add(Op::Wrapping(Arithmetic::Add), &[index, one]);
        self.set_number(register, next);
        self.set(dst, value);
    }

    fn step_by_operation(&mut self, changed: Reg, dst: Reg) {
        let value = self.operation();
        self.reload(changed, 1);
        self.jump_if(Test::Is(Value::HOLE), &[value], true);
        self.set(dst, value);
    }

    pub(super) fn for_in_next(&mut self, op: op::ForInNext) {
        if !self.speculates(0) {
            return self.step_by_operation(op.state.plus(2), op.dst);
        }
        let [object, keys, index, shape] = [0, 1, 2, 3].map(|offset| self.get(op.state.plus(offset)));
        let (index, count) = (self.number(Op::ToInt32, index), self.add(Op::Load(Field::Count), &[keys]));
        self.jump_if(Test::Int(Cond::Below), &[index, count], false);
        self.require(object, Type::OBJECT);
        let shapes = [self.add(Op::Load(Field::Shape), &[object]), self.add(Op::Payload, &[shape])];
        self.guard(Test::Int(Cond::Eq), &shapes, true);
        let key = self.add(Op::LoadItem, &[keys, index]);
        self.advance(op.state.plus(2), index, op.dst, key);
    }

    pub(super) fn iterator_open(&mut self, op: op::IteratorOpen) {
        if op.hint.0 != 0 || !self.speculates(0) || !self.assumes_protector(Protector::Iteration) {
            self.operation();
            return self.reload(op.state, 2);
        }
        let (array, shape) = (self.get(op.src), self.frame.code.realm(self.vm).array_shape(self.vm).offset());
        let test = self.shape_test([shape]);
        self.require(array, Type::OBJECT);
        self.guard(test, &[array], true);
        self.set(op.state, array);
        self.set_constant(op.state.plus(1), Value::int(0));
    }

    pub(super) fn iterator_next(&mut self, op: op::IteratorNext) {
        if op.hint.0 != 0 || !self.speculates(0) {
            return self.step_by_operation(op.state.plus(1), op.dst);
        }
        let (array, index) = (self.get(op.state), self.number(Op::ToInt32, self.get(op.state.plus(1))));
        self.require_kind(array, Kind::Array);
        let length = self.add(Op::Load(Field::ArrayLength), &[array]);
        self.jump_if(Test::Int(Cond::Below), &[index, length], false);
        let (_, value) = self.present_element(array, index);
        self.advance(op.state.plus(1), index, op.dst, value);
    }

    pub(super) fn iterator_close(&mut self, state: Reg) {
        if !self.assumes_protector(Protector::Iteration) {
            self.operation();
            return;
        }
        self.either(Test::Type(Type::INT), &[self.get(state.plus(1))], |_| {}, |builder| _ = builder.operation());
    }
}
