//! Messages, the mailboxes that they wait in, and the ports at the ends of a channel.

use super::bell::{Bell, PortId};
use super::{Process, lock};
use glowplug::{Context, OwnedBytes, Result, Serialized, Value};
use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

/// Data that the copies of an object have in common, such as a histogram's counts.
#[derive(Clone)]
pub(crate) struct Shared(pub(crate) Arc<dyn Any + Send + Sync>);

impl Shared {
    /// For a host object whose shared data is a `Mutex<T>`.
    pub(crate) fn with<'s, T: Any, R>(
        cx: &mut Context<'s>,
        handle: Value<'s>,
        work: impl FnOnce(&mut T) -> R,
    ) -> Result<'s, R> {
        cx.with_wrapped(handle, |cx, Shared(data): &mut Shared| match data.downcast_ref::<Mutex<T>>() {
            Some(data) => Ok(work(&mut lock(data))),
            None => Err(cx.type_error("The host object has other data")),
        })
    }
}

pub(crate) enum Attachment {
    Port(Port),
    Shared(Shared),
}

#[derive(Default)]
pub(crate) struct Message {
    pub(crate) data: Serialized,
    pub(crate) buffers: Vec<OwnedBytes>,
    pub(crate) attachments: Vec<Attachment>,
}

impl Message {
    /// For a broadcast, which can transfer nothing.
    fn copy(&self) -> Message {
        let attachments = self.attachments.iter().filter_map(|attachment| match attachment {
            Attachment::Shared(shared) => Some(Attachment::Shared(shared.clone())),
            Attachment::Port(_) => None,
        });
        Message { data: self.data.clone(), buffers: Vec::new(), attachments: attachments.collect() }
    }

    fn carries(&self, mailbox: &Arc<Mailbox>) -> bool {
        self.attachments.iter().any(|item| matches!(item, Attachment::Port(port) if Arc::ptr_eq(&port.inbox, mailbox)))
    }
}

#[derive(Default)]
struct Contents {
    queue: VecDeque<Message>,
    /// Nothing more will come.
    is_closed: bool,
    listener: Option<(Arc<Bell>, PortId)>,
    /// The listener has been told, and has not yet found the queue empty.
    has_rung: bool,
}

#[derive(Default)]
pub(crate) struct Mailbox(Mutex<Contents>);

pub(crate) enum Receipt {
    Message(Message),
    Empty,
    Closed,
}

impl Mailbox {
    /// Rings if `change` has left news that the listener has not been told of.
    fn change(&self, change: impl FnOnce(&mut Contents)) {
        let mut contents = lock(&self.0);
        change(&mut contents);
        let is_news = !contents.has_rung && (contents.is_closed || !contents.queue.is_empty());
        if let Some((bell, port)) = contents.listener.clone().filter(|_| is_news) {
            contents.has_rung = true;
            drop(contents);
            bell.ring(port);
        }
    }

    pub(crate) fn push(&self, message: Message) {
        self.change(|contents| contents.queue.push_back(message));
    }
}

/// A port in a message may have messages with ports in turn, to any depth. So this does not recurse.
impl Drop for Mailbox {
    fn drop(&mut self) {
        let mut messages = std::mem::take(&mut lock(&self.0).queue);
        while let Some(message) = messages.pop_front() {
            for attachment in message.attachments {
                if let Attachment::Port(port) = attachment {
                    messages.append(&mut lock(&port.inbox.0).queue);
                }
            }
        }
    }
}

/// The mailbox of a port's peer. Dropping this closes it.
pub(crate) struct Outlet(Weak<Mailbox>);

impl Outlet {
    pub(crate) fn has_reader(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        if let Some(mailbox) = self.0.upgrade() {
            mailbox.change(|contents| contents.is_closed = true);
        }
    }
}

/// A port's place in a group.
struct Membership {
    process: Arc<Process>,
    name: Vec<u16>,
    inbox: Weak<Mailbox>,
}

