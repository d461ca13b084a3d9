//! A module loader that is written in JavaScript, and so can be in a snapshot.

use crate::{Context, Result, Runtime, Value};
use glowplug_vm::for_builtins::{Completion, JsString, Module, ModuleLoader, ModuleType, Script, Vm};

/// Its key in the stash.
const HOOKS: &str = "module hooks";

fn call_hook(vm: &mut Vm, name: &str, arguments: &[glowplug_vm::for_builtins::Value]) -> Completion {
    let (stash_key, key) = (vm.key(HOOKS), vm.key(name));
    vm.roots.host(vm).get(vm, stash_key)?.invoke(vm, key, arguments)
}

const LOADER: ModuleLoader = ModuleLoader {
    resolve: |vm, specifier, referrer, attributes| {
        let attributes = attributes.map_or(Value::UNDEFINED.raw, Into::into);
        call_hook(vm, "resolve", &[specifier.into(), referrer.into(), attributes])?.to_string(vm)
    },
    fetch: |vm, name, module_type| {
        let source = call_hook(vm, "load", &[name.into(), (module_type == ModuleType::Json).into()])?;
        let (flags, source) = (if source.is_object() { Script::INTERNAL } else { 0 }, source.to_string(vm)?);
        let script = Script::new(vm, source, name, flags);
        Module::compile(vm, script)
    },
    initialize_meta: |vm, module, meta| {
        call_hook(vm, "initializeMeta", &[module.name(vm).into(), meta.into()]).map(drop)
    },
    on_failure: |vm, error| call_hook(vm, "onFailure", &[error]).map(drop),
    takes_any_attribute: true,
};

impl Runtime {
    /// Has imports go through the object that was given to [`Context::set_module_hooks`].
    ///
    /// See [`Context::set_module_hooks`] for an example.
    pub fn use_module_hooks(&mut self) {
        self.vm.module_loader = Some(LOADER);
    }
}

impl<'s> Context<'s> {
    /// The object has four methods:
    ///
    /// - `resolve(specifier, referrer, attributes)` gives a module's name. The referrer is the name of a module or script.
    ///   The attributes may be `undefined`, and it is for the hooks to refuse those that they do not know.
    /// - `load(name, isJson)` gives the source of a JavaScript module, whatever type the import asked for. Source
    ///   that the host has made up comes as a `String` object, and coverage leaves it out.
    /// - `initializeMeta(name, meta)` gives `import.meta` its properties.
    /// - `onFailure(error)` sees why an `import()` could not be loaded or linked, while [`Context::last_throw_location`] has the place.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// runtime.use_module_hooks();
    /// let name: String = runtime.with(|cx| {
    ///     let hooks = cx.eval("hooks.js", "({
    ///         resolve: (specifier) => specifier,
    ///         load: () => 'export default import.meta.name',
    ///         initializeMeta(name, meta) { meta.name = name },
    ///         onFailure() {},
    ///     })")?;
    ///     cx.set_module_hooks(hooks)?;
    ///     assert!(!cx.is_graph_async("echo")?);
    ///     let (_evaluation, namespace) = cx.import_now("echo")?;
    ///     cx.get(namespace, "default").and_then(|name| cx.convert(name))
    /// })?;
    /// assert_eq!(name, "echo");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_module_hooks(&mut self, hooks: Value<'s>) -> Result<'s, ()> {
        self.stash(HOOKS, hooks)
    }

    /// Loads and links the module of a resolved name, and starts to evaluate it. This gives the promise of that
    /// evaluation, which counts as handled, and the namespace.
    ///
    /// See [`Context::set_module_hooks`] for an example.
    pub fn import_now(&mut self, name: &str) -> Result<'s, (Value<'s>, Value<'s>)> {
        let (promise, namespace) = self.run(|vm| {
            let name = JsString::from_text(vm, name)?;
            let module = Module::named(vm, name, ModuleType::JavaScript)?;
            let promise = module.run(vm)?;
            promise.mark_handled(vm);
            Ok((promise.0, module.namespace(vm)?))
        })?;
        Ok((self.root(promise.into()), self.root(namespace.into())))
    }

    /// Loads and links the module of a resolved name, and tells whether it or any that it imports has a top-level `await`.
    ///
    /// See [`Context::set_module_hooks`] for an example.
    pub fn is_graph_async(&mut self, name: &str) -> Result<'s, bool> {
        self.run(|vm| {
            let name = JsString::from_text(vm, name)?;
            let module = Module::named(vm, name, ModuleType::JavaScript)?;
            module.link(vm)?;
            module.is_graph_async(vm)
        })
    }

    /// Throws a module's first syntax error, if it has one. Nothing is loaded or kept.
    ///
    /// ```
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let [good, bad] = [cx.string("import 'absent'")?, cx.string("export { absent }")?];
    /// assert!(cx.check_module_syntax("good.js", good).is_ok());
    /// assert!(cx.check_module_syntax("bad.js", bad).is_err());
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check_module_syntax(&mut self, name: &str, source: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| {
            let (source, name) = (source.raw.to_string(vm)?, JsString::from_text(vm, name)?);
            let script = Script::new(vm, source, name, Script::INTERNAL);
            Module::compile(vm, script).map(drop)
        })
    }
}
