//! From bytes to values of the current realm. The bytes may be anything.

use super::format::{ERRORS, FIRST_VERSION_WITH_VIEW_FLAGS, REGEXP_FLAGS, VIEW_TRACKS_LENGTH, VIEWS, tag};
use super::short_forms::ReadLayouts;
use super::{Hooks, HostObjects, Shared};
use crate::collections::{new_collection, table_of};
use glowplug_vm::for_builtins::{
    Attributes, BigInt, Buffer, Cell, Completion, Intrinsic, JsString, Kind, List, Object, Pattern, PropertyKey, Shape,
    Throw, Units, Value, View, Vm, name,
};
use num_bigint::Sign;

const REMEMBERED_STEPS: usize = 32;

/// Adding `key` to an object of one shape gave it another.
#[derive(Clone, Copy)]
struct Step {
    from: Shape,
    key: JsString,
    to: Shape,
}

/// It stays on the stack, where the collector sees what it holds.
pub(super) struct Reader<'a> {
    hooks: &'a Hooks,
    bytes: &'a [u8],
    position: usize,
    version: u32,
    shared: &'a [Shared],
    /// By number, unless the hooks have a map for them.
    objects: List,
    /// No object is mentioned twice, so none needs a number.
    is_tree: bool,
    pub(super) layouts: ReadLayouts,
    /// The same few keys come again and again, and these save looking them up.
    steps: [Option<Step>; REMEMBERED_STEPS],
}

/// Reads one value from `start`, and gives the position after it too.
pub fn deserialize(
    vm: &mut Vm,
    (bytes, start): (&[u8], usize),
    version: u32,
    shared: &[Shared],
    hooks: &Hooks,
) -> Completion<(Value, usize)> {
    let mut reader = Reader {
        hooks,
        bytes,
        position: start,
        version,
        shared,
        objects: List::new(),
        is_tree: false,
        layouts: ReadLayouts::default(),
        steps: [None; _],
    };
    reader.is_tree = hooks.has_short_forms && reader.eat(tag::TREE);
    reader.value(vm).map(|value| (value, reader.position))
}

#[cold]
pub(super) fn corrupt(vm: &mut Vm) -> Throw {
    vm.throw_error(Intrinsic::ErrorPrototype, "Unable to deserialize cloned data.")
}

