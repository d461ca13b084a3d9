//! `napi_env`: one addon in one runtime. All calls between the two pass through here.

use crate::abi::{Data, Failure, Local, Out, Outcome, Status};
use crate::addons::Addons;
use glowplug::{Context, Exception, Handle, Result, Value};
use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};

/// From this version on, an addon may refer to any value, is told when scripts cannot run, and has no exception ignored.
const STRICTER_VERSION: u32 = 10;

/// `napi_extended_error_info`
#[repr(C)]
pub(crate) struct ErrorInfo {
    pub(crate) message: Cell<*const c_char>,
    engine_reserved: Data,
    engine_code: u32,
    pub(crate) status: Cell<Status>,
}

pub(crate) struct Env {
    /// It must not be followed once the `Env` is retired.
    pub(crate) addons: &'static Addons,
    is_retired: Cell<bool>,
    pub(crate) last_error: ErrorInfo,
    exception: RefCell<Option<Handle>>,
    /// Whether `exception` has one. Each call tests it.
    is_throwing: Cell<bool>,
    version: u32,
    pub(crate) url: CString,
    /// With the number of its finalizer.
    pub(crate) instance_data: Cell<(Data, Option<usize>)>,
}

/// An `Env` as C has it. Another thread may carry one, but only the runtime's may follow it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct EnvPointer(pub(crate) Option<&'static Env>);

// SAFETY: see above.
unsafe impl Send for EnvPointer {}

impl Env {
    pub(crate) fn new(addons: &'static Addons, version: u32, url: CString) -> &'static Env {
        addons.adopt(Env {
            addons,
            is_retired: Cell::new(false),
            last_error: ErrorInfo {
                message: Cell::default(),
                engine_reserved: Data::NULL,
                engine_code: 0,
                status: Cell::new(Status::Ok),
            },
            exception: RefCell::new(None),
            is_throwing: Cell::new(false),
            version,
            url,
            instance_data: Cell::new((Data::NULL, None)),
        })
    }

    #[inline]
    pub(crate) fn pointer(&'static self) -> EnvPointer {
        EnvPointer(Some(self))
    }

    /// For when its runtime is dropped. Addons keep an `Env` in their static data, and use it from their destructors or from a later
    /// worker. So its hundred or so bytes stay, and calls on it fail with a status.
    pub(crate) fn retire(&self) {
        self.is_retired.set(true);
        self.exception.take();
    }

    #[inline]
    pub(crate) fn is_retired(&self) -> bool {
        self.is_retired.get()
    }

    pub(crate) fn has_stricter_rules(&self) -> bool {
        self.version >= STRICTER_VERSION
    }

    #[inline]
    pub(crate) fn is_throwing(&self) -> bool {
        self.is_throwing.get()
    }

    #[cold]
    pub(crate) fn throw<'s>(&self, cx: &mut Context<'s>, exception: Value<'s>) {
        self.exception.replace(Some(cx.keep(exception)));
        self.is_throwing.set(true);
    }

    #[cold]
    pub(crate) fn take_exception<'s>(&self, cx: &mut Context<'s>) -> Option<Value<'s>> {
        self.is_throwing.set(false);
        cx.open(&self.exception.take()?).ok()
    }

    /// Runs the addon's code, and throws what that leaves pending.
    #[inline(always)]
    pub(crate) fn call_addon<'s, T>(&self, cx: &mut Context<'s>, work: impl FnOnce() -> T) -> Result<'s, T> {
        let result = self.addons.enter(cx, || {
            self.last_error.status.set(Status::Ok);
            work()
        });
        match self.is_throwing().then(|| self.take_exception(cx)).flatten() {
            Some(exception) => Err(exception.into()),
            None => Ok(result),
        }
    }

    /// For an exception that a thread-safe function has left pending. An older addon's is only warned of.
    pub(crate) fn leniently<'s>(&self, cx: &mut Context<'s>, exception: Exception<'s>) -> Result<'s, ()> {
        if self.has_stricter_rules() || self.addons.is_shutting_down.get() {
            return Err(exception);
        }
        self.addons.call_helper(cx, "excuse", &[exception.value()]).map(drop)
    }

    #[cold]
    fn fail<'s>(&self, cx: &mut Context<'s>, failure: Failure<'s>) -> Status {
        match failure {
            Failure::Refused(status) => status,
            Failure::Threw(exception, status) => {
                self.throw(cx, exception.value());
                status
            }
        }
    }
}

impl EnvPointer {
    /// The body of a function that runs no script, and so may be called with an exception pending.
    #[inline(always)]
    pub(crate) fn run(self, work: impl for<'s> FnOnce(&'static Env, &mut Context<'s>) -> Outcome<'s>) -> Status {
        let Some(env) = self.0 else { return Status::InvalidArgument };
        let context = if env.is_retired() { std::ptr::null_mut() } else { env.addons.context.get() };
        // SAFETY: `Addons::enter` has lent the context for as long as the addon's code runs, and that code is the caller.
        let status = match unsafe { context.as_mut() } {
            Some(cx) => work(env, cx).map_or_else(|failure| env.fail(cx, failure), |()| Status::Ok),
            None => Status::CannotRunScripts,
        };
        env.last_error.status.set(status);
        status
    }

    /// The body of a function that may run scripts or throw.
    #[inline(always)]
    pub(crate) fn run_scripts(
        self,
        work: impl for<'s> FnOnce(&'static Env, &mut Context<'s>) -> Outcome<'s>,
    ) -> Status {
        self.run(|env, cx| {
            if env.is_throwing() {
                return Err(Status::PendingException.into());
            }
            if env.addons.is_shutting_down.get() || cx.termination().is_some() {
                let status = if env.has_stricter_rules() { Status::CannotRunScripts } else { Status::PendingException };
                return Err(status.into());
            }
            work(env, cx)
        })
    }

    /// `run_scripts`, for a function that gives a value. It has no effect unless the addon has a place for that.
    #[inline(always)]
    pub(crate) fn make(
        self,
        result: Out<Local>,
        work: impl for<'s> FnOnce(&'static Env, &mut Context<'s>) -> Outcome<'s, Value<'s>>,
    ) -> Status {
        self.run_scripts(|env, cx| {
            result.require()?;
            result.set(work(env, cx)?)
        })
    }
}
