//! Reading and writing the frame, with what is known of it since the last label.

use super::Compiler;
use crate::convention::*;
use crate::emit::Emit;
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{self as asm, Cond, Label, Src, T0, T1};
use glowplug_bytecode::Reg;
use glowplug_vm::for_compilers::{Value, tag};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fact {
    None,
    Int,
    Constant(i32),
    Double,
    Object,
}

pub(super) struct Facts {
    /// Each with the block in which it was learned.
    by_register: Vec<(u32, Fact)>,
    block: u32,
    /// It stays so for the rest of the function.
    pub(super) this_is_object: bool,
    /// The register whose value `T0` holds, until this instruction changes `T0`.
    in_t0: Option<Reg>,
    /// The same for the next instruction.
    left_in_t0: Option<Reg>,
}

impl Facts {
    pub(super) fn new(registers: u16) -> Facts {
        let by_register = vec![(0, Fact::None); registers.into()];
        Facts { by_register, block: 0, this_is_object: false, in_t0: None, left_in_t0: None }
    }

    pub(super) fn forget(&mut self) {
        self.block += 1;
        self.left_in_t0 = None;
    }

    pub(super) fn start_instruction(&mut self) {
        self.in_t0 = self.left_in_t0.take();
    }

    /// For an instruction that changes neither `T0` nor the frame, on any path.
    pub(super) fn keep_t0(&mut self) {
        self.left_in_t0 = self.in_t0;
    }

    pub(super) fn forget_t0(&mut self) {
        self.in_t0 = None;
    }

    pub(super) fn is_in_t0(&self, register: Reg) -> bool {
        self.in_t0 == Some(register)
    }

    pub(super) fn get(&self, register: Reg) -> Fact {
        match self.by_register[usize::from(register.0)] {
            _ if register == Reg::THIS && self.this_is_object => Fact::Object,
            (block, fact) if block == self.block => fact,
            _ => Fact::None,
        }
    }

    pub(super) fn set(&mut self, register: Reg, fact: Fact) {
        self.by_register[usize::from(register.0)] = (self.block, fact);
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Reg),
    Int(i32),
}

impl Compiler<'_> {
    pub(super) fn operand(&self, register: Reg) -> Operand {
        match self.facts.get(register) {
            Fact::Constant(value) => Operand::Int(value),
            _ => Operand::Register(register),
        }
    }

    /// Where the register's value can best be read.
    pub(super) fn source(&self, register: Reg) -> Src {
        if self.facts.is_in_t0(register) { T0.into() } else { slot(register).into() }
    }

    pub(super) fn load(&mut self, dst: asm::Reg, register: Reg) {
        self.masm.mov(W64, dst, self.source(register));
        if dst == T0 && !self.facts.is_in_t0(register) {
            self.facts.forget_t0();
        }
    }

    /// The low half, with no check.
    pub(super) fn load_payload(&mut self, dst: asm::Reg, register: Reg) {
        self.masm.mov(W32, dst, self.source(register));
        if dst == T0 {
            self.facts.forget_t0();
        }
    }

    pub(super) fn require_object(&mut self, register: Reg, fail: Label) {
        if self.facts.get(register) != Fact::Object {
            self.masm.branch_tag(Cond::Ne, slot(register), tag::OBJECT, fail);
        }
    }

    pub(super) fn load_object(&mut self, dst: asm::Reg, register: Reg, fail: Label) {
        self.require_object(register, fail);
        self.load_payload(dst, register);
    }

    pub(super) fn require_int(&mut self, operand: Operand, fail: Label) {
        if let Operand::Register(register) = operand
            && self.facts.get(register) != Fact::Int
        {
            self.masm.branch_tag(Cond::Ne, slot(register), tag::INT, fail);
        }
    }

    /// Where an int32 operand's low half can best be read.
    pub(super) fn int_source(&self, operand: Operand) -> Src {
        match operand {
            Operand::Register(register) => self.source(register),
            Operand::Int(value) => value.into(),
        }
    }

    /// Stores `T0`, and ends the instruction.
    pub(super) fn store(&mut self, dst: Reg, fact: Fact) {
        self.masm.store(W64, slot(dst), T0);
        self.facts.set(dst, fact);
        self.facts.left_in_t0 = Some(dst);
    }

    /// Ends an instruction that has written `dst` and left `T0` alone.
    fn wrote(&mut self, dst: Reg, fact: Fact) {
        self.facts.set(dst, fact);
        self.facts.in_t0.take_if(|held| *held == dst);
        self.facts.keep_t0();
    }

    pub(super) fn copy(&mut self, dst: Reg, src: Reg) {
        self.load(T0, src);
        self.store(dst, self.facts.get(src));
    }

    pub(super) fn store_constant(&mut self, dst: Reg, constant: i32) {
        self.masm.store(W64, slot(dst), constant);
        self.wrote(dst, Fact::None);
    }

    pub(super) fn store_number(&mut self, dst: Reg, value: Value, fact: Fact) {
        match value.as_int() {
            Some(0) => self.masm.store(W64, slot(dst), INT_TAG),
            Some(small @ 1..) => {
                self.masm.lea(W64, T1, asm::Mem::at(INT_TAG, small));
                self.masm.store(W64, slot(dst), T1);
            }
            _ => {
                self.masm.mov_imm64(T1, value.bits());
                self.masm.store(W64, slot(dst), T1);
            }
        }
        self.wrote(dst, fact);
    }

    /// The cell is one of the bytecode's constants.
    pub(super) fn store_cell(&mut self, dst: Reg, cell_tag: u32, cell: u32) {
        self.masm.mov_imm64_listed(T1, cell_tag, cell);
        self.masm.store(W64, slot(dst), T1);
        self.wrote(dst, Fact::None);
    }
}
