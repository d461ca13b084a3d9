//! `Iterator.zip` and `Iterator.zipKeyed`. <https://tc39.es/ecma262/#sec-iterator.zip>

use super::helper::{Helper, Operation};
use super::{flattenable, pass_over};
use crate::arguments::{choice, object_for, option, options};
use crate::object::new_dictionary;
use glowplug_vm::for_builtins::{Call, Completion, IteratorRecord, List, Object, PropertyKey, Throw, Value, Vm};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

/// The helper's argument. Each lane is an iterator (`undefined` once it is done), its method, its padding and its key.
struct Lanes(List);

const LANE_SIZE: u32 = 4;
const PADDING: u32 = 2;
const KEY: u32 = 3;
/// The helper's count is its mode, plus this if it yields objects.
const KEYED: u8 = 4;

impl Lanes {
    fn of(vm: &Vm, helper: Helper) -> Lanes {
        Lanes(List::from_values(vm, helper.argument(vm).assume()))
    }

    /// Where each lane starts.
    fn starts(&self) -> impl DoubleEndedIterator<Item = u32> + use<> {
        (0..self.0.len() / LANE_SIZE).map(|lane| lane * LANE_SIZE)
    }

    fn add(&mut self, vm: &mut Vm, iterable: Value, key: Value) -> Completion<()> {
        iterable.require_object(vm, "An iterable to zip")?;
        let [iterator, next] = flattenable(vm, iterable)?.to_stored();
        [iterator, next, Value::UNDEFINED, key].into_iter().try_for_each(|value| self.0.push(vm, value))
    }

    fn open(&self, vm: &Vm, lane: u32) -> Option<IteratorRecord> {
        let stored = [lane, lane + 1].map(|index| self.0.get(vm, index));
        stored[0].is_object().then(|| IteratorRecord::from_stored(stored))
    }

    /// <https://tc39.es/ecma262/#sec-iteratorcloseall>
    fn close_all(&self, vm: &mut Vm) -> Completion<()> {
        self.starts()
            .rev()
            .try_for_each(|lane| self.advance(vm, lane, |vm, record| record.close(vm).map(|()| None::<()>)).map(drop))
            .map_err(|throw| self.close_after(vm, throw))
    }

    fn close_after(&self, vm: &mut Vm, throw: Throw) -> Throw {
        self.starts().rev().fold(throw, |throw, lane| match self.open(vm, lane) {
            Some(record) => record.close_after(vm, throw),
            None => throw,
        })
    }

    /// Takes one step of a lane. If that ends it or throws, it is no longer open.
    fn advance<T>(
        &self,
        vm: &mut Vm,
        lane: u32,
        step: impl FnOnce(&mut Vm, IteratorRecord) -> Completion<Option<T>>,
    ) -> Completion<Option<T>> {
        let Some(record) = self.open(vm, lane) else { return Ok(None) };
        let result = step(vm, record);
        if !matches!(result, Ok(Some(_))) {
            self.0.set(vm, lane, Value::UNDEFINED);
        }
        result
    }

    fn into_helper(self, vm: &mut Vm, settings: u8) -> Completion {
        let lanes = self.0.into_values(vm)?;
        Helper::create(vm, Operation::Zip, None, Value::cell(lanes), settings.into())
    }
}

/// The iterables, the mode and any padding.
fn read_arguments(vm: &mut Vm, call: Call) -> Completion<(Object, Mode, Option<Object>)> {
    let (iterables, options) = (object_for(vm, call, call.arg(0), "Iterator")?, options(vm, call.arg(1))?);
    let mode = option(vm, options, "mode")?;
    let mode = choice(vm, mode, &[("shortest", Mode::Shortest), ("longest", Mode::Longest), ("strict", Mode::Strict)])?;
    let padding = match option(vm, options.filter(|_| mode == Mode::Longest), "padding")? {
        Value::UNDEFINED => None,
        padding => Some(padding.require_object(vm, "The padding option")?),
    };
    Ok((iterables, mode, padding))
}

