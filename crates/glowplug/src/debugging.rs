//! Pausing a program, and looking at its frames and variables.

use crate::scripts::place;
use crate::{Context, Place, Result, Value};
use glowplug_vm::for_builtins::{self as vm, PausedFrame, ScopeView, Script, ScriptStop, StopKind, Vm};
pub use glowplug_vm::for_builtins::{Onward, ScopeKind};

/// Why a program has paused. There may be several reasons at once. See [`Context::attach_debugger`] for an example.
#[derive(Clone, Copy, Debug)]
pub struct Pause<'s> {
    /// [`Context::pause_soon`] counts as a step.
    pub ends_step: bool,
    pub is_at_breakpoint: bool,
    pub is_at_debugger_statement: bool,
    pub thrown: Option<Thrown<'s>>,
}

/// An exception or a rejection. See [`Context::pause_at_exceptions`] for an example.
#[derive(Clone, Copy, Debug)]
pub struct Thrown<'s> {
    pub value: Value<'s>,
    /// Whether a handler of the program's own is in sight.
    pub is_caught: bool,
    pub is_rejection: bool,
}

/// See [`BreakLocation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BreakKind {
    Statement,
    /// Steps do not end at one.
    Call,
    DebuggerStatement,
    Return,
}

/// A place at which a breakpoint can be. See [`Context::attach_debugger`] for an example.
#[derive(Clone, Copy, Debug)]
pub struct BreakLocation {
    /// Both count from one.
    pub line: u32,
    pub column: u32,
    pub kind: BreakKind,
    /// The lines and columns at which the function that it is in starts and ends.
    pub function: [(u32, u32); 2],
    stop: ScriptStop,
}

/// One of a paused program's frames. See [`Context::attach_debugger`] for an example.
#[derive(Clone, Debug)]
pub struct Frame<'s> {
    pub place: Place,
    pub function: Value<'s>,
    pub this: Value<'s>,
    /// If it is about to return.
    pub result: Option<Value<'s>>,
}

/// What has scopes. See [`Context::attach_debugger`] for an example.
#[derive(Clone, Copy, Debug)]
pub enum ScopeOwner<'s> {
    /// A paused frame, where the innermost is zero.
    Frame(usize),
    Function(Value<'s>),
}

