//! Converting values between JavaScript and WebAssembly, and reading the API's arguments.

use super::function::origin_of;
use crate::engine::Words;
use crate::layout::Place;
use crate::module::{Bits, Limits, Type};
use glowplug_vm::for_builtins::{BigInt, Call, Completion, Intrinsic, Kind, Object, Throw, Value, Vm};

#[cold]
pub(super) fn has_no_value(vm: &mut Vm) -> Throw {
    vm.type_error("type incompatibility when transforming from/to JS")
}

/// <https://webassembly.github.io/spec/js-api/#towebassemblyvalue>
pub(crate) fn to_bits(vm: &mut Vm, type_: Type, value: Value) -> Completion<Bits> {
    Ok(match type_ {
        Type::I32 => value.to_uint32(vm)?.into(),
        Type::I64 => value.to_bigint(vm)?.low_bits(vm).into(),
        Type::F32 => (value.to_number(vm)? as f32).to_bits().into(),
        Type::F64 => value.to_number(vm)?.to_bits().into(),
        Type::FuncRef if !value.is_null() && origin_of(vm, value).is_none() => {
            return Err(vm.type_error("function-typed object must be null (if nullable) or a Wasm function object"));
        }
        Type::FuncRef | Type::ExternRef => value.bits().into(),
        Type::V128 | Type::ExnRef => return Err(has_no_value(vm)),
    })
}

/// For an argument that may be left out.
pub(super) fn to_bits_or_default(vm: &mut Vm, type_: Type, value: Option<Value>) -> Completion<Bits> {
    match (value, type_) {
        (None, Type::ExternRef) => Ok(Value::UNDEFINED.bits().into()),
        (None, _) => Ok(type_.default_bits()),
        (Some(value), _) => to_bits(vm, type_, value),
    }
}

pub(super) fn as_reference(bits: Bits) -> Value {
    Value::from_bits(bits as u64)
}

/// <https://webassembly.github.io/spec/js-api/#tojsvalue>
pub(super) fn to_value(vm: &mut Vm, type_: Type, bits: Bits) -> Completion {
    let of_float = |number: f64| if number.is_nan() { Value::NAN } else { Value::number(number) };
    Ok(match type_ {
        Type::I32 => Value::int(bits as i32),
        Type::I64 => BigInt::from_i64(vm, bits as i64).into(),
        Type::F32 => of_float(f32::from_bits(bits as u32).into()),
        Type::F64 => of_float(f64::from_bits(bits as u64)),
        Type::FuncRef | Type::ExternRef => as_reference(bits),
        Type::V128 | Type::ExnRef => return Err(has_no_value(vm)),
    })
}

/// Puts values that JavaScript has given into the transfer area. None is a vector.
pub(super) fn transfer(area: &Words, places: impl Iterator<Item = (Type, Place)>, values: &[Bits]) {
    places.zip(values).for_each(|((_, place), &bits)| area.set(place.word(), bits as u64));
}

/// What messages call a method of the API, and the checks of its receiver and arguments.
#[derive(Clone, Copy)]
pub(super) struct Api(pub(super) &'static str);

impl Api {
    #[cold]
    pub(super) fn fail(self, vm: &mut Vm, prototype: Intrinsic, message: &str) -> Throw {
        vm.throw_error(prototype, &format!("WebAssembly.{}(): {message}", self.0))
    }

    pub(super) fn type_error(self, vm: &mut Vm, message: &str) -> Throw {
        self.fail(vm, Intrinsic::TypeErrorPrototype, message)
    }

    pub(super) fn range_error(self, vm: &mut Vm, message: &str) -> Throw {
        self.fail(vm, Intrinsic::RangeErrorPrototype, message)
    }

    pub(super) fn new_target(self, vm: &mut Vm, call: Call) -> Completion<Object> {
        call.new_target()
            .ok_or_else(|| self.type_error(vm, &format!("WebAssembly.{} must be invoked with 'new'", self.0)))
    }

    /// `what` is like "Argument 0".
    pub(super) fn of_kind(self, vm: &mut Vm, what: &str, value: Value, kind: Kind) -> Completion<Object> {
        let class = || format!("{kind:?}").replace("Wasm", "WebAssembly.");
        value.as_kind(vm, kind).ok_or_else(|| self.type_error(vm, &format!("{what} must be a {}", class())))
    }

    pub(super) fn receiver(self, vm: &mut Vm, call: Call, kind: Kind) -> Completion<Object> {
        self.of_kind(vm, "Receiver", call.this(), kind)
    }

    pub(super) fn descriptor(self, vm: &mut Vm, call: Call) -> Completion<Object> {
        call.arg(0).as_object().ok_or_else(|| self.type_error(vm, "Argument 0 must be a descriptor"))
    }

    /// Web IDL's `[EnforceRange] unsigned long`.
    pub(super) fn count(self, vm: &mut Vm, what: &str, value: Value) -> Completion<u32> {
        let number = value.to_number(vm)?.trunc();
        if (0.0..=u32::MAX.into()).contains(&number) {
            return Ok(number as u32);
        }
        Err(self.type_error(vm, &format!("{what} must be convertible to a valid number in the unsigned long range")))
    }

    pub(super) fn limits(self, vm: &mut Vm, descriptor: Object) -> Completion<Limits> {
        let initial = member(vm, descriptor, "initial")?;
        let initial = self.count(vm, "Property 'initial'", initial)?.into();
        let maximum = Some(member(vm, descriptor, "maximum")?).filter(|maximum| !maximum.is_undefined());
        let maximum = maximum.map(|maximum| self.count(vm, "Property 'maximum'", maximum)).transpose()?.map(u64::from);
        if maximum.is_some_and(|maximum| maximum < initial) {
            return Err(self.range_error(vm, &format!("Property 'maximum' is below the lower bound {initial}")));
        }
        Ok(Limits { initial, maximum })
    }

    /// For the descriptor of a memory or a table.
    pub(super) fn check_address_type(self, vm: &mut Vm, descriptor: Object) -> Completion<()> {
        match member(vm, descriptor, "address")? {
            Value::UNDEFINED => Ok(()),
            address if address.to_string(vm)?.to_rust(vm) == "i32" => Ok(()),
            _ => Err(self.type_error(vm, "Property 'address' must be 'i32', since Glowplug does not have memory64")),
        }
    }

    pub(super) fn value_type(self, vm: &mut Vm, name: Value) -> Completion<Type> {
        Ok(match &*name.to_string(vm)?.to_rust(vm) {
            "i32" => Type::I32,
            "i64" => Type::I64,
            "f32" => Type::F32,
            "f64" => Type::F64,
            "anyfunc" => Type::FuncRef,
            "externref" => Type::ExternRef,
            other => return Err(self.type_error(vm, &format!("'{other}' is not a type that JavaScript has values of"))),
        })
    }
}

pub(super) fn member(vm: &mut Vm, dictionary: Object, name: &str) -> Completion {
    let key = vm.key(name);
    dictionary.get(vm, key)
}

/// These two keep a maximum in an internal slot.
pub(super) fn store_maximum(maximum: Option<u64>) -> Value {
    maximum.map_or(Value::UNDEFINED, Value::from)
}

pub(super) fn stored_maximum(stored: Value) -> Option<u64> {
    stored.as_number().map(|maximum| maximum as u64)
}
