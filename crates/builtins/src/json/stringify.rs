//! <https://tc39.es/ecma262/#sec-json.stringify>

use super::enumerable_keys;
use super::parse::{Unit, first_special};
use glowplug_vm::for_builtins::{
    Call, Cell, Completion, Flat, InterestingKey, JsString, Kind, List, Object, PropertyKey, Shape, StringBuilder,
    Table, Throw, Units, Unpacked, Value, Values, Vm, name, number,
};
use smallvec::SmallVec;
use std::collections::HashMap;

const MAX_GAP: u32 = 10;
/// Scripts can make data that has no end, so there is a limit. A replacer does that most easily, and most slowly.
const MAX_DEPTH: usize = 1 << 21;
const MAX_DEPTH_WITH_REPLACER: usize = 1 << 16;
/// Among this many outer levels, a cycle is found by searching.
const SEARCHED_LEVELS: usize = 32;
const CELLS_PER_LEVEL: u32 = 3;

/// <https://tc39.es/ecma262/#sec-quotejsonstring>
fn push_quoted(out: &mut StringBuilder, text: Units) {
    out.push_byte(b'"');
    match text {
        Units::Latin1(bytes) => push_escaped(out, bytes),
        Units::Utf16(mut units) => loop {
            let mut well_formed = 0;
            let lone = char::decode_utf16(units.iter().copied())
                .find_map(|character| character.map(|character| well_formed += character.len_utf16()).err());
            push_escaped(out, &units[..well_formed]);
            let Some(lone) = lone else { break };
            out.push_str(&format!("\\u{:04x}", lone.unpaired_surrogate()));
            units = &units[well_formed + 1..];
        },
    }
    out.push_byte(b'"');
}

#[inline]
fn push_escaped<U: Unit>(out: &mut StringBuilder, mut text: &[U]) {
    loop {
        let (plain, rest) = text.split_at(U::plain_prefix(text));
        out.push_units(U::units(plain));
        let Some((&special, rest)) = rest.split_first() else { return };
        out.push_byte(b'\\');
        match special.into() as u8 {
            0x08 => out.push_byte(b'b'),
            0x09 => out.push_byte(b't'),
            0x0a => out.push_byte(b'n'),
            0x0c => out.push_byte(b'f'),
            0x0d => out.push_byte(b'r'),
            control @ ..0x20 => out.push_str(&format!("u{control:04x}")),
            other => out.push_byte(other),
        }
        text = rest;
    }
}

/// `push_quoted`, with a quicker way for the short and plain strings that most are.
#[inline(always)]
fn push_string(out: &mut StringBuilder, vm: &Vm, string: Flat) {
    let Some((units, len)) = string.short_latin1(vm) else { return push_quoted(out, string.units(vm)) };
    let special = |shift: u32| u128::from(first_special((u128::from_le_bytes(units) >> shift) as u64)) << shift;
    if ((special(0) | special(u64::BITS)).trailing_zeros() as usize) < 8 * len {
        return push_quoted(out, string.units(vm));
    }
    out.push_byte(b'"');
    out.push_prefix(&units, len);
    out.push_byte(b'"');
}

/// An object or array that is being written.
#[derive(Clone, Copy)]
struct Level {
    /// What led to it.
    key: PropertyKey,
    object: Object,
    /// `None` for an array.
    keys: Option<Values>,
    /// While the object has this shape, key number `n` is in slot `n`.
    regular_shape: Option<Shape>,
    next: u64,
    count: u64,
    /// The length of the output after its opening bracket.
    opened: usize,
}

/// It stays on the stack, where the collector sees what it holds.
struct Writer {
    out: StringBuilder,
    replacer: Option<Object>,
    /// The only keys to write, if the script listed them.
    listed_keys: Option<Values>,
    gap: StringBuilder,
    /// Outermost first.
    path: SmallVec<[Level; 8]>,
    /// Keeps alive the cells of each level, once the path has outgrown the stack.
    kept: List,
    /// The level of each object past the searched ones, by its offset.
    deep_levels: Option<HashMap<u32, usize>>,
}

