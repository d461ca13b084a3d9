//! The code for each instruction. Each takes the facts before it and returns those after, or `None` if it never goes on.

use super::entry::Context;
use super::{
    CEILING, CHARACTER, CONTEXT, FIRST_VALUE, FLOOR, LENGTH, POSITION, SECOND_VALUE, STACK, TEMP, TEMP2, TEXT,
};
use super::{Compiler, Deferred, Facts, context, register};
use crate::analysis::Next;
use crate::charset::Bitmap;
use crate::program::{BACKWARD, DECODE, IGNORE_CASE, NEGATED, NO_SET, Op};
use crate::tree::UNBOUNDED;
use glowplug_asm::Width::{W8, W16, W32, W64};
use glowplug_asm::{ARG, Cond, Label, Mem, RESULT};
use std::mem::offset_of;

impl Compiler<'_> {
    fn decodes(&self, mode: u32) -> bool {
        self.wide && mode & DECODE != 0
    }

    pub(super) fn consumes_one_unit(&self, op: Op) -> bool {
        match op {
            Op::Unit { .. } => true,
            Op::Set { mode, .. } => mode & BACKWARD == 0 && !self.decodes(mode),
            _ => false,
        }
    }

    /// Instructions that each consume one unit share one bounds check, and literal units are compared together.
    pub(super) fn unit_run(&mut self, run: &[(u32, Op)], Facts { fail, next }: Facts) -> Option<Facts> {
        if !self.wide && run.iter().any(|(_, op)| matches!(op, Op::Unit { unit: 256.. })) {
            self.masm.jump(fail);
            return None;
        }
        if run.len() > 1 {
            self.masm.lea(W32, TEMP, Mem::at(POSITION, run.len() as i32));
            self.masm.branch(W32, Cond::Above, TEMP, LENGTH, fail);
        } else if next.end {
            self.branch_at_edge(false, fail);
        }
        let accepted = match run[0].1 {
            Op::Set { set, .. } => self.outline(set).certain,
            Op::Unit { unit } => Next { low: Bitmap::range(unit, unit), high: !self.wide, end: false },
            _ => Next::NOTHING,
        };
        let mut index = usize::from(next.is_within(accepted | Next::END));
        while let Some(&(_, op)) = run.get(index) {
            if let Op::Set { set, .. } = op {
                self.load_unit(index as i32);
                self.branch_on_set(set, false, fail);
                index += 1;
            } else {
                index += self.compare_units(run, index, fail);
            }
        }
        self.masm.add(W32, POSITION, run.len() as i32);
        Some(Facts { fail, next: Next::ANYTHING })
    }

    /// Compares up to four bytes of the literal units that start at `index`, and returns how many units that was.
    fn compare_units(&mut self, run: &[(u32, Op)], index: usize, fail: Label) -> usize {
        let unit_bytes = usize::from(self.unit_bytes());
        let units =
            run[index..].iter().map_while(|&(_, op)| if let Op::Unit { unit } = op { Some(unit) } else { None });
        let count = 1 << units.clone().take(4 / unit_bytes).count().ilog2();
        let bits = units.take(count).zip(0..).fold(0, |bits, (unit, lane)| bits | unit << (8 * unit_bytes * lane));
        let width = [W8, W16, W32][count * unit_bytes / 2];
        // Through a register, as a 16-bit immediate is slow to decode.
        self.masm.mov(width, CHARACTER, self.unit_at(POSITION, index as i32));
        self.masm.branch(W32, Cond::Ne, CHARACTER, bits as i32, fail);
        count
    }

    pub(super) fn instruction(&mut self, op: Op, facts: Facts) -> Option<Facts> {
        let Facts { mut fail, mut next } = facts;
        match op {
            Op::Unit { .. } => unreachable!("units are compiled in runs"),
            Op::Set { mode, set } => {
                self.read_character(mode & BACKWARD != 0, self.decodes(mode), fail);
                self.branch_on_set(set, false, fail);
                next = Next::ANYTHING;
            }
            Op::Peek { mode, set } => self.branch_on_neighbour(set, mode & BACKWARD != 0, mode & NEGATED != 0, fail),
            Op::Span { mode, set, min, max, follow } => return Some(self.span(mode, set, (min, max), follow, fail)),
            Op::Start {} => self.masm.branch(W32, Cond::Ne, POSITION, 0, fail),
            Op::End {} => self.masm.branch(W32, Cond::Ne, POSITION, LENGTH, fail),
            Op::WordBoundary { mode, set } => self.word_boundary(set, mode & NEGATED != 0, facts),
            Op::Reference { mode, pair } => {
                if mode & (BACKWARD | IGNORE_CASE) != 0 || self.decodes(mode) {
                    self.call_reference(mode, pair, fail);
                } else {
                    self.plain_reference(pair, fail);
                }
                next = Next::ANYTHING;
            }
            Op::Guard { set, target } => {
                let refused = next & !self.outline(set).certain;
                let label = self.target(target, Facts { fail, next: refused });
                next = self.guard(set, next, label);
            }
            Op::Push { target } => {
                let target = self.target(target, facts);
                fail = self.push();
                self.masm.store(W32, FIRST_VALUE, POSITION);
                self.deferred.push(Deferred::Resume { handler: fail, target });
            }
            Op::Jump { target } => {
                let label = self.target(target, facts);
                self.masm.jump(label);
                return None;
            }
            Op::Fail {} => {
                self.masm.jump(fail);
                return None;
            }
            // It is the last instruction, and the code that reports a match comes next.
            Op::Succeed {} => return None,
            Op::Save { register: index } => self.masm.store(W32, register(index), POSITION),
            Op::Preserve { pair } => fail = self.preserve(pair, fail),
            Op::Reset { pair } => {
                fail = self.preserve(pair, fail);
                self.masm.store(W64, register(pair), -1);
            }
            Op::Count { register: index } => self.masm.add_to_memory(W32, register(index), 1),
            Op::JumpIfFewer { register: index, turns, target } => {
                let label = self.target(target, facts);
                self.masm.branch(W32, Cond::Lt, register(index), turns as i32 - 1, label);
            }
            Op::JumpIfReached { register: index, turns, target } => {
                let label = self.target(target, facts);
                self.masm.branch(W32, Cond::Ge, register(index), turns as i32 - 1, label);
            }
            Op::RequireProgress { register: index } => self.masm.branch(W32, Cond::Eq, POSITION, register(index), fail),
            // The stack is smaller than 4 GiB, so the low half of an address is enough to find it again.
            Op::Mark { pair } => {
                self.masm.store(W32, register(pair), STACK);
                self.masm.store(W32, register(pair + 1), POSITION);
            }
            Op::Cut { pair } => {
                self.masm.mov(W32, TEMP, STACK);
                self.masm.sub(W32, TEMP, register(pair));
                self.masm.sub(W64, STACK, TEMP);
                self.masm.mov(W32, POSITION, register(pair + 1));
                (fail, next) = (self.fail_anywhere, Next::ANYTHING);
            }
        }
        Some(Facts { fail, next })
    }

    fn preserve(&mut self, pair: u32, below: Label) -> Label {
        let handler = self.push();
        self.copy_pair(FIRST_VALUE, register(pair));
        self.deferred.push(Deferred::Restore { handler, pair, below });
        handler
    }

    /// Jumps if the membership of the unit on one side is `member`. Past the edge there are no members.
    fn branch_on_neighbour(&mut self, set: u32, backward: bool, member: bool, label: Label) {
        let past = self.masm.label();
        self.branch_at_edge(backward, if member { past } else { label });
        self.load_unit(-i32::from(backward));
        self.branch_on_set(set, member, label);
        self.masm.bind(past);
    }

    fn word_boundary(&mut self, word: u32, negated: bool, Facts { fail, next }: Facts) {
        if next.is_within(self.outline(word).certain) {
            return self.branch_on_neighbour(word, true, !negated, fail);
        }
        let [before_word, done] = std::array::from_fn(|_| self.masm.label());
        self.branch_on_neighbour(word, false, true, before_word);
        self.branch_on_neighbour(word, true, negated, fail);
        self.masm.jump(done);
        self.masm.bind(before_word);
        self.branch_on_neighbour(word, true, !negated, fail);
        self.masm.bind(done);
    }

    fn span(&mut self, mode: u32, set: u32, (min, max): (u32, u32), follow: u32, fail: Label) -> Facts {
        let decode = self.decodes(mode);
        if min > 0 || follow != NO_SET {
            self.masm.lea(W32, FLOOR, Mem::at(POSITION, min as i32));
        }
        if decode {
            let [again, done] = std::array::from_fn(|_| self.masm.label());
            self.masm.bind(again);
            self.masm.mov(W32, CEILING, POSITION);
            self.read_character(false, true, done);
            self.branch_on_set(set, true, again);
            self.masm.mov(W32, POSITION, CEILING);
            self.masm.bind(done);
        } else if max == UNBOUNDED {
            self.skip_while(set, true, LENGTH);
        } else if max == 1 {
            let absent = self.masm.label();
            self.branch_on_neighbour(set, false, false, absent);
            self.masm.add(W32, POSITION, 1);
            self.masm.bind(absent);
        } else {
            self.masm.lea(W32, CEILING, Mem::at(POSITION, max as i32));
            self.masm.move_if(W32, Cond::Above, CEILING, LENGTH, CEILING, LENGTH);
            self.skip_while(set, true, CEILING);
        }
        if min > 0 {
            self.masm.branch(W32, Cond::Below, POSITION, FLOOR, fail);
        }
        if follow == NO_SET {
            return Facts { fail, next: Next::ANYTHING };
        }
        let [retreat, resume] = std::array::from_fn(|_| self.masm.label());
        let handler = self.push();
        self.masm.store(W32, SECOND_VALUE, FLOOR);
        let next = self.guard(follow, Next::ANYTHING, retreat);
        self.masm.bind(resume);
        self.masm.store(W32, FIRST_VALUE, POSITION);
        self.deferred.push(Deferred::Retreat { handler, retreat, resume, below: fail, follow, decode });
        Facts { fail: handler, next }
    }

    /// A forward reference that compares units exactly.
    fn plain_reference(&mut self, pair: u32, fail: Label) {
        let (from, to) = (TEMP, TEMP2);
        let [again, done] = std::array::from_fn(|_| self.masm.label());
        self.masm.mov(W32, from, register(pair));
        self.masm.mov(W32, to, register(pair + 1));
        self.masm.branch(W32, Cond::Lt, from, 0, done);
        self.masm.bind(again);
        self.masm.branch(W32, Cond::Ge, from, to, done);
        self.branch_at_edge(false, fail);
        self.load_unit(0);
        self.masm.branch(self.unit_width(), Cond::Ne, CHARACTER, self.unit_at(from, 0), fail);
        self.masm.add(W32, from, 1);
        self.masm.add(W32, POSITION, 1);
        self.masm.jump(again);
        self.masm.bind(done);
    }

    fn call_reference(&mut self, mode: u32, pair: u32, fail: Label) {
        self.masm.push_pair(TEXT, LENGTH);
        self.masm.mov(W64, ARG[1], POSITION);
        self.masm.mov(W64, ARG[0], CONTEXT);
        self.masm.mov(W32, ARG[2], pair as i32);
        self.masm.mov(W32, ARG[3], mode as i32);
        self.masm.call_mem(context(offset_of!(Context, follow_reference)));
        self.masm.mov(W32, POSITION, RESULT);
        self.masm.pop_pair(TEXT, LENGTH);
        self.masm.branch(W32, Cond::Lt, POSITION, 0, fail);
    }
}
