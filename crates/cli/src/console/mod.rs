//! `console` and `queueMicrotask`.
//!
//! Anything but plain strings and numbers is formatted by the JavaScript beside this file. That is loaded on first
//! use, into a realm of its own, where no script can have changed the built-ins.

use crate::output::Stream;
use glowplug::{Call, Context, PromiseState, Result, Value};
use unicode_width::UnicodeWidthStr;

const METHODS: [(&str, Stream); 5] = [
    ("log", Stream::Out),
    ("info", Stream::Out),
    ("debug", Stream::Out),
    ("warn", Stream::Error),
    ("error", Stream::Error),
];

/// Each after those that it requires. The last exports the formatter.
const FORMATTER: [(&str, &str); 4] = [
    ("./layout.js", include_str!("layout.js")),
    ("./describe.js", include_str!("describe.js")),
    ("./inspect.js", include_str!("inspect.js")),
    ("./format.js", include_str!("format.js")),
];

pub fn install<'s>(cx: &mut Context<'s>) -> Result<'s, ()> {
    let console = cx.object()?;
    for (name, stream) in METHODS {
        let method = cx.function(name, move |cx, call| {
            stream.print(format(cx, &call.args().collect::<Vec<_>>())?);
            Ok(Value::UNDEFINED)
        })?;
        cx.set(console, name, method)?;
    }
    cx.define(cx.global(), "console", console)?;
    let queue = cx.function("queueMicrotask", |cx, call| cx.enqueue_job(call.arg(0)).map(|()| Value::UNDEFINED))?;
    cx.set(cx.global(), "queueMicrotask", queue)
}

/// Whether the console shows the value just as it converts to a string.
fn is_plain(value: Value) -> bool {
    match value.as_number() {
        Some(number) => number != 0.0 || number.is_sign_positive(),
        None => value.is_string() || value.as_bool().is_some() || value == Value::UNDEFINED || value == Value::NULL,
    }
}

/// The line that `console.log` prints for these arguments.
pub fn format<'s>(cx: &mut Context<'s>, values: &[Value<'s>]) -> Result<'s, String> {
    if values.iter().copied().all(is_plain) {
        let mut parts = values.iter().map(|&value| cx.to_string(value)).collect::<Result<Vec<_>>>()?;
        if parts.len() <= 1 {
            return Ok(parts.pop().unwrap_or_default());
        }
        if !parts[0].contains('%') {
            return Ok(parts.join(" "));
        }
    }
    let mut formatter = cx.stashed("console formatter")?;
    if formatter == Value::UNDEFINED {
        formatter = cx.in_new_realm(load_formatter)?;
        cx.stash("console formatter", formatter)?;
    }
    let line = cx.call(formatter, Value::UNDEFINED, values)?;
    cx.to_string(line)
}

fn load_formatter<'s>(cx: &mut Context<'s>) -> Result<'s> {
    type Primitive = for<'c> fn(&mut Context<'c>, Call<'c>) -> Result<'c>;
    let primitives: [(&str, Primitive); 4] = [
        ("kindOf", |cx, call| {
            cx.string(&cx.class_of(call.arg(0)).map(|class| format!("{class:?}")).unwrap_or_default())
        }),
        ("namedKeys", |cx, call| cx.named_keys(call.arg(0))),
        ("widthOf", |cx, call| Ok(Value::from(cx.to_string(call.arg(0))?.width() as f64))),
        ("contents", contents),
    ];
    let (modules, mut exports) = (cx.object()?, cx.object()?);
    for (name, primitive) in primitives {
        let function = cx.function(name, primitive)?;
        cx.set(exports, name, function)?;
    }
    cx.set(modules, "host", exports)?;
    let make_require = cx.compile_function("glowplug:console", &["modules"], "return (name) => modules[name];")?;
    let require = cx.call(make_require, Value::UNDEFINED, &[modules])?;
    for (name, source) in FORMATTER {
        let (body, module) =
            (cx.compile_function(&name.replace("./", "glowplug:"), &["module", "require"], source)?, cx.object()?);
        cx.call(body, Value::UNDEFINED, &[module, require])?;
        exports = cx.get(module, "exports")?;
        cx.set(modules, name, exports)?;
    }
    Ok(exports)
}

/// An array of what no script can read: a promise's state and result; what a collection's iterator has left, and
/// whether those are entries; or a proxy's target, which is `null` once it is revoked.
fn contents<'s>(cx: &mut Context<'s>, call: Call<'s>) -> Result<'s> {
    let object = call.arg(0);
    let items = match cx.promise_state(object) {
        Some(PromiseState::Pending) => vec![cx.string("pending")?],
        Some(PromiseState::Fulfilled(value)) => vec![cx.string("fulfilled")?, value],
        Some(PromiseState::Rejected(reason)) => vec![cx.string("rejected")?, reason],
        None => match cx.preview_iterator(object)? {
            Some((items, are_entries)) => vec![items, are_entries.into()],
            None => vec![cx.proxy_target(object).unwrap_or(Value::NULL)],
        },
    };
    cx.array(&items)
}
