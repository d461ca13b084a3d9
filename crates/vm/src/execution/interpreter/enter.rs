//! Starting a frame.

use super::dispatch::run;
use crate::Vm;
use crate::code::Code;
use crate::execution::frame::Pc;
use crate::execution::{ArgumentCount, Completion, Frame, SavedRegisters};
use crate::memory::Cell;
use crate::object::Object;
use crate::tiers::entry;
use crate::value::Value;
use glowplug_bytecode::FunctionKind;
use glowplug_bytecode::Reg;

/// Takes a call from the budget, unless the call needs `prepare`.
#[inline(always)]
pub(super) fn try_enter(vm: &mut Vm, frame: Frame, code: Code, count: ArgumentCount) -> bool {
    let budget = code.budget(vm) - tuning::tiers::CALL_COST;
    if budget < 0
        || count.is_constructing()
        || code.has(vm, Code::HAS_PROLOGUE)
        || !vm.stack.has_room_at(frame)
        || vm.wants_attention()
    {
        return false;
    }
    code.set_budget(vm, budget);
    pad_arguments(vm, frame, code, count);
    true
}

#[inline(always)]
fn pad_arguments(vm: &Vm, frame: Frame, code: Code, count: ArgumentCount) {
    let mut index = count.get();
    while index < code.parameter_count(vm).into() {
        // Keeps the loop from being vectorized: it nearly always turns a few times at most.
        frame.set_slot(2 + std::hint::black_box(index) as usize, Value::UNDEFINED);
        index += 1;
    }
}

#[inline(always)]
pub(super) fn first_instruction(vm: &Vm, code: Code) -> Pc {
    Pc::at(vm, crate::code::Bytecode(code.bytecode(vm).map_or(0, Cell::offset)).first_instruction())
}

/// Checks the stacks and the budget. Afterwards the function has bytecode.
#[inline(always)]
fn admit(vm: &mut Vm, frame: Frame, code: Code, count: ArgumentCount) -> Completion<()> {
    (vm.frame, vm.pc, vm.argument_count) = (frame, 0, count.get());
    if !vm.stack.has_room_at(frame) {
        return Err(vm.overflow());
    }
    vm.check_entry()?;
    if code.budget(vm) < 0 {
        frame.callee().tier_up(vm, None)?;
    }
    if vm.debugger.is_some() { vm.debug_entry(frame) } else { Ok(()) }
}

/// Makes `this`, pads the arguments and fills the prologue's registers.
#[inline(always)]
fn fill(vm: &mut Vm, frame: Frame, code: Code, count: ArgumentCount) -> Completion<()> {
    let mut new_target = Value::UNDEFINED;
    if count.is_constructing() {
        new_target = frame.get(Reg::THIS);
        if code.function_kind(vm) != FunctionKind::DerivedConstructor {
            frame.set(Reg::THIS, new_target.assume::<Object>().new_instance(vm)?);
        }
    }
    if let Some(bytecode) = code.bytecode(vm).filter(|_| code.has(vm, Code::HAS_PROLOGUE)) {
        let (prologue, values) = (bytecode.prologue(vm), frame.slice(Reg::FIRST_PARAMETER, count.get()));
        let callee = prologue.arguments_has_callee.then(|| frame.get(Reg::CALLEE));
        let arguments = prologue.arguments.map(|_| Object::new_arguments(vm, values, callee)).transpose()?;
        let extra = values.get(code.parameter_count(vm).into()..).unwrap_or(&[]);
        let rest = prologue.rest.map(|_| Object::array_of(vm, extra)).transpose()?;
        let filled = [
            prologue.arguments.zip(arguments.map(Value::from)),
            prologue.rest.zip(rest.map(Value::from)),
            prologue.new_target.zip(Some(new_target)),
        ];
        filled.into_iter().flatten().for_each(|(register, value)| frame.set(register, value));
    }
    pad_arguments(vm, frame, code, count);
    Ok(())
}

/// Readies a frame for the interpreter. If the function has just been compiled, it gives the entry instead.
#[inline(never)]
pub(super) fn prepare(vm: &mut Vm, frame: Frame, count: ArgumentCount) -> Completion<u32> {
    let code = frame.callee().code(vm);
    code.set_budget(vm, code.budget(vm) - tuning::tiers::CALL_COST);
    admit(vm, frame, code, count)?;
    match code.entry(vm) {
        entry::INTERPRET => fill(vm, frame, code, count).map(|()| entry::INTERPRET),
        compiled => Ok(compiled),
    }
}

/// All that a compiled function must do on entry, for when its own prologue cannot.
pub(super) extern "C" fn enter_compiled(vm: &mut Vm, frame: Frame, count: ArgumentCount) -> Value {
    let code = frame.callee().code(vm);
    admit(vm, frame, code, count)
        .and_then(|()| fill(vm, frame, code, count))
        .map_or(Value::EXCEPTION, |()| Value::UNDEFINED)
}

/// Runs a call whose callee has no machine code.
pub(crate) extern "C" fn interpret(vm: &mut Vm, frame: Frame, count: ArgumentCount) -> Value {
    let code = frame.callee().code(vm);
    let has_native_room = glowplug_heap::stack_position() >= vm.stack_limit;
    if !(has_native_room && try_enter(vm, frame, code, count)) {
        if count == ArgumentCount::RESUMING {
            return resume(vm, frame);
        }
        match prepare(vm, frame, count) {
            Ok(entry::INTERPRET) => {}
            Ok(compiled) => return vm.call_compiled(frame, count, compiled),
            Err(_) => return Value::EXCEPTION,
        }
    }
    run(vm, frame, first_instruction(vm, code), false)
}

/// Goes on with a frame that baseline code has handed over.
pub(super) extern "C" fn take_over(vm: &mut Vm, frame: Frame) -> Value {
    run(vm, frame, Pc::at(vm, vm.pc), false)
}

/// Runs a call that is [`ArgumentCount::RESUMING`], in the interpreter or in baseline code.
pub(crate) extern "C" fn resume(vm: &mut Vm, frame: Frame) -> Value {
    let (code, pc) = (frame.callee().code(vm), SavedRegisters::restore(vm, frame));
    (vm.frame, vm.pc) = (frame, pc);
    if !vm.stack.has_room_at(frame) {
        vm.overflow();
        return Value::EXCEPTION;
    }
    code.set_budget(vm, code.budget(vm) - tuning::tiers::CALL_COST);
    if vm.check_stack().is_err() || (code.budget(vm) < 0 && frame.callee().tier_up(vm, None).is_err()) {
        return Value::EXCEPTION;
    }
    if vm.debugger.is_some() {
        vm.debug_resumption(frame, pc);
    }
    match code.machine_entry_at(vm, pc) {
        Some(entry) => vm.resume_compiled(frame, entry),
        None => run(vm, frame, Pc::at(vm, pc), false),
    }
}
