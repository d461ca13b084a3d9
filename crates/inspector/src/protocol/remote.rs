//! Sessions over sockets. What this prints is what Node does, since launchers wait for those lines.

use super::runtime::{CONTEXT_ID, unique_context_id};
use super::{
    Answer, Call, Session, SessionId, Target, dispatch, done, end_session, inspector, interrupt_handle, notify,
    sessions_where,
};
use crate::server::{Event, Server};
use glowplug::Context;
use serde_json::json;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// When this many wait, clients' further messages stay in their sockets.
const QUEUE_LENGTH: usize = 16;
/// While it waits for a client, the host gets a turn this often, to act on a signal.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

pub(super) struct Remote {
    events: Receiver<Event>,
    server: Server,
}

fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A running script is interrupted for each message. `wake` must get an idle host to call [`serve_pending`].
pub fn listen(
    cx: &mut Context,
    host: &str,
    port: u16,
    target: Target,
    wake: impl Fn() + Send + Sync + 'static,
) -> io::Result<()> {
    let (interrupt, (sender, events)) = (interrupt_handle(cx), mpsc::sync_channel(QUEUE_LENGTH));
    let wake = move || {
        interrupt.request();
        wake();
    };
    let server = Server::start(host, port, target, sender, Box::new(wake))?;
    tell(&format!(
        "Debugger listening on {}\nFor help, see: https://nodejs.org/learn/getting-started/debugging",
        server.url()
    ));
    inspector(cx).remote = Some(Remote { events, server });
    Ok(())
}

pub fn url(cx: &mut Context) -> Option<String> {
    inspector(cx).remote.as_ref().map(|remote| remote.server.url())
}

fn remote_sessions(cx: &mut Context) -> Vec<SessionId> {
    sessions_where(cx, |session| session.client.is_some())
}

pub fn close(cx: &mut Context) {
    remote_sessions(cx).into_iter().for_each(|session| end_session(cx, session));
    inspector(cx).remote = None;
}

fn handle(cx: &mut Context, event: Event) {
    match event {
        Event::Connected(number, client) => {
            inspector(cx)
                .sessions
                .insert(SessionId::Remote(number), Session { client: Some(client), ..Session::default() });
            tell("Debugger attached.");
        }
        Event::Message(number, text) => {
            let was_in_command = std::mem::replace(&mut inspector(cx).is_in_command, true);
            dispatch(cx, SessionId::Remote(number), &text);
            inspector(cx).is_in_command = was_in_command;
        }
        Event::Disconnected(number) => end_session(cx, SessionId::Remote(number)),
    }
}

/// Answers the messages that have come.
pub fn serve_pending(cx: &mut Context) {
    if inspector(cx).is_in_command {
        return;
    }
    while let Some(event) = inspector(cx).remote.as_ref().and_then(|remote| remote.events.try_recv().ok()) {
        handle(cx, event);
    }
}

fn serve_while(cx: &mut Context, goes_on: fn(&mut Context) -> bool) {
    let next = |cx: &mut Context| inspector(cx).remote.as_ref().map(|remote| remote.events.recv_timeout(LONGEST_WAIT));
    while goes_on(cx) {
        match cx.idle(next) {
            Some(Ok(event)) => handle(cx, event),
            Some(Err(RecvTimeoutError::Timeout)) => cx.run_interrupt_handlers(),
            _ => break,
        }
    }
}

/// Returns once a client has sent `Runtime.runIfWaitingForDebugger`.
pub fn wait_for_debugger(cx: &mut Context) {
    inspector(cx).is_waiting_for_debugger = true;
    serve_while(cx, |cx| inspector(cx).is_waiting_for_debugger);
    // The interruption for a message that came during the last command has been spent.
    serve_pending(cx);
}

pub(super) fn run_if_waiting(cx: &mut Context, _: &Call) -> Answer {
    inspector(cx).is_waiting_for_debugger = false;
    done()
}

pub(super) fn notify_when_waiting(cx: &mut Context, call: &Call) -> Answer {
    call.state(cx)?.wants_notice_of_end = call.flag("enabled")?;
    done()
}

/// For the end of the program: lets clients take what they want, until they have all gone.
pub fn wait_for_disconnect(cx: &mut Context) {
    serve_pending(cx);
    if remote_sessions(cx).is_empty() {
        return;
    }
    let waiting = sessions_where(cx, |session| session.wants_notice_of_end);
    if waiting.is_empty() {
        let destroyed = json!({ "executionContextId": CONTEXT_ID, "executionContextUniqueId": unique_context_id() });
        for session in sessions_where(cx, |session| session.has_runtime) {
            notify(cx, session, "Runtime.executionContextDestroyed", destroyed.clone());
        }
    }
    waiting.into_iter().for_each(|session| notify(cx, session, "NodeRuntime.waitingForDisconnect", json!({})));
    tell("Waiting for the debugger to disconnect...");
    serve_while(cx, |cx| !remote_sessions(cx).is_empty());
}
