//! The ways out to the interpreter, and the table that says where each finds its values.

use super::registers::Place;
use super::{Emitter, native};
use crate::convention::*;
use crate::optimizer::ir::{Allocation, Graph, Node, Op, Rep, State};
use glowplug_asm::Cond::{Eq, Lt, Ne};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{FLOATS, FP, Label, Masm, SP, T0, TEMPORARIES};
use glowplug_vm::for_compilers::{Assist, Blueprint, Exit, ExitFrame, ExitReason, Source, Value};
use rustc_hash::FxHashMap;

pub(super) struct Table {
    bytes: Vec<u8>,
    /// Checks of one instruction often exit alike.
    known: FxHashMap<Exit, Label>,
    /// Takes the exit whose number is in the first argument's word.
    routine: Label,
    /// Acts on what an exit gave.
    finish: Label,
}

impl Table {
    pub(super) fn new(masm: &mut Masm) -> Table {
        Table { bytes: Vec::new(), known: FxHashMap::default(), routine: masm.label(), finish: masm.label() }
    }

    pub(super) fn finish(self) -> Option<Vec<u8>> {
        (self.bytes.len() < 1 << Exit::SERIAL_SHIFT).then_some(self.bytes)
    }
}

/// The nodes that an exit from this state reads from registers or spill slots, in order.
pub(super) fn values_in(graph: &Graph, state: State) -> Vec<Node> {
    let mut pending =
        Vec::from_iter(graph.frames(state).flat_map(|frame| &graph[frame].registers).map(|&(_, value)| value));
    let (mut values, mut cells) = (Vec::new(), Vec::new());
    while let Some(value) = pending.pop() {
        match graph[value].op {
            Op::Virtual(_) if cells.contains(&value) => {}
            op if op.floats() => {
                cells.extend(matches!(op, Op::Virtual(_)).then_some(value));
                pending.extend(&graph[value].inputs);
            }
            _ => values.push(value),
        }
    }
    values.sort_unstable();
    values.dedup();
    values
}

struct Describer<'a> {
    graph: &'a Graph,
    places: &'a [(Node, Place)],
    cells: Vec<(Blueprint, Vec<Source>)>,
    /// The node of each of those.
    made: Vec<Node>,
}

impl Describer<'_> {
    fn word_of(&self, node: Node) -> u16 {
        let index =
            self.places.binary_search_by_key(&node, |&(value, _)| value).expect("each value of a state has a place");
        match self.places[index].1 {
            Place::Spilled(word) => Assist::SAVED_REGISTERS + word,
            place => {
                let saved = TEMPORARIES.map(Place::Reg).into_iter().chain(FLOATS.map(Place::Float));
                saved.take_while(|&other| other != place).count() as u16
            }
        }
    }

    fn source(&mut self, node: Node) -> Source {
        let data = &self.graph[node];
        match data.op {
            Op::Constant(value) => Source::Constant(value.bits()),
            Op::Offset(cell) => Source::Constant(cell.into()),
            Op::Int(value) => Source::Constant(Value::int(value).bits()),
            Op::Float(bits) => Source::Constant(Value::number(f64::from_bits(bits)).bits()),
            Op::Argument(slot) => Source::Slot(slot),
            Op::Box => self.source(data.inputs[0]),
            Op::Virtual(cell) => Source::Cell(self.made.iter().position(|&made| made == node).unwrap_or_else(|| {
                let sources = data.inputs.iter().map(|&input| self.source(input)).collect();
                self.cells.push((blueprint(cell), sources));
                self.made.push(node);
                self.made.len() - 1
            }) as u16),
            op => match op.rep() {
                Rep::Int32 => Source::Int32(self.word_of(node)),
                Rep::Float64 => Source::Float64(self.word_of(node)),
                _ => Source::Tagged(self.word_of(node)),
            },
        }
    }
}

fn blueprint(cell: Allocation) -> Blueprint {
    match cell {
        Allocation::Object(layout) => Blueprint::Object(layout.shape),
        Allocation::Array(layout) => Blueprint::Array(layout.shape),
        Allocation::Arguments(layout) => Blueprint::Arguments(layout.shape),
        Allocation::Scope => Blueprint::Scope,
        Allocation::Closure { code, .. } => Blueprint::Closure(code),
    }
}

fn describe(graph: &Graph, state: State, reason: ExitReason, places: &[(Node, Place)]) -> Exit {
    let mut describer = Describer { graph, places, cells: Vec::new(), made: Vec::new() };
    let frame = |state: State| {
        let registers =
            graph[state].registers.iter().map(|&(register, value)| (register, describer.source(value))).collect();
        ExitFrame { base: graph[state].base, pc: graph[state].pc, registers }
    };
    let mut frames = Vec::from_iter(graph.frames(state).map(frame));
    frames.reverse();
    Exit { reason, cells: describer.cells, frames }
}

impl Emitter<'_> {
    /// After a poll, the code may go on at `next`.
    pub(super) fn exit_path(
        &mut self,
        state: State,
        reason: ExitReason,
        places: &[(Node, Place)],
        next: Label,
    ) -> Label {
        let exit = describe(self.graph, state, reason, places);
        if let Some(&known) = self.exits.known.get(&exit).filter(|_| reason != ExitReason::Poll) {
            return known;
        }
        let number = u32::from(self.graph.entry.serial) << Exit::SERIAL_SHIFT | self.exits.bytes.len() as u32;
        self.exits.bytes.extend(borsh::to_vec(&exit).unwrap_or_default());
        let path = self.out_of_line(move |emitter| {
            emitter.masm.store(W32, native(Assist::ARGUMENTS[0]), number as i32);
            if reason != ExitReason::Poll {
                return emitter.masm.jump(emitter.exits.routine);
            }
            let result = emitter.assist(Assist::Exit, &[]);
            emitter.masm.branch(W32, Ne, tag_of(result), Exit::GO_ON.tag() as i32, emitter.exits.finish);
            emitter.masm.branch(W32, Eq, result, Exit::GO_ON.payload() as i32, next);
            emitter.masm.jump(emitter.exits.finish);
        });
        self.exits.known.insert(exit, path);
        path
    }

    pub(super) fn emit_exit_routine(&mut self) {
        self.masm.bind(self.exits.routine);
        let result = self.assist(Assist::Exit, &[]);
        self.masm.bind(self.exits.finish);
        self.masm.mov(W64, T0, result);
        self.masm.branch_high_half(Ne, T0, Exit::GO_ON.tag(), self.epilogue);
        self.masm.branch(W32, Lt, T0, 0, self.epilogue);
        // The interpreter has brought the frame to a loop that has machine code.
        self.masm.mov(W64, SP, FP);
        self.masm.mov(W32, T0, T0);
        self.masm.add(W64, T0, CODE);
        self.masm.jump_reg(T0);
    }
}
