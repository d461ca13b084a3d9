//! Entering a function, which is the same in both compilers. Afterwards its frame is as the interpreter would have it.

use crate::convention::*;
use crate::emit::Emit;
use crate::stubs::{Stub, Stubs};
use glowplug_asm::Cond::{Above, AboveEq, Below, Eq, Ge, Lt};
use glowplug_asm::Width::{W32, W64};
use glowplug_asm::{Label, Masm, Mem, SP, T0, T1, T2, T3, T4, T5, T6};
use glowplug_bytecode::{self as bytecode, Reg};
use glowplug_heap::Region;
use glowplug_vm::for_compilers::{
    ArgumentCount, Cell, Code, Frame, FunctionKind, Intrinsic, Kind, Object, SavedRegisters, Service, Shape, Value, Vm,
    field, vm_field,
};

/// What allocating an object needs to know of its shape.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Layout {
    pub(crate) shape: u32,
    pub(crate) size: u32,
    pub(crate) kind: Kind,
}

impl Layout {
    pub(crate) fn of(vm: &Vm, shape: Shape) -> Layout {
        Layout { shape: shape.offset(), size: shape.instance_size(vm), kind: shape.object_kind(vm) }
    }

    /// `T0` = an object whose slots the caller fills. It changes `T1`.
    pub(crate) fn allocate(self, masm: &mut Masm, fail: Label) {
        masm.allocate(T0, self.size, T1, fail);
        masm.mov_imm64_listed(T1, self.kind as u32, self.shape);
        masm.store(W64, at(T0, 0u32), T1);
        masm.store(W64, at(T0, field!(Object.slots)), 0);
    }
}

/// What an `arguments` object starts with.
#[derive(Clone, Copy)]
pub(crate) struct Arguments {
    pub(crate) layout: Layout,
    /// `None` where it is the function.
    pub(crate) callee: Option<Value>,
    pub(crate) iterator: Value,
}

