//! The part of <https://chromedevtools.github.io/devtools-protocol/v8/Debugger/> that gives scripts and their sources.

use super::runtime::CONTEXT_ID;
use super::{Answer, Call, Failure, answer, done, inspector, interrupt_handle, notify, sessions_where};
use crate::formats::url_of;
use crate::source_maps::{line_lengths, url_in};
use glowplug::{Context, ScriptInfo, Units};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use std::collections::HashMap;

pub(super) fn enable(cx: &mut Context, call: &Call) -> Answer {
    if call.state(cx)?.last_script.is_none() {
        cx.keep_scripts().map_err(|_| Failure::new("The heap is full"))?;
        call.state(cx)?.last_script = Some(0);
        interrupt_handle(cx);
        cx.announce_scripts(true);
        announce_scripts(cx);
    }
    answer(json!({ "debuggerId": std::process::id().to_string() }))
}

pub(super) fn disable(cx: &mut Context, call: &Call) -> Answer {
    if call.state(cx)?.last_script.take().is_some() {
        cx.release_scripts();
        let is_still_wanted = !sessions_where(cx, |session| session.last_script.is_some()).is_empty();
        cx.announce_scripts(is_still_wanted);
    }
    done()
}

fn describe(script: &ScriptInfo, source: Units) -> Json {
    let lines = line_lengths(source);
    json!({
        "scriptId": script.id.to_string(),
        "url": url_of(script),
        "startLine": 0,
        "startColumn": 0,
        "endLine": lines.len() - 1,
        "endColumn": lines.last(),
        "executionContextId": CONTEXT_ID,
        "hash": Sha256::digest(source.to_rust()).iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        "executionContextAuxData": { "isDefault": true },
        "sourceMapURL": url_in(source).unwrap_or_default(),
        "hasSourceURL": false,
        "isModule": script.is_module,
        "length": source.len(),
        "scriptLanguage": "JavaScript",
    })
}

pub(super) fn announce_scripts(cx: &mut Context) {
    for id in sessions_where(cx, |session| session.last_script.is_some()) {
        let Some(last) = inspector(cx).sessions.get(&id).and_then(|session| session.last_script) else { continue };
        let scripts: HashMap<u32, ScriptInfo> =
            cx.scripts_after(last).into_iter().map(|script| (script.id, script)).collect();
        inspector(cx)
            .sessions
            .entry(id)
            .and_modify(|session| session.last_script = scripts.keys().copied().chain([last]).max());
        for parsed in cx.with_sources(|id| scripts.contains_key(&id), |id, source| describe(&scripts[&id], source)) {
            notify(cx, id, "Debugger.scriptParsed", parsed);
        }
    }
}

pub(super) fn script_source(cx: &mut Context, call: &Call) -> Answer {
    let id = call.text("scriptId")?;
    call.state(cx)?.last_script.ok_or_else(|| Failure::new("Debugger agent is not enabled"))?;
    let source = cx.with_sources(|known| id.parse() == Ok(known), |_, source| source.to_rust()).pop();
    answer(json!({ "scriptSource": source.ok_or_else(|| Failure::new(format!("No script for id: {id}")))? }))
}
