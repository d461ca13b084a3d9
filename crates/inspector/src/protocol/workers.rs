//! Sessions between threads: the `NodeWorker` domain, by which the main thread's clients reach workers, and a worker's own sessions
//! with the main thread.

use super::inbox::{self, Address, serve_pending};
use super::{
    Answer, Call, Failure, Session, SessionId, deliver_locally, dispatch, done, end_session, inspector, lifetime,
    notify, sessions_where,
};
use glowplug::Context;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone)]
struct Worker {
    title: String,
    url: String,
    address: Address,
    is_waiting: bool,
}

#[derive(Default)]
struct Directory {
    main: Option<Address>,
    /// By the thread's id.
    workers: BTreeMap<u32, Worker>,
    /// Some client has enabled the domain, and some client wants workers to wait for it.
    is_watched: bool,
    holds_workers: bool,
    session_count: u64,
}

/// What the inspectors of a process's threads know of each other.
#[derive(Clone, Default)]
pub struct Threads(Arc<Mutex<Directory>>);

impl Threads {
    fn lock(&self) -> MutexGuard<'_, Directory> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A session on another thread. It ends when this is dropped.
pub(super) struct Link {
    number: u64,
    address: Address,
}

impl Link {
    /// `receive` runs on this thread, with the link's number and each message.
    fn open(
        cx: &mut Context,
        address: Address,
        receive: impl Fn(&mut Context, u64, String) + Send + Copy + 'static,
    ) -> Option<Link> {
        let own = inbox::own_address(cx)?;
        let mut directory = inspector(cx).threads.lock();
        directory.session_count += 1;
        let number = directory.session_count;
        let session = Session::to(move |message| _ = own.send(move |cx| receive(cx, number, message)));
        address.send(move |cx| _ = inspector(cx).sessions.insert(SessionId::Thread(number), session));
        Some(Link { number, address })
    }

    pub(super) fn post(&self, message: String) {
        let session = SessionId::Thread(self.number);
        self.address.send(move |cx| dispatch(cx, session, &message));
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let session = SessionId::Thread(self.number);
        self.address.send(move |cx| end_session(cx, session));
    }
}

#[derive(Default)]
pub(super) struct State {
    /// While the domain is enabled: whether new workers wait for the client.
    holds_workers: Option<bool>,
    /// By the thread's id. A worker that the client has detached from has none.
    links: BTreeMap<u32, Option<Link>>,
}

/// For a thread that is about to start a worker, to which it must pass the result. `wake` is as for [`super::listen`].
pub fn threads(cx: &mut Context, wake: impl Fn() + Send + Sync + 'static) -> Threads {
    let (address, threads) = (inbox::open(cx, wake), inspector(cx).threads.clone());
    threads.lock().main.get_or_insert(address);
    threads
}

/// For a worker's runtime, before anything else.
pub fn join_threads(cx: &mut Context, threads: Threads, wake: impl Fn() + Send + Sync + 'static) {
    inbox::open(cx, wake);
    inspector(cx).threads = threads;
    inspector(cx).is_worker = true;
}

/// For a worker that is about to run its program. It waits for a client if one wants that, and says whether it has.
pub fn start_worker(cx: &mut Context, id: u32, title: String, url: String) -> bool {
    let Some(address) = inbox::own_address(cx) else { return false };
    let mut directory = inspector(cx).threads.lock();
    let is_waiting = directory.holds_workers;
    directory.workers.insert(id, Worker { title, url, address, is_waiting });
    directory.main.iter().filter(|_| directory.is_watched).for_each(|main| _ = main.send(update_sessions));
    drop(directory);
    if is_waiting {
        lifetime::wait_for_debugger(cx);
        inspector(cx).threads.lock().workers.entry(id).and_modify(|worker| worker.is_waiting = false);
    }
    is_waiting
}

/// For a worker whose program has ended. It waits for the clients that have asked for that.
pub fn end_worker(cx: &mut Context, id: u32) {
    serve_pending(cx);
    if lifetime::announce_end(cx) {
        lifetime::wait_for_those_who_asked(cx);
    }
    sessions_where(cx, |_| true).into_iter().for_each(|session| end_session(cx, session));
    let mut directory = inspector(cx).threads.lock();
    directory.workers.remove(&id);
    directory.main.iter().filter(|_| directory.is_watched).for_each(|main| _ = main.send(update_sessions));
}

/// For a thread that is about to wait for its workers' ends, and cannot pass their clients' messages on meanwhile.
pub fn leave_workers(cx: &mut Context) {
    if !inspector(cx).is_worker {
        inspector(cx).sessions.values_mut().for_each(|session| session.workers = State::default());
        publish_wishes(cx);
    }
}

pub(super) fn link_to_main_thread(cx: &mut Context, local_number: u32) -> Option<Link> {
    let main = inspector(cx).threads.lock().main.clone()?;
    Link::open(cx, main, move |cx, _, message| deliver_locally(cx, local_number, &message))
}

/// Tells workers what the main thread's clients want. Those that no client holds any longer go on.
pub(super) fn publish_wishes(cx: &mut Context) {
    let inspector = inspector(cx);
    if inspector.is_worker {
        return;
    }
    let wishes = || inspector.sessions.values().filter_map(|session| session.workers.holds_workers);
    let mut directory = inspector.threads.lock();
    (directory.is_watched, directory.holds_workers) = (wishes().next().is_some(), wishes().any(|holds| holds));
    for worker in directory.workers.values().filter(|worker| worker.is_waiting && !directory.is_watched) {
        worker.address.send(|cx| super::inspector(cx).is_waiting_for_debugger = false);
    }
}

/// Attaches each client to the workers that have started, and detaches it from those that have ended.
fn update_sessions(cx: &mut Context) {
    let workers = inspector(cx).threads.lock().workers.clone();
    for session in sessions_where(cx, |session| session.workers.holds_workers.is_some()) {
        let Some(State { links, .. }) = state(cx, session) else { continue };
        let ended: Vec<Link> =
            links.extract_if(.., |id, _| !workers.contains_key(id)).filter_map(|(_, link)| link).collect();
        let started: Vec<_> = workers.iter().filter(|(id, _)| !links.contains_key(id)).collect();
        ended.into_iter().for_each(|link| announce_detachment(cx, session, &link));
        started.into_iter().for_each(|(&id, worker)| attach(cx, session, id, worker));
    }
}

fn state<'c>(cx: &'c mut Context, session: SessionId) -> Option<&'c mut State> {
    inspector(cx).sessions.get_mut(&session).map(|session| &mut session.workers)
}

