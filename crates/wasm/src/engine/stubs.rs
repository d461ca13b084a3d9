//! The code between WebAssembly and everything else. That for the usual calls to and from JavaScript is in `direct.rs`.

use super::{Words, gate, word};
use crate::layout::{Request, Service, Trap, context, offset, record, transfer};
use crate::module::Signature;
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{
    ARG, CodeRange, CodeSpace, Cond, FLOAT_ARG, FP, Label, Masm, Mem, RESULT, Reg, S0, S1, SP, T0, T1, T2, T5, T6,
    TAIL_ARG, TAIL_RESULT,
};
use glowplug_vm::for_builtins::Value;
use glowplug_vm::for_foreign::vm_field;

/// The words that an entry stub keeps below the registers that it has saved.
pub(super) mod activation {
    pub const VM: usize = 0;
    /// The script's frame that has made the call, and its count of arguments.
    pub const FRAME: usize = 1;
    pub const COUNT: usize = 2;
    /// What the engine's words held before.
    pub const PREVIOUS: usize = 3;
    pub const PREVIOUS_EXIT: usize = 4;
    /// The id of the signature whose import stub was last entered, or zero.
    pub const IMPORT: usize = 5;
    pub const SIZE: usize = 6;
    /// From its address up to the stub's frame pointer.
    pub const DEPTH: usize = SIZE * size_of::<u64>() + glowplug_asm::Masm::KEPT_SIZE as usize;
}

pub(super) const fn at(base: Reg, word: usize) -> Mem {
    Mem::at(base, offset(word))
}

/// The addresses of the stubs that every module uses.
#[derive(Clone, Copy)]
pub(crate) struct Stubs {
    pub(super) gate: usize,
    poll: usize,
    /// It takes a function's index in `T0`, compiles that and jumps to it.
    compile: usize,
    /// See `gate::Entry`.
    pub(super) entry: usize,
    /// With the stack as an entry stub has left it: has that stub return an exception.
    pub(super) abandon: usize,
    /// It takes what stands for a return address in `T0`.
    pub(super) fault: usize,
}

impl Stubs {
    pub(super) fn new(
        masm: &mut Masm,
        space: &mut CodeSpace,
        words: &Words,
        transfer: &Words,
    ) -> Option<(Stubs, CodeRange)> {
        // They are the first code in the space, and the gate is the first of them.
        let start = space.base().expose_provenance();
        let mut writer = Writer { masm, words, transfer, gate: start };
        let mut write = |stub: fn(&mut Writer)| {
            writer.masm.align(16);
            let address = start + writer.masm.position() as usize;
            stub(&mut writer);
            address
        };
        let stubs = Stubs {
            gate: write(|writer| writer.gate()),
            poll: write(|writer| writer.poll()),
            compile: write(|writer| writer.compile()),
            entry: write(|writer| writer.entry()),
            abandon: write(|writer| writer.abandon()),
            fault: write(|writer| writer.fault()),
        };
        Some((stubs, space.install(masm)?))
    }

    /// The words of a context that are the same in all of them.
    pub(crate) fn for_context(self) -> [(usize, usize); 5] {
        [
            (context::GATE, self.gate),
            (context::POLL, self.poll),
            (context::COMPILE, self.compile),
            (context::COPY, libc::memmove as *const () as usize),
            (context::FILL, libc::memset as *const () as usize),
        ]
    }
}

pub(super) struct Writer<'a> {
    pub(super) masm: &'a mut Masm,
    pub(super) words: &'a Words,
    pub(super) transfer: &'a Words,
    pub(super) gate: usize,
}

