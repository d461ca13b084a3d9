//! When a function moves to its next tier.
//!
//! Each function has a *budget*, which calls and loop turns count down in every tier but the last. When it runs out, the function
//! takes the step that its [`Stage`] calls for, and gets a new budget. The numbers are in `tuning::tiers`.
//!
//! ```text
//! New --> Interpreted --> Learning --> Baseline <--> Outdated --> Recording --> Warm --> Waiting --> optimized code
//!                            ^                                      ^   |                               |
//!                            |                                      |   `--> Settled                    |
//!        a second closure, coverage or a profile                    `--- exits, or a broken assumption -'
//! ```
//!
//! The stage is not stored, but read from what the function has, so that it cannot disagree with that. Optimized code for calls
//! and for each loop is made separately, so a function whose calls are optimized passes through the last stages again for a loop.

use crate::code::{Bytecode, Code};
use crate::execution::Completion;
use crate::execution::ic::Feedback;
use crate::memory::Cell;
use crate::object::Function;
use crate::observation::Activity;
use crate::tiers::entry;
use crate::{Options, Vm};
use tuning::tiers::{
    BUDGET_FACTOR_IF_KNOWN_COOL, BUDGET_IF_KNOWN_HOT, BUDGETS, EAGER_BUDGET, EARLY_WARMING_BUDGET,
    FIRST_BUDGET_IF_KNOWN_COOL, MAX_BUDGET_FACTOR, MAX_COMPILATIONS, MAX_GENERATIONS, MAX_OPTIMIZATIONS,
    THOUSANDS_BEFORE_RECORDING, THOUSANDS_IF_KNOWN_HOTTEST, TYPICAL_BYTECODE_SIZE, WAITING_BUDGET, WARMING_BUDGET,
};

const LONGEST_BUDGET: i32 = BUDGETS[BUDGETS.len() - 1];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Stage {
    /// It has bytecode, and has never run.
    New,
    /// It has run, with no feedback. Most functions get no further.
    Interpreted,
    /// It is interpreted, and its inline caches and hints are filling.
    Learning,
    /// It has baseline code, and nothing is due.
    Baseline,
    /// Its feedback has changed since its baseline code was made, or it is hot enough for that code to record its calls.
    Outdated,
    /// Its baseline code records its calls' targets, for the optimizer to inline.
    Recording,
    /// It has recorded for a whole budget.
    Warm,
    /// The optimizer is at work on it, or has code for this loop that the frame has yet to enter.
    Waiting,
    /// Optimizing it has failed too often, so it stays in baseline code.
    Settled,
}

impl Code {
    /// `loop_start` is the heap offset of the loop in which the budget has run out, if it was not a call that spent it.
    fn stage(self, vm: &Vm, bytecode: Bytecode, loop_start: Option<u32>) -> Stage {
        let records_calls = self.has(vm, Code::RECORDS_CALLS);
        let has_new_feedback = self.has(vm, Code::CHANGED) && self.compilations(vm) < MAX_COMPILATIONS;
        if !self.has(vm, Code::HAS_RUN) {
            Stage::New
        } else if bytecode.feedback(vm).is_none() {
            Stage::Interpreted
        } else if self.entry(vm) == entry::INTERPRET {
            Stage::Learning
        } else if has_new_feedback || (self.should_record_calls(vm) && !records_calls) {
            Stage::Outdated
        } else if !records_calls || loop_start.is_some_and(|start| !bytecode.contains(vm, start)) {
            // A frame that is still in older bytecode cannot enter code that is made from the newest.
            Stage::Baseline
        } else if self.generation(vm) >= MAX_GENERATIONS || self.optimizations(vm) >= MAX_OPTIMIZATIONS {
            Stage::Settled
        } else if self.is_being_optimized(vm)
            || loop_start.is_some_and(|start| self.optimized_from(vm, start).is_some())
        {
            Stage::Waiting
        } else if self.has(vm, Code::WARM) {
            Stage::Warm
        } else {
            Stage::Recording
        }
    }

    pub(super) fn should_record_calls(self, vm: &Vm) -> bool {
        let Options { optimizes, optimizes_early, eager_tiers, .. } = vm.options;
        let is_expected = self.bytecode(vm).is_some_and(|bytecode| bytecode.has(vm, Bytecode::KNOWN_HOTTEST));
        let wait = if is_expected { THOUSANDS_IF_KNOWN_HOTTEST } else { THOUSANDS_BEFORE_RECORDING };
        optimizes && vm.debugger.is_none() && (self.spent_thousands(vm) >= wait || optimizes_early || eager_tiers)
    }

