//! Stubs for calls between JavaScript and WebAssembly that pass numbers and `externref`s, which are nearly all.
//!
//! They enter Rust only for a value that needs converting, for the array of several results, or when the room at hand for
//! `BigInt`s has run out.

use super::ROW_RECORD;
use super::boxing::Heap;
use super::stubs::{Writer, activation, at};
use crate::layout::{Place, Request, Service, offset};
use crate::module::{Signature, Type};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{
    ARG, Cond, FLOAT_ARG, Label, Mem, RESULT, Reg, S0, S1, S2, S3, S4, SP, T0, T1, T2, T3, T5, T6, TAIL_ARG,
    TAIL_RESULT,
};
use glowplug_vm::for_builtins::{Code, Value};
use glowplug_vm::for_foreign::{call_native, entry, field, function_field, invoke, tag, vm_field};

/// A script's frame has the callee and `this` first. Two words below it lead back to its caller.
const FIRST_ARGUMENT: usize = 2;
const LINK_SIZE: usize = 2;
/// An import's stub does not check the value stack, so its frame must be small.
const MOST_PARAMETERS: usize = 24;

pub(super) fn suits(signature: &Signature) -> bool {
    signature.parameters.len() <= MOST_PARAMETERS
        && signature.types().all(|type_| !matches!(type_, Type::V128 | Type::FuncRef | Type::ExnRef))
}

fn is_float(type_: Type) -> bool {
    matches!(type_, Type::F32 | Type::F64)
}

fn is_transferred(place: Place) -> bool {
    matches!(place, Place::Transferred(_))
}

