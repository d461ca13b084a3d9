//! The `glowplug` command.

#![deny(unsafe_code)]
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

mod arguments;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod entry;
mod executable;
mod flags;
mod node_flags;
mod snapshot;

use arguments::{Command, Launch};
use glowplug::{Options, Snapshot};
use glowplug_node::{Cache, Launcher, Node};
use std::error::Error;
use std::io::{self, Write};
use std::process::exit;

/// The same as `process.version`.
const NODE_VERSION: &str = "v26.0.0";
/// These three are as in Node.
const USAGE_STATUS: i32 = 9;
const SNAPSHOT_STATUS: i32 = 14;
const FATAL_STATUS: i32 = 134;
/// Scripts get the main thread's stack up to this much, less a margin for the arguments and for the engine itself.
const MAX_STACK_SIZE: u64 = 8 << 20;
const STACK_MARGIN: u64 = 1 << 20;
const MEBIBYTE: f64 = (1 << 20) as f64;

fn main() {
    if executable::payload().is_some() && !executable::is_whole() {
        fail("cannot run this executable: it has been truncated", SNAPSHOT_STATUS);
    }
    match arguments::parse() {
        Ok(Command::Help) => print(flags::help().trim_end()),
        Ok(Command::BashCompletion) => print(&flags::bash_completion()),
        Ok(Command::Version) => print(concat!("glowplug ", env!("CARGO_PKG_VERSION"))),
        Ok(Command::NodeVersion) => print(NODE_VERSION),
        Ok(Command::EngineOptions) => print(&flags::engine_options()),
        Ok(Command::ClearCache) => match glowplug_node::clear_cache() {
            Ok((folder, bytes)) => {
                print(&format!("Removed {:.1} MiB from {}", bytes as f64 / MEBIBYTE, folder.display()))
            }
            Err(error) => fail(format_args!("cannot clear the cache: {error}"), 1),
        },
        Ok(Command::Run(launch)) => run(*launch),
        Err(error) => fail(format_args!("{error} (see glowplug --help)"), USAGE_STATUS),
    }
}

fn run(mut launch: Launch) -> ! {
    if let Ok(limit) = rlimit::Resource::STACK.get_soft() {
        launch.engine.stack_size =
            limit.min(MAX_STACK_SIZE).saturating_sub(STACK_MARGIN).max(limit.min(STACK_MARGIN) / 2) as usize;
    }
    launch.engine.optimize_early = launch.builds_snapshot();
    let boot_snapshot = boot_snapshot().filter(|_| !launch.has("no-boot-snapshot"));
    let has_entry = launch.uses_cache() && executable::payload().is_none();
    let cache = boot_snapshot.filter(|_| has_entry).and_then(|base| Cache::find(launch.entry(), base));
    let launcher = Launcher {
        boot: if boot_snapshot.is_some() { boot } else { Node::boot },
        cache: cache.map(|cache| &*Box::leak(Box::new(cache))),
        keeps_wasm_code: launch.uses_cache(),
        boot_snapshot,
        write_executable: executable::write,
        engine: launch.engine,
        ..launch.invocation.launcher
    };
    launch.invocation.launcher = launcher;
    let mut node = match snapshot::restore(&launch) {
        Some(restored) => restored.unwrap_or_else(|line| fail(line, SNAPSHOT_STATUS)),
        None => launcher.start(launch.engine).unwrap_or_else(|error| fail(format_args!("cannot start: {error}"), 1)),
    };
    if launch.has("print-bytecode") {
        node.0.on_bytecode(|name, listing| print(&format!("function {name}\n{listing}")));
    }
    let build = node.run(launch.invocation.clone()).unwrap_or_else(|error| fail(error, FATAL_STATUS));
    let written = match node.find_frozen().unwrap_or_else(|error| fail(error, FATAL_STATUS)) {
        Some(reason) => Err(format!("cannot build the snapshot: {reason}")),
        None => snapshot::write(&mut node, &build, launch.has("executable")),
    };
    let (Ok(line) | Err(line)) = &written;
    tell(line);
    let status = i32::from(written.is_err());
    node.end_build(launch.invocation, status).unwrap_or_else(|error| fail(error, FATAL_STATUS));
    exit(status)
}

fn boot_snapshot() -> Option<Snapshot<'static>> {
    #[cfg(feature = "boot-snapshot")]
    return Some(glowplug_boot::snapshot());
    #[cfg(not(feature = "boot-snapshot"))]
    None
}

/// In a tool's executable, each thread starts with the code that was compiled in training.
fn boot(engine: Options) -> Result<Node, Box<dyn Error>> {
    let base = boot_snapshot().ok_or("there is no boot snapshot")?;
    let trained = executable::payload().filter(|payload| !payload.archive.is_empty() && !payload.image.is_empty());
    Ok(Node::from_snapshot(engine, trained.map_or(base, |payload| base.with_overlay(snapshot::in_payload(payload))))?)
}

/// If the reader has gone, there is nobody to tell.
fn print(line: &str) {
    let _ = writeln!(io::stdout(), "{line}");
}

fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "glowplug: {line}");
}

/// Ends the process with a line that says why.
fn fail(reason: impl std::fmt::Display, status: i32) -> ! {
    tell(reason);
    exit(status)
}
