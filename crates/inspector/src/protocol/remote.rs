//! Sessions over sockets. What this prints is what Node does, since launchers wait for those lines.

use super::inbox::{self, serve_pending, serve_while};
use super::{Session, SessionId, Target, dispatch, end_session, inspector, lifetime, sessions_where};
use crate::server::{Event, Server};
use glowplug::Context;
use std::io::{self, Write};

fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A running script is interrupted for each message. `wake` must get an idle host to call a function.
pub fn listen(
    cx: &mut Context,
    host: &str,
    port: u16,
    target: Target,
    wake: impl Fn() + Send + Sync + 'static,
) -> io::Result<()> {
    let address = inbox::open(cx, wake);
    let server = Server::start(host, port, target, Box::new(move |event| address.send(move |cx| handle(cx, event))))?;
    tell(&format!(
        "Debugger listening on {}\nFor help, see: https://nodejs.org/learn/getting-started/debugging",
        server.url()
    ));
    inspector(cx).server = Some(server);
    Ok(())
}

pub fn url(cx: &mut Context) -> Option<String> {
    inspector(cx).server.as_ref().map(Server::url)
}

fn socket_sessions(cx: &mut Context) -> Vec<SessionId> {
    sessions_where(cx, |_| true).into_iter().filter(|id| matches!(id, SessionId::Socket(_))).collect()
}

pub fn close(cx: &mut Context) {
    socket_sessions(cx).into_iter().for_each(|session| end_session(cx, session));
    inspector(cx).server = None;
}

fn handle(cx: &mut Context, event: Event) {
    match event {
        Event::Connected(number, mut client) if inspector(cx).server.is_some() => {
            inspector(cx).sessions.insert(SessionId::Socket(number), Session::to(move |message| client.send(message)));
            tell("Debugger attached.");
        }
        Event::Connected(..) => {}
        Event::Message(number, text, _place_in_queue) => dispatch(cx, SessionId::Socket(number), &text),
        Event::Disconnected(number) => end_session(cx, SessionId::Socket(number)),
    }
}

/// For the end of the program: lets clients take what they want, until they have all gone.
pub fn wait_for_disconnect(cx: &mut Context) {
    serve_pending(cx);
    if socket_sessions(cx).is_empty() {
        return;
    }
    let is_awaited = lifetime::announce_end(cx);
    tell("Waiting for the debugger to disconnect...");
    if is_awaited {
        lifetime::wait_for_those_who_asked(cx);
    }
    serve_while(cx, |cx| !socket_sessions(cx).is_empty());
}
