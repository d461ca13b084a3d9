//! When a function moves from baseline code to optimized code.
//!
//! Each call and each turn of a loop takes one from the function's *budget*. When that runs out the function is queued for the
//! optimizer, and later budgets only say how often it looks for the result. Calls then go to the new code. A frame that still uses
//! up a whole budget is in a long loop, so code is made that takes over there.

use super::ModuleCode;
use super::worker::{self, Job, Outcome};
use crate::layout::Compiled;
use crate::optimizer::Target;
use glowplug_vm::for_builtins::{Completion, Vm};
use std::sync::Arc;
use tuning::wasm::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Baseline,
    /// The optimizer has a job for it, which may be for a loop.
    Queued,
    Optimized,
    /// The optimizer can do no more for it.
    Settled,
}

pub(super) struct Standing {
    stage: Stage,
    /// The address of the piece that calls go to.
    pub(super) piece: usize,
    pub(super) is_optimized: bool,
    /// The position of each loop that can be taken over, with the code for that.
    loops: Vec<(u32, usize)>,
    /// How many more turns of other loops it waits for one of those.
    patience: u32,
}

impl ModuleCode {
    fn set_budget(&self, function: u32, budget: u32) {
        self.table.set(self.module.budget_word(function), budget.into());
    }

    fn full_budget(&self, function: u32) -> u32 {
        let size = self.module.range_of(function).len() as u32;
        LEAST_BUDGET + BUDGET_PER_BYTE * size.min(LARGEST_OPTIMIZED_SIZE)
    }

    pub(super) fn give_first_budget(&self, vm: &Vm, function: u32) {
        let budget = self.full_budget(function) / if vm.options.optimizes_early { EARLY_BUDGET_DIVISOR } else { 1 };
        self.set_budget(function, if vm.options.deopt_stress { 0 } else { budget });
    }

    /// Has calls go to this code, and gives its address.
    pub(super) fn adopt(&self, function: u32, compiled: Compiled) -> Option<usize> {
        let (is_optimized, (piece, entry)) = (compiled.is_optimized, self.install(function, compiled)?);
        let stage = if is_optimized { Stage::Optimized } else { Stage::Baseline };
        self.standings
            .borrow_mut()
            .insert(function, Standing { stage, piece, is_optimized, loops: Vec::new(), patience: 0 });
        self.table.set_address(self.module.code_word(function), entry);
        Some(entry)
    }

    fn change<T>(&self, function: u32, change: impl FnOnce(&mut Standing) -> T) -> Option<T> {
        self.standings.borrow_mut().get_mut(&function).map(change)
    }

    fn receive(&self, Target { function, from_loop, .. }: Target, outcome: Outcome) {
        let received = outcome.ok().and_then(|compiled| {
            let Some(position) = from_loop else {
                self.set_budget(function, self.full_budget(function));
                self.cache(function, &compiled);
                return self.adopt(function, compiled).map(drop);
            };
            let (_, entry) = self.install(function, compiled)?;
            self.change(function, |standing| {
                standing.loops.push((position, entry));
                standing.patience = TURNS_TO_REACH_A_LOOP;
                standing.stage =
                    if standing.loops.len() < MOST_LOOPS_TAKEN_OVER { Stage::Optimized } else { Stage::Settled };
            })
        });
        if received.is_none() {
            self.change(function, |standing| standing.stage = Stage::Settled);
        }
    }

    /// Installs what the optimizer has finished. It says whether that has code for calls of this function.
    fn collect(&self, function: u32) -> bool {
        let finished = std::mem::take(&mut *worker::lock(&self.inbox));
        let has_it = finished.iter().any(|(target, _)| target.function == function && target.from_loop.is_none());
        finished.into_iter().for_each(|(target, outcome)| self.receive(target, outcome));
        has_it
    }

    fn queue(&self, vm: &mut Vm, function: u32, from_loop: Option<u32>) -> Completion<()> {
        let target = Target { function, from_loop, mode: self.mode, is_needed: false };
        if let Some(trace) = vm.options.trace_tiers {
            let place = from_loop.map_or(String::new(), |position| format!(" from the loop at {position:#x}"));
            trace(&format!("optimizing wasm-function[{function}]{place}"));
        }
        if vm.options.deopt_stress || vm.options.optimizes_early {
            return worker::compile_now(vm, &self.module, target).map(|outcome| self.receive(target, outcome));
        }
        self.change(function, |standing| standing.stage = Stage::Queued);
        let (module, inbox) = (Arc::clone(&self.module), Arc::downgrade(&self.inbox));
        self.engine.worker.start(Job { module, target, inbox, heat: self.full_budget(function).into() });
        Ok(())
    }

    /// The function's budget has run out, perhaps at a loop that can be taken over. It gives the code for that, if there is any.
    pub(crate) fn look_at(&self, vm: &mut Vm, function: u32, at_loop: Option<u32>) -> Completion<Option<usize>> {
        vm.poll_foreign()?;
        let is_stressed = vm.options.deopt_stress;
        self.set_budget(function, if is_stressed { 0 } else { WAITING_BUDGET });
        if self.collect(function)
            || !vm.options.optimizes
            || self.module.range_of(function).len() > LARGEST_OPTIMIZED_SIZE as usize
        {
            return Ok(None);
        }
        let found = self.change(function, |Standing { loops, patience, stage, .. }| {
            let entry = loops.iter().find(|&&(position, _)| Some(position) == at_loop).map(|&(_, entry)| entry);
            *patience = patience.saturating_sub(1);
            (entry, *patience > 0, *stage)
        });
        match found {
            Some((Some(entry), ..)) => return Ok(Some(entry)),
            Some((_, true, _)) => self.set_budget(function, 0),
            // Under stress, calls keep to baseline code, so that each meets its loops there.
            Some((_, _, Stage::Baseline)) if !is_stressed => self.queue(vm, function, None)?,
            Some((_, _, Stage::Baseline | Stage::Optimized)) if at_loop.is_some() => {
                self.queue(vm, function, at_loop)?
            }
            Some((_, _, Stage::Queued)) => self.engine.worker.add_heat(&self.inbox, function, WAITING_BUDGET.into()),
            _ => {}
        }
        Ok(None)
    }
}
