//! Asking for optimized code, installing it, and discarding it.
//!
//! A function has a version for its calls, and one for each loop that a running frame has entered it at. All of them
//! belong to its present *generation*. Discarding them starts the next, which running frames notice when they next rely
//! on an assumption.

use super::machine::Speculation;
use crate::Vm;
use crate::code::{Bytecode, Code};
use crate::execution::Completion;
use crate::memory::{Bytes, Cell};
use crate::object::Function;
use crate::tiers::{CompiledCode, Compiler, MachineCode, OptimizeRequest, entry};
use std::fmt::{Arguments, Display};
use tuning::tiers::{
    EAGER_EXITS_BEFORE_DISCARDING, EXITS_BEFORE_DISCARDING, LAST_PRUNING_GENERATION, MAX_OPTIMIZATIONS, WAITING_BUDGET,
};

impl Bytecode {
    fn failures_in(self, vm: &Vm) -> &[[u8; 8]] {
        self.failures(vm).map_or(&[], |list| list.get(vm).as_chunks().0)
    }

    /// Whether a speculation has failed that was made at this position, on feedback with this fingerprint.
    pub fn has_failed(self, vm: &Vm, position: u32, fingerprint: u32) -> bool {
        self.failures_in(vm).contains(&failure(position, fingerprint))
    }

    pub(crate) fn note_failure(self, vm: &mut Vm, position: u32, fingerprint: u32) -> Completion<()> {
        if !self.has_failed(vm, position, fingerprint) {
            let list = [self.failures_in(vm).as_flattened(), &failure(position, fingerprint)].concat();
            let list = Bytes::new(vm, &list)?;
            self.set_failures(vm, Some(list));
        }
        Ok(())
    }
}

fn failure(position: u32, fingerprint: u32) -> [u8; 8] {
    (u64::from(position) << 32 | u64::from(fingerprint)).to_ne_bytes()
}

impl Code {
    pub(crate) fn optimized_versions(self, vm: &Vm) -> impl Iterator<Item = MachineCode> {
        std::iter::successors(self.optimized(vm), |machine| machine.previous(vm))
    }

    /// The present generation's code for calls, where `start` is zero, or for the loop that starts at that heap offset.
    pub(crate) fn optimized_from(self, vm: &Vm, start: u32) -> Option<u32> {
        let mut current = self.optimized_versions(vm).take_while(|machine| machine.is_current(vm));
        current
            .find(|machine| machine.start(vm) == start && machine.code_size(vm) > 0)
            .map(|found| found.code_offset(vm))
    }

    pub(crate) fn is_optimized(self, vm: &Vm) -> bool {
        self.optimized_from(vm, 0).is_some()
    }

    pub(super) fn is_being_optimized(self, vm: &Vm) -> bool {
        vm.tiers.pending.iter().any(|(_, machine)| machine.owner(vm) == self)
    }

    /// Has the frame that is running get code for its next loop at once, since it has already proved hot.
    pub(crate) fn skip_warming(self, vm: &mut Vm) {
        self.add_flags(vm, Code::WARM);
        self.set_budget(vm, -1);
    }

    pub(crate) fn discard_optimized(self, vm: &mut Vm, reason: &dyn Display) {
        if !self.optimized(vm).is_some_and(|newest| newest.is_current(vm)) {
            return;
        }
        vm.trace(self, format_args!("discarded: {reason}"));
        if self.is_optimized(vm) {
            self.set_entry(vm, self.machine(vm).map_or(entry::INTERPRET, |baseline| baseline.code_offset(vm)));
        }
        self.set_generation(vm, self.generation(vm) + 1);
        self.set_exits(vm, 0);
        self.remove_flags(vm, Code::WARM);
        self.hasten(vm);
    }

    /// Has a frame that is in the interpreter move to machine code soon.
    pub(crate) fn hasten(self, vm: &mut Vm) {
        self.set_budget(vm, self.budget(vm).min(WAITING_BUDGET));
    }

    /// A check in the present generation's code has failed.
    pub(crate) fn count_exit(self, vm: &mut Vm, reason: &dyn Display) {
        self.set_exits(vm, self.exits(vm) + 1);
        if self.exits(vm)
            >= if vm.options.eager_tiers { EAGER_EXITS_BEFORE_DISCARDING } else { EXITS_BEFORE_DISCARDING }
        {
            self.discard_optimized(vm, reason);
        }
    }

