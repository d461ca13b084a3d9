//! Giving each value a register or a spill slot, with `regalloc2`.

use super::exits;
use super::operands::{definition_of, use_of};
use crate::convention::slot_at;
use crate::optimizer::ir::{Block, Definition, Graph, Node, Op, Rep, Use};
use glowplug_asm::{FLOATS, FReg, Mem, Reg, TEMPORARIES};
use glowplug_vm::for_compilers::Assist;
use regalloc2::{
    self as ra, Allocation, Edit, Inst, InstOrEdit, InstRange, MachineEnv, Operand, OperandConstraint, OperandKind,
    OperandPos, PReg, PRegSet, RegClass, VReg,
};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Place {
    Reg(Reg),
    Float(FReg),
    /// A word of the native frame.
    Spilled(u16),
    Memory(Mem),
    Constant(u64),
}

pub(super) struct Places {
    pub(super) inputs: SmallVec<[Place; 4]>,
    pub(super) temporaries: SmallVec<[Reg; 2]>,
    pub(super) result: Option<Place>,
    /// Of [`exits::values_in`] the node's state.
    pub(super) state: Vec<(Node, Place)>,
}

pub(super) enum Instruction {
    Move { from: Place, to: Place },
    Node(Node, Places),
}

/// Among [`TEMPORARIES`]: `T0`, `T1` and `T5`.
const STUB_INPUTS: [usize; 3] = [0, 1, 5];

/// The graph as the allocator sees it. Its blocks are numbered in the graph's order.
#[derive(Default)]
struct Program {
    nodes: Vec<Node>,
    /// Where each instruction's operands start: its inputs, temporaries and result, and then its state.
    starts: Vec<usize>,
    operands: Vec<Operand>,
    kinds: Vec<Kind>,
    ranges: Vec<InstRange>,
    successors: Vec<SmallVec<[ra::Block; 2]>>,
    predecessors: Vec<SmallVec<[ra::Block; 2]>>,
    parameters: Vec<Vec<VReg>>,
    arguments: Vec<Vec<VReg>>,
    /// By node, for those that are in a block.
    registers: Vec<Option<VReg>>,
    /// By virtual register.
    owners: Vec<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain,
    Call,
    Branch,
    End,
}

fn all_of(class: RegClass, count: usize) -> PRegSet {
    (0..count).fold(PRegSet::empty(), |set, number| set.with(PReg::new(number, class)))
}

impl Program {
    fn new_register(&mut self, graph: &Graph, node: Node, is_temporary: bool) -> VReg {
        self.owners.push(node);
        VReg::new(
            self.owners.len() - 1,
            if graph.rep(node) == Rep::Float64 && !is_temporary { RegClass::Float } else { RegClass::Int },
        )
    }

    fn of(graph: &Graph) -> Program {
        let (mut program, places) =
            (Program { registers: vec![None; graph.nodes.len()], ..Program::default() }, graph.places());
        for &node in graph.order.iter().flat_map(|&block| graph[block].phis.iter().chain(&graph[block].nodes)) {
            program.registers[node.index()] =
                (graph.rep(node) != Rep::None).then(|| program.new_register(graph, node, false));
        }
        for &block in &graph.order {
            let (data, first) = (&graph[block], Inst::new(program.nodes.len()));
            data.nodes.iter().for_each(|&node| program.add(graph, node));
            program.ranges.push(InstRange::new(first, Inst::new(program.nodes.len())));
            let numbered =
                |blocks: &[Block]| blocks.iter().map(|block| ra::Block::new(places[block.index()] as usize)).collect();
            program.successors.push(numbered(&data.successors));
            program.predecessors.push(numbered(&data.predecessors));
            let passed = data.successors.first().into_iter().flat_map(|&next| {
                let index = graph[next].predecessors.iter().position(|&predecessor| predecessor == block).unwrap_or(0);
                graph[next].phis.iter().map(move |&phi| graph[phi].inputs[index])
            });
            program.arguments.push(passed.filter_map(|value| program.registers[value.index()]).collect());
            program.parameters.push(data.phis.iter().filter_map(|phi| program.registers[phi.index()]).collect());
        }
        program.starts.push(program.operands.len());
        program
    }

    fn add(&mut self, graph: &Graph, node: Node) {
        let (data, definition) = (&graph[node], definition_of(graph, node));
        let anywhere = |register| Operand::new(register, OperandConstraint::Any, OperandKind::Use, OperandPos::Late);
        self.nodes.push(node);
        self.starts.push(self.operands.len());
        self.kinds.push(match data.op {
            Op::Return | Op::Exit => Kind::End,
            op if op.ends_block() => Kind::Branch,
            _ if definition == Definition::OfCall => Kind::Call,
            _ => Kind::Plain,
        });
        for (index, input) in data.inputs.iter().enumerate() {
            self.operands.extend(self.registers[input.index()].map(|register| match use_of(data.op, index) {
                Use::Anywhere => Operand::any_use(register),
                Use::Fixed => Operand::reg_fixed_use(register, PReg::new(STUB_INPUTS[index], RegClass::Int)),
                _ => Operand::reg_use(register),
            }));
        }
        for _ in 0..data.op.row().temporaries {
            let temporary = self.new_register(graph, node, true);
            self.operands.push(Operand::reg_temp(temporary));
        }
        self.operands.extend(self.registers[node.index()].map(|register| match definition {
            Definition::Late => Operand::reg_def(register),
            Definition::Early => Operand::reg_def_at_start(register),
            Definition::InPlace => Operand::reg_reuse_def(register, 0),
            Definition::OfCall => Operand::reg_fixed_def(register, PReg::new(0, register.class())),
        }));
        let values = data.exit.map(|(state, _)| exits::values_in(graph, state)).unwrap_or_default();
        self.operands.extend(values.into_iter().filter_map(|value| self.registers[value.index()]).map(anywhere));
    }
}

