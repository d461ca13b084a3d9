//! Foreseeing whether the program will catch an exception or a rejection.
//!
//! An exception goes outwards through the frames, until one is in a `try`. An async function or a `Promise` constructor on the
//! way turns it into a rejected promise, which can have no handler yet. So the caller's next instructions are read, to see what
//! they will do with it: in `f().catch(g)` it is caught. Past the job's last frame, it follows the reactions that promises have.
//!
//! It is a guess. A promise that is stored or passed on is taken to be awaited on the spot.

use crate::Vm;
use crate::code::{Bytecode, Code};
use crate::execution::{Coroutine, Frame};
use crate::object::{Function, Object};
use crate::realm::Promise;
use crate::realm::promise::Heir;
use crate::value::JsString;
use glowplug_bytecode::{FunctionKind, Instruction, Opcode, Reg, Registers, Role, Runtime, instructions};

/// How many promises a rejection is followed through.
const MOST_HEIRS: usize = 256;

/// What a function will do with the promise that a call gives it.
enum Fate {
    Caught,
    Returned,
    Dropped,
    /// By the instruction at this offset.
    Awaited(u32),
    Unknown,
}

/// Follows the result of the call at offset `call` through registers and through chains of `then` and `finally`.
fn fate_of_result(vm: &Vm, bytes: &[u8], call: usize) -> Fate {
    let mut rest = instructions(bytes).skip_while(|&(at, _)| at < call);
    let Some((call, _)) = rest.next() else { return Fate::Unknown };
    let [result, _] = Instruction::decode(&bytes[call..]).register_use().writes;
    let mut holders: Vec<Reg> = result.map(Reg).collect();
    // The register that has the promise's `then` or `finally`, and whether it is `then`.
    let mut method: Option<(Reg, bool)> = None;
    let (mut jump_target, mut has_branched, mut otherwise) = (0, false, Fate::Dropped);
    for (at, opcode) in rest {
        if at < jump_target {
            continue;
        }
        let instruction = Instruction::decode(&bytes[at..]);
        let registers = instruction.register_use();
        let is_among = |runs: &[Registers], holder: &Reg| runs.iter().any(|run| run.contains(&holder.0));
        let reads_promise = holders.iter().any(|holder| is_among(&registers.reads, holder));
        holders.retain(|holder| !is_among(&registers.writes, holder));
        has_branched |= opcode != Opcode::Jump && opcode.position_of(Role::Target).is_some();
        match instruction {
            Instruction::Jump(op) => {
                jump_target = at.saturating_add_signed(op.target.0 as isize);
                // The branch that was not followed may lead to the code that is skipped.
                if has_branched {
                    otherwise = Fate::Unknown;
                }
            }
            _ if !reads_promise => {}
            Instruction::Move(op) => holders.push(op.dst),
            Instruction::Return(_) => return Fate::Returned,
            Instruction::Suspend(_) => return Fate::Awaited(at as u32),
            Instruction::GetNamed(op) => match &*JsString(op.key.0).to_rust(vm) {
                "catch" => return Fate::Caught,
                name @ ("then" | "finally") => method = Some((op.dst, name == "then")),
                _ => {}
            },
            Instruction::Call(op) if method == Some((op.window, true)) && op.count > 1 => return Fate::Caught,
            Instruction::Call(op) if method.is_some_and(|(callee, _)| callee == { op.window }) => {
                holders.push(op.dst);
                method = None;
            }
            _ => otherwise = Fate::Unknown,
        }
    }
    otherwise
}

/// Whether a `catch` of the host's library goes straight to a `return`, as that of `assert.throws` does. Its others pass the
/// exception on, or report it as uncaught.
fn only_returns(handler: &[u8]) -> bool {
    for (at, opcode) in instructions(handler) {
        let may_pass_on = match Instruction::decode(&handler[at..]) {
            Instruction::Return(_) | Instruction::ReturnUndefined(_) => return true,
            Instruction::CallRuntime(op) => !matches!(op.function, Runtime::AsyncResolve),
            _ => opcode.is_call() || opcode == Opcode::CallSpread || opcode.position_of(Role::Target).is_some(),
        };
        if may_pass_on || !opcode.falls_through() {
            break;
        }
    }
    false
}

