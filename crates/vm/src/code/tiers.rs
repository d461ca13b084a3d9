//! When a function moves up: to bytecode on its first call, to feedback on its second, to machine code when it is warm,
//! and to new machine code, a few times, when its feedback has changed. `optimized.rs` takes it from there.

use crate::ic::Feedback;
use crate::interpreter::Services;
use crate::{
    Activity, Cell, Code, CompileRequest, Compiler, Completion, Function, Gateway, MachineCode, Scope, Vm, entry,
};

/// What a call takes from the budget. A loop turn takes one.
pub(crate) const CALL_COST: i32 = 4;
/// The budget before the first compilation, then before each look at whether another would pay.
pub(super) const BUDGETS: [i32; 5] = [160, 1200, 4000, 12_000, 30_000];
/// A function that the compile cache knows to get hot waits only for some feedback.
const BUDGET_IF_KNOWN_HOT: i32 = 48;
const MAX_COMPILATIONS: u8 = 6;
/// A larger function is compiled only after a budget in proportion, since most of it is likely to be cold.
const TYPICAL_BYTECODE_SIZE: u32 = 1024;

/// Starting the compiler costs about as much as interpreting this many budgets, so a brief run never does.
const BUDGETS_BEFORE_STARTING: u8 = 32;

pub(crate) struct Tiers {
    pub(crate) services: Services,
    pub(crate) gateway: Gateway,
    pub(super) compiler: Option<Box<dyn Compiler>>,
    pub(super) patience: u8,
    /// All that has been made in this run, and not released.
    pub(super) machine_code: Vec<MachineCode>,
    /// The optimized code that is being made, with its job's number.
    pub(super) pending: Vec<(u32, MachineCode)>,
    /// Under `deopt_stress`, optimized code counts this down, and exits when it is negative.
    pub(crate) stress: i32,
    stress_rounds: u32,
}

impl Tiers {
    pub(crate) fn new() -> Tiers {
        Tiers {
            services: Services::new(),
            gateway: Gateway::CLOSED,
            compiler: None,
            patience: BUDGETS_BEFORE_STARTING,
            machine_code: Vec::new(),
            pending: Vec::new(),
            stress: 0,
            stress_rounds: 0,
        }
    }

    /// The intervals vary, so that a loop does not always exit at the same check.
    pub(crate) fn wind_up_stress(&mut self) {
        self.stress_rounds = self.stress_rounds.wrapping_add(1);
        self.stress = (self.stress_rounds.wrapping_mul(0x9e37_79b1) >> 26) as i32;
    }
}

impl Vm {
    /// Only the first compiler is taken, since its code may already be running.
    pub fn set_compiler(&mut self, compiler: Box<dyn Compiler>) {
        self.tiers.compiler.get_or_insert(compiler);
    }

    pub(super) fn announce(&mut self, machine: MachineCode) {
        if let Some(mut compiler) = self.tiers.compiler.take_if(|_| self.options.perf_map) {
            compiler.announce(self, machine);
            self.tiers.compiler = Some(compiler);
        }
    }

    pub(crate) fn release_dead_machine_code(&mut self) {
        let dead: Vec<_> = self.tiers.machine_code.extract_if(.., |code| !self.heap.is_marked(code.0)).collect();
        self.tiers.pending.retain(|(_, code)| self.heap.is_marked(code.0));
        for code in dead {
            let (offset, size) = (code.code_offset(self), code.code_size(self));
            self.heap.remove_owned(size as usize);
            self.tiers.compiler.iter_mut().for_each(|compiler| compiler.release(offset, size));
        }
    }
}

