//! A module's machine code in one runtime. All of its instances there share it.

use super::cached::CachedCode;
use super::tiers::Standing;
use super::worker::{self, Inbox, Outcome};
use super::{Engine, Piece, Words, no_room_for_code};
use crate::layout::{Compiled, Mode};
use crate::module::Module;
use crate::operators::Refusal;
use crate::optimizer::Target;
use crate::{baseline, objects};
use glowplug_asm::CodeRange;
use glowplug_vm::for_builtins::{Completion, Intrinsic, Object, OutsideMemory, Throw, Vm};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use wasmparser::FuncValidatorAllocations;

/// The stack has room for a frame of this size past its limit.
const LARGEST_UNCHECKED_FRAME: u32 = 16 << 10;

pub(crate) struct ModuleCode {
    pub(crate) engine: Rc<Engine>,
    pub(crate) module: Arc<Module>,
    /// The `WebAssembly.Module`, which owns this.
    pub(crate) object: Object,
    /// See `layout.rs`.
    pub(crate) table: Words,
    /// The offsets of its instances. Some may have died since the last collection.
    pub(crate) instances: RefCell<FxHashSet<u32>>,
    pub(super) mode: Mode,
    /// For each function that has been called.
    pub(super) standings: RefCell<FxHashMap<u32, Standing>>,
    /// What an image has brought, until it is called.
    pub(super) saved: RefCell<FxHashMap<u32, Compiled>>,
    /// It is looked for when the first function is called.
    cached: OnceCell<Option<CachedCode>>,
    pub(super) inbox: Arc<Inbox>,
    /// A frame may be using any of them, for as long as the module lives.
    ranges: RefCell<Vec<CodeRange>>,
    validating_room: RefCell<FuncValidatorAllocations>,
    /// For the binary and the code.
    charge: RefCell<OutsideMemory>,
}

impl Drop for ModuleCode {
    fn drop(&mut self) {
        for range in self.ranges.take() {
            self.engine.pieces.borrow_mut().remove(&self.engine.address_of(range));
            self.engine.space.borrow_mut().free(range);
        }
        let ids =
            (0..self.module.signatures.len() as u32).map(|index| self.table.get(self.module.signature_word(index)));
        ids.filter(|&id| id != 0).for_each(|id| self.engine.release_signature(id as u32));
    }
}

impl ModuleCode {
    pub(crate) fn new(vm: &mut Vm, object: Object, module: Arc<Module>) -> Completion<ModuleCode> {
        let engine = Engine::of(vm)?;
        Ok(ModuleCode {
            table: Words::new(module.signature_word(module.signatures.len() as u32)),
            mode: Mode { is_guarded: engine.is_guarded(), is_profiled: vm.recording().is_some() },
            charge: RefCell::new(vm.charge_outside_memory(module.bytes().len())?),
            engine,
            module,
            object,
            instances: RefCell::default(),
            standings: RefCell::default(),
            saved: RefCell::default(),
            cached: OnceCell::new(),
            inbox: Arc::default(),
            ranges: RefCell::default(),
            validating_room: RefCell::default(),
        })
    }

    /// Fills the table, when the first instance is made.
    pub(crate) fn prepare(&self, vm: &mut Vm) -> Completion<()> {
        if !self.ranges.borrow().is_empty() {
            return Ok(());
        }
        for (index, signature) in (0..).zip(&self.module.signatures) {
            let word = self.module.signature_word(index);
            // An earlier attempt may have failed after this step.
            if self.table.get(word) == 0 {
                self.table.set(word, self.engine.use_signature(signature).into());
            }
        }
        let functions = self.module.imported_function_count()..self.module.functions.len() as u32;
        let words = functions.clone().map(|function| self.module.code_word(function));
        let range = self.engine.install_stub("first calls", |writer| {
            for (function, word) in functions.zip(words.clone()) {
                self.table.set(word, writer.masm.position().into());
                writer.first_call(function);
            }
        });
        let start = self.own(range.ok_or_else(|| no_room_for_code(vm))?);
        words.for_each(|word| self.table.set_address(word, start + self.table.get(word) as usize));
        Ok(())
    }

