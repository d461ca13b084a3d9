//! Exported functions, and the calls that need Rust. See `engine/direct.rs` for the others.

use super::instance::InstanceState;
use super::values::{has_no_value, to_bits, to_value, transfer};
use crate::engine::Engine;
use crate::layout::Place;
use crate::module::{Bits, Signature, Type};
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Function, IteratorRecord, JsString, List, Native, Object, Thunk, Value, Vm, name,
};
use smallvec::SmallVec;

/// It captures its instance and its index there.
pub(super) static EXPORTED: [Native; 1] = [Native::method("", 0, call_exported).with_thunk(Thunk::Foreign).hidden()];

pub(super) fn new_exported(vm: &mut Vm, state: &InstanceState, index: u32) -> Completion<Function> {
    let function = Function::native(vm, &EXPORTED[0], &[state.object.into(), index.into()]);
    state.code.engine.forget_entry(function);
    let (length, own_name) =
        (state.code.module.signature_of(index).parameters.len() as u32, JsString::from_integer(vm, index.into()));
    function.object().define(vm, name::length, length, Attributes::CONFIGURABLE)?;
    function.object().define(vm, name::name, own_name, Attributes::CONFIGURABLE).map(|()| function)
}

fn parts(vm: &Vm, function: Function) -> (Object, u32) {
    (function.captured(vm, 0).assume(), function.captured(vm, 1).payload())
}

/// For an exported function: its instance, and its index there.
pub(super) fn origin_of(vm: &Vm, value: Value) -> Option<(Object, u32)> {
    value
        .as_object()
        .filter(|object| object.is_native(vm, &EXPORTED[0]))?
        .as_function(vm)
        .map(|function| parts(vm, function))
}

fn check_types(vm: &mut Vm, signature: &Signature) -> Completion<()> {
    if signature.types().any(|type_| matches!(type_, Type::V128 | Type::ExnRef)) {
        Err(has_no_value(vm))
    } else {
        Ok(())
    }
}

/// The caller keeps the values alive.
fn convert_all(vm: &mut Vm, types: &[Type], value: impl Fn(&Vm, usize) -> Value) -> Completion<SmallVec<[Bits; 8]>> {
    types.iter().enumerate().map(|(index, &type_)| to_bits(vm, type_, value(vm, index))).collect()
}

/// Takes values out of the transfer area.
fn take_all(
    vm: &mut Vm,
    engine: &Engine,
    count: usize,
    places: impl Iterator<Item = (Type, Place)>,
) -> Completion<List> {
    engine.with_transferred(count, |words| {
        let mut values = List::with_capacity(vm, count as u32)?;
        for (type_, place) in places {
            let value = to_value(vm, type_, words[place.word()].into())?;
            values.push(vm, value)?;
        }
        Ok(values)
    })
}

fn call_exported(vm: &mut Vm, call: Call) -> Completion {
    let (instance, index) = parts(vm, call.callee());
    let state = InstanceState::of(vm, instance)?;
    let (engine, signature) = (&state.code.engine, state.code.module.signature_of(index));
    check_types(vm, signature)?;
    let (arguments, record) =
        (convert_all(vm, &signature.parameters, |_, index| call.arg(index))?, state.record_of(vm, index)?);
    engine.remember_entry(call.callee(), state.code.signature_id(index), record);
    super::overwritten::release_all(vm, engine);
    transfer(&engine.transfer, Place::of_arguments(&signature.parameters), &arguments);
    engine.enter(vm, record)?;
    gather_results(vm, engine, &signature.results)
}

/// What JavaScript gets for the results in the transfer area.
pub(crate) fn gather_results(vm: &mut Vm, engine: &Engine, types: &[Type]) -> Completion {
    const FEW: usize = 8;
    let mut places = Place::of_results(types);
    let read =
        |vm: &mut Vm, (type_, place): (Type, Place)| to_value(vm, type_, engine.transfer.get(place.word()).into());
    match types.len() {
        0 | 1 => places.next().map_or(Ok(Value::UNDEFINED), |result| read(vm, result)),
        // The collector does not see the transfer area, so this way is only for numbers.
        count @ ..=FEW if !types.iter().any(|type_| type_.is_reference()) => {
            let mut values = [Value::UNDEFINED; FEW];
            values
                .iter_mut()
                .zip(places)
                .try_for_each(|(value, result)| read(vm, result).map(|found| *value = found))?;
            Object::array_of(vm, &values[..count]).map(Value::from)
        }
        count => {
            let values = take_all(vm, engine, count, places)?;
            Object::array_from_list(vm, &values).map(Value::from)
        }
    }
}

/// The arguments are in the transfer area, and the results go there.
pub(crate) fn call_import(vm: &mut Vm, engine: &Engine, callee: Value, signature_id: u32) -> Completion<()> {
    let signature = engine.signature(signature_id);
    let Signature { parameters, results } = &*signature;
    check_types(vm, &signature)?;
    let arguments = take_all(vm, engine, parameters.len(), Place::of_arguments(parameters))?;
    let returned = callee.assume::<Object>().call_with_list(vm, Value::UNDEFINED, &arguments, false)?;
    spread_results(vm, engine, results, returned)
}

/// Puts the results for what JavaScript has returned into the transfer area.
pub(crate) fn spread_results(vm: &mut Vm, engine: &Engine, results: &[Type], returned: Value) -> Completion<()> {
    let values = if results.len() > 1 { Some(IteratorRecord::open(vm, returned)?.into_list(vm)?) } else { None };
    if values.as_ref().is_some_and(|values| values.len() as usize != results.len()) {
        return Err(vm.type_error("multi-return length mismatch"));
    }
    let bits =
        convert_all(vm, results, |vm, index| values.as_ref().map_or(returned, |values| values.get(vm, index as u32)))?;
    transfer(&engine.transfer, Place::of_results(results), &bits);
    std::hint::black_box(&values);
    Ok(())
}
