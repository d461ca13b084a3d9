//! What the addons of one runtime share.

use crate::api::lifecycle::{CleanUps, NodeVersion};
use crate::api::scopes::Scopes;
use crate::api::threadsafe::Receivers;
use crate::api::work::Jobs;
use crate::env::Env;
use crate::finalizers::Finalizers;
use crate::libuv;
use crate::mailbox::Mailbox;
use glowplug::{Context, Handle, OutsideMemory, PrivateName, Result, Value};
use std::cell::{Cell, RefCell};
use std::io;
use std::os::fd::RawFd;
use std::ptr::NonNull;
use std::sync::Arc;

type Job = Box<dyn FnOnce() + Send>;

/// What Node-API needs of the runtime around it.
pub struct Host {
    /// The object of functions and classes that `lib/internal/addons.js` of the `node` crate describes.
    pub library: Handle,
    /// Has a thread of the pool run the job.
    pub spawn: fn(&mut Context, Job) -> io::Result<()>,
    pub node_version: NodeVersion,
}

/// The properties that addons keep on objects.
pub(crate) struct PrivateNames {
    /// The address that an object wraps, and the number of that wrap's finalizer.
    pub(crate) wrapped: PrivateName,
    pub(crate) wrap_finalizer: PrivateName,
    /// The address that an external value stands for.
    pub(crate) external: PrivateName,
    pub(crate) type_tag: PrivateName,
    /// The number of the class whose constructor made the object.
    pub(crate) class: PrivateName,
}

pub(crate) struct Addons {
    /// The context of the innermost call into an addon, or null.
    pub(crate) context: Cell<*mut Context<'static>>,
    /// No script runs once the shutdown has begun.
    pub(crate) is_shutting_down: Cell<bool>,
    pub(crate) scopes: Scopes,
    pub(crate) names: PrivateNames,
    pub(crate) host: Host,
    pub(crate) mailbox: Arc<Mailbox>,
    pub(crate) finalizers: Finalizers,
    pub(crate) jobs: Jobs,
    pub(crate) receivers: Receivers,
    pub(crate) clean_ups: CleanUps,
    pub(crate) uv: libuv::Loop,
    /// The sum of what the addons have reported, which may be negative, and what the collector knows of it.
    pub(crate) outside_memory: RefCell<(i64, OutsideMemory)>,
    /// How many messages are sure to come, such as those of work on the pool. The shutdown waits for them.
    pub(crate) awaited_count: Cell<usize>,
    /// How many things keep the event loop alive, and whether the loop has been told that some do.
    hold_count: Cell<usize>,
    is_loop_held: Cell<bool>,
    last_id: Cell<usize>,
    envs: RefCell<Vec<&'static Env>>,
}

/// Owns the runtime's `Addons`, at an address that does not change.
#[derive(Default)]
struct Slot(Option<NonNull<Addons>>);

// SAFETY: only the thread that has the runtime uses it.
unsafe impl Send for Slot {}

impl Drop for Slot {
    fn drop(&mut self) {
        let Some(addons) = self.0 else { return };
        // SAFETY: it came from a box, and the runtime is being dropped, so no addon is called again.
        let addons = unsafe { Box::from_raw(addons.as_ptr()) };
        addons.mailbox.close();
        addons.envs.take().into_iter().for_each(Env::retire);
    }
}

