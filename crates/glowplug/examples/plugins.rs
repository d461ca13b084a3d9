//! A plug-in host: each plug-in has its own runtime, a class of the host's, and limits. `cargo run --example plugins`

use glowplug::{Handle, HostClass, Options, Runtime};
use std::error::Error;
use std::time::{Duration, Instant};

const PLUGINS: [(&str, &str); 4] = [
    ("discount", "(cart) => cart.add('discount', -Math.round(cart.total / 10))"),
    ("broken", "(cart) => cart.items.length"),
    ("stuck", "() => { for (;;); }"),
    ("greedy", "() => { for (const all = []; ; ) all.push(new Array(1000).fill(0)); }"),
];

#[derive(Clone, Debug)]
struct Cart(Vec<(String, i32)>);

impl HostClass for Cart {
    const NAME: &str = "Cart";
}

glowplug::class! {
    static CART: Cart = {
        new => |_cx| Cart(Vec::new()),
        "add" => |_cx, cart, name: String, cents: i32| cart.0.push((name, cents)),
        "get total" => |_cx, cart| cart.0.iter().map(|&(_, cents)| i64::from(cents)).sum::<i64>(),
    };
}

/// The plug-in works on a copy, so that one which fails changes nothing.
fn run(name: &str, source: &str, cart: &Cart) -> Result<Cart, Box<dyn Error>> {
    let mut runtime = Runtime::with_bindings(Options { heap_limit: 16 << 20, ..Options::default() }, &[CART])?;
    runtime.set_deadline(Some(Instant::now() + Duration::from_millis(200)))?;
    let plugin: Handle = runtime.eval(name, source)?;
    Ok(runtime.with(|cx| {
        cx.class::<Cart>(CART)?;
        let copy = cx.to_value(cart.clone())?;
        cx.apply::<()>(&plugin, (copy,))?;
        cx.with_instance(copy, |_, cart: &mut Cart| Ok(cart.clone()))
    })?)
}

fn main() {
    let mut cart = Cart(vec![("tea".into(), 450), ("cups".into(), 1200)]);
    for (name, source) in PLUGINS {
        match run(name, source, &cart) {
            Ok(changed) => cart = changed,
            Err(error) => println!("{name} failed: {error}"),
        }
    }
    println!("{cart:?}");
}
