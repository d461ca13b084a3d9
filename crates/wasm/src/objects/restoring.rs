//! Giving the instances and tables of an image their Rust state again, when each is first used.
//!
//! They refer to each other in cycles. So each first gets an empty state, whose addresses the others can take, and is *linked*
//! afterwards. No code runs until all that have a state are linked.

use super::{InstanceState, Table};
use crate::engine::Engine;
use glowplug_vm::for_builtins::{Completion, Kind, Object, Vm};

/// `known` is the object's state, if it has one.
pub(super) fn linked<T>(
    vm: &mut Vm,
    object: Object,
    known: Option<T>,
    attach: impl FnOnce(&mut Vm) -> Completion<T>,
) -> Completion<T> {
    let engine = Engine::of(vm)?;
    let state = known.map_or_else(|| attach(vm).inspect(|_| engine.unlinked.borrow_mut().push(object)), Ok)?;
    if engine.unlinked.borrow().is_empty() || engine.is_linking.replace(true) {
        return Ok(state);
    }
    let outcome = link_all(vm, &engine);
    engine.is_linking.set(false);
    outcome.map(|()| state)
}

/// The objects are immortal. One that fails, for want of memory, is tried again next time.
fn link_all(vm: &mut Vm, engine: &Engine) -> Completion<()> {
    let next = || engine.unlinked.borrow_mut().pop();
    while let Some(object) = next() {
        let link = |vm: &mut Vm| {
            if object.is(vm, Kind::WasmTable) {
                Table(object).link(vm)
            } else {
                InstanceState::of(vm, object)?.link(vm)
            }
        };
        link(vm).inspect_err(|_| engine.unlinked.borrow_mut().push(object))?;
    }
    Ok(())
}