fn attach(cx: &mut Context, session: SessionId, id: u32, worker: &Worker) {
    let receive = move |cx: &mut Context, number: u64, message: String| {
        let received = json!({ "sessionId": number.to_string(), "message": message });
        notify(cx, session, "NodeWorker.receivedMessageFromWorker", received);
    };
    let Some(link) = Link::open(cx, worker.address.clone(), receive) else { return };
    let info = json!({ "workerId": id.to_string(), "type": "worker", "title": worker.title, "url": worker.url });
    let attached =
        json!({ "sessionId": link.number.to_string(), "workerInfo": info, "waitingForDebugger": worker.is_waiting });
    state(cx, session).map(|state| state.links.insert(id, Some(link)));
    notify(cx, session, "NodeWorker.attachedToWorker", attached);
}

fn announce_detachment(cx: &mut Context, session: SessionId, link: &Link) {
    notify(cx, session, "NodeWorker.detachedFromWorker", json!({ "sessionId": link.number.to_string() }));
}

pub(super) fn enable(cx: &mut Context, call: &Call) -> Answer {
    if inspector(cx).is_worker {
        return Err(Failure::new("Workers are reached through the main thread"));
    }
    call.state(cx)?.workers.holds_workers = Some(call.flag("waitForDebuggerOnStart")?);
    publish_wishes(cx);
    update_sessions(cx);
    done()
}

pub(super) fn disable(cx: &mut Context, call: &Call) -> Answer {
    call.state(cx)?.workers = State::default();
    publish_wishes(cx);
    done()
}

fn named_link<'c>(cx: &'c mut Context, call: &Call) -> Result<&'c mut Option<Link>, Failure> {
    let number = call.text("sessionId")?.parse().ok();
    let mut links = call.state(cx)?.workers.links.values_mut();
    links
        .find(|link| link.as_ref().is_some_and(|link| Some(link.number) == number))
        .ok_or_else(|| Failure::new("No session with given id"))
}

pub(super) fn send_message(cx: &mut Context, call: &Call) -> Answer {
    let message = call.text("message")?;
    named_link(cx, call)?.as_ref().inspect(|link| link.post(message.into()));
    done()
}

pub(super) fn detach(cx: &mut Context, call: &Call) -> Answer {
    named_link(cx, call)?.take().inspect(|link| announce_detachment(cx, call.session, link));
    done()
}
