//! The rare operations behind `CallRuntime`.

use crate::{Completion, Coroutine, Native, Value, Vm};
use glowplug_bytecode::Runtime;

pub(crate) static NATIVES: &[&[Native]] = &[];

/// The caller is the running function, `vm.frame.callee()`.
pub(crate) fn call(vm: &mut Vm, function: Runtime, arguments: &[Value]) -> Completion {
    let promise = Coroutine(arguments[0].assume()).promise(vm);
    match function {
        Runtime::AsyncResolve => promise.resolve(vm, arguments[1])?,
        Runtime::AsyncReject => promise.reject(vm, arguments[1])?,
        #[allow(unreachable_patterns)]
        _ => return Err(vm.type_error(&format!("{function:?} is not supported"))),
    }
    Ok(promise.0.into())
}
