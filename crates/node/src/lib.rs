//! A Node-compatible runtime: JavaScript in `lib/`, over thin bindings. It uses only the engine's public API.
//!
//! Starting has two steps. *Booting* runs `lib/internal/bootstrap.js`, depends on nothing in the process, and so can be
//! done at build time and saved in a snapshot. *Running* then gives it a command line.

#![deny(unsafe_code)]

mod bindings;
mod descriptor;
mod errno;
mod library;
mod terminal_rescue;

use glowplug::{AlignedSnapshot, Context, Options, Result, Runtime, Value};
use std::error::Error;
use std::io::Write;

type Failure = Box<dyn Error>;

/// The key in the stash of what `bootstrap.js` exports.
const ENTRY_POINTS: &str = "node";

/// A command line, taken apart.
#[derive(Default)]
pub struct Invocation {
    /// The name that the process was run by.
    pub name: String,
    /// The runtime's own arguments, as they were given.
    pub exec_arguments: Vec<String>,
    /// Each of the runtime's options by its long name, with any value. Those of `NODE_OPTIONS` come first.
    pub options: Vec<(&'static str, Option<String>)>,
    /// Any script, then its arguments.
    pub arguments: Vec<String>,
}

/// A booted runtime.
pub struct Node(pub Runtime);

impl Node {
    /// Boots from source. Modules are loaded as they are needed.
    pub fn boot(options: Options) -> std::result::Result<Node, Failure> {
        let mut runtime = Runtime::with_bindings(options, &bindings::tables())?;
        runtime.with(|cx| {
            let (bootstrap, module) = (library::compile(cx, "internal/bootstrap")?, cx.object()?);
            let bindings = bindings::by_name(cx)?;
            cx.call(bootstrap, Value::UNDEFINED, &[module, Value::UNDEFINED, Value::UNDEFINED, bindings])?;
            let exports = cx.get(module, "exports")?;
            cx.stash(ENTRY_POINTS, exports)
        })?;
        Ok(Node(runtime))
    }

    /// Boots, loads every module, and writes the heap.
    pub fn write_boot_snapshot(out: &mut impl Write) -> std::result::Result<(), Failure> {
        let Node(mut runtime) = Node::boot(Options { jitless: true, eager_bytecode: true, ..Options::default() })?;
        runtime.with(|cx| call_entry_point(cx, "loadEverything", &[]).map(drop))?;
        Ok(runtime.write_snapshot(out)?)
    }

    pub fn from_boot_snapshot(
        options: Options,
        snapshot: &AlignedSnapshot<[u8]>,
    ) -> std::result::Result<Node, Failure> {
        Ok(Node(Runtime::from_snapshot(options, &bindings::tables(), snapshot)?))
    }

    /// Runs the program and the event loop, and ends the process. It returns only if scripts were terminated.
    pub fn run(&mut self, invocation: Invocation) -> glowplug::Error {
        self.0.use_module_hooks();
        let outcome = self.0.with(|cx| {
            let Invocation { name, exec_arguments, options, arguments } = invocation;
            let invocation = cx.to_value((name, exec_arguments, options, arguments))?;
            call_entry_point(cx, "run", &[invocation]).map(drop)
        });
        outcome
            .err()
            .unwrap_or(glowplug::Error { message: "the event loop did not end the process".into(), location: None })
    }
}

fn call_entry_point<'s>(cx: &mut Context<'s>, name: &str, arguments: &[Value<'s>]) -> Result<'s> {
    let entry_points = cx.stashed(ENTRY_POINTS)?;
    let function = cx.get(entry_points, name)?;
    cx.call(function, Value::UNDEFINED, arguments)
}
