//! Thread-safe functions: a queue that any thread adds to, and whose items the runtime's thread hands to the addon.
//!
//! The addon's threads have the [`Queue`], and the runtime has the [`Receiver`]. Each item, and the release that ends the
//! function, posts one message. The queue is freed when the function has been closed and its last thread has let go, in either order.

use super::functions::to_function;
use super::scopes::{AsyncContext, check_resource};
use crate::abi::{Data, Local, Out, Status, ensure, given, lock};
use crate::addons::Addons;
use crate::env::{Env, EnvPointer};
use crate::finalizers::{Finalize, Finalizer};
use crate::mailbox::Mailbox;
use glowplug::{Context, Handle, Result, Value};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_int;
use std::rc::Rc;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

/// `napi_tsfn_abort` and `napi_tsfn_nonblocking`.
const ABORT: c_int = 1;
const NONBLOCKING: c_int = 0;

/// `napi_threadsafe_function_call_js`, of the function, the context and an item.
type Deliver = extern "C" fn(EnvPointer, Local, Data, Data);

struct State {
    items: VecDeque<Data>,
    thread_count: usize,
    /// It takes no more items.
    is_closing: bool,
    /// The reference that the addon's pointers stand for.
    keeper: Option<Arc<Queue>>,
    is_closed: bool,
}

impl State {
    /// The caller has a reference of its own, so the queue outlasts its lock.
    fn free_if_unused(&mut self) {
        self.keeper.take_if(|_| self.is_closed && self.thread_count == 0);
    }
}

struct Queue {
    id: usize,
    context: Data,
    /// Zero for no limit.
    capacity: usize,
    state: Mutex<State>,
    has_room: Condvar,
    mailbox: Arc<Mailbox>,
}

impl Queue {
    fn announce(&self) {
        let id = self.id;
        self.mailbox.post(move |cx, addons| deliver(cx, addons, id));
    }
}

/// `napi_threadsafe_function`
#[repr(transparent)]
struct Function(*const Queue);

impl Function {
    /// The reference keeps the queue through a call that lets go of the addon's.
    fn queue(&self) -> std::result::Result<Arc<Queue>, Status> {
        ensure(!self.0.is_null(), Status::InvalidArgument)?;
        // SAFETY: the pointer is an `Arc`'s, and the keeper lives while the addon may use it.
        unsafe {
            Arc::increment_strong_count(self.0);
            Ok(Arc::from_raw(self.0))
        }
    }

    fn with(&self, work: impl FnOnce(&Queue) -> std::result::Result<(), Status>) -> Status {
        self.queue().and_then(|queue| work(&queue)).err().unwrap_or(Status::Ok)
    }
}

struct Receiver {
    env: &'static Env,
    queue: Arc<Queue>,
    function: Option<Handle>,
    deliver: Option<Deliver>,
    finalizer: Cell<Option<Finalizer>>,
    context: AsyncContext,
    holds_loop: Cell<bool>,
}

/// Those that are open, by their queues' ids.
#[derive(Default)]
pub(crate) struct Receivers(RefCell<BTreeMap<usize, Rc<Receiver>>>);

impl Receivers {
    pub(crate) fn newest(&self) -> Option<usize> {
        self.0.borrow().last_key_value().map(|(&id, _)| id)
    }

    fn get(&self, id: usize) -> Option<Rc<Receiver>> {
        self.0.borrow().get(&id).cloned()
    }
}

fn deliver<'s>(cx: &mut Context<'s>, addons: &Addons, id: usize) -> Result<'s, ()> {
    let Some(receiver) = addons.receivers.get(id) else { return Ok(()) };
    let Receiver { env, queue, .. } = &*receiver;
    let mut state = lock(&queue.state);
    let Some(item) = (if state.is_closing { None } else { state.items.pop_front() }) else {
        state.is_closing |= state.thread_count == 0;
        let is_over = state.is_closing;
        drop(state);
        return if is_over { close(cx, addons, id) } else { Ok(()) };
    };
    drop(state);
    if queue.capacity > 0 {
        queue.has_room.notify_one();
    }
    receiver.context.restore(cx)?;
    let function = receiver.function.as_ref().map(|function| cx.open(function)).transpose()?;
    let outcome = match (receiver.deliver, function) {
        (Some(deliver), _) => env
            .call_addon(cx, || deliver(env.pointer(), function.map_or(Local::NONE, Local::from), queue.context, item)),
        (None, Some(function)) if !addons.is_shutting_down.get() => cx.call(function, Value::UNDEFINED, &[]).map(drop),
        (None, _) => Ok(()),
    };
    outcome.or_else(|exception| env.leniently(cx, exception))
}

