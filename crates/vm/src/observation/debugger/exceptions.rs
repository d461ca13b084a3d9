//! Pausing at exceptions and rejections. `foresight` says whether the program will catch them.
//!
//! An exception pauses in the first of the program's frames that it reaches. So one that a built-in or the host's library throws
//! and catches by itself is never seen.

use super::Pause;
use crate::Vm;
use crate::execution::{Completion, Frame};
use crate::realm::Promise;
use crate::value::Value;

#[derive(Clone, Copy)]
pub struct Thrown {
    pub value: Value,
    /// Whether a handler is in sight.
    pub is_caught: bool,
    pub is_rejection: bool,
}

#[derive(Default)]
pub(super) struct State {
    pauses: bool,
    /// The pending exception has yet to reach a frame of the program.
    is_fresh: bool,
    /// The bits of the last values that paused, the latest first. They do not pause again as they pass through `await`.
    recent: [Option<u64>; 32],
    /// What the running job settles. The job keeps it alive.
    pub(super) job_promise: Option<Promise>,
}

impl Vm {
    pub fn pause_at_exceptions(&mut self, pauses: bool) {
        if let Some(debugger) = &mut self.debugger {
            debugger.exceptions.pauses = pauses;
        }
    }

    /// `None` if there is no debugger, or if the program is paused.
    pub(super) fn exception_state(&mut self) -> Option<&mut State> {
        self.debugger.as_mut().filter(|debugger| debugger.paused.is_none()).map(|debugger| &mut debugger.exceptions)
    }

    #[inline]
    pub(crate) fn note_throw(&mut self) {
        if let Some(state) = self.exception_state() {
            state.is_fresh = state.pauses;
        }
    }

    /// The pending exception has reached this frame, which `has_handler` for it or is about to be left.
    #[cold]
    pub(crate) fn debug_unwinding(&mut self, frame: Frame, pc: u32, has_handler: bool) {
        let value = self.exception;
        if !frame.callee().code(self).is_debuggable(self) || self.termination.is_some() {
            return;
        }
        let Some(state) = self.exception_state() else { return };
        let (is_fresh, is_repeated) = (std::mem::take(&mut state.is_fresh), state.recent.contains(&Some(value.bits())));
        (self.frame, self.pc) = (frame, pc);
        if is_fresh && !(is_repeated && self.map_at(frame, pc).is_some_and(|(map, at)| map.rethrows.contains(&at))) {
            let thrown = Thrown { value, is_caught: self.will_be_caught(), is_rejection: false };
            // If the handler has terminated the program, unwinding goes on all the same.
            _ = self.pause_at(frame, pc, thrown);
        }
        if !has_handler {
            self.follow_step_out_of(frame);
        }
    }

    /// For a promise that is about to be rejected. It gives what to pass to `debug_rejection` afterwards.
    #[cold]
    pub(crate) fn foresee_rejection(&mut self, promise: Promise, value: Value) -> Option<Thrown> {
        self.exception_state().filter(|state| state.pauses && state.recent[0] != Some(value.bits()))?;
        // Only a rejection that the program has asked for itself counts.
        let is_script = |frame: &Frame| !frame.callee().code(self).is_built_in(self);
        let caller = self.frames_of_job().find(is_script)?;
        let is_programs = caller != self.frame && caller.callee().code(self).is_debuggable(self);
        is_programs.then(|| Thrown {
            value,
            is_caught: self.is_handled(promise) || self.will_be_caught(),
            is_rejection: true,
        })
    }

    #[cold]
    pub(crate) fn debug_rejection(&mut self, thrown: Thrown) -> Completion<()> {
        let innermost = self.program_frames_from(self.frame, self.pc).next();
        innermost.map_or(Ok(()), |(frame, pc)| self.pause_at(frame, pc, thrown))
    }

    fn pause_at(&mut self, frame: Frame, pc: u32, thrown: Thrown) -> Completion<()> {
        if let Some(State { recent, .. }) = self.exception_state() {
            recent.rotate_right(1);
            recent[0] = Some(thrown.value.bits());
        }
        self.pause(frame, pc, None, Pause { thrown: Some(thrown), ..Pause::default() })
    }
}
