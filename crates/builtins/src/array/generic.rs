//! What the methods do to any array-like object, whose positions go up to 2^53.

use crate::arguments::{MAX_SAFE_INTEGER, called_on_nullish};
use crate::support::callee_name;
use glowplug_vm::for_builtins::{
    Call, Cell, Completion, Intrinsic, Kind, Object, PropertyKey, Protector, Value, Vm, name, symbol,
};
use std::ops::Range;

/// The receiver as an object, and its length.
#[inline(always)]
pub(super) fn this_with_length(vm: &mut Vm, call: Call) -> Completion<(Object, u64)> {
    #[cold]
    fn wrap(vm: &mut Vm, call: Call) -> Completion<Object> {
        if call.this().is_nullish() {
            return Err(called_on_nullish(vm, &format!("Array.prototype.{}", callee_name(vm, call))));
        }
        call.this().to_object(vm)
    }
    let object = call.this().as_object().map_or_else(|| wrap(vm, call), Ok)?;
    Ok((object, object.length(vm)?))
}

/// Whether the object is a plain array that still has the length that was read.
#[inline(always)]
pub(super) fn is_plain(vm: &Vm, object: Object, length: u64) -> bool {
    object.is_plain_array(vm) && u64::from(object.array_length(vm)) == length
}

/// `is_plain`, after giving a store to an array that was only given a length, unless it would be mostly holes.
#[inline(always)]
pub(super) fn make_plain(vm: &mut Vm, object: Object, length: u64) -> Completion<bool> {
    let capacity = u64::from(object.capacity(vm));
    let is_worthwhile = capacity < length && length <= (4 * capacity + 1024).min(1 << 25);
    if is_worthwhile && object.is(vm, Kind::Array) && !object.has(vm, Object::ADDING_IS_UNUSUAL) {
        object.reserve_dense(vm, length as u32)?;
    }
    Ok(is_plain(vm, object, length))
}

/// Whether all that the object has below `end` is in its dense store, so that reading runs no script.
#[inline(always)]
pub(super) fn is_dense(vm: &Vm, object: Object, end: u64) -> bool {
    end <= object.capacity(vm).into() && object.holes_are_absent(vm)
}

/// The positions in a range at which the object may have an element, as long as no script runs meanwhile but getters.
#[inline]
pub(super) fn occupied(vm: &Vm, object: Object, range: Range<u64>) -> impl DoubleEndedIterator<Item = u64> + use<> {
    let (listed, range) = object.few_indices_in(vm, range.clone()).map_or((Vec::new(), range), |few| (few, 0..0));
    listed.into_iter().map(u64::from).chain(range)
}

/// A walk up an object's positions that steps over the gaps of a sparse one, although scripts may run on the way.
pub(super) struct Walk {
    rest: Range<u64>,
    listed: Option<std::vec::IntoIter<u32>>,
    /// Listing the elements is worth it only after as many plain steps as it costs.
    list_from: u64,
}

impl Walk {
    const STEPS_BEFORE_LISTING: u64 = 1024;

    pub(super) fn new(length: u64) -> Walk {
        Walk { rest: 0..length, listed: None, list_from: Walk::STEPS_BEFORE_LISTING }
    }

    #[inline]
    pub(super) fn next(&mut self, vm: &Vm, object: Object) -> Option<u64> {
        if self.rest.start >= self.list_from {
            self.listed = object.few_indices_in(vm, self.rest.clone()).map(Vec::into_iter);
            self.list_from = if self.listed.is_some() { u64::MAX } else { 2 * self.rest.start };
        }
        if let Some(listed) = &mut self.listed {
            self.rest.start = listed.next()?.into();
        }
        self.rest.next()
    }

    /// A script may have changed the object.
    #[inline]
    pub(super) fn forget_gaps(&mut self) {
        if let Some(listed) = self.listed.take() {
            self.list_from = self.rest.start + Walk::STEPS_BEFORE_LISTING + 8 * listed.len() as u64;
        }
    }
}

/// The element, if the object has or inherits one.
#[inline]
pub(super) fn find_at(vm: &mut Vm, object: Object, position: u64) -> Completion<Option<Value>> {
    vm.poll()?;
    let key = PropertyKey::from_position(vm, position);
    let stored = |index| match object.kind(vm) {
        Kind::MappedArguments => object.mapped_element(vm, index),
        _ => object.dense(vm, index),
    };
    if let Some(value) = key.as_index().and_then(stored) {
        return Ok(Some(value));
    }
    object.has_key(vm, key)?.then(|| object.get(vm, key)).transpose()
}

#[inline]
pub(super) fn set_at(vm: &mut Vm, object: Object, position: u64, value: Value) -> Completion<()> {
    vm.poll()?;
    let key = PropertyKey::from_position(vm, position);
    object.set(vm, key, value)
}

#[inline]
pub(super) fn create_at(vm: &mut Vm, object: Object, position: u64, value: Value) -> Completion<()> {
    let key = PropertyKey::from_position(vm, position);
    object.create_data_property(vm, key, value)
}

