//! Runs each program in `tests/js` under each tier, under collector stress, and through a snapshot. A program checks
//! itself, with the functions of `prelude.js`: it fails by throwing, by leaving a rejection unhandled, or by not finishing
//! a `test`.

use glowplug::{Context, Options, Runtime, Snapshot, SnapshotContents, Value, read_source};
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};

const PRELUDE: &str = "prelude.js";
const STRESS: &str = "gc-stress=61";
/// The second half of the program's tests runs from a snapshot, under collector stress.
const SNAPSHOT: &str = "snapshot";
const MODES: [&str; 6] = ["jitless", "max-tier=optimizer", "eager-tiers", "eager-tiers,deopt-stress", STRESS, SNAPSHOT];

glowplug::bindings! {
    static GLOBALS = {
        "gc" => |cx| cx.collect_garbage(),
        "wat" => |cx, text: String| cx.array_buffer(&encode_wat(&text))?,
    };
}

/// From WebAssembly's text format to a binary.
fn encode_wat(text: &str) -> Vec<u8> {
    wast::parser::parse::<wast::Wat>(&wast::parser::ParseBuffer::new(text).unwrap()).unwrap().encode().unwrap()
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/js")
}

fn options_for(flags: &str) -> Result<Options, String> {
    let mut options = Options { catchable_limits: true, ..Options::default() };
    // Between them, the modes meet both ways of keeping WebAssembly within its memories.
    options.guard_pages = flags == "eager-tiers";
    for flag in flags.split(',') {
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        options.apply_flag(name, value)?;
    }
    Ok(options)
}

/// Calls one of the functions that the prelude gives, then runs the jobs.
fn control<'s>(cx: &mut Context<'s>, name: &str, argument: Value<'s>) -> glowplug::Result<'s, ()> {
    let controls = cx.stashed(PRELUDE)?;
    let function = cx.get(controls, name)?;
    cx.call(function, Value::UNDEFINED, &[argument])?;
    cx.run_jobs()?;
    cx.take_unhandled_rejection().map_or(Ok(()), |reason| Err(reason.into()))
}

fn run(file: &Path, mode: &str) -> Result<(), Failed> {
    let (prelude, source) = (read_source(&folder().join(PRELUDE))?, read_source(file)?);
    let options = options_for(if mode == SNAPSHOT { "max-tier=optimizer" } else { mode })?;
    let mut runtime = Runtime::with_bindings(options, &[GLOBALS])?;
    runtime.with(|cx| {
        let globals = cx.bind(GLOBALS)?;
        for name in ["gc", "wat"] {
            let function = cx.get(globals, name)?;
            cx.define(cx.global(), name, function)?;
        }
        let controls = cx.eval(PRELUDE, &prelude)?;
        cx.stash(PRELUDE, controls)?;
        if mode == SNAPSHOT {
            let half = cx.to_value(source.matches("\ntest(").count() / 2)?;
            control(cx, "postponeAfter", half)?;
        }
        cx.eval(&file.to_string_lossy(), &source)?;
        cx.run_jobs()
    })?;
    if mode == SNAPSHOT {
        let mut file = tempfile::tempfile()?;
        runtime.write_snapshot(SnapshotContents::Warm, &mut file)?;
        // SAFETY: it has just been written, and nothing else has the file.
        let snapshot = unsafe { Snapshot::from_file(&file, 0) };
        runtime = Runtime::from_snapshot(options_for(STRESS)?, &[GLOBALS], snapshot)?;
    }
    Ok(runtime
        .with(|cx| ["runPostponed", "finish"].into_iter().try_for_each(|step| control(cx, step, Value::UNDEFINED)))?)
}

fn main() -> std::io::Result<std::process::ExitCode> {
    let mut trials = Vec::new();
    for entry in std::fs::read_dir(folder())? {
        let (file, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        if file.is_file() && name != PRELUDE {
            let can_run = |mode: &&str| match name.split(['-', '.']).next() {
                Some("webassembly") => cfg!(feature = "wasm") && *mode != "jitless",
                Some("intl") => cfg!(feature = "intl"),
                _ => true,
            };
            for mode in MODES.into_iter().filter(can_run) {
                let file = file.clone();
                trials.push(Trial::test(format!("{name}::{mode}"), move || run(&file, mode)));
            }
        }
    }
    trials.sort_by(|left, right| left.name().cmp(right.name()));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
