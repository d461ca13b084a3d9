//! Waiting for descriptors and for work on other threads. The loop itself is `lib/internal/loop.js`.

use super::tasks::{Lane, Plan, spawn};
use crate::descriptor::Descriptor;
use crate::errno::or_errno;
use crate::threads::bell::{Bell, Spinner};
use crate::threads::lock;
use glowplug::Context;
use glowplug_web::layer::Work;
use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token, Waker};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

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
        "wait" => |cx, milliseconds: Option<f64>, has_watchers: bool| {
            let given = milliseconds.map(|time| Duration::try_from_secs_f64(time / 1000.0).unwrap_or_default());
            let timeout = given.into_iter().chain(cx.next_timeout()).min();
            if timeout != Some(Duration::ZERO) {
                crate::cache::save_while_idle(cx);
            }
            or_errno(cx.idle(|cx| cx.state::<Waiting>().wait(timeout, has_watchers)))
        },
        "setMaxThreads" => |cx, count: usize| super::tasks::set_max_threads(cx, count),
        "spawnWork" => |cx, work: Work| spawn(cx, Plan::on(Lane::Work), || work.run())?,
        "takeFinishedTask" => |cx| super::tasks::take_finished(cx)?,
        "startClock" => |cx| cx.state::<Waiting>().clock.start(),
        "times" => |cx| cx.state::<Waiting>().clock.times(),
    };
}

const WAKER: Token = Token(usize::MAX);

// `loop.js` has the same four.
const READABLE: i32 = 1;
const WRITABLE: i32 = 2;
const PEER_CLOSED: i32 = 4;
/// It stands among the ready descriptors when a port has rung.
const BELL: i32 = -1;

#[derive(Default)]
struct Times {
    start: Option<Instant>,
    idle: Duration,
    idle_since: Option<Instant>,
}

/// How much of its time a loop has spent waiting. A worker's parent reads it too.
#[derive(Default)]
pub(crate) struct LoopClock(Mutex<Times>);

impl LoopClock {
    fn start(&self) {
        lock(&self.0).start.get_or_insert_with(Instant::now);
    }

    fn while_idle<T>(&self, wait: impl FnOnce() -> T) -> T {
        lock(&self.0).idle_since = Some(Instant::now());
        let outcome = wait();
        let mut times = lock(&self.0);
        let waited = times.idle_since.take().map(|since| since.elapsed());
        times.idle += waited.unwrap_or_default();
        outcome
    }

    /// The milliseconds since the loop started, and how many of them were idle. `None` until it has.
    pub(crate) fn times(&self) -> Option<(f64, f64)> {
        let (Times { start, idle, idle_since }, now) = (&*lock(&self.0), Instant::now());
        let idle = *idle + idle_since.map_or(Duration::ZERO, |since| now - since);
        Some(((now - (*start)?).as_secs_f64() * 1e3, idle.as_secs_f64() * 1e3))
    }
}

#[derive(Default)]
struct Waiting {
    poller: Option<Poller>,
    clock: Arc<LoopClock>,
}

impl Waiting {
    fn wait(&mut self, timeout: Option<Duration>, has_watchers: bool) -> io::Result<Vec<i32>> {
        let mut wait = || match &mut self.poller {
            Some(poller) => poller.wait(timeout, has_watchers),
            // Only time can then end the wait. Sleeping needs no descriptor, of which there may be none left.
            None => {
                std::thread::sleep(timeout.unwrap_or(Duration::MAX));
                Ok(Vec::new())
            }
        };
        if timeout == Some(Duration::ZERO) { wait() } else { self.clock.while_idle(wait) }
    }
}

struct Poller {
    poll: Poll,
    events: Events,
    waker: Arc<Waker>,
    /// Once there are ports.
    bell: Option<Arc<Bell>>,
    spinner: Spinner,
}

fn poller<'c>(cx: &'c mut Context) -> io::Result<&'c mut Poller> {
    let state = &mut cx.state::<Waiting>().poller;
    let poller = state.take().map_or_else(Poller::new, Ok)?;
    Ok(state.insert(poller))
}

impl Poller {
    fn new() -> io::Result<Poller> {
        let poll = Poll::new()?;
        let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
        Ok(Poller { poll, events: Events::with_capacity(256), waker, bell: None, spinner: Spinner::default() })
    }

    fn wait(&mut self, timeout: Option<Duration>, has_watchers: bool) -> io::Result<Vec<i32>> {
        let Poller { poll, events, bell, spinner, .. } = self;
        events.clear();
        let mut look = |timeout| match timeout {
            Some(Duration::ZERO) if !has_watchers => Ok(()),
            _ => poll.poll(events, timeout),
        };
        let outcome = match bell {
            Some(bell) if timeout != Some(Duration::ZERO) => {
                spinner.spin(bell);
                bell.sleep(timeout, look)
            }
            _ => look(timeout),
        };
        outcome.or_else(|error| if error.kind() == io::ErrorKind::Interrupted { Ok(()) } else { Err(error) })?;
        let ready = events.iter().filter(|event| event.token() != WAKER).flat_map(|event| {
            let closed = event.is_read_closed() || event.is_error();
            let writable = event.is_writable() || event.is_write_closed() || event.is_error();
            let bits = [(event.is_readable() || closed, READABLE), (writable, WRITABLE), (closed, PEER_CLOSED)];
            [event.token().0 as i32, bits.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum()]
        });
        let rung = bell.iter().filter(|bell| bell.has_rung()).flat_map(|_| [BELL, READABLE]);
        Ok(ready.chain(rung).collect())
    }
}

/// Ends a wait from another thread. The loop then calls a function, which is where interrupt handlers run.
pub(crate) fn waker(cx: &mut Context) -> io::Result<impl Fn() + Clone + Send + Sync + use<>> {
    let waker = Arc::clone(&poller(cx)?.waker);
    Ok(move || _ = waker.wake())
}

struct Notified(Arc<Waker>);

impl std::task::Wake for Notified {
    fn wake(self: Arc<Self>) {
        _ = self.0.wake();
    }
}

pub(super) fn bell(cx: &mut Context) -> io::Result<Arc<Bell>> {
    let poller = poller(cx)?;
    if let Some(bell) = &poller.bell {
        return Ok(Arc::clone(bell));
    }
    let (bell, notified) = (Bell::new(Arc::clone(&poller.waker)), Notified(Arc::clone(&poller.waker)));
    poller.bell = Some(Arc::clone(&bell));
    // Only a runtime with ports can share memory with another thread, which may then end an `Atomics.waitAsync`.
    cx.wake_on_notify(&Arc::new(notified).into());
    Ok(bell)
}

pub(super) fn expect_answer(cx: &mut Context) {
    if let Some(poller) = &mut cx.state::<Waiting>().poller {
        poller.spinner.expects_answer = true;
    }
}

pub(crate) fn use_clock(cx: &mut Context, clock: Arc<LoopClock>) {
    cx.state::<Waiting>().clock = clock;
}
