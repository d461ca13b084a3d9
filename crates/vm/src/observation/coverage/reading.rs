//! Reading the counters. Nothing here allocates in the heap.

use crate::Vm;
use crate::code::{Code, Script};
use crate::memory::Cell;
use crate::memory::cell::HEADER_SIZE;
use crate::value::Units;
use glowplug_bytecode::{Block, Body, CompiledFunction, Constant, Options};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reading {
    /// No counters: only whether each function has ever run.
    HasRun,
    /// Since the last such reading.
    Take,
    /// All of them, with zeros for the functions that have never been compiled.
    Totals,
}

#[derive(Clone, Debug)]
pub struct FunctionCounts {
    pub name: String,
    pub start: u32,
    pub end: u32,
    pub has_run: bool,
    /// An earlier `Take` has found a call, since `forget_counts`.
    pub was_taken: bool,
    pub is_unreachable: bool,
    /// Empty if it has no counters. The first is its calls.
    pub blocks: Vec<(Block, u64)>,
}

impl Code {
    /// Each counter, and then its value at the last `Take`.
    fn counter_words(self, vm: &mut Vm) -> (&mut [u64], &mut [u64]) {
        let counters = self.bytecode(vm).and_then(|bytecode| bytecode.counters(vm));
        let (first, len) = counters.map_or((0, 0), |cell| (cell.0 + HEADER_SIZE, cell.count(vm) / 8));
        vm.heap.region.slice_mut(first, len).split_at_mut(len as usize / 2)
    }

    fn read(self, vm: &mut Vm, reading: Reading) -> FunctionCounts {
        let table = self.bytecode(vm).and_then(|bytecode| bytecode.blocks(vm)).filter(|_| reading != Reading::HasRun);
        let blocks: Vec<Block> = table.and_then(|table| borsh::from_slice(table.get(vm)).ok()).unwrap_or_default();
        let (counts, taken) = self.counter_words(vm);
        let since = |index: usize| counts[index] - if reading == Reading::Take { taken[index] } else { 0 };
        let blocks: Vec<_> = blocks.into_iter().enumerate().map(|(index, block)| (block, since(index))).collect();
        if reading == Reading::Take {
            taken.copy_from_slice(counts);
        }
        let was_taken = self.has(vm, Code::TAKEN);
        if reading == Reading::Take && blocks.first().is_some_and(|&(_, calls)| calls > 0) {
            self.add_flags(vm, Code::TAKEN);
        }
        let (has_run, is_unreachable) = (self.has(vm, Code::HAS_RUN), self.has(vm, Code::UNREACHABLE));
        FunctionCounts {
            name: self.debug_name(vm),
            start: self.own_start(vm),
            end: self.own_end(vm),
            has_run,
            was_taken,
            is_unreachable,
            blocks,
        }
    }

    /// Gives a function that has no bytecode its blocks, and adds the functions inside it.
    fn add_uncompiled(self, vm: &Vm, all: &mut Vec<FunctionCounts>) {
        let Some(script) = self.script(vm).filter(|_| self.bytecode(vm).is_none()) else { return };
        let Some(Ok(compiled)) = self.generate_with(vm, Options { eager: true, ..script.options(vm) }) else { return };
        let zeros = |function: &CompiledFunction| function.blocks.iter().map(|&block| (block, 0)).collect();
        if let Some(own) = all.last_mut() {
            own.blocks = zeros(&compiled);
        }
        let mut pending: Vec<&Constant> = compiled.constants.iter().collect();
        while let Some(constant) = pending.pop() {
            match constant {
                Constant::List(items) => pending.extend(items.iter().flatten()),
                Constant::Function(template) => {
                    let Body::Compiled(inner) = &template.body else { continue };
                    let name = script.debug_name(vm, Units::from(&template.name).to_rust(), template.appearance, None);
                    let (start, end) = (template.appearance.start, template.appearance.end);
                    all.push(FunctionCounts {
                        name,
                        start,
                        end,
                        has_run: false,
                        was_taken: false,
                        is_unreachable: false,
                        blocks: zeros(inner),
                    });
                    pending.extend(&inner.constants);
                }
                _ => {}
            }
        }
    }
}

impl Script {
    /// Of the functions that have a range in the source, outer ones first.
    pub fn counts(self, vm: &mut Vm, reading: Reading) -> Vec<FunctionCounts> {
        let mut all = Vec::new();
        for code in self.functions(vm) {
            all.push(code.read(vm, reading));
            if reading == Reading::Totals {
                code.add_uncompiled(vm, &mut all);
            }
        }
        all.retain(|function| function.start < function.end);
        all
    }

    /// Has the next `Take` start from now.
    pub fn forget_counts(self, vm: &mut Vm) {
        for code in self.functions(vm) {
            let (counts, taken) = code.counter_words(vm);
            taken.copy_from_slice(counts);
            if code.has(vm, Code::TAKEN) {
                code.remove_flags(vm, Code::TAKEN);
            }
        }
    }
}
