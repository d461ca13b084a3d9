//! The command line, and `NODE_OPTIONS`.

use crate::flags::{self, ACTIONS, ALIASES, CHOICES, COUNTS, ENGINE, Flag, NEEDS, Takes, WATCHING};
use crate::node_flags::{self, Verdict};
use glowplug::Options;
use glowplug_node::{Archive, Invocation, ParsedOptions};
use lexopt::Arg::{Long, Short, Value};
use lexopt::Parser;
use std::env;
use std::ffi::OsString;

/// The variables that turn an option on when they are 1.
const SWITCH_VARIABLES: [(&str, &str); 3] = [
    ("NODE_PENDING_DEPRECATION", "pending-deprecation"),
    ("NODE_PRESERVE_SYMLINKS", "preserve-symlinks"),
    ("NODE_PRESERVE_SYMLINKS_MAIN", "preserve-symlinks-main"),
];

/// The variables that give an option its value. `--watch` sets the second for the program that it runs.
const VALUE_VARIABLES: [(&str, &str); 2] =
    [("NODE_REDIRECT_WARNINGS", "redirect-warnings"), ("GLOWPLUG_WATCHER", "watched-by")];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    CommandLine,
    NodeOptions,
}

#[derive(Default)]
pub struct Launch {
    pub engine: Options,
    pub invocation: Invocation,
}

pub enum Command {
    Help,
    BashCompletion,
    EngineOptions,
    Version,
    /// The version of the Node that it follows, for a tool that runs `node --version` through a link.
    NodeVersion,
    ClearCache,
    Run(Box<Launch>),
}

fn text(argument: OsString) -> String {
    argument.to_string_lossy().into_owned()
}

impl Launch {
    /// The command owns its process, so it may handle signals.
    fn of_command() -> Launch {
        Launch { engine: Options { guard_pages: true, ..Options::default() }, ..Launch::default() }
    }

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

    /// Whether this process runs the program itself, on the code that any other run of it would have.
    pub fn uses_cache(&self) -> bool {
        let is_in_the_way = |&(name, _): &(&str, _)| flags::WITHOUT_CACHE.contains(&name);
        !self.invocation.options.iter().any(is_in_the_way)
    }

