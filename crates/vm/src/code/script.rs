//! Scripts, and compiling their source to bytecode.

use crate::Vm;
use crate::code::Code;
use crate::execution::{Completion, Scope, Throw};
use crate::memory::cell::cell;
use crate::memory::{Bytes, Cell, Kind};
use crate::object::{Function, Object};
use crate::observation::Activity;
use crate::realm::{Intrinsic, Realm};
use crate::value::{Flat, JsString, Units, Value};
use glowplug_bytecode::{Body, CompileError, Counting, FunctionTemplate, Goal, Options, Source};

cell! {
    pub struct Script {
        pub source: Flat,
        /// A path or URL, for messages.
        pub name: JsString,
        pub id: u32,
        /// The module whose code this is, or for `eval` code the script that ran it. `undefined` at first.
        pub owner: Value,
        pub(super) line_starts: Option<Bytes>,
        /// For `eval` code, the function that ran it and the position in that function's bytecode.
        pub caller: Option<Code>,
        pub caller_position: u32,
        pub(crate) top_level: Option<Code>,
        /// How it was compiled: for a function's body, the parameters with commas between; for the `Function`
        /// constructor, where they end; otherwise `undefined`.
        pub(super) parameters: Value,
        /// Where the source starts in a larger text. The column's offset is for the first line alone.
        pub line_offset: i32,
        pub column_offset: i32,
        /// The host's function that does this script's `import()`s, in the place of the module loader.
        pub importer: Option<Object>,
    }
}

cell! {
    /// What the front end noted of a scope, for compiling the code inside it later.
    pub struct ScopeInfo {
        pub parent: Option<ScopeInfo>,
        pub description: Bytes,
    }
}

impl ScopeInfo {
    pub(crate) fn new(vm: &mut Vm, parent: Option<ScopeInfo>, description: &[u8]) -> Completion<ScopeInfo> {
        let description = Bytes::new(vm, description)?;
        let info: ScopeInfo = vm.new_cell(Kind::ScopeInfo);
        info.set_parent(vm, parent);
        info.set_description(vm, description);
        Ok(info)
    }

    /// The descriptions from `innermost` outwards.
    pub fn chain(vm: &Vm, innermost: Option<ScopeInfo>) -> Vec<&[u8]> {
        std::iter::successors(innermost, |info| info.parent(vm)).map(|info| info.description(vm).get(vm)).collect()
    }
}

/// Both count from one. A negative offset of the script can bring either down to zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineAndColumn {
    pub line: u32,
    pub column: u32,
}

fn ends_line(unit: u16) -> bool {
    matches!(unit, 10 | 13 | 0x2028 | 0x2029)
}

impl Script {
    /// The library's own JavaScript: its functions show as native, and see only the realm's `library_scope`.
    pub const BUILT_IN: u16 = 1;
    /// From `eval` or the `Function` constructor.
    pub const EVAL: u16 = 2;
    /// The embedder's own: coverage, the compile cache and the list of scripts leave it out.
    pub const INTERNAL: u16 = 4;
    pub const MODULE: u16 = 8;
    /// It sees the standard objects as they were, and the realm's `protected_scope` in the place of the globals.
    pub const PROTECTED: u16 = 16;
    /// It stands for a module of WebAssembly. It has no source, and a position in it is a count of bytes.
    pub const FOREIGN: u16 = 32;
    /// It is among [`Vm::scripts`].
    pub(crate) const LISTED: u16 = 64;
    /// What is compiled of it goes into the profile of code.
    pub(super) const PROFILED: u16 = 128;
    /// It is being compiled ahead, and no program has it yet.
    pub(crate) const PREPARING: u16 = 256;
    /// Its source is compiled more than once: see `prepared.rs`.
    pub(super) const SHARED: u16 = 512;

    pub fn new(vm: &mut Vm, source: JsString, name: JsString, flags: u16) -> Script {
        let (source, id) = (source.flatten(vm), vm.roots.script_count(vm).wrapping_add(1));
        let script: Script = vm.new_cell(Kind::Script);
        vm.roots.set_script_count(vm, id);
        script.set_source(vm, source);
        script.set_name(vm, name);
        script.set_id(vm, id);
        script.set_owner(vm, Value::UNDEFINED);
        script.set_parameters(vm, Value::UNDEFINED);
        script.set_flags(vm, flags);
        script
    }

