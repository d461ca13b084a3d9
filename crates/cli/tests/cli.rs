//! The `glowplug` command, as a user meets it.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use tempfile::TempDir;

#[derive(Debug, PartialEq)]
struct Outcome {
    status: i32,
    out: String,
    error: String,
}

/// A folder to run in. In what a run prints, its path is `DIR`.
struct Project(TempDir);

impl Project {
    fn with(files: &[(&str, &str)]) -> Project {
        let project = Project(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| fs::write(project.0.path().join(name), text).unwrap());
        project
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_glowplug"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    fn finish(&self, command: &mut Command) -> Outcome {
        let (output, folder) = (command.output().unwrap(), self.0.path().canonicalize().unwrap());
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(folder.to_str().unwrap(), "DIR");
        Outcome { status: output.status.code().unwrap(), out: text(output.stdout), error: text(output.stderr) }
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        self.finish(&mut self.command(arguments))
    }
}

fn run(arguments: &[&str]) -> Outcome {
    Project::with(&[]).run(arguments)
}

fn run_file(name: &str, text: &str) -> Outcome {
    Project::with(&[(name, text)]).run(&[name])
}

fn printed(out: &str) -> Outcome {
    Outcome { status: 0, out: out.into(), error: String::new() }
}

fn failed(status: i32, error: &str) -> Outcome {
    Outcome { status, out: String::new(), error: error.into() }
}

#[test]
fn code_on_the_command_line() {
    assert_eq!(run(&["-e", "queueMicrotask(() => console.log(2)); console.log(1)"]), printed("1\n2\n"));
    assert_eq!(run(&["-p", "({ sum: 1 + 2 })"]), printed("{ sum: 3 }\n"));
    assert_eq!(run(&["-p", "-1"]), printed("-1\n"));
    assert_eq!(run(&["-e", "console.error('a', 1); console.warn('b')"]), failed(0, "a 1\nb\n"));
}

#[test]
fn help_and_version() {
    assert!(run(&["--help"]).out.starts_with("Usage: glowplug"));
    assert_eq!(run(&["--version"]), printed(concat!("glowplug ", env!("CARGO_PKG_VERSION"), "\n")));
}

#[test]
fn engine_flags_do_not_change_the_result() {
    let code = "let sum = 0; for (let i = 0; i < 500; i++) sum += /\\d+/.exec('n' + i)[0].length; sum";
    for flag in
        ["--jitless", "--max-tier=interpreter", "--max-tier=baseline", "--eager-tiers", "--gc-stress", "--gc-stress=9"]
    {
        assert_eq!(run(&[flag, "-p", code]), printed("1390\n"), "{flag}");
    }
    let listing = run(&["--print-bytecode", "-e", "(function twice(x) { return x * 2 })(1)"]).out;
    assert!(listing.contains("function twice\n") && listing.contains("Return"), "{listing}");
}

#[test]
fn a_bad_command_line_gets_one_line() {
    for (arguments, reason) in [
        (&["--fast", "a.js"][..], "unknown option --fast"),
        (&["-x"], "unknown option -x"),
        (&["--gc-stress=0", "a.js"], "--gc-stress=N needs a whole number above zero"),
        (&["--max-tier=top", "a.js"], "expected --max-tier=interpreter or --max-tier=baseline"),
        (&["-e"], "missing argument for option '-e'"),
        (&[], "nothing to run"),
    ] {
        assert_eq!(run(arguments), failed(2, &format!("glowplug: {reason} (see glowplug --help)\n")));
    }
}

#[test]
fn a_file_that_cannot_be_read_gets_one_line() {
    assert_eq!(run(&["gone.js"]), failed(1, "glowplug: cannot read gone.js: No such file or directory (os error 2)\n"));
    let project = Project::with(&[]);
    fs::write(project.0.path().join("wide.js"), b"\xff\xfe1\0").unwrap();
    assert_eq!(
        project.run(&["wide.js"]),
        failed(1, "glowplug: cannot read wide.js: stream did not contain valid UTF-8\n")
    );
}

#[test]
fn a_file_is_the_body_of_a_commonjs_function() {
    let text = "var local = 1; console.log(this === module.exports, globalThis.local, __filename); return; throw 1";
    assert_eq!(
        Project::with(&[("a.js", text)]).run(&["a.js", "--for-the-program"]),
        printed("true undefined DIR/a.js\n")
    );
}

#[test]
fn files_as_editors_save_them() {
    for name in ["a.js", "a.mjs"] {
        assert_eq!(
            run_file(name, "\u{feff}#!/usr/bin/env glowplug\r\nconsole.log(`é\r\n`.length)\r\n"),
            printed("2\n")
        );
        assert_eq!(run_file(name, ""), printed(""));
    }
}

