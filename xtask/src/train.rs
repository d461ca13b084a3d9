//! `cargo xtask train`
//!
//! Counts which of the Rust code runs in the benchmarks, so that a release build can lay out and inline it to suit. `.cargo/rustc`
//! gives the profile to the compiler.

use crate::{bench, build_release, output_of, repository, run};
use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

/// The one of rustup's `llvm-tools` component, which is sure to suit the compiler, or else any in `PATH`.
fn merging_tool() -> Result<PathBuf> {
    let own = PathBuf::from(output_of("rustc", &["--print", "target-libdir"])?).with_file_name("bin/llvm-profdata");
    Ok(if own.exists() { own } else { "llvm-profdata".into() })
}

fn profile_path() -> Result<PathBuf> {
    let (version, host) = (output_of("rustc", &["--version"])?, output_of("rustc", &["--print", "host-tuple"])?);
    let release = version.split(' ').nth(1).context("rustc printed no version")?;
    Ok(repository().join(format!(".cargo/rustc-{release}-{host}.profdata")))
}

pub fn main() -> Result<ExitCode> {
    let (mut merge, counts) = (Command::new(merging_tool()?), tempfile::tempdir()?);
    bench::train(build_release("target/instrumented", &[("GLOWPLUG_INSTRUMENT", "1")])?, counts.path())?;
    // A function that never ran is left out, so that it is compiled as if there were no profile, and not as cold.
    merge.args(["merge", "--sparse", "--output"]).arg(profile_path()?);
    for file in fs::read_dir(counts.path())? {
        merge.arg(file?.path());
    }
    run(&mut merge).context("llvm-profdata must be of the LLVM that `rustc -vV` names")?;
    Ok(ExitCode::SUCCESS)
}
