//! Finding the place of a failure that was not thrown straight to the host: a rejection, a future's error, or a limit.

use crate::{Context, Error, ErrorKind, Exception, Handle, PrivateName, Runtime, Value};
use glowplug_vm::for_builtins::{self as vm, Cell, Code, Script, StackFrame, Values, symbol};

/// A script, and a position in its source.
pub(crate) type Place = (Script, u32);

/// The key under which an error has its place, if its stack trace would not show that.
#[derive(Default)]
struct PlaceKey(Option<PrivateName>);

/// Where a script called the host. It keeps that code alive.
pub(crate) struct Caller {
    code: Handle,
    bytecode_position: u32,
}

impl<'s> Context<'s> {
    fn place_key(&mut self) -> PrivateName {
        let key = self.state::<PlaceKey>().0.take().unwrap_or_else(|| self.private_name());
        self.state::<PlaceKey>().0.insert(key).clone()
    }

    pub(crate) fn caller(&mut self) -> Option<Caller> {
        let (code, bytecode_position) = self.vm.running_script_position()?;
        Some(Caller { code: self.keep(Value::rooted(vm::Value::cell(code))), bytecode_position })
    }

    pub(crate) fn place_of_caller(&mut self, caller: &Caller) -> Option<Place> {
        let code: Code = self.open(&caller.code).ok()?.raw.assume();
        Some((code.script(self.vm)?, code.source_position(self.vm, caller.bytecode_position).position))
    }

    /// Has an error remember a place. Any other value is left as it is.
    pub(crate) fn attach_place(&mut self, error: Value<'s>, (script, position): Place) {
        if self.class_of(error) == Some(crate::Class::Error) {
            self.root(vm::Value::cell(script));
            let key = self.place_key();
            let pair = Values::of(self.vm, [vm::Value::cell(script), vm::Value::from(position)]);
            let pair = self.root(vm::Value::cell(pair));
            // This fails only if the heap is full, which the caller then hears of.
            _ = self.set_private(error, &key, pair);
        }
    }

    fn attached_place(&mut self, error: Value<'s>) -> Option<Place> {
        let key = self.state::<PlaceKey>().0.clone()?;
        let pair: Values = self.get_private(error, &key)?.raw.assume();
        Some((pair.get(self.vm, 0).assume(), pair.get(self.vm, 1).payload()))
    }

    /// The innermost frame of an error's stack that is a program's. The frames are gone once `stack` has been read.
    fn place_in_stack(&mut self, error: Value<'s>) -> Option<Place> {
        let frames = error.raw.as_object()?.get_private(self.vm, symbol::stack_trace)?.as_cell::<Values>()?;
        let frames = (0..).map_while(|index| StackFrame::from_captured(self.vm, frames, index));
        frames.filter_map(|frame| frame.source_position(self.vm)).find(|&place| self.is_programs(place))
    }

    fn is_programs(&self, (script, _): Place) -> bool {
        !script.has(self.vm, Script::INTERNAL)
    }

    /// Where it was thrown, unless that is not known or is in the host's own JavaScript. Then it is where the error was made.
    pub(crate) fn best_place(&mut self, exception: Exception<'s>) -> Option<Place> {
        let (thrown_at, value) = (exception.place.filter(|&place| self.is_programs(place)), exception.value());
        thrown_at.or_else(|| self.place_in_stack(value)).or_else(|| self.attached_place(value)).or(exception.place)
    }
}

impl Runtime {
    /// Adds where scripts were stopped to the error of a limit. Finding a line may allocate, so it waits until they have been.
    pub(crate) fn locate_limit(&mut self, mut error: Error) -> Error {
        use ErrorKind::{HeapLimit, Interrupted, StackLimit, TimedOut};
        if matches!(error.kind, Interrupted | TimedOut | HeapLimit | StackLimit) && self.vm.termination().is_none() {
            error.location = self.vm.enter(|vm| {
                let (script, position) = vm.thrown_at()?;
                crate::error::locate(vm, script, position).ok()
            });
            // A heap that is still full has no room for the table of lines.
            if self.vm.termination() == Some(vm::Termination::HeapLimit) {
                self.vm.take_termination();
            }
        }
        error
    }
}
