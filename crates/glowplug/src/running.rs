//! Compiling scripts, and calling functions.

use crate::context::Raw;
use crate::{Context, Result, Value};
use glowplug_vm::for_builtins::{Completion, Goal, JsString, Script, Vm};
use smallvec::SmallVec;

/// Where a source comes from. A name alone converts to one.
///
/// ```
/// # glowplug::Runtime::new(Default::default())?.with(|cx| {
/// let origin = glowplug::Origin { line_offset: 40, ..glowplug::Origin::from("page.html") };
/// let source = cx.string("new Error().stack")?;
/// let script = cx.compile_script_at(origin, source)?;
/// assert!(cx.apply::<String>(script, ())?.contains("page.html:41:1"));
/// # Ok(()) })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Origin<'a, 's> {
    /// A path or URL.
    pub name: &'a str,
    /// Is added to each line number.
    pub line_offset: i32,
    /// Is added to the columns of the first line.
    pub column_offset: i32,
    /// A function that does the source's `import()`s, in the place of the module loader. It gets the specifier and an object of
    /// the attributes, and gives the namespace or a promise of it.
    pub importer: Option<Value<'s>>,
}

impl<'a> From<&'a str> for Origin<'a, '_> {
    fn from(name: &'a str) -> Self {
        Origin { name, line_offset: 0, column_offset: 0, importer: None }
    }
}

impl Origin<'_, '_> {
    pub(crate) fn new_script(self, vm: &mut Vm, source: Raw, flags: u16) -> Completion<Script> {
        let importer = self.importer.map(|importer| importer.raw.require_callable(vm)).transpose()?;
        let (source, name) = (source.to_string(vm)?, JsString::from_text(vm, self.name)?);
        let script = Script::new(vm, source, name, flags);
        script.set_line_offset(vm, self.line_offset);
        script.set_column_offset(vm, self.column_offset);
        script.set_importer(vm, importer);
        Ok(script)
    }
}

