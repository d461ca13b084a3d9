//! Collects one function's instructions: patches jumps, drops what cannot be reached, and hands out registers.

use crate::positions::PositionWriter;
use crate::{
    CompiledFunction, Const, Constant, Handler, Opcode, Operand, Operands, Reg, Role, SourcePosition, Target, op,
};
use glowplug_syntax::Name;

/// Leaves room for the few registers that code names past the ones it has just been given.
const MAX_REGISTERS: usize = 65_000;
const MAX_CODE_SIZE: usize = 1 << 30;

/// A place further on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label(u32);

/// Jumps that await their target, linked through their target operands: an offset plus one, or zero for none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Chain(u32);

impl Chain {
    const EMPTY: Chain = Chain(0);
}

pub(crate) struct Emitter {
    pub function: CompiledFunction,
    positions: PositionWriter,
    labels: Vec<Chain>,
    /// The jumps to the next instruction. If that is itself a jump, they go straight to its target.
    landing: Chain,
    /// The last instruction can go on to the next.
    flows: bool,
    /// Something refers to this offset, so the code before it stays as it is.
    fixed: usize,
    /// The first free register. They are given out and taken back as a stack.
    top: u16,
    /// The variable that each register holds, or the empty name for a temporary.
    variables: Vec<Name>,
    overflowed: bool,
}

impl Emitter {
    pub fn new() -> Emitter {
        Emitter {
            function: CompiledFunction::default(),
            positions: PositionWriter::default(),
            labels: Vec::new(),
            landing: Chain::EMPTY,
            flows: true,
            fixed: 0,
            top: 0,
            variables: Vec::new(),
            overflowed: false,
        }
    }

    /// Avoids regrowing the buffers for a function of about this much source.
    pub fn reserve(&mut self, source_size: usize) {
        self.function.code.reserve(source_size.min(2048) * 2 + 16);
        self.positions.bytes.reserve(source_size.min(2048) / 3);
    }

