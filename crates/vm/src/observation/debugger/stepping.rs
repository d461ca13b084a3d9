//! Following a step to the stop at which it ends: out of frames, and across `await`.

use crate::Vm;
use crate::execution::frame::Pc;
use crate::execution::{Coroutine, Frame};
use crate::value::Value;
use glowplug_bytecode::{FunctionKind, Opcode, Operands, Suspension, op};

/// How a paused program goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Onward {
    /// As if it had not paused. A step that was under way goes on to the next place at which it could end.
    AsBefore,
    Continue,
    StepInto,
    StepOver,
    StepOut,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// It ends at the next stop, wherever that is.
    Into,
    /// It ends at this frame's next stop. If the frame is left first, it becomes `Into`.
    Over(Frame),
    /// When this frame is left, it becomes `Over` the caller.
    Out(Frame),
    /// The frame is suspended. When `Roots::stepped_coroutine` resumes, it becomes `Out` of that or `Over` it again.
    Suspended { is_out: bool },
}

impl Step {
    pub(super) fn ends_in(self, frame: Frame) -> bool {
        self == Step::Into || self == Step::Over(frame)
    }

    fn follows(self, frame: Frame) -> bool {
        self == Step::Over(frame) || self == Step::Out(frame)
    }
}

impl Vm {
    /// Has the program pause at its next statement.
    pub fn pause_soon(&mut self) {
        if self.debugger.as_ref().is_some_and(|debugger| debugger.paused.is_none()) {
            self.set_step(Some(Step::Into));
        }
    }

    fn step(&self) -> Option<Step> {
        self.debugger.as_ref()?.step
    }

    fn set_step(&mut self, step: Option<Step>) {
        let Some(debugger) = &mut self.debugger else { return };
        debugger.step = step;
        self.roots.set_stepped_coroutine(self, Value::UNDEFINED);
        if matches!(step, None | Some(Step::Suspended { .. })) {
            return self.watch_only_what_must_be();
        }
        // A step over a call need not slow that call down.
        if step != Some(Step::Into) {
            self.watch_only_what_must_be();
        }
        let running = self.all_frames_from(self.frame, self.pc).map(|(frame, _)| frame.callee().code(self));
        running.collect::<Vec<_>>().into_iter().for_each(|code| code.watch(self));
        self.keep_attention_if_wanted();
    }

    /// After a pause in `frame`, which has interrupted the step `before`.
    pub(super) fn go_on(&mut self, frame: Frame, onward: Onward, before: Option<Step>) {
        match (onward, before, &mut self.debugger) {
            (Onward::AsBefore, Some(_), Some(debugger)) => {
                debugger.step = before;
                self.keep_attention_if_wanted();
            }
            (Onward::AsBefore | Onward::Continue, ..) => self.set_step(None),
            (Onward::StepInto, ..) => self.set_step(Some(Step::Into)),
            (Onward::StepOver, ..) => self.set_step(Some(Step::Over(frame))),
            (Onward::StepOut, ..) => self.set_step(Some(Step::Out(frame))),
        }
    }

    fn wait_for(&mut self, coroutine: Coroutine, is_out: bool) {
        self.set_step(Some(Step::Suspended { is_out }));
        self.roots.set_stepped_coroutine(self, coroutine.0.into());
    }

    /// For an instruction of a watched function that is about to run.
    pub(super) fn follow_step(&mut self, frame: Frame, pc: u32) {
        let (Some(step), instruction) = (self.step(), Pc::at(self, pc)) else { return };
        match instruction.opcode() {
            Opcode::Return | Opcode::ReturnUndefined => self.follow_step_out_of(frame),
            Opcode::Suspend => {
                let op::Suspend { coroutine, reason, .. } = instruction.read();
                let comes_back = match reason {
                    Suspension::Await => step == Step::Into || step.follows(frame),
                    Suspension::Yield | Suspension::YieldResult => step == Step::Over(frame),
                    Suspension::Start => false,
                };
                if comes_back {
                    self.wait_for(Coroutine(frame.get(coroutine).assume()), step == Step::Out(frame));
                } else {
                    self.follow_step_out_of(frame);
                }
            }
            _ => {}
        }
    }

    /// For the running frame, which is about to be left.
    pub(super) fn follow_step_out_of(&mut self, frame: Frame) {
        let Some(step) = self.step().filter(|step| step.follows(frame)) else { return };
        let caller = self.program_frames_from(frame, self.pc).nth(1).filter(|_| step == Step::Out(frame));
        self.set_step(Some(caller.map_or(Step::Into, |(caller, _)| Step::Over(caller))));
    }

    /// For the running frame, which is about to return. An async function that a job has resumed returns to what awaits it.
    pub(super) fn follow_step_to_awaiter(&mut self, frame: Frame) {
        if self.step().is_some_and(|step| step == Step::Into || step.follows(frame))
            && let Some(awaiter) = self.coroutine_of_job(frame).and_then(|coroutine| coroutine.awaiter(self))
            && awaiter.awaiting_frame(self).is_some_and(|waiting| waiting.function.code(self).is_debuggable(self))
        {
            self.wait_for(awaiter, false);
        }
    }

    /// That of an async function's frame, if the running job has resumed it.
    pub(super) fn coroutine_of_job(&self, frame: Frame) -> Option<Coroutine> {
        let is_async = frame.callee().code(self).function_kind(self) == FunctionKind::Async;
        self.continuing.filter(|_| is_async && self.frames_of_job().last() == Some(frame))
    }

    /// For a coroutine's frame, which goes on from the instruction at heap offset `pc`.
    #[cold]
    pub(crate) fn debug_resumption(&mut self, frame: Frame, pc: u32) {
        let op::Suspend { coroutine, .. } = Pc::at(self, pc - op::Suspend::SIZE as u32).read();
        match self.step() {
            Some(Step::Into) => frame.callee().code(self).watch(self),
            Some(Step::Suspended { is_out }) if frame.get(coroutine) == self.roots.stepped_coroutine(self) => {
                self.set_step(Some(if is_out { Step::Out(frame) } else { Step::Over(frame) }));
            }
            _ => {}
        }
    }
}
