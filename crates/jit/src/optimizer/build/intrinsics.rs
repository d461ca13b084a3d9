//! The common cases of built-ins, in the place of calls to them.

use super::Builder;
use super::calls::Invocation;
use crate::emit::{NO_ENTRY, UNSURE_OF_ENTRY, has_typed_path};
use crate::optimizer::ir::{Field, Math, Node, Op, Test, Type};
use glowplug_asm::Cond;
use glowplug_bytecode::Reg;
use glowplug_vm::for_compilers::{
    Arithmetic, Cell, Code, InterestingKey, Kind, Object, Protector, Shape, Shortcut, Thunk, Value,
};

/// Ways of speculating, which follow those of the call itself.
pub(super) const FIRST_WAY: u32 = 3;
const SECOND_WAY: u32 = 4;

/// For a method that only looks a key up: the kind of its receiver.
pub(super) fn collection_of(thunk: Thunk) -> Option<Kind> {
    match thunk {
        Thunk::MapGet | Thunk::MapHas => Some(Kind::Map),
        Thunk::SetHas => Some(Kind::Set),
        Thunk::WeakMapGet | Thunk::WeakMapHas => Some(Kind::WeakMap),
        Thunk::WeakSetHas => Some(Kind::WeakSet),
        _ => None,
    }
}

