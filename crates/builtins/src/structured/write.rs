//! From values to bytes.

use super::copy::has_plain_shape;
use super::format::{ERRORS, REGEXP_FLAGS, VIEW_HAS_RESIZABLE_BUFFER, VIEW_TRACKS_LENGTH, VIEWS, tag};
use super::short_forms::WrittenLayouts;
use super::{Hooks, HostObjects, Mark, Shared};
use crate::collections::table_of;
use crate::json::enumerable_keys;
use glowplug_vm::for_builtins::{
    BigInt, Buffer, ByteSpan, Cell, Completion, Flags, JsString, Kind, List, Object, Pattern, PropertyKey, Shape,
    Table, Throw, Units, Unpacked, Value, Values, View, Vm, name,
};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Most messages need no more.
const FIRST_CAPACITY: usize = 128;
/// A getter can make data that has no end, so after each this many bytes the output is compared with the heap's limit.
const CHECKED_STEP: usize = 1 << 20;
/// The rest of an array is expected to be like this many of its first elements, so that the table of objects grows only once.
const SAMPLED_ELEMENTS: u32 = 16;
/// It bounds what a wrong guess costs.
const MOST_EXPECTED_OBJECTS: usize = 1 << 16;

/// It stays on the stack, where the collector sees what it holds.
pub(super) struct Writer<'a> {
    hooks: &'a Hooks,
    bytes: Vec<u8>,
    shared: Vec<Shared>,
    checked_length: usize,
    /// Keeps them alive, so that no other object can get the offset of one.
    objects: List,
    /// From each object's offset to its number, unless the hooks have a map for that.
    numbers: FxHashMap<u32, u32>,
    /// From each transferred buffer to its place.
    places: Option<Table>,
    pub(super) layouts: WrittenLayouts,
}

/// The bytes, with no header, and what they name beside themselves.
pub fn serialize(vm: &mut Vm, value: Value, hooks: &Hooks) -> Completion<(Vec<u8>, Vec<Shared>)> {
    let mut writer = Writer {
        hooks,
        bytes: Vec::with_capacity(FIRST_CAPACITY),
        shared: Vec::new(),
        checked_length: CHECKED_STEP,
        objects: List::new(),
        numbers: FxHashMap::default(),
        places: hooks.transferred.map(|buffers| places_of(vm, buffers)).transpose()?,
        layouts: WrittenLayouts::default(),
    };
    if writer.may_claim_tree() {
        writer.bytes.push(tag::TREE);
    }
    writer.value(vm, value)?;
    Ok((writer.bytes, writer.shared))
}

fn places_of(vm: &mut Vm, buffers: Object) -> Completion<Table> {
    let places = Table::new(vm, 0);
    for index in buffers.stored_indices(vm) {
        let buffer = buffers.get(vm, PropertyKey::index(index))?;
        places.set(vm, buffer, index.into())?;
    }
    Ok(places)
}

/// While such an object keeps its shape, key number `n` is in slot `n`.
#[inline]
fn is_regular(vm: &Vm, object: Object) -> bool {
    object.is(vm, Kind::Ordinary)
        && object.has_no_elements(vm)
        && !object.shape(vm).has(vm, Shape::OWNED | Shape::IRREGULAR)
}

