//! <https://tc39.es/proposal-temporal/#sec-temporal-plaindate-objects>

use super::prelude::*;
use temporal_rs::parsed_intermediates::ParsedDate;

type This = PlainDate;

pub(crate) static CLASS: Class = Class::temporal(
    Intrinsic::PlainDatePrototype,
    2,
    natives! {
        "PlainDate", 3, statics: [compare!(),], getters: [calendar month day],
        shift!("add", add),
        shift!("subtract", subtract),
        difference!("until", until),
        difference!("since", since),
        equals!(),
        method!("with", 1, |vm, call, this| {
            let fields = Fields::read_changes(vm, call.arg(0), this.calendar(), Wanted::Date)?;
            this.with(fields.date, Some(overflow(vm, call.arg(1))?))
        }),
        method!("withCalendar", 1, |vm, call, this| this.with_calendar(calendar(vm, call.arg(0))?)),
        method!("toPlainYearMonth", 0, |vm, _, this| this.to_plain_year_month()),
        method!("toPlainMonthDay", 0, |vm, _, this| this.to_plain_month_day()),
        method!("toPlainDateTime", 0, |vm, call, this| this.to_plain_date_time(PlainTime::optional_argument(vm, call.arg(0))?)),
        method!("toZonedDateTime", 1, |vm, call, this| to_zoned_date_time(vm, &this, call.arg(0))?),
        method!("toString", 0, |vm, call, this| this.to_ixdtf_string(display_calendar(vm, call.arg(0))?)),
        method!("toJSON", 0, |vm, _, this| this.to_ixdtf_string(DisplayCalendar::Auto)),
        to_locale_string!(),
    },
);

fn construct(vm: &mut Vm, call: Call) -> Completion<This> {
    let (year, month, day) = (integer(vm, call.arg(0))?, byte(vm, call.arg(1))?, byte(vm, call.arg(2))?);
    This::try_new(year, month, day, calendar_name(vm, call.arg(3))?).or_throw(vm)
}

impl Storable for This {
    fn class() -> &'static Class {
        &CLASS
    }

    fn store(&self) -> Stored {
        Stored::plain(self.epoch_ns_for_utc().0, self.calendar())
    }

    fn load(stored: Stored) -> TemporalResult<This> {
        let (year, month, day) = stored.date();
        This::try_new(year, month, day, stored.calendar)
    }

    fn from_item(vm: &mut Vm, item: Value, options: Value) -> Completion<This> {
        if let Some(date) = own_date(vm, item)? {
            return overflow(vm, options).map(|_| date);
        }
        if item.is_object() {
            let fields = Fields::read_with_calendar(vm, item, Wanted::Date)?;
            return This::from_partial(fields.partial_date(), Some(overflow(vm, options)?)).or_throw(vm);
        }
        let parsed = ParsedDate::from_utf8(string(vm, item, "date")?.as_bytes()).or_throw(vm)?;
        overflow(vm, options)?;
        This::from_parsed(parsed).or_throw(vm)
    }
}

/// The date of a `Temporal` object that has a whole one.
pub(super) fn own_date(vm: &mut Vm, item: Value) -> Completion<Option<This>> {
    let of_date_time = super::plain_date_time::own_date_time(vm, item)?.map(|own| own.to_plain_date());
    Ok(This::recognize(vm, item)?.or(of_date_time))
}

fn to_zoned_date_time(vm: &mut Vm, date: &This, item: Value) -> Completion<ZonedDateTime> {
    let object = Options::new(vm, if item.is_object() { item } else { Value::UNDEFINED })?;
    let (zone, time) = match object.get(vm, "timeZone")? {
        Some(zone) => (time_zone(vm, zone)?, object.get(vm, "plainTime")?),
        None => (time_zone(vm, item)?, None),
    };
    let time = PlainTime::optional_argument(vm, time.unwrap_or(Value::UNDEFINED))?;
    date.to_zoned_date_time_with_provider(zone, time, &zones()).or_throw(vm)
}
