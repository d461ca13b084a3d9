//! <https://tc39.es/ecma262/#sec-module-namespace-exotic-objects>

use super::Module;
use super::link::for_each_module;
use crate::Vm;
use crate::execution::{Completion, Scope};
use crate::memory::{Cell, Kind, List, Table};
use crate::object::{Attributes, Behavior, Descriptor, Object, Property};
use crate::value::{JsString, PropertyKey, Value, symbol};

/// From each export's key to its cell, in the order of the names.
const CELLS: u32 = 0;
/// The value of `@@toStringTag`.
const TAG: u32 = 1;

impl Module {
    /// The module is loaded, with all that it imports.
    pub fn namespace(self, vm: &mut Vm) -> Completion<Object> {
        let holder = self.namespace_cell(vm);
        if let Some(namespace) = holder.get(vm, 0).as_object() {
            return Ok(namespace);
        }
        let (namespace, cells, tag) =
            (Object::create(vm, Kind::Namespace, None)?, Table::new(vm, 0), JsString::new(vm, "Module"));
        namespace.set_internal(vm, CELLS, Value::cell(cells));
        namespace.set_internal(vm, TAG, tag);
        namespace.own_shape(vm)?;
        namespace.add_flags(vm, Object::NOT_EXTENSIBLE);
        // It may export itself, by way of other modules.
        holder.set(vm, 0, namespace.into());
        self.list_exports(vm, cells).inspect_err(|_| holder.set(vm, 0, Value::UNDEFINED))?;
        Ok(namespace)
    }

    fn list_exports(self, vm: &mut Vm, cells: Table) -> Completion<()> {
        // The modules' tables keep the names alive.
        let (sources, mut names) = (Table::new(vm, Table::BY_CONTENTS), Vec::<JsString>::new());
        sources.set(vm, Value::cell(self), Value::TRUE)?;
        for_each_module(vm, sources, |vm, module| {
            let mut exports = module.exports(vm).cursor();
            names.extend(std::iter::from_fn(|| exports.next(vm)).map(|(name, _)| name.assume::<JsString>()));
            let stars: Vec<Module> = (0..).map_while(|index| module.star_export(vm, index)).collect();
            stars.into_iter().try_for_each(|star| sources.set(vm, Value::cell(star), Value::TRUE))
        })?;
        names.sort_by(|a, b| a.compare(vm, *b));
        names.dedup();
        for name in names {
            if let Some(cell) = self.resolve_export(vm, name, &mut Default::default())?.cell(vm)? {
                let key = name.to_key(vm);
                cells.set(vm, key.to_stored(), Value::cell(cell))?;
            }
        }
        Ok(())
    }
}

pub(crate) struct Namespace;

impl Namespace {
    pub(crate) fn cell(vm: &Vm, namespace: Object, key: PropertyKey) -> Option<Scope> {
        namespace.internal(vm, CELLS).assume::<Table>().get_identical(vm, key.to_stored()).map(Value::assume)
    }
}

fn has(vm: &Vm, namespace: Object, key: PropertyKey) -> bool {
    key == symbol::toStringTag || Namespace::cell(vm, namespace, key).is_some()
}

impl Behavior for Namespace {
    fn claims(&self, vm: &Vm, key: PropertyKey) -> bool {
        !key.is_private(vm)
    }

    fn get_own_property(&self, vm: &mut Vm, namespace: Object, key: PropertyKey) -> Completion<Option<Property>> {
        match Namespace::cell(vm, namespace, key).map(|cell| cell.get(vm, 0)) {
            Some(Value::HOLE) => {
                Err(vm.reference_error(&format!("Cannot access '{}' before initialization", key.display(vm))))
            }
            Some(value) => Ok(Some(Property::new(value, Attributes::WRITABLE.with(Attributes::ENUMERABLE)))),
            None => {
                Ok((key == symbol::toStringTag).then(|| Property::new(namespace.internal(vm, TAG), Attributes::NONE)))
            }
        }
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        namespace: Object,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> Completion<bool> {
        let Some(current) = self.get_own_property(vm, namespace, key)? else { return Ok(false) };
        Ok(descriptor.is_compatible_with(vm, current)
            && descriptor.writable.is_none_or(|writable| writable == current.attributes.writable())
            && descriptor.value.is_none_or(|value| value.same_value(vm, current.value)))
    }

    fn delete(&self, vm: &mut Vm, namespace: Object, key: PropertyKey) -> Completion<bool> {
        Ok(!has(vm, namespace, key))
    }

    fn own_keys(&self, vm: &mut Vm, namespace: Object) -> Completion<List> {
        let (mut keys, mut cursor) = (List::new(), namespace.internal(vm, CELLS).assume::<Table>().cursor());
        while let Some((key, _)) = cursor.next(vm) {
            keys.push(vm, key)?;
        }
        keys.push(vm, symbol::toStringTag.to_stored())?;
        Ok(keys)
    }

    fn has_property(&self, vm: &mut Vm, namespace: Object, key: PropertyKey) -> Completion<Option<bool>> {
        Ok(Some(has(vm, namespace, key)))
    }

    fn set(&self, _: &mut Vm, _: Object, _: PropertyKey, _: Value, _: Value) -> Completion<Option<bool>> {
        Ok(Some(false))
    }
}
