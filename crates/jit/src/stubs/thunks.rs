//! The common cases of built-ins. A thunk is a function's entry; it gives up, with `T2` as it was, by jumping to the
//! native function.

use super::properties::{Cache, INFO};
use super::{Generator, Stub};
use crate::convention::*;
use crate::emit::{Emit, NO_ENTRY, UNSURE_OF_ENTRY, round_half_up};
use glowplug_asm::Cond::{Above, AboveEq, Below, BelowEq, Eq, Ge, Gt, Le, Ne};
use glowplug_asm::Width::{W8, W32, W64};
use glowplug_asm::{ARG, Cond, F0, F1, FReg, GREATER, LESS, Label, Masm, Mem, Reg, T0, T1, T2, T3, T4, T5, T6};
use glowplug_vm::for_compilers::{
    Code, Entry, Frame, InterestingKey, Intrinsic, Kind, Object, Realm, Thunk, Value, entry, field, function_field,
    name, table, tag, view_slot, vm_field,
};
use glowplug_vm::for_foreign::entry_cache;

const THIS: Mem = slot_at(1);
const FIRST: Mem = slot_at(2);
const SECOND: Mem = slot_at(3);

impl Generator<'_> {
    pub(super) fn thunk(&mut self, thunk: Thunk) {
        let native = self.native;
        match thunk {
            Thunk::FunctionCall => self.function_call(native),
            Thunk::FunctionApply => self.function_apply(native),
            Thunk::BoundFunction => self.bound_function(native),
            Thunk::ObjectToString => self.object_to_string(native),
            Thunk::ObjectHasOwnProperty => self.has_own_property(native),
            Thunk::ArrayIsArray => self.is_array(native),
            Thunk::ArrayPush => self.push(native),
            Thunk::ArrayPop => self.pop(native),
            Thunk::StringCharCodeAt | Thunk::StringCodePointAt | Thunk::StringCharAt => self.read_string(thunk, native),
            Thunk::StringFromCharCode => {
                self.branch(W32, Ne, T2, 1, native);
                self.load_payload(T0, FIRST, tag::INT, native);
                self.box_character(T0, T1, native);
                self.ret();
            }
            Thunk::MathAbs => self.abs(native),
            Thunk::MathFloor => self.round_with(Masm::floor_f64, native),
            Thunk::MathCeil => self.round_with(Masm::ceil_f64, native),
            Thunk::MathTrunc => self.round_with(Masm::trunc_f64, native),
            Thunk::MathRound => self.round_with(round_half_up, native),
            Thunk::MathSqrt => {
                self.load_number(F0, 0, native);
                self.sqrt_f64(F0, F0);
                self.f64_to_bits(T0, F0);
                self.ret();
            }
            Thunk::MathMin => self.extreme(Le, LESS, native),
            Thunk::MathMax => self.extreme(Ge, GREATER, native),
            Thunk::MathImul => {
                self.load_int32(T0, 0, native);
                self.load_int32(T1, 1, native);
                self.mul(W32, T0, T1);
                self.return_int();
            }
            Thunk::MathClz32 => {
                self.load_int32(T0, 0, native);
                self.mov(W32, T1, T0);
                self.count_leading_zeros32(T0, T1);
                self.return_int();
            }
            Thunk::MapGet => self.look_up(Kind::Map, true, native),
            Thunk::MapHas => self.look_up(Kind::Map, false, native),
            Thunk::SetHas => self.look_up(Kind::Set, false, native),
            Thunk::WeakMapGet => self.look_up(Kind::WeakMap, true, native),
            Thunk::WeakMapHas => self.look_up(Kind::WeakMap, false, native),
            Thunk::WeakSetHas => self.look_up(Kind::WeakSet, false, native),
            Thunk::GeneratorNext => self.generator_next(native),
            Thunk::ArrayIteratorNext | Thunk::MapIteratorNext | Thunk::SetIteratorNext | Thunk::StringIteratorNext => {
                self.built_in_next(thunk, native)
            }
            Thunk::TypedArrayLength => self.typed_array_length(native),
            Thunk::Foreign => self.enter_foreign(native),
        }
    }

    fn enter_foreign(&mut self, native: Label) {
        let (callee, row, table) = (T0, ARG[3], T5);
        self.mov(W64, table, in_vm(vm_field::FOREIGN_ENTRIES));
        self.branch(W64, Eq, table, 0, native);
        self.mov(W32, callee, slot_at(0));
        self.mov(W32, row, callee);
        self.and(W32, row, entry_cache::MASK as i32);
        self.add(W64, row, table);
        self.branch(W32, Ne, callee, Mem::at(row, entry_cache::FUNCTION), native);
        self.pass_frame();
        self.jump_mem(Mem::at(row, entry_cache::CODE));
    }

    fn load_argument(&mut self, dst: Reg, index: i32, fail: Label) {
        self.branch(W32, BelowEq, T2, index, fail);
        self.mov(W64, dst, slot_at(2 + index));
    }

    fn load_number(&mut self, dst: FReg, index: i32, fail: Label) {
        self.load_argument(T5, index, fail);
        self.number_to_f64(dst, T5, T6, fail);
    }

    fn load_int32(&mut self, dst: Reg, index: i32, fail: Label) {
        self.load_argument(T5, index, fail);
        self.number_to_int32(dst, T5, fail);
    }

    pub(super) fn load_this(&mut self, dst: Reg, kind: Kind, fail: Label) {
        self.load_payload(dst, THIS, tag::OBJECT, fail);
        self.branch_kind(Ne, dst, kind, fail);
    }

    fn load_callable_this(&mut self, fail: Label) {
        self.load_payload(T0, THIS, tag::OBJECT, fail);
        self.branch_flags(Eq, T0, Object::CALLABLE, fail);
    }

    fn copy_slot(&mut self, to: Mem, from: Mem) {
        self.mov(W64, T6, from);
        self.store(W64, to, T6);
    }

    fn function_call(&mut self, native: Label) {
        let [next] = self.labels();
        self.branch(W32, Eq, T2, 0, native);
        self.load_callable_this(native);
        self.mov(W32, T3, 0);
        self.bind(next);
        self.copy_slot(indexed_slot(T3, 0), indexed_slot(T3, 1));
        self.add(W32, T3, 1);
        self.branch(W32, BelowEq, T3, T2, next);
        self.sub(W32, T2, 1);
        self.jump_to_callee();
    }

    fn function_apply(&mut self, native: Label) {
        let [counted, arguments] = self.labels();
        self.branch(W32, Ne, T2, 2, native);
        self.load_callable_this(native);
        // Thunks that pass calls on could go round for ever without using any stack.
        self.mov(W32, T3, at(T0, function_field::CODE));
        self.mov(W32, T3, at(T3, field!(Code.entry)));
        self.sub(W32, T3, entry::of_thunk(Thunk::FunctionCall) as i32);
        self.branch(
            W32,
            BelowEq,
            T3,
            (entry::of_thunk(Thunk::BoundFunction) - entry::of_thunk(Thunk::FunctionCall)) as i32,
            native,
        );
        self.load_payload(T4, SECOND, tag::OBJECT, native);
        // An array's length, and that of an `arguments` object that still has its first shape, are in the same place.
        self.mov(W32, T5, length_of(T4));
        self.branch_kind(Eq, T4, Kind::Array, counted);
        self.mov(W32, T1, at(T1, field!(Code.realm)));
        self.mov(W32, T3, at(T4, field!(Object.shape)));
        self.branch(W32, Eq, T3, at(T1, field!(Realm.strict_arguments_shape)), arguments);
        self.branch(W32, Ne, T3, at(T1, field!(Realm.sloppy_arguments_shape)), native);
        self.bind(arguments);
        self.branch_tag(Ne, length_of(T4), tag::INT, native);
        self.bind(counted);
        self.jump_to(Stub::SpreadArguments);
    }

    /// The rest of `apply`: `T4` holds the list and `T5` its length.
    pub(super) fn spread_arguments(&mut self) {
        let (native, [check, copy, copied, whole]) = (self.native, self.labels());
        self.branch(W32, Above, T5, i32::from(Frame::MAX_UNCHECKED_SLOTS), native);
        self.mov(W32, T4, at(T4, field!(Object.elements)));
        self.add(W64, T4, HEAP);
        self.branch(W32, Above, T5, Mem::at(T4, glowplug_vm::for_compilers::store_layout::CAPACITY.into()), native);
        self.mov(W32, T3, T5);
        self.bind(check);
        self.branch(W32, Eq, T3, 0, whole);
        self.sub(W32, T3, 1);
        self.branch(W64, Ne, Mem::indexed(T4, T3, 8, 0), HOLE, check);
        self.jump(native);
        self.bind(whole);
        self.copy_slot(slot_at(0), THIS);
        self.copy_slot(THIS, FIRST);
        self.mov(W32, T2, T5);
        self.branch(W32, Eq, T5, 0, copied);
        self.bind(copy);
        self.copy_slot(indexed_slot(T3, 2), Mem::indexed(T4, T3, 8, 0));
        self.add(W32, T3, 1);
        self.branch(W32, Below, T3, T5, copy);
        self.bind(copied);
        self.jump_to_callee();
    }

    fn bound_function(&mut self, native: Label) {
        let [shift, shifted, insert, ready] = self.labels();
        self.branch(W32, Above, T2, i32::from(Frame::MAX_UNCHECKED_SLOTS) / 2, native);
        self.mov(W32, T4, at(T0, function_field::SCOPE));
        self.mov(W32, T5, at(T4, item(function_field::BOUND_ARGUMENTS)));
        self.mov(W32, T1, at(T5, 0u32));
        self.branch(W32, Eq, T1, 0, ready);
        self.branch(W32, Above, T1, i32::from(Frame::MAX_UNCHECKED_SLOTS) / 2, native);
        self.mov(W32, T3, T2);
        self.add(W32, T2, T1);
        self.mov(W32, T0, T2);
        self.bind(shift);
        self.branch(W32, Eq, T3, 0, shifted);
        self.copy_slot(indexed_slot(T0, 1), indexed_slot(T3, 1));
        [T0, T3].into_iter().for_each(|index| self.sub(W32, index, 1));
        self.jump(shift);
        self.bind(shifted);
        self.add(W64, T5, HEAP);
        self.bind(insert);
        self.copy_slot(indexed_slot(T3, 2), Mem::indexed(T5, T3, 8, item(0) as i32));
        self.add(W32, T3, 1);
        self.branch(W32, Below, T3, T1, insert);
        self.bind(ready);
        self.copy_slot(THIS, at(T4, item(function_field::BOUND_THIS)));
        self.copy_slot(slot_at(0), at(T4, item(function_field::BOUND_TARGET)));
        self.mov(W32, T0, T6);
        self.jump_to_callee();
    }

    fn object_to_string(&mut self, native: Label) {
        let (names, [found, primitive, wrapped, nullish]) = (self.stub(Stub::BuiltinTags), self.labels());
        self.load_payload(T0, THIS, tag::OBJECT, primitive);
        self.bind(found);
        self.mov(W32, T3, T0);
        self.branch_may_have(T3, InterestingKey::ToStringTag as u16, native);
        self.mov(W8, T0, kind_of(T0));
        self.lea_label(T1, names);
        self.mov(W32, T0, Mem::indexed(T1, T0, 4, 0));
        self.box_cell(T0, tag::STRING, T1);
        self.ret();

        // The prototype of each of these primitives is itself a wrapper of its kind.
        self.bind(primitive);
        self.mov(W32, T3, Intrinsic::StringPrototype as i32);
        self.branch_tag(Eq, THIS, tag::STRING, wrapped);
        self.mov(W32, T3, Intrinsic::NumberPrototype as i32);
        self.branch_tag(BelowEq, THIS, tag::INT, wrapped);
        self.branch_tag(Ne, THIS, tag::CONSTANT, native);
        self.branch(W64, Above, THIS, FALSE, nullish);
        self.mov(W32, T3, Intrinsic::BooleanPrototype as i32);
        self.bind(wrapped);
        self.mov(W32, T1, at(T1, field!(Code.realm)));
        self.mov(W32, T1, at(T1, field!(Realm.intrinsics)));
        self.add(W64, T1, HEAP);
        self.mov(W32, T0, Mem::indexed(T1, T3, 8, item(0) as i32));
        self.jump(found);

        self.bind(nullish);
        self.mov_imm64(T0, Value::from(name::object_Undefined.atom()).bits());
        self.mov_imm64(T1, Value::from(name::object_Null.atom()).bits());
        self.move_if(W64, Eq, THIS, NULL, T0, T1);
        self.ret();
    }

    /// Data: for each kind, the offset of what `Object.prototype.toString` gives when there is no tag.
    pub(super) fn builtin_tags(&mut self) {
        for &kind in Kind::ALL {
            self.data(&kind.untagged_description().offset().to_ne_bytes());
        }
    }

    fn has_own_property(&mut self, native: Label) {
        let [named, own] = self.labels();
        self.load_argument(T0, 0, native);
        self.load_payload(T5, THIS, tag::OBJECT, native);
        self.unbox(T1, T0, tag::INT, named);
        let element = self.element(T4, T5, T1, native);
        self.branch(W64, Eq, element, HOLE, native);
        self.bind_return(own, TRUE);
        self.bind(named);
        self.load_key(T0, native);
        self.mov(W32, T4, at(T5, field!(Object.shape)));
        self.probe(Cache::Loads, native);
        self.branch_test(W8, Eq, INFO, Entry::INHERITED as i32, own);
        self.return_constant(FALSE);
    }

    fn is_array(&mut self, native: Label) {
        let [yes, no] = self.labels();
        self.branch(W32, Eq, T2, 0, no);
        self.load_payload(T0, FIRST, tag::OBJECT, no);
        self.branch_kind(Eq, T0, Kind::Array, yes);
        self.branch_kind(Eq, T0, Kind::Proxy, native);
        self.bind_return(no, FALSE);
        self.bind_return(yes, TRUE);
    }

    fn push(&mut self, native: Label) {
        let [retry, full] = self.labels();
        self.branch(W32, Ne, T2, 1, native);
        self.load_this(T0, Kind::Array, native);
        self.require_plain_holes(T0, Object::ADDING_IS_UNUSUAL, T3, native);
        self.mov(W32, T1, length_of(T0));
        self.bind(retry);
        let element = self.element(T4, T0, T1, full);
        self.lea(W32, T3, Mem::at(T1, 1));
        self.store(W64, length_of(T0), T3);
        self.box_int(T3);
        self.mov(W64, T5, FIRST);
        self.finish_element_store(element);
        self.bind(full);
        self.masm.call_leaf(self.stub(Stub::GrowElements));
        self.branch(W32, Ne, T4, 0, retry);
        self.jump(native);
    }

    fn pop(&mut self, native: Label) {
        self.load_this(T3, Kind::Array, native);
        self.branch_flags(Ne, T3, Object::ADDING_IS_UNUSUAL, native);
        self.mov(W32, T1, length_of(T3));
        self.sub(W32, T1, 1);
        let element = self.element(T4, T3, T1, native);
        self.mov(W64, T0, element);
        self.branch(W64, Eq, T0, HOLE, native);
        self.store(W64, element, HOLE);
        self.store(W64, length_of(T3), T1);
        self.ret();
    }

    fn read_string(&mut self, thunk: Thunk, native: Label) {
        self.branch(W32, Eq, T2, 0, native);
        self.load_payload(T3, THIS, tag::STRING, native);
        self.load_payload(T1, FIRST, tag::INT, native);
        self.load_unit(T0, T3, T1, native);
        match thunk {
            Thunk::StringCharAt => self.box_character(T0, T1, native),
            Thunk::StringCodePointAt => {
                self.branch(W32, AboveEq, T0, 0xd800, native);
                self.box_int(T0);
            }
            _ => self.box_int(T0),
        }
        self.ret();
    }

    fn abs(&mut self, native: Label) {
        let [double, done] = self.labels();
        self.load_argument(T0, 0, native);
        self.branch(W64, Below, T0, INT_TAG, double);
        self.unbox(T1, T0, tag::INT, native);
        self.branch(W32, Ge, T1, 0, done);
        self.mov(W32, T0, 0);
        self.sub32_checked(T0, T1, native);
        self.return_int();
        self.bind(double);
        self.shl(W64, T0, 1);
        self.shr(W64, T0, 1);
        self.bind(done);
        self.ret();
    }

    fn round_with(&mut self, round: fn(&mut Masm, FReg, FReg), native: Label) {
        let [double] = self.labels();
        self.load_argument(T0, 0, native);
        self.branch(W64, Below, T0, INT_TAG, double);
        self.branch_tag(Ne, FIRST, tag::INT, native);
        self.ret();
        self.bind(double);
        self.bits_to_f64(F1, T0);
        round(self.masm, F0, F1);
        self.box_number(T0, F0);
        self.ret();
    }

    /// `min` or `max` of two numbers. The first wins where the comparison holds.
    fn extreme(&mut self, on_ints: Cond, on_doubles: u8, native: Label) {
        let [doubles, first, second] = self.labels();
        self.branch(W32, Ne, T2, 2, native);
        self.mov(W64, T0, FIRST);
        self.mov(W64, T1, SECOND);
        self.branch_tag(Ne, FIRST, tag::INT, doubles);
        self.branch_tag(Ne, SECOND, tag::INT, doubles);
        self.move_if(W32, on_ints.invert(), T0, T1, T0, T1);
        self.ret();
        self.bind(doubles);
        self.number_to_f64(F0, T0, T5, native);
        self.number_to_f64(F1, T1, T5, native);
        self.branch_f64(on_doubles, F0, F1, first);
        self.branch_f64((LESS | GREATER) & !on_doubles, F0, F1, second);
        self.jump(native);
        self.bind(second);
        self.mov(W64, T0, T1);
        self.bind(first);
        self.ret();
    }

    fn look_up(&mut self, kind: Kind, wants_value: bool, native: Label) {
        let [absent] = self.labels();
        self.load_argument(T5, 0, native);
        self.load_this(T0, kind, native);
        self.masm.call_leaf(self.stub(Stub::FindInTable));
        self.branch(W32, Eq, T0, UNSURE_OF_ENTRY, native);
        self.branch(W32, Eq, T0, NO_ENTRY, absent);
        if wants_value {
            self.mov(W64, T0, at(T0, table::ENTRY_VALUE));
            self.ret();
        } else {
            self.return_constant(TRUE);
        }
        self.bind_return(absent, if wants_value { UNDEFINED } else { FALSE });
    }

    /// Called with a `Map` or `Set` in `T0` and a key in `T5`. It keeps `T2`.
    pub(super) fn find_in_table(&mut self) {
        self.find_entry(T0, T0, T5, [T3, T4]);
        self.ret();
    }

    fn typed_array_length(&mut self, native: Label) {
        self.load_payload(T1, THIS, tag::OBJECT, native);
        self.branch_kind(Below, T1, Kind::Int8Array, native);
        self.branch_kind(Above, T1, Kind::BigUint64Array, native);
        self.require_current_view(T1, T0, native);
        self.mov(W64, T0, internal(T1, view_slot::LENGTH));
        self.branch(W64, Gt, T0, i32::MAX, native);
        self.return_int();
    }
}
