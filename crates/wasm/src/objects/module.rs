//! `WebAssembly.Module`

use super::values::{Api, member};
use crate::engine::{Local, ModuleCode, State};
use crate::module::{Import, Module, Validation, decode};
use glowplug_vm::for_builtins::{
    Buffer, ByteSpan, Call, Cell, Code, Completion, Function, Intrinsic, IteratorRecord, JsString, Kind, Native,
    Object, Realm, Script, Table, Value, View, Vm,
};
use std::rc::Rc;
use std::sync::Arc;

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("Module", 1, construct)];
pub(super) static FUNCTIONS: [Native; 3] = [
    Native::method("imports", 1, imports),
    Native::method("exports", 1, exports),
    Native::method("customSections", 2, custom_sections),
];

/// Both are made when a function is first called. The table goes from a function's index to its *marker*, which stands for it in
/// stack traces and profiles.
const SCRIPT: u32 = 0;
const MARKERS: u32 = 1;

pub(super) fn code_of(vm: &mut Vm, module: Object) -> Completion<Rc<ModuleCode>> {
    Local::of(vm, module).map_or_else(|| ModuleCode::restore(vm, module)?.attach(vm, module), Ok)
}

pub(crate) fn marker_of(vm: &Vm, module: Object, function: u32) -> Option<Function> {
    module.internal(vm, MARKERS).as_cell::<Table>()?.get_identical(vm, function.into()).map(Value::assume)
}

pub(crate) fn make_marker(
    vm: &mut Vm,
    ModuleCode { object, module, .. }: &ModuleCode,
    function: u32,
) -> Completion<()> {
    if object.internal(vm, SCRIPT).is_undefined() {
        let url = JsString::from_text(vm, &module.url())?;
        let (script, markers) = (Script::new(vm, JsString::EMPTY, url, Script::FOREIGN), Table::new(vm, 0));
        object.set_internal(vm, SCRIPT, Value::cell(script));
        object.set_internal(vm, MARKERS, Value::cell(markers));
    }
    if marker_of(vm, *object, function).is_some() {
        return Ok(());
    }
    let (script, name) =
        (object.internal(vm, SCRIPT).assume(), JsString::from_text(vm, module.function_name(function).unwrap_or(""))?);
    let code = Code::foreign(vm, script, name, function, module.range_of(function).start);
    let marker = Function::closure(vm, code, None);
    object.internal(vm, MARKERS).assume::<Table>().set(vm, function.into(), marker.object().into())
}

fn source_bytes(vm: &mut Vm, api: Api, source: Value) -> Completion<ByteSpan> {
    let bytes = View::from_value(vm, source)
        .map(|view| view.span(vm))
        .or_else(|| Some(Buffer::from_value(vm, source)?.span(vm)));
    bytes.ok_or_else(|| api.type_error(vm, "Argument 0 must be a buffer source"))
}

/// Gives the first import that the options of a compilation ask the engine to supply. Glowplug can supply none.
fn built_in_import<'m>(vm: &mut Vm, module: &'m Module, options: Value) -> Completion<Option<&'m Import>> {
    if !options.is_object() {
        return Ok(None);
    }
    let (options, mut found) = (options.require_object(vm, "The options")?, None);
    let mut look_for = |vm: &mut Vm, prefix: &str, name: Value| -> Completion<()> {
        let name = name.to_string(vm)?;
        for import in &module.imports {
            if found.is_none()
                && let Some(rest) = import.module.strip_prefix(prefix)
                && JsString::from_text(vm, rest)?.equals(vm, name)
            {
                found = Some(import);
            }
        }
        Ok(())
    };
    let sets = member(vm, options, "builtins")?;
    if !sets.is_undefined() {
        IteratorRecord::open(vm, sets)?.for_each(vm, |vm, name| look_for(vm, "wasm:", name))?;
    }
    let constants = member(vm, options, "importedStringConstants")?;
    if !constants.is_undefined() && !constants.is_null() {
        look_for(vm, "", constants)?;
    }
    Ok(found)
}

