//! The `WebAssembly` global.

use super::exception::Tag;
use super::values::Api;
use super::{exception, function, global, imports, instantiate, memory, module, table};
use crate::module::{Type, Validation};
use glowplug_builtins::for_extensions::{define_namespace, define_tag, finish_error_class, new_constructor, new_error};
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Descriptor, Function, Intrinsic, Kind, Native, Object, Promise, Value, Vm,
};

static FUNCTIONS: [Native; 3] = [
    Native::method("compile", 1, compile),
    Native::method("validate", 1, validate),
    Native::method("instantiate", 1, instantiate),
];
/// The steps of `instantiate` that run as jobs. Each captures a value, and then the module.
static LATER: [Native; 2] = [
    // Its value is the argument for the imports.
    Native::method("", 1, instantiate_compiled).hidden(),
    // Its value is the items that have been read from that.
    Native::method("", 1, |vm, call| {
        finish_instance(vm, call.callee().captured(vm, 1).assume(), call.callee().captured(vm, 0))
    })
    .hidden(),
];
static ERRORS: [Native; 3] = [
    Native::constructor("CompileError", 1, construct_error::<0>),
    Native::constructor("LinkError", 1, construct_error::<1>),
    Native::constructor("RuntimeError", 1, construct_error::<2>),
];
const ERROR_PROTOTYPES: [Intrinsic; 3] =
    [Intrinsic::WasmCompileErrorPrototype, Intrinsic::WasmLinkErrorPrototype, Intrinsic::WasmRuntimeErrorPrototype];

/// The tables to give to `Vm::new`.
pub static NATIVES: &[&[Native]] = &[
    &FUNCTIONS,
    &LATER,
    &ERRORS,
    &function::EXPORTED,
    &module::CONSTRUCTOR,
    &module::FUNCTIONS,
    &instantiate::CONSTRUCTOR,
    &instantiate::PROTOTYPE,
    &table::CONSTRUCTOR,
    &table::PROTOTYPE,
    &memory::CONSTRUCTOR,
    &memory::PROTOTYPE,
    &global::CONSTRUCTOR,
    &global::PROTOTYPE,
    &exception::CONSTRUCTORS,
    &exception::PROTOTYPE,
];

const INSTANTIATE: Api = Api("instantiate");

/// Whether there is a compiler for this kind of CPU. On one that is too old for it, the functions throw.
pub const IS_SUPPORTED: bool = glowplug_asm::Masm::IS_FOR_TARGET;

/// Web IDL's members are enumerable.
fn add_members(vm: &mut Vm, object: Object, members: &'static [Native]) -> Completion<()> {
    object.install(vm, members)?;
    members.iter().try_for_each(|member| {
        let key = vm.key(member.name);
        object.define_or_throw(vm, key, &Descriptor { enumerable: Some(true), ..Descriptor::default() })
    })
}

/// Gives the current realm the global.
pub fn install(vm: &mut Vm) -> Completion<()> {
    let namespace = define_namespace(vm, "WebAssembly", &[])?;
    add_members(vm, namespace, &FUNCTIONS)?;
    let add_class = |vm: &mut Vm, native: &'static Native, prototype| {
        let (key, constructor) = (vm.key(native.name), new_constructor(vm, native, prototype)?);
        namespace.define(vm, key, constructor, Attributes::HIDDEN).map(|()| constructor)
    };
    for (native, prototype, functions, members) in [
        (&module::CONSTRUCTOR[0], Intrinsic::WasmModulePrototype, &module::FUNCTIONS[..], &[][..]),
        (&instantiate::CONSTRUCTOR[0], Intrinsic::WasmInstancePrototype, &[], &instantiate::PROTOTYPE),
        (&table::CONSTRUCTOR[0], Intrinsic::WasmTablePrototype, &[], &table::PROTOTYPE),
        (&memory::CONSTRUCTOR[0], Intrinsic::WasmMemoryPrototype, &[], &memory::PROTOTYPE),
        (&global::CONSTRUCTOR[0], Intrinsic::WasmGlobalPrototype, &[], &global::PROTOTYPE),
        (&exception::CONSTRUCTORS[0], Intrinsic::WasmTagPrototype, &[], &[]),
        (&exception::CONSTRUCTORS[1], Intrinsic::WasmExceptionPrototype, &[], &exception::PROTOTYPE),
    ] {
        let constructor = add_class(vm, native, prototype)?;
        add_members(vm, constructor, functions)?;
        add_members(vm, vm.intrinsic(prototype), members)?;
        define_tag(vm, vm.intrinsic(prototype), &format!("WebAssembly.{}", native.name))?;
    }
    for (native, prototype) in ERRORS.iter().zip(ERROR_PROTOTYPES) {
        let constructor = add_class(vm, native, prototype)?;
        finish_error_class(vm, constructor, native, prototype)?;
    }
    let (key, Tag(js_tag)) = (vm.key("JSTag"), Tag::new(vm, &[Type::ExternRef])?);
    vm.realm().set_intrinsic(vm, Intrinsic::WasmJsTag, js_tag);
    namespace.define(vm, key, js_tag, Attributes::CONFIGURABLE)
}

