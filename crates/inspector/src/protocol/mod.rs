//! Sessions of the DevTools protocol: in this thread, with other threads, and over sockets.
//!
//! Every message is answered on the runtime's own thread, between two instructions of a script or while the program waits. Other
//! threads only put errands in its `inbox`. `methods` has the table of all that a client can ask for.

mod debugger;
mod evaluation;
mod heap_profiler;
mod inbox;
mod lifetime;
mod methods;
mod objects;
mod profiler;
mod remote;
mod runtime;
mod workers;

pub use crate::server::Target;
pub use debugger::pausing::pause_at_start;
pub use lifetime::wait_for_debugger;
pub(crate) use methods::description;
pub use profiler::{end_console_profile, start_console_profile};
pub use remote::{close, listen, url, wait_for_disconnect};
pub use runtime::{report_console_call, report_uncaught};
pub use workers::{Threads, end_worker, join_threads, leave_workers, start_worker, threads};

use crate::server::Server;
use glowplug::{Context, Result, Value};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, VecDeque};

/// Their keys in the stash.
const LOCAL_LISTENER: &str = "inspector listener";
const HOST: &str = "inspector host";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SessionId {
    Local(u32),
    Socket(u64),
    Thread(u64),
}

#[derive(Default)]
struct Session {
    /// Takes its messages, unless the client is this runtime's own program.
    outlet: Option<Box<dyn FnMut(String) + Send>>,
    has_runtime: bool,
    objects: objects::Objects,
    debugger: Option<debugger::State>,
    profiler: profiler::State,
    lifetime: lifetime::State,
    workers: workers::State,
}

impl Session {
    fn to(outlet: impl FnMut(String) + Send + 'static) -> Session {
        Session { outlet: Some(Box::new(outlet)), ..Session::default() }
    }
}

#[derive(Default)]
struct Inspector {
    sessions: BTreeMap<SessionId, Session>,
    local_count: u32,
    /// A worker's sessions with the main thread, by their local numbers.
    links_to_main: BTreeMap<u32, workers::Link>,
    inbox: inbox::Inbox,
    server: Option<Server>,
    threads: Threads,
    is_worker: bool,
    debugger: debugger::Shared,
    console_calls: VecDeque<runtime::ConsoleCall>,
    exception_count: u32,
    /// How many sessions have precise coverage on. Only the first resets the counts.
    coverage_users: u32,
    is_waiting_for_debugger: bool,
    id: Option<String>,
}

impl Inspector {
    /// Tells this runtime from any other that a client has sessions with.
    fn id(&mut self) -> &str {
        self.id.get_or_insert_with(|| uuid::Uuid::new_v4().to_string())
    }
}

struct Failure {
    code: i32,
    message: String,
}

impl Failure {
    fn new(message: impl Into<String>) -> Failure {
        Failure { code: -32000, message: message.into() }
    }

    fn invalid_parameters() -> Failure {
        Failure { code: -32602, message: "Invalid parameters".into() }
    }
}

/// `None` if the method will answer later.
type Answer = std::result::Result<Option<Box<RawValue>>, Failure>;

fn answer(result: impl Serialize) -> Answer {
    serde_json::value::to_raw_value(&result).map(Some).map_err(|error| Failure::new(error.to_string()))
}

fn done() -> Answer {
    answer(json!({}))
}

struct Call<'a> {
    session: SessionId,
    id: i64,
    parameters: &'a Json,
}

impl Call<'_> {
    fn flag(&self, name: &str) -> std::result::Result<bool, Failure> {
        self.parameters.get(name).map_or(Some(false), Json::as_bool).ok_or_else(Failure::invalid_parameters)
    }

    fn text(&self, name: &str) -> std::result::Result<&str, Failure> {
        self.parameters[name].as_str().ok_or_else(Failure::invalid_parameters)
    }

    fn optional_text(&self, name: &str) -> std::result::Result<Option<&str>, Failure> {
        self.parameters.get(name).map(|_| self.text(name)).transpose()
    }

    /// Scripts that a method runs may have ended the session.
    fn state<'c>(&self, cx: &'c mut Context) -> std::result::Result<&'c mut Session, Failure> {
        inspector(cx).sessions.get_mut(&self.session).ok_or_else(|| Failure::new("The session has ended"))
    }
}

fn inspector<'c>(cx: &'c mut Context) -> &'c mut Inspector {
    cx.state()
}

/// The protocol leaves out what is absent.
fn without_nulls(mut object: Json) -> Json {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    object
}