/// The inner error is a message.
pub(super) fn decode_source(
    vm: &mut Vm,
    api: Api,
    source: Value,
    options: Value,
    validation: Validation,
) -> Completion<Result<Module, String>> {
    let bytes = source_bytes(vm, api, source)?;
    if let Err(message) = crate::module::check_size(bytes.len) {
        return Ok(Err(message));
    }
    let decoded = decode(Box::new(vm.heap.region.read_span::<u8>(bytes).into_owned()), validation);
    if let Ok(module) = &decoded
        && let Some(Import { module: from, .. }) = built_in_import(vm, module, options)?
    {
        return Ok(Err(format!(
            "the module needs string built-ins for its imports from \"{from}\", which Glowplug does not have"
        )));
    }
    Ok(decoded)
}

pub(super) fn compile(vm: &mut Vm, api: Api, source: Value, options: Value) -> Completion<Arc<Module>> {
    let refusal = vm.realm().has(vm, Realm::REFUSES_WASM).then(|| "Wasm code generation disallowed by embedder".into());
    let module = refusal.map_or_else(
        || decode_source(vm, api, source, options, Validation::LaterIfLarge),
        |message| Ok(Err(message)),
    )?;
    module.map(Arc::new).map_err(|message| api.fail(vm, Intrinsic::WasmCompileErrorPrototype, &message))
}

fn initialize(vm: &mut Vm, object: Object, module: Arc<Module>) -> Completion<Object> {
    ModuleCode::new(vm, object, module)?.attach(vm, object).map(|_| object)
}

pub(super) fn new(vm: &mut Vm, module: Arc<Module>) -> Completion<Object> {
    let object = Object::of_kind(vm, Kind::WasmModule, Intrinsic::WasmModulePrototype)?;
    initialize(vm, object, module)
}

fn construct(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Module");
    let (new_target, module) = (api.new_target(vm, call)?, compile(vm, api, call.arg(0), call.arg(1))?);
    let object = Object::from_constructor(vm, Kind::WasmModule, new_target, Intrinsic::WasmModulePrototype)?;
    initialize(vm, object, module).map(Value::from)
}

fn given_module(vm: &mut Vm, call: Call, api: Api) -> Completion<Arc<Module>> {
    let object = api.of_kind(vm, "Argument 0", call.arg(0), Kind::WasmModule)?;
    Ok(Arc::clone(&code_of(vm, object)?.module))
}

/// An array with an object of strings for each row.
fn describe<'a, const N: usize>(vm: &mut Vm, names: [&str; N], rows: impl Iterator<Item = [&'a str; N]>) -> Completion {
    let array = Object::new_array(vm);
    for row in rows {
        let description = Object::new(vm);
        for (name, text) in names.into_iter().zip(row) {
            let (key, text) = (vm.key(name), JsString::from_text(vm, text)?);
            description.create_data_property(vm, key, text)?;
        }
        array.push(vm, description)?;
    }
    Ok(array.into())
}

fn imports(vm: &mut Vm, call: Call) -> Completion {
    let module = given_module(vm, call, Api("Module.imports"))?;
    describe(
        vm,
        ["module", "name", "kind"],
        module.imports.iter().map(|import| [&import.module, &import.name, import.space.name()]),
    )
}

fn exports(vm: &mut Vm, call: Call) -> Completion {
    let module = given_module(vm, call, Api("Module.exports"))?;
    describe(vm, ["name", "kind"], module.exports.iter().map(|export| [&export.name, export.space.name()]))
}

fn custom_sections(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Module.customSections");
    let (module, array) = (given_module(vm, call, api)?, Object::new_array(vm));
    let wanted = call.args().get(1).ok_or_else(|| api.type_error(vm, "Argument 1 is required"))?.to_string(vm)?;
    for (name, range) in &module.custom {
        if JsString::from_text(vm, name)?.equals(vm, wanted) {
            let buffer = Buffer::new(
                vm,
                Kind::ArrayBuffer,
                vm.intrinsic(Intrinsic::ArrayBufferPrototype),
                range.len() as u64,
                None,
            )?;
            vm.heap.region.edit_span::<u8>(buffer.span(vm)).copy_from_slice(&module.bytes()[range.clone()]);
            array.push(vm, buffer.0)?;
        }
    }
    Ok(array.into())
}
