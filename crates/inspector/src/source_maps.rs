//! The source maps that scripts name, for the `source-map-cache` of a coverage file.

use crate::formats::url_of;
use base64::Engine;
use glowplug::{Context, ScriptInfo, Units};
use serde_json::{Map, Value, json};
use std::collections::HashMap;
use url::Url;

fn ends_line(unit: u16) -> bool {
    matches!(unit, 10 | 0x2028 | 0x2029)
}

/// From the last `//# sourceMappingURL=` comment among those that end the source.
pub(crate) fn url_in(source: Units) -> Option<String> {
    let mut end = source.len();
    while end > 0 {
        let start = source.slice(0, end).iter().rposition(ends_line).map_or(0, |at| at + 1);
        let line = source.slice(start, end).to_rust();
        let comment = line
            .rsplit_once("sourceMappingURL=")
            .filter(|(before, _)| ["//# ", "//@ "].iter().any(|mark| before.ends_with(mark)));
        match comment.map(|(_, url)| url.trim_end()) {
            Some(url) if !url.contains([' ', '"', '\'', '`']) => return Some(url.into()),
            _ if line.trim().is_empty() || line.trim_start().starts_with("//") => end = start.saturating_sub(1),
            _ => break,
        }
    }
    None
}

pub(crate) fn line_lengths(source: Units) -> Vec<usize> {
    let ends = source.iter().enumerate().filter(|&(_, unit)| ends_line(unit)).map(|(at, _)| at).chain([source.len()]);
    ends.scan(0, |start, end| Some(end - std::mem::replace(start, end + 1))).collect()
}

/// The map, with its sources as absolute URLs.
fn load(script: &Url, reference: &str) -> Option<Value> {
    let place = script.join(reference).ok()?;
    let (bytes, base) = match place.scheme() {
        "data" => (base64::prelude::BASE64_STANDARD.decode(reference.split_once(";base64,")?.1).ok()?, script),
        _ => (std::fs::read(place.to_file_path().ok().filter(|path| path.is_file())?).ok()?, &place),
    };
    let mut map: Map<String, Value> =
        serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).ok()?;
    let root = map.insert("sourceRoot".into(), "".into());
    let root = root.as_ref().and_then(Value::as_str).unwrap_or_default();
    for source in map.get_mut("sources")?.as_array_mut()? {
        if let Some(Ok(url)) = source.as_str().map(|name| base.join(&format!("{root}{name}"))) {
            *source = url.as_str().into();
        }
    }
    Some(map.into())
}

pub(crate) fn cache<'a>(cx: &Context, scripts: impl Iterator<Item = &'a ScriptInfo>) -> Map<String, Value> {
    let files = scripts
        .filter_map(|script| Some((script.id, Url::parse(&url_of(script)).ok().filter(|url| url.scheme() == "file")?)));
    let urls: HashMap<u32, Url> = files.collect();
    let entry = |id, source: Units| {
        let (script, reference) = (&urls[&id], url_in(source)?);
        let data = load(script, &reference);
        let url = data.is_none().then_some(reference);
        Some((script.to_string(), json!({ "lineLengths": line_lengths(source), "data": data, "url": url })))
    };
    cx.with_sources(|id| urls.contains_key(&id), entry).into_iter().flatten().collect()
}
