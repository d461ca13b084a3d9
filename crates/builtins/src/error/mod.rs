//! <https://tc39.es/ecma262/#sec-error-objects>

mod call_site;
mod stack;

use crate::support::{define_class, define_constructor, this_object};
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Intrinsic, IteratorRecord, JsString, Kind, Native, Object, Property, PropertyKey,
    Value, Vm, name,
};

static CONSTRUCTORS: [Native; 9] = [
    Native::constructor("Error", 1, construct::<0>),
    Native::constructor("EvalError", 1, construct::<1>),
    Native::constructor("RangeError", 1, construct::<2>),
    Native::constructor("ReferenceError", 1, construct::<3>),
    Native::constructor("SyntaxError", 1, construct::<4>),
    Native::constructor("TypeError", 1, construct::<5>),
    Native::constructor("URIError", 1, construct::<6>),
    Native::constructor("AggregateError", 2, construct_aggregate),
    Native::constructor("SuppressedError", 3, construct_suppressed),
];
/// In the order of the constructors.
const PROTOTYPES: [Intrinsic; 9] = [
    Intrinsic::ErrorPrototype,
    Intrinsic::EvalErrorPrototype,
    Intrinsic::RangeErrorPrototype,
    Intrinsic::ReferenceErrorPrototype,
    Intrinsic::SyntaxErrorPrototype,
    Intrinsic::TypeErrorPrototype,
    Intrinsic::UriErrorPrototype,
    Intrinsic::AggregateErrorPrototype,
    Intrinsic::SuppressedErrorPrototype,
];
static FUNCTIONS: [Native; 2] = [
    Native::method("captureStackTrace", 2, stack::capture_stack_trace),
    Native::method("isError", 1, |vm, call| Ok(call.arg(0).as_kind(vm, Kind::Error).is_some().into())),
];
static PROTOTYPE: [Native; 1] = [Native::method("toString", 0, to_string)];
pub(crate) static NATIVES: &[&[Native]] =
    &[&CONSTRUCTORS, &FUNCTIONS, &PROTOTYPE, &stack::ACCESSOR, &call_site::CONSTRUCTOR, &call_site::METHODS];

const DEFAULT_STACK_TRACE_LIMIT: i32 = 10;

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    let base = define_class(vm, &CONSTRUCTORS[0], Intrinsic::ErrorPrototype, &FUNCTIONS, &PROTOTYPE)?;
    base.define(vm, name::stackTraceLimit, DEFAULT_STACK_TRACE_LIMIT, Attributes::ALL)?;
    vm.realm().set_intrinsic(vm, Intrinsic::Error, base);
    name_errors(vm, &CONSTRUCTORS[0], Intrinsic::ErrorPrototype)?;
    for (native, prototype) in CONSTRUCTORS.iter().zip(PROTOTYPES).skip(1) {
        let constructor = define_constructor(vm, native, prototype)?;
        finish_error_class(vm, constructor, native, prototype)?;
    }
    stack::install_accessor(vm);
    Ok(())
}

fn name_errors(vm: &mut Vm, native: &Native, prototype: Intrinsic) -> Completion<()> {
    let (prototype, class_name) = (vm.intrinsic(prototype), vm.key(native.name).atom());
    prototype.define(vm, name::name, class_name, Attributes::HIDDEN)?;
    prototype.define(vm, name::message, JsString::EMPTY, Attributes::HIDDEN)
}

/// Makes a constructor a subclass of `Error`.
pub fn finish_error_class(vm: &mut Vm, constructor: Object, native: &Native, prototype: Intrinsic) -> Completion<()> {
    constructor.replace_prototype(vm, Some(vm.intrinsic(Intrinsic::Error)))?;
    name_errors(vm, native, prototype)
}

fn add_hidden(vm: &mut Vm, error: Object, key: PropertyKey, value: impl Into<Value>) -> Completion<()> {
    error.add_property(vm, key, Property::new(value, Attributes::HIDDEN))
}

/// <https://tc39.es/ecma262/#sec-error-message>
pub fn new_error(vm: &mut Vm, call: Call, fallback: Intrinsic, message: Value, options: Value) -> Completion<Object> {
    let callee = call.callee().object();
    let new_target = call.new_target().unwrap_or(callee);
    let error = Object::from_constructor(vm, Kind::Error, new_target, fallback)?;
    // A subclass's constructors are left out of the trace. `Reflect.construct` may name one that is not running.
    let is_running = new_target != callee && vm.stack_frames().any(|frame| frame.function.object() == new_target);
    error.capture_stack(vm, Some(if is_running { new_target } else { callee }))?;
    if !message.is_undefined() {
        let message = message.to_string(vm)?;
        add_hidden(vm, error, name::message, message)?;
    }
    if let Some(options) = options.as_object()
        && options.has_key(vm, name::cause)?
    {
        let cause = options.get(vm, name::cause)?;
        add_hidden(vm, error, name::cause, cause)?;
    }
    Ok(error)
}

fn construct<const ROW: usize>(vm: &mut Vm, call: Call) -> Completion {
    new_error(vm, call, PROTOTYPES[ROW], call.arg(0), call.arg(1)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-aggregate-error>
fn construct_aggregate(vm: &mut Vm, call: Call) -> Completion {
    let error = new_error(vm, call, Intrinsic::AggregateErrorPrototype, call.arg(1), call.arg(2))?;
    let errors = IteratorRecord::open(vm, call.arg(0))?.into_list(vm)?;
    let errors = Object::array_from_list(vm, &errors)?;
    add_hidden(vm, error, name::errors, errors).map(|()| error.into())
}

/// <https://tc39.es/ecma262/#sec-suppressederror>
fn construct_suppressed(vm: &mut Vm, call: Call) -> Completion {
    let error = new_error(vm, call, Intrinsic::SuppressedErrorPrototype, call.arg(2), Value::UNDEFINED)?;
    for (key, value) in [("error", call.arg(0)), ("suppressed", call.arg(1))] {
        let key = vm.key(key);
        add_hidden(vm, error, key, value)?;
    }
    Ok(error.into())
}

fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let error = this_object(vm, call, "Error")?;
    summary(vm, error).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
fn summary(vm: &mut Vm, error: Object) -> Completion<JsString> {
    let mut part = |key, default| match error.get(vm, key)? {
        Value::UNDEFINED => Ok(JsString::new(vm, default)),
        value => value.to_string(vm),
    };
    let (class_name, message) = (part(name::name, "Error")?, part(name::message, "")?);
    let separator = if class_name.is_empty(vm) || message.is_empty(vm) { "" } else { ": " };
    let separator = JsString::new(vm, separator);
    class_name.concat(vm, separator)?.concat(vm, message)
}