/// Hands back the items that are left, with no `Env`, and runs the finalizer.
pub(crate) fn close<'s>(cx: &mut Context<'s>, addons: &Addons, id: usize) -> Result<'s, ()> {
    let Some(receiver) = addons.receivers.0.borrow_mut().remove(&id) else { return Ok(()) };
    let Receiver { env, queue, .. } = &*receiver;
    let items = {
        let mut state = lock(&queue.state);
        state.is_closing = true;
        std::mem::take(&mut state.items)
    };
    queue.has_room.notify_all();
    if receiver.holds_loop.get() {
        addons.hold_loop(cx, false);
    }
    receiver.context.restore(cx)?;
    if let Some(deliver) = receiver.deliver {
        addons.enter(cx, || {
            items.into_iter().for_each(|item| deliver(EnvPointer(None), Local::NONE, queue.context, item))
        });
    }
    let outcome = receiver.finalizer.take().map_or(Ok(()), |finalizer| finalizer.run(cx));
    let mut state = lock(&queue.state);
    state.is_closed = true;
    state.free_if_unused();
    drop(state);
    outcome.or_else(|exception| env.leniently(cx, exception))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_threadsafe_function(
    env: EnvPointer,
    function: Local,
    resource: Local,
    name: Local,
    capacity: usize,
    thread_count: usize,
    finalize_data: Data,
    finalize: Option<Finalize>,
    context: Data,
    deliver: Option<Deliver>,
    result: Out<Function>,
) -> Status {
    env.run(|env, cx| {
        ensure(thread_count > 0 && result.is_wanted(), Status::InvalidArgument)?;
        let is_omitted = function.optional().is_none() && deliver.is_some();
        let function = (!is_omitted).then(|| to_function(cx, function)).transpose()?;
        check_resource(cx, resource, name)?;
        let (addons, id) = (env.addons, env.addons.new_id());
        let state = Mutex::new(State {
            items: VecDeque::new(),
            thread_count,
            is_closing: false,
            keeper: None,
            is_closed: false,
        });
        let queue = Arc::new(Queue {
            id,
            context,
            capacity,
            state,
            has_room: Condvar::new(),
            mailbox: Arc::clone(&addons.mailbox),
        });
        lock(&queue.state).keeper = Some(Arc::clone(&queue));
        result.offer(Function(Arc::as_ptr(&queue)));
        let receiver = Receiver {
            env,
            queue,
            function: function.map(|function| cx.keep(function)),
            deliver,
            finalizer: finalize.map(|function| Finalizer { env, function, data: finalize_data, hint: context }).into(),
            context: AsyncContext::current(cx),
            holds_loop: Cell::new(true),
        };
        addons.receivers.0.borrow_mut().insert(id, Rc::new(receiver));
        addons.hold_loop(cx, true);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_threadsafe_function_context(function: Function, result: Out<Data>) -> Status {
    function.with(|queue| result.require().map(|()| result.offer(queue.context)))
}

/// A thread that is told `napi_closing` has thereby let go of the function.
#[unsafe(no_mangle)]
extern "C" fn napi_call_threadsafe_function(function: Function, item: Data, mode: c_int) -> Status {
    function.with(|queue| {
        let mut state = lock(&queue.state);
        while queue.capacity > 0 && state.items.len() >= queue.capacity && !state.is_closing {
            ensure(mode != NONBLOCKING, Status::QueueFull)?;
            state = queue.has_room.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        if state.is_closing {
            state.thread_count = given(state.thread_count.checked_sub(1))?;
            state.free_if_unused();
            return Err(Status::Closing);
        }
        state.items.push_back(item);
        queue.announce();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_acquire_threadsafe_function(function: Function) -> Status {
    function.with(|queue| {
        let mut state = lock(&queue.state);
        ensure(!state.is_closing, Status::Closing).map(|()| state.thread_count += 1)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_release_threadsafe_function(function: Function, mode: c_int) -> Status {
    function.with(|queue| {
        let mut state = lock(&queue.state);
        state.thread_count = given(state.thread_count.checked_sub(1))?;
        if !state.is_closing && (state.thread_count == 0 || mode == ABORT) {
            state.is_closing = mode == ABORT;
            queue.has_room.notify_all();
            queue.announce();
        }
        state.free_if_unused();
        Ok(())
    })
}

fn hold_loop(env: EnvPointer, function: Function, is_held: bool) -> Status {
    env.run(|env, cx| {
        let receiver = env.addons.receivers.get(function.queue()?.id);
        if receiver.is_some_and(|receiver| receiver.holds_loop.replace(is_held) != is_held) {
            env.addons.hold_loop(cx, is_held);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_ref_threadsafe_function(env: EnvPointer, function: Function) -> Status {
    hold_loop(env, function, true)
}

#[unsafe(no_mangle)]
extern "C" fn napi_unref_threadsafe_function(env: EnvPointer, function: Function) -> Status {
    hold_loop(env, function, false)
}