impl ra::Function for Program {
    fn num_insts(&self) -> usize {
        self.nodes.len()
    }

    fn num_blocks(&self) -> usize {
        self.ranges.len()
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block::new(0)
    }

    fn block_insns(&self, block: ra::Block) -> InstRange {
        self.ranges[block.index()]
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.successors[block.index()]
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.predecessors[block.index()]
    }

    fn block_params(&self, block: ra::Block) -> &[VReg] {
        &self.parameters[block.index()]
    }

    fn is_ret(&self, instruction: Inst) -> bool {
        self.kinds[instruction.index()] == Kind::End
    }

    fn is_branch(&self, instruction: Inst) -> bool {
        self.kinds[instruction.index()] == Kind::Branch
    }

    fn branch_blockparams(&self, block: ra::Block, _: Inst, successor: usize) -> &[VReg] {
        if successor == 0 { &self.arguments[block.index()] } else { &[] }
    }

    fn inst_operands(&self, instruction: Inst) -> &[Operand] {
        &self.operands[self.starts[instruction.index()]..self.starts[instruction.index() + 1]]
    }

    fn inst_clobbers(&self, instruction: Inst) -> PRegSet {
        let mut clobbered = PRegSet::empty();
        if self.kinds[instruction.index()] == Kind::Call {
            clobbered = all_of(RegClass::Int, TEMPORARIES.len());
            clobbered.union_from(all_of(RegClass::Float, FLOATS.len()));
            let result = self.registers[self.nodes[instruction.index()].index()];
            clobbered.remove(PReg::new(0, result.map_or(RegClass::Int, VReg::class)));
        }
        clobbered
    }

    fn num_vregs(&self) -> usize {
        self.owners.len()
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}

pub(super) struct Assignment<'a> {
    graph: &'a Graph,
    places: Vec<u32>,
    program: Program,
    output: ra::Output,
}

fn place_of(allocation: Allocation) -> Place {
    match allocation.as_reg() {
        Some(register) if register.class() == RegClass::Int => Place::Reg(TEMPORARIES[register.hw_enc()]),
        Some(register) => Place::Float(FLOATS[register.hw_enc()]),
        None => Place::Spilled(Assist::RESERVED_WORDS + allocation.index() as u16),
    }
}

/// For a floating node that is part of its user's instruction.
pub(super) fn embedded(op: Op) -> Place {
    match op {
        Op::Constant(value) => Place::Constant(value.bits()),
        Op::Int(value) => Place::Constant((value as u32).into()),
        Op::Offset(cell) => Place::Constant(cell.into()),
        Op::Float(bits) | Op::Long(bits) => Place::Constant(bits),
        Op::Argument(slot) => Place::Memory(slot_at(slot.into())),
        _ => unreachable!("{op:?} has no place of its own"),
    }
}

impl<'a> Assignment<'a> {
    pub(super) fn of(graph: &'a Graph) -> Option<Assignment<'a>> {
        let environment = MachineEnv {
            preferred_regs_by_class: [
                all_of(RegClass::Int, TEMPORARIES.len()),
                all_of(RegClass::Float, FLOATS.len()),
                PRegSet::empty(),
            ],
            non_preferred_regs_by_class: [PRegSet::empty(); 3],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        let (program, options) =
            (Program::of(graph), ra::RegallocOptions { validate_ssa: cfg!(debug_assertions), ..Default::default() });
        let output = ra::run(&program, &environment, &options);
        debug_assert!(output.is_ok(), "{:?} in {graph}", output.as_ref().err());
        Some(Assignment { graph, places: graph.places(), program, output: output.ok()? })
    }

    pub(super) fn spill_slots(&self) -> usize {
        self.output.num_spillslots
    }

    fn places_at(&self, instruction: Inst) -> Places {
        let (graph, node) = (self.graph, self.program.nodes[instruction.index()]);
        let (operands, allocations) =
            (ra::Function::inst_operands(&self.program, instruction), self.output.inst_allocs(instruction));
        let mut all = operands
            .iter()
            .zip(allocations)
            .map(|(operand, &allocation)| (self.program.owners[operand.vreg().vreg()], place_of(allocation)));
        let mut next_for =
            |node: Node| self.program.registers[node.index()].and_then(|_| all.next()).map(|(_, place)| place);
        let inputs = graph[node]
            .inputs
            .iter()
            .map(|&input| next_for(input).unwrap_or_else(|| embedded(graph[input].op)))
            .collect();
        let temporaries = all.by_ref().take(graph[node].op.row().temporaries).map(|(_, place)| place.reg()).collect();
        let result = self.program.registers[node.index()].and_then(|_| all.next()).map(|(_, place)| place);
        Places { inputs, temporaries, result, state: all.collect() }
    }

    pub(super) fn instructions(&self, block: Block) -> impl Iterator<Item = Instruction> {
        self.output.block_insts_and_edits(&self.program, ra::Block::new(self.places[block.index()] as usize)).map(
            |item| match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    Instruction::Move { from: place_of(from), to: place_of(to) }
                }
                InstOrEdit::Inst(instruction) => {
                    Instruction::Node(self.program.nodes[instruction.index()], self.places_at(instruction))
                }
            },
        )
    }
}