impl Writer {
    /// What is to be written for a property: `None` for a value that JSON lacks.
    /// <https://tc39.es/ecma262/#sec-serializejsonproperty>
    #[inline(always)]
    fn prepare(&self, vm: &mut Vm, holder: Object, key: PropertyKey, mut value: Value) -> Completion<Option<Value>> {
        let method = match value.as_object() {
            Some(object) => object.get_interesting(vm, InterestingKey::ToJson)?,
            None if value.as_bigint().is_some() => value.get(vm, name::toJSON)?,
            None => Value::UNDEFINED,
        };
        if let Some(method) = method.as_callable(vm) {
            let key = key.to_value(vm);
            value = method.call(vm, value, &[key])?;
        }
        if let Some(replacer) = self.replacer {
            let key = key.to_value(vm);
            value = replacer.call(vm, holder.into(), &[key, value])?;
        }
        Ok((!value.is_undefined() && value.as_symbol().is_none() && value.as_callable(vm).is_none()).then_some(value))
    }

    #[inline(always)]
    fn push_ascii(&mut self, text: &str) {
        self.out.push_units(Units::Latin1(text.as_bytes()));
    }

    /// Writes a primitive, or opens a level.
    #[inline(always)]
    fn write(&mut self, vm: &mut Vm, key: PropertyKey, value: Value) -> Completion<()> {
        match (value.as_int(), value.unpack()) {
            (Some(integer), _) => self.push_ascii(itoa::Buffer::new().format(integer)),
            (_, Unpacked::String(string)) => {
                let flat = string.flatten(vm);
                push_string(&mut self.out, vm, flat)
            }
            (_, Unpacked::Number(number)) if number.is_finite() => self.push_ascii(number::Text::default().of(number)),
            (_, Unpacked::Boolean(truth)) => {
                self.out.push_prefix(if truth { b"true " } else { b"false" }, 5 - usize::from(truth))
            }
            (_, Unpacked::BigInt(_)) => return Err(vm.type_error("Do not know how to serialize a BigInt")),
            (_, Unpacked::Object(object)) => return self.write_any_object(vm, key, object),
            _ => self.push_ascii("null"),
        }
        Ok(())
    }

    fn write_any_object(&mut self, vm: &mut Vm, key: PropertyKey, object: Object) -> Completion<()> {
        let primitive = match object.kind(vm) {
            Kind::NumberObject => Value::from(object).to_number(vm)?.into(),
            Kind::StringObject => Value::from(object).to_string(vm)?.into(),
            Kind::BooleanObject | Kind::BigIntObject => object.internal(vm, 0),
            Kind::RawJson => {
                self.out.push(vm, object.internal(vm, 0).assume());
                return Ok(());
            }
            _ => return self.open(vm, key, object),
        };
        self.write_unwrapped(vm, key, primitive)
    }

    #[cold]
    fn write_unwrapped(&mut self, vm: &mut Vm, key: PropertyKey, primitive: Value) -> Completion<()> {
        self.write(vm, key, primitive)
    }

    fn open(&mut self, vm: &mut Vm, key: PropertyKey, object: Object) -> Completion<()> {
        let (is_array, depth) = (object.is_array(vm)?, self.path.len());
        let mut repeated = self.path.iter().take(SEARCHED_LEVELS).position(|level| level.object == object);
        if depth >= SEARCHED_LEVELS {
            repeated = repeated.or(self.deep_levels.get_or_insert_default().insert(object.offset(), depth));
        }
        if let Some(start) = repeated {
            return Err(self.circular(vm, start, key));
        }
        if depth >= if self.replacer.is_some() { MAX_DEPTH_WITH_REPLACER } else { MAX_DEPTH } {
            return Err(vm.overflow());
        }
        let regular_shape = object.regular_shape(vm).filter(|_| self.listed_keys.is_none());
        let keys = (!is_array).then(|| self.listed_keys.map_or_else(|| enumerable_keys(vm, object), Ok)).transpose()?;
        let count = match keys {
            Some(keys) => keys.len(vm).into(),
            None => object.length(vm)?,
        };
        self.out.push_byte(if is_array { b'[' } else { b'{' });
        let level = Level { key, object, keys, regular_shape, next: 0, count, opened: self.out.len() };
        if self.path.spilled() || depth == self.path.inline_size() {
            self.keep(vm, &level)?;
        }
        self.path.push(level);
        Ok(())
    }

