//! <https://tc39.es/proposal-temporal/#sec-temporal-plaindatetime-objects>

use super::prelude::*;
use temporal_rs::parsed_intermediates::ParsedDateTime;
use temporal_rs::partial::PartialDateTime;

type This = PlainDateTime;

pub(crate) static CLASS: Class = Class::temporal(
    Intrinsic::PlainDateTimePrototype,
    2,
    natives! {
        "PlainDateTime", 3, statics: [compare!(),], getters: [calendar month day time],
        shift!("add", add),
        shift!("subtract", subtract),
        difference!("until", until),
        difference!("since", since),
        equals!(),
        method!("with", 1, |vm, call, this| {
            let fields = Fields::read_changes(vm, call.arg(0), this.calendar(), Wanted::DateTime)?;
            let overflow = overflow(vm, call.arg(1))?;
            this.with(fields.date_time(overflow), Some(overflow))
        }),
        method!("withPlainTime", 0, |vm, call, this| this.with_time(PlainTime::optional_argument(vm, call.arg(0))?)),
        method!("withCalendar", 1, |vm, call, this| this.with_calendar(calendar(vm, call.arg(0))?)),
        method!("round", 1, |vm, call, this| this.round(round_to(vm, call.arg(0))?)),
        method!("toPlainDate", 0, |vm, _, this| this.to_plain_date()),
        method!("toPlainTime", 0, |vm, _, this| this.to_plain_time()),
        method!("toZonedDateTime", 1, |vm, call, this| {
            let zone = time_zone(vm, call.arg(0))?;
            this.to_zoned_date_time_with_provider(zone, option(vm, call.arg(1), "disambiguation")?, &zones())
        }),
        method!("toString", 0, |vm, call, this| {
            let (options, calendar) = (Options::new(vm, call.arg(0))?, display_calendar(vm, call.arg(0))?);
            this.to_ixdtf_string(text_options(vm, options)?, calendar)
        }),
        method!("toJSON", 0, |vm, _, this| this.to_ixdtf_string(Default::default(), DisplayCalendar::Auto)),
        to_locale_string!(),
    },
);

fn construct(vm: &mut Vm, call: Call) -> Completion<This> {
    let (year, month, day) = (integer(vm, call.arg(0))?, byte(vm, call.arg(1))?, byte(vm, call.arg(2))?);
    let (time, calendar) = (time_arguments(vm, call, 3)?, calendar_name(vm, call.arg(9))?);
    PlainDate::try_new(year, month, day, calendar).and_then(|date| date.to_plain_date_time(Some(time?))).or_throw(vm)
}

/// That of a `Temporal` object which has both a date and a time.
pub(super) fn own_date_time(vm: &mut Vm, item: Value) -> Completion<Option<This>> {
    Ok(This::recognize(vm, item)?.or(ZonedDateTime::recognize(vm, item)?.map(|zoned| zoned.to_plain_date_time())))
}

impl Storable for This {
    fn class() -> &'static Class {
        &CLASS
    }

    fn store(&self) -> Stored {
        Stored::plain(self.epoch_ns_for_utc().0, self.calendar())
    }

    fn load(stored: Stored) -> TemporalResult<This> {
        let time = stored.time()?;
        This::from_date_and_time(PlainDate::load(stored)?, time)
    }

    fn from_item(vm: &mut Vm, item: Value, options: Value) -> Completion<This> {
        if let Some(own) = own_date_time(vm, item)? {
            return overflow(vm, options).map(|_| own);
        }
        if let Some(date) = PlainDate::recognize(vm, item)? {
            overflow(vm, options)?;
            return date.to_plain_date_time(None).or_throw(vm);
        }
        if item.is_object() {
            let (fields, overflow) = (Fields::read_with_calendar(vm, item, Wanted::DateTime)?, overflow(vm, options)?);
            let partial = PartialDateTime { fields: fields.date_time(overflow), calendar: fields.calendar };
            return This::from_partial(partial, Some(overflow)).or_throw(vm);
        }
        let parsed = ParsedDateTime::from_utf8(string(vm, item, "date and time")?.as_bytes()).or_throw(vm)?;
        overflow(vm, options)?;
        This::from_parsed(parsed).or_throw(vm)
    }
}
