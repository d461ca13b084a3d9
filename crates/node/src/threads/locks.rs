//! The table behind `navigator.locks`. <https://w3c.github.io/web-locks/>
//!
//! A thread hears through a mailbox, in an empty message, that the state of one of its requests has changed.

use super::ThreadId;
use super::port::{Mailbox, Message};
use std::sync::Weak;

pub(crate) type RequestId = u32;

pub(crate) struct Request {
    pub(crate) name: Vec<u16>,
    pub(crate) is_shared: bool,
    pub(crate) thread: ThreadId,
    pub(crate) mailbox: Weak<Mailbox>,
}

impl Request {
    fn conflicts_with(&self, other: &Request) -> bool {
        self.name == other.name && !(self.is_shared && other.is_shared)
    }

    fn tell(&self) {
        if let Some(mailbox) = self.mailbox.upgrade() {
            mailbox.push(Message::default());
        }
    }
}

#[derive(Default)]
pub(crate) struct Locks {
    last_id: RequestId,
    pub(crate) held: Vec<(RequestId, Request)>,
    /// The oldest is first.
    pub(crate) pending: Vec<(RequestId, Request)>,
}

impl Locks {
    /// Whether it can be granted, ahead of all but the first `earlier` that are pending.
    fn is_grantable(&self, request: &Request, earlier: usize) -> bool {
        !self.held.iter().any(|(_, held)| held.conflicts_with(request))
            && !self.pending[..earlier].iter().any(|(_, pending)| pending.name == request.name)
    }

    /// `None` if it is wanted only at once, and cannot be had.
    pub(crate) fn request(&mut self, request: Request, only_at_once: bool, steals: bool) -> Option<RequestId> {
        if only_at_once && !self.is_grantable(&request, self.pending.len()) {
            return None;
        }
        if steals {
            self.held.extract_if(.., |(_, held)| held.name == request.name).for_each(|(_, held)| held.tell());
        }
        self.last_id = self.last_id.wrapping_add(1);
        self.pending.insert(if steals { 0 } else { self.pending.len() }, (self.last_id, request));
        self.grant();
        Some(self.last_id)
    }

    /// Releases or withdraws the requests that `is_chosen` picks.
    pub(crate) fn remove(&mut self, is_chosen: impl Fn(RequestId, &Request) -> bool) {
        for list in [&mut self.held, &mut self.pending] {
            list.retain(|(id, request)| !is_chosen(*id, request));
        }
        self.grant();
    }

    fn grant(&mut self) {
        let mut index = 0;
        while let Some((_, request)) = self.pending.get(index) {
            if self.is_grantable(request, index) {
                request.tell();
                self.held.push(self.pending.remove(index));
            } else {
                index += 1;
            }
        }
    }
}
