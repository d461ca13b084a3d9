//! Modules. <https://tc39.es/ecma262/#sec-modules>
//!
//! Each exported variable lives in a cell, a scope of one slot, which linking hands to the modules that import it. The
//! host finds and reads modules through a [`ModuleLoader`]; each realm keeps those that it has loaded by name.

mod evaluate;
mod hand_linked;
mod import;
mod link;
mod load;
mod namespace;

use crate::Vm;
use crate::code::Script;
use crate::execution::{Completion, Native, Scope};
use crate::memory::cell::cell;
use crate::memory::{Cell, Kind, Table, Values};
use crate::object::{Function, Object};
use crate::realm::Promise;
use crate::value::{JsString, Units, Value};
use glowplug_bytecode::{CompileError, CompiledModule, Export, Import, Text};
pub use import::import_dynamically;
pub use load::{ModuleLoader, ModuleType};
pub(crate) use namespace::Namespace;

pub(crate) static NATIVES: &[&[Native]] = &[&evaluate::NATIVES, &import::NATIVES];

/// How far a module has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Status {
    /// Its imports are not yet bound.
    Unlinked,
    /// It is ready to run.
    Linked,
    /// It, or a module in a cycle with it, is running.
    Evaluating,
    /// It is waiting for a top-level `await`.
    EvaluatingAsync,
    /// It has finished or failed.
    Evaluated,
}

cell! {
    pub struct Module {
        /// What the loader resolved its specifier to.
        pub name: JsString,
        /// The function that links it, and then the one that evaluates it.
        function: Option<Function>,
        /// The parts of each request, as `request_part` lists them.
        requests: Values,
        /// Each is a list of a request's number, a name or, for the namespace, `undefined`, and a position in the source.
        imports: Values,
        cells: Values,
        /// From each name to one of the `cells`, or to a list as in `imports`.
        exports: Table,
        /// Requests' numbers.
        star_exports: Values,
        /// The cell that holds the namespace object, once there is one.
        namespace_cell: Scope,
        meta: Option<Object>,
        /// The host's function that fills `import.meta`, in the place of the loader.
        pub meta_initializer: Option<Object>,
        status_number: u8,
        has_top_level_await: bool,
        /// The rest are the specification's fields for evaluation.
        ancestor_index: u32,
        cycle_root: Option<Module>,
        /// Zero unless it is waiting for, or running, asynchronous code.
        async_order: u32,
        pending_dependencies: u32,
        async_parents: Option<Table>,
        promise: Option<Object>,
        /// The hole unless evaluation has failed.
        pub error: Value,
    }
}

/// All but the specifier may be `undefined`.
mod request_part {
    pub(crate) const SPECIFIER: u32 = 0;
    /// An object with no prototype.
    pub(crate) const ATTRIBUTES: u32 = 1;
    pub(crate) const MODULE: u32 = 2;
    pub(crate) const COUNT: u32 = 3;
}

fn atom(vm: &mut Vm, text: &Text) -> Completion {
    let string = JsString::from_units(vm, Units::from(text))?;
    Ok(string.intern(vm).into())
}

/// The values that `make` gives for each item.
fn values_for<T, const N: usize>(
    vm: &mut Vm,
    items: &[T],
    make: impl Fn(&mut Vm, &T) -> Completion<[Value; N]>,
) -> Completion<Values> {
    let values = Values::filled(vm, (items.len() * N) as u32, Value::UNDEFINED)?;
    for (first, item) in (0..).step_by(N).zip(items) {
        (first..).zip(make(vm, item)?).for_each(|(index, value)| values.set(vm, index, value));
    }
    Ok(values)
}

fn import_parts(vm: &mut Vm, import: &Import) -> Completion {
    let name = import.name.as_ref().map_or(Ok(Value::UNDEFINED), |name| atom(vm, name))?;
    Ok(Value::cell(Values::of(vm, [import.request.into(), name, import.position.into()])))
}

/// `undefined` if there are none.
fn attributes_object(vm: &mut Vm, attributes: &[(Text, Text)]) -> Completion {
    if attributes.is_empty() {
        return Ok(Value::UNDEFINED);
    }
    let object = Object::create(vm, Kind::Ordinary, None)?;
    for (key, value) in attributes {
        let (key, value) = (atom(vm, key)?.to_key(vm)?, atom(vm, value)?);
        object.create_data_property(vm, key, value)?;
    }
    Ok(object.into())
}

impl Module {
    fn empty(vm: &mut Vm, name: JsString) -> Module {
        let (exports, namespace) = (Table::new(vm, 0), Scope::exported(vm, Value::UNDEFINED, true));
        let module: Module = vm.new_cell(Kind::Module);
        module.set_name(vm, name);
        for set in [Module::set_requests, Module::set_imports, Module::set_cells, Module::set_star_exports] {
            set(module, vm, Values::EMPTY);
        }
        module.set_exports(vm, exports);
        module.set_namespace_cell(vm, namespace);
        module.set_error(vm, Value::HOLE);
        module
    }

