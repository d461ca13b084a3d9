//! Breakpoints: what a client asks for, and the places in scripts that this comes to.

use super::scripts::{known, locations, named_script};
use super::{Position, all_states, enabled, location_in, position_of, read_position, script_of, state_of};
use crate::protocol::{Answer, Call, Failure, SessionId, answer, done, inspector, notify, without_nulls};
use glowplug::{BreakKind, BreakLocation, Context, Place};
use serde_json::{Value as Json, json};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// No more are given for one request.
const MOST_POSSIBLE: usize = 1000;

/// Which scripts a breakpoint is for.
#[derive(Clone)]
enum Scripts {
    Id(u32),
    Url(String),
    UrlPattern(String),
    Hash(String),
    /// Those that come later, or only the ones among them that have a source map.
    Later {
        needs_map: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Ordinary,
    /// It is at the first statement of each script, so that a client can set others before that runs.
    Instrumentation,
    /// For `continueToLocation`. It lasts until the next pause.
    Destination,
}

#[derive(Clone)]
pub(super) struct Breakpoint {
    pub id: String,
    pub purpose: Purpose,
    scripts: Scripts,
    position: Position,
    condition: String,
    /// By the script's id.
    places: Vec<(u32, BreakLocation)>,
}

fn position(location: &BreakLocation) -> Position {
    (location.line.saturating_sub(1), location.column.saturating_sub(1))
}

impl Breakpoint {
    fn new(scripts: Scripts, position: Position, purpose: Purpose) -> Breakpoint {
        // The form and the numbers are V8's.
        let (kind, selector) = match &scripts {
            Scripts::Url(url) => (1, url.clone()),
            Scripts::UrlPattern(pattern) => (2, pattern.clone()),
            Scripts::Hash(hash) => (3, hash.clone()),
            Scripts::Id(id) => (4, id.to_string()),
            Scripts::Later { needs_map: false } => (8, "beforeScriptExecution".into()),
            Scripts::Later { needs_map: true } => (8, "beforeScriptWithSourceMapExecution".into()),
        };
        // A destination may be at the place of an ordinary breakpoint.
        let mark = if purpose == Purpose::Destination { "destination:" } else { "" };
        let id = format!("{mark}{kind}:{}:{}:{selector}", position.0, position.1);
        Breakpoint { id, purpose, scripts, position, condition: String::new(), places: Vec::new() }
    }

    fn is_for(&self, cx: &mut Context, script: u32) -> bool {
        let Some(known) = known(cx, script) else { return false };
        match &self.scripts {
            Scripts::Id(id) => *id == script,
            Scripts::Url(url) => known.text("url") == url,
            Scripts::Hash(hash) => known.text("hash") == hash,
            Scripts::Later { needs_map } => !needs_map || !known.text("sourceMapURL").is_empty(),
            Scripts::UrlPattern(pattern) => {
                let url = known.text("url").to_owned();
                cx.pattern_matches(pattern, &url).unwrap_or(false)
            }
        }
    }

    /// The first place at or after the one that was asked for. After the last in a function, it is that last.
    fn resolve(&self, cx: &mut Context, script: u32) -> Option<BreakLocation> {
        let all = self.is_for(cx, script).then(|| locations(cx, script))?;
        if self.purpose == Purpose::Instrumentation {
            let top_level =
                all.iter().map(|location| location.function).max_by_key(|&[start, end]| (end, Reverse(start)));
            return all.iter().copied().find(|location| Some(location.function) == top_level);
        }
        let (before, after) = all.split_at(all.partition_point(|location| position(location) < self.position));
        let asked = (self.position.0.saturating_add(1), self.position.1.saturating_add(1));
        let ends_function = |last: &&BreakLocation| {
            let [_, end] = last.function;
            last.kind == BreakKind::Return
                && asked < end
                && after.first().is_none_or(|next| (next.line, next.column) >= end)
        };
        before.last().filter(ends_function).or(after.first()).copied()
    }

