//! Converting the arguments and options that several classes take.

use super::prelude::*;
use crate::date_time::Subject;
use glowplug_vm::for_builtins::PreferredType;
use std::str::FromStr;
use temporal_rs::TimeZone;
use temporal_rs::options::{DifferenceSettings, RoundingIncrement, RoundingOptions, ToStringRoundingOptions, Unit};
use temporal_rs::parsers::Precision;

/// <https://tc39.es/proposal-temporal/#sec-tointegerwithtruncation>. A value that saturates is out of every field's range.
pub(super) fn integer(vm: &mut Vm, value: Value) -> Completion<i32> {
    let number = value.to_number(vm)?;
    if number.is_finite() {
        Ok(number as i32)
    } else {
        Err(vm.range_error("Temporal error: Expected a finite number."))
    }
}

/// For a constructor's argument, of which one that does not fit is refused later as the largest value would be.
pub(super) fn byte(vm: &mut Vm, value: Value) -> Completion<u8> {
    Ok(integer(vm, value)?.try_into().unwrap_or(u8::MAX))
}

/// The six arguments from `first` on.
pub(super) fn time_arguments(vm: &mut Vm, call: Call, first: usize) -> Completion<TemporalResult<PlainTime>> {
    let mut fields = Fields::default();
    for (index, field) in fields.time.iter_mut().enumerate() {
        let value = call.arg(first + index);
        *field = Some(if value.is_undefined() { 0 } else { integer(vm, value)? });
    }
    Ok(PlainTime::from_partial(fields.time(Overflow::Reject), Some(Overflow::Reject)))
}

pub(super) fn epoch_nanoseconds(vm: &mut Vm, value: Value) -> Completion<Instant> {
    Instant::try_new(value.to_bigint(vm)?.to_i128(vm).unwrap_or(i128::MAX)).or_throw(vm)
}

/// Nothing else is converted to a string. `what` names it in the complaint.
pub(super) fn string(vm: &mut Vm, value: Value, what: &str) -> Completion<String> {
    let text = value.as_string().map(|text| text.to_rust(vm));
    text.ok_or_else(|| vm.type_error(&format!("Temporal error: {} is not a valid {what}.", value.display(vm))))
}

/// An object may also stand for a string.
pub(super) fn primitive_string(vm: &mut Vm, value: Value, what: &str) -> Completion<String> {
    let primitive = value.to_primitive(vm, PreferredType::String)?;
    string(vm, primitive, what)
}

/// For a constructor, which takes only a name.
pub(super) fn calendar_name(vm: &mut Vm, value: Value) -> Completion<Calendar> {
    if value.is_undefined() {
        return Ok(Calendar::ISO);
    }
    Calendar::try_from_utf8(calendar_text(vm, value)?.as_bytes()).or_throw(vm)
}

fn calendar_text(vm: &mut Vm, value: Value) -> Completion<String> {
    match string(vm, value, "calendar")? {
        // `temporal_rs` would take it for one of the three calendars that it may mean.
        text if text.eq_ignore_ascii_case("islamic") => Err(vm.range_error("Temporal error: unknown calendar")),
        text => Ok(text),
    }
}

