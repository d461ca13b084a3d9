//! <https://tc39.es/ecma262/#sec-math-object>

use crate::number::define_constants;
use crate::support::define_namespace;
use glowplug_vm::for_builtins::{Call, Completion, IteratorRecord, Native, Shortcut, Thunk, Value, Vm, number};
use num_bigint::BigInt;
use num_traits::{Float, Signed, ToPrimitive};
use std::f64::consts;

pub(crate) static NATIVES: &[&[Native]] = &[&FUNCTIONS];

macro_rules! unary {
    ($name:literal, $function:expr) => {
        Native::method($name, 1, |vm, call| Ok(Value::number($function(call.arg(0).to_number(vm)?))))
            .with_shortcut(Shortcut::OfNumber($function))
    };
}

/// For a function that leaves an integer as it is.
macro_rules! rounding {
    ($name:literal, $function:expr) => {
        Native::method($name, 1, |vm, call| match call.arg(0) {
            integer if integer.is_int() => Ok(integer),
            other => Ok(Value::number($function(other.to_number(vm)?))),
        })
    };
}

macro_rules! binary {
    ($name:literal, $convert:ident, $function:expr) => {
        Native::method($name, 2, |vm, call| Ok($function(call.arg(0).$convert(vm)?, call.arg(1).$convert(vm)?).into()))
    };
}

// `libm` descends from fdlibm, as V8's functions do, and gives the same results on every system.
static FUNCTIONS: [Native; 37] = [
    unary!("abs", f64::abs).with_thunk(Thunk::MathAbs),
    unary!("acos", libm::acos),
    unary!("acosh", libm::acosh),
    unary!("asin", libm::asin),
    unary!("asinh", libm::asinh),
    unary!("atan", libm::atan),
    unary!("atanh", libm::atanh),
    binary!("atan2", to_number, libm::atan2),
    rounding!("ceil", f64::ceil).with_thunk(Thunk::MathCeil),
    unary!("cbrt", libm::cbrt),
    unary!("expm1", libm::expm1),
    Native::method("clz32", 1, |vm, call| Ok(call.arg(0).to_int32(vm)?.leading_zeros().into()))
        .with_thunk(Thunk::MathClz32),
    unary!("cos", libm::cos),
    unary!("cosh", libm::cosh),
    // The library is one bit off at 1, where programs compare with `Math.E`.
    unary!("exp", |power| if power == 1.0 { std::f64::consts::E } else { libm::exp(power) }),
    rounding!("floor", f64::floor).with_thunk(Thunk::MathFloor),
    unary!("fround", |number| f64::from(number as f32)),
    Native::method("hypot", 2, hypot),
    binary!("imul", to_int32, i32::wrapping_mul).with_thunk(Thunk::MathImul),
    unary!("log", libm::log),
    unary!("log1p", libm::log1p),
    unary!("log2", libm::log2),
    unary!("log10", libm::log10),
    Native::method("max", 2, extreme::<true>).with_thunk(Thunk::MathMax),
    Native::method("min", 2, extreme::<false>).with_thunk(Thunk::MathMin),
    binary!("pow", to_number, number::power).with_shortcut(Shortcut::MathPow),
    Native::method("random", 0, |vm, _| Ok(Value::double(vm.random()))).with_shortcut(Shortcut::MathRandom),
    rounding!("round", round).with_thunk(Thunk::MathRound),
    unary!("sign", |number: f64| if number == 0.0 { number } else { number.signum() }),
    unary!("sin", libm::sin),
    unary!("sinh", libm::sinh),
    unary!("sqrt", f64::sqrt).with_thunk(Thunk::MathSqrt),
    unary!("tan", libm::tan),
    unary!("tanh", libm::tanh),
    rounding!("trunc", f64::trunc).with_thunk(Thunk::MathTrunc),
    unary!("f16round", |number| number::from_float16_bits(number::to_float16_bits(number))),
    Native::method("sumPrecise", 1, sum_precise),
];