    /// For `eval` and the `Function` constructor. It takes the name of the running script, from which its `import()`s
    /// start.
    pub fn for_eval(vm: &mut Vm, source: JsString) -> Completion<Script> {
        if vm.realm().has(vm, Realm::REFUSES_EVAL) {
            let message = "Code generation from strings disallowed for this context";
            return Err(vm.throw_error(Intrinsic::EvalErrorPrototype, message));
        }
        let (code, position) = vm.running_script_position().unzip();
        let owner = code.and_then(|code| code.script(vm));
        let script = Script::new(vm, source, owner.map_or(JsString::EMPTY, |owner| owner.name(vm)), Script::EVAL);
        script.set_owner(vm, owner.map_or(Value::UNDEFINED, Value::cell));
        script.set_caller(vm, code);
        script.set_caller_position(vm, position.unwrap_or(0));
        script.set_importer(vm, owner.and_then(|owner| owner.importer(vm)));
        Ok(script)
    }

    pub fn text(self, vm: &Vm) -> Source<'_> {
        match self.source(vm).units(vm) {
            Units::Latin1(bytes) => Source::Latin1(bytes),
            Units::Utf16(units) => Source::Utf16(units),
        }
    }

    pub fn options(self, vm: &Vm) -> Options<'_> {
        Options {
            stack_limit: vm.stack_limit(),
            eager: vm.options.eager_bytecode,
            builtin: self.has(vm, Script::BUILT_IN),
            counting: if self.has(vm, Script::BUILT_IN | Script::INTERNAL) {
                Counting::Nothing
            } else {
                vm.coverage.counting
            },
            maps: false,
        }
    }

    /// The first pass. It allocates nothing, so a direct `eval`'s scopes can be borrowed from the heap.
    pub fn parse(self, vm: &Vm, goal: Goal) -> Result<FunctionTemplate, CompileError> {
        glowplug_bytecode::compile(self.text(vm), goal, self.options(vm))
    }

    /// Its top level, as it was first compiled inside these scopes.
    pub(super) fn parse_again(
        self,
        vm: &Vm,
        scopes: Option<ScopeInfo>,
        options: Options,
    ) -> Result<Body, CompileError> {
        if self.has(vm, Script::MODULE) {
            return glowplug_bytecode::compile_module(self.text(vm), options).map(|module| module.link.body);
        }
        let (chain, list) =
            (ScopeInfo::chain(vm, scopes), self.parameters(vm).as_string().map(|list| list.to_rust(vm)));
        let parameters: Option<Vec<&str>> = list.as_ref().map(|list| list.split_terminator(',').collect());
        let goal = match (&parameters, self.parameters(vm).as_number()) {
            (Some(parameters), _) => Goal::FunctionBody { parameters },
            (_, Some(end)) => Goal::DynamicFunction { parameters_end: end as u32 },
            _ if !chain.is_empty() => Goal::DirectEval { scopes: &chain },
            _ if self.has(vm, Script::EVAL) => Goal::IndirectEval,
            _ => Goal::Script,
        };
        glowplug_bytecode::compile(self.text(vm), goal, options).map(|template| template.body)
    }

    /// Makes the function that `parse` described, in the current realm, inside these scopes.
    pub fn instantiate(
        self,
        vm: &mut Vm,
        template: &FunctionTemplate,
        scopes: Option<ScopeInfo>,
        scope: Option<Scope>,
    ) -> Completion<Function> {
        let code = Code::from_template(vm, vm.realm(), self, template, scopes)?;
        self.set_top_level(vm, Some(code));
        self.register(vm)?;
        Ok(Function::closure(vm, code, scope))
    }

    /// The function for a goal with no scopes around it. Top-level code is called with the global object as `this`.
    pub fn compile(self, vm: &mut Vm, goal: Goal) -> Completion<Function> {
        vm.during(Activity::Compiling, |vm| self.compile_now(vm, goal))
    }

    fn compile_now(self, vm: &mut Vm, goal: Goal) -> Completion<Function> {
        let parameters = match goal {
            Goal::DynamicFunction { parameters_end } => parameters_end.into(),
            Goal::FunctionBody { parameters } => JsString::from_text(vm, &parameters.join(","))?.into(),
            _ => Value::UNDEFINED,
        };
        self.set_parameters(vm, parameters);
        // A comma within a name would make two lists of parameters look the same.
        let is_plain = !matches!(goal, Goal::FunctionBody { parameters } if parameters.iter().any(|name| name.is_empty() || name.contains(',')));
        if is_plain && let Some(code) = self.take_prepared(vm)?.and_then(|script| script.top_level(vm)) {
            return Ok(Function::closure(vm, code, None));
        }
        let template = self.parse(vm, goal).map_err(|error| self.refuse(vm, &error))?;
        self.note_parsed(vm);
        self.instantiate(vm, &template, None, None)
    }

    /// Throws for an error in this source. Its place is the error's own, unless the source was made at run time.
    #[cold]
    pub fn refuse(self, vm: &mut Vm, error: &CompileError) -> Throw {
        let throw = vm.compile_error(error);
        if !self.has(vm, Script::EVAL) {
            vm.thrown_at = Some(crate::execution::error::ThrowSite::Source(self, error.start));
        }
        throw
    }

    pub fn line_and_column(self, vm: &mut Vm, position: u32) -> Completion<LineAndColumn> {
        let table = self.line_starts(vm).map_or_else(|| self.find_line_starts(vm), Ok)?;
        let (starts, _) = table.get(vm).as_chunks();
        let line = starts.partition_point(|&start| u32::from_ne_bytes(start) <= position);
        let start = u32::from_ne_bytes(starts[line - 1]).max(self.first_column(vm));
        let column_offset = if line == 1 { self.column_offset(vm) } else { 0 };
        Ok(LineAndColumn {
            line: (line as u32).saturating_add_signed(self.line_offset(vm)),
            column: (position.saturating_sub(start) + 1).saturating_add_signed(column_offset),
        })
    }

    /// A byte order mark takes up no column.
    fn first_column(self, vm: &Vm) -> u32 {
        u32::from(self.source(vm).units(vm).get(0) == Some(0xfeff))
    }

    fn find_line_starts(self, vm: &mut Vm) -> Completion<Bytes> {
        let units = self.source(vm).units(vm);
        let is_break = |&(at, unit): &(usize, u16)| ends_line(unit) && !(unit == 13 && units.get(at + 1) == Some(10));
        let starts = units.iter().enumerate().filter(is_break).map(|(at, _)| at as u32 + 1);
        let bytes: Vec<u8> = std::iter::once(0).chain(starts).flat_map(u32::to_ne_bytes).collect();
        let table = Bytes::new(vm, &bytes)?;
        self.set_line_starts(vm, Some(table));
        self.note_lines(vm);
        Ok(table)
    }

    /// The line that holds `position`, without its terminator: the part before that, and the rest.
    pub fn line_at(self, vm: &Vm, position: u32) -> [Units<'_>; 2] {
        let units = self.source(vm).units(vm);
        let position = (position as usize).min(units.len());
        let start =
            units.slice(0, position).iter().rposition(ends_line).map_or(self.first_column(vm) as usize, |at| at + 1);
        let position = position.max(start);
        let rest = units.slice(position, units.len());
        [units.slice(start, position), rest.slice(0, rest.iter().position(ends_line).unwrap_or(rest.len()))]
    }
}

impl Code {
    /// If its script is its body alone, its parameters with commas between.
    pub fn separate_parameters(self, vm: &Vm) -> Option<JsString> {
        self.script(vm).filter(|script| script.top_level(vm) == Some(self))?.parameters(vm).as_string()
    }
}

impl Vm {
    #[cold]
    pub fn compile_error(&mut self, error: &CompileError) -> Throw {
        if error.too_deep { self.overflow() } else { self.syntax_error(&error.message) }
    }
}
