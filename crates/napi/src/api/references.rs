//! `napi_ref`: a value that outlives its scope. It is kept alive while its count is above zero.

use crate::abi::{Local, Out, Owned, Status, ensure};
use crate::env::EnvPointer;
use glowplug::{Context, Handle, Result, Value, WeakHandle};
use std::cell::{Cell, RefCell};

enum Target {
    Strong(Handle),
    Weak(WeakHandle),
    /// A primitive, once its count has fallen to zero.
    Gone,
}

pub(super) struct Reference {
    target: RefCell<Target>,
    count: Cell<u32>,
    /// The number of a finalizer that came with the reference, and that deleting it cancels.
    finalizer: Option<usize>,
}

fn has_identity(value: Value) -> bool {
    value.is_object() || value.is_symbol()
}

impl Reference {
    pub(super) fn create<'s>(
        cx: &mut Context<'s>,
        value: Value<'s>,
        count: u32,
        finalizer: Option<usize>,
    ) -> Result<'s, Owned<Reference>> {
        let reference = Reference { target: RefCell::new(Target::Gone), count: Cell::new(count), finalizer };
        reference.aim(cx, value).map(|()| Owned::new(reference))
    }

    /// Holds the value as firmly as the count says.
    fn aim<'s>(&self, cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, ()> {
        self.target.replace(match self.count.get() {
            1.. => Target::Strong(cx.keep(value)),
            0 if has_identity(value) => Target::Weak(cx.keep_weakly(value)?),
            0 => Target::Gone,
        });
        Ok(())
    }

    fn value<'s>(&self, cx: &mut Context<'s>) -> Result<'s, Option<Value<'s>>> {
        match &*self.target.borrow() {
            Target::Strong(handle) => cx.open(handle).map(Some),
            Target::Weak(handle) => cx.upgrade(handle),
            Target::Gone => Ok(None),
        }
    }

    /// The count of a value that has gone stays zero.
    fn recount<'s>(&self, cx: &mut Context<'s>, count: u32) -> Result<'s, u32> {
        let Some(value) = self.value(cx)? else { return Ok(0) };
        if (self.count.replace(count) == 0) != (count == 0) {
            self.aim(cx, value)?;
        }
        Ok(count)
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_reference(
    env: EnvPointer,
    value: Local,
    count: u32,
    result: Out<Owned<Reference>>,
) -> Status {
    env.run(|env, cx| {
        let value = value.get()?;
        ensure(result.is_wanted() && (has_identity(value) || env.has_stricter_rules()), Status::InvalidArgument)?;
        result.set(Reference::create(cx, value, count, None)?)
    })
}

/// It needs no context, since an addon's static destructors call it after the runtime has gone.
#[unsafe(no_mangle)]
extern "C" fn napi_delete_reference(env: EnvPointer, reference: Owned<Reference>) -> Status {
    let Some(env) = env.0 else { return Status::InvalidArgument };
    let outcome = reference.take().map(|reference| reference.finalizer);
    if let (Ok(Some(id)), false) = (outcome, env.is_retired()) {
        env.addons.finalizers.take(id);
    }
    env.last_error.status.set(outcome.err().unwrap_or(Status::Ok));
    env.last_error.status.get()
}

#[unsafe(no_mangle)]
extern "C" fn napi_reference_ref(env: EnvPointer, reference: Owned<Reference>, result: Out<u32>) -> Status {
    env.run(|_, cx| {
        let reference = reference.get()?;
        result.offer(reference.recount(cx, reference.count.get().saturating_add(1))?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_reference_unref(env: EnvPointer, reference: Owned<Reference>, result: Out<u32>) -> Status {
    env.run(|_, cx| {
        let reference = reference.get()?;
        result.offer(reference.recount(cx, reference.count.get().checked_sub(1).ok_or(Status::GenericFailure)?)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_reference_value(env: EnvPointer, reference: Owned<Reference>, result: Out<Local>) -> Status {
    env.run(|_, cx| result.set(reference.get()?.value(cx)?.map_or(Local::NONE, Local::from)))
}
