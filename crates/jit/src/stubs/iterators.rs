//! Stepping iterators: for loops, which need no result objects, and for calls of the built-in `next` methods.
//!
//! A built-in method is known by its thunk. The last step of its iterator, and anything unusual, is left to Rust.

use super::{Generator, Stub};
use crate::convention::*;
use crate::emit::Emit;
use glowplug_asm::Cond::{Above, AboveEq, Below, Eq, Ne};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Label, Mem, Reg, T0, T1, T2, T3, T4, T5, T6};
use glowplug_bytecode::Resumption;
use glowplug_vm::for_compilers::{
    ArgumentCount, Cell, Code, CoroutineState, IterationKind, Kind, Object, Realm, SavedRegisters, Service, TableStore,
    Thunk, Value, array_iterator_slot, coroutine_slot, entry, field, function_field, store_layout,
    string_iterator_slot, table, table_iterator_slot, tag,
};

/// The slots of `{ value, done }`.
const VALUE: u32 = 0;
const DONE: u32 = 1;

const BUILT_IN: [(Thunk, Kind); 4] = [
    (Thunk::ArrayIteratorNext, Kind::ArrayIterator),
    (Thunk::MapIteratorNext, Kind::MapIterator),
    (Thunk::SetIteratorNext, Kind::SetIterator),
    (Thunk::StringIteratorNext, Kind::StringIterator),
];

