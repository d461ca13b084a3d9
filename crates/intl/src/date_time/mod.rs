//! <https://tc39.es/ecma402/#datetimeformat-objects>
//!
//! From options to text:
//!
//! | Step | Example | In |
//! |---|---|---|
//! | The options and the type of the value give the components to show | month long, day numeric | `components` |
//! | Those choose one of the locale's patterns, whose fields then take their widths | `d. MMMM` | `patterns`, `range` |
//! | Each field gets its names, and a layout is ready for any number of values | Januar, Februar, … | `layout` |
//! | A value is split up by the time zone and the calendar, and written | `4. März` | `moment`, `layout` |

pub(crate) mod calendar;
mod components;
mod formatter;
mod layout;
mod moment;
mod numerals;
mod options;
mod patterns;
mod range;
mod zone_names;

pub(crate) use components::Subject;
pub(crate) use patterns::{HOUR_CYCLES, hour_cycle};
pub(crate) use zone_names::name_system_zone;

use crate::class::Class;
use crate::locale::supported_locales_of;
use crate::parts::text;
use crate::service;
use crate::temporal::instant;
use components::Defaults;
use formatter::DateTimeFormat;
use glowplug_builtins::for_extensions::this_date;
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, Vm};
use moment::Input;

pub(crate) static CLASS: Class = Class::service(Intrinsic::DateTimeFormatPrototype, &NATIVES);

static NATIVES: [Native; 7] = [
    Native::constructor("DateTimeFormat", 0, service::call_or_construct::<DateTimeFormat>),
    Native::method("supportedLocalesOf", 1, supported_locales_of),
    Native::method("resolvedOptions", 0, service::resolved_options::<DateTimeFormat>),
    Native::method("formatToParts", 1, |vm, call| {
        let (formatter, input) = (service::this::<DateTimeFormat>(vm, call)?, Input::or_now(vm, call.arg(0))?);
        formatter.format(vm, &input, true)
    }),
    Native::getter("format", |vm, call| service::bind::<DateTimeFormat>(vm, call, &BOUND[0])),
    Native::method("formatRange", 2, |vm, call| format_range(vm, call, false)),
    Native::method("formatRangeToParts", 2, |vm, call| format_range(vm, call, true)),
];

pub(crate) static BOUND: [Native; 1] = [Native::method("", 1, |vm, call| {
    let input = Input::or_now(vm, call.arg(0))?;
    service::of_callee::<DateTimeFormat>(vm, call)?.format(vm, &input, false)
})];

pub(crate) static DATE_METHODS: [Native; 4] = [
    Native::method("toLocaleString", 0, |vm, call| date_to_locale_string(vm, call, Defaults::Both)),
    Native::method("toLocaleDateString", 0, |vm, call| date_to_locale_string(vm, call, Defaults::Date)),
    Native::method("toLocaleTimeString", 0, |vm, call| date_to_locale_string(vm, call, Defaults::Time)),
    Native::method("toTemporalInstant", 0, instant::from_date),
];

fn format_range(vm: &mut Vm, call: Call, as_parts: bool) -> Completion {
    let (formatter, ends) = (service::this::<DateTimeFormat>(vm, call)?, Input::pair(vm, call.arg(0), call.arg(1))?);
    formatter.format_range(vm, &ends, as_parts)
}

fn to_locale_string(vm: &mut Vm, call: Call, input: &Input, defaults: Defaults) -> Completion {
    let read = |vm: &mut Vm, locales, options| options::read(vm, locales, options, defaults, None);
    service::for_method::<DateTimeFormat>(vm, defaults as u8, [call.arg(0), call.arg(1)], read)?
        .format(vm, input, false)
}

fn date_to_locale_string(vm: &mut Vm, call: Call, defaults: Defaults) -> Completion {
    match this_date(vm, call)?.1 {
        Some(time) => to_locale_string(vm, call, &Input::of_time(time), defaults),
        None => text(vm, "Invalid Date"),
    }
}

/// For a receiver that is known to be of `Temporal`. `zone` is that of a `ZonedDateTime`.
pub(crate) fn temporal_to_locale_string(vm: &mut Vm, call: Call, zone: Option<&str>) -> Completion {
    let input = Input::of_temporal(vm, call.this()).ok_or_else(|| vm.type_error("Not a Temporal date or time"))?;
    let defaults = match input.subject {
        Subject::PlainDate | Subject::PlainYearMonth | Subject::PlainMonthDay => Defaults::Date,
        Subject::PlainTime => Defaults::Time,
        _ => Defaults::Both,
    };
    if zone.is_none() {
        return to_locale_string(vm, call, &input, defaults);
    }
    let settings = options::read(vm, call.arg(0), call.arg(1), defaults, zone)?;
    service::for_settings::<DateTimeFormat>(vm, &settings)?.format(vm, &input, false)
}
