//! Finding modules, through the host. <https://tc39.es/ecma262/#sec-HostLoadImportedModule>

use super::{Module, request_part};
use crate::Vm;
use crate::execution::{Completion, Throw};
use crate::memory::Table;
use crate::object::Object;
use crate::realm::Intrinsic;
use crate::value::{JsString, Units, Value};

/// What an import's `type` attribute asks for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ModuleType {
    JavaScript,
    Json,
}

/// The host's part in loading modules.
#[derive(Clone, Copy)]
pub struct ModuleLoader {
    /// Gives the one name by which a module is known, from a specifier and the name of the script that has it.
    pub resolve: fn(&mut Vm, specifier: JsString, referrer: JsString) -> Completion<JsString>,
    /// Makes the module of that name. Once that has succeeded, a realm does not ask again.
    pub fetch: fn(&mut Vm, name: JsString, ModuleType) -> Completion<Module>,
    /// Gives a module's `import.meta` its properties.
    pub initialize_meta: fn(&mut Vm, Module, Object) -> Completion<()>,
}

pub(super) fn is_type_attribute(key: Units) -> bool {
    key == Units::Latin1(b"type")
}

pub(super) fn refuse_attribute(vm: &mut Vm, key: JsString, error: Intrinsic) -> Throw {
    vm.throw_error(error, &format!("Import attribute \"{}\" is not supported", key.to_rust(vm)))
}

impl ModuleType {
    fn from_attribute(vm: &mut Vm, attribute: Option<JsString>) -> Completion<ModuleType> {
        match attribute.map(|text| text.to_rust(vm)).as_deref() {
            None => Ok(ModuleType::JavaScript),
            Some("json") => Ok(ModuleType::Json),
            Some(other) => {
                Err(vm.type_error(&format!("Import attribute \"type\" with value \"{other}\" is not supported")))
            }
        }
    }

    /// The current realm's modules of this type, by name.
    fn registry(self, vm: &mut Vm) -> Table {
        let realm = vm.realm();
        let (known, keep): (_, fn(_, &mut Vm, _)) = match self {
            ModuleType::JavaScript => (realm.modules(vm), crate::realm::Realm::set_modules),
            ModuleType::Json => (realm.json_modules(vm), crate::realm::Realm::set_json_modules),
        };
        known.unwrap_or_else(|| {
            let table = Table::new(vm, Table::BY_CONTENTS);
            keep(realm, vm, Some(table));
            table
        })
    }
}

fn loader(vm: &mut Vm) -> Completion<ModuleLoader> {
    vm.module_loader.ok_or_else(|| vm.type_error("This runtime has no module loader"))
}

impl Module {
    /// The current realm's module of this name, which is fetched if need be.
    pub fn named(vm: &mut Vm, name: JsString, module_type: ModuleType) -> Completion<Module> {
        if let Some(known) = module_type.registry(vm).get(vm, name.into()) {
            return Ok(known.assume());
        }
        let module = (loader(vm)?.fetch)(vm, name, module_type)?;
        module_type.registry(vm).set(vm, name.into(), Value::cell(module))?;
        Ok(module)
    }

    /// Makes a module that the host has made itself the one that imports of its name find.
    pub fn register(self, vm: &mut Vm) -> Completion<()> {
        ModuleType::JavaScript.registry(vm).set(vm, self.name(vm).into(), Value::cell(self))
    }

    pub(super) fn requested(
        vm: &mut Vm,
        specifier: JsString,
        type_name: Value,
        referrer: JsString,
    ) -> Completion<Module> {
        let module_type = ModuleType::from_attribute(vm, type_name.as_string())?;
        let name = (loader(vm)?.resolve)(vm, specifier, referrer)?;
        Module::named(vm, name, module_type)
    }

    pub(super) fn set_dependency(self, vm: &mut Vm, request: u32, module: Module) {
        self.requests(vm).set(vm, request * request_part::COUNT + request_part::MODULE, Value::cell(module));
    }

    pub(super) fn load_dependency(self, vm: &mut Vm, request: u32) -> Completion<Module> {
        if self.request(vm, request, request_part::MODULE).is_undefined() {
            if let Some(key) = self.request(vm, request, request_part::UNKNOWN_KEY).as_string() {
                return Err(refuse_attribute(vm, key, Intrinsic::SyntaxErrorPrototype));
            }
            let type_name = self.request(vm, request, request_part::TYPE);
            let module = Module::requested(vm, self.specifier(vm, request), type_name, self.name(vm))?;
            self.set_dependency(vm, request, module);
        }
        Ok(self.dependency(vm, request))
    }
}