impl Writer<'_> {
    fn load_heap(&mut self, heap: Heap, activation: Reg) {
        self.masm.mov(W64, heap.vm, at(activation, activation::VM));
        self.masm.mov(W64, heap.base, Mem::at(heap.vm, vm_field::HEAP_BASE as i32));
    }

    fn transferred(&mut self, word: usize, scratch: Reg) -> Mem {
        self.load_address(scratch, self.transfer.address(0));
        at(scratch, word)
    }

    /// Puts the value in `T0`, which has been checked, in its place. A float on its way to the transfer area passes through the
    /// first register for floats.
    fn unbox(&mut self, (type_, place): (Type, Place), integers: &[Reg], heap: Heap) {
        if type_ == Type::I64 {
            self.unbox_bigint(heap);
        }
        match place {
            Place::Integer(index) => self.masm.mov(W64, integers[index], T0),
            Place::Float(index) => self.unbox_float(type_, FLOAT_ARG[index]),
            Place::Transferred(word) => {
                if is_float(type_) {
                    self.unbox_float(type_, FLOAT_ARG[0]);
                    self.masm.f64_to_bits(T0, FLOAT_ARG[0]);
                }
                let place = self.transferred(word, heap.scratch);
                self.masm.store(W64, place, T0);
            }
        }
    }

    /// Leaves a value of JavaScript in `T0`. Unless it is in the registers for floats, the value's bits are in `bits`.
    fn box_value(&mut self, (type_, place): (Type, Place), bits: Reg, heap: Heap, is_full: Label) {
        match (type_, place) {
            (_, Place::Float(index)) => self.box_float(type_, FLOAT_ARG[index]),
            (Type::F32 | Type::F64, _) => {
                self.masm.bits_to_f64(FLOAT_ARG[0], bits);
                self.box_float(type_, FLOAT_ARG[0]);
            }
            (Type::I32, _) => {
                self.masm.mov(W32, T0, bits);
                self.masm.set_high_half(T0, tag::INT);
            }
            (Type::I64, _) => self.box_bigint(heap, bits, is_full),
            _ => self.masm.mov(W64, T0, bits),
        }
    }

    /// The code for a row of the entry cache. `id` is the signature's.
    pub(super) fn direct_entry(&mut self, Signature { parameters, results }: &Signature, id: u32) {
        let (frame, record, needs_rust) = (S1, S2, self.masm.label());
        self.masm.branch(W32, Cond::Below, ARG[2], parameters.len() as i32, needs_rust);
        for (index, &type_) in parameters.iter().enumerate() {
            self.masm.mov(W64, T5, at(ARG[1], FIRST_ARGUMENT + index));
            self.check(type_, T5, needs_rust);
        }
        self.open_activation();
        self.masm.mov(W64, frame, ARG[1]);
        self.masm.mov(W64, record, Mem::at(ARG[3], ROW_RECORD));
        let heap = Heap { vm: S4, base: S3, scratch: S4 };
        if parameters.contains(&Type::I64) {
            self.load_heap(heap, SP);
        }
        let mut arguments = Vec::from_iter(Place::of_arguments(parameters).enumerate());
        arguments.sort_by_key(|&(_, (_, place))| !is_transferred(place));
        for (index, argument) in arguments {
            self.masm.mov(W64, T0, at(frame, FIRST_ARGUMENT + index));
            self.unbox(argument, &TAIL_ARG, heap);
        }
        self.call_record(record);
        self.return_to_script(results, id);
        self.masm.bind(needs_rust);
        self.load_address(T5, call_native as *const () as usize);
        self.masm.jump_reg(T5);
    }

    fn return_to_script(&mut self, results: &[Type], id: u32) {
        let (bits, heap, needs_rust) = (S1, Heap { vm: S2, base: S3, scratch: S4 }, self.masm.label());
        let may_need_rust = matches!(results, [Type::I64] | [_, _, ..]);
        self.masm.mov(W64, bits, TAIL_RESULT);
        if results.len() <= 1 {
            if may_need_rust {
                self.load_heap(heap, SP);
            }
            match Place::of_results(results).next() {
                Some(result) => self.box_value(result, bits, heap, needs_rust),
                None => self.masm.mov_imm64(RESULT, Value::UNDEFINED.bits()),
            }
            self.close_activation();
        }
        self.masm.bind(needs_rust);
        if may_need_rust {
            self.store_results(bits, heap.scratch);
            self.call_gate(Request(Service::GatherResults, 0, id));
            self.masm.mov(W64, RESULT, TAIL_RESULT);
            self.close_activation();
        }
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

    /// If it jumps, the arguments are as they came.
    fn box_arguments(&mut self, parameters: &[Type], frame: Reg, heap: Heap, is_full: Label) {
        // Only `BigInt`s can fail, so they are first. Floats in the transfer area need a register, so they are last.
        let mut arguments = Vec::from_iter(Place::of_arguments(parameters).enumerate());
        arguments.sort_by_key(|&(_, (type_, place))| (type_ != Type::I64, is_transferred(place)));
        for (index, (type_, place)) in arguments {
            let bits = if let Place::Integer(index) = place { TAIL_ARG[index] } else { TAIL_ARG[0] };
            if let Place::Transferred(word) = place {
                let place = self.transferred(word, bits);
                self.masm.mov(W64, bits, place);
            }
            self.box_value((type_, place), bits, heap, is_full);
            self.masm.store(W64, at(frame, FIRST_ARGUMENT + index), T0);
        }
    }

    fn leave_import(&mut self) {
        self.masm.pop_pair(S2, S3);
        self.masm.pop_pair(S0, S1);
        self.masm.leave_frame();
    }

    /// It goes on to the code after it, with all as it was, if Rust must make the call.
    pub(super) fn direct_import(&mut self, Signature { parameters, results }: &Signature, id: u32) {
        let (activation, frame, heap, way_in) = (S0, S1, S2, S3);
        let [is_compiled, needs_rust] = [(); 2].map(|()| self.masm.label());
        self.masm.enter_frame();
        self.masm.push_pair(activation, frame);
        self.masm.push_pair(heap, way_in);
        self.note_exit(activation);
        self.masm.store(W64, at(activation, activation::IMPORT), id as i32);
        self.open_script_frame(activation, frame);
        self.masm.store(W64, at(frame, 0), TAIL_ARG[0]);
        self.masm.store_imm64(at(frame, 1), Value::UNDEFINED.bits());
        // The activation can be found again, so its register serves as scratch meanwhile.
        let for_bigints = Heap { vm: way_in, base: heap, scratch: activation };
        let has_bigints = parameters.contains(&Type::I64);
        if has_bigints {
            self.load_heap(for_bigints, activation);
        }
        self.box_arguments(parameters, frame, for_bigints, needs_rust);
        if has_bigints {
            self.note_exit(activation);
        }
        self.masm.mov(W32, T6, at(frame, 0));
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
        if **results == [Type::I64] {
            self.masm.mov(W64, T3, heap);
        }
        self.leave_import();
        self.return_from_script(results, id, Heap { vm: T1, base: T3, scratch: T2 });
        self.masm.bind(needs_rust);
        self.masm.mov(W64, TAIL_ARG[0], at(frame, 0));
        self.leave_import();
    }

    /// With what the script has returned in `RESULT`.
    fn return_from_script(&mut self, results: &[Type], id: u32, heap: Heap) {
        let [thrown, needs_converting] = [(); 2].map(|()| self.masm.label());
        self.masm.branch_imm64(Cond::Eq, RESULT, Value::EXCEPTION.bits(), thrown);
        match Vec::from_iter(Place::of_results(results))[..] {
            [] => self.masm.ret(),
            [result @ (type_, _)] => {
                self.check(type_, RESULT, needs_converting);
                self.unbox(result, &[TAIL_RESULT], heap);
                self.masm.ret();
                self.masm.bind(needs_converting);
                self.masm.mov(W64, TAIL_ARG[2], RESULT);
                self.jump_to_gate(Request(Service::Convert, type_ as u32, 0));
            }
            _ => {
                self.masm.enter_frame();
                self.masm.mov(W64, TAIL_ARG[2], RESULT);
                self.call_gate(Request(Service::SpreadResults, 0, id));
                self.return_transferred();
            }
        }
        self.masm.bind(thrown);
        self.jump_to_gate(Service::Unwind);
    }
}
