//! Runs one `.wast` script, through the JavaScript API. `driver.js` is the other half.

use super::probe::{self, Target};
use anyhow::{Context, Result, anyhow, bail, ensure};
use glowplug::{Options, Runtime};
use serde_json::json;
use std::collections::{BTreeMap, HashMap};
use wasmparser::{Export, ExternalKind, Parser, Payload, Validator, WasmFeatures};
use wast::lexer::Lexer;
use wast::parser::ParseBuffer;
use wast::token::Id;
use wast::{QuoteWat, QuoteWatTest, Wast, WastDirective, WastExecute, WastRet};

#[derive(Default)]
pub struct Tally {
    pub passed: u32,
    pub left_out: u32,
    /// From a path and a line to the reason.
    pub failures: BTreeMap<String, String>,
}

/// What stops a command that needs an absent feature, or a module that does.
#[derive(Debug)]
struct LeftOut;

impl std::fmt::Display for LeftOut {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("left out")
    }
}

/// The words that an action gives, or the error that it throws.
type Outcome = Result<Vec<u64>, String>;

struct Session {
    runtime: Runtime,
    /// Every module that has been defined. The driver keeps each instance under its module's number.
    binaries: Vec<Vec<u8>>,
    exports: Vec<HashMap<String, Target>>,
    numbers: HashMap<String, usize>,
}

fn exports_of(binary: &[u8]) -> HashMap<String, Target> {
    let Ok(types) = Validator::new_with_features(WasmFeatures::all()).validate_all(binary) else {
        return HashMap::new();
    };
    let describe = |Export { name, kind, index }| match kind {
        ExternalKind::Func => {
            Some((name.into(), Target::Function(types[types.as_ref().core_function_at(index)].unwrap_func().clone())))
        }
        ExternalKind::Global => Some((name.into(), Target::Global(types.as_ref().global_at(index)))),
        _ => None,
    };
    let sections = Parser::new(0).parse_all(binary).filter_map(|payload| match payload {
        Ok(Payload::ExportSection(section)) => Some(section),
        _ => None,
    });
    sections.flatten().flatten().filter_map(describe).collect()
}

fn expect_error(outcome: Outcome, class: &str) -> Result<()> {
    ensure!(outcome.as_ref().is_err_and(|error| error.starts_with(class)), "gave {outcome:?} and no {class}");
    Ok(())
}

impl Session {
    /// The request is the name of one of the driver's commands, and its arguments after the binary.
    fn ask(runtime: &mut Runtime, binary: &[u8], request: serde_json::Value) -> Result<Outcome> {
        let answer = runtime.with(|cx| {
            let arguments = [cx.array_buffer(binary)?, cx.string(&request.to_string())?];
            let function = cx.get(cx.global(), "answer")?;
            let answer = cx.call(function, cx.global(), &arguments)?;
            cx.to_string(answer)
        });
        let answer = answer.map_err(|error| anyhow!("{error}"))?;
        Ok(match answer.strip_prefix("gave") {
            Some(words) => Ok(words.split_whitespace().map(str::parse).collect::<Result<_, _>>()?),
            None if answer == "left out" => bail!(LeftOut),
            None => Err(answer),
        })
    }

    fn define(&mut self, name: Option<Id>, binary: Vec<u8>) -> usize {
        self.numbers.extend(name.map(|name| (name.name().into(), self.binaries.len())));
        self.exports.push(exports_of(&binary));
        self.binaries.push(binary);
        self.binaries.len() - 1
    }

    /// With no name, it is the last.
    fn number_of(&self, name: Option<Id>) -> Result<usize> {
        name.map_or(self.binaries.len().checked_sub(1), |name| self.numbers.get(name.name()).copied())
            .context("no such module")
    }

    fn instantiate(&mut self, name: Option<Id>, binary: Vec<u8>) -> Result<Outcome> {
        let number = self.define(name, binary);
        Session::ask(&mut self.runtime, &self.binaries[number], json!(["instantiate", number]))
    }

