//! Walking the frames, for errors' stacks.

use crate::Vm;
use crate::code::{Code, Script};
use crate::execution::error::ThrowSite;
use crate::execution::{Completion, CoroutineState};
use crate::memory::{Cell, Kind, List, Values};
use crate::object::{Function, Object};
use crate::realm::Intrinsic;
use crate::value::{Value, name};
use glowplug_bytecode::Reg;

#[derive(Clone, Copy)]
pub struct StackFrame {
    pub function: Function,
    /// Meaningless in a construction.
    pub this: Value,
    /// Into the function's bytecode. `None` for a native function, or one that is still being entered.
    pub bytecode_position: Option<u32>,
    pub is_construction: bool,
    /// It is not running, but awaits the frame before it.
    pub is_async: bool,
}

const FOREIGN_ENTRY: u32 = crate::tiers::entry::of_thunk(crate::execution::Thunk::Foreign);
const VALUES_PER_FRAME: u32 = 3;
const CONSTRUCTION: u32 = 1;
const ASYNC: u32 = 2;

impl StackFrame {
    /// One of the frames that [`Vm::capture_stack`] gave, innermost first.
    pub fn from_captured(vm: &Vm, frames: Values, index: u32) -> Option<StackFrame> {
        let first = Some(index * VALUES_PER_FRAME).filter(|&first| first < frames.len(vm))?;
        let packed = frames.get(vm, first + 2);
        Some(StackFrame {
            function: frames.get(vm, first).assume(),
            this: frames.get(vm, first + 1),
            bytecode_position: packed.payload().checked_sub(1),
            is_construction: packed.tag() == CONSTRUCTION,
            is_async: packed.tag() == ASYNC,
        })
    }

    /// The script and the position in its source. `None` for a built-in.
    pub fn source_position(self, vm: &Vm) -> Option<(Script, u32)> {
        let code = self.function.code(vm);
        let script = code.script(vm).filter(|_| !code.is_built_in(vm))?;
        Some((
            script,
            self.bytecode_position.map_or(code.start(vm), |position| code.source_position(vm, position).position),
        ))
    }

    fn is_protected(self, vm: &Vm) -> bool {
        self.function.code(vm).script(vm).is_some_and(|script| script.has(vm, Script::PROTECTED))
    }

    fn is_programs(self, vm: &Vm) -> bool {
        self.function.code(vm).script(vm).is_some_and(|script| !script.has(vm, Script::BUILT_IN | Script::PROTECTED))
    }

    /// Whether the frame only passes a call on, marks a realm or helps the engine, so that no trace shows it.
    fn is_hidden(self, vm: &Vm) -> bool {
        let code = self.function.code(vm);
        self.function.kind(vm) != Kind::Function
            || self.function.object() == code.realm(vm).intrinsic(vm, Intrinsic::FunctionPrototype)
            || (code.is_built_in(vm)
                && code.name(vm).as_flat(vm).and_then(|name| name.units(vm).get(0)) == Some(b'$'.into()))
            || code.native(vm).is_some_and(|native| native.is_hidden)
    }
}

impl Vm {
    /// Innermost first.
    pub fn stack_frames(&self) -> impl Iterator<Item = StackFrame> {
        self.frames_from(self.frame, self.pc)
    }

    pub(crate) fn frames_from(&self, frame: crate::execution::Frame, pc: u32) -> impl Iterator<Item = StackFrame> {
        let (mut next, mut foreign) = (Some((frame, pc)), Vec::new().into_iter());
        let frames = std::iter::from_fn(move || {
            if let Some((function, position)) = foreign.next() {
                let (this, bytecode_position) = (Value::UNDEFINED, Some(position));
                return Some(StackFrame { function, this, bytecode_position, is_construction: false, is_async: false });
            }
            let (frame, pc) = next?;
            let (function, caller) = (frame.callee(), frame.caller(self)?);
            next = Some((caller.frame, caller.pc));
            // The frame itself is hidden.
            if let Some(list) = self.foreign.list_frames.filter(|_| function.code(self).entry(self) == FOREIGN_ENTRY) {
                foreign = list(self, frame.address()).into_iter();
            }
            Some(StackFrame {
                function,
                this: frame.get(Reg::THIS).present().unwrap_or(Value::UNDEFINED),
                bytecode_position: function.code(self).position_of(self, pc),
                is_construction: caller.constructs,
                is_async: false,
            })
        });
        frames.filter(|frame| !frame.is_hidden(self))
    }

