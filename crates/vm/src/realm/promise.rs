//! Promises and the job queue. <https://tc39.es/ecma262/#sec-promise-abstract-operations>

use crate::Vm;
use crate::execution::{Call, Completion, Coroutine, Native, Scope};
use crate::memory::cell::cell;
use crate::memory::{Cell, Kind, Values};
use crate::object::{Function, InterestingKey, Object, Protector};
use crate::realm::promise_hooks::Event;
use crate::realm::{Intrinsic, Realm};
use crate::value::{Value, name};

pub(crate) static NATIVES: [Native; 3] = [
    Native::method("", 1, |vm, call| settle_once(vm, call, Promise::resolve)),
    Native::method("", 1, |vm, call| settle_once(vm, call, Promise::reject)),
    Native::method("", 2, store_capability),
];

/// The result, or while the promise is pending its reactions, the newest first.
const RESULT: u32 = 0;
const STATE: u32 = 1;
const FULFILLED: u64 = 1;
const REJECTED: u64 = 2;
const HANDLED: u64 = 4;

cell! {
    /// A reaction, which becomes a job when its promise settles. The flags hold what it does.
    pub struct Job {
        next: Option<Job>,
        realm: Realm,
        /// For `AWAIT`: the promise that stands for the continuation, if hooks are to hear of it.
        on_fulfilled: Value,
        on_rejected: Value,
        /// A stored capability or `undefined`; for `AWAIT`, the coroutine.
        target: Value,
        argument: Value,
        async_context: Value,
    }
}

const THEN: u16 = 0;
const AWAIT: u16 = 1;
/// Calls `on_fulfilled`, the `then` of the argument, to settle the target.
const ADOPT: u16 = 2;
/// Calls `on_fulfilled` with no arguments, and lets it throw.
const CALLBACK: u16 = 3;
const TASK: u16 = 3;
const ARGUMENT_IS_REASON: u16 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Promise(pub Object);

#[derive(Clone, Copy)]
pub enum PromiseState {
    Pending,
    Fulfilled(Value),
    Rejected(Value),
}

pub(crate) enum Heir {
    Awaiter(Coroutine),
    Handler(Object),
    Promise(Promise),
}

/// <https://tc39.es/ecma262/#sec-promisecapability-records>
#[derive(Clone, Copy)]
pub struct Capability {
    pub promise: Object,
    /// `None` for a plain promise whose functions nobody has needed. Its holder settles it only once.
    functions: Option<[Object; 2]>,
}

impl Promise {
    #[inline]
    pub fn new(vm: &mut Vm) -> Promise {
        Promise::continuing(vm, None)
    }

    /// A new promise, of which hooks learn that it continues `parent`.
    #[inline(always)]
    pub fn continuing(vm: &mut Vm, parent: Option<Promise>) -> Promise {
        let pending = [Value::UNDEFINED, Value::from_bits(0)];
        let promise = Object::with_internals(vm, vm.realm().promise_shape(vm), Kind::Promise, pending);
        vm.tell_promise_hook(Event::Init, promise, parent);
        Promise(promise)
    }

    /// Makes a new object of the promise kind pending.
    #[inline]
    pub fn initialize(vm: &mut Vm, object: Object) -> Promise {
        object.set_word(vm, STATE, 0);
        vm.tell_promise_hook(Event::Init, object, None);
        Promise(object)
    }

    pub fn from_value(vm: &Vm, value: Value) -> Option<Promise> {
        value.as_kind(vm, Kind::Promise).map(Promise)
    }

    /// The promise, if its `constructor` and `then` are surely the current realm's own.
    #[inline]
    pub fn pristine(vm: &Vm, value: Value) -> Option<Promise> {
        let is_pristine =
            |object: &Object| object.shape(vm) == vm.realm().promise_shape(vm) && vm.holds(Protector::Promise);
        value.as_object().filter(is_pristine).map(Promise)
    }

