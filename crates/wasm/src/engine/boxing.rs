//! Machine code that converts one value between JavaScript and WebAssembly, for the stubs in `direct.rs`.

use super::stubs::Writer;
use crate::module::Type;
use glowplug_asm::Width::{W8, W32, W64};
use glowplug_asm::{Cond, FReg, Label, Mem, Reg, T0, UNORDERED};
use glowplug_vm::for_builtins::{BigInt, Kind, Value};
use glowplug_vm::for_foreign::{FLAGS, HEADER_SIZE, Run, class_of, class_size, field, header, tag, vm_field};

/// The registers that code for `BigInt`s uses.
#[derive(Clone, Copy)]
pub(super) struct Heap {
    pub(super) vm: Reg,
    pub(super) base: Reg,
    pub(super) scratch: Reg,
}

impl Heap {
    fn at(self, cell: Reg, position: u32) -> Mem {
        Mem::indexed(self.base, cell, 1, position as i32)
    }
}

impl Writer<'_> {
    /// Jumps unless the value is of the type already.
    pub(super) fn check(&mut self, type_: Type, value: Reg, otherwise: Label) {
        match type_ {
            Type::I32 => self.masm.branch_high_half(Cond::Ne, value, tag::INT, otherwise),
            Type::I64 => self.masm.branch_high_half(Cond::Ne, value, tag::BIGINT, otherwise),
            Type::F32 | Type::F64 => self.masm.branch_high_half(Cond::Above, value, tag::INT, otherwise),
            _ => {}
        }
    }

    /// For a number in `T0`, which this changes.
    pub(super) fn unbox_float(&mut self, type_: Type, float: FReg) {
        let [is_double, done] = [(); 2].map(|()| self.masm.label());
        self.masm.branch_high_half(Cond::Ne, T0, tag::INT, is_double);
        self.masm.int32_to_f64(float, T0);
        self.masm.jump(done);
        self.masm.bind(is_double);
        self.masm.bits_to_f64(float, T0);
        self.masm.bind(done);
        if type_ == Type::F32 {
            self.masm.f64_to_single_bits(T0, float);
            self.masm.bits_to_f64(float, T0);
        }
    }

    /// Replaces the `BigInt` in `T0` with its lowest 64 bits.
    pub(super) fn unbox_bigint(&mut self, heap: Heap) {
        let (cell, done) = (heap.scratch, self.masm.label());
        self.masm.mov(W32, cell, T0);
        self.masm.mov(W32, T0, heap.at(cell, field!(BigInt.limb_count)));
        self.masm.branch(W32, Cond::Eq, T0, 0, done);
        self.masm.mov(W64, T0, heap.at(cell, HEADER_SIZE));
        self.masm.branch_test(W8, Cond::Eq, heap.at(cell, FLAGS.into()), i32::from(BigInt::NEGATIVE), done);
        self.masm.neg(W64, T0);
        self.masm.bind(done);
    }

    /// Leaves a value of JavaScript in `T0`. It may change the float.
    pub(super) fn box_float(&mut self, type_: Type, float: FReg) {
        if type_ == Type::F32 {
            self.masm.f64_to_bits(T0, float);
            self.masm.single_bits_to_f64(float, T0);
        }
        let [inexact, done] = [(); 2].map(|()| self.masm.label());
        self.masm.f64_to_int32_exact(T0, float, inexact);
        self.masm.set_high_half(T0, tag::INT);
        self.masm.jump(done);
        self.masm.bind(inexact);
        // The bits of some NaNs are those of other values.
        self.masm.mov_imm64(T0, Value::NAN.bits());
        self.masm.branch_f64(UNORDERED, float, float, done);
        self.masm.f64_to_bits(T0, float);
        self.masm.bind(done);
    }

    /// Leaves the offset of a new `BigInt` in `T0`, with its header written.
    fn allocate_bigint(&mut self, heap: Heap, limb_count: u32, is_full: Label) {
        let class = class_of(HEADER_SIZE + limb_count * size_of::<u64>() as u32);
        let run = Mem::at(heap.vm, (vm_field::RUNS + class * size_of::<Run>()) as i32);
        self.masm.mov(W32, T0, run);
        self.masm.lea(W32, heap.scratch, Mem::at(T0, class_size(class) as i32));
        self.masm.branch(W32, Cond::Above, heap.scratch, run.plus(Run::LIMIT), is_full);
        self.masm.store(W32, run, heap.scratch);
        self.masm.mov_imm64(heap.scratch, header(limb_count, Kind::BigInt, 0));
        self.masm.store(W64, heap.at(T0, 0), heap.scratch);
    }

    /// Leaves a `BigInt` in `T0`, or jumps if only Rust can find room for one. `integer` is not `T0`, and is kept.
    pub(super) fn box_bigint(&mut self, heap: Heap, integer: Reg, is_full: Label) {
        let [is_zero, has_magnitude, done] = [(); 3].map(|()| self.masm.label());
        self.masm.branch(W64, Cond::Eq, integer, 0, is_zero);
        self.allocate_bigint(heap, 1, is_full);
        self.masm.mov(W64, heap.scratch, integer);
        self.masm.branch(W64, Cond::Gt, integer, 0, has_magnitude);
        self.masm.neg(W64, heap.scratch);
        self.masm.store(W8, heap.at(T0, FLAGS.into()), i32::from(BigInt::NEGATIVE));
        self.masm.bind(has_magnitude);
        self.masm.store(W64, heap.at(T0, HEADER_SIZE), heap.scratch);
        self.masm.jump(done);
        self.masm.bind(is_zero);
        self.allocate_bigint(heap, 0, is_full);
        self.masm.bind(done);
        self.masm.set_high_half(T0, tag::BIGINT);
    }
}
