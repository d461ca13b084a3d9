//! Generators, async functions and async generators: frames that are copied to a cell while they wait.
//!
//! A coroutine is resumed by calling its function again, with [`ArgumentCount::RESUMING`] and this frame:
//!
//! ```text
//! | function | its saved registers | the value sent | the `Resumption` |
//! ```
//!
//! So each tier's entry restores the frame in its own way, and machine code can resume a generator without entering Rust.

use crate::Vm;
use crate::execution::frame::Pc;
use crate::execution::{ArgumentCount, Completion, Frame, StackFrame};
use crate::memory::cell::{cell, header};
use crate::memory::{Cell, Kind, Values};
use crate::object::{Function, Object};
use crate::realm::{Capability, Intrinsic, Promise};
use crate::tiers::entry;
use crate::value::Value;
use glowplug_bytecode::{FunctionKind, Resumption};
use glowplug_bytecode::{Operands, Reg, Suspension, op};

/// The internal slots that all three kinds have.
pub mod coroutine_slot {
    /// Its [`SavedRegisters`](super::SavedRegisters), from its first suspension until it is done.
    pub const REGISTERS: u32 = 0;
    /// A [`CoroutineState`](super::CoroutineState), as a word.
    pub const STATE: u32 = 1;
}
use coroutine_slot::*;

/// Of an async function.
const PROMISE: u32 = 2;
/// Of an async generator. A request is the next request, a `Resumption`, a value and a promise.
const FIRST_REQUEST: u32 = 2;
const LAST_REQUEST: u32 = 3;

