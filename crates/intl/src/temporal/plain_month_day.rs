//! <https://tc39.es/proposal-temporal/#sec-temporal-plainmonthday-objects>

use super::prelude::*;
use temporal_rs::parsed_intermediates::ParsedDate;

type This = PlainMonthDay;

pub(crate) static CLASS: Class = Class::temporal(
    Intrinsic::PlainMonthDayPrototype,
    1,
    natives! {
        "PlainMonthDay", 2, statics: [], getters: [calendar],
        getter!("day", day),
        equals!(),
        method!("with", 1, |vm, call, this| {
            let fields = Fields::read_changes(vm, call.arg(0), this.calendar(), Wanted::Date)?;
            this.with(fields.date, Some(overflow(vm, call.arg(1))?))
        }),
        method!("toPlainDate", 1, |vm, call, this| {
            this.to_plain_date(Some(Fields::read(vm, call.arg(0), this.calendar(), Wanted::Year)?.date))
        }),
        method!("toString", 0, |vm, call, this| this.to_ixdtf_string(display_calendar(vm, call.arg(0))?)),
        method!("toJSON", 0, |vm, _, this| this.to_ixdtf_string(DisplayCalendar::Auto)),
        to_locale_string!(),
    },
);

fn construct(vm: &mut Vm, call: Call) -> Completion<This> {
    let (month, day, calendar) = (byte(vm, call.arg(0))?, byte(vm, call.arg(1))?, calendar_name(vm, call.arg(2))?);
    let year = (!call.arg(3).is_undefined()).then(|| integer(vm, call.arg(3))).transpose()?;
    This::new_with_overflow(month, day, calendar, Overflow::Reject, year).or_throw(vm)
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
        This::new_with_overflow(month, day, stored.calendar, Overflow::Reject, Some(year))
    }

    fn from_item(vm: &mut Vm, item: Value, options: Value) -> Completion<This> {
        if let Some(own) = This::recognize(vm, item)? {
            return overflow(vm, options).map(|_| own);
        }
        if item.is_object() {
            let fields = Fields::read_with_calendar(vm, item, Wanted::Date)?;
            return This::from_partial(fields.partial_date(), Some(overflow(vm, options)?)).or_throw(vm);
        }
        let parsed = ParsedDate::month_day_from_utf8(string(vm, item, "month and day")?.as_bytes()).or_throw(vm)?;
        overflow(vm, options)?;
        This::from_parsed(parsed).or_throw(vm)
    }
}