#[test]
fn modules_import_files() {
    let main = "import { two } from './two.mjs'; import data from './a b.json' with { type: 'json' };
        console.log(two, data, await import('./two.mjs'), import.meta.url)";
    let project =
        Project::with(&[("main.mjs", main), ("two.mjs", "export const two = 2"), ("a b.json", "\u{feff}[1]")]);
    assert_eq!(
        project.run(&["main.mjs"]),
        printed("2 [ 1 ] [Module: null prototype] { two: 2 } file://DIR/main.mjs\n")
    );
}

#[test]
fn modules_that_fail() {
    let missing =
        "Error: Cannot find module './gone.mjs' imported from DIR/a.mjs: No such file or directory (os error 2)\n";
    assert_eq!(run_file("a.mjs", "import './gone.mjs'"), failed(1, missing));
    let project = Project::with(&[("a.mjs", "import './b.mjs'"), ("b.mjs", "export )")]);
    assert_eq!(
        project.run(&["a.mjs"]),
        failed(1, "DIR/b.mjs:1:8\nexport )\n       ^\n\nSyntaxError: Unexpected token ')'\n")
    );
    assert_eq!(
        run_file("a.mjs", "await 0; throw new Error('late')"),
        failed(1, "Error: late\n    at DIR/a.mjs:1:16\n")
    );
    assert_eq!(
        run_file("a.mjs", "await new Promise(() => {})"),
        failed(13, "glowplug: DIR/a.mjs awaits a promise that can never settle\n")
    );
}

#[test]
fn a_syntax_error_shows_its_place() {
    let report = "DIR/a.js:2:14\n\tlet 世界 = [1,;\n\t              ^\n\nSyntaxError: Unexpected token ';'\n";
    assert_eq!(run_file("a.js", "console.log(1);\r\n\tlet 世界 = [1,;\r\n"), failed(1, report));
    let minified = run_file("a.js", &format!("{0}){0}", "a;".repeat(5000))).error;
    assert!(minified.starts_with("DIR/a.js:1:10001\n...") && minified.len() < 400, "{minified}");
}

#[test]
fn an_uncaught_error_shows_its_stack() {
    let outcome = run_file("a.js", "function f() {\n  throw new TypeError('bad');\n}\nf();\n");
    let report = "DIR/a.js:2:3\n  throw new TypeError('bad');\n  ^\n\nTypeError: bad\n    at f (DIR/a.js:2:9)\n";
    assert_eq!(outcome, failed(1, &format!("{report}    at Object.<anonymous> (DIR/a.js:4:1)\n")));
    assert_eq!(
        run(&["-e", "throw { code: 1 }"]),
        failed(1, "[eval]:1:1\nthrow { code: 1 }\n^\n\nUncaught { code: 1 }\n")
    );
    assert!(
        run(&["-e", "(function f() { f() })()"])
            .error
            .contains("RangeError: Maximum call stack size exceeded\n    at f")
    );
}

#[test]
fn only_an_unhandled_rejection_fails() {
    assert_eq!(run(&["-e", "Promise.reject(new Error('no'))"]), failed(1, "Error: no\n    at [eval]:1:16\n"));
    assert_eq!(run(&["-e", "const p = Promise.reject(1); queueMicrotask(() => p.catch(() => {}))"]), printed(""));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let project = Project::with(&[]);
    let mut command = project.command(&["-e", "for (let i = 0; i < 1e7; i++) console.log(i)"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(141), &b""[..]));
}

#[test]
fn dates_are_in_the_zone_of_tz() {
    let code = "for (const d of [new Date(2021, 2, 14, 2, 30), new Date(2021, 10, 7, 1, 30), new Date(200000, 0)]) console.log(`${d}`)";
    let project = Project::with(&[]);
    let expected = "Sun Mar 14 2021 03:30:00 GMT-0400 (Eastern Daylight Time)\n\
        Sun Nov 07 2021 01:30:00 GMT-0400 (Eastern Daylight Time)\n\
        Sat Jan 01 200000 00:00:00 GMT-0500 (Eastern Standard Time)\n";
    // A rule rather than a name, so that the test needs no zone database.
    assert_eq!(project.finish(project.command(&["-e", code]).env("TZ", "EST5EDT,M3.2.0,M11.1.0")), printed(expected));
}

/// `values.out` is what Node 26 prints.
#[test]
fn the_console_formats_as_node_does() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/console/values.js");
    let (outcome, expected) = (run(&[file.to_str().unwrap()]), include_str!("console/values.out"));
    outcome.out.lines().zip(expected.lines()).for_each(|(line, expected)| assert_eq!(line, expected));
    assert_eq!(outcome, printed(expected));
}
