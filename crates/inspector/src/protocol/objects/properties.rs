//! `Runtime.getProperties`, for objects and for the scopes and entries that only a debugger sees.

use super::description::with_prototypes;
use super::preview::brief;
use super::{Manner, Subject, describe, named_subject, not_found, register};
use crate::protocol::debugger::location;
use crate::protocol::{Answer, Call, Failure, SessionId, answer, without_nulls};
use glowplug::{Class, Contents, Context, PromiseState, Property, ScopeContents, ScopeOwner, Value};
use serde_json::{Value as Json, json};
use std::collections::HashSet;

/// No more of a collection's entries are listed.
const MOST_ENTRIES: usize = 10_000;

pub(super) fn name_of<'s>(cx: &mut Context<'s>, key: Value<'s>) -> String {
    if key.is_symbol() { cx.display(key) } else { cx.to_string(key).unwrap_or_default() }
}

/// Those of an object's internal properties that are values of the program's.
pub(super) fn internal_values<'s>(cx: &mut Context<'s>, object: Value<'s>) -> Vec<(&'static str, Value<'s>)> {
    if let Some((target, handler)) = cx.proxy_parts(object) {
        return vec![("Handler", handler), ("Target", target)];
    }
    let (state, result) = match cx.promise_state(object) {
        None => return cx.internal_slots(object).unwrap_or_default(),
        Some(PromiseState::Pending) => ("pending", Value::UNDEFINED),
        Some(PromiseState::Fulfilled(value)) => ("fulfilled", value),
        Some(PromiseState::Rejected(reason)) => ("rejected", reason),
    };
    vec![("PromiseState", cx.string(state).unwrap_or(Value::UNDEFINED)), ("PromiseResult", result)]
}

/// Those of a collection, or what its iterator has left. A set's have no keys.
pub(super) fn entries<'s>(
    cx: &mut Context<'s>,
    object: Value<'s>,
    limit: usize,
) -> Option<Vec<(Option<Value<'s>>, Value<'s>)>> {
    let class = cx.class_of(object)?;
    if let Some((_, entries)) = cx.collection_entries(object, limit) {
        return Some(entries.into_iter().map(|(key, value)| ((class == Class::Map).then_some(key), value)).collect());
    }
    let items =
        cx.preview_weak_collection(object).ok()?.or(cx.preview_iterator(object).ok()?.map(|(items, _)| items))?;
    let items: Vec<Value> = cx.convert(items).ok()?;
    Some(match class {
        Class::WeakMap => items.as_chunks().0.iter().take(limit).map(|&[key, value]| (Some(key), value)).collect(),
        _ => items.into_iter().take(limit).map(|item| (None, item)).collect(),
    })
}

struct Lister<'a> {
    session: SessionId,
    manner: Manner<'a>,
}

/// A `PropertyDescriptor` for something that is no real property.
fn row(name: impl ToString, value: Option<Json>) -> Json {
    without_nulls(
        json!({ "name": name.to_string(), "value": value, "writable": true, "configurable": true, "enumerable": true, "isOwn": true }),
    )
}

