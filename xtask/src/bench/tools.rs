//! Command-line tools, unmodified, each with a small job: a first run, and a later one with each runtime's cache on.

use super::engines::{Engine, race};
use super::table::Table;
use super::{Bench, folder};
use anyhow::Result;

/// Each tool's name, its script within `node_modules`, and its arguments in `bench/tools`.
const JOBS: [(&str, &str, &str); 7] = [
    ("tsc", "typescript/bin/tsc", "--project ."),
    ("Prettier", "prettier/bin/prettier.cjs", "cart.js notes.md settings.yaml"),
    ("ESLint", "eslint/bin/eslint.js", "--config rules.js cart.js"),
    ("Mocha", "mocha/bin/mocha.js", "--reporter tap cart.spec.js"),
    ("marked", "marked/bin/marked.js", "--input notes.md"),
    ("Terser", "terser/bin/terser", "cart.js --compress --mangle"),
    ("js-yaml", "js-yaml/bin/js-yaml.js", "settings.yaml"),
];
/// The automatic cache is built in the second run, or on a busy machine a little later.
const RUNS_TO_FILL_CACHES: usize = 4;

fn running(engine: &Engine, script: &str, arguments: &str) -> Engine {
    let tool = engine.with(folder().join("node_modules").join(script));
    arguments.split(' ').fold(tool, |tool, argument| tool.with(argument)).in_folder(&folder().join("tools"))
}

pub fn all(bench: &Bench) -> Result<()> {
    let mut first = Table::new("A tool's first run, in ms", bench.runtimes());
    for (name, script, arguments) in JOBS {
        let engines = Vec::from_iter(bench.runtimes().map(|engine| running(engine, script, arguments)));
        first.add(name, race(&engines, bench.runs)?);
    }
    first.conclude();

    let mut later = Table::new("A later run, with caches on, in ms", bench.runtimes());
    for (name, script, arguments) in JOBS {
        let with_cache = |engine: &Engine| {
            let cache = bench.scratch.path().join(format!("cache of {}", engine.name));
            let tool = running(engine, script, arguments);
            tool.with_variable("XDG_CACHE_HOME", &cache).with_variable("NODE_COMPILE_CACHE", &cache)
        };
        let engines = Vec::from_iter(bench.runtimes().map(with_cache));
        race(&engines, RUNS_TO_FILL_CACHES)?;
        later.add(name, race(&engines, bench.runs)?);
    }
    later.conclude();
    Ok(())
}
