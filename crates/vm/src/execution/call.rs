//! Calling functions from Rust.

use crate::Vm;
use crate::execution::{ArgumentCount, Completion, Frame};
use crate::memory::{Kind, List};
use crate::object::{Function, Object};
use crate::realm::{Intrinsic, Realm};
use crate::tiers::entry;
use crate::value::Value;
use glowplug_bytecode::Reg;

impl Vm {
    /// How many slots of the innermost frame are in use.
    #[inline(always)]
    pub(crate) fn frame_size(&self) -> usize {
        match self.pc {
            0 => 2 + self.argument_count as usize,
            _ => self.frame.callee().code(self).register_count(self).into(),
        }
    }

    /// Gives `work` a new frame with room for `slots`, and makes the present one current again afterwards.
    #[inline(always)]
    pub(crate) fn with_frame(
        &mut self,
        slots: u32,
        constructing: bool,
        work: impl FnOnce(&mut Vm, Frame) -> Value,
    ) -> Completion {
        self.check_stack()?;
        let (caller, pc, argument_count) = (self.frame, self.pc, self.argument_count);
        let distance = self.frame_size() + 2;
        let frame = caller.above(distance);
        if !self.stack.has_room_at(frame.above(slots as usize)) {
            return Err(self.overflow());
        }
        frame.below(2).set_slot(0, Value::tagged(0, pc));
        frame.set_link(2 * distance as u32 + u32::from(constructing), 0);
        let result = work(self, frame);
        (self.frame, self.pc, self.argument_count) = (caller, pc, argument_count);
        result.into_completion()
    }

    /// Runs a frame whose callee is callable, and a constructor if it must be.
    #[inline(always)]
    pub(crate) fn invoke(&mut self, frame: Frame, count: ArgumentCount) -> Value {
        let code = frame.callee().code(self);
        match code.entry(self) {
            entry::INTERPRET => crate::execution::interpreter::interpret(self, frame, count),
            entry::NATIVE..entry::FIRST_COMPILED => crate::execution::native::call_native(self, frame, count, code.0),
            compiled => self.call_compiled(frame, count, compiled),
        }
    }

    /// Runs `work` with `realm` as the current realm.
    pub fn in_realm<T>(&mut self, realm: Realm, work: impl FnOnce(&mut Vm) -> T) -> T {
        let (caller, pc, argument_count) = (self.frame, self.pc, self.argument_count);
        let distance = self.frame_size() + 2;
        // Nothing nests these without a checked call in between.
        let frame = caller.above(distance);
        frame.below(2).set_slot(0, Value::tagged(0, pc));
        frame.set_link(2 * distance as u32, 0);
        frame.set(Reg::CALLEE, realm.intrinsic(self, Intrinsic::FunctionPrototype));
        frame.set(Reg::THIS, Value::UNDEFINED);
        (self.frame, self.pc, self.argument_count) = (frame, 0, 0);
        let result = work(self);
        (self.frame, self.pc, self.argument_count) = (caller, pc, argument_count);
        result
    }

    /// `in_realm`, for a job: what it does is not done on behalf of the frames below.
    pub(crate) fn as_job<T>(&mut self, realm: Realm, work: impl FnOnce(&mut Vm) -> T) -> T {
        self.in_realm(realm, |vm| {
            vm.frame.set(Reg::THIS, Value::cell(realm));
            work(vm)
        })
    }

    /// Innermost first, down to the start of the running job if there is one.
    pub(crate) fn frames_of_job(&self) -> impl Iterator<Item = Frame> {
        let frames = std::iter::successors(Some(self.frame), |frame| Some(frame.caller(self)?.frame));
        frames.take_while(|frame| {
            let realm = frame.callee().code(self).realm(self);
            frame.get(Reg::THIS) != Value::cell(realm)
                || frame.callee().object() != realm.intrinsic(self, Intrinsic::FunctionPrototype)
        })
    }