    /// Those of the coroutines that wait, each for the one before, for the one that the running job continues.
    fn awaiting_frames(&self) -> impl Iterator<Item = StackFrame> {
        // Coroutines can await each other in a ring, but the running one awaits nothing, so no ring leads from it.
        let running = self.continuing.filter(|coroutine| coroutine.state(self) == CoroutineState::Running);
        let chain = std::iter::successors(running, |coroutine| coroutine.awaiter(self));
        chain.skip(1).map_while(|coroutine| coroutine.awaiting_frame(self))
    }

    /// The innermost frames, unless those of the host's library would crowd out the program's. Then each run of the
    /// library's frames is cut to its outermost, which is the function that the program called.
    fn choose_frames<I: Iterator<Item = StackFrame>>(&self, frames: impl Fn() -> I, limit: usize) -> Vec<StackFrame> {
        let innermost: Vec<StackFrame> = frames().take(limit).collect();
        if innermost.len() < limit || !innermost.iter().any(|frame| frame.is_protected(self)) {
            return innermost;
        }
        let mut shortened: Vec<StackFrame> = Vec::new();
        for frame in frames() {
            while frame.is_protected(self) && shortened.pop_if(|callee| !callee.is_programs(self)).is_some() {}
            shortened.push(frame);
            if shortened.len() >= limit && frame.is_programs(self) {
                break;
            }
        }
        shortened.truncate(limit);
        let program_count = |frames: &[StackFrame]| frames.iter().filter(|frame| frame.is_programs(self)).count();
        if program_count(&shortened) > program_count(&innermost) { shortened } else { innermost }
    }

    /// The frames below the innermost call of `above`, up to `Error.stackTraceLimit`. `None` if that is no number.
    pub fn capture_stack(&mut self, above: Option<Object>) -> Completion<Option<Values>> {
        let Some(error) = self.realm().try_intrinsic(self, Intrinsic::Error) else { return Ok(None) };
        let limit = error.get_own_property(self, name::stackTraceLimit)?.and_then(|limit| limit.value.as_number());
        let Some(limit) = limit else { return Ok(None) };
        let skipped = above.map_or(0, |above| {
            self.stack_frames().position(|frame| frame.function.object() == above).map_or(usize::MAX, |at| at + 1)
        });
        // The frames themselves keep these values alive.
        let frames: Vec<StackFrame> = match skipped {
            usize::MAX => Vec::new(),
            _ => self.choose_frames(|| self.stack_frames().skip(skipped).chain(self.awaiting_frames()), limit as usize),
        };
        let mut values = List::with_capacity(self, frames.len() as u32 * VALUES_PER_FRAME)?;
        for frame in frames {
            let manner = if frame.is_async { ASYNC } else { CONSTRUCTION * u32::from(frame.is_construction) };
            let packed = Value::tagged(manner, frame.bytecode_position.map_or(0, |at| at + 1));
            [frame.function.into(), frame.this, packed].into_iter().try_for_each(|value| values.push(self, value))?;
        }
        values.into_values(self).map(Some)
    }

    /// The innermost code that is not a built-in, and the position in its bytecode.
    pub fn running_script_position(&self) -> Option<(Code, u32)> {
        let in_script = |frame: StackFrame| Some((frame.function.code(self), frame.bytecode_position?));
        self.stack_frames()
            .filter_map(in_script)
            .find(|(code, _)| !code.is_built_in(self) && code.foreign_index(self).is_none())
    }

    /// The script and the position in its source from which the last exception was thrown.
    pub fn thrown_at(&self) -> Option<(Script, u32)> {
        match self.thrown_at? {
            ThrowSite::Bytecode(code, position) => {
                Some((code.script(self)?, code.source_position(self, position).position))
            }
            ThrowSite::Source(script, position) => Some((script, position)),
        }
    }

    /// The source of what the running instruction calls or iterates over, for a message; failing that, the value.
    #[cold]
    pub(crate) fn describe_subject(&mut self, value: Value) -> String {
        const LONGEST: u32 = 120;
        let text = self.stack_frames().next().and_then(|frame| {
            let (script, _) = frame.source_position(self)?;
            let (start, end) = frame.function.code(self).source_position(self, frame.bytecode_position?).subject?;
            (end - start <= LONGEST)
                .then(|| script.source(self).units(self).slice(start as usize, end as usize).to_rust())
        });
        text.map_or_else(|| value.describe(self), |text| text.lines().map(str::trim).collect())
    }
}