const CONSTANTS: [(&str, f64); 8] = [
    ("E", consts::E),
    ("LN10", consts::LN_10),
    ("LN2", consts::LN_2),
    ("LOG10E", consts::LOG10_E),
    ("LOG2E", consts::LOG2_E),
    ("PI", consts::PI),
    ("SQRT1_2", consts::FRAC_1_SQRT_2),
    ("SQRT2", consts::SQRT_2),
];

pub fn install(vm: &mut Vm) -> Completion<()> {
    let math = define_namespace(vm, "Math", &FUNCTIONS)?;
    define_constants(vm, math, &CONSTANTS)
}

/// <https://tc39.es/ecma262/#sec-math.round>
fn round(number: f64) -> f64 {
    let above = number.ceil();
    if above - 0.5 > number { above - 1.0 } else { above }
}

/// <https://tc39.es/ecma262/#sec-math.max>, and `min`.
fn extreme<const MAX: bool>(vm: &mut Vm, call: Call) -> Completion {
    if let [left, right] = call.args()
        && let Some((left, right)) = left.as_int().zip(right.as_int())
    {
        return Ok(Value::int(if MAX { left.max(right) } else { left.min(right) }));
    }
    let mut best = if MAX { f64::NEG_INFINITY } else { f64::INFINITY };
    for value in call.args() {
        let number = value.to_number(vm)?;
        // The total order puts -0 below 0.
        if number.is_nan() || (!best.is_nan() && number.total_cmp(&best).is_gt() == MAX) {
            best = number;
        }
    }
    Ok(best.into())
}

/// <https://tc39.es/ecma262/#sec-math.hypot>
fn hypot(vm: &mut Vm, call: Call) -> Completion {
    let mut sides = smallvec::SmallVec::<[f64; 4]>::new();
    for value in call.args() {
        sides.push(value.to_number(vm)?.abs());
    }
    let longest = sides.iter().copied().fold(0.0, f64::max);
    if longest.is_infinite() || sides.iter().all(|&side| side == 0.0) {
        return Ok(longest.into());
    }
    // Scaling avoids overflow, and Kahan's summation keeps the rounding errors from adding up.
    let (mut sum, mut excess) = (0.0, 0.0);
    for side in sides {
        let term = (side / longest) * (side / longest) - excess;
        (sum, excess) = (sum + term, sum + term - sum - term);
    }
    Ok((sum.sqrt() * longest).into())
}

/// <https://tc39.es/ecma262/#sec-math.sumprecise>
fn sum_precise(vm: &mut Vm, call: Call) -> Completion {
    /// Every finite double is a whole multiple of two to this power.
    const LEAST_EXPONENT: i16 = -1075;
    // The significands are summed exactly, by exponent. Terms that are not finite, and zeros, are summed as doubles.
    let (mut sums, mut special) = (vec![0i128; 2048], -0.0);
    let (mut lowest, mut highest) = (sums.len(), 0);
    let iterator = IteratorRecord::open(vm, call.arg(0))?;
    iterator.for_each(vm, |vm, value| {
        let number =
            value.as_number().ok_or_else(|| vm.type_error(&format!("{} is not a number", value.describe(vm))))?;
        let (significand, exponent, sign) = number.integer_decode();
        let place = (exponent - LEAST_EXPONENT) as usize;
        (lowest, highest) = (lowest.min(place), highest.max(place));
        sums[place] += i128::from(significand) * i128::from(sign);
        special += if number.is_finite() && number != 0.0 { 0.0 } else { number };
        Ok(())
    })?;
    if special != 0.0 || special.is_sign_negative() {
        return Ok(special.into());
    }
    let total: BigInt = (lowest..=highest)
        .filter(|&place| sums[place] != 0)
        .map(|place| BigInt::from(sums[place]) << (place - lowest))
        .sum();
    // Keeps 64 bits, the last of which shows whether any were dropped, so that the conversion rounds only once.
    let dropped = total.bits().saturating_sub(64);
    let inexact = total.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let leading = (total.magnitude() >> dropped).to_u64().unwrap_or(0) | u64::from(inexact);
    let magnitude = libm::scalbn(leading as f64, dropped as i32 + lowest as i32 + i32::from(LEAST_EXPONENT));
    Ok(if total.is_negative() { -magnitude } else { magnitude }.into())
}
