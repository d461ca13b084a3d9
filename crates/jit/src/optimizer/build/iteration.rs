//! `for…in`, and the iterators of `for…of` and of destructuring.

use super::Builder;
use super::frames::Effects;
use crate::optimizer::ir::{Field, Node, Op, Test, Type};
use crate::stubs::Stub;
use glowplug_asm::Cond;
use glowplug_bytecode::{Reg, op};
use glowplug_vm::for_compilers::{Arithmetic, Cell, Kind, Protector, Value};

impl Builder<'_> {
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
        let generic = |builder: &mut Self| {
            builder.operation();
            builder.reload(op.state, 2);
        };
        if !self.speculates(0) || !self.assumes_protector(Protector::Iteration) {
            return generic(self);
        }
        let (array, shape) = (self.get(op.src), self.frame.code.realm(self.vm).array_shape(self.vm).offset());
        let is_plain_array = self.shape_test([shape]);
        let of_array = |builder: &mut Self| {
            builder.set(op.state, array);
            builder.set_constant(op.state.plus(1), Value::int(0));
        };
        if op.hint.0 != 0 {
            let of_object = |builder: &mut Self| builder.either(is_plain_array, &[array], of_array, generic);
            return self.either(Test::Type(Type::OBJECT), &[array], of_object, generic);
        }
        self.require(array, Type::OBJECT);
        self.guard(is_plain_array, &[array], true);
        of_array(self);
    }

    pub(super) fn iterator_next(&mut self, op: op::IteratorNext) {
        let (iterator, next) = (self.get(op.state), self.get(op.state.plus(1)));
        let of_array = |builder: &mut Self| {
            if !builder.speculates(0) {
                return builder.step_by_operation(op.state.plus(1), op.dst);
            }
            let index = builder.number(Op::ToInt32, next);
            builder.require_kind(iterator, Kind::Array);
            let length = builder.add(Op::Load(Field::ArrayLength), &[iterator]);
            builder.jump_if(Test::Int(Cond::Below), &[index, length], false);
            let (_, value) = builder.present_element(iterator, index);
            builder.advance(op.state.plus(1), index, op.dst, value);
        };
        let of_iterator = |builder: &mut Self| {
            let value = builder.stub(Stub::IteratorNext, &[op.state, op.state.plus(1)], Effects::Any);
            builder.jump_if(Test::Is(Value::HOLE), &[value], true);
            builder.set(op.dst, value);
        };
        if op.hint.0 == 0 {
            return of_array(self);
        }
        self.either(Test::Type(Type::INT), &[next], of_array, of_iterator);
    }

    pub(super) fn iterator_close(&mut self, state: Reg) {
        if !self.assumes_protector(Protector::Iteration) {
            self.operation();
            return;
        }
        self.either(Test::Type(Type::INT), &[self.get(state.plus(1))], |_| {}, |builder| _ = builder.operation());
    }
}
