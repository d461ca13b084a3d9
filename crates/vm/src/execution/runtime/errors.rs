//! The errors that bytecode makes and then throws itself.

use crate::Vm;
use crate::execution::Completion;
use crate::object::Function;
use crate::realm::Intrinsic;
use crate::value::{JsString, Value, name};

fn type_error(vm: &mut Vm, message: &str) -> Completion {
    vm.new_error(Intrinsic::TypeErrorPrototype, message).map(Value::from)
}

pub(super) fn with_message(vm: &mut Vm, prototype: Intrinsic, message: JsString) -> Completion {
    vm.new_error(prototype, &message.to_rust(vm)).map(Value::from)
}

pub(super) fn class_call(vm: &mut Vm, constructor: Function) -> Completion {
    match constructor.code(vm).name(vm).to_rust(vm).as_str() {
        "" => type_error(vm, "Class constructors cannot be invoked without 'new'"),
        name => type_error(vm, &format!("Class constructor {name} cannot be invoked without 'new'")),
    }
}

/// The specification checks the result after the constructor has returned, so the error is of the caller's realm.
pub(super) fn constructor_result(vm: &mut Vm, result: Value) -> Completion {
    let realm = vm.stack_frames().nth(1).map_or(vm.realm(), |caller| caller.function.code(vm).realm(vm));
    vm.in_realm(realm, |vm| {
        if !result.is_undefined() {
            return type_error(vm, "Derived constructors may only return object or undefined");
        }
        let throw = vm.uninitialized(name::this.atom());
        vm.catch(throw)
    })
}

pub(super) fn destructuring(vm: &mut Vm, value: Value, first_key: Option<JsString>) -> Completion {
    let property = first_key.map_or(String::new(), |key| format!("property '{}' of ", key.to_rust(vm)));
    let subject = vm.describe_subject(value);
    type_error(vm, &format!("Cannot destructure {property}'{subject}' as it is {}.", value.display(vm)))
}

pub(super) fn iterator_result(vm: &mut Vm, result: Value) -> Completion {
    result.require_iterator_result(vm).map_or_else(|throw| vm.catch(throw), |_| Ok(Value::UNDEFINED))
}
