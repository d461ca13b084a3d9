//! Access by a computed key.

use super::properties::{Cache, HOLDER, INFO};
use super::{Generator, Stub};
use crate::convention::*;
use crate::emit::{Emit, has_typed_path};
use glowplug_asm::Cond::{Above, AboveEq, Below, BelowEq, Eq, Lt, Ne};
use glowplug_asm::Width::{W8, W32, W64};
use glowplug_asm::{F0, FP, Label, Mem, Reg, T0, T1, T3, T4, T5, T6};
use glowplug_vm::for_compilers::{Assist, Entry, Kind, Object, field, ic, store_layout, tag};

/// A new store's holes are written this many at a time, and each small capacity is a multiple of it.
const FILLED_AT_ONCE: i32 = tuning::elements::FIRST_CAPACITY as i32;

impl Generator<'_> {
    /// Turns the key in `T1` into an index that is not negative, or jumps to `named` if it is no number.
    fn load_index(&mut self, named: Label) {
        let (operation, [int]) = (self.operation, self.labels());
        self.tag_to(T6, T1);
        self.branch(W32, Above, T6, tag::INT as i32, named);
        self.branch(W32, Eq, T6, tag::INT as i32, int);
        self.bits_to_f64(F0, T1);
        self.f64_to_int32_exact(T1, F0, operation);
        self.bind(int);
        self.mov(W32, T1, T1);
        self.branch(W32, Lt, T1, 0, operation);
    }

    /// Runs `access` on the element at `index` of the typed array in `T3`, for its kind, and returns. It changes `T4` and `T6`.
    pub(super) fn by_typed_array_kind(&mut self, index: Reg, fail: Label, access: impl Fn(&mut Self, Mem, Kind)) {
        let kinds: Vec<_> =
            Kind::ALL.iter().filter(|&&kind| has_typed_path(kind)).map(|&kind| (kind, self.label())).collect();
        self.mov(W8, T6, kind_of(T3));
        self.sub(W32, T6, kinds[0].0 as i32);
        self.branch(W32, AboveEq, T6, kinds.len() as i32, fail);
        self.jump_table(T6, &kinds.iter().map(|&(_, label)| label).collect::<Vec<_>>());
        for (kind, label) in kinds {
            self.bind(label);
            let element = self.typed_element(T4, T3, index, kind, fail);
            access(self, element, kind);
            self.ret();
        }
    }

    pub(super) fn get_keyed(&mut self) {
        let (operation, [named, primitive, absent, exotic]) = (self.operation, self.labels());
        self.load_index(named);
        self.unbox(T3, T0, tag::OBJECT, primitive);
        let element = self.element(T4, T3, T1, absent);
        self.mov(W64, T0, element);
        self.branch(W64, Eq, T0, HOLE, absent);
        self.ret();

        self.bind(named);
        self.load_key(T1, operation);
        self.get_megamorphic();

        self.bind(absent);
        self.require_plain_holes(T3, Object::HOLES_ARE_UNUSUAL, T4, exotic);
        self.return_constant(UNDEFINED);

        self.bind(primitive);
        self.unbox(T3, T0, tag::STRING, operation);
        self.load_unit(T0, T3, T1, operation);
        self.box_character(T0, T1, operation);
        self.ret();

        self.bind(exotic);
        self.by_typed_array_kind(T1, operation, |generator, element, kind| generator.load_typed(T0, element, kind));
    }

    /// Stores `T5` in an element of the object in `T0`, at the index in `T1`, and returns what is in `T3`.
    pub(super) fn finish_element_store(&mut self, element: Mem) {
        let (barrier, [done]) = (self.stub(Stub::ElementBarrier), self.labels());
        self.store(W64, element, T5);
        self.branch(W8, Eq, state_of(T0), 0, done);
        self.shr(W64, T5, 32);
        self.branch(W32, BelowEq, T5, tag::INT as i32, done);
        self.enter_frame();
        self.push_pair(T3, T3);
        self.masm.call(barrier);
        self.pop_pair(T3, T3);
        self.leave_frame();
        self.bind(done);
        self.mov(W64, T0, T3);
        self.ret();
    }

    /// Called to give the young object in `T0` a store with room for the index in `T1`, which its present one lacks. `T4` says
    /// whether it did; only `T3` and `T6` change besides.
    pub(super) fn grow_elements(&mut self) {
        let (object, index, store, position, scratch) = (T0, T1, T4, T3, T6);
        let [copy, next, installed, fail] = self.labels();
        self.branch(W8, Ne, state_of(object), 0, fail);
        for capacity in tuning::elements::SMALL_CAPACITIES {
            let [larger, fill] = self.labels();
            self.branch(W32, AboveEq, index, capacity as i32, larger);
            self.allocate_elements(store, capacity, scratch, fail);
            self.add(W32, store, store_layout::START as i32);
            self.lea(W64, position, at(store, 0u32));
            self.lea(W64, scratch, Mem::at(position, 8 * capacity as i32));
            self.bind(fill);
            (0..FILLED_AT_ONCE).for_each(|word| self.store(W64, Mem::at(position, 8 * word), HOLE));
            self.add(W64, position, 8 * FILLED_AT_ONCE);
            self.branch(W64, Below, position, scratch, fill);
            self.jump(copy);
            self.bind(larger);
        }
        self.bind(fail);
        self.mov(W32, store, 0);
        self.ret();

        self.bind(copy);
        self.mov(W32, scratch, at(object, field!(Object.elements)));
        self.add(W64, scratch, HEAP);
        self.mov(W32, position, Mem::at(scratch, store_layout::CAPACITY.into()));
        self.branch(W32, Eq, position, 0, installed);
        self.add(W64, store, HEAP);
        self.bind(next);
        self.sub(W32, position, 1);
        self.store(W64, Mem::indexed(store, position, 8, 0), Mem::indexed(scratch, position, 8, 0));
        self.branch(W32, Ne, position, 0, next);
        self.sub(W64, store, HEAP);
        self.bind(installed);
        self.store(W32, at(object, field!(Object.elements)), store);
        self.ret();
    }

    /// `Assist::Grow`, which does itself what `grow_elements` can.
    pub(super) fn assist_growth(&mut self) {
        let (word, [in_full]) = (|number| Mem::at(FP, native_word(number)), self.labels());
        let saved = [(T0, T1), (T3, T4), (T6, T6)];
        let restore = |generator: &mut Self| {
            saved.into_iter().rev().for_each(|(first, second)| generator.pop_pair(first, second));
        };
        saved.into_iter().for_each(|(first, second)| self.push_pair(first, second));
        [T0, T1].into_iter().zip(Assist::ARGUMENTS).for_each(|(to, argument)| self.mov(W32, to, word(argument)));
        self.masm.call_leaf(self.stub(Stub::GrowElements));
        self.branch(W32, Eq, T4, 0, in_full);
        self.store(W64, word(Assist::REQUEST), TRUE);
        restore(self);
        self.ret();
        self.bind(in_full);
        restore(self);
        self.jump_to(Stub::Assist);
    }

    pub(super) fn set_keyed(&mut self) {
        let (operation, [named, retry, write, hole, beyond, exotic]) = (self.operation, self.labels());
        self.load_index(named);
        self.unbox(T3, T0, tag::OBJECT, operation);
        self.mov(W32, T0, T3);
        self.bind(retry);
        let element = self.element(T4, T0, T1, beyond);
        self.branch(W64, Eq, element, HOLE, hole);
        self.branch_flags(Ne, T0, Object::FROZEN, operation);
        self.bind(write);
        self.finish_element_store(element);

        self.bind(hole);
        self.require_plain_holes(T0, Object::ADDING_IS_UNUSUAL, T6, operation);
        self.branch_kind(Ne, T0, Kind::Array, write);
        self.branch(W32, Below, T1, length_of(T0), write);
        self.lea(W32, T6, Mem::at(T1, 1));
        self.store(W64, length_of(T0), T6);
        self.jump(write);

        self.bind(named);
        self.load_key(T1, operation);
        self.jump_to(Stub::SetMegamorphic);

        self.bind(beyond);
        self.branch_flags(Ne, T0, Object::ADDING_IS_UNUSUAL, exotic);
        self.masm.call_leaf(self.stub(Stub::GrowElements));
        self.branch(W32, Ne, T4, 0, retry);
        self.jump(operation);

        self.bind(exotic);
        self.by_typed_array_kind(T1, operation, |generator, element, kind| {
            generator.store_typed(element, T5, kind, T6, operation)
        });
    }

    pub(super) fn define_keyed(&mut self) {
        let operation = self.operation;
        self.load_key(T1, operation);
        self.add(W32, T3, ic::DEFINING as i32);
        self.jump_to(Stub::SetMegamorphic);
    }

    pub(super) fn has_key(&mut self) {
        let (operation, [named, present]) = (self.operation, self.labels());
        self.unbox(T5, T1, tag::OBJECT, operation);
        self.unbox(T1, T0, tag::INT, named);
        let element = self.element(T4, T5, T1, operation);
        self.branch(W64, Eq, element, HOLE, operation);
        self.bind_return(present, TRUE);

        self.bind(named);
        self.load_key(T0, operation);
        self.mov(W32, T4, at(T5, field!(Object.shape)));
        self.probe(Cache::Loads, operation);
        self.branch_test(W8, Eq, INFO, Entry::INHERITED as i32, present);
        self.require_valid_entry(operation);
        self.branch(W32, Ne, HOLDER, 0, present);
        self.return_constant(FALSE);
    }
}
