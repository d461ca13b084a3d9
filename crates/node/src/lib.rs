//! A Node-compatible runtime: JavaScript in `lib/`, over thin bindings. It uses only the engine's public API.
//!
//! Starting has two steps. *Booting* runs `lib/internal/bootstrap.js`, depends on nothing in the process, and so can be
//! done at build time and saved in a snapshot. *Running* then gives it a command line.

#![deny(unsafe_code)]

mod addons;
mod bindings;
mod descriptor;
mod errno;
mod export_names;
mod last_rites;
mod memory;
mod pool;
mod reports;
mod system;
mod terminal_rescue;
mod threads;
mod watchdog;

pub use memory::usable_memory;

use glowplug::{Context, Options, Result, Runtime, Snapshot, SnapshotContents, SnapshotError, Value};
use glowplug_web::layer::Layer;
use std::error::Error;
use std::io::Write;
use std::path::PathBuf;

type Failure = Box<dyn Error>;

static LAYER: Layer = Layer { library: glowplug_web::library!(), tables: bindings::TABLES };

/// The key in the stash of what `bootstrap.js` exports.
const ENTRY_POINTS: &str = "node";

/// A command line, taken apart.
#[derive(Clone, Default)]
pub struct Invocation {
    /// The name that the process was run by.
    pub name: String,
    /// The runtime's own arguments, as they were given.
    pub exec_arguments: Vec<String>,
    /// Each of the runtime's options by its long name, with any value. Those of `NODE_OPTIONS` come first.
    pub options: ParsedOptions,
    /// Any script, then its arguments.
    pub arguments: Vec<String>,
    pub launcher: Launcher,
}

/// Options by their long names, each with any value.
pub type ParsedOptions = Vec<(&'static str, Option<String>)>;

/// What only the command knows how to do. Few programs need any of it, so it is done only when one does.
#[derive(Clone, Copy)]
pub struct Launcher {
    /// Lists the options that `NODE_OPTIONS` may hold.
    pub environment_flags: fn() -> Vec<String>,
    /// Takes apart a worker's `execArgv`, and its `NODE_OPTIONS`.
    pub parse_options: fn(Vec<String>, Option<String>) -> std::result::Result<ParsedOptions, String>,
    /// Makes a worker's runtime.
    pub boot: fn(Options) -> std::result::Result<Node, Failure>,
    /// What the main thread's runtime was made with.
    pub engine: Options,
}

impl Default for Launcher {
    fn default() -> Launcher {
        let parse_options = |_, _| Err("no option is known".into());
        Launcher { environment_flags: Vec::new, parse_options, boot: Node::boot, engine: Options::default() }
    }
}

/// What a program that was run to build a snapshot leaves to be done.
pub struct Build {
    pub output: PathBuf,
    pub contents: SnapshotContents,
    pub module_count: u32,
}

/// A booted runtime.
pub struct Node(pub Runtime);

fn of_this_build(options: Options) -> Options {
    Options { catchable_limits: true, host_build: LAYER.source_hash(), ..options }
}

impl Node {
    /// Boots from source. Modules are loaded as they are needed.
    pub fn boot(options: Options) -> std::result::Result<Node, Failure> {
        let mut runtime = Runtime::with_bindings(of_this_build(options), &LAYER.bindings())?;
        runtime.with(|cx| {
            let exports = LAYER.boot(cx, "internal/bootstrap")?;
            cx.stash(ENTRY_POINTS, exports)
        })?;
        Ok(Node(runtime))
    }

    /// Boots, loads every module, and writes the heap.
    pub fn write_boot_snapshot(out: &mut impl Write) -> std::result::Result<(), Failure> {
        let options = Options { jitless: true, eager_bytecode: true, ..Options::default() };
        let Node(mut core) = Node::boot(options)?;
        core.with(|cx| call_entry_point(cx, "loadForStart", &[]).map(drop))?;
        // A snapshot keeps together what its runtime started from. So what every start uses lies on few pages.
        let Node(mut runtime) = Node::from_snapshot(options, Snapshot::from(&core.snapshot()?))?;
        runtime.with(|cx| call_entry_point(cx, "loadEverything", &[]).map(drop))?;
        Ok(runtime.write_snapshot(SnapshotContents::Warm, out).map(drop)?)
    }

    /// From the boot snapshot or an application's.
    pub fn from_snapshot(options: Options, snapshot: Snapshot) -> std::result::Result<Node, SnapshotError> {
        Runtime::from_snapshot(of_this_build(options), &LAYER.bindings(), snapshot).map(Node)
    }

    pub fn verify_snapshot(snapshot: Snapshot) -> std::result::Result<(), SnapshotError> {
        snapshot.verify(of_this_build(Options::default()), &LAYER.bindings())
    }

    /// Runs the program and the event loop, and ends the process. It returns only if scripts were terminated, or if the
    /// heap is ready to be saved; [`Node::end_build`] must follow that.
    pub fn run(&mut self, invocation: Invocation) -> std::result::Result<Build, glowplug::Error> {
        self.0.use_module_hooks();
        let outcome = self.call_with("run", invocation, |cx, build| {
            let [output, is_warm, module_count] = ["output", "isWarm", "moduleCount"].map(|key| cx.get(build, key));
            let contents = if cx.convert(is_warm?)? { SnapshotContents::Warm } else { SnapshotContents::WithoutCode };
            Ok(Build {
                output: cx.convert::<String>(output?)?.into(),
                contents,
                module_count: cx.convert(module_count?)?,
            })
        });
        if outcome.is_err() {
            let _ = self.0.with(|cx| Ok(reports::finish(cx, 1)));
        }
        outcome
    }

    /// Has the builder's `exit` listeners run, and ends the process with the status. It returns only as `run` does.
    pub fn end_build(&mut self, invocation: Invocation, status: i32) -> std::result::Result<(), glowplug::Error> {
        self.call_with("leaveBuild", invocation, |cx, exit| {
            let status = cx.to_value(status)?;
            cx.call(exit, Value::UNDEFINED, &[status]).map(drop)
        })
    }

    fn call_with<T>(
        &mut self,
        entry_point: &str,
        invocation: Invocation,
        then: impl for<'s> FnOnce(&mut Context<'s>, Value<'s>) -> Result<'s, T>,
    ) -> std::result::Result<T, glowplug::Error> {
        self.0.with(|cx| {
            let Invocation { name, exec_arguments, options, arguments, launcher } = invocation;
            *cx.state() = launcher;
            let invocation = cx.to_value((name, exec_arguments, options, arguments))?;
            let result = call_entry_point(cx, entry_point, &[invocation])?;
            then(cx, result)
        })
    }
}

fn call_entry_point<'s>(cx: &mut Context<'s>, name: &str, arguments: &[Value<'s>]) -> Result<'s> {
    let entry_points = cx.stashed(ENTRY_POINTS)?;
    let function = cx.get(entry_points, name)?;
    cx.call(function, Value::UNDEFINED, arguments)
}
