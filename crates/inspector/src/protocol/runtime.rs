//! The part of <https://chromedevtools.github.io/devtools-protocol/v8/Runtime/> that evaluates and tells of the console.

use super::{Answer, Call, Failure, answer, done, notify, reply, sessions_where};
use crate::formats::{CallFrame, since_epoch};
use glowplug::{Class, Context, PromiseState, Value};
use serde_json::{Value as Json, json};

/// All realms count as one context.
pub(super) const CONTEXT_ID: u32 = 1;
const STACK_LIMIT: usize = 200;

pub(super) fn unique_context_id() -> String {
    format!("{}.{CONTEXT_ID}", std::process::id())
}

pub(super) fn enable(cx: &mut Context, call: &Call) -> Answer {
    if !std::mem::replace(&mut call.state(cx)?.has_runtime, true) {
        let name = format!("glowplug[{}]", std::process::id());
        let context = json!({ "id": CONTEXT_ID, "origin": "", "name": name, "uniqueId": unique_context_id(), "auxData": { "isDefault": true } });
        notify(cx, call.session, "Runtime.executionContextCreated", json!({ "context": context }));
    }
    done()
}

pub(super) fn disable(cx: &mut Context, call: &Call) -> Answer {
    call.state(cx)?.has_runtime = false;
    done()
}

fn text_at<'s>(cx: &mut Context<'s>, object: Value<'s>, path: &[&str]) -> Option<String> {
    let value = path.iter().try_fold(object, |object, key| cx.get(object, key)).ok()?;
    (!value.is_object() && value != Value::UNDEFINED).then(|| cx.to_string(value).ok())?
}

fn describe_object<'s>(cx: &mut Context<'s>, object: Value<'s>, kind: &str, class: Class) -> Json {
    let name = (class != Class::Proxy)
        .then(|| text_at(cx, object, &["constructor", "name"]))
        .flatten()
        .unwrap_or_else(|| "Object".into());
    let mut counted = |key| text_at(cx, object, &[key]).map(|count| format!("{name}({count})"));
    let (subtype, description) = match class {
        Class::Array | Class::Arguments => ("array", counted("length")),
        Class::TypedArray => ("typedarray", counted("length")),
        Class::Map => ("map", counted("size")),
        Class::Set => ("set", counted("size")),
        Class::Error => ("error", text_at(cx, object, &["stack"])),
        Class::Date => ("date", cx.to_string(object).ok()),
        Class::RegExp => ("regexp", cx.to_string(object).ok()),
        Class::Function => ("", cx.to_string(object).ok()),
        Class::Promise => ("promise", None),
        Class::Proxy => ("proxy", None),
        _ => ("", None),
    };
    let mut described = json!({ "type": kind, "subtype": subtype, "className": name, "description": description.as_ref().unwrap_or(&name) });
    described.as_object_mut().filter(|_| subtype.is_empty()).map(|fields| fields.shift_remove("subtype"));
    described
}

/// A `RemoteObject`. It has no `objectId`, since no method takes one.
fn describe<'s>(cx: &mut Context<'s>, value: Value<'s>) -> Json {
    let kind = cx.type_of(value);
    if let Some(class) = cx.class_of(value) {
        return describe_object(cx, value, &kind, class);
    }
    let text = cx.to_string(value).unwrap_or_else(|_| cx.display(value));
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

fn to_json<'s>(cx: &mut Context<'s>, value: Value<'s>) -> Option<Json> {
    let stringify = ["JSON", "stringify"].iter().try_fold(cx.global(), |object, key| cx.get(object, key)).ok()?;
    let text = cx.call(stringify, Value::UNDEFINED, &[value]).ok()?;
    if text.is_string() { crate::json::parse(cx.to_string(text).ok()?.as_bytes()).ok() } else { Some(json!({})) }
}