fn construct_error<const ROW: usize>(vm: &mut Vm, call: Call) -> Completion {
    new_error(vm, call, ERROR_PROTOTYPES[ROW], call.arg(0), call.arg(1)).map(Value::from)
}

fn validate(vm: &mut Vm, call: Call) -> Completion {
    Ok(module::decode_source(vm, Api("validate"), call.arg(0), call.arg(1), Validation::Now)?.is_ok().into())
}

/// A promise of what `work` gives or throws.
fn promise_of(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Completion) -> Completion<Promise> {
    let promise = Promise::new(vm);
    match vm.attempt(work)? {
        Ok(value) => promise.resolve(vm, value)?,
        Err(reason) => promise.reject(vm, reason)?,
    }
    Ok(promise)
}

fn compile_source(vm: &mut Vm, api: Api, source: Value, options: Value) -> Completion {
    let compiled = module::compile(vm, api, source, options)?;
    module::new(vm, compiled).map(Value::from)
}

/// Compiling only decodes, so it is done at once.
fn compile(vm: &mut Vm, call: Call) -> Completion {
    promise_of(vm, |vm| compile_source(vm, Api("compile"), call.arg(0), call.arg(1))).map(|promise| promise.0.into())
}

fn read_imports(vm: &mut Vm, module: Object, given: Value) -> Completion {
    let code = module::code_of(vm, module)?;
    imports::read(vm, INSTANTIATE, &code.module, given).map(Value::cell)
}

fn finish_instance(vm: &mut Vm, module: Object, items: Value) -> Completion {
    let instance = Object::of_kind(vm, Kind::WasmInstance, Intrinsic::WasmInstancePrototype)?;
    instantiate::instantiate(vm, INSTANTIATE, instance, module, items.assume())
}

fn instantiate_compiled(vm: &mut Vm, call: Call) -> Completion {
    let (module, result) = (call.callee().captured(vm, 1), Object::new(vm));
    let items = read_imports(vm, module.assume(), call.callee().captured(vm, 0))?;
    for (name, value) in [("module", module), ("instance", finish_instance(vm, module.assume(), items)?)] {
        let key = vm.key(name);
        result.create_data_property(vm, key, value)?;
    }
    Ok(result.into())
}

fn instantiate(vm: &mut Vm, call: Call) -> Completion {
    let start = |vm: &mut Vm| {
        imports::check_argument(vm, INSTANTIATE, call.arg(1))?;
        Ok(match call.arg(0).as_kind(vm, Kind::WasmModule) {
            Some(module) => (module.into(), &LATER[1], read_imports(vm, module, call.arg(1))?),
            None => (compile_source(vm, INSTANTIATE, call.arg(0), call.arg(2))?, &LATER[0], call.arg(1)),
        })
    };
    let result = Promise::new(vm);
    match vm.attempt(start)? {
        Ok((module, later, captured)) => {
            let (step, ready) =
                (Function::native(vm, later, &[captured, module]), promise_of(vm, |_| Ok(Value::UNDEFINED))?);
            ready.then(vm, step.object().into(), Value::UNDEFINED, Some(result.into()));
        }
        Err(reason) => result.reject(vm, reason)?,
    }
    Ok(result.0.into())
}
