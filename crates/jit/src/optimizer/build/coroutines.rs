//! Suspending a coroutine, and resuming it.
//!
//! A coroutine that is resumed inside a loop would enter that loop from the side, which the graph does not allow. So the rest of
//! that turn is compiled by itself, and then leads to the start of a whole copy of the loop:
//!
//! ```text
//! for (;;) { a(); if (b) yield; c(); }       resumed --> c --> loop { a; if (b) suspend; c }
//!                                            called ----------^
//! ```
//!
//! That takes a pass over the bytecode for each depth of loop, from the deepest. A pass leaves for a later one each path that comes
//! out of its depth, as one does that goes back to the start of a loop which it is already in.

use super::Builder;
use super::paths::Register;
use crate::emit::state_after;
use crate::optimizer::ir::{Field, Node, Op, Test};
use glowplug_asm::Cond;
use glowplug_bytecode::{Opcode, Operands, Reg, Suspension, op};
use glowplug_vm::for_compilers::{Object, SavedRegisters, Value, coroutine_slot, field};
use std::rc::Rc;

const POSITION: Field = Field::SavedInt(field!(SavedRegisters.position));

fn saved(register: u16) -> Field {
    Field::Saved(SavedRegisters::position_of(register))
}

/// What a call that resumes a coroutine passes.
#[derive(Clone, Copy)]
struct Resumption {
    registers: Node,
    position: Node,
    sent: [Node; 2],
}

impl Builder<'_> {
    /// The whole of a coroutine's function, which calls both start and resume.
    pub(super) fn coroutine(&mut self) {
        let flow = Rc::clone(&self.frame.flow);
        let points = Vec::from_iter((0..flow.steps.len()).filter(|&index| flow.steps[index].opcode == Opcode::Suspend));
        if !points.is_empty() {
            let registers = self.add(Op::LoadFrame(Reg::THIS.0), &[]);
            let Some(called) = self.fork(Test::Cell, &[registers], true) else { return };
            let [value, how] = [2, 3].map(|slot| self.add(Op::LoadFrame(slot), &[]));
            let (how, position) = (self.add(Op::Payload, &[how]), self.add(Op::Load(POSITION), &[registers]));
            let sent = [value, self.graph.boxed(how)];
            self.resume_after(&points, Resumption { registers, position, sent });
            self.follow(called);
        }
        self.enter();
        self.go_to(0);
        for depth in (0..=points.iter().map(|&point| flow.steps[point + 1].depth).max().unwrap_or(0)).rev() {
            (self.frame.index, self.frame.least_depth, self.inlined_size) = (0, depth, 0);
            self.frame.headers.clear();
            self.body();
        }
    }

    fn position_at(&mut self, index: usize) -> Node {
        let position = self.frame.bytecode.first_position(self.vm) + self.frame.flow.steps[index].position;
        self.graph.int(position as i32)
    }

    /// Finds which of these `Suspend`s the coroutine is at, and has the path go on from there.
    fn resume_after(&mut self, points: &[usize], resumption: Resumption) {
        let (earlier, later) = points.split_at(points.len() / 2);
        if earlier.is_empty() {
            return self.restore(later[0], resumption);
        }
        let inputs = [resumption.position, self.position_at(later[0])];
        let Some(other) = self.fork(Test::Int(Cond::Below), &inputs, true) else { return };
        self.resume_after(earlier, resumption);
        self.follow(other);
        self.resume_after(later, resumption);
    }

    fn restore(&mut self, point: usize, resumption: Resumption) {
        let flow = Rc::clone(&self.frame.flow);
        let op = op::Suspend::decode(&self.frame.bytecode.bytes(self.vm)[flow.steps[point].position as usize..]);
        let unused = Register { value: self.constant(Value::UNDEFINED), is_in_frame: false };
        let callee = match self.request.only_closure {
            Some(closure) => self.constant(closure.into()),
            None => self.graph.constant(Op::Argument(Reg::CALLEE.0)),
        };
        self.path.registers = vec![unused; self.frame.code.register_count(self.vm).into()];
        self.path.registers[usize::from(Reg::CALLEE.0)] = Register { value: callee, is_in_frame: true };
        for register in self.saved_registers(point, op) {
            let value = self.add(Op::Load(saved(register)), &[resumption.registers]);
            self.set(Reg(register), value);
        }
        (0..).zip(resumption.sent).for_each(|(index, value)| self.set(op.received.plus(index), value));
        self.go_to(point + 1);
    }

    /// Those that the code after a `Suspend` reads. The callee has been saved from the start.
    fn saved_registers(&self, point: usize, op: op::Suspend) -> Vec<u16> {
        self.frame
            .flow
            .live_before(point + 1)
            .iter()
            .filter(|register| (Reg::THIS.0..op.live).contains(register))
            .collect()
    }

    fn suspend_by_operation(&mut self, op: op::Suspend) {
        if op.reason != Suspension::Await {
            return self.end_with_operation();
        }
        let result = self.operation();
        let goes_on = self.fork(Test::Is(Value::HOLE), &[result], false);
        self.add(Op::Return, &[result]);
        self.is_reachable = false;
        if let Some(path) = goes_on {
            self.follow(path);
            self.reload(op.received, 1);
            self.set_constant(op.received.plus(1), Value::int(glowplug_bytecode::Resumption::Next as i32));
            self.go_to_next();
        }
    }

    pub(super) fn suspend(&mut self, op: op::Suspend) {
        let Some(state) = state_after(op.reason).filter(|_| !self.request.is_profiled) else {
            let flow = Rc::clone(&self.frame.flow);
            flow.live_before(self.frame.index).iter().for_each(|register| self.flush(register));
            return self.suspend_by_operation(op);
        };
        let coroutine = self.get(op.coroutine);
        let cell = self.add(Op::Load(Field::Saved(Object::internal_position(coroutine_slot::REGISTERS))), &[coroutine]);
        for register in self.saved_registers(self.frame.index, op) {
            let value = self.get(Reg(register));
            if self.graph[value].op != Op::Load(saved(register)) {
                self.add(Op::Store(saved(register)), &[cell, value]);
                self.add(Op::Barrier, &[cell, value]);
            }
        }
        for (owner, field, number) in [
            (cell, POSITION, self.position_at(self.frame.index)),
            (cell, Field::SavedInt(field!(SavedRegisters.live)), self.graph.int(op.live.into())),
            (
                coroutine,
                Field::SavedInt(Object::internal_position(coroutine_slot::STATE)),
                self.graph.int(state as i32),
            ),
        ] {
            self.add(Op::Store(field), &[owner, number]);
        }
        self.return_value(self.get(op.src));
    }
}