#[inline]
fn expect<T>(vm: &mut Vm, found: Option<T>) -> Completion<T> {
    found.ok_or_else(|| corrupt(vm))
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    #[inline(always)]
    fn byte(&mut self, vm: &mut Vm) -> Completion<u8> {
        let byte = *expect(vm, self.bytes.get(self.position))?;
        self.position += 1;
        Ok(byte)
    }

    #[inline(always)]
    fn take(&mut self, vm: &mut Vm, count: u64) -> Completion<&'a [u8]> {
        let taken = expect(vm, self.rest().get(..count as usize))?;
        self.position += taken.len();
        Ok(taken)
    }

    #[inline(always)]
    fn number(&mut self, vm: &mut Vm) -> Completion<u64> {
        let first = self.byte(vm)?;
        if first < 0x80 { Ok(first.into()) } else { self.long_number(vm, first) }
    }

    fn long_number(&mut self, vm: &mut Vm, first: u8) -> Completion<u64> {
        let mut number = u64::from(first & 0x7f);
        for shift in (7..u64::BITS).step_by(7) {
            let byte = self.byte(vm)?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(corrupt(vm))
    }

    #[inline(always)]
    pub(super) fn small_number(&mut self, vm: &mut Vm) -> Completion<u32> {
        let number = self.number(vm)?;
        expect(vm, number.try_into().ok())
    }

    #[inline(always)]
    fn counted_bytes(&mut self, vm: &mut Vm) -> Completion<&'a [u8]> {
        let count = self.number(vm)?;
        self.take(vm, count)
    }

    /// Steps over the next tag if it is this one.
    #[inline]
    fn eat(&mut self, tag: u8) -> bool {
        while self.rest().first() == Some(&tag::PADDING) {
            self.position += 1;
        }
        let is_found = self.rest().first() == Some(&tag);
        if is_found {
            self.position += 1;
        }
        is_found
    }

    #[inline]
    fn double(&mut self, vm: &mut Vm) -> Completion<f64> {
        let bytes = self.take(vm, size_of::<f64>() as u64)?;
        // Another NaN's bits could pass for a reference.
        Ok(Some(f64::from_le_bytes(bytemuck::pod_read_unaligned(bytes))).filter(|n| !n.is_nan()).unwrap_or(f64::NAN))
    }

    fn bigint(&mut self, vm: &mut Vm) -> Completion {
        let header = self.number(vm)?;
        let (sign, magnitude) = (if header & 1 == 0 { Sign::Plus } else { Sign::Minus }, self.take(vm, header >> 1)?);
        Ok(BigInt::from_num(vm, &num_bigint::BigInt::from_bytes_le(sign, magnitude))?.into())
    }

    fn wide_string(&mut self, vm: &mut Vm) -> Completion<JsString> {
        let bytes = self.counted_bytes(vm)?;
        let (pairs, []) = bytes.as_chunks() else { return Err(corrupt(vm)) };
        match bytemuck::try_cast_slice(bytes) {
            Ok(units) => JsString::from_units(vm, Units::Utf16(units)),
            Err(_) => JsString::from_units(
                vm,
                Units::Utf16(&Vec::from_iter(pairs.iter().map(|&pair| u16::from_le_bytes(pair)))),
            ),
        }
    }

    fn string(&mut self, vm: &mut Vm) -> Completion<JsString> {
        let value = self.value(vm)?;
        expect(vm, value.as_string())
    }

    /// Gives the next number to an object, or to `undefined` until the object is made.
    #[inline]
    fn give_number(&mut self, vm: &mut Vm, object: Value) -> Completion<u32> {
        if self.is_tree {
            return Ok(0);
        }
        match self.hooks.table_of_numbered(vm) {
            Some(table) => table.set(vm, table.len(vm).into(), object).map(|()| table.len(vm) - 1),
            None => self.objects.push(vm, object).map(|()| self.objects.len() - 1),
        }
    }

    #[inline]
    pub(super) fn numbered(&mut self, vm: &mut Vm, object: Object) -> Completion<Object> {
        self.give_number(vm, object.into()).map(|_| object)
    }

    /// For an object whose number comes before those of the objects that it is made from.
    fn numbered_first(&mut self, vm: &mut Vm, make: fn(&mut Self, &mut Vm) -> Completion) -> Completion<Object> {
        let number = self.give_number(vm, Value::UNDEFINED)?;
        let object = make(self, vm)?;
        match self.hooks.table_of_numbered(vm) {
            _ if self.is_tree => {}
            Some(table) => table.set(vm, number.into(), object)?,
            None => self.objects.set(vm, number, object),
        }
        expect(vm, object.as_object())
    }

    fn earlier_object(&mut self, vm: &mut Vm) -> Completion<Object> {
        let number = self.small_number(vm)?;
        let found = match self.hooks.table_of_numbered(vm) {
            Some(table) => table.get(vm, number.into()),
            None => (number < self.objects.len()).then(|| self.objects.get(vm, number)),
        };
        expect(vm, found.and_then(Value::as_object))
    }

    fn value(&mut self, vm: &mut Vm) -> Completion {
        let found = self.value_or_hole(vm)?;
        expect(vm, found)
    }

    /// The most common kinds of value take no call here.
    #[inline(always)]
    pub(super) fn value_or_hole(&mut self, vm: &mut Vm) -> Completion<Option<Value>> {
        let mut tag = tag::PADDING;
        while tag == tag::PADDING {
            tag = self.byte(vm)?;
        }
        Ok(Some(match tag {
            tag::HOLE => return Ok(None),
            tag::UNDEFINED => Value::UNDEFINED,
            tag::NULL => Value::NULL,
            tag::TRUE => Value::TRUE,
            tag::FALSE => Value::FALSE,
            tag::INT32 => self.small_number(vm).map(|coded| Value::int((coded >> 1) as i32 ^ -(coded as i32 & 1)))?,
            tag::DOUBLE => Value::number(self.double(vm)?),
            tag::LATIN1 => {
                let text = self.counted_bytes(vm)?;
                JsString::from_units(vm, Units::Latin1(text))?.into()
            }
            tag::NEW_LAYOUT | tag::KNOWN_LAYOUT | tag::ONLY_ELEMENTS if self.hooks.has_short_forms => {
                self.short_form(vm, tag)?.into()
            }
            _ => self.rarer_value(vm, tag)?,
        }))
    }

    fn short_form(&mut self, vm: &mut Vm, tag: u8) -> Completion<Object> {
        vm.check_stack()?;
        let number = if tag == tag::NEW_LAYOUT { self.new_layout(vm)? } else { self.small_number(vm)? };
        if tag == tag::ONLY_ELEMENTS { self.elements(vm, number, number) } else { self.by_layout(vm, number) }
    }

    fn rarer_value(&mut self, vm: &mut Vm, tag: u8) -> Completion {
        Ok(match tag {
            tag::UINT32 => self.small_number(vm)?.into(),
            tag::BIGINT => self.bigint(vm)?,
            tag::UTF16 => self.wide_string(vm)?.into(),
            tag::UTF8 => {
                let text = String::from_utf8_lossy(self.counted_bytes(vm)?);
                JsString::from_text(vm, &text)?.into()
            }
            _ => {
                let object = self.object(vm, tag)?;
                match Buffer::from_value(vm, object.into()) {
                    Some(buffer) if self.eat(tag::VIEW) => self.view(vm, buffer)?.into(),
                    _ => object.into(),
                }
            }
        })
    }

    fn object(&mut self, vm: &mut Vm, tag: u8) -> Completion<Object> {
        vm.check_stack()?;
        let leaf = match tag {
            tag::REFERENCE => return self.earlier_object(vm),
            tag::OBJECT => {
                let object = Object::new(vm);
                self.numbered(vm, object)?;
                return self.properties(vm, object, tag::OBJECT_END).map(|()| object);
            }
            tag::DENSE_ARRAY | tag::SPARSE_ARRAY => return self.array(vm, tag == tag::DENSE_ARRAY),
            tag::MAP => return self.collection(vm, Kind::Map, tag::MAP_END),
            tag::SET => return self.collection(vm, Kind::Set, tag::SET_END),
            tag::ERROR => return self.error(vm),
            tag::HOST_OBJECT => return self.numbered_first(vm, Reader::host_object),
            tag::WASM_MEMORY => return self.numbered_first(vm, Reader::memory),
            tag::DATE => self.double(vm).and_then(|time| crate::date::new_date(vm, time))?,
            tag::TRUE_OBJECT | tag::FALSE_OBJECT => Value::from(tag == tag::TRUE_OBJECT).to_object(vm)?,
            tag::NUMBER_OBJECT => Value::number(self.double(vm)?).to_object(vm)?,
            tag::BIGINT_OBJECT => self.bigint(vm)?.to_object(vm)?,
            tag::STRING_OBJECT => Value::from(self.string(vm)?).to_object(vm)?,
            tag::REGEXP => self.regexp(vm)?,
            tag::BUFFER | tag::RESIZABLE_BUFFER => self.buffer(vm, tag == tag::RESIZABLE_BUFFER)?,
            tag::TRANSFERRED_BUFFER => {
                let (place, buffers) = (self.small_number(vm)?, expect(vm, self.hooks.transferred)?);
                let buffer = buffers.get_at(vm, place.into())?;
                expect(vm, Buffer::from_value(vm, buffer))?.0
            }
            tag::SHARED_BUFFER | tag::WASM_MODULE => self.shared(vm)?,
            _ => return Err(corrupt(vm)),
        };
        self.numbered(vm, leaf)
    }

    fn memory(&mut self, vm: &mut Vm) -> Completion {
        let is_stored = matches!(self.hooks.host_objects, HostObjects::Encoded { .. });
        let portable = expect(vm, self.hooks.portable.filter(|_| !is_stored))?;
        let (maximum, _, buffer) = (self.small_number(vm)? / 2, self.number(vm)?, self.value(vm)?);
        let buffer = expect(vm, buffer.as_kind(vm, Kind::SharedArrayBuffer))?;
        (portable.receive_memory)(vm, Buffer(buffer), maximum.into()).map(Value::from)
    }

    fn shared(&mut self, vm: &mut Vm) -> Completion<Object> {
        let place = self.number(vm)?;
        match expect(vm, self.shared.get(place as usize))?.clone() {
            Shared::Bytes(bytes) => Ok(Buffer::from_shared(vm, bytes)?.0),
            Shared::Module(module) => (expect(vm, self.hooks.portable)?.receive_module)(vm, module),
        }
    }

    /// Reads up to the end tag, and the count after it.
    fn properties(&mut self, vm: &mut Vm, object: Object, end: u8) -> Completion<()> {
        let mut count = 0;
        while !self.eat(end) {
            vm.poll()?;
            if self.eat(tag::LATIN1) {
                self.narrow_property(vm, object)?;
            } else {
                let key = self.key(vm)?;
                self.property(vm, object, key)?;
            }
            count += 1;
        }
        if self.number(vm)? == count { Ok(()) } else { Err(corrupt(vm)) }
    }

    pub(super) fn key(&mut self, vm: &mut Vm) -> Completion<PropertyKey> {
        if self.eat(tag::LATIN1) {
            return self.counted_bytes(vm).map(|text| vm.key_from_units(Units::Latin1(text)));
        }
        let key = self.value(vm)?;
        expect(vm, Some(key).filter(|key| key.is_string() || key.is_number()))?.to_key(vm)
    }

    fn property(&mut self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<()> {
        let value = self.value(vm)?;
        if object.try_create_data_property(vm, key, value)? { Ok(()) } else { Err(corrupt(vm)) }
    }

    /// One whose key is in Latin-1, as nearly all are.
    #[inline]
    fn narrow_property(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        let (text, from) = (Units::Latin1(self.counted_bytes(vm)?), object.shape(vm));
        let place = (from.offset() as usize / size_of::<Value>() + text.len()) % REMEMBERED_STEPS;
        let is_same = |step: &Step| step.from == from && step.key.as_flat(vm).is_some_and(|key| key.units(vm) == text);
        if let Some(Step { key, to, .. }) = self.steps[place].filter(is_same) {
            let value = self.value(vm)?;
            // A hook may have reached the object through a cycle, and changed it.
            if object.shape(vm) == from {
                return object.append_slot(vm, to, value);
            }
            let key = key.to_key(vm);
            return object.create_data_property(vm, key, value);
        }
        let key = vm.key_from_units(text);
        self.property(vm, object, key)?;
        let to = object.shape(vm);
        if !to.is_owned(vm) && to.count(vm) == from.count(vm) + 1 {
            self.steps[place] = key.as_atom().map(|key| Step { from, key, to });
        }
        Ok(())
    }

    /// Makes an array of this length, and reads its first `count` elements.
    #[inline(always)]
    fn elements(&mut self, vm: &mut Vm, length: u32, count: u32) -> Completion<Object> {
        // Each element takes a byte at least. The rest gets its room as it comes, so that a few bytes cannot ask for much.
        let room = count.min(self.rest().len() as u32).min(tuning::elements::MAX_PREALLOCATED);
        let array = Object::array_of_holes(vm, room)?;
        array.write_array_length(vm, length);
        self.numbered(vm, array)?;
        for index in 0..count {
            vm.poll()?;
            if let Some(element) = self.value_or_hole(vm)?
                && !array.try_set_dense(vm, index, element)
            {
                array.create_data_property(vm, PropertyKey::index(index), element)?;
            }
        }
        Ok(array)
    }

    fn array(&mut self, vm: &mut Vm, is_dense: bool) -> Completion<Object> {
        let length = self.small_number(vm)?;
        let array = self.elements(vm, length, if is_dense { length } else { 0 })?;
        self.properties(vm, array, if is_dense { tag::DENSE_ARRAY_END } else { tag::SPARSE_ARRAY_END })?;
        if self.small_number(vm)? == length { Ok(array) } else { Err(corrupt(vm)) }
    }

    fn collection(&mut self, vm: &mut Vm, kind: Kind, end: u8) -> Completion<Object> {
        let collection = new_collection(vm, kind)?;
        self.numbered(vm, collection)?;
        while !self.eat(end) {
            vm.poll()?;
            let key = self.value(vm)?;
            let value = if kind == Kind::Map { self.value(vm)? } else { Value::TRUE };
            table_of(vm, collection).set(vm, key, value)?;
        }
        self.number(vm).map(|_| collection)
    }

    fn regexp(&mut self, vm: &mut Vm) -> Completion<Object> {
        let (source, bits) = (self.string(vm)?, self.number(vm)?);
        let letters = (0..).zip(REGEXP_FLAGS).filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, &letter)| letter);
        let flags = JsString::from_units(vm, Units::Latin1(&Vec::from_iter(letters)))?;
        let pattern = vm.attempt(|vm| Pattern::parse(vm, source, flags))?;
        Ok(expect(vm, pattern.ok())?.instantiate(vm))
    }

    fn buffer(&mut self, vm: &mut Vm, is_resizable: bool) -> Completion<Object> {
        let (length, max_length) = (self.number(vm)?, is_resizable.then(|| self.number(vm)).transpose()?);
        if max_length.is_some_and(|most| !(length..=Buffer::MAX_LENGTH).contains(&most)) {
            return Err(corrupt(vm));
        }
        let (bytes, prototype) = (self.take(vm, length)?, vm.intrinsic(Intrinsic::ArrayBufferPrototype));
        let buffer = Buffer::new(vm, Kind::ArrayBuffer, prototype, length, max_length)?;
        let span = buffer.span(vm);
        vm.heap.region.edit_span(span).copy_from_slice(bytes);
        Ok(buffer.0)
    }

    fn view(&mut self, vm: &mut Vm, buffer: Buffer) -> Completion<Object> {
        let (letter, offset, size) = (self.number(vm)?, self.number(vm)?, self.number(vm)?);
        let flags = if self.version >= FIRST_VERSION_WITH_VIEW_FLAGS { self.number(vm)? } else { 0 };
        let &(_, kind, prototype) = expect(vm, VIEWS.iter().find(|&&(known, ..)| u64::from(known) == letter))?;
        let is_aligned = (offset | size).is_multiple_of(1 << kind.element_shift());
        if !is_aligned || offset.checked_add(size).is_none_or(|end| end > buffer.len(vm)) {
            return Err(corrupt(vm));
        }
        let tracks_length = flags & VIEW_TRACKS_LENGTH != 0 && buffer.is_resizable(vm);
        let view = Object::of_kind(vm, kind, prototype)?;
        View::attach(vm, view, buffer, offset, (!tracks_length).then_some(size >> kind.element_shift()));
        self.numbered(vm, view)
    }

    fn error(&mut self, vm: &mut Vm) -> Completion<Object> {
        let known = ERRORS.into_iter().find(|&(letter, ..)| self.eat(letter));
        let error =
            Object::of_kind(vm, Kind::Error, known.map_or(Intrinsic::ErrorPrototype, |(.., prototype)| prototype))?;
        self.numbered(vm, error)?;
        error.define(vm, name::stack, Value::UNDEFINED, Attributes::HIDDEN)?;
        while !self.eat(tag::ERROR_END) {
            let (key, part) = match self.byte(vm)? {
                tag::ERROR_MESSAGE => (name::message, self.string(vm)?.into()),
                tag::ERROR_STACK => (name::stack, self.string(vm)?.into()),
                tag::ERROR_CAUSE => (name::cause, self.value(vm)?),
                _ => return Err(corrupt(vm)),
            };
            error.define(vm, key, part, Attributes::HIDDEN)?;
        }
        Ok(error)
    }

    fn host_object(&mut self, vm: &mut Vm) -> Completion {
        match self.hooks.host_objects {
            HostObjects::Refused => Err(corrupt(vm)),
            HostObjects::Described(revive) => {
                let description = self.value(vm)?;
                revive.call(vm, Value::UNDEFINED, &[description])
            }
            HostObjects::Encoded { hook, .. } => {
                let found = hook.call(vm, Value::UNDEFINED, &[self.position.into()])?;
                let end = found.get(vm, PropertyKey::index(1))?.to_length(vm)?;
                self.position = self.position.max(end as usize);
                found.get(vm, PropertyKey::index(0))
            }
        }
    }
}
