//! Values: 64 bits, NaN-boxed.
//!
//! A double is itself. Anything else has a tag in the upper half, which no canonical NaN reaches, and an int32 or a
//! heap offset in the lower. The constants (`undefined` and its kin) are small negative integers, so that compiled
//! code can store and compare them as immediates.

mod bigint;
mod convert;
mod key;
pub(crate) mod names;
pub(crate) mod number;
mod operators;
pub(crate) mod string;

pub use bigint::BigInt;
pub use convert::PreferredType;
pub use key::{PropertyKey, Symbol};
pub use names::{name, symbol};
pub use operators::Arithmetic;
pub use string::{Flat, JsString, StringBuilder, Units, is_whitespace};

use crate::memory::Cell;
use crate::object::Object;

pub mod tag {
    /// Every lower upper half is part of a double.
    pub const INT: u32 = -7i32 as u32;
    /// A cell of the engine's own, which scripts never see.
    pub const CELL: u32 = -6i32 as u32;
    pub const SYMBOL: u32 = -5i32 as u32;
    pub const BIGINT: u32 = -4i32 as u32;
    pub const STRING: u32 = -3i32 as u32;
    pub const OBJECT: u32 = -2i32 as u32;
    pub const CONSTANT: u32 = -1i32 as u32;
}

/// `==` compares bits, which is identity. See `strict_equals` and `same_value` for the language's comparisons.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Value(u64);

/// A value taken apart, for `match`.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(JsString),
    Symbol(Symbol),
    BigInt(BigInt),
    Object(Object),
}

impl Value {
    /// What compiled code returns in place of a value when it throws.
    pub const EXCEPTION: Value = Value(-1i64 as u64);
    /// A missing element or an uninitialized binding. Scripts never see it.
    pub const HOLE: Value = Value(-2i64 as u64);
    pub const UNDEFINED: Value = Value(-3i64 as u64);
    pub const NULL: Value = Value(-4i64 as u64);
    /// Every constant above this one is falsy, and objects lie just below `TRUE`.
    pub const FALSE: Value = Value(-5i64 as u64);
    pub const TRUE: Value = Value(-6i64 as u64);
    pub const NAN: Value = Value(f64::NAN.to_bits());

    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub const fn tagged(tag: u32, payload: u32) -> Value {
        Value((tag as u64) << 32 | payload as u64)
    }

    #[inline(always)]
    pub const fn tag(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub const fn payload(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub const fn int(value: i32) -> Value {
        Value::tagged(tag::INT, value as u32)
    }

    /// The result of arithmetic, kept as a double. A NaN from elsewhere must go through `number`.
    #[inline(always)]
    pub const fn double(value: f64) -> Value {
        Value(value.to_bits())
    }

    /// An int32 where the number is one. Makes NaN canonical.
    #[inline(always)]
    pub fn number(value: f64) -> Value {
        let int = value as i32;
        if f64::from(int).to_bits() == value.to_bits() {
            Value::int(int)
        } else if value.is_nan() {
            Value::NAN
        } else {
            Value::double(value)
        }
    }

    /// Wraps a cell of the engine's own, to keep it in a slot.
    #[inline(always)]
    pub fn cell(cell: impl Cell) -> Value {
        Value::tagged(tag::CELL, cell.offset())
    }

    /// The caller knows the type; `None` means that the slot holds no cell of the engine's own.
    #[inline(always)]
    pub fn as_cell<C: Cell>(self) -> Option<C> {
        (self.tag() == tag::CELL).then(|| self.assume())
    }

    /// The cell in a value whose type the caller knows.
    #[inline(always)]
    pub fn assume<C: Cell>(self) -> C {
        C::at(self.payload())
    }

    #[inline(always)]
    pub const fn is_heap(self) -> bool {
        self.tag().wrapping_sub(tag::CELL) <= tag::OBJECT - tag::CELL
    }

    #[inline(always)]
    pub const fn is_undefined(self) -> bool {
        self.0 == Value::UNDEFINED.0
    }

    #[inline(always)]
    pub const fn is_null(self) -> bool {
        self.0 == Value::NULL.0
    }

    #[inline(always)]
    pub const fn is_nullish(self) -> bool {
        self.0 | 1 == Value::UNDEFINED.0
    }

    #[inline(always)]
    pub const fn is_hole(self) -> bool {
        self.0 == Value::HOLE.0
    }

    #[inline(always)]
    pub const fn is_int(self) -> bool {
        self.tag() == tag::INT
    }

    #[inline(always)]
    pub const fn is_double(self) -> bool {
        self.tag() < tag::INT
    }

    #[inline(always)]
    pub const fn is_number(self) -> bool {
        self.tag() <= tag::INT
    }

    #[inline(always)]
    pub const fn is_string(self) -> bool {
        self.tag() == tag::STRING
    }

    #[inline(always)]
    pub const fn is_object(self) -> bool {
        self.tag() == tag::OBJECT
    }

    /// `None` does not mean that the number is no integer: a double may hold one.
    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        self.is_int().then_some(self.0 as i32)
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        if self.is_int() { Some(f64::from(self.0 as i32)) } else { self.is_double().then_some(f64::from_bits(self.0)) }
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.0 | 1 == Value::FALSE.0).then_some(self == Value::TRUE)
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<JsString> {
        self.is_string().then(|| self.assume())
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        (self.tag() == tag::SYMBOL).then(|| self.assume())
    }

    #[inline(always)]
    pub fn as_bigint(self) -> Option<BigInt> {
        (self.tag() == tag::BIGINT).then(|| self.assume())
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        self.is_object().then(|| self.assume())
    }

    /// `None` for the hole.
    #[inline(always)]
    pub fn present(self) -> Option<Value> {
        (!self.is_hole()).then_some(self)
    }

    #[inline]
    pub fn unpack(self) -> Unpacked {
        match self.tag() {
            tag::OBJECT => Unpacked::Object(self.assume()),
            tag::STRING => Unpacked::String(self.assume()),
            tag::BIGINT => Unpacked::BigInt(self.assume()),
            tag::SYMBOL => Unpacked::Symbol(self.assume()),
            tag::INT => Unpacked::Number(f64::from(self.0 as i32)),
            tag::CONSTANT | tag::CELL => match self {
                Value::NULL => Unpacked::Null,
                Value::TRUE => Unpacked::Boolean(true),
                Value::FALSE => Unpacked::Boolean(false),
                _ => Unpacked::Undefined,
            },
            _ => Unpacked::Number(f64::from_bits(self.0)),
        }
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Value {
        Value(Value::FALSE.0 - u64::from(value))
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(value: f64) -> Value {
        Value::number(value)
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            #[inline(always)]
            fn from(value: $integer) -> Value {
                i32::try_from(value).map_or(Value::double(value as f64), Value::int)
            }
        }
    )*};
}
from_integers!(u8, u16, i32, u32, i64, u64, usize);

macro_rules! from_cells {
    ($($cell:ty: $tag:ident),*) => {$(
        impl From<$cell> for Value {
            #[inline(always)]
            fn from(cell: $cell) -> Value {
                Value::tagged(tag::$tag, cell.offset())
            }
        }
    )*};
}
from_cells!(Object: OBJECT, crate::object::Function: OBJECT, JsString: STRING, crate::value::Flat: STRING, Symbol: SYMBOL, BigInt: BIGINT);