/// Whether it gives a rejected promise, where another function would throw.
fn rejects(vm: &Vm, code: Code) -> bool {
    match code.native(vm) {
        Some(native) => matches!(native.name, "Promise" | "reject" | "try"),
        None => code.function_kind(vm) == FunctionKind::Async,
    }
}

/// Whether it notes an outcome for `Promise.allSettled` or `Promise.any`. No other built-in captures a cell and then an index.
fn is_recorder(vm: &Vm, handler: Function) -> bool {
    let captured = handler.scope(vm).filter(|scope| handler.code(vm).native(vm).is_some() && scope.size(vm) > 1);
    captured.is_some_and(|scope| scope.get(vm, 0).tag() == crate::value::tag::CELL && scope.get(vm, 1).is_number())
}

/// A bound function, such as `console.error`, is taken to be the program's choice. The host's own handlers pass a rejection on.
fn keeps_rejection(vm: &Vm, handler: Object) -> bool {
    handler.as_function(vm).is_none_or(|function| function.code(vm).is_debuggable(vm) || is_recorder(vm, function))
}

impl Vm {
    /// For an exception from the running frame.
    pub(super) fn will_be_caught(&mut self) -> bool {
        let count = self.frames_of_job().count();
        let frames: Vec<(Frame, u32)> = self.all_frames_from(self.frame, self.pc).take(count).collect();
        let mut is_promise = false;
        for &(frame, pc) in &frames {
            let code = frame.callee().code(self);
            if let Some(bytecode) = code.script(self).and_then(|_| code.bytecode_with(self, pc)) {
                let offset = pc - bytecode.first_instruction();
                let fate = is_promise.then(|| fate_of_result(self, bytecode.bytes(self), offset as usize));
                let thrown_at = match fate {
                    Some(Fate::Caught) => return true,
                    Some(Fate::Dropped) => return false,
                    Some(Fate::Returned) => continue,
                    Some(Fate::Awaited(at)) => at,
                    Some(Fate::Unknown) | None => offset,
                };
                if self.is_in_try(code, bytecode, thrown_at) {
                    return true;
                }
                is_promise = false;
            }
            is_promise |= rejects(self, code);
        }
        let resumed = frames.last().and_then(|&(frame, _)| self.coroutine_of_job(frame));
        let promise = resumed.map(|coroutine| coroutine.promise(self)).or_else(|| self.exception_state()?.job_promise);
        promise.is_some_and(|promise| self.is_handled(promise))
    }

    fn is_in_try(&mut self, code: Code, bytecode: Bytecode, offset: u32) -> bool {
        if !code.is_debuggable(self) {
            let handler = bytecode.handler_at(self, offset);
            return handler.is_some_and(|start| only_returns(&bytecode.bytes(self)[start as usize..]));
        }
        let place = self.map_of(code, bytecode.first_instruction() + offset);
        place.is_some_and(|(map, offset)| map.caught.iter().any(|block| block.contains(&offset)))
    }

    fn awaits_in_try(&mut self, coroutine: Coroutine) -> bool {
        let Some(frame) = coroutine.awaiting_frame(self) else { return false };
        let code = frame.function.code(self);
        let place = frame.bytecode_position.and_then(|position| code.locate(self, position));
        place.is_some_and(|(bytecode, within)| self.is_in_try(code, bytecode, within))
    }

    /// Whether a rejection of this pending promise would reach a handler.
    pub(super) fn is_handled(&mut self, promise: Promise) -> bool {
        let mut heirs = promise.heirs(self);
        for _ in 0..MOST_HEIRS {
            let next = match heirs.pop() {
                None => break,
                Some(Heir::Handler(handler)) if keeps_rejection(self, handler) => return true,
                Some(Heir::Awaiter(coroutine)) if self.awaits_in_try(coroutine) => return true,
                Some(Heir::Handler(_)) => None,
                Some(Heir::Awaiter(coroutine)) => coroutine.next_promise(self),
                Some(Heir::Promise(promise)) => Some(promise),
            };
            heirs.extend(next.into_iter().flat_map(|promise| promise.heirs(self)));
        }
        false
    }
}
