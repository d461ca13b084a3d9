//! `WebAssembly.Instance`, and making one.

use super::exception::Tag;
use super::instance::{position, slot};
use super::values::Api;
use super::{Global, InstanceState, Memory, Table, imports, module};
use crate::module::{Export, Placement, Space};
use glowplug_vm::for_builtins::{
    self, Call, Completion, Integrity, Intrinsic, Kind, Native, Object, Value, Values, Vm,
};

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("Instance", 1, construct)];
pub(super) static PROTOTYPE: [Native; 1] = [Native::getter("exports", |vm, call| {
    Ok(Api("Instance.exports").receiver(vm, call, Kind::WasmInstance)?.internal(vm, slot::EXPORTS))
})];

fn construct(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Instance");
    let (new_target, module) =
        (api.new_target(vm, call)?, api.of_kind(vm, "Argument 0", call.arg(0), Kind::WasmModule)?);
    imports::check_argument(vm, api, call.arg(1))?;
    let instance = Object::from_constructor(vm, Kind::WasmInstance, new_target, Intrinsic::WasmInstancePrototype)?;
    let code = module::code_of(vm, module)?;
    let items = imports::read(vm, api, &code.module, call.arg(1))?;
    instantiate(vm, api, instance, module, items)
}

/// `items` has the imports.
pub(super) fn instantiate(vm: &mut Vm, api: Api, instance: Object, module: Object, items: Values) -> Completion {
    let code = module::code_of(vm, module)?;
    imports::check_types(vm, api, &code.module, items)?;
    let functions = for_builtins::Table::new(vm, 0);
    instance.set_internal(vm, slot::MODULE, module);
    instance.set_internal(vm, slot::ITEMS, Value::cell(items));
    instance.set_internal(vm, slot::FUNCTIONS, Value::cell(functions));
    let state = InstanceState::attach_to(vm, instance)?;
    add_own_items(vm, api, &state)?;
    state.link(vm)?;
    let exports = exports(vm, &state)?;
    instance.set_internal(vm, slot::EXPORTS, exports);
    place_segments(vm, &state)?;
    if let Some(start) = code.module.start {
        state.function(vm, start)?.call(vm, Value::UNDEFINED, &[])?;
    }
    Ok(instance.into())
}

fn add_own_items(vm: &mut Vm, api: Api, state: &InstanceState) -> Completion<()> {
    let (module, items) = (&*state.code.module, state.items(vm));
    let counts = [module.tables.len(), module.memories.len(), module.globals.len(), module.tags.len()];
    for (space, count) in [Space::Table, Space::Memory, Space::Global, Space::Tag].into_iter().zip(counts) {
        for index in 0..count {
            let place = position(module, space, index as u32);
            let item = match space {
                _ if items.get(vm, place).is_object() => continue,
                Space::Table => Table::new(vm, api, module.tables[index])?.0,
                Space::Memory => Memory::empty(vm)?.initialize(vm, module.memories[index])?.0,
                Space::Global => {
                    let global = &module.globals[index];
                    let bits = state.evaluate(vm, global.initial.as_deref().unwrap_or_default())?;
                    if !global.has_object {
                        state.set_global(index as u32, bits);
                        continue;
                    }
                    Global::new(vm, global.type_, bits)?.0
                }
                _ => Tag::new(vm, module.payload_of(index as u32))?.0,
            };
            items.set(vm, place, item.into());
        }
    }
    Ok(())
}

fn exports(vm: &mut Vm, state: &InstanceState) -> Completion<Object> {
    let exports = Object::create(vm, Kind::Ordinary, None)?;
    for &Export { ref name, space, index } in &state.code.module.exports {
        let item =
            if space == Space::Function { state.function(vm, index)?.object() } else { state.item(vm, space, index) };
        let key = vm.key(name);
        exports.create_data_property(vm, key, item)?;
    }
    exports.set_integrity(vm, Integrity::Frozen).map(|_| exports)
}

/// What has been written stays, if a later segment does not fit.
fn place_segments(vm: &mut Vm, state: &InstanceState) -> Completion<()> {
    let module = &*state.code.module;
    for (segment, (placement, elements)) in (0..).zip(&module.elements) {
        if let Placement::Active(table, offset) = placement {
            let (table, start) = (Table(state.item(vm, Space::Table, *table)), state.evaluate(vm, offset)? as u32);
            state.write_elements(vm, table, segment, [start.into(), 0, elements.len() as u64])?;
        }
    }
    for (placement, range) in &module.data {
        if let Placement::Active(memory, offset) = placement {
            let (memory, start) = (Memory(state.item(vm, Space::Memory, *memory)), state.evaluate(vm, offset)? as u32);
            memory.write(vm, start.into(), &module.bytes()[range.clone()])?;
        }
    }
    Ok(())
}