    /// `None` if the function is too large.
    pub fn finish(mut self) -> Option<CompiledFunction> {
        self.function.positions = self.positions.bytes;
        self.function.register_count = self.variables.len() as u16;
        (!self.overflowed).then_some(self.function)
    }

    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.flows || self.landing != Chain::EMPTY
    }

    #[inline]
    pub fn emit<T: Operands>(&mut self, instruction: T) {
        if self.landing != Chain::EMPTY {
            self.land();
        }
        if self.flows {
            if self.function.code.len() > MAX_CODE_SIZE {
                self.overflowed = true;
                return;
            }
            instruction.encode(&mut self.function.code);
            use Opcode::*;
            self.flows = !matches!(T::OPCODE, Jump | Loop | Return | ReturnUndefined | Throw | Rethrow);
        }
    }

    #[inline]
    pub fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(op::Move { dst, src });
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(Chain::EMPTY);
        Label(self.labels.len() as u32 - 1)
    }

    /// Emits an instruction that may jump to `label`.
    #[inline]
    pub fn branch<T: Operands>(&mut self, label: Label, instruction: impl FnOnce(Target) -> T) {
        let (offset, chain) = (self.function.code.len(), self.labels[label.0 as usize]);
        self.emit(instruction(Target(chain.0 as i32)));
        if self.function.code.len() != offset {
            self.labels[label.0 as usize] = Chain(offset as u32 + 1);
        }
    }

    pub fn jump(&mut self, label: Label) {
        let landing = std::mem::take(&mut self.landing);
        self.labels[label.0 as usize] = self.join(landing, self.labels[label.0 as usize]);
        self.branch(label, |target| op::Jump { target });
    }

    /// A `JumpTable` and its jumps.
    pub fn jump_table(&mut self, src: Reg, low: i32, labels: &[Label]) {
        if !self.is_reachable() {
            return;
        }
        self.emit(op::JumpTable { src, low, count: labels.len() as u32 });
        for &label in labels {
            self.branch(label, |target| op::Jump { target });
            self.flows = true;
        }
        self.offset();
    }

    pub fn bind(&mut self, label: Label) {
        let mut chain = std::mem::take(&mut self.labels[label.0 as usize]);
        if let Some(last) = (chain.0 as usize).checked_sub(1)
            && last + op::Jump::SIZE == self.function.code.len()
            && last >= self.fixed
            && self.function.code[last] == Opcode::Jump as u8
        {
            chain = self.link(chain).1;
            self.function.code.truncate(last);
            if let Some(map) = &mut self.function.map {
                map.truncate(last as u32);
            }
            self.flows = true;
        }
        self.landing = self.join(chain, self.landing);
    }

    /// Where the target operand of a chain's first jump is, and the rest of the chain.
    fn link(&self, chain: Chain) -> (usize, Chain) {
        let (code, offset) = (&self.function.code, chain.0 as usize - 1);
        let operand = offset + Opcode::from_byte(code[offset]).position_of(Role::Target).unwrap_or(0);
        (operand, Chain(u32::read(&code[operand..])))
    }

    /// The offsets of the jumps that wait for a label, the latest additions first.
    pub fn jumps_to(&self, label: Label) -> impl Iterator<Item = u32> {
        let unless_empty = |chain: Chain| Some(chain).filter(|&chain| chain != Chain::EMPTY);
        std::iter::successors(unless_empty(self.labels[label.0 as usize]), move |&chain| {
            unless_empty(self.link(chain).1)
        })
        .map(|chain| chain.0 - 1)
    }

    fn patch(&mut self, operand: usize, value: u32) {
        self.function.code[operand..][..4].copy_from_slice(&value.to_le_bytes());
    }

    fn join(&mut self, first: Chain, second: Chain) -> Chain {
        if first == Chain::EMPTY || second == Chain::EMPTY {
            return Chain(first.0 | second.0);
        }
        let (mut operand, mut rest) = self.link(first);
        while rest != Chain::EMPTY {
            (operand, rest) = self.link(rest);
        }
        self.patch(operand, second.0);
        first
    }

    #[inline(never)]
    fn land(&mut self) {
        let (here, mut chain) = (self.function.code.len(), std::mem::take(&mut self.landing));
        while chain != Chain::EMPTY {
            let (operand, rest) = self.link(chain);
            self.patch(operand, here as u32 - (chain.0 - 1));
            chain = rest;
        }
        (self.flows, self.fixed) = (true, here);
    }

    /// How many bytes there are so far. Unlike `offset`, it lets a last jump still be taken back.
    #[inline]
    pub fn size(&self) -> u32 {
        self.function.code.len() as u32
    }

    /// The offset of the next instruction.
    #[inline]
    pub fn offset(&mut self) -> u32 {
        self.fixed = self.function.code.len();
        self.fixed as u32
    }

    /// The offset for `repeat`.
    pub fn loop_head(&mut self) -> u32 {
        if self.landing != Chain::EMPTY {
            self.land();
        }
        self.offset()
    }

    pub fn repeat(&mut self, head: u32) {
        let target = Target(head as i32 - self.offset() as i32);
        self.emit(op::Loop { target });
    }

    /// Starts the handler for the code in `start..end`. Control must not flow into it.
    pub fn catch(&mut self, start: u32, end: u32, dst: Reg) {
        debug_assert!(!self.is_reachable() || self.overflowed);
        if start < end {
            let target = self.offset();
            self.function.handlers.push(Handler { start, end, target });
            self.flows = true;
            self.emit(op::Catch { dst });
        }
    }

    /// Gives the source position of the instructions that follow.
    #[inline]
    pub fn at(&mut self, position: u32) {
        self.locate(SourcePosition { position, subject: None });
    }

    #[inline]
    pub fn locate(&mut self, position: SourcePosition) {
        if self.is_reachable() {
            let offset = self.offset();
            self.positions.add(offset, position);
        }
    }

    pub fn constant(&mut self, constant: Constant) -> Const {
        self.function.constants.push(constant);
        Const(self.function.constants.len() as u32 - 1)
    }

    /// The register that `allocate` gives next.
    #[inline]
    pub fn top(&self) -> Reg {
        Reg(self.top)
    }

    /// Takes back the registers from `top` on.
    #[inline]
    pub fn release(&mut self, top: Reg) {
        self.top = top.0;
    }

    #[inline]
    pub fn allocate(&mut self) -> Reg {
        let register = self.top;
        match self.variables.get_mut(usize::from(register)) {
            Some(variable) => *variable = Name::EMPTY,
            None if usize::from(register) >= MAX_REGISTERS => {
                self.overflowed = true;
                return Reg(register);
            }
            None => self.variables.push(Name::EMPTY),
        }
        self.top += 1;
        Reg(register)
    }

    /// The first of `count` consecutive registers.
    #[inline]
    pub fn allocate_many(&mut self, count: usize) -> Reg {
        let first = self.top();
        for _ in 0..count {
            self.allocate();
        }
        first
    }

    /// From now on the register holds a variable, so only an assignment to that may write it.
    #[inline]
    pub fn dedicate(&mut self, register: Reg, name: Name) {
        if let Some(variable) = self.variables.get_mut(usize::from(register.0)) {
            *variable = name;
        }
    }

    #[inline]
    pub fn variable_in(&self, register: Reg) -> Option<Name> {
        self.variables.get(usize::from(register.0)).copied().filter(|&name| name != Name::EMPTY)
    }

    /// A register for the steps towards a result: `dst` itself, unless it holds a variable.
    #[inline]
    pub fn scratch(&mut self, dst: Reg) -> Reg {
        if self.variable_in(dst).is_some() { self.allocate() } else { dst }
    }
}
