//! Development tasks: `cargo xtask TASK`.

mod bench;
mod test262;

use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask test262 [OPTIONS] [FILTER...]

Runs the checkout of tc39/test262 in TEST262_DIR, or else in ~/.cache/test262, and compares the failures with
xtask/test262-known-failures.txt. A FILTER keeps the tests whose path contains it.

  --update          Rewrite the list of known failures, for the tests that ran
  --verbose         Show known failures too
  --proposals       Also run the proposals in features.txt
  --timeout=SECONDS Fail a test that takes longer (default 60)
  --jitless, --max-tier=TIER, --eager-tiers, --deopt-stress, --gc-stress[=N]
                    As for the glowplug command

Usage: cargo xtask bench embed [memory] [start] [calls] [interrupts]

Measures embedding, beside rquickjs and Boa. It needs Linux, npm and a C compiler.
";

fn main() -> anyhow::Result<ExitCode> {
    let mut arguments = lexopt::Parser::from_env();
    match arguments.next()? {
        Some(lexopt::Arg::Value(task)) if task == "test262" => test262::main(arguments),
        Some(lexopt::Arg::Value(task)) if task == "bench" => bench::main(arguments),
        _ => {
            eprint!("{USAGE}");
            Ok(ExitCode::FAILURE)
        }
    }
}
