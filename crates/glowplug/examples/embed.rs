//! Gives a script a function written in Rust, and calls one of the script's own: `cargo run --example embed`.

use glowplug::{Options, Runtime, Value};

const PLUGIN: &str = "function total(prices) { return prices.map(withTax).reduce((sum, price) => sum + price) }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut runtime = Runtime::new(Options::default())?;
    let total = runtime.with(|cx| {
        let with_tax = cx.function("withTax", |cx, call| Ok(Value::from(cx.to_number(call.arg(0))? * 1.25)))?;
        cx.set(cx.global(), "withTax", with_tax)?;
        cx.eval("plugin.js", PLUGIN)?;

        let (total, prices) = (cx.get(cx.global(), "total")?, cx.array(&[8.0.into(), 12.0.into()])?);
        let result = cx.call(total, Value::UNDEFINED, &[prices])?;
        cx.to_number(result)
    })?;
    println!("{total}");
    Ok(())
}
