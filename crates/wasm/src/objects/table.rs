//! `WebAssembly.Table`
//!
//! An element that is a function is kept as its instance and its index there. So a module with a large table makes no objects for
//! it, but for those that JavaScript asks for.

use super::function::origin_of;
use super::instance::InstanceState;
use super::values::{Api, as_reference, member, store_maximum, stored_maximum, to_bits_or_default};
use super::{overwritten, restoring, trap};
use crate::engine::{Engine, Local, State, Words};
use crate::layout::{Trap, table};
use crate::module::{Limits, TableType, Type};
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Kind, Native, Object, Value, Values, Vm};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("Table", 1, construct)];
pub(super) static PROTOTYPE: [Native; 4] = [
    Native::getter("length", length),
    Native::method("grow", 1, grow),
    Native::method("set", 1, set),
    Native::method("get", 1, get),
];

/// Two values for each element, and room for more.
const ELEMENTS: u32 = 0;
const LENGTH: u32 = 1;
const TYPE: u32 = 2;
const MAXIMUM: u32 = 3;

/// In bytes, with its record's address.
const ELEMENT_SIZE: usize = 2 * size_of::<Value>() + size_of::<usize>();

/// <https://webassembly.github.io/spec/js-api/#limits>
const MAX_LENGTH: u64 = 10_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Element {
    Function(Object, u32),
    Other(Value),
}

impl Element {
    pub(crate) fn of(vm: &Vm, type_: Type, reference: Value) -> Element {
        let origin = origin_of(vm, reference).filter(|_| type_ == Type::FuncRef);
        origin.map_or(Element::Other(reference), |(instance, index)| Element::Function(instance, index))
    }

    pub(crate) fn to_value(self, vm: &mut Vm) -> Completion {
        match self {
            Element::Function(instance, index) => {
                Ok(InstanceState::of(vm, instance)?.function(vm, index)?.object().into())
            }
            Element::Other(reference) => Ok(reference),
        }
    }
}

/// What machine code reads. Only a table of functions has records.
pub(super) struct TableState {
    engine: Rc<Engine>,
    header: Words,
    records: RefCell<Vec<usize>>,
}

impl State for TableState {
    const NAME: &str = "WebAssembly.Table";

    fn save(&self) -> Vec<u8> {
        Vec::new()
    }
}

impl TableState {
    fn attach_to(vm: &mut Vm, table: Table) -> Completion<Rc<TableState>> {
        TableState { engine: Engine::of(vm)?, header: Words::new(table::SIZE), records: RefCell::default() }
            .attach(vm, table.0)
    }

