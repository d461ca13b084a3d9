//! The tests of branches and guards.

use super::registers::Place;
use super::{Emitter, Operands};
use crate::convention::*;
use crate::emit::Emit;
use crate::optimizer::ir::{Test, Type};
use crate::stubs::Stub;
use glowplug_asm::Cond::{self, Above, AboveEq, Below, BelowEq, Eq, Ne};
use glowplug_asm::Width::{W8, W32, W64};
use glowplug_asm::{EQUAL, F0, F1, Label, Reg};
use glowplug_vm::for_compilers::{
    Assist, JsString, Object, PropertyKey, Shape, Value, cell, field, function_field, name, string, tag, vm_field,
};

/// Where to go when a test holds and when it does not, one of which is the code that follows.
#[derive(Clone, Copy)]
struct Outcomes {
    yes: Label,
    no: Label,
    /// The outcome that jumps away.
    jumping: bool,
}

impl Outcomes {
    /// For the last jump of a test that holds if `cond` does.
    fn last(self, cond: Cond) -> (Cond, Label) {
        if self.jumping { (cond, self.yes) } else { (cond.invert(), self.no) }
    }
}

impl Emitter<'_> {
    pub(super) fn branch_tag(&mut self, cond: Cond, value: Place, wanted: u32, label: Label) {
        match value {
            Place::Memory(place) => self.masm.branch_tag(cond, place, wanted, label),
            _ => self.masm.branch_high_half(cond, value.reg(), wanted, label),
        }
    }

    /// Jumps to `target` if the test has this outcome.
    pub(super) fn test(&mut self, test: Test, operands: &Operands, outcome: bool, target: Label) {
        let ([next], inputs) = (self.new_labels(), &operands.inputs[..]);
        let to = if outcome {
            Outcomes { yes: target, no: next, jumping: true }
        } else {
            Outcomes { yes: next, no: target, jumping: false }
        };
        let when = |cond: Cond| to.last(cond).0;
        match test {
            Test::Is(value) => self.masm.branch_imm64(when(Eq), operands.reg(0), value.bits(), target),
            Test::Same => self.masm.branch(W64, when(Eq), operands.reg(0), operands.reg(1), target),
            Test::Type(ty) => self.test_type(ty, inputs[0], to),
            Test::Cell => self.branch_tag(when(Eq), inputs[0], tag::CELL, target),
            Test::Truthy => self.test_truth(inputs[0], operands.temporaries[0], to),
            Test::Equal { is_loose } => match inputs[1] {
                Place::Constant(bits) => self.test_equal_to_int(operands.reg(0), bits, to),
                _ => self.test_equal(is_loose, operands, to),
            },
            Test::Comparable => self.test_comparable(operands, to),
            Test::Text(atom) => self.test_text(operands.reg(0), atom, operands.temporaries[0], to),
            Test::Int(cond) => self.masm.branch(W32, when(cond), operands.reg(0), inputs[1].src(), target),
            Test::Float(set) => self.masm.branch_f64(
                if outcome { set } else { !set & 15 },
                operands.float(0),
                operands.float(1),
                target,
            ),
            Test::Kind(kind) => {
                let address = self.field(inputs[0], cell::KIND);
                self.masm.branch(W8, when(Eq), address, kind as i32, target);
            }
            Test::Flags(flags) => {
                let address = self.field(inputs[0], cell::KIND);
                self.masm.branch_test(W32, when(Ne), address, i32::from(flags) << 16, target);
            }
            Test::Shape(set) => {
                let (shapes, address) =
                    (&self.graph.shape_sets[set as usize], self.field(inputs[0], field!(Object.shape)));
                for (index, &shape) in shapes.iter().enumerate() {
                    let (cond, label) = if index + 1 < shapes.len() { (Eq, to.yes) } else { to.last(Eq) };
                    self.masm.branch_listed(cond, address, shape, label);
                }
            }
            Test::Code(code) => {
                let address = self.field(inputs[0], function_field::CODE);
                self.masm.branch_listed(when(Eq), address, code, target);
            }
            Test::StandardPrototype => {
                let (shape, address) = (operands.temporaries[0], self.field(inputs[0], field!(Object.shape)));
                self.masm.mov(W32, shape, address);
                self.masm.branch_flags(when(Ne), shape, Shape::STANDARD_PROTOTYPE, target);
            }
            Test::MayHave(bit) => {
                self.masm.mov(W32, operands.temporaries[0], inputs[0].src());
                self.masm.branch_may_have(operands.temporaries[0], bit, to.yes);
                self.conclude(false, to);
            }
            Test::Assumptions => {
                let (address, generation) = self.graph.entry.generation;
                let address = self.masm.listed_mem(HEAP, address);
                self.masm.branch(W8, when(Eq), address, i32::from(generation), target);
            }
            Test::Room => self.masm.branch(W64, when(Below), FRAME, in_vm(vm_field::STACK_LIMIT), target),
        }
        self.masm.bind(next);
    }

    /// Ends a test's code with a known outcome.
    fn conclude(&mut self, outcome: bool, to: Outcomes) {
        if outcome == to.jumping {
            self.masm.jump(if outcome { to.yes } else { to.no });
        }
    }

    fn test_type(&mut self, ty: Type, value: Place, to: Outcomes) {
        let (cond, label) = to.last(if ty == Type::NUMBER { BelowEq } else { Eq });
        let wanted = match ty {
            Type::STRING => tag::STRING,
            Type::OBJECT => tag::OBJECT,
            Type::SYMBOL => tag::SYMBOL,
            Type::BIGINT => tag::BIGINT,
            Type::INT | Type::NUMBER => tag::INT,
            Type::DOUBLE => return self.masm.branch(W64, to.last(Below).0, value.src(), INT_TAG, label),
            _ => {
                let [first, second] = if ty == Type::BOOLEAN { [TRUE, FALSE] } else { [UNDEFINED, NULL] };
                self.masm.branch(W64, Eq, value.src(), first, to.yes);
                return self.masm.branch(W64, cond, value.src(), second, label);
            }
        };
        self.branch_tag(cond, value, wanted, label);
    }

    pub(super) fn type_of(&mut self, operands: &Operands, next: Label) {
        let (dst, value, [not_object]) = (operands.dst(), operands.reg(0), self.new_labels());
        let suppose = |emitter: &mut Self, type_name: PropertyKey| {
            emitter.masm.mov_imm64(dst, Value::from(type_name.atom()).bits())
        };
        for (cond, wanted, type_name) in [
            (Eq, tag::STRING, name::string),
            (BelowEq, tag::INT, name::number),
            (Eq, tag::SYMBOL, name::symbol),
            (Eq, tag::BIGINT, name::bigint),
        ] {
            suppose(self, type_name);
            self.masm.branch_high_half(cond, value, wanted, next);
        }
        suppose(self, name::object);
        self.masm.branch_high_half(Ne, value, tag::OBJECT, not_object);
        self.masm.mov(W32, operands.temporaries[0], value);
        self.masm.branch_flags(Eq, operands.temporaries[0], Object::CALLABLE, next);
        suppose(self, name::function);
        self.masm.jump(next);
        self.masm.bind(not_object);
        self.masm.branch(W64, Eq, value, NULL, next);
        suppose(self, name::undefined);
        self.masm.branch(W64, Eq, value, UNDEFINED, next);
        suppose(self, name::boolean);
    }

    fn test_truth(&mut self, value: Place, scratch: Reg, to: Outcomes) {
        let other = self.out_of_line(move |emitter| {
            let ([payload, double], masm) = (emitter.new_labels(), &mut emitter.masm);
            masm.mov(W64, scratch, value.src());
            masm.branch_high_half(Eq, scratch, tag::INT, payload);
            masm.branch(W64, Below, scratch, INT_TAG, double);
            masm.branch_high_half(Below, scratch, tag::BIGINT, to.yes);
            // A string's length, and a BigInt's, is its first field.
            masm.mov(W32, scratch, scratch);
            masm.mov(W32, scratch, at(scratch, field!(JsString.length)));
            masm.bind(payload);
            masm.branch(W32, Ne, scratch, 0, to.yes);
            masm.jump(to.no);
            masm.bind(double);
            masm.bits_to_f64(F0, scratch);
            masm.zero_f64(F1);
            masm.branch_f64(glowplug_asm::LESS | glowplug_asm::GREATER, F0, F1, to.yes);
            masm.jump(to.no);
        });
        self.masm.branch(W64, AboveEq, value.src(), FALSE, to.no);
        if to.jumping {
            self.branch_tag(AboveEq, value, tag::OBJECT, to.yes);
            self.masm.jump(other);
        } else {
            self.branch_tag(Below, value, tag::OBJECT, other);
        }
    }

    /// `==` gets here only with a number or a nullish value, for which it is `===`.
    fn test_equal_to_int(&mut self, value: Reg, int: u64, to: Outcomes) {
        let double = self.out_of_line(move |emitter| {
            emitter.masm.bits_to_f64(F0, value);
            emitter.masm.load_imm_f64(F1, f64::from(int as i32).to_bits());
            emitter.masm.branch_f64(EQUAL, F0, F1, to.yes);
            emitter.masm.jump(to.no);
        });
        let (cond, label) = to.last(Eq);
        self.masm.branch(W64, Below, value, INT_TAG, double);
        self.masm.branch_imm64(cond, value, int, label);
    }

    /// Two strings have the same length.
    fn compare_in_full(&mut self, values: [Place; 2], to: Outcomes) {
        let result = self.assist_through(Stub::CompareContents, [Assist::StrictEquals as u8, 0], &values);
        self.masm.branch(W64, Eq, result, TRUE, to.yes);
        self.masm.jump(to.no);
    }

    fn test_equal(&mut self, is_loose: bool, operands: &Operands, to: Outcomes) {
        let (left, right, scratch, [tagged]) =
            (operands.reg(0), operands.reg(1), operands.temporaries[0], self.new_labels());
        let doubles = self.out_of_line(move |emitter| {
            // Two tags can look like a double's bits when they are put together.
            let [numbers] = emitter.new_labels();
            emitter.masm.branch(W64, Below, left, INT_TAG, numbers);
            emitter.masm.branch(W64, AboveEq, right, INT_TAG, tagged);
            emitter.masm.bind(numbers);
            emitter.unbox_float(F0, left, to.no);
            emitter.unbox_float(F1, right, to.no);
            emitter.masm.branch_f64(EQUAL, F0, F1, to.yes);
            emitter.masm.jump(to.no);
        });
        let by_contents = self.out_of_line(move |emitter| {
            let [in_full] = emitter.new_labels();
            emitter.masm.branch_high_half(Ne, left, tag::STRING, in_full);
            emitter.masm.branch_high_half(Ne, right, tag::STRING, to.no);
            let header = emitter.field(Place::Reg(left), 0u32);
            emitter.masm.mov(W64, scratch, header);
            let header = emitter.field(Place::Reg(right), 0u32);
            emitter.masm.branch(W32, Ne, scratch, header, to.no);
            emitter.masm.and(W64, scratch, header);
            emitter.masm.shr(W64, scratch, 8 * i32::from(cell::FLAGS));
            emitter.masm.branch_test(W32, Ne, scratch, i32::from(string::ATOM), to.no);
            emitter.masm.bind(in_full);
            emitter.compare_in_full([left, right].map(Place::Reg), to);
        });
        self.masm.mov(W64, scratch, left);
        self.masm.and(W64, scratch, right);
        self.masm.branch(W64, Below, scratch, INT_TAG, doubles);
        self.masm.bind(tagged);
        self.masm.branch(W64, Eq, left, right, to.yes);
        self.masm.tag_to(scratch, left);
        self.masm.sub(W32, scratch, tag::BIGINT as i32);
        self.masm.branch(W32, BelowEq, scratch, (tag::STRING - tag::BIGINT) as i32, by_contents);
        if !is_loose {
            return self.conclude(false, to);
        }
        self.test_both_nullish([left, right], scratch, to);
    }

    fn test_both_nullish(&mut self, [left, right]: [Reg; 2], scratch: Reg, to: Outcomes) {
        for (value, (cond, label)) in [(left, (Ne, to.no)), (right, to.last(Eq))] {
            self.masm.mov(W64, scratch, value);
            self.masm.or(W64, scratch, 1);
            self.masm.branch(W64, cond, scratch, UNDEFINED, label);
        }
    }

    fn test_comparable(&mut self, operands: &Operands, to: Outcomes) {
        let (left, right, scratch) = (operands.reg(0), operands.reg(1), operands.temporaries[0]);
        let unlike = self.out_of_line(move |emitter| {
            for value in [left, right] {
                [NULL, UNDEFINED].into_iter().for_each(|nullish| emitter.masm.branch(W64, Eq, value, nullish, to.yes));
            }
            [left, right].into_iter().for_each(|value| emitter.masm.branch_high_half(Above, value, tag::INT, to.no));
            emitter.masm.jump(to.yes);
        });
        self.masm.mov(W64, scratch, left);
        self.masm.xor(W64, scratch, right);
        self.masm.branch_high_half(Ne, scratch, 0, unlike);
        self.conclude(true, to);
    }

    /// Decides whether a string that is as long as `text` has its units, unless the string is wide or a rope.
    fn compare_with_units(&mut self, value: Reg, text: &[u8], data: Reg, to: Outcomes) {
        let ([undecided], header) = (self.new_labels(), self.field(Place::Reg(value), 0u32));
        self.masm.branch_test(W8, Ne, header.plus(cell::FLAGS.into()), i32::from(string::WIDE), undecided);
        let address = self.field(Place::Reg(value), field!(JsString.data));
        self.masm.mov(W32, data, address);
        self.masm.branch(W32, Eq, data, 0, undecided);
        let (words, bytes) = text.as_chunks();
        for (position, &word) in (0u32..).step_by(size_of::<i32>()).zip(words) {
            self.masm.branch(W32, Ne, at(data, position), i32::from_ne_bytes(word), to.no);
        }
        for (position, &byte) in (size_of_val(words) as u32..).zip(bytes) {
            self.masm.branch(W8, Ne, at(data, position), i32::from(byte), to.no);
        }
        self.masm.jump(to.yes);
        self.masm.bind(undecided);
    }

    fn test_text(&mut self, value: Reg, atom: u32, scratch: Reg, to: Outcomes) {
        let wanted = Place::Constant(Value::tagged(tag::STRING, atom).bits());
        let not_atom = self.out_of_line(move |emitter| {
            let length = emitter.field(Place::Reg(value), field!(JsString.length));
            emitter.masm.mov(W32, scratch, length);
            let length = emitter.field(wanted, field!(JsString.length));
            emitter.masm.branch(W32, Ne, scratch, length, to.no);
            if let Some(text) = emitter.graph.texts.get(&atom) {
                emitter.compare_with_units(value, text, scratch, to);
            }
            emitter.compare_in_full([Place::Reg(value), wanted], to);
        });
        self.masm.branch_high_half(Ne, value, tag::STRING, to.no);
        let (flags, (cond, label)) = (self.field(Place::Reg(value), cell::FLAGS), to.last(Eq));
        self.masm.branch_test(W8, Eq, flags, i32::from(string::ATOM), not_atom);
        self.masm.branch_listed(cond, value, atom, label);
    }
}
