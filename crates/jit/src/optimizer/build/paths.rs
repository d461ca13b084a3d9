//! Following control through the bytecode: forks, merges and loops.

use super::Builder;
use crate::optimizer::ir::{Block, Loop, Node, Op, Rep, Test, Type};
use glowplug_bytecode::{Instruction, Opcode, Operands, op};
use glowplug_vm::for_compilers::ExitReason;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub(super) struct Register {
    pub(super) value: Node,
    /// Its slot has the value too.
    pub(super) is_in_frame: bool,
}

/// What a path has learnt that guides the building itself. The passes find such things out again, more fully.
#[derive(Clone, Default)]
pub(super) struct Knowledge {
    /// How many of the inlined frames, from the outermost, have their links written.
    pub(super) linked: usize,
    pub(super) shapes: Vec<(Node, u32)>,
    /// Arrays and `arguments` objects that were made after the last store.
    pub(super) untouched_lists: Vec<Node>,
}

/// A block that has not ended yet, and what holds at its end.
#[derive(Clone)]
pub(super) struct Path {
    pub(super) block: Block,
    pub(super) registers: Vec<Register>,
    pub(super) known: Knowledge,
}

impl Builder<'_> {
    pub(super) fn body(&mut self) {
        let (flow, bytes) = (Rc::clone(&self.frame.flow), self.frame.bytecode.bytes(self.vm));
        for (index, step) in flow.steps.iter().enumerate().skip(self.frame.index) {
            if self.is_reachable && self.frame.arriving.contains_key(&index) {
                self.go_to(index);
            }
            (self.frame.index, self.state) = (index, None);
            if step.depth >= self.frame.least_depth
                && let Some(paths) = self.frame.arriving.remove(&index)
            {
                self.merge(paths);
            }
            if self.is_reachable {
                if let Some(end) = step.loop_end {
                    self.open_loop(end);
                }
                self.instruction(Instruction::decode(&bytes[step.position as usize..]));
            }
        }
    }

    fn place(&mut self, block: Block) {
        if self.is_placed.insert(block) {
            self.graph.order.push(block);
        }
    }

    pub(super) fn follow(&mut self, path: Path) {
        self.place(path.block);
        (self.path, self.is_reachable, self.state) = (path, true, None);
    }

    /// Has the path go on at a later step.
    pub(super) fn go_to(&mut self, index: usize) {
        let registers = std::mem::take(&mut self.path.registers);
        self.send(Path { registers, ..self.path.clone() }, index);
        self.is_reachable = false;
    }

    pub(super) fn go_to_next(&mut self) {
        if self.is_reachable {
            self.go_to(self.frame.index + 1);
        }
    }

    /// A path that brings a constant to a test of its truth goes straight on, so that the constant is never made.
    pub(super) fn send(&mut self, path: Path, mut index: usize) {
        while let Some(step) = self.frame.flow.steps.get(index).filter(|step| step.loop_end.is_none()) {
            let is_taken = match step.opcode {
                Opcode::Jump => Some(true),
                Opcode::JumpIfTruthy => {
                    let op = op::JumpIfTruthy::decode(&self.frame.bytecode.bytes(self.vm)[step.position as usize..]);
                    self.graph
                        .decide(Test::Truthy, &[path.registers[usize::from(op.src.0)].value])
                        .map(|truth| truth == op.expect)
                }
                _ => None,
            };
            let Some(is_taken) = is_taken else { break };
            index = step.target.filter(|_| is_taken).unwrap_or(index + 1);
        }
        self.frame.arriving.entry(index).or_default().push(path);
    }

    /// A path that starts at a new successor of the present block.
    pub(super) fn successor(&mut self) -> Path {
        let block = self.graph.block();
        self.graph.connect(self.path.block, block);
        Path { block, ..self.path.clone() }
    }

    /// Goes on where the test has the `expected` outcome, if it can, and gives the other path, if there is one.
    pub(super) fn fork(&mut self, test: Test, inputs: &[Node], expected: bool) -> Option<Path> {
        if let Some(outcome) = self.graph.decide(test, inputs) {
            self.is_reachable = outcome == expected;
            return (outcome != expected).then(|| self.path.clone());
        }
        self.add(Op::Branch(test), inputs);
        let (yes, no) = (self.successor(), self.successor());
        let (wanted, other) = if expected { (yes, no) } else { (no, yes) };
        self.follow(wanted);
        Some(other)
    }

    /// Runs each of two ways to do the instruction, as the test goes.
    pub(super) fn either(
        &mut self,
        test: Test,
        inputs: &[Node],
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        let other = self.fork(test, inputs, true);
        if self.is_reachable {
            yes(self);
        }
        if let Some(other) = other {
            self.go_to_next();
            self.follow(other);
            no(self);
        }
    }

    /// Takes the instruction's jump if the test has this outcome.
    pub(super) fn jump_if(&mut self, test: Test, inputs: &[Node], outcome: bool) {
        if let Some((path, target)) = self.fork(test, inputs, !outcome).zip(self.step().target) {
            self.send(path, target);
        }
    }

    fn end_with_jump(&mut self, from: Block, to: Block) {
        self.place(from);
        let jump = self.graph.node(Op::Jump, &[]);
        self.graph[from].nodes.push(jump);
        self.graph.connect(from, to);
    }

    fn phi(&mut self, block: Block, inputs: &[Node]) -> Node {
        let phi = self.graph.node(Op::Phi(Rep::Tagged), inputs);
        self.graph[block].phis.push(phi);
        phi
    }

    fn merge(&mut self, mut paths: Vec<Path>) {
        let Some(mut merged) = paths.pop() else { return };
        if !paths.is_empty() {
            let (block, flow) = (self.graph.block(), Rc::clone(&self.frame.flow));
            paths.iter().chain([&merged]).for_each(|path| self.end_with_jump(path.block, block));
            for index in flow.live_before(self.frame.index).iter().map(usize::from) {
                let (others, last) = (paths.iter().map(|path| path.registers[index]), &mut merged.registers[index]);
                last.is_in_frame &= others.clone().all(|other| other.is_in_frame);
                if others.clone().any(|other| other.value != last.value) {
                    let inputs = Vec::from_iter(others.chain([*last]).map(|register| register.value));
                    last.value = self.phi(block, &inputs);
                    self.graph[last.value].ty = inputs.iter().fold(Type::NONE, |ty, &input| ty.or(self.type_of(input)));
                }
            }
            for other in paths.iter().map(|path| &path.known) {
                let known = &mut merged.known;
                known.linked = known.linked.min(other.linked);
                known.shapes.retain(|fact| other.shapes.contains(fact));
                known.untouched_lists.retain(|list| other.untouched_lists.contains(list));
            }
            merged.block = block;
        }
        self.follow(merged);
    }

    fn open_loop(&mut self, end: usize) {
        let (flow, index, state, header) =
            (Rc::clone(&self.frame.flow), self.frame.index, self.state(), self.graph.block());
        let (position, bytecode) = (flow.steps[end].position, self.frame.bytecode);
        let failure = ExitReason::Failed { pc: bytecode.first_instruction() + position, fingerprint: 0 };
        let exit = (!bytecode.has_failed(self.vm, position, 0)).then_some((state, failure));
        self.graph.loops.push(Loop { header, exit, state });
        self.end_with_jump(self.path.block, header);
        self.follow(Path {
            block: header,
            registers: self.path.registers.clone(),
            known: Knowledge { linked: self.path.known.linked, ..Knowledge::default() },
        });
        let (is_written, mut phis) = (flow.written_in(index..end), Vec::new());
        for register in flow.live_before(index).iter().filter(|&register| is_written(register)) {
            let phi = self.phi(header, &[self.path.registers[usize::from(register)].value]);
            self.path.registers[usize::from(register)] = Register { value: phi, is_in_frame: false };
            phis.push((register, phi));
        }
        self.frame.headers.insert(index, (header, phis));
    }

    pub(super) fn loop_back(&mut self) {
        let Some(start) = self.step().target else { return };
        let opened = self.frame.headers.get(&start).cloned();
        if opened.is_none() && self.request.start != 0 {
            return self.leave(ExitReason::OuterLoop);
        }
        self.add_exiting(ExitReason::Poll, Op::Poll, &[]);
        let Some((header, phis)) = opened else { return self.go_to(start) };
        for (register, phi) in phis {
            self.graph[phi].inputs.push(self.path.registers[usize::from(register)].value);
        }
        self.end_with_jump(self.path.block, header);
        self.is_reachable = false;
    }
}