impl Function {
    /// The budget has run out, perhaps in the loop that starts at that heap offset. This is also how running code polls
    /// for interruption.
    #[cold]
    pub(crate) fn tier_up(self, vm: &mut Vm, loop_start: Option<u32>) -> Completion<()> {
        let (code, eager) = (self.code(vm), vm.options.eager_tiers);
        code.set_budget(vm, 0);
        vm.poll_between_instructions()?;
        vm.install_optimized_code(false)?;
        code.compile_lazily(vm)?;
        if code.has(vm, Code::WANTS_COUNTERS) {
            vm.during(Activity::Compiling, |vm| code.add_counters(vm))?;
        }
        let is_first_call = !code.has(vm, Code::HAS_RUN);
        code.add_flags(vm, Code::HAS_RUN);
        let was_hot = code.compilations(vm) == 0 && vm.compile_cache.knows_as_hot(vm, code);
        let Some(bytecode) = code.bytecode(vm).filter(|_| eager || was_hot || !is_first_call) else { return Ok(()) };
        let had_feedback = bytecode.feedback(vm).is_some();
        if !had_feedback {
            Feedback::attach(vm, bytecode)?;
        }
        let is_due = code.entry(vm) == entry::INTERPRET
            || (code.has(vm, Code::CHANGED) && code.compilations(vm) < MAX_COMPILATIONS)
            || (code.should_record_calls(vm) && !code.has(vm, Code::RECORDS_CALLS));
        if is_due && (had_feedback || eager) {
            vm.during(Activity::Compiling, |vm| self.compile(vm))?;
        }
        let compilations = code.compilations(vm);
        let budget = match vm.tiers.compiler {
            Some(_) if eager && compilations < MAX_COMPILATIONS => 3 * CALL_COST,
            Some(_) if was_hot && !had_feedback => BUDGET_IF_KNOWN_HOT,
            Some(_) if is_due => {
                BUDGETS[usize::from(compilations).min(BUDGETS.len() - 1)]
                    * (1 + bytecode.len(vm) / TYPICAL_BYTECODE_SIZE).min(16) as i32
            }
            _ => BUDGETS[BUDGETS.len() - 1],
        };
        let mut until_optimized = None;
        let is_newest = loop_start.is_none_or(|start| bytecode.contains(vm, start));
        code.note_budget(vm, budget);
        if code.has(vm, Code::RECORDS_CALLS) && code.entry(vm) != entry::INTERPRET && is_newest {
            until_optimized = vm.during(Activity::Compiling, |vm| self.consider_optimizing(vm, loop_start))?;
        }
        code.set_budget(vm, until_optimized.unwrap_or(budget));
        Ok(())
    }

    fn compile(self, vm: &mut Vm) -> Completion<()> {
        let is_hurried = vm.options.eager_tiers || vm.options.optimizes_early;
        vm.tiers.patience = if is_hurried { 0 } else { vm.tiers.patience.saturating_sub(1) };
        let miss_counts = vm.miss_counts_for(self.code(vm))?;
        let calls = self.code(vm).prepare_call_sites(vm)?;
        let Some(mut compiler) = vm.tiers.compiler.take_if(|_| vm.tiers.patience == 0) else { return Ok(()) };
        vm.caches.grow();
        let (code, version) = (self.code(vm), self.code(vm).compilations(vm));
        let fixed_scopes = code.assume_scopes(vm, self);
        let request = CompileRequest {
            code,
            fixed_scopes,
            version,
            is_last: version.saturating_add(1) >= MAX_COMPILATIONS,
            miss_counts,
            calls,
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
        code.note_hot(vm);
        code.set_entry(vm, code.optimized_from(vm, 0).unwrap_or(compiled.offset));
        vm.trace(code, format_args!("baseline: {} bytes", compiled.size));
        vm.announce(machine);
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

    /// The function, and those around it from the innermost.
    pub(crate) fn with_ancestors(self, vm: &Vm) -> impl Iterator<Item = Code> {
        std::iter::successors(Some(self), |code| code.parent(vm))
    }

    /// All closures of a function lie inside the scopes of any function around it that has had only one closure.
    /// This finds the innermost such function from that of `closure` outwards, gives the depth at which its scopes
    /// start with the first of them, and has a second closure undo the assumption.
    pub(super) fn assume_scopes(self, vm: &mut Vm, closure: Function) -> Option<(u16, Scope)> {
        let single = closure.code(vm).with_ancestors(vm).find(|code| !code.has(vm, Code::MANY_CLOSURES))?;
        let depth_in = |code: Code| code.scope_count(vm).checked_sub(single.scope_count(vm));
        let mut scopes = std::iter::successors(closure.scope(vm), |scope| scope.parent(vm));
        let fixed = (depth_in(self)?, scopes.nth(depth_in(closure.code(vm))?.into())?);
        single.add_flags(vm, Code::SCOPES_ASSUMED);
        Some(fixed)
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
            code.leave_machine_code(vm);
            pending.extend(code.bytecode(vm).into_iter().flat_map(|bytecode| bytecode.inner_functions(vm)));
        }
    }
}
