//! Ports, for `lib/internal/worker/port.js`. The script holds each as a host object, which it calls an *end*.

use super::event_loop;
use crate::threads::locks::Request;
use crate::threads::port::{Attachment, Message, Outlet, Port, Receipt, Shared};
use crate::threads::{Thread, ThreadId, lock};
use glowplug::{Cloning, Context, HostObjects, Result, Units, Value};
use glowplug_web::layer::Writing;
use std::sync::{Arc, Mutex};

glowplug::bindings! {
    pub(super) static TABLE = {
        "createPair" => |cx| Port::pair().into_iter().map(|port| wrap(cx, port)).collect::<Result<Vec<_>>>()?,
        "joinGroup" => |cx, name: Value| {
            let port = Port::in_group(Arc::clone(&Thread::of(cx).process), units_of(cx, name)?);
            wrap(cx, port)?
        },
        "createReceiver" => |cx| wrap(cx, Port::only_receiving())?,
        // Makes an end the one that `postToThread` reaches this thread by.
        "takeThreadMessages" => |cx, end: Value| {
            let (inbox, thread) = (with_port(cx, end, |port| port.inbox())?, Thread::of(cx));
            lock(&thread.process.controls).extend(inbox.map(|inbox| (thread.id, inbox)));
        },
        "listen" => |cx, end: Value, id: u32| {
            let bell = event_loop::bell(cx).map_err(|error| cx.error(&error.to_string()))?;
            with_port(cx, end, |port| port.set_listener(Some((bell, id))))?
        },
        "takeRung" => |cx| event_loop::bell(cx).map(|bell| bell.answer()),
        // False if the message holds the port that it is for.
        "post" => |cx, end: Value, value: Value, writing: Writing, attachments: Value, seal: Option<Value>| {
            let message = pack(cx, value, &writing.0, attachments, seal)?;
            event_loop::expect_answer(cx);
            with_port(cx, end, |port| port.post(message))?
        },
        // False if there is no such thread.
        "postToThread" => |cx, thread: ThreadId, value: Value, writing: Writing, attachments: Value, seal: Option<Value>| {
            let message = pack(cx, value, &writing.0, attachments, seal)?;
            let mailbox = lock(&Thread::of(cx).process.controls).get(&thread).and_then(|mailbox| mailbox.upgrade());
            mailbox.map(|mailbox| mailbox.push(message)).is_some()
        },
        // Gives a message's value, after adding its attachments to the array. With no message, it gives one of the last two.
        "receive" => |cx, end: Value, revive: Value, attachments: Value, empty: Value, closed: Value| {
            match with_port(cx, end, |port| port.receive())? {
                // A message with no bytes only tells of a lock.
                Some(Receipt::Message(message)) if message.data.bytes.is_empty() => Value::UNDEFINED,
                Some(Receipt::Message(message)) => cx.in_realm_of(revive, |cx| unpack(cx, message, revive, attachments))?,
                Some(Receipt::Empty) => empty,
                Some(Receipt::Closed) | None => closed,
            }
        },
        "isFinished" => |cx, end: Value| with_port(cx, end, |port| port.is_finished())?.unwrap_or(true),
        "identities" => |cx, end: Value| with_port(cx, end, |port| port.identities())?,
        "hangUp" => |cx, end: Value| with_port(cx, end, Port::hang_up)?,
        "close" => |cx, end: Value| take_port(cx, end)?.is_some(),

        // Gives the request's id, unless it is wanted only at once and cannot be had. News of it comes to the end.
        "requestLock" => |cx, end: Value, name: Value, is_shared: bool, only_at_once: bool, steals: bool| {
            let (mailbox, name) = (with_port(cx, end, |port| port.inbox())?.unwrap_or_default(), units_of(cx, name)?);
            let Thread { process, id } = Thread::of(cx);
            lock(&process.locks).request(Request { name, is_shared, thread: *id, mailbox }, only_at_once, steals)
        },
        "releaseLock" => |cx, request: u32| lock(&Thread::of(cx).process.locks).remove(|id, _| id == request),
        // The held and the pending requests: for each, its id, name, whether it is shared, and its thread.
        "listLocks" => |cx| {
            let process = Arc::clone(&Thread::of(cx).process);
            let locks = lock(&process.locks);
            let describe = |(id, request): &(u32, Request)| (*id, Text(request.name.clone()), request.is_shared, request.thread);
            (Vec::from_iter(locks.held.iter().map(describe)), Vec::from_iter(locks.pending.iter().map(describe)))
        },
    };
}

