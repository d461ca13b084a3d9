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

/// A folder to run in. In what a run prints, its path is `DIR`, and the runtime's own stack frames are left out.
struct Project(TempDir);

impl Project {
    fn with(files: &[(&str, &str)]) -> Project {
        let project = Project(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| fs::write(project.0.path().join(name), text).unwrap());
        project
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_glowplug"));
        command.args(arguments).current_dir(self.0.path()).env("XDG_CACHE_HOME", self.0.path().join(".cache"));
        command
    }

    fn finish(&self, command: &mut Command) -> Outcome {
        let (output, folder) = (command.output().unwrap(), self.0.path().canonicalize().unwrap());
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(folder.to_str().unwrap(), "DIR");
        let is_internal = |line: &&str| line.starts_with("    at ") && line.contains("node:");
        let error = text(output.stderr).split_inclusive('\n').filter(|line| !is_internal(line)).collect();
        Outcome { status: output.status.code().unwrap(), out: text(output.stdout), error }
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
    for flag in [
        "--jitless",
        "--max-tier=interpreter",
        "--max-tier=baseline",
        "--eager-tiers",
        "--deopt-stress",
        "--gc-stress",
        "--gc-stress=9",
    ] {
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
        (&["--max-tier=top", "a.js"], "--max-tier must be interpreter, baseline or optimizer"),
        (&["-e"], "missing argument for option '-e'"),
        (&["--input-type=json"], "--input-type takes one of: commonjs, module, commonjs-typescript, module-typescript"),
    ] {
        assert_eq!(run(arguments), failed(9, &format!("glowplug: {reason} (see glowplug --help)\n")));
    }
}

#[test]
fn a_file_that_cannot_be_read_gets_one_line() {
    assert_eq!(run(&["gone.js"]), failed(1, "glowplug: Error: Cannot find module 'DIR/gone.js' (MODULE_NOT_FOUND)\n"));
    let project = Project::with(&[]);
    fs::write(project.0.path().join("wide.js"), b"\xff\xfe1\0").unwrap();
    assert!(project.run(&["wide.js"]).error.contains("DIR/wide.js is saved as UTF-16. Save it as UTF-8 {\n"));
}

#[test]
fn arguments_and_options_reach_the_program() {
    let project = Project::with(&[
        ("a.js", "console.log(process.execArgv, process.argv.slice(1), order)"),
        ("first.js", "globalThis.order = ['first']"),
        ("second file.js", "order.push('second')"),
        ("third.mjs", "order.push(await 'third')"),
    ]);
    let mut command =
        project.command(&["--import", "./third.mjs", "--require=./second file.js", "--", "a", "-e", "b c"]);
    assert_eq!(
        project
            .finish(command.env("NODE_OPTIONS", "-r \"./first.js\" --no_warnings"))
            .out
            .split_whitespace()
            .collect::<String>(),
        "['--import','./third.mjs','--require=./secondfile.js']['DIR/a','-e','bc']['first','second','third']"
    );
    let refused = project.finish(project.command(&["a.js"]).env("NODE_OPTIONS", "-e 1"));
    assert_eq!(
        refused,
        failed(9, "glowplug: in NODE_OPTIONS: --eval is allowed only on the command line (see glowplug --help)\n")
    );
    assert_eq!(run(&["-pe", "path.basename(process.argv[1])", "a/b"]), printed("b\n"));
}

#[test]
fn checking_runs_nothing() {
    let project = Project::with(&[("good.js", "import 'absent'; console.log(1)"), ("bad.js", "console.log(1); (")]);
    assert_eq!(project.run(&["-c", "good.js"]), printed(""));
    assert!(matches!(project.run(&["-c", "bad.js"]), Outcome { status: 1, out, .. } if out.is_empty()));
}

#[test]
fn a_program_or_a_session_on_standard_input() {
    let fed = |arguments: &[&str], input: &str| {
        let project = Project::with(&[("input", input)]);
        project.finish(project.command(arguments).stdin(fs::File::open(project.0.path().join("input")).unwrap()))
    };
    assert_eq!(fed(&[], "console.log(typeof require, __filename)"), printed("function [stdin]\n"));
    assert_eq!(fed(&["-", "x"], "import { argv } from 'node:process'; console.log(argv[2])"), printed("x\n"));
    let session = fed(&["-i"], "const a = [1,\n2]\n{ a }\nnull.x\nconst b = await a[1]\n`${b}\n!`\n_.length\n").out;
    let answers: Vec<_> = session
        .lines()
        .skip(2)
        .map(|line| line.trim_start_matches(['>', '|', ' ']))
        .filter(|line| !line.is_empty())
        .collect();
    let error = "Uncaught TypeError: Cannot read properties of null (reading 'x')";
    assert_eq!(answers, ["undefined", "{ a: [ 1, 2 ] }", error, "undefined", "'2\\n!'", "3"]);
}

#[test]
fn exit_statuses() {
    assert_eq!(run(&["-e", "process.exitCode = 3"]).status, 3);
    assert_eq!(run(&["-e", "setInterval(() => process.exit('4'))"]).status, 4);
    assert_eq!(run(&["-e", "process.on('uncaughtException', () => null.x); throw 1"]).status, 7);
    let hoarder = run(&["--max-old-space-size=24", "-e", "for (let list; ; ) try { list = { list } } catch {}"]);
    assert_eq!(hoarder, failed(134, "glowplug: [eval]:1:1: out of memory: the heap reached its limit\n"));
}

#[test]
fn output_is_whole_when_the_process_exits_at_once() {
    assert_eq!(run(&["-e", "process.stdout.write('x'.repeat(3e6)); process.exit()"]).out.len(), 3_000_000);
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
    let missing = "Error [ERR_MODULE_NOT_FOUND]: Cannot find module 'DIR/gone.mjs' imported from DIR/a.mjs";
    assert!(run_file("a.mjs", "import './gone.mjs'").error.starts_with(missing));
    let project = Project::with(&[("a.mjs", "import './b.mjs'"), ("b.mjs", "export )")]);
    assert_eq!(
        project.run(&["a.mjs"]),
        failed(1, "file://DIR/b.mjs:1:8\nexport )\n       ^\n\nSyntaxError: Unexpected token ')'\n")
    );
    assert_eq!(
        run_file("a.mjs", "await 0; throw new Error('late')"),
        failed(1, "Error: late\n    at file://DIR/a.mjs:1:16\n")
    );
    assert_eq!(
        run_file("a.mjs", "await new Promise(() => {})"),
        failed(13, "glowplug: file://DIR/a.mjs awaits a promise that can never settle\n")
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
    let report = "[eval]:1:16\nPromise.reject(new Error('no'))\n               ^\n\nError: no\n    at [eval]:1:16\n";
    assert_eq!(run(&["-e", "Promise.reject(new Error('no'))"]), failed(1, report));
    assert_eq!(run(&["-e", "const p = Promise.reject(1); queueMicrotask(() => p.catch(() => {}))"]), printed(""));
}

#[test]
fn the_console_goes_on_quietly_after_its_pipe_closes() {
    let project = Project::with(&[]);
    let mut command = project.command(&["-e", "for (let i = 0; i < 1e5; i++) console.log(i)"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn dates_are_in_the_zone_of_tz() {
    let code = "for (const d of [new Date(2021, 2, 14, 2, 30), new Date(2021, 10, 7, 1, 30), new Date(200000, 0)]) console.log(`${d}`)";
    let project = Project::with(&[]);
    let expected = "Sun Mar 14 2021 03:30:00 GMT-0400 (Eastern Daylight Time)\n\
        Sun Nov 07 2021 01:30:00 GMT-0400 (Eastern Daylight Time)\n\
        Sat Jan 01 200000 00:00:00 GMT-0500 (Eastern Standard Time)\n";
    let in_zone = |zone| project.finish(project.command(&["-e", code]).env("TZ", zone));
    assert_eq!(in_zone("America/New_York"), printed(expected));
    // As in Node, a zone that has only rules is named by its offset.
    let unnamed = expected.replace("Eastern Daylight Time", "GMT-04:00").replace("Eastern Standard Time", "GMT-05:00");
    assert_eq!(in_zone("EST5EDT,M3.2.0,M11.1.0"), printed(&unnamed));
}

/// `values.out` is what Node 26 prints.
#[test]
fn the_console_formats_as_node_does() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/console/values.js");
    let (outcome, expected) = (run(&[file.to_str().unwrap()]), include_str!("console/values.out"));
    outcome.out.lines().zip(expected.lines()).for_each(|(line, expected)| assert_eq!(line, expected));
    assert_eq!(outcome, printed(expected));
}

#[test]
fn a_closed_standard_stream_does_not_lend_its_number_to_a_file() {
    let script = r#"exec "$0" -p "require('fs').openSync('/dev/zero') > 2" <&- 2>&-"#;
    let output = Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_glowplug")]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "true\n");
}
