//! The command line, and `NODE_OPTIONS`.

use glowplug::Options;
use glowplug_node::Invocation;
use lexopt::Arg::{Long, Short, Value};
use lexopt::Parser;
use std::ffi::OsString;
use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    /// In the same argument or the next. The text names it in the help.
    Value(&'static str),
    /// Only after `=`.
    Optional(&'static str),
}

struct Flag {
    long: &'static str,
    short: Option<char>,
    takes: Takes,
    help: &'static str,
}

const fn flag(long: &'static str, takes: Takes, help: &'static str) -> Flag {
    Flag { long, short: None, takes, help }
}

const fn lettered(short: char, long: &'static str, takes: Takes, help: &'static str) -> Flag {
    Flag { long, short: Some(short), takes, help }
}

/// These say what to run, so `NODE_OPTIONS` cannot have them.
const ACTIONS: &[Flag] = &[
    lettered('e', "eval", Takes::Value("CODE"), "Run CODE"),
    lettered('p', "print", Takes::Value("CODE"), "Run CODE, and print its value"),
    lettered('c', "check", Takes::Nothing, "Check the syntax, and run nothing"),
    lettered('i', "interactive", Takes::Nothing, "Start the REPL even if the input is not a terminal"),
    flag("build-snapshot", Takes::Nothing, "Run FILE, then save the heap in a snapshot"),
    flag("build-snapshot-config", Takes::Value("JSON"), "The same, with the file and settings that JSON gives"),
    flag("executable", Takes::Value("OUT"), "Have the build write a self-contained program"),
    lettered('h', "help", Takes::Nothing, "Print this help"),
    lettered('v', "version", Takes::Nothing, "Print the version"),
];

const RUNTIME: &[Flag] = &[
    lettered('r', "require", Takes::Value("MODULE"), "Require a module first"),
    flag("import", Takes::Value("MODULE"), "Import a module first"),
    lettered('C', "conditions", Takes::Value("NAME"), "Add a condition for `exports` and `imports`"),
    flag("input-type", Takes::Value("TYPE"), "Read CODE or the input as `commonjs` or `module`"),
    flag("preserve-symlinks", Takes::Nothing, "Name modules by their links, not their real paths"),
    flag("unhandled-rejections", Takes::Value("MODE"), "`throw`, `strict`, `warn`, `warn-with-error-code` or `none`"),
    flag("no-warnings", Takes::Nothing, "Print no warnings"),
    flag("disable-warning", Takes::Value("NAME"), "Do not print warnings of this code or type"),
    flag("trace-warnings", Takes::Nothing, "Print warnings with their stacks"),
    flag("no-deprecation", Takes::Nothing, "Ignore deprecation warnings"),
    flag("trace-deprecation", Takes::Nothing, "Print deprecation warnings with their stacks"),
    flag("throw-deprecation", Takes::Nothing, "Throw deprecation warnings"),
    flag("max-old-space-size", Takes::Value("MIB"), "Limit the heap"),
    flag("expose-gc", Takes::Nothing, "Define a global `gc` function"),
    flag("snapshot-blob", Takes::Value("BLOB"), "The snapshot to start from, or to build"),
    flag("verify-snapshot", Takes::Nothing, "First check all of the snapshot against its checksum"),
    flag("no-boot-snapshot", Takes::Nothing, "Boot from source"),
    flag("print-bytecode", Takes::Nothing, "Print each function's bytecode as it is compiled"),
];

const DIAGNOSTICS: &[Flag] = &[
    flag("coverage", Takes::Nothing, "Report which code ran: a table, lcov.info and a page"),
    flag("coverage-dir", Takes::Value("FOLDER"), "Where that goes (default: coverage)"),
    flag("coverage-node-modules", Takes::Nothing, "Report on node_modules too"),
    flag("coverage-threshold", Takes::Value("PERCENT"), "Exit with 1 if fewer of the lines ran"),
    flag("prof", Takes::Nothing, "Say where the time went, and write a flame graph"),
    flag("cpu-prof", Takes::Nothing, "Write a .cpuprofile"),
    flag("cpu-prof-dir", Takes::Value("FOLDER"), "Where that goes"),
    flag("cpu-prof-name", Takes::Value("NAME"), "Its name"),
    flag("cpu-prof-interval", Takes::Value("US"), "Microseconds between samples (default: 1000)"),
    flag("inspect", Takes::Optional("[HOST:]PORT"), "Serve the DevTools protocol (default: 127.0.0.1:9229)"),
    flag("inspect-wait", Takes::Optional("[HOST:]PORT"), "The same, and wait for a client before running"),
    flag("inspect-brk", Takes::Optional("[HOST:]PORT"), "The same as --inspect-wait"),
    flag("inspect-port", Takes::Value("[HOST:]PORT"), "The default address for those and inspector.open"),
];

/// Each of these options means nothing without one of the others.
const NEEDS: &[(&str, &[&str])] = &[
    ("coverage-dir", &["coverage"]),
    ("coverage-node-modules", &["coverage"]),
    ("coverage-threshold", &["coverage"]),
    ("cpu-prof-dir", &["cpu-prof"]),
    ("cpu-prof-name", &["cpu-prof"]),
    ("cpu-prof-interval", &["cpu-prof", "prof"]),
    ("executable", &["build-snapshot", "build-snapshot-config"]),
    ("verify-snapshot", &["snapshot-blob"]),
];

/// `Options::apply_flag` takes these.
const ENGINE: &[Flag] = &[
    flag("jitless", Takes::Nothing, "Make no machine code at all"),
    flag("max-tier", Takes::Value("TIER"), "Stop functions at `interpreter`, `baseline` or `optimizer` (the default)"),
    flag("trace-tiers", Takes::Nothing, "Say what is compiled, how long it takes, and why code is discarded"),
    flag("print-ir", Takes::Nothing, "Print the optimizer's graph of each function"),
    flag("perf-basic-prof", Takes::Nothing, "Name machine code in /tmp/perf-PID.map, for Linux perf"),
    flag("no-inline-shapes", Takes::Nothing, "For measuring: have baseline code read shapes from its caches' data"),
    flag("eager-tiers", Takes::Nothing, "For testing: compile each function and pattern on its first run"),
    flag("deopt-stress", Takes::Nothing, "For testing: leave optimized code often, for no reason"),
    flag("gc-stress", Takes::Optional("N"), "For testing: collect garbage every N allocations (default 1)"),
];

/// The options whose value must be one of a few words.
const CHOICES: &[(&str, &[&str])] = &[
    ("input-type", &["commonjs", "module"]),
    ("unhandled-rejections", &["throw", "strict", "warn", "warn-with-error-code", "none"]),
];

pub fn help() -> String {
    let mut text = String::from("Usage: glowplug [OPTIONS] [FILE | -] [ARGUMENTS]\n\nRuns JavaScript, as Node does.\n");
    for (title, flags) in
        [("What to run", ACTIONS), ("Runtime", RUNTIME), ("Coverage and profiles", DIAGNOSTICS), ("Engine", ENGINE)]
    {
        let _ = writeln!(text, "\n{title}:");
        for Flag { long, short, takes, help } in flags {
            let value = match takes {
                Takes::Nothing => String::new(),
                Takes::Value(name) => format!("={name}"),
                Takes::Optional(name) => format!("[={name}]"),
            };
            let short = short.map_or("   ".into(), |letter| format!("-{letter},"));
            let _ = writeln!(text, "  {short} {:<30} {help}", format!("--{long}{value}"));
        }
    }
    text
}

#[derive(Default)]
pub struct Launch {
    pub engine: Options,
    pub invocation: Invocation,
}

pub enum Command {
    Help,
    Version,
    Run(Launch),
}

fn text(argument: OsString) -> String {
    argument.to_string_lossy().into_owned()
}

impl Launch {
    pub fn has(&self, option: &str) -> bool {
        self.invocation.options.iter().any(|&(name, _)| name == option)
    }

    /// Of the option's last occurrence.
    pub fn value_of(&self, option: &str) -> Option<&str> {
        self.invocation.options.iter().rfind(|&&(name, _)| name == option)?.1.as_deref()
    }

    pub fn builds_snapshot(&self) -> bool {
        self.has("build-snapshot") || self.has("build-snapshot-config")
    }

    /// The options that say where a build goes may also follow its entry, since that is how people write them.
    fn read_outputs_after_entry(&mut self, arguments: &mut Vec<String>) -> Result<(), String> {
        while let Some(argument) = arguments.get(1).filter(|_| self.has("build-snapshot")).cloned() {
            let (given, attached) =
                argument.split_once('=').map_or((&*argument, None), |(name, value)| (name, Some(value)));
            let Some(name) =
                ["executable", "snapshot-blob"].into_iter().find(|&name| given.strip_prefix("--") == Some(name))
            else {
                break;
            };
            let value = attached.or(arguments.get(2).map(String::as_str)).ok_or(format!("{given} needs a file"))?;
            self.apply(name, Some(value.into()))?;
            arguments.drain(1..if attached.is_some() { 2 } else { 3 });
        }
        Ok(())
    }

    fn check_combinations(&self) -> Result<(), String> {
        if let Some((option, needed)) =
            NEEDS.iter().find(|(option, needed)| self.has(option) && !needed.iter().any(|other| self.has(other)))
        {
            return Err(format!("--{option} needs --{}", needed[0]));
        }
        if !self.builds_snapshot() {
            return Ok(());
        }
        if let Some(other) = ["eval", "print", "check", "interactive"].into_iter().find(|other| self.has(other)) {
            return Err(format!("a snapshot is built from a file, and not with --{other}"));
        }
        if self.has("executable") && self.has("snapshot-blob") {
            return Err("a build writes either --executable or --snapshot-blob".into());
        }
        let has_entry =
            self.has("build-snapshot-config") || self.invocation.arguments.first().is_some_and(|entry| entry != "-");
        if has_entry { Ok(()) } else { Err("--build-snapshot needs the file to run".into()) }
    }

    /// Reads options up to the first other argument, and gives that and the rest.
    fn read(&mut self, parser: &mut Parser, groups: &[&'static [Flag]]) -> Result<Vec<String>, lexopt::Error> {
        while let Some(argument) = parser.next()? {
            let mut flags = groups.iter().copied().flatten();
            let flag = match argument {
                Value(first) => return Ok(std::iter::once(first).chain(parser.raw_args()?).map(text).collect()),
                Short(letter) => {
                    flags.find(|flag| flag.short == Some(letter)).ok_or(format!("unknown option -{letter}"))
                }
                Long(name) => {
                    flags.find(|flag| flag.long == name.replace('_', "-")).ok_or(format!("unknown option --{name}"))
                }
            }?;
            let mut value = match flag.takes {
                Takes::Nothing => None,
                Takes::Value(_) => Some(text(parser.value()?)),
                Takes::Optional(_) => parser.optional_value().map(text),
            };
            // `-pe CODE` and `-p -e CODE` are common spellings of `-p CODE`.
            if flag.long == "print" && matches!(value.as_deref(), Some("e" | "-e" | "--eval")) {
                value = parser.value().ok().map(text).or(value);
            }
            self.apply(flag.long, value)?;
        }
        Ok(Vec::new())
    }

    fn apply(&mut self, name: &'static str, value: Option<String>) -> Result<(), String> {
        let word = value.as_deref().unwrap_or_default();
        if ENGINE.iter().any(|flag| flag.long == name) {
            self.engine.apply_flag(name, value.as_deref())?;
        } else if name == "max-old-space-size" {
            let mebibytes: u32 =
                word.parse().ok().filter(|&size| size > 0).ok_or(format!("--{name} needs a number of MiB"))?;
            self.engine.heap_limit = (mebibytes as usize) << 20;
        } else if name == "coverage-threshold"
            && !word.parse().is_ok_and(|percent: f64| (0.0..=100.0).contains(&percent))
        {
            return Err(format!("--{name} needs a number from 0 to 100"));
        } else if name == "cpu-prof-interval" && !word.parse().is_ok_and(|microseconds: u32| microseconds > 0) {
            return Err(format!("--{name} needs a number of microseconds"));
        } else if let Some((_, words)) =
            CHOICES.iter().find(|&&(option, words)| option == name && !words.contains(&word))
        {
            return Err(format!("--{name} takes one of: {}", words.join(", ")));
        }
        self.invocation.options.push((name, value));
        Ok(())
    }

    fn read_node_options(&mut self, line: &str) -> Result<(), lexopt::Error> {
        let words = shlex::split(line).ok_or("a quote is not closed")?;
        match self.read(&mut Parser::from_args(words), &[RUNTIME, DIAGNOSTICS, ENGINE])?.first() {
            Some(word) => Err(format!("{word} is not an option").into()),
            None => Ok(()),
        }
    }
}

pub fn parse() -> Result<Command, lexopt::Error> {
    let (mut launch, mut given) = (Launch::default(), std::env::args_os().map(text));
    if let Some(line) = std::env::var_os("NODE_OPTIONS") {
        launch.read_node_options(&text(line)).map_err(|error| format!("in NODE_OPTIONS: {error}"))?;
    }
    let (name, mut own) = (given.next().unwrap_or_default(), given.collect::<Vec<_>>());
    if crate::executable::snapshot_start().is_some() {
        // The program stands where a script would.
        let program = std::env::current_exe().map_or_else(|_| name.clone(), |path| text(path.into()));
        own.insert(0, program);
        launch.invocation = Invocation { name, arguments: own, ..launch.invocation };
        return Ok(Command::Run(launch));
    }
    let mut arguments = launch.read(&mut Parser::from_args(own.clone()), &[ACTIONS, RUNTIME, DIAGNOSTICS, ENGINE])?;
    own.truncate(own.len() - arguments.len());
    own.pop_if(|last| last == "--");
    launch.read_outputs_after_entry(&mut arguments)?;
    launch.invocation = Invocation { name, exec_arguments: own, arguments, ..launch.invocation };
    launch.check_combinations()?;
    Ok(match (launch.has("help"), launch.has("version")) {
        (true, _) => Command::Help,
        (_, true) => Command::Version,
        _ => Command::Run(launch),
    })
}
