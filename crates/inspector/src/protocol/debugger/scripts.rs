//! Telling sessions of scripts, and giving their sources.

use super::{breakpoints, debugging_sessions, enabled, state_of};
use crate::formats::url_of;
use crate::protocol::runtime::CONTEXT_ID;
use crate::protocol::{Answer, Call, Failure, answer, inspector, notify};
use crate::source_maps::{line_lengths, map_url_in, source_url_in};
use glowplug::{BreakLocation, Context, ScriptInfo, Units};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use std::sync::Arc;

pub(super) struct KnownScript {
    /// The parameters of its `scriptParsed`.
    pub parsed: Json,
    /// Once they have been needed.
    locations: Option<Arc<[BreakLocation]>>,
}

impl KnownScript {
    pub(super) fn text(&self, name: &str) -> &str {
        self.parsed[name].as_str().unwrap_or_default()
    }
}

pub(super) fn known<'c>(cx: &'c mut Context, script: u32) -> Option<&'c KnownScript> {
    inspector(cx).debugger.scripts.get(&script)
}

/// The id in the `scriptId` of `given`.
pub(super) fn named_script(cx: &mut Context, given: &Json) -> Result<u32, Failure> {
    let id = given["scriptId"].as_str().ok_or_else(Failure::invalid_parameters)?;
    id.parse().ok().filter(|&id| known(cx, id).is_some()).ok_or_else(|| Failure::new(format!("No script for id: {id}")))
}

pub(super) fn locations(cx: &mut Context, script: u32) -> Arc<[BreakLocation]> {
    let locations = known(cx, script)
        .and_then(|known| known.locations.clone())
        .unwrap_or_else(|| cx.break_locations(script).into());
    inspector(cx).debugger.scripts.entry(script).and_modify(|known| known.locations = Some(locations.clone()));
    locations
}

fn describe(script: &ScriptInfo, (line, column): (i32, i32), source: Units) -> Json {
    let (lines, own_url) = (line_lengths(source), source_url_in(source));
    let last_line = lines.last().map_or(0, |&length| length as i64) + if lines.len() == 1 { column.into() } else { 0 };
    json!({
        "scriptId": script.id.to_string(),
        "hasSourceURL": own_url.is_some(),
        "url": own_url.unwrap_or_else(|| url_of(script)),
        "embedderName": url_of(script),
        "startLine": line,
        "startColumn": column,
        "endLine": lines.len() as i64 - 1 + i64::from(line),
        "endColumn": last_line,
        "executionContextId": CONTEXT_ID,
        "hash": Sha256::digest(source.to_rust()).iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        "executionContextAuxData": { "isDefault": true },
        "sourceMapURL": map_url_in(source).unwrap_or_default(),
        "isModule": script.is_module,
        "length": source.len(),
        "scriptLanguage": "JavaScript",
    })
}

fn learn_new_scripts(cx: &mut Context) {
    let last = inspector(cx).debugger.scripts.last_key_value().map_or(0, |(&id, _)| id);
    for script in cx.scripts_after(last) {
        let start = cx.script_start(script.id).unwrap_or_default();
        for parsed in cx.with_sources(|id| id == script.id, |_, source| describe(&script, start, source)) {
            inspector(cx).debugger.scripts.insert(script.id, KnownScript { parsed, locations: None });
        }
    }
}

/// A session's breakpoints are put into each script as it hears of that.
pub(in crate::protocol) fn announce_scripts(cx: &mut Context) {
    for session in debugging_sessions(cx) {
        learn_new_scripts(cx);
        // A listener in this process may load more.
        while let Some(last) = state_of(cx, session).map(|state| state.last_script)
            && let Some((&id, script)) = inspector(cx).debugger.scripts.range(last + 1..).next()
        {
            let parsed = script.parsed.clone();
            state_of(cx, session).into_iter().for_each(|state| state.last_script = id);
            notify(cx, session, "Debugger.scriptParsed", parsed);
            breakpoints::put_into_new_script(cx, session, id);
        }
    }
}

fn source_of(cx: &mut Context, call: &Call) -> Result<String, Failure> {
    enabled(cx, call)?;
    let script = named_script(cx, call.parameters)?;
    Ok(cx.with_sources(|id| id == script, |_, source| source.to_rust()).pop().unwrap_or_default())
}

pub(in crate::protocol) fn script_source(cx: &mut Context, call: &Call) -> Answer {
    answer(json!({ "scriptSource": source_of(cx, call)? }))
}

pub(in crate::protocol) fn search(cx: &mut Context, call: &Call) -> Answer {
    let (source, is_exact, is_pattern) = (source_of(cx, call)?, call.flag("caseSensitive")?, call.flag("isRegex")?);
    let query = call.text("query")?;
    let (pattern, lowercase) = (if is_exact { query.into() } else { format!("(?i:{query})") }, query.to_lowercase());
    let is_match = |(_, line): &(usize, &str)| match (is_pattern, is_exact) {
        (true, _) => cx.pattern_matches(&pattern, line).unwrap_or(false),
        (false, true) => line.contains(query),
        (false, false) => line.to_lowercase().contains(&lowercase),
    };
    let found = source
        .lines()
        .enumerate()
        .filter(is_match)
        .map(|(number, line)| json!({ "lineNumber": number, "lineContent": line }));
    answer(json!({ "result": Vec::from_iter(found) }))
}
