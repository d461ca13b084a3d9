//! <https://chromedevtools.github.io/devtools-protocol/v8/Debugger/>
//!
//! Each session has its own breakpoints and settings. The engine has their union, and when it pauses, `pausing` asks each session
//! whether it wants that.

pub(super) mod breakpoints;
pub(super) mod ignoring;
pub(super) mod pausing;
pub(super) mod scripts;

pub(super) use pausing::named_frame;
pub(super) use scripts::announce_scripts;

use super::inbox::interrupt_handle;
use super::{Answer, Call, Failure, SessionId, answer, done, inspector, sessions_where};
use glowplug::{Context, Place};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Exceptions {
    #[default]
    None,
    Caught,
    Uncaught,
    All,
}

/// A session's, while it has the domain enabled.
#[derive(Default)]
pub(super) struct State {
    /// The id of the last script that the session has been told of.
    last_script: u32,
    breakpoints: Vec<breakpoints::Breakpoint>,
    ignores: ignoring::Ignores,
    exceptions: Exceptions,
    async_depth: u32,
    are_breakpoints_off: bool,
    skips_pauses: bool,
}

/// What a client's own code must not pause for.
#[derive(Clone, Copy, Default)]
pub(super) struct Quiet {
    pub wholly: bool,
    pub of_exceptions: bool,
}

/// What all sessions share.
#[derive(Default)]
pub(super) struct Shared {
    pub quiet: Quiet,
    scripts: BTreeMap<u32, scripts::KnownScript>,
    pause: pausing::State,
}

fn state_of<'c>(cx: &'c mut Context, session: SessionId) -> Option<&'c mut State> {
    inspector(cx).sessions.get_mut(&session)?.debugger.as_mut()
}

fn enabled<'c>(cx: &'c mut Context, call: &Call) -> Result<&'c mut State, Failure> {
    state_of(cx, call.session).ok_or_else(|| Failure::new("Debugger agent is not enabled"))
}

fn debugging_sessions(cx: &mut Context) -> Vec<SessionId> {
    sessions_where(cx, |session| session.debugger.is_some())
}

fn all_states<'c>(cx: &'c mut Context) -> impl Iterator<Item = &'c State> {
    inspector(cx).sessions.values().filter_map(|session| session.debugger.as_ref())
}

/// A line and a column, from zero as the protocol has them.
type Position = (u32, u32);

fn position_of(place: &Place) -> Position {
    (place.line.saturating_sub(1), place.column.saturating_sub(1))
}

fn script_of(place: &Place) -> u32 {
    place.script.as_ref().map_or(0, |script| script.id)
}

fn location_in(script: u32, (line, column): Position) -> Json {
    json!({ "scriptId": script.to_string(), "lineNumber": line, "columnNumber": column })
}

/// A `Location`.
pub(super) fn location(place: &Place) -> Json {
    location_in(script_of(place), position_of(place))
}

/// From anything with a `lineNumber`, and perhaps a `columnNumber`.
fn read_position(given: &Json) -> Result<Position, Failure> {
    let number = |name: &str| given[name].as_u64().and_then(|number| u32::try_from(number).ok());
    let column = if given["columnNumber"].is_null() { Some(0) } else { number("columnNumber") };
    number("lineNumber").zip(column).ok_or_else(Failure::invalid_parameters)
}

/// Tells the engine what the sessions want between them.
fn apply_settings(cx: &mut Context) {
    let pauses = all_states(cx).any(|state| state.exceptions != Exceptions::None);
    cx.pause_at_exceptions(pauses);
    let depth = all_states(cx).map(|state| state.async_depth).max().unwrap_or(0);
    cx.track_async_stacks(depth);
}

pub(super) fn enable(cx: &mut Context, call: &Call) -> Answer {
    if call.state(cx)?.debugger.is_none() {
        cx.attach_debugger(pausing::on_pause).map_err(|_| Failure::new("The heap is full"))?;
        call.state(cx)?.debugger = Some(State::default());
        interrupt_handle(cx);
        cx.announce_scripts(true);
        announce_scripts(cx);
        pausing::announce_pause(cx, call.session);
    }
    answer(json!({ "debuggerId": inspector(cx).id() }))
}

pub(super) fn disable(cx: &mut Context, call: &Call) -> Answer {
    let Some(state) = call.state(cx)?.debugger.take() else { return done() };
    if debugging_sessions(cx).is_empty() {
        cx.announce_scripts(false);
        cx.detach_debugger();
        inspector(cx).debugger.scripts.clear();
        inspector(cx).debugger.pause.abandon();
    } else {
        breakpoints::update_scripts_of(cx, &state.breakpoints);
        apply_settings(cx);
    }
    done()
}

pub(super) fn set_pause_on_exceptions(cx: &mut Context, call: &Call) -> Answer {
    enabled(cx, call)?.exceptions = match call.text("state")? {
        "none" => Exceptions::None,
        "caught" => Exceptions::Caught,
        "uncaught" => Exceptions::Uncaught,
        "all" => Exceptions::All,
        other => return Err(Failure::new(format!("Unknown pause on exceptions mode: {other}"))),
    };
    apply_settings(cx);
    done()
}

pub(super) fn set_async_depth(cx: &mut Context, call: &Call) -> Answer {
    /// Each is a level of nesting in a message.
    const DEEPEST: i64 = 100;
    let depth = call.parameters["maxDepth"].as_i64().ok_or_else(Failure::invalid_parameters)?;
    enabled(cx, call)?.async_depth = depth.clamp(0, DEEPEST) as u32;
    apply_settings(cx);
    done()
}

pub(super) fn set_breakpoints_active(cx: &mut Context, call: &Call) -> Answer {
    enabled(cx, call)?.are_breakpoints_off = !call.flag("active")?;
    done()
}

pub(super) fn set_skip_all_pauses(cx: &mut Context, call: &Call) -> Answer {
    enabled(cx, call)?.skips_pauses = call.flag("skip")?;
    done()
}
