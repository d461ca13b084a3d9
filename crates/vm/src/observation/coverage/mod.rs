//! The scripts that a runtime has loaded, and how often their parts have run.
//!
//! Counters are instructions, which a function gets when it is compiled while counting is on. One that already has
//! bytecode gets them on its next call. They are never reset: a reading notes their values, for the next to start from.

mod instrument;
mod reading;

pub use reading::{FunctionCounts, Reading};

use crate::Vm;
use crate::code::{Code, Script};
use crate::execution::Completion;
use crate::memory::{Cell, Table};
use crate::value::Value;
use glowplug_bytecode::Counting;

#[derive(Default)]
pub(crate) struct Coverage {
    pub(crate) counting: Counting,
    /// How many want every script kept, those of `eval` included.
    keepers: u32,
    /// Each new script is a reason for the interrupt callback.
    announces_scripts: bool,
    /// The kept scripts, while an image is being written.
    pub(crate) kept_aside: Option<Table>,
}

impl Script {
    /// Its top-level code has just been made.
    pub(crate) fn register(self, vm: &mut Vm) -> Completion<()> {
        let is_hidden = self.has(vm, Script::BUILT_IN | Script::INTERNAL | Script::PREPARING);
        if is_hidden || (self.has(vm, Script::EVAL) && vm.coverage.keepers == 0) {
            return Ok(());
        }
        self.add_flags(vm, Script::LISTED);
        let scripts = vm.roots.scripts(vm).unwrap_or_else(|| Table::new(vm, Table::WEAK_KEYS));
        vm.roots.set_scripts(vm, Some(scripts));
        if vm.coverage.announces_scripts {
            vm.interrupter().request_callback();
        }
        [Some(scripts), vm.roots.kept_scripts(vm)]
            .into_iter()
            .flatten()
            .try_for_each(|table| table.set(vm, Value::cell(self), Value::UNDEFINED))
    }

    /// All of its functions that have been met so far, the top level first.
    pub(super) fn functions(self, vm: &Vm) -> Vec<Code> {
        let (mut all, mut next) = (Vec::from_iter(self.top_level(vm)), 0);
        while let Some(&code) = all.get(next) {
            all.extend(code.bytecode(vm).into_iter().flat_map(|bytecode| bytecode.inner_functions(vm)));
            next += 1;
        }
        all
    }
}

impl Vm {
    /// The program's scripts that have not been collected, oldest first. The next collection may end any that is not kept.
    pub fn scripts(&self) -> Vec<Script> {
        self.roots
            .scripts(self)
            .into_iter()
            .flat_map(|table| table.entries(self))
            .map(|(script, _)| script.assume())
            .collect()
    }

    /// Keeps all scripts alive until as many calls of `release_scripts`.
    pub fn keep_scripts(&mut self) -> Completion<()> {
        self.coverage.keepers += 1;
        if self.roots.kept_scripts(self).is_some() {
            return Ok(());
        }
        let kept = Table::new(self, 0);
        // With room for them all, adding them cannot collect one.
        kept.reserve(self, self.roots.scripts(self).map_or(0, |table| table.len(self)))?;
        self.roots.set_kept_scripts(self, Some(kept));
        self.scripts().into_iter().try_for_each(|script| kept.set(self, Value::cell(script), Value::UNDEFINED))
    }

    pub fn release_scripts(&mut self) {
        self.coverage.keepers = self.coverage.keepers.saturating_sub(1);
        if self.coverage.keepers == 0 {
            self.roots.set_kept_scripts(self, None);
        }
    }

    pub fn announce_scripts(&mut self, is_wanted: bool) {
        self.coverage.announces_scripts = is_wanted;
    }

    /// Functions count from their next calls. One that already counts keeps the counters that it has.
    pub fn set_counting(&mut self, counting: Counting) {
        let was_off = std::mem::replace(&mut self.coverage.counting, counting) == Counting::Nothing;
        if was_off && counting != Counting::Nothing {
            // Optimized code may have any of them inlined.
            self.discard_all_optimized("coverage has started");
            let functions: Vec<Code> = self.scripts().into_iter().flat_map(|script| script.functions(self)).collect();
            functions.into_iter().for_each(|code| code.want_counters(self));
        }
    }
}
