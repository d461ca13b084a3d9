//! Modules, and the host's part in loading them.

use crate::error::throw;
use crate::host::Host;
use crate::{Context, Result, Runtime, Value};
use glowplug_vm::for_builtins::{
    Completion, Intrinsic, JsString, Module, ModuleType, Object, Script, Vm, module, name,
};
use std::io;

/// Finds and reads modules. An error is thrown, with its message, where the module is imported.
///
/// ```
/// use std::io;
///
/// struct Library;
///
/// impl glowplug::ModuleLoader for Library {
///     fn load(&mut self, name: &str) -> io::Result<String> {
///         match name {
///             "main" => Ok("import { half } from 'numbers'; export default 2 * half".into()),
///             "numbers" => Ok("export const half = await 21".into()),
///             _ => Err(io::ErrorKind::NotFound.into()),
///         }
///     }
/// }
///
/// let mut runtime = glowplug::Runtime::new(Default::default())?;
/// runtime.set_module_loader(Library);
/// let main: glowplug::Handle = pollster::block_on(runtime.settle(|cx| cx.import("main")))?;
/// let answer: u32 = runtime.with(|cx| {
///     let main = cx.open(&main)?;
///     let answer = cx.get(main, "default")?;
///     cx.convert(answer)
/// })?;
/// assert_eq!(answer, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait ModuleLoader: Send + 'static {
    /// The one name by which a module is known. `referrer` is the name of the script that imports it, or empty for the host.
    fn resolve(&mut self, specifier: &str, _referrer: &str) -> io::Result<String> {
        Ok(specifier.into())
    }

    /// The module's source, or its JSON if the import has `type: "json"`. A realm does not ask again once it has the module.
    fn load(&mut self, name: &str) -> io::Result<String>;

    /// The properties of the module's `import.meta`.
    fn meta(&mut self, _name: &str) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

#[derive(Default)]
struct Loader(Option<Box<dyn ModuleLoader>>);

fn ask<T>(vm: &mut Vm, question: impl FnOnce(&mut dyn ModuleLoader) -> T) -> Completion<T> {
    vm.call_host(|vm| question(Host::of(vm).state::<Loader>().0.as_deref_mut().expect("it is set with these hooks")))
}

fn resolve(vm: &mut Vm, specifier: JsString, referrer: JsString, _attributes: Option<Object>) -> Completion<JsString> {
    let (specifier, referrer) = (specifier.to_rust(vm), referrer.to_rust(vm));
    let name = ask(vm, |loader| loader.resolve(&specifier, &referrer).map_err(|error| error.to_string()))?;
    let name = name.map_err(|why| {
        let from = if referrer.is_empty() { "" } else { " imported from " };
        throw(vm, Intrinsic::ErrorPrototype, &format!("Cannot find module '{specifier}'{from}{referrer}: {why}"))
    })?;
    JsString::from_text(vm, &name)
}

/// A syntax error names the module, as it does in Node.
fn parse_json(vm: &mut Vm, path: &str, source: JsString) -> Completion {
    vm.attempt(|vm| glowplug_builtins::parse_json(vm, source))?.or_else(|error| {
        let why = error.get(vm, name::message)?.to_string(vm)?.to_rust(vm);
        let message = JsString::from_text(vm, &format!("{path}: {why}"))?;
        error.put(vm, name::message, message.into(), true)?;
        Err(vm.rethrow(error))
    })
}

fn fetch(vm: &mut Vm, name: JsString, module_type: ModuleType) -> Completion<Module> {
    let path = name.to_rust(vm);
    if module_type == ModuleType::JavaScript && path.ends_with(".json") {
        let message = format!("Module \"{path}\" needs an import attribute of \"type: json\"");
        return Err(throw(vm, Intrinsic::TypeErrorPrototype, &message));
    }
    let text = ask(vm, |loader| loader.load(&path).map_err(|error| error.to_string()))?
        .map_err(|why| throw(vm, Intrinsic::ErrorPrototype, &format!("Cannot read module {path}: {why}")))?;
    let source = JsString::from_text(vm, &text)?;
    if module_type == ModuleType::JavaScript {
        let script = Script::new(vm, source, name, 0);
        return Module::compile(vm, script);
    }
    let (value, module) = (parse_json(vm, &path, source)?, Module::synthetic(vm, name));
    module.add_export(vm, name::default.atom(), value).map(|()| module)
}