/// That of a `Temporal` object which has one.
pub(super) fn own_calendar(vm: &Vm, value: Value) -> Option<Calendar> {
    let (subject, stored) = Stored::of_any(vm, value)?;
    (!matches!(subject, Subject::Instant | Subject::PlainTime)).then_some(stored.calendar)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporalcalendaridentifier>
pub(super) fn calendar(vm: &mut Vm, value: Value) -> Completion<Calendar> {
    own_calendar(vm, value).map_or_else(|| Calendar::from_str(&calendar_text(vm, value)?).or_throw(vm), Ok)
}

pub(super) fn require_same_calendar<T: Storable>(vm: &mut Vm, first: &T, second: &T) -> Completion<()> {
    if first.store().calendar != second.store().calendar {
        return Err(vm.range_error("Temporal error: The two values are in different calendars."));
    }
    Ok(())
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporaltimezoneidentifier>
pub(super) fn time_zone(vm: &mut Vm, value: Value) -> Completion<TimeZone> {
    match Stored::of_any(vm, value) {
        Some((Subject::ZonedDateTime, stored)) => Ok(stored.time_zone()),
        _ => TimeZone::try_from_str_with_provider(&string(vm, value, "time zone")?, &zones()).or_throw(vm),
    }
}

/// The only option that `value` has.
pub(super) fn option<T: FromStr + Default>(vm: &mut Vm, value: Value, name: &str) -> Completion<T> {
    Ok(Options::new(vm, value)?.parsed(vm, name)?.unwrap_or_default())
}

pub(super) fn overflow(vm: &mut Vm, options: Value) -> Completion<Overflow> {
    option(vm, options, "overflow")
}

pub(super) fn display_calendar(vm: &mut Vm, options: Value) -> Completion<DisplayCalendar> {
    option(vm, options, "calendarName")
}

/// An argument that is either options or the value of the one that is required. Gives that value, if it is so.
pub(super) fn options_or_shorthand<T: FromStr>(
    vm: &mut Vm,
    value: Value,
    name: &str,
) -> Completion<(Options, Option<T>)> {
    if value.is_undefined() {
        return Err(vm.type_error(&format!("Temporal error: Must specify {name}.")));
    }
    let Some(text) = value.as_string().map(|text| text.to_rust(vm)) else {
        return Ok((Options::new(vm, value)?, None));
    };
    let none = Options::new(vm, Value::UNDEFINED)?;
    text.parse().map(|parsed| (none, Some(parsed))).map_err(|_| none.refuse(vm, name, &text))
}

/// The options of rounding that come after `largestUnit`.
pub(super) fn rounding_options(vm: &mut Vm, options: Options, shorthand: Option<Unit>) -> Completion<RoundingOptions> {
    let mut rounding = RoundingOptions::default();
    let increment = options.get(vm, "roundingIncrement")?.map(|value| value.to_number(vm)).transpose()?;
    rounding.largest_unit = None;
    rounding.increment = increment.map(RoundingIncrement::try_from).transpose().or_throw(vm)?;
    rounding.rounding_mode = options.parsed(vm, "roundingMode")?;
    rounding.smallest_unit = options.parsed(vm, "smallestUnit")?.or(shorthand);
    Ok(rounding)
}

/// The argument of `round`.
pub(super) fn round_to(vm: &mut Vm, value: Value) -> Completion<RoundingOptions> {
    let (options, shorthand) = options_or_shorthand(vm, value, "smallestUnit")?;
    rounding_options(vm, options, shorthand)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-getdifferencesettings>
pub(super) fn difference_settings(vm: &mut Vm, value: Value) -> Completion<DifferenceSettings> {
    let (options, mut settings) = (Options::new(vm, value)?, DifferenceSettings::default());
    settings.largest_unit = options.parsed(vm, "largestUnit")?;
    let RoundingOptions { increment, rounding_mode, smallest_unit, .. } = rounding_options(vm, options, None)?;
    (settings.increment, settings.rounding_mode, settings.smallest_unit) = (increment, rounding_mode, smallest_unit);
    Ok(settings)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalfractionalseconddigitsoption>
pub(super) fn precision(vm: &mut Vm, options: Options) -> Completion<Precision> {
    const NAME: &str = "fractionalSecondDigits";
    let Some(value) = options.get(vm, NAME)? else { return Ok(Precision::Auto) };
    match (value.as_number().map(f64::floor), value.to_string(vm)?.to_rust(vm)) {
        (Some(digits @ 0.0..=9.0), _) => Ok(Precision::Digit(digits as u8)),
        (None, text) if text == "auto" => Ok(Precision::Auto),
        (_, text) => Err(options.refuse(vm, NAME, &text)),
    }
}

/// The options of `toString` that come after the precision.
pub(super) fn text_rounding(
    vm: &mut Vm,
    options: Options,
    precision: Precision,
) -> Completion<ToStringRoundingOptions> {
    let rounding_mode = options.parsed(vm, "roundingMode")?;
    Ok(ToStringRoundingOptions { precision, rounding_mode, smallest_unit: options.parsed(vm, "smallestUnit")? })
}

pub(super) fn text_options(vm: &mut Vm, options: Options) -> Completion<ToStringRoundingOptions> {
    let precision = precision(vm, options)?;
    text_rounding(vm, options, precision)
}
