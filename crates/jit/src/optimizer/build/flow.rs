//! What can be told from a function's bytecode alone: its loops, and which registers are live where.

use glowplug_bytecode::{Instruction, Opcode, Operands, Reg, Target, instructions, op};
use glowplug_vm::{Bytecode, Vm};
use std::ops::Range;

pub(super) type Registers = Range<u16>;

/// What an instruction does with registers and with control.
#[derive(Default)]
pub(super) struct Summary {
    pub(super) reads: [Registers; 3],
    /// Only when it goes on to the next instruction.
    pub(super) writes: [Registers; 2],
    pub(super) target: Option<Target>,
}

pub(super) fn summarize(instruction: Instruction) -> Summary {
    use Instruction as I;
    let (one, many) = (|register: Reg| register.0..register.0 + 1, |first: Reg, count: u16| first.0..first.0 + count);
    let mut summary = Summary::default();
    macro_rules! rows {
        (|$op:ident| $($($name:ident)|+ => $body:expr,)*) => {
            match instruction { $($(#[allow(unused_variables)] I::$name($op) => $body,)+)* }
        };
    }
    let mut set = |reads: &[Registers], writes: &[Registers], target: Option<Target>| {
        summary.reads[..reads.len()].clone_from_slice(reads);
        summary.writes[..writes.len()].clone_from_slice(writes);
        summary.target = target;
    };
    rows! { |op|
        LoadUndefined | LoadNull | LoadHole | LoadBool | LoadInt | LoadDouble | LoadString | LoadConstant | LoadOuter
        | LoadOuterChecked | LoadGlobal | CreateRegExp | Catch | CreateCoroutine => set(&[], &[one(op.dst)], None),
        Move | Increment | Negate | BitNot | ToNumber | ToNumeric | ToString | ToKey | TypeOf => set(&[one(op.src)], &[one(op.dst)], None),
        Add | Sub | Mul | Div | Rem | Pow | BitAnd | BitOr | BitXor | Shl | Sar | Shr => set(&[one(op.lhs), one(op.rhs)], &[one(op.dst)], None),
        AddInt | SubInt | BitAndInt | BitOrInt | ShlInt | SarInt | ShrInt => set(&[one(op.lhs)], &[one(op.dst)], None),
        Clear => set(&[], &[many(op.first, op.count)], None),
        CoerceThis => set(&[one(Reg::THIS)], &[one(Reg::THIS)], None),
        CheckInitialized | StoreOuter | StoreGlobal | Return | Throw | Rethrow => set(&[one(op.src)], &[], None),
        Count | ReturnUndefined => {},
        CreateScope => set(&[one(op.parent)], &[one(op.dst)], None),
        CloneScope => set(&[one(op.scope)], &[one(op.scope)], None),
        LoadSlot | CreateClosure => set(&[one(op.scope)], &[one(op.dst)], None),
        StoreSlot => set(&[one(op.scope), one(op.src)], &[], None),
        Concat | CreateObject | CreateArray | CallRuntime => set(&[many(op.first, op.count)], &[one(op.dst)], None),
        InstanceOf => set(&[one(op.value), one(op.constructor)], &[one(op.dst)], None),
        In => set(&[one(op.key), one(op.object)], &[one(op.dst)], None),
        Jump | Loop => set(&[], &[], Some(op.target)),
        JumpIfTruthy | JumpIfUndefined | JumpIfNull | JumpIfNullish | JumpIfHole | JumpIfObject | JumpIfType => set(&[one(op.src)], &[], Some(op.target)),
        JumpIfStrictEq | JumpIfLooseEq | JumpIfCompare => set(&[one(op.lhs), one(op.rhs)], &[], Some(op.target)),
        JumpIfStrictEqInt | JumpIfStrictEqBool | JumpIfStrictEqString | JumpIfCompareInt => set(&[one(op.lhs)], &[], Some(op.target)),
        JumpTable => set(&[one(op.src)], &[], None),
        GetNamed | GetLength => set(&[one(op.object)], &[one(op.dst)], None),
        SetNamed | DefineNamed => set(&[one(op.object), one(op.src)], &[], None),
        GetKeyed | Delete | GetPrivate => set(&[one(op.object), one(op.key)], &[one(op.dst)], None),
        SetKeyed | DefineKeyed | SetPrivate | DefinePrivate => set(&[one(op.object), one(op.key), one(op.src)], &[], None),
        Append => set(&[one(op.array), many(op.first, op.count)], &[], None),
        AppendSpread => set(&[one(op.array), one(op.iterable)], &[], None),
        Call | Construct => set(&[many(op.window, 2 + op.count)], &[one(op.dst)], None),
        CallPlain => set(&[one(op.window), many(op.window.plus(2), op.count)], &[one(op.dst)], None),
        CallSpread | ConstructSpread => set(&[many(op.window, 3)], &[one(op.dst)], None),
        ForInOpen => set(&[one(op.src)], &[many(op.state, 4)], None),
        ForInNext => set(&[many(op.state, 4)], &[one(op.state.plus(2)), one(op.dst)], Some(op.done)),
        IteratorOpen => set(&[one(op.src)], &[many(op.state, 2)], None),
        IteratorNext => set(&[many(op.state, 2)], &[one(op.state.plus(1)), one(op.dst)], Some(op.done)),
        IteratorClose => set(&[many(op.state, 2)], &[], None),
        Suspend => set(&[one(op.coroutine), one(op.src)], &[many(op.received, 2)], None),
    }
    summary
}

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
    pub(super) summary: Summary,
    /// These are indices of steps.
    pub(super) target: Option<usize>,
    pub(super) handler: Option<usize>,
    /// If a loop starts here: its last step.
    pub(super) loop_end: Option<usize>,
    pub(super) is_in_loop: bool,
    pub(super) calls_before: u32,
}

pub(super) struct Flow {
    pub(super) steps: Vec<Step>,
    /// The size of a set, in words.
    width: usize,
    /// For each step, the registers that are live before it.
    live: Vec<u64>,
}

impl Flow {
    /// `None` if a loop can be entered other than at its start.
    pub(super) fn of(vm: &Vm, bytecode: Bytecode, register_count: u16) -> Option<Flow> {
        let (bytes, mut calls_before) = (bytecode.bytes(vm), 0);
        let step = |(position, opcode): (usize, Opcode)| {
            let (summary, calls) = (summarize(Instruction::decode(&bytes[position..])), calls_before);
            calls_before += u32::from(opcode.is_call());
            let position = position as u32;
            Step {
                position,
                opcode,
                summary,
                target: None,
                handler: None,
                loop_end: None,
                is_in_loop: false,
                calls_before: calls,
            }
        };
        let (steps, width): (Vec<Step>, _) =
            (instructions(bytes).map(step).collect(), usize::from(register_count).div_ceil(64));
        let mut flow = Flow { live: vec![0; (steps.len() + 1) * width], steps, width };
        for index in 0..flow.steps.len() {
            let Step { position, opcode, ref summary, .. } = flow.steps[index];
            let mut target = summary.target.map(|target| flow.index_of(position.wrapping_add_signed(target.0)));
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
                use Opcode::*;
                let include = |next: &mut [u64], other: usize| {
                    next.iter_mut().zip(&self.live[other * width..]).for_each(|(word, other)| *word |= other)
                };
                next.fill(0);
                if !matches!(step.opcode, Jump | Loop | Return | ReturnUndefined | Throw | Rethrow) {
                    include(&mut next, index + 1);
                    for register in step.summary.writes.iter().cloned().flatten() {
                        next[usize::from(register / 64)] &= !(1 << (register % 64));
                    }
                }
                if let (JumpTable, Some(default)) = (step.opcode, step.target) {
                    (index + 1..default).for_each(|jump| include(&mut next, jump));
                }
                step.target.into_iter().chain(step.handler).for_each(|other| include(&mut next, other));
                step.summary.reads.iter().for_each(|registers| add(&mut next, registers.clone()));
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
            .flat_map(|step| &step.summary.writes)
            .for_each(|registers| add(&mut words, registers.clone()));
        move |register| Set(&words).has(register)
    }
}
