//! Global variables. Each that code has cached lives in a cell: a scope of its value and its state.

use super::Site;
use super::sandbox::{self, Variable};
use crate::Vm;
use crate::code::Script;
use crate::execution::{Completion, Scope};
use crate::memory::Cell;
use crate::object::{Attributes, Object, Slot};
use crate::realm::Realm;
use crate::value::{PropertyKey, Value};

/// The cell of a global `let`, `const` or `class` also says whether it is constant.
const IS_CONSTANT: u32 = crate::tiers::GLOBAL_STATE + 1;

impl Realm {
    /// The cell of a global lexical binding, whose slot 0 is the value.
    pub fn lexical(self, vm: &Vm, name: PropertyKey) -> Option<Scope> {
        self.lexicals(vm).get_identical(vm, name.0).map(Value::assume)
    }

    /// Adds an uninitialized binding, which hides any property of the global object.
    pub fn declare_lexical(self, vm: &mut Vm, name: PropertyKey, is_constant: bool) -> Completion<Scope> {
        let global = self.global(vm);
        if let Some(slot) = global.lookup(vm, name)?.filter(|slot| slot.attributes.has(Attributes::IN_CELL)) {
            global.leave_cell(vm, slot);
            global.change_attributes(
                vm,
                name,
                Slot { attributes: slot.attributes.without(Attributes::IN_CELL), ..slot },
            )?;
        }
        let cell = Scope::of(vm, &[Value::HOLE, Value::UNDEFINED, is_constant.into()]);
        self.lexicals(vm).set(vm, name.0, Value::cell(cell))?;
        Ok(cell)
    }
}

/// Has the site use the cell of an own data property, moving the value into one if need be.
fn cache_property(vm: &mut Vm, site: Site, global: Object, name: PropertyKey, slot: Slot) -> Completion<()> {
    if site.0 == 0 {
        return Ok(());
    }
    if !slot.attributes.has(Attributes::IN_CELL) {
        let cell = Scope::of(vm, &[global.slot(vm, slot.index), Value::UNDEFINED]);
        global.change_attributes(vm, name, Slot { attributes: slot.attributes.with(Attributes::IN_CELL), ..slot })?;
        global.set_slot(vm, slot.index, Value::cell(cell));
    }
    site.record_global(vm, global.slot(vm, slot.index).assume());
    Ok(())
}

impl Vm {
    fn initialized_lexical(&mut self, name: PropertyKey) -> Completion<Option<Scope>> {
        match self.realm().lexical(self, name) {
            Some(cell) if cell.get(self, 0).is_hole() => Err(self.uninitialized(name.atom())),
            cell => Ok(cell),
        }
    }

    fn not_defined(&mut self, name: PropertyKey) -> crate::execution::Throw {
        self.reference_error(&format!("{} is not defined", name.display(self)))
    }

    pub(crate) fn load_global(&mut self, site: Site, name: PropertyKey, in_typeof: bool) -> Completion {
        let (realm, script) = (self.realm(), self.frame.callee().code(self).script(self));
        let own_scope = match script {
            Some(script) if script.has(self, Script::BUILT_IN) => Some(realm.library_scope(self)),
            Some(script) if script.has(self, Script::PROTECTED) => realm.protected_scope(self),
            _ => None,
        };
        if own_scope.is_none()
            && let Some(cell) = self.initialized_lexical(name)?
        {
            site.record_global(self, cell);
            return Ok(cell.get(self, 0));
        }
        let global = own_scope.unwrap_or(realm.global(self));
        match global.lookup(self, name)? {
            Some(slot) if !slot.attributes.is_accessor() => {
                let value = global.property_at(self, slot).value;
                cache_property(self, site, global, name, slot).map(|()| value)
            }
            _ => match sandbox::load(self, global, name)? {
                Variable::Found(value) => Ok(value),
                Variable::Unknown if global.has_key(self, name)? => global.get(self, name),
                _ if in_typeof => Ok(Value::UNDEFINED),
                _ => Err(self.not_defined(name)),
            },
        }
    }

    pub(crate) fn store_global(&mut self, site: Site, name: PropertyKey, value: Value, strict: bool) -> Completion<()> {
        if let Some(cell) = self.initialized_lexical(name)? {
            if cell.get(self, IS_CONSTANT) == Value::TRUE {
                return Err(self.type_error("Assignment to constant variable."));
            }
            site.record_global(self, cell);
            cell.let_global_vary(self);
            cell.set(self, 0, value);
            return Ok(());
        }
        let global = self.realm().global(self);
        match global.lookup(self, name)? {
            Some(slot) if slot.attributes.writable() => {
                global.write_property(self, name, slot, value);
                cache_property(self, site, global, name, slot)?;
                if let Some(cell) = site.global_cell(self) {
                    cell.let_global_vary(self);
                }
                Ok(())
            }
            _ if sandbox::store(self, global, name, value)? => Ok(()),
            _ if strict && !global.has_key(self, name)? => Err(self.not_defined(name)),
            _ => Value::from(global).put(self, name, value, strict),
        }
    }
}
