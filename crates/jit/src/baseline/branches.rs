//! Jumps that test a value.

use super::Compiler;
use super::operands::Fact;
use crate::convention::*;
use crate::emit::Emit;
use crate::stubs::Stub;
use glowplug_asm::Cond::{self, AboveEq, Below, BelowEq, Eq, Ne};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{EQUAL, F0, F1, Label, Mem, T0, T1, T3};
use glowplug_bytecode::{Operands, Reg, Target, TypeName, op};
use glowplug_vm::for_compilers::{Cell, JsString, Object, Value, field, hint, string, tag};

fn when(cond: Cond, expect: bool) -> Cond {
    if expect { cond } else { cond.invert() }
}

/// Where to go when the condition holds, and when it does not.
fn outcomes(expect: bool, taken: Label, next: Label) -> (Label, Label) {
    if expect { (taken, next) } else { (next, taken) }
}

impl Compiler<'_> {
    pub(super) fn jump(&mut self, target: Target) {
        let label = self.target(target);
        self.masm.jump(label);
    }

    pub(super) fn jump_if_constant(&mut self, src: Reg, constant: i32, expect: bool, target: Target) {
        let taken = self.target(target);
        self.masm.branch(W64, when(Eq, expect), self.source(src), constant, taken);
        self.facts.keep_t0();
    }

    /// Tests for an odd constant or the one below it.
    pub(super) fn jump_if_either(&mut self, src: Reg, constant: i32, expect: bool, target: Target) {
        let taken = self.target(target);
        self.load(T1, src);
        self.masm.or(W64, T1, 1);
        self.masm.branch(W64, when(Eq, expect), T1, constant, taken);
        self.facts.keep_t0();
    }

    pub(super) fn jump_if_tag(&mut self, src: Reg, cond: Cond, wanted: u32, expect: bool, target: Target) {
        let taken = self.target(target);
        self.masm.branch_tag(when(cond, expect), slot(src), wanted, taken);
        self.facts.keep_t0();
    }

    pub(super) fn jump_if_type(&mut self, op: op::JumpIfType) {
        let op::JumpIfType { src, name, expect, target } = op;
        match name {
            TypeName::Undefined => self.jump_if_constant(src, UNDEFINED, expect, target),
            TypeName::Boolean => self.jump_if_either(src, FALSE, expect, target),
            TypeName::Number => self.jump_if_tag(src, BelowEq, tag::INT, expect, target),
            TypeName::String => self.jump_if_tag(src, Eq, tag::STRING, expect, target),
            TypeName::Symbol => self.jump_if_tag(src, Eq, tag::SYMBOL, expect, target),
            TypeName::BigInt => self.jump_if_tag(src, Eq, tag::BIGINT, expect, target),
            TypeName::Object | TypeName::Function => {
                let (taken, [next]) = (self.target(target), self.new_labels());
                let (yes, no) = outcomes(expect, taken, next);
                if name == TypeName::Object {
                    self.masm.branch(W64, Eq, self.source(src), NULL, yes);
                }
                self.load_object(T1, src, no);
                self.masm.branch_flags(
                    when(if name == TypeName::Function { Ne } else { Eq }, expect),
                    T1,
                    Object::CALLABLE,
                    taken,
                );
                self.masm.bind(next);
                self.facts.keep_t0();
            }
        }
    }

    pub(super) fn jump_if_truthy(&mut self, op: op::JumpIfTruthy) {
        let (taken, value) = (self.target(op.target), self.source(op.src));
        if self.facts.get(op.src) == Fact::Int {
            self.masm.branch(W32, when(Ne, op.expect), value, 0, taken);
            return self.facts.keep_t0();
        }
        let (slow, next) = self.slow_branch(self.stub_or_learn(Stub::Truthy, op.hint), &[op.src], op.expect, taken);
        let (yes, no) = outcomes(op.expect, taken, next);
        self.masm.branch(W64, AboveEq, value, FALSE, no);
        match op.hint.0 & (hint::INT | hint::STRING) {
            0 if op.expect => {
                self.masm.branch_tag(AboveEq, slot(op.src), tag::OBJECT, yes);
                self.masm.jump(slow);
            }
            0 => self.masm.branch_tag(Below, slot(op.src), tag::OBJECT, slow),
            seen => {
                self.masm.branch_tag(AboveEq, slot(op.src), tag::OBJECT, yes);
                self.masm.load_payload(
                    T1,
                    slot(op.src),
                    if seen == hint::STRING { tag::STRING } else { tag::INT },
                    slow,
                );
                if seen == hint::STRING {
                    self.masm.mov(W32, T1, at(T1, field!(JsString.length)));
                }
                self.masm.branch(W32, when(Ne, op.expect), T1, 0, taken);
            }
        }
        self.masm.bind(next);
    }

    /// Loads both, and fails if either is a double. It may fail for two different tags too.
    fn load_unless_doubles(&mut self, lhs: Reg, rhs: Reg, fail: Label) {
        self.load(T1, rhs);
        self.load(T0, lhs);
        self.masm.mov(W64, T3, T0);
        self.masm.and(W64, T3, T1);
        self.masm.branch(W64, Below, T3, INT_TAG, fail);
    }

    pub(super) fn jump_if_strict_eq(&mut self, op: op::JumpIfStrictEq) {
        let taken = self.target(op.target);
        let (slow, next) = self.slow_branch(Stub::StrictEquals, &[op.lhs, op.rhs], op.expect, taken);
        let (yes, no) = outcomes(op.expect, taken, next);
        self.load_unless_doubles(op.lhs, op.rhs, slow);
        self.masm.branch(W64, Eq, T0, T1, yes);
        // Only strings and BigInts can differ in their bits and be equal.
        self.masm.mov(W32, T3, tag_of(slot(op.lhs)));
        self.masm.sub(W32, T3, tag::BIGINT as i32);
        if op.hint.0 & hint::STRING != 0 {
            self.masm.branch(W32, Cond::Above, T3, (tag::STRING - tag::BIGINT) as i32, no);
            self.masm.branch(W32, Eq, T3, 0, slow);
            self.masm.load_payload(T1, slot(op.rhs), tag::STRING, no);
            self.masm.mov(W32, T0, T0);
            self.masm.mov(W32, T3, kind_of(T0));
            self.masm.and(W32, T3, kind_of(T1));
            self.masm.branch_test(W32, Eq, T3, i32::from(string::ATOM) << 16, slow);
        } else {
            self.masm.branch(W32, BelowEq, T3, (tag::STRING - tag::BIGINT) as i32, slow);
        }
        if !op.expect {
            self.masm.jump(no);
        }
        self.masm.bind(next);
    }

    pub(super) fn jump_if_loose_eq(&mut self, op: op::JumpIfLooseEq) {
        let taken = self.target(op.target);
        let (slow, next) = self.slow_branch(Stub::LooseEquals, &[op.lhs, op.rhs], op.expect, taken);
        let [alike] = self.new_labels();
        self.masm.mov(W32, T3, tag_of(slot(op.lhs)));
        self.masm.branch(W32, Ne, T3, tag_of(slot(op.rhs)), slow);
        self.masm.branch(W32, Eq, T3, tag::INT as i32, alike);
        self.masm.branch(W32, Ne, T3, tag::OBJECT as i32, slow);
        self.masm.bind(alike);
        self.load_payload(T1, op.rhs);
        self.masm.branch(W32, when(Eq, op.expect), T1, self.source(op.lhs), taken);
        self.masm.bind(next);
    }

    pub(super) fn jump_if_int(&mut self, op: op::JumpIfStrictEqInt) {
        let op::JumpIfStrictEqInt { lhs, rhs, expect, target } = op;
        let (taken, [next]) = (self.target(target), self.new_labels());
        let (yes, no) = outcomes(expect, taken, next);
        if self.facts.get(lhs) != Fact::Int {
            let not_int = self.out_of_line(move |compiler| {
                compiler.masm.branch_tag(Cond::Above, slot(lhs), tag::INT, no);
                compiler.masm.load_f64(F0, slot(lhs));
                compiler.masm.mov_imm64(T1, Value::double(rhs.into()).bits());
                compiler.masm.bits_to_f64(F1, T1);
                compiler.masm.branch_f64(EQUAL, F0, F1, yes);
                compiler.masm.jump(no);
            });
            self.masm.branch_tag(Ne, slot(lhs), tag::INT, not_int);
        }
        self.masm.branch(W32, when(Eq, expect), self.source(lhs), rhs, taken);
        self.masm.bind(next);
        self.facts.keep_t0();
    }

    pub(super) fn jump_if_string(&mut self, op: op::JumpIfStrictEqString) {
        let (atom, expect, taken, [next]) = (op.rhs.0, op.expect, self.target(op.target), self.new_labels());
        let ((yes, no), len) = (outcomes(expect, taken, next), JsString::at(atom).len(self.vm));
        let not_atom = self.out_of_line(move |compiler| {
            compiler.masm.branch(W32, Ne, at(T0, field!(JsString.length)), len as i32, no);
            compiler.masm.mov_listed(T1, atom);
            compiler.call_stub(Stub::StringsEqual, &[]);
            compiler.masm.branch(W64, Eq, T0, TRUE, yes);
            compiler.masm.jump(no);
        });
        self.masm.branch_tag(Ne, slot(op.lhs), tag::STRING, no);
        self.load_payload(T0, op.lhs);
        self.masm.branch_flags(Eq, T0, string::ATOM, not_atom);
        self.masm.branch_listed(when(Eq, expect), T0, atom, taken);
        self.masm.bind(next);
    }

    pub(super) fn jump_table(&mut self, op: op::JumpTable) {
        let jump_at = |index: u32| self.position + (op::JumpTable::SIZE + index as usize * op::Jump::SIZE) as u32;
        let target_of = |at: u32| at.wrapping_add_signed(op::Jump::decode(&self.bytes[at as usize..]).target.0);
        let (positions, end): (Vec<u32>, _) = ((0..op.count).map(jump_at).map(target_of).collect(), jump_at(op.count));
        let targets: Vec<Label> = positions.into_iter().map(|position| self.label_at(position)).collect();
        let (default, [dispatch], src) = (self.label_at(end), self.new_labels(), slot(op.src));
        let not_int = self.out_of_line(move |compiler| {
            compiler.masm.branch_tag(Cond::Above, src, tag::INT, default);
            // Adding zero turns -0 into 0.
            compiler.masm.zero_f64(F0);
            compiler.masm.add_f64(F0, src);
            compiler.masm.f64_to_int32_exact(T0, F0, default);
            compiler.masm.jump(dispatch);
        });
        self.masm.branch_tag(Ne, src, tag::INT, not_int);
        self.load_payload(T0, op.src);
        self.masm.bind(dispatch);
        self.masm.lea(W32, T0, Mem::at(T0, op.low.wrapping_neg()));
        self.masm.branch(W32, AboveEq, T0, op.count as i32, default);
        self.masm.jump_table(T0, &targets);
    }
}
