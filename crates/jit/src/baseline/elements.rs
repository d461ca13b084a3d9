//! Access by a computed key, and iteration.

use super::Compiler;
use super::operands::Fact;
use crate::convention::*;
use crate::emit::{Emit, has_typed_path};
use crate::stubs::Stub;
use glowplug_asm::Cond::{AboveEq, BelowEq, Eq, Ne};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Label, Mem, T0, T1, T2, T3, T5};
use glowplug_bytecode::{Hint, Reg, op};
use glowplug_vm::for_compilers::{Cell, Kind, Object, Protector, field, hint, tag};

fn typed_array(seen: Hint) -> Option<Kind> {
    hint::typed_array(seen.0).filter(|&kind| has_typed_path(kind))
}

impl Compiler<'_> {
    fn load_index(&mut self, key: Reg, fail: Label) {
        let key = self.operand(key);
        self.require_int(key, fail);
        self.masm.mov(W32, T1, self.int_source(key));
    }

    /// The address of an element of a typed array. It leaves `T2` and `T5` alone.
    fn typed_element(&mut self, object: Reg, key: Reg, kind: Kind, fail: Label) -> Mem {
        self.load_index(key, fail);
        self.masm.sign_extend32(T1, T1);
        self.load_object(T0, object, fail);
        self.masm.branch_kind(Ne, T0, kind, fail);
        self.masm.typed_element(T3, T0, T1, kind, fail)
    }

    pub(super) fn get_keyed(&mut self, op: op::GetKeyed) {
        let inputs = [op.object, op.key];
        if op.hint.0 & hint::NAMED != 0 || op.hint.0 >= hint::TYPED_ARRAYS {
            return self.stub_into(op.dst, Stub::GetKeyed, &inputs);
        }
        let (slow, join) = self.slow(self.stub_or_learn(Stub::GetKeyed, op.hint), &inputs);
        if let Some(kind) = typed_array(op.hint) {
            let element = self.typed_element(op.object, op.key, kind, slow);
            self.masm.load_typed(T0, element, kind);
        } else if op.hint.0 == hint::STRING {
            self.load_index(op.key, slow);
            self.masm.load_payload(T3, slot(op.object), tag::STRING, slow);
            self.masm.load_unit(T0, T3, T1, slow);
            self.masm.box_character(T0, T1, slow);
        } else {
            self.load_index(op.key, slow);
            self.load_object(T0, op.object, slow);
            let element = self.masm.element(T0, T0, T1, slow);
            self.masm.mov(W64, T0, element);
            self.masm.branch(W64, Eq, T0, HOLE, slow);
        }
        self.masm.bind(join);
        self.store(op.dst, Fact::None);
    }

    pub(super) fn set_keyed(&mut self, op: op::SetKeyed) {
        let inputs = [op.object, op.key, op.src];
        if op.hint.0 & hint::NAMED != 0 || op.hint.0 >= hint::TYPED_ARRAYS {
            return self.call_stub(Stub::SetKeyed, &inputs);
        }
        let (slow, join) = self.slow(self.stub_or_learn(Stub::SetKeyed, op.hint), &inputs);
        self.load(T2, op.src);
        if let Some(kind) = typed_array(op.hint) {
            let element = self.typed_element(op.object, op.key, kind, slow);
            self.masm.store_typed(element, T2, kind, T5, slow);
            return self.masm.bind(join);
        }
        self.load_index(op.key, slow);
        self.load_object(T0, op.object, slow);
        let element = self.masm.element(T3, T0, T1, slow);
        self.masm.branch(W64, Eq, element, HOLE, slow);
        self.masm.branch_flags(Ne, T0, Object::FROZEN, slow);
        self.masm.store(W64, element, T2);
        // A large array stays old however often it is written, so numbers must not reach the barrier.
        self.masm.branch_tag(BelowEq, slot(op.src), tag::INT, join);
        self.barrier_for(op.src, Stub::ElementBarrier, join);
    }

    /// A path on which the stub steps, and jumps to `done` or comes back with the value.
    fn slow_step(&mut self, stub: Stub, state: Reg, done: Label) -> (Label, Label) {
        let [join] = self.new_labels();
        let slow = self.out_of_line(move |compiler| {
            compiler.call_stub(stub, &[state, state.plus(1)]);
            compiler.masm.branch(W64, Eq, T0, HOLE, done);
            compiler.masm.jump(join);
        });
        (slow, join)
    }

    /// Writes back the index in `T1`, plus one.
    fn advance(&mut self, index: Reg) {
        self.masm.lea(W64, T1, Mem::indexed(INT_TAG, T1, 1, 1));
        self.masm.store(W64, slot(index), T1);
    }

    pub(super) fn for_in_next(&mut self, op: op::ForInNext) {
        let ([object, keys, index, shape], done) =
            ([0, 1, 2, 3].map(|offset| op.state.plus(offset)), self.target(op.done));
        let (slow, join) = self.slow_step(Stub::Operation, op.state, done);
        self.masm.mov(W32, T3, slot(keys));
        self.masm.mov(W32, T1, slot(index));
        self.masm.add(W64, T3, HEAP);
        self.masm.branch(W32, AboveEq, T1, Mem::at(T3, 0), done);
        self.masm.mov(W32, T0, slot(object));
        self.masm.mov(W32, T0, at(T0, field!(Object.shape)));
        self.masm.branch(W32, Ne, T0, slot(shape), slow);
        self.masm.mov(W64, T0, Mem::indexed(T3, T1, 8, item(0) as i32));
        self.advance(index);
        self.masm.bind(join);
        self.store(op.dst, Fact::None);
    }

    pub(super) fn iterator_open(&mut self, op: op::IteratorOpen) {
        let (slow, join) = self.slow(Stub::Operation, &[]);
        let array_shape = self.code.realm(self.vm).array_shape(self.vm).offset();
        self.load(T1, op.src);
        self.load_object(T0, op.src, slow);
        self.masm.branch_listed(Ne, at(T0, field!(Object.shape)), array_shape, slow);
        self.masm.require_protector(Protector::Iteration, slow);
        self.masm.store(W64, slot(op.state), T1);
        self.masm.store(W64, slot(op.state.plus(1)), INT_TAG);
        self.masm.bind(join);
        (0..2).for_each(|index| self.facts.set(op.state.plus(index), Fact::None));
    }

    pub(super) fn iterator_next(&mut self, op: op::IteratorNext) {
        let (index, done) = (op.state.plus(1), self.target(op.done));
        let (slow, join) = self.slow_step(self.stub_or_learn(Stub::IteratorNext, op.hint), op.state, done);
        self.masm.load_payload(T1, slot(index), tag::INT, slow);
        self.masm.mov(W32, T0, slot(op.state));
        self.masm.branch(W32, AboveEq, T1, length_of(T0), done);
        let element = self.masm.element(T0, T0, T1, slow);
        self.masm.mov(W64, T0, element);
        self.masm.branch(W64, Eq, T0, HOLE, slow);
        self.advance(index);
        self.masm.bind(join);
        self.store(op.dst, Fact::None);
    }

    pub(super) fn iterator_close(&mut self, state: Reg) {
        let (slow, join) = self.slow(Stub::Operation, &[]);
        self.masm.branch_tag(Ne, slot(state.plus(1)), tag::INT, slow);
        self.masm.require_protector(Protector::Iteration, slow);
        self.masm.bind(join);
    }
}