    /// The first pass, for a host that wants to show where a syntax error is.
    pub fn parse(vm: &Vm, script: Script) -> Result<CompiledModule, CompileError> {
        glowplug_bytecode::compile_module(script.text(vm), script.options(vm))
    }

    /// A module of the current realm, with the script's name.
    pub fn compile(vm: &mut Vm, script: Script) -> Completion<Module> {
        vm.during(crate::observation::Activity::Compiling, |vm| {
            script.add_flags(vm, Script::MODULE);
            if let Some(prepared) = script.take_prepared(vm)? {
                return Ok(prepared.owner(vm).assume());
            }
            let compiled = Module::parse(vm, script).map_err(|error| script.refuse(vm, &error))?;
            script.note_parsed(vm);
            Module::new(vm, script, &compiled)
        })
    }

    /// Makes the module that `parse` described.
    pub fn new(vm: &mut Vm, script: Script, compiled: &CompiledModule) -> Completion<Module> {
        let module = Module::empty(vm, script.name(vm));
        script.set_owner(vm, Value::cell(module));
        script.add_flags(vm, Script::MODULE);
        module.set_has_top_level_await(vm, compiled.is_async);
        let link = script.instantiate(vm, &compiled.link, None, None)?;
        module.set_function(vm, Some(link));
        let requests = values_for(vm, &compiled.requests, |vm, request| {
            Ok([atom(vm, &request.specifier)?, attributes_object(vm, &request.attributes)?, Value::UNDEFINED])
        })?;
        module.set_requests(vm, requests);
        let imports = values_for(vm, &compiled.imports, |vm, import| Ok([import_parts(vm, import)?]))?;
        module.set_imports(vm, imports);
        let star_exports = values_for(vm, &compiled.star_exports, |_, &request| Ok([request.into()]))?;
        module.set_star_exports(vm, star_exports);
        let cells = values_for(vm, &compiled.fixed_cells, |vm, &is_fixed| {
            Ok([Value::cell(Scope::exported(vm, Value::HOLE, is_fixed))])
        })?;
        module.set_cells(vm, cells);
        for (name, export) in &compiled.exports {
            let source = match export {
                Export::Local(number) => cells.get(vm, *number),
                Export::Indirect(import) => import_parts(vm, import)?,
            };
            let name = atom(vm, name)?;
            module.exports(vm).set(vm, name, source)?;
        }
        Ok(module)
    }

    /// A module with no code, such as a JSON module. The host gives it its exports before anything imports it.
    pub fn synthetic(vm: &mut Vm, name: JsString) -> Module {
        let module = Module::empty(vm, name);
        module.set_status(vm, Status::Evaluated);
        module
    }

    pub fn add_export(self, vm: &mut Vm, name: JsString, value: Value) -> Completion<()> {
        let (name, cell) = (name.intern(vm), Scope::of(vm, &[value]));
        self.exports(vm).set(vm, name.into(), Value::cell(cell))
    }

    /// Loads, links and evaluates it. Only evaluation's errors go to the promise.
    pub fn run(self, vm: &mut Vm) -> Completion<Promise> {
        self.link(vm)?;
        self.evaluate(vm)
    }

    pub fn status(self, vm: &Vm) -> Status {
        use Status::*;
        [Unlinked, Linked, Evaluating, EvaluatingAsync, Evaluated][usize::from(self.status_number(vm))]
    }

    fn set_status(self, vm: &mut Vm, status: Status) {
        self.set_status_number(vm, status as u8);
    }

    fn request_count(self, vm: &Vm) -> u32 {
        self.requests(vm).len(vm) / request_part::COUNT
    }

    fn request(self, vm: &Vm, request: u32, part: u32) -> Value {
        self.requests(vm).get(vm, request * request_part::COUNT + part)
    }

    fn specifier(self, vm: &Vm, request: u32) -> JsString {
        self.request(vm, request, request_part::SPECIFIER).assume()
    }

    /// The module of a request that has been loaded.
    fn dependency(self, vm: &Vm, request: u32) -> Module {
        self.request(vm, request, request_part::MODULE).assume()
    }

    pub(crate) fn import_meta(self, vm: &mut Vm) -> Completion<Object> {
        if let Some(meta) = self.meta(vm) {
            return Ok(meta);
        }
        let meta = Object::create(vm, Kind::Ordinary, None)?;
        if let Some(initializer) = self.meta_initializer(vm) {
            initializer.call(vm, Value::UNDEFINED, &[meta.into()])?;
        } else if let Some(loader) = vm.module_loader {
            (loader.initialize_meta)(vm, self, meta)?;
        }
        self.set_meta(vm, Some(meta));
        Ok(meta)
    }
}