impl<'s> Context<'s> {
    /// Calls a function. See [`Context::apply`] for Rust's own types.
    ///
    /// ```
    /// # use glowplug::Value;
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let class = cx.eval("date.js", "Date")?;
    /// let date = cx.construct(class, &[Value::from(0.0)])?;
    /// let method = cx.get(date, "setUTCSeconds")?;
    /// assert_eq!(cx.call(method, date, &[Value::from(2.0)])?.as_number(), Some(2000.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn call(&mut self, function: Value<'s>, this: Value<'s>, arguments: &[Value<'s>]) -> Result<'s> {
        let arguments: SmallVec<[Raw; 8]> = arguments.iter().map(|argument| argument.raw).collect();
        self.value(|vm| {
            vm.check_argument_count(arguments.len() as u64)?;
            function.raw.call(vm, this.raw, &arguments)
        })
    }

    fn compile(&mut self, origin: Origin<'_, 's>, source: Value<'s>, goal: Goal, flags: u16) -> Result<'s> {
        self.value(|vm| origin.new_script(vm, source.raw, flags)?.compile(vm, goal))
    }

    /// Finds a script's syntax errors, and gives a function that runs it when called with the global object as `this`.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// assert!(cx.compile_script("bad.js", "1 +").is_err());
    /// let script = cx.compile_script("count.js", "this.runs = (this.runs ?? 0) + 1")?;
    /// cx.call(script, cx.global(), &[])?;
    /// assert_eq!(cx.call(script, cx.global(), &[])?.as_number(), Some(2.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compile_script(&mut self, name: &str, source: &str) -> Result<'s> {
        let source = self.string(source)?;
        self.compile_script_from(name, source)
    }

    /// [`Context::compile_script`], for a source that is already a JavaScript string.
    pub fn compile_script_from(&mut self, name: &str, source: Value<'s>) -> Result<'s> {
        self.compile_script_at(name.into(), source)
    }

    /// [`Context::compile_script_from`], with more than a name.
    ///
    /// See [`Origin`] for an example.
    pub fn compile_script_at(&mut self, origin: Origin<'_, 's>, source: Value<'s>) -> Result<'s> {
        self.compile(origin, source, Goal::Script, 0)
    }

    /// A function with this body, which is how a CommonJS file runs.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let area = cx.compile_function("area.js", &["width", "height"], "return width * height")?;
    /// assert_eq!(cx.apply::<u32>(area, (6, 7))?, 42);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compile_function(&mut self, name: &str, parameters: &[&str], body: &str) -> Result<'s> {
        let body = self.string(body)?;
        self.compile_function_from(name, parameters, body)
    }

    /// [`Context::compile_function`], for a body that is already a JavaScript string.
    pub fn compile_function_from(&mut self, name: &str, parameters: &[&str], body: Value<'s>) -> Result<'s> {
        self.compile_function_at(name.into(), parameters, body)
    }

    /// [`Context::compile_function_from`], with more than a name.
    ///
    /// See [`Origin`] for an example.
    pub fn compile_function_at(&mut self, origin: Origin<'_, 's>, parameters: &[&str], body: Value<'s>) -> Result<'s> {
        self.compile(origin, body, Goal::FunctionBody { parameters }, 0)
    }

    /// [`Context::compile_function`], for the host's own code. Coverage, the compile cache and the list of scripts
    /// leave it out. After [`Context::protect_built_ins`], it is protected code.
    pub fn compile_internal_function(&mut self, name: &str, parameters: &[&str], body: &str) -> Result<'s> {
        let protection = if self.realm.protected_scope(self.vm).is_some() { Script::PROTECTED } else { 0 };
        let body = self.string(body)?;
        self.compile(name.into(), body, Goal::FunctionBody { parameters }, Script::INTERNAL | protection)
    }

    /// Has the internal functions that are compiled from now on see the globals, and their prototypes, as they now are,
    /// whatever scripts do to them. Gives the object that has their free variables, to which the host may add.
    ///
    /// They still see the hooks that scripts are meant to set: `toJSON`, `Error.prepareStackTrace`, `Error.stackTraceLimit` and keys
    /// from `Symbol.for`. Descriptors and lists of own keys show what is really there.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.protect_built_ins()?;
    /// let largest = cx.compile_internal_function("host", &["list"], "return Math.max(...list) + (list.bias ?? 0)")?;
    /// let list = cx.eval("main.js", "Math.max = Math = null; Object.prototype.bias = 100; [1, 7, 3]")?;
    /// assert_eq!(cx.apply::<u32>(largest, (list,))?, 7);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn protect_built_ins(&mut self) -> Result<'s> {
        self.value(|vm| vm.realm().protect(vm))
    }

    /// Runs a script, and gives the value of its last statement.
    ///
    /// See [`Context::call`] for an example.
    pub fn eval(&mut self, name: &str, source: &str) -> Result<'s> {
        let script = self.compile_script(name, source)?;
        self.call(script, self.global(), &[])
    }

    /// [`Context::eval`], for a tool's own code, which coverage and debuggers leave out. It sees what a program does.
    ///
    /// See [`Context::without_side_effects`] for an example.
    pub fn eval_internal(&mut self, source: &str) -> Result<'s> {
        let script = self.compile_internal_script(source)?;
        self.call(script, self.global(), &[])
    }

    /// The first half of [`Context::eval_internal`]. See [`Context::compile_script`] for an example of the result.
    pub fn compile_internal_script(&mut self, source: &str) -> Result<'s> {
        let source = self.string(source)?;
        self.compile("".into(), source, Goal::Script, Script::INTERNAL)
    }

    /// `new constructor(...arguments)`
    ///
    /// See [`Context::call`] for an example.
    pub fn construct(&mut self, constructor: Value<'s>, arguments: &[Value<'s>]) -> Result<'s> {
        let arguments: Vec<Raw> = arguments.iter().map(|argument| argument.raw).collect();
        self.value(|vm| {
            vm.check_argument_count(arguments.len() as u64)?;
            let constructor = constructor.raw.require_object(vm, "The constructor")?;
            constructor.construct(vm, &arguments, constructor)
        })
    }
}
