//! The scripts that a program has loaded, and what is running.

use crate::{Context, Result};
use glowplug_vm::for_builtins::{Cell, LineAndColumn, Script, Vm};

/// A script or module that the runtime has compiled.
///
/// See [`Context::scripts_after`] for an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScriptInfo {
    /// Later scripts have higher ones.
    pub id: u32,
    /// Empty for code from `eval` or the `Function` constructor.
    pub name: String,
    pub is_module: bool,
}

/// A place in a function.
///
/// See [`Context::call_stack`] for an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub function: String,
    /// `None` for a built-in.
    pub script: Option<ScriptInfo>,
    /// Both count from one.
    pub line: u32,
    pub column: u32,
}

pub(crate) fn info(vm: &Vm, script: Script) -> ScriptInfo {
    let name = if script.has(vm, Script::EVAL) { String::new() } else { script.name(vm).to_rust(vm) };
    ScriptInfo { id: script.id(vm), name, is_module: script.has(vm, Script::MODULE) }
}

/// `position` is in the source.
pub(crate) fn place(vm: &mut Vm, code: glowplug_vm::for_builtins::Code, position: u32) -> Place {
    let script = code.script(vm).filter(|_| !code.is_built_in(vm));
    // A full heap has no room for the table of lines, and a profile is worth having without them.
    let found = script.and_then(|script| script.line_and_column(vm, position).ok());
    let LineAndColumn { line, column } = found.unwrap_or(LineAndColumn { line: 0, column: 0 });
    Place { function: code.debug_name(vm), script: script.map(|script| info(vm, script)), line, column }
}

impl<'s> Context<'s> {
    /// Those newer than the one with this id, oldest first. One that has been collected is missing, and so is code from
    /// `eval`, unless scripts are being kept.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.keep_scripts()?;
    /// cx.eval("first.js", "1")?;
    /// cx.eval("second.js", "2")?;
    /// let scripts = cx.scripts_after(0);
    /// assert_eq!(Vec::from_iter(scripts.iter().map(|script| &*script.name)), ["first.js", "second.js"]);
    /// assert_eq!(cx.with_sources(|id| id > scripts[0].id, |_, source| source.to_rust()), ["2"]);
    /// cx.release_scripts();
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scripts_after(&self, id: u32) -> Vec<ScriptInfo> {
        self.vm
            .scripts()
            .into_iter()
            .filter(|script| script.id(self.vm) > id)
            .map(|script| info(self.vm, script))
            .collect()
    }

    /// The source of each of these scripts that is still there, given to `read` as UTF-16 or Latin-1.
    ///
    /// See [`Context::scripts_after`] for an example.
    pub fn with_sources<T>(
        &self,
        is_wanted: impl Fn(u32) -> bool,
        mut read: impl FnMut(u32, crate::Units) -> T,
    ) -> Vec<T> {
        let wanted = self.vm.scripts().into_iter().filter(|script| is_wanted(script.id(self.vm)));
        wanted.map(|script| read(script.id(self.vm), script.source(self.vm).units(self.vm))).collect()
    }

    /// The line and column, from zero, at which a script starts in a larger text.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let source = cx.string("1")?;
    /// cx.compile_script_at(glowplug::Origin { line_offset: 7, .."page.html".into() }, source)?;
    /// assert_eq!(cx.script_start(cx.scripts_after(0)[0].id), Some((7, 0)));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn script_start(&self, id: u32) -> Option<(i32, i32)> {
        self.script_by_id(id).map(|script| (script.line_offset(self.vm), script.column_offset(self.vm)))
    }

    /// The names that scripts have declared with `let`, `const` or `class` in this realm.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.eval("main.js", "let first; var second")?;
    /// assert_eq!(cx.lexical_names(), ["first"]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lexical_names(&self) -> Vec<String> {
        let names = self.realm.lexicals(self.vm).entries(self.vm).filter_map(|(name, _)| name.as_string());
        names.map(|name| name.to_rust(self.vm)).collect()
    }

    /// Keeps every script until as many calls of [`Context::release_scripts`].
    ///
    /// See [`Context::scripts_after`] for an example.
    pub fn keep_scripts(&mut self) -> Result<'s, ()> {
        self.run(Vm::keep_scripts)
    }

    /// Lets the scripts that were being kept be collected again.
    ///
    /// See [`Context::scripts_after`] for an example.
    pub fn release_scripts(&mut self) {
        self.vm.release_scripts();
    }

    /// Has the [interrupt handler](Context::on_interrupt) run before each new script does.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.on_interrupt(|cx| _ = cx.set(cx.global(), "wasAnnounced", true.into()));
    /// cx.announce_scripts(true);
    /// assert_eq!(cx.eval("main.js", "wasAnnounced")?.as_bool(), Some(true));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn announce_scripts(&mut self, is_wanted: bool) {
        self.vm.announce_scripts(is_wanted);
    }

    /// Where the program's running functions are, innermost first.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let caller = cx.function("caller", |cx, _| {
    ///     let place = cx.call_stack(1).pop();
    ///     cx.to_value(place.map(|place| (place.function, place.line)))
    /// })?;
    /// let ask = cx.eval("main.js", "(function ask(caller) {\n  return caller()\n})")?;
    /// assert_eq!(cx.apply::<(String, u32)>(ask, (caller,))?, ("ask".into(), 2));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn call_stack(&mut self, limit: usize) -> Vec<Place> {
        let in_program = |frame: glowplug_vm::for_builtins::StackFrame| {
            let (_, position) =
                frame.source_position(self.vm).filter(|(script, _)| !script.has(self.vm, Script::INTERNAL))?;
            Some((frame.function.code(self.vm), position))
        };
        let frames: Vec<_> = self.vm.stack_frames().filter_map(in_program).take(limit).collect();
        self.vm
            .in_realm(self.realm, |vm| frames.into_iter().map(|(code, position)| place(vm, code, position)).collect())
    }
}
