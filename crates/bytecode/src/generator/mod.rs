//! Turns a syntax tree into bytecode, in one pass.
//!
//! An expression is compiled for one of four purposes: `compute` puts its value in a given register, `value` leaves it
//! wherever it already is, `effect` drops it, and `branch` jumps on it. `compute` writes a variable's register only as
//! its last step, since the expression may read the variable or throw; any other register is its to use on the way.
//!
//! An error is noted and the walk is cut short, so nothing here returns a `Result`.

mod assignments;
mod calls;
mod classes;
mod closures;
mod conditions;
mod control;
mod coroutines;
mod counters;
mod disposal;
mod expressions;
mod functions;
mod globals;
mod literals;
mod loops;
mod mapping;
mod modules;
mod patterns;
mod references;
mod scopes;
mod statements;
mod switches;
mod variables;

use crate::description::Origin;
use crate::emitter::{Emitter, Label};
use crate::{
    CompileError, Const, Constant, Counting, FunctionTemplate, Hint, Options, Reg, Runtime, Site, SourcePosition, Text,
    op,
};
use control::Control;
use glowplug_syntax::{FunctionForm, Name, NodeId, Spelling, StackLimit, Surroundings, Tree};
use scopes::OpenScope;
use variables::Variable;

const HINT: Hint = Hint(0);
const SITE: Site = Site(0);

/// The function being compiled.
struct FunctionState {
    /// Tells apart the functions of one tree.
    serial: u32,
    form: FunctionForm,
    is_async: bool,
    is_generator: bool,
    surroundings: Surroundings,
    /// Where it is made, for the innermost scope around it. `None` for a module's body, which continues that scope.
    position: Option<u32>,
    /// Its first entry in `Generator::scopes`.
    first_scope: usize,
    /// How many scopes exist at run time around it.
    outer_depth: u32,
    controls: Vec<Control>,
    coroutine: Reg,
    /// Holds the completion value of a script or an `eval`.
    completion: Option<Reg>,
    /// Holds the resources of the innermost scope that has `using` declarations.
    resources: Reg,
    /// Where `?.` jumps.
    chain_end: Option<Label>,
    /// Where a derived constructor checks what it returns, and the register for that.
    epilogue: Option<(Label, Reg)>,
    /// As in [`crate::Appearance`], for the value being compiled.
    assigned_to: u32,
    /// Where a debugger shows the function as returning: at the end of a `return` statement, or else of the function.
    return_position: u32,
    /// The rest is for coverage. Nothing can reach the statement being compiled.
    is_dead: bool,
    /// Of the innermost list.
    last_statement: NodeId,
    claim: Option<counters::Claim>,
    /// Declarations that nothing uses. They become the last constants, so that the others are as without counters.
    unused_functions: Vec<FunctionTemplate>,
}

#[derive(Clone, Copy, Default)]
struct NameState {
    /// One more than the index in `Generator::variables` of the innermost variable of this name, or zero.
    variable: u32,
    /// The function in which the name was last made a constant, and that constant.
    serial: u32,
    constant: Const,
}

pub(crate) struct Generator<'a> {
    tree: &'a Tree<'a>,
    origin: Origin,
    stack_limit: StackLimit<'a>,
    counting: Counting,
    maps: bool,
    error: Option<CompileError>,
    code: Emitter,
    function: FunctionState,
    function_count: u32,
    /// From the outermost. The first `described_count` are known only by their descriptions.
    scopes: Vec<OpenScope<'a>>,
    described_count: usize,
    /// How many of the open scopes have an object in which names are looked up at run time.
    dynamic_count: u32,
    variables: Vec<Variable>,
    names: Vec<NameState>,
    /// The operands of the operator chains being compiled.
    spine: Vec<NodeId>,
}

/// An argument of a runtime function.
#[derive(Clone, Copy)]
enum Argument {
    Register(Reg),
    String(Const),
    Constant(Const),
    Bool(bool),
    Undefined,
}

impl From<Reg> for Argument {
    fn from(register: Reg) -> Argument {
        Argument::Register(register)
    }
}

fn text_of(spelling: Spelling) -> Text {
    if spelling.wide {
        Text::Wide(spelling.bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect())
    } else {
        Text::Narrow(spelling.bytes.into())
    }
}

impl<'a> Generator<'a> {
    pub fn new(tree: &'a Tree<'a>, scopes: &[&'a [u8]], origin: Origin, options: Options<'a>) -> Generator<'a> {
        let mut generator = Generator {
            tree,
            origin,
            stack_limit: options.stack_limit,
            counting: options.counting,
            maps: options.maps,
            error: None,
            code: Emitter::new(),
            function: FunctionState::new(FunctionForm::Script, origin.surroundings, Some(origin.position)),
            function_count: 0,
            scopes: Vec::with_capacity(scopes.len() + 8),
            described_count: scopes.len(),
            dynamic_count: 0,
            variables: Vec::with_capacity(16),
            names: vec![NameState::default(); tree.names.count()],
            spine: Vec::new(),
        };
        scopes.iter().rev().for_each(|bytes| generator.open_described_scope(bytes));
        generator.function.first_scope = scopes.len();
        generator
    }