pub(super) fn zip(vm: &mut Vm, call: Call) -> Completion {
    let (iterables, mode, padding) = read_arguments(vm, call)?;
    let (mut lanes, mut input) = (Lanes(List::new()), IteratorRecord::open(vm, iterables.into())?);
    while let Some(iterable) = input.step(vm).map_err(|throw| lanes.close_after(vm, throw))? {
        if let Err(throw) = lanes.add(vm, iterable, Value::UNDEFINED) {
            let throw = lanes.close_after(vm, throw);
            return Err(input.close_after(vm, throw));
        }
    }
    if let Some(padding) = padding {
        pad_in_order(vm, &lanes, padding).map_err(|throw| lanes.close_after(vm, throw))?;
    }
    lanes.into_helper(vm, mode as u8)
}

fn pad_in_order(vm: &mut Vm, lanes: &Lanes, padding: Object) -> Completion<()> {
    let mut values = IteratorRecord::open(vm, padding.into())?;
    for lane in lanes.starts() {
        let Some(value) = values.step(vm)? else { return Ok(()) };
        lanes.0.set(vm, lane + PADDING, value);
    }
    values.close(vm)
}

pub(super) fn zip_keyed(vm: &mut Vm, call: Call) -> Completion {
    let (iterables, mode, padding) = read_arguments(vm, call)?;
    let mut lanes = Lanes(List::new());
    add_keyed(vm, &mut lanes, iterables, padding).map_err(|throw| lanes.close_after(vm, throw))?;
    lanes.into_helper(vm, mode as u8 + KEYED)
}

fn add_keyed(vm: &mut Vm, lanes: &mut Lanes, iterables: Object, padding: Option<Object>) -> Completion<()> {
    crate::object::for_each_enumerable(vm, iterables, true, |vm, key, iterable| {
        if iterable.is_undefined() { Ok(()) } else { lanes.add(vm, iterable, key.to_stored()) }
    })?;
    let Some(padding) = padding else { return Ok(()) };
    for lane in lanes.starts() {
        let value = padding.get(vm, PropertyKey::from_stored(lanes.0.get(vm, lane + KEY)))?;
        lanes.0.set(vm, lane + PADDING, value);
    }
    Ok(())
}

pub(super) fn close(vm: &mut Vm, helper: Helper) -> Completion<()> {
    Lanes::of(vm, helper).close_all(vm)
}

/// <https://tc39.es/ecma262/#sec-IteratorZip>
pub(super) fn step(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    let (lanes, settings) = (Lanes::of(vm, helper), helper.count(vm) as u8);
    let mode = [Mode::Shortest, Mode::Longest, Mode::Strict][usize::from(settings % KEYED)];
    let row = if settings >= KEYED { new_dictionary(vm)? } else { Object::new_array(vm) };
    let mut has_value = false;
    for lane in lanes.starts() {
        let value =
            lanes.advance(vm, lane, |vm, mut record| record.step(vm)).map_err(|throw| lanes.close_after(vm, throw))?;
        has_value |= value.is_some();
        let value = match (value, mode) {
            (Some(value), _) => value,
            (None, Mode::Longest) => lanes.0.get(vm, lane + PADDING),
            (None, Mode::Shortest) => return lanes.close_all(vm).map(|()| None),
            (None, Mode::Strict) => {
                return require_all_done(vm, &lanes, lane).map(|()| None).map_err(|throw| lanes.close_after(vm, throw));
            }
        };
        match lanes.0.get(vm, lane + KEY) {
            Value::UNDEFINED => row.push(vm, value)?,
            key => row.create_data_property(vm, PropertyKey::from_stored(key), value)?,
        }
    }
    Ok(has_value.then_some(row.into()))
}

fn require_all_done(vm: &mut Vm, lanes: &Lanes, ended: u32) -> Completion<()> {
    for lane in lanes.starts() {
        if ended != 0 || lanes.advance(vm, lane, |vm, record| Ok(pass_over(vm, record)?.then_some(())))?.is_some() {
            return Err(vm.type_error("The iterators to zip strictly have different lengths"));
        }
    }
    Ok(())
}