    pub(crate) fn signature_id(&self, function: u32) -> u32 {
        self.table.get(self.module.signature_word(self.module.functions[function as usize])) as u32
    }

    fn own(&self, range: CodeRange) -> usize {
        let charged = self.charge.borrow().bytes();
        self.charge.borrow_mut().resize(charged + range.len as usize);
        self.ranges.borrow_mut().push(range);
        self.engine.address_of(range)
    }

    /// Gives the address of the piece, and that by which it is called.
    pub(super) fn install(&self, function: u32, compiled: Compiled) -> Option<(usize, usize)> {
        let Compiled { code, entry, frame_size, sites, is_optimized } = compiled;
        let range = self.engine.space.borrow_mut().install_bytes(&code)?;
        let start = self.own(range);
        self.engine
            .pieces
            .borrow_mut()
            .insert(start, Piece { module: self.object, function, range, entry, frame_size, sites });
        self.engine.announce(range, || {
            let name =
                self.module.function_name(function).map_or_else(|| format!("wasm-function[{function}]"), String::from);
            format!("WebAssembly:{}{name}", if is_optimized { '*' } else { '^' })
        });
        let entry = start + entry as usize;
        if frame_size <= LARGEST_UNCHECKED_FRAME {
            return Some((start, entry));
        }
        let check = self.engine.install_stub("a large frame", |writer| writer.check_before(entry, frame_size))?;
        Some((start, self.own(check)))
    }

    fn first_code(&self, vm: &mut Vm, function: u32) -> Completion<Outcome> {
        if let Some(saved) = self.saved.borrow_mut().remove(&function) {
            return Ok(Ok(saved));
        }
        let cached = self.cached.get_or_init(|| CachedCode::find(vm, &self.engine, &self.module, self.mode));
        if let Some(compiled) = cached.as_ref().and_then(|cached| cached.get(&self.module, function)) {
            return Ok(Ok(compiled));
        }
        Ok(self.new_code(vm, function)?.inspect(|compiled| self.cache(function, compiled)))
    }

    pub(super) fn cache(&self, function: u32, compiled: &Compiled) {
        if let Some(Some(cached)) = self.cached.get() {
            cached.put(&self.module, function, compiled);
        }
    }

    fn new_code(&self, vm: &mut Vm, function: u32) -> Completion<Outcome> {
        if let Err(error) = self.module.validate_body(function, &mut self.validating_room.borrow_mut()) {
            return Ok(Err(error.into()));
        }
        let outcome = if vm.options.eager_tiers && vm.options.optimizes && !vm.options.deopt_stress {
            Err(Refusal::NeedsOptimizer)
        } else {
            baseline::compile(&mut self.engine.masm.borrow_mut(), &self.module, function, self.mode)
        };
        let target = Target { function, from_loop: None, mode: self.mode, is_needed: true };
        if matches!(outcome, Err(Refusal::NeedsOptimizer)) {
            worker::compile_now(vm, &self.module, target)
        } else {
            Ok(outcome)
        }
    }

    #[cold]
    fn refuse(vm: &mut Vm, function: u32, refusal: Refusal) -> Throw {
        let reason = match &refusal {
            Refusal::Invalid(reason) => reason,
            Refusal::UnsuitableCpu => "it needs instructions that this CPU lacks",
            Refusal::TooLarge | Refusal::NeedsOptimizer => "it is too large",
        };
        vm.throw_error(
            Intrinsic::WasmCompileErrorPrototype,
            &format!("Compiling function #{function} failed: {reason}"),
        )
    }

    /// For a function's first call. It gives the code.
    pub(crate) fn compile(&self, vm: &mut Vm, function: u32) -> Completion<usize> {
        objects::make_marker(vm, self, function)?;
        let compiled = self.first_code(vm, function)?.map_err(|refusal| ModuleCode::refuse(vm, function, refusal))?;
        let entry = self.adopt(function, compiled).ok_or_else(|| no_room_for_code(vm))?;
        self.give_first_budget(vm, function);
        Ok(entry)
    }
}
