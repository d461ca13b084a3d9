//! Modules, and a loader that reads them from files.

use crate::{Context, Result, Runtime, Value, read_source};
use glowplug_vm::module::{Module, ModuleLoader, ModuleType};
use glowplug_vm::{Completion, Intrinsic, JsString, Object, Script, Vm, name};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::path::Path;

const ESCAPED_IN_URLS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\')
    .add(b'`')
    .add(b'{')
    .add(b'}');

fn resolve(vm: &mut Vm, specifier: JsString, referrer: JsString) -> Completion<JsString> {
    let (specifier, referrer) = (specifier.to_rust(vm), referrer.to_rust(vm));
    let path = specifier.strip_prefix("file://").unwrap_or(&specifier);
    let found = if ["./", "../", "/"].iter().any(|start| path.starts_with(start)) {
        let file = Path::new(&referrer).with_file_name("").join(&*percent_decode_str(path).decode_utf8_lossy());
        file.canonicalize().map_err(|error| error.to_string())
    } else {
        Err("a specifier must start with ./, ../, / or file://".into())
    };
    match found {
        Ok(file) => JsString::from_text(vm, &file.to_string_lossy()),
        Err(why) => Err(vm.throw_error(
            Intrinsic::ErrorPrototype,
            &format!("Cannot find module '{specifier}' imported from {referrer}: {why}"),
        )),
    }
}

fn fetch(vm: &mut Vm, name: JsString, module_type: ModuleType) -> Completion<Module> {
    let path = name.to_rust(vm);
    if module_type == ModuleType::JavaScript && path.ends_with(".json") {
        return Err(vm.type_error(&format!("Module \"{path}\" needs an import attribute of \"type: json\"")));
    }
    let text = read_source(Path::new(&path))
        .map_err(|error| vm.throw_error(Intrinsic::ErrorPrototype, &format!("Cannot read module {path}: {error}")))?;
    let source = JsString::from_text(vm, &text)?;
    if module_type == ModuleType::JavaScript {
        let script = Script::new(vm, source, name, 0);
        return Module::compile(vm, script);
    }
    let (value, module) = (glowplug_builtins::parse_json(vm, source)?, Module::synthetic(vm, name));
    module.add_export(vm, name::default.atom(), value).map(|()| module)
}

fn initialize_meta(vm: &mut Vm, module: Module, meta: Object) -> Completion<()> {
    let file = module.name(vm).to_rust(vm);
    let folder = Path::new(&file).parent().map(Path::to_string_lossy).unwrap_or_default();
    let url = format!("file://{}", utf8_percent_encode(&file, ESCAPED_IN_URLS));
    [("dirname", &*folder), ("filename", &file), ("url", &url)].into_iter().try_for_each(|(key, text)| {
        let (key, text) = (vm.key(key), JsString::from_text(vm, text)?);
        meta.create_data_property(vm, key, text)
    })
}

impl Runtime {
    /// Lets scripts import any file that the process can read, by a path relative to their own name. Until this is
    /// called, every import fails.
    pub fn allow_file_imports(&mut self) {
        self.vm.module_loader = Some(ModuleLoader { resolve, fetch, initialize_meta });
    }
}

/// A module that has been compiled.
#[derive(Clone, Copy)]
pub struct CompiledModule<'s>(Value<'s>);

impl<'s> Context<'s> {
    /// Finds a module's syntax errors, and makes it the one that imports of `name` get.
    pub fn compile_module(&mut self, name: &str, source: &str) -> Result<'s, CompiledModule<'s>> {
        let module = self.value(|vm| {
            let (source, name) = (JsString::from_text(vm, source)?, JsString::from_text(vm, name)?);
            let script = Script::new(vm, source, name, 0);
            let module = Module::compile(vm, script)?;
            module.register(vm).map(|()| glowplug_vm::Value::cell(module))
        });
        module.map(CompiledModule)
    }

    /// Loads and links what the module imports, and starts to evaluate it. An error in that last step rejects the
    /// promise that this gives, which counts as handled.
    pub fn run_module(&mut self, module: CompiledModule<'s>) -> Result<'s> {
        self.value(|vm| {
            let promise = module.0.raw.assume::<Module>().run(vm)?;
            promise.mark_handled(vm);
            Ok(promise.0)
        })
    }
}
