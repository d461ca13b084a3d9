//! The entry points: source text in, bytecode out.

use crate::description::{Description, Origin};
use crate::generator::Generator;
use crate::{CompileError, CompiledFunction, CompiledModule, Counting, FunctionTemplate, Source};
use glowplug_syntax::{self as syntax, ParseOptions, StackLimit, Surroundings};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub stack_limit: StackLimit<'a>,
    /// Compiles inner functions now, rather than on their first calls.
    pub eager: bool,
    /// The engine's own JavaScript: strict, and with `$call(f, thisValue, ...args)` as a plain call.
    pub builtin: bool,
    pub counting: Counting,
    /// Gives each function a [`DebugMap`](crate::DebugMap).
    pub maps: bool,
}

/// What the whole source is.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    Script,
    IndirectEval,
    /// `scopes` are the descriptions that the call's `Constant::Scope` leads to, innermost first.
    DirectEval {
        scopes: &'a [&'a [u8]],
    },
    /// The body of a function with these parameters, as a CommonJS module is.
    FunctionBody {
        parameters: &'a [&'a str],
    },
    /// One function expression whose name binds nothing, and whose `)` is at `parameters_end` or starts the next line.
    DynamicFunction {
        parameters_end: u32,
    },
}

impl<'a> Options<'a> {
    fn for_parser(self, mut surroundings: Surroundings) -> ParseOptions<'a> {
        if self.builtin {
            surroundings |= Surroundings::BUILTIN | Surroundings::STRICT;
        }
        ParseOptions { stack_limit: self.stack_limit, eager: self.eager, surroundings }
    }
}

/// Scripts and evals give a function of no parameters that returns the completion value. Script and indirect eval code
/// take the global object as `this`; direct eval code closes over the scope of its call.
pub fn compile(source: Source, goal: Goal, options: Options) -> Result<FunctionTemplate, CompileError> {
    let (goal, scopes): (_, &[&[u8]]) = match goal {
        Goal::Script => (syntax::Goal::Script, &[]),
        Goal::IndirectEval => (syntax::Goal::IndirectEval, &[]),
        Goal::DirectEval { scopes } => (syntax::Goal::DirectEval, scopes),
        Goal::FunctionBody { parameters } => (syntax::Goal::FunctionBody { parameters }, &[]),
        Goal::DynamicFunction { parameters_end } => (syntax::Goal::DynamicFunction { parameters_end }, &[]),
    };
    let call_site = scopes.first().map(|bytes| Description::new(bytes).header().surroundings);
    let parsing = options.for_parser(call_site.unwrap_or_default() - Surroundings::MODULE);
    let tree = syntax::parse(source, goal, parsing)?;
    Generator::new(&tree, scopes, Origin { surroundings: parsing.surroundings, position: 0 }, options).root()
}

/// Compiles a `Body::Lazy`. `source` is the whole script, and `scopes` describe those around it, innermost first.
pub fn compile_lazy(
    source: Source,
    saved: &[u8],
    scopes: &[&[u8]],
    options: Options,
) -> Result<CompiledFunction, CompileError> {
    let (origin, record) = Origin::read(saved);
    let tree = syntax::parse_function(source, record, options.for_parser(origin.surroundings))?;
    Generator::new(&tree, scopes, origin, options).root_body()
}

pub fn compile_module(source: Source, options: Options) -> Result<CompiledModule, CompileError> {
    let parsing = options.for_parser(Surroundings::MODULE | Surroundings::STRICT);
    let tree = syntax::parse(source, syntax::Goal::Module, parsing)?;
    Generator::new(&tree, &[], Origin { surroundings: parsing.surroundings, position: 0 }, options).module()
}
