//! The options that Glowplug acts on. `node_flags.rs` has the rest of those that Node documents.

use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// In the same argument or the next. The text names it in the help.
    Value(&'static str),
    /// Only after `=`.
    Optional(&'static str),
    /// The next argument, unless that is an option or there is none.
    Code,
}

pub struct Flag {
    pub long: &'static str,
    pub short: Option<char>,
    pub takes: Takes,
    help: &'static str,
}

const fn flag(long: &'static str, takes: Takes, help: &'static str) -> Flag {
    Flag { long, short: None, takes, help }
}

const fn lettered(short: char, long: &'static str, takes: Takes, help: &'static str) -> Flag {
    Flag { long, short: Some(short), takes, help }
}

/// These say what to run, so `NODE_OPTIONS` cannot have them.
pub const ACTIONS: &[Flag] = &[
    lettered('e', "eval", Takes::Value("CODE"), "Run CODE"),
    lettered('p', "print", Takes::Code, "Run CODE or the input, and print its value"),
    lettered('c', "check", Takes::Nothing, "Check the syntax, and run nothing"),
    lettered('i', "interactive", Takes::Nothing, "Start the REPL even if the input is not a terminal"),
    flag("run", Takes::Value("SCRIPT"), "Run a script of package.json"),
    flag("test", Takes::Nothing, "Run the test files that the arguments name, or all that can be found"),
    flag("env-file", Takes::Value("FILE"), "Add the file's variables to the environment"),
    flag("env-file-if-exists", Takes::Value("FILE"), "The same, and go on if there is no such file"),
    flag(
        "build-executable",
        Takes::Value("OUT"),
        "Make one program of FILE and its packages. Arguments after -- train it",
    ),
    flag("executable-include", Takes::Value("PATH"), "Have that hold this file or folder too"),
    flag("build-snapshot", Takes::Nothing, "Run FILE, then save the heap in a snapshot"),
    flag("build-snapshot-config", Takes::Value("JSON"), "The same, with the file and settings that JSON gives"),
    flag("executable", Takes::Value("OUT"), "Have that build write a self-contained program"),
    flag("snapshot-keep", Takes::Value("LIST"), "Let that build keep `cwd`, `random`, `env.NAME` or all of `env`"),
    flag("clear-compile-cache", Takes::Nothing, "Empty the cache of compiled code"),
    flag("completion-bash", Takes::Nothing, "Print a script that has Bash complete these options"),
    flag("v8-options", Takes::Nothing, "Print the engine's options"),
    lettered('h', "help", Takes::Nothing, "Print this help"),
    lettered('v', "version", Takes::Nothing, "Print the version"),
];

const MODULES: &[Flag] = &[
    lettered('r', "require", Takes::Value("MODULE"), "Require a module first"),
    flag("import", Takes::Value("MODULE"), "Import a module first"),
    flag("experimental-loader", Takes::Value("MODULE"), "Register a module's hooks first, as `module.register` does"),
    lettered('C', "conditions", Takes::Value("NAME"), "Add a condition for `exports` and `imports`"),
    flag(
        "input-type",
        Takes::Value("TYPE"),
        "Read CODE or the input as `commonjs` or `module`, or either with `-typescript`",
    ),
    flag("entry-url", Takes::Nothing, "Take FILE as a URL, and import it"),
    flag("preserve-symlinks", Takes::Nothing, "Name modules by their links, not their real paths"),
    flag("preserve-symlinks-main", Takes::Nothing, "The same for FILE itself"),
    flag("no-addons", Takes::Nothing, "Load no native addons, and leave out the `node-addons` condition"),
    flag("force-node-api-uncaught-exceptions-policy", Takes::Nothing, "Never ignore what an addon's callback throws"),
    flag("no-global-search-paths", Takes::Nothing, "Do not search NODE_PATH or the home folder"),
    flag("no-require-module", Takes::Nothing, "Do not let `require` load ES modules"),
    flag("no-strip-types", Takes::Nothing, "Do not run TypeScript"),
    flag("no-experimental-detect-module", Takes::Nothing, "Do not tell ES modules by their syntax"),
    flag("experimental-import-meta-resolve", Takes::Nothing, "Let `import.meta.resolve` take a parent's URL"),
    flag("trace-require-module", Takes::Value("WHICH"), "Warn when `require` loads one: `all` or `no-node-modules`"),
];

pub const WATCHING: &[Flag] = &[
    flag("watch", Takes::Nothing, "Run FILE again when it or a module that it loads changes"),
    flag("watch-path", Takes::Value("PATH"), "The same, for changes at or below PATH alone"),
    flag("watch-kill-signal", Takes::Value("SIGNAL"), "What ends the last run (default: SIGTERM)"),
    flag("watch-preserve-output", Takes::Nothing, "Do not clear the terminal between runs"),
];

const TESTS: &[Flag] = &[
    flag("test-name-pattern", Takes::Value("REGEXP"), "Run only the tests with such a name"),
    flag("test-skip-pattern", Takes::Value("REGEXP"), "Leave out the tests with such a name"),
    flag("experimental-test-tag-filter", Takes::Value("TAGS"), "Run only the tests whose tags fit the expression"),
    flag("test-only", Takes::Nothing, "Run only the tests that are marked `only`"),
    flag("test-forbid-only", Takes::Nothing, "Fail if a test is marked `only`"),
    flag("test-shard", Takes::Value("INDEX/TOTAL"), "Run one share of the files"),
    flag("test-rerun-failures", Takes::Value("FILE"), "Record what passes in FILE, and do not run that again"),
    flag("test-concurrency", Takes::Value("N"), "How many files run at once (default: one for each core)"),
    flag("test-isolation", Takes::Value("MODE"), "A `process` for each file, or `none`"),
    flag("test-randomize", Takes::Nothing, "Run files and tests in a random order"),
    flag("test-random-seed", Takes::Value("SEED"), "The same, in the order that SEED gives"),
    flag("test-timeout", Takes::Value("MS"), "Fail a test that takes longer"),
    flag("test-force-exit", Takes::Nothing, "Exit after the last test, whatever is still open"),
    flag("test-global-setup", Takes::Value("MODULE"), "Run its `globalSetup` first and its `globalTeardown` last"),
    flag("test-reporter", Takes::Value("NAME"), "`spec`, `tap`, `dot`, `junit`, `lcov` or a module"),
    flag("test-reporter-destination", Takes::Value("FILE"), "Where each reporter writes, or `stdout` or `stderr`"),
    flag("test-update-snapshots", Takes::Nothing, "Write snapshots, and do not compare with them"),
    flag("experimental-test-module-mocks", Takes::Nothing, "Provide `mock.module`"),
    flag("experimental-test-coverage", Takes::Nothing, "Give the reporters coverage, counted as Node does"),
    flag("test-coverage-include", Takes::Value("GLOB"), "Cover only such files"),
    flag("test-coverage-exclude", Takes::Value("GLOB"), "Leave out such files (default: the test files)"),
    flag("test-coverage-include-all", Takes::Nothing, "Also cover the files that were never loaded"),
    flag("test-coverage-lines", Takes::Value("PERCENT"), "Fail if fewer of the lines ran"),
    flag("test-coverage-branches", Takes::Value("PERCENT"), "The same for branches"),
    flag("test-coverage-functions", Takes::Value("PERCENT"), "The same for functions"),
];

const ERRORS: &[Flag] = &[
    flag("unhandled-rejections", Takes::Value("MODE"), "`throw`, `strict`, `warn`, `warn-with-error-code` or `none`"),
    flag("abort-on-uncaught-exception", Takes::Nothing, "End with SIGABRT, for a core file"),
    flag("enable-source-maps", Takes::Nothing, "Show original places in stacks"),
    flag("stack-trace-limit", Takes::Value("FRAMES"), "Set `Error.stackTraceLimit`"),
    flag("trace-uncaught", Takes::Nothing, "Say where an uncaught exception was last thrown"),
    flag("trace-exit", Takes::Nothing, "Print the stack of a call of `process.exit`"),
    flag("no-warnings", Takes::Nothing, "Print no warnings"),
    flag("disable-warning", Takes::Value("NAME"), "Do not print warnings of this code or type"),
    flag("redirect-warnings", Takes::Value("FILE"), "Add warnings to a file, and do not print them"),
    flag("trace-warnings", Takes::Nothing, "Print warnings with their stacks"),
    flag("no-deprecation", Takes::Nothing, "Ignore deprecation warnings"),
    flag("pending-deprecation", Takes::Nothing, "Also warn of what is deprecated only in the documentation"),
    flag("trace-deprecation", Takes::Nothing, "Print deprecation warnings with their stacks"),
    flag("throw-deprecation", Takes::Nothing, "Throw deprecation warnings"),
    flag("report-uncaught-exception", Takes::Nothing, "Write a diagnostic report for an uncaught exception"),
    flag("report-on-signal", Takes::Nothing, "Write one on a signal"),
    flag("report-signal", Takes::Value("SIGNAL"), "That signal (default: SIGUSR2)"),
    flag("report-dir", Takes::Value("FOLDER"), "Where reports go"),
    flag("report-filename", Takes::Value("NAME"), "Their name, or `stdout` or `stderr`"),
    flag("report-compact", Takes::Nothing, "Write each on one line"),
    flag("report-exclude-env", Takes::Nothing, "Leave the environment out of them"),
    flag("report-exclude-network", Takes::Nothing, "Leave network interfaces out of them"),
    flag("heapsnapshot-signal", Takes::Value("SIGNAL"), "Write a heap snapshot on that signal"),
    flag(
        "diagnostic-dir",
        Takes::Value("FOLDER"),
        "Where reports, profiles, heap snapshots and redirected warnings go",
    ),
];

const RUNTIME: &[Flag] = &[
    flag("title", Takes::Value("TITLE"), "Set `process.title`"),
    flag("max-old-space-size", Takes::Value("MIB"), "Limit the heap"),
    flag("max-old-space-size-percentage", Takes::Value("PERCENT"), "The same, as a share of the memory"),
    flag("max-heap-size", Takes::Value("MIB"), "The same as --max-old-space-size"),
    flag("expose-gc", Takes::Nothing, "Define a global `gc` function"),
    flag("experimental-vm-modules", Takes::Nothing, "Give `node:vm` its classes of modules"),
    flag("disallow-code-generation-from-strings", Takes::Nothing, "Have `eval` and `new Function` throw"),
    flag("disable-proto", Takes::Value("MODE"), "`delete` the accessor `__proto__`, or have it `throw`"),
    flag("no-experimental-global-navigator", Takes::Nothing, "Define no global `navigator`"),
    flag("no-experimental-sqlite", Takes::Nothing, "Have no `node:sqlite`"),
    flag("no-experimental-websocket", Takes::Nothing, "Define no global `WebSocket` or `CloseEvent`"),
    flag("dns-result-order", Takes::Value("ORDER"), "`verbatim`, `ipv4first` or `ipv6first`"),
    flag("no-network-family-autoselection", Takes::Nothing, "Connect only to the first of a name's addresses"),
    flag("network-family-autoselection-attempt-timeout", Takes::Value("MS"), "When to go on to the next address"),
    flag("max-http-header-size", Takes::Value("BYTES"), "Limit the headers of an HTTP message (default: 16384)"),
    flag("insecure-http-parser", Takes::Nothing, "Accept HTTP messages that break the rules"),
    flag("no-compile-cache", Takes::Nothing, "Neither use nor add to the cache of compiled code"),
    flag("snapshot-blob", Takes::Value("BLOB"), "The snapshot to start from, or to build"),
    flag("verify-snapshot", Takes::Nothing, "First check all of the snapshot against its checksum"),
    flag("no-boot-snapshot", Takes::Nothing, "Boot from source"),
    flag("print-bytecode", Takes::Nothing, "Print each function's bytecode as it is compiled"),
];

const TLS: &[Flag] = &[
    flag("use-system-ca", Takes::Nothing, "Trust the system's authorities as well as the bundled ones"),
    flag("no-use-system-ca", Takes::Nothing, "Do not, even if NODE_USE_SYSTEM_CA is 1"),
    flag("use-openssl-ca", Takes::Nothing, "Trust the system's authorities alone"),
    flag("use-bundled-ca", Takes::Nothing, "Trust the bundled authorities (the default)"),
    flag("use-env-proxy", Takes::Nothing, "Send requests through HTTP_PROXY and HTTPS_PROXY"),
    flag("no-use-env-proxy", Takes::Nothing, "Do not, even if NODE_USE_ENV_PROXY is 1"),
    flag("tls-min-v1.0", Takes::Nothing, "Set `tls.DEFAULT_MIN_VERSION`. Nothing below 1.2 is ever spoken"),
    flag("tls-min-v1.1", Takes::Nothing, "The same"),
    flag("tls-min-v1.2", Takes::Nothing, "The same (the default)"),
    flag("tls-min-v1.3", Takes::Nothing, "The same"),
    flag("tls-max-v1.2", Takes::Nothing, "Set `tls.DEFAULT_MAX_VERSION`"),
    flag("tls-max-v1.3", Takes::Nothing, "The same (the default)"),
    flag("tls-cipher-list", Takes::Value("CIPHERS"), "Set `tls.DEFAULT_CIPHERS`"),
    flag("tls-keylog", Takes::Value("FILE"), "Add every connection's secrets to a file, for debugging"),
];

const DIAGNOSTICS: &[Flag] = &[
    flag("coverage", Takes::Nothing, "Report which code ran: a table, lcov.info and a page"),
    flag("coverage-dir", Takes::Value("FOLDER"), "Where that goes (default: coverage)"),
    flag("coverage-include", Takes::Value("GLOB"), "Report only on such files"),
    flag("coverage-exclude", Takes::Value("GLOB"), "Leave out such files (default: the test files)"),
    flag("coverage-node-modules", Takes::Nothing, "Report on node_modules too"),
    flag("coverage-threshold", Takes::Value("PERCENT"), "Exit with 1 if fewer of the lines ran"),
    flag("prof", Takes::Nothing, "Say where the time went, and write a flame graph"),
    flag("cpu-prof", Takes::Nothing, "Write a .cpuprofile"),
    flag("cpu-prof-dir", Takes::Value("FOLDER"), "Where that goes"),
    flag("cpu-prof-name", Takes::Value("NAME"), "Its name"),
    flag("cpu-prof-interval", Takes::Value("US"), "Microseconds between samples (default: 1000)"),
    flag("inspect", Takes::Optional("[HOST:]PORT"), "Serve the DevTools protocol (default: 127.0.0.1:9229)"),
    flag("inspect-wait", Takes::Optional("[HOST:]PORT"), "The same, and wait for a client before running"),
    flag("inspect-brk", Takes::Optional("[HOST:]PORT"), "The same, and pause at the program's first statement"),
    flag("inspect-port", Takes::Value("[HOST:]PORT"), "The default address for those and inspector.open"),
];

/// Each of these options means nothing without one of the others.
pub const NEEDS: &[(&str, &[&str])] = &[
    ("coverage-dir", &["coverage"]),
    ("coverage-exclude", &["coverage"]),
    ("coverage-include", &["coverage"]),
    ("coverage-node-modules", &["coverage"]),
    ("coverage-threshold", &["coverage"]),
    ("cpu-prof-dir", &["cpu-prof"]),
    ("cpu-prof-name", &["cpu-prof"]),
    ("cpu-prof-interval", &["cpu-prof", "prof"]),
    ("executable", &["build-snapshot", "build-snapshot-config"]),
    ("executable-include", &["build-executable"]),
    ("snapshot-keep", &["build-snapshot", "build-snapshot-config"]),
    ("verify-snapshot", &["snapshot-blob"]),
    ("watch-kill-signal", &["watch", "watch-path"]),
    ("watch-preserve-output", &["watch", "watch-path"]),
];

/// With each of these, the process runs no program itself, or cannot use compiled code.
pub const WITHOUT_CACHE: &[&str] = &[
    "no-compile-cache",
    "build-executable",
    "build-snapshot",
    "build-snapshot-config",
    "snapshot-blob",
    "check",
    "run",
    "test",
    "watch",
    "watch-path",
    "coverage",
    "print-bytecode",
];

/// Other names for options.
pub const ALIASES: &[(&str, &str)] = &[
    ("loader", "experimental-loader"),
    ("debug-port", "inspect-port"),
    ("enable-network-family-autoselection", "network-family-autoselection"),
    ("experimental-require-module", "require-module"),
    ("no-experimental-require-module", "no-require-module"),
    ("no-experimental-strip-types", "no-strip-types"),
    ("experimental-strip-types", "strip-types"),
    ("experimental-test-isolation", "test-isolation"),
    ("perf-basic-prof-only-functions", "perf-basic-prof"),
    ("report-directory", "report-dir"),
];

/// The options whose value is a whole number: the least that it may be, and what it counts.
pub const COUNTS: &[(&str, u32, &str)] = &[
    ("cpu-prof-interval", 1, "microseconds"),
    ("max-heap-size", 1, "MiB"),
    ("max-http-header-size", 1, "bytes"),
    ("max-old-space-size", 1, "MiB"),
    ("network-family-autoselection-attempt-timeout", 1, "milliseconds"),
    ("stack-trace-limit", 0, "frames"),
    ("test-concurrency", 0, "files"),
    ("test-timeout", 0, "milliseconds"),
];

/// `Options::apply_flag` takes these.
pub const ENGINE: &[Flag] = &[
    flag("jitless", Takes::Nothing, "Make no machine code at all"),
    flag("max-tier", Takes::Value("TIER"), "Stop functions at `interpreter`, `baseline` or `optimizer` (the default)"),
    flag(
        "disable-wasm-trap-handler",
        Takes::Nothing,
        "Check the bounds of WebAssembly's memories, and reserve no guard pages",
    ),
    flag("trace-tiers", Takes::Nothing, "Say what is compiled, how long it takes, and why code is discarded"),
    flag("print-ir", Takes::Nothing, "Print the optimizer's graph of each function"),
    flag("perf-basic-prof", Takes::Nothing, "Name machine code in /tmp/perf-PID.map, for Linux perf"),
    flag("no-inline-shapes", Takes::Nothing, "For measuring: have baseline code read shapes from its caches' data"),
    flag("eager-tiers", Takes::Nothing, "For testing: compile each function and pattern on its first run"),
    flag("deopt-stress", Takes::Nothing, "For testing: leave optimized code often, for no reason"),
    flag("gc-stress", Takes::Optional("N"), "For testing: collect garbage every N allocations (default 1)"),
];

/// The options whose value must be one of a few words.
pub const CHOICES: &[(&str, &[&str])] = &[
    ("disable-proto", &["delete", "throw"]),
    ("dns-result-order", &["verbatim", "ipv4first", "ipv6first"]),
    ("test-isolation", &["process", "none"]),
    ("trace-require-module", &["all", "no-node-modules"]),
    ("input-type", &["commonjs", "module", "commonjs-typescript", "module-typescript"]),
    ("unhandled-rejections", &["throw", "strict", "warn", "warn-with-error-code", "none"]),
];

const GROUPS: &[(&str, &[Flag])] = &[
    ("What to run", ACTIONS),
    ("Modules", MODULES),
    ("Watching", WATCHING),
    ("Tests", TESTS),
    ("Errors and warnings", ERRORS),
    ("Runtime", RUNTIME),
    ("TLS and proxies", TLS),
    ("Coverage and profiles", DIAGNOSTICS),
    ("Engine", ENGINE),
];

pub fn all() -> impl Iterator<Item = &'static Flag> {
    GROUPS.iter().flat_map(|&(_, flags)| flags)
}

