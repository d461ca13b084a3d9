//! <https://webassembly.github.io/spec/js-api/#read-the-imports>, and the checks of their types.

use super::exception::Tag;
use super::function::origin_of;
use super::instance::position;
use super::values::{Api, member, to_bits};
use super::{Global, InstanceState, Memory, Table};
use crate::module::{GlobalType, Import, Module, Space, Type};
use glowplug_vm::for_builtins::{Completion, Intrinsic, Kind, Throw, Value, Values, Vm};

#[cold]
fn refuse(vm: &mut Vm, api: Api, number: usize, import: &Import, reason: &str) -> Throw {
    let message = format!("Import #{number} \"{}\" \"{}\": {reason}", import.module, import.name);
    api.fail(vm, Intrinsic::WasmLinkErrorPrototype, &message)
}

pub(super) fn check_argument(vm: &mut Vm, api: Api, given: Value) -> Completion<()> {
    if given.is_undefined() || given.is_object() {
        Ok(())
    } else {
        Err(api.type_error(vm, "Argument 1 must be an object"))
    }
}

/// Whether an immutable global of this type can be made from the value.
fn suits_global(vm: &Vm, type_: Type, value: Value) -> bool {
    match type_ {
        Type::I32 | Type::F32 | Type::F64 => value.is_number(),
        Type::I64 => value.as_bigint().is_some(),
        Type::FuncRef => value.is_null() || origin_of(vm, value).is_some(),
        Type::ExternRef => true,
        Type::V128 | Type::ExnRef => false,
    }
}

/// The inner error is the reason why the value will not do.
fn to_item(vm: &mut Vm, module: &Module, import: &Import, value: Value) -> Completion<Result<Value, &'static str>> {
    let of_kind = |kind, reason| Ok(value.as_kind(vm, kind).map(Value::from).ok_or(reason));
    match import.space {
        Space::Function => Ok(value.as_callable(vm).map(Value::from).ok_or("function import requires a callable")),
        Space::Table => of_kind(Kind::WasmTable, "table import requires a WebAssembly.Table"),
        Space::Memory => of_kind(Kind::WasmMemory, "memory import must be a WebAssembly.Memory object"),
        Space::Tag => of_kind(Kind::WasmTag, "tag import requires a WebAssembly.Tag"),
        Space::Global => match module.globals[import.index as usize].type_.content {
            content if value.as_kind(vm, Kind::WasmGlobal).is_none() && suits_global(vm, content, value) => {
                let bits = to_bits(vm, content, value)?;
                Ok(Ok(Global::new(vm, GlobalType { content, is_mutable: false }, bits)?.0.into()))
            }
            _ => of_kind(
                Kind::WasmGlobal,
                "global import must be a number, valid Wasm reference, or WebAssembly.Global object",
            ),
        },
    }
}

/// Gives an instance's items, of which only the imported ones are there yet.
pub(super) fn read(vm: &mut Vm, api: Api, module: &Module, given: Value) -> Completion<Values> {
    let items = Values::filled(vm, position(module, Space::Tag, module.tags.len() as u32), Value::UNDEFINED)?;
    for (number, import) in module.imports.iter().enumerate() {
        let given = given
            .as_object()
            .ok_or_else(|| api.type_error(vm, "Imports argument must be present and must be an object"))?;
        let Some(namespace) = member(vm, given, &import.module)?.as_object() else {
            return Err(api.type_error(
                vm,
                &format!("Import #{number} \"{}\": module is not an object or function", import.module),
            ));
        };
        let value = member(vm, namespace, &import.name)?;
        let item = to_item(vm, module, import, value)?.map_err(|reason| refuse(vm, api, number, import, reason))?;
        items.set(vm, position(module, import.space, import.index), item);
    }
    Ok(items)
}

fn has_right_type(
    vm: &mut Vm,
    module: &Module,
    &Import { space, index, .. }: &Import,
    item: Value,
) -> Completion<bool> {
    Ok(match space {
        Space::Function => match origin_of(vm, item) {
            Some((instance, own)) => {
                InstanceState::of(vm, instance)?.code.module.signature_of(own) == module.signature_of(index)
            }
            None => true,
        },
        Space::Table => {
            let (table, wanted) = (Table(item.assume()), module.tables[index as usize]);
            table.element_type(vm) == wanted.element && table.limits(vm).fit(wanted.limits)
        }
        Space::Memory => {
            let (found, wanted) = (Memory(item.assume()).type_(vm), module.memories[index as usize]);
            found.is_shared == wanted.is_shared && found.limits.fit(wanted.limits)
        }
        Space::Global => Global(item.assume()).type_(vm) == module.globals[index as usize].type_,
        Space::Tag => Tag(item.assume()).types(vm) == module.payload_of(index),
    })
}

pub(super) fn check_types(vm: &mut Vm, api: Api, module: &Module, items: Values) -> Completion<()> {
    for (number, import) in module.imports.iter().enumerate() {
        if !has_right_type(vm, module, import, items.get(vm, position(module, import.space, import.index)))? {
            return Err(refuse(
                vm,
                api,
                number,
                import,
                &format!("imported {} does not match the expected type", import.space.name()),
            ));
        }
    }
    Ok(())
}
