//! Which part of the builder each instruction goes to.

use super::Builder;
use super::arithmetic::Operand;
use crate::optimizer::ir::{Op, Test, Type};
use crate::stubs::Stub;
use glowplug_bytecode::{Instruction, Reg, Runtime};
use glowplug_vm::for_compilers::{Arithmetic, Cell, JsString, Site, Value};

impl Builder<'_> {
    pub(super) fn instruction(&mut self, instruction: Instruction) {
        use Arithmetic as A;
        use Instruction as I;
        macro_rules! binary {
            ($operator:expr, $op:ident) => {
                self.binary($operator, $op.dst, $op.lhs, Operand::Register($op.rhs), $op.hint)
            };
            ($operator:expr, $op:ident, immediate) => {
                self.binary($operator, $op.dst, $op.lhs, Operand::Immediate($op.rhs), $op.hint)
            };
        }
        match instruction {
            I::Move(op) => self.set(op.dst, self.get(op.src)),
            I::LoadUndefined(op) => self.set_constant(op.dst, Value::UNDEFINED),
            I::LoadNull(op) => self.set_constant(op.dst, Value::NULL),
            I::LoadHole(op) => self.set_constant(op.dst, Value::HOLE),
            I::LoadBool(op) => self.set_constant(op.dst, op.value.into()),
            I::LoadInt(op) => self.set_constant(op.dst, Value::int(op.value)),
            I::LoadDouble(op) => self.set_constant(op.dst, Value::double(op.value)),
            I::LoadString(op) => self.set_constant(op.dst, JsString::at(op.string.0).into()),
            I::LoadConstant(op) => self.set_constant(op.dst, self.vm.constant_at(op.constant.0)),
            I::Clear(op) => (0..op.count).for_each(|index| self.set_constant(op.first.plus(index), Value::UNDEFINED)),
            I::CoerceThis(_) => self.coerce_this(),
            I::CheckInitialized(op) => self.check_initialized(self.get(op.src)),
            I::Count(op) => {
                let counters = self.frame.bytecode.counters(self.vm).map_or(0, Cell::offset);
                self.add(Op::Count(counters + crate::convention::item(op.counter)), &[]);
            }

            I::CreateScope(op) => self.create_scope(op),
            I::CloneScope(op) => self.clone_scope(op.scope),
            I::LoadSlot(op) => self.load_slot(op),
            I::StoreSlot(op) => self.store_variable(self.get(op.scope), op.slot, op.src),
            I::LoadOuter(op) => self.load_outer(op.dst, op.depth, op.slot, op.fixed, false),
            I::LoadOuterChecked(op) => self.load_outer(op.dst, op.depth, op.slot, op.fixed, true),
            I::StoreOuter(op) => {
                let scope = self.outer_scope(op.depth);
                self.store_variable(scope, op.slot, op.src);
            }
            I::LoadGlobal(op) => self.load_global(op.dst, Site(op.site.0)),
            I::StoreGlobal(op) => self.store_global(op.src, Site(op.site.0)),

            I::Add(op) => binary!(A::Add, op),
            I::Sub(op) => binary!(A::Sub, op),
            I::Mul(op) => binary!(A::Mul, op),
            I::Div(op) => binary!(A::Div, op),
            I::Rem(op) => binary!(A::Rem, op),
            I::Pow(op) => binary!(A::Pow, op),
            I::BitAnd(op) => binary!(A::BitAnd, op),
            I::BitOr(op) => binary!(A::BitOr, op),
            I::BitXor(op) => binary!(A::BitXor, op),
            I::Shl(op) => binary!(A::Shl, op),
            I::Sar(op) => binary!(A::Sar, op),
            I::Shr(op) => binary!(A::Shr, op),
            I::AddInt(op) => binary!(A::Add, op, immediate),
            I::SubInt(op) => binary!(A::Sub, op, immediate),
            I::BitAndInt(op) => binary!(A::BitAnd, op, immediate),
            I::BitOrInt(op) => binary!(A::BitOr, op, immediate),
            I::ShlInt(op) => binary!(A::Shl, op, immediate),
            I::SarInt(op) => binary!(A::Sar, op, immediate),
            I::ShrInt(op) => binary!(A::Shr, op, immediate),
            I::Increment(op) => self.binary(A::Add, op.dst, op.src, Operand::Immediate(op.delta), op.hint),
            I::Negate(op) => self.binary(A::Mul, op.dst, op.src, Operand::Immediate(-1), op.hint),
            I::BitNot(op) => self.binary(A::BitXor, op.dst, op.src, Operand::Immediate(-1), op.hint),
            I::ToNumber(op) => self.convert_to_number(op.dst, op.src),
            I::ToNumeric(op) => self.convert_to_number(op.dst, op.src),
            I::ToString(op) => self.convert_to_string(op.dst, op.src),
            I::ToKey(op) => self.convert_to_key(op.dst, op.src),
            I::Concat(op) => self.creation_into(op.dst, Type::STRING),
            I::TypeOf(op) => {
                let name = self.add(Op::TypeOf, &[self.get(op.src)]);
                self.set(op.dst, name);
            }
            I::InstanceOf(op) => self.instance_of(op),
            I::In(op) => self.has_key(op),

            I::Jump(_) => {
                if let Some(target) = self.step().target {
                    self.go_to(target);
                }
            }
            I::Loop(_) => self.loop_back(),
            I::JumpIfTruthy(op) => self.jump_if(Test::Truthy, &[self.get(op.src)], op.expect),
            I::JumpIfUndefined(op) => self.jump_if(Test::Is(Value::UNDEFINED), &[self.get(op.src)], op.expect),
            I::JumpIfNull(op) => self.jump_if(Test::Is(Value::NULL), &[self.get(op.src)], op.expect),
            I::JumpIfNullish(op) => self.jump_if(Test::Type(Type::NULLISH), &[self.get(op.src)], op.expect),
            I::JumpIfHole(op) => self.jump_if(Test::Is(Value::HOLE), &[self.get(op.src)], op.expect),
            I::JumpIfObject(op) => self.jump_if(Test::Type(Type::OBJECT), &[self.get(op.src)], op.expect),
            I::JumpIfType(op) => self.jump_if_type(self.get(op.src), op.name, op.expect),
            I::JumpIfStrictEq(op) => {
                self.jump_if(Test::Equal { is_loose: false }, &[self.get(op.lhs), self.get(op.rhs)], op.expect)
            }
            I::JumpIfStrictEqInt(op) => {
                let number = self.constant(Value::int(op.rhs));
                self.jump_if(Test::Equal { is_loose: false }, &[self.get(op.lhs), number], op.expect);
            }
            I::JumpIfStrictEqBool(op) => self.jump_if(Test::Is(op.rhs.into()), &[self.get(op.lhs)], op.expect),
            I::JumpIfStrictEqString(op) => self.jump_if_text(op),
            I::JumpIfLooseEq(op) => self.jump_if_loose_eq(op),
            I::JumpIfCompare(op) => self.compare(op.lhs, Operand::Register(op.rhs), op.relation, op.hint),
            I::JumpIfCompareInt(op) => self.compare(op.lhs, Operand::Immediate(op.rhs), op.relation, op.hint),
            I::JumpTable(op) => self.jump_table(op),

            I::GetNamed(op) => self.get_named(op.dst, op.object, op.key.0, Site(op.site.0)),
            I::GetLength(op) => self.get_length(op),
            I::SetNamed(op) => self.set_named(op.object, op.src, op.key.0, Site(op.site.0), Stub::SetNamed),
            I::DefineNamed(op) => self.set_named(op.object, op.src, op.key.0, Site(op.site.0), Stub::DefineNamed),
            I::GetKeyed(op) => self.get_keyed(op),
            I::SetKeyed(op) => self.set_keyed(op),
            I::GetPrivate(op) => self.get_by_symbol(op.dst, op.object, op.key, Stub::GetPrivate),
            I::SetPrivate(op) => self.set_private(op),
            I::DefinePrivate(op) => self.store_by_symbol([op.object, op.key, op.src], Stub::DefinePrivate),

            I::CreateObject(op) => self.create_object(op),
            I::CreateArray(op) => self.create_array(op),
            I::CreateClosure(op) => self.create_closure(op),
            I::CreateRegExp(op) => self.create_regexp(op),
            I::CreateCoroutine(op) => self.operation_into(op.dst),

            I::Call(op) => self.call(op.dst, op.window, op.count, self.get(op.window.plus(1)), false),
            I::CallPlain(op) => {
                let this = self.constant(Value::UNDEFINED);
                self.call(op.dst, op.window, op.count, this, false);
            }
            I::Construct(op) => self.call(op.dst, op.window, op.count, self.get(op.window.plus(1)), true),
            I::CallRuntime(op) if op.function == Runtime::PrototypeOf => self.prototype_of(op.dst, op.first),
            I::CallRuntime(op) if op.function == Runtime::GetSuper => self.get_super(op.dst, op.first),
            // Attaching a debugger discards the code.
            I::CallRuntime(op) if op.function == Runtime::Debugger => self.check_assumptions(),
            I::CallRuntime(op) => self.operation_into(op.dst),
            I::SpreadAlone(op) => self.spread_alone(op),
            I::CallSpread(op) => self.call_spread(op.dst, op.window, false),
            I::ConstructSpread(op) => self.call_spread(op.dst, op.window, true),
            I::Delete(op) => self.operation_into(op.dst),
            I::Catch(op) => self.operation_into(op.dst),
            I::Return(op) => self.return_value(self.get(op.src)),
            I::ReturnUndefined(_) => {
                let undefined = self.constant(Value::UNDEFINED);
                self.return_value(undefined);
            }
            I::Throw(_) | I::Rethrow(_) => self.end_with_operation(),
            I::Suspend(op) => self.suspend(op),

            I::ForInOpen(op) => {
                self.operation();
                self.reload(op.state, 4);
            }
            I::ForInNext(op) => self.for_in_next(op),
            I::IteratorOpen(op) => self.iterator_open(op),
            I::IteratorNext(op) => self.iterator_next(op),
            I::IteratorClose(op) => self.iterator_close(op.state),
            I::DefineKeyed(op) => self.store_by_symbol([op.object, op.key, op.src], Stub::DefineKeyed),
            I::Append(op) => self.append(op),
            I::AppendSpread(op) => self.append_spread(op),
        }
    }

    fn coerce_this(&mut self) {
        let this = self.get(Reg::THIS);
        if self.type_of(this).is(Type::NULLISH) {
            return self.set_constant(Reg::THIS, self.frame.code.realm(self.vm).global(self.vm).into());
        }
        if self.speculates(0) {
            return self.require(this, Type::OBJECT);
        }
        self.either(
            Test::Type(Type::OBJECT),
            &[this],
            |_| {},
            |builder| builder.creation_into(Reg::THIS, Type::OBJECT),
        );
    }
}
