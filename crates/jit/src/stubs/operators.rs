//! Equality, truth, concatenation and `instanceof`.

use super::properties::{Cache, INFO};
use super::{Generator, Stub};
use crate::convention::*;
use crate::emit::Emit;
use glowplug_asm::Cond::{Above, AboveEq, Below, BelowEq, Eq, Gt, Lt, Ne};
use glowplug_asm::Width::{W8, W16, W32, W64};
use glowplug_asm::{EQUAL, F0, F1, FP, GREATER, LESS, Label, Mem, Reg, T0, T1, T2, T3, T4, T5, T6};
use glowplug_bytecode::op;
use glowplug_vm::for_compilers::string::{CHARACTERS, INDIRECT_SIZE};
use glowplug_vm::for_compilers::{
    Assist, Entry, InterestingKey, JsString, Kind, Object, PropertyKey, Shape, Value, field, name, string, tag,
    vm_field,
};
use std::mem::offset_of;

impl Generator<'_> {
    pub(super) fn truthy(&mut self) {
        let (operation, [yes, no, int, double]) = (self.operation, self.labels());
        self.tag_to(T1, T0);
        self.branch(W32, Eq, T1, tag::INT as i32, int);
        self.branch(W32, Below, T1, tag::INT as i32, double);
        self.branch(W32, Ne, T1, tag::STRING as i32, operation);
        self.mov(W32, T0, T0);
        self.mov(W32, T0, at(T0, field!(JsString.length)));
        self.bind(int);
        self.branch(W32, Eq, T0, 0, no);
        self.bind_return(yes, TRUE);
        self.bind(double);
        self.bits_to_f64(F0, T0);
        self.zero_f64(F1);
        self.branch_f64(LESS | GREATER, F0, F1, yes);
        self.bind_return(no, FALSE);
    }

    pub(super) fn type_of(&mut self) {
        let (operation, [object, function, text, number, undefined, other]) = (self.operation, self.labels());
        self.unbox(T1, T0, tag::OBJECT, other);
        self.branch_flags(Ne, T1, Object::CALLABLE, function);
        let answer = |generator: &mut Self, label, type_name: PropertyKey| {
            generator.bind(label);
            generator.mov_imm64(T0, Value::from(type_name.atom()).bits());
            generator.ret();
        };
        answer(self, object, name::object);
        self.bind(other);
        self.branch(W32, Eq, T1, tag::STRING as i32, text);
        self.branch(W32, BelowEq, T1, tag::INT as i32, number);
        self.branch(W32, Ne, T1, tag::CONSTANT as i32, operation);
        self.branch(W64, Eq, T0, UNDEFINED, undefined);
        self.branch(W64, Eq, T0, NULL, object);
        let boolean = self.label();
        for (label, type_name) in [
            (boolean, name::boolean),
            (function, name::function),
            (text, name::string),
            (number, name::number),
            (undefined, name::undefined),
        ] {
            answer(self, label, type_name);
        }
    }

    /// Compares two numbers, or two values with the same tag. Otherwise it goes on, with the tags in `T3` and `T4`.
    fn compare_alike(&mut self, yes: Label, no: Label) {
        let (operation, [unlike, not_numbers, not_strings]) = (self.operation, self.labels());
        self.tag_to(T3, T0);
        self.tag_to(T4, T1);
        self.branch(W32, BelowEq, T3, tag::INT as i32, not_numbers);
        self.branch(W32, Ne, T3, T4, unlike);
        self.branch(W64, Eq, T0, T1, yes);
        self.branch(W32, Ne, T3, tag::STRING as i32, not_strings);
        self.mov(W32, T0, T0);
        self.mov(W32, T1, T1);
        self.jump_to(Stub::StringsEqual);
        self.bind(not_strings);
        self.branch(W32, Eq, T3, tag::BIGINT as i32, operation);
        self.branch(W32, Ne, T3, tag::CONSTANT as i32, no);
        self.jump(unlike);
        self.bind(not_numbers);
        self.number_to_f64(F0, T0, T5, unlike);
        self.number_to_f64(F1, T1, T5, unlike);
        self.branch_f64(EQUAL, F0, F1, yes);
        self.jump(no);
        self.bind(unlike);
    }

    pub(super) fn strict_equals(&mut self) {
        let [yes, no] = self.labels();
        self.compare_alike(yes, no);
        self.bind_return(no, FALSE);
        self.bind_return(yes, TRUE);
    }

    pub(super) fn loose_equals(&mut self) {
        let (operation, [yes, no, left_is_nullish]) = (self.operation, self.labels());
        self.compare_alike(yes, no);
        self.or(W64, T0, 1);
        self.or(W64, T1, 1);
        self.branch(W64, Eq, T0, UNDEFINED, left_is_nullish);
        self.branch(W64, Eq, T1, UNDEFINED, no);
        self.branch(W32, Eq, T3, T4, no);
        self.jump(operation);
        self.bind(left_is_nullish);
        self.branch(W64, Eq, T1, UNDEFINED, yes);
        self.bind_return(no, FALSE);
        self.bind_return(yes, TRUE);
    }

    fn load_data(&mut self, dst: Reg, text: Reg, rope: Label) {
        self.mov(W32, dst, at(text, field!(JsString.data)));
        self.branch(W32, Eq, dst, 0, rope);
    }

    /// Goes on if `count` bytes at two offsets are the same, or else jumps. It changes all of the registers.
    fn compare_bytes(&mut self, [left, right]: [Reg; 2], count: Reg, scratch: Reg, [yes, no]: [Label; 2]) {
        let [words, tail] = self.labels();
        // Reading past a string's end is harmless, since the whole region is mapped.
        self.bind(words);
        self.mov(W64, scratch, at(left, 0u32));
        self.xor(W64, scratch, at(right, 0u32));
        self.branch(W32, Below, count, 8, tail);
        self.branch(W64, Ne, scratch, 0, no);
        [left, right].into_iter().for_each(|data| self.add(W32, data, 8));
        self.sub(W32, count, 8);
        self.jump(words);
        self.bind(tail);
        self.branch(W64, Eq, scratch, 0, yes);
        self.count_trailing_zeros64(scratch, scratch);
        self.shr(W32, scratch, 3);
        self.branch(W32, Below, scratch, count, no);
    }

    /// Two strings have the same length.
    pub(super) fn compare_contents(&mut self) {
        let (word, [yes, no, in_full]) = (|number| Mem::at(FP, native_word(number)), self.labels());
        let ([left, right], count, scratch) = ([T0, T3], T5, T4);
        let restore = |generator: &mut Self| {
            generator.pop_pair(count, scratch);
            generator.pop_pair(left, right);
        };
        self.push_pair(left, right);
        self.push_pair(count, scratch);
        for (text, argument) in [left, right].into_iter().zip(Assist::ARGUMENTS) {
            self.load_payload(text, word(argument), tag::STRING, in_full);
            self.branch_flags(Ne, text, string::WIDE, in_full);
            self.mov(W32, count, at(text, field!(JsString.length)));
            self.load_data(text, text, in_full);
        }
        self.compare_bytes([left, right], count, scratch, [yes, no]);
        for (label, outcome) in [(yes, TRUE), (no, FALSE)] {
            self.bind(label);
            self.store(W64, word(Assist::REQUEST), outcome);
            restore(self);
            self.ret();
        }
        self.bind(in_full);
        restore(self);
        self.jump_to(Stub::Assist);
    }

    pub(super) fn strings_equal(&mut self) {
        let (operation, [yes, no]) = (self.operation, self.labels());
        self.branch(W32, Eq, T0, T1, yes);
        self.mov(W32, T5, at(T0, field!(JsString.length)));
        self.branch(W32, Ne, T5, at(T1, field!(JsString.length)), no);
        self.mov(W8, T3, flags_of(T0));
        self.mov(W8, T4, flags_of(T1));
        self.mov(W32, T6, T3);
        self.and(W32, T6, T4);
        self.branch_test(W32, Ne, T6, i32::from(string::ATOM), no);
        self.or(W32, T3, T4);
        self.branch_test(W32, Ne, T3, i32::from(string::WIDE), operation);
        self.load_data(T0, T0, operation);
        self.load_data(T3, T1, operation);
        self.compare_bytes([T0, T3], T5, T4, [yes, no]);
        self.bind_return(yes, TRUE);
        self.bind_return(no, FALSE);
    }

    pub(super) fn order_strings(&mut self) {
        let (operation, [next, differ, by_length]) = (self.operation, self.labels());
        let ([left, right], common, excess, scratch) = ([T0, T1], T4, T5, T3);
        for text in [left, right] {
            self.unbox(scratch, text, tag::STRING, operation);
            self.mov(W32, text, scratch);
            self.branch_flags(Ne, text, string::WIDE, operation);
        }
        self.mov(W32, common, at(left, field!(JsString.length)));
        self.mov(W32, scratch, at(right, field!(JsString.length)));
        self.mov(W32, excess, common);
        self.sub(W32, excess, scratch);
        self.move_if(W32, Gt, excess, 0, common, scratch);
        [left, right].into_iter().for_each(|text| self.load_data(text, text, operation));
        // Reading past a string's end is harmless, since the whole region is mapped.
        self.bind(next);
        self.mov(W64, scratch, at(left, 0u32));
        self.xor(W64, scratch, at(right, 0u32));
        self.branch(W64, Ne, scratch, 0, differ);
        [left, right].into_iter().for_each(|data| self.add(W32, data, 8));
        self.sub(W32, common, 8);
        self.branch(W32, Gt, common, 0, next);
        self.jump(by_length);
        self.bind(differ);
        self.count_trailing_zeros64(scratch, scratch);
        self.shr(W32, scratch, 3);
        self.branch(W32, AboveEq, scratch, common, by_length);
        [left, right].into_iter().for_each(|data| self.add(W32, data, scratch));
        self.mov(W8, excess, at(left, 0u32));
        self.mov(W8, scratch, at(right, 0u32));
        self.sub(W32, excess, scratch);
        // Now the sign of `excess` is the order.
        self.bind(by_length);
        self.mov(W32, scratch, i32::from(EQUAL));
        self.move_if(W32, Lt, excess, 0, scratch, i32::from(LESS));
        self.move_if(W32, Gt, excess, 0, scratch, i32::from(GREATER));
        self.mov(W8, T6, at(T2, 1 + offset_of!(op::JumpIfCompare, relation) as u32));
        self.and(W32, scratch, T6);
        self.mov(W64, T0, TRUE);
        self.move_if(W32, Eq, scratch, 0, T0, FALSE);
        self.ret();
    }

    /// Writes the header of the string in `T4`: the length is in `T5`.
    fn write_string_header(&mut self, flags: u16) {
        self.store(W32, at(T4, field!(JsString.length)), T5);
        self.store(W32, kind_of(T4), Kind::String as i32 | i32::from(flags) << 16);
    }

    fn return_string(&mut self, text: Reg) {
        self.mov(W32, T0, text);
        self.box_cell(T0, tag::STRING, T1);
        self.ret();
    }

    /// Appends the bytes of a short, narrow string to the cell in `T4`, at the offset in `T6`, which advances.
    fn append_bytes(&mut self, text: Reg) {
        let [next] = self.labels();
        self.mov(W32, T5, at(text, field!(JsString.length)));
        self.mov(W32, text, at(text, field!(JsString.data)));
        self.bind(next);
        self.mov(W8, T3, at(text, 0u32));
        self.store(W8, at(T6, 0u32), T3);
        [text, T6].into_iter().for_each(|offset| self.add(W32, offset, 1));
        self.sub(W32, T5, 1);
        self.branch(W32, Gt, T5, 0, next);
    }

    pub(super) fn add_strings(&mut self) {
        let (operation, [left_only, right_only, short]) = (self.operation, self.labels());
        for operand in [T0, T1] {
            self.unbox(T3, operand, tag::STRING, operation);
            self.mov(W32, operand, T3);
        }
        self.mov(W32, T5, at(T0, field!(JsString.length)));
        self.mov(W32, T6, at(T1, field!(JsString.length)));
        self.branch(W32, Eq, T5, 0, right_only);
        self.branch(W32, Eq, T6, 0, left_only);
        self.add(W32, T5, T6);
        self.mov(W8, T3, flags_of(T0));
        self.mov(W8, T4, flags_of(T1));
        self.or(W32, T3, T4);
        self.and(W32, T3, i32::from(string::WIDE));
        self.branch(W32, Below, T5, tuning::strings::MIN_INDIRECT_LENGTH as i32, short);
        self.branch(W32, Above, T5, in_vm(glowplug_vm::for_compilers::vm_field::LONGEST_STRING), operation);
        self.allocate(T4, INDIRECT_SIZE, T6, operation);
        self.write_string_header(0);
        self.or(W32, T3, i32::from(string::INDIRECT));
        self.store(W16, flags_of(T4), T3);
        self.store(W64, at(T4, field!(JsString.data)), 0);
        self.store(W32, at(T4, string::LEFT), T0);
        self.store(W32, at(T4, string::RIGHT), T1);
        self.return_string(T4);

        self.bind(short);
        self.branch(W32, Ne, T3, 0, operation);
        // The smallest size classes are a word apart, starting from an empty string's size.
        const { assert!(glowplug_heap::class_size(3) == CHARACTERS + 24 && tuning::strings::MIN_INDIRECT_LENGTH <= 25) };
        self.lea(W32, T3, Mem::at(T5, 7));
        self.shr(W32, T3, 3);
        let run = Mem::indexed(VM, T3, size_of::<glowplug_heap::Run>() as u8, vm_field::RUNS as i32);
        self.mov(W32, T4, run);
        self.lea(W32, T6, Mem::indexed(T4, T3, 8, CHARACTERS as i32));
        self.branch(W32, Above, T6, run.plus(glowplug_heap::Run::LIMIT), operation);
        self.store(W32, run, T6);
        self.write_string_header(0);
        self.lea(W32, T6, Mem::at(T4, CHARACTERS as i32));
        self.store(W64, at(T4, field!(JsString.data)), T6);
        self.append_bytes(T0);
        self.append_bytes(T1);
        self.return_string(T4);

        self.bind(right_only);
        self.return_string(T1);
        self.bind(left_only);
        self.return_string(T0);
    }

    pub(super) fn instance_of(&mut self) {
        let (operation, [next, yes, no]) = (self.operation, self.labels());
        self.unbox(T3, T1, tag::OBJECT, operation);
        self.mov(W32, T1, T3);
        self.branch_kind(Ne, T1, Kind::Function, operation);
        self.branch_may_have(T3, InterestingKey::HasInstance as u16, operation);
        self.unbox(T5, T0, tag::OBJECT, no);
        self.mov(W32, T4, at(T1, field!(Object.shape)));
        self.mov(W32, T3, name::prototype.offset() as i32);
        self.probe(Cache::Loads, operation);
        self.branch_test(W8, Ne, INFO, (Entry::INHERITED | Entry::ACCESSOR) as i32, operation);
        let prototype = self.slot_of_entry();
        self.load_payload(T1, prototype, tag::OBJECT, operation);
        self.bind(next);
        self.mov(W32, T0, T5);
        self.mov(W32, T5, at(T5, field!(Object.shape)));
        self.mov(W32, T5, at(T5, field!(Shape.prototype)));
        self.branch(W32, Eq, T5, T1, yes);
        self.branch(W32, AboveEq, T5, 1, next);
        // A proxy's shape has no prototype, so a proxy can only be the last.
        self.branch_kind(Eq, T0, Kind::Proxy, operation);
        self.bind_return(no, FALSE);
        self.bind_return(yes, TRUE);
    }
}
