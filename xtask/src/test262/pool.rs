//! Worker processes, so that a crash or a hang is the failure of one test.
//!
//! A worker is this program again, with the same options and `--worker`. It reads a path per line and answers with a
//! line.

use anyhow::{Context, Result};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;
use std::{env, fmt, thread};

pub enum Verdict {
    Passed,
    LeftOut(String),
    Failed(String),
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Verdict::Passed => write!(out, "passed"),
            Verdict::LeftOut(reason) => write!(out, "left-out {reason}"),
            Verdict::Failed(message) => write!(out, "failed {:.300}", message.replace(char::is_control, " ")),
        }
    }
}

impl Verdict {
    fn parse(line: &str) -> Verdict {
        match line.split_once(' ') {
            None if line == "passed" => Verdict::Passed,
            Some(("left-out", reason)) => Verdict::LeftOut(reason.into()),
            Some(("failed", message)) => Verdict::Failed(message.into()),
            _ => Verdict::Failed(format!("the worker answered {line:?}")),
        }
    }
}

struct Worker {
    process: Child,
    requests: ChildStdin,
    answers: Receiver<String>,
}

impl Worker {
    fn start() -> Result<Worker> {
        // Cargo may replace the executable during a run; on Linux this path still reaches the running one.
        let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? };
        let mut command = Command::new(program);
        command.args(["test262", "--worker"]).args(env::args_os().skip(2));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("starting a worker")?;
        let (requests, output) = process.stdin.take().zip(process.stdout.take()).context("a worker has no pipes")?;
        let (sender, answers) = channel();
        thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Worker { process, requests, answers })
    }

    /// An error means that the worker is of no more use.
    fn run(&mut self, path: &str, timeout: Duration) -> Result<Verdict> {
        self.requests.write_all(format!("{path}\n").as_bytes())?;
        match self.answers.recv_timeout(timeout) {
            Ok(line) => Ok(Verdict::parse(&line)),
            Err(RecvTimeoutError::Timeout) => anyhow::bail!("timed out"),
            Err(RecvTimeoutError::Disconnected) => anyhow::bail!("crashed: {}", self.process.wait()?),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Each path with its verdict, in the order of the paths.
pub fn run_all<'a>(paths: &[&'a str], timeout: Duration) -> Result<Vec<(&'a str, Verdict)>> {
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<_>> {
        let (mut worker, mut verdicts) = (Worker::start()?, Vec::new());
        while let Some(&path) = paths.get(next.fetch_add(1, Ordering::Relaxed)) {
            let verdict = worker.run(path, timeout);
            if verdict.is_err() {
                worker = Worker::start()?;
            }
            verdicts.push((path, verdict.unwrap_or_else(|error| Verdict::Failed(error.to_string()))));
        }
        Ok(verdicts)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..thread::available_parallelism()?.get()).map(|_| scope.spawn(work)).collect();
        let mut verdicts = Vec::new();
        for thread in threads {
            verdicts.extend(thread.join().ok().context("a thread of the runner panicked")??);
        }
        verdicts.sort_by_key(|&(path, _)| path);
        Ok(verdicts)
    })
}
