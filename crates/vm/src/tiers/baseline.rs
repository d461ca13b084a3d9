//! Giving a function baseline code, and taking it away.

use crate::Vm;
use crate::code::Code;
use crate::execution::Completion;
use crate::execution::ic::Feedback;
use crate::memory::Cell;
use crate::object::Function;
use crate::tiers::{CompileRequest, MachineCode, entry};
use tuning::tiers::{BUDGETS, MAX_COMPILATIONS};

impl Function {
    /// Until the run has shown that it is long enough to pay for starting the compiler, this only counts.
    pub(super) fn compile(self, vm: &mut Vm) -> Completion<()> {
        let is_hurried = vm.options.eager_tiers || vm.options.optimizes_early;
        vm.tiers.patience = if is_hurried { 0 } else { vm.tiers.patience.saturating_sub(1) };
        let miss_counts = vm.miss_counts_for(self.code(vm))?;
        let calls = self.code(vm).prepare_call_sites(vm)?;
        let Some(mut compiler) = vm.tiers.compiler.take_if(|_| vm.tiers.patience == 0) else { return Ok(()) };
        let (code, version) = (self.code(vm), self.code(vm).compilations(vm));
        let fixed_scopes = code.assume_scopes(vm, self);
        let request = CompileRequest {
            code,
            fixed_scopes,
            version,
            is_last: version.saturating_add(1) >= MAX_COMPILATIONS,
            miss_counts,
            calls,
            is_debugged: vm.debugger.is_some() && code.is_debuggable(vm),
        };
        let compiled = compiler.compile(vm, &request);
        vm.tiers.compiler = Some(compiler);
        code.set_compilations(vm, version.saturating_add(1));
        code.remove_flags(vm, Code::CHANGED | Code::RECORDS_CALLS);
        code.add_flags(vm, if calls.is_some() { Code::RECORDS_CALLS } else { 0 });
        let Some((compiled, gateway)) = compiled else { return Ok(()) };
        let Some(machine) = MachineCode::new(vm, &compiled, code, code.machine(vm), &Default::default()) else {
            return Ok(());
        };
        vm.heap.add_owned(compiled.size as usize);
        vm.tiers.machine_code.push(machine);
        vm.tiers.gateway = gateway;
        code.set_machine(vm, Some(machine));
        code.set_entry(vm, code.optimized_from(vm, 0).unwrap_or(compiled.offset));
        vm.trace(code, format_args!("baseline: {} bytes", compiled.size));
        vm.announce(machine);
        Ok(())
    }
}

impl Vm {
    /// The registers that the code from the instruction at heap offset `pc` on may read.
    pub(crate) fn live_registers(&self, code: Code, pc: u32) -> Vec<u16> {
        let Some((compiler, bytecode)) = self.tiers.compiler.as_ref().zip(code.bytecode_with(self, pc)) else {
            return Vec::new();
        };
        compiler.live_registers(self, code, bytecode, pc - bytecode.first_instruction())
    }
}

impl Code {
    /// The sites in which its baseline code should record what it calls, if it should.
    fn prepare_call_sites(self, vm: &mut Vm) -> Completion<Option<Feedback>> {
        let Some(bytecode) = self.bytecode(vm).filter(|_| self.should_record_calls(vm)) else { return Ok(None) };
        if bytecode.calls(vm).is_none() {
            let count =
                glowplug_bytecode::instructions(bytecode.bytes(vm)).filter(|(_, opcode)| opcode.is_call()).count();
            let calls = Feedback::new(vm, count as u32)?;
            bytecode.set_calls(vm, Some(calls));
        }
        Ok(bytecode.calls(vm))
    }

    /// Where a frame that is at the instruction at heap offset `pc` can go on in machine code.
    #[inline]
    pub(crate) fn machine_entry_at(self, vm: &Vm, pc: u32) -> Option<u32> {
        let machine = self.machine(vm).filter(|_| self.entry(vm) != entry::INTERPRET)?;
        let newest = self.bytecode(vm).filter(|bytecode| bytecode.contains(vm, pc))?;
        machine.entry_at(vm, pc - newest.first_instruction())
    }

    /// Has calls go to the interpreter until it is compiled again. Frames that are running its machine code go on.
    pub(crate) fn leave_machine_code(self, vm: &mut Vm) {
        self.discard_optimized(vm, &"its baseline code was retired");
        if self.entry(vm) != entry::INTERPRET {
            self.set_entry(vm, entry::INTERPRET);
            self.set_budget(vm, self.budget(vm).min(BUDGETS[0]));
        }
    }
}
