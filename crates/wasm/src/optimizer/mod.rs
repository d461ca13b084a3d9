//! The second tier: from instructions to Cranelift's IR, which Cranelift compiles. It touches no runtime, so any thread can run it.
//!
//! The code has no relocations and none of Cranelift's own traps: each check branches to a call of the gate. Only an access to a
//! memory with guard pages may fault.

mod atomics;
mod calls;
mod control;
mod memory;
mod numbers;
mod translator;
mod vector_table;
mod vectors;

use crate::layout::{Compiled, Mode, Site};
use crate::module::Module;
use crate::operators::Refusal;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CodegenError, CompiledCode, Context, FinalizedMachExceptionHandler};
use cranelift_frontend::FunctionBuilderContext;
use std::sync::OnceLock;

/// What to compile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Target {
    /// It is valid.
    pub(crate) function: u32,
    /// The position of a loop. The code then takes a context and the frame pointer of baseline code that has reached that loop.
    pub(crate) from_loop: Option<u32>,
    pub(crate) mode: Mode,
    /// The function has no other code, so more time and memory may be spent on it.
    pub(crate) is_needed: bool,
}

fn host() -> Option<&'static dyn TargetIsa> {
    static HOST: OnceLock<Option<OwnedTargetIsa>> = OnceLock::new();
    let describe = || {
        let mut flags = settings::builder();
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
        ] {
            flags.set(name, value).ok()?;
        }
        let mut isa = cranelift_native::builder().ok()?;
        // Unwinding reads return addresses as they are. Only some CPUs have this setting.
        _ = isa.set("sign_return_address", "false");
        isa.finish(settings::Flags::new(flags)).ok()
    };
    HOST.get_or_init(describe).as_deref()
}

/// The features of this CPU that optimized code may rely on.
pub(crate) fn cpu_features() -> String {
    host().iter().flat_map(|isa| isa.isa_flags()).map(|flag| flag.to_string()).collect()
}

/// It keeps its allocations from one function to the next.
pub(crate) struct Optimizer {
    context: Context,
    room: FunctionBuilderContext,
}

impl Optimizer {
    pub(crate) fn new() -> Optimizer {
        Optimizer { context: Context::new(), room: FunctionBuilderContext::new() }
    }

    pub(crate) fn compile(&mut self, module: &Module, target: Target) -> Result<Compiled, Refusal> {
        let isa = host().ok_or(Refusal::UnsuitableCpu)?;
        self.context.clear();
        translator::translate(isa, &mut self.context.func, &mut self.room, module, target)
            .inspect_err(|_| self.room = FunctionBuilderContext::new())?;
        let output = self.context.compile(isa, &mut Default::default()).map_err(|error| match error.inner {
            CodegenError::CodeTooLarge | CodegenError::ImplLimitExceeded => Refusal::TooLarge,
            other => Refusal::Invalid(format!("{other:?}")),
        })?;
        // Cranelift calls a library for what an old CPU has no instruction for.
        if !output.buffer.relocs().is_empty() {
            return Err(Refusal::UnsuitableCpu);
        }
        let frame_size = output.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset);
        let sites = sites_of(output, module.range_of(target.function).start);
        Ok(Compiled { code: output.code_buffer().to_vec(), entry: 0, frame_size, sites, is_optimized: true })
    }
}

fn sites_of(output: &CompiledCode, function_start: u32) -> Vec<Site> {
    let places = output.buffer.get_srclocs_sorted();
    let site = |end: u32, handler: u32| {
        let place = places.get(places.partition_point(|place| place.end < end)).filter(|place| !place.loc.is_default());
        Site { end, position: place.map_or(function_start, |place| place.loc.bits()), handler }
    };
    let calls = output.buffer.call_sites().map(|call| match call.exception_handlers {
        &[FinalizedMachExceptionHandler::Default(handler)] => site(call.ret_addr, handler),
        _ => site(call.ret_addr, 0),
    });
    let accesses = output.buffer.traps().iter().filter(|trap| trap.code == memory::FAULT);
    let mut sites: Vec<Site> = calls.chain(accesses.map(|trap| site(trap.offset + 1, 0))).collect();
    sites.sort_unstable_by_key(|site| site.end);
    sites
}
