//! Waiting for descriptors and for work on other threads. The loop itself is `lib/internal/loop.js`.

use crate::descriptor::Descriptor;
use crate::errno::or_errno;
use glowplug::Context;
use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token, Waker};
use std::io;
use std::sync::Arc;
use std::time::Duration;

glowplug::bindings! {
    pub(super) static TABLE = {
        // Edge-triggered: after an event, a descriptor must be read or written until it would block.
        "watch" => |cx, fd: Descriptor| or_errno(poller(cx).and_then(|poller| {
            let token = Token(fd.number() as usize);
            poller.poll.registry().register(&mut SourceFd(&fd.number()), token, Interest::READABLE | Interest::WRITABLE)
        })),
        // Makes sure that watching will not fail for lack of descriptors.
        "prepare" => |cx| or_errno(poller(cx).map(drop)),
        "unwatch" => |cx, fd: Descriptor| {
            or_errno(poller(cx).and_then(|poller| poller.poll.registry().deregister(&mut SourceFd(&fd.number()))))
        },
        // Gives each ready descriptor, then its bits: see `READABLE`. A hang-up or an error has all of them.
        "wait" => |cx, milliseconds: Option<f64>| {
            let given = milliseconds.map(|time| Duration::try_from_secs_f64(time / 1000.0).unwrap_or_default());
            let timeout = given.into_iter().chain(cx.next_timeout()).min();
            or_errno(cx.idle(|cx| match cx.state::<Option<Poller>>() {
                Some(poller) => poller.wait(timeout),
                // Only time can then end the wait. Sleeping needs no descriptor, of which there may be none left.
                None => {
                    std::thread::sleep(timeout.unwrap_or(Duration::MAX));
                    Ok(Vec::new())
                }
            }))
        },
        "setMaxThreads" => |cx, count: usize| super::tasks::set_max_threads(cx, count),
        "takeFinishedTask" => |cx| super::tasks::take_finished(cx)?,
    };
}

const WAKER: Token = Token(usize::MAX);

// `loop.js` has the same three.
const READABLE: usize = 1;
const WRITABLE: usize = 2;
const PEER_CLOSED: usize = 4;

struct Poller {
    poll: Poll,
    events: Events,
    waker: Arc<Waker>,
}

fn poller<'c>(cx: &'c mut Context) -> io::Result<&'c mut Poller> {
    let state = cx.state::<Option<Poller>>();
    let poller = state.take().map_or_else(Poller::new, Ok)?;
    Ok(state.insert(poller))
}

impl Poller {
    fn new() -> io::Result<Poller> {
        let poll = Poll::new()?;
        let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
        Ok(Poller { poll, events: Events::with_capacity(256), waker })
    }

    fn wait(&mut self, timeout: Option<Duration>) -> io::Result<Vec<usize>> {
        match self.poll.poll(&mut self.events, timeout) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(Vec::new()),
            outcome => outcome?,
        }
        let ready = self.events.iter().filter(|event| event.token() != WAKER).flat_map(|event| {
            let closed = event.is_read_closed() || event.is_error();
            let writable = event.is_writable() || event.is_write_closed() || event.is_error();
            let bits = [(event.is_readable() || closed, READABLE), (writable, WRITABLE), (closed, PEER_CLOSED)];
            [event.token().0, bits.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum()]
        });
        Ok(ready.collect())
    }
}

/// Ends a wait from another thread. The loop then calls a function, which is where interrupt handlers run.
pub(crate) fn waker(cx: &mut Context) -> io::Result<impl Fn() + Send + Sync + use<>> {
    let waker = Arc::clone(&poller(cx)?.waker);
    Ok(move || _ = waker.wake())
}
