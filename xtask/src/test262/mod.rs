//! `cargo xtask test262`

mod agents;
mod host;
mod pool;
mod report;
mod suite;

use anyhow::{Result, anyhow, ensure};
use glowplug::Options;
use lexopt::Arg::{Long, Value};
use lexopt::ValueExt;
use pool::Verdict;
use std::io::{BufRead, Write, stdin, stdout};
use std::process::ExitCode;
use std::time::Duration;
use suite::Suite;

/// Answers the parent process until it closes the pipe.
fn serve(suite: &Suite, options: Options) -> Result<()> {
    for path in stdin().lock().lines() {
        let verdict = suite.read(&path?).and_then(|test| match suite.reason_to_leave_out(&test) {
            Some(reason) => Ok(Verdict::LeftOut(reason.into())),
            None => host::run(suite, &test, options).map(|()| Verdict::Passed),
        });
        writeln!(stdout(), "{}", verdict.unwrap_or_else(|error| Verdict::Failed(format!("{error:#}"))))?;
    }
    Ok(())
}

pub fn main(mut arguments: lexopt::Parser) -> Result<ExitCode> {
    let (mut options, mut filters, mut timeout) =
        (Options { catchable_limits: true, ..Options::default() }, Vec::new(), 60);
    let [mut update, mut verbose, mut proposals, mut is_worker] = [false; 4];
    while let Some(argument) = arguments.next()? {
        match argument {
            Long("update") => update = true,
            Long("verbose") => verbose = true,
            Long("proposals") => proposals = true,
            Long("worker") => is_worker = true,
            Long("timeout") => timeout = arguments.value()?.parse()?,
            Long("help") => return Ok(stdout().write_all(crate::USAGE.as_bytes()).map(|()| ExitCode::SUCCESS)?),
            Long(name) => {
                let (name, value) = (name.to_owned(), arguments.optional_value().map(ValueExt::string).transpose()?);
                options.apply_flag(&name, value.as_deref()).map_err(|message| anyhow!(message))?;
            }
            Value(filter) => filters.push(filter.string()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    let suite = Suite::open(proposals)?;
    if is_worker {
        return serve(&suite, options).map(|()| ExitCode::SUCCESS);
    }

    let paths = suite.paths()?;
    let chosen = paths
        .iter()
        .map(String::as_str)
        .filter(|path| filters.is_empty() || filters.iter().any(|filter| path.contains(filter)));
    let to_run: Vec<_> = chosen.collect();
    ensure!(!to_run.is_empty(), "no test matches");
    let verdicts = pool::run_all(&to_run, Duration::from_secs(timeout))?;

    let differences = report::compare(&verdicts, update, verbose)?;
    report::print_rates(&verdicts);
    if differences > 0 {
        println!("{differences} results differ from the known failures");
    }
    Ok(if differences == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