fn initialize_meta(vm: &mut Vm, module: Module, meta: Object) -> Completion<()> {
    let name = module.name(vm).to_rust(vm);
    ask(vm, |loader| loader.meta(&name))?.into_iter().try_for_each(|(key, text)| {
        let (key, text) = (vm.key(key), JsString::from_text(vm, &text)?);
        meta.create_data_property(vm, key, text)
    })
}

/// The error of a module that cannot be parsed or linked has no frame in that module.
fn remember_place(vm: &mut Vm, error: crate::context::Raw) -> Completion<()> {
    if let Some(place) = vm.thrown_at() {
        let realm = vm.realm();
        let mut cx = Context::new(vm, realm);
        let error = cx.root(error);
        cx.attach_place(error, place);
    }
    Ok(())
}

impl Runtime {
    /// Until this is called, every import fails. A snapshot has the modules that are loaded, but not the loader.
    ///
    /// See [`ModuleLoader`] for an example.
    pub fn set_module_loader(&mut self, loader: impl ModuleLoader) {
        Host::of(&mut self.vm).state::<Loader>().0 = Some(Box::new(loader));
        self.vm.module_loader = Some(module::ModuleLoader {
            resolve,
            fetch,
            initialize_meta,
            on_failure: remember_place,
            takes_any_attribute: false,
        });
    }
}

/// A module that has been compiled.
///
/// See [`Context::compile_module`] for an example.
#[derive(Clone, Copy)]
pub struct CompiledModule<'s>(Value<'s>);

impl<'s> Context<'s> {
    /// `import(specifier)`: a promise of the module's namespace. See [`ModuleLoader`] for an example.
    pub fn import(&mut self, specifier: &str) -> Result<'s> {
        let specifier = self.string(specifier)?;
        self.value(|vm| Ok(module::import_dynamically(vm, specifier.raw, Value::UNDEFINED.raw, None)?.0))
    }

    /// Finds a module's syntax errors, and makes it the one that imports of `name` get. Those still need a
    /// [`ModuleLoader`] to resolve them.
    ///
    /// ```
    /// # let mut runtime = glowplug::Runtime::new(Default::default())?;
    /// let work = runtime.settle::<()>(|cx| {
    ///     let module = cx.compile_module("main.js", "globalThis.answer = await 42")?;
    ///     cx.run_module(module)
    /// });
    /// pollster::block_on(work)?;
    /// assert_eq!(runtime.eval::<u32>("read.js", "answer")?, 42);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compile_module(&mut self, name: &str, source: &str) -> Result<'s, CompiledModule<'s>> {
        let module = self.value(|vm| {
            let (source, name) = (JsString::from_text(vm, source)?, JsString::from_text(vm, name)?);
            let script = Script::new(vm, source, name, 0);
            let module = Module::compile(vm, script)?;
            module.register(vm).map(|()| glowplug_vm::for_builtins::Value::cell(module))
        });
        module.map(CompiledModule)
    }

    /// Loads and links what the module imports, and starts to evaluate it. An error in that last step rejects the
    /// promise that this gives, which counts as handled.
    ///
    /// See [`Context::compile_module`] for an example.
    pub fn run_module(&mut self, module: CompiledModule<'s>) -> Result<'s> {
        self.value(|vm| {
            let promise = module.0.raw.assume::<Module>().run(vm)?;
            promise.mark_handled(vm);
            Ok(promise.0)
        })
    }
}
