//! Compiles the addons in `tests/addons/c`, and runs each program in `tests/addons` beside them, with and without collector stress.

use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Arc, OnceLock};
use std::{fs, io};
use tempfile::TempDir;

const MODES: [(&str, &[&str]); 2] = [("plain", &[]), ("stress", &["--gc-stress=61"])];

/// Each library's name, its source, and what is defined for it.
const LIBRARIES: [(&str, &str, &str); 6] = [
    ("addon", "addon.c", "NEW"),
    ("old", "addon.c", "OLD"),
    ("needs-v8", "unusable.c", "NEEDS=_ZN2v87Isolate10GetCurrentEv"),
    ("needs-libuv", "unusable.c", "NEEDS=uv_tcp_init"),
    ("too-new", "unusable.c", "VERSION=99"),
    ("no-addon", "unusable.c", "NOTHING"),
];

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/addons")
}

fn check(command: &mut Command) -> Result<(), Failed> {
    let output = command.stdin(Stdio::null()).output()?;
    let [out, error] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if output.status.success() { Ok(()) } else { Err(format!("{}\n{out}{error}", output.status).into()) }
}

/// Rust links through a C compiler, so there is one for the target: the linker that Cargo was given, or else `cc`.
fn compile() -> Result<TempDir, Failed> {
    let built = tempfile::tempdir()?;
    for (name, source, definition) in LIBRARIES {
        let mut command = Command::new(env!("GLOWPLUG_LINKER"));
        command.args(["-shared", "-fPIC", "-D", definition]).arg(folder().join("c").join(source));
        command.args(cfg!(target_os = "macos").then_some("-Wl,-undefined,dynamic_lookup"));
        check(command.arg("-o").arg(built.path().join(name).with_extension("node")))?;
    }
    Ok(built)
}

fn run(program: &Path, flags: &[&str], built: &Path) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    for library in fs::read_dir(built)? {
        let library = library?;
        fs::copy(library.path(), scratch.path().join(library.file_name()))?;
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_glowplug"));
    command.env("XDG_CACHE_HOME", scratch.path().join(".cache"));
    check(command.arg("--expose-gc").args(flags).arg(program).current_dir(&scratch))
}

fn main() -> io::Result<ExitCode> {
    let (mut trials, built) = (Vec::new(), Arc::new(OnceLock::new()));
    for entry in fs::read_dir(folder().canonicalize()?)? {
        let (program, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        for (mode, flags) in MODES.into_iter().filter(|_| name.ends_with(".js")) {
            let (program, built) = (program.clone(), Arc::clone(&built));
            let test = move || run(&program, flags, built.get_or_init(compile).as_ref().map_err(Failed::clone)?.path());
            trials.push(Trial::test(format!("{name}::{mode}"), test));
        }
    }
    trials.sort_by(|left, right| left.name().cmp(right.name()));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