    fn resize(&self, length: u32) {
        let mut records = self.records.borrow_mut();
        records.resize(length as usize, self.engine.null_record());
        self.header.set_address(table::RECORDS, records.as_ptr().expose_provenance());
        self.header.set(table::LENGTH, length.into());
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Table(pub(crate) Object);

/// Writes a table's elements, and their records if they are functions.
pub(super) struct Writer {
    table: Table,
    state: Option<Rc<TableState>>,
    /// That of the last element, which is most often that of the next.
    instance: Option<Rc<InstanceState>>,
}

impl Writer {
    fn record_of(&mut self, vm: &mut Vm, element: Element) -> Completion<Option<usize>> {
        let Element::Function(instance, index) = element else { return Ok(None) };
        let known = self.instance.take().filter(|known| known.object == instance);
        self.instance.insert(known.map_or_else(|| InstanceState::of(vm, instance), Ok)?).record_of(vm, index).map(Some)
    }

    pub(super) fn set(&mut self, vm: &mut Vm, position: u32, element: Element) -> Completion<()> {
        let (record, elements) = (self.record_of(vm, element)?, self.table.elements(vm));
        let (first, second) = match element {
            Element::Function(instance, index) => (instance.into(), index.into()),
            Element::Other(reference) => (reference, Value::NULL),
        };
        if let Some(TableState { engine, records, .. }) = self.state.as_deref() {
            match self.table.get(vm, position) {
                Element::Function(old, _) if engine.is_running() && first != old.into() => {
                    overwritten::keep(vm, engine, old)?
                }
                _ => overwritten::release_all(vm, engine),
            }
            records.borrow_mut()[position as usize] = record.unwrap_or(engine.null_record());
        }
        elements.set(vm, 2 * position, first);
        elements.set(vm, 2 * position + 1, second);
        Ok(())
    }
}

impl Table {
    pub(super) fn new(vm: &mut Vm, api: Api, type_: TableType) -> Completion<Table> {
        let object = Object::of_kind(vm, Kind::WasmTable, Intrinsic::WasmTablePrototype)?;
        Table(object).initialize(vm, api, type_, Element::Other(Value::NULL))
    }

    fn initialize(
        self,
        vm: &mut Vm,
        api: Api,
        TableType { element, limits }: TableType,
        filler: Element,
    ) -> Completion<Table> {
        self.0.set_internal(vm, ELEMENTS, Value::cell(Values::EMPTY));
        self.0.set_internal(vm, LENGTH, 0);
        self.0.set_internal(vm, TYPE, element as u32);
        self.0.set_internal(vm, MAXIMUM, store_maximum(limits.maximum));
        if element == Type::FuncRef {
            TableState::attach_to(vm, self)?;
        }
        let grown = self.grow(vm, limits.initial, filler)?;
        grown.map(|_| self).ok_or_else(|| {
            api.range_error(vm, &format!("A table has at most {MAX_LENGTH} elements, and must fit in the heap"))
        })
    }

    fn state(self, vm: &mut Vm) -> Completion<Option<Rc<TableState>>> {
        if self.element_type(vm) != Type::FuncRef {
            return Ok(None);
        }
        let known = Local::of(vm, self.0);
        restoring::linked(vm, self.0, known, |vm| TableState::attach_to(vm, self)).map(Some)
    }

    /// For a table from an image: makes its records.
    pub(super) fn link(self, vm: &mut Vm) -> Completion<()> {
        let mut writer = self.writer(vm)?;
        writer.state.iter().for_each(|state| state.resize(self.len(vm)));
        (0..self.len(vm)).try_for_each(|position| writer.set(vm, position, self.get(vm, position)))
    }

    /// For a context.
    pub(super) fn address(self, vm: &mut Vm) -> Completion<usize> {
        Ok(self.state(vm)?.map_or(0, |state| state.header.address(0)))
    }

    pub(super) fn writer(self, vm: &mut Vm) -> Completion<Writer> {
        Ok(Writer { table: self, state: self.state(vm)?, instance: None })
    }

    fn elements(self, vm: &Vm) -> Values {
        self.0.internal(vm, ELEMENTS).assume()
    }

    pub(crate) fn len(self, vm: &Vm) -> u32 {
        self.0.internal(vm, LENGTH).payload()
    }

    pub(crate) fn element_type(self, vm: &Vm) -> Type {
        Type::ALL[self.0.internal(vm, TYPE).payload() as usize]
    }

    pub(super) fn limits(self, vm: &Vm) -> Limits {
        Limits { initial: self.len(vm).into(), maximum: stored_maximum(self.0.internal(vm, MAXIMUM)) }
    }

    /// It traps unless all of the range is in the table.
    pub(crate) fn require(self, vm: &mut Vm, start: u64, count: u64) -> Completion<Range<u32>> {
        if start + count <= self.len(vm).into() {
            Ok(start as u32..(start + count) as u32)
        } else {
            Err(trap(vm, Trap::TableOutOfBounds))
        }
    }

    pub(crate) fn get(self, vm: &Vm, position: u32) -> Element {
        let [first, second] = [0, 1].map(|half| self.elements(vm).get(vm, 2 * position + half));
        second.as_int().map_or(Element::Other(first), |index| Element::Function(first.assume(), index as u32))
    }

    pub(crate) fn fill(self, vm: &mut Vm, mut range: Range<u32>, element: Element) -> Completion<()> {
        let mut writer = self.writer(vm)?;
        range.try_for_each(|position| writer.set(vm, position, element))
    }

    /// The ranges may overlap.
    pub(crate) fn copy(self, vm: &mut Vm, mut range: Range<u32>, source: Table, from: u32) -> Completion<()> {
        let (mut writer, start) = (self.writer(vm)?, range.start);
        let copy = |position: u32| writer.set(vm, position, source.get(vm, from + (position - start)));
        if start <= from { range.try_for_each(copy) } else { range.rev().try_for_each(copy) }
    }

    /// Gives the earlier length, or `None` if there is no room.
    pub(crate) fn grow(self, vm: &mut Vm, count: u64, filler: Element) -> Completion<Option<u32>> {
        let (old_length, most) = (self.len(vm), self.limits(vm).maximum.unwrap_or(MAX_LENGTH).min(MAX_LENGTH));
        let Some(length) = Some(u64::from(old_length) + count).filter(|&length| length <= most) else {
            return Ok(None);
        };
        let (length, state) = (length as u32, self.state(vm)?);
        if 2 * length > self.elements(vm).len(vm) {
            let capacity = length.max(old_length + old_length / 2).min(most as u32);
            if !vm.make_room(capacity as usize * ELEMENT_SIZE) {
                return Ok(None);
            }
            let elements = self.elements(vm).resized(vm, 2 * old_length, 2 * capacity, Value::NULL)?;
            self.0.set_internal(vm, ELEMENTS, Value::cell(elements));
        }
        self.0.set_internal(vm, LENGTH, length);
        state.inspect(|state| state.resize(length));
        if filler != Element::Other(Value::NULL) {
            self.fill(vm, old_length..length, filler)?;
        }
        Ok(Some(old_length))
    }
}

/// The optional argument after the first.
fn given_element(vm: &mut Vm, call: Call, type_: Type) -> Completion<Element> {
    let bits = to_bits_or_default(vm, type_, call.args().get(1).copied())?;
    Ok(Element::of(vm, type_, as_reference(bits)))
}

fn construct(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Table");
    let (new_target, descriptor) = (api.new_target(vm, call)?, api.descriptor(vm, call)?);
    let name = member(vm, descriptor, "element")?;
    let element = api.value_type(vm, name)?;
    if !element.is_reference() {
        return Err(api.type_error(vm, "Descriptor property 'element' must be a WebAssembly reference type"));
    }
    api.check_address_type(vm, descriptor)?;
    let limits = api.limits(vm, descriptor)?;
    let is_left_out = call.arg(1).is_undefined() && element == Type::FuncRef;
    let filler = if is_left_out { Element::Other(Value::NULL) } else { given_element(vm, call, element)? };
    let object = Object::from_constructor(vm, Kind::WasmTable, new_target, Intrinsic::WasmTablePrototype)?;
    Table(object).initialize(vm, api, TableType { element, limits }, filler).map(|_| object.into())
}

fn length(vm: &mut Vm, call: Call) -> Completion {
    Ok(Table(Api("Table.length").receiver(vm, call, Kind::WasmTable)?).len(vm).into())
}

/// A method's receiver, and its first argument.
fn open(vm: &mut Vm, call: Call, api: Api) -> Completion<(Table, u32)> {
    Ok((Table(api.receiver(vm, call, Kind::WasmTable)?), api.count(vm, "Argument 0", call.arg(0))?))
}

fn check_position(vm: &mut Vm, api: Api, table: Table, position: u32) -> Completion<()> {
    let length = table.len(vm);
    if position < length {
        Ok(())
    } else {
        Err(api.range_error(vm, &format!("invalid address {position} in table of size {length}")))
    }
}

fn grow(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Table.grow");
    let (table, count) = open(vm, call, api)?;
    let filler = given_element(vm, call, table.element_type(vm))?;
    table
        .grow(vm, count.into(), filler)?
        .map(Value::from)
        .ok_or_else(|| api.range_error(vm, &format!("failed to grow table by {count}")))
}

fn get(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Table.get");
    let (table, position) = open(vm, call, api)?;
    check_position(vm, api, table, position)?;
    if table.element_type(vm) == Type::ExnRef {
        return Err(super::values::has_no_value(vm));
    }
    table.get(vm, position).to_value(vm)
}

fn set(vm: &mut Vm, call: Call) -> Completion {
    let api = Api("Table.set");
    let (table, position) = open(vm, call, api)?;
    check_position(vm, api, table, position)?;
    let element = given_element(vm, call, table.element_type(vm))?;
    table.fill(vm, position..position + 1, element).map(|()| Value::UNDEFINED)
}
