//! The function around a pattern's instructions: entry, the search for a start, and the ways out.

use super::entry::Context;
use super::{CEILING, CONTEXT, Compiler, DATA, Facts, HANDLER, LENGTH, POSITION, REGISTERS, STACK, TEMP, TEXT};
use super::{context, register};
use crate::Outcome;
use crate::analysis::Next;
use crate::program::NO_SET;
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{ARG, Cond, Label, Mem, RESULT};
use std::mem::offset_of;

/// The start of the current attempt is the start of group 0.
const ATTEMPT_START: Mem = register(0);

impl Compiler<'_> {
    pub(super) fn function(&mut self) {
        let search = self.program.search;
        let [data, scan, attempt_failed, no_match, leave] = std::array::from_fn(|_| self.masm.label());
        self.enter(data, attempt_failed);

        self.masm.bind(scan);
        let mut next = Next::ANYTHING;
        if search.landmark != NO_SET {
            self.approach_landmark(no_match);
        } else if !search.once {
            next = self.outline(search.first).possible;
            self.skip_while(search.first, false, LENGTH);
            if !next.end {
                self.masm.branch(W32, Cond::Eq, POSITION, LENGTH, no_match);
            }
        } else {
            next = self.guard(search.first, next, no_match);
        }
        self.masm.store(W32, ATTEMPT_START, POSITION);
        self.facts = Some(Facts { fail: attempt_failed, next });
        self.body();

        self.masm.store(W32, register(1), POSITION);
        self.masm.mov(W32, RESULT, Outcome::Match as i32);
        self.masm.bind(leave);
        self.masm.pop_pair(CEILING, TEMP);
        self.masm.pop_pair(DATA, CONTEXT);
        self.masm.pop_pair(STACK, REGISTERS);
        self.masm.leave_frame();
        self.masm.ret();

        self.masm.bind(attempt_failed);
        if !search.once {
            self.next_start(scan, no_match);
        }
        self.masm.bind(no_match);
        self.masm.mov(W32, RESULT, Outcome::NoMatch as i32);
        self.masm.jump(leave);
        self.masm.bind(self.interrupted);
        self.masm.mov(W32, RESULT, Outcome::Interrupted as i32);
        self.masm.jump(leave);
        self.masm.bind(self.overflow);
        self.masm.store(W32, context(offset_of!(Context, start)), ATTEMPT_START);
        self.masm.mov(W32, RESULT, Outcome::Overflow as i32);
        self.masm.jump(leave);
        self.masm.bind(self.fail_anywhere);
        self.masm.jump_mem(HANDLER);

        self.deferred_code();
        self.masm.align(8);
        self.masm.bind(data);
        self.masm.data(self.data.bytes());
    }

    /// Moves on to the earliest start from which a match could reach the next landmark.
    fn approach_landmark(&mut self, no_match: Label) {
        let search = self.program.search;
        self.masm.mov(W32, CEILING, POSITION);
        self.masm.add(W32, POSITION, search.nearest as i32);
        self.skip_while(search.landmark, false, LENGTH);
        self.masm.branch(W32, Cond::Eq, POSITION, LENGTH, no_match);
        self.masm.sub(W32, POSITION, search.farthest as i32);
        self.masm.move_if(W32, Cond::Lt, POSITION, CEILING, POSITION, CEILING);
    }

    fn enter(&mut self, data: Label, attempt_failed: Label) {
        let masm = &mut *self.masm;
        masm.enter_frame();
        masm.push_pair(STACK, REGISTERS);
        masm.push_pair(DATA, CONTEXT);
        masm.push_pair(CEILING, TEMP);
        masm.mov(W64, CONTEXT, ARG[0]);
        masm.mov(W64, TEXT, context(offset_of!(Context, text)));
        masm.mov(W32, LENGTH, context(offset_of!(Context, length)));
        masm.mov(W32, POSITION, context(offset_of!(Context, start)));
        masm.mov(W64, STACK, context(offset_of!(Context, stack)));
        masm.mov(W64, REGISTERS, context(offset_of!(Context, registers)));
        masm.lea_label(DATA, data);
        masm.lea_label(TEMP, attempt_failed);
        masm.store(W64, HANDLER, TEMP);
        for group in 1..self.program.shape.group_count {
            masm.store(W64, register(group * 2), -1);
        }
    }

    fn next_start(&mut self, scan: Label, no_match: Label) {
        let (shape, search) = (self.program.shape, self.program.search);
        self.poll();
        self.masm.mov(W32, POSITION, ATTEMPT_START);
        if search.leading_run != NO_SET {
            self.skip_while(search.leading_run, true, LENGTH);
        }
        let advance = self.masm.label();
        self.masm.bind(advance);
        self.masm.add(W32, POSITION, 1);
        self.masm.lea(W64, TEMP, Mem::at(POSITION, shape.min_length as i32));
        self.masm.branch(W64, Cond::Above, TEMP, LENGTH, no_match);
        if shape.unicode && self.wide {
            self.masm.branch(W32, Cond::Eq, POSITION, LENGTH, scan);
            self.branch_if_within_pair(advance);
        }
        self.masm.jump(scan);
    }
}
