//! The command line.

use glowplug::Options;
use lexopt::Arg::{Long, Short, Value};
use lexopt::ValueExt;
use std::path::PathBuf;

pub const HELP: &str = "\
Usage: glowplug [OPTIONS] FILE
       glowplug [OPTIONS] -e CODE

Runs JavaScript. A FILE that ends in .mjs is a module, and any other is a CommonJS file.

Options:
  -e, --eval CODE    Run CODE as a script
  -p, --print CODE   Run CODE as a script, and print its value
  -h, --help         Print this help
  -v, --version      Print the version

Engine:
  --jitless          Make no machine code at all
  --max-tier=TIER    Stop functions at `interpreter` or `baseline`
  --print-bytecode   Print each function's bytecode as it is compiled
  --perf-map         Name machine code in /tmp/perf-PID.map, for Linux perf

Testing the engine:
  --eager-tiers      Compile each function and pattern on its first run
  --gc-stress[=N]    Collect garbage every N allocations (default 1)
";

pub enum Program {
    File(PathBuf),
    Code { source: String, print: bool },
}

pub enum Command {
    Help,
    Version,
    Run { program: Program, options: Options, print_bytecode: bool },
}

pub fn parse(mut parser: lexopt::Parser) -> Result<Command, lexopt::Error> {
    let (mut program, mut options, mut print_bytecode) = (None, Options::default(), false);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('h') | Long("help") => return Ok(Command::Help),
            Short('v') | Long("version") => return Ok(Command::Version),
            Short('e' | 'p') | Long("eval" | "print") => {
                let print = matches!(argument, Short('p') | Long("print"));
                program = Some(Program::Code { source: parser.value()?.string()?, print });
            }
            Long("print-bytecode") => print_bytecode = true,
            Long(name) => {
                let (name, value) = (name.to_owned(), parser.optional_value().map(ValueExt::string).transpose()?);
                options.apply_flag(&name, value.as_deref())?;
            }
            Short(letter) => return Err(format!("unknown option -{letter}").into()),
            // The rest belongs to the program.
            Value(file) => {
                program.get_or_insert(Program::File(file.into()));
                break;
            }
        }
    }
    Ok(Command::Run { program: program.ok_or("nothing to run")?, options, print_bytecode })
}