/// Any string, even one with lone surrogates.
struct Text(Vec<u16>);

impl<'s> glowplug::IntoValue<'s> for Text {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        cx.string_from_units(Units::Utf16(&self.0))
    }
}

fn units_of<'s>(cx: &mut Context<'s>, text: Value<'s>) -> Result<'s, Vec<u16>> {
    Ok(cx.units(text)?.iter().collect())
}

/// The outlets of the ports that were collected while open. When that happens must not show, so their peers close only when the
/// runtime ends.
type Abandoned = Arc<Mutex<Vec<Arc<Outlet>>>>;

/// It is empty once the port has been closed or transferred.
struct End(Option<Port>, Abandoned);

impl Drop for End {
    fn drop(&mut self) {
        let Some(outlet) = self.0.take().and_then(|port| port.outlet()) else { return };
        let mut abandoned = lock(&self.1);
        if abandoned.len() == abandoned.capacity() {
            abandoned.retain(|outlet| outlet.has_reader());
            let count = abandoned.len();
            abandoned.reserve(count);
        }
        abandoned.push(outlet);
    }
}

pub(crate) fn wrap<'s>(cx: &mut Context<'s>, port: Port) -> Result<'s> {
    let abandoned = Arc::clone(cx.state::<Abandoned>());
    cx.wrap("a MessagePort", End(Some(port), abandoned))
}

fn with_port<'s, T>(cx: &mut Context<'s>, end: Value<'s>, work: impl FnOnce(&mut Port) -> T) -> Result<'s, Option<T>> {
    cx.with_wrapped(end, |_, end: &mut End| Ok(end.0.as_mut().map(work)))
}

pub(super) fn take_port<'s>(cx: &mut Context<'s>, end: Value<'s>) -> Result<'s, Option<Port>> {
    cx.with_wrapped(end, |_, end: &mut End| Ok(end.0.take().inspect(|port| port.set_listener(None))))
}

/// `seal` is called once the value is known to be cloneable. What is transferred is taken after that.
fn pack<'s>(
    cx: &mut Context<'s>,
    value: Value<'s>,
    cloning: &Cloning<'s>,
    attachments: Value<'s>,
    seal: Option<Value<'s>>,
) -> Result<'s, Message> {
    let mut message = Message { data: cx.serialize(value, cloning)?, ..Message::default() };
    seal.map(|seal| cx.call(seal, Value::UNDEFINED, &[])).transpose()?;
    for buffer in cloning.transferred.map_or(Ok(Vec::new()), |buffers| cx.convert::<Vec<Value>>(buffers))? {
        message.buffers.push(cx.take_bytes(buffer)?);
    }
    for item in cx.convert::<Vec<Value>>(attachments)? {
        message.attachments.push(match take_port(cx, item) {
            Ok(port) => Attachment::Port(port.ok_or_else(|| cx.type_error("The port is closed"))?),
            Err(_) => Attachment::Shared(cx.with_wrapped(item, |_, shared: &mut Shared| Ok(shared.clone()))?),
        });
    }
    Ok(message)
}

fn unpack<'s>(cx: &mut Context<'s>, message: Message, revive: Value<'s>, attachments: Value<'s>) -> Result<'s> {
    for (index, attachment) in message.attachments.into_iter().enumerate() {
        let is_port = matches!(attachment, Attachment::Port(_));
        let item = match attachment {
            Attachment::Port(port) => wrap(cx, port)?,
            Attachment::Shared(shared) => cx.wrap("data that threads share", shared)?,
        };
        cx.add_property(item, "isPort", is_port.into())?;
        cx.add_property(attachments, &index.to_string(), item)?;
    }
    let buffers = message.buffers.into_iter().map(|bytes| cx.external_buffer(bytes)).collect::<Result<Vec<_>>>()?;
    let transferred = (!buffers.is_empty()).then(|| cx.array(&buffers)).transpose()?;
    cx.deserialize(
        &message.data,
        &Cloning {
            host_objects: HostObjects::Described(revive),
            transferred,
            has_short_forms: true,
            ..Cloning::default()
        },
    )
}
