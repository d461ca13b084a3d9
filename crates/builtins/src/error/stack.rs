//! An error's `stack`, as V8 has it: the frames are captured at once, and formatted when it is first read.

use super::{call_site, summary};
use glowplug_vm::for_builtins::{
    Accessor, Attributes, Call, Completion, Function, Intrinsic, Native, Object, Property, StackFrame, StringBuilder,
    Value, Values, Vm, name, symbol,
};

pub(super) static ACCESSOR: [Native; 2] = [Native::method("", 0, get_stack), Native::method("", 1, set_stack)];

/// What the getter captures: whether `Error.prepareStackTrace` is running, when other stacks take the usual form.
const IS_PREPARING: u32 = 0;

pub(super) fn install_accessor(vm: &mut Vm) {
    let getter = Function::native(vm, &ACCESSOR[0], &[Value::FALSE]).object();
    let setter = Function::native(vm, &ACCESSOR[1], &[]).object();
    let accessor = Accessor::new(vm, Some(getter), Some(setter));
    vm.realm().set_stack_accessor(vm, Some(accessor));
}

pub(super) fn capture_stack_trace(vm: &mut Vm, call: Call) -> Completion {
    let object = call.arg(0).require_object(vm, "The first argument of Error.captureStackTrace")?;
    let above = call.arg(1).as_object().and_then(|above| above.as_function(vm)).unwrap_or(call.callee());
    let frames = vm.capture_stack(Some(above.object()))?;
    if let Some(accessor) = vm.realm().stack_accessor(vm) {
        let descriptor = Property::of_accessor(accessor, Attributes::CONFIGURABLE).to_descriptor(vm);
        object.define_or_throw(vm, name::stack, &descriptor)?;
    }
    object.set_private(vm, symbol::stack_trace, frames.map_or(Value::UNDEFINED, Value::cell))?;
    Ok(Value::UNDEFINED)
}

/// The nearest object on the receiver's chain that has a stack, and that stack.
fn find_stack(vm: &mut Vm, receiver: Value) -> Option<(Object, Value)> {
    let mut object = receiver.as_object()?;
    loop {
        if let Some(stack) = object.get_private(vm, symbol::stack_trace) {
            return Some((object, stack));
        }
        object = object.shape(vm).prototype(vm)?;
    }
}

fn set_stack(vm: &mut Vm, call: Call) -> Completion {
    if let Some((error, _)) = find_stack(vm, call.this()) {
        error.set_private(vm, symbol::stack_trace, call.arg(0))?;
    }
    Ok(Value::UNDEFINED)
}

fn get_stack(vm: &mut Vm, call: Call) -> Completion {
    let Some((error, stack)) = find_stack(vm, call.this()) else { return Ok(Value::UNDEFINED) };
    let Some(frames) = stack.as_cell::<Values>() else { return Ok(stack) };
    let getter = call.callee();
    let stack = match find_hook(vm)?.filter(|_| getter.captured(vm, IS_PREPARING) == Value::FALSE) {
        Some((constructor, prepare)) => {
            let sites = call_site::list(vm, frames)?;
            getter.set_captured(vm, IS_PREPARING, Value::TRUE);
            let prepared = prepare.call(vm, constructor.into(), &[error.into(), sites.into()]);
            getter.set_captured(vm, IS_PREPARING, Value::FALSE);
            prepared?
        }
        None => format(vm, error, frames)?,
    };
    error.set_private(vm, symbol::stack_trace, stack).map(|()| stack)
}

/// An `Error` and its `prepareStackTrace`. The first realm's serves those that have none, as test runners expect.
fn find_hook(vm: &mut Vm) -> Completion<Option<(Object, Object)>> {
    let first = vm.roots.first_realm(vm).filter(|&first| first != vm.realm());
    for realm in std::iter::once(vm.realm()).chain(first) {
        let constructor = realm.intrinsic(vm, Intrinsic::Error);
        if let Some(prepare) = constructor.get(vm, name::prepareStackTrace)?.as_callable(vm) {
            return Ok(Some((constructor, prepare)));
        }
    }
    Ok(None)
}

fn format(vm: &mut Vm, error: Object, frames: Values) -> Completion {
    let mut text = StringBuilder::new();
    let heading = summary(vm, error)?;
    text.push(vm, heading);
    for index in 0.. {
        let Some(frame) = StackFrame::from_captured(vm, frames, index) else { break };
        vm.poll()?;
        text.push_str("\n    at ");
        text.push_str(&call_site::CallSite(frame).describe(vm)?);
    }
    text.finish(vm).map(Value::from)
}
