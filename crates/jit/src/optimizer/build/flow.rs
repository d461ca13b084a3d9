//! What can be told from a function's bytecode alone: its loops, and which registers are live where.

use glowplug_bytecode::{
    Instruction, Opcode, Operand, Operands, Reg, RegisterUse, Registers, Role, Target, instructions, op,
};
use glowplug_vm::for_compilers::{Bytecode, Code, Vm};
use std::ops::Range;

/// A set of registers.
#[derive(Clone, Copy)]
pub(super) struct Set<'a>(&'a [u64]);

impl Set<'_> {
    pub(super) fn has(self, register: u16) -> bool {
        self.0[usize::from(register / 64)] >> (register % 64) & 1 != 0
    }

    pub(super) fn iter(self) -> impl Iterator<Item = u16> {
        (0..).zip(self.0).flat_map(|(index, &word): (u16, _)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| 64 * index + rest.trailing_zeros() as u16)
        })
    }
}

fn add(words: &mut [u64], registers: Registers) {
    registers.for_each(|register| words[usize::from(register / 64)] |= 1 << (register % 64));
}

pub(super) struct Step {
    pub(super) position: u32,
    pub(super) opcode: Opcode,
    pub(super) registers: RegisterUse,
    /// These are indices of steps.
    pub(super) target: Option<usize>,
    pub(super) handler: Option<usize>,
    /// If a loop starts here: its last step.
    pub(super) loop_end: Option<usize>,
    pub(super) is_in_loop: bool,
    /// How many loops it lies in, besides one that starts here.
    pub(super) depth: u16,
    pub(super) calls_before: u32,
}

pub(super) struct Flow {
    pub(super) steps: Vec<Step>,
    /// The size of a set, in words.
    width: usize,
    /// For each step, the registers that are live before it.
    live: Vec<u64>,
}

/// Before the instruction at this position.
pub(crate) fn live_registers(vm: &Vm, code: Code, bytecode: Bytecode, position: u32) -> Vec<u16> {
    let flow = Flow::of(vm, bytecode, code.register_count(vm));
    flow.map_or(Vec::new(), |flow| flow.live_before(flow.index_of(position)).iter().collect())
}

impl Flow {
    /// `None` if a loop can be entered other than at its start.
    pub(super) fn of(vm: &Vm, bytecode: Bytecode, register_count: u16) -> Option<Flow> {
        let (bytes, mut calls_before) = (bytecode.bytes(vm), 0);
        let step = |(position, opcode): (usize, Opcode)| {
            let (registers, calls) = (Instruction::decode(&bytes[position..]).register_use(), calls_before);
            calls_before += u32::from(opcode.is_call());
            let position = position as u32;
            Step {
                position,
                opcode,
                registers,
                target: None,
                handler: None,
                loop_end: None,
                is_in_loop: false,
                depth: 0,
                calls_before: calls,
            }
        };
        let (steps, width): (Vec<Step>, _) =
            (instructions(bytes).map(step).collect(), usize::from(register_count).div_ceil(64));
        let mut flow = Flow { live: vec![0; (steps.len() + 1) * width], steps, width };
        for index in 0..flow.steps.len() {
            let Step { position, opcode, .. } = flow.steps[index];
            let jump = opcode.position_of(Role::Target).map(|at| Target::read(&bytes[position as usize + at..]));
            let mut target = jump.map(|target| flow.index_of(position.wrapping_add_signed(target.0)));
            if opcode == Opcode::JumpTable {
                target = Some(index + 1 + op::JumpTable::decode(&bytes[position as usize..]).count as usize);
            }
            flow.steps[index].handler = bytecode.handler_at(vm, position).map(|handler| flow.index_of(handler));
            flow.steps[index].target = target;
            if let (Opcode::Loop, Some(start)) = (opcode, target) {
                flow.steps[start].loop_end = Some(index);
            }
        }
        flow.check_loops()?;
        flow.find_live_registers();
        Some(flow)
    }

    pub(super) fn index_of(&self, position: u32) -> usize {
        self.steps.partition_point(|step| step.position < position)
    }

    fn check_loops(&mut self) -> Option<()> {
        let (mut open, mut innermost) = (Vec::<(usize, usize)>::new(), Vec::new());
        for (index, step) in self.steps.iter_mut().enumerate() {
            while open.pop_if(|&mut (_, end)| end < index).is_some() {}
            innermost.push(open.last().map_or(0, |&(start, _)| start));
            step.depth = open.len() as u16;
            if let Some(end) = step.loop_end {
                open.last().is_none_or(|&(_, outer_end)| end <= outer_end).then_some(())?;
                open.push((index, end));
            }
            step.is_in_loop = !open.is_empty();
        }
        let enters_loop = |(index, step): (usize, &Step)| {
            step.target.is_some_and(|target| innermost.get(target).is_some_and(|&start| start > index))
        };
        (!self.steps.iter().enumerate().any(enters_loop)).then_some(())
    }

    fn find_live_registers(&mut self) {
        let (width, mut next, mut has_changed) = (self.width, vec![0; self.width], true);
        let goes_back = |(index, step): (usize, &Step)| {
            step.opcode == Opcode::Loop || step.handler.is_some_and(|handler| handler <= index)
        };
        let needs_more_rounds = self.steps.iter().enumerate().any(goes_back);
        while std::mem::take(&mut has_changed) {
            for (index, step) in self.steps.iter().enumerate().rev() {
                let include = |next: &mut [u64], other: usize| {
                    next.iter_mut().zip(&self.live[other * width..]).for_each(|(word, other)| *word |= other)
                };
                next.fill(0);
                if step.opcode.falls_through() {
                    include(&mut next, index + 1);
                    for register in step.registers.writes.iter().cloned().flatten() {
                        next[usize::from(register / 64)] &= !(1 << (register % 64));
                    }
                }
                if let (Opcode::JumpTable, Some(default)) = (step.opcode, step.target) {
                    (index + 1..default).for_each(|jump| include(&mut next, jump));
                }
                step.target.into_iter().chain(step.handler).for_each(|other| include(&mut next, other));
                step.registers.reads.iter().for_each(|registers| add(&mut next, registers.clone()));
                // Stack traces read these.
                add(&mut next, Reg::CALLEE.0..Reg::FIRST_PARAMETER.0);
                let live = &mut self.live[index * width..][..width];
                has_changed |= needs_more_rounds && *live != *next;
                live.copy_from_slice(&next);
            }
        }
    }

    pub(super) fn live_before(&self, index: usize) -> Set<'_> {
        Set(&self.live[index * self.width..][..self.width])
    }

    /// The registers that any of these steps writes.
    pub(super) fn written_in(&self, steps: Range<usize>) -> impl Fn(u16) -> bool + use<> {
        let mut words = vec![0; self.width];
        self.steps[steps]
            .iter()
            .flat_map(|step| &step.registers.writes)
            .for_each(|registers| add(&mut words, registers.clone()));
        move |register| Set(&words).has(register)
    }
}
