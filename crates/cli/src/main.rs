//! The `glowplug` command.

#![forbid(unsafe_code)]

mod arguments;
mod console;
mod output;
mod report;

use arguments::{Command, Program};
use glowplug::{Context, Options, PromiseState, Result, Runtime, Value};
use output::{Stream, fail};
use std::path::Path;
use std::process::exit;

const USAGE_STATUS: i32 = 2;
/// As in Node.
const UNSETTLED_STATUS: i32 = 13;
/// Scripts get half of the main thread's stack, up to this much.
const MAX_STACK_SIZE: u64 = 4 << 20;

fn main() {
    match arguments::parse(lexopt::Parser::from_env()) {
        Ok(Command::Help) => Stream::Out.print(arguments::HELP.trim_end().into()),
        Ok(Command::Version) => Stream::Out.print(format!("glowplug {}", env!("CARGO_PKG_VERSION"))),
        Ok(Command::Run { program, options, print_bytecode }) => run(&program, options, print_bytecode),
        Err(error) => fail(format_args!("{error} (see glowplug --help)"), USAGE_STATUS),
    }
}

fn run(program: &Program, mut options: Options, print_bytecode: bool) -> ! {
    if let Ok(limit) = rlimit::Resource::STACK.get_soft() {
        options.stack_size = (limit / 2).min(MAX_STACK_SIZE) as usize;
    }
    let mut runtime = Runtime::new(options).unwrap_or_else(|error| fail(format_args!("cannot start: {error}"), 1));
    runtime.allow_file_imports();
    if print_bytecode {
        runtime.on_bytecode(|name, listing| Stream::Out.print(format!("function {name}\n{listing}")));
    }
    let outcome = runtime.with(|cx| Ok(execute(cx, program).map_err(|exception| report::describe(cx, exception))));
    let failure = outcome.unwrap_or_else(|error| Err(error.to_string())).map_err(|report| Stream::Error.print(report));
    // Exiting here leaves the heap to the system, which is quicker than dropping it.
    exit(failure.is_err().into())
}

fn execute<'s>(cx: &mut Context<'s>, program: &Program) -> Result<'s, ()> {
    console::install(cx)?;
    match program {
        Program::Code { source, print } => {
            let value = cx.eval("[eval]", source)?;
            settle(cx)?;
            if *print {
                Stream::Out.print(console::format(cx, &[value])?);
            }
            Ok(())
        }
        Program::File(file) => {
            let found = file.canonicalize().or_else(|_| std::path::absolute(file));
            let read = found.and_then(|path| Ok((glowplug::read_source(&path)?, path)));
            let (source, path) =
                read.unwrap_or_else(|error| fail(format_args!("cannot read {}: {error}", file.display()), 1));
            if path.extension().is_some_and(|extension| extension == "mjs") {
                run_module(cx, &path, &source)
            } else {
                run_commonjs(cx, &path, source)
            }
        }
    }
}

/// Runs the jobs, and fails if that leaves a rejection unhandled.
fn settle<'s>(cx: &mut Context<'s>) -> Result<'s, ()> {
    cx.run_jobs()?;
    cx.take_unhandled_rejection().map_or(Ok(()), |reason| Err(reason.into()))
}

fn run_commonjs<'s>(cx: &mut Context<'s>, path: &Path, source: String) -> Result<'s, ()> {
    let (name, folder) = (path.to_string_lossy(), path.parent().unwrap_or(path).to_string_lossy());
    let body = cx.compile_function(&name, &["exports", "module", "__filename", "__dirname"], &source)?;
    drop(source);
    let (exports, module) = (cx.object()?, cx.object()?);
    cx.set(module, "exports", exports)?;
    let arguments: [Value; 4] = [exports, module, cx.string(&name)?, cx.string(&folder)?];
    cx.call(body, exports, &arguments)?;
    settle(cx)
}

fn run_module<'s>(cx: &mut Context<'s>, path: &Path, source: &str) -> Result<'s, ()> {
    let module = cx.compile_module(&path.to_string_lossy(), source)?;
    let promise = cx.run_module(module)?;
    // An error that ends the module at once ends the process before any job runs.
    if !matches!(cx.promise_state(promise), Some(PromiseState::Rejected(_))) {
        settle(cx)?;
    }
    match cx.promise_state(promise) {
        Some(PromiseState::Rejected(reason)) => Err(reason.into()),
        Some(PromiseState::Pending) => {
            fail(format_args!("{} awaits a promise that can never settle", path.display()), UNSETTLED_STATUS)
        }
        _ => Ok(()),
    }
}
