//! Generators, async functions and async generators: frames that are copied to a cell while they wait.

use crate::Vm;
use crate::execution::frame::Pc;
use crate::execution::{Completion, Frame, StackFrame};
use crate::memory::cell::{cell, header};
use crate::memory::{Cell, Kind, Values};
use crate::object::{Function, Object};
use crate::realm::{Capability, Intrinsic, Promise};
use crate::value::Value;
use glowplug_bytecode::{FunctionKind, Resumption};
use glowplug_bytecode::{Operands, Suspension, op};

const REGISTERS: u32 = 0;
const STATE: u32 = 1;
/// Of an async function.
const PROMISE: u32 = 2;
/// Of an async generator. A request is the next request, a `Resumption`, a value and a promise.
const FIRST_REQUEST: u32 = 2;
const LAST_REQUEST: u32 = 3;

cell! {
    /// Followed by room for all of the frame. Some of the registers may be stale.
    pub(crate) struct SavedRegisters {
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
        let object = match function.code(vm).function_kind(vm) {
            FunctionKind::Generator => {
                Object::from_constructor(vm, Kind::Generator, function.object(), Intrinsic::GeneratorPrototype)?
            }
            FunctionKind::AsyncGenerator => Object::from_constructor(
                vm,
                Kind::AsyncGenerator,
                function.object(),
                Intrinsic::AsyncGeneratorPrototype,
            )?,
            _ => {
                let (state, promise) = (Object::create(vm, Kind::AsyncFunctionState, None)?, Promise::new(vm));
                state.set_internal(vm, PROMISE, promise.0);
                state
            }
        };
        Coroutine(object).set_state(vm, Running);
        Ok(Coroutine(object))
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

    /// Carries out `Suspend`, giving what the frame returns.
    pub(crate) fn suspend(vm: &mut Vm, frame: Frame, op: op::Suspend) -> Completion {
        let (coroutine, code) = (Coroutine(frame.get(op.coroutine).assume()), frame.callee().code(vm));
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
    fn run(self, vm: &mut Vm, resumption: Resumption, value: Value) -> Completion {
        let saved: SavedRegisters = self.0.internal(vm, REGISTERS).assume();
        self.set_state(vm, Running);
        vm.with_frame(0, false, |vm, frame| {
            (0..saved.live(vm)).for_each(|index| frame.set_slot(index as usize, vm.read_value(saved.address(index))));
            let place = frame.callee().code(vm).locate(vm, saved.position(vm));
            let suspend = place.map_or(0, |(bytecode, within)| bytecode.first_instruction() + within);
            let received = Pc::at(vm, suspend).read::<op::Suspend>().received;
            frame.set(received, value);
            frame.set(received.plus(1), Value::int(resumption as i32));
            crate::execution::interpreter::resume(vm, frame, suspend + op::Suspend::SIZE as u32)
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
    #[inline(always)]
    pub(crate) fn address(self, index: u32) -> u32 {
        self.offset() + SavedRegisters::SIZE + 8 * index
    }
}