    pub fn state(self, vm: &Vm) -> PromiseState {
        match self.0.word(vm, STATE) & !HANDLED {
            FULFILLED => PromiseState::Fulfilled(self.0.internal(vm, RESULT)),
            REJECTED => PromiseState::Rejected(self.0.internal(vm, RESULT)),
            _ => PromiseState::Pending,
        }
    }

    /// <https://tc39.es/ecma262/#sec-promise-resolve>
    pub fn coerce(vm: &mut Vm, constructor: Object, value: Value) -> Completion<Object> {
        if let Some(promise) = Promise::from_value(vm, value)
            && promise.0.get(vm, name::constructor)? == constructor.into()
        {
            return Ok(promise.0);
        }
        let capability = Capability::new(vm, constructor.into())?;
        capability.resolve(vm, value).map(|()| capability.promise)
    }

    /// What a resolve function does the first time. <https://tc39.es/ecma262/#sec-promise-resolve-functions>
    pub fn resolve(self, vm: &mut Vm, resolution: Value) -> Completion<()> {
        let Some(object) = resolution.as_object() else { return self.settle(vm, FULFILLED, resolution) };
        if object == self.0 {
            let error =
                vm.new_error(Intrinsic::TypeErrorPrototype, "Chaining cycle detected for promise #<Promise>")?;
            return self.reject(vm, error.into());
        }
        match vm.attempt(|vm| object.get_interesting(vm, InterestingKey::Then))? {
            Err(reason) => self.reject(vm, reason),
            Ok(then) if then.as_callable(vm).is_some() => {
                Job::new(vm, ADOPT, then, Value::UNDEFINED, self.0.into()).enqueue(vm, resolution, false);
                Ok(())
            }
            Ok(_) => self.settle(vm, FULFILLED, resolution),
        }
    }

    /// The promise is pending.
    pub fn reject(self, vm: &mut Vm, reason: Value) -> Completion<()> {
        let seen = if vm.debugger.is_some() { vm.foresee_rejection(self, reason) } else { None };
        self.settle(vm, REJECTED, reason)?;
        seen.map_or(Ok(()), |thrown| vm.debug_rejection(thrown))
    }

