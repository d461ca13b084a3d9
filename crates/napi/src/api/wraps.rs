//! Tying an addon's data to objects: wraps, external values, type tags and finalizers.

use super::references::Reference;
use crate::abi::{Data, Local, Out, Outcome, Owned, Status, ensure, given};
use crate::env::{Env, EnvPointer};
use crate::finalizers::{Finalize, Finalizer};
use glowplug::{Context, PrivateName, Value};

fn as_object<'s>(value: Local) -> Result<Value<'s>, Status> {
    given(value.optional().filter(|value| value.is_object()))
}

/// An address or an id. One that has been removed is `undefined`.
#[inline]
fn stored_number<'s>(cx: &mut Context<'s>, object: Value<'s>, name: &PrivateName) -> Option<usize> {
    let stored = cx.get_private(object, name)?;
    match stored.as_number() {
        Some(number) => Some(number as usize),
        None => cx.convert(stored).ok().flatten(),
    }
}

fn store_number<'s>(cx: &mut Context<'s>, object: Value<'s>, name: &PrivateName, number: Option<usize>) -> Outcome<'s> {
    let number = cx.to_value(number)?;
    Ok(cx.set_private(object, name, number)?)
}

/// Gives the finalizer's number. A weak reference, if the addon wants one, cancels it by being deleted.
fn add_finalizer<'s>(
    cx: &mut Context<'s>,
    object: Value<'s>,
    finalizer: Finalizer,
    reference: &Out<Owned<Reference>>,
) -> Outcome<'s, usize> {
    let id = finalizer.attach(cx, object)?;
    if reference.is_wanted() {
        reference.offer(Reference::create(cx, object, 0, Some(id))?);
    }
    Ok(id)
}

#[unsafe(no_mangle)]
extern "C" fn napi_wrap(
    env: EnvPointer,
    object: Local,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    reference: Out<Owned<Reference>>,
) -> Status {
    env.run_scripts(|env, cx| {
        let (object, names) = (as_object(object)?, &env.addons.names);
        ensure(stored_number(cx, object, &names.wrapped).is_none(), Status::InvalidArgument)?;
        ensure(finalize.is_some() || !reference.is_wanted(), Status::InvalidArgument)?;
        store_number(cx, object, &names.wrapped, Some(data.address()))?;
        let Some(function) = finalize else { return Ok(()) };
        let id = add_finalizer(cx, object, Finalizer { env, function, data, hint }, &reference)?;
        store_number(cx, object, &names.wrap_finalizer, Some(id))
    })
}

#[inline]
fn wrapped<'s>(env: &Env, cx: &mut Context<'s>, object: Local) -> Result<Data, Status> {
    given(stored_number(cx, object.get()?, &env.addons.names.wrapped).map(Data::at))
}

#[unsafe(no_mangle)]
extern "C" fn napi_unwrap(env: EnvPointer, object: Local, result: Out<Data>) -> Status {
    env.run_scripts(|env, cx| result.set(wrapped(env, cx, object)?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_remove_wrap(env: EnvPointer, object: Local, result: Out<Data>) -> Status {
    env.run_scripts(|env, cx| {
        result.offer(wrapped(env, cx, object)?);
        let (object, names) = (object.get()?, &env.addons.names);
        if let Some(id) = stored_number(cx, object, &names.wrap_finalizer) {
            env.addons.finalizers.take(id);
        }
        store_number(cx, object, &names.wrapped, None)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_external(
    env: EnvPointer,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Local>,
) -> Status {
    env.make(result, |env, cx| {
        let external = env.addons.call_helper(cx, "newExternal", &[])?;
        store_number(cx, external, &env.addons.names.external, Some(data.address()))?;
        if let Some(function) = finalize {
            Finalizer { env, function, data, hint }.attach(cx, external)?;
        }
        Ok(external)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_external(env: EnvPointer, value: Local, result: Out<Data>) -> Status {
    env.run(|env, cx| result.set(Data::at(given(stored_number(cx, value.get()?, &env.addons.names.external))?)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_add_finalizer(
    env: EnvPointer,
    object: Local,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    reference: Out<Owned<Reference>>,
) -> Status {
    env.run(|env, cx| {
        let finalizer = Finalizer { env, function: given(finalize)?, data, hint };
        add_finalizer(cx, as_object(object)?, finalizer, &reference).map(drop)
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_post_finalizer(env: EnvPointer, finalize: Option<Finalize>, data: Data, hint: Data) -> Status {
    env.run(|env, cx| {
        let id = Finalizer { env, function: given(finalize)?, data, hint }.register();
        env.addons.await_message(cx, true);
        env.addons.mailbox.post(move |cx, addons| {
            addons.await_message(cx, false);
            addons.finalizers.run(cx, id)
        });
        Ok(())
    })
}

/// `napi_type_tag`. An object has it as a `BigInt`.
type TypeTag = [u64; 2];

#[unsafe(no_mangle)]
extern "C" fn napi_type_tag_object(env: EnvPointer, object: Local, tag: Option<&TypeTag>) -> Status {
    env.run_scripts(|env, cx| {
        let (object, name) = (to_tagged(cx, object)?, &env.addons.names.type_tag);
        ensure(cx.get_private(object, name).is_none(), Status::InvalidArgument)?;
        let tag = cx.bigint(false, given(tag)?)?;
        Ok(cx.set_private(object, name, tag)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_check_object_type_tag(
    env: EnvPointer,
    object: Local,
    tag: Option<&TypeTag>,
    result: Out<bool>,
) -> Status {
    env.run_scripts(|env, cx| {
        let (object, tag) = (to_tagged(cx, object)?, given(tag)?);
        let found = cx.get_private(object, &env.addons.names.type_tag).and_then(|found| cx.bigint_words(found));
        result.set(found.is_some_and(|(_, words)| *tag == [0, 1].map(|index| words.get(index).copied().unwrap_or(0))))
    })
}

/// Unlike the other functions, these two report `null` and `undefined` by the exception's status.
fn to_tagged<'s>(cx: &mut Context<'s>, object: Local) -> Outcome<'s, Value<'s>> {
    Ok(cx.to_object(object.get()?)?)
}

#[unsafe(no_mangle)]
extern "C" fn napi_adjust_external_memory(env: EnvPointer, change: i64, result: Out<i64>) -> Status {
    env.run(|env, cx| {
        result.require()?;
        let (total, reported) = &mut *env.addons.outside_memory.borrow_mut();
        *total = total.saturating_add(change);
        reported.resize(usize::try_from(*total).unwrap_or(0));
        // A report starts any collection that is due.
        cx.report_outside_memory(0);
        result.set(*total)
    })
}