    pub fn check_argument_count(&mut self, count: u64) -> Completion<u32> {
        if count > ArgumentCount::MAX.into() { Err(self.overflow()) } else { Ok(count as u32) }
    }
}

impl Object {
    #[inline(always)]
    fn call_with(
        self,
        vm: &mut Vm,
        this: Value,
        count: ArgumentCount,
        argument: impl Fn(&Vm, u32) -> Value,
    ) -> Completion {
        if count.is_constructing() && !self.is_constructor(vm) {
            return Err(vm.type_error(&format!("{} is not a constructor", Value::from(self).display(vm))));
        }
        Value::from(self).require_callable(vm)?;
        vm.with_frame(count.get(), count.is_constructing(), |vm, frame| {
            frame.set(Reg::CALLEE, self);
            frame.set(Reg::THIS, this);
            (0..count.get()).for_each(|index| frame.set_slot(2 + index as usize, argument(vm, index)));
            let result = vm.invoke(frame, count);
            let takes_this = count.is_constructing() && !result.is_object() && result != Value::EXCEPTION;
            if takes_this { frame.get(Reg::THIS) } else { result }
        })
    }

    /// Throws if the object is not callable.
    pub fn call(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> Completion {
        let count = ArgumentCount::new(arguments.len() as u32, false);
        self.call_with(vm, this, count, |_, index| arguments[index as usize])
    }

    /// Throws if the object is not a constructor. `new_target` must be one.
    pub fn construct(self, vm: &mut Vm, arguments: &[Value], new_target: Object) -> Completion<Object> {
        let count = ArgumentCount::new(arguments.len() as u32, true);
        Ok(self.call_with(vm, new_target.into(), count, |_, index| arguments[index as usize])?.assume())
    }

    /// Constructs if `constructing`, when `this` stands for `new.target`.
    pub fn call_with_list(self, vm: &mut Vm, this: Value, arguments: &List, constructing: bool) -> Completion {
        let count = ArgumentCount::new(vm.check_argument_count(arguments.len().into())?, constructing);
        self.call_with(vm, this, count, |vm, index| arguments.get(vm, index))
    }

    /// `call_with_list`, with the elements of an array-like object.
    pub fn apply(self, vm: &mut Vm, this: Value, arguments: Object, constructing: bool) -> Completion {
        if arguments.shape(vm) == vm.realm().mapped_arguments_shape(vm)
            && let Some(length @ 0..) = arguments.slot(vm, 0).as_int()
            && (0..length as u32).all(|index| arguments.mapped_element(vm, index).is_some())
        {
            let count = ArgumentCount::new(vm.check_argument_count(length as u64)?, constructing);
            return self.call_with(vm, this, count, |vm, index| {
                arguments.mapped_element(vm, index).unwrap_or(Value::UNDEFINED)
            });
        }
        let is_list = arguments.is(vm, Kind::Array) || arguments.is_pristine_arguments(vm);
        if !is_list || !arguments.holes_are_absent(vm) {
            let list = arguments.to_list(vm)?;
            return self.call_with_list(vm, this, &list, constructing);
        }
        let length = arguments.length(vm)?;
        let count = ArgumentCount::new(vm.check_argument_count(length)?, constructing);
        self.call_with(vm, this, count, |vm, index| arguments.dense(vm, index).unwrap_or(Value::UNDEFINED))
    }

    /// Whether this is an unmapped `arguments` object whose `length` is still an integer in its first slot.
    #[inline]
    fn is_pristine_arguments(self, vm: &Vm) -> bool {
        let (shape, realm) = (self.shape(vm), vm.realm());
        (shape == realm.strict_arguments_shape(vm) || shape == realm.sloppy_arguments_shape(vm))
            && self.slot(vm, 0).is_int()
    }
}

impl Value {
    #[inline]
    pub fn call(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> Completion {
        self.require_callable(vm)?.call(vm, this, arguments)
    }
}

impl Function {
    #[inline]
    pub fn call(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> Completion {
        self.object().call(vm, this, arguments)
    }
}