impl Flag {
    /// Whether it can stand with no value, and so be taken back by its opposite.
    pub fn is_switch(&self) -> bool {
        matches!(self.takes, Takes::Nothing | Takes::Optional(_))
    }

    pub fn is_in(&self, group: &[Flag]) -> bool {
        group.iter().any(|flag| flag.long == self.long)
    }
}

pub fn bash_completion() -> String {
    let names: Vec<String> = all().map(|flag| format!("--{}", flag.long)).collect();
    format!("complete -o default -W '{}' glowplug", names.join(" "))
}

/// Gulp and other tools read this list to learn which of their arguments are meant for the engine. They look for the
/// heading, and for two spaces before each name.
pub fn engine_options() -> String {
    let lines: Vec<String> = ENGINE.iter().map(|Flag { long, help, .. }| format!("  --{long} ({help})")).collect();
    format!("Glowplug has its own engine, and not V8.\n\nOptions:\n{}", lines.join("\n"))
}

pub fn help() -> String {
    let mut text = String::from("Usage: glowplug [OPTIONS] [FILE | -] [ARGUMENTS]\n\nRuns JavaScript, as Node does.\n");
    for &(title, flags) in GROUPS {
        let _ = writeln!(text, "\n{title}:");
        for Flag { long, short, takes, help } in flags {
            let value = match takes {
                Takes::Nothing => String::new(),
                Takes::Value(name) => format!("={name}"),
                Takes::Optional(name) => format!("[={name}]"),
                Takes::Code => " [CODE]".into(),
            };
            let short = short.map_or("   ".into(), |letter| format!("-{letter},"));
            let _ = writeln!(text, "  {short} {:<34} {help}", format!("--{long}{value}"));
        }
    }
    text
}