    /// The budget before its next baseline code, if that is expected. Otherwise one that only serves to poll.
    fn baseline_budget(self, vm: &Vm, bytecode: Bytecode, expects_more: bool) -> i32 {
        let compilations = self.compilations(vm);
        match vm.tiers.compiler {
            Some(_) if vm.options.eager_tiers && compilations < MAX_COMPILATIONS => EAGER_BUDGET,
            Some(_) if expects_more => {
                let size_factor = (1 + bytecode.len(vm) / TYPICAL_BYTECODE_SIZE).min(MAX_BUDGET_FACTOR);
                BUDGETS[usize::from(compilations).min(BUDGETS.len() - 1)] * size_factor as i32
            }
            _ => LONGEST_BUDGET,
        }
    }

    fn warming_budget(self, vm: &Vm) -> i32 {
        (if vm.options.optimizes_early { EARLY_WARMING_BUDGET } else { WARMING_BUDGET }) << self.generation(vm)
    }
}

impl Function {
    /// The budget has run out, perhaps in the loop that starts at that heap offset. This is also how running code polls
    /// for interruption.
    #[cold]
    pub(crate) fn tier_up(self, vm: &mut Vm, loop_start: Option<u32>) -> Completion<()> {
        let code = self.code(vm);
        code.set_budget(vm, 0);
        vm.poll_between_instructions()?;
        vm.install_optimized_code(false)?;
        code.compile_lazily(vm)?;
        if code.has(vm, Code::WANTS_COUNTERS) {
            vm.during(Activity::Compiling, |vm| code.add_counters(vm))?;
        }
        if code.is_watched(vm) {
            // It stays in the interpreter, and any frame of its that is in machine code comes here at each turn of a loop.
            code.set_budget(vm, -1);
        } else if let Some(bytecode) = code.bytecode(vm) {
            let budget = self.advance(vm, bytecode, loop_start)?;
            code.set_budget(vm, budget);
        }
        Ok(())
    }

    /// Takes the steps that are due, and gives the next budget.
    fn advance(self, vm: &mut Vm, bytecode: Bytecode, loop_start: Option<u32>) -> Completion<i32> {
        let (code, is_eager) = (self.code(vm), vm.options.eager_tiers);
        let is_known_hot = code.compilations(vm) == 0 && bytecode.has(vm, Bytecode::KNOWN_HOT);
        let is_known_cool = bytecode.has(vm, Bytecode::KNOWN_COOL);
        if code.compilations(vm) > 0 && code.entry(vm) != entry::INTERPRET {
            code.note_hot(vm, bytecode);
        }
        let unless_eager = |budget: i32| Some(if is_eager { 0 } else { budget });
        let (mut has_compiled, mut expects_more) = (false, false);
        // A step either goes on to the next stage at once, or ends with any budget that it wants in place of the usual one.
        let special_budget = loop {
            match code.stage(vm, bytecode, loop_start) {
                Stage::New => {
                    code.add_flags(vm, Code::HAS_RUN);
                    if !is_eager && !is_known_hot {
                        return Ok(if is_known_cool { FIRST_BUDGET_IF_KNOWN_COOL } else { 0 });
                    }
                }
                Stage::Interpreted => {
                    Feedback::attach(vm, bytecode)?;
                    expects_more = true;
                    if is_known_hot && !is_eager && vm.tiers.compiler.is_some() {
                        return Ok(BUDGET_IF_KNOWN_HOT);
                    } else if is_known_cool && !is_eager {
                        return Ok(code.baseline_budget(vm, bytecode, true) * BUDGET_FACTOR_IF_KNOWN_COOL);
                    } else if !is_eager {
                        break None;
                    }
                }
                Stage::Learning | Stage::Outdated if !has_compiled => {
                    vm.during(Activity::Compiling, |vm| self.compile(vm))?;
                    (has_compiled, expects_more) = (true, true);
                }
                // The first two are left if the compiler has not started, or has refused.
                Stage::Learning | Stage::Outdated | Stage::Baseline | Stage::Settled => break None,
                Stage::Recording => {
                    code.set_flags(vm, code.flags(vm) & !Code::WAS_CALLED | Code::WARM);
                    break unless_eager(code.warming_budget(vm));
                }
                Stage::Warm => {
                    code.remove_flags(vm, Code::WARM);
                    code.note_hottest(vm);
                    vm.during(Activity::Compiling, |vm| self.optimize(vm, loop_start))?;
                    break unless_eager(WAITING_BUDGET);
                }
                Stage::Waiting => break unless_eager(WAITING_BUDGET),
            }
        };
        let budget = code.baseline_budget(vm, bytecode, expects_more);
        let thousands = (budget / 1000).try_into().unwrap_or(u8::MAX);
        code.set_spent_thousands(vm, code.spent_thousands(vm).saturating_add(thousands));
        Ok(special_budget.unwrap_or(budget))
    }
}
