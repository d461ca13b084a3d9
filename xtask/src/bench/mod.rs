//! `cargo xtask bench`

mod addon;
mod chart;
mod engines;
mod functions;
mod ideas;
mod intl;
mod jetstream;
mod peers;
mod programs;
mod servers;
mod table;
mod tests;
mod tls;
mod tools;
mod web;
mod workers;

use crate::{release_binary, repository, run};
use anyhow::{Result, bail};
use engines::Engine;
use lexopt::Arg::{Long, Value};
use lexopt::ValueExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use tempfile::TempDir;

type Part = fn(&Bench) -> Result<()>;

const PARTS: [(&str, Part); 15] = [
    ("start", peers::start),
    ("tools", tools::all),
    ("libraries", peers::libraries),
    ("snapshots", peers::snapshots),
    ("octane", peers::octane),
    ("jetstream", jetstream::all),
    ("servers", servers::all),
    ("workers", workers::all),
    ("addon", addon::calls),
    ("tls", tls::all),
    ("tests", tests::all),
    ("web", web::all),
    ("intl", intl::all),
    ("functions", functions::all),
    ("ideas", ideas::all),
];

/// The parts that a release build is trained on. The others repeat these, or need more than the repository.
const TRAINING: [&str; 10] =
    ["start", "tools", "libraries", "octane", "servers", "workers", "tls", "web", "intl", "functions"];

struct Bench {
    glowplug: Engine,
    /// Those that are installed.
    peers: Vec<Engine>,
    runs: usize,
    only: Vec<String>,
    /// Parts of the names of the functions to time.
    cases: Vec<String>,
    chart: Option<PathBuf>,
    scratch: TempDir,
}

impl Bench {
    fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == name)
    }

    fn engines(&self) -> impl Iterator<Item = &Engine> {
        [&self.glowplug].into_iter().chain(&self.peers)
    }

    /// The engines that have the `node:` modules.
    fn runtimes(&self) -> impl Iterator<Item = &Engine> {
        self.engines().filter(|engine| engine.name != "QuickJS")
    }
}

fn folder() -> PathBuf {
    repository().join("bench")
}

fn install_libraries() -> Result<()> {
    run(Command::new("npm")
        .args(["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"])
        .current_dir(folder()))
}

fn embed(mut arguments: lexopt::Parser) -> Result<ExitCode> {
    install_libraries()?;
    let cargo = ["run", "--release", "--locked", "--"];
    run(Command::new(env!("CARGO")).args(cargo).args(arguments.raw_args()?).current_dir(folder().join("embed")))?;
    Ok(ExitCode::SUCCESS)
}

/// Gives an instrumented binary its work. It adds its counts to a file in the folder `counts`.
pub fn train(binary: PathBuf, counts: &Path) -> Result<()> {
    install_libraries()?;
    let glowplug = Engine::new("Glowplug", binary).with_variable("LLVM_PROFILE_FILE", counts.join("%m.profraw"));
    let (peers, only, cases) = Default::default();
    let bench = Bench { glowplug, peers, runs: 1, only, cases, chart: None, scratch: TempDir::new()? };
    PARTS.iter().filter(|(name, _)| TRAINING.contains(name)).try_for_each(|(_, part)| part(&bench))
}

pub fn main(mut arguments: lexopt::Parser) -> Result<ExitCode> {
    let (mut parts, mut runs, mut only, mut cases, mut chart) = (Vec::new(), 5, Vec::new(), Vec::new(), None);
    while let Some(argument) = arguments.next()? {
        match argument {
            Long("runs") => runs = arguments.value()?.parse::<std::num::NonZeroUsize>()?.get(),
            Long("only") => only.push(arguments.value()?.string()?),
            Long("case") => cases.push(arguments.value()?.string()?),
            Long("chart") => chart = Some(arguments.value()?.into()),
            Value(name) if name == "embed" && parts.is_empty() => return embed(arguments),
            Value(name) => match PARTS.iter().find(|(known, _)| name == *known) {
                Some(&(_, part)) => parts.push(part),
                None => bail!("there is no part named {} (see cargo xtask)", name.display()),
            },
            _ => return Err(argument.unexpected().into()),
        }
    }
    if parts.is_empty() {
        parts.extend(PARTS.map(|(_, part)| part));
    }
    install_libraries()?;
    let known = [programs::library_names()?, programs::OCTANE.map(String::from).into()].concat();
    if let Some(name) = only.iter().find(|name| !known.contains(name)) {
        bail!("there is no program named {name}; there are {}", known.join(", "));
    }
    let glowplug = Engine::new("Glowplug", release_binary()?);
    let bench =
        Bench { glowplug, peers: engines::installed_peers(), runs, only, cases, chart, scratch: TempDir::new()? };
    parts.into_iter().try_for_each(|part| part(&bench))?;
    Ok(ExitCode::SUCCESS)
}