cell! {
    /// Followed by room for all of the frame. Some of the registers may be stale.
    pub struct SavedRegisters {
        pub(crate) capacity: u32,
        pub(crate) live: u32,
        /// Of the `Suspend`, in the bytecode.
        position: u32,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CoroutineState {
    Running,
    AtStart,
    AtYield,
    /// In a `yield*`, having yielded a whole result object.
    AtYieldResult,
    Awaiting,
    /// An async generator that is done awaits the value of a `return` request.
    AwaitingReturn,
    Done,
}
use CoroutineState::*;

/// An object of one of the three kinds.
#[derive(Clone, Copy)]
pub struct Coroutine(pub Object);

impl Coroutine {
    pub(crate) fn create(vm: &mut Vm, function: Function) -> Completion<Coroutine> {
        let (none, running) = (Value::UNDEFINED, Value::from_bits(Running as u64));
        Ok(Coroutine(match function.code(vm).function_kind(vm) {
            FunctionKind::Generator => {
                let shape = function.generator_shape(vm, Kind::Generator, Intrinsic::GeneratorPrototype)?;
                Object::with_internals(vm, shape, Kind::Generator, [none, running])
            }
            FunctionKind::AsyncGenerator => {
                let shape = function.generator_shape(vm, Kind::AsyncGenerator, Intrinsic::AsyncGeneratorPrototype)?;
                Object::with_internals(vm, shape, Kind::AsyncGenerator, [none, running, none, none])
            }
            _ => {
                let (shape, promise) = (vm.realm().async_state_shape(vm), Promise::new(vm));
                Object::with_internals(vm, shape, Kind::AsyncFunctionState, [none, running, promise.0.into()])
            }
        }))
    }

    #[inline]
    pub fn state(self, vm: &Vm) -> CoroutineState {
        [Running, AtStart, AtYield, AtYieldResult, Awaiting, AwaitingReturn, Done][self.0.word(vm, STATE) as usize]
    }

    #[inline]
    fn set_state(self, vm: &mut Vm, state: CoroutineState) {
        self.0.set_word(vm, STATE, state as u64);
    }

    fn finish(self, vm: &mut Vm) {
        self.set_state(vm, Done);
        self.0.set_internal(vm, REGISTERS, Value::UNDEFINED);
    }

    /// Of an async function.
    pub fn promise(self, vm: &Vm) -> Promise {
        Promise(self.0.internal(vm, PROMISE).assume())
    }

    /// The promise of an async function's or an async generator's next result.
    pub(crate) fn next_promise(self, vm: &Vm) -> Option<Promise> {
        if self.0.is(vm, Kind::AsyncFunctionState) {
            return Some(self.promise(vm));
        }
        let request = self.0.internal(vm, FIRST_REQUEST).as_cell::<Values>()?;
        Some(Promise(request.get(vm, 3).assume()))
    }

    /// The coroutine that awaits this one's next result.
    pub(crate) fn awaiter(self, vm: &Vm) -> Option<Coroutine> {
        self.next_promise(vm)?.awaiter(vm)
    }

    pub(crate) fn awaiting_frame(self, vm: &Vm) -> Option<StackFrame> {
        let saved =
            self.0.internal(vm, REGISTERS).as_cell::<SavedRegisters>().filter(|_| self.state(vm) == Awaiting)?;
        let [function, this] = [0, 1].map(|index| vm.read_value(saved.address(index)));
        Some(StackFrame {
            function: function.assume(),
            this: this.present().unwrap_or(Value::UNDEFINED),
            bytecode_position: Some(saved.position(vm)),
            is_construction: false,
            is_async: true,
        })
    }

    /// Carries out `Suspend`, giving what the frame returns, or the hole if it is to go on.
    pub(crate) fn suspend(vm: &mut Vm, frame: Frame, op: op::Suspend) -> Completion {
        let (coroutine, code) = (Coroutine(frame.get(op.coroutine).assume()), frame.callee().code(vm));
        if op.reason == Suspension::Await
            && let Some(value) = vm.awaited_at_once(coroutine, frame.get(op.src))
        {
            frame.set(op.received, value);
            frame.set(op.received.plus(1), Value::int(Resumption::Next as i32));
            return Ok(Value::HOLE);
        }
        let saved = coroutine
            .0
            .internal(vm, REGISTERS)
            .as_cell()
            .map_or_else(|| coroutine.make_room(vm, code.register_count(vm)), Ok)?;
        let (state, result) = match op.reason {
            Suspension::Start => (AtStart, coroutine.0.into()),
            Suspension::Yield => (AtYield, frame.get(op.src)),
            Suspension::YieldResult => (AtYieldResult, frame.get(op.src)),
            Suspension::Await => {
                vm.await_value(coroutine, frame.get(op.src))?;
                let is_function = coroutine.0.is(vm, Kind::AsyncFunctionState);
                (Awaiting, if is_function { coroutine.0.internal(vm, PROMISE) } else { Value::UNDEFINED })
            }
        };
        (0..op.live).for_each(|index| vm.init_value(saved.address(index.into()), frame.slot(index.into())));
        vm.heap.barrier(saved.0);
        saved.set_live(vm, op.live.into());
        saved.set_position(vm, code.position_of(vm, vm.pc).unwrap_or(0));
        coroutine.set_state(vm, state);
        Ok(result)
    }

    fn make_room(self, vm: &mut Vm, registers: u16) -> Completion<SavedRegisters> {
        let size = SavedRegisters::SIZE + 8 * u32::from(registers);
        let saved = SavedRegisters(vm.try_allocate(size.into(), header(registers.into(), Kind::SavedRegisters, 0))?);
        saved.set_live(vm, 0);
        self.0.set_internal(vm, REGISTERS, Value::cell(saved));
        Ok(saved)
    }

    /// Runs until the next suspension, or else to the end, which leaves the state as `Running`.
    #[inline]
    fn run(self, vm: &mut Vm, resumption: Resumption, value: Value) -> Completion {
        let saved: SavedRegisters = self.0.internal(vm, REGISTERS).assume();
        self.set_state(vm, Running);
        vm.with_frame(2, false, |vm, frame| {
            let call = [vm.read_value(saved.address(0)), Value::cell(saved), value, Value::int(resumption as i32)];
            call.into_iter().enumerate().for_each(|(slot, value)| frame.set_slot(slot, value));
            match call[0].assume::<Function>().code(vm).entry(vm) {
                entry::INTERPRET => crate::execution::interpreter::resume(vm, frame),
                compiled => vm.call_compiled(frame, ArgumentCount::RESUMING, compiled),
            }
        })
    }

    /// Gives what a generator yields or returns, and its state afterwards.
    /// <https://tc39.es/ecma262/#sec-generatorresumeabrupt>
    #[inline]
    pub fn resume_generator(
        self,
        vm: &mut Vm,
        resumption: Resumption,
        value: Value,
    ) -> Completion<(Value, CoroutineState)> {
        let result = match (self.state(vm), resumption) {
            (Running, _) => return Err(vm.type_error("Generator is already running")),
            (Done, Resumption::Next) => Ok(Value::UNDEFINED),
            (Done | AtStart, Resumption::Return) => Ok(value),
            (Done | AtStart, Resumption::Throw) => Err(vm.throw(value)),
            _ => self.run(vm, resumption, value),
        };
        if matches!(self.state(vm), Running | AtStart) {
            self.finish(vm);
        }
        Ok((result?, self.state(vm)))
    }

    pub(crate) fn continue_after_await(self, vm: &mut Vm, outcome: Result<Value, Value>) -> Completion<()> {
        let (resumption, value) =
            outcome.map_or_else(|reason| (Resumption::Throw, reason), |value| (Resumption::Next, value));
        if self.0.is(vm, Kind::AsyncFunctionState) {
            // Its own code settles the promise, so only the engine's failure to run it can throw.
            return self.run(vm, resumption, value).map(drop);
        }
        if self.state(vm) == AwaitingReturn {
            self.answer_request(vm, outcome, true)?;
            self.finish(vm);
        } else {
            self.advance(vm, resumption, value)?;
        }
        self.serve_requests(vm)
    }

    /// An async generator's `next`, `return` or `throw`. <https://tc39.es/ecma262/#sec-asyncgeneratorenqueue>
    pub fn request(self, vm: &mut Vm, resumption: Resumption, value: Value) -> Completion<Promise> {
        let promise = Promise::new(vm);
        let request =
            Value::cell(Values::of(vm, [Value::UNDEFINED, Value::int(resumption as i32), value, promise.0.into()]));
        match self.0.internal(vm, LAST_REQUEST).as_cell::<Values>() {
            Some(last) => last.set(vm, 0, request),
            None => self.0.set_internal(vm, FIRST_REQUEST, request),
        }
        self.0.set_internal(vm, LAST_REQUEST, request);
        self.serve_requests(vm).map(|()| promise)
    }

    fn serve_requests(self, vm: &mut Vm) -> Completion<()> {
        while let Some(request) = self.0.internal(vm, FIRST_REQUEST).as_cell::<Values>() {
            let resumption =
                [Resumption::Next, Resumption::Throw, Resumption::Return][request.get(vm, 1).payload() as usize];
            let value = request.get(vm, 2);
            let outcome = match (self.state(vm), resumption) {
                (Running | Awaiting | AwaitingReturn, _) => break,
                (Done, Resumption::Next) => Ok(Value::UNDEFINED),
                (Done | AtStart, Resumption::Throw) => Err(value),
                (Done | AtStart, Resumption::Return) => {
                    self.set_state(vm, AwaitingReturn);
                    let Err(reason) = vm.attempt(|vm| vm.await_value(self, value))? else { break };
                    Err(reason)
                }
                _ => {
                    self.advance(vm, resumption, value)?;
                    continue;
                }
            };
            self.answer_request(vm, outcome, true)?;
            self.finish(vm);
        }
        Ok(())
    }

    /// Runs an async generator, and answers the first request if that yields or ends.
    fn advance(self, vm: &mut Vm, resumption: Resumption, value: Value) -> Completion<()> {
        let outcome = vm.attempt(|vm| self.run(vm, resumption, value))?;
        match self.state(vm) {
            Running => self.answer_request(vm, outcome, true).map(|()| self.finish(vm)),
            AtYield => self.answer_request(vm, outcome, false).map(|()| self.set_state(vm, AtYield)),
            _ => Ok(()),
        }
    }

    /// The caller then sets the state: meanwhile a `then` getter may make requests, which must wait.
    fn answer_request(self, vm: &mut Vm, outcome: Result<Value, Value>, done: bool) -> Completion<()> {
        let request: Values = self.0.internal(vm, FIRST_REQUEST).assume();
        let next = request.get(vm, 0);
        self.set_state(vm, Running);
        self.0.set_internal(vm, FIRST_REQUEST, next);
        if next.is_undefined() {
            self.0.set_internal(vm, LAST_REQUEST, next);
        }
        let outcome = outcome.map(|value| Object::result_of(vm, value, done).into());
        Capability::from_stored(vm, request.get(vm, 3)).settle(vm, outcome)
    }
}

impl SavedRegisters {
    /// Turns the frame of a resumption into the one that was suspended, and gives the heap offset of its next instruction.
    #[inline]
    pub(crate) fn restore(vm: &Vm, frame: Frame) -> u32 {
        let (saved, sent): (SavedRegisters, _) = (frame.get(Reg::THIS).assume(), [2, 3].map(|slot| frame.slot(slot)));
        (1..saved.live(vm)).for_each(|index| frame.set_slot(index as usize, vm.read_value(saved.address(index))));
        let place = frame.callee().code(vm).locate(vm, saved.position(vm));
        let suspend = place.map_or(0, |(bytecode, within)| bytecode.first_instruction() + within);
        let received = Pc::at(vm, suspend).read::<op::Suspend>().received;
        (0..).zip(sent).for_each(|(index, value)| frame.set(received.plus(index), value));
        suspend + op::Suspend::SIZE as u32
    }

    /// Where a register is within the cell.
    pub const fn position_of(register: u16) -> u32 {
        SavedRegisters::SIZE + 8 * register as u32
    }

    #[inline(always)]
    pub(crate) fn address(self, index: u32) -> u32 {
        self.offset() + SavedRegisters::SIZE + 8 * index
    }
}
