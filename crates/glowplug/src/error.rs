//! What goes wrong in scripts, and where.

use crate::{Context, Value};
use glowplug_vm::{Completion, Intrinsic, Script, Termination, Throw, Vm, name};
use std::fmt;

pub type Result<'s, T = Value<'s>> = std::result::Result<T, Exception<'s>>;

/// A thrown value, or the unwinding of scripts that were terminated. A host function may return one to throw it.
#[derive(Clone, Copy, Debug)]
pub struct Exception<'s> {
    value: Value<'s>,
    pub(crate) place: Option<(Script, u32)>,
}

impl<'s> Exception<'s> {
    /// `undefined` for a termination.
    pub fn value(self) -> Value<'s> {
        self.value
    }
}

impl<'s> From<Value<'s>> for Exception<'s> {
    fn from(value: Value<'s>) -> Exception<'s> {
        Exception { value, place: None }
    }
}

/// A place in a script's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub script: String,
    /// From one.
    pub line: u32,
    /// From one, in UTF-16 units.
    pub column: u32,
    /// The text of the line, as what comes before the column and what comes from it on.
    pub text: [String; 2],
}

/// An [`Exception`] as plain data.
#[derive(Clone, Debug)]
pub struct Error {
    /// An error's `stack`, or any other value as a string.
    pub message: String,
    pub location: Option<Location>,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Location { script, line, column, .. }) = &self.location {
            write!(out, "{script}:{line}:{column}: ")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

fn locate(vm: &mut Vm, script: Script, position: u32) -> Completion<Location> {
    let place = script.line_and_column(vm, position)?;
    let line = script.line_at(vm, position);
    let split = line.len().min(place.column as usize - 1);
    let text = [line.slice(0, split).to_rust(), line.slice(split, line.len()).to_rust()];
    Ok(Location { script: script.name(vm).to_rust(vm), line: place.line, column: place.column, text })
}

impl<'s> Context<'s> {
    /// Takes over the pending exception.
    pub(crate) fn caught(&mut self, _: Throw) -> Exception<'s> {
        let (value, place) = (self.vm.take_exception(), self.vm.thrown_at());
        if let Some((script, _)) = place {
            self.root(glowplug_vm::Value::cell(script));
        }
        Exception { value: self.root(value), place }
    }

    /// A new `TypeError`, for a host function to return.
    pub fn type_error(&mut self, message: &str) -> Exception<'s> {
        let error = self.value(|vm| vm.new_error(Intrinsic::TypeErrorPrototype, message));
        error.map_or_else(|failure| failure, Exception::from)
    }

    /// Why scripts are being terminated, if they are. None can run until [`Runtime::with`](crate::Runtime::with) returns.
    pub fn termination(&self) -> Option<&'static str> {
        self.vm.termination().map(|reason| match reason {
            Termination::Interrupted => "interrupted",
            Termination::HeapLimit => "out of memory: the heap reached its limit",
        })
    }

    /// Where the exception was thrown, or where the syntax error is.
    pub fn location(&mut self, exception: Exception<'s>) -> Option<Location> {
        let (script, position) = exception.place?;
        self.run(|vm| locate(vm, script, position)).ok()
    }

    /// Where the last exception was thrown, even if a script has caught it.
    pub fn last_throw_location(&mut self) -> Option<Location> {
        self.location(Exception { value: Value::UNDEFINED, place: self.vm.thrown_at() })
    }

    pub fn to_error(&mut self, exception: Exception<'s>) -> Error {
        if let Some(reason) = self.termination() {
            return Error { message: reason.into(), location: None };
        }
        let thrown = exception.value.raw;
        let message = self.run(|vm| {
            let stack = thrown.as_object().map(|error| error.get(vm, name::stack)).transpose()?;
            Ok(stack.filter(|stack| stack.is_string()).unwrap_or(thrown).to_string(vm)?.to_rust(vm))
        });
        Error { message: message.unwrap_or_else(|_| thrown.display(self.vm)), location: self.location(exception) }
    }
}
