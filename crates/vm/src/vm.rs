//! One runtime's state outside the heap, and entering it.

use crate::buffer::Stores;
use crate::code::CodeLog;
use crate::execution::error::ThrowSite;
use crate::execution::foreign::Foreign;
use crate::execution::frame::ValueStack;
use crate::execution::ic::Caches;
use crate::execution::native::Natives;
use crate::execution::{Completion, Frame, Native, Termination};
use crate::memory::prefix;
use crate::memory::table::random_seed;
use crate::realm::{Realm, Roots};
use crate::tiers::Tiers;
use crate::value::Value;
use crate::value::string::Atoms;
use glowplug_heap::{Heap, HeapOptions, stack_position, thread_stack};
use std::any::Any;
use std::io;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::ThreadId;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub heap: HeapOptions,
    /// How many bytes of the thread's stack scripts may use, if it has them.
    pub native_stack: usize,
    /// A stack that is too deep, or one allocation that is too large, throws a RangeError rather than terminating scripts.
    pub catchable_limits: bool,
    /// No machine code of any kind is made, for regular expressions either.
    pub jitless: bool,
    /// Each function is compiled on its first call, and again as soon as its feedback changes.
    pub eager_tiers: bool,
    /// Each function gets its bytecode with its script, as suits a heap that will be written to an image.
    pub eager_bytecode: bool,
    /// Machine code is named in the file where Linux `perf` looks.
    pub perf_map: bool,
    /// Hot functions go on from the baseline compiler to the optimizer.
    pub optimizes: bool,
    /// They do so far sooner, as suits a heap that will be written to an image.
    pub optimizes_early: bool,
    /// Memories of WebAssembly have guard pages, and a handler for `SIGSEGV` takes the place of most checks of bounds.
    pub guards_memories: bool,
    /// Optimized code is left often, for no reason.
    pub deopt_stress: bool,
    /// Baseline code has the shapes that its sites have seen in its instructions.
    pub inlines_shapes: bool,
    /// Gets a line for each function that is compiled, and each whose code is discarded.
    pub trace_tiers: Option<fn(&str)>,
    /// Gets each graph that the optimizer is about to make code from.
    pub print_ir: Option<fn(&str)>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            heap: HeapOptions::default(),
            native_stack: 1 << 20,
            catchable_limits: true,
            jitless: false,
            eager_tiers: false,
            eager_bytecode: false,
            perf_map: false,
            optimizes: false,
            optimizes_early: false,
            guards_memories: false,
            deopt_stress: false,
            inlines_shapes: true,
            trace_tiers: None,
            print_ir: None,
        }
    }
}

pub(crate) type BytecodeListener = Box<dyn FnMut(&str, &str) + Send>;

