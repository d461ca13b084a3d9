//! Runs a benchmark in `bench/`, with the libraries that it needs.

use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::{Command, ExitCode};

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(status.success(), "{} failed", command.get_program().display());
    Ok(())
}

pub fn main(mut arguments: lexopt::Parser) -> Result<ExitCode> {
    ensure!(arguments.value().is_ok_and(|name| name == "embed"), "usage: cargo xtask bench embed [PART...]");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../bench");
    run(Command::new("npm").args(["ci", "--no-audit", "--no-fund", "--silent"]).current_dir(&folder))?;
    let cargo = ["run", "--release", "--locked", "--"];
    run(Command::new(env!("CARGO")).args(cargo).args(arguments.raw_args()?).current_dir(folder.join("embed")))?;
    Ok(ExitCode::SUCCESS)
}
