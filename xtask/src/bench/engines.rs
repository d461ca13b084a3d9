//! Running the engines, and timing them in turns.

use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use tempfile::TempDir;

/// A command line, with the name of its column.
#[derive(Clone)]
pub struct Engine {
    pub name: &'static str,
    words: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
    folder: Option<PathBuf>,
}

pub struct Run {
    pub stdout: String,
    pub stderr: String,
    pub milliseconds: f64,
}

impl Engine {
    pub fn new(name: &'static str, program: impl Into<OsString>) -> Engine {
        Engine { name, words: vec![program.into()], variables: Vec::new(), folder: None }
    }

    pub fn with(&self, word: impl AsRef<OsStr>) -> Engine {
        Engine { words: [&self.words[..], &[word.as_ref().into()]].concat(), ..self.clone() }
    }

    pub fn with_variable(mut self, name: &'static str, value: impl Into<OsString>) -> Engine {
        self.variables.push((name, value.into()));
        self
    }

    pub fn in_folder(self, folder: &Path) -> Engine {
        Engine { folder: Some(folder.into()), ..self }
    }

    pub fn named(&self, name: &'static str) -> Engine {
        Engine { name, ..self.clone() }
    }

    /// Each run has an empty home, so that none gains from an earlier one's cache. That is also its folder, unless it has another.
    pub fn run(&self) -> Result<Run> {
        let (home, mut command) = (TempDir::new()?, Command::new(&self.words[0]));
        command.args(&self.words[1..]).stdin(Stdio::null()).env_remove("NODE_OPTIONS");
        command.current_dir(self.folder.as_deref().unwrap_or(home.path()));
        command.envs(["HOME", "XDG_CACHE_HOME", "TMPDIR"].map(|name| (name, home.path()))).env("DO_NOT_TRACK", "1");
        command.envs(self.variables.iter().cloned());
        let started = Instant::now();
        let output = command.output().with_context(|| format!("cannot run {}", self.words[0].display()))?;
        let milliseconds = started.elapsed().as_secs_f64() * 1e3;
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        ensure!(output.status.success(), "{:?} failed: {stderr:.500}", self.words);
        Ok(Run { stdout, stderr, milliseconds })
    }

    /// By GNU time, if that is installed. A direct child would start with this process's own peak.
    pub fn peak_mebibytes(&self) -> Option<f64> {
        let timed = self.words.iter().fold(Engine::new(self.name, "time").with("-f%M"), |timed, word| timed.with(word));
        Some(timed.run().ok()?.stderr.lines().last()?.parse::<f64>().ok()? / 1024.0)
    }
}

/// A program that serves until its input ends, which is at the latest when this is dropped.
pub struct Server(Child);

impl Server {
    /// Also gives the first line that it prints.
    pub fn start(Engine { words, variables, .. }: &Engine) -> Result<(Server, String)> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).envs(variables.iter().cloned());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = child.stdout.take().context("the server has no output")?;
        Ok((Server(child), BufReader::new(output).lines().next().context("the server did not start")??))
    }

    pub fn stop(mut self) -> Result<()> {
        Ok(self.0.wait().map(drop)?)
    }
}

/// Prints what it finds.
pub fn installed_peers() -> Vec<Engine> {
    let is_installed = |peer: &Engine| {
        let version = peer.with("--version").run().or_else(|_| peer.with("-e").with("0").run());
        let state = version.as_ref().map_or("is not installed".into(), |run| format!("is installed {}", run.stdout));
        println!("{} {}", peer.name, state.trim());
        version.is_ok()
    };
    let all = [Engine::new("Node", "node"), Engine::new("Bun", "bun"), Engine::new("QuickJS", "qjs")];
    all.into_iter().filter(is_installed).collect()
}

/// For each engine, the medians of what `read` makes of its runs. They take turns, so that drift hits all alike.
pub fn medians(
    engines: &[Engine],
    runs: usize,
    mut read: impl FnMut(Run) -> Result<Vec<f64>>,
) -> Result<Vec<Vec<f64>>> {
    let mut rounds = vec![Vec::new(); engines.len()];
    for _ in 0..runs {
        for (engine, rounds) in engines.iter().zip(&mut rounds) {
            rounds.push(read(engine.run()?).context(engine.name)?);
        }
    }
    let median = |rounds: &[Vec<f64>], index: usize| {
        let mut figures = Vec::from_iter(rounds.iter().map(|round| round[index]));
        *figures.select_nth_unstable_by(runs / 2, f64::total_cmp).1
    };
    Ok(rounds.iter().map(|rounds| (0..rounds[0].len()).map(|index| median(rounds, index)).collect()).collect())
}

/// The median milliseconds of each whole process, after a round that is not counted. All must print the same.
pub fn race(engines: &[Engine], runs: usize) -> Result<Vec<f64>> {
    let mut expected = None;
    let mut read = |run: Run| {
        let expected = expected.get_or_insert_with(|| run.stdout.clone());
        ensure!(run.stdout == *expected, "it printed {:?}, not {expected:?}", run.stdout);
        Ok(vec![run.milliseconds])
    };
    medians(engines, 1, &mut read)?;
    Ok(medians(engines, runs, read)?.concat())
}

/// For a program that prints numbers.
pub fn printed_numbers(run: Run) -> Result<Vec<f64>> {
    Ok(run.stdout.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
}
