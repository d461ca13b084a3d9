//! Rust data to JavaScript values.

use super::{Failure, Outcome};
use crate::{Context, Value};
use ::serde::ser::{self, Serialize, Serializer};
use glowplug_vm::for_builtins::Vm;

pub(super) fn write<'s>(cx: &mut Context<'s>, data: &(impl Serialize + ?Sized)) -> Outcome<'s> {
    cx.run(Vm::check_stack)?;
    data.serialize(Writer(cx))
}

struct Writer<'c, 's>(&'c mut Context<'s>);

/// An array or an object that is being filled.
struct Compound<'c, 's> {
    cx: &'c mut Context<'s>,
    value: Value<'s>,
    /// The key under which the finished value goes in an object of its own.
    variant: Option<&'static str>,
    next_key: String,
}

impl<'c, 's> Writer<'c, 's> {
    fn compound(self, is_array: bool, variant: Option<&'static str>) -> Outcome<'s, Compound<'c, 's>> {
        let value = if is_array { self.0.array(&[]) } else { self.0.object() }?;
        Ok(Compound { cx: self.0, value, variant, next_key: String::new() })
    }
}

impl<'s> Compound<'_, 's> {
    fn push(&mut self, data: &(impl Serialize + ?Sized)) -> Outcome<'s, ()> {
        let array: glowplug_vm::for_builtins::Object = self.value.raw.assume();
        let item = write(self.cx, data).map_err(|failure| failure.at_index(array.array_length(self.cx.vm)))?;
        Ok(self.cx.run(|vm| array.push(vm, item.raw))?)
    }

    fn insert(&mut self, key: &str, data: &(impl Serialize + ?Sized)) -> Outcome<'s, ()> {
        let item = write(self.cx, data).map_err(|failure| failure.at_key(key))?;
        Ok(self.cx.add_property(self.value, key, item)?)
    }

    fn finish(self) -> Outcome<'s> {
        let Some(variant) = self.variant else { return Ok(self.value) };
        let outer = self.cx.object()?;
        self.cx.add_property(outer, variant, self.value)?;
        Ok(outer)
    }
}

macro_rules! converted {
    ($($method:ident($type:ty)),*) => {$(
        fn $method(self, data: $type) -> Outcome<'s> {
            Ok(self.0.to_value(data)?)
        }
    )*};
}

impl<'c, 's> Serializer for Writer<'c, 's> {
    type Ok = Value<'s>;
    type Error = Failure<'s>;
    type SerializeSeq = Compound<'c, 's>;
    type SerializeTuple = Compound<'c, 's>;
    type SerializeTupleStruct = Compound<'c, 's>;
    type SerializeTupleVariant = Compound<'c, 's>;
    type SerializeMap = Compound<'c, 's>;
    type SerializeStruct = Compound<'c, 's>;
    type SerializeStructVariant = Compound<'c, 's>;

    converted! {
        serialize_bool(bool), serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_i128(i128), serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_f32(f32), serialize_f64(f64), serialize_str(&str)
    }

    fn serialize_u128(self, integer: u128) -> Outcome<'s> {
        self.serialize_i128(integer.try_into().map_err(<Failure as ser::Error>::custom)?)
    }

    fn serialize_char(self, character: char) -> Outcome<'s> {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome<'s> {
        Ok(self.0.array_buffer(bytes)?)
    }

    fn serialize_none(self) -> Outcome<'s> {
        Ok(Value::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, data: &T) -> Outcome<'s> {
        write(self.0, data)
    }

    fn serialize_unit(self) -> Outcome<'s> {
        Ok(Value::NULL)
    }

    fn serialize_unit_struct(self, _: &str) -> Outcome<'s> {
        Ok(Value::NULL)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Outcome<'s> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, data: &T) -> Outcome<'s> {
        write(self.0, data)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, data: &T) -> Outcome<'s> {
        let mut object = self.compound(false, None)?;
        object.insert(variant, data)?;
        object.finish()
    }

    fn serialize_seq(self, _: Option<usize>) -> Outcome<'s, Compound<'c, 's>> {
        self.compound(true, None)
    }

    fn serialize_tuple(self, _: usize) -> Outcome<'s, Compound<'c, 's>> {
        self.compound(true, None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Outcome<'s, Compound<'c, 's>> {
        self.compound(true, None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Outcome<'s, Compound<'c, 's>> {
        self.compound(true, Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Outcome<'s, Compound<'c, 's>> {
        self.compound(false, None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Outcome<'s, Compound<'c, 's>> {
        self.compound(false, None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Outcome<'s, Compound<'c, 's>> {
        self.compound(false, Some(variant))
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($key:ident)?) => $add:ident,)*) => {$(
        impl<'s> ser::$trait for Compound<'_, 's> {
            type Ok = Value<'s>;
            type Error = Failure<'s>;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? data: &T) -> Outcome<'s, ()> {
                self.$add($($key,)? data)
            }

            fn end(self) -> Outcome<'s> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() => push,
    SerializeTuple::serialize_element() => push,
    SerializeTupleStruct::serialize_field() => push,
    SerializeTupleVariant::serialize_field() => push,
    SerializeStruct::serialize_field(key) => insert,
    SerializeStructVariant::serialize_field(key) => insert,
}

impl<'s> ser::SerializeMap for Compound<'_, 's> {
    type Ok = Value<'s>;
    type Error = Failure<'s>;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome<'s, ()> {
        let key = write(self.cx, key)?;
        if key.is_object() || key.raw.is_nullish() {
            return Err(ser::Error::custom("A map's key must be a string, a number or a boolean"));
        }
        self.next_key = self.cx.to_string(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, data: &T) -> Outcome<'s, ()> {
        let key = std::mem::take(&mut self.next_key);
        self.insert(&key, data)
    }

    fn end(self) -> Outcome<'s> {
        self.finish()
    }
}
