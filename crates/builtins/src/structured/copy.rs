//! Cloning plain data within a heap, with no bytes in between: the copies keep their shapes, and share their strings.
//!
//! No script runs here. So on meeting anything else, this gives up with no trace, and the caller takes the long way.

use glowplug_vm::for_builtins::{Cell, Completion, Intrinsic, Kind, Object, Shape, Value, Vm};
use rustc_hash::FxHashMap;

/// From each object's offset to its copy. The original of the whole keeps the first alive, and the copy of the whole the second.
type Copies = FxHashMap<u32, Object>;

/// `None` unless the value is made only of primitives, plain objects and dense arrays.
pub fn copy_plain(vm: &mut Vm, value: Value) -> Completion<Option<Value>> {
    copy(vm, value, &mut Copies::default())
}

/// Whether it is an object or an array of this realm whose named properties are all ordinary data, and so has no mark.
pub(super) fn has_plain_shape(vm: &Vm, object: Object) -> bool {
    let prototype = if object.is(vm, Kind::Array) { Intrinsic::ArrayPrototype } else { Intrinsic::ObjectPrototype };
    let shape = object.shape(vm);
    !shape.has(vm, Shape::OWNED | Shape::IRREGULAR) && shape.prototype(vm) == Some(vm.intrinsic(prototype))
}

#[inline]
fn copy(vm: &mut Vm, value: Value, copies: &mut Copies) -> Completion<Option<Value>> {
    match value.as_object() {
        Some(object) => Ok(copy_object(vm, object, copies)?.map(Value::from)),
        None => Ok(value.as_symbol().is_none().then_some(value)),
    }
}

fn copy_object(vm: &mut Vm, object: Object, copies: &mut Copies) -> Completion<Option<Object>> {
    vm.check_stack()?;
    if let Some(&made) = copies.get(&object.offset()) {
        return Ok(Some(made));
    }
    let shape = object.shape(vm);
    if !has_plain_shape(vm, object) || !object.is_extensible(vm)? {
        return Ok(None);
    }
    if object.is(vm, Kind::Ordinary) && object.has_no_elements(vm) {
        let made = Object::with_shape(vm, shape);
        copies.insert(object.offset(), made);
        for index in 0..shape.count(vm) {
            let Some(value) = copy(vm, object.slot(vm, index), copies)? else { return Ok(None) };
            made.set_slot(vm, index, value);
        }
        return Ok(Some(made));
    }
    if !object.is_plain_array(vm) || shape.count(vm) > 0 {
        return Ok(None);
    }
    let length = object.array_length(vm);
    let made = object.slice_dense(vm, 0, length)?;
    copies.insert(object.offset(), made);
    for index in 0..length {
        let Some(element) = object.dense(vm, index).filter(|element| element.is_heap()) else { continue };
        let Some(element) = copy(vm, element, copies)? else { return Ok(None) };
        made.set_dense(vm, index, element);
    }
    Ok(Some(made))
}
