//! Leaving optimized code: writing out the frames that it stands for, and interpreting them.
//!
//! Optimized code keeps values in machine registers, unboxed, and has no frames for the functions that it has inlined, nor cells
//! for the allocations that it has removed. When one of its checks fails, the interpreter needs all of those. So each check has an
//! [`Exit`], which says how to make them. Say `length` is inlined into `main`, and `p.y` turns out not to be an int32:
//!
//! ```text
//! function length(p) { return p.x + p.y }           cells    0: an object of shape {x, y}, from Int32(3) and Tagged(4)
//! function main(x, y) { return length({ x, y }) }   frames   main, at the call
//!                                                            length, at the addition: r2 = Cell(0), r3 = Int32(3), r4 = Tagged(4)
//! ```
//!
//! The code saves all of its registers and calls [`take`], which makes the cells and writes the frames. The interpreter then runs
//! `length` from the addition, and `main` from after the call. The optimized code's native frame stays beneath, and returns the
//! result, unless `main` reaches a loop that has machine code first.
//!
//! A failed check is recorded with a fingerprint of the feedback that it was made on, and the same speculation is never made again
//! on the same feedback. After a few exits the code is discarded. Exits also serve for a `catch` block, and for polling.

use super::assist::Saved;
use super::dispatch::run;
use super::services::handler;
use crate::Vm;
use crate::code::Code;
use crate::execution::frame::Pc;
use crate::execution::{Completion, Frame, Scope};
use crate::memory::{Kind, List};
use crate::object::{Function, OBJECT_SIZE, Object, Shape};
use crate::value::{Value, tag};
use borsh::{BorshDeserialize, BorshSerialize};
use glowplug_bytecode::{Opcode, Reg, op};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, BorshSerialize, BorshDeserialize)]
pub enum ExitReason {
    /// A check has failed that was made for the instruction at heap offset `pc`, on feedback with this fingerprint.
    Failed { pc: u32, fingerprint: u32 },
    /// The code has been discarded, or has met something rare that no other speculation would handle.
    Unhandled,
    /// The instruction has thrown, and one of the frames has a handler.
    Thrown,
    /// The code was entered at an inner loop, and has come to the end of the loop around that.
    OuterLoop,
    /// A profiler or the host wants attention. The code goes on if that needs no script to run.
    Poll,
    /// For `--deopt-stress`.
    Forced,
}

/// Where a value is. A number is that of a word which [`Saved`] can read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, BorshSerialize, BorshDeserialize)]
pub enum Source {
    Tagged(u16),
    Int32(u16),
    Float64(u16),
    /// Of the outermost frame.
    Slot(u16),
    /// The bits of a value.
    Constant(u64),
    /// One of the exit's cells.
    Cell(u16),
}

/// How a cell is made from values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, BorshSerialize, BorshDeserialize)]
pub enum Blueprint {
    /// Of this shape, from its inline slots.
    Object(u32),
    /// Of this shape, from its elements.
    Array(u32),
    /// Of this shape, from its three properties and then its elements.
    Arguments(u32),
    /// From the offset of its parent, and then its slots.
    Scope,
    /// Of this code, from the offset of its scope.
    Closure(u32),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, BorshSerialize, BorshDeserialize)]
pub struct ExitFrame {
    /// In slots above the outermost frame.
    pub base: u16,
    /// The heap offset of the instruction to run, or of the one that is running the next frame.
    pub pc: u32,
    /// Those that are live and not already in the frame.
    pub registers: Vec<(u16, Source)>,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, BorshSerialize, BorshDeserialize)]
pub struct Exit {
    pub reason: ExitReason,
    /// The allocations that were removed. Each is made from those before it.
    pub cells: Vec<(Blueprint, Vec<Source>)>,
    /// The outermost first.
    pub frames: Vec<ExitFrame>,
}

impl Exit {
    /// An exit's number is its code's serial number, shifted by this, plus its position in that code's table.
    pub const SERIAL_SHIFT: u32 = 24;
    /// Besides a value, an exit may give this, to have the code go on, or this plus a code offset, to jump to.
    pub const GO_ON: Value = Value::tagged(tag::CONSTANT, 0);

    fn write_frames(&self, vm: &mut Vm, root: Frame, saved: Saved) -> Completion<()> {
        let mut cells = List::new();
        let read = |vm: &Vm, cells: &List, source: Source| match source {
            Source::Tagged(word) => saved.word(word),
            Source::Int32(word) => Value::int(saved.word(word).payload() as i32),
            Source::Float64(word) => Value::number(f64::from_bits(saved.word(word).bits())),
            Source::Slot(slot) => root.get(Reg(slot)),
            Source::Constant(bits) => Value::from_bits(bits),
            Source::Cell(index) => cells.get(vm, index.into()),
        };
        for (blueprint, sources) in &self.cells {
            // The saved words, the code and the list keep these alive.
            let values: Vec<Value> = sources.iter().map(|&source| read(vm, &cells, source)).collect();
            let cell = blueprint.make(vm, &values)?;
            cells.push(vm, cell)?;
        }
        for ExitFrame { base, pc, registers } in &self.frames {
            let frame = root.above((*base).into());
            registers.iter().for_each(|&(register, source)| frame.set(Reg(register), read(vm, &cells, source)));
            if frame != root {
                let distance = frame.slots_above(vm.frame) as u32;
                if Pc::at(vm, vm.pc).opcode().has_window() {
                    frame.set_link(distance, vm.pc);
                } else {
                    frame.below(2).set_slot(0, Value::tagged(0, vm.pc));
                    frame.set_link(2 * distance, 0);
                }
            }
            (vm.frame, vm.pc) = (frame, *pc);
        }
        Ok(())
    }

