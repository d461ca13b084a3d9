//! Deciding whether to pause, telling the sessions, and going on.

use super::breakpoints::{self, Breakpoint, Purpose};
use super::ignoring::{is_ignored, is_skipped, take_skip_list};
use super::scripts::known;
use super::{Exceptions, announce_scripts, debugging_sessions, enabled, location, script_of, state_of};
use crate::formats::url_of;
use crate::protocol::inbox::serve_while;
use crate::protocol::objects::{Manner, Subject, argument, describe, register};
use crate::protocol::runtime::async_stack_trace;
use crate::protocol::{Answer, Call, Failure, SessionId, done, inspector, notify, sessions_where, without_nulls};
use glowplug::{Context, Handle, Onward, Pause, Place, ScopeKind, ScopeOwner, Thrown};
use serde_json::{Value as Json, json};

/// Its ids are released when the program goes on.
const GROUP: &str = "backtrace";
/// No more are sent, as after a stack has overflowed.
const MOST_FRAMES: usize = 1000;

enum Cause {
    Other,
    Step,
    Start,
    Instrumentation,
    Thrown { value: Handle, is_caught: bool, is_rejection: bool },
}

struct Paused {
    cause: Cause,
    /// The ids of each session's breakpoints that were hit.
    hits: Vec<(SessionId, String)>,
    onward: Option<Onward>,
}

#[derive(Default)]
pub(super) struct State {
    current: Option<Paused>,
    /// How many pauses there have been. It keeps the id of an old frame from naming a new one.
    count: u64,
    /// Why the engine has been asked to pause soon, if that was not for a step.
    requested: Option<Cause>,
}

impl State {
    /// For when the last session has gone.
    pub(super) fn abandon(&mut self) {
        self.requested = None;
        self.current.iter_mut().for_each(|paused| paused.onward = Some(Onward::Continue));
    }
}

fn state<'c>(cx: &'c mut Context) -> &'c mut State {
    &mut inspector(cx).debugger.pause
}

fn paused<'c>(cx: &'c mut Context, call: &Call) -> Result<&'c mut Paused, Failure> {
    enabled(cx, call)?;
    state(cx).current.as_mut().ok_or_else(|| Failure::new("Can only perform operation while paused."))
}

fn wants_exception(cx: &mut Context, session: SessionId, thrown: Thrown) -> bool {
    let wanted = if thrown.is_caught { Exceptions::Caught } else { Exceptions::Uncaught };
    if !state_of(cx, session).is_some_and(|state| state.exceptions == wanted || state.exceptions == Exceptions::All) {
        return false;
    }
    // One that ignored code throws matters only if it is uncaught, and passes through code that is not ignored.
    let frames = if thrown.is_caught { 1 } else { MOST_FRAMES };
    let places: Vec<Place> = (0..frames).map_while(|index| cx.paused_place(index)).collect();
    places.iter().any(|place| !is_ignored(cx, session, place))
}

/// Whether the session wants the pause, whatever its breakpoints say.
fn wants(cx: &mut Context, session: SessionId, pause: Pause, place: &Place) -> bool {
    if let Some(thrown) = pause.thrown {
        return !inspector(cx).debugger.quiet.of_exceptions && wants_exception(cx, session, thrown);
    }
    let heeds_statement =
        pause.is_at_debugger_statement && state_of(cx, session).is_some_and(|state| !state.are_breakpoints_off);
    (heeds_statement || (pause.ends_step && !is_skipped(cx, session, place))) && !is_ignored(cx, session, place)
}

fn hit_breakpoints(cx: &mut Context, session: SessionId, place: &Place) -> Vec<Breakpoint> {
    let Some(state) = state_of(cx, session) else { return Vec::new() };
    let is_on = |breakpoint: &&Breakpoint| !state.are_breakpoints_off || breakpoint.purpose == Purpose::Destination;
    let mut hit: Vec<Breakpoint> = state.breakpoints.iter().filter(is_on).cloned().collect();
    hit.retain(|breakpoint| breakpoint.is_hit(cx, place));
    hit
}