impl Writer<'_> {
    pub(super) fn load_address(&mut self, register: Reg, address: usize) {
        self.masm.mov_imm64(register, address as u64);
    }

    /// Leaves the gate's address in `T0`.
    fn prepare(&mut self, request: impl Into<Request>) {
        self.masm.mov_imm64(TAIL_ARG[1], request.into().to_word());
        self.load_address(T0, self.gate);
    }

    pub(super) fn call_gate(&mut self, request: impl Into<Request>) {
        self.prepare(request);
        self.masm.call_reg(T0);
    }

    /// The service returns to this stub's caller.
    pub(super) fn jump_to_gate(&mut self, request: impl Into<Request>) {
        self.prepare(request);
        self.masm.jump_reg(T0);
    }

    /// For a stub with a frame, by which WebAssembly is left. The register gets the activation.
    pub(super) fn note_exit(&mut self, activation: Reg) {
        self.load_address(activation, self.words.address(0));
        self.masm.store(W64, at(activation, word::EXIT), FP);
        self.masm.mov(W64, activation, at(activation, word::ACTIVATION));
    }

    /// Makes the frame that has called WebAssembly the current one, for Rust's sake. `vm` gets the runtime.
    fn return_to_script_frame(&mut self, activation: Reg, vm: Reg) {
        let field = |position: usize| Mem::at(vm, position as i32);
        self.masm.mov(W64, vm, at(activation, activation::VM));
        self.masm.store(W64, field(vm_field::FRAME), at(activation, activation::FRAME));
        self.masm.store(W32, field(vm_field::ARGUMENT_COUNT), at(activation, activation::COUNT));
        self.masm.store(W32, field(vm_field::PC), 0);
    }

    /// See `gate::serve`. The result is in both kinds of register.
    fn gate(&mut self) {
        let thrown = self.masm.label();
        self.masm.enter_frame();
        self.masm.sub(W64, SP, offset(TAIL_ARG.len()));
        TAIL_ARG.into_iter().enumerate().for_each(|(word, register)| self.masm.store(W64, at(SP, word), register));
        self.note_exit(T5);
        self.return_to_script_frame(T5, ARG[0]);
        self.masm.mov(W64, ARG[1], SP);
        self.load_address(T5, gate::serve as *const () as usize);
        self.masm.call_reg(T5);
        self.masm.branch(W32, Cond::Eq, RESULT, 0, thrown);
        self.masm.mov(W64, TAIL_RESULT, at(SP, 0));
        self.masm.bits_to_f64(FLOAT_ARG[0], TAIL_RESULT);
        self.masm.leave_frame();
        self.masm.ret();
        self.masm.bind(thrown);
        [T0, T1, T2].into_iter().enumerate().for_each(|(word, register)| self.masm.mov(W64, register, at(SP, word)));
        self.masm.mov(W64, FP, T1);
        self.masm.mov(W64, SP, T2);
        self.masm.jump_reg(T0);
    }

    fn poll(&mut self) {
        self.masm.enter_frame();
        self.masm.push_changed();
        self.call_gate(Service::Poll);
        self.masm.pop_changed();
        self.masm.leave_frame();
        self.masm.ret();
    }

    fn compile(&mut self) {
        let code = Mem::at(FP, -offset(1));
        self.masm.enter_frame();
        self.masm.sub(W64, SP, offset(2));
        self.masm.push_changed();
        self.masm.mov(W32, TAIL_ARG[2], T0);
        self.call_gate(Service::Compile);
        self.masm.store(W64, code, TAIL_RESULT);
        self.masm.pop_changed();
        self.masm.mov(W64, T0, code);
        self.masm.leave_frame();
        self.masm.jump_reg(T0);
    }

    /// It takes the arguments of `call_native`, and keeps `ARG`.
    pub(super) fn open_activation(&mut self) {
        self.masm.enter_frame();
        self.masm.push_kept();
        self.masm.sub(W64, SP, offset(activation::SIZE));
        for (word, register) in [activation::VM, activation::FRAME, activation::COUNT].into_iter().zip(ARG) {
            self.masm.store(W64, at(SP, word), register);
        }
        self.masm.store(W64, at(SP, activation::IMPORT), 0);
        self.load_address(S0, self.words.address(0));
        self.masm.store(W64, at(SP, activation::PREVIOUS), at(S0, word::ACTIVATION));
        self.masm.store(W64, at(SP, activation::PREVIOUS_EXIT), at(S0, word::EXIT));
        self.masm.mov(W64, T5, SP);
        self.masm.store(W64, at(S0, word::ACTIVATION), T5);
    }

    /// With the arguments in their places.
    pub(super) fn call_record(&mut self, record: Reg) {
        self.masm.mov(W64, TAIL_ARG[0], at(record, record::CONTEXT));
        self.masm.mov(W64, T0, at(record, record::SLOT));
        self.masm.call_mem(at(T0, 0));
    }

    /// Returns what is in `RESULT`. `S0` is as `open_activation` left it.
    pub(super) fn close_activation(&mut self) {
        self.masm.store(W64, at(S0, word::ACTIVATION), at(SP, activation::PREVIOUS));
        self.masm.store(W64, at(S0, word::EXIT), at(SP, activation::PREVIOUS_EXIT));
        self.masm.add(W64, SP, offset(activation::SIZE));
        self.masm.pop_kept();
        self.masm.leave_frame();
        self.masm.ret();
    }

    fn return_to_rust(&mut self, result: Value) {
        self.return_to_script_frame(SP, T6);
        self.masm.mov_imm64(RESULT, result.bits());
        self.close_activation();
    }

    /// Puts the results that are in registers into the transfer area.
    pub(super) fn store_results(&mut self, integer: Reg, scratch: Reg) {
        self.load_address(scratch, self.transfer.address(0));
        self.masm.store(W64, at(scratch, 0), integer);
        self.masm.store_f64(at(scratch, transfer::FLOATS), FLOAT_ARG[0]);
    }

    fn entry(&mut self) {
        self.open_activation();
        self.masm.mov(W64, S1, ARG[3]);
        self.load_address(T0, self.transfer.address(0));
        (1..TAIL_ARG.len()).for_each(|word| self.masm.mov(W64, TAIL_ARG[word], at(T0, word)));
        (transfer::FLOATS..).zip(FLOAT_ARG).for_each(|(word, register)| self.masm.load_f64(register, at(T0, word)));
        self.call_record(S1);
        self.store_results(TAIL_RESULT, S1);
        self.return_to_rust(Value::UNDEFINED);
    }

    fn abandon(&mut self) {
        self.load_address(S0, self.words.address(0));
        self.return_to_rust(Value::EXCEPTION);
    }

    fn fault(&mut self) {
        self.masm.push_pair(T0, FP);
        self.masm.mov(W64, FP, SP);
        self.call_gate(Trap::MemoryOutOfBounds);
    }

    /// What a record has for a function of JavaScript. `id` is the signature's.
    pub(super) fn import(&mut self, signature: &Signature, id: u32) {
        if super::direct::suits(signature) {
            self.direct_import(signature, id);
        }
        self.masm.enter_frame();
        self.note_exit(T0);
        self.masm.store(W64, at(T0, activation::IMPORT), id as i32);
        self.load_address(T0, self.transfer.address(0));
        (1..TAIL_ARG.len()).for_each(|word| self.masm.store(W64, at(T0, word), TAIL_ARG[word]));
        (transfer::FLOATS..).zip(FLOAT_ARG).for_each(|(word, register)| self.masm.store_f64(at(T0, word), register));
        self.call_gate(Request(Service::CallImport, 0, id));
        self.return_transferred();
    }

    /// For a stub with a frame: returns the results that are in the transfer area.
    pub(super) fn return_transferred(&mut self) {
        self.load_address(T5, self.transfer.address(0));
        self.masm.mov(W64, TAIL_RESULT, at(T5, 0));
        self.masm.load_f64(FLOAT_ARG[0], at(T5, transfer::FLOATS));
        self.masm.leave_frame();
        self.masm.ret();
    }

    /// What a function's word of code starts with.
    pub(super) fn first_call(&mut self, function: u32) {
        self.masm.mov(W32, T0, function as i32);
        self.masm.jump_mem(at(TAIL_ARG[0], context::COMPILE));
    }

    /// For a frame that the stack's margin might not hold.
    pub(super) fn check_before(&mut self, code: usize, frame_size: u32) {
        let too_deep: Label = self.masm.label();
        self.load_address(T0, self.words.address(word::ACTIVATION));
        self.masm.mov(W64, T0, at(T0, 0));
        self.masm.mov(W64, T0, at(T0, activation::VM));
        self.masm.mov(W64, T0, Mem::at(T0, vm_field::NATIVE_STACK_LIMIT as i32));
        self.masm.add(W64, T0, frame_size as i32);
        self.masm.branch(W64, Cond::Below, SP, T0, too_deep);
        self.load_address(T0, code);
        self.masm.jump_reg(T0);
        self.masm.bind(too_deep);
        self.jump_to_gate(Trap::StackOverflow);
    }
}
