//! <https://tc39.es/ecma262/#sec-json.stringify>

use super::enumerable_keys;
use super::parse::Unit;
use glowplug_vm::{
    Call, Cell, Completion, InterestingKey, JsString, Kind, List, Object, PropertyKey, Shape, StringBuilder, Table,
    Throw, Units, Unpacked, Value, Values, Vm, name,
};

const MAX_GAP: u32 = 10;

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

/// A short key, as it is written: with quotes and a colon.
#[derive(Clone, Copy, Default)]
struct Label {
    key: Option<JsString>,
    len: u8,
    text: [u8; 23],
}

impl Label {
    fn of(vm: &Vm, key: JsString) -> Option<Label> {
        let Units::Latin1(name) = key.as_flat(vm)?.units(vm) else { return None };
        let mut text = [b'"'; _];
        *text.get_mut(name.len() + 2).filter(|_| u8::plain_prefix(name) == name.len())? = b':';
        text[1..=name.len()].copy_from_slice(name);
        Some(Label { key: Some(key), len: name.len() as u8 + 3, text })
    }
}

/// It stays on the stack, where the collector sees what it holds.
struct Writer {
    out: StringBuilder,
    replacer: Option<Object>,
    /// The only keys to write, if the script listed them.
    listed_keys: Option<Values>,
    gap: StringBuilder,
    /// The objects being written, outermost first, each after the key that led to it.
    path: List,
    /// The same few keys come again and again.
    labels: [Label; 32],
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

    fn push_ascii(&mut self, text: &str) {
        self.out.push_units(Units::Latin1(text.as_bytes()));
    }

    #[inline]
    fn write(&mut self, vm: &mut Vm, key: PropertyKey, value: Value) -> Completion<()> {
        match (value.as_int(), value.unpack()) {
            (Some(integer), _) => self.push_ascii(itoa::Buffer::new().format(integer)),
            (_, Unpacked::String(string)) => push_quoted(&mut self.out, string.flatten(vm).units(vm)),
            (_, Unpacked::Number(number)) if number.is_finite() => {
                self.push_ascii(ryu_js::Buffer::new().format_finite(number))
            }
            (_, Unpacked::Boolean(truth)) => self.push_ascii(if truth { "true" } else { "false" }),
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
            _ => return self.write_container(vm, key, object),
        };
        self.write(vm, key, primitive)
    }

    fn write_container(&mut self, vm: &mut Vm, key: PropertyKey, object: Object) -> Completion<()> {
        vm.check_stack()?;
        let (is_array, depth) = (object.is_array(vm)?, self.path.len() / 2);
        if let Some(position) = self.path.position(vm, object.into()) {
            return Err(self.circular(vm, position / 2, key));
        }
        self.path.push(vm, key.to_stored())?;
        self.path.push(vm, object)?;
        self.out.push_byte(if is_array { b'[' } else { b'{' });
        let opened = self.out.len();
        if is_array {
            self.write_elements(vm, object)?
        } else {
            self.write_properties(vm, object)?
        }
        self.path.truncate(2 * depth);
        if self.out.len() > opened {
            self.break_line();
        }
        self.out.push_byte(if is_array { b']' } else { b'}' });
        Ok(())
    }

    #[inline]
    fn break_line(&mut self) {
        if !self.gap.is_empty() {
            self.out.push_byte(b'\n');
            (0..self.path.len() / 2).for_each(|_| self.out.push_units(self.gap.units()));
        }
    }

    #[inline]
    fn begin_member(&mut self, vm: &mut Vm, is_first: bool) -> Completion<()> {
        if !is_first {
            self.out.push_byte(b',');
        }
        self.break_line();
        self.out.check_length(vm)?;
        vm.poll()
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonarray>
    fn write_elements(&mut self, vm: &mut Vm, array: Object) -> Completion<()> {
        for index in 0..array.length(vm)? {
            self.begin_member(vm, index == 0)?;
            let key = PropertyKey::from_position(vm, index);
            let value = array.get(vm, key)?;
            let value = self.prepare(vm, array, key, value)?;
            self.write(vm, key, value.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonobject>
    fn write_properties(&mut self, vm: &mut Vm, object: Object) -> Completion<()> {
        let shape = object.shape(vm);
        // With such a shape, key number `n` is in slot `n`.
        let is_regular = self.listed_keys.is_none()
            && object.is(vm, Kind::Ordinary)
            && object.has_no_elements(vm)
            && !shape.has(vm, Shape::OWNED | Shape::IRREGULAR);
        let keys = self.listed_keys.map_or_else(|| enumerable_keys(vm, object), Ok)?;
        let mut is_first = true;
        for index in 0..keys.len(vm) {
            let key = PropertyKey::from_stored(keys.get(vm, index));
            let value =
                if is_regular && object.shape(vm) == shape { object.slot(vm, index) } else { object.get(vm, key)? };
            let Some(value) = self.prepare(vm, object, key, value)? else { continue };
            self.begin_member(vm, std::mem::take(&mut is_first))?;
            self.write_label(vm, key);
            if !self.gap.is_empty() {
                self.out.push_byte(b' ');
            }
            self.write(vm, key, value)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn write_label(&mut self, vm: &mut Vm, key: PropertyKey) {
        let label = &mut self.labels[(key.offset().wrapping_mul(0x9e37_79b9) >> 27) as usize];
        if label.key.is_none() || label.key != key.as_atom() {
            let name: JsString = key.to_value(vm).assume();
            let Some(fresh) = Label::of(vm, name) else {
                push_quoted(&mut self.out, name.flatten(vm).units(vm));
                return self.out.push_byte(b':');
            };
            *label = fresh;
        }
        self.out.push_prefix(&label.text, label.len.into());
    }

    #[cold]
    fn circular(&self, vm: &mut Vm, start: u32, closing: PropertyKey) -> Throw {
        let step = |key: PropertyKey| match key.as_index() {
            Some(index) => format!("index {index}"),
            None => format!("property '{}'", key.display(vm)),
        };
        let object = |level: u32| {
            format!(
                "object with constructor '{}'",
                self.path.get(vm, 2 * level + 1).assume::<Object>().constructor_name(vm)
            )
        };
        let mut message = format!("Converting circular structure to JSON\n    --> starting at {}", object(start));
        let depth = self.path.len() / 2;
        for level in start + 1..depth {
            if level == start + 1 || level == depth - 1 {
                message += &format!(
                    "\n    |     {} -> {}",
                    step(PropertyKey::from_stored(self.path.get(vm, 2 * level))),
                    object(level)
                );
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
        path: List::new(),
        labels: Default::default(),
    };
    let holder = Object::new(vm);
    if replacer.is_some() {
        holder.create_data_property(vm, name::empty, call.arg(0))?;
    }
    let Some(value) = writer.prepare(vm, holder, name::empty, call.arg(0))? else { return Ok(Value::UNDEFINED) };
    writer.write(vm, name::empty, value)?;
    Ok(writer.out.finish(vm)?.into())
}
