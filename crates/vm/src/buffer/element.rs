//! The types of typed arrays' elements.

use crate::Vm;
use crate::execution::Completion;
use crate::memory::Kind;
use crate::value::{BigInt, Value, number};

impl Kind {
    /// The logarithm of an element's size. A data view's elements are bytes.
    #[inline(always)]
    pub const fn element_shift(self) -> u32 {
        match self {
            Kind::Int16Array | Kind::Uint16Array | Kind::Float16Array => 1,
            Kind::Int32Array | Kind::Uint32Array | Kind::Float32Array => 2,
            Kind::Float64Array | Kind::BigInt64Array | Kind::BigUint64Array => 3,
            _ => 0,
        }
    }

    pub const fn holds_bigints(self) -> bool {
        matches!(self, Kind::BigInt64Array | Kind::BigUint64Array)
    }

    /// Converts a value to the bits of an element of this kind, which may run scripts.
    #[inline]
    pub fn encode_element(self, vm: &mut Vm, value: Value) -> Completion<u64> {
        if self.holds_bigints() {
            return Ok(value.to_bigint(vm)?.low_bits(vm));
        }
        let number = value.to_number(vm)?;
        Ok(match self {
            Kind::Uint8ClampedArray => (number.round_ties_even() as u8).into(),
            Kind::Float16Array => number::to_float16_bits(number).into(),
            Kind::Float32Array => (number as f32).to_bits().into(),
            Kind::Float64Array => number.to_bits(),
            _ => (number::to_int32(number) as u32).into(),
        })
    }

    /// The value of an element of this kind. Bits past its size are ignored.
    #[inline]
    pub fn decode_element(self, vm: &mut Vm, bits: u64) -> Value {
        match self {
            Kind::Int8Array => Value::int((bits as i8).into()),
            Kind::Int16Array => Value::int((bits as i16).into()),
            Kind::Uint16Array => (bits as u16).into(),
            Kind::Int32Array => Value::int(bits as i32),
            Kind::Uint32Array => (bits as u32).into(),
            Kind::Float16Array => number::from_float16_bits(bits as u16).into(),
            Kind::Float32Array => f64::from(f32::from_bits(bits as u32)).into(),
            Kind::Float64Array => f64::from_bits(bits).into(),
            Kind::BigInt64Array => BigInt::from_i64(vm, bits as i64).into(),
            Kind::BigUint64Array => BigInt::from_u64(vm, bits).into(),
            _ => (bits as u8).into(),
        }
    }
}
