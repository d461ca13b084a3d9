//! The built-ins that only the optimizer has a shorter way for.

use super::Builder;
use super::calls::Invocation;
use super::intrinsics::FIRST_WAY;
use crate::optimizer::ir::{Node, Op, Test, Type};
use glowplug_asm::Cond;
use glowplug_bytecode::Reg;
use glowplug_vm::for_compilers::{Arithmetic, Code, Kind, Shortcut, Value};

impl Builder<'_> {
    /// `None` if it has left the call alone.
    pub(super) fn shortcut(&mut self, shortcut: Shortcut, code: Code, dst: Reg, call: &Invocation) -> Option<()> {
        if self.answer_by_type(shortcut, code, dst, call).is_some() {
            return Some(());
        }
        self.speculates(FIRST_WAY).then_some(())?;
        let number = match (shortcut, &call.arguments[..]) {
            (Shortcut::OfNumber(_), &[value]) => {
                self.on_numbers(Op::ToFloat, Op::OfNumber(code.start(self.vm)), &[value])
            }
            (Shortcut::MathPow, both @ [_, _]) => self.on_numbers(Op::ToFloat, Op::Real(Arithmetic::Pow), both),
            (Shortcut::MathRandom, _) => self.add(Op::Random, &[]),
            (Shortcut::ReflectApply, &[function, receiver, list]) => {
                return self.pass_on(call, function, receiver, self.untouched_elements(list)?);
            }
            (Shortcut::ByteLength, []) => {
                let (length, kind) = self.typed_length(call.this)?;
                let size = self.graph.int(1 << kind.element_shift());
                self.checked(Op::Checked(Arithmetic::Mul), &[length, size])
            }
            (Shortcut::ViewGet(Kind::Float16Array) | Shortcut::ViewSet(Kind::Float16Array), _) => return None,
            (Shortcut::ViewGet(kind), &[position, ref rest @ ..]) => {
                let inputs = self.bytes_in_view(call.this, position, kind);
                self.by_byte_order(rest.first(), |builder, is_reversed| {
                    let element = builder.add(Op::LoadBytes(kind, is_reversed), &inputs);
                    builder.set_element(dst, element, kind);
                });
                return Some(());
            }
            (Shortcut::ViewSet(kind), &[position, value, ref rest @ ..]) => {
                let element = self.element_for(value, kind);
                let [data, position, view] = self.bytes_in_view(call.this, position, kind);
                self.by_byte_order(rest.first(), |builder, is_reversed| {
                    builder.add(Op::StoreBytes(kind, is_reversed), &[data, position, view, element]);
                    builder.set_constant(dst, Value::UNDEFINED);
                });
                return Some(());
            }
            (Shortcut::BigInt, &[value]) if self.type_of(value).may_be(Type::NUMBER) => {
                let word = self.on_numbers(Op::ToInt32, Op::Widen, &[value]);
                self.set_element(dst, word, Kind::BigInt64Array);
                return Some(());
            }
            (Shortcut::WrapBigInt { is_signed }, &[bits, value]) => {
                let wrapped = self.wrap_bigint(self.graph.value_of(bits)?.as_int()?, value, is_signed)?;
                self.set(dst, wrapped);
                return Some(());
            }
            _ => return None,
        };
        self.set_number(dst, number);
        Some(())
    }

    /// `Array(…)` and `new Array(…)`, unless the one argument may be a length.
    pub(super) fn construct_array(&mut self, code: Code, dst: Reg, call: &Invocation) -> Option<()> {
        let is_plain =
            (!call.constructs || call.this == call.callee) && code.realm(self.vm) == self.frame.code.realm(self.vm);
        let count = call.arguments.len();
        (is_plain && count != 1 && count <= tuning::optimizer::MAX_ALLOCATED_VALUES).then_some(())?;
        let array = self.new_array(&call.arguments);
        self.set(dst, array);
        Some(())
    }

    /// For the conversions and tests that the type of their argument mostly settles. Any other type gets the call.
    fn answer_by_type(&mut self, shortcut: Shortcut, code: Code, dst: Reg, call: &Invocation) -> Option<()> {
        let &[value] = &call.arguments[..] else { return None };
        let say = |answer: bool| move |builder: &mut Self| builder.set_constant(dst, answer.into());
        let keep = |builder: &mut Self| builder.set(dst, value);
        let in_full = |builder: &mut Self| builder.call_out(Some(code), call);
        match shortcut {
            Shortcut::KeepsInt => self.either(Test::Type(Type::INT), &[value], keep, in_full),
            Shortcut::KeepsNumber => self.either(Test::Type(Type::NUMBER), &[value], keep, in_full),
            Shortcut::KeepsString => self.either(Test::Type(Type::STRING), &[value], keep, in_full),
            Shortcut::KeepsObject => self.either(Test::Type(Type::OBJECT), &[value], keep, in_full),
            Shortcut::SaysOfInt(answer) => self.either(Test::Type(Type::INT), &[value], say(answer), in_full),
            Shortcut::Boolean => self.either(Test::Truthy, &[value], say(true), say(false)),
            _ => return None,
        }
        Some(())
    }

    /// The address of a `DataView`'s bytes, a position at which an element fits, and the view.
    fn bytes_in_view(&mut self, view: Node, position: Node, kind: Kind) -> [Node; 3] {
        let (position, (data, _, length)) = (self.number(Op::ToInt32, position), self.extent_of(view, Kind::DataView));
        for byte in [position, self.plus(position, (1 << kind.element_shift()) - 1)] {
            self.guard(Test::Int(Cond::Below), &[byte, length], true);
        }
        [data, position, view]
    }

    /// Tells `access` whether the bytes are in the reverse of the machine's order.
    fn by_byte_order(&mut self, is_little_endian: Option<&Node>, access: impl Fn(&mut Self, bool)) {
        let Some(&flag) = is_little_endian else { return access(self, true) };
        self.either(Test::Truthy, &[flag], |builder| access(builder, false), |builder| access(builder, true));
    }
}