    fn settle(self, vm: &mut Vm, state: u64, result: Value) -> Completion<()> {
        vm.tell_promise_hook(Event::Settled, self.0, None);
        let (mut newest, mut oldest) = (self.0.internal(vm, RESULT).as_cell::<Job>(), None);
        let handled = self.0.word(vm, STATE) & HANDLED;
        self.0.set_internal(vm, RESULT, result);
        self.0.set_word(vm, STATE, state | handled);
        while let Some(job) = newest {
            newest = job.next(vm);
            job.set_next(vm, oldest.replace(job));
        }
        while let Some(job) = oldest {
            oldest = job.next(vm);
            job.enqueue(vm, result, state == REJECTED);
        }
        if state == REJECTED && handled == 0 {
            vm.roots.unhandled_rejections(vm).set(vm, self.0.into(), vm.roots.async_context(vm))?;
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-createresolvingfunctions>
    pub fn resolving_functions(self, vm: &mut Vm) -> [Object; 2] {
        // They share the scope, from which the first to be called takes the promise.
        let scope = Scope::of(vm, &[self.0.into()]);
        [&NATIVES[0], &NATIVES[1]].map(|native| {
            let code = vm.native_code(native);
            Function::closure(vm, code, Some(scope)).object()
        })
    }

    /// <https://tc39.es/ecma262/#sec-performpromisethen>. A handler that is not callable passes the result on.
    pub fn then(self, vm: &mut Vm, on_fulfilled: Value, on_rejected: Value, capability: Option<Capability>) {
        let target = capability.map_or(Value::UNDEFINED, |capability| capability.to_stored(vm));
        let job = Job::new(vm, THEN, on_fulfilled, on_rejected, target);
        self.add_reaction(vm, job);
    }

    /// The coroutine that is alone in waiting for this promise, perhaps through a few `then`s.
    pub(crate) fn awaiter(mut self, vm: &Vm) -> Option<Coroutine> {
        const MOST_LINKS: u32 = 32;
        for _ in 0..MOST_LINKS {
            let reaction = self.0.internal(vm, RESULT).as_cell::<Job>().filter(|job| job.next(vm).is_none())?;
            if reaction.flags(vm) & TASK == AWAIT {
                return Some(Coroutine(reaction.target(vm).assume()));
            }
            self = Promise::from_value(vm, reaction.target(vm))?;
        }
        None
    }

    /// What its rejection would go to, while it is pending.
    pub(crate) fn heirs(self, vm: &Vm) -> Vec<Heir> {
        let reactions = std::iter::successors(self.0.internal(vm, RESULT).as_cell::<Job>(), |job| job.next(vm));
        let heirs_of = |job: Job| {
            if job.flags(vm) & TASK == AWAIT {
                return [Some(Heir::Awaiter(Coroutine(job.target(vm).assume()))), None];
            }
            let own =
                job.on_rejected(vm).as_callable(vm).and_then(|handler| match handler.is_native(vm, &NATIVES[1]) {
                    true => Promise::from_value(vm, handler.as_function(vm)?.captured(vm, 0)).map(Heir::Promise),
                    false => Some(Heir::Handler(handler)),
                });
            [Promise::from_value(vm, job.target(vm)).map(Heir::Promise), own]
        };
        reactions.flat_map(heirs_of).flatten().collect()
    }

    pub fn mark_handled(self, vm: &mut Vm) {
        let state = self.0.word(vm, STATE);
        self.0.set_word(vm, STATE, state | HANDLED);
        let news = vm.roots.unhandled_rejections(vm);
        // With no room to note a late handler, the embedder does not hear of it.
        if state == REJECTED
            && !news.remove(vm, self.0.into())
            && news.set(vm, self.0.into(), vm.roots.async_context(vm)).is_err()
        {
            vm.take_exception();
        }
    }

    fn add_reaction(self, vm: &mut Vm, job: Job) {
        match self.state(vm) {
            PromiseState::Fulfilled(value) => job.enqueue(vm, value, false),
            PromiseState::Rejected(reason) => job.enqueue(vm, reason, true),
            PromiseState::Pending => {
                job.set_next(vm, self.0.internal(vm, RESULT).as_cell());
                self.0.set_internal(vm, RESULT, Value::cell(job));
            }
        }
        self.mark_handled(vm);
    }
}

fn settle_once(vm: &mut Vm, call: Call, settle: fn(Promise, &mut Vm, Value) -> Completion<()>) -> Completion {
    if let Some(promise) = call.callee().captured(vm, 0).as_object() {
        call.callee().set_captured(vm, 0, Value::UNDEFINED);
        settle(Promise(promise), vm, call.arg(0))?;
    }
    Ok(Value::UNDEFINED)
}

fn store_capability(vm: &mut Vm, call: Call) -> Completion {
    if (0..2).any(|index| !call.callee().captured(vm, index).is_undefined()) {
        return Err(vm.type_error("Promise executor has already been invoked with non-undefined arguments"));
    }
    (0..2).for_each(|index| call.callee().set_captured(vm, index, call.arg(index as usize)));
    Ok(Value::UNDEFINED)
}

impl Capability {
    /// <https://tc39.es/ecma262/#sec-newpromisecapability>
    pub fn new(vm: &mut Vm, constructor: Value) -> Completion<Capability> {
        if constructor == vm.intrinsic(Intrinsic::Promise).into() {
            return Ok(Promise::new(vm).into());
        }
        let Some(constructor) = constructor.as_constructor(vm) else {
            return Err(vm.type_error(&format!("{} is not a constructor", constructor.display(vm))));
        };
        let executor = Function::native(vm, &NATIVES[2], &[Value::UNDEFINED; 2]);
        let promise = constructor.construct(vm, &[executor.into()], constructor)?;
        match [0, 1].map(|index| executor.captured(vm, index).as_callable(vm)) {
            [Some(resolve), Some(reject)] => Ok(Capability { promise, functions: Some([resolve, reject]) }),
            _ => Err(vm.type_error("Promise resolve or reject function is not callable")),
        }
    }

    /// The resolve and reject functions. After this, the capability may be settled any number of times.
    pub fn functions(&mut self, vm: &mut Vm) -> [Object; 2] {
        *self.functions.get_or_insert_with(|| Promise(self.promise).resolving_functions(vm))
    }

    pub fn resolve(self, vm: &mut Vm, value: Value) -> Completion<()> {
        match self.functions {
            Some([resolve, _]) => resolve.call(vm, Value::UNDEFINED, &[value]).map(drop),
            None => Promise(self.promise).resolve(vm, value),
        }
    }

    pub fn reject(self, vm: &mut Vm, reason: Value) -> Completion<()> {
        match self.functions {
            Some([_, reject]) => reject.call(vm, Value::UNDEFINED, &[reason]).map(drop),
            None => Promise(self.promise).reject(vm, reason),
        }
    }

    pub fn settle(self, vm: &mut Vm, outcome: Result<Value, Value>) -> Completion<()> {
        match outcome {
            Ok(value) => self.resolve(vm, value),
            Err(reason) => self.reject(vm, reason),
        }
    }

    /// One value to keep in a slot.
    pub fn to_stored(self, vm: &mut Vm) -> Value {
        let Some([resolve, reject]) = self.functions else { return self.promise.into() };
        Value::cell(Values::of(vm, [self.promise, resolve, reject].map(Value::from)))
    }

    pub fn from_stored(vm: &Vm, stored: Value) -> Capability {
        let Some(values) = stored.as_cell::<Values>() else { return Promise(stored.assume()).into() };
        let [promise, functions @ ..] = [0, 1, 2].map(|index| values.get(vm, index).assume());
        Capability { promise, functions: Some(functions) }
    }
}

impl From<Promise> for Capability {
    fn from(promise: Promise) -> Capability {
        Capability { promise: promise.0, functions: None }
    }
}

impl Job {
    #[inline]
    fn new(vm: &mut Vm, task: u16, on_fulfilled: Value, on_rejected: Value, target: Value) -> Job {
        let description = ["Promise.then", "await", "Promise.resolve", "queueMicrotask"][usize::from(task)];
        let context = vm.context_to_pass(description, task == AWAIT);
        let job: Job = vm.new_cell(Kind::Job);
        job.set_flags(vm, task);
        job.set_realm(vm, vm.realm());
        job.set_on_fulfilled(vm, on_fulfilled);
        job.set_on_rejected(vm, on_rejected);
        job.set_target(vm, target);
        job.set_async_context(vm, context);
        job
    }

    fn enqueue(self, vm: &mut Vm, argument: Value, is_reason: bool) {
        self.set_argument(vm, argument);
        self.add_flags(vm, if is_reason { ARGUMENT_IS_REASON } else { 0 });
        self.set_next(vm, None);
        Queue::of(vm, self.realm(vm)).push(vm, self);
    }

    #[inline(always)]
    fn start(self, vm: &mut Vm) -> Completion<()> {
        vm.as_job(self.realm(vm), |vm| {
            vm.poll()?;
            match vm.has_promise_hooks().then(|| self.served_promise(vm)).flatten() {
                Some(promise) => vm.between_promise_hooks(promise, |vm| self.run(vm)),
                None => self.run(vm),
            }
        })
    }

    #[cold]
    fn served_promise(self, vm: &Vm) -> Option<Object> {
        let stored = if self.flags(vm) & TASK == AWAIT { self.on_fulfilled(vm) } else { self.target(vm) };
        let promise = (!stored.is_undefined()).then(|| Capability::from_stored(vm, stored).promise);
        promise.filter(|promise| promise.is(vm, Kind::Promise))
    }

    fn run(self, vm: &mut Vm) -> Completion<()> {
        let (argument, target) = (self.argument(vm), self.target(vm));
        let mut outcome = if self.has(vm, ARGUMENT_IS_REASON) { Err(argument) } else { Ok(argument) };
        let handler = if outcome.is_ok() { self.on_fulfilled(vm) } else { self.on_rejected(vm) };
        match self.flags(vm) & TASK {
            AWAIT => {
                let coroutine = Coroutine(target.assume());
                let outer = vm.continuing.replace(coroutine);
                let result = coroutine.continue_after_await(vm, outcome);
                vm.continuing = outer;
                // Only this frame keeps what `continuing` names alive.
                std::hint::black_box(coroutine);
                match Promise::from_value(vm, self.on_fulfilled(vm)) {
                    Some(continuation) => result.and_then(|()| continuation.resolve(vm, Value::UNDEFINED)),
                    None => result,
                }
            }
            ADOPT => adopt(vm, Promise(target.assume()), argument, handler.assume()),
            CALLBACK => handler.call(vm, Value::UNDEFINED, &[]).map(drop),
            _ => {
                if let Some(handler) = handler.as_callable(vm) {
                    outcome = vm.attempt(|vm| handler.call(vm, Value::UNDEFINED, &[argument]))?;
                }
                if target.is_undefined() { Ok(()) } else { Capability::from_stored(vm, target).settle(vm, outcome) }
            }
        }
    }
}

/// The jobs of one realm that owns its jobs, or of all others.
#[derive(Clone, Copy)]
struct Queue(Option<Realm>);

impl Queue {
    const SHARED: Queue = Queue(None);

    #[inline]
    fn of(vm: &Vm, realm: Realm) -> Queue {
        Queue(realm.has(vm, Realm::OWNS_JOBS).then_some(realm))
    }

    #[inline]
    fn first(self, vm: &Vm) -> Option<Job> {
        self.0.map_or_else(|| vm.roots.first_job(vm), |realm| realm.first_job(vm))
    }

    #[inline]
    fn set_first(self, vm: &mut Vm, job: Option<Job>) {
        match self.0 {
            Some(realm) => realm.set_first_job(vm, job),
            None => vm.roots.set_first_job(vm, job),
        }
    }

    #[inline]
    fn set_last(self, vm: &mut Vm, job: Option<Job>) {
        match self.0 {
            Some(realm) => realm.set_last_job(vm, job),
            None => vm.roots.set_last_job(vm, job),
        }
    }

    #[inline]
    fn push(self, vm: &mut Vm, job: Job) {
        match self.0.map_or_else(|| vm.roots.last_job(vm), |realm| realm.last_job(vm)) {
            Some(last) => last.set_next(vm, Some(job)),
            None => self.set_first(vm, Some(job)),
        }
        self.set_last(vm, Some(job));
    }

    /// False if there is none.
    #[inline(always)]
    fn run_first(self, vm: &mut Vm) -> Completion<bool> {
        let Some(job) = self.first(vm) else { return Ok(false) };
        self.set_first(vm, job.next(vm));
        if job.next(vm).is_none() {
            self.set_last(vm, None);
        }
        // A dead job that has grown old would otherwise keep each later one alive.
        job.set_next(vm, None);
        let outer_context = vm.roots.async_context(vm);
        let outcome = if vm.async_stacks.has_been_on {
            vm.in_debugged_job(job.async_context(vm), Promise::from_value(vm, job.target(vm)), |vm| job.start(vm))
        } else {
            vm.roots.set_async_context(vm, job.async_context(vm));
            job.start(vm)
        };
        vm.roots.set_async_context(vm, outer_context);
        outcome.map(|()| true)
    }
}

/// <https://tc39.es/ecma262/#sec-newpromiseresolvethenablejob>
fn adopt(vm: &mut Vm, promise: Promise, thenable: Value, then: Object) -> Completion<()> {
    let is_unobserved = then == vm.intrinsic(Intrinsic::PromiseThen) && !vm.has_promise_hooks();
    if let Some(source) = Promise::pristine(vm, thenable).filter(|_| is_unobserved) {
        source.then(vm, Value::UNDEFINED, Value::UNDEFINED, Some(promise.into()));
        return Ok(());
    }
    let functions = promise.resolving_functions(vm);
    match vm.attempt(|vm| then.call(vm, thenable, &functions.map(Value::from)))? {
        Ok(_) => Ok(()),
        Err(reason) => functions[1].call(vm, Value::UNDEFINED, &[reason]).map(drop),
    }
}

impl Vm {
    /// Has a job continue the coroutine once `value` settles. <https://tc39.es/ecma262/#await>
    pub(crate) fn await_value(&mut self, coroutine: Coroutine, value: Value) -> Completion<()> {
        let promise = match Promise::pristine(self, value) {
            None if value.is_object() => {
                Some(Promise(Promise::coerce(self, self.intrinsic(Intrinsic::Promise), value)?))
            }
            None if self.has_promise_hooks() => {
                let wrapper = Promise::continuing(self, coroutine.next_promise(self));
                Some(wrapper.resolve(self, value).map(|()| wrapper)?)
            }
            promise => promise,
        };
        let continuation = self.has_promise_hooks().then(|| Promise::continuing(self, promise).0.into());
        let job = Job::new(self, AWAIT, continuation.unwrap_or(Value::UNDEFINED), Value::UNDEFINED, coroutine.0.into());
        match promise {
            Some(promise) => promise.add_reaction(self, job),
            None => job.enqueue(self, value, false),
        }
        Ok(())
    }

    /// The result of an `await`, if the coroutine would only return to the queue of jobs, and be the next to run. No script can
    /// then tell that it went on without stopping.
    #[inline]
    pub(crate) fn awaited_at_once(&self, coroutine: Coroutine, value: Value) -> Option<Value> {
        let is_next = self.continuing.is_some_and(|running| running.0 == coroutine.0)
            && Queue::of(self, self.realm()).first(self).is_none()
            && self.roots.timers(self).is_none()
            && !self.has_notified_waits();
        let is_observed = self.has_promise_hooks() || self.debugger.is_some() || self.async_stacks.has_been_on;
        match value.as_object() {
            _ if !is_next || is_observed => None,
            None => Some(value),
            Some(_) => match Promise::pristine(self, value)?.state(self) {
                PromiseState::Fulfilled(result) => Some(result),
                PromiseState::Pending | PromiseState::Rejected(_) => None,
            },
        }
    }

    /// Has a job call the function with no arguments.
    pub fn enqueue_callback(&mut self, callback: Object) {
        Job::new(self, CALLBACK, callback.into(), Value::UNDEFINED, Value::UNDEFINED).enqueue(
            self,
            Value::UNDEFINED,
            false,
        );
    }

    /// Runs jobs until there are none, or one throws. The rest then stay in the queue.
    pub fn run_jobs(&mut self) -> Completion<()> {
        self.drain_jobs()?;
        if self.enqueue_finalizers() { self.drain_jobs() } else { Ok(()) }
    }

    /// `run_jobs`, for the queue that the current realm has if it owns its jobs.
    pub fn run_own_jobs(&mut self) -> Completion<()> {
        let queue = Queue(Some(self.realm()));
        while queue.run_first(self)? {}
        Ok(())
    }

    fn drain_jobs(&mut self) -> Completion<()> {
        loop {
            self.enqueue_due_timers();
            self.settle_notified_waits()?;
            if !Queue::SHARED.run_first(self)? {
                break;
            }
        }
        self.roots.set_kept_alive(self, None);
        Ok(())
    }

    /// The oldest news of a rejected promise. It is not given again.
    pub fn take_rejection(&mut self) -> Option<Rejection> {
        let table = self.roots.unhandled_rejections(self);
        let (promise, async_context) = table.entries(self).next()?;
        table.remove(self, promise);
        let promise: Object = promise.assume();
        Some(Rejection {
            promise,
            reason: promise.internal(self, RESULT),
            async_context,
            is_handled: promise.word(self, STATE) & HANDLED != 0,
        })
    }
}

/// A promise that was rejected and has no handler, or one that has got a handler since it was reported.
#[derive(Clone, Copy)]
pub struct Rejection {
    pub promise: Object,
    pub reason: Value,
    pub is_handled: bool,
    /// Of the code that rejected it, or that handled it.
    pub async_context: Value,
}
