//! How a runtime is set up.

use std::io::Write;
use std::num::NonZeroU32;

/// A way of running functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Bytecode.
    Interpreter,
    /// Machine code that is quick to make.
    Baseline,
    /// Machine code that is quick to run, made on another thread.
    Optimizer,
}

/// A runtime's limits and tiers.
///
/// ```
/// use glowplug::{ErrorKind, Options, Runtime};
///
/// let mut runtime = Runtime::new(Options { heap_limit: 8 << 20, ..Options::default() })?;
/// let error = runtime.eval::<()>("greedy.js", "for (const all = []; ; ) try { all.push({}) } catch {}").unwrap_err();
/// assert_eq!(error.kind, ErrorKind::HeapLimit);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The highest tier that functions reach.
    pub max_tier: Tier,
    /// No machine code of any kind is made, for regular expressions either.
    pub jitless: bool,
    /// For testing: compile each function and pattern on its first run.
    pub eager_tiers: bool,
    /// For testing: collect garbage after this many allocations.
    pub gc_stress: Option<NonZeroU32>,
    /// For testing: leave optimized code often, for no reason.
    pub deopt_stress: bool,
    /// For measuring: baseline code has no shapes in its instructions, and reads them from each site's data.
    pub no_inline_shapes: bool,
    /// Say on standard error what is compiled, how long it takes, and why code is discarded.
    pub trace_tiers: bool,
    /// Print the optimizer's graphs on standard error.
    pub print_ir: bool,
    /// Name machine code in `/tmp/perf-PID.map`, for Linux `perf`.
    pub perf_map: bool,
    /// How many bytes of the thread's stack scripts may use: by default 1 MiB, and at most 1 GiB. On Linux they get less if the thread has less.
    /// Elsewhere, and on a stack that the host has made itself, there must be 256 KiB more than this.
    /// Switching stacks inside [`Runtime::with`](crate::Runtime::with) counts as reaching this limit.
    pub stack_size: usize,
    /// Bytes of objects, buffers and machine code. A script that needs more is stopped. At most [`Options::MAX_HEAP_LIMIT`] apply.
    pub heap_limit: usize,
    /// As in Node, a stack that is too deep or one allocation that is too large is a RangeError, which scripts can catch.
    pub catchable_limits: bool,
    /// Compile every function to bytecode along with its script, as suits a runtime that will be saved in a snapshot.
    pub eager_bytecode: bool,
    /// Optimize functions after little use. That costs time now, and saves some in each run from a snapshot of this runtime.
    pub optimize_early: bool,
    /// Give WebAssembly's memories guard pages in the place of checks of bounds, where the system allows. This installs a handler
    /// for `SIGSEGV`, so it suits a host that owns its process.
    pub guard_pages: bool,
    /// Tells builds of the host apart: a snapshot is refused unless it was written with the same number.
    pub host_build: u64,
}

impl Default for Options {
    fn default() -> Options {
        let stack_size = glowplug_vm::for_builtins::Options::default().native_stack;
        Options {
            max_tier: Tier::Optimizer,
            deopt_stress: false,
            guard_pages: false,
            no_inline_shapes: false,
            trace_tiers: false,
            print_ir: false,
            jitless: false,
            eager_tiers: false,
            gc_stress: None,
            perf_map: false,
            stack_size,
            heap_limit: Options::MAX_HEAP_LIMIT,
            catchable_limits: false,
            eager_bytecode: false,
            optimize_early: false,
            host_build: 0,
        }
    }
}

impl Options {
    /// The default limit, and the most that a heap can have.
    pub const MAX_HEAP_LIMIT: usize = glowplug_vm::for_builtins::HeapOptions::MAX_LIMIT;

    /// Applies one of the engine's command-line flags, given its name without the dashes and any value after `=`.
    /// The error is a line for the user.
    pub fn apply_flag(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        let switch = match name {
            "disable-wasm-trap-handler" => &mut self.guard_pages,
            "jitless" => &mut self.jitless,
            "eager-tiers" => &mut self.eager_tiers,
            "perf-basic-prof" => &mut self.perf_map,
            "deopt-stress" => &mut self.deopt_stress,
            "no-inline-shapes" => &mut self.no_inline_shapes,
            "trace-tiers" => &mut self.trace_tiers,
            "print-ir" => &mut self.print_ir,
            _ => return self.apply_setting(name, value),
        };
        if value.is_some() {
            return Err(format!("--{name} takes no value"));
        }
        *switch = !name.starts_with("disable-");
        Ok(())
    }

    fn apply_setting(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        match (name, value) {
            ("max-tier", Some("interpreter")) => self.max_tier = Tier::Interpreter,
            ("max-tier", Some("baseline")) => self.max_tier = Tier::Baseline,
            ("max-tier", Some("optimizer")) => self.max_tier = Tier::Optimizer,
            ("max-tier", _) => return Err("--max-tier must be interpreter, baseline or optimizer".into()),
            ("gc-stress", _) => {
                let interval = value.unwrap_or("1").parse();
                self.gc_stress = Some(interval.map_err(|_| "--gc-stress=N needs a whole number above zero")?);
            }
            _ => return Err(format!("unknown option --{name}")),
        }
        Ok(())
    }

    pub(crate) fn compiler(self) -> std::io::Result<Option<Box<dyn glowplug_vm::for_builtins::Compiler>>> {
        #[cfg(feature = "jit")]
        if !self.jitless && self.max_tier >= Tier::Baseline {
            return Ok(Some(Box::new(glowplug_jit::Jit::new(self.perf_map)?)));
        }
        Ok(None)
    }

    pub(crate) fn for_vm(self) -> glowplug_vm::for_builtins::Options {
        let heap = glowplug_vm::for_builtins::HeapOptions {
            stress: self.gc_stress.map(NonZeroU32::get),
            limit: self.heap_limit.min(Options::MAX_HEAP_LIMIT),
        };
        let Options { jitless, eager_tiers, eager_bytecode, perf_map, stack_size, deopt_stress, .. } = self;
        let print: fn(&str) = |text| _ = writeln!(std::io::stderr(), "{text}");
        glowplug_vm::for_builtins::Options {
            heap,
            native_stack: stack_size.min(1 << 30),
            catchable_limits: self.catchable_limits,
            jitless,
            eager_tiers,
            eager_bytecode,
            perf_map,
            deopt_stress,
            inlines_shapes: !self.no_inline_shapes,
            optimizes: cfg!(feature = "jit") && !jitless && self.max_tier == Tier::Optimizer,
            optimizes_early: self.optimize_early,
            guards_memories: self.guard_pages,
            trace_tiers: self.trace_tiers.then_some(print),
            print_ir: self.print_ir.then_some(print),
        }
    }
}
