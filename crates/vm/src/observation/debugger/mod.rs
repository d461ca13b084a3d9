//! Pausing a program for a debugger.
//!
//! **The bytecode is the same with a debugger as without.** So one can attach at any moment and deal with the frames that are
//! already running. What it needs besides is in a function's [`DebugMap`], which comes from compiling the function again (`maps`).
//!
//! **Only the interpreter pauses.** A function is *watched* while it has a breakpoint, or while a step may end in it. It then
//! stays in the interpreter, which looks each of its instructions up in the map. That takes a second copy of the interpreter's
//! loop, so that the usual one tests nothing.
//!
//! **Other functions run in baseline code.** While a debugger is attached, that code tests whether its function is watched after
//! each instruction that may run a script, and if so hands its frame to the interpreter. Nothing is optimized meanwhile, since
//! optimized code does not keep variables where a debugger could find them.
//!
//! **An *early* frame** was running machine code from before the debugger came. It moves to the interpreter at its next loop or
//! `debugger` statement, and `frames` says how far its registers can be trusted until then.

mod async_stacks;
mod evaluation;
mod exceptions;
mod foresight;
mod frames;
mod maps;
mod stepping;

pub use async_stacks::AsyncStack;
pub(crate) use async_stacks::AsyncStacks;
pub use exceptions::Thrown;
pub use frames::{PausedFrame, ScopeKind, ScopeView};
pub use maps::ScriptStop;
pub use stepping::Onward;

