//! Compiling scripts, and calling functions.

use crate::context::Raw;
use crate::{Context, Result, Value};
use glowplug_vm::{Goal, JsString, Script};
use smallvec::SmallVec;

impl<'s> Context<'s> {
    /// Calls a function. See [`Context::apply`] for Rust's own types.
    pub fn call(&mut self, function: Value<'s>, this: Value<'s>, arguments: &[Value<'s>]) -> Result<'s> {
        let arguments: SmallVec<[Raw; 8]> = arguments.iter().map(|argument| argument.raw).collect();
        self.value(|vm| {
            vm.check_argument_count(arguments.len() as u64)?;
            function.raw.call(vm, this.raw, &arguments)
        })
    }

    fn compile(&mut self, name: &str, source: Value<'s>, goal: Goal, flags: u16) -> Result<'s> {
        self.value(|vm| {
            let (source, name) = (source.raw.to_string(vm)?, JsString::from_text(vm, name)?);
            Script::new(vm, source, name, flags).compile(vm, goal)
        })
    }

    /// Finds a script's syntax errors, and gives a function that runs it when called with the global object as `this`.
    pub fn compile_script(&mut self, name: &str, source: &str) -> Result<'s> {
        let source = self.string(source)?;
        self.compile_script_from(name, source)
    }

    /// `compile_script`, for a source that is already a JavaScript string.
    pub fn compile_script_from(&mut self, name: &str, source: Value<'s>) -> Result<'s> {
        self.compile(name, source, Goal::Script, 0)
    }

    /// A function with this body, which is how a CommonJS file runs.
    pub fn compile_function(&mut self, name: &str, parameters: &[&str], body: &str) -> Result<'s> {
        let body = self.string(body)?;
        self.compile_function_from(name, parameters, body)
    }

    /// `compile_function`, for a body that is already a JavaScript string.
    pub fn compile_function_from(&mut self, name: &str, parameters: &[&str], body: Value<'s>) -> Result<'s> {
        self.compile(name, body, Goal::FunctionBody { parameters }, 0)
    }

    /// `compile_function`, for the host's own code. Coverage, the compile cache and the list of scripts leave it out.
    pub fn compile_internal_function(&mut self, name: &str, parameters: &[&str], body: &str) -> Result<'s> {
        let body = self.string(body)?;
        self.compile(name, body, Goal::FunctionBody { parameters }, Script::INTERNAL)
    }

    /// Runs a script, and gives the value of its last statement.
    pub fn eval(&mut self, name: &str, source: &str) -> Result<'s> {
        let script = self.compile_script(name, source)?;
        self.call(script, self.global(), &[])
    }

    /// `new constructor(...arguments)`
    pub fn construct(&mut self, constructor: Value<'s>, arguments: &[Value<'s>]) -> Result<'s> {
        let arguments: Vec<Raw> = arguments.iter().map(|argument| argument.raw).collect();
        self.value(|vm| {
            vm.check_argument_count(arguments.len() as u64)?;
            let constructor = constructor.raw.require_object(vm, "The constructor")?;
            constructor.construct(vm, &arguments, constructor)
        })
    }
}