    fn execute(&mut self, action: WastExecute) -> Result<Outcome> {
        let (module, name, arguments) = match action {
            WastExecute::Wat(mut module) => {
                return Session::ask(&mut self.runtime, &module.encode()?, json!(["instantiate", "unnamed"]));
            }
            WastExecute::Invoke(call) => (call.module, call.name, call.args),
            WastExecute::Get { module, global, .. } => (module, global, Vec::new()),
        };
        let number = self.number_of(module)?;
        Session::ask(&mut self.runtime, &[], json!(["require", number]))?.map_err(|error| anyhow!(error))?;
        let probe = probe::module_for(self.exports[number].get(name).context("no such export")?, &arguments)?;
        Session::ask(&mut self.runtime, &probe, json!(["probe", number, name]))
    }

    /// Text that is malformed is the parser's business, and is not run.
    fn refuse(&mut self, mut module: QuoteWat) -> Result<bool> {
        let Ok(QuoteWatTest::Binary(binary)) = module.to_test() else { return Ok(false) };
        expect_error(Session::ask(&mut self.runtime, &binary, json!(["refuse"]))?, "CompileError").map(|()| true)
    }

    /// False if it is no test of an engine.
    fn command(&mut self, directive: WastDirective) -> Result<bool> {
        use WastDirective::*;
        let outcome = match directive {
            Module(mut module) => self.instantiate(module.name(), module.encode()?)?,
            ModuleDefinition(mut module) => {
                let number = self.define(module.name(), module.encode()?);
                Session::ask(&mut self.runtime, &self.binaries[number], json!(["compile"]))?
            }
            ModuleInstance { instance, module, .. } => {
                self.instantiate(instance, self.binaries[self.number_of(module)?].clone())?
            }
            Register { name, module, .. } => {
                let number = self.number_of(module)?;
                Session::ask(&mut self.runtime, &[], json!(["register", number, name]))?
            }
            Invoke(call) => self.execute(WastExecute::Invoke(call))?,
            AssertReturn { exec, results, .. } => {
                let words = self.execute(exec)?.map_err(|error| anyhow!(error))?;
                let take = |rest, result: &WastRet| {
                    if let WastRet::Core(expected) = result { probe::take_match(expected, rest) } else { None }
                };
                ensure!(results.iter().try_fold(&words[..], take) == Some(&[]), "gave {words:x?}");
                return Ok(true);
            }
            AssertMalformed { module, .. } | AssertInvalid { module, .. } => return self.refuse(module),
            AssertTrap { exec, .. } => return expect_error(self.execute(exec)?, "RuntimeError").map(|()| true),
            AssertException { exec, .. } => return expect_error(self.execute(exec)?, "Exception").map(|()| true),
            AssertExhaustion { call, .. } => {
                return expect_error(self.execute(WastExecute::Invoke(call))?, "RangeError").map(|()| true);
            }
            AssertUnlinkable { module, .. } => {
                return expect_error(self.execute(WastExecute::Wat(module))?, "LinkError").map(|()| true);
            }
            _ => bail!("the runner does not know this command"),
        };
        outcome.map(|_| true).map_err(|error| anyhow!(error))
    }
}

fn lexer_for(text: &str) -> Lexer<'_> {
    let mut lexer = Lexer::new(text);
    lexer.allow_confusing_unicode(true);
    lexer
}

pub fn run(path: &str, text: &str, options: Options, tally: &mut Tally) -> Result<()> {
    let text = &super::legacy::unfold(&lexer_for(text))?;
    let (buffer, mut runtime) = (ParseBuffer::new_with_lexer(lexer_for(text))?, Runtime::new(options)?);
    runtime.eval::<()>("driver.js", include_str!("driver.js")).map_err(|error| anyhow!("{error}"))?;
    let mut session = Session { runtime, binaries: Vec::new(), exports: Vec::new(), numbers: HashMap::new() };
    for directive in wast::parser::parse::<Wast>(&buffer)?.directives {
        let span = directive.span();
        match session.command(directive) {
            Ok(is_test) => tally.passed += u32::from(is_test),
            Err(error) if error.is::<LeftOut>() => tally.left_out += 1,
            Err(error) => {
                _ = tally.failures.insert(format!("{path}:{}", span.linecol_in(text).0 + 1), error.to_string())
            }
        }
    }
    Ok(())
}