impl Addons {
    /// `None` until [`set_up`]. The reference is good for as long as the runtime, and must not go where it could outlive that.
    pub(crate) fn of(cx: &mut Context) -> Option<&'static Addons> {
        // SAFETY: the slot frees it only with the runtime.
        cx.state::<Slot>().0.map(|addons| unsafe { addons.as_ref() })
    }

    /// The result is never freed: see [`Env::retire`].
    pub(crate) fn adopt(&self, env: Env) -> &'static Env {
        let env = &*Box::leak(Box::new(env));
        self.envs.borrow_mut().push(env);
        env
    }

    /// A number above zero, and above each earlier one.
    pub(crate) fn new_id(&self) -> usize {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    /// Runs an addon's code, whose calls of the API then use `cx`.
    #[inline(always)]
    pub(crate) fn enter<T>(&self, cx: &mut Context, work: impl FnOnce() -> T) -> T {
        let (outer, outer_scopes) = (self.context.get(), self.scopes.enter());
        self.context.set(std::ptr::from_mut(cx).cast());
        let result = work();
        self.scopes.leave(outer_scopes);
        self.context.set(outer);
        result
    }

    /// [`Env::call_addon`], for a callback of libuv, of which it is not known whose it is.
    pub(crate) fn call_back<'s>(&self, cx: &mut Context<'s>, work: impl FnOnce()) -> Result<'s, ()> {
        self.enter(cx, work);
        let thrower = self.envs.borrow().iter().copied().find(|env| env.is_throwing());
        thrower.and_then(|env| env.take_exception(cx)).map_or(Ok(()), |exception| Err(exception.into()))
    }

    /// A member of the host's library.
    pub(crate) fn helper<'s>(&self, cx: &mut Context<'s>, name: &str) -> Result<'s> {
        let library = cx.open(&self.host.library)?;
        cx.get(library, name)
    }

    pub(crate) fn call_helper<'s>(&self, cx: &mut Context<'s>, name: &str, arguments: &[Value<'s>]) -> Result<'s> {
        let helper = self.helper(cx, name)?;
        cx.call(helper, Value::UNDEFINED, arguments)
    }

    /// Records that one thing has begun or ceased to keep the event loop alive.
    pub(crate) fn hold_loop(&self, cx: &mut Context, is_held: bool) {
        self.hold_count.update(|count| if is_held { count + 1 } else { count - 1 });
        self.tell_loop(cx);
    }

    pub(crate) fn holds_loop(&self) -> bool {
        self.hold_count.get() > 0
    }

    /// Telling fails if the stack is full, so it is tried again with each message.
    fn tell_loop(&self, cx: &mut Context) {
        let is_held = self.holds_loop();
        if is_held != self.is_loop_held.get()
            && !self.is_shutting_down.get()
            && self.call_helper(cx, "holdLoop", &[is_held.into()]).is_ok()
        {
            self.is_loop_held.set(is_held);
        }
    }

    /// Records that a message is sure to come, or that it has come.
    pub(crate) fn await_message(&self, cx: &mut Context, is_awaited: bool) {
        self.awaited_count.update(|count| if is_awaited { count + 1 } else { count - 1 });
        self.hold_loop(cx, is_awaited);
    }
}

/// Comes once, before a runtime's first [`load`](crate::load). Gives a descriptor that becomes readable when there are messages:
/// the event loop must then call [`run_next_message`] as often as [`count_messages`] says.
pub fn set_up(cx: &mut Context, host: Host) -> io::Result<RawFd> {
    if Addons::of(cx).is_some() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let mailbox = Arc::new(Mailbox::new()?);
    let [wrapped, wrap_finalizer, external, type_tag, class] = [(); 5].map(|()| cx.private_name());
    let addons = &*Box::leak(Box::new(Addons {
        context: Cell::default(),
        is_shutting_down: Cell::new(false),
        scopes: Scopes::default(),
        names: PrivateNames { wrapped, wrap_finalizer, external, type_tag, class },
        host,
        mailbox,
        finalizers: Finalizers::default(),
        jobs: Jobs::default(),
        receivers: Receivers::default(),
        clean_ups: CleanUps::default(),
        uv: libuv::Loop::default(),
        outside_memory: RefCell::new((0, cx.report_outside_memory(0))),
        awaited_count: Cell::new(0),
        hold_count: Cell::new(0),
        is_loop_held: Cell::new(false),
        last_id: Cell::new(0),
        envs: RefCell::default(),
    }));
    addons.uv.attach(addons);
    cx.state::<Slot>().0 = Some(addons.into());
    Ok(addons.mailbox.descriptor())
}

/// How many messages are waiting. Any later one makes the descriptor readable again.
pub fn count_messages(cx: &mut Context) -> usize {
    Addons::of(cx).map_or(0, |addons| addons.mailbox.answer_bell())
}

/// Delivers the oldest message. What it throws is an uncaught exception, and it may leave an async context set.
pub fn run_next_message<'s>(cx: &mut Context<'s>) -> Result<'s, ()> {
    let Some(addons) = Addons::of(cx) else { return Ok(()) };
    addons.tell_loop(cx);
    addons.mailbox.take().map_or(Ok(()), |message| message(cx, addons))
}

/// The address that a value from `napi_create_external` stands for. `None` for any other value.
pub fn external_address<'s>(cx: &mut Context<'s>, value: Value<'s>) -> Option<usize> {
    let addons = Addons::of(cx)?;
    cx.get_private(value, &addons.names.external).and_then(|address| cx.convert(address).ok())
}
