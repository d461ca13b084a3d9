//! Modules that the host links itself, with no loader and no registry.

use super::{Module, Status};
use crate::Vm;
use crate::execution::{Completion, Scope};
use crate::memory::{Cell, Kind};
use crate::object::{Function, Object};
use crate::value::{JsString, Value, symbol};

impl Module {
    /// An object with no properties that stands for it, and that scripts may hold.
    pub fn wrap(self, vm: &mut Vm) -> Completion<Object> {
        let wrapper = Object::create(vm, Kind::Ordinary, None)?;
        wrapper.set_private(vm, symbol::module, Value::cell(self)).map(|()| wrapper)
    }

    pub fn unwrap(vm: &mut Vm, wrapper: Value) -> Completion<Module> {
        let module = wrapper.as_object().and_then(|wrapper| wrapper.get_private(vm, symbol::module));
        module.map(Value::assume).ok_or_else(|| vm.type_error("The value is not a module"))
    }

    /// A module that imports nothing, and whose evaluation is a call of `body`.
    pub fn with_body(vm: &mut Vm, name: JsString, body: Function) -> Module {
        let module = Module::empty(vm, name);
        module.set_function(vm, Some(body));
        module.set_status(vm, Status::Linked);
        module
    }

    /// False if the module has no such variable.
    pub fn set_export(self, vm: &mut Vm, name: JsString, value: Value) -> bool {
        let name = name.intern(vm);
        let cell = self.exports(vm).get_identical(vm, name.into()).map(Value::assume::<Scope>);
        // Code that has been compiled from source may take a variable of its own as constant.
        let cell = cell.filter(|cell| cell.kind(vm) == Kind::Scope && self.cells(vm).len(vm) == 0);
        cell.map(|cell| cell.set(vm, 0, value)).is_some()
    }

    /// Answers each of its requests, in order.
    pub fn set_dependencies(self, vm: &mut Vm, modules: &[Module]) -> Completion<()> {
        if self.status(vm) != Status::Unlinked || modules.len() != self.request_count(vm) as usize {
            return Err(vm.type_error("A module takes one dependency for each request, before it is linked"));
        }
        (0..).zip(modules).for_each(|(request, &module)| self.set_dependency(vm, request, module));
        Ok(())
    }
}
