//! Giving counters to a function that already has bytecode. Frames that are running go on in the old bytecode.

use crate::Vm;
use crate::code::Code;
use crate::execution::Completion;
use crate::memory::{Cell, Kind, Values};
use crate::value::Value;
use glowplug_bytecode::{Body, CompiledFunction, Constant, Counting};

impl Code {
    pub(super) fn want_counters(self, vm: &mut Vm) {
        if self.bytecode(vm).is_some_and(|bytecode| bytecode.counters(vm).is_none()) {
            self.add_flags(vm, Code::WANTS_COUNTERS);
            self.leave_machine_code(vm);
            self.set_budget(vm, -1);
        }
    }

    /// A function that was compiled along with the one around it can only be compiled in that way again. So this takes
    /// the nearest that stands alone, with all that are part of it.
    #[cold]
    pub(crate) fn add_counters(self, vm: &mut Vm) -> Completion<()> {
        let unit = self
            .with_ancestors(vm)
            .find(|code| code.stands_alone(vm))
            .filter(|_| vm.coverage.counting != Counting::Nothing);
        if let Some((unit, script)) = unit.zip(self.script(vm)) {
            let compiled = unit.generate_again(vm, script.options(vm)).map_err(|error| vm.compile_error(&error))?;
            unit.replace_bytecode(vm, &compiled)?;
        }
        self.remove_flags(vm, Code::WANTS_COUNTERS);
        Ok(())
    }

    fn replace_bytecode(self, vm: &mut Vm, compiled: &CompiledFunction) -> Completion<()> {
        let Some((old, script)) = self.bytecode(vm).zip(self.script(vm)) else { return Ok(()) };
        if old.counters(vm).is_none() && !compiled.blocks.is_empty() {
            self.load(vm, script, compiled)?;
            self.leave_machine_code(vm);
            self.set_budget(vm, 0);
        }
        self.remove_flags(vm, Code::WANTS_COUNTERS);
        let constants = old.constants(vm);
        (0..constants.len(vm))
            .zip(&compiled.constants)
            .try_for_each(|(index, constant)| replace_within(vm, constants.get(vm, index), constant))
    }
}

fn replace_within(vm: &mut Vm, loaded: Value, constant: &Constant) -> Completion<()> {
    vm.check_stack()?;
    match (constant, loaded.as_cell::<Values>()) {
        (Constant::Function(template), Some(cell)) if cell.kind(vm) == Kind::Code => match &template.body {
            Body::Compiled(compiled) => Code(cell.0).replace_bytecode(vm, compiled),
            Body::Lazy(_) => Ok(()),
        },
        (Constant::List(items), Some(list)) if list.kind(vm) == Kind::Values => {
            let present = (0..list.len(vm)).zip(items).filter_map(|(index, item)| Some((index, item.as_ref()?)));
            present.into_iter().try_for_each(|(index, item)| replace_within(vm, list.get(vm, index), item))
        }
        _ => Ok(()),
    }
}