    /// Adds to `kept` the levels that it lacks, and a new one.
    fn keep(&mut self, vm: &mut Vm, new: &Level) -> Completion<()> {
        for level in self.path[(self.kept.len() / CELLS_PER_LEVEL) as usize..].iter().chain([new]) {
            let cells = [Some(level.object.into()), level.keys.map(Value::cell), level.regular_shape.map(Value::cell)];
            cells.into_iter().try_for_each(|cell| self.kept.push(vm, cell.unwrap_or(Value::UNDEFINED)))?;
        }
        Ok(())
    }

    fn close(&mut self, vm: &mut Vm, level: Level) -> Completion<()> {
        self.path.pop();
        self.kept.truncate(CELLS_PER_LEVEL * self.path.len() as u32);
        if let Some(deep_levels) = self.deep_levels.as_mut().filter(|_| self.path.len() >= SEARCHED_LEVELS) {
            deep_levels.remove(&level.object.offset());
        }
        if self.out.len() > level.opened {
            self.break_line();
        }
        self.out.push_byte(if level.keys.is_some() { b'}' } else { b']' });
        self.out.check_length(vm)
    }

    /// Writes the rest of every open level.
    fn finish(&mut self, vm: &mut Vm) -> Completion<()> {
        while let Some(&(mut level)) = self.path.last() {
            let depth = self.path.len();
            while level.next < level.count && self.path.len() == depth {
                match level.keys {
                    Some(keys) => self.write_property(vm, &level, keys)?,
                    None => self.write_element(vm, &level)?,
                }
                level.next += 1;
            }
            if self.path.len() == depth {
                self.close(vm, level)?;
            } else {
                self.path[depth - 1].next = level.next;
            }
        }
        Ok(())
    }

    #[inline]
    fn break_line(&mut self) {
        if !self.gap.is_empty() {
            self.out.push_byte(b'\n');
            (0..self.path.len()).for_each(|_| self.out.push_units(self.gap.units()));
        }
    }