/// See [`Context::attach_debugger`] for an example.
#[derive(Clone, Debug)]
pub enum ScopeContents<'s> {
    /// A variable has no value if it is not yet initialized, or if optimized code has not kept it.
    Variables(Vec<(String, Option<Value<'s>>)>),
    /// Of a `with` statement, or of the global scope.
    Object(Value<'s>),
}

type Handler = for<'s> fn(&mut Context<'s>, Pause<'s>) -> Onward;

fn run_handler(vm: &mut Vm, pause: vm::Pause) -> Onward {
    let Some(realm) = vm.roots.first_realm(vm) else { return Onward::Continue };
    let onward = vm.call_host(|vm| {
        let mut cx = Context::new(vm, realm);
        let vm::Pause { ends_step, is_at_breakpoint, is_at_debugger_statement, thrown } = pause;
        let thrown = thrown.map(|vm::Thrown { value, is_caught, is_rejection }| Thrown {
            value: cx.root(value),
            is_caught,
            is_rejection,
        });
        let handler = *cx.state::<Option<Handler>>();
        handler.map(|handler| handler(&mut cx, Pause { ends_step, is_at_breakpoint, is_at_debugger_statement, thrown }))
    });
    onward.ok().flatten().unwrap_or(Onward::Continue)
}

impl<'s> Context<'s> {
    /// Has `handler` called whenever the program pauses. It may run scripts, in which nothing pauses. Nothing is optimized while a
    /// debugger is attached, and all scripts are [kept](Context::keep_scripts).
    ///
    /// ```
    /// # use glowplug::{Context, Onward, Pause, ScopeContents, ScopeKind, ScopeOwner};
    /// fn double_the_price<'s>(cx: &mut Context<'s>, pause: Pause<'s>) -> Onward {
    ///     assert!(pause.is_at_breakpoint && cx.paused_frame(0).is_some_and(|frame| frame.place.function == "total"));
    ///     assert_eq!(cx.scope_kinds(ScopeOwner::Frame(0))[0], ScopeKind::Local);
    ///     let Some(ScopeContents::Variables(variables)) = cx.scope_contents(ScopeOwner::Frame(0), 0) else { panic!() };
    ///     assert_eq!(variables[0], ("price".into(), Some(5.0.into())));
    ///     let doubled = cx.evaluate_in_frame(0, "2 * price").unwrap();
    ///     assert!(cx.set_variable(ScopeOwner::Frame(0), 0, "price", doubled));
    ///     Onward::Continue
    /// }
    ///
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.attach_debugger(double_the_price)?;
    /// let total = cx.eval("shop.js", "(function total(price) {\n  return price + 1\n})")?;
    /// let script = cx.scripts_after(0).pop().unwrap().id;
    /// let location = cx.break_locations(script).into_iter().find(|location| location.line == 2).unwrap();
    /// cx.set_breakpoints(script, &[location]);
    /// assert_eq!(cx.apply::<u32>(total, (5,))?, 11);
    /// cx.detach_debugger();
    /// assert_eq!(cx.apply::<u32>(total, (5,))?, 6);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn attach_debugger(&mut self, handler: Handler) -> Result<'s, ()> {
        *self.state() = Some(handler);
        self.run(|vm| vm.attach_debugger(run_handler))
    }

    /// Drops all breakpoints, and any step. See [`Context::attach_debugger`] for an example.
    pub fn detach_debugger(&mut self) {
        self.vm.detach_debugger();
    }

    pub(crate) fn script_by_id(&self, id: u32) -> Option<Script> {
        self.vm.scripts().into_iter().find(|script| script.id(self.vm) == id)
    }

    /// In the order of the source. It compiles the whole script, so keep the result. See [`Context::attach_debugger`] for an example.
    pub fn break_locations(&mut self, script: u32) -> Vec<BreakLocation> {
        let Some(script) = self.script_by_id(script) else { return Vec::new() };
        let locate = |vm: &mut Vm, stop: ScriptStop| {
            let mut find = |position| script.line_and_column(vm, position).map(|found| (found.line, found.column));
            let ((line, column), function) = (find(stop.position)?, [find(stop.function.0)?, find(stop.function.1)?]);
            let kind = match stop.kind {
                StopKind::Statement | StopKind::Jump => BreakKind::Statement,
                StopKind::Call => BreakKind::Call,
                StopKind::Debugger => BreakKind::DebuggerStatement,
                StopKind::Return(_) => BreakKind::Return,
            };
            Ok(BreakLocation { line, column, kind, function, stop })
        };
        self.run(|vm| script.stops(vm).into_iter().map(|stop| locate(vm, stop)).collect()).unwrap_or_default()
    }

    /// Replaces those of the script. See [`Context::attach_debugger`] for an example.
    pub fn set_breakpoints(&mut self, script: u32, locations: &[BreakLocation]) {
        if let Some(script) = self.script_by_id(script) {
            self.vm.set_breakpoints(script, locations.iter().map(|location| location.stop).collect());
        }
    }

    /// Has the program pause at its next statement. See [`Context::pause_at_exceptions`] for an example.
    pub fn pause_soon(&mut self) {
        self.vm.pause_soon();
    }

    /// An exception pauses in the first of the program's frames that it reaches.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.attach_debugger(|cx, pause| {
    ///     let seen = (cx.paused_place(0).unwrap().line, pause.thrown.map(|thrown| thrown.is_caught));
    ///     cx.state::<Vec<(u32, Option<bool>)>>().push(seen);
    ///     glowplug::Onward::Continue
    /// })?;
    /// cx.pause_at_exceptions(true);
    /// cx.pause_soon();
    /// cx.eval("main.js", "let text = '{'\ntry { JSON.parse(text) } catch {}")?;
    /// assert_eq!(cx.state::<Vec<(u32, Option<bool>)>>(), &[(1, None), (2, Some(true))]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pause_at_exceptions(&mut self, pauses: bool) {
        self.vm.pause_at_exceptions(pauses);
    }

    /// Where one of a paused program's frames is, if it has that many. See [`Context::pause_at_exceptions`] for an example.
    pub fn paused_place(&mut self, index: usize) -> Option<Place> {
        let frame = self.vm.paused_frame(index)?;
        Some(self.vm.in_realm(self.realm, |vm| place(vm, frame.function().code(vm), frame.position)))
    }

    /// The innermost is zero. Built-ins and the host's own JavaScript are left out. See [`Context::attach_debugger`] for an example.
    pub fn paused_frame(&mut self, index: usize) -> Option<Frame<'s>> {
        let (place, frame) = (self.paused_place(index)?, self.vm.paused_frame(index)?);
        let this = frame.this(self.vm);
        let result = frame.result().map(|result| self.root(result));
        Some(Frame { place, function: self.root(frame.function().into()), this: self.root(this), result })
    }

    fn scopes_of(&mut self, owner: ScopeOwner<'s>) -> Vec<ScopeView> {
        match owner {
            ScopeOwner::Frame(index) => self.vm.paused_frame(index).map(|frame| frame.scopes(self.vm)),
            ScopeOwner::Function(value) => value
                .raw
                .as_object()
                .and_then(|object| object.as_function(self.vm))
                .map(|function| function.scopes(self.vm)),
        }
        .unwrap_or_default()
    }

    /// Innermost first. A closure has only the variables that some function uses. See [`Context::attach_debugger`] for an example.
    pub fn scope_kinds(&mut self, owner: ScopeOwner<'s>) -> Vec<ScopeKind> {
        self.scopes_of(owner).iter().map(|scope| scope.kind).collect()
    }

    /// `index` counts as in [`Context::scope_kinds`]. See [`Context::attach_debugger`] for an example.
    pub fn scope_contents(&mut self, owner: ScopeOwner<'s>, index: usize) -> Option<ScopeContents<'s>> {
        let scope = self.scopes_of(owner).into_iter().nth(index)?;
        if let Some(object) = scope.object {
            return Some(ScopeContents::Object(self.root(object)));
        }
        let variables = scope.variables(self.vm).into_iter();
        Some(ScopeContents::Variables(
            variables.map(|(name, value)| (name, value.map(|value| self.root(value)))).collect(),
        ))
    }

    /// Says whether it could. It works only while the program is paused. See [`Context::attach_debugger`] for an example.
    pub fn set_variable(&mut self, owner: ScopeOwner<'s>, scope: usize, name: &str, value: Value<'s>) -> bool {
        self.vm.paused_frame(0).is_some()
            && self.scopes_of(owner).get(scope).is_some_and(|scope| scope.set(self.vm, name, value.raw))
    }

    /// As a direct `eval` in that paused frame would. See [`Context::attach_debugger`] for an example.
    pub fn evaluate_in_frame(&mut self, index: usize, source: &str) -> Result<'s> {
        let frame: PausedFrame =
            self.vm.paused_frame(index).ok_or_else(|| self.range_error("No such frame is paused"))?;
        let source = self.string(source)?;
        self.value(|vm| frame.evaluate(vm, source.raw.assume()))
    }

    /// In `work`, calling a function that may have side effects is an EvalError. So scripts can read variables and properties, and
    /// little else. It needs a debugger: with none, `work` is not run.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.attach_debugger(|_, _| glowplug::Onward::Continue)?;
    /// cx.eval("main.js", "const list = [1, 2]")?;
    /// assert_eq!(cx.without_side_effects(|cx| cx.eval_internal("list.length"))?.as_number(), Some(2.0));
    /// assert!(cx.without_side_effects(|cx| cx.eval_internal("list.pop()")).is_err());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn without_side_effects<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<'s, T>) -> Result<'s, T> {
        let was_on = self.run(|vm| vm.forbid_effects(true).ok_or_else(|| vm.refuse_effects()))?;
        let result = work(self);
        self.vm.forbid_effects(was_on);
        result
    }

    /// Has this many earlier stacks kept for each job, and for the work that the host schedules with [`Context::context_to_pass`].
    /// Zero stops it.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.track_async_stacks(8);
    /// let scheduler = cx.function("scheduler", |cx, _| {
    ///     let (description, frames) = cx.async_stacks().remove(0);
    ///     cx.to_value((description, frames[0].function.clone()))
    /// })?;
    /// let start = cx.eval("main.js", "(function start(callback) { return Promise.resolve().then(callback) })")?;
    /// let promise = cx.call(start, glowplug::Value::UNDEFINED, &[scheduler])?;
    /// cx.run_jobs()?;
    /// let Some(glowplug::PromiseState::Fulfilled(seen)) = cx.promise_state(promise) else { panic!() };
    /// assert_eq!(cx.convert::<Vec<String>>(seen)?, ["Promise.then", "start"]);
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn track_async_stacks(&mut self, depth: u32) {
        self.vm.track_async_stacks(depth);
    }

    /// How the running work was scheduled and from where, then the same for the work that did that, and so on.
    ///
    /// See [`Context::track_async_stacks`] for an example.
    pub fn async_stacks(&mut self) -> Vec<(String, Vec<Place>)> {
        self.vm.in_realm(self.realm, |vm| {
            let locate = |vm: &mut Vm, frames: Vec<_>| {
                frames.into_iter().map(|(code, position)| place(vm, code, position)).collect()
            };
            vm.async_stacks().into_iter().map(|stack| (stack.description, locate(vm, stack.frames))).collect()
        })
    }

    /// [`Context::async_context`], for work that is being scheduled. It is only good for [`Context::enter_context`].
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.set_async_context(7.0.into());
    /// let passed = cx.context_to_pass("Timeout");
    /// cx.set_async_context(glowplug::Value::UNDEFINED);
    /// cx.enter_context(passed);
    /// assert_eq!(cx.async_context(), 7.0.into());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn context_to_pass(&mut self, description: &str) -> Value<'s> {
        let passed = self.vm.context_to_pass(description, false);
        self.root(passed)
    }

    /// [`Context::set_async_context`], for the start of work that was scheduled. See [`Context::context_to_pass`] for an example.
    #[inline]
    pub fn enter_context(&mut self, passed: Value<'s>) {
        self.vm.enter_context(passed.raw);
    }
}
