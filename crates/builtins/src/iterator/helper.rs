//! <https://tc39.es/ecma262/#sec-iterator-helper-objects>: the state that the lazy methods share.

use super::{adapters, zip};
use crate::support::this_of_kind;
use glowplug_vm::for_builtins::{
    Call, Completion, Intrinsic, IteratorRecord, Kind, Native, Object, Shortcut, Value, Vm,
};

pub(super) static METHODS: [Native; 2] = [
    Native::method("next", 0, next).with_shortcut(Shortcut::Step(Kind::IteratorHelper, step)),
    Native::method("return", 0, close),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Map,
    Filter,
    Take,
    Skip,
    FlatMap,
    Chunks,
    Windows,
    Concat,
    Zip,
}

type Step = fn(&mut Vm, Helper) -> Completion<Option<Value>>;

/// In the order of `Operation`.
const STEPS: [Step; 9] = [
    adapters::step_map,
    adapters::step_filter,
    adapters::step_take,
    adapters::step_skip,
    adapters::step_flat_map,
    adapters::step_chunks,
    adapters::step_windows,
    adapters::step_concat,
    zip::step,
];

const STATE: u32 = 0;
const OPERATION: u32 = 1;
/// Each operation has its own use for these two.
pub(super) const ARGUMENT: u32 = 2;
pub(super) const COUNT: u32 = 3;
/// Each of these is two slots, for an iterator record. The first is `undefined` when there is none to close.
pub(super) const SOURCE: u32 = 4;
pub(super) const INNER: u32 = 6;

const AT_START: u64 = 0;
const SUSPENDED: u64 = 1;
const RUNNING: u64 = 2;
const DONE: u64 = 3;

#[derive(Clone, Copy)]
pub(super) struct Helper(pub(super) Object);

impl Helper {
    pub(super) fn create(
        vm: &mut Vm,
        operation: Operation,
        source: Option<IteratorRecord>,
        argument: Value,
        count: f64,
    ) -> Completion {
        let helper = Helper(Object::of_kind(vm, Kind::IteratorHelper, Intrinsic::IteratorHelperPrototype)?);
        helper.0.set_word(vm, STATE, AT_START);
        helper.0.set_word(vm, OPERATION, operation as u64);
        helper.0.set_internal(vm, ARGUMENT, argument);
        helper.set_count(vm, count);
        helper.set_record(vm, SOURCE, source);
        Ok(helper.0.into())
    }

    pub(super) fn argument(self, vm: &Vm) -> Value {
        self.0.internal(vm, ARGUMENT)
    }

    pub(super) fn count(self, vm: &Vm) -> f64 {
        self.0.internal(vm, COUNT).as_number().unwrap_or(0.0)
    }

    pub(super) fn set_count(self, vm: &mut Vm, count: f64) {
        self.0.set_internal(vm, COUNT, count);
    }

    pub(super) fn record(self, vm: &Vm, slot: u32) -> Option<IteratorRecord> {
        let stored = [slot, slot + 1].map(|slot| self.0.internal(vm, slot));
        stored[0].is_object().then(|| IteratorRecord::from_stored(stored))
    }

    pub(super) fn set_record(self, vm: &mut Vm, slot: u32, record: Option<IteratorRecord>) {
        let stored = record.map_or([Value::UNDEFINED; 2], IteratorRecord::to_stored);
        (slot..).zip(stored).for_each(|(slot, value)| self.0.set_internal(vm, slot, value));
    }

    /// The next value of `SOURCE` or `INNER`, which is forgotten once it is done.
    #[inline]
    pub(super) fn pull(self, vm: &mut Vm, slot: u32) -> Completion<Option<Value>> {
        let Some(mut record) = self.record(vm, slot) else { return Ok(None) };
        let value = record.step(vm)?;
        if value.is_none() {
            self.set_record(vm, slot, None);
        }
        Ok(value)
    }

    /// Passes a result on, after closing the source if it is a throw.
    #[inline]
    pub(super) fn closing_on_throw<T>(self, vm: &mut Vm, result: Completion<T>) -> Completion<T> {
        result.map_err(|throw| match self.record(vm, SOURCE) {
            Some(source) => source.close_after(vm, throw),
            None => throw,
        })
    }

    pub(super) fn close_iterators(self, vm: &mut Vm) -> Completion<()> {
        if self.0.word(vm, OPERATION) == Operation::Zip as u64 {
            return zip::close(vm, self);
        }
        let closed = self.record(vm, INNER).map_or(Ok(()), |inner| inner.close(vm));
        self.closing_on_throw(vm, closed)?;
        self.record(vm, SOURCE).map_or(Ok(()), |source| source.close(vm))
    }

    fn idle_state(self, vm: &mut Vm) -> Completion<u64> {
        Some(self.0.word(vm, STATE))
            .filter(|&state| state != RUNNING)
            .ok_or_else(|| vm.type_error("Generator is already running"))
    }
}

fn step(vm: &mut Vm, helper: Object) -> Completion<Option<Value>> {
    if Helper(helper).idle_state(vm)? == DONE {
        return Ok(None);
    }
    vm.check_stack()?;
    helper.set_word(vm, STATE, RUNNING);
    let result = STEPS[helper.word(vm, OPERATION) as usize](vm, Helper(helper));
    helper.set_word(vm, STATE, if matches!(result, Ok(Some(_))) { SUSPENDED } else { DONE });
    result
}

fn next(vm: &mut Vm, call: Call) -> Completion {
    let helper = this_of_kind(vm, call, Kind::IteratorHelper, "Iterator Helper")?;
    let value = step(vm, helper)?;
    Ok(Object::iterator_result(vm, value).into())
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.return>
fn close(vm: &mut Vm, call: Call) -> Completion {
    let helper = Helper(this_of_kind(vm, call, Kind::IteratorHelper, "Iterator Helper")?);
    let state = helper.idle_state(vm)?;
    if state != DONE {
        helper.0.set_word(vm, STATE, if state == AT_START { DONE } else { RUNNING });
        let closed = helper.close_iterators(vm);
        helper.0.set_word(vm, STATE, DONE);
        closed?;
    }
    Ok(Object::iterator_result(vm, None).into())
}
