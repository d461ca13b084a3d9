//! Sessions of the DevTools protocol, in this process and over sockets.

mod debugger;
mod methods;
mod profiler;
mod remote;
mod runtime;

pub use crate::server::Target;
pub(crate) use methods::description;
pub use profiler::{end_console_profile, start_console_profile};
pub use remote::{close, listen, serve_pending, url, wait_for_debugger, wait_for_disconnect};
pub use runtime::report_console_call;

use crate::server::Client;
use glowplug::{Context, InterruptHandle, Result, Value};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

/// Its key in the stash.
const LOCAL_LISTENER: &str = "inspector listener";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SessionId {
    Local(u32),
    Remote(u64),
}

#[derive(Default)]
struct Session {
    client: Option<Box<Client>>,
    profiler: profiler::State,
    has_runtime: bool,
    /// While the debugger is enabled: the id of the last script that the session has been told of.
    last_script: Option<u32>,
    wants_notice_of_end: bool,
}

#[derive(Default)]
struct Inspector {
    sessions: BTreeMap<SessionId, Session>,
    local_count: u32,
    remote: Option<remote::Remote>,
    interrupt: Option<InterruptHandle>,
    /// How many sessions have precise coverage on. Only the first resets the counts.
    coverage_users: u32,
    is_waiting_for_debugger: bool,
    /// A client's command is running. Those after it wait their turn, even if it runs a script that is interrupted.
    is_in_command: bool,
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

    /// Scripts that a method runs may have ended the session.
    fn state<'c>(&self, cx: &'c mut Context) -> std::result::Result<&'c mut Session, Failure> {
        inspector(cx).sessions.get_mut(&self.session).ok_or_else(|| Failure::new("The session has ended"))
    }
}

fn inspector<'c>(cx: &'c mut Context) -> &'c mut Inspector {
    cx.state()
}

fn interrupt_handle(cx: &mut Context) -> InterruptHandle {
    let handle = inspector(cx).interrupt.take().unwrap_or_else(|| {
        cx.on_interrupt(|cx| {
            debugger::announce_scripts(cx);
            serve_pending(cx);
        })
    });
    inspector(cx).interrupt.insert(handle).clone()
}

fn sessions_where(cx: &mut Context, is_wanted: impl Fn(&Session) -> bool) -> Vec<SessionId> {
    inspector(cx).sessions.iter().filter(|(_, session)| is_wanted(session)).map(|(&id, _)| id).collect()
}

fn send(cx: &mut Context, to: SessionId, message: String) {
    match (to, inspector(cx).sessions.get_mut(&to)) {
        (_, Some(Session { client: Some(client), .. })) => client.send(message),
        (SessionId::Local(number), Some(_)) => {
            // The listener deals with what the program throws.
            let _ = cx.stashed(LOCAL_LISTENER).and_then(|listener| {
                let arguments = [cx.to_value(number)?, cx.string(&message)?];
                cx.call(listener, Value::UNDEFINED, &arguments)
            });
        }
        _ => {}
    }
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
    let _ = (profiler::disable(cx, &call), debugger::disable(cx, &call));
    inspector(cx).sessions.remove(&id);
}

/// Starts a session in this process, and gives its number. `listener` gets that number and each message, as JSON.
pub fn connect<'s>(cx: &mut Context<'s>, listener: Value<'s>) -> Result<'s, u32> {
    cx.stash(LOCAL_LISTENER, listener)?;
    let inspector = inspector(cx);
    inspector.local_count += 1;
    inspector.sessions.insert(SessionId::Local(inspector.local_count), Session::default());
    Ok(inspector.local_count)
}

pub fn post(cx: &mut Context, session: u32, message: &str) {
    dispatch(cx, SessionId::Local(session), message);
}

pub fn disconnect(cx: &mut Context, session: u32) {
    end_session(cx, SessionId::Local(session));
}
