//! Leaving statements: `break`, `continue` and `return`, and the `finally` blocks and iterators on their way.

use super::Generator;
use crate::emitter::Label;
use crate::{Reg, op};
use glowplug_syntax::Name;

/// A statement that is open around the code being compiled.
pub(super) enum Control {
    Labelled(Name, Label),
    Break(Label),
    Continue(Label),
    /// Leaving it has work to do. That is compiled after it, outside its handlers, once for each way out.
    Guard {
        exits: Vec<(Exit, Label)>,
        /// Keeps the value being returned.
        value: Reg,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To the label of the control at this index.
    Jump(usize, Label),
    Return,
}

/// A compiled `Control::Guard`.
pub(super) struct Guarded {
    start: u32,
    end: u32,
    exits: Vec<(Exit, Label)>,
    value: Reg,
}

/// Why a finalizer runs. The ways out of its guard are numbered after these.
pub(super) const NORMAL: i32 = 0;
pub(super) const THROWING: i32 = 1;

impl Generator<'_> {
    pub(super) fn with_control(&mut self, control: Control, body: impl FnOnce(&mut Self)) {
        self.function.controls.push(control);
        body(self);
        self.function.controls.pop();
    }

    /// Where `break` or `continue` goes. The label is empty if there is none.
    pub(super) fn find_exit(&self, name: Name, is_break: bool) -> Option<(usize, Label)> {
        let controls = self.function.controls.iter().enumerate();
        let unlabelled = |(index, control): (usize, &Control)| match *control {
            Control::Break(label) if is_break => Some((index, label)),
            Control::Continue(label) if !is_break => Some((index, label)),
            _ => None,
        };
        if name == Name::EMPTY {
            return controls.rev().find_map(unlabelled);
        }
        let labelled = controls.clone().rev().find_map(|(index, control)| match *control {
            Control::Labelled(own, label) if own == name => Some((index, label)),
            _ => None,
        })?;
        if is_break { Some(labelled) } else { controls.skip(labelled.0).find_map(unlabelled) }
    }

    /// Whether a guard lies inside the control at `index`.
    pub(super) fn is_guarded(&self, index: usize) -> bool {
        self.function.controls[index..].iter().any(|control| matches!(control, Control::Guard { .. }))
    }

    /// `src` has the value of a `Return`.
    pub(super) fn leave(&mut self, exit: Exit, src: Reg) {
        match (self.first_step_of(exit, src), exit) {
            (Some(label), _) | (_, Exit::Jump(_, label)) => self.code.jump(label),
            (None, Exit::Return) => self.return_from_function(src),
        }
    }

    /// Readies the innermost guard on the way out, if there is one, and gives the label of its code for this exit.
    pub(super) fn first_step_of(&mut self, exit: Exit, src: Reg) -> Option<Label> {
        let outermost = if let Exit::Jump(index, _) = exit { index } else { 0 };
        for control in self.function.controls[outermost..].iter_mut().rev() {
            let Control::Guard { exits, value } = control else { continue };
            if exit == Exit::Return {
                self.code.copy(*value, src);
            }
            let label = exits.iter().find(|(known, _)| *known == exit).map(|&(_, label)| label).unwrap_or_else(|| {
                let label = self.code.label();
                exits.push((exit, label));
                label
            });
            return Some(label);
        }
        None
    }

    /// Allocates the guard's register, which the caller releases.
    pub(super) fn guarded(&mut self, body: impl FnOnce(&mut Self)) -> Guarded {
        let (value, start) = (self.code.allocate(), self.code.offset());
        self.function.controls.push(Control::Guard { exits: Vec::new(), value });
        body(self);
        let exits = match self.function.controls.pop() {
            Some(Control::Guard { exits, .. }) => exits,
            _ => Vec::new(),
        };
        Guarded { start, end: self.code.offset(), exits, value }
    }

    /// Compiles the abrupt ways out of a guard, each with its own copy of `close`, which is told if it is for a throw.
    pub(super) fn close_on_exits(&mut self, guarded: Guarded, close: impl Fn(&mut Self, bool)) {
        self.code.catch(guarded.start, guarded.end, guarded.value);
        close(self, true);
        self.code.emit(op::Rethrow { src: guarded.value });
        for (exit, label) in guarded.exits {
            self.code.bind(label);
            close(self, false);
            self.leave(exit, guarded.value);
        }
    }

    /// Runs `close` if `body` ends abruptly.
    pub(super) fn with_closing(&mut self, body: impl FnOnce(&mut Self), close: impl Fn(&mut Self, bool)) {
        let (top, end) = (self.code.top(), self.code.label());
        let guarded = self.guarded(body);
        self.code.jump(end);
        self.close_on_exits(guarded, close);
        self.code.bind(end);
        self.code.release(top);
    }

    /// Runs `finalizer` however `body` ends. It gets the registers of the reason and of any exception.
    pub(super) fn with_finalizer(&mut self, body: impl FnOnce(&mut Self), finalizer: impl FnOnce(&mut Self, Reg, Reg)) {
        let (reason, entry, end) = (self.code.allocate(), self.code.label(), self.code.label());
        let guarded = self.guarded(body);
        let completes = self.code.is_reachable();
        self.code.emit(op::LoadInt { dst: reason, value: NORMAL });
        for (value, &(_, label)) in (THROWING + 1..).zip(&guarded.exits) {
            self.code.jump(entry);
            self.code.bind(label);
            self.code.emit(op::LoadInt { dst: reason, value });
        }
        self.code.jump(entry);
        self.code.catch(guarded.start, guarded.end, guarded.value);
        self.code.emit(op::LoadInt { dst: reason, value: THROWING });
        self.code.bind(entry);
        finalizer(self, reason, guarded.value);
        if completes {
            self.code.branch(end, |target| op::JumpIfStrictEqInt { lhs: reason, rhs: NORMAL, expect: true, target });
        }
        for (rhs, &(exit, _)) in (THROWING + 1..).zip(&guarded.exits) {
            let other = self.code.label();
            self.code.branch(other, |target| op::JumpIfStrictEqInt { lhs: reason, rhs, expect: false, target });
            self.leave(exit, guarded.value);
            self.code.bind(other);
        }
        self.code.emit(op::Rethrow { src: guarded.value });
        self.code.bind(end);
        self.code.release(reason);
    }

    /// Runs `handler` if `body` throws, with the exception in `dst`.
    pub(super) fn with_handler(&mut self, dst: Reg, body: impl FnOnce(&mut Self), handler: impl FnOnce(&mut Self)) {
        let (start, done) = (self.code.offset(), self.code.label());
        body(self);
        let end = self.code.offset();
        self.code.jump(done);
        self.code.catch(start, end, dst);
        handler(self);
        self.code.bind(done);
    }
}
