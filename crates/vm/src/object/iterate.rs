//! <https://tc39.es/ecma262/#sec-operations-on-iterator-objects>

use crate::Vm;
use crate::execution::{Completion, Shortcut, Throw};
use crate::memory::{Cell, Kind, List, Table};
use crate::object::{Object, Protector};
use crate::realm::Intrinsic;
use crate::value::{Value, name, symbol};

/// What an iterator over a collection yields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

/// An array iterator's internal slots. The object is `undefined` once it is done; the others are words.
pub mod array_iterator_slot {
    pub const OBJECT: u32 = 0;
    pub const INDEX: u32 = 1;
    /// An [`IterationKind`](super::IterationKind).
    pub const KIND: u32 = 2;
}

/// The internal slots of a map's or a set's iterator. The first three are a [`crate::memory::Cursor`].
pub mod table_iterator_slot {
    /// `undefined` once the iterator is done.
    pub const TABLE: u32 = 0;
    /// `undefined` before the first step too.
    pub const STORE: u32 = 1;
    pub const INDEX: u32 = 2;
    /// An [`IterationKind`](super::IterationKind).
    pub const KIND: u32 = 3;
}

pub mod string_iterator_slot {
    /// It is flat.
    pub const STRING: u32 = 0;
    pub const POSITION: u32 = 1;
}

impl Object {
    pub fn new_array_iterator(vm: &mut Vm, over: Object, index: u64, kind: IterationKind) -> Completion<Object> {
        let iterator = Object::of_kind(vm, Kind::ArrayIterator, Intrinsic::ArrayIteratorPrototype)?;
        iterator.set_internal(vm, array_iterator_slot::OBJECT, over);
        iterator.set_word(vm, array_iterator_slot::INDEX, index);
        iterator.set_word(vm, array_iterator_slot::KIND, kind as u64);
        Ok(iterator)
    }

    /// `{ value, done }`, where no value means done.
    #[inline]
    pub fn iterator_result(vm: &mut Vm, value: Option<Value>) -> Object {
        Object::result_of(vm, value.unwrap_or(Value::UNDEFINED), value.is_none())
    }

    #[inline]
    pub fn result_of(vm: &mut Vm, value: Value, done: bool) -> Object {
        Object::with_values(vm, vm.realm().iterator_result_shape(vm), [value, done.into()])
    }
}

/// An iterator and its `next` method. For an array that iterates as specified, no iterator is made: these are the
/// array and an int32, which is the next index.
#[derive(Clone, Copy)]
pub struct IteratorRecord {
    pub(crate) iterator: Object,
    pub(crate) next: Value,
}

