//! The ways between Rust and machine code.

#![allow(unsafe_code)]

use super::Engine;
use crate::layout::{Request, context};
use crate::objects::InstanceState;
use crate::services;
use glowplug_vm::for_builtins::{Completion, Value, Vm};

/// It takes a script's frame, its count of arguments and a record. The arguments and results are in the transfer area.
type Entry = unsafe extern "C" fn(&mut Vm, usize, u32, usize) -> u64;

impl Engine {
    /// For a native function. `record` is from an instance that the caller keeps alive, and the transfer area has values of the
    /// types that its function takes.
    pub(crate) fn enter(&self, vm: &mut Vm, record: usize) -> Completion<()> {
        let (frame, count) = vm.native_frame();
        // SAFETY: the stub was written with this signature, and the compilers keep each function to its own instance's state.
        let result = unsafe { std::mem::transmute::<usize, Entry>(self.stubs.entry)(vm, frame, count, record) };
        if result == Value::EXCEPTION.bits() { Err(services::pending(vm)) } else { Ok(()) }
    }
}

/// The words are the arguments of the gate. If this gives one, the first has the result. Otherwise the first three have where to
/// jump, with which frame pointer and stack pointer.
pub(super) extern "C" fn serve(vm: &mut Vm, words: &mut [u64; glowplug_asm::TAIL_ARG.len()]) -> u32 {
    let [first, request, operands @ .., _] = *words;
    let request = Request::from_word(request);
    let outcome = if request.0.has_context() {
        let context = std::ptr::with_exposed_provenance::<usize>(first as usize);
        // SAFETY: the code passes its own context, which has the address of its instance's state. That lives while the code runs.
        let state = unsafe { &*std::ptr::with_exposed_provenance::<InstanceState>(*context.add(context::STATE)) };
        services::for_instance(vm, state, request, operands)
    } else {
        services::for_stub(vm, first, request, operands[0])
    };
    match outcome {
        Ok(result) => words[0] = result,
        Err(_) => {
            let is_catchable = services::settle_throw(vm, request.0);
            let engine = Engine::existing(vm).expect("its code is running");
            words[..3].copy_from_slice(&engine.landing(is_catchable).map(|address| address as u64));
        }
    }
    outcome.is_ok().into()
}
