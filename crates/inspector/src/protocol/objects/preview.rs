//! `ObjectPreview`: an object's first few properties, as a console shows them on one line.

use super::description::{size_of, sketch};
use super::properties::{entries, internal_values};
use crate::protocol::without_nulls;
use glowplug::{Class, Contents, Context, Value};
use serde_json::{Value as Json, json};

const MOST_NAMES: usize = 5;
const MOST_INDICES: usize = 100;
const MOST_ENTRIES: usize = 5;
/// In characters.
const LONGEST_TEXT: usize = 100;

/// Loses the middle.
fn shortened(text: &str) -> String {
    let (head, tail) = (text.char_indices().nth(LONGEST_TEXT / 2), text.char_indices().nth_back(LONGEST_TEXT / 2 - 2));
    match (head, tail, text.chars().nth(LONGEST_TEXT)) {
        (Some((head, _)), Some((tail, _)), Some(_)) => format!("{}…{}", &text[..head], &text[tail..]),
        _ => text.into(),
    }
}

/// The `type` and any `subtype` of a value, with a short text for it under `key`.
pub(super) fn brief<'s>(cx: &mut Context<'s>, value: Value<'s>, key: &str) -> Json {
    let sketch = sketch(cx, value);
    let text = sketch["description"].as_str().map_or_else(|| cx.to_string(value).unwrap_or_default(), String::from);
    without_nulls(json!({ "type": sketch["type"], "subtype": sketch["subtype"], key: shortened(&text) }))
}

fn property<'s>(cx: &mut Context<'s>, name: String, value: Value<'s>) -> Json {
    let mut shown = brief(cx, value, "value");
    if cx.is_callable(value) {
        shown["value"] = json!("");
    }
    shown["name"] = json!(name);
    shown
}

/// The first of an object's indices, and all of its other keys.
fn keys_to_show<'s>(cx: &mut Context<'s>, object: Value<'s>) -> glowplug::Result<'s, [Vec<Value<'s>>; 2]> {
    if matches!(cx.class_of(object), Some(Class::Array | Class::TypedArray)) {
        let indices =
            (0..size_of(cx, object).unwrap_or(0).min(MOST_INDICES + 1)).map(|index| Value::from(index as f64));
        let names = cx.named_keys(object)?;
        return Ok([indices.collect(), cx.convert(names)?]);
    }
    Ok(cx.own_keys(object)?.into_iter().partition(|key| key.as_number().is_some()).into())
}

/// The properties, and whether there are more.
fn properties<'s>(cx: &mut Context<'s>, object: Value<'s>) -> (Vec<Json>, bool) {
    let internal = internal_values(cx, object).into_iter().map(|(name, value)| (format!("[[{name}]]"), value));
    let mut shown: Vec<Json> =
        internal.collect::<Vec<_>>().into_iter().map(|(name, value)| property(cx, name, value)).collect();
    let [indices, names] = keys_to_show(cx, object).unwrap_or_default();
    let private = cx.private_fields(object);
    let overflows = indices.len() > MOST_INDICES || names.len() + private.len() > MOST_NAMES;
    let room = MOST_NAMES.saturating_sub(names.len());
    for key in indices.into_iter().take(MOST_INDICES).chain(names.into_iter().take(MOST_NAMES)) {
        let name = super::properties::name_of(cx, key);
        match cx.own_property(object, key).ok().flatten().map(|found| found.contents) {
            Some(Contents::Data { value, .. }) => shown.push(property(cx, name, value)),
            Some(Contents::Accessor { .. }) => shown.push(json!({ "name": name, "type": "accessor" })),
            None => {}
        }
    }
    shown.extend(private.into_iter().take(room).map(|(name, value)| property(cx, name, value)));
    (shown, overflows)
}

/// Only the outermost preview has a collection's entries.
pub(super) fn preview<'s>(cx: &mut Context<'s>, value: Value<'s>, is_outermost: bool) -> Json {
    let mut preview = brief(cx, value, "description");
    // A proxy's traps must not run.
    let target = cx.proxy_parts(value).map_or(value, |(target, _)| target);
    let is_plain = cx.class_of(target).is_some_and(|class| class != Class::Proxy && class != Class::Function);
    let (properties, mut overflows) = if is_plain { properties(cx, target) } else { Default::default() };
    if let Some(entries) = entries(cx, target, MOST_ENTRIES + 1).filter(|_| is_outermost) {
        overflows |= entries.len() > MOST_ENTRIES;
        let entry = |(key, value): (Option<Value<'s>>, Value<'s>)| {
            without_nulls(
                json!({ "key": key.map(|key| self::preview(cx, key, false)), "value": self::preview(cx, value, false) }),
            )
        };
        preview["entries"] = entries.into_iter().take(MOST_ENTRIES).map(entry).collect();
    }
    (preview["overflow"], preview["properties"]) = (json!(overflows), json!(properties));
    preview
}
