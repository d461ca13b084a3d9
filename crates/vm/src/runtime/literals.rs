//! The rarer parts of object and template literals.

use crate::{Attributes, Completion, Integrity, Kind, List, Object, PropertyKey, Value, Values, Vm, name};

pub(super) fn set_prototype(vm: &mut Vm, object: Object, prototype: Value) -> Completion<()> {
    if prototype.is_object() || prototype.is_null() {
        object.replace_prototype(vm, prototype.as_object())?;
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-copydataproperties>
pub(super) fn copy_properties(vm: &mut Vm, target: Object, source: Value, excluded: &[Value]) -> Completion<()> {
    if source.is_nullish() {
        return Ok(());
    }
    let (source, mut skipped) = (source.to_object(vm)?, List::new());
    for key in excluded {
        let key = key.to_key(vm)?;
        skipped.push(vm, key.to_stored())?;
    }
    let is_skipped =
        |vm: &Vm, key: PropertyKey| (0..skipped.len()).any(|index| skipped.get(vm, index) == key.to_stored());
    if source.is(vm, Kind::Ordinary) && source.stored_indices(vm).is_empty() {
        // With no getter to run, nothing can change the source meanwhile.
        let properties = source.shape(vm).properties(vm);
        if !properties.iter().any(|(_, slot)| slot.attributes.is_accessor()) {
            for (key, slot) in properties {
                if slot.attributes.enumerable() && !is_skipped(vm, key) {
                    target.create_data_property(vm, key, source.property_at(vm, slot).value)?;
                }
            }
            return Ok(());
        }
    }
    let keys = source.own_keys(vm)?;
    for index in 0..keys.len() {
        vm.poll()?;
        let key = PropertyKey::from_stored(keys.get(vm, index));
        if !is_skipped(vm, key) && source.get_own_property(vm, key)?.is_some_and(|found| found.attributes.enumerable())
        {
            let value = source.get(vm, key)?;
            target.create_data_property(vm, key, value)?;
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-gettemplateobject>
pub(super) fn template_object(vm: &mut Vm, site: Values) -> Completion {
    if site.get(vm, 0).is_undefined() {
        let (cooked, raw) = (Object::new_array(vm), Object::new_array(vm));
        for index in (1..site.len(vm)).step_by(2) {
            cooked.push(vm, site.get(vm, index))?;
            raw.push(vm, site.get(vm, index + 1))?;
        }
        raw.set_integrity(vm, Integrity::Frozen)?;
        cooked.define(vm, name::raw, raw, Attributes::NONE)?;
        cooked.set_integrity(vm, Integrity::Frozen)?;
        site.set(vm, 0, cooked.into());
    }
    Ok(site.get(vm, 0))
}
