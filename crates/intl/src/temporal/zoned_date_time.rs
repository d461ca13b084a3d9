//! <https://tc39.es/proposal-temporal/#sec-temporal-zoneddatetime-objects>

use super::prelude::*;
use temporal_rs::TimeZone;
use temporal_rs::options::{Disambiguation, OffsetDisambiguation};
use temporal_rs::parsed_intermediates::ParsedZonedDateTime;
use temporal_rs::partial::PartialZonedDateTime;

type This = ZonedDateTime;

pub(crate) static CLASS: Class = Class::temporal(
    Intrinsic::ZonedDateTimePrototype,
    2,
    natives! {
        "ZonedDateTime", 2, statics: [compare!(),], getters: [calendar month day time epoch],
        getter!("timeZoneId", |this| this.time_zone().identifier_with_provider(&zones())),
        getter!("hoursInDay", |this| this.hours_in_day_with_provider(&zones())),
        getter!("offset", offset),
        getter!("offsetNanoseconds", offset_nanoseconds),
        shift!("add", add_with_provider, &zones()),
        shift!("subtract", subtract_with_provider, &zones()),
        difference!("until", until_with_provider, &zones()),
        difference!("since", since_with_provider, &zones()),
        method!("equals", 1, |vm, call, this| this.equals_with_provider(&This::argument(vm, call, 0)?, &zones())),
        method!("with", 1, |vm, call, this| {
            let fields = Fields::read_changes(vm, call.arg(0), this.calendar(), Wanted::WithOffset)?;
            let Resolving { disambiguation, offset, overflow } = Resolving::read(vm, call.arg(1), OffsetDisambiguation::Prefer)?;
            this.with_with_provider(fields.zoned(overflow), Some(disambiguation), Some(offset), Some(overflow), &zones())
        }),
        method!("withPlainTime", 0, |vm, call, this| {
            this.with_plain_time_and_provider(PlainTime::optional_argument(vm, call.arg(0))?, &zones())
        }),
        method!("withTimeZone", 1, |vm, call, this| this.with_time_zone_with_provider(time_zone(vm, call.arg(0))?, &zones())),
        method!("withCalendar", 1, |vm, call, this| this.with_calendar(calendar(vm, call.arg(0))?)),
        method!("round", 1, |vm, call, this| this.round_with_provider(round_to(vm, call.arg(0))?, &zones())),
        method!("startOfDay", 0, |vm, _, this| this.start_of_day_with_provider(&zones())),
        method!("getTimeZoneTransition", 1, |vm, call, this| transition(vm, &this, call.arg(0))?),
        method!("toInstant", 0, |vm, _, this| this.to_instant()),
        method!("toPlainDate", 0, |vm, _, this| this.to_plain_date()),
        method!("toPlainTime", 0, |vm, _, this| this.to_plain_time()),
        method!("toPlainDateTime", 0, |vm, _, this| this.to_plain_date_time()),
        method!("toString", 0, |vm, call, this| to_string(vm, &this, call.arg(0))?),
        method!("toJSON", 0, |vm, _, this| this.to_string_with_provider(&zones())),
        method!("toLocaleString", 0, |vm, call, this| {
            let zone = this.time_zone().identifier_with_provider(&zones()).or_throw(vm)?;
            crate::date_time::temporal_to_locale_string(vm, call, Some(&zone))?
        }),
    },
);

fn construct(vm: &mut Vm, call: Call) -> Completion<This> {
    let (instant, name) = (epoch_nanoseconds(vm, call.arg(0))?, string(vm, call.arg(1), "time zone")?);
    let zone = TimeZone::try_from_identifier_str_with_provider(&name, &zones()).or_throw(vm)?;
    This::try_new_from_instant_with_provider(instant, zone, calendar_name(vm, call.arg(2))?, &zones()).or_throw(vm)
}

/// The options for making an exact time of a clock's reading.
struct Resolving {
    disambiguation: Disambiguation,
    offset: OffsetDisambiguation,
    overflow: Overflow,
}

impl Resolving {
    fn read(vm: &mut Vm, options: Value, usual: OffsetDisambiguation) -> Completion<Resolving> {
        Ok(Resolving {
            disambiguation: option(vm, options, "disambiguation")?,
            offset: Options::new(vm, options)?.parsed(vm, "offset")?.unwrap_or(usual),
            overflow: overflow(vm, options)?,
        })
    }
}

pub(super) fn from_fields(vm: &mut Vm, fields: Fields, options: Value) -> Completion<This> {
    if fields.zone.is_none() {
        return Err(vm.type_error("Temporal error: The field timeZone is required."));
    }
    let Resolving { disambiguation, offset, overflow } = Resolving::read(vm, options, OffsetDisambiguation::Reject)?;
    let partial =
        PartialZonedDateTime { fields: fields.zoned(overflow), timezone: fields.zone, calendar: fields.calendar };
    This::from_partial_with_provider(partial, Some(overflow), Some(disambiguation), Some(offset), &zones()).or_throw(vm)
}

impl Storable for This {
    fn class() -> &'static Class {
        &CLASS
    }

    fn store(&self) -> Stored {
        Stored {
            zone: super::zones::encode(self.time_zone()),
            ..Stored::plain(self.epoch_nanoseconds().0, self.calendar())
        }
    }

    fn load(stored: Stored) -> TemporalResult<This> {
        This::try_new_with_provider(stored.nanoseconds, stored.time_zone(), stored.calendar, &zones())
    }

    fn from_item(vm: &mut Vm, item: Value, options: Value) -> Completion<This> {
        if let Some(own) = This::recognize(vm, item)? {
            return Resolving::read(vm, options, OffsetDisambiguation::Reject).map(|_| own);
        }
        if item.is_object() {
            let fields = Fields::read_with_calendar(vm, item, Wanted::WithZone)?;
            return from_fields(vm, fields, options);
        }
        let text = string(vm, item, "date and time in a zone")?;
        let parsed = ParsedZonedDateTime::from_utf8_with_provider(text.as_bytes(), &zones()).or_throw(vm)?;
        let Resolving { disambiguation, offset, .. } = Resolving::read(vm, options, OffsetDisambiguation::Reject)?;
        This::from_parsed_with_provider(parsed, disambiguation, offset, &zones()).or_throw(vm)
    }
}

fn transition(vm: &mut Vm, this: &This, argument: Value) -> Completion {
    let (options, shorthand) = options_or_shorthand(vm, argument, "direction")?;
    let direction =
        options.parsed(vm, "direction")?.or(shorthand).ok_or_else(|| options.refuse(vm, "direction", "undefined"))?;
    let found = this.get_time_zone_transition_with_provider(direction, &zones()).or_throw(vm)?;
    found.map_or(Ok(Value::NULL), |found| found.into_value(vm))
}

fn to_string(vm: &mut Vm, this: &This, argument: Value) -> Completion<String> {
    let (options, calendar) = (Options::new(vm, argument)?, display_calendar(vm, argument)?);
    let (precision, offset) = (precision(vm, options)?, option(vm, argument, "offset")?);
    let (rounding, zone) = (text_rounding(vm, options, precision)?, option(vm, argument, "timeZoneName")?);
    this.to_ixdtf_string_with_provider(offset, zone, calendar, rounding, &zones()).or_throw(vm)
}
