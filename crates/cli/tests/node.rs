//! Runs each program in `tests/node`, from the boot snapshot and from source. A program must exit with status 0, and
//! print exactly the `.out` file beside it if there is one. Subfolders hold what the programs load.

use libtest_mimic::{Arguments, Failed, Trial};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::{fs, io};

const MODES: [(&str, &[&str]); 2] = [("snapshot", &[]), ("source", &["--no-boot-snapshot", "--gc-stress=2000"])];

fn run(file: &Path, flags: &[&str]) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_glowplug"));
    let cache = tempfile::tempdir()?;
    command.env("XDG_CACHE_HOME", cache.path());
    let output = command.args(flags).arg(file).current_dir(&scratch).stdin(Stdio::null()).output()?;
    let [out, error] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if !output.status.success() {
        return Err(format!("{}\n{out}{error}", output.status).into());
    }
    match fs::read_to_string(file.with_extension("out")) {
        Ok(expected) if expected != out => Err(format!("expected:\n{expected}\ngot:\n{out}").into()),
        _ => Ok(()),
    }
}

fn main() -> io::Result<ExitCode> {
    let mut trials = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/node").canonicalize()?)? {
        let (file, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        if name.ends_with("js") && file.is_file() {
            for (mode, flags) in MODES {
                let file = file.clone();
                trials.push(Trial::test(format!("{name}::{mode}"), move || run(&file, flags)));
            }
        }
    }
    trials.sort_by(|left, right| left.name().cmp(right.name()));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
