//! <https://tc39.es/ecma262/#sec-bigint-objects>

use crate::number::{is_integer, radix};
use crate::support::{define_class, define_tag, this_primitive};
use glowplug_vm::for_builtins::{
    BigInt, Call, Completion, Intrinsic, JsString, Kind, Native, PreferredType, Shortcut, Value, Vm,
};
use num_traits::{FromPrimitive, One};

pub(crate) static NATIVES: &[&[Native]] = &[&CONSTRUCTOR, &STATICS, &METHODS];

static CONSTRUCTOR: [Native; 1] = [Native::constructor("BigInt", 1, construct).with_shortcut(Shortcut::BigInt)];

static STATICS: [Native; 2] = [
    Native::method("asUintN", 2, |vm, call| wrap(vm, call, false))
        .with_shortcut(Shortcut::WrapBigInt { is_signed: false }),
    Native::method("asIntN", 2, |vm, call| wrap(vm, call, true))
        .with_shortcut(Shortcut::WrapBigInt { is_signed: true }),
];

static METHODS: [Native; 3] = [
    Native::method("toLocaleString", 0, to_locale_string),
    Native::method("toString", 0, to_string),
    Native::method("valueOf", 0, |vm, call| Ok(this_bigint(vm, call)?.into())),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    define_class(vm, &CONSTRUCTOR[0], Intrinsic::BigIntPrototype, &STATICS, &METHODS)?;
    define_tag(vm, vm.intrinsic(Intrinsic::BigIntPrototype), "BigInt")
}

/// <https://tc39.es/ecma262/#sec-bigint-constructor-number-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    if call.new_target().is_some() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = call.arg(0).to_primitive(vm, PreferredType::Number)?;
    let Some(number) = primitive.as_number() else { return Ok(primitive.to_bigint(vm)?.into()) };
    if !is_integer(number) {
        let number = primitive.display(vm);
        return Err(vm.range_error(&format!(
            "The number {number} cannot be converted to a BigInt because it is not an integer"
        )));
    }
    Ok(match i64::from_f64(number) {
        Some(small) => BigInt::from_i64(vm, small),
        None => BigInt::from_num(vm, &num_bigint::BigInt::from_f64(number).unwrap_or_default())?,
    }
    .into())
}

/// <https://tc39.es/ecma262/#sec-bigint.asintn>, and `asUintN`.
fn wrap(vm: &mut Vm, call: Call, signed: bool) -> Completion {
    let bits = call.arg(0).to_index(vm, "Invalid value: not (convertible to) a safe integer")?;
    let bigint = call.arg(1).to_bigint(vm)?;
    if let Some(unused) = 64u32.checked_sub(u32::try_from(bits).unwrap_or(u32::MAX)) {
        let high = i128::from(bigint.low_bits(vm).checked_shl(unused).unwrap_or(0));
        return Ok(BigInt::from_i128(vm, if signed { i128::from(high as i64) } else { high } >> unused).into());
    }
    let value = bigint.to_num(vm);
    if value.bits() < bits && (signed || !bigint.is_negative(vm)) {
        return Ok(bigint.into());
    }
    if bits > BigInt::MAX_BITS {
        return Err(BigInt::too_big(vm));
    }
    let modulus = num_bigint::BigInt::one() << bits;
    let low: num_bigint::BigInt = value & (&modulus - 1);
    Ok(BigInt::from_num(vm, &if signed && low.bit(bits - 1) { low - modulus } else { low })?.into())
}

pub fn this_bigint(vm: &mut Vm, call: Call) -> Completion<BigInt> {
    this_primitive(vm, call, Kind::BigIntObject, Value::as_bigint)
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let (bigint, radix) = (this_bigint(vm, call)?, radix(vm, call.arg(0))?);
    let text = bigint.to_text(vm, radix)?;
    Ok(JsString::from_text(vm, &text)?.into())
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tolocalestring>, where there is no `Intl`.
fn to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    Ok(Value::from(this_bigint(vm, call)?).to_string(vm)?.into())
}
