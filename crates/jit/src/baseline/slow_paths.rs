//! Calling stubs, and the code that goes after a function's body.

use super::Compiler;
use crate::convention::*;
use crate::stubs::Stub;
use glowplug_asm::Cond::{Eq, Ne};
use glowplug_asm::Width::{W8, W64};
use glowplug_asm::{Label, T0, T1, T2, T5};
use glowplug_bytecode::{Hint, Reg};

pub(super) struct SlowPath<'a> {
    position: u32,
    entry: Label,
    work: Work<'a>,
}

enum Work<'a> {
    /// Goes to `taken` if the stub gives that boolean, and otherwise to `join`.
    Stub {
        stub: Stub,
        inputs: [Option<Reg>; 3],
        taken: Option<(bool, Label)>,
        join: Label,
    },
    Barrier {
        stub: Stub,
        join: Label,
    },
    Other(Box<dyn FnOnce(&mut Compiler<'a>) + 'a>),
}

impl<'a> Compiler<'a> {
    /// The `Catch` that takes a throw from this instruction.
    pub(super) fn handler(&mut self) -> Option<Label> {
        let target = self.code.bytecode(self.vm)?.handler_at(self.vm, self.position)?;
        Some(self.label_at(target))
    }

    /// Calls a stub that stands for this instruction, with the inputs in `T0`, `T1` and `T5`.
    pub(super) fn call_stub(&mut self, stub: Stub, inputs: &[Reg]) {
        // The first goes last, since `T0` may hold one of the others.
        inputs.iter().zip([T0, T1, T5]).rev().for_each(|(&input, register)| self.load(register, input));
        self.masm.mov_listed(T2, self.pc());
        self.masm.call_code(self.stubs.offset(stub));
        self.facts.forget_t0();
        if let Some(handler) = self.handler() {
            self.masm.branch(W64, Eq, T0, EXCEPTION, handler);
        }
    }

    fn add_slow_path(&mut self, work: Work<'a>) -> Label {
        let entry = self.masm.label();
        self.slow_paths.push(SlowPath { position: self.position, entry, work });
        entry
    }

    fn stub_path(&mut self, stub: Stub, inputs: &[Reg], taken: Option<(bool, Label)>) -> (Label, Label) {
        let (join, inputs) = (
            self.masm.label(),
            std::array::from_fn(|index| inputs.get(index).copied().filter(|_| stub != Stub::Operation)),
        );
        (self.add_slow_path(Work::Stub { stub, inputs, taken, join }), join)
    }

    /// A path that calls the stub, and the label that it comes back to, which the caller binds.
    pub(super) fn slow(&mut self, stub: Stub, inputs: &[Reg]) -> (Label, Label) {
        self.stub_path(stub, inputs, None)
    }

    /// `slow`, for a conditional jump.
    pub(super) fn slow_branch(&mut self, stub: Stub, inputs: &[Reg], expect: bool, taken: Label) -> (Label, Label) {
        self.stub_path(stub, inputs, Some((expect, taken)))
    }

    /// `emit` runs after the body, with no facts.
    pub(super) fn out_of_line(&mut self, emit: impl FnOnce(&mut Compiler<'a>) + 'a) -> Label {
        self.add_slow_path(Work::Other(Box::new(emit)))
    }

    /// Stubs record no hints. So while an instruction has none, and one could still be of use, its operation runs.
    pub(super) fn stub_or_learn(&self, stub: Stub, hint: Hint) -> Stub {
        if hint.0 == 0 && !self.request.is_last { Stub::Operation } else { stub }
    }

    /// Runs one of the two barriers on the owner in `T0`. It comes last in an instruction, and binds `join`.
    pub(super) fn barrier(&mut self, stub: Stub, join: Label) {
        let slow = self.add_slow_path(Work::Barrier { stub, join });
        self.masm.branch(W8, Ne, state_of(T0), 0, slow);
        self.masm.bind(join);
    }

    pub(super) fn emit_slow_paths(&mut self) {
        while !self.slow_paths.is_empty() {
            for SlowPath { position, entry, work } in std::mem::take(&mut self.slow_paths) {
                self.position = position;
                self.facts.forget();
                self.facts.forget_t0();
                self.masm.bind(entry);
                self.emit_work(work);
            }
        }
    }

    fn emit_work(&mut self, work: Work<'a>) {
        match work {
            Work::Stub { stub, inputs, taken, join } => {
                let count = inputs.iter().flatten().count();
                self.call_stub(stub, &inputs.map(Option::unwrap_or_default)[..count]);
                if let Some((expect, taken)) = taken {
                    self.masm.branch(W64, Eq, T0, boolean(expect), taken);
                }
                self.masm.jump(join);
            }
            Work::Barrier { stub, join } => {
                self.masm.call_code(self.stubs.offset(stub));
                self.masm.jump(join);
            }
            Work::Other(emit) => emit(self),
        }
    }
}