impl Writer<'_> {
    /// Whether the first byte is `TREE` until an object is met again. A later value of a stream could refer to any object.
    fn may_claim_tree(&self) -> bool {
        self.hooks.has_short_forms && self.hooks.numbered.is_none()
    }

    #[inline(always)]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    #[inline(always)]
    pub(super) fn tagged(&mut self, tag: u8, numbers: &[u64]) {
        self.bytes.push(tag);
        numbers.iter().for_each(|&number| self.number(number));
    }

    fn double(&mut self, tag: u8, number: f64) {
        self.bytes.push(tag);
        self.bytes.extend(number.to_le_bytes());
    }

    fn bigint(&mut self, vm: &Vm, tag: u8, bigint: BigInt) {
        let limbs = bigint.limbs(vm);
        self.tagged(tag, &[(size_of_val(limbs) as u64) << 1 | u64::from(bigint.is_negative(vm))]);
        self.bytes.extend(limbs.iter().flat_map(|limb| limb.to_le_bytes()));
    }

    #[inline]
    pub(super) fn string(&mut self, vm: &mut Vm, string: JsString) {
        match string.flatten(vm).units(vm) {
            Units::Latin1(bytes) => {
                self.tagged(tag::LATIN1, &[bytes.len() as u64]);
                self.bytes.extend_from_slice(bytes);
            }
            // Equal strings give equal bytes, however they are held.
            Units::Utf16(units) if units.iter().all(|&unit| unit <= 0xff) => {
                self.tagged(tag::LATIN1, &[units.len() as u64]);
                self.bytes.extend(units.iter().map(|&unit| unit as u8));
            }
            Units::Utf16(units) => {
                self.tagged(tag::UTF16, &[size_of_val(units) as u64]);
                self.bytes.extend_from_slice(bytemuck::cast_slice(units));
            }
        }
    }

    fn span(&mut self, vm: &mut Vm, span: ByteSpan) -> Completion<()> {
        if self.bytes.try_reserve(span.len).is_err() {
            return Err(self.hooks.refuse(vm, "Data cannot be cloned, out of memory."));
        }
        self.bytes.extend_from_slice(&vm.heap.region.read_span(span));
        Ok(())
    }

    #[inline(always)]
    fn int(&mut self, int: i32) {
        self.tagged(tag::INT32, &[u64::from((int << 1 ^ int >> 31) as u32)]);
    }

    /// The most common kinds of value take no call here.
    #[inline(always)]
    pub(super) fn value(&mut self, vm: &mut Vm, value: Value) -> Completion<()> {
        if let Some(int) = value.as_int() {
            self.int(int);
        } else if let Some(string) = value.as_string() {
            self.string(vm, string);
        } else if let Some(object) = value.as_object() {
            self.any_object(vm, object)?;
        } else {
            self.any_value(vm, value)?;
        }
        if self.bytes.len() > self.checked_length { self.check_length(vm) } else { Ok(()) }
    }

    fn any_value(&mut self, vm: &mut Vm, value: Value) -> Completion<()> {
        match value.unpack() {
            Unpacked::Undefined => self.bytes.push(tag::UNDEFINED),
            Unpacked::Null => self.bytes.push(tag::NULL),
            Unpacked::Boolean(truth) => self.bytes.push(if truth { tag::TRUE } else { tag::FALSE }),
            Unpacked::Number(number) => match Value::number(number).as_int() {
                Some(int) => self.int(int),
                None => self.double(tag::DOUBLE, number),
            },
            Unpacked::BigInt(bigint) => self.bigint(vm, tag::BIGINT, bigint),
            Unpacked::String(string) => self.string(vm, string),
            Unpacked::Symbol(_) => return Err(self.cannot_clone(vm, value)),
            Unpacked::Object(object) => self.any_object(vm, object)?,
        }
        Ok(())
    }

    #[cold]
    fn check_length(&mut self, vm: &mut Vm) -> Completion<()> {
        if self.bytes.len() > vm.options.heap.limit {
            return Err(self.hooks.refuse(vm, "Data cannot be cloned, out of memory."));
        }
        self.checked_length = self.bytes.len() + CHECKED_STEP;
        vm.poll()
    }

    #[cold]
    fn cannot_clone(&self, vm: &mut Vm, value: Value) -> Throw {
        let shown = match value.as_object() {
            Some(object) if object.is(vm, Kind::Function) => {
                crate::function::source_text(vm, value.assume()).map(|text| text.to_rust(vm))
            }
            Some(object) => Ok(format!("#<{}>", object.constructor_name(vm))),
            None => Ok(value.display(vm)),
        };
        shown.map_or_else(|throw| throw, |shown| self.hooks.refuse(vm, &format!("{shown} could not be cloned.")))
    }

    /// The number that the object has had since an earlier meeting.
    fn number_of(&self, vm: &mut Vm, object: Object) -> Option<u64> {
        match self.hooks.table_of_numbered(vm) {
            Some(table) => Some(table.get(vm, object.into())?.as_int()? as u64),
            None => self.numbers.get(&object.offset()).map(|&number| number.into()),
        }
    }

    fn give_number(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        if let Some(table) = self.hooks.table_of_numbered(vm) {
            return table.set(vm, object.into(), table.len(vm).into());
        }
        self.numbers.insert(object.offset(), self.objects.len());
        self.objects.push(vm, object)
    }

    /// `number_of`, and `give_number` if it has none.
    #[inline]
    fn meet(&mut self, vm: &mut Vm, object: Object) -> Completion<Option<u64>> {
        if self.hooks.numbered.is_some() {
            let number = self.number_of(vm, object);
            return if number.is_some() { Ok(number) } else { self.give_number(vm, object).map(|()| None) };
        }
        match self.numbers.entry(object.offset()) {
            Entry::Occupied(known) => Ok(Some((*known.get()).into())),
            Entry::Vacant(place) => {
                place.insert(self.objects.len());
                self.objects.push(vm, object).map(|()| None)
            }
        }
    }

    fn any_object(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        vm.check_stack()?;
        // A view gets its number after its buffer.
        let view = View::from_value(vm, object.into());
        if let Some(number) = if view.is_some() { self.number_of(vm, object) } else { self.meet(vm, object)? } {
            if self.may_claim_tree() {
                self.bytes[0] = tag::PADDING;
            }
            self.tagged(tag::REFERENCE, &[number]);
            return Ok(());
        }
        if let Some(view) = view {
            return self.view(vm, view);
        }
        let is_plain = has_plain_shape(vm, object);
        match (if is_plain { None } else { Mark::of(vm, object) }, self.hooks.host_objects) {
            (Some(Mark::Plain), _) => self.ordinary(vm, object),
            (Some(Mark::Host), HostObjects::Refused) => Err(self.cannot_clone(vm, object.into())),
            (Some(Mark::Host), HostObjects::Described(describe)) => {
                let description = describe.call(vm, Value::UNDEFINED, &[object.into()])?;
                self.bytes.push(tag::HOST_OBJECT);
                self.value(vm, description)
            }
            _ => self.by_kind(vm, object),
        }
    }

    #[inline]
    fn by_kind(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        let number = |vm: &Vm| object.internal(vm, 0).as_number().unwrap_or(f64::NAN);
        match object.kind(vm) {
            Kind::Ordinary => return self.ordinary(vm, object),
            Kind::Array => return self.array(vm, object),
            Kind::Map | Kind::Set => return self.collection(vm, object),
            Kind::ArrayBuffer | Kind::SharedArrayBuffer => return self.buffer(vm, Buffer(object)),
            Kind::Error => return self.error(vm, object),
            Kind::WasmModule | Kind::WasmMemory => return self.portable(vm, object),
            Kind::Date => self.double(tag::DATE, number(vm)),
            Kind::NumberObject => self.double(tag::NUMBER_OBJECT, number(vm)),
            Kind::BooleanObject if object.internal(vm, 0) == Value::TRUE => self.bytes.push(tag::TRUE_OBJECT),
            Kind::BooleanObject => self.bytes.push(tag::FALSE_OBJECT),
            Kind::BigIntObject => self.bigint(vm, tag::BIGINT_OBJECT, object.internal(vm, 0).assume()),
            Kind::StringObject => {
                self.bytes.push(tag::STRING_OBJECT);
                self.string(vm, object.internal(vm, 0).assume());
            }
            Kind::RegExp => self.regexp(vm, Pattern::of(vm, object)),
            _ => return Err(self.cannot_clone(vm, object.into())),
        }
        Ok(())
    }

    fn portable(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        let is_stored = matches!(self.hooks.host_objects, HostObjects::Encoded { .. });
        let portable =
            self.hooks.portable.filter(|_| !is_stored).ok_or_else(|| self.cannot_clone(vm, object.into()))?;
        if object.is(vm, Kind::WasmModule) {
            self.tagged(tag::WASM_MODULE, &[self.shared.len() as u64]);
            self.shared.push(Shared::Module((portable.share_module)(vm, object)?));
            return Ok(());
        }
        let (buffer, maximum) =
            (portable.share_memory)(vm, object)?.ok_or_else(|| self.cannot_clone(vm, object.into()))?;
        // The maximum is written as a signed number.
        self.tagged(tag::WASM_MEMORY, &[2 * maximum, 0]);
        self.any_object(vm, buffer.0)
    }

    #[inline]
    fn ordinary(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        if self.hooks.has_short_forms && is_regular(vm, object) {
            return self.by_layout(vm, object);
        }
        self.bytes.push(tag::OBJECT);
        let keys = enumerable_keys(vm, object)?;
        let count = self.properties(vm, object, keys, 0)?;
        self.tagged(tag::OBJECT_END, &[count]);
        Ok(())
    }

    /// Writes those of the keys from `first` on that no getter has deleted meanwhile, and gives their count.
    fn properties(&mut self, vm: &mut Vm, object: Object, keys: Values, first: u32) -> Completion<u64> {
        let (shape, mut count) = (object.shape(vm), 0);
        let is_regular = is_regular(vm, object);
        for index in first..keys.len(vm) {
            let key = PropertyKey::from_stored(keys.get(vm, index));
            let value = if is_regular && object.shape(vm) == shape {
                object.slot(vm, index)
            } else if let Some(property) = object.get_own_property(vm, key)? {
                property.get(vm, object.into())?
            } else {
                continue;
            };
            self.value(vm, key.as_index().map_or(key.to_stored(), Value::from))?;
            self.value(vm, value)?;
            count += 1;
        }
        Ok(count)
    }

    fn array(&mut self, vm: &mut Vm, array: Object) -> Completion<()> {
        let length = array.array_length(vm);
        let is_dense = length <= array.capacity(vm) && (0..length).all(|index| array.dense(vm, index).is_some());
        let has_only_elements = is_dense && array.shape(vm).count(vm) == 0;
        if has_only_elements && self.hooks.has_short_forms {
            self.tagged(tag::ONLY_ELEMENTS, &[length.into()]);
            return self.elements(vm, array, length);
        }
        let keys = if has_only_elements { Values::EMPTY } else { enumerable_keys(vm, array)? };
        self.tagged(if is_dense { tag::DENSE_ARRAY } else { tag::SPARSE_ARRAY }, &[length.into()]);
        let element_count = if is_dense { length } else { 0 };
        self.elements(vm, array, element_count)?;
        let count = self.properties(vm, array, keys, element_count)?;
        self.tagged(if is_dense { tag::DENSE_ARRAY_END } else { tag::SPARSE_ARRAY_END }, &[count, length.into()]);
        Ok(())
    }

    #[inline]
    fn elements(&mut self, vm: &mut Vm, array: Object, count: u32) -> Completion<()> {
        let objects_before = self.numbers.len();
        for index in 0..count {
            match array.dense(vm, index) {
                Some(element) => self.value(vm, element)?,
                // A getter in an earlier element has changed the array.
                None => self.property_or_hole(vm, array, PropertyKey::index(index))?,
            }
            if index + 1 == SAMPLED_ELEMENTS {
                let per_element = (self.numbers.len() - objects_before) / SAMPLED_ELEMENTS as usize;
                self.numbers.reserve((per_element * (count - SAMPLED_ELEMENTS) as usize).min(MOST_EXPECTED_OBJECTS));
            }
        }
        Ok(())
    }

    #[cold]
    pub(super) fn property_or_hole(&mut self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<()> {
        let Some(property) = object.get_own_property(vm, key)? else {
            self.bytes.push(tag::HOLE);
            return Ok(());
        };
        property.get(vm, object.into()).and_then(|value| self.value(vm, value))
    }

    fn collection(&mut self, vm: &mut Vm, collection: Object) -> Completion<()> {
        let (is_map, mut cursor) = (collection.is(vm, Kind::Map), table_of(vm, collection).cursor());
        // A getter in an entry may change the collection.
        let mut items = List::new();
        while let Some((key, value)) = cursor.next(vm) {
            items.push(vm, key)?;
            if is_map {
                items.push(vm, value)?;
            }
        }
        self.bytes.push(if is_map { tag::MAP } else { tag::SET });
        (0..items.len()).try_for_each(|index| self.value(vm, items.get(vm, index)))?;
        self.tagged(if is_map { tag::MAP_END } else { tag::SET_END }, &[items.len().into()]);
        Ok(())
    }

    fn regexp(&mut self, vm: &mut Vm, pattern: Pattern) {
        self.bytes.push(tag::REGEXP);
        self.string(vm, pattern.source(vm).into());
        let is_set = |letter: u8| Flags::parse(&[letter]).is_some_and(|flag| pattern.has_flag(vm, flag));
        self.number((0..).zip(REGEXP_FLAGS).map(|(bit, &letter)| u64::from(is_set(letter)) << bit).sum());
    }

    fn buffer(&mut self, vm: &mut Vm, buffer: Buffer) -> Completion<()> {
        if buffer.0.is(vm, Kind::SharedArrayBuffer) {
            if matches!(self.hooks.host_objects, HostObjects::Encoded { .. }) {
                return Err(self.cannot_clone(vm, buffer.0.into()));
            }
            self.tagged(tag::SHARED_BUFFER, &[self.shared.len() as u64]);
            self.shared.push(Shared::Bytes(buffer.share(vm)?));
            return Ok(());
        }
        if let Some(place) = self.places.and_then(|places| places.get(vm, buffer.0.into())?.as_number()) {
            self.tagged(tag::TRANSFERRED_BUFFER, &[place as u64]);
            return Ok(());
        }
        if buffer.is_detached(vm) {
            return Err(self.hooks.refuse(vm, "An ArrayBuffer is detached and could not be cloned."));
        }
        if buffer.is_resizable(vm) {
            self.tagged(tag::RESIZABLE_BUFFER, &[buffer.len(vm), buffer.max_length(vm)]);
        } else {
            self.tagged(tag::BUFFER, &[buffer.len(vm)]);
        }
        self.span(vm, buffer.span(vm))
    }

    fn view(&mut self, vm: &mut Vm, view: View) -> Completion<()> {
        if let HostObjects::Encoded { hook, takes_views: true } = self.hooks.host_objects {
            self.give_number(vm, view.0)?;
            return self.encoded(vm, hook, view.0);
        }
        let (buffer, kind) = (view.buffer(vm), view.0.kind(vm));
        self.any_object(vm, buffer.0)?;
        self.give_number(vm, view.0)?;
        let letter = VIEWS.iter().find(|&&(_, known, _)| known == kind).map(|&(letter, ..)| letter);
        let Some((letter, length)) = letter.zip(view.checked_len(vm)) else {
            return Err(self.cannot_clone(vm, view.0.into()));
        };
        let is_resizable = buffer.is_resizable(vm);
        let flags = u64::from(is_resizable && view.tracks_length(vm)) * VIEW_TRACKS_LENGTH
            + u64::from(is_resizable && buffer.0.is(vm, Kind::ArrayBuffer)) * VIEW_HAS_RESIZABLE_BUFFER;
        self.tagged(tag::VIEW, &[letter.into(), view.byte_offset(vm), length << kind.element_shift(), flags]);
        Ok(())
    }

    fn encoded(&mut self, vm: &mut Vm, hook: Object, object: Object) -> Completion<()> {
        let pieces = hook.call(vm, Value::UNDEFINED, &[object.into()])?.require_object(vm, "The list of views")?;
        let pieces = pieces.to_list(vm)?;
        self.bytes.push(tag::HOST_OBJECT);
        for index in 0..pieces.len() {
            let piece = View::from_value(vm, pieces.get(vm, index));
            let span = piece.ok_or_else(|| vm.type_error("A host object must be encoded as views"))?.span(vm);
            self.span(vm, span)?;
        }
        Ok(())
    }

    fn error(&mut self, vm: &mut Vm, error: Object) -> Completion<()> {
        let own_value = |vm: &mut Vm, key| -> Completion<Option<Value>> {
            Ok(error.get_own_property(vm, key)?.filter(|own| own.accessor().is_none()).map(|own| own.value))
        };
        let (message, cause) = (own_value(vm, name::message)?, own_value(vm, name::cause)?);
        let type_name = error.get(vm, name::name)?.to_string(vm)?.to_rust(vm);
        self.bytes.push(tag::ERROR);
        self.bytes.extend(ERRORS.iter().find(|&&(_, known, _)| known == type_name).map(|&(letter, ..)| letter));
        let message = message.map(|message| message.to_string(vm)).transpose()?.map(Value::from);
        let stack = Some(error.get(vm, name::stack)?).filter(|stack| stack.is_string());
        for (letter, part) in [(tag::ERROR_MESSAGE, message), (tag::ERROR_STACK, stack), (tag::ERROR_CAUSE, cause)] {
            if let Some(part) = part {
                self.bytes.push(letter);
                self.value(vm, part)?;
            }
        }
        self.bytes.push(tag::ERROR_END);
        Ok(())
    }
}