pub(super) fn delete_at(vm: &mut Vm, object: Object, position: u64) -> Completion<()> {
    vm.poll()?;
    let key = PropertyKey::from_position(vm, position);
    object.delete_or_throw(vm, key)
}

pub(super) fn set_or_delete_at(vm: &mut Vm, object: Object, position: u64, value: Option<Value>) -> Completion<()> {
    match value {
        Some(value) => set_at(vm, object, position, value),
        None => delete_at(vm, object, position),
    }
}

/// Moves `count` elements and holes, in the direction in which none is overwritten before it is read.
pub(super) fn move_elements(
    vm: &mut Vm,
    object: Object,
    from: u64,
    to: u64,
    count: u64,
    backwards: bool,
) -> Completion<()> {
    let [sources, targets] = [from, to].map(|start| {
        let indices = object.few_indices_in(vm, start..start + count)?;
        Some(indices.into_iter().map(move |index| u64::from(index) - start))
    });
    let mut few: Option<Vec<u64>> = sources.zip(targets).map(|(sources, targets)| sources.chain(targets).collect());
    few.iter_mut().for_each(|offsets| {
        offsets.sort_unstable();
        offsets.dedup();
    });
    let all = 0..if few.is_some() { 0 } else { count };
    let mut offsets = few.into_iter().flatten().chain(all);
    while let Some(offset) = if backwards { offsets.next_back() } else { offsets.next() } {
        let value = find_at(vm, object, from + offset)?;
        set_or_delete_at(vm, object, to + offset, value)?;
    }
    Ok(())
}

/// Defines on `target` the elements that `source` has in a range.
pub(super) fn copy_elements(
    vm: &mut Vm,
    target: Object,
    to: u64,
    source: Object,
    from: u64,
    count: u64,
) -> Completion<()> {
    let runs_scripts = target == source || target.has(vm, Object::EXOTIC_ELEMENTS);
    let (mut all, mut few) = (from..from + count, occupied(vm, source, from..from + count));
    while let Some(position) = if runs_scripts { all.next() } else { few.next() } {
        if let Some(value) = find_at(vm, source, position)? {
            create_at(vm, target, to + position - from, value)?;
        }
    }
    Ok(())
}

pub(super) fn set_length(vm: &mut Vm, object: Object, length: u64) -> Completion<()> {
    object.set(vm, name::length, length)
}

pub(super) fn check_length(vm: &mut Vm, length: u64) -> Completion<u64> {
    if length > MAX_SAFE_INTEGER { Err(vm.type_error("Invalid array length")) } else { Ok(length) }
}

/// <https://tc39.es/ecma262/#sec-arraycreate>
#[inline]
pub(super) fn create(vm: &mut Vm, length: u64) -> Completion<Object> {
    let length = u32::try_from(length).map_err(|_| vm.range_error("Invalid array length"))?;
    Object::array_of_holes(vm, length)
}

/// The receiver of `Array.of` or `Array.from`, unless a plain array will do.
pub(super) fn custom_constructor(vm: &Vm, receiver: Value) -> Option<Object> {
    receiver.as_constructor(vm).filter(|&constructor| constructor != vm.intrinsic(Intrinsic::Array))
}

/// Whether the object's species is surely the plain array, and asking would run no script.
#[inline(always)]
pub(super) fn has_plain_species(vm: &mut Vm, object: Object) -> bool {
    if object.is_pristine_array(vm, Protector::ArraySpecies) {
        return true;
    }
    let shape = object.shape(vm);
    match shape.object_kind(vm) {
        Kind::Array => {
            vm.holds(Protector::ArraySpecies)
                && shape.prototype(vm) == Some(vm.intrinsic(Intrinsic::ArrayPrototype))
                && shape.lookup(vm, name::constructor).is_none()
        }
        kind => kind != Kind::Proxy,
    }
}

/// <https://tc39.es/ecma262/#sec-arrayspeciescreate>
pub(super) fn create_species(vm: &mut Vm, original: Object, length: u64) -> Completion<Object> {
    if has_plain_species(vm, original) || !original.is_array(vm)? {
        return create(vm, length);
    }
    let mut species = original.get(vm, name::constructor)?;
    if let Some(constructor) = species.as_constructor(vm) {
        let realm = constructor.function_realm(vm)?;
        if realm != vm.realm() && constructor == realm.intrinsic(vm, Intrinsic::Array) {
            return create(vm, length);
        }
    }
    if let Some(constructor) = species.as_object() {
        species =
            Some(constructor.get(vm, symbol::species)?).filter(|found| !found.is_null()).unwrap_or(Value::UNDEFINED);
    }
    match species.as_constructor(vm) {
        Some(constructor) => constructor.construct(vm, &[length.into()], constructor),
        None if species.is_undefined() => create(vm, length),
        None => Err(vm.type_error("object.constructor[Symbol.species] is not a constructor")),
    }
}
