//! The code that a client wants steps to pass through, such as that of libraries.

use super::scripts::{known, named_script};
use super::{Position, enabled, position_of, read_position, script_of, state_of};
use crate::protocol::{Answer, Call, Failure, SessionId, done};
use glowplug::{Context, Place};
use serde_json::Value as Json;
use std::collections::HashMap;
use std::ops::Range;

#[derive(Default)]
pub(super) struct Ignores {
    /// For the URLs of whole scripts.
    patterns: Vec<String>,
    skips_anonymous: bool,
    /// What those two have said of each script so far.
    verdicts: HashMap<u32, bool>,
    /// By the script: the positions at which ignoring starts and stops, in turn.
    edges: HashMap<u32, Vec<Position>>,
    /// For the step that is under way only.
    skipped: Vec<(u32, Range<Position>)>,
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

fn ignores_script(cx: &mut Context, session: SessionId, script: u32) -> Option<bool> {
    let ignores = &state_of(cx, session)?.ignores;
    if let Some(&verdict) = ignores.verdicts.get(&script) {
        return Some(verdict);
    }
    let (patterns, skips_anonymous) = (ignores.patterns.clone(), ignores.skips_anonymous);
    let url = known(cx, script)?.text("url").to_owned();
    let verdict = if url.is_empty() {
        skips_anonymous
    } else {
        patterns.iter().any(|pattern| cx.pattern_matches(pattern, &url).unwrap_or(false))
    };
    state_of(cx, session)?.ignores.verdicts.insert(script, verdict);
    Some(verdict)
}

pub(super) fn is_ignored(cx: &mut Context, session: SessionId, place: &Place) -> bool {
    let edges = state_of(cx, session).and_then(|state| state.ignores.edges.get(&script_of(place)));
    edges.is_some_and(|edges| edges.partition_point(|&edge| edge <= position_of(place)) % 2 == 1)
        || ignores_script(cx, session, script_of(place)) == Some(true)
}

pub(super) fn is_skipped(cx: &mut Context, session: SessionId, place: &Place) -> bool {
    let mut skipped = state_of(cx, session).into_iter().flat_map(|state| &state.ignores.skipped);
    skipped.any(|(script, range)| *script == script_of(place) && range.contains(&position_of(place)))
}

/// From a command that resumes the program.
pub(super) fn take_skip_list(cx: &mut Context, call: &Call) -> Result<(), Failure> {
    let range =
        |range: &Json| Ok((named_script(cx, range)?, read_position(&range["start"])?..read_position(&range["end"])?));
    let skipped = items(&call.parameters["skipList"]).map(range).collect::<Result<_, Failure>>()?;
    enabled(cx, call)?.ignores.skipped = skipped;
    Ok(())
}

pub(in crate::protocol) fn set_patterns(cx: &mut Context, call: &Call) -> Answer {
    let given = items(&call.parameters["patterns"]).map(|pattern| pattern.as_str().map(String::from));
    let patterns: Vec<String> = given.collect::<Option<_>>().ok_or_else(Failure::invalid_parameters)?;
    if let Some(wrong) = patterns.iter().find(|pattern| cx.pattern_matches(pattern, "").is_err()) {
        return Err(Failure::new(format!("Pattern parser error: {wrong}")));
    }
    let ignores = &mut enabled(cx, call)?.ignores;
    (ignores.patterns, ignores.skips_anonymous) = (patterns, call.flag("skipAnonymous")?);
    ignores.verdicts.clear();
    done()
}

pub(in crate::protocol) fn set_ranges(cx: &mut Context, call: &Call) -> Answer {
    let edges: Vec<Position> = items(&call.parameters["positions"]).map(read_position).collect::<Result<_, _>>()?;
    if !edges.is_sorted() {
        return Err(Failure::new("Input positions array is not sorted or contains duplicate values."));
    }
    let script = named_script(cx, call.parameters)?;
    enabled(cx, call)?.ignores.edges.insert(script, edges);
    done()
}