/// `None` if no session wants it.
fn judge<'s>(cx: &mut Context<'s>, pause: Pause<'s>) -> Option<Paused> {
    let place = cx.paused_place(0).filter(|_| !inspector(cx).debugger.quiet.wholly)?;
    let (mut is_wanted, mut hit) = (false, Vec::new());
    for session in sessions_where(cx, |session| session.debugger.as_ref().is_some_and(|state| !state.skips_pauses)) {
        is_wanted |= wants(cx, session, pause, &place);
        if pause.is_at_breakpoint {
            hit.extend(hit_breakpoints(cx, session, &place).into_iter().map(|breakpoint| (session, breakpoint)));
        }
    }
    if !is_wanted && hit.is_empty() {
        return None;
    }
    let is_only_instrumented =
        !is_wanted && hit.iter().all(|(_, breakpoint)| breakpoint.purpose == Purpose::Instrumentation);
    let cause = match (pause.thrown, state(cx).requested.take()) {
        (Some(Thrown { value, is_caught, is_rejection }), _) => {
            Cause::Thrown { value: cx.keep(value), is_caught, is_rejection }
        }
        _ if is_only_instrumented => Cause::Instrumentation,
        (_, Some(cause)) => cause,
        _ if pause.ends_step && hit.is_empty() => Cause::Step,
        _ => Cause::Other,
    };
    hit.retain(|(_, breakpoint)| breakpoint.purpose == Purpose::Ordinary);
    Some(Paused {
        cause,
        hits: hit.into_iter().map(|(session, breakpoint)| (session, breakpoint.id)).collect(),
        onward: None,
    })
}

pub(super) fn on_pause<'s>(cx: &mut Context<'s>, pause: Pause<'s>) -> Onward {
    announce_scripts(cx);
    let Some(paused) = judge(cx, pause) else { return Onward::AsBefore };
    state(cx).current = Some(paused);
    state(cx).count += 1;
    for session in debugging_sessions(cx) {
        breakpoints::remove_where(cx, session, |breakpoint| breakpoint.purpose == Purpose::Destination);
        announce_pause(cx, session);
    }
    // A session of the program's own has had its say by now, and cannot have another until the program goes on.
    serve_while(cx, |cx| {
        let has_clients =
            !sessions_where(cx, |session| session.debugger.is_some() && session.outlet.is_some()).is_empty();
        has_clients && state(cx).current.as_ref().is_some_and(|paused| paused.onward.is_none())
    });
    let onward = state(cx).current.take().and_then(|paused| paused.onward);
    inspector(cx).sessions.values_mut().for_each(|session| session.objects.release_group(GROUP));
    debugging_sessions(cx).into_iter().for_each(|session| notify(cx, session, "Debugger.resumed", json!({})));
    onward.unwrap_or(Onward::Continue)
}

fn describe_scope(
    cx: &mut Context,
    session: SessionId,
    (frame, index): (usize, usize),
    kind: ScopeKind,
    place: &Place,
) -> Json {
    let id = register(cx, session, Subject::FrameScope(frame, index), GROUP);
    let class = if kind == ScopeKind::Global { "global" } else { "Object" };
    without_nulls(json!({
        "type": format!("{kind:?}").to_lowercase(),
        "object": { "type": "object", "className": class, "description": class, "objectId": id },
        "name": Some(&place.function).filter(|name| kind == ScopeKind::Local && !name.is_empty()),
    }))
}

fn describe_frame(cx: &mut Context, session: SessionId, index: usize) -> Option<Json> {
    let frame = cx.paused_frame(index)?;
    let kinds = cx.scope_kinds(ScopeOwner::Frame(index)).into_iter().enumerate();
    let scopes: Vec<Json> =
        kinds.map(|(number, kind)| describe_scope(cx, session, (index, number), kind, &frame.place)).collect();
    Some(without_nulls(json!({
        "callFrameId": format!("{}.{index}", state(cx).count),
        "functionName": frame.place.function,
        "functionLocation": cx.function_place(frame.function).as_ref().map(location),
        "location": location(&frame.place),
        "url": frame.place.script.as_ref().map(url_of),
        "scopeChain": scopes,
        "this": describe(cx, session, frame.this, Manner::plain(GROUP)),
        "returnValue": frame.result.map(|result| describe(cx, session, result, Manner::plain(GROUP))),
        "canBeRestarted": false,
    })))
}

