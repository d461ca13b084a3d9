//! <https://chromedevtools.github.io/devtools-protocol/v8/Runtime/>: the context, the console and uncaught errors.

use super::objects::{Manner, describe};
use super::{Answer, Call, Failure, SessionId, answer, done, inspector, notify, sessions_where};
use crate::formats::{CallFrame, since_epoch};
use glowplug::{Context, Exception, Handle, Place, Value};
use serde_json::{Value as Json, json};

/// All realms count as one context.
pub(super) const CONTEXT_ID: u32 = 1;
const STACK_LIMIT: usize = 200;
/// How many console calls are kept for a client that comes later.
const MOST_KEPT_CALLS: usize = 1000;
const CONSOLE: Manner = Manner { group: "console", has_preview: true };

pub(super) struct ConsoleCall {
    kind: String,
    arguments: Vec<Handle>,
    timestamp: f64,
    stack: Json,
}

pub(super) fn unique_context_id() -> String {
    format!("{}.{CONTEXT_ID}", std::process::id())
}

fn timestamp() -> f64 {
    since_epoch().as_secs_f64() * 1000.0
}

pub(super) fn enable(cx: &mut Context, call: &Call) -> Answer {
    if std::mem::replace(&mut call.state(cx)?.has_runtime, true) {
        return done();
    }
    let name = format!("glowplug[{}]", std::process::id());
    let context = json!({ "id": CONTEXT_ID, "origin": "", "name": name, "uniqueId": unique_context_id(), "auxData": { "isDefault": true } });
    notify(cx, call.session, "Runtime.executionContextCreated", json!({ "context": context }));
    let mut earlier = std::mem::take(&mut inspector(cx).console_calls);
    earlier.iter().for_each(|called| announce(cx, call.session, called));
    earlier.append(&mut inspector(cx).console_calls);
    inspector(cx).console_calls = earlier;
    done()
}

pub(super) fn disable(cx: &mut Context, call: &Call) -> Answer {
    call.state(cx)?.has_runtime = false;
    done()
}

pub(super) fn discard_console_entries(cx: &mut Context, call: &Call) -> Answer {
    inspector(cx).console_calls.clear();
    call.state(cx)?.objects.release_group(CONSOLE.group);
    done()
}

pub(super) fn lexical_names(cx: &mut Context, _: &Call) -> Answer {
    answer(json!({ "names": cx.lexical_names() }))
}

pub(super) fn isolate_id(cx: &mut Context, _: &Call) -> Answer {
    answer(json!({ "id": inspector(cx).id() }))
}

pub(super) fn heap_usage(cx: &mut Context, _: &Call) -> Answer {
    let usage = cx.memory_usage();
    answer(
        json!({ "usedSize": usage.used, "totalSize": usage.total, "embedderHeapUsedSize": usage.outside, "backingStorageSize": usage.buffers }),
    )
}

pub(super) fn check_context(call: &Call) -> Result<(), Failure> {
    let is_other = |name| call.parameters.get(name).is_some_and(|id| *id != CONTEXT_ID);
    if is_other("contextId") || is_other("executionContextId") {
        return Err(Failure::new("Cannot find context with specified id"));
    }
    Ok(())
}

fn call_frames(places: &[Place]) -> Json {
    json!(Vec::from_iter(places.iter().map(CallFrame::of)))
}

/// The stacks from which the running work was scheduled, each the `parent` of the one before. `null` if there are none.
pub(super) fn async_stack_trace(cx: &mut Context) -> Json {
    cx.async_stacks().into_iter().rev().fold(Json::Null, |parent, (description, places)| {
        super::without_nulls(
            json!({ "description": description, "callFrames": call_frames(&places), "parent": parent }),
        )
    })
}

fn stack_trace(cx: &mut Context) -> Json {
    super::without_nulls(
        json!({ "callFrames": call_frames(&cx.call_stack(STACK_LIMIT)), "parent": async_stack_trace(cx) }),
    )
}

fn announce(cx: &mut Context, session: SessionId, called: &ConsoleCall) {
    let describe = |argument| cx.open(argument).ok().map(|argument| describe(cx, session, argument, CONSOLE));
    let parameters = json!({
        "type": called.kind,
        "args": Vec::from_iter(called.arguments.iter().filter_map(describe)),
        "executionContextId": CONTEXT_ID,
        "timestamp": called.timestamp,
        "stackTrace": called.stack,
    });
    notify(cx, session, "Runtime.consoleAPICalled", parameters);
}

/// `kind` is the protocol's, such as "log" or "warning".
pub fn report_console_call<'s>(cx: &mut Context<'s>, kind: &str, arguments: &[Value<'s>]) {
    let (sessions, is_kept) = (sessions_where(cx, |session| session.has_runtime), inspector(cx).server.is_some());
    if sessions.is_empty() && !is_kept {
        return;
    }
    let arguments = arguments.iter().map(|&argument| cx.keep(argument)).collect();
    let called = ConsoleCall { kind: kind.into(), arguments, timestamp: timestamp(), stack: stack_trace(cx) };
    sessions.into_iter().for_each(|session| announce(cx, session, &called));
    let kept = &mut inspector(cx).console_calls;
    if kept.len() == MOST_KEPT_CALLS {
        kept.pop_front();
    }
    kept.extend(is_kept.then_some(called));
}

/// An `ExceptionDetails`.
pub(super) fn exception_details<'s>(
    cx: &mut Context<'s>,
    session: SessionId,
    exception: Exception<'s>,
    text: &str,
    manner: Manner,
) -> Json {
    let (line, column) =
        cx.location(exception).map_or((0, 0), |place| (place.line.saturating_sub(1), place.column.saturating_sub(1)));
    inspector(cx).exception_count += 1;
    json!({
        "exceptionId": inspector(cx).exception_count,
        "text": text,
        "lineNumber": line,
        "columnNumber": column,
        "exception": describe(cx, session, exception.value(), manner),
    })
}

/// For an error that ends the program.
pub fn report_uncaught<'s>(cx: &mut Context<'s>, error: Value<'s>) {
    for session in sessions_where(cx, |session| session.has_runtime) {
        let details = exception_details(cx, session, error.into(), "Uncaught", CONSOLE);
        notify(
            cx,
            session,
            "Runtime.exceptionThrown",
            json!({ "timestamp": timestamp(), "exceptionDetails": details }),
        );
    }
}