impl Drop for Membership {
    fn drop(&mut self) {
        let mut groups = lock(&self.process.groups);
        let Some(members) = groups.get_mut(&self.name) else { return };
        members.retain(|member| !member.ptr_eq(&self.inbox));
        if members.is_empty() {
            groups.remove(&self.name);
        }
    }
}

enum Destination {
    Peer(Arc<Outlet>),
    Group(Membership),
    /// The port only receives.
    Nowhere,
}

pub(crate) struct Port {
    inbox: Arc<Mailbox>,
    destination: Destination,
}

impl Port {
    pub(crate) fn pair() -> [Port; 2] {
        let inboxes: [Arc<Mailbox>; 2] = Default::default();
        let to = |inbox| Destination::Peer(Arc::new(Outlet(Arc::downgrade(inbox))));
        let (to_second, to_first) = (to(&inboxes[1]), to(&inboxes[0]));
        let [first, second] = inboxes;
        [Port { inbox: first, destination: to_second }, Port { inbox: second, destination: to_first }]
    }

    pub(crate) fn in_group(process: Arc<Process>, name: Vec<u16>) -> Port {
        let inbox = Arc::default();
        lock(&process.groups).entry(name.clone()).or_default().push(Arc::downgrade(&inbox));
        Port { destination: Destination::Group(Membership { process, name, inbox: Arc::downgrade(&inbox) }), inbox }
    }

    pub(crate) fn only_receiving() -> Port {
        Port { inbox: Arc::default(), destination: Destination::Nowhere }
    }

    pub(crate) fn inbox(&self) -> Weak<Mailbox> {
        Arc::downgrade(&self.inbox)
    }

    /// The peer stays open for as long as this is kept.
    pub(crate) fn outlet(&self) -> Option<Arc<Outlet>> {
        match &self.destination {
            Destination::Peer(outlet) => Some(Arc::clone(outlet)),
            Destination::Group(_) | Destination::Nowhere => None,
        }
    }

    /// Numbers for this port and for its peer, which no other living port has.
    pub(crate) fn identities(&self) -> (usize, Option<usize>) {
        (Arc::as_ptr(&self.inbox).addr(), self.outlet().map(|outlet| outlet.0.as_ptr().addr()))
    }

    /// Closes the peer. What has already come can still be received.
    pub(crate) fn hang_up(&mut self) {
        self.destination = Destination::Nowhere;
    }

    /// False if the message holds the very port that it is for, and so can never be read.
    pub(crate) fn post(&self, message: Message) -> bool {
        match &self.destination {
            Destination::Peer(outlet) => match outlet.0.upgrade() {
                Some(target) if message.carries(&target) => return false,
                Some(target) => target.push(message),
                None => {}
            },
            Destination::Group(Membership { process, name, inbox }) => {
                let groups = lock(&process.groups);
                let others = groups.get(name).into_iter().flatten().filter(|member| !member.ptr_eq(inbox));
                let others = Vec::from_iter(others.filter_map(Weak::upgrade));
                drop(groups);
                others.iter().for_each(|other| other.push(message.copy()));
            }
            Destination::Nowhere => {}
        }
        true
    }

    /// It rings at once if there is already something to receive.
    pub(crate) fn set_listener(&self, listener: Option<(Arc<Bell>, PortId)>) {
        self.inbox.change(|contents| (contents.listener, contents.has_rung) = (listener, false));
    }

    /// The bell rings again only after this has found no message.
    pub(crate) fn receive(&self) -> Receipt {
        let mut contents = lock(&self.inbox.0);
        contents.has_rung &= !contents.queue.is_empty();
        let without_message = if contents.is_closed { Receipt::Closed } else { Receipt::Empty };
        contents.queue.pop_front().map_or(without_message, Receipt::Message)
    }

    /// Whether the peer has closed, and all that it sent has been received.
    pub(crate) fn is_finished(&self) -> bool {
        let contents = lock(&self.inbox.0);
        contents.is_closed && contents.queue.is_empty()
    }
}
