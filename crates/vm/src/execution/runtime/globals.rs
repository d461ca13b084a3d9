//! Declaring globals. <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>

use crate::Vm;
use crate::execution::Completion;
use crate::memory::Values;
use crate::object::{Attributes, Descriptor};
use crate::value::{PropertyKey, Value};
use glowplug_bytecode::GlobalKind;

fn declaration(vm: &Vm, list: Values, index: u32) -> (PropertyKey, GlobalKind) {
    (super::name(list.get(vm, 2 * index)), GlobalKind::ALL[list.get(vm, 2 * index + 1).payload() as usize])
}

fn var_attributes(is_eval: bool) -> Attributes {
    Attributes::WRITABLE.with(Attributes::ENUMERABLE).with_if(Attributes::CONFIGURABLE, is_eval)
}

fn is_redeclaration(vm: &mut Vm, name: PropertyKey, kind: GlobalKind) -> Completion<bool> {
    let realm = vm.realm();
    Ok(match kind {
        GlobalKind::BlockFunction => false,
        _ if realm.lexical(vm, name).is_some() => true,
        GlobalKind::Var | GlobalKind::Function => false,
        GlobalKind::Let | GlobalKind::Const => {
            realm.global(vm).get_own_property(vm, name)?.is_some_and(|property| !property.attributes.configurable())
        }
    })
}

fn can_define(vm: &mut Vm, name: PropertyKey, kind: GlobalKind) -> Completion<bool> {
    let global = vm.realm().global(vm);
    match (global.get_own_property(vm, name)?.map(|property| property.attributes), kind) {
        (None, _) => global.is_extensible(vm),
        (Some(old), GlobalKind::Function) => Ok(old.configurable() || (old.writable() && old.enumerable())),
        _ => Ok(true),
    }
}

/// Nothing is declared unless everything can be.
pub(super) fn declare(vm: &mut Vm, list: Values, is_eval: bool) -> Completion<()> {
    let (realm, count) = (vm.realm(), list.len(vm) / 2);
    for index in 0..count {
        let (name, kind) = declaration(vm, list, index);
        if is_redeclaration(vm, name, kind)? {
            return Err(vm.syntax_error(&format!("Identifier '{}' has already been declared", name.display(vm))));
        }
    }
    for index in 0..count {
        let (name, kind) = declaration(vm, list, index);
        if matches!(kind, GlobalKind::Var | GlobalKind::Function) && !can_define(vm, name, kind)? {
            return Err(realm.global(vm).refused_definition(vm, name));
        }
    }
    for index in 0..count {
        let ((name, kind), global) = (declaration(vm, list, index), realm.global(vm));
        if matches!(kind, GlobalKind::Let | GlobalKind::Const) {
            realm.declare_lexical(vm, name, kind == GlobalKind::Const)?;
        } else if realm.lexical(vm, name).is_none() && !global.has_own_property(vm, name)? {
            global.define_own_property(vm, name, &Descriptor::data(Value::UNDEFINED, var_attributes(is_eval)))?;
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-createglobalfunctionbinding>
pub(super) fn define_function(vm: &mut Vm, name: PropertyKey, function: Value, is_eval: bool) -> Completion<()> {
    let global = vm.realm().global(vm);
    let descriptor = match global.get_own_property(vm, name)? {
        Some(old) if !old.attributes.configurable() => Descriptor { value: Some(function), ..Descriptor::default() },
        _ => Descriptor::data(function, var_attributes(is_eval)),
    };
    global.define_or_throw(vm, name, &descriptor)
}

pub(super) fn initialize(vm: &mut Vm, name: PropertyKey, value: Value) -> Value {
    vm.realm().lexical(vm, name).inspect(|cell| cell.set(vm, 0, value));
    value
}

pub(super) fn store_block_function(vm: &mut Vm, name: PropertyKey, function: Value) -> Completion<()> {
    let realm = vm.realm();
    if realm.lexical(vm, name).is_some() {
        return Ok(());
    }
    realm.global(vm).try_set(vm, name, function).map(drop)
}

pub(super) fn delete(vm: &mut Vm, name: PropertyKey) -> Completion<bool> {
    let realm = vm.realm();
    Ok(realm.lexical(vm, name).is_none() && realm.global(vm).delete(vm, name)?)
}
