//! `cargo xtask test-aarch64`

use crate::{repository, run};
use anyhow::Result;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

const TARGET: &str = "aarch64-unknown-linux-gnu";
const RUNNER: &str = "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER";
/// It does for tests that start no process, and needs no namespace.
const PLAIN_RUNNER: &str = "qemu-aarch64 -L /usr/aarch64-linux-gnu";
/// Named for every part, so that their dependencies are built once. `Intl` makes no machine code, and is slow to build.
const QUICK_PACKAGES: &str = "-p glowplug-asm -p glowplug-regexp -p glowplug --no-default-features \
    --features glowplug/wasm,glowplug/packages,glowplug/serde";
/// The encoder and patterns; two programs in every mode; and most programs compiled at once.
const QUICK: [&str; 4] = [
    "--test execution --test matching",
    "--test programs tiers-allocation",
    "--test programs webassembly",
    "--test programs eager-tiers -- --skip stress --skip tiers-operators",
];

fn cargo(subcommand: &str) -> Result<Command> {
    let mut command = Command::new("cargo");
    if let Some(toolchain) = env::var_os("AARCH64_TOOLCHAIN").map(PathBuf::from) {
        let others = env::var_os("PATH").unwrap_or_default();
        command.env("PATH", env::join_paths([toolchain.join("bin")].into_iter().chain(env::split_paths(&others)))?);
    }
    // A folder of its own, since another toolchain would keep replacing the build scripts.
    command
        .args([subcommand, "--locked", "--target", TARGET, "--target-dir", "target/cross"])
        .current_dir(repository());
    command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    command.env(RUNNER, repository().join("xtask/aarch64-runner.sh"));
    Ok(command)
}

pub fn main(mut arguments: lexopt::Parser) -> Result<ExitCode> {
    let arguments: Vec<OsString> = arguments.raw_args()?.collect();
    match arguments.first().and_then(|first| first.to_str()) {
        Some("--quick") => {
            for part in QUICK {
                run(cargo("test")?.env(RUNNER, PLAIN_RUNNER).args(QUICK_PACKAGES.split(' ')).args(part.split(' ')))?;
            }
        }
        Some("test262") => run(cargo("run")?.args(["--release", "-p", "xtask", "--"]).args(arguments))?,
        Some("wasm-spec") => run(cargo("run")?.args(["-p", "xtask", "--"]).args(arguments))?,
        _ => run(cargo("test")?.args(arguments))?,
    }
    Ok(ExitCode::SUCCESS)
}