impl IteratorRecord {
    /// <https://tc39.es/ecma262/#sec-getiterator>
    #[inline]
    pub fn open(vm: &mut Vm, iterable: Value) -> Completion<IteratorRecord> {
        if let Some(array) = iterable.as_object().filter(|array| array.is_pristine_array(vm, Protector::Iteration)) {
            return Ok(IteratorRecord { iterator: array, next: Value::int(0) });
        }
        let method = if iterable.is_nullish() { Value::UNDEFINED } else { iterable.get(vm, symbol::iterator)? };
        match method.as_callable(vm) {
            Some(method) => IteratorRecord::from_method(vm, iterable, method),
            None => {
                let subject = vm.describe_subject(iterable);
                Err(vm.type_error(&format!("{subject} is not iterable")))
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-getiteratorfrommethod>
    pub fn from_method(vm: &mut Vm, iterable: Value, method: Object) -> Completion<IteratorRecord> {
        let iterator = method.call(vm, iterable, &[])?.require_object(vm, "Result of the Symbol.iterator method")?;
        IteratorRecord::direct(vm, iterator)
    }

    /// <https://tc39.es/ecma262/#sec-getiteratordirect>
    pub fn direct(vm: &mut Vm, iterator: Object) -> Completion<IteratorRecord> {
        // Calling any number fails in the same way.
        let next = iterator.get(vm, name::next)?;
        Ok(IteratorRecord { iterator, next: next.as_int().map_or(next, |number| Value::double(number.into())) })
    }

    /// Two values to keep in slots. Unless the record came from `open`, they are the iterator and its method.
    pub fn to_stored(self) -> [Value; 2] {
        [self.iterator.into(), self.next]
    }

    pub fn from_stored([iterator, next]: [Value; 2]) -> IteratorRecord {
        IteratorRecord { iterator: iterator.assume(), next }
    }

    /// <https://tc39.es/ecma262/#sec-iteratorstepvalue>
    #[inline]
    pub fn step(&mut self, vm: &mut Vm) -> Completion<Option<Value>> {
        vm.poll()?;
        let Some(index) = self.next.as_int() else { return self.call_next(vm) };
        if index as u32 >= self.iterator.array_length(vm) {
            return Ok(None);
        }
        self.next = Value::int(index.wrapping_add(1));
        self.iterator.get_at(vm, (index as u32).into()).map(Some)
    }

    /// What stands for `next`, if that is the library's own method for this iterator.
    #[inline(always)]
    fn native_step(self, vm: &Vm) -> Option<impl Fn(&mut Vm, Object) -> Completion<Option<Value>> + use<>> {
        let code = self.next.as_object()?.as_function(vm)?.code(vm);
        let Shortcut::Step(kind, step) = code.native(vm)?.shortcut? else { return None };
        (self.iterator.is(vm, kind) && code.realm(vm) == vm.realm()).then_some(step)
    }

    /// The table of a map or set, if all of its keys or all of its values are what is left to iterate.
    fn unread_table(self, vm: &Vm) -> Option<(Table, IterationKind)> {
        use table_iterator_slot::{KIND, STORE, TABLE};
        let iterator = self.iterator;
        let is_over_table = matches!(iterator.kind(vm), Kind::MapIterator | Kind::SetIterator);
        if !is_over_table || self.native_step(vm).is_none() || !iterator.internal(vm, STORE).is_undefined() {
            return None;
        }
        let mut kinds = [IterationKind::Keys, IterationKind::Values].into_iter();
        iterator.internal(vm, TABLE).as_cell().zip(kinds.find(|&kind| iterator.word(vm, KIND) == kind as u64))
    }

    fn call_next(self, vm: &mut Vm) -> Completion<Option<Value>> {
        if let Some(step) = self.native_step(vm) {
            return step(vm, self.iterator);
        }
        self.next.call(vm, self.iterator.into(), &[])?.unpack_iterator_result(vm)
    }

    /// <https://tc39.es/ecma262/#sec-iteratorclose> for a completion that is not a throw.
    pub fn close(self, vm: &mut Vm) -> Completion<()> {
        let iterator = match self.next.as_int() {
            Some(_) if vm.holds(Protector::Iteration) => return Ok(()),
            Some(index) => Object::new_array_iterator(vm, self.iterator, (index as u32).into(), IterationKind::Values)?,
            None => self.iterator,
        };
        let Some(method) = Value::from(iterator).get_method(vm, name::r#return)? else { return Ok(()) };
        method.call(vm, iterator.into(), &[])?.require_iterator_result(vm).map(drop)
    }

    /// Closes, discarding any error, and keeps the place of the last throw.
    pub(crate) fn close_quietly(self, vm: &mut Vm) -> Completion<()> {
        let thrown_at = vm.thrown_at;
        let _discarded = vm.attempt(|vm| self.close(vm))?;
        vm.thrown_at = thrown_at;
        Ok(())
    }

    /// Closes the iterator because of a throw, which then goes on.
    pub fn close_after(self, vm: &mut Vm, throw: Throw) -> Throw {
        let closed = vm.catch(throw).and_then(|exception| self.close_quietly(vm).map(|()| exception));
        closed.map_or_else(|termination| termination, |exception| vm.rethrow(exception))
    }

    /// Gives each value to `visit`, and closes the iterator if that throws.
    #[inline]
    pub fn for_each(mut self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, Value) -> Completion<()>) -> Completion<()> {
        while let Some(value) = self.step(vm)? {
            visit(vm, value).map_err(|throw| self.close_after(vm, throw))?;
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-iteratortolist>
    pub fn into_list(mut self, vm: &mut Vm) -> Completion<List> {
        let mut list = List::new();
        while let Some(value) = self.step(vm)? {
            list.push(vm, value)?;
        }
        Ok(list)
    }
}

impl Value {
    pub fn require_iterator_result(self, vm: &mut Vm) -> Completion<Object> {
        self.as_object().ok_or_else(|| vm.type_error(&format!("Iterator result {} is not an object", self.display(vm))))
    }

    /// The `value` of what `next` returned, unless it is `done`.
    #[inline]
    pub fn unpack_iterator_result(self, vm: &mut Vm) -> Completion<Option<Value>> {
        let result = self.require_iterator_result(vm)?;
        if result.get(vm, name::done)?.to_boolean(vm) { Ok(None) } else { result.get(vm, name::value).map(Some) }
    }
}

impl Value {
    /// An array of all that it yields, to be read before any script runs again. So it may be the value itself.
    pub(crate) fn spread_alone(self, vm: &mut Vm) -> Completion<Object> {
        let is_as_good = |array: &Object| {
            array.is_pristine_array(vm, Protector::Iteration) && array.is_packed(vm, array.array_length(vm))
        };
        if let Some(array) = self.as_object().filter(is_as_good) {
            return Ok(array);
        }
        let array = Object::new_array(vm);
        array.append_all(vm, self).map(|()| array)
    }
}

impl Object {
    /// Whether it has this many dense elements, with no hole among them.
    fn is_packed(self, vm: &Vm, count: u32) -> bool {
        let elements = self.dense_bits(vm).get(..count as usize);
        elements.is_some_and(|elements| elements.iter().fold(true, |all, &bits| all & (bits != Value::HOLE.bits())))
    }

    /// Appends all that `iterable` yields to an array that no script has yet seen.
    pub fn append_all(self, vm: &mut Vm, iterable: Value) -> Completion<()> {
        let mut record = IteratorRecord::open(vm, iterable)?;
        let source = record.iterator;
        if record.next.is_int() && source.is_plain_array(vm) {
            let (start, count) = (self.array_length(vm), source.array_length(vm));
            self.reserve_dense(vm, start + count)?;
            if source.is_packed(vm, count) {
                self.copy_dense(vm, start, source, 0, count);
            } else {
                (0..count).for_each(|index| {
                    self.set_dense(vm, start + index, source.dense(vm, index).unwrap_or(Value::UNDEFINED))
                });
            }
            self.write_array_length(vm, start + count);
            return Ok(());
        }
        if let Some((table, kind)) = record.unread_table(vm) {
            let start = self.array_length(vm);
            self.reserve_dense(vm, start + table.len(vm))?;
            let (mut cursor, mut end) = (table.cursor(), start);
            while let Some((key, value)) = cursor.next(vm) {
                self.set_dense(vm, end, if kind == IterationKind::Keys { key } else { value });
                end += 1;
            }
            self.write_array_length(vm, end);
            source.set_internal(vm, table_iterator_slot::TABLE, Value::UNDEFINED);
            return Ok(());
        }
        while let Some(value) = record.step(vm)? {
            self.push(vm, value)?;
        }
        Ok(())
    }
}
