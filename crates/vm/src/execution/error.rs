//! Throwing, and the errors that the engine makes.

use crate::Vm;
use crate::code::{Code, Script};
use crate::memory::Kind;
use crate::object::{Attributes, Object, Property};
use crate::realm::Intrinsic;
use crate::value::{JsString, Value, name, symbol};

/// Says that an exception is pending in the `Vm`.
#[derive(Debug)]
pub struct Throw(());

pub type Completion<T = Value> = Result<T, Throw>;

/// Why scripts were stopped in a way that they cannot catch.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Termination {
    Interrupted,
    HeapLimit,
    StackLimit,
    /// See [`Vm::call_host`].
    HostPanic,
}

/// Where the last exception came from.
#[derive(Clone, Copy)]
pub(crate) enum ThrowSite {
    Bytecode(Code, u32),
    /// A syntax error's place.
    Source(Script, u32),
}

impl ThrowSite {
    pub(crate) fn cell(self) -> u32 {
        match self {
            ThrowSite::Bytecode(code, _) => code.0,
            ThrowSite::Source(script, _) => script.0,
        }
    }
}

impl Value {
    #[inline(always)]
    pub(crate) fn into_completion(self) -> Completion {
        if self == Value::EXCEPTION { Err(Throw(())) } else { Ok(self) }
    }
}

impl Vm {
    #[cold]
    pub fn throw(&mut self, exception: impl Into<Value>) -> Throw {
        self.thrown_at = self.running_script_position().map(|(code, position)| ThrowSite::Bytecode(code, position));
        self.note_throw();
        self.rethrow(exception.into())
    }

    /// Throws, keeping the place of the last throw.
    pub fn rethrow(&mut self, exception: Value) -> Throw {
        self.exception = exception;
        Throw(())
    }

    /// The pending exception, whether or not scripts may catch it.
    pub fn take_exception(&mut self) -> Value {
        std::mem::replace(&mut self.exception, Value::UNDEFINED)
    }

    /// The pending exception. Termination goes on unwinding.
    pub fn catch(&mut self, throw: Throw) -> Completion {
        if self.termination.is_some() { Err(throw) } else { Ok(self.take_exception()) }
    }

    /// Turns a throw that scripts could catch into a value.
    #[inline]
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Vm) -> Completion<T>) -> Completion<Result<T, Value>> {
        work(self).map_or_else(|throw| self.catch(throw).map(Err), |value| Ok(Ok(value)))
    }

    /// An error with the current realm's `prototype`.
    pub fn new_error(&mut self, prototype: Intrinsic, message: &str) -> Completion<Object> {
        let error = Object::of_kind(self, Kind::Error, prototype)?;
        error.capture_stack(self, None)?;
        let message = JsString::new(self, message);
        error.add_property(self, name::message, Property::new(message, Attributes::HIDDEN))?;
        Ok(error)
    }

    #[cold]
    pub fn throw_error(&mut self, prototype: Intrinsic, message: &str) -> Throw {
        self.new_error(prototype, message).map_or_else(|throw| throw, |error| self.throw(error))
    }

    #[cold]
    pub fn type_error(&mut self, message: &str) -> Throw {
        self.throw_error(Intrinsic::TypeErrorPrototype, message)
    }

    #[cold]
    pub fn range_error(&mut self, message: &str) -> Throw {
        self.throw_error(Intrinsic::RangeErrorPrototype, message)
    }

    #[cold]
    pub fn reference_error(&mut self, message: &str) -> Throw {
        self.throw_error(Intrinsic::ReferenceErrorPrototype, message)
    }

    #[cold]
    pub fn syntax_error(&mut self, message: &str) -> Throw {
        self.throw_error(Intrinsic::SyntaxErrorPrototype, message)
    }

    /// The error for using a binding too early.
    #[cold]
    pub fn uninitialized(&mut self, binding: JsString) -> Throw {
        if binding == name::this.atom() {
            return self.reference_error(
                "Must call super constructor in derived class before accessing 'this' or returning from derived \
                 constructor",
            );
        }
        self.reference_error(&format!("Cannot access '{}' before initialization", binding.to_rust(self)))
    }
}

impl Object {
    /// Gives a new error its `stack`, of the frames below the innermost call of `above`.
    pub fn capture_stack(self, vm: &mut Vm, above: Option<Object>) -> Completion<()> {
        let Some(accessor) = vm.realm().stack_accessor(vm) else { return Ok(()) };
        let frames = vm.capture_stack(above)?;
        self.add_property(vm, name::stack, Property::of_accessor(accessor, Attributes::CONFIGURABLE))?;
        self.set_private(vm, symbol::stack_trace, frames.map_or(Value::UNDEFINED, Value::cell))
    }
}