use crate::Vm;
use crate::code::{Bytecode, Code, Script};
use crate::execution::{Completion, Frame};
use crate::memory::Cell;
use frames::EarlyFrame;
use glowplug_bytecode::{DebugMap, Stop, StopKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use stepping::Step;

/// Why a program has paused. There may be several reasons at once.
#[derive(Clone, Copy, Default)]
pub struct Pause {
    pub ends_step: bool,
    pub is_at_breakpoint: bool,
    pub is_at_debugger_statement: bool,
    pub thrown: Option<Thrown>,
}

/// It may run scripts, in which nothing pauses.
type PauseHandler = fn(&mut Vm, Pause) -> Onward;

struct Paused {
    /// The program's own, innermost first, each with the heap offset of its instruction.
    frames: Vec<(Frame, u32)>,
    stop: Option<Stop>,
}

pub(crate) struct Debugger {
    handler: PauseHandler,
    /// By the script's id.
    breakpoints: FxHashMap<u32, Vec<ScriptStop>>,
    watched: FxHashSet<Code>,
    /// They stay watched, since the debugger has written to a frame of theirs behind the back of its baseline code.
    pinned: FxHashSet<Code>,
    /// By the offset of the bytecode, which lives as long as its script is kept.
    maps: FxHashMap<u32, Option<Arc<DebugMap>>>,
    early_frames: Vec<EarlyFrame>,
    step: Option<Step>,
    paused: Option<Paused>,
    exceptions: exceptions::State,
    forbids_effects: bool,
}

impl Debugger {
    /// Whether each call must be seen, for which the interrupt word stays raised.
    pub(crate) fn wants_calls(&self) -> bool {
        self.forbids_effects || self.step == Some(Step::Into)
    }

    fn has_breakpoint_in(&self, vm: &Vm, code: Code) -> bool {
        let breakpoints = code.script(vm).and_then(|script| self.breakpoints.get(&script.id(vm)));
        breakpoints.is_some_and(|stops| stops.iter().any(|stop| stop.function == (code.start(vm), code.end(vm))))
    }
}

impl Code {
    /// Whether a debugger may pause in it: it is the program's own, and its script is on the list.
    pub fn is_debuggable(self, vm: &Vm) -> bool {
        self.script(vm).is_some_and(|script| script.has(vm, Script::LISTED) && !script.has(vm, Script::FOREIGN))
    }

    #[inline(always)]
    pub(crate) fn is_watched(self, vm: &Vm) -> bool {
        self.bytecode(vm).is_some_and(|bytecode| bytecode.has(vm, Bytecode::WATCHED))
    }

    fn watch(self, vm: &mut Vm) {
        if self.is_debuggable(vm) && self.bytecode(vm).is_some() && !self.is_watched(vm) {
            self.set_watched(vm, true);
            self.leave_machine_code(vm);
            self.set_budget(vm, -1);
            vm.debugger.as_mut().map(|debugger| debugger.watched.insert(self));
        }
    }

    fn set_watched(self, vm: &mut Vm, is_watched: bool) {
        for version in self.versions(vm).collect::<Vec<_>>() {
            version.set_flags(vm, if is_watched { Bytecode::WATCHED } else { 0 });
        }
    }

    /// It has just got bytecode.
    #[cold]
    pub(crate) fn watch_if_wanted(self, vm: &mut Vm) {
        let is_wanted = |debugger: &Debugger| debugger.watched.contains(&self) || debugger.has_breakpoint_in(vm, self);
        if vm.debugger.as_deref().is_some_and(is_wanted) {
            self.watch(vm);
        }
    }
}

impl Vm {
    /// A second call only replaces the handler.
    pub fn attach_debugger(&mut self, handler: PauseHandler) -> Completion<()> {
        if let Some(debugger) = &mut self.debugger {
            debugger.handler = handler;
            return Ok(());
        }
        self.keep_scripts()?;
        self.debugger = Some(Box::new(Debugger {
            handler,
            breakpoints: FxHashMap::default(),
            watched: FxHashSet::default(),
            pinned: FxHashSet::default(),
            maps: FxHashMap::default(),
            early_frames: self.find_early_frames(),
            step: None,
            paused: None,
            exceptions: exceptions::State::default(),
            forbids_effects: false,
        }));
        self.async_stacks.has_been_on = true;
        self.retire_machine_code();
        Ok(())
    }

    pub fn detach_debugger(&mut self) {
        let Some(debugger) = self.debugger.take() else { return };
        debugger.watched.into_iter().for_each(|code| code.set_watched(self, false));
        self.track_async_stacks(0);
        self.retire_machine_code();
        self.release_scripts();
    }

    /// Replaces those of the script. Each is one of [`Script::stops`].
    pub fn set_breakpoints(&mut self, script: Script, stops: Vec<ScriptStop>) {
        let id = script.id(self);
        let Some(debugger) = &mut self.debugger else { return };
        debugger.breakpoints.insert(id, stops);
        let is_at_rest = debugger.step.is_none() && debugger.paused.is_none();
        script.functions(self).into_iter().for_each(|code| code.watch_if_wanted(self));
        if is_at_rest {
            self.watch_only_what_must_be();
        }
    }

    fn watch_only_what_must_be(&mut self) {
        let Some(debugger) = &self.debugger else { return };
        let is_spared = |code: &Code| !debugger.pinned.contains(code) && !debugger.has_breakpoint_in(self, *code);
        for code in debugger.watched.iter().copied().filter(is_spared).collect::<Vec<_>>() {
            code.set_watched(self, false);
            self.debugger.as_mut().map(|debugger| debugger.watched.remove(&code));
        }
    }

    /// [`Runtime::Debugger`](glowplug_bytecode::Runtime::Debugger)
    pub(crate) fn meet_debugger_statement(&mut self) {
        if self.debugger.as_ref().is_some_and(|debugger| debugger.paused.is_none()) {
            self.frame.callee().code(self).watch(self);
        }
    }

    /// For a frame that is being entered, and has bytecode.
    #[cold]
    pub(crate) fn debug_entry(&mut self, frame: Frame) -> Completion<()> {
        let (Some(debugger), code) = (&self.debugger, frame.callee().code(self)) else { return Ok(()) };
        if debugger.forbids_effects {
            return self.require_no_effects(code);
        }
        if debugger.step == Some(Step::Into) {
            code.watch(self);
        }
        Ok(())
    }

    /// For each instruction of a watched function: before it runs, and again if it `jumps`.
    #[cold]
    pub(crate) fn debug_instruction(&mut self, frame: Frame, pc: u32, jumps: bool) -> Completion<()> {
        let Some(debugger) = self.debugger.as_mut().filter(|debugger| debugger.paused.is_none()) else { return Ok(()) };
        debugger.note_interpreted(frame);
        (self.frame, self.pc) = (frame, pc);
        if let Some((map, offset)) = self.map_at(frame, pc) {
            for stop in map.stops_at(offset).filter(|stop| (stop.kind == StopKind::Jump) == jumps) {
                self.reach_stop(frame, pc, stop)?;
            }
        }
        if !jumps {
            self.follow_step(frame, pc);
        }
        Ok(())
    }

    fn reach_stop(&mut self, frame: Frame, pc: u32, stop: Stop) -> Completion<()> {
        let Some((debugger, script)) = self.debugger.as_ref().zip(frame.callee().code(self).script(self)) else {
            return Ok(());
        };
        let breakpoints = debugger.breakpoints.get(&script.id(self)).map_or(&[][..], Vec::as_slice);
        let pause = Pause {
            ends_step: stop.kind != StopKind::Call && debugger.step.is_some_and(|step| step.ends_in(frame)),
            is_at_breakpoint: breakpoints.iter().any(|breakpoint| breakpoint.position == stop.position),
            is_at_debugger_statement: stop.kind == StopKind::Debugger,
            thrown: None,
        };
        if pause.ends_step || pause.is_at_breakpoint || pause.is_at_debugger_statement {
            self.pause(frame, pc, Some(stop), pause)?;
        }
        if matches!(stop.kind, StopKind::Return(_)) {
            self.follow_step_to_awaiter(frame);
        }
        Ok(())
    }

    /// `frame` is the program's innermost. The running one may be a built-in's, above it.
    fn pause(&mut self, frame: Frame, pc: u32, stop: Option<Stop>, pause: Pause) -> Completion<()> {
        let frames: Vec<(Frame, u32)> = self.program_frames_from(frame, pc).collect();
        let (exception, thrown_at) = (self.exception, self.thrown_at);
        let Some(debugger) = &mut self.debugger else { return Ok(()) };
        debugger.early_frames.retain(|early| frames.iter().any(|&(frame, _)| early.is(frame)));
        let (handler, step) = (debugger.handler, debugger.step.take());
        debugger.paused = Some(Paused { frames, stop });
        let onward = handler(self, pause);
        // Only these locals have kept the two alive.
        (self.exception, self.thrown_at) = std::hint::black_box((exception, thrown_at));
        if self.debugger.as_mut().and_then(|debugger| debugger.paused.take()).is_some() {
            self.go_on(frame, onward, step);
        }
        self.poll()
    }

    /// Each with the heap offset of its instruction, innermost first.
    fn all_frames_from(&self, frame: Frame, pc: u32) -> impl Iterator<Item = (Frame, u32)> {
        std::iter::successors(Some((frame, pc)), |&(frame, _)| {
            frame.caller(self).map(|caller| (caller.frame, caller.pc))
        })
        .filter(|&(frame, _)| frame != self.stack.bottom())
    }

    fn program_frames_from(&self, frame: Frame, pc: u32) -> impl Iterator<Item = (Frame, u32)> {
        self.all_frames_from(frame, pc).filter(|&(frame, pc)| {
            let code = frame.callee().code(self);
            code.is_debuggable(self) && code.bytecode_with(self, pc).is_some()
        })
    }
}
