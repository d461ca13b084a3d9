//! <https://tc39.es/ecma262/#sec-number-objects>

pub(crate) mod digits;
mod parse;

use crate::support::{define_class, define_global, this_primitive};
use glowplug_vm::for_builtins::{
    Attributes, Call, Completion, Intrinsic, JsString, Kind, Native, Object, Shortcut, Units, Value, Vm,
};
use num_traits::ToPrimitive;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTOR, &STATICS, &METHODS];

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Number", 1, construct).with_shortcut(Shortcut::KeepsNumber)];

static STATICS: [Native; 6] = [
    Native::method("isFinite", 1, |_, call| is_number_that(call, f64::is_finite))
        .with_shortcut(Shortcut::SaysOfInt(true)),
    Native::method("isInteger", 1, |_, call| is_number_that(call, is_integer)).with_shortcut(Shortcut::SaysOfInt(true)),
    Native::method("isNaN", 1, |_, call| is_number_that(call, f64::is_nan)).with_shortcut(Shortcut::SaysOfInt(false)),
    Native::method("isSafeInteger", 1, |_, call| is_number_that(call, is_safe_integer))
        .with_shortcut(Shortcut::SaysOfInt(true)),
    Native::method("parseFloat", 1, parse::parse_float).with_shortcut(Shortcut::KeepsInt),
    Native::method("parseInt", 2, parse::parse_int).with_shortcut(Shortcut::KeepsInt),
];

static METHODS: [Native; 6] = [
    Native::method("toExponential", 1, to_exponential),
    Native::method("toFixed", 1, to_fixed),
    Native::method("toPrecision", 1, to_precision),
    Native::method("toString", 1, to_string),
    Native::method("valueOf", 0, |vm, call| Ok(this_number(vm, call)?.into())),
    Native::method("toLocaleString", 0, to_locale_string),
];

const CONSTANTS: [(&str, f64); 8] = [
    ("MAX_VALUE", f64::MAX),
    ("MIN_VALUE", f64::from_bits(1)),
    ("NaN", f64::NAN),
    ("NEGATIVE_INFINITY", f64::NEG_INFINITY),
    ("POSITIVE_INFINITY", f64::INFINITY),
    ("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER),
    ("MIN_SAFE_INTEGER", -MAX_SAFE_INTEGER),
    ("EPSILON", f64::EPSILON),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    let constructor = define_class(vm, &CONSTRUCTOR[0], Intrinsic::NumberPrototype, &STATICS, &METHODS)?;
    for name in ["parseFloat", "parseInt"] {
        let key = vm.key(name);
        let function = constructor.get(vm, key)?;
        define_global(vm, name, function)?;
    }
    define_constants(vm, constructor, &CONSTANTS)
}

pub(crate) fn define_constants(vm: &mut Vm, object: Object, constants: &[(&str, f64)]) -> Completion<()> {
    constants.iter().try_for_each(|&(name, value)| {
        let key = vm.key(name);
        object.define(vm, key, value, Attributes::NONE)
    })
}

/// <https://tc39.es/ecma262/#sec-number-constructor-number-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let mut number = call.args().first().map_or(Ok(Value::int(0)), |value| value.to_numeric(vm))?;
    if let Some(bigint) = number.as_bigint() {
        number = bigint.to_num(vm).to_f64().map_or(Value::NAN, Value::number);
    }
    let Some(new_target) = call.new_target() else { return Ok(number) };
    let wrapper = Object::from_constructor(vm, Kind::NumberObject, new_target, Intrinsic::NumberPrototype)?;
    wrapper.set_internal(vm, 0, number);
    Ok(wrapper.into())
}

#[inline(always)]
fn is_number_that(call: Call, test: impl Fn(f64) -> bool) -> Completion {
    Ok(call.arg(0).as_number().is_some_and(test).into())
}

fn is_safe_integer(number: f64) -> bool {
    number.abs() <= MAX_SAFE_INTEGER && number as i64 as f64 == number
}

pub(crate) fn is_integer(number: f64) -> bool {
    is_safe_integer(number) || (number.is_finite() && number.abs() > MAX_SAFE_INTEGER)
}

pub fn this_number(vm: &mut Vm, call: Call) -> Completion<f64> {
    this_primitive(vm, call, Kind::NumberObject, Value::as_number)
}

fn plain(vm: &mut Vm, number: f64) -> Completion {
    Ok(JsString::from_number(vm, number).into())
}

fn text(vm: &mut Vm, text: &str) -> Completion {
    Ok(JsString::new(vm, text).into())
}

fn digit_count(vm: &mut Vm, count: f64, least: u8, what: &str) -> Completion<usize> {
    if !(least.into()..=100.0).contains(&count) {
        return Err(vm.range_error(&format!("{what} must be between {least} and 100")));
    }
    Ok(count as usize)
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
fn to_exponential(vm: &mut Vm, call: Call) -> Completion {
    let (number, places) = (this_number(vm, call)?, call.arg(0).to_integer_or_infinity(vm)?);
    if !number.is_finite() {
        return plain(vm, number);
    }
    let places = digit_count(vm, places, 0, "toExponential() argument")?;
    text(vm, &digits::exponential(number, (!call.arg(0).is_undefined()).then_some(places)))
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
fn to_fixed(vm: &mut Vm, call: Call) -> Completion {
    let (number, places) = (this_number(vm, call)?, call.arg(0).to_integer_or_infinity(vm)?);
    let places = digit_count(vm, places, 0, "toFixed() digits argument")?;
    if number.abs() < 1e21 { text(vm, &digits::fixed(number, places)) } else { plain(vm, number) }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
fn to_precision(vm: &mut Vm, call: Call) -> Completion {
    let (number, count) = (this_number(vm, call)?, call.arg(0).to_integer_or_infinity(vm)?);
    if call.arg(0).is_undefined() || !number.is_finite() {
        return plain(vm, number);
    }
    let count = digit_count(vm, count, 1, "toPrecision() argument")?;
    text(vm, &digits::precise(number, count))
}

/// The argument of `toString`.
pub(crate) fn radix(vm: &mut Vm, value: Value) -> Completion<u32> {
    let radix = if value.is_undefined() { 10 } else { value.to_integer_or_infinity(vm)? as u32 };
    if (2..=36).contains(&radix) { Ok(radix) } else { Err(vm.range_error("toString() radix must be between 2 and 36")) }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let (number, radix) = (this_number(vm, call)?, radix(vm, call.arg(0))?);
    if radix == 10 || !number.is_finite() {
        return plain(vm, number);
    }
    let (mut rest, mut buffer, mut start) = (number as u32, [0; 32], 32);
    if f64::from(rest) != number {
        return text(vm, &digits::in_radix(number, radix));
    }
    while rest > 0 || start == buffer.len() {
        start -= 1;
        buffer[start] = b"0123456789abcdefghijklmnopqrstuvwxyz"[(rest % radix) as usize];
        rest /= radix;
    }
    Ok(JsString::from_units(vm, Units::Latin1(&buffer[start..]))?.into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tolocalestring>, where there is no `Intl`.
fn to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    let number = this_number(vm, call)?;
    plain(vm, number)
}
