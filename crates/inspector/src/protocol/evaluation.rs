//! Running a client's code: globally, on an object, or in a paused frame.

use super::objects::{Manner, argument, by_value, describe, named_object};
use super::runtime::{check_context, exception_details};
use super::{Answer, Call, Failure, HOST, SessionId, answer, debugger, done, inspector, reply};
use glowplug::{Context, Key, PromiseState, Value};
use serde_json::json;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Its key in the stash. It is the console's `$_`.
const LAST_RESULT: &str = "inspector last result";

/// How a client wants a result.
#[derive(Clone)]
struct Wish {
    session: SessionId,
    group: String,
    has_preview: bool,
    is_by_value: bool,
}

impl Wish {
    /// `group` is for one that the call does not name.
    fn of(call: &Call, group: &str) -> Result<Wish, Failure> {
        let group = call.optional_text("objectGroup")?.unwrap_or(group).into();
        Ok(Wish {
            session: call.session,
            group,
            has_preview: call.flag("generatePreview")?,
            is_by_value: call.flag("returnByValue")?,
        })
    }

    /// `text` is for an exception.
    fn grant<'s>(&self, cx: &mut Context<'s>, outcome: glowplug::Result<'s>, text: &str) -> Answer {
        let manner = Manner { group: &self.group, has_preview: self.has_preview };
        match outcome {
            Ok(value) if self.is_by_value && value.is_object() => answer(json!({ "result": by_value(cx, value)? })),
            Ok(value) => {
                if self.group == "console" {
                    _ = cx.stash(LAST_RESULT, value);
                }
                answer(json!({ "result": describe(cx, self.session, value, manner) }))
            }
            Err(exception) => {
                let details = exception_details(cx, self.session, exception, text, manner);
                answer(json!({ "result": details["exception"], "exceptionDetails": details }))
            }
        }
    }

    /// A promise is answered for once it has settled.
    fn grant_awaited<'s>(&self, cx: &mut Context<'s>, id: i64, outcome: glowplug::Result<'s>) -> Answer {
        match outcome.map(|value| (value, cx.promise_state(value))) {
            Ok((_, Some(PromiseState::Fulfilled(value)))) => self.grant(cx, Ok(value), ""),
            Ok((promise, Some(_))) => match self.react_to(cx, id, promise) {
                Ok(_) => Ok(None),
                failure => self.grant(cx, failure, "Uncaught"),
            },
            _ => self.grant(cx, outcome, "Uncaught"),
        }
    }

    fn react_to<'s>(&self, cx: &mut Context<'s>, id: i64, promise: Value<'s>) -> glowplug::Result<'s> {
        let mut reaction = |is_fulfilled: bool| {
            let wish = self.clone();
            cx.function("", move |cx, call| {
                let outcome = if is_fulfilled { Ok(call.arg(0)) } else { Err(call.arg(0).into()) };
                let answer = wish.grant(cx, outcome, "Uncaught (in promise)");
                reply(cx, wish.session, Some(id), answer);
                Ok(Value::UNDEFINED)
            })
        };
        let reactions = [reaction(true)?, reaction(false)?];
        let then = cx.get(promise, "then")?;
        cx.call(then, promise, &reactions)
    }
}

/// Calls one of the functions of [`super::set_host`]. `undefined` if there is none.
fn ask_host<'s>(cx: &mut Context<'s>, name: &str, argument: Value<'s>) -> glowplug::Result<'s> {
    let host = cx.stashed(HOST)?;
    if !host.is_object() {
        return Ok(Value::UNDEFINED);
    }
    let function = cx.get(host, name)?;
    cx.call(function, host, &[argument])
}

/// Lends the global object the names of a console's command line, where it has nothing of those names.
fn with_command_line<'s>(
    cx: &mut Context<'s>,
    work: impl FnOnce(&mut Context<'s>) -> glowplug::Result<'s>,
) -> glowplug::Result<'s> {
    let (global, last_result) = (cx.global(), cx.stashed(LAST_RESULT)?);
    let (names, mut lent) = (ask_host(cx, "commandLine", last_result)?, Vec::new());
    for key in if names.is_object() { cx.keys(names)? } else { Vec::new() } {
        if !cx.has(global, Key::Value(key))? {
            let (name, value) = (cx.to_string(key)?, cx.get_keyed(names, key)?);
            cx.define(global, &name, value)?;
            lent.push((key, value));
        }
    }
    let outcome = work(cx);
    for (key, value) in lent {
        if cx.get_keyed(global, key).is_ok_and(|present| present == value) {
            _ = cx.delete(global, Key::Value(key));
        }
    }
    outcome
}

/// `None` if the time has run out first.
fn within<'s>(
    cx: &mut Context<'s>,
    time: Duration,
    work: impl FnOnce(&mut Context<'s>) -> glowplug::Result<'s>,
) -> Option<glowplug::Result<'s>> {
    let timed = cx.stoppably(|cx, stopper| {
        let (_is_running, ended) = mpsc::channel::<()>();
        let wait = move || (ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout)).then(|| stopper.stop());
        std::thread::Builder::new().spawn(wait).map_err(|error| cx.error(&error.to_string()))?;
        work(cx)
    });
    timed.transpose()
}

