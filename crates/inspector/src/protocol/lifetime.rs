//! The `NodeRuntime` domain: waiting for a client before the program starts, and after it ends.

use super::inbox::serve_while;
use super::runtime::{CONTEXT_ID, unique_context_id};
use super::{Answer, Call, broadcast, done, inspector, notify, sessions_where};
use glowplug::Context;
use serde_json::json;

#[derive(Default)]
pub(super) struct State {
    wants_notice_of_start: bool,
    wants_notice_of_end: bool,
}

pub(super) fn enable(cx: &mut Context, call: &Call) -> Answer {
    call.state(cx)?.lifetime.wants_notice_of_start = true;
    if inspector(cx).is_waiting_for_debugger {
        notify(cx, call.session, "NodeRuntime.waitingForDebugger", json!({}));
    }
    done()
}

pub(super) fn disable(cx: &mut Context, call: &Call) -> Answer {
    call.state(cx)?.lifetime.wants_notice_of_start = false;
    done()
}

/// Returns once a client has sent `Runtime.runIfWaitingForDebugger`.
pub fn wait_for_debugger(cx: &mut Context) {
    inspector(cx).is_waiting_for_debugger = true;
    broadcast(cx, |session| session.lifetime.wants_notice_of_start, "NodeRuntime.waitingForDebugger", json!({}));
    serve_while(cx, |cx| inspector(cx).is_waiting_for_debugger);
}

pub(super) fn run_if_waiting(cx: &mut Context, _: &Call) -> Answer {
    inspector(cx).is_waiting_for_debugger = false;
    done()
}

pub(super) fn notify_when_waiting(cx: &mut Context, call: &Call) -> Answer {
    call.state(cx)?.lifetime.wants_notice_of_end = call.flag("enabled")?;
    done()
}

fn is_awaited(cx: &mut Context) -> bool {
    !sessions_where(cx, |session| session.lifetime.wants_notice_of_end && session.outlet.is_some()).is_empty()
}

fn announce_destruction(cx: &mut Context) {
    let destroyed = json!({ "executionContextId": CONTEXT_ID, "executionContextUniqueId": unique_context_id() });
    broadcast(cx, |session| session.has_runtime, "Runtime.executionContextDestroyed", destroyed);
}

/// Says whether a client has asked to be told first. The others then hear of the end only once it has gone.
pub(super) fn announce_end(cx: &mut Context) -> bool {
    let is_awaited = is_awaited(cx);
    if is_awaited {
        broadcast(cx, |session| session.lifetime.wants_notice_of_end, "NodeRuntime.waitingForDisconnect", json!({}));
    } else {
        announce_destruction(cx);
    }
    is_awaited
}

pub(super) fn wait_for_those_who_asked(cx: &mut Context) {
    serve_while(cx, is_awaited);
    announce_destruction(cx);
}
