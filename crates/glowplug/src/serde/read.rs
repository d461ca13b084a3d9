//! JavaScript values to Rust data.

use super::{Failure, Outcome};
use crate::{Class, Context, FromValue, Value};
use ::serde::de::value::{MapAccessDeserializer, StringDeserializer};
use ::serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use ::serde::forward_to_deserialize_any;
use glowplug_vm::for_builtins::{Cell, Kind, Object, Vm};
use std::ops::Range;

pub(super) fn read<'de, 's, S: DeserializeSeed<'de>>(
    cx: &mut Context<'s>,
    value: Value<'s>,
    seed: S,
) -> Outcome<'s, S::Value> {
    // This is also what ends a cycle.
    cx.run(Vm::check_stack)?;
    let value = if value.is_object() { apply_to_json(cx, value)? } else { value };
    seed.deserialize(Reader { cx, value })
}

/// Bytes stay bytes, though a `Buffer` has such a method.
fn apply_to_json<'s>(cx: &mut Context<'s>, object: Value<'s>) -> Outcome<'s> {
    let method = cx.get(object, "toJSON")?;
    let is_wanted = cx.is_callable(method) && cx.class_of(object) != Some(Class::TypedArray);
    Ok(if is_wanted { cx.call(method, object, &[])? } else { object })
}

struct Reader<'c, 's> {
    cx: &'c mut Context<'s>,
    value: Value<'s>,
}

struct Elements<'c, 's> {
    array: Reader<'c, 's>,
    indices: Range<u32>,
}

struct Properties<'c, 's> {
    object: Reader<'c, 's>,
    keys: std::vec::IntoIter<Value<'s>>,
    next_key: Value<'s>,
    next_value: Value<'s>,
}

/// A property's name, which may stand for a number or a boolean.
struct Key<'s>(String, std::marker::PhantomData<Failure<'s>>);

impl<'c, 's> Reader<'c, 's> {
    fn properties(self) -> Outcome<'s, Properties<'c, 's>> {
        let keys = self.cx.keys(self.value)?.into_iter();
        Ok(Properties { object: self, keys, next_key: Value::UNDEFINED, next_value: Value::UNDEFINED })
    }

    /// False for an iterator, a host object and a proxy of an array.
    fn is_record(&mut self) -> Outcome<'s, bool> {
        let value = self.value.raw;
        Ok(self.cx.run(|vm| {
            let object: Object = value.assume();
            let is_host = vm.host_data_index(value).is_some() || vm.saved_host_data(value).is_some();
            Ok(matches!(object.kind(vm), Kind::Ordinary | Kind::Proxy | Kind::Namespace)
                && !is_host
                && !object.is_array(vm)?)
        })?)
    }

    /// Unlike the conversion's own exception, a mismatch gets a path.
    fn exactly<T: FromValue<'s>>(self, expected: &str) -> Outcome<'s, T> {
        let Reader { cx, value } = self;
        cx.convert(value).map_err(|exception| match cx.termination() {
            Some(_) => exception.into(),
            None => Error::custom(format_args!("Expected {expected}, got {}", value.raw.describe(cx.vm))),
        })
    }

    fn primitive<'de, V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
        let Reader { cx, value } = self;
        let is_minus_zero = value.as_number().is_some_and(|number| number == 0.0 && number.is_sign_negative());
        match (cx.exact_integer(value).filter(|_| !is_minus_zero), value.as_number(), value.as_bool()) {
            (Some(integer), ..) => match (u64::try_from(integer), i64::try_from(integer)) {
                (Ok(integer), _) => visitor.visit_u64(integer),
                (_, Ok(integer)) => visitor.visit_i64(integer),
                _ => visitor.visit_i128(integer),
            },
            (_, Some(number), _) => visitor.visit_f64(number),
            (.., Some(truth)) => visitor.visit_bool(truth),
            _ if value.is_string() => visitor.visit_string(cx.convert(value)?),
            _ if value.raw.is_nullish() => visitor.visit_unit(),
            _ => Err(Error::invalid_type(Unexpected::Other(&cx.display(value)), &visitor)),
        }
    }
}

macro_rules! integers {
    ($($method:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
            if self.value.as_number() == Some(0.0) { visitor.visit_u64(0) } else { self.deserialize_any(visitor) }
        }
    )*};
}