fn fulfilled<'s>(cx: &mut Context<'s>, value: Value<'s>, by_value: bool) -> Answer {
    if !(by_value && value.is_object()) {
        return answer(json!({ "result": describe(cx, value) }));
    }
    let copy = to_json(cx, value).ok_or_else(|| Failure::new("Object couldn't be returned by value"))?;
    answer(json!({ "result": { "type": cx.type_of(value), "value": copy } }))
}

fn thrown<'s>(cx: &mut Context<'s>, value: Value<'s>, text: &str, (line, column): (u32, u32)) -> Answer {
    let exception = describe(cx, value);
    let details =
        json!({ "exceptionId": 1, "text": text, "lineNumber": line, "columnNumber": column, "exception": exception });
    answer(json!({ "result": exception, "exceptionDetails": details }))
}

fn settled<'s>(cx: &mut Context<'s>, outcome: Result<Value<'s>, Value<'s>>, by_value: bool) -> Answer {
    match outcome {
        Ok(value) => fulfilled(cx, value, by_value),
        Err(reason) => thrown(cx, reason, "Uncaught (in promise)", (0, 0)),
    }
}

fn answer_when_settled<'s>(
    cx: &mut Context<'s>,
    call: &Call,
    promise: Value<'s>,
    by_value: bool,
) -> glowplug::Result<'s> {
    let (session, id) = (call.session, call.id);
    let mut reaction = |is_fulfilled: bool| {
        cx.function("", move |cx, arguments| {
            let outcome =
                settled(cx, if is_fulfilled { Ok(arguments.arg(0)) } else { Err(arguments.arg(0)) }, by_value);
            reply(cx, session, Some(id), outcome);
            Ok(Value::UNDEFINED)
        })
    };
    let reactions = [reaction(true)?, reaction(false)?];
    let then = cx.get(promise, "then")?;
    cx.call(then, promise, &reactions)
}

pub(super) fn evaluate(cx: &mut Context, call: &Call) -> Answer {
    let (expression, by_value, awaits) =
        (call.text("expression")?, call.flag("returnByValue")?, call.flag("awaitPromise")?);
    // A client that asks for these relies on them: DevTools previews half-typed input with both.
    if call.flag("throwOnSideEffect")? || call.parameters.get("timeout").is_some() {
        return Err(Failure::new("throwOnSideEffect and timeout are not supported, so nothing was evaluated"));
    }
    if call.parameters.get("contextId").is_some_and(|id| *id != CONTEXT_ID) {
        return Err(Failure::new("Cannot find context with specified id"));
    }
    let outcome = cx.eval("", expression).and_then(|value| match cx.promise_state(value).filter(|_| awaits) {
        None => Ok(Some(value)),
        Some(PromiseState::Fulfilled(value)) => Ok(Some(value)),
        Some(_) => answer_when_settled(cx, call, value, by_value).map(|_| None),
    });
    match outcome {
        Ok(Some(value)) => fulfilled(cx, value, by_value),
        Ok(None) => Ok(None),
        Err(exception) => {
            let place = cx.location(exception).map_or((0, 0), |place| (place.line - 1, place.column - 1));
            thrown(cx, exception.value(), "Uncaught", place)
        }
    }
}

/// `kind` is the protocol's, such as "log" or "warning".
pub fn report_console_call<'s>(cx: &mut Context<'s>, kind: &str, arguments: &[Value<'s>]) {
    let sessions = sessions_where(cx, |session| session.has_runtime);
    if sessions.is_empty() {
        return;
    }
    let called = json!({
        "type": kind,
        "args": Vec::from_iter(arguments.iter().map(|&argument| describe(cx, argument))),
        "executionContextId": CONTEXT_ID,
        "timestamp": since_epoch().as_secs_f64() * 1000.0,
        "stackTrace": { "callFrames": Vec::from_iter(cx.call_stack(STACK_LIMIT).iter().map(CallFrame::of)) },
    });
    sessions.into_iter().for_each(|session| notify(cx, session, "Runtime.consoleAPICalled", called.clone()));
}
