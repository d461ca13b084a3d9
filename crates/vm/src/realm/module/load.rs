//! Finding modules, through the host. <https://tc39.es/ecma262/#sec-HostLoadImportedModule>

use super::{Module, request_part};
use crate::Vm;
use crate::execution::Completion;
use crate::memory::Table;
use crate::object::Object;
use crate::realm::Intrinsic;
use crate::value::{JsString, PropertyKey, Value};

/// What an import's `type` attribute asks for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ModuleType {
    JavaScript,
    Json,
    /// Only a loader that takes any attribute is asked for one of these.
    Other(JsString),
}

/// The host's part in loading modules.
#[derive(Clone, Copy)]
pub struct ModuleLoader {
    /// Gives the one name by which a module is known, from a specifier and the name of the script that has it.
    pub resolve:
        fn(&mut Vm, specifier: JsString, referrer: JsString, attributes: Option<Object>) -> Completion<JsString>,
    /// Makes the module of that name. Once that has succeeded, a realm does not ask again.
    pub fetch: fn(&mut Vm, name: JsString, ModuleType) -> Completion<Module>,
    /// Gives a module's `import.meta` its properties.
    pub initialize_meta: fn(&mut Vm, Module, Object) -> Completion<()>,
    /// Sees the error of an `import()` that could not be loaded or linked, while its place is still the last throw's.
    pub on_failure: fn(&mut Vm, error: Value) -> Completion<()>,
    /// Otherwise every attribute but `type: "json"` is refused before the loader is asked.
    pub takes_any_attribute: bool,
}

/// `refusal` is the kind of error for a key other than `type`.
fn refuse_unknown_attributes(vm: &mut Vm, attributes: Object, refusal: Intrinsic) -> Completion<()> {
    let (keys, type_key) = (attributes.own_keys(vm)?, vm.key("type"));
    if let Some(key) = (0..keys.len()).map(|at| PropertyKey::from_stored(keys.get(vm, at))).find(|&key| key != type_key)
    {
        return Err(vm.throw_error(refusal, &format!("Import attribute \"{}\" is not supported", key.display(vm))));
    }
    let ModuleType::Other(other) = ModuleType::from_attributes(vm, attributes)? else { return Ok(()) };
    Err(vm.type_error(&format!("Import attribute \"type\" with value \"{}\" is not supported", other.to_rust(vm))))
}

impl ModuleType {
    fn from_attributes(vm: &mut Vm, attributes: Object) -> Completion<ModuleType> {
        let key = vm.key("type");
        Ok(match attributes.get(vm, key)?.as_string() {
            None => ModuleType::JavaScript,
            Some(name) if name.to_rust(vm) == "json" => ModuleType::Json,
            Some(name) => ModuleType::Other(name),
        })
    }

    /// The current realm's modules of this type, by name.
    fn registry(self, vm: &mut Vm) -> Completion<Table> {
        let realm = vm.realm();
        let by_type = realm.modules(vm).unwrap_or_else(|| Table::new(vm, Table::BY_CONTENTS));
        realm.set_modules(vm, Some(by_type));
        let key = match self {
            ModuleType::JavaScript => Value::UNDEFINED,
            ModuleType::Json => vm.key("json").to_value(vm),
            ModuleType::Other(name) => name.into(),
        };
        if let Some(known) = by_type.get(vm, key) {
            return Ok(known.assume());
        }
        let registry = Table::new(vm, Table::BY_CONTENTS);
        by_type.set(vm, key, Value::cell(registry)).map(|()| registry)
    }
}

fn loader(vm: &mut Vm) -> Completion<ModuleLoader> {
    vm.module_loader.ok_or_else(|| vm.type_error("This runtime has no module loader"))
}

impl Module {
    /// The current realm's module of this name, which is fetched if need be.
    pub fn named(vm: &mut Vm, name: JsString, module_type: ModuleType) -> Completion<Module> {
        if let Some(known) = module_type.registry(vm)?.get(vm, name.into()) {
            return Ok(known.assume());
        }
        let module = (loader(vm)?.fetch)(vm, name, module_type)?;
        module_type.registry(vm)?.set(vm, name.into(), Value::cell(module))?;
        Ok(module)
    }

    /// Makes a module that the host has made itself the one that imports of its name find.
    pub fn register(self, vm: &mut Vm) -> Completion<()> {
        ModuleType::JavaScript.registry(vm)?.set(vm, self.name(vm).into(), Value::cell(self))
    }

    pub(super) fn requested(
        vm: &mut Vm,
        specifier: JsString,
        attributes: Option<Object>,
        referrer: JsString,
        refusal: Intrinsic,
    ) -> Completion<Module> {
        let loader = loader(vm)?;
        if let Some(attributes) = attributes.filter(|_| !loader.takes_any_attribute) {
            refuse_unknown_attributes(vm, attributes, refusal)?;
        }
        let module_type =
            attributes.map_or(Ok(ModuleType::JavaScript), |given| ModuleType::from_attributes(vm, given))?;
        let name = (loader.resolve)(vm, specifier, referrer, attributes)?;
        Module::named(vm, name, module_type)
    }

    pub(super) fn set_dependency(self, vm: &mut Vm, request: u32, module: Module) {
        self.requests(vm).set(vm, request * request_part::COUNT + request_part::MODULE, Value::cell(module));
    }

    pub(super) fn load_dependency(self, vm: &mut Vm, request: u32) -> Completion<Module> {
        if self.request(vm, request, request_part::MODULE).is_undefined() {
            let (specifier, attributes) =
                (self.specifier(vm, request), self.request(vm, request, request_part::ATTRIBUTES));
            let module = Module::requested(
                vm,
                specifier,
                attributes.as_object(),
                self.name(vm),
                Intrinsic::SyntaxErrorPrototype,
            )?;
            self.set_dependency(vm, request, module);
        }
        Ok(self.dependency(vm, request))
    }
}
