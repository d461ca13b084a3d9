//! Further realms, each with a global object and a standard library of its own.

use crate::{Context, Result, Value};
use glowplug_vm::for_builtins::{Cell, Kind, Realm, Values, Vm};

impl<'s> Context<'s> {
    fn switch_to<T>(&mut self, realm: Realm, work: impl FnOnce(&mut Context<'s>) -> Result<'s, T>) -> Result<'s, T> {
        self.root(glowplug_vm::for_builtins::Value::cell(realm));
        let outer = std::mem::replace(&mut self.realm, realm);
        let result = work(self);
        self.realm = outer;
        result
    }

    /// Runs `work` in a new realm.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let foreign = cx.in_new_realm(|cx| cx.eval("other.js", "var secret = 7; Array"))?;
    /// assert_ne!(foreign, cx.eval("main.js", "Array")?);
    /// let secret = cx.in_realm_of(foreign, |cx| cx.get(cx.global(), "secret"))?;
    /// assert_eq!(secret.as_number(), Some(7.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn in_new_realm<T>(&mut self, work: impl FnOnce(&mut Context<'s>) -> Result<'s, T>) -> Result<'s, T> {
        let realm = self.run(crate::extensions::new_realm)?;
        self.switch_to(realm, work)
    }

    /// Runs `work` in the realm in which a function was made.
    ///
    /// See [`Context::in_new_realm`] for an example.
    pub fn in_realm_of<T>(
        &mut self,
        function: Value<'s>,
        work: impl FnOnce(&mut Context<'s>) -> Result<'s, T>,
    ) -> Result<'s, T> {
        let realm = self.run(|vm| function.raw.require_callable(vm)?.function_realm(vm))?;
        self.switch_to(realm, work)
    }

    /// Sets whether `eval` and the `Function` constructors work in this realm, as they do at first, or throw an EvalError.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.allow_eval(false);
    /// assert!(cx.eval("main.js", "1 + 1").is_ok() && cx.eval("main.js", "eval('1 + 1')").is_err());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn allow_eval(&mut self, is_allowed: bool) {
        let change = if is_allowed { Realm::remove_flags } else { Realm::add_flags };
        change(self.realm, self.vm, Realm::REFUSES_EVAL);
    }

    /// Whether this realm's scripts may compile WebAssembly. At first they may.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.allow_wasm(false);
    /// assert!(cx.eval("empty.js", "new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))").is_err());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn allow_wasm(&mut self, is_allowed: bool) {
        let change = if is_allowed { Realm::remove_flags } else { Realm::add_flags };
        change(self.realm, self.vm, Realm::REFUSES_WASM);
    }

    /// Gives this realm a queue of its own for its promise jobs, which only [`Context::run_own_jobs`] runs.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// cx.in_new_realm(|cx| {
    ///     cx.keep_jobs_apart();
    ///     let count = cx.eval("main.js", "let count = 0; Promise.resolve().then(() => count++); () => count")?;
    ///     cx.run_jobs()?;
    ///     assert_eq!(cx.apply::<u32>(count, ())?, 0);
    ///     cx.run_own_jobs()?;
    ///     assert_eq!(cx.apply::<u32>(count, ())?, 1);
    ///     Ok(())
    /// }) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn keep_jobs_apart(&mut self) {
        self.realm.add_flags(self.vm, Realm::OWNS_JOBS);
    }

    /// Runs this realm's own jobs until there are none.
    ///
    /// See [`Context::keep_jobs_apart`] for an example.
    pub fn run_own_jobs(&mut self) -> Result<'s, ()> {
        self.run(Vm::run_own_jobs)
    }

    /// Makes another object, such as a proxy, hold the realm's global variables. Do so before any script runs in the
    /// realm: code that has run may go on using the old object's properties.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let variables = cx.eval("main.js", "({ width: 6 })")?;
    /// cx.in_new_realm(|cx| cx.replace_global(variables).and_then(|()| cx.eval("inner.js", "var area = width * 7")))?;
    /// assert_eq!(cx.get(variables, "area")?.as_number(), Some(42.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn replace_global(&mut self, global: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let (realm, global) = (vm.realm(), global.raw.require_object(vm, "The global object")?);
            let earlier = glowplug_vm::for_builtins::Value::cell(realm.replaced_globals(vm).unwrap_or(Values::EMPTY));
            let replaced = Values::of(vm, [realm.global(vm).into(), earlier]);
            realm.set_replaced_globals(vm, Some(replaced));
            realm.set_global(vm, global);
            realm.set_sandbox(vm, None);
            Ok(())
        })
    }

    /// Lets variables be used without calling the traps of the proxy that was given to [`Context::replace_global`].
    /// Those must do the same as this:
    ///
    /// - A variable is the sandbox's own property, unless the proxy's target has one that can never change. One that the
    ///   sandbox neither has nor inherits is the target's.
    /// - A value that is the sandbox reads as the proxy.
    /// - Assigning to the sandbox's property also sets the target's, if that is not configurable.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let sandbox = cx.eval("main.js", "var sandbox = { width: 6 }; sandbox")?;
    /// let proxy = cx.eval("main.js", "new Proxy({}, { has: (_, key) => key in sandbox, get: (_, key) => sandbox[key] })")?;
    /// let width = cx.in_new_realm(|cx| {
    ///     cx.replace_global(proxy)?;
    ///     cx.set_sandbox(sandbox)?;
    ///     cx.eval("inner.js", "width")
    /// })?;
    /// assert_eq!(width.as_number(), Some(6.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_sandbox(&mut self, sandbox: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let (realm, sandbox) = (vm.realm(), sandbox.raw.require_object(vm, "The sandbox")?);
            if !realm.global(vm).is(vm, Kind::Proxy) {
                return Err(vm.type_error("The global object is not a proxy"));
            }
            realm.set_sandbox(vm, Some(sandbox));
            Ok(())
        })
    }
}
