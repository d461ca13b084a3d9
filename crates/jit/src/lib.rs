//! The compilers. They know no particular CPU: all goes through the macro-assembler.

mod baseline;
mod convention;
mod emit;
mod optimizer;
mod prologue;
mod stubs;

use glowplug_asm::{CodeOffset, CodeRange, CodeSpace, Masm, PerfMap, SavedCode};
use glowplug_vm::for_compilers::{
    ArgumentCount, Bytecode, Code, CompileRequest, CompiledCode, Compiler, Frame, Gateway, MachineCode,
    OptimizeRequest, OptimizedCode, Plan, Value, Vm,
};
use stubs::{Name, Stub, Stubs};

/// Costs nothing until the first function is warm.
pub struct Jit {
    perf_map: Option<PerfMap>,
    masm: Masm,
    state: State,
    worker: optimizer::Worker,
}

enum State {
    Unused,
    Ready(Box<Installed>),
    /// The CPU has no encoder or the system gives no executable memory, so the interpreter does everything.
    Unavailable,
}

struct Installed {
    space: CodeSpace,
    stubs: Stubs,
}

impl Jit {
    /// On a CPU for which there is no encoder it compiles nothing. With `perf_map`, code is named in `/tmp/perf-PID.map`.
    pub fn new(perf_map: bool) -> std::io::Result<Jit> {
        let perf_map = perf_map.then(PerfMap::open).transpose()?;
        Ok(Jit { perf_map, masm: Masm::new(), state: State::Unused, worker: Default::default() })
    }

    fn install_stubs(&mut self) -> Option<Installed> {
        let mut space = Masm::is_supported().then(CodeSpace::new)?.ok()?;
        let (stubs, names) = Stubs::generate(&mut self.masm);
        space.install(&mut self.masm)?;
        self.name_stubs(&space, &names);
        Some(Installed { space, stubs })
    }

    /// They have just been generated.
    fn name_stubs(&mut self, space: &CodeSpace, names: &[(u32, Name)]) {
        let Some(map) = &mut self.perf_map else { return };
        let ends = names.iter().skip(1).map(|&(start, _)| start).chain([self.masm.position()]);
        for ((start, name), end) in names.iter().zip(ends) {
            // A profile with a name missing is no reason to stop the program.
            let _ = map.record(space, CodeRange { offset: CodeOffset(*start), len: end - start }, &format!("{name:?}"));
        }
    }
}

impl Installed {
    fn gateway(&self) -> Gateway {
        type Call = unsafe extern "C" fn(&mut Vm, Frame, ArgumentCount, u32) -> Value;
        type Resume = unsafe extern "C" fn(&mut Vm, Frame, u32) -> Value;
        let address = |stub| self.space.address(self.stubs.offset(stub));
        // SAFETY: these two stubs are C functions with those signatures, and the space never moves.
        unsafe {
            Gateway {
                call: std::mem::transmute::<*const u8, Call>(address(Stub::GatewayCall)),
                resume: std::mem::transmute::<*const u8, Resume>(address(Stub::GatewayResume)),
                hand_over: self.stubs.offset(Stub::HandOver).0,
            }
        }
    }
}

// SAFETY: each template does what its instruction's operation does or calls it, and the tests hold the tiers together.
unsafe impl Compiler for Jit {
    fn compile(&mut self, vm: &Vm, request: &CompileRequest) -> Option<(CompiledCode, Gateway)> {
        if let State::Unused = self.state {
            self.state = self.install_stubs().map_or(State::Unavailable, |installed| State::Ready(installed.into()));
        }
        let State::Ready(installed) = &mut self.state else { return None };
        self.masm.clear();
        let output = baseline::compile(vm, request, &installed.stubs, &mut self.masm)?;
        let (range, gateway) = (installed.space.install(&mut self.masm)?, installed.gateway());
        let entries =
            output.entries.into_iter().map(|[position, offset]| [position, range.offset.0 + offset]).collect();
        Some((
            CompiledCode { offset: range.offset.0, size: range.len, references: output.references, entries },
            gateway,
        ))
    }

    fn start_optimizing(&mut self, vm: &Vm, request: &OptimizeRequest) -> Option<Plan> {
        let State::Ready(installed) = &self.state else { return None };
        self.worker.start(vm, request, &installed.stubs)
    }

    fn live_registers(&self, vm: &Vm, code: Code, bytecode: Bytecode, position: u32) -> Vec<u16> {
        optimizer::live_registers(vm, code, bytecode, position)
    }

    fn take_optimized(&mut self, waits: bool) -> Option<OptimizedCode> {
        let (State::Ready(installed), finished) = (&mut self.state, self.worker.take(waits)?) else { return None };
        let (range, exits) =
            finished.output.and_then(|(mut masm, exits)| Some((installed.space.install(&mut masm)?, exits))).unzip();
        let (offset, size) = range.map_or((0, 0), |range| (range.offset.0, range.len));
        Some(OptimizedCode { job: finished.job, offset, size, exits: exits.unwrap_or_default(), time: finished.time })
    }

    fn release(&mut self, offset: u32, size: u32) {
        if let (State::Ready(installed), 1..) = (&mut self.state, size) {
            installed.space.free(CodeRange { offset: CodeOffset(offset), len: size });
        }
    }

    fn announce(&mut self, vm: &Vm, machine: MachineCode) {
        let (code, offset, size) = (machine.owner(vm), machine.code_offset(vm), machine.code_size(vm));
        // As in V8's names.
        let mark = if machine.exits(vm).is_some() { "*" } else { "" };
        if let (Some(map), State::Ready(installed)) = (&mut self.perf_map, &self.state) {
            let script = code.script(vm).map_or(String::new(), |script| script.name(vm).to_rust(vm));
            let name = format!("JS:{mark}{} {script}@{}", code.name(vm).to_rust(vm), code.start(vm));
            let _ = map.record(&installed.space, CodeRange { offset: CodeOffset(offset), len: size }, &name);
        }
    }

    fn for_image(&self) -> Box<dyn Compiler> {
        Box::new(Jit { perf_map: None, masm: Masm::new(), state: State::Unused, worker: Default::default() })
    }

    /// The stubs' offsets follow the code, so that restoring generates nothing.
    fn save(&self) -> Vec<u8> {
        let State::Ready(installed) = &self.state else { return Vec::new() };
        [installed.space.contents(), &installed.stubs.encode()].concat()
    }

    fn restore(&mut self, saved: SavedCode) -> Option<Gateway> {
        // `perf` looks a name up in its map only for anonymous memory.
        let may_map = self.perf_map.is_none();
        let (space, range) = Masm::is_supported().then(|| CodeSpace::starting_with(saved, may_map))?.ok()?;
        let stubs = Stubs::decode_end(space.bytes(range))?;
        if self.perf_map.is_some() {
            let (_, names) = Stubs::generate(&mut self.masm);
            self.name_stubs(&space, &names);
        }
        let installed = Box::new(Installed { space, stubs });
        let gateway = installed.gateway();
        self.state = State::Ready(installed);
        Some(gateway)
    }
}
