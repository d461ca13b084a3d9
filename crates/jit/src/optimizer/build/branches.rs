//! The jumps that take more than one test.

use super::Builder;
use super::frames::Effects;
use crate::optimizer::ir::{Node, Op, Test, Type};
use crate::stubs::Stub;
use glowplug_bytecode::{TypeName, op};
use glowplug_vm::for_compilers::{Cell, JsString, Object, PropertyKey, Units, Value, name, string};

const TYPE_NAMES: [(PropertyKey, TypeName); 8] = [
    (name::undefined, TypeName::Undefined),
    (name::boolean, TypeName::Boolean),
    (name::number, TypeName::Number),
    (name::string, TypeName::String),
    (name::symbol, TypeName::Symbol),
    (name::bigint, TypeName::BigInt),
    (name::object, TypeName::Object),
    (name::function, TypeName::Function),
];

impl Builder<'_> {
    /// Ends the path, for a jump whose condition is known to have this outcome.
    fn conclude(&mut self, is_taken: bool) {
        match self.step().target.filter(|_| is_taken) {
            Some(target) => self.go_to(target),
            None => self.go_to_next(),
        }
    }

    pub(super) fn jump_if_type(&mut self, value: Node, type_name: TypeName, expect: bool) {
        let test = match type_name {
            TypeName::Undefined => Test::Is(Value::UNDEFINED),
            TypeName::Boolean => Test::Type(Type::BOOLEAN),
            TypeName::Number => Test::Type(Type::NUMBER),
            TypeName::String => Test::Type(Type::STRING),
            TypeName::Symbol => Test::Type(Type::SYMBOL),
            TypeName::BigInt => Test::Type(Type::BIGINT),
            TypeName::Object | TypeName::Function => {
                let wants_function = type_name == TypeName::Function;
                let of_object = |builder: &mut Self| builder.jump_if_callable(value, wants_function == expect);
                let of_primitive = |builder: &mut Self| match wants_function {
                    true => builder.conclude(!expect),
                    false => builder.jump_if(Test::Is(Value::NULL), &[value], expect),
                };
                return self.either(Test::Type(Type::OBJECT), &[value], of_object, of_primitive);
            }
        };
        self.jump_if(test, &[value], expect);
    }

    fn jump_if_callable(&mut self, object: Node, outcome: bool) {
        match self.graph.value_of(object).and_then(Value::as_object) {
            Some(known) => self.conclude(known.is_callable(self.vm) == outcome),
            None => self.jump_if(Test::Flags(Object::CALLABLE), &[object], outcome),
        }
    }

    pub(super) fn jump_if_text(&mut self, op: op::JumpIfStrictEqString) {
        let (value, atom) = (self.get(op.lhs), op.rhs.0);
        if self.graph[value].op == Op::TypeOf {
            return match TYPE_NAMES.iter().find(|(text, _)| text.offset() == atom) {
                Some(&(_, type_name)) => self.jump_if_type(self.graph.input(value, 0), type_name, op.expect),
                None => self.conclude(!op.expect),
            };
        }
        match self.graph.value_of(value).and_then(Value::as_string).filter(|known| known.has(self.vm, string::ATOM)) {
            Some(known) => self.conclude((known == JsString::at(atom)) == op.expect),
            None => {
                if let Some(Units::Latin1(text)) = JsString::at(atom).as_flat(self.vm).map(|flat| flat.units(self.vm))
                    && text.len() <= tuning::optimizer::LONGEST_INLINE_TEXT
                {
                    self.graph.texts.insert(atom, text.to_vec());
                }
                self.jump_if(Test::Text(atom), &[value], op.expect)
            }
        }
    }

    pub(super) fn jump_if_loose_eq(&mut self, op: op::JumpIfLooseEq) {
        let values = [self.get(op.lhs), self.get(op.rhs)];
        if !self.speculates(0) {
            let holds = self.stub(Stub::LooseEquals, &[op.lhs, op.rhs], Effects::Any);
            return self.jump_if(Test::Is(Value::TRUE), &[holds], op.expect);
        }
        self.guard(Test::Comparable, &values, true);
        self.jump_if(Test::Equal { is_loose: true }, &values, op.expect);
    }

    pub(super) fn jump_table(&mut self, op: op::JumpTable) {
        let (value, first) = (self.get(op.src), self.frame.index + 1);
        let switch = |builder: &mut Self, index: Node| {
            builder.add(Op::Switch(op.low), &[index]);
            for step in first..=first + op.count as usize {
                let path = builder.successor();
                builder.send(path, step);
            }
            builder.is_reachable = false;
        };
        if self.speculates(0) {
            let index = self.number(Op::ToInt32, value);
            return switch(self, index);
        }
        let of_int = |builder: &mut Self| {
            let index = builder.add(Op::Payload, &[value]);
            switch(builder, index);
        };
        let of_double = |builder: &mut Self| {
            let float = builder.number(Op::ToFloat, value);
            let index = builder.add(Op::Truncate, &[float]);
            let whole = builder.add(Op::ToFloat, &[index]);
            let is_whole = Test::Float(glowplug_asm::EQUAL);
            builder.either(
                is_whole,
                &[whole, float],
                |builder| switch(builder, index),
                |builder| builder.conclude(true),
            );
        };
        self.either(Test::Type(Type::INT), &[value], of_int, |builder| {
            builder.either(Test::Type(Type::DOUBLE), &[value], of_double, |builder| builder.conclude(true));
        });
    }
}