impl<'de, 's> Deserializer<'de> for Reader<'_, 's> {
    type Error = Failure<'s>;

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Outcome<'s, V::Value> {
        match self.cx.class_of(self.value) {
            None => self.primitive(visitor),
            Some(Class::Array) => {
                let indices = 0..self.cx.affordable_length(self.value, size_of::<Value>())?;
                let mut elements = Elements { array: self, indices };
                let data = visitor.visit_seq(&mut elements)?;
                if elements.indices.is_empty() { Ok(data) } else { Err(Error::custom("The array is too long")) }
            }
            Some(Class::ArrayBuffer | Class::DataView) => self.deserialize_bytes(visitor),
            Some(Class::Ordinary | Class::Proxy | Class::Namespace) if self.is_record()? => {
                visitor.visit_map(self.properties()?)
            }
            // Its properties are not its contents, so it would come out empty.
            Some(other) => Err(Error::invalid_type(Unexpected::Other(&format!("{other:?}")), &visitor)),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
        match self.cx.class_of(self.value) {
            Some(Class::ArrayBuffer | Class::DataView | Class::TypedArray) => {
                let length = self.cx.byte_length(self.value)?;
                self.cx.charge(length)?;
                visitor.visit_bytes(&self.cx.read_bytes(self.value, ..)?)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
        if self.value.raw.is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Outcome<'s, V::Value> {
        self.cx.run(Vm::check_stack)?;
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Outcome<'s, V::Value> {
        if !self.value.is_object() {
            return visitor.visit_enum(StringDeserializer::new(self.exactly("a string")?));
        }
        match self.properties()? {
            properties if properties.keys.len() == 1 => visitor.visit_enum(MapAccessDeserializer::new(properties)),
            _ => Err(Error::custom("A variant must be a string, or an object with one property")),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
        visitor.visit_f32(self.exactly("a number that fits in f32")?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
        visitor.visit_f64(self.exactly("a number")?)
    }

    // As an integer, -0 is 0.
    integers! {
        deserialize_i8, deserialize_i16, deserialize_i32, deserialize_i64, deserialize_i128, deserialize_u8, deserialize_u16,
        deserialize_u32, deserialize_u64, deserialize_u128
    }

    forward_to_deserialize_any! {
        bool char str string unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

impl<'de, 's> SeqAccess<'de> for Elements<'_, 's> {
    type Error = Failure<'s>;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<'s, Option<S::Value>> {
        let Some(index) = self.indices.next() else { return Ok(None) };
        // The array's length was charged at the size of a value for each.
        self.array.cx.charge(size_of::<S::Value>().saturating_sub(size_of::<Value>()))?;
        let element = self.array.cx.get_index(self.array.value, index)?;
        read(self.array.cx, element, seed).map(Some).map_err(|failure| failure.at_index(index))
    }
}

impl<'de, 's> MapAccess<'de> for Properties<'_, 's> {
    type Error = Failure<'s>;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<'s, Option<S::Value>> {
        for key in &mut self.keys {
            (self.next_key, self.next_value) = (key, self.object.cx.get_keyed(self.object.value, key)?);
            if self.next_value != Value::UNDEFINED {
                return seed.deserialize(Key(self.object.cx.convert(key)?, std::marker::PhantomData)).map(Some);
            }
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<'s, S::Value> {
        read(self.object.cx, self.next_value, seed)
            .map_err(|failure| failure.at_key(&self.object.cx.display(self.next_key)))
    }
}

/// Otherwise "1" and "01" would be the same key.
fn parse_canonical<T: std::str::FromStr + ToString>(text: &str) -> Option<T> {
    text.parse().ok().filter(|parsed: &T| parsed.to_string() == text)
}

macro_rules! parsed {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
            match parse_canonical(&self.0) {
                Some(parsed) => visitor.$visit(parsed),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de, 's> Deserializer<'de> for Key<'s> {
    type Error = Failure<'s>;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
        visitor.visit_string(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Outcome<'s, V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Outcome<'s, V::Value> {
        visitor.visit_enum(StringDeserializer::new(self.0))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<'s, V::Value> {
        visitor.visit_some(self)
    }

    parsed! {
        deserialize_bool => visit_bool, deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64, deserialize_i128 => visit_i128, deserialize_u8 => visit_u8, deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32, deserialize_u64 => visit_u64, deserialize_u128 => visit_u128,
        deserialize_f32 => visit_f32, deserialize_f64 => visit_f64
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