impl Lister<'_> {
    fn describe<'s>(&self, cx: &mut Context<'s>, value: Value<'s>) -> Json {
        describe(cx, self.session, value, self.manner)
    }

    /// A `RemoteObject` for what is no value of the program's.
    fn stand_in(&self, cx: &mut Context, subject: Subject, subtype: &str, description: String) -> Json {
        let (id, class) = (
            register(cx, self.session, subject, self.manner.group),
            if subtype == "array" { "Array" } else { "Object" },
        );
        json!({ "type": "object", "subtype": subtype, "className": class, "description": description, "objectId": id })
    }

    fn property<'s>(&self, cx: &mut Context<'s>, key: Value<'s>, property: Property<'s>, is_own: bool) -> Json {
        let mut shown = json!({
            "name": name_of(cx, key),
            "configurable": property.is_configurable,
            "enumerable": property.is_enumerable,
            "isOwn": is_own,
            "symbol": key.is_symbol().then(|| self.describe(cx, key)),
        });
        match property.contents {
            Contents::Data { value, is_writable } => {
                (shown["value"], shown["writable"]) = (self.describe(cx, value), json!(is_writable))
            }
            Contents::Accessor { get, set } => {
                [shown["get"], shown["set"]] =
                    [get, set].map(|half| self.describe(cx, half.unwrap_or(Value::UNDEFINED)))
            }
        }
        without_nulls(shown)
    }

    /// An array's `length` and an error's `stack` show as the plain properties that they seem to a program.
    fn own_property<'s>(cx: &mut Context<'s>, object: Value<'s>, key: Value<'s>) -> Option<Property<'s>> {
        let mut property = cx.own_property(object, key).ok()??;
        if cx.class_of(object) == Some(Class::Error) && name_of(cx, key) == "stack" {
            property.contents = Contents::Data { value: cx.get_keyed(object, key).ok()?, is_writable: true };
        }
        Some(property)
    }

    fn keys<'s>(cx: &mut Context<'s>, object: Value<'s>, skips_indices: bool) -> glowplug::Result<'s, Vec<Value<'s>>> {
        if !skips_indices || !matches!(cx.class_of(object), Some(Class::Array | Class::TypedArray)) {
            let keys = cx.own_keys(object)?.into_iter();
            return Ok(keys.filter(|key| !(skips_indices && key.as_number().is_some())).collect());
        }
        let (named, length) = (cx.named_keys(object)?, cx.string("length")?);
        Ok([vec![length], cx.convert(named)?].concat())
    }

    fn object<'s>(&self, cx: &mut Context<'s>, call: &Call, object: Value<'s>) -> Result<Json, Failure> {
        let (is_own_only, is_accessors_only) = (call.flag("ownProperties")?, call.flag("accessorPropertiesOnly")?);
        let (skips_indices, mut seen, mut rows) = (call.flag("nonIndexedPropertiesOnly")?, HashSet::new(), Vec::new());
        let target = cx.undisguised(object);
        for holder in with_prototypes(cx, target).into_iter().take(if is_own_only { 1 } else { usize::MAX }) {
            // The traps of a disguised proxy, such as `process.env`, are the host's, and they know what it holds.
            let holder = if holder == target { object } else { holder };
            for key in Lister::keys(cx, holder, skips_indices).unwrap_or_default() {
                let is_new = key.is_symbol() || seen.insert(name_of(cx, key));
                let is_wanted =
                    |property: &Property| !is_accessors_only || matches!(property.contents, Contents::Accessor { .. });
                if let Some(property) =
                    Lister::own_property(cx, holder, key).filter(|property| is_new && is_wanted(property))
                {
                    rows.push(self.property(cx, key, property, holder == object));
                }
            }
        }
        if is_accessors_only {
            return Ok(json!({ "result": rows }));
        }
        let named = |(name, value): (String, Json)| json!({ "name": name, "value": value });
        let private = cx.private_fields(object).into_iter().map(|(name, value)| (name, self.describe(cx, value)));
        let private: Vec<Json> = private.map(named).collect();
        let internal: Vec<Json> = self
            .internal(cx, target)
            .into_iter()
            .map(|(name, value)| (format!("[[{name}]]"), value))
            .map(named)
            .collect();
        let unless_empty = |list: Vec<Json>| Some(list).filter(|list| !list.is_empty());
        Ok(without_nulls(
            json!({ "result": rows, "internalProperties": unless_empty(internal), "privateProperties": unless_empty(private) }),
        ))
    }

    fn internal<'s>(&self, cx: &mut Context<'s>, object: Value<'s>) -> Vec<(&'static str, Json)> {
        let mut values = internal_values(cx, object);
        if cx.class_of(object) != Some(Class::Proxy) {
            values.extend(
                cx.prototype_of(object)
                    .ok()
                    .filter(|prototype| prototype.is_object())
                    .map(|prototype| ("Prototype", prototype)),
            );
        }
        let mut shown: Vec<_> = values
            .into_iter()
            .map(|(name, value)| (name, describe(cx, self.session, value, Manner::plain(self.manner.group))))
            .collect();
        if let Some(place) = cx.function_place(object).filter(|place| place.script.is_some()) {
            let found = json!({ "type": "object", "subtype": "internal#location", "value": location(&place), "description": "Object" });
            let (subject, count) =
                (Subject::Scopes(cx.keep(object)), cx.scope_kinds(ScopeOwner::Function(object)).len());
            shown.insert(0, ("FunctionLocation", found));
            shown.push(("Scopes", self.stand_in(cx, subject, "internal#scopeList", format!("Scopes[{count}]"))));
        }
        if let Some(entries) = entries(cx, object, MOST_ENTRIES) {
            let subject = Subject::Entries(cx.keep(object));
            shown.push(("Entries", self.stand_in(cx, subject, "array", format!("Array({})", entries.len()))));
        }
        shown
    }

    fn entries<'s>(&self, cx: &mut Context<'s>, collection: Value<'s>) -> Vec<Json> {
        let text = |cx: &mut Context<'s>, value: Value<'s>| {
            let text = brief(cx, value, "text")["text"].clone();
            if value.is_string() { text.to_string() } else { text.as_str().unwrap_or_default().into() }
        };
        let entries = entries(cx, collection, MOST_ENTRIES).unwrap_or_default();
        let length = row("length", Some(self.describe(cx, Value::from(entries.len() as f64))));
        let entry = |(index, (key, value)): (usize, (Option<Value<'s>>, Value<'s>))| {
            let shown = text(cx, value);
            let description = key.map_or(shown.clone(), |key| format!("{{{} => {shown}}}", text(cx, key)));
            let subject = Subject::Entry(key.map(|key| cx.keep(key)), cx.keep(value));
            row(index, Some(self.stand_in(cx, subject, "internal#entry", description)))
        };
        entries.into_iter().enumerate().map(entry).chain([length]).collect()
    }

    fn scopes<'s>(&self, cx: &mut Context<'s>, function: Value<'s>) -> Vec<Json> {
        let kinds = cx.scope_kinds(ScopeOwner::Function(function));
        let scope = |(index, kind)| {
            let subject = Subject::FunctionScope(cx.keep(function), index);
            row(index, Some(self.stand_in(cx, subject, "internal#scope", format!("{kind:?}"))))
        };
        kinds.into_iter().enumerate().map(scope).collect()
    }

    fn variables<'s>(
        &self,
        cx: &mut Context<'s>,
        variables: impl IntoIterator<Item = (String, Option<Value<'s>>)>,
    ) -> Vec<Json> {
        variables.into_iter().map(|(name, value)| row(name, value.map(|value| self.describe(cx, value)))).collect()
    }
}