    #[inline(always)]
    fn begin_member(&mut self, vm: &mut Vm, is_first: bool) -> Completion<()> {
        if !is_first {
            self.out.push_byte(b',');
        }
        self.break_line();
        self.out.check_length(vm)?;
        vm.poll()
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonarray>
    #[inline(always)]
    fn write_element(&mut self, vm: &mut Vm, level: &Level) -> Completion<()> {
        self.begin_member(vm, level.next == 0)?;
        let key = PropertyKey::from_position(vm, level.next);
        let value = level.object.get(vm, key)?;
        let value = self.prepare(vm, level.object, key, value)?;
        self.write(vm, key, value.unwrap_or(Value::NULL))
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonobject>
    #[inline(always)]
    fn write_property(&mut self, vm: &mut Vm, level: &Level, keys: Values) -> Completion<()> {
        let (object, index) = (level.object, level.next as u32);
        let key = PropertyKey::from_stored(keys.get(vm, index));
        let value =
            if level.regular_shape == Some(object.shape(vm)) { object.slot(vm, index) } else { object.get(vm, key)? };
        let Some(value) = self.prepare(vm, object, key, value)? else { return Ok(()) };
        self.begin_member(vm, self.out.len() == level.opened)?;
        let name = key.to_value(vm).assume::<JsString>().flatten(vm);
        push_string(&mut self.out, vm, name);
        self.out.push_byte(b':');
        if !self.gap.is_empty() {
            self.out.push_byte(b' ');
        }
        self.write(vm, key, value)
    }

    #[cold]
    fn circular(&self, vm: &mut Vm, start: usize, closing: PropertyKey) -> Throw {
        let step = |key: PropertyKey| match key.as_index() {
            Some(index) => format!("index {index}"),
            None => format!("property '{}'", key.display(vm)),
        };
        let object =
            |level: usize| format!("object with constructor '{}'", self.path[level].object.constructor_name(vm));
        let mut message = format!("Converting circular structure to JSON\n    --> starting at {}", object(start));
        let depth = self.path.len();
        for level in start + 1..depth {
            if level == start + 1 || level == depth - 1 {
                message += &format!("\n    |     {} -> {}", step(self.path[level].key), object(level));
            } else if level == start + 2 {
                message += "\n    |     ...";
            }
        }
        message += &format!("\n    --- {} closes the circle", step(closing));
        vm.type_error(&message)
    }
}

fn is_wrapper(vm: &Vm, value: Value, kind: Kind) -> bool {
    value.as_kind(vm, kind).is_some()
}

fn listed_keys(vm: &mut Vm, list: Object) -> Completion<Values> {
    let (mut keys, seen) = (List::new(), Table::new(vm, 0));
    for index in 0..list.length(vm)? {
        vm.poll()?;
        let item = list.get_at(vm, index)?;
        if item.is_string()
            || item.is_number()
            || is_wrapper(vm, item, Kind::StringObject)
            || is_wrapper(vm, item, Kind::NumberObject)
        {
            let key = item.to_string(vm)?.to_key(vm).to_stored();
            if !seen.contains(vm, key) {
                seen.set(vm, key, Value::TRUE)?;
                keys.push(vm, key)?;
            }
        }
    }
    keys.into_values(vm)
}

fn gap(vm: &mut Vm, space: Value) -> Completion<StringBuilder> {
    let mut gap = StringBuilder::new();
    if space.is_number() || is_wrapper(vm, space, Kind::NumberObject) {
        (0..(space.to_number(vm)? as u32).min(MAX_GAP)).for_each(|_| gap.push_byte(b' '));
    } else if space.is_string() || is_wrapper(vm, space, Kind::StringObject) {
        let text = space.to_flat(vm)?;
        gap.push_units(text.units(vm).slice(0, text.len(vm).min(MAX_GAP) as usize));
    }
    Ok(gap)
}

pub fn stringify(vm: &mut Vm, call: Call) -> Completion {
    if let (Some(string), 1) = (call.arg(0).as_string(), call.args().len()) {
        let mut out = StringBuilder::with_capacity(string.len(vm) as usize + 8);
        push_quoted(&mut out, string.flatten(vm).units(vm));
        return Ok(out.finish(vm)?.into());
    }
    let listed_keys = match call.arg(1).as_object() {
        Some(list) if !list.is_callable(vm) && list.is_array(vm)? => Some(listed_keys(vm, list)?),
        _ => None,
    };
    let (replacer, gap) = (call.arg(1).as_callable(vm), gap(vm, call.arg(2))?);
    let mut writer = Writer {
        out: StringBuilder::with_capacity(256),
        replacer,
        listed_keys,
        gap,
        path: SmallVec::new(),
        kept: List::new(),
        deep_levels: None,
    };
    let holder = Object::new(vm);
    if replacer.is_some() {
        holder.create_data_property(vm, name::empty, call.arg(0))?;
    }
    let Some(value) = writer.prepare(vm, holder, name::empty, call.arg(0))? else { return Ok(Value::UNDEFINED) };
    writer.write(vm, name::empty, value)?;
    writer.finish(vm)?;
    Ok(writer.out.finish(vm)?.into())
}
