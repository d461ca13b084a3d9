//! The same work in each engine, each by its quickest way.

use anyhow::{Result, anyhow};

const REQUEST: &str = "_.chunk([1, 2, 3, 4, 5], 2).length";
const RELAY: &str = "(count) => {
    const next = (n) => n + 1;
    let total = 0;
    for (let turn = 0; turn < count; turn++) total = relay(next, total);
    return total;
}";

pub trait Engine {
    fn name(&self) -> &'static str;
    /// Runs `REQUEST` in a runtime of its own.
    fn serve_once(&mut self) -> Result<f64>;
    /// Runs `RELAY`, whose host function calls its first argument with its second.
    fn relay(&mut self, count: u32) -> Result<f64>;
}

pub struct Glowplug {
    snapshot: glowplug::OwnedSnapshot,
    runtime: glowplug::Runtime,
    relay: glowplug::Handle,
}

impl Glowplug {
    pub fn new(lodash: &str) -> Result<Glowplug> {
        let mut runtime = glowplug::Runtime::new(Default::default())?;
        runtime.eval::<()>("lodash.js", lodash)?;
        let snapshot = runtime.snapshot()?;
        runtime.with(|cx| {
            let relay = cx.function("relay", |cx, call| {
                let number: f64 = cx.convert(call.arg(1))?;
                cx.apply::<f64>(call.arg(0), (number,)).map(Into::into)
            })?;
            cx.set(cx.global(), "relay", relay)
        })?;
        Ok(Glowplug { snapshot, relay: runtime.eval("relay.js", RELAY)?, runtime })
    }

    /// A fresh runtime that has run `REQUEST`, and the result.
    pub fn serve(&self) -> Result<(glowplug::Runtime, f64)> {
        let mut runtime = glowplug::Runtime::from_snapshot(Default::default(), &[], &self.snapshot)?;
        let result = runtime.eval("request.js", REQUEST)?;
        Ok((runtime, result))
    }
}

impl Engine for Glowplug {
    fn name(&self) -> &'static str {
        "Glowplug"
    }

    fn serve_once(&mut self) -> Result<f64> {
        Ok(self.serve()?.1)
    }

    fn relay(&mut self, count: u32) -> Result<f64> {
        Ok(self.runtime.with(|cx| cx.apply(&self.relay, (count,)))?)
    }
}

pub struct QuickJs {
    bytecode: Vec<u8>,
    context: rquickjs::Context,
}

impl QuickJs {
    pub fn new(lodash: &str) -> Result<QuickJs> {
        let context = rquickjs::Context::full(&rquickjs::Runtime::new()?)?;
        let bytecode = context.with(|cx| {
            let relay = |callback: rquickjs::Function, number: f64| callback.call::<_, f64>((number,));
            cx.globals().set("relay", rquickjs::Function::new(cx.clone(), relay)?)?;
            cx.eval::<(), _>(format!("globalThis.run = {RELAY}"))?;
            let options = rquickjs::WriteOptions { strip_source: true, ..Default::default() };
            rquickjs::Module::declare(cx, "lodash.js", lodash)?.write(options)
        })?;
        Ok(QuickJs { bytecode, context })
    }
}

impl Engine for QuickJs {
    fn name(&self) -> &'static str {
        "rquickjs"
    }

    fn serve_once(&mut self) -> Result<f64> {
        Ok(rquickjs::Context::full(&rquickjs::Runtime::new()?)?.with(|cx| {
            // SAFETY: this build of QuickJS wrote the bytecode.
            unsafe { rquickjs::Module::load(cx.clone(), &self.bytecode) }?.eval()?;
            cx.eval(REQUEST)
        })?)
    }

    fn relay(&mut self, count: u32) -> Result<f64> {
        Ok(self.context.with(|cx| cx.globals().get::<_, rquickjs::Function>("run")?.call((count,)))?)
    }
}

/// It has no saved form, so it starts from source.
pub struct Boa {
    lodash: String,
    context: boa_engine::Context,
}

fn boa_eval(context: &mut boa_engine::Context, source: &str) -> Result<f64> {
    let value = context.eval(boa_engine::Source::from_bytes(source)).map_err(|error| anyhow!("{error}"))?;
    Ok(value.as_number().unwrap_or(f64::NAN))
}

impl Boa {
    pub fn new(lodash: String) -> Result<Boa> {
        let relay = boa_engine::NativeFunction::from_fn_ptr(|this, arguments, context| {
            let callback = arguments.first().and_then(boa_engine::JsValue::as_callable);
            callback.ok_or_else(boa_engine::JsNativeError::typ)?.call(this, &arguments[1..], context)
        });
        let mut context = boa_engine::Context::default();
        context.register_global_callable("relay".into(), 2, relay).map_err(|error| anyhow!("{error}"))?;
        boa_eval(&mut context, &format!("globalThis.run = {RELAY}"))?;
        Ok(Boa { lodash, context })
    }
}

impl Engine for Boa {
    fn name(&self) -> &'static str {
        "Boa"
    }

    fn serve_once(&mut self) -> Result<f64> {
        let mut context = boa_engine::Context::default();
        boa_eval(&mut context, &self.lodash)?;
        boa_eval(&mut context, REQUEST)
    }

    fn relay(&mut self, count: u32) -> Result<f64> {
        boa_eval(&mut self.context, &format!("run({count})"))
    }
}