pub(in crate::protocol) fn properties(cx: &mut Context, call: &Call) -> Answer {
    let (subject, group) = named_subject(cx, call, call.text("objectId")?)?;
    let lister =
        Lister { session: call.session, manner: Manner { group: &group, has_preview: call.flag("generatePreview")? } };
    let rows = match (&subject, subject.scope(cx)) {
        (Subject::Value(_), _) | (_, Some(ScopeContents::Object(_))) => {
            let object = subject
                .to_value(cx)
                .filter(|value| value.is_object())
                .ok_or_else(|| Failure::new("Value with given id is not an object"))?;
            return answer(lister.object(cx, call, object)?);
        }
        _ if call.flag("accessorPropertiesOnly")? => Some(Vec::new()),
        (_, Some(ScopeContents::Variables(variables))) => Some(lister.variables(cx, variables)),
        (Subject::Scopes(function), _) => cx.open(function).ok().map(|function| lister.scopes(cx, function)),
        (Subject::Entries(collection), _) => cx.open(collection).ok().map(|collection| lister.entries(cx, collection)),
        (Subject::Entry(key, value), _) => {
            let parts = key.iter().map(|key| ("key", key)).chain([("value", value)]);
            let parts: Vec<_> = parts.map(|(name, part)| (name.into(), cx.open(part).ok())).collect();
            Some(lister.variables(cx, parts))
        }
        (Subject::FrameScope(..) | Subject::FunctionScope(..), None) => None,
    };
    answer(json!({ "result": rows.ok_or_else(not_found)? }))
}
