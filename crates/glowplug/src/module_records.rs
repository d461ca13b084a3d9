//! Modules that the host links step by step, with no [`ModuleLoader`](crate::ModuleLoader). No import finds one by its name.

use crate::{Context, Origin, Result, Value};
/// See [`Context::parse_module`] for an example.
pub use glowplug_vm::for_builtins::module::Status as ModuleStatus;
use glowplug_vm::for_builtins::{Activity, JsString, Module, Units};

/// What an `import` or `export … from` asks for. Equal requests are listed once.
///
/// See [`Context::parse_module`] for an example.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ModuleRequest {
    /// As it is written.
    pub specifier: String,
    /// Keys and values, sorted by key.
    pub attributes: Vec<(String, String)>,
}

/// A module that has just been parsed.
///
/// See [`Context::parse_module`] for an example.
pub struct ModuleRecord<'s> {
    /// An object with no properties that stands for the module. Scripts may hold it.
    pub module: Value<'s>,
    /// In the order of the source.
    pub requests: Vec<ModuleRequest>,
    /// Whether it awaits outside any function.
    pub has_top_level_await: bool,
}

impl<'s> Context<'s> {
    /// `initialize_meta` is a function that gets `import.meta` when that is first used.
    ///
    /// ```
    /// use glowplug::ModuleStatus;
    ///
    /// # glowplug::Runtime::new(Default::default())?.with(|cx| {
    /// let (source, nothing) = (cx.string("import { side } from 'sizes'; export default side ** 2")?, cx.eval("", "() => {}")?);
    /// let area = cx.parse_module("area".into(), source, nothing)?;
    /// assert_eq!(area.requests[0].specifier, "sizes");
    /// let sizes = cx.synthetic_module("sizes", &["side"], nothing)?;
    /// assert!(cx.set_export(sizes, "side", 7.0.into())?);
    /// cx.link_module(area.module, &[sizes])?;
    /// cx.instantiate_module(area.module)?;
    /// cx.evaluate_module(area.module)?;
    /// assert_eq!(cx.module_status(area.module)?, (ModuleStatus::Evaluated, None));
    /// let namespace = cx.module_namespace(area.module)?;
    /// assert_eq!(cx.get(namespace, "default")?.as_number(), Some(49.0));
    /// # Ok(()) })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parse_module(
        &mut self,
        origin: Origin<'_, 's>,
        source: Value<'s>,
        initialize_meta: Value<'s>,
    ) -> Result<'s, ModuleRecord<'s>> {
        let (module, compiled) = self.run(|vm| {
            let (script, initializer) =
                (origin.new_script(vm, source.raw, 0)?, initialize_meta.raw.require_callable(vm)?);
            let parsed = vm.during(Activity::Compiling, |vm| Module::parse(vm, script));
            let compiled = parsed.map_err(|error| script.refuse(vm, &error))?;
            let module = Module::new(vm, script, &compiled)?;
            module.set_meta_initializer(vm, Some(initializer));
            Ok((module.wrap(vm)?, compiled))
        })?;
        let text = |text| Units::from(text).to_rust();
        let requests = compiled.requests.iter().map(|request| ModuleRequest {
            specifier: text(&request.specifier),
            attributes: request.attributes.iter().map(|(key, value)| (text(key), text(value))).collect(),
        });
        Ok(ModuleRecord {
            module: self.root(module.into()),
            requests: requests.collect(),
            has_top_level_await: compiled.is_async,
        })
    }

    /// A module with these exports, which start as `undefined`. Evaluating it calls `body`.
    ///
    /// See [`Context::parse_module`] for an example.
    pub fn synthetic_module(&mut self, name: &str, exports: &[&str], body: Value<'s>) -> Result<'s> {
        self.value(|vm| {
            let body = body.raw.as_object().and_then(|body| body.as_function(vm));
            let body = body.ok_or_else(|| vm.type_error("A module's body must be a function"))?;
            let name = JsString::from_text(vm, name)?;
            let module = Module::with_body(vm, name, body);
            for export in exports {
                let export = JsString::from_text(vm, export)?;
                module.add_export(vm, export, Value::UNDEFINED.raw)?;
            }
            module.wrap(vm)
        })
    }

    /// False unless it is a synthetic module that has this export.
    ///
    /// See [`Context::parse_module`] for an example.
    pub fn set_export(&mut self, module: Value<'s>, name: &str, value: Value<'s>) -> Result<'s, bool> {
        self.run(|vm| {
            let (module, name) = (Module::unwrap(vm, module.raw)?, JsString::from_text(vm, name)?);
            Ok(module.set_export(vm, name, value.raw))
        })
    }

    /// Gives the module that answers each of its requests.
    ///
    /// See [`Context::parse_module`] for an example.
    pub fn link_module(&mut self, module: Value<'s>, dependencies: &[Value<'s>]) -> Result<'s, ()> {
        self.run(|vm| {
            let dependencies = dependencies.iter().map(|dependency| Module::unwrap(vm, dependency.raw));
            let dependencies = dependencies.collect::<std::result::Result<Vec<_>, _>>()?;
            Module::unwrap(vm, module.raw)?.set_dependencies(vm, &dependencies)
        })
    }

    /// Binds its imports, and those of all that it depends on. A request that has no answer goes to the module loader.
    ///
    /// See [`Context::parse_module`] for an example.
    pub fn instantiate_module(&mut self, module: Value<'s>) -> Result<'s, ()> {
        self.run(|vm| Module::unwrap(vm, module.raw)?.link(vm))
    }

    /// Runs it, after all that it depends on. Gives a promise, which is the same each time.
    ///
    /// See [`Context::parse_module`] for an example.
    pub fn evaluate_module(&mut self, module: Value<'s>) -> Result<'s> {
        self.value(|vm| Ok(Module::unwrap(vm, module.raw)?.evaluate(vm)?.0))
    }

    /// With it comes what its evaluation has thrown, if that has failed.
    ///
    /// See [`Context::parse_module`] for an example.
    pub fn module_status(&mut self, module: Value<'s>) -> Result<'s, (ModuleStatus, Option<Value<'s>>)> {
        let module = self.run(|vm| Module::unwrap(vm, module.raw))?;
        Ok((module.status(self.vm), module.error(self.vm).present().map(|error| self.root(error))))
    }

    /// It is a TypeError to ask before the module is instantiated.
    ///
    /// See [`Context::parse_module`] for an example.
    pub fn module_namespace(&mut self, module: Value<'s>) -> Result<'s> {
        self.value(|vm| match Module::unwrap(vm, module.raw)? {
            module if module.status(vm) == ModuleStatus::Unlinked => {
                Err(vm.type_error("The module is not instantiated"))
            }
            module => module.namespace(vm),
        })
    }
}
