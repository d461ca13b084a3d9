//! Finding the web platform tests, and running a file of them.

use anyhow::{Context, Result, ensure};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

const HOST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/wpt/host.js");
const IN_HOME: &str = ".cache/node-test/test/fixtures/wpt";
/// The other tests are pages, or need a worker's global scope.
const ENDINGS: [&str; 2] = [".any.js", ".window.js"];
/// As in `host.js`.
const WHOLE_FILE: &str = "(the file)";
const TIMEOUT: Duration = Duration::from_secs(300);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// A test's name, and why it failed.
type Outcome = (String, Option<String>);

pub struct Suite {
    root: PathBuf,
    engine: PathBuf,
}

impl Suite {
    pub fn open(engine: PathBuf) -> Result<Suite> {
        let root = env::var_os("WPT_DIR").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(IN_HOME)));
        let root = root.context("there is no home folder, so set WPT_DIR")?;
        ensure!(
            root.join("resources/testharness.js").is_file(),
            "{} has no tests (see docs/testing.md)",
            root.display()
        );
        Ok(Suite { root, engine })
    }

    /// Paths from the root. `folder` may also be one file.
    pub fn files_in(&self, folder: &str) -> Result<Vec<String>> {
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(self.root.join(folder)).sort_by_file_name() {
            let path = entry?.path().strip_prefix(&self.root)?.to_string_lossy().into_owned();
            files.extend(ENDINGS.iter().any(|ending| path.ends_with(ending)).then_some(path));
        }
        Ok(files)
    }

    /// A file's variants only share its tests out, so it is run once with all of them.
    pub fn run(&self, file: &str) -> Result<Vec<Outcome>> {
        let mut output = tempfile::tempfile()?;
        let mut child = Command::new(&self.engine)
            .args([Path::new("--expose-gc"), Path::new(HOST), &self.root, Path::new(file)])
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(Stdio::null())
            .spawn()
            .with_context(|| format!("cannot run {}", self.engine.display()))?;
        let start = Instant::now();
        while child.try_wait()?.is_none() && start.elapsed() < TIMEOUT {
            thread::sleep(POLL_INTERVAL);
        }
        child.kill()?;
        let (status, mut printed) = (child.wait()?, Vec::new());
        output.rewind()?;
        output.read_to_end(&mut printed)?;
        let reports = printed.split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(b"wpt "));
        let mut outcomes = Vec::from_iter(reports.filter_map(|report| serde_json::from_slice(report).ok()));
        if !status.success() {
            outcomes.push((WHOLE_FILE.into(), Some(format!("the process ended with {status}"))));
        }
        Ok(outcomes)
    }
}