    /// Runs the frames to their ends, the innermost first.
    fn interpret(&self, vm: &mut Vm, root: Frame) -> Value {
        let mut inner: Option<(Frame, Value)> = (self.reason == ExitReason::Thrown).then_some((root, Value::EXCEPTION));
        for &ExitFrame { base, pc, .. } in self.frames.iter().rev() {
            let frame = root.above(base.into());
            let start = match inner {
                None => Some(Pc::at(vm, pc)),
                Some((_, Value::EXCEPTION)) => handler(vm, frame, pc).map(|handler| Pc::at(vm, handler)),
                Some((callee, result)) => Some(finish_instruction(frame, Pc::at(vm, pc), callee, result)),
            };
            inner = Some((frame, start.map_or(Value::EXCEPTION, |start| run(vm, frame, start, frame == root))));
        }
        inner.map_or(Value::UNDEFINED, |(_, result)| result)
    }
}

/// For the instruction that called a function, a getter or a setter. It gives the next.
fn finish_instruction(frame: Frame, pc: Pc, callee: Frame, result: Value) -> Pc {
    match pc.opcode() {
        Opcode::SetNamed => {}
        Opcode::GetNamed => frame.set(pc.read::<op::GetNamed>().dst, result),
        opcode if opcode.constructs() && !result.is_object() => {
            frame.set(pc.read::<op::Call>().dst, callee.get(Reg::THIS))
        }
        _ => frame.set(pc.read::<op::Call>().dst, result),
    }
    pc.plus(pc.opcode().size() as isize)
}

impl Blueprint {
    fn make(self, vm: &mut Vm, values: &[Value]) -> Completion {
        let scope = || Some(Scope(values[0].payload())).filter(|scope| scope.0 != 0);
        let (shape, slots, elements) = match self {
            Blueprint::Closure(code) => return Ok(Function::closure(vm, Code(code), scope()).into()),
            Blueprint::Scope => {
                let cell = Scope::of(vm, &values[1..]);
                cell.set_parent(vm, scope());
                return Ok(Value::cell(cell));
            }
            Blueprint::Object(shape) => (Shape(shape), values, &[][..]),
            Blueprint::Array(shape) => (Shape(shape), &[Value::from_bits(values.len() as u64)][..], values),
            Blueprint::Arguments(shape) => (Shape(shape), &values[..3], &values[3..]),
        };
        let mut store = 0;
        if !elements.is_empty() {
            store = Object::allocate_elements(vm, elements.len() as u32)?;
            (0..).zip(elements).for_each(|(index, &value)| vm.init_value(store + 8 * index, value));
        }
        let kind: Kind = shape.object_kind(vm);
        let object = Object::allocate(vm, shape, kind, 0);
        object.set_elements(vm, store);
        (0..).zip(slots).for_each(|(index, &value)| vm.init_value(object.0 + OBJECT_SIZE + 8 * index, value));
        Ok(object.into())
    }
}

/// Takes the exit with this number, from the code that is running `root`.
pub(super) fn take(vm: &mut Vm, root: Frame, saved: Saved, number: u32) -> Completion {
    let (code, serial) = (root.callee().code(vm), number >> Exit::SERIAL_SHIFT);
    let machine = code.optimized_versions(vm).find(|machine| machine.serial(vm) == serial);
    let table = machine.and_then(|machine| machine.exits(vm)).map_or(&[][..], |table| table.get(vm));
    let exit = Exit::deserialize(&mut &table[number as usize % (1 << Exit::SERIAL_SHIFT)..]);
    let exit = exit.expect("running code keeps its table of exits, which its compiler wrote");
    exit.write_frames(vm, root, saved)?;
    let innermost = vm.frame.callee().code(vm);
    match exit.reason {
        ExitReason::Failed { pc, fingerprint } if machine.is_some_and(|machine| machine.is_current(vm)) => {
            if let Some(bytecode) = innermost.bytecode_with(vm, pc) {
                bytecode.note_failure(vm, pc - bytecode.first_instruction(), fingerprint)?;
            }
            let reason = vm.options.trace_tiers.map(|_| {
                let place = innermost.source_position(vm, innermost.position_of(vm, pc).unwrap_or(0)).position;
                format!(
                    "a check for {:?} in {}@{place} keeps failing",
                    Pc::at(vm, pc).opcode(),
                    innermost.name(vm).to_rust(vm)
                )
            });
            code.count_exit(vm, &reason.unwrap_or_default());
        }
        ExitReason::OuterLoop => code.skip_warming(vm),
        ExitReason::Poll => {
            vm.sample_optimized_code();
            if !vm.wants_attention() {
                return Ok(Exit::GO_ON);
            }
            innermost.set_budget(vm, -1);
        }
        ExitReason::Forced => vm.tiers.wind_up_stress(),
        _ => {}
    }
    [code, innermost].into_iter().for_each(|code| code.hasten(vm));
    Ok(exit.interpret(vm, root))
}