/// The protocol's `reason` and `data`.
fn describe_cause(cx: &mut Context, session: SessionId) -> Option<(&'static str, Json)> {
    Some(match &state(cx).current.as_ref()?.cause {
        Cause::Other => ("other", Json::Null),
        Cause::Step => ("step", Json::Null),
        Cause::Start => ("Break on start", Json::Null),
        Cause::Instrumentation => {
            let script = script_of(&cx.paused_place(0)?);
            let parsed = &known(cx, script)?.parsed;
            (
                "instrumentation",
                json!({ "scriptId": parsed["scriptId"], "url": parsed["url"], "sourceMapURL": parsed["sourceMapURL"] }),
            )
        }
        &Cause::Thrown { ref value, is_caught, is_rejection } => {
            let value = value.clone();
            let value = cx.open(&value).ok()?;
            let mut data = describe(cx, session, value, Manner::plain(GROUP));
            data["uncaught"] = json!(!is_caught);
            (if is_rejection { "promiseRejection" } else { "exception" }, data)
        }
    })
}

/// If the program is paused.
pub(super) fn announce_pause(cx: &mut Context, session: SessionId) {
    let Some((reason, data)) = describe_cause(cx, session) else { return };
    let hits = state(cx).current.iter().flat_map(|paused| &paused.hits).filter(|(owner, _)| *owner == session);
    let hits: Vec<String> = hits.map(|(_, id)| id.clone()).collect();
    let frames: Vec<Json> = (0..MOST_FRAMES).map_while(|index| describe_frame(cx, session, index)).collect();
    let paused = json!({ "callFrames": frames, "reason": reason, "data": data, "hitBreakpoints": hits, "asyncStackTrace": async_stack_trace(cx) });
    notify(cx, session, "Debugger.paused", without_nulls(paused));
}

/// The number of the frame in the call's `callFrameId`.
pub(in crate::protocol) fn named_frame(cx: &mut Context, call: &Call) -> Result<usize, Failure> {
    paused(cx, call)?;
    let index =
        call.text("callFrameId")?.strip_prefix(&format!("{}.", state(cx).count)).and_then(|index| index.parse().ok());
    index
        .filter(|&index| cx.paused_place(index).is_some())
        .ok_or_else(|| Failure::new("Could not find call frame with given id"))
}

pub(in crate::protocol) fn set_variable(cx: &mut Context, call: &Call) -> Answer {
    let (frame, name) = (named_frame(cx, call)?, call.text("variableName")?);
    let scope = call.parameters["scopeNumber"].as_u64().ok_or_else(Failure::invalid_parameters)?;
    let value = argument(cx, call, &call.parameters["newValue"])?;
    match cx.set_variable(ScopeOwner::Frame(frame), scope as usize, name, value) {
        true => done(),
        false => Err(Failure::new(format!("That scope has no variable {name} that can be changed"))),
    }
}

fn request(cx: &mut Context, cause: Cause) {
    if state(cx).current.is_none() && !debugging_sessions(cx).is_empty() {
        state(cx).requested = Some(cause);
        cx.pause_soon();
    }
}

/// Has the program pause at its first statement, if a session has the debugger enabled.
pub fn pause_at_start(cx: &mut Context) {
    request(cx, Cause::Start);
}

pub(in crate::protocol) fn pause(cx: &mut Context, call: &Call) -> Answer {
    enabled(cx, call)?;
    request(cx, Cause::Other);
    done()
}

pub(in crate::protocol) fn go_on(cx: &mut Context, call: &Call, onward: Onward) -> Answer {
    paused(cx, call)?;
    if call.flag("terminateOnResume")? {
        return Err(Failure::new("terminateOnResume is not supported"));
    }
    take_skip_list(cx, call)?;
    let paused = paused(cx, call)?;
    // A client resumes from such a pause by itself, and its user's step goes on.
    let is_passing = onward == Onward::Continue && matches!(paused.cause, Cause::Instrumentation);
    paused.onward = Some(if is_passing { Onward::AsBefore } else { onward });
    done()
}

pub(in crate::protocol) fn continue_to(cx: &mut Context, call: &Call) -> Answer {
    paused(cx, call)?;
    if call.optional_text("targetCallFrames")?.is_some_and(|frames| frames != "any") {
        return Err(Failure::new("targetCallFrames must be \"any\""));
    }
    breakpoints::add_at_location(cx, call, Purpose::Destination)?;
    go_on(cx, call, Onward::Continue)
}