impl Generator<'_> {
    /// `dst` = a shape of the realm of the `Code` in `code`.
    fn load_realms_shape(&mut self, dst: Reg, code: Reg, shape: u32) {
        self.mov(W32, dst, at(code, field!(Code.realm)));
        self.mov(W32, dst, at(dst, shape));
    }

    /// `dst` = the offset of a new object with this many slots, which the caller fills. `T1` holds a `Code` of its realm.
    fn allocate_object(&mut self, dst: Reg, shape: u32, kind: Kind, slots: u32, fail: Label) {
        self.allocate(dst, Object::internal_position(slots), T6, fail);
        self.load_realms_shape(T6, T1, shape);
        self.store(W32, at(dst, field!(Object.shape)), T6);
        self.store(W32, kind_of(dst), kind as i32);
        self.store(W64, at(dst, field!(Object.slots)), 0);
    }

    /// Returns the next value of the iterator in `T0`, whose method's `Code` is in `T1`. It keeps `T2`, and fails before it has
    /// changed anything.
    fn step(&mut self, kind: Kind, fail: Label) {
        match kind {
            Kind::ArrayIterator => self.step_through_array(fail),
            Kind::StringIterator => self.step_through_string(fail),
            _ => self.step_through_table(kind, fail),
        }
    }

    /// Moves a word of the iterator in `T0` past the index.
    fn advance(&mut self, word: u32, index: Reg) {
        self.add(W32, index, 1);
        self.store(W64, internal(T0, word), index);
    }

    fn step_through_array(&mut self, fail: Label) {
        use array_iterator_slot::{INDEX, KIND, OBJECT};
        let (array, index, [typed]) = (T3, T5, self.labels());
        self.branch(W32, Ne, internal(T0, KIND), IterationKind::Values as i32, fail);
        self.load_payload(array, internal(T0, OBJECT), tag::OBJECT, fail);
        self.mov(W64, index, internal(T0, INDEX));
        self.branch(W64, Above, index, i32::MAX, fail);
        self.branch_kind(Ne, array, Kind::Array, typed);
        // All that lies past an array's length is holes.
        let element = self.element(T4, array, index, fail);
        self.mov(W64, T4, element);
        self.branch(W64, Eq, T4, HOLE, fail);
        self.advance(INDEX, index);
        self.mov(W64, T0, T4);
        self.ret();
        self.bind(typed);
        self.by_typed_array_kind(index, fail, |generator, element, kind| {
            generator.load_typed(T6, element, kind);
            generator.advance(INDEX, index);
            generator.mov(W64, T0, T6);
        });
    }

    fn step_through_string(&mut self, fail: Label) {
        use string_iterator_slot::{POSITION, STRING};
        let (text, unit, index) = (T3, T4, T5);
        self.mov(W32, text, internal(T0, STRING));
        self.mov(W32, index, internal(T0, POSITION));
        self.load_unit(unit, text, index, fail);
        self.box_character(unit, T6, fail);
        self.advance(POSITION, index);
        self.mov(W64, T0, unit);
        self.ret();
    }

    fn step_through_table(&mut self, kind: Kind, fail: Label) {
        use table_iterator_slot::{INDEX, KIND, STORE};
        let (store, index, entry, [not_keys, pair]) = (T3, T4, T5, self.labels());
        let key = at(entry, 0u32);
        let value = at(entry, table::ENTRY_VALUE);
        self.load_payload(store, internal(T0, STORE), tag::CELL, fail);
        self.branch(W32, Ne, at(store, field!(TableStore.successor)), 0, fail);
        self.mov(W32, index, internal(T0, INDEX));
        self.branch(W32, AboveEq, index, at(store, field!(TableStore.used)), fail);
        self.mov(W32, T6, at(store, field!(TableStore.capacity)));
        self.lea(W32, T6, Mem::indexed(store, T6, 4, TableStore::SIZE as i32));
        self.mov(W32, entry, index);
        self.mul(W32, entry, table::ENTRY_SIZE as i32);
        self.add(W32, entry, T6);
        self.branch(W64, Eq, key, HOLE, fail);
        let give = |generator: &mut Self, part: Mem| {
            generator.advance(INDEX, index);
            generator.mov(W64, T0, part);
            generator.ret();
        };
        self.branch(W32, Ne, internal(T0, KIND), IterationKind::Keys as i32, not_keys);
        give(self, key);
        self.bind(not_keys);
        self.branch(W32, Ne, internal(T0, KIND), IterationKind::Values as i32, pair);
        give(self, value);

        let (elements, array) = (store, entry);
        self.bind(pair);
        self.allocate_elements(elements, 2, T6, fail);
        self.add(W32, elements, store_layout::START as i32);
        for (position, part) in [(0u32, key), (8, if kind == Kind::MapIterator { value } else { key })] {
            self.mov(W64, T6, part);
            self.store(W64, at(elements, position), T6);
        }
        self.allocate_object(array, field!(Realm.array_shape), Kind::Array, 1, fail);
        self.store(W32, at(array, field!(Object.elements)), elements);
        self.store(W64, length_of(array), 2);
        self.advance(INDEX, index);
        self.mov(W32, T0, array);
        self.box_cell(T0, tag::OBJECT, T6);
        self.ret();
    }

    /// The thunk of one of the `BUILT_IN` methods.
    pub(super) fn built_in_next(&mut self, thunk: Thunk, native: Label) {
        let [step, failed] = self.labels();
        let Some(&(_, kind)) = BUILT_IN.iter().find(|&&(each, _)| each == thunk) else { return self.jump(native) };
        self.load_this(T0, kind, native);
        self.call_leaf(step);
        self.branch(W64, Eq, T0, HOLE, native);
        self.mov(W32, T2, 0);
        self.jump_to(Stub::ReturnIteratorResult);
        self.bind(step);
        self.step(kind, failed);
        self.bind_return(failed, HOLE);
    }

    /// Ends a thunk with `{ value, done }`: `T0` holds the value, and `T2` one or zero.
    pub(super) fn return_iterator_result(&mut self) {
        let [in_full] = self.labels();
        self.mov(W32, T1, slot_at(0));
        self.mov(W32, T1, at(T1, function_field::CODE));
        self.allocate_object(T3, field!(Realm.iterator_result_shape), Kind::Ordinary, 2, in_full);
        self.store(W64, internal(T3, VALUE), T0);
        const { assert!(TRUE == FALSE - 1) };
        self.mov(W64, T0, FALSE);
        self.sub(W64, T0, T2);
        self.store(W64, internal(T3, DONE), T0);
        self.mov(W32, T0, T3);
        self.box_cell(T0, tag::OBJECT, T1);
        self.ret();
        self.bind(in_full);
        self.mov(W64, T1, T0);
        self.leave_for(Service::NewIteratorResult);
    }

    fn require_suspended(&mut self, generator: Reg, fail: Label) {
        const { assert!(CoroutineState::Running as u8 == 0 && CoroutineState::AtYieldResult as u8 == 3) };
        self.mov(W32, T6, internal(generator, coroutine_slot::STATE));
        self.sub(W32, T6, 1);
        self.branch(W32, AboveEq, T6, CoroutineState::AtYieldResult as i32, fail);
    }

    /// Called in a new frame that has its links, to send `T5` to the suspended generator in `T0`. It gives what that yields or
    /// returns, or an exception, and its new state in `T1`.
    pub(super) fn run_generator(&mut self) {
        let (saved, [suspended]) = (T3, self.labels());
        self.enter_frame();
        self.push_pair(T0, T0);
        self.store(W32, internal(T0, coroutine_slot::STATE), CoroutineState::Running as i32);
        self.mov(W64, saved, internal(T0, coroutine_slot::REGISTERS));
        self.store(W64, slot_at(1), saved);
        self.mov(W32, saved, saved);
        self.mov(W64, T0, at(saved, SavedRegisters::position_of(0)));
        self.store(W64, slot_at(0), T0);
        self.store(W64, slot_at(2), T5);
        self.mov_imm64(T5, Value::int(Resumption::Next as i32).bits());
        self.store(W64, slot_at(3), T5);
        self.mov(W32, T0, T0);
        self.mov(W32, T2, ArgumentCount::RESUMING.0 as i32);
        let entry = self.load_entry();
        self.call_reg(entry);
        self.pop_pair(T4, T3);
        self.leave_frame();
        self.mov(W32, T1, internal(T3, coroutine_slot::STATE));
        self.branch(W32, Ne, T1, CoroutineState::Running as i32, suspended);
        self.mov(W32, T1, CoroutineState::Done as i32);
        self.store(W32, internal(T3, coroutine_slot::STATE), T1);
        self.store(W64, internal(T3, coroutine_slot::REGISTERS), UNDEFINED);
        self.bind(suspended);
        self.ret();
    }

    pub(super) fn generator_next(&mut self, native: Label) {
        /// Past the callee, `this`, an argument and the two links.
        const DISTANCE: i32 = 5;
        let (run, [sent, as_it_is]) = (self.stub(Stub::RunGenerator), self.labels());
        self.load_this(T0, Kind::Generator, native);
        self.require_suspended(T0, native);
        self.mov(W64, T5, UNDEFINED);
        self.branch(W32, Eq, T2, 0, sent);
        self.mov(W64, T5, slot_at(2));
        self.bind(sent);
        self.enter_frame();
        self.add(W64, FRAME, 8 * DISTANCE);
        self.store(W64, slot_at(-2), 0);
        self.store_imm64(slot_at(-1), Value::tagged(2 * DISTANCE as u32, 0).bits());
        self.masm.call(run);
        self.sub(W64, FRAME, 8 * DISTANCE);
        self.leave_frame();
        self.branch(W64, Eq, T0, EXCEPTION, as_it_is);
        self.branch(W32, Eq, T1, CoroutineState::AtYieldResult as i32, as_it_is);
        self.set_if(W32, Eq, T2, T1, CoroutineState::Done as i32);
        self.jump_to(Stub::ReturnIteratorResult);
        self.bind(as_it_is);
        self.ret();
    }

    /// Takes the iterator and its method, and gives the hole when the iteration is done.
    pub(super) fn iterator_next(&mut self) {
        let (operation, run, [compiled, not_generator, unpack, done]) =
            (self.operation, self.stub(Stub::RunGenerator), self.labels());
        let (method, method_entry) = (T4, T3);
        self.unbox(method, T1, tag::OBJECT, operation);
        self.branch_kind(Ne, method, Kind::Function, operation);
        self.mov(W32, T1, at(method, function_field::CODE));
        self.mov(W32, method_entry, at(T1, field!(Code.entry)));
        self.branch(W32, Ne, method_entry, entry::of_thunk(Thunk::GeneratorNext) as i32, not_generator);
        self.mov(W32, T0, T0);
        self.branch_kind(Ne, T0, Kind::Generator, operation);
        self.require_suspended(T0, operation);
        self.open_frame_above(false);
        self.mov(W64, T5, UNDEFINED);
        self.masm.call(run);
        self.close_frame_above();
        self.branch(W32, Eq, T1, CoroutineState::Done as i32, done);
        self.branch(W32, Ne, T1, CoroutineState::AtYield as i32, unpack);
        self.ret();

        self.bind(not_generator);
        self.branch(W32, AboveEq, method_entry, entry::FIRST_COMPILED as i32, compiled);
        self.branch(W32, Below, method_entry, entry::NATIVE as i32, compiled);
        self.mov(W32, T0, T0);
        for (thunk, kind) in BUILT_IN {
            let [other] = self.labels();
            self.branch(W32, Ne, method_entry, entry::of_thunk(thunk) as i32, other);
            self.branch_kind(Ne, T0, kind, operation);
            self.step(kind, operation);
            self.bind(other);
        }
        self.jump(operation);

        self.bind(compiled);
        self.call_indirectly(None);
        self.bind(unpack);
        self.unpack_iterator_result(done);
        self.bind_return(done, HOLE);
    }

    fn unpack_iterator_result(&mut self, done: Label) {
        let (result, thrown, [in_full]) = (T3, self.stub(Stub::Thrown), self.labels());
        self.unbox(result, T0, tag::OBJECT, in_full);
        self.mov(W32, T1, slot_at(0));
        self.mov(W32, T1, at(T1, function_field::CODE));
        self.load_realms_shape(T1, T1, field!(Realm.iterator_result_shape));
        self.branch(W32, Ne, T1, at(result, field!(Object.shape)), in_full);
        self.branch(W64, Eq, internal(result, DONE), TRUE, done);
        self.branch(W64, Ne, internal(result, DONE), FALSE, in_full);
        self.mov(W64, T0, internal(result, VALUE));
        self.ret();
        self.bind(in_full);
        self.enter_frame();
        self.push_pair(T2, T2);
        self.mov(W64, T1, T0);
        self.pass_frame();
        self.call_mem(service(Service::UnpackIteratorResult));
        self.pop_pair(T1, T2);
        self.leave_frame();
        self.branch(W64, Eq, T0, EXCEPTION, thrown);
        self.ret();
    }
}
