//! Async work: an addon's function runs on the pool, and then another on the runtime's thread.

use super::scopes::{AsyncContext, check_resource};
use crate::abi::{Data, Local, Out, Owned, Status, ensure, given};
use crate::addons::Addons;
use crate::env::{Env, EnvPointer};
use glowplug::{Context, Result};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// One queueing of some work. Whoever claims it first, a thread of the pool or a cancellation, reports its end.
#[derive(Clone, Default)]
struct Ticket(Arc<AtomicBool>);

impl Ticket {
    fn claim(&self) -> bool {
        !self.0.swap(true, SeqCst)
    }
}

/// What runs on the runtime's thread at the end. It is told whether the work has run.
type Completion = Box<dyn for<'s> FnOnce(&mut Context<'s>, bool) -> Result<'s, ()>>;

/// The work that is queued or running, by the number that [`submit`] gave.
#[derive(Default)]
pub(crate) struct Jobs(RefCell<BTreeMap<usize, (Ticket, Completion)>>);

impl Jobs {
    /// False if it has started.
    pub(crate) fn cancel(addons: &Addons, id: usize) -> bool {
        let is_cancelled = addons.jobs.0.borrow().get(&id).is_some_and(|(ticket, _)| ticket.claim());
        if is_cancelled {
            addons.mailbox.post(move |cx, addons| complete(cx, addons, id, false));
        }
        is_cancelled
    }

    pub(crate) fn cancel_all(addons: &Addons) {
        addons.jobs.0.borrow().keys().for_each(|&id| _ = Jobs::cancel(addons, id));
    }
}

fn complete<'s>(cx: &mut Context<'s>, addons: &Addons, id: usize, has_run: bool) -> Result<'s, ()> {
    let Some((_, completion)) = addons.jobs.0.borrow_mut().remove(&id) else { return Ok(()) };
    addons.await_message(cx, false);
    completion(cx, has_run)
}

/// The event loop stays alive until `completion` has run.
pub(crate) fn submit(
    cx: &mut Context,
    addons: &Addons,
    work: impl FnOnce() + Send + 'static,
    completion: impl for<'s> FnOnce(&mut Context<'s>, bool) -> Result<'s, ()> + 'static,
) -> io::Result<usize> {
    let (id, ticket, mailbox) = (addons.new_id(), Ticket::default(), Arc::clone(&addons.mailbox));
    let own_ticket = ticket.clone();
    let job = move || {
        if ticket.claim() {
            work();
            mailbox.post(move |cx, addons| complete(cx, addons, id, true));
        }
    };
    (addons.host.spawn)(cx, Box::new(job))?;
    addons.jobs.0.borrow_mut().insert(id, (own_ticket, Box::new(completion)));
    addons.await_message(cx, true);
    Ok(id)
}

/// What a `napi_async_work` points at. It may be queued many times, and deleted by its own `complete`.
struct Work {
    env: &'static Env,
    execute: extern "C" fn(EnvPointer, Data),
    complete: Option<extern "C" fn(EnvPointer, Status, Data)>,
    data: Data,
    context: AsyncContext,
    /// Of its last queueing.
    job: Cell<Option<usize>>,
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_async_work(
    env: EnvPointer,
    resource: Local,
    name: Local,
    execute: Option<extern "C" fn(EnvPointer, Data)>,
    complete: Option<extern "C" fn(EnvPointer, Status, Data)>,
    data: Data,
    result: Out<Owned<Work>>,
) -> Status {
    env.run(|env, cx| {
        let execute = result.require().and(given(execute))?;
        check_resource(cx, resource, name)?;
        result.set(Owned::new(Work {
            env,
            execute,
            complete,
            data,
            context: AsyncContext::current(cx),
            job: None.into(),
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_delete_async_work(env: EnvPointer, work: Owned<Work>) -> Status {
    env.run(|_, _| Ok(work.take().map(drop)?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_queue_async_work(env: EnvPointer, work: Owned<Work>) -> Status {
    env.run(|_, cx| {
        let work = work.get()?;
        let (pointer, context, &Work { env, execute, complete, data, .. }) =
            (work.env.pointer(), work.context.clone(), work);
        let job = submit(
            cx,
            env.addons,
            move || execute(pointer, data),
            move |cx, has_run| {
                let Some(complete) = complete else { return Ok(()) };
                context.restore(cx)?;
                env.call_addon(cx, || complete(pointer, if has_run { Status::Ok } else { Status::Cancelled }, data))
            },
        );
        work.job.set(Some(job.or(Err(Status::GenericFailure))?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_cancel_async_work(env: EnvPointer, work: Owned<Work>) -> Status {
    env.run(|env, _| {
        Ok(ensure(work.get()?.job.get().is_some_and(|id| Jobs::cancel(env.addons, id)), Status::GenericFailure)?)
    })
}
