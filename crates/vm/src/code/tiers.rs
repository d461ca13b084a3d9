//! When a function moves up: to bytecode on its first call, to feedback on its second, to machine code when it is warm,
//! and to new machine code, a few times, when its feedback has changed.

use crate::ic::Feedback;
use crate::interpreter::Services;
use crate::{Cell, Code, CompileRequest, Compiler, Completion, Function, Gateway, MachineCode, Scope, Vm, entry};

/// What a call takes from the budget. A loop turn takes one.
pub(crate) const CALL_COST: i32 = 4;
/// The budget before the first compilation, then before each look at whether another would pay.
const BUDGETS: [i32; 5] = [160, 1200, 4000, 12_000, 30_000];
const MAX_COMPILATIONS: u8 = 6;
/// A larger function is compiled only after a budget in proportion, since most of it is likely to be cold.
const TYPICAL_BYTECODE_SIZE: u32 = 1024;

/// Starting the compiler costs about as much as interpreting this many budgets, so a brief run never does.
const BUDGETS_BEFORE_STARTING: u8 = 32;

pub(crate) struct Tiers {
    pub(crate) services: Services,
    pub(crate) gateway: Gateway,
    compiler: Option<Box<dyn Compiler>>,
    patience: u8,
    /// All that has not been released.
    machine_code: Vec<MachineCode>,
}

impl Tiers {
    pub(crate) fn new() -> Tiers {
        Tiers {
            services: Services::new(),
            gateway: Gateway::CLOSED,
            compiler: None,
            patience: BUDGETS_BEFORE_STARTING,
            machine_code: Vec::new(),
        }
    }
}

impl Vm {
    /// Only the first compiler is taken, since its code may already be running.
    pub fn set_compiler(&mut self, compiler: Box<dyn Compiler>) {
        self.tiers.compiler.get_or_insert(compiler);
    }

    pub(crate) fn release_dead_machine_code(&mut self) {
        let dead: Vec<_> = self.tiers.machine_code.extract_if(.., |code| !self.heap.is_marked(code.0)).collect();
        for code in dead {
            let (offset, size) = (code.code_offset(self), code.code_size(self));
            self.tiers.compiler.iter_mut().for_each(|compiler| compiler.release(offset, size));
        }
    }
}

impl Function {
    /// The budget has run out. This is also how running code polls for interruption.
    #[cold]
    pub(crate) fn tier_up(self, vm: &mut Vm) -> Completion<()> {
        let (code, eager) = (self.code(vm), vm.options.eager_tiers);
        code.set_budget(vm, 0);
        vm.poll()?;
        let is_first_call = code.bytecode(vm).is_none();
        code.compile_lazily(vm)?;
        let Some(bytecode) = code.bytecode(vm).filter(|_| eager || !is_first_call) else { return Ok(()) };
        let had_feedback = bytecode.feedback(vm).is_some();
        if !had_feedback {
            Feedback::attach(vm, bytecode)?;
        }
        let is_due = code.entry(vm) == entry::INTERPRET
            || (code.has(vm, Code::CHANGED) && code.compilations(vm) < MAX_COMPILATIONS);
        if is_due && (had_feedback || eager) {
            self.compile(vm)?;
        }
        let compilations = code.compilations(vm);
        let budget = match vm.tiers.compiler {
            Some(_) if eager && compilations < MAX_COMPILATIONS => 3 * CALL_COST,
            Some(_) if is_due => {
                BUDGETS[usize::from(compilations).min(BUDGETS.len() - 1)]
                    * (1 + bytecode.len(vm) / TYPICAL_BYTECODE_SIZE).min(16) as i32
            }
            _ => BUDGETS[BUDGETS.len() - 1],
        };
        code.set_budget(vm, budget);
        Ok(())
    }

    fn compile(self, vm: &mut Vm) -> Completion<()> {
        vm.tiers.patience = if vm.options.eager_tiers { 0 } else { vm.tiers.patience.saturating_sub(1) };
        let Some(mut compiler) = vm.tiers.compiler.take_if(|_| vm.tiers.patience == 0) else { return Ok(()) };
        vm.caches.grow();
        let (code, version) = (self.code(vm), self.code(vm).compilations(vm));
        let fixed_scope_depth = code.assume_scopes(vm);
        let request =
            CompileRequest { function: self, fixed_scope_depth, version, is_last: version + 1 >= MAX_COMPILATIONS };
        let compiled = compiler.compile(vm, &request);
        vm.tiers.compiler = Some(compiler);
        code.set_compilations(vm, version.saturating_add(1));
        code.remove_flags(vm, Code::CHANGED);
        let Some((compiled, gateway)) = compiled else { return Ok(()) };
        // The feedback and the closure keep the references alive meanwhile.
        let machine = MachineCode::new(vm, &compiled, code.machine(vm))?;
        vm.tiers.machine_code.push(machine);
        vm.tiers.gateway = gateway;
        code.set_machine(vm, Some(machine));
        code.set_entry(vm, compiled.offset);
        Ok(())
    }
}

impl Code {
    /// What a call takes from the budget. A loop turn takes one.
    pub const CALL_COST: i32 = CALL_COST;
    /// Attaching feedback copies a page of the image, so it waits for more than a second call.
    pub(crate) const BUDGET_IN_IMAGE: i32 = BUDGETS[0];

    /// Where a frame that is at the instruction at heap offset `pc` can go on in machine code.
    #[inline]
    pub(crate) fn machine_entry_at(self, vm: &Vm, pc: u32) -> Option<u32> {
        let machine = self.machine(vm).filter(|_| self.entry(vm) != entry::INTERPRET)?;
        machine.entry_at(vm, pc - self.bytecode(vm)?.first_instruction())
    }

    /// All closures of a function lie inside the scopes of any function around it that has had only one closure.
    /// This gives the depth at which those scopes start, and has a second closure undo the assumption.
    fn assume_scopes(self, vm: &mut Vm) -> Option<u16> {
        let single = std::iter::successors(Some(self), |code| code.parent(vm))
            .find(|code| !code.has(vm, Code::MANY_CLOSURES))?;
        single.add_flags(vm, Code::SCOPES_ASSUMED);
        self.scope_count(vm).checked_sub(single.scope_count(vm))
    }

    /// For a function's first and second closure.
    #[inline(never)]
    pub(crate) fn note_closure(self, vm: &mut Vm, scope: Option<Scope>) {
        if !self.has(vm, Code::HAS_CLOSURE) {
            self.set_scope_count(vm, std::iter::successors(scope, |scope| scope.parent(vm)).count() as u16);
            return self.add_flags(vm, Code::HAS_CLOSURE);
        }
        self.add_flags(vm, Code::MANY_CLOSURES);
        if !self.has(vm, Code::SCOPES_ASSUMED) {
            return;
        }
        // Frames that are running the old code belong to the old closures, so they can go on.
        let mut pending = vec![self];
        while let Some(code) = pending.pop() {
            if code.entry(vm) != entry::INTERPRET {
                code.set_entry(vm, entry::INTERPRET);
                code.set_budget(vm, code.budget(vm).min(BUDGETS[0]));
            }
            pending.extend(code.bytecode(vm).into_iter().flat_map(|bytecode| bytecode.inner_functions(vm)));
        }
    }
}
