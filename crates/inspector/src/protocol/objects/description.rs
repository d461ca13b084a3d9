//! `RemoteObject`: what kind of thing a value is, in a few words.

use super::preview::preview;
use super::{Subject, register};
use crate::protocol::{SessionId, without_nulls};
use glowplug::{Class, Contents, Context, Value};
use serde_json::{Value as Json, json};

/// How far up the prototypes a property is looked for.
const MOST_PROTOTYPES: usize = 100;

#[derive(Clone, Copy)]
pub(in crate::protocol) struct Manner<'a> {
    /// The ids are released with it.
    pub group: &'a str,
    pub has_preview: bool,
}

impl Manner<'_> {
    pub(in crate::protocol) fn plain(group: &str) -> Manner<'_> {
        Manner { group, has_preview: false }
    }
}

/// The object and its prototypes, up to any proxy.
pub(super) fn with_prototypes<'s>(cx: &mut Context<'s>, object: Value<'s>) -> Vec<Value<'s>> {
    let (mut chain, mut next) = (Vec::new(), Some(object));
    while let Some(object) = next.filter(|&object| {
        cx.class_of(object).is_some_and(|class| class != Class::Proxy) && chain.len() < MOST_PROTOTYPES
    }) {
        chain.push(object);
        next = cx.prototype_of(object).ok();
    }
    chain
}

/// Reads a property only if no script would run for that.
fn quietly_get<'s>(cx: &mut Context<'s>, object: Value<'s>, name: &str) -> Option<Value<'s>> {
    let key = cx.string(name).ok()?;
    let property = with_prototypes(cx, object).into_iter().find_map(|holder| cx.own_property(holder, key).ok()?)?;
    match property.contents {
        Contents::Data { value, .. } => Some(value),
        Contents::Accessor { .. } => None,
    }
}

fn text<'s>(cx: &mut Context<'s>, value: Option<Value<'s>>) -> Option<String> {
    cx.to_string(value.filter(|value| value.is_string())?).ok().filter(|text| !text.is_empty())
}

fn class_name<'s>(cx: &mut Context<'s>, object: Value<'s>) -> String {
    let name = quietly_get(cx, object, "constructor").and_then(|constructor| quietly_get(cx, constructor, "name"));
    text(cx, name).unwrap_or_else(|| if cx.is_callable(object) { "Function" } else { "Object" }.into())
}

/// How many elements, entries or bytes an object has, if it is of a kind that shows that.
pub(super) fn size_of<'s>(cx: &mut Context<'s>, object: Value<'s>) -> Option<usize> {
    match cx.class_of(object)? {
        Class::Array => cx.array_length(object).map(|length| length as usize),
        Class::Arguments => quietly_get(cx, object, "length")?.as_number().map(|length| length as usize),
        Class::TypedArray => cx.view_layout(object).map(|layout| layout.length),
        Class::ArrayBuffer | Class::SharedArrayBuffer | Class::DataView => cx.byte_length(object).ok(),
        _ => cx.collection_entries(object, 0).map(|(count, _)| count as usize),
    }
}

fn subtype(class: Class) -> Option<&'static str> {
    Some(match class {
        Class::Array | Class::Arguments => "array",
        Class::TypedArray => "typedarray",
        Class::ArrayBuffer | Class::SharedArrayBuffer => "arraybuffer",
        Class::DataView => "dataview",
        Class::Map => "map",
        Class::Set => "set",
        Class::WeakMap => "weakmap",
        Class::WeakSet => "weakset",
        Class::WeakRef => "weakref",
        Class::MapIterator | Class::SetIterator => "iterator",
        Class::Generator => "generator",
        Class::Error => "error",
        Class::Date => "date",
        Class::RegExp => "regexp",
        Class::Promise => "promise",
        Class::Proxy => "proxy",
        _ => return None,
    })
}

fn sketch_object<'s>(cx: &mut Context<'s>, object: Value<'s>, class: Class) -> Json {
    let name = if class == Class::Arguments { "Arguments".into() } else { class_name(cx, object) };
    let description = match class {
        Class::Error => cx.get(object, "stack").ok().and_then(|stack| text(cx, Some(stack))),
        Class::Date | Class::RegExp => cx.to_string(object).ok(),
        Class::Function => cx.function_source(object),
        Class::Proxy => Some(format!(
            "Proxy({})",
            cx.proxy_parts(object).map_or("Object".into(), |(target, _)| class_name(cx, target))
        )),
        _ => size_of(cx, object).map(|size| format!("{name}({size})")),
    };
    without_nulls(
        json!({ "type": cx.type_of(object), "subtype": subtype(class), "className": name, "description": description.as_ref().unwrap_or(&name) }),
    )
}

/// With no id and no preview.
pub(super) fn sketch<'s>(cx: &mut Context<'s>, value: Value<'s>) -> Json {
    let value = cx.undisguised(value);
    if let Some(class) = cx.class_of(value) {
        return sketch_object(cx, value, class);
    }
    let kind = cx.type_of(value);
    let text = if value.is_symbol() { cx.display(value) } else { cx.to_string(value).unwrap_or_default() };
    let unserializable = |text: &str| json!({ "type": kind, "unserializableValue": text, "description": text });
    match (&*kind, value.as_number()) {
        (_, Some(number)) if number == 0.0 && number.is_sign_negative() => unserializable("-0"),
        (_, Some(number)) if !number.is_finite() => unserializable(&text),
        (_, Some(_)) => json!({ "type": kind, "value": serde_json::from_str::<Json>(&text).ok(), "description": text }),
        ("bigint", _) => unserializable(&format!("{text}n")),
        ("string", _) => json!({ "type": kind, "value": text }),
        ("boolean", _) => json!({ "type": kind, "value": value.as_bool() }),
        ("symbol", _) => json!({ "type": kind, "description": text }),
        ("object", _) => json!({ "type": kind, "subtype": "null", "value": null }),
        _ => json!({ "type": kind }),
    }
}

/// An object or a symbol gets an id, which keeps it alive until the client releases it.
pub(in crate::protocol) fn describe<'s>(
    cx: &mut Context<'s>,
    session: SessionId,
    value: Value<'s>,
    manner: Manner,
) -> Json {
    let mut described = sketch(cx, value);
    if value.is_object() || value.is_symbol() {
        let subject = Subject::Value(cx.keep(value));
        described["objectId"] = json!(register(cx, session, subject, manner.group));
    }
    if manner.has_preview && described["type"] == "object" && value.is_object() {
        described["preview"] = preview(cx, value, true);
    }
    described
}
