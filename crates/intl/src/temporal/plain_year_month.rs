//! <https://tc39.es/proposal-temporal/#sec-temporal-plainyearmonth-objects>

use super::prelude::*;
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::partial::PartialYearMonth;

type This = PlainYearMonth;

pub(crate) static CLASS: Class = Class::temporal(
    Intrinsic::PlainYearMonthPrototype,
    2,
    natives! {
        "PlainYearMonth", 2, statics: [compare!(),], getters: [calendar month],
        shift!("add", add),
        shift!("subtract", subtract),
        difference!("until", until),
        difference!("since", since),
        equals!(),
        method!("with", 1, |vm, call, this| {
            let fields = Fields::read_changes(vm, call.arg(0), this.calendar(), Wanted::YearMonth)?;
            this.with(fields.date.into(), Some(overflow(vm, call.arg(1))?))
        }),
        method!("toPlainDate", 1, |vm, call, this| {
            this.to_plain_date(Some(Fields::read(vm, call.arg(0), this.calendar(), Wanted::Day)?.date))
        }),
        method!("toString", 0, |vm, call, this| this.to_ixdtf_string(display_calendar(vm, call.arg(0))?)),
        method!("toJSON", 0, |vm, _, this| this.to_ixdtf_string(DisplayCalendar::Auto)),
        to_locale_string!(),
    },
);

fn construct(vm: &mut Vm, call: Call) -> Completion<This> {
    let (year, month, calendar) = (integer(vm, call.arg(0))?, byte(vm, call.arg(1))?, calendar_name(vm, call.arg(2))?);
    let day = if call.arg(3).is_undefined() { 1 } else { byte(vm, call.arg(3))? };
    This::try_new(year, month, Some(day), calendar).or_throw(vm)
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
        This::try_new(year, month, Some(day), stored.calendar)
    }

    fn from_item(vm: &mut Vm, item: Value, options: Value) -> Completion<This> {
        if let Some(own) = This::recognize(vm, item)? {
            return overflow(vm, options).map(|_| own);
        }
        if item.is_object() {
            let Fields { date, calendar, .. } = Fields::read_with_calendar(vm, item, Wanted::YearMonth)?;
            let partial = PartialYearMonth { calendar_fields: date.into(), calendar };
            return This::from_partial(partial, Some(overflow(vm, options)?)).or_throw(vm);
        }
        let parsed = ParsedDate::year_month_from_utf8(string(vm, item, "year and month")?.as_bytes()).or_throw(vm)?;
        overflow(vm, options)?;
        This::from_parsed(parsed).or_throw(vm)
    }
}
