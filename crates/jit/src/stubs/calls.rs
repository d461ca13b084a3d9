//! Going between Rust and compiled code, and from one function to another.

use super::{Generator, Stub};
use crate::convention::*;
use crate::emit::Emit;
use glowplug_asm::Cond::{Above, Eq, Le, Ne};
use glowplug_asm::Width::{W8, W16, W32, W64};
use glowplug_asm::{ARG, FLOATS, FP, Mem, Reg, S0, S1, S2, S3, S4, SP, T0, T1, T2, T3, T4, T5, T6, TEMPORARIES};
use glowplug_bytecode::{Opcode, op};
use glowplug_vm::for_compilers::{
    Accessor, ArgumentCount, Assist, Code, Kind, Object, Service, Value, Values, field, function_field, store_layout,
    tag, vm_field,
};
use std::mem::offset_of;

const SAVED: [(Reg, Reg); 3] = [(S0, S1), (S2, S3), (S4, S4)];

impl Generator<'_> {
    /// `entry` is the argument that holds the offset. `T5` gets its address.
    fn open_gateway(&mut self, entry: Reg) {
        self.enter_frame();
        SAVED.into_iter().for_each(|(first, second)| self.push_pair(first, second));
        self.mov(W64, VM, ARG[0]);
        self.lea(W64, FRAME, Mem::at(ARG[1], FRAME_BIAS));
        self.mov(W64, HEAP, in_vm(vm_field::HEAP_BASE));
        self.mov_imm64(INT_TAG, Value::int(0).bits());
        self.masm.lea_label(CODE, self.start);
        self.mov(W32, T5, entry);
        self.add(W64, T5, CODE);
    }

    fn close_gateway(&mut self) {
        SAVED.into_iter().rev().for_each(|(first, second)| self.pop_pair(first, second));
        self.leave_frame();
        self.ret();
    }

    pub(super) fn gateway_call(&mut self) {
        self.open_gateway(ARG[3]);
        self.mov(W32, T2, ARG[2]);
        self.mov(W32, T0, slot_at(0));
        self.mov(W32, T1, at(T0, function_field::CODE));
        self.call_reg(T5);
        self.close_gateway();
    }

    pub(super) fn gateway_resume(&mut self) {
        let [prologue] = self.labels();
        self.open_gateway(ARG[2]);
        self.masm.call(prologue);
        self.close_gateway();
        self.bind(prologue);
        self.enter_frame();
        self.jump_reg(T5);
    }

    /// The service of the instruction at `T2`.
    fn operation_service(&mut self) -> Mem {
        self.mov(W8, T6, at(T2, 0u32));
        Mem::indexed(VM, T6, 8, (vm_field::SERVICES + 8 * Service::Operation(Opcode::ALL[0]).index()) as i32)
    }

    pub(super) fn operation(&mut self) {
        let [thrown] = self.labels();
        self.enter_frame();
        let operation = self.operation_service();
        self.pass_frame();
        self.call_mem(operation);
        self.leave_frame();
        self.branch(W64, Eq, T0, EXCEPTION, thrown);
        self.ret();
        self.bind(thrown);
        self.mov(W32, T2, in_vm(vm_field::PC));
        self.jump_to(Stub::Thrown);
    }

    pub(super) fn thrown(&mut self) {
        let [handled, in_optimized] = self.labels();
        self.enter_frame();
        self.lea(W64, T0, Mem::at(FP, 16));
        self.branch(W64, Ne, T0, Mem::at(FP, 0), in_optimized);
        self.pass_frame();
        self.call_mem(service(Service::HasHandler));
        self.leave_frame();
        self.branch(W64, Eq, T0, TRUE, handled);
        self.bind(in_optimized);
        self.leave_frame();
        self.bind(handled);
        self.return_exception();
    }

    pub(super) fn hand_over(&mut self) {
        self.leave_frame();
        self.leave_for(Service::TakeOver);
    }

    pub(super) fn enter(&mut self) {
        let [entered] = self.labels();
        self.enter_frame();
        self.pass_frame();
        self.call_mem(service(Service::Enter));
        self.leave_frame();
        self.branch(W64, Ne, T0, EXCEPTION, entered);
        self.leave_frame();
        self.bind(entered);
        self.ret();
    }

    pub(super) fn new_this(&mut self) {
        let [fail] = self.labels();
        self.mov(W32, T3, slot_at(1));
        self.mov(W32, T4, at(T3, function_field::INSTANCE_SHAPE));
        self.branch(W32, Eq, T4, 0, fail);
        self.mov(W16, T5, at(T3, function_field::INSTANCE_CLASS));
        self.mov(W16, T1, at(T3, function_field::INSTANCE_SIZE));
        let run = Mem::indexed(VM, T5, size_of::<glowplug_heap::Run>() as u8, vm_field::RUNS as i32);
        self.mov(W32, T0, run);
        self.add(W32, T1, T0);
        self.branch(W32, Above, T1, run.plus(glowplug_heap::Run::LIMIT), fail);
        self.store(W32, run, T1);
        self.store(W32, at(T0, field!(Object.shape)), T4);
        self.store(W32, kind_of(T0), Kind::Ordinary as i32);
        self.store(W64, at(T0, field!(Object.slots)), 0);
        self.box_cell(T0, tag::OBJECT, T1);
        self.ret();
        self.bind_return(fail, 0);
    }

    pub(super) fn copy_arguments(&mut self) {
        // Up to this many, the size classes are a word apart.
        const MOST: u32 = 8;
        const { assert!(glowplug_heap::class_size(MOST as usize) as u64 == store_layout::size(MOST)) };
        let (next_argument, store, count, end, scratch) = (T3, T4, T5, T1, T0);
        let [none, copy, fail] = self.labels();
        self.mov(W32, count, T2);
        self.and(W32, count, !ArgumentCount::CONSTRUCTING as i32);
        self.sub(W32, count, next_argument);
        self.branch(W32, Le, count, 0, none);
        self.branch(W32, Above, count, MOST as i32, fail);
        let run = Mem::indexed(VM, count, size_of::<glowplug_heap::Run>() as u8, vm_field::RUNS as i32);
        self.mov(W32, store, run);
        self.lea(W32, end, Mem::indexed(store, count, 8, store_layout::START as i32));
        self.branch(W32, Above, end, run.plus(glowplug_heap::Run::LIMIT), fail);
        self.store(W32, run, end);
        self.lea(W32, scratch, Mem::at(count, store_layout::EXTRA_VALUES as i32));
        self.store(W32, at(store, field!(Values.count)), scratch);
        self.store(W32, kind_of(store), store_layout::KIND as i32);
        self.store(W32, at(store, store_layout::from_start(store_layout::DISTANCE)), store_layout::START as i32);
        self.store(W32, at(store, store_layout::from_start(store_layout::CAPACITY)), count);
        self.add(W32, store, store_layout::START as i32);
        let next_element = scratch;
        self.mov(W32, next_element, store);
        self.bind(copy);
        self.mov(W64, T6, indexed_slot(next_argument, 2));
        self.store(W64, at(next_element, 0u32), T6);
        self.add(W32, next_argument, 1);
        self.add(W32, next_element, 8);
        self.branch(W32, Ne, next_element, end, copy);
        self.ret();
        self.bind(none);
        self.mov(W32, T4, 0);
        self.mov(W32, T5, 0);
        self.ret();
        self.bind(fail);
        self.mov(W32, T5, -1);
        self.ret();
    }

    fn dispatch(&mut self, flag: u16) {
        let refuse = self.stub(Stub::RefuseCallee);
        self.load_payload(T0, slot_at(0), tag::OBJECT, refuse);
        self.branch_flags(Eq, T0, flag, refuse);
        self.jump_to_callee();
    }

    /// `T0` holds the callee.
    pub(super) fn jump_to_callee(&mut self) {
        let entry = self.load_entry();
        self.jump_reg(entry);
    }

    pub(super) fn call(&mut self) {
        self.dispatch(Object::CALLABLE);
    }

    pub(super) fn construct(&mut self) {
        self.dispatch(Object::CONSTRUCTOR);
    }

    pub(super) fn refuse_callee(&mut self) {
        self.mov(W32, T2, slot_at(-1));
        self.mov(W16, T5, at(T2, 1 + offset_of!(op::Call, window) as u32));
        self.shl(W32, T5, 3);
        let operation = self.operation_service();
        self.pass_frame();
        self.sub(W64, ARG[1], T5);
        self.jump_mem(operation);
    }

    /// Moves `FRAME` above the running function's registers, for an indirect call on behalf of the instruction. It changes `T3`.
    pub(super) fn open_frame_above(&mut self, constructs: bool) {
        self.enter_frame();
        self.push_pair(FRAME, T2);
        self.mov(W32, T3, slot_at(0));
        self.mov(W32, T3, at(T3, function_field::CODE));
        self.mov(W16, T3, at(T3, field!(Code.register_count)));
        self.add(W32, T3, 2);
        self.lea(W64, FRAME, Mem::indexed(FRAME, T3, 8, 0));
        self.lea(W32, T3, Mem::indexed(T3, T3, 1, constructs.into()));
        self.shl(W64, T3, 32);
        self.store(W64, slot_at(-2), T2);
        self.store(W64, slot_at(-1), T3);
    }

    /// Goes on with the call's result in `T0` and the instruction in `T2`, unless the call has thrown.
    pub(super) fn close_frame_above(&mut self) {
        let thrown = self.stub(Stub::Thrown);
        self.pop_pair(FRAME, T2);
        self.leave_frame();
        self.branch(W64, Eq, T0, EXCEPTION, thrown);
    }

    /// Calls the function whose offset is in `T4` on the receiver in `T0`, in a frame above the running function's.
    pub(super) fn call_indirectly(&mut self, argument: Option<Reg>) {
        self.open_frame_above(false);
        self.store(W64, slot_at(1), T0);
        if let Some(argument) = argument {
            self.store(W64, slot_at(2), argument);
        }
        self.mov(W32, T0, T4);
        self.box_cell(T4, tag::OBJECT, T6);
        self.store(W64, slot_at(0), T4);
        self.mov(W32, T2, i32::from(argument.is_some()));
        let entry = self.load_entry();
        self.call_reg(entry);
        self.close_frame_above();
    }

    fn call_accessor(&mut self, function: u32, argument: Option<Reg>) {
        let operation = self.operation;
        self.mov(W32, T4, at(T1, function));
        self.branch(W32, Eq, T4, 0, operation);
        self.call_indirectly(argument);
        self.ret();
    }

    pub(super) fn call_getter(&mut self) {
        self.call_accessor(field!(Accessor.getter), None);
    }

    pub(super) fn call_setter(&mut self) {
        self.call_accessor(field!(Accessor.setter), Some(T5));
    }

    /// Both barriers return `undefined`, so that a stub for a store can end by jumping to one.
    fn call_barrier(&mut self, barrier: Service) {
        self.enter_frame();
        self.mov(W32, ARG[1], T0);
        self.mov(W32, ARG[2], T1);
        self.mov(W64, ARG[0], VM);
        self.call_mem(service(barrier));
        self.leave_frame();
        self.return_constant(UNDEFINED);
    }

    pub(super) fn barrier(&mut self) {
        self.call_barrier(Service::Barrier);
    }

    pub(super) fn element_barrier(&mut self) {
        self.call_barrier(Service::ElementBarrier);
    }

    pub(super) fn record_call(&mut self) {
        self.enter_frame();
        self.push_pair(T0, T2);
        self.mov(W32, ARG[3], T6);
        self.mov(W32, T2, T5);
        self.pass_frame();
        self.call_mem(service(Service::RecordCall));
        self.pop_pair(T0, T2);
        self.leave_frame();
        self.ret();
    }

    pub(super) fn assist(&mut self) {
        let word = |index: usize| Mem::at(SP, 8 * index as i32);
        let floats = || FLOATS.into_iter().enumerate().map(|(index, float)| (word(TEMPORARIES.len() + index), float));
        self.enter_frame();
        self.sub(W64, SP, 8 * (TEMPORARIES.len() + FLOATS.len()).next_multiple_of(2) as i32);
        TEMPORARIES.into_iter().enumerate().for_each(|(index, register)| self.store(W64, word(index), register));
        floats().for_each(|(word, float)| self.store_f64(word, float));
        self.pass_frame();
        self.mov(W64, ARG[2], Mem::at(FP, 0));
        self.mov(W64, ARG[3], SP);
        self.call_mem(service(Service::Assist));
        self.mov(W64, T1, Mem::at(FP, 0));
        self.store(W64, Mem::at(T1, native_word(Assist::REQUEST)), T0);
        TEMPORARIES.into_iter().enumerate().for_each(|(index, register)| self.mov(W64, register, word(index)));
        floats().for_each(|(word, float)| self.load_f64(float, word));
        self.leave_frame();
        self.ret();
    }

    pub(super) fn create_closure(&mut self) {
        let operation = self.operation;
        self.branch_flags(Eq, T1, Code::MANY_CLOSURES, operation);
        self.allocate(T0, function_field::SIZE, T4, operation);
        self.mov(W32, T4, at(T1, field!(Code.closure_shape)));
        self.store(W32, at(T0, field!(Object.shape)), T4);
        self.mov(W16, T4, at(T1, field!(Code.closure_flags)));
        self.shl(W32, T4, 16);
        self.or(W32, T4, Kind::Function as i32);
        self.store(W32, kind_of(T0), T4);
        self.store(W64, at(T0, field!(Object.slots)), 0);
        self.store(W32, at(T0, function_field::CODE), T1);
        self.store(W32, at(T0, function_field::SCOPE), T3);
        self.store(W64, at(T0, function_field::INSTANCE_SHAPE), 0);
        self.box_cell(T0, tag::OBJECT, T1);
        self.ret();
    }
}
