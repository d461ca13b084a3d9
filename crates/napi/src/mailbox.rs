//! How other threads, and the collector, leave work for the runtime's thread.

use crate::abi::lock;
use crate::addons::Addons;
use glowplug::{Context, Result};
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::{Condvar, Mutex, PoisonError};

pub(crate) type Message = Box<dyn for<'s> FnOnce(&mut Context<'s>, &'static Addons) -> Result<'s, ()> + Send>;

struct State {
    messages: VecDeque<Message>,
    /// A byte is written to the first, and the event loop watches the second. An addon's threads may keep the mailbox long after the
    /// runtime has gone, so they are closed before it is dropped.
    bell: Option<(UnixStream, UnixStream)>,
    has_rung: bool,
    is_awaited: bool,
}

pub(crate) struct Mailbox {
    state: Mutex<State>,
    has_message: Condvar,
}

impl Mailbox {
    pub(crate) fn new() -> io::Result<Mailbox> {
        let (rope, ear) = UnixStream::pair()?;
        let state = State { messages: VecDeque::new(), bell: Some((rope, ear)), has_rung: false, is_awaited: false };
        Ok(Mailbox { state: Mutex::new(state), has_message: Condvar::new() })
    }

    pub(crate) fn descriptor(&self) -> RawFd {
        lock(&self.state).bell.as_ref().map_or(-1, |(_, ear)| ear.as_raw_fd())
    }

    /// The message is dropped if the runtime has gone.
    pub(crate) fn post(
        &self,
        message: impl for<'s> FnOnce(&mut Context<'s>, &'static Addons) -> Result<'s, ()> + Send + 'static,
    ) {
        let state = &mut *lock(&self.state);
        let Some((rope, _)) = &mut state.bell else { return };
        state.messages.push_back(Box::new(message));
        if state.is_awaited {
            self.has_message.notify_one();
        } else if !state.has_rung {
            state.has_rung = rope.write_all(&[0]).is_ok();
        }
    }

    /// Gives the number of messages. The next one rings again.
    pub(crate) fn answer_bell(&self) -> usize {
        let state = &mut *lock(&self.state);
        if let (true, Some((_, ear))) = (state.has_rung, &mut state.bell) {
            state.has_rung = ear.read_exact(&mut [0]).is_err();
        }
        state.messages.len()
    }

    pub(crate) fn take(&self) -> Option<Message> {
        lock(&self.state).messages.pop_front()
    }

    /// For when the event loop does not turn. It returns when there is a message.
    pub(crate) fn wait(&self) {
        let mut state = lock(&self.state);
        state.is_awaited = true;
        state = self
            .has_message
            .wait_while(state, |state| state.messages.is_empty())
            .unwrap_or_else(PoisonError::into_inner);
        state.is_awaited = false;
    }

    pub(crate) fn close(&self) {
        let mut state = lock(&self.state);
        state.bell = None;
        state.messages = VecDeque::new();
    }
}