pub struct Vm {
    pub heap: Heap,
    /// The innermost frame. Running code stores it, and `pc`, before anything that may allocate, throw or call.
    pub(crate) frame: Frame,
    /// The heap offset of that frame's instruction. Zero if the frame holds only a call's arguments.
    pub(crate) pc: u32,
    /// How many arguments the frame holds, while `pc` is zero.
    pub(crate) argument_count: u32,
    /// In units. It is no more than the heap's limit.
    pub(crate) longest_string: u32,
    pub(crate) stack: ValueStack,
    pub(crate) caches: Caches,
    pub(crate) tiers: Tiers,
    pub(crate) code_log: Option<CodeLog>,
    /// Immortal cells that come first in an image, in this order.
    pub(crate) rehearsed: Vec<u32>,
    pub roots: Roots,
    pub options: Options,
    pub(crate) atoms: Atoms,
    pub(crate) natives: Natives,
    pub(crate) stores: Stores,
    pub(crate) finalizers: crate::memory::finalizers::Finalizers,
    /// Under stress: how much more allocation must pay for the last check of the heap, in cells that it visited.
    pub(crate) cells_to_earn: usize,
    /// Whether there has been a full collection since the finalizers last ran.
    pub(crate) has_cleared_weak_references: bool,
    pub(crate) host_objects: crate::memory::owned_rows::OwnedRows<crate::object::HostData>,
    /// What the host holds on to. No image has it.
    pub held: Vec<Value>,
    pub(crate) host_panic: Option<Box<dyn Any + Send>>,
    pub(crate) exception: Value,
    pub(crate) thrown_at: Option<ThrowSite>,
    /// The coroutine that the running job continues after an `await`, for stack traces.
    pub(crate) continuing: Option<crate::execution::Coroutine>,
    pub(crate) termination: Option<Termination>,
    /// No script may run again.
    pub(crate) is_spent: bool,
    pub(crate) interrupts: crate::execution::interrupt::Interrupts,
    pub(crate) coverage: crate::observation::coverage::Coverage,
    pub(crate) debugger: Option<Box<crate::observation::debugger::Debugger>>,
    pub(crate) async_stacks: crate::observation::debugger::AsyncStacks,
    pub(crate) recording: Option<Box<crate::observation::Recording>>,
    /// Where the host's part of the native stack ends. Zero while the host has not entered.
    pub(crate) stack_base: usize,
    pub(crate) stack_limit: usize,
    /// The thread that last entered, and the addresses of its stack if they are known.
    thread: Option<(ThreadId, Range<usize>)>,
    pub(crate) patterns: crate::pattern::Patterns,
    /// Of `Math.random`. Zero until it is first used.
    random_state: [u64; 2],
    /// What the library has looked up outside the heap, such as the time zone.
    pub library_cache: Option<Box<dyn Any + Send>>,
    /// Is given the name and disassembly of each function as it is compiled to bytecode.
    pub on_bytecode: Option<BytecodeListener>,
    pub module_loader: Option<crate::realm::module::ModuleLoader>,
    pub foreign: Foreign,
    /// Whatever the embedder's native functions need.
    pub host: Option<Box<dyn Any + Send>>,
}

/// Where compiled code finds the parts of the `Vm` that it uses.
pub mod vm_field {
    use super::{Caches, Foreign, Heap, Tiers, ValueStack, Vm};
    use std::mem::offset_of;

    pub const HEAP_BASE: usize = offset_of!(Vm, heap) + offset_of!(Heap, region) + glowplug_heap::Region::BASE;
    pub const RUNS: usize = offset_of!(Vm, heap) + offset_of!(Heap, runs);
    pub const LONGEST_STRING: usize = offset_of!(Vm, longest_string);
    pub const FRAME: usize = offset_of!(Vm, frame);
    pub const ARGUMENT_COUNT: usize = offset_of!(Vm, argument_count);
    pub const NATIVE_STACK_LIMIT: usize = offset_of!(Vm, stack_limit);
    pub const GATEWAY_CALL: usize =
        offset_of!(Vm, tiers) + offset_of!(Tiers, gateway) + offset_of!(crate::tiers::Gateway, call);
    pub const FOREIGN_ENTRIES: usize = offset_of!(Vm, foreign) + offset_of!(Foreign, entry_cache);
    pub const PC: usize = offset_of!(Vm, pc);
    pub const STACK_LIMIT: usize = offset_of!(Vm, stack) + offset_of!(ValueStack, limit);
    pub const CACHES: usize = offset_of!(Vm, caches) + offset_of!(Caches, rows);
    pub const CACHE_MASKS: usize = offset_of!(Vm, caches) + offset_of!(Caches, masks);
    pub const STRESS: usize = offset_of!(Vm, tiers) + offset_of!(Tiers, stress);
    pub const SERVICES: usize = offset_of!(Vm, tiers) + offset_of!(Tiers, services);
}

