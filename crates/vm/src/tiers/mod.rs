//! What the VM knows of machine code: when a function gets it, what it relies on, and how it is left and discarded. The
//! compilers themselves are in another crate, behind [`Compiler`].

mod assumptions;
mod baseline;
pub(crate) mod for_image;
mod machine;
mod optimized;
mod scopes;
mod stage;

pub use assumptions::Assumption;
pub(crate) use assumptions::GLOBAL_STATE;
pub use machine::{
    CompileRequest, CompiledCode, Compiler, Gateway, MachineCode, OptimizeRequest, OptimizedCode, Plan, entry,
};

use crate::Vm;
use crate::execution::interpreter::Services;

pub(crate) struct Tiers {
    pub(crate) services: Services,
    pub(crate) gateway: Gateway,
    compiler: Option<Box<dyn Compiler>>,
    /// How many more budgets must run out before the compiler starts.
    patience: u8,
    /// All that has been made in this run, and not released.
    machine_code: Vec<MachineCode>,
    /// The optimized code that is being made, with its job's number.
    pending: Vec<(u32, MachineCode)>,
    /// Under `deopt_stress`, optimized code counts this down, and exits when it is negative.
    pub(crate) stress: i32,
    stress_rounds: u32,
}

impl Tiers {
    pub(crate) fn new() -> Tiers {
        Tiers {
            services: Services::new(),
            gateway: Gateway::CLOSED,
            compiler: None,
            patience: tuning::tiers::BUDGETS_BEFORE_STARTING,
            machine_code: Vec::new(),
            pending: Vec::new(),
            stress: 0,
            stress_rounds: 0,
        }
    }

    /// The intervals vary, so that a loop does not always exit at the same check.
    pub(crate) fn wind_up_stress(&mut self) {
        self.stress_rounds = self.stress_rounds.wrapping_add(1);
        self.stress = (self.stress_rounds.wrapping_mul(0x9e37_79b1) >> 26) as i32;
    }
}

impl Vm {
    /// Only the first compiler is taken, since its code may already be running.
    pub fn set_compiler(&mut self, compiler: Box<dyn Compiler>) {
        self.tiers.compiler.get_or_insert(compiler);
    }

    fn announce(&mut self, machine: MachineCode) {
        if let Some(mut compiler) = self.tiers.compiler.take_if(|_| self.options.perf_map) {
            compiler.announce(self, machine);
            self.tiers.compiler = Some(compiler);
        }
    }

    fn release_code(&mut self, offset: u32, size: u32) {
        if let Some(compiler) = &mut self.tiers.compiler {
            compiler.release(offset, size);
        }
    }

    pub(crate) fn release_dead_machine_code(&mut self) {
        let dead: Vec<_> = self.tiers.machine_code.extract_if(.., |code| !self.heap.is_marked(code.0)).collect();
        self.tiers.pending.retain(|(_, code)| self.heap.is_marked(code.0));
        for code in dead {
            let (offset, size) = (code.code_offset(self), code.code_size(self));
            self.heap.remove_owned(size as usize);
            self.release_code(offset, size);
        }
    }
}
