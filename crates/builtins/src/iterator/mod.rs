//! <https://tc39.es/ecma262/#sec-iterator-objects>

use glowplug_vm::{Completion, Intrinsic, Native, Vm, symbol};

static PROTOTYPE: [Native; 1] =
    [Native::method("[Symbol.iterator]", 0, |_, call| Ok(call.this())).keyed(symbol::iterator)];
static ASYNC_PROTOTYPE: [Native; 1] =
    [Native::method("[Symbol.asyncIterator]", 0, |_, call| Ok(call.this())).keyed(symbol::asyncIterator)];
pub(crate) static NATIVES: &[&[Native]] = &[&PROTOTYPE, &ASYNC_PROTOTYPE];

pub(crate) fn install(vm: &mut Vm) -> Completion<()> {
    vm.intrinsic(Intrinsic::IteratorPrototype).install(vm, &PROTOTYPE)?;
    vm.intrinsic(Intrinsic::AsyncIteratorPrototype).install(vm, &ASYNC_PROTOTYPE)
}