    pub(super) fn request_for(self, vm: &mut Vm, closure: Function, start: u32) -> OptimizeRequest {
        OptimizeRequest {
            code: self,
            start,
            serial: self.optimizations(vm),
            generation: self.generation(vm),
            only_closure: Some(closure)
                .filter(|closure| closure.code(vm) == self && !self.has(vm, Code::MANY_CLOSURES)),
            fixed_scopes: self.assume_scopes(vm, closure),
            prunes: self.generation(vm) <= LAST_PRUNING_GENERATION,
            is_profiled: vm.recording.is_some(),
        }
    }
}

impl Function {
    /// Has code made for its calls, if it has been called and has none, or else for the loop that starts at that heap offset.
    pub(super) fn optimize(self, vm: &mut Vm, loop_start: Option<u32>) -> Completion<()> {
        let code = self.code(vm);
        let is_called = loop_start.is_none() || code.has(vm, Code::WAS_CALLED);
        if let Some(start) = (is_called && !code.is_optimized(vm)).then_some(0).or(loop_start)
            && let Some(mut compiler) = vm.tiers.compiler.take()
        {
            self.start_optimizing(vm, &mut *compiler, start);
            vm.tiers.compiler = Some(compiler);
        }
        if vm.options.eager_tiers { vm.install_optimized_code(true) } else { Ok(()) }
    }

    fn start_optimizing(self, vm: &mut Vm, compiler: &mut dyn Compiler, start: u32) {
        let (code, request) = (self.code(vm), self.code(vm).request_for(vm, self, start));
        code.set_optimizations(vm, request.serial + 1);
        let Some(plan) = compiler.start_optimizing(vm, &request) else {
            code.set_optimizations(vm, MAX_OPTIMIZATIONS);
            return;
        };
        // This stands in for the code: it keeps the references alive, and is discarded as the code would be.
        let speculation = Speculation::new(vm, &request, &plan.assumptions);
        let nothing = CompiledCode { offset: 0, size: 0, references: plan.references, entries: Vec::new() };
        let Some(pending) = MachineCode::new(vm, &nothing, code, code.optimized(vm), &speculation) else { return };
        code.set_optimized(vm, Some(pending));
        vm.tiers.machine_code.push(pending);
        vm.tiers.pending.push((plan.job, pending));
    }
}

impl Vm {
    /// Takes what the worker has finished, or with `waits` all that it has been given.
    pub(super) fn install_optimized_code(&mut self, waits: bool) -> Completion<()> {
        while !self.tiers.pending.is_empty()
            && let Some(done) = self.tiers.compiler.as_mut().and_then(|compiler| compiler.take_optimized(waits))
        {
            let pending = self.tiers.pending.extract_if(.., |&mut (job, _)| job == done.job).next();
            let pending = pending.map(|(_, machine)| machine).filter(|machine| machine.is_current(self));
            let (Some(pending), true) = (pending, done.size > 0) else {
                if let Some(refused) = pending {
                    refused.owner(self).set_optimizations(self, MAX_OPTIMIZATIONS);
                }
                self.release_code(done.offset, done.size);
                continue;
            };
            let (code, exits) = (pending.owner(self), Bytes::new(self, &done.exits)?);
            pending.set_code_offset(self, done.offset);
            pending.set_code_size(self, done.size);
            self.heap.add_owned(done.size as usize);
            pending.set_exits(self, Some(exits));
            if pending.start(self) == 0 {
                code.set_entry(self, done.offset);
            }
            let (place, milliseconds) =
                (if pending.start(self) == 0 { "calls" } else { "a loop" }, done.time.as_secs_f64() * 1e3);
            self.trace(code, format_args!("optimized for {place}: {} bytes in {milliseconds:.3} ms", done.size));
            self.announce(pending);
        }
        Ok(())
    }

    pub(crate) fn trace(&self, code: Code, event: Arguments) {
        if let Some(print) = self.options.trace_tiers {
            let script = code.script(self).map(|script| script.name(self).to_rust(self)).unwrap_or_default();
            print(&format!("[{} {script}@{}] {event}", code.name(self).to_rust(self), code.start(self)));
        }
    }
}
