//! <https://tc39.es/ecma262/#sec-array-iterator-objects>

use crate::support::this_of_kind;
use glowplug_vm::for_builtins::array_iterator_slot::{INDEX, KIND, OBJECT};
use glowplug_vm::for_builtins::{
    Call, Completion, IterationKind, Kind, Native, Object, Shortcut, Thunk, Value, View, Vm,
};

pub(super) static METHODS: [Native; 1] = [Native::method("next", 0, next)
    .with_shortcut(Shortcut::Step(Kind::ArrayIterator, step))
    .with_thunk(Thunk::ArrayIteratorNext)];

pub(super) fn open(vm: &mut Vm, call: Call, kind: IterationKind) -> Completion {
    let array = call.this().to_object(vm)?;
    Object::new_array_iterator(vm, array, 0, kind).map(Value::from)
}

fn next(vm: &mut Vm, call: Call) -> Completion {
    let iterator = this_of_kind(vm, call, Kind::ArrayIterator, "Array Iterator")?;
    let value = step(vm, iterator)?;
    Ok(Object::iterator_result(vm, value).into())
}

/// <https://tc39.es/ecma262/#sec-%arrayiteratorprototype%.next>
#[inline]
fn step(vm: &mut Vm, iterator: Object) -> Completion<Option<Value>> {
    let Some(array) = iterator.internal(vm, OBJECT).as_object() else { return Ok(None) };
    let (index, view) = (iterator.word(vm, INDEX), View::typed_array(vm, array.into()));
    let length = match view {
        Some(view) if index >= view.len(vm) && view.checked_len(vm).is_none() => {
            let message = "Cannot perform Array Iterator.prototype.next on a detached or out-of-bounds ArrayBuffer";
            return Err(vm.type_error(message));
        }
        Some(view) => view.len(vm),
        None => array.length(vm)?,
    };
    if index >= length {
        iterator.set_internal(vm, OBJECT, Value::UNDEFINED);
        return Ok(None);
    }
    iterator.set_word(vm, INDEX, index + 1);
    if iterator.word(vm, KIND) == IterationKind::Keys as u64 {
        return Ok(Some(index.into()));
    }
    let value = view.and_then(|view| view.get(vm, index)).map_or_else(|| array.get_at(vm, index), Ok)?;
    if iterator.word(vm, KIND) == IterationKind::Values as u64 {
        return Ok(Some(value));
    }
    Ok(Some(Object::array_of(vm, &[index.into(), value])?.into()))
}
