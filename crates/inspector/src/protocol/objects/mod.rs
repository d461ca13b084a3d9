//! The values that a session knows by their ids, and passing values in both directions.

mod description;
mod preview;
mod properties;

pub(super) use description::{Manner, describe};
pub(super) use properties::properties;

use super::{Answer, Call, Failure, SessionId, done, inspector};
use glowplug::{Context, Handle, ScopeContents, ScopeOwner, Value};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

/// The console's objects that a client has not released. A program that logs for ever must not keep all that it has logged.
const MOST_CONSOLE_OBJECTS: usize = 20_000;

/// What an id stands for. Only the first is a value of the program's.
#[derive(Clone)]
pub(super) enum Subject {
    Value(Handle),
    /// A scope of a paused frame, by their numbers.
    FrameScope(usize, usize),
    FunctionScope(Handle, usize),
    /// A function's `[[Scopes]]`.
    Scopes(Handle),
    /// A collection's `[[Entries]]`.
    Entries(Handle),
    /// One of those: its key, unless it is a set's, and its value.
    Entry(Option<Handle>, Handle),
}

#[derive(Default)]
pub(super) struct Objects {
    /// Each with its group.
    subjects: BTreeMap<u64, (Subject, String)>,
    count: u64,
    /// The oldest first. Some may have been released.
    of_console: std::collections::VecDeque<u64>,
}

impl Objects {
    pub(super) fn release_group(&mut self, group: &str) {
        self.subjects.retain(|_, (_, own)| own != group);
    }
}

/// Gives its id.
pub(super) fn register(cx: &mut Context, session: SessionId, subject: Subject, group: &str) -> Option<String> {
    let objects = &mut inspector(cx).sessions.get_mut(&session)?.objects;
    objects.count += 1;
    objects.subjects.insert(objects.count, (subject, group.into()));
    objects.of_console.extend((group == "console").then_some(objects.count));
    if objects.of_console.len() > MOST_CONSOLE_OBJECTS {
        objects.of_console.pop_front().map(|oldest| objects.subjects.remove(&oldest));
    }
    Some(objects.count.to_string())
}

fn not_found() -> Failure {
    Failure::new("Could not find object with given id")
}

fn named_subject(cx: &mut Context, call: &Call, id: &str) -> Result<(Subject, String), Failure> {
    let number = id.parse().map_err(|_| Failure::new("Invalid remote object id"))?;
    call.state(cx)?.objects.subjects.get(&number).cloned().ok_or_else(not_found)
}

impl Subject {
    fn scope<'s>(&self, cx: &mut Context<'s>) -> Option<ScopeContents<'s>> {
        match self {
            &Subject::FrameScope(frame, index) => cx.scope_contents(ScopeOwner::Frame(frame), index),
            Subject::FunctionScope(function, index) => {
                let owner = ScopeOwner::Function(cx.open(function).ok()?);
                cx.scope_contents(owner, *index)
            }
            _ => None,
        }
    }

    /// A scope's variables are copied to a new object.
    fn to_value<'s>(&self, cx: &mut Context<'s>) -> Option<Value<'s>> {
        match (self, self.scope(cx)) {
            (Subject::Value(handle), _) => cx.open(handle).ok(),
            (_, Some(ScopeContents::Object(object))) => Some(object),
            (_, Some(ScopeContents::Variables(variables))) => {
                let copy = cx.eval_internal("({ __proto__: null })").ok()?;
                variables
                    .iter()
                    .try_for_each(|(name, value)| cx.add_property(copy, name, value.unwrap_or(Value::UNDEFINED)))
                    .ok()?;
                Some(copy)
            }
            _ => None,
        }
    }
}

/// With its group.
pub(super) fn named_object<'s>(cx: &mut Context<'s>, call: &Call, id: &str) -> Result<(Value<'s>, String), Failure> {
    let (subject, group) = named_subject(cx, call, id)?;
    Ok((subject.to_value(cx).ok_or_else(not_found)?, group))
}

/// A `CallArgument`.
pub(super) fn argument<'s>(cx: &mut Context<'s>, call: &Call, given: &Json) -> Result<Value<'s>, Failure> {
    if let Some(id) = given["objectId"].as_str() {
        return named_object(cx, call, id).map(|(value, _)| value);
    }
    let is_bigint = |text: &str| {
        text.trim_start_matches('-')
            .strip_suffix('n')
            .is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    match (given["unserializableValue"].as_str(), given.get("value")) {
        (Some(text @ ("NaN" | "Infinity" | "-Infinity" | "-0")), _) => text.parse::<f64>().ok().map(Value::from),
        (Some(text), _) => is_bigint(text).then(|| cx.eval_internal(text).ok()).flatten(),
        (None, Some(value)) => cx.to_value(glowplug::Serde(value)).ok(),
        (None, None) => Some(Value::UNDEFINED),
    }
    .ok_or_else(|| Failure::new("Couldn't parse value object in call argument"))
}

/// A `RemoteObject` with a copy of an object.
pub(super) fn by_value<'s>(cx: &mut Context<'s>, object: Value<'s>) -> Result<Json, Failure> {
    let mut copy = || {
        let stringify = ["JSON", "stringify"].iter().try_fold(cx.global(), |object, key| cx.get(object, key)).ok()?;
        let text = cx.call(stringify, Value::UNDEFINED, &[object]).ok()?;
        if text.is_string() { crate::json::parse(cx.to_string(text).ok()?.as_bytes()).ok() } else { Some(json!({})) }
    };
    let copy: Json = copy().ok_or_else(|| Failure::new("Object couldn't be returned by value"))?;
    Ok(json!({ "type": cx.type_of(object), "value": copy }))
}

pub(super) fn release(cx: &mut Context, call: &Call) -> Answer {
    let number = call.text("objectId")?.parse().map_err(|_| Failure::new("Invalid remote object id"))?;
    call.state(cx)?.objects.subjects.remove(&number);
    done()
}

pub(super) fn release_group(cx: &mut Context, call: &Call) -> Answer {
    call.state(cx)?.objects.release_group(call.text("objectGroup")?);
    done()
}