    /// `None` for code that is given or typed.
    pub fn entry(&self) -> Option<&str> {
        self.invocation.arguments.first().map(String::as_str).filter(|_| !self.has("eval") && !self.has("print"))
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
        let first_of = |names: &[&'static str]| names.iter().copied().find(|name| self.has(name));
        if let (true, Some(other)) = (self.has("check"), first_of(&["eval", "print"])) {
            return Err(format!("either --check or --{other} can be used, not both"));
        }
        for [one, other] in [["tls-min-v1.3", "tls-max-v1.2"], ["use-openssl-ca", "use-bundled-ca"]] {
            if self.has(one) && self.has(other) {
                return Err(format!("either --{one} or --{other} can be used, not both"));
            }
        }
        if self.has("test") {
            let others = ["eval", "print", "check", "interactive", "run", "build-snapshot", "watch-path"];
            if let Some(other) = first_of(&others) {
                return Err(format!("either --test or --{other} can be used, not both"));
            }
        } else if let Some(watch) = first_of(&["watch", "watch-path"]) {
            if let Some(other) = first_of(&["eval", "print", "check", "interactive", "run", "build-snapshot"]) {
                return Err(format!("either --{watch} or --{other} can be used, not both"));
            }
            if self.invocation.arguments.first().is_none_or(|entry| entry == "-") {
                return Err(format!("--{watch} needs the file to run"));
            }
        }
        if self.has("build-executable") {
            let others = [
                "eval",
                "print",
                "check",
                "interactive",
                "run",
                "test",
                "watch",
                "watch-path",
                "build-snapshot",
                "snapshot-blob",
            ];
            if let Some(other) =
                first_of(&others).or(first_of(&["require", "import", "env-file", "env-file-if-exists"]))
            {
                return Err(format!("either --build-executable or --{other} can be used, not both"));
            }
            match self.invocation.arguments.as_slice() {
                [] => return Err("--build-executable needs the file to write, then the file to run".into()),
                [_, next, ..] if next != "--" => return Err(format!("put -- before {next}, to train with it")),
                _ => {}
            }
        }
        if !self.builds_snapshot() {
            return Ok(());
        }
        if let Some(other) = first_of(&["eval", "print", "check", "interactive", "run"]) {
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
    fn read(&mut self, parser: &mut Parser, source: Source) -> Result<Vec<String>, lexopt::Error> {
        while let Some(argument) = parser.next()? {
            let flag = match argument {
                Value(first) => return Ok(std::iter::once(first).chain(parser.raw_args()?).map(text).collect()),
                Short(letter) => {
                    flags::all().find(|flag| flag.short == Some(letter)).ok_or(format!("unknown option -{letter}"))?
                }
                Long(spelling) => {
                    let name = usual_name(spelling);
                    let Some(flag) = flags::all().find(|flag| flag.long == name) else {
                        self.read_other(&name, parser)?;
                        continue;
                    };
                    flag
                }
            };
            if source == Source::NodeOptions && flag.is_in(ACTIONS) {
                return Err(format!("--{} is allowed only on the command line", flag.long).into());
            }
            let value = read_value(flag, parser)?;
            // Below a watcher, these are the watcher's own options, which the environment has passed down.
            if !(source == Source::NodeOptions && flag.is_in(WATCHING) && self.has("watched-by")) {
                self.apply(flag.long, value)?;
            }
        }
        Ok(Vec::new())
    }

    /// An option that is not in the help: the opposite of one that is, or another of Node's.
    fn read_other(&mut self, name: &str, parser: &mut Parser) -> Result<(), lexopt::Error> {
        let opposite = node_flags::opposite_of(name);
        if flags::all().any(|flag| flag.long == opposite && flag.is_switch()) {
            self.invocation.options.retain(|&(earlier, _)| earlier != opposite);
            return Ok(());
        }
        match node_flags::verdict_on(name) {
            Some(Verdict::Accepted { takes_value }) => takes_value.then(|| parser.value()).transpose().map(drop),
            Some(Verdict::Refused { reason }) => Err(format!("--{name} is not supported: {reason}").into()),
            None => Err(format!("unknown option --{name}").into()),
        }
    }

    fn apply(&mut self, name: &'static str, value: Option<String>) -> Result<(), String> {
        let word = value.as_deref().unwrap_or_default();
        let is_between = |least, most| word.parse().is_ok_and(|number: f64| (least..=most).contains(&number));
        let is_keepable = |item: &str| matches!(item, "cwd" | "random" | "env") || item.starts_with("env.");
        if let Some((_, least, unit)) = COUNTS.iter().find(|&&(option, ..)| option == name)
            && !word.parse().is_ok_and(|count: u32| count >= *least)
        {
            return Err(format!("--{name} needs a number of {unit}"));
        } else if name == "coverage-threshold" && !is_between(0.0, 100.0) {
            return Err(format!("--{name} needs a number from 0 to 100"));
        } else if name == "max-old-space-size-percentage" && !is_between(f64::MIN_POSITIVE, 100.0) {
            return Err(format!("--{name} needs a number above 0 and up to 100"));
        } else if name == "snapshot-keep" && !word.split(',').all(is_keepable) {
            return Err(format!("--{name} takes a list of: cwd, random, env, env.NAME"));
        } else if let Some((_, words)) =
            CHOICES.iter().find(|&&(option, words)| option == name && !words.contains(&word))
        {
            return Err(format!("--{name} takes one of: {}", words.join(", ")));
        }
        self.invocation.options.push((name, value));
        Ok(())
    }

    /// It comes last, since a later option may take back an earlier one.
    fn set_up_engine(&mut self) -> Result<(), String> {
        for (name, value) in &self.invocation.options {
            if ENGINE.iter().any(|flag| flag.long == *name) {
                self.engine.apply_flag(name, value.as_deref())?;
            }
        }
        let number = |name| self.value_of(name)?.parse::<f64>().ok();
        if let Some(percent) = number("max-old-space-size-percentage") {
            let memory = glowplug_node::usable_memory().ok_or("the size of the memory is not known")?;
            self.engine.heap_limit = (memory as f64 * percent / 100.0) as usize;
        } else if let Some(mebibytes) = number("max-old-space-size").or(number("max-heap-size")) {
            self.engine.heap_limit = (mebibytes as usize) << 20;
        }
        Ok(())
    }

    fn read_environment(&mut self) -> Result<(), lexopt::Error> {
        for (variable, option) in SWITCH_VARIABLES {
            if env::var_os(variable).is_some_and(|value| value == "1") {
                self.apply(option, None)?;
            }
        }
        for (variable, option) in VALUE_VARIABLES {
            if let Some(value) = env::var_os(variable).filter(|value| !value.is_empty()) {
                self.apply(option, Some(text(value)))?;
            }
        }
        let Some(line) = env::var_os("NODE_OPTIONS") else { return Ok(()) };
        Ok(self.read_node_options(&text(line)).map_err(|error| format!("in NODE_OPTIONS: {error}"))?)
    }

    fn read_node_options(&mut self, line: &str) -> Result<(), lexopt::Error> {
        match self.read(&mut Parser::from_args(split_node_options(line)?), Source::NodeOptions)?.first() {
            Some(word) => Err(format!("{word} is not an option").into()),
            None => Ok(()),
        }
    }
}

fn usual_name(spelling: &str) -> String {
    let name = spelling.replace('_', "-");
    ALIASES.iter().find(|&&(alias, _)| alias == name).map_or(name, |&(_, usual)| usual.into())
}

fn read_value(flag: &Flag, parser: &mut Parser) -> Result<Option<String>, lexopt::Error> {
    // Code may start with a minus sign too.
    let is_option = |argument: &str| argument.starts_with("--") || matches!(argument, "-e" | "-i" | "-r" | "-C");
    let value = match flag.takes {
        Takes::Nothing => None,
        Takes::Value(_) => Some(parser.value()?),
        Takes::Optional(_) => parser.optional_value(),
        Takes::Code => match parser.optional_value() {
            // `-pe CODE` is a common spelling of `-p CODE`.
            Some(attached) if attached == "e" => Some(parser.value()?),
            Some(attached) => Some(attached),
            None => parser.raw_args()?.next_if(|next| !next.to_str().is_some_and(is_option)),
        },
    };
    Ok(value.map(text))
}

/// As Node splits it, and not as a shell would: at spaces outside double quotes. Only inside them does a backslash
/// escape what follows.
fn split_node_options(line: &str) -> Result<Vec<String>, &'static str> {
    let (mut words, mut is_quoted, mut characters) = (vec![String::new()], false, line.chars());
    while let Some(character) = characters.next() {
        let literal = match character {
            '"' => {
                is_quoted = !is_quoted;
                continue;
            }
            ' ' if !is_quoted => {
                words.push(String::new());
                continue;
            }
            '\\' if is_quoted => characters.next(),
            _ => Some(character),
        };
        if let Some(word) = words.last_mut() {
            word.extend(literal);
        }
    }
    words.retain(|word| !word.is_empty());
    if is_quoted { Err("a quote is not closed") } else { Ok(words) }
}

/// For `process.allowedNodeEnvironmentFlags`.
fn environment_flags() -> Vec<String> {
    let mut names = Vec::new();
    for flag in flags::all().filter(|flag| !flag.is_in(ACTIONS)) {
        names.push(format!("--{}", flag.long));
        names.extend(flag.short.map(|letter| format!("-{letter}")));
        names.extend(flag.is_switch().then(|| format!("--{}", node_flags::opposite_of(flag.long))));
    }
    let others = ALIASES.iter().map(|&(alias, _)| alias.into()).chain(node_flags::accepted());
    names.extend(others.map(|name: String| format!("--{name}")));
    names
}

/// As in Node, what follows the options is ignored.
fn parse_for_worker(arguments: Vec<String>, node_options: Option<String>) -> Result<ParsedOptions, String> {
    let mut launch = Launch::default();
    let read = launch.read_node_options(&node_options.unwrap_or_default());
    read.and_then(|()| launch.read(&mut Parser::from_args(arguments), Source::CommandLine))
        .map_err(|error| error.to_string())?;
    Ok(launch.invocation.options)
}

pub fn parse() -> Result<Command, lexopt::Error> {
    let (mut launch, mut given) = (Launch::of_command(), env::args_os().map(text));
    launch.invocation.launcher.environment_flags = environment_flags;
    launch.invocation.launcher.parse_options = parse_for_worker;
    launch.read_environment()?;
    let (name, mut own) = (given.next().unwrap_or_default(), given.collect::<Vec<_>>());
    let payload = crate::executable::payload();
    let archive = payload.map(|payload| Archive(payload.archive)).filter(|archive| !archive.0.is_empty());
    if let Some(archive) = archive {
        archive.mount();
    }
    if payload.is_some() && !(archive.is_some() && glowplug_node::is_started_as_runtime()) {
        if launch.has("watch") || launch.has("watch-path") {
            return Err("--watch is not supported: an executable has no files to watch".into());
        }
        // With a snapshot, the program stands where a script would.
        let program = || env::current_exe().map_or_else(|_| name.clone(), |path| text(path.into()));
        own.insert(0, archive.and_then(Archive::entry).map_or_else(program, String::from));
        launch.invocation = Invocation { name, arguments: own, ..launch.invocation };
        launch.set_up_engine()?;
        return Ok(Command::Run(launch.into()));
    }
    let mut arguments = launch.read(&mut Parser::from_args(own.clone()), Source::CommandLine)?;
    own.truncate(own.len() - arguments.len());
    own.pop_if(|last| last == "--");
    launch.read_outputs_after_entry(&mut arguments)?;
    launch.invocation = Invocation { name, exec_arguments: own, arguments, ..launch.invocation };
    if launch.invocation.options.is_empty() {
        return Ok(Command::Run(launch.into()));
    }
    launch.set_up_engine()?;
    launch.check_combinations()?;
    let is_named_node = std::path::Path::new(&launch.invocation.name).ends_with("node");
    let actions = [
        ("help", Command::Help),
        ("version", if is_named_node { Command::NodeVersion } else { Command::Version }),
        ("v8-options", Command::EngineOptions),
        ("completion-bash", Command::BashCompletion),
        ("clear-compile-cache", Command::ClearCache),
    ];
    Ok(match actions.into_iter().find(|(option, _)| launch.has(option)) {
        Some((_, command)) => command,
        None => Command::Run(launch.into()),
    })
}
