//! A Node-compatible runtime: JavaScript in `lib/`, over thin bindings. It uses only the engine's public API.
//!
//! Starting has two steps. *Booting* runs `lib/internal/bootstrap.js`, depends on nothing in the process, and so can be
//! done at build time and saved in a snapshot. *Running* then gives it a command line.

#![deny(unsafe_code)]

mod addons;
mod bindings;
mod cache;
mod descriptor;
mod errno;
mod export_names;
mod last_rites;
mod memory;
mod packed;
mod pool;
mod reports;
mod system;
mod terminal_rescue;
mod threads;
mod watchdog;

pub use cache::{Cache, clear_cache};
pub use glowplug_resolve::archive::Archive;
pub use memory::usable_memory;
pub use packed::{Payload, is_started_as_runtime};

use glowplug::{Context, Options, Result, Runtime, Snapshot, SnapshotContents, SnapshotError, StringMark, Value};
use glowplug_web::layer::Layer;
use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};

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
    /// Makes a runtime, where there is no cache.
    pub boot: fn(Options) -> std::result::Result<Node, Failure>,
    pub cache: Option<&'static Cache>,
    pub keeps_wasm_code: bool,
    /// What an image of code continues.
    pub boot_snapshot: Option<Snapshot<'static>>,
    /// Writes a copy of the command that holds the payload, and gives its size.
    pub write_executable: fn(&Path, Payload) -> std::io::Result<u64>,
    /// What the main thread's runtime was made with.
    pub engine: Options,
}

impl Default for Launcher {
    fn default() -> Launcher {
        let parse_options = |_, _| Err("no option is known".into());
        Launcher {
            environment_flags: Vec::new,
            parse_options,
            boot: Node::boot,
            cache: None,
            keeps_wasm_code: false,
            boot_snapshot: None,
            write_executable: |_, _| Err(std::io::ErrorKind::Unsupported.into()),
            engine: Options::default(),
        }
    }
}

impl Launcher {
    /// Makes the runtime of the main thread or of a worker.
    pub fn start(&self, options: Options) -> std::result::Result<Node, Failure> {
        self.cache.map_or_else(|| (self.boot)(options), |cache| cache.boot(options))
    }

    fn attach(self, cx: &mut Context) {
        *cx.state() = self;
        if let Some(cache) = self.cache {
            cache.attach(cx);
        }
        if self.keeps_wasm_code {
            cache::wasm::attach(cx, self.cache);
        }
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

    /// Boots, loads all but the seldom used modules, and writes the heap. The scripts of `rehearsals` are run, in runtimes of their
    /// own, to see which parts of it belong together.
    pub fn write_boot_snapshot(rehearsals: &[&str], out: &mut impl Write) -> std::result::Result<(), Failure> {
        let options = Options { jitless: true, eager_bytecode: true, ..Options::default() };
        let Node(mut core) = Node::boot(options)?;
        core.with(|cx| call_entry_point(cx, "loadForStart", &[]).map(drop))?;
        // A snapshot keeps together what its runtime started from. So what every start uses lies on few pages.
        let Node(mut whole) = Node::from_snapshot(options, Snapshot::from(&core.snapshot()?))?;
        whole.with(|cx| call_entry_point(cx, "loadEverything", &[]).map(drop))?;

        let whole = whole.snapshot()?;
        let Node(mut runtime) = Node::from_snapshot(options, Snapshot::from(&whole))?;
        for script in rehearsals {
            let mut rehearsal = Node::from_snapshot(options, Snapshot::from(&whole))?;
            let invocation = Invocation { arguments: vec![script.to_string()], ..Invocation::default() };
            rehearsal.call_with("runHarmlessly", invocation, |_, _| Ok(()))?;
            runtime.lay_out_for(&rehearsal.0);
        }
        Ok(runtime.write_snapshot(SnapshotContents::Warm, out).map(drop)?)
    }

    /// From the boot snapshot or an application's.
    pub fn from_snapshot(options: Options, snapshot: Snapshot) -> std::result::Result<Node, SnapshotError> {
        Runtime::from_snapshot(of_this_build(options), &LAYER.bindings(), snapshot).map(Node)
    }

    fn build_id() -> u64 {
        glowplug::build_id(of_this_build(Options::default()), &[])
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

    /// For a build: what of this process the snapshot would keep and may not, as a message for the user.
    pub fn find_frozen(&mut self) -> std::result::Result<Option<String>, glowplug::Error> {
        let marks: Vec<StringMark> = self.0.with(|cx| Ok(std::mem::take(cx.state())))?;
        let remains = if marks.is_empty() { Vec::new() } else { self.0.find_remains(&marks) };
        self.0.with(|cx| {
            if !marks.is_empty() {
                cx.release_scripts();
            }
            let remains = cx.to_value(remains.into_iter().map(|found| found as u32).collect::<Vec<_>>())?;
            let message = call_entry_point(cx, "explainFrozen", &[remains])?;
            cx.convert(message)
        })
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
            launcher.attach(cx);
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
