//! The value stack: describing it for exits, and writing it for stubs and callees.

use super::Builder;
use super::paths::Register;
use crate::optimizer::ir::{Node, Op, State, StateData, Type};
use crate::stubs::Stub;
use glowplug_bytecode::Reg;
use glowplug_vm::for_compilers::ExitReason;
use std::rc::Rc;

/// What an instruction may do besides allocate and throw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effects {
    Any,
    /// It runs no script, and changes nothing that existed before it.
    None,
}

impl Builder<'_> {
    fn describe(&mut self, registers: impl Iterator<Item = u16>) -> State {
        let held = registers.map(|register| (register, self.path.registers[usize::from(register)]));
        let registers =
            held.filter(|(_, held)| !held.is_in_frame).map(|(register, held)| (register, held.value)).collect();
        self.graph.state(StateData { caller: self.frame.caller, base: self.frame.base, pc: self.pc(), registers })
    }

    /// For an exit that has the interpreter start the instruction.
    pub(super) fn state(&mut self) -> State {
        let flow = Rc::clone(&self.frame.flow);
        let state = self.state.unwrap_or_else(|| self.describe(flow.live_before(self.frame.index).iter()));
        *self.state.insert(state)
    }

    /// For while the instruction is running a function. It may throw, or go on if the function is inlined at this distance.
    pub(super) fn state_during(&mut self, inlined_at: Option<u16>) -> State {
        let flow = Rc::clone(&self.frame.flow);
        let (step, after) = (&flow.steps[self.frame.index], flow.live_before(self.frame.index + 1));
        let is_needed = |&register: &u16| {
            register < Reg::FIRST_PARAMETER.0
                || step.handler.is_some_and(|handler| flow.live_before(handler).has(register))
                || (inlined_at.is_some() && after.has(register) && !step.registers.writes[0].contains(&register))
        };
        // What a `finally` reads on only some ways in looks live on all of them, even while a callee has its slot.
        let is_own = |&register: &u16| inlined_at.is_none_or(|distance| register + 1 < distance);
        self.describe(flow.live_before(self.frame.index).iter().filter(is_needed).filter(is_own))
    }

    pub(super) fn has_handler(&self) -> bool {
        self.frame.is_guarded || self.step().handler.is_some()
    }

    pub(super) fn store_slot(&mut self, slot: u16, value: Node) {
        let extent = &mut self.graph.entry.prologue.extent;
        *extent = (*extent).max(slot + 1);
        self.add(Op::StoreFrame(slot), &[value]);
    }

    pub(super) fn flush(&mut self, register: u16) {
        let held = &mut self.path.registers[usize::from(register)];
        if !std::mem::replace(&mut held.is_in_frame, true) {
            let value = held.value;
            self.store_slot(self.frame.base + register, value);
            self.state = None;
        }
    }

    /// Writes what a walk of the stack reads.
    pub(super) fn link_frames(&mut self) {
        let inlined = self.callers.iter().chain([&self.frame]).skip(1 + self.path.known.linked);
        for (slot, value) in inlined.flat_map(|frame| frame.links.clone()).collect::<Vec<_>>() {
            self.store_slot(slot, value);
        }
        self.path.known.linked = self.callers.len();
        [Reg::CALLEE, Reg::THIS].into_iter().for_each(|register| self.flush(register.0));
    }

    /// A call destroys the registers from just below its window up.
    pub(super) fn forget_frame_from(&mut self, window: u16) {
        self.path.registers.iter_mut().skip(usize::from(window) - 1).for_each(|register| register.is_in_frame = false);
    }

    pub(super) fn add_throwing(&mut self, op: Op, inputs: &[Node]) -> Node {
        let exit = self.has_handler().then(|| (self.state_during(None), ExitReason::Thrown));
        let node = self.add(op, inputs);
        self.graph[node].exit = exit;
        node
    }

    /// Does the instruction as baseline code would, with a stub that takes these inputs and perhaps a key.
    pub(super) fn stub_with_key(&mut self, stub: Stub, inputs: &[Reg], key: u32, effects: Effects) -> Node {
        self.link_frames();
        self.step().registers.reads.clone().into_iter().flatten().for_each(|register| self.flush(register));
        let inputs = Vec::from_iter(inputs.iter().map(|&input| self.get(input)));
        let op = Op::Stub { stub, pc: self.pc(), base: self.frame.base, key, runs_scripts: effects == Effects::Any };
        self.add_throwing(op, &inputs)
    }

    pub(super) fn stub(&mut self, stub: Stub, inputs: &[Reg], effects: Effects) -> Node {
        self.stub_with_key(stub, inputs, 0, effects)
    }

    pub(super) fn stub_into(&mut self, dst: Reg, ty: Type, stub: Stub, inputs: &[Reg], effects: Effects) {
        let result = self.stub(stub, inputs, effects);
        self.graph[result].ty = ty;
        self.set(dst, result);
    }

    pub(super) fn operation(&mut self) -> Node {
        self.stub(Stub::Operation, &[], Effects::Any)
    }

    pub(super) fn operation_into(&mut self, dst: Reg) {
        self.stub_into(dst, Type::ANY, Stub::Operation, &[], Effects::Any);
    }

    /// For an operation that only makes something.
    pub(super) fn creation_into(&mut self, dst: Reg, ty: Type) {
        self.stub_into(dst, ty, Stub::Operation, &[], Effects::None);
    }

    /// For registers that an operation has written itself.
    pub(super) fn reload(&mut self, first: Reg, count: u16) {
        for register in first.0..first.0 + count {
            let value = self.add(Op::LoadFrame(self.frame.base + register), &[]);
            self.path.registers[usize::from(register)] = Register { value, is_in_frame: true };
        }
    }

    /// For an instruction whose operation leaves the function, by throwing or by suspending it.
    pub(super) fn end_with_operation(&mut self) {
        let result = self.operation();
        self.add(Op::Return, &[result]);
        self.is_reachable = false;
    }
}
