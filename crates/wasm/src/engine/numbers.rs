//! Stubs for calls between JavaScript and WebAssembly that never enter Rust. They serve the signatures whose values need no
//! allocation, which are most.

use super::ROW_RECORD;
use super::stubs::{Writer, activation, at};
use crate::layout::{Place, Request, Service, offset};
use crate::module::{Signature, Type};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{
    ARG, Cond, FLOAT_ARG, FReg, Label, Mem, RESULT, Reg, S0, S1, S2, S3, T0, T5, T6, TAIL_ARG, TAIL_RESULT, UNORDERED,
};
use glowplug_vm::for_builtins::{Code, Value};
use glowplug_vm::for_foreign::{call_native, entry, field, function_field, invoke, tag, vm_field};

/// A script's frame has the callee and `this` first. Two words below it lead back to its caller.
const FIRST_ARGUMENT: usize = 2;
const LINK_SIZE: usize = 2;

pub(super) fn suits(signature: &Signature) -> bool {
    signature.results.len() <= 1
        && signature.types().all(|type_| matches!(type_, Type::I32 | Type::F32 | Type::F64 | Type::ExternRef))
        && Place::of_arguments(&signature.parameters).all(|(_, place)| !matches!(place, Place::Transferred(_)))
}

impl Writer<'_> {
    /// Jumps unless the value is of the type already.
    fn check(&mut self, type_: Type, value: Reg, otherwise: Label) {
        match type_ {
            Type::I32 => self.masm.branch_high_half(Cond::Ne, value, tag::INT, otherwise),
            Type::F32 | Type::F64 => self.masm.branch_high_half(Cond::Above, value, tag::INT, otherwise),
            _ => {}
        }
    }

    /// For a value that has been checked. It changes the register that has it.
    fn unbox(&mut self, type_: Type, value: Reg, place: Place, integers: &[Reg]) {
        let float = match place {
            Place::Float(index) => FLOAT_ARG[index],
            _ => return self.masm.mov(W64, integers[place.word()], value),
        };
        let [is_double, done] = [(); 2].map(|()| self.masm.label());
        self.masm.branch_high_half(Cond::Ne, value, tag::INT, is_double);
        self.masm.int32_to_f64(float, value);
        self.masm.jump(done);
        self.masm.bind(is_double);
        self.masm.bits_to_f64(float, value);
        self.masm.bind(done);
        if type_ == Type::F32 {
            self.masm.f64_to_single_bits(value, float);
            self.masm.bits_to_f64(float, value);
        }
    }

    fn box_double(&mut self, value: Reg, float: FReg) {
        let [inexact, done] = [(); 2].map(|()| self.masm.label());
        self.masm.f64_to_int32_exact(value, float, inexact);
        self.masm.set_high_half(value, tag::INT);
        self.masm.jump(done);
        self.masm.bind(inexact);
        // The bits of some NaNs are those of other values.
        self.masm.mov_imm64(value, Value::NAN.bits());
        self.masm.branch_f64(UNORDERED, float, float, done);
        self.masm.f64_to_bits(value, float);
        self.masm.bind(done);
    }

    /// Leaves a value of JavaScript in `T0`.
    fn box_value(&mut self, type_: Type, place: Place, integers: &[Reg]) {
        match (type_, place) {
            (Type::F32, Place::Float(index)) => {
                self.masm.f64_to_bits(T0, FLOAT_ARG[index]);
                self.masm.single_bits_to_f64(FLOAT_ARG[index], T0);
                self.box_double(T0, FLOAT_ARG[index]);
            }
            (_, Place::Float(index)) => self.box_double(T0, FLOAT_ARG[index]),
            (Type::I32, _) => {
                self.masm.mov(W32, T0, integers[place.word()]);
                self.masm.set_high_half(T0, tag::INT);
            }
            _ => self.masm.mov(W64, T0, integers[place.word()]),
        }
    }

    /// The code for a row of the entry cache.
    pub(super) fn direct_entry(&mut self, Signature { parameters, results }: &Signature) {
        let (frame, record, needs_rust) = (S1, S2, self.masm.label());
        self.masm.branch(W32, Cond::Below, ARG[2], parameters.len() as i32, needs_rust);
        for (index, &type_) in parameters.iter().enumerate() {
            self.masm.mov(W64, T5, at(ARG[1], FIRST_ARGUMENT + index));
            self.check(type_, T5, needs_rust);
        }
        self.open_activation();
        self.masm.mov(W64, frame, ARG[1]);
        self.masm.mov(W64, record, Mem::at(ARG[3], ROW_RECORD));
        for (index, (type_, place)) in Place::of_arguments(parameters).enumerate() {
            self.masm.mov(W64, T0, at(frame, FIRST_ARGUMENT + index));
            self.unbox(type_, T0, place, &TAIL_ARG);
        }
        self.call_record(record);
        match Place::of_results(results).next() {
            Some((type_, place)) => self.box_value(type_, place, &[TAIL_RESULT]),
            None => self.masm.mov_imm64(RESULT, Value::UNDEFINED.bits()),
        }
        self.close_activation();
        self.masm.bind(needs_rust);
        self.load_address(T5, call_native as *const () as usize);
        self.masm.jump_reg(T5);
    }

    /// Starts a script's frame above the one that has called WebAssembly, as a call from Rust would.
    fn open_script_frame(&mut self, activation: Reg, frame: Reg) {
        self.masm.mov(W32, T0, at(activation, activation::COUNT));
        self.masm.add(W64, T0, (FIRST_ARGUMENT + LINK_SIZE) as i32);
        self.masm.mov(W64, frame, at(activation, activation::FRAME));
        self.masm.lea(W64, frame, Mem::indexed(frame, T0, offset(1) as u8, 0));
        self.masm.shl(W64, T0, u32::BITS as i32 + 1);
        self.masm.store(W64, Mem::at(frame, -offset(1)), T0);
        self.masm.store(W64, Mem::at(frame, -offset(2)), 0);
    }

    pub(super) fn direct_import(&mut self, Signature { parameters, results }: &Signature) {
        let (activation, frame, heap, way_in) = (S0, S1, S2, S3);
        let [is_compiled, thrown, needs_converting] = [(); 3].map(|()| self.masm.label());
        self.masm.enter_frame();
        self.masm.push_pair(activation, frame);
        self.masm.push_pair(heap, way_in);
        self.note_exit(activation);
        self.open_script_frame(activation, frame);
        self.masm.store(W64, at(frame, 0), TAIL_ARG[0]);
        self.masm.store_imm64(at(frame, 1), Value::UNDEFINED.bits());
        for (index, (type_, place)) in Place::of_arguments(parameters).enumerate() {
            self.box_value(type_, place, &TAIL_ARG);
            self.masm.store(W64, at(frame, FIRST_ARGUMENT + index), T0);
        }
        self.masm.mov(W32, T6, TAIL_ARG[0]);
        self.masm.mov(W64, ARG[0], at(activation, activation::VM));
        self.masm.mov(W64, ARG[1], frame);
        self.masm.mov(W32, ARG[2], parameters.len() as i32);
        self.masm.mov(W64, heap, Mem::at(ARG[0], vm_field::HEAP_BASE as i32));
        self.masm.mov(W32, T6, Mem::indexed(heap, T6, 1, function_field::CODE.into()));
        self.masm.mov(W32, ARG[3], Mem::indexed(heap, T6, 1, field!(Code.entry) as i32));
        self.masm.mov(W64, way_in, Mem::at(ARG[0], vm_field::GATEWAY_CALL as i32));
        self.masm.branch(W32, Cond::AboveEq, ARG[3], entry::FIRST_COMPILED as i32, is_compiled);
        self.load_address(way_in, invoke as *const () as usize);
        self.masm.bind(is_compiled);
        self.masm.call_reg(way_in);
        self.masm.pop_pair(heap, way_in);
        self.masm.pop_pair(activation, frame);
        self.masm.leave_frame();
        self.masm.branch_imm64(Cond::Eq, RESULT, Value::EXCEPTION.bits(), thrown);
        let result = Place::of_results(results).next();
        if let Some((type_, place)) = result {
            self.check(type_, RESULT, needs_converting);
            self.unbox(type_, RESULT, place, &[TAIL_RESULT]);
        }
        self.masm.ret();
        self.masm.bind(thrown);
        self.jump_to_gate(Service::Unwind);
        if let Some((type_, _)) = result {
            self.masm.bind(needs_converting);
            self.masm.mov(W64, TAIL_ARG[2], RESULT);
            self.jump_to_gate(Request(Service::Convert, type_ as u32, 0));
        }
    }
}
