//! Running one test, as test262's `INTERPRETING.md` asks.

use super::agents;
use super::suite::{Suite, Test};
use anyhow::{Context as _, anyhow, bail};
use glowplug::{Call, Context, Exception, Options, PromiseState, Result, Runtime, Value};

type HostFunction = for<'s> fn(&mut Context<'s>, Call<'s>) -> Result<'s>;

const FUNCTIONS: [(&str, HostFunction); 4] = [
    ("createRealm", |cx, _| cx.in_new_realm(install)),
    ("detachArrayBuffer", |cx, call| cx.detach_buffer(call.arg(0)).map(|()| Value::NULL)),
    ("evalScript", |cx, call| cx.to_string(call.arg(0)).and_then(|source| cx.eval("evalScript", &source))),
    ("gc", |cx, _| {
        cx.collect_garbage();
        Ok(Value::UNDEFINED)
    }),
];

/// Defines `print` and `$262`, and gives the latter.
fn install<'s>(cx: &mut Context<'s>) -> Result<'s> {
    // An async test says how it ended by printing. Its first word on that counts.
    let print = cx.function("print", |cx, call| {
        if cx.stashed("printed")? == Value::UNDEFINED {
            cx.stash("printed", call.arg(0))?;
        }
        Ok(Value::UNDEFINED)
    })?;
    cx.define(cx.global(), "print", print)?;
    let (host, agent) = (cx.object()?, agents::create_main(cx)?);
    for (name, body) in FUNCTIONS {
        let function = cx.function(name, body)?;
        cx.set(host, name, function)?;
    }
    cx.set(host, "global", cx.global())?;
    cx.set(host, "agent", agent)?;
    cx.define(cx.global(), "$262", host)?;
    Ok(host)
}

/// On failure, gives the phase as a negative test names it.
fn evaluate<'s>(
    cx: &mut Context<'s>,
    test: &Test,
    source: &str,
) -> std::result::Result<(), (&'static str, Exception<'s>)> {
    let during = |phase| move |exception| (phase, exception);
    let name = test.file.to_string_lossy();
    if test.has_flag("module") {
        let module = cx.compile_module(&name, source).map_err(during("parse"))?;
        let promise = cx.run_module(module).map_err(during("resolution"))?;
        cx.run_jobs().map_err(during("runtime"))?;
        return match cx.promise_state(promise) {
            Some(PromiseState::Fulfilled(_)) => Ok(()),
            Some(PromiseState::Rejected(reason)) => Err(("runtime", reason.into())),
            _ => Err(("waiting", cx.type_error("the module never finished"))),
        };
    }
    let script = cx.compile_script(&name, source).map_err(during("parse"))?;
    cx.call(script, cx.global(), &[]).and_then(|_| cx.run_jobs()).map_err(during("runtime"))
}

/// What is wrong with how the test went, if anything.
fn complaint<'s>(cx: &mut Context<'s>, test: &Test, source: &str) -> Result<'s, Option<String>> {
    match (evaluate(cx, test, source), &test.negative) {
        (Err((_, exception)), None) => Err(exception),
        (Ok(()), Some(expected)) => Ok(Some(format!("expected a {} in the {} phase", expected.name, expected.phase))),
        (Err((phase, exception)), Some(expected)) => {
            let name = cx.get(exception.value(), "constructor").and_then(|constructor| cx.get(constructor, "name"))?;
            let is_expected = phase == expected.phase && cx.to_string(name)? == expected.name;
            Ok((!is_expected).then(|| format!("in the {phase} phase: {}", cx.to_error(exception).message)))
        }
        (Ok(()), None) if test.has_flag("async") => {
            let printed = cx.stashed("printed")?;
            let text = if printed == Value::UNDEFINED { "never finished".into() } else { cx.to_string(printed)? };
            Ok(Some(text).filter(|text| text != "Test262:AsyncTestComplete"))
        }
        (Ok(()), None) => Ok(None),
    }
}

fn run_variant(harness: &[(&str, String)], test: &Test, source: &str, options: Options) -> anyhow::Result<()> {
    let mut runtime = Runtime::new(options)?;
    runtime.set_module_loader(glowplug::FileLoader);
    let outcome = runtime.with(|cx| {
        agents::prepare(cx, options);
        cx.allow_blocking(!test.has_flag("CanBlockIsFalse"));
        install(cx)?;
        harness.iter().try_for_each(|(name, source)| cx.eval(name, source).map(drop))?;
        complaint(cx, test, source)
    });
    match outcome.map_err(|error| anyhow!("{}", error.message.split("\n    at ").next().unwrap_or_default()))? {
        Some(complaint) => bail!(complaint),
        None => Ok(()),
    }
}

pub fn run(suite: &Suite, test: &Test, options: Options) -> anyhow::Result<()> {
    let standard = ["assert.js", "sta.js"].into_iter().chain(test.has_flag("async").then_some("doneprintHandle.js"));
    let names = standard.chain(test.includes.iter().map(String::as_str)).filter(|_| !test.has_flag("raw"));
    let harness = names.map(|name| Ok((name, suite.harness(name)?))).collect::<anyhow::Result<Vec<_>>>()?;
    if !test.has_flag("onlyStrict") {
        run_variant(&harness, test, &test.source, options)?;
    }
    if !["noStrict", "module", "raw"].iter().any(|flag| test.has_flag(flag)) {
        run_variant(&harness, test, &format!("\"use strict\";\n{}", test.source), options).context("in strict mode")?;
    }
    Ok(())
}