    fn finish<T>(self, result: T) -> Result<T, CompileError> {
        self.error.map_or(Ok(result), Err)
    }

    #[cold]
    fn fail(&mut self, position: u32, message: String) {
        self.error.get_or_insert(CompileError { message, start: position, end: position, too_deep: false });
    }

    /// Whether the stack is too full to go into `node`, which is then an error.
    #[inline(always)]
    fn is_too_deep(&mut self, node: NodeId) -> bool {
        let is_past = self.stack_limit.is_reached();
        if is_past {
            self.give_up(self.tree[node].start);
        }
        is_past
    }

    #[cold]
    fn give_up(&mut self, position: u32) {
        self.error.get_or_insert_with(|| CompileError::too_deep(position));
        self.stack_limit.lowest = usize::MAX;
    }

    #[inline]
    fn is_strict(&self) -> bool {
        self.function.surroundings.contains(Surroundings::STRICT)
    }

    fn text(&self, name: Name) -> Text {
        text_of(self.tree.names.spelling(name))
    }

    fn string(&mut self, name: Name) -> Const {
        let state = &mut self.names[name.0 as usize];
        if state.serial != self.function.serial {
            state.serial = self.function.serial;
            state.constant = self.code.constant(Constant::String(text_of(self.tree.names.spelling(name))));
        }
        state.constant
    }

    fn name_argument(&mut self, name: Name) -> Argument {
        Argument::String(self.string(name))
    }

    fn text_argument(&mut self, text: &str) -> Argument {
        let text = match text.chars().map(u8::try_from).collect() {
            Ok(bytes) => Text::Narrow(bytes),
            Err(_) => Text::Wide(text.encode_utf16().collect()),
        };
        Argument::String(self.code.constant(Constant::String(text)))
    }

    /// Gives the position of an operation whose error message quotes `subject`.
    fn at_subject(&mut self, position: u32, subject: NodeId) {
        let subject = subject.is_some().then(|| (self.tree[subject].start, self.tree[subject].end));
        self.code.locate(SourcePosition { position, subject });
    }

    fn runtime(&mut self, dst: Reg, function: Runtime, arguments: &[Argument]) {
        let (top, count) = (self.code.top(), arguments.len() as u16);
        if let Some(&Argument::Register(first)) = arguments.first()
            && (0..)
                .zip(arguments)
                .all(|(index, argument)| matches!(*argument, Argument::Register(next) if next == first.plus(index)))
        {
            return self.code.emit(op::CallRuntime { dst, function, first, count });
        }
        for &argument in arguments {
            let dst = self.code.allocate();
            match argument {
                Argument::Register(src) => self.code.copy(dst, src),
                Argument::String(string) => self.code.emit(op::LoadString { dst, string }),
                Argument::Constant(constant) => self.code.emit(op::LoadConstant { dst, constant }),
                Argument::Bool(value) => self.code.emit(op::LoadBool { dst, value }),
                Argument::Undefined => self.code.emit(op::LoadUndefined { dst }),
            }
        }
        self.code.emit(op::CallRuntime { dst, function, first: if count == 0 { dst } else { top }, count });
        self.code.release(top);
    }

    fn runtime_effect(&mut self, function: Runtime, arguments: &[Argument]) {
        let unused = self.code.allocate();
        self.runtime(unused, function, arguments);
        self.code.release(unused);
    }

    /// Throws the error that `function` makes.
    fn throw_new(&mut self, function: Runtime, arguments: &[Argument]) {
        let error = self.code.allocate();
        self.runtime(error, function, arguments);
        self.code.emit(op::Throw { src: error });
        self.code.release(error);
    }

    fn throw_message(&mut self, function: Runtime, message: &str) {
        let message = self.text_argument(message);
        self.throw_new(function, &[message]);
    }
}

impl FunctionState {
    fn new(form: FunctionForm, surroundings: Surroundings, position: Option<u32>) -> FunctionState {
        FunctionState {
            serial: 0,
            form,
            is_async: false,
            is_generator: false,
            surroundings,
            position,
            first_scope: 0,
            outer_depth: 0,
            controls: Vec::new(),
            coroutine: Reg::CALLEE,
            completion: None,
            resources: Reg::CALLEE,
            chain_end: None,
            epilogue: None,
            assigned_to: 0,
            return_position: 0,
            is_dead: false,
            last_statement: NodeId::NONE,
            claim: None,
            unused_functions: Vec::new(),
        }
    }
}
