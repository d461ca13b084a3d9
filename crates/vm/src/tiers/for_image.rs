//! The machine code of an image's functions. It is compiled anew once the cells have their places in the image, so it
//! has all of the feedback, lies close together, and needs no relocation.

use super::machine::Speculation;
use crate::code::Code;
use crate::memory::cell::header;
use crate::memory::{Cell, Kind};
use crate::object::Function;
use crate::realm::Roots;
use crate::tiers::{CompileRequest, CompiledCode, Compiler, MachineCode, OptimizeRequest, OptimizedCode};
use crate::{Vm, field};
use glowplug_asm::SavedCode;
use glowplug_heap::ImageWriter;
use rustc_hash::FxHashMap;
use std::io;
use tuning::tiers::BUDGETS;

impl Code {
    /// How many times it has been due for machine code, which is a measure of its use.
    pub(crate) fn heat(self, vm: &Vm) -> u8 {
        self.compilations(vm)
    }

    pub(crate) fn has_feedback(self, vm: &Vm) -> bool {
        self.bytecode(vm).is_some_and(|bytecode| bytecode.feedback(vm).is_some())
    }
}

impl Vm {
    fn image_machine_code(&self) -> impl Iterator<Item = MachineCode> {
        let list = self.roots.machine_code(self).map_or(&[][..], |list| list.get(self));
        list.as_chunks().0.iter().map(|&cell| MachineCode(u32::from_ne_bytes(cell)))
    }

    pub(super) fn all_machine_code(&self) -> impl Iterator<Item = MachineCode> {
        self.image_machine_code().chain(self.tiers.machine_code.iter().copied())
    }

    fn compiled_functions(&self) -> Vec<Code> {
        self.all_machine_code().map(|machine| machine.owner(self)).collect()
    }

    pub(crate) fn discard_all_optimized(&mut self, reason: &str) {
        self.compiled_functions().into_iter().for_each(|code| code.discard_optimized(self, &reason));
    }

    /// Has every function compiled again when it is next due.
    pub(crate) fn retire_machine_code(&mut self) {
        self.compiled_functions().into_iter().for_each(|code| code.leave_machine_code(self));
    }

    /// Sends every function back to the interpreter. None is running.
    pub(crate) fn forget_machine_code(&mut self) {
        for code in self.compiled_functions() {
            code.set_optimized(self, None);
            code.leave_machine_code(self);
            code.set_machine(self, None);
            code.remove_flags(self, Code::WARM | Code::RECORDS_CALLS);
        }
        self.tiers.pending.clear();
        self.roots.set_machine_code(self, None);
    }

    /// Makes the code of the image that this runtime started from ready to run, or else drops it.
    pub(crate) fn restore_machine_code(&mut self, saved: Option<SavedCode>) {
        if self.roots.machine_code(self).is_none() {
            return;
        }
        let gateway = self.tiers.compiler.as_mut().zip(saved).and_then(|(compiler, saved)| compiler.restore(saved));
        let Some(gateway) = gateway else { return self.forget_machine_code() };
        (self.tiers.gateway, self.tiers.patience) = (gateway, 0);
        if !self.options.optimizes {
            self.discard_all_optimized("the optimizer is off");
        }
        if self.options.perf_map {
            self.image_machine_code().collect::<Vec<_>>().into_iter().for_each(|machine| self.announce(machine));
        }
    }

    pub(crate) fn compiler_for_image(&self) -> Option<Box<dyn Compiler>> {
        self.tiers.compiler.as_ref().map(|compiler| compiler.for_image())
    }
}

pub(crate) struct Compiled {
    code: Code,
    baseline: CompiledCode,
    optimized: Option<(OptimizedCode, Speculation)>,
}

/// For a function that was hot enough for that while building.
fn optimize(
    image: &mut Vm,
    compiler: &mut dyn Compiler,
    code: Code,
    closure: Function,
) -> Option<(OptimizedCode, Speculation)> {
    let was_hot = code.optimizations(image) > 0;
    code.set_optimizations(image, was_hot.into());
    code.set_exits(image, 0);
    if !(was_hot && image.options.optimizes) {
        return None;
    }
    let request = OptimizeRequest { serial: 0, ..code.request_for(image, closure, 0) };
    let plan = compiler.start_optimizing(image, &request)?;
    let done = compiler.take_optimized(true).filter(|done| done.size > 0)?;
    code.set_entry(image, done.offset);
    Some((done, Speculation::new(image, &request, &plan.assumptions)))
}

/// Compiles the `codes` that have feedback and can still be called. The heap of `image` is the image's, in which nothing
/// can be allocated, and `functions` are all of its closures.
pub(crate) fn compile(
    image: &mut Vm,
    compiler: &mut dyn Compiler,
    codes: &[Code],
    functions: &[Function],
) -> Vec<Compiled> {
    let closures: FxHashMap<Code, Function> =
        functions.iter().map(|&function| (function.code(image), function)).collect();
    let mut compiled = Vec::new();
    for &code in codes {
        // Any function around it that has a closure may be called again, so only the scopes around all such are fixed.
        let outermost = code.with_ancestors(image).filter_map(|code| closures.get(&code)).last();
        let Some(&outermost) = outermost.filter(|_| code.has_feedback(image)) else { continue };
        let (fixed_scopes, version) = (code.assume_scopes(image, outermost), code.heat(image).min(1));
        if let Some((output, _)) = compiler.compile(
            image,
            &CompileRequest {
                code,
                fixed_scopes,
                version,
                is_last: false,
                miss_counts: None,
                calls: None,
                is_debugged: false,
            },
        ) {
            code.set_entry(image, output.offset);
            code.set_compilations(image, version + 1);
            code.set_budget(image, BUDGETS[usize::from(version) + 1]);
            code.remove_flags(image, Code::CHANGED);
            let optimized = optimize(image, compiler, code, outermost);
            compiled.push(Compiled { code, baseline: output, optimized });
        }
    }
    compiled
}

/// Adds the cells for what `compile` gave.
pub(crate) fn append(writer: &mut ImageWriter, roots: Roots, compiled: Vec<Compiled>) -> io::Result<()> {
    if compiled.is_empty() {
        return Ok(());
    }
    let bytes_cell = |bytes: &[u8]| [&header(bytes.len() as u32, Kind::Bytes, 0).to_ne_bytes(), bytes].concat();
    let mut list = Vec::new();
    let mut add =
        |writer: &mut ImageWriter, code: Code, field: u32, output: CompiledCode, speculation: &Speculation| {
            // All that the code refers to is immortal.
            let words =
                MachineCode::encode(&CompiledCode { references: Vec::new(), ..output }, code, None, speculation);
            let machine = writer.append(&words.into_iter().flat_map(u32::to_ne_bytes).collect::<Vec<_>>())?;
            writer.copy.region.write(code.0 + field, machine);
            list.extend(machine.to_ne_bytes());
            io::Result::Ok(())
        };
    let mut all_optimized = Vec::new();
    for Compiled { code, baseline, optimized } in compiled {
        add(writer, code, field!(Code.machine), baseline, &Speculation::default())?;
        all_optimized.extend(optimized.map(|optimized| (code, optimized)));
    }
    for (code, (done, mut speculation)) in all_optimized {
        speculation.exits = writer.append(&bytes_cell(&done.exits))?;
        let output = CompiledCode { offset: done.offset, size: done.size, references: Vec::new(), entries: Vec::new() };
        add(writer, code, field!(Code.optimized), output, &speculation)?;
    }
    let list = writer.append(&bytes_cell(&list))?;
    writer.copy.region.write(roots.0 + field!(Roots.machine_code), list);
    Ok(())
}
