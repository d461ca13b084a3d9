//! Functions and classes that an addon defines, and its calls of scripts.

use super::objects::Descriptor;
use super::strings::utf8;
use crate::abi::{Data, Local, Out, Outcome, Status, Text, ensure, given, items, threw};
use crate::env::{Env, EnvPointer};
use glowplug::{Call, Context, ForeignData, Result, Value};
use smallvec::SmallVec;

/// `napi_callback`
pub(super) type Callback = extern "C" fn(EnvPointer, &CallInfo) -> Local;

/// What a `napi_callback_info` points at.
pub(super) struct CallInfo<'c, 's> {
    call: &'c Call<'s>,
    data: Data,
}

/// What a function does besides calling the addon. A class is known by a number.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Plain,
    /// It marks the objects that it makes.
    Constructor(usize),
    /// It refuses a receiver without that mark, whose wrapped data the addon would take for its own.
    Method(usize),
}

pub(super) fn new_function<'s>(
    env: &'static Env,
    cx: &mut Context<'s>,
    name: Value<'s>,
    callback: Callback,
    data: Data,
    role: Role,
) -> Result<'s> {
    let with_class = |class| [std::ptr::from_ref(env).expose_provenance(), callback as usize, data.address(), class];
    match role {
        Role::Plain => cx.foreign_function(name, with_class(0), call_plain),
        Role::Constructor(class) => cx.foreign_function(name, with_class(class), call_constructor),
        Role::Method(class) => cx.foreign_function(name, with_class(class), call_method),
    }
}

#[inline(always)]
fn unpack(&[env, callback, data, class]: &ForeignData) -> (&'static Env, Callback, Data, usize) {
    // SAFETY: `new_function` made the words from these types, and the `Env` lasts as long as the function's runtime.
    let (env, callback) =
        unsafe { (&*std::ptr::with_exposed_provenance(env), std::mem::transmute::<usize, Callback>(callback)) };
    (env, callback, Data::at(data), class)
}

#[inline(always)]
fn call_plain<'s>(cx: &mut Context<'s>, call: &Call<'s>, words: &ForeignData) -> Result<'s> {
    let (env, callback, data, _) = unpack(words);
    let result = env.call_addon(cx, || callback(env.pointer(), &CallInfo { call, data }))?;
    Ok(result.optional().unwrap_or(Value::UNDEFINED))
}

fn call_constructor<'s>(cx: &mut Context<'s>, call: &Call<'s>, words: &ForeignData) -> Result<'s> {
    if call.new_target().is_some() {
        let (env, .., class) = unpack(words);
        cx.set_private(call.this(), &env.addons.names.class, Value::from(class as f64))?;
    }
    call_plain(cx, call, words)
}

fn call_method<'s>(cx: &mut Context<'s>, call: &Call<'s>, words: &ForeignData) -> Result<'s> {
    let (env, .., class) = unpack(words);
    if cx.get_private(call.this(), &env.addons.names.class).and_then(Value::as_number) != Some(class as f64) {
        return Err(cx.type_error("Illegal invocation"));
    }
    call_plain(cx, call, words)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_function(
    env: EnvPointer,
    name: Text,
    length: usize,
    callback: Option<Callback>,
    data: Data,
    result: Out<Local>,
) -> Status {
    env.run_scripts(|env, cx| {
        let name = utf8(cx, name, if name.is_null() { 0 } else { length })?;
        result.set(new_function(env, cx, name, given(callback)?, data, Role::Plain)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_define_class(
    env: EnvPointer,
    name: Text,
    length: usize,
    constructor: Option<Callback>,
    data: Data,
    count: usize,
    members: *const Descriptor,
    result: Out<Local>,
) -> Status {
    env.run_scripts(|env, cx| {
        ensure(!name.is_null() && result.is_wanted(), Status::InvalidArgument)?;
        // SAFETY: the two come together.
        let members = unsafe { items(members, count) }?;
        let (name, id) = (utf8(cx, name, length)?, env.addons.new_id());
        let class = new_function(env, cx, name, given(constructor)?, data, Role::Constructor(id))?;
        let prototype = cx.get(class, "prototype")?;
        // Of two members with one name the later counts, even if the first is not configurable. So each is first made apart.
        let mut holders = Vec::new();
        for member in members.iter().filter(|member| !member.is_static()) {
            let holder = cx.object()?;
            member.define(env, cx, holder, Role::Method(id))?;
            holders.push(holder);
        }
        let holders = cx.array(&holders)?;
        env.addons.call_helper(cx, "addMembers", &[prototype, holders])?;
        for member in members.iter().filter(|member| member.is_static()) {
            member.define(env, cx, class, Role::Plain)?;
        }
        result.set(class)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_cb_info(
    env: EnvPointer,
    info: Option<&CallInfo>,
    count: Out<usize>,
    mut arguments: Out<Local>,
    this: Out<Local>,
    data: Out<Data>,
) -> Status {
    env.run(|_, cx| {
        let info = given(info)?;
        if arguments.is_wanted() {
            // SAFETY: with an array, the count is first its capacity.
            let room = unsafe { arguments.room(count.read()?) };
            room.iter_mut().enumerate().for_each(|(index, place)| *place = info.call.arg(index).into());
        }
        count.offer(info.call.args().len());
        data.offer(info.data);
        if this.is_wanted() {
            // As a sloppy function's receiver is.
            let given = Local::from(info.call.this()).get()?;
            let is_missing = !given.is_object() && (given == Value::UNDEFINED || given == Value::NULL);
            this.offer(if is_missing { cx.global() } else { cx.to_object(given)? });
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_new_target(env: EnvPointer, info: Option<&CallInfo>, result: Out<Local>) -> Status {
    env.run(|_, _| result.set(given(info)?.call.new_target().map_or(Local::NONE, Local::from)))
}

pub(super) fn to_function<'s>(cx: &Context<'s>, value: Local) -> Outcome<'s, Value<'s>> {
    Ok(given(value.optional().filter(|&value| cx.is_callable(value)))?)
}

/// # Safety
/// As for [`items`].
pub(super) unsafe fn to_arguments<'s>(first: *const Local, count: usize) -> Outcome<'s, SmallVec<[Value<'s>; 8]>> {
    // SAFETY: the caller's promise.
    let arguments = unsafe { items(first, count) }?;
    Ok(arguments.iter().map(|argument| argument.optional().unwrap_or(Value::UNDEFINED)).collect())
}

#[unsafe(no_mangle)]
extern "C" fn napi_call_function(
    env: EnvPointer,
    this: Local,
    function: Local,
    count: usize,
    arguments: *const Local,
    result: Out<Local>,
) -> Status {
    env.run_scripts(|_, cx| {
        // SAFETY: the two come together.
        let arguments = unsafe { to_arguments(arguments, count) }?;
        result.offer(cx.call(to_function(cx, function)?, this.get()?, &arguments)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_new_instance(
    env: EnvPointer,
    class: Local,
    count: usize,
    arguments: *const Local,
    result: Out<Local>,
) -> Status {
    env.make(result, |_, cx| {
        // SAFETY: the two come together.
        let arguments = unsafe { to_arguments(arguments, count) }?;
        Ok(cx.construct(to_function(cx, class)?, &arguments)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_run_script(env: EnvPointer, source: Local, result: Out<Local>) -> Status {
    env.make(result, |_, cx| {
        ensure(source.get()?.is_string(), Status::StringExpected)?;
        let outcome = cx.compile_script_from("", source.get()?).and_then(|script| cx.call(script, cx.global(), &[]));
        outcome.map_err(threw(Status::GenericFailure))
    })
}
