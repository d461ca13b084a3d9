//! Handle scopes, which bound how long values are kept, and callback scopes, which set the async context.

use super::functions::{to_arguments, to_function};
use super::objects::to_object;
use crate::abi::{Local, Out, Outcome, Owned, Status, ensure, threw};
use crate::env::EnvPointer;
use glowplug::{Context, Handle, Mark, Result, Value};
use std::cell::{Cell, RefCell};

enum Escapee {
    None,
    Value(Local),
    /// It may be of an inner scope, which closes first.
    Kept(Handle),
}

struct Scope {
    mark: Mark,
    escapee: Escapee,
}

#[derive(Default)]
pub(crate) struct Scopes {
    /// The open handle scopes, the innermost last. The addon knows each by its place here, from one.
    open: RefCell<Vec<Scope>>,
    /// The length of that, which every call into an addon reads.
    depth: Cell<usize>,
    /// How many of them belong to outer calls into addons, and so to other contexts.
    outer_depth: Cell<usize>,
    callback_scope_count: Cell<usize>,
}

impl Scopes {
    /// Gives what `leave` takes.
    #[inline(always)]
    pub(crate) fn enter(&self) -> usize {
        self.outer_depth.replace(self.depth.get())
    }

    /// Forgets any scopes that the addon has left open.
    #[inline(always)]
    pub(crate) fn leave(&self, outer_depth: usize) {
        let depth = self.outer_depth.replace(outer_depth);
        if self.depth.replace(depth) != depth {
            self.open.borrow_mut().truncate(depth);
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_open_handle_scope(env: EnvPointer, result: Out<usize>) -> Status {
    env.run(|env, cx| {
        let Scopes { open, depth, .. } = &env.addons.scopes;
        result.set(depth.get() + 1)?;
        open.borrow_mut().push(Scope { mark: cx.mark(), escapee: Escapee::None });
        depth.update(|depth| depth + 1);
        Ok(())
    })
}

/// Scopes close in the reverse of the order that they opened in, so this closes the innermost.
#[unsafe(no_mangle)]
extern "C" fn napi_close_handle_scope(env: EnvPointer, scope: usize) -> Status {
    env.run(|env, cx| {
        ensure(scope != 0, Status::InvalidArgument)?;
        let Scopes { open, depth, outer_depth, .. } = &env.addons.scopes;
        let innermost = open.borrow_mut().pop_if(|_| depth.get() > outer_depth.get());
        let Scope { mark, escapee } = innermost.ok_or(Status::HandleScopeMismatch)?;
        depth.update(|depth| depth - 1);
        let survivor = match escapee {
            Escapee::None => Value::UNDEFINED,
            Escapee::Value(value) => value.get()?,
            Escapee::Kept(handle) => cx.open(&handle)?,
        };
        // SAFETY: the scope is the innermost of this context, and the addon uses its values no more.
        unsafe { cx.release_since(mark, survivor) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_open_escapable_handle_scope(env: EnvPointer, result: Out<usize>) -> Status {
    napi_open_handle_scope(env, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_close_escapable_handle_scope(env: EnvPointer, scope: usize) -> Status {
    napi_close_handle_scope(env, scope)
}

#[unsafe(no_mangle)]
extern "C" fn napi_escape_handle(env: EnvPointer, scope: usize, value: Local, result: Out<Local>) -> Status {
    env.run(|env, cx| {
        ensure(scope != 0 && result.is_wanted(), Status::InvalidArgument)?;
        let Scopes { open, depth, .. } = &env.addons.scopes;
        let (value, mut open) = (value.get()?, open.borrow_mut());
        let Scope { escapee, .. } = open.get_mut(scope - 1).ok_or(Status::HandleScopeMismatch)?;
        ensure(matches!(escapee, Escapee::None), Status::EscapeCalledTwice)?;
        *escapee = if scope == depth.get() { Escapee::Value(value.into()) } else { Escapee::Kept(cx.keep(value)) };
        result.set(value)
    })
}

/// What `AsyncLocalStorage` had at some time.
#[derive(Clone, Default)]
pub(crate) struct AsyncContext(Option<Handle>);

impl AsyncContext {
    pub(crate) fn current(cx: &mut Context) -> AsyncContext {
        AsyncContext(
            Some(cx.async_context()).filter(|&context| context != Value::UNDEFINED).map(|context| cx.keep(context)),
        )
    }

    pub(crate) fn restore<'s>(&self, cx: &mut Context<'s>) -> Result<'s, ()> {
        cx.to_value(self.0.as_ref()).map(|context| cx.set_async_context(context))
    }
}

/// Checks the two values that describe asynchronous work, which serve only Node's async hooks.
pub(super) fn check_resource<'s>(cx: &mut Context<'s>, resource: Local, name: Local) -> Outcome<'s> {
    let name = name.get()?;
    if resource.optional().is_some() {
        to_object(cx, resource)?;
    }
    cx.to_string_value(name).map(drop).map_err(threw(Status::StringExpected))
}

#[unsafe(no_mangle)]
extern "C" fn napi_async_init(
    env: EnvPointer,
    resource: Local,
    name: Local,
    result: Out<Owned<AsyncContext>>,
) -> Status {
    env.run(|_, cx| {
        result.require()?;
        check_resource(cx, resource, name)?;
        result.set(Owned::new(AsyncContext::current(cx)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_async_destroy(env: EnvPointer, context: Owned<AsyncContext>) -> Status {
    env.run(|_, _| Ok(context.take().map(drop)?))
}

/// Ticks and jobs run once the event loop's callback has returned. An addon is only ever running inside such a callback.
#[unsafe(no_mangle)]
extern "C" fn napi_make_callback(
    env: EnvPointer,
    context: Owned<AsyncContext>,
    this: Local,
    function: Local,
    count: usize,
    arguments: *const Local,
    result: Out<Local>,
) -> Status {
    env.run_scripts(|_, cx| {
        // SAFETY: the two come together.
        let arguments = unsafe { to_arguments(arguments, count) }?;
        let (this, function, outer) = (to_object(cx, this)?, to_function(cx, function)?, cx.async_context());
        context.get().unwrap_or(&AsyncContext(None)).restore(cx)?;
        let outcome = cx.call(function, this, &arguments);
        cx.set_async_context(outer);
        result.offer(outcome?);
        Ok(())
    })
}

/// A `napi_callback_scope` is the context to go back to.
#[unsafe(no_mangle)]
extern "C" fn napi_open_callback_scope(
    env: EnvPointer,
    _resource: Local,
    context: Owned<AsyncContext>,
    result: Out<Owned<AsyncContext>>,
) -> Status {
    env.run(|env, cx| {
        result.require()?;
        result.offer(Owned::new(AsyncContext::current(cx)));
        env.addons.scopes.callback_scope_count.update(|count| count + 1);
        Ok(context.get().unwrap_or(&AsyncContext(None)).restore(cx)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_close_callback_scope(env: EnvPointer, scope: Owned<AsyncContext>) -> Status {
    env.run(|env, cx| {
        let count = &env.addons.scopes.callback_scope_count;
        ensure(!scope.is_null(), Status::InvalidArgument)?;
        count.set(count.get().checked_sub(1).ok_or(Status::CallbackScopeMismatch)?);
        Ok(scope.take()?.restore(cx)?)
    })
}
