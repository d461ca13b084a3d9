//! <https://tc39.es/ecma402/#numberformat-objects>
//!
//! A number is written in three layers, from the inside out:
//!
//! | Layer | Example | From |
//! |---|---|---|
//! | The rounded digits, with their exponent or compact word | `1.2K` | `rounding`, `symbols`, `notation` |
//! | The sign, with a currency's symbol or the percent sign | `-$1.2K` | `affixes` |
//! | The name of a unit or currency, in the plural form that the digits call for | `-1.2K meters` | `names` |

mod affixes;
mod formatter;
mod input;
pub(crate) mod names;
pub(crate) mod notation;
mod options;
pub(crate) mod rounding;
pub(crate) mod symbols;
pub(crate) mod systems;

pub(crate) use affixes::currency_symbol;
pub(crate) use formatter::NumberFormat;
pub(crate) use input::Number;

use crate::class::Class;
use crate::locale::supported_locales_of;
use crate::parts::Parts;
use crate::service::{self, Service};
use glowplug_builtins::for_extensions::{this_bigint, this_number};
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, Value, Vm};

pub(crate) static CLASS: Class = Class::service(Intrinsic::NumberFormatPrototype, &NATIVES);

static NATIVES: [Native; 7] = [
    Native::constructor("NumberFormat", 0, service::call_or_construct::<NumberFormat>),
    Native::method("supportedLocalesOf", 1, supported_locales_of),
    Native::method("resolvedOptions", 0, service::resolved_options::<NumberFormat>),
    Native::method("formatToParts", 1, |vm, call| {
        let formatter = service::this(vm, call)?;
        format(vm, &formatter, call.arg(0), true)
    }),
    Native::getter("format", |vm, call| service::bind::<NumberFormat>(vm, call, &BOUND[0])),
    Native::method("formatRange", 2, |vm, call| format_range(vm, call, false)),
    Native::method("formatRangeToParts", 2, |vm, call| format_range(vm, call, true)),
];

pub(crate) static BOUND: [Native; 1] = [Native::method("", 1, |vm, call| {
    let formatter = service::of_callee(vm, call)?;
    format(vm, &formatter, call.arg(0), false)
})];

pub(crate) static NUMBER_METHODS: [Native; 1] = [Native::method("toLocaleString", 0, |vm, call| {
    this_number(vm, call).and_then(|number| to_locale_string(vm, call, number.into()))
})];

pub(crate) static BIGINT_METHODS: [Native; 1] = [Native::method("toLocaleString", 0, |vm, call| {
    this_bigint(vm, call).and_then(|bigint| to_locale_string(vm, call, bigint.into()))
})];

fn to_locale_string(vm: &mut Vm, call: Call, value: Value) -> Completion {
    let formatter = service::for_method(vm, 0, [call.arg(0), call.arg(1)], NumberFormat::read)?;
    format(vm, &formatter, value, false)
}

fn format(vm: &mut Vm, formatter: &NumberFormat, value: Value, as_parts: bool) -> Completion {
    let mut out = Parts::new(as_parts);
    formatter.write(Number::from_value(vm, value)?, &mut out);
    out.finish(vm, "")
}

/// The two ends of a range, of which neither may be missing or NaN.
pub(crate) fn range_ends(vm: &mut Vm, call: Call) -> Completion<[Number; 2]> {
    if call.arg(0).is_undefined() || call.arg(1).is_undefined() {
        return Err(vm.type_error("A range needs both a start and an end"));
    }
    match [Number::from_value(vm, call.arg(0))?, Number::from_value(vm, call.arg(1))?] {
        [Number::NaN, _] | [_, Number::NaN] => Err(vm.range_error("A range cannot start or end with NaN")),
        ends => Ok(ends),
    }
}

fn format_range(vm: &mut Vm, call: Call, as_parts: bool) -> Completion {
    let (formatter, mut out) = (service::this::<NumberFormat>(vm, call)?, Parts::new(as_parts));
    formatter.write_range(range_ends(vm, call)?, &mut out);
    out.finish(vm, "source")
}