impl Vm {
    /// A runtime with no realm yet. `natives` are all the tables of native functions that it will ever use.
    pub fn new(options: Options, natives: &[&'static [Native]]) -> io::Result<Box<Vm>> {
        let mut vm = Vm::around(Heap::new(options.heap, prefix::END)?, options, Natives::new(natives))?;
        prefix::write(&mut vm);
        vm.enter(|vm| vm.roots = Roots::new(vm));
        Ok(vm)
    }

    pub(crate) fn around(heap: Heap, mut options: Options, natives: Natives) -> io::Result<Box<Vm>> {
        options.heap.limit = heap.limit();
        options.native_stack = ValueStack::affordable_native_stack(options.native_stack);
        // A rope that cannot be flattened is read as if it lay at the region's start, so its units must fit there.
        let longest_string =
            heap.limit().min(heap.region.size() / 4).min(crate::value::JsString::MAX_LENGTH as usize) as u32;
        let stack = ValueStack::new(options.native_stack)?;
        Ok(Box::new(Vm {
            heap,
            frame: stack.bottom(),
            pc: 0,
            argument_count: 0,
            longest_string,
            stack,
            caches: Caches::new(),
            tiers: Tiers::new(),
            code_log: None,
            rehearsed: Vec::new(),
            roots: Roots(0),
            options,
            atoms: Atoms::default(),
            natives,
            stores: Stores::default(),
            finalizers: Default::default(),
            cells_to_earn: 0,
            has_cleared_weak_references: false,
            host_objects: Default::default(),
            held: Vec::new(),
            host_panic: None,
            exception: Value::UNDEFINED,
            thrown_at: None,
            continuing: None,
            termination: None,
            is_spent: false,
            interrupts: Default::default(),
            coverage: Default::default(),
            debugger: None,
            async_stacks: Default::default(),
            recording: None,
            stack_base: 0,
            stack_limit: 0,
            thread: None,
            patterns: Default::default(),
            random_state: [0; 2],
            library_cache: None,
            on_bytecode: None,
            module_loader: None,
            foreign: Foreign::default(),
            host: None,
        }))
    }

    /// All use of the heap happens inside this: the collector sees the locals of `work`, and not those of the caller.
    #[inline(never)]
    pub fn enter<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        #[inline(never)]
        fn below<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> T) -> T {
            work(vm)
        }
        if self.stack_base != 0 {
            return below(self, work);
        }
        glowplug_asm::see_code_of_other_threads();
        self.stack_base = stack_position();
        self.stack_limit = self.stack_base.saturating_sub(self.options.native_stack.min(self.stack_to_spare()));
        self.arm_stack_limit();
        let result = below(self, work);
        self.stack_base = 0;
        result
    }

    /// What the thread's stack has left below `stack_base`, less a margin for the code that runs between checks.
    fn stack_to_spare(&mut self) -> usize {
        const MARGINS: Range<usize> = 96 << 10..256 << 10;
        let id = std::thread::current().id();
        self.thread.take_if(|(last, _)| *last != id);
        let (_, stack) = self.thread.get_or_insert_with(|| (id, thread_stack()));
        // A host that switches stacks itself must give them room for `native_stack`.
        let left = if stack.contains(&self.stack_base) { self.stack_base - stack.start } else { usize::MAX };
        left.saturating_sub((left / 2).clamp(MARGINS.start, MARGINS.end))
    }

    /// False if the host has switched stacks since it entered. The collector could then not find what the native frames hold.
    pub(crate) fn is_on_entered_stack(&self) -> bool {
        const SLACK: usize = 256 << 10;
        let own = self
            .thread
            .as_ref()
            .map(|(_, stack)| stack)
            .filter(|stack| stack.start > 0 && stack.contains(&self.stack_base));
        (own.map_or(self.stack_limit.saturating_sub(SLACK), |stack| stack.start)..self.stack_base)
            .contains(&stack_position())
    }

    /// Runs the host's code. If that panics, scripts are terminated, and [`Vm::take_host_panic`] has the panic. So nothing
    /// unwinds through the engine or through machine code.
    #[inline]
    pub fn call_host<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> Completion<T> {
        let frame = self.frame;
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|payload| {
            // The host's code returns to the frame that it started on, so this panic is the engine's own.
            self.is_spent |= std::mem::replace(&mut self.frame, frame) != frame;
            self.host_panic.get_or_insert(payload);
            self.terminate(Termination::HostPanic)
        })
    }

    pub fn take_host_panic(&mut self) -> Option<Box<dyn Any + Send>> {
        self.host_panic.take()
    }

    /// The realm of the running function. There is one inside [`Vm::in_realm`].
    #[inline(always)]
    pub fn realm(&self) -> Realm {
        self.frame.callee().code(self).realm(self)
    }

    /// From 0 up to 1, by xorshift128+.
    pub fn random(&mut self) -> f64 {
        if self.random_state == [0; 2] {
            self.random_state = [random_seed(), random_seed()];
        }
        let [older, newer] = self.random_state;
        let mixed = older ^ older << 23;
        self.random_state = [newer, mixed ^ mixed >> 18 ^ newer ^ newer >> 5];
        (older.wrapping_add(newer) >> 11) as f64 / (1u64 << 53) as f64
    }
}