/// Runs a client's code under the conditions that its call sets.
fn run<'s>(
    cx: &mut Context<'s>,
    call: &Call,
    work: impl FnOnce(&mut Context<'s>) -> glowplug::Result<'s>,
) -> Result<glowplug::Result<'s>, Failure> {
    let (is_pure, has_command_line) = (call.flag("throwOnSideEffect")?, call.flag("includeCommandLineAPI")?);
    let time =
        call.parameters.get("timeout").map(|time| time.as_f64().ok_or_else(Failure::invalid_parameters)).transpose()?;
    let quiet = debugger::Quiet { wholly: is_pure || call.flag("disableBreaks")?, of_exceptions: call.flag("silent")? };
    let guarded = |cx: &mut Context<'s>| if is_pure { cx.without_side_effects(work) } else { work(cx) };
    let equipped = |cx: &mut Context<'s>| if has_command_line { with_command_line(cx, guarded) } else { guarded(cx) };
    let outer = std::mem::replace(&mut inspector(cx).debugger.quiet, quiet);
    let outcome = match time {
        Some(time) => within(cx, Duration::try_from_secs_f64(time / 1000.0).unwrap_or_default(), equipped),
        None => Some(equipped(cx)),
    };
    inspector(cx).debugger.quiet = outer;
    debugger::announce_scripts(cx);
    outcome.filter(|_| cx.termination().is_none()).ok_or_else(|| Failure::new("Execution was terminated"))
}

fn conclude<'s>(cx: &mut Context<'s>, call: &Call, wish: &Wish, outcome: glowplug::Result<'s>, awaits: bool) -> Answer {
    if awaits || call.flag("awaitPromise")? {
        wish.grant_awaited(cx, call.id, outcome)
    } else {
        wish.grant(cx, outcome, "Uncaught")
    }
}

pub(super) fn evaluate(cx: &mut Context, call: &Call) -> Answer {
    let (expression, wish, is_pure) = (call.text("expression")?, Wish::of(call, "")?, call.flag("throwOnSideEffect")?);
    let (is_typed_in, mut awaits) = (call.flag("replMode")?, false);
    check_context(call)?;
    let outcome = run(cx, call, |cx| {
        if is_pure {
            return cx.eval_internal(expression);
        }
        match cx.compile_script("", expression) {
            Ok(script) => cx.call(script, cx.global(), &[]),
            // What is typed at a console may have `await` at its top level.
            Err(_) if is_typed_in && cx.stashed(HOST)?.is_object() => {
                awaits = true;
                let source = cx.string(expression)?;
                ask_host(cx, "evaluateAwaiting", source)
            }
            refusal => refusal,
        }
    })?;
    conclude(cx, call, &wish, outcome, awaits)
}

pub(super) fn evaluate_in_frame(cx: &mut Context, call: &Call) -> Answer {
    let (frame, expression, wish) = (debugger::named_frame(cx, call)?, call.text("expression")?, Wish::of(call, "")?);
    let outcome = run(cx, call, |cx| cx.evaluate_in_frame(frame, expression))?;
    conclude(cx, call, &wish, outcome, false)
}

pub(super) fn call_function(cx: &mut Context, call: &Call) -> Answer {
    check_context(call)?;
    let source = format!("({}\n)", call.text("functionDeclaration")?);
    let (this, group) = match call.optional_text("objectId")? {
        Some(id) => named_object(cx, call, id)?,
        None => (cx.global(), String::new()),
    };
    let given = call.parameters["arguments"].as_array().into_iter().flatten();
    let arguments = given.map(|given| argument(cx, call, given)).collect::<Result<Vec<Value>, Failure>>()?;
    let outcome =
        run(cx, call, |cx| cx.eval_internal(&source).and_then(|function| cx.call(function, this, &arguments)))?;
    conclude(cx, call, &Wish::of(call, &group)?, outcome, false)
}

pub(super) fn await_promise(cx: &mut Context, call: &Call) -> Answer {
    let (promise, group) = named_object(cx, call, call.text("promiseObjectId")?)?;
    cx.promise_state(promise).ok_or_else(|| Failure::new("Could not find promise with given id"))?;
    Wish::of(call, &group)?.grant_awaited(cx, call.id, Ok(promise))
}

/// A console asks this to learn whether what has been typed is complete.
pub(super) fn compile_script(cx: &mut Context, call: &Call) -> Answer {
    if call.flag("persistScript")? {
        return Err(Failure::new("persistScript is not supported"));
    }
    match cx.compile_internal_script(call.text("expression")?) {
        Ok(_) => done(),
        Err(error) => answer(
            json!({ "exceptionDetails": exception_details(cx, call.session, error, "Uncaught", Manner::plain("console")) }),
        ),
    }
}