impl Builder<'_> {
    /// Says whether it has done the call.
    pub(super) fn intrinsic(&mut self, code: Code, call: &Invocation) -> bool {
        let Some((native, dst)) = code.native(self.vm).zip(call.dst) else { return false };
        if let Some(Shortcut::Array) = native.shortcut {
            return self.construct_array(code, dst, call).is_some();
        } else if call.constructs {
            return false;
        }
        let Some(thunk) = native.thunk else {
            return native.shortcut.and_then(|shortcut| self.shortcut(shortcut, code, dst, call)).is_some();
        };
        if !self.speculates(FIRST_WAY) {
            return thunk == Thunk::StringCharCodeAt && self.char_code_or_nan(dst, call).is_some();
        }
        self.common_case(thunk, code, dst, call).is_some()
    }

    fn common_case(&mut self, thunk: Thunk, code: Code, dst: Reg, call: &Invocation) -> Option<()> {
        let this = call.this;
        let value = match (thunk, &call.arguments[..]) {
            (Thunk::FunctionCall, [receiver, arguments @ ..]) => {
                return self.pass_on(call, this, *receiver, arguments.to_vec());
            }
            (Thunk::FunctionApply, &[receiver, list]) => {
                return self.pass_on(call, this, receiver, self.untouched_elements(list)?);
            }
            (Thunk::ArrayIsArray, &[value]) => return self.is_array(dst, value),
            (_, &[key]) if collection_of(thunk).is_some() => {
                self.require_kind(this, collection_of(thunk)?);
                self.look_up(thunk, code, dst, call, key);
                return Some(());
            }
            (Thunk::ArrayPush, &[value]) if self.vm.holds(Protector::NoInheritedElements) => self.push(this, value),
            (Thunk::ArrayPop, []) => self.pop(this),
            (Thunk::ObjectToString, _) => self.builtin_tag(this)?,
            (Thunk::TypedArrayLength, []) => self.typed_length(this)?.0,
            (Thunk::StringCharCodeAt | Thunk::StringCodePointAt | Thunk::StringCharAt, &[index]) => {
                self.read_string(thunk, this, index)
            }
            (Thunk::StringFromCharCode, &[unit]) => {
                let unit = self.number(Op::ToInt32, unit);
                self.character(unit)
            }
            (Thunk::MathImul, &[left, right]) => {
                self.on_numbers(Op::Truncate, Op::Wrapping(Arithmetic::Mul), &[left, right])
            }
            (Thunk::MathClz32, &[value]) => self.on_numbers(Op::Truncate, Op::LeadingZeros, &[value]),
            (Thunk::MathMin, both @ [_, _]) => self.on_numbers(Op::ToFloat, Op::Math(Math::Min), both),
            (Thunk::MathMax, both @ [_, _]) => self.on_numbers(Op::ToFloat, Op::Math(Math::Max), both),
            (_, &[value]) => {
                let function = match thunk {
                    Thunk::MathAbs => Math::Abs,
                    Thunk::MathFloor => Math::Floor,
                    Thunk::MathCeil => Math::Ceil,
                    Thunk::MathTrunc => Math::Trunc,
                    Thunk::MathRound => Math::Round,
                    Thunk::MathSqrt => Math::Sqrt,
                    _ => return None,
                };
                self.on_numbers(Op::ToFloat, Op::Math(function), &[value])
            }
            _ => return None,
        };
        if self.graph.rep(value) == crate::optimizer::ir::Rep::Tagged {
            self.set(dst, value)
        } else {
            self.set_number(dst, value)
        }
        Some(())
    }

    pub(super) fn on_numbers(&mut self, conversion: Op, op: Op, values: &[Node]) -> Node {
        let inputs = Vec::from_iter(values.iter().map(|&value| self.number(conversion, value)));
        self.add(op, &inputs)
    }

    /// The length of a typed array whose kind is known, and that kind.
    pub(super) fn typed_length(&mut self, view: Node) -> Option<(Node, Kind)> {
        // A loop may be waiting for another thread to grow the buffer, and must then keep asking.
        self.assumes_protector(Protector::OwnLengths).then_some(())?;
        let shape = self.known_shape(view).or_else(|| Some(self.known_object(view)?.shape(self.vm).offset()))?;
        let kind = Shape::at(shape).object_kind(self.vm);
        let (.., length) = has_typed_path(kind).then(|| self.extent_of(view, kind))?;
        Some((length, kind))
    }

    /// For `call` and `apply`.
    pub(super) fn pass_on(&mut self, call: &Invocation, callee: Node, this: Node, arguments: Vec<Node>) -> Option<()> {
        call.window?;
        if !self.known_object(callee).is_some_and(|function| function.is_callable(self.vm)) {
            self.require(callee, Type::OBJECT);
            self.guard(Test::Flags(Object::CALLABLE), &[callee], true);
        }
        // A list that holds `apply` and itself cannot be untouched, so this ends.
        self.invoke(&Invocation { callee, this, arguments, ..*call });
        Some(())
    }

    fn is_array(&mut self, dst: Reg, value: Node) -> Option<()> {
        let no = |builder: &mut Self| builder.set_constant(dst, Value::FALSE);
        let of_object = |builder: &mut Self| {
            builder.either(
                Test::Kind(Kind::Array),
                &[value],
                |builder| builder.set_constant(dst, Value::TRUE),
                |builder| {
                    builder.guard(Test::Kind(Kind::Proxy), &[value], false);
                    no(builder);
                },
            );
        };
        self.either(Test::Type(Type::OBJECT), &[value], of_object, no);
        Some(())
    }

    fn look_up(&mut self, thunk: Thunk, code: Code, dst: Reg, call: &Invocation, key: Node) {
        let wants_value = matches!(thunk, Thunk::MapGet | Thunk::WeakMapGet);
        let entry = self.add(Op::FindEntry, &[call.this, key]);
        let [absent, unsure] = [NO_ENTRY, UNSURE_OF_ENTRY].map(|outcome| [entry, self.graph.int(outcome)]);
        let present = |builder: &mut Self| match wants_value {
            true => {
                let value = builder.add(Op::Load(Field::EntryValue), &[entry]);
                builder.set(dst, value);
            }
            false => builder.set_constant(dst, Value::TRUE),
        };
        let missing = if wants_value { Value::UNDEFINED } else { Value::FALSE };
        self.either(Test::Int(Cond::Above), &unsure, present, |builder| {
            builder.either(
                Test::Int(Cond::Eq),
                &absent,
                |builder| builder.set_constant(dst, missing),
                |builder| builder.call_out(Some(code), call),
            )
        });
    }

    pub(super) fn plus(&mut self, number: Node, constant: i32) -> Node {
        let constant = self.graph.int(constant);
        self.add(Op::Wrapping(Arithmetic::Add), &[number, constant])
    }

    fn push(&mut self, array: Node, value: Node) -> Node {
        self.require_kind(array, Kind::Array);
        let length = self.add(Op::Load(Field::ArrayLength), &[array]);
        self.put_element(array, length, value);
        self.plus(length, 1)
    }

    fn pop(&mut self, array: Node) -> Node {
        self.require_kind(array, Kind::Array);
        self.guard(Test::Flags(Object::ADDING_IS_UNUSUAL), &[array], false);
        let length = self.add(Op::Load(Field::ArrayLength), &[array]);
        let (last, hole) = (self.plus(length, -1), self.constant(Value::HOLE));
        let (elements, value) = self.present_element(array, last);
        self.add(Op::StoreElement, &[elements, last, hole]);
        self.add(Op::Store(Field::ArrayLength), &[array, last]);
        value
    }

    fn builtin_tag(&mut self, value: Node) -> Option<Node> {
        self.type_of(value).may_be(Type::OBJECT).then_some(())?;
        self.require(value, Type::OBJECT);
        self.require_absence(value, InterestingKey::ToStringTag);
        Some(match self.known_shape(value) {
            Some(shape) => self.constant(Shape::at(shape).object_kind(self.vm).untagged_description().atom().into()),
            None => self.add(Op::BuiltinTag, &[value]),
        })
    }

    fn read_string(&mut self, thunk: Thunk, text: Node, index: Node) -> Node {
        self.require(text, Type::STRING);
        let index = self.number(Op::ToInt32, index);
        let unit = self.unit_at(text, index);
        if thunk == Thunk::StringCodePointAt {
            let first_surrogate = self.graph.int(0xd800);
            self.guard(Test::Int(Cond::Below), &[unit, first_surrogate], true);
        }
        if thunk == Thunk::StringCharAt { self.character(unit) } else { unit }
    }

    /// Scanners read past the end of their text.
    fn char_code_or_nan(&mut self, dst: Reg, call: &Invocation) -> Option<()> {
        let (text, &index) = (call.this, call.arguments.first().filter(|_| self.speculates(SECOND_WAY))?);
        self.require(text, Type::STRING);
        let (index, length) = (self.number(Op::ToInt32, index), self.add(Op::Load(Field::Count), &[text]));
        let within = |builder: &mut Self| {
            let unit = builder.checked(Op::LoadUnit, &[text, index]);
            builder.set_number(dst, unit);
        };
        self.either(Test::Int(Cond::Below), &[index, length], within, |builder| builder.set_constant(dst, Value::NAN));
        Some(())
    }
}