fn sessions_where(cx: &mut Context, is_wanted: impl Fn(&Session) -> bool) -> Vec<SessionId> {
    inspector(cx).sessions.iter().filter(|(_, session)| is_wanted(session)).map(|(&id, _)| id).collect()
}

fn deliver_locally(cx: &mut Context, number: u32, message: &str) {
    // The listener deals with what the program throws.
    let _ = cx.stashed(LOCAL_LISTENER).and_then(|listener| {
        let arguments = [cx.to_value(number)?, cx.string(message)?];
        cx.call(listener, Value::UNDEFINED, &arguments)
    });
}

fn send(cx: &mut Context, to: SessionId, message: String) {
    match (to, inspector(cx).sessions.get_mut(&to)) {
        (_, Some(Session { outlet: Some(outlet), .. })) => outlet(message),
        (SessionId::Local(number), Some(_)) => deliver_locally(cx, number, &message),
        _ => {}
    }
}

fn broadcast(cx: &mut Context, is_wanted: impl Fn(&Session) -> bool, method: &str, parameters: Json) {
    sessions_where(cx, is_wanted).into_iter().for_each(|session| notify(cx, session, method, parameters.clone()));
}

fn notify(cx: &mut Context, to: SessionId, method: &str, parameters: Json) {
    send(cx, to, json!({ "method": method, "params": parameters }).to_string());
}

fn reply(cx: &mut Context, to: SessionId, id: Option<i64>, outcome: Answer) {
    let id = id.map(|id| format!(r#""id":{id},"#)).unwrap_or_default();
    match outcome {
        Ok(None) => {}
        Ok(Some(result)) => send(cx, to, format!(r#"{{{id}"result":{}}}"#, result.get())),
        Err(Failure { code, message }) => {
            send(cx, to, format!(r#"{{{id}"error":{}}}"#, json!({ "code": code, "message": message })))
        }
    }
}

fn dispatch(cx: &mut Context, session: SessionId, text: &str) {
    let refusal = |code, message: &str| Err(Failure { code, message: message.into() });
    let Ok(message) = crate::json::parse::<Json>(text.as_bytes()) else {
        return reply(cx, session, None, refusal(-32700, "Message must be valid JSON"));
    };
    let outcome = match (message["id"].as_i64(), message["method"].as_str()) {
        (None, _) => refusal(-32600, "Message must have integer 'id' property"),
        (_, None) => refusal(-32600, "Message must have string 'method' property"),
        (Some(id), Some(name)) => match methods::find(name) {
            Some(method) => method(cx, &Call { session, id, parameters: &message["params"] }),
            None => refusal(-32601, &format!("'{name}' wasn't found")),
        },
    };
    reply(cx, session, message["id"].as_i64(), outcome);
}

fn end_session(cx: &mut Context, id: SessionId) {
    let call = Call { session: id, id: 0, parameters: &Json::Null };
    // These fail only if it has already ended.
    let _ = (profiler::disable(cx, &call), debugger::disable(cx, &call), workers::disable(cx, &call));
    inspector(cx).sessions.remove(&id);
}

/// Gives consoles what only the host has. `commandLine(lastResult)` returns an object of the extra names that they can use, and
/// `evaluateAwaiting(source)` a promise of the value of code that has `await` at its top level.
pub fn set_host<'s>(cx: &mut Context<'s>, host: Value<'s>) -> Result<'s, ()> {
    cx.stash(HOST, host)
}

/// Starts a session of the program's own, and gives its number. `listener` gets that number and each message, as JSON. Those from
/// the main thread to a worker come between any two of the worker's instructions.
pub fn connect<'s>(cx: &mut Context<'s>, listener: Value<'s>, is_to_main_thread: bool) -> Result<'s, u32> {
    cx.stash(LOCAL_LISTENER, listener)?;
    inspector(cx).local_count += 1;
    let number = inspector(cx).local_count;
    match is_to_main_thread.then(|| workers::link_to_main_thread(cx, number)).flatten() {
        Some(link) => _ = inspector(cx).links_to_main.insert(number, link),
        None => _ = inspector(cx).sessions.insert(SessionId::Local(number), Session::default()),
    }
    Ok(number)
}

pub fn post(cx: &mut Context, session: u32, message: &str) {
    match inspector(cx).links_to_main.get(&session) {
        Some(link) => link.post(message.into()),
        None => dispatch(cx, SessionId::Local(session), message),
    }
}

pub fn disconnect(cx: &mut Context, session: u32) {
    inspector(cx).links_to_main.remove(&session);
    end_session(cx, SessionId::Local(session));
}