impl Arguments {
    pub(crate) fn of(vm: &Vm, code: Code, has_callee: bool) -> Arguments {
        let realm = code.realm(vm);
        let shape = if has_callee { realm.sloppy_arguments_shape(vm) } else { realm.strict_arguments_shape(vm) };
        Arguments {
            layout: Layout::of(vm, shape),
            callee: (!has_callee).then(|| Value::cell(realm.throwing_accessor(vm))),
            iterator: realm.intrinsic(vm, Intrinsic::ArrayValues).into(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Prologue {
    registers: bytecode::Prologue,
    parameters: i32,
    constructs: bool,
    makes_this: bool,
    arguments: Arguments,
    array: Layout,
    /// How many slots of the value stack the code uses.
    pub(crate) extent: u16,
    pub(crate) counts_calls: bool,
    /// `arguments` is not made. From this slot on are the number of arguments and `MAX_LOOSE_ARGUMENTS` values, filled up with
    /// holes. Or the number is `undefined`, and it has been made after all.
    pub(crate) loose_arguments: Option<u16>,
    /// For a coroutine: where the positions of its present bytecode start.
    pub(crate) resumes_from: Option<u32>,
}

/// The labels that the rare paths share with the common one.
#[derive(Clone, Copy)]
pub(crate) struct RarePaths {
    in_full: Label,
    adapt: Label,
    filled: Label,
    body: Label,
    resume: Label,
}

impl Prologue {
    /// For graphs that are never lowered.
    #[cfg(test)]
    pub(crate) const EMPTY: Prologue = {
        let layout = Layout { shape: 0, kind: glowplug_vm::for_compilers::Kind::Ordinary, size: 0 };
        Prologue {
            registers: bytecode::Prologue {
                arguments: None,
                arguments_has_callee: false,
                rest: None,
                new_target: None,
            },
            parameters: 0,
            constructs: false,
            makes_this: false,
            arguments: Arguments { layout, callee: None, iterator: Value::UNDEFINED },
            array: layout,
            extent: 0,
            counts_calls: false,
            loose_arguments: None,
            resumes_from: None,
        }
    };

    pub(crate) fn of(vm: &Vm, code: Code, registers: bytecode::Prologue) -> Prologue {
        Prologue {
            registers,
            parameters: code.parameter_count(vm).into(),
            constructs: code.closure_flags(vm) & Object::CONSTRUCTOR != 0,
            makes_this: code.function_kind(vm) != FunctionKind::DerivedConstructor,
            arguments: Arguments::of(vm, code, registers.arguments_has_callee),
            array: Layout::of(vm, code.realm(vm).array_shape(vm)),
            extent: code.register_count(vm),
            counts_calls: true,
            loose_arguments: None,
            resumes_from: code
                .bytecode(vm)
                .filter(|_| is_coroutine(vm, code))
                .map(|bytecode| bytecode.first_position(vm)),
        }
    }

    pub(crate) fn emit(self, masm: &mut Masm, stubs: &Stubs) -> RarePaths {
        let [in_full, adapt, filled, body, resume] = std::array::from_fn(|_| masm.label());
        if self.resumes_from.is_some() {
            masm.branch(W32, Eq, T2, ArgumentCount::RESUMING.0 as i32, resume);
        }
        masm.enter_frame();
        self.check_stacks_and_budget(masm, in_full);
        match (self.registers.arguments, self.registers.rest) {
            (Some(_), Some(_)) => masm.jump(in_full),
            (Some(_), None) => match self.loose_arguments {
                Some(first) => copy_loose_arguments(masm, first.into(), in_full),
                None => self.create_arguments(masm, stubs, in_full),
            },
            (None, Some(_)) => {
                allocate_with_arguments(masm, stubs, self.array, self.parameters, in_full);
                masm.store(W64, length_of(T0), T5);
            }
            (None, None) => {}
        }
        if self.parameters > 0 || self.constructs {
            // A construction's count is negative.
            masm.branch(W32, Lt, T2, self.parameters, adapt);
        }
        if let Some(new_target) = self.registers.new_target {
            masm.store(W64, slot(new_target), UNDEFINED);
        }
        masm.bind(filled);
        if let Some(list) = self.registers.arguments.or(self.registers.rest).filter(|_| self.loose_arguments.is_none())
        {
            masm.store(W64, slot(list), T6);
        }
        masm.bind(body);
        RarePaths { in_full, adapt, filled, body, resume }
    }

    fn check_stacks_and_budget(self, masm: &mut Masm, fail: Label) {
        masm.branch(W64, Below, SP, Mem::at(HEAP, Region::INTERRUPT_WORD), fail);
        if self.extent > Frame::MAX_UNCHECKED_SLOTS {
            masm.branch(W64, AboveEq, FRAME, in_vm(vm_field::STACK_LIMIT), fail);
        }
        if self.counts_calls {
            masm.count_down(at(T1, field!(Code.budget)), tuning::tiers::CALL_COST, true, fail);
        }
    }

    /// The entry of a coroutine that is being resumed. It jumps to `restore` with the frame as its caller wrote it, or else leaves
    /// the whole call to the runtime.
    pub(crate) fn emit_resumption(self, masm: &mut Masm, paths: RarePaths, restore: Option<Label>) {
        let (Some(first_position), in_full) = (self.resumes_from, masm.label()) else { return };
        masm.bind(paths.resume);
        if let Some(restore) = restore {
            self.check_stacks_and_budget(masm, in_full);
            if first_position > 0 {
                masm.mov(W32, T3, slot(Reg::THIS));
                masm.branch(W32, Below, at(T3, field!(SavedRegisters.position)), first_position as i32, in_full);
            }
            masm.enter_frame();
            masm.jump(restore);
        }
        masm.bind(in_full);
        masm.leave_for(Service::Resume);
    }

    pub(crate) fn emit_rare_paths(self, masm: &mut Masm, stubs: &Stubs, paths: RarePaths) {
        masm.bind(paths.in_full);
        masm.call_code(stubs.offset(Stub::Enter));
        if let Some(count) = self.loose_arguments {
            masm.store(W64, slot_at(count.into()), UNDEFINED);
        }
        masm.jump(paths.body);
        if self.parameters > 0 || self.constructs {
            masm.bind(paths.adapt);
            self.adapt(masm, stubs, paths);
        }
    }

    /// For a construction or a call with too few arguments. It keeps `T6`.
    fn adapt(self, masm: &mut Masm, stubs: &Stubs, RarePaths { in_full, filled, .. }: RarePaths) {
        let (new_target, called, pad) = (self.registers.new_target, masm.label(), masm.label());
        if self.constructs {
            masm.branch(W32, Ge, T2, 0, called);
            if self.makes_this {
                masm.call_code(stubs.offset(Stub::NewThis));
                masm.branch(W32, Eq, T0, 0, in_full);
            }
            if let Some(new_target) = new_target {
                masm.mov(W64, T1, slot(Reg::THIS));
                masm.store(W64, slot(new_target), T1);
            }
            if self.makes_this {
                masm.store(W64, slot(Reg::THIS), T0);
            }
            masm.and(W32, T2, !ArgumentCount::CONSTRUCTING as i32);
            masm.branch(W32, Ge, T2, self.parameters, filled);
            masm.jump(pad);
        }
        masm.bind(called);
        if let Some(new_target) = new_target {
            masm.store(W64, slot(new_target), UNDEFINED);
        }
        masm.bind(pad);
        masm.store(W64, indexed_slot(T2, 2), UNDEFINED);
        masm.add(W32, T2, 1);
        masm.branch(W32, Lt, T2, self.parameters, pad);
        masm.jump(filled);
    }

    fn create_arguments(self, masm: &mut Masm, stubs: &Stubs, fail: Label) {
        let Arguments { layout, callee, iterator } = self.arguments;
        allocate_with_arguments(masm, stubs, layout, 0, fail);
        masm.box_int(T5);
        match callee {
            Some(accessor) => masm.mov_imm64_listed(T1, accessor.tag(), accessor.payload()),
            None => masm.mov(W64, T1, slot(Reg::CALLEE)),
        }
        masm.mov_imm64_listed(T3, iterator.tag(), iterator.payload());
        (0..).zip([T5, T1, T3]).for_each(|(index, value)| masm.store(W64, internal(T0, index), value));
    }
}

impl RarePaths {
    /// Where the prologue ends.
    pub(crate) fn body(self) -> Label {
        self.body
    }
}

pub(crate) fn is_coroutine(vm: &Vm, code: Code) -> bool {
    matches!(code.function_kind(vm), FunctionKind::Generator | FunctionKind::Async | FunctionKind::AsyncGenerator)
}

fn copy_loose_arguments(masm: &mut Masm, first: i32, fail: Label) {
    let (most, copied) = (i32::from(tuning::optimizer::MAX_LOOSE_ARGUMENTS), masm.label());
    masm.mov(W32, T3, T2);
    masm.and(W32, T3, !ArgumentCount::CONSTRUCTING as i32);
    masm.branch(W32, Above, T3, most, fail);
    (1..=most).for_each(|index| masm.store(W64, slot_at(first + index), HOLE));
    for index in 0..most {
        masm.branch(W32, Eq, T3, index, copied);
        masm.mov(W64, T4, slot_at(2 + index));
        masm.store(W64, slot_at(first + 1 + index), T4);
    }
    masm.bind(copied);
    masm.box_int(T3);
    masm.store(W64, slot_at(first), T3);
}

/// `T0` = an object whose elements are the arguments from `first` on, `T6` = its value, and `T5` = their number.
fn allocate_with_arguments(masm: &mut Masm, stubs: &Stubs, layout: Layout, first: i32, fail: Label) {
    masm.mov(W32, T3, first);
    masm.call_code(stubs.offset(Stub::CopyArguments));
    masm.branch(W32, Lt, T5, 0, fail);
    layout.allocate(masm, fail);
    masm.store(W32, at(T0, field!(Object.elements)), T4);
    masm.mov(W32, T6, T0);
    masm.box_cell(T6, glowplug_vm::for_compilers::tag::OBJECT, T1);
}
