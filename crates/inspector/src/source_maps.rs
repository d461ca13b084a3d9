//! The source maps that scripts name, for reports and for the `source-map-cache` of a coverage file.

use crate::formats::url_of;
use glowplug::{Context, ScriptInfo, Units};
use glowplug_url::Url;
use serde_json::{Map, Value, json};
use sourcemap::{DecodedMap, SourceMap};
use std::collections::HashMap;

fn ends_line(unit: u16) -> bool {
    matches!(unit, 10 | 0x2028 | 0x2029)
}

pub(crate) fn map_url_in(source: Units) -> Option<String> {
    comment_in(source, "sourceMappingURL=")
}

/// The name that a script gives itself.
pub(crate) fn source_url_in(source: Units) -> Option<String> {
    comment_in(source, "sourceURL=")
}

/// From the last comment that is `//# ` or `/*# ` and the key. Above the source's last code it must have a line to itself, since it might
/// otherwise be in a string.
fn comment_in(source: Units, key: &str) -> Option<String> {
    let (mut end, mut has_passed_code) = (source.len(), false);
    while end > 0 {
        let start = source.slice(0, end).iter().rposition(ends_line).map_or(0, |at| at + 1);
        let line = source.slice(start, end).to_rust();
        let is_comment = ["//", "/*#", "/*@"].iter().any(|mark| line.trim_start().starts_with(mark));
        let url = line
            .rsplit_once(key)
            .filter(|(before, _)| ["//# ", "//@ ", "/*# ", "/*@ "].iter().any(|mark| before.ends_with(mark)))
            .map(|(_, url)| url.trim_end().trim_end_matches("*/").trim_end())
            .filter(|url| (is_comment || !has_passed_code) && !url.contains([' ', '"', '\'', '`', '{']));
        if let Some(url) = url {
            return Some(url.into());
        }
        has_passed_code |= !is_comment && !line.trim().is_empty();
        end = start.saturating_sub(1);
    }
    None
}

pub(crate) fn line_lengths(source: Units) -> Vec<usize> {
    let ends = source.iter().enumerate().filter(|&(_, unit)| ends_line(unit)).map(|(at, _)| at).chain([source.len()]);
    ends.scan(0, |start, end| Some(end - std::mem::replace(start, end + 1))).collect()
}

/// The map, with its sources as absolute URLs.
fn load(script: &Url, reference: &str) -> Option<Value> {
    let place = script.join(reference)?;
    let (bytes, base) = match place.scheme() {
        "data" => (base64_simd::forgiving_decode_to_vec(reference.split_once(";base64,")?.1.as_bytes()).ok()?, script),
        _ => (std::fs::read(place.to_file_path().filter(|path| path.is_file())?).ok()?, &place),
    };
    let mut map: Map<String, Value> =
        crate::json::parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).ok()?;
    let root = map.insert("sourceRoot".into(), "".into());
    let root = root.as_ref().and_then(Value::as_str).unwrap_or_default();
    let separator = if root.is_empty() || root.ends_with('/') { "" } else { "/" };
    for source in map.get_mut("sources")?.as_array_mut()? {
        let Some(name) = source.as_str().map(|name| format!("{root}{separator}{name}")) else { continue };
        if let Some(url) = Url::from_file_path(&name).or_else(|| base.join(&name)) {
            *source = url.to_string().into();
        }
    }
    Some(map.into())
}

/// The map that the script's source names.
pub(crate) fn decoded(script: &Url, source: Units) -> Option<SourceMap> {
    let json = load(script, &map_url_in(source)?)?;
    match sourcemap::decode_slice(&serde_json::to_vec(&json).ok()?).ok()? {
        DecodedMap::Regular(map) => Some(map),
        _ => None,
    }
}

/// By id, the URLs of the scripts that are files.
pub(crate) fn file_urls<'a>(scripts: impl Iterator<Item = &'a ScriptInfo>) -> HashMap<u32, Url> {
    let url = |script| Url::parse(&url_of(script)).filter(|url| url.scheme() == "file");
    scripts.filter_map(|script| Some((script.id, url(script)?))).collect()
}

pub(crate) fn cache<'a>(cx: &Context, scripts: impl Iterator<Item = &'a ScriptInfo>) -> Map<String, Value> {
    let urls = file_urls(scripts);
    let entry = |id, source: Units| {
        let (script, reference) = (&urls[&id], map_url_in(source)?);
        let data = load(script, &reference);
        let url = data.is_none().then_some(reference);
        Some((script.to_string(), json!({ "lineLengths": line_lengths(source), "data": data, "url": url })))
    };
    cx.with_sources(|id| urls.contains_key(&id), entry).into_iter().flatten().collect()
}