    /// For a program that has paused at `place`.
    pub(super) fn is_hit(&self, cx: &mut Context, place: &Place) -> bool {
        let is_here = |(script, location): &(u32, BreakLocation)| {
            *script == script_of(place) && position(location) == position_of(place)
        };
        // A condition that throws is not met.
        self.places.iter().any(is_here)
            && (self.condition.is_empty()
                || cx.evaluate_in_frame(0, &self.condition).is_ok_and(|value| cx.to_boolean(value)))
    }
}

/// Gives the engine all that the sessions have in the script.
fn update_script(cx: &mut Context, script: u32) {
    let places = all_states(cx).flat_map(|state| &state.breakpoints).flat_map(|breakpoint| &breakpoint.places);
    let locations: Vec<BreakLocation> = places.filter(|(id, _)| *id == script).map(|&(_, location)| location).collect();
    cx.set_breakpoints(script, &locations);
}

/// For breakpoints that have just been added to a session, or taken from one.
pub(super) fn update_scripts_of(cx: &mut Context, breakpoints: &[Breakpoint]) {
    let scripts: BTreeSet<u32> =
        breakpoints.iter().flat_map(|breakpoint| &breakpoint.places).map(|&(script, _)| script).collect();
    scripts.into_iter().for_each(|script| update_script(cx, script));
}

pub(super) fn put_into_new_script(cx: &mut Context, session: SessionId, script: u32) {
    for breakpoint in state_of(cx, session).map(|state| state.breakpoints.clone()).unwrap_or_default() {
        let Some(location) = breakpoint.resolve(cx, script) else { continue };
        let own = state_of(cx, session).into_iter().flat_map(|state| &mut state.breakpoints);
        own.filter(|own| own.id == breakpoint.id).for_each(|own| own.places.push((script, location)));
        update_script(cx, script);
        if breakpoint.purpose == Purpose::Ordinary {
            let resolved =
                json!({ "breakpointId": breakpoint.id, "location": location_in(script, position(&location)) });
            notify(cx, session, "Debugger.breakpointResolved", resolved);
        }
    }
}

/// Gives the places that it has in the scripts so far. One for a single script must have one.
fn add(cx: &mut Context, call: &Call, mut breakpoint: Breakpoint) -> Result<(String, Vec<Json>), Failure> {
    if enabled(cx, call)?.breakpoints.iter().any(|other| other.id == breakpoint.id) {
        return Err(Failure::new("Breakpoint at specified location already exists."));
    }
    super::announce_scripts(cx);
    breakpoint.condition = call.optional_text("condition")?.unwrap_or_default().into();
    let scripts = Vec::from_iter(
        inspector(cx).debugger.scripts.keys().copied().filter(|_| breakpoint.purpose != Purpose::Instrumentation),
    );
    breakpoint.places =
        scripts.into_iter().filter_map(|script| Some((script, breakpoint.resolve(cx, script)?))).collect();
    if matches!(breakpoint.scripts, Scripts::Id(_)) && breakpoint.places.is_empty() {
        return Err(Failure::new("Could not resolve breakpoint"));
    }
    enabled(cx, call)?.breakpoints.push(breakpoint.clone());
    update_scripts_of(cx, std::slice::from_ref(&breakpoint));
    Ok((
        breakpoint.id,
        breakpoint.places.iter().map(|(script, location)| location_in(*script, position(location))).collect(),
    ))
}

pub(super) fn add_at_location(cx: &mut Context, call: &Call, purpose: Purpose) -> Result<(String, Vec<Json>), Failure> {
    let location = &call.parameters["location"];
    let breakpoint = Breakpoint::new(Scripts::Id(named_script(cx, location)?), read_position(location)?, purpose);
    add(cx, call, breakpoint)
}

pub(super) fn remove_where(cx: &mut Context, session: SessionId, is_unwanted: impl Fn(&Breakpoint) -> bool) {
    let removed = state_of(cx, session)
        .map(|state| Vec::from_iter(state.breakpoints.extract_if(.., |breakpoint| is_unwanted(breakpoint))));
    update_scripts_of(cx, &removed.unwrap_or_default());
}

pub(in crate::protocol) fn set(cx: &mut Context, call: &Call) -> Answer {
    let (id, locations) = add_at_location(cx, call, Purpose::Ordinary)?;
    answer(json!({ "breakpointId": id, "actualLocation": locations.first() }))
}

pub(in crate::protocol) fn set_by_url(cx: &mut Context, call: &Call) -> Answer {
    let scripts = match [call.optional_text("url")?, call.optional_text("urlRegex")?, call.optional_text("scriptHash")?]
    {
        [Some(url), None, None] => Scripts::Url(url.into()),
        [None, Some(pattern), None] => Scripts::UrlPattern(pattern.into()),
        [None, None, Some(hash)] => Scripts::Hash(hash.into()),
        _ => return Err(Failure::new("Either url or urlRegex or scriptHash must be specified.")),
    };
    let (id, locations) = add(cx, call, Breakpoint::new(scripts, read_position(call.parameters)?, Purpose::Ordinary))?;
    answer(json!({ "breakpointId": id, "locations": locations }))
}

pub(in crate::protocol) fn set_for_instrumentation(cx: &mut Context, call: &Call) -> Answer {
    let needs_map = match call.text("instrumentation")? {
        "beforeScriptExecution" => false,
        "beforeScriptWithSourceMapExecution" => true,
        _ => return Err(Failure::invalid_parameters()),
    };
    let (id, _) = add(cx, call, Breakpoint::new(Scripts::Later { needs_map }, (0, 0), Purpose::Instrumentation))?;
    answer(json!({ "breakpointId": id }))
}

pub(in crate::protocol) fn remove(cx: &mut Context, call: &Call) -> Answer {
    let id = call.text("breakpointId")?;
    enabled(cx, call)?;
    remove_where(cx, call.session, |breakpoint| breakpoint.id == id);
    done()
}

pub(in crate::protocol) fn possible(cx: &mut Context, call: &Call) -> Answer {
    enabled(cx, call)?;
    let (script, start) = (named_script(cx, &call.parameters["start"])?, read_position(&call.parameters["start"])?);
    let end = call.parameters.get("end").map(read_position).transpose()?.unwrap_or((u32::MAX, 0));
    let (all, is_restricted) = (locations(cx, script), call.flag("restrictToFunction")?);
    let mut found: Vec<BreakLocation> =
        all.iter().copied().filter(|location| (start..end).contains(&position(location))).collect();
    let function = found.first().map(|first| first.function);
    found.retain(|location| !is_restricted || Some(location.function) == function);
    found.dedup_by_key(|location| position(location));
    let describe = |location: &BreakLocation| {
        let mut described = location_in(script, position(location));
        described["type"] = match location.kind {
            BreakKind::Statement => Json::Null,
            BreakKind::Call => json!("call"),
            BreakKind::DebuggerStatement => json!("debuggerStatement"),
            BreakKind::Return => json!("return"),
        };
        without_nulls(described)
    };
    answer(json!({ "locations": Vec::from_iter(found.iter().take(MOST_POSSIBLE).map(describe)) }))
}
