//! Runs each program in `tests/js` under each tier and under collector stress. A program checks itself, with the
//! functions of `prelude.js`: it fails by throwing, by leaving a rejection unhandled, or by not finishing a `test`.

use glowplug::{Options, Runtime, Value, read_source};
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};

const PRELUDE: &str = "prelude.js";
const MODES: [&str; 4] = ["jitless", "max-tier=baseline", "eager-tiers", "gc-stress=61"];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/js")
}

fn run(file: &Path, flag: &str) -> Result<(), Failed> {
    let mut options = Options::default();
    let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
    options.apply_flag(name, value)?;
    let (prelude, source) = (read_source(&folder().join(PRELUDE))?, read_source(file)?);
    Runtime::new(options)?.with(|cx| {
        let gc = cx.function("gc", |cx, _| {
            cx.collect_garbage();
            Ok(Value::UNDEFINED)
        })?;
        cx.define(cx.global(), "gc", gc)?;
        let finish = cx.eval(PRELUDE, &prelude)?;
        cx.eval(&file.to_string_lossy(), &source)?;
        cx.run_jobs()?;
        if let Some(reason) = cx.take_unhandled_rejection() {
            return Err(reason.into());
        }
        cx.call(finish, Value::UNDEFINED, &[]).map(drop)
    })?;
    Ok(())
}

fn main() -> std::io::Result<std::process::ExitCode> {
    let mut trials = Vec::new();
    for entry in std::fs::read_dir(folder())? {
        let (file, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        if file.is_file() && name != PRELUDE {
            for mode in MODES {
                let file = file.clone();
                trials.push(Trial::test(format!("{name}::{mode}"), move || run(&file, mode)));
            }
        }
    }
    trials.sort_by(|left, right| left.name().cmp(right.name()));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
