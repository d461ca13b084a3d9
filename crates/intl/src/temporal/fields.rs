//! Objects of fields, such as `{ year: 2021, month: 3 }`. <https://tc39.es/proposal-temporal/#sec-temporal-preparecalendarfields>

use super::prelude::*;
use crate::date_time::Subject;
use icu_calendar::AnyCalendarKind;
use temporal_rs::fields::{CalendarFields, DateTimeFields, ZonedDateTimeFields};
use temporal_rs::partial::{PartialDate, PartialTime};
use temporal_rs::{MonthCode, TimeZone, TinyAsciiStr, UtcOffset};

/// Which fields are read.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Wanted {
    Time,
    YearMonth,
    Date,
    DateTime,
    WithOffset,
    WithZone,
    /// For completing a year and month.
    Day,
    /// For completing a month and day.
    Year,
}

#[derive(Default)]
pub(super) struct Fields {
    pub date: CalendarFields,
    /// From the hour down.
    pub time: [Option<i32>; 6],
    pub offset: Option<UtcOffset>,
    pub zone: Option<TimeZone>,
    pub calendar: Calendar,
}

fn positive(vm: &mut Vm, value: Value) -> Completion<u8> {
    match integer(vm, value)? {
        ..=0 => Err(vm.range_error("Temporal error: Expected a positive integer.")),
        number => Ok(number.try_into().unwrap_or(u8::MAX)),
    }
}

fn month_code(vm: &mut Vm, value: Value) -> Completion<MonthCode> {
    match &*primitive_string(vm, value, "month code")? {
        "M00" => Err(vm.range_error("Temporal error: There is no month M00.")),
        code => MonthCode::try_from_utf8(code.as_bytes()).or_throw(vm),
    }
}

fn era(vm: &mut Vm, value: Value) -> Completion<TinyAsciiStr<19>> {
    TinyAsciiStr::try_from_str(&value.to_string(vm)?.to_rust(vm))
        .map_err(|_| vm.range_error("Temporal error: Unknown era."))
}

fn offset(vm: &mut Vm, value: Value) -> Completion<UtcOffset> {
    UtcOffset::from_utf8(primitive_string(vm, value, "offset")?.as_bytes()).or_throw(vm)
}

/// A field is converted before the next is read.
fn field<T>(
    vm: &mut Vm,
    object: Options,
    name: &str,
    is_wanted: bool,
    convert: fn(&mut Vm, Value) -> Completion<T>,
) -> Completion<Option<T>> {
    if is_wanted { object.get(vm, name)?.map(|value| convert(vm, value)).transpose() } else { Ok(None) }
}

impl Fields {
    /// In the order of their names.
    pub fn read(vm: &mut Vm, item: Value, calendar: &Calendar, wanted: Wanted) -> Completion<Fields> {
        item.require_object(vm, "An object of fields")?;
        let object = Options::new(vm, item)?;
        let up_to_zone = |first| (first..=Wanted::WithZone).contains(&wanted);
        let has_time = wanted == Wanted::Time || up_to_zone(Wanted::DateTime);
        let (has_month, has_day) = (up_to_zone(Wanted::YearMonth), wanted == Wanted::Day || up_to_zone(Wanted::Date));
        let has_year = has_month || wanted == Wanted::Year;
        let has_era = has_year
            && !matches!(calendar.kind(), AnyCalendarKind::Iso | AnyCalendarKind::Chinese | AnyCalendarKind::Dangi);

        let mut fields = Fields { calendar: calendar.clone(), ..Fields::default() };
        let (date, [hour, minute, second, millisecond, microsecond, nanosecond]) = (&mut fields.date, &mut fields.time);
        date.day = field(vm, object, "day", has_day, positive)?;
        date.era = field(vm, object, "era", has_era, era)?;
        date.era_year = field(vm, object, "eraYear", has_era, integer)?;
        *hour = field(vm, object, "hour", has_time, integer)?;
        *microsecond = field(vm, object, "microsecond", has_time, integer)?;
        *millisecond = field(vm, object, "millisecond", has_time, integer)?;
        *minute = field(vm, object, "minute", has_time, integer)?;
        date.month = field(vm, object, "month", has_month, positive)?;
        date.month_code = field(vm, object, "monthCode", has_month, month_code)?;
        *nanosecond = field(vm, object, "nanosecond", has_time, integer)?;
        fields.offset = field(vm, object, "offset", up_to_zone(Wanted::WithOffset), offset)?;
        *second = field(vm, object, "second", has_time, integer)?;
        fields.zone = field(vm, object, "timeZone", wanted == Wanted::WithZone, time_zone)?;
        date.year = field(vm, object, "year", has_year, integer)?;
        Ok(fields)
    }

    /// In the object's own calendar.
    pub fn read_with_calendar(vm: &mut Vm, item: Value, wanted: Wanted) -> Completion<Fields> {
        let own = match own_calendar(vm, item) {
            Some(own) => own,
            None => {
                let object = Options::new(vm, item)?;
                field(vm, object, "calendar", true, calendar)?.unwrap_or_default()
            }
        };
        Fields::read(vm, item, &own, wanted)
    }

    pub fn require_some(self, vm: &mut Vm) -> Completion<Fields> {
        if self.date.is_empty() && self.time == [None; 6] && self.offset.is_none() {
            return Err(vm.type_error("Temporal error: The object must have at least one field."));
        }
        Ok(self)
    }

    /// The arguments of `with`, but for its options. <https://tc39.es/proposal-temporal/#sec-temporal-ispartialtemporalobject>
    pub fn read_changes(vm: &mut Vm, item: Value, calendar: &Calendar, wanted: Wanted) -> Completion<Fields> {
        if !item.is_object() || Stored::of_any(vm, item).is_some_and(|(subject, _)| subject != Subject::Instant) {
            return Err(vm.type_error("Temporal error: The argument of with() must be a plain object of fields."));
        }
        for name in ["calendar", "timeZone"] {
            if Options::new(vm, item)?.get(vm, name)?.is_some() {
                return Err(vm.type_error(&format!("Temporal error: with() cannot change the {name}.")));
            }
        }
        Fields::read(vm, item, calendar, wanted)?.require_some(vm)
    }

    pub fn partial_date(self) -> PartialDate {
        PartialDate { calendar_fields: self.date, calendar: self.calendar }
    }

    /// The fields have no sign, so one below zero becomes what will be constrained or rejected alike.
    pub fn time(&self, overflow: Overflow) -> PartialTime {
        let too_small = if overflow == Overflow::Reject { u16::MAX } else { 0 };
        let [hour, minute, second, millisecond, microsecond, nanosecond] = self
            .time
            .map(|field| field.map(|value| if value < 0 { too_small } else { value.try_into().unwrap_or(u16::MAX) }));
        let [hour, minute, second] =
            [hour, minute, second].map(|field| field.map(|value| value.try_into().unwrap_or(u8::MAX)));
        PartialTime { hour, minute, second, millisecond, microsecond, nanosecond }
    }

    pub fn date_time(&self, overflow: Overflow) -> DateTimeFields {
        DateTimeFields { calendar_fields: self.date.clone(), time: self.time(overflow) }
    }

    pub fn zoned(&self, overflow: Overflow) -> ZonedDateTimeFields {
        ZonedDateTimeFields { calendar_fields: self.date.clone(), time: self.time(overflow), offset: self.offset }
    }
}
