//! <https://tc39.es/ecma262/#sec-type-conversion>

use crate::Vm;
use crate::execution::Completion;
use crate::memory::{Cell, Kind};
use crate::object::{Function, InterestingKey, Object};
use crate::realm::Intrinsic;
use crate::value::{BigInt, Flat, JsString, PropertyKey, Units, Unpacked, Value, name, number, tag};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PreferredType {
    Default,
    Number,
    String,
}

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

impl Object {
    /// <https://tc39.es/ecma262/#sec-toprimitive>
    pub fn to_primitive(self, vm: &mut Vm, preferred: PreferredType) -> Completion {
        let Some(method) = self.get_interesting(vm, InterestingKey::ToPrimitive)?.as_method(vm)? else {
            return self.ordinary_to_primitive(vm, preferred);
        };
        let hint = [name::default, name::number, name::string][preferred as usize];
        let result = method.call(vm, self.into(), &[hint.atom().into()])?;
        if result.is_object() { Err(vm.type_error("Cannot convert object to primitive value")) } else { Ok(result) }
    }

    /// <https://tc39.es/ecma262/#sec-ordinarytoprimitive>
    #[inline]
    pub fn ordinary_to_primitive(self, vm: &mut Vm, preferred: PreferredType) -> Completion {
        let (first, second) = (name::valueOf, name::toString);
        for key in if preferred == PreferredType::String { [second, first] } else { [first, second] } {
            if let Some(method) = self.get(vm, key)?.as_callable(vm) {
                let result = method.call(vm, self.into(), &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(vm.type_error("Cannot convert object to primitive value"))
    }

    /// The value of a data property on the chain, found without running any script.
    pub fn peek(self, vm: &mut Vm, key: PropertyKey) -> Option<Value> {
        let mut object = self;
        while !matches!(object.kind(vm), Kind::Proxy | Kind::Namespace) {
            if let Some(property) = object.get_own_property(vm, key).ok()? {
                return property.accessor().is_none().then_some(property.value);
            }
            object = object.shape(vm).prototype(vm)?;
        }
        None
    }

    /// The name of the object's constructor, found without running any script.
    pub fn constructor_name(self, vm: &Vm) -> String {
        let own = |object: Object| {
            let (_, slot) = object.shape(vm).properties(vm).into_iter().find(|&(key, _)| key == name::constructor)?;
            object.property_at(vm, slot).value.as_object()?.as_function(vm)
        };
        let constructor = std::iter::successors(Some(self), |object| object.shape(vm).prototype(vm)).find_map(own);
        let name = constructor.map(|constructor| constructor.code(vm).name(vm).to_rust(vm));
        name.filter(|name| !name.is_empty()).unwrap_or_else(|| "Object".into())
    }
}

impl JsString {
    pub fn from_number(vm: &mut Vm, number: f64) -> JsString {
        match Value::number(number + 0.0).as_int() {
            Some(integer) => JsString::from_integer(vm, integer.into()),
            None => JsString::from_short_units(vm, Units::Latin1(number::Text::default().of(number).as_bytes())),
        }
    }
}

impl Value {
    #[inline(always)]
    pub fn to_boolean(self, vm: &Vm) -> bool {
        match self.tag() {
            tag::OBJECT.. => self.bits() < Value::FALSE.bits(),
            tag::INT => self.payload() != 0,
            tag::STRING => !self.assume::<JsString>().is_empty(vm),
            tag::BIGINT => !self.assume::<BigInt>().is_zero(vm),
            tag::SYMBOL | tag::CELL => true,
            _ => f64::from_bits(self.bits()).abs() > 0.0,
        }
    }

    #[inline]
    pub fn to_primitive(self, vm: &mut Vm, preferred: PreferredType) -> Completion {
        self.as_object().map_or(Ok(self), |object| object.to_primitive(vm, preferred))
    }

    #[inline(always)]
    pub fn to_number(self, vm: &mut Vm) -> Completion<f64> {
        self.as_number().map_or_else(|| self.convert_to_number(vm), Ok)
    }

    fn convert_to_number(self, vm: &mut Vm) -> Completion<f64> {
        match self.unpack() {
            Unpacked::Undefined => Ok(f64::NAN),
            Unpacked::Null => Ok(0.0),
            Unpacked::Boolean(truth) => Ok(u8::from(truth).into()),
            Unpacked::Number(number) => Ok(number),
            Unpacked::String(string) => Ok(number::from_units(string.flatten(vm).units(vm))),
            Unpacked::Symbol(_) => Err(vm.type_error("Cannot convert a Symbol value to a number")),
            Unpacked::BigInt(_) => Err(vm.type_error("Cannot convert a BigInt value to a number")),
            Unpacked::Object(object) => object.to_primitive(vm, PreferredType::Number)?.to_number(vm),
        }
    }

    /// A Number or a BigInt.
    #[inline]
    pub fn to_numeric(self, vm: &mut Vm) -> Completion {
        let primitive = self.to_primitive(vm, PreferredType::Number)?;
        if primitive.is_number() || primitive.tag() == tag::BIGINT {
            return Ok(primitive);
        }
        primitive.convert_to_number(vm).map(Value::number)
    }

    #[inline]
    pub fn to_integer_or_infinity(self, vm: &mut Vm) -> Completion<f64> {
        if let Some(integer) = self.as_int() {
            return Ok(integer.into());
        }
        let number = self.to_number(vm)?;
        Ok(if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
    }

    #[inline]
    pub fn to_int32(self, vm: &mut Vm) -> Completion<i32> {
        self.as_int().map_or_else(|| self.to_number(vm).map(number::to_int32), Ok)
    }

    #[inline]
    pub fn to_uint32(self, vm: &mut Vm) -> Completion<u32> {
        Ok(self.to_int32(vm)? as u32)
    }

    #[inline]
    pub fn to_length(self, vm: &mut Vm) -> Completion<u64> {
        match self.as_int() {
            Some(integer) => Ok(integer.max(0) as u64),
            None => Ok(self.to_integer_or_infinity(vm)?.min(MAX_SAFE_INTEGER) as u64),
        }
    }

    /// <https://tc39.es/ecma262/#sec-toindex>. `complaint` is the RangeError's message.
    pub fn to_index(self, vm: &mut Vm, complaint: &str) -> Completion<u64> {
        let integer = self.to_integer_or_infinity(vm)?;
        if (0.0..=MAX_SAFE_INTEGER).contains(&integer) { Ok(integer as u64) } else { Err(vm.range_error(complaint)) }
    }

    pub fn to_bigint(self, vm: &mut Vm) -> Completion<BigInt> {
        let primitive = self.to_primitive(vm, PreferredType::Number)?;
        let complaint = |vm: &Vm| format!("Cannot convert {} to a BigInt", primitive.display(vm));
        match primitive.unpack() {
            Unpacked::BigInt(bigint) => Ok(bigint),
            Unpacked::Boolean(truth) => Ok(BigInt::from_u64(vm, truth.into())),
            Unpacked::String(string) => BigInt::from_string(vm, string)?.ok_or_else(|| vm.syntax_error(&complaint(vm))),
            _ => Err(vm.type_error(&complaint(vm))),
        }
    }

    #[inline(always)]
    pub fn to_string(self, vm: &mut Vm) -> Completion<JsString> {
        self.as_string().map_or_else(|| self.convert_to_string(vm), Ok)
    }

    /// `to_string`, flattened.
    #[inline(always)]
    pub fn to_flat(self, vm: &mut Vm) -> Completion<Flat> {
        Ok(self.to_string(vm)?.flatten(vm))
    }

    fn convert_to_string(self, vm: &mut Vm) -> Completion<JsString> {
        match self.unpack() {
            Unpacked::Undefined => Ok(name::undefined.atom()),
            Unpacked::Null => Ok(name::null.atom()),
            Unpacked::Boolean(truth) => Ok((if truth { name::r#true } else { name::r#false }).atom()),
            Unpacked::Number(number) => Ok(JsString::from_number(vm, number)),
            Unpacked::String(string) => Ok(string),
            Unpacked::Symbol(_) => Err(vm.type_error("Cannot convert a Symbol value to a string")),
            Unpacked::BigInt(bigint) => bigint.to_text(vm, 10).and_then(|text| JsString::from_text(vm, &text)),
            Unpacked::Object(object) => object.to_primitive(vm, PreferredType::String)?.to_string(vm),
        }
    }

    /// <https://tc39.es/ecma262/#sec-topropertykey>
    #[inline(always)]
    pub fn to_key(self, vm: &mut Vm) -> Completion<PropertyKey> {
        match self.tag() {
            tag::STRING => Ok(self.assume::<JsString>().to_key(vm)),
            tag::INT if self.payload() as i32 >= 0 => Ok(PropertyKey(self)),
            _ => self.convert_to_key(vm),
        }
    }

    fn convert_to_key(self, vm: &mut Vm) -> Completion<PropertyKey> {
        let primitive = self.to_primitive(vm, PreferredType::String)?;
        match primitive.unpack() {
            Unpacked::Symbol(symbol) => Ok(symbol.into()),
            Unpacked::Number(number) if f64::from(number as u32) == number && number as u32 != u32::MAX => {
                Ok(PropertyKey::index(number as u32))
            }
            _ => Ok(primitive.to_string(vm)?.to_key(vm)),
        }
    }

    #[inline(always)]
    pub fn to_object(self, vm: &mut Vm) -> Completion<Object> {
        self.as_object().map_or_else(|| self.wrap(vm), Ok)
    }

    fn wrap(self, vm: &mut Vm) -> Completion<Object> {
        let (kind, prototype) = match self.unpack() {
            Unpacked::Object(object) => return Ok(object),
            Unpacked::Undefined | Unpacked::Null => {
                return Err(vm.type_error("Cannot convert undefined or null to object"));
            }
            Unpacked::Boolean(_) => (Kind::BooleanObject, Intrinsic::BooleanPrototype),
            Unpacked::Number(_) => (Kind::NumberObject, Intrinsic::NumberPrototype),
            Unpacked::String(_) => (Kind::StringObject, Intrinsic::StringPrototype),
            Unpacked::Symbol(_) => (Kind::SymbolObject, Intrinsic::SymbolPrototype),
            Unpacked::BigInt(_) => (Kind::BigIntObject, Intrinsic::BigIntPrototype),
        };
        let wrapper = Object::of_kind(vm, kind, prototype)?;
        wrapper.set_internal(vm, 0, self);
        Ok(wrapper)
    }

    #[inline]
    pub fn type_of(self, vm: &Vm) -> JsString {
        let type_name = match self.unpack() {
            Unpacked::Undefined => name::undefined,
            Unpacked::Boolean(_) => name::boolean,
            Unpacked::Number(_) => name::number,
            Unpacked::String(_) => name::string,
            Unpacked::Symbol(_) => name::symbol,
            Unpacked::BigInt(_) => name::bigint,
            Unpacked::Object(object) if object.is_callable(vm) => name::function,
            Unpacked::Object(_) | Unpacked::Null => name::object,
        };
        type_name.atom()
    }

    /// Text for a message, made without running any script.
    pub fn display(self, vm: &Vm) -> String {
        const LONGEST: usize = 1000;
        let mut text = match self.unpack() {
            Unpacked::Undefined => "undefined".into(),
            Unpacked::Null => "null".into(),
            Unpacked::Boolean(truth) => truth.to_string(),
            Unpacked::Number(number) => number::Text::default().of(number).into(),
            Unpacked::String(string) => string.to_rust(vm),
            Unpacked::Symbol(symbol) => symbol.display(vm),
            Unpacked::BigInt(bigint) => bigint.display(vm),
            Unpacked::Object(object) => match object.kind(vm) {
                Kind::Function | Kind::BoundFunction => Function(object.0).code(vm).display(vm),
                Kind::Array => "[object Array]".into(),
                _ => format!("#<{}>", object.constructor_name(vm)),
            },
        };
        if text.len() > LONGEST {
            text.replace_range(text.floor_char_boundary(LONGEST).., "...");
        }
        text
    }

    /// `display`, with quotes around a string.
    pub fn describe(self, vm: &Vm) -> String {
        if self.is_string() { format!("\"{}\"", self.display(vm)) } else { self.display(vm) }
    }
}
