//! The values that are formatted, and their fields in a calendar.

use super::components::{Component, Subject};
use crate::temporal::value::{Stored, rata_die};
use glowplug_builtins::for_extensions::now;
use glowplug_vm::for_builtins::{Completion, Value, Vm};
use icu_calendar::types::{MonthInfo, YearInfo};
use icu_calendar::{AnyCalendar, AnyCalendarKind, Date, Ref};

const MAX_TIME: f64 = 8.64e15;
const MS_PER_DAY: i64 = 86_400_000;

pub(super) struct Input {
    pub subject: Subject,
    /// In milliseconds from 1970. A plain value counts as being in UTC.
    pub time: i64,
    /// That of a `Temporal` value which has one.
    pub calendar: Option<AnyCalendarKind>,
}

impl Input {
    pub fn of_time(time: i64) -> Input {
        Input { subject: Subject::Date, time, calendar: None }
    }

    pub fn of_temporal(vm: &Vm, value: Value) -> Option<Input> {
        let (subject, stored) = Stored::of_any(vm, value)?;
        let calendar = (!matches!(subject, Subject::Instant | Subject::PlainTime)).then(|| stored.calendar.kind());
        Some(Input { subject, time: stored.nanoseconds.div_euclid(1_000_000) as i64, calendar })
    }

    /// <https://tc39.es/proposal-temporal/#sec-todatetimeformattable>
    fn formattable(vm: &mut Vm, value: Value) -> Completion {
        if Stored::of_any(vm, value).is_some() { Ok(value) } else { Ok(value.to_number(vm)?.into()) }
    }

    fn check(vm: &mut Vm, formattable: Value) -> Completion<Input> {
        match (Input::of_temporal(vm, formattable), formattable.as_number()) {
            (Some(Input { subject: Subject::ZonedDateTime, .. }), _) => {
                Err(vm.type_error("Intl.DateTimeFormat cannot format a Temporal.ZonedDateTime: use its toLocaleString"))
            }
            (Some(input), _) => Ok(input),
            (None, Some(time)) if time.abs() <= MAX_TIME => Ok(Input::of_time(time as i64)),
            (None, _) => Err(vm.range_error("Invalid time value")),
        }
    }

    pub fn or_now(vm: &mut Vm, value: Value) -> Completion<Input> {
        let value = if value.is_undefined() { now().into() } else { Input::formattable(vm, value)? };
        Input::check(vm, value)
    }

    pub fn pair(vm: &mut Vm, start: Value, end: Value) -> Completion<[Input; 2]> {
        if start.is_undefined() || end.is_undefined() {
            return Err(vm.type_error("A range needs both a start and an end"));
        }
        let [start, end] = [Input::formattable(vm, start)?, Input::formattable(vm, end)?];
        let subject_of = |value| Input::of_temporal(vm, value).map(|input| input.subject);
        if subject_of(start) != subject_of(end) {
            return Err(vm.type_error("The start and the end of a range must be of the same type"));
        }
        Ok([Input::check(vm, start)?, Input::check(vm, end)?])
    }
}

pub(super) struct Moment {
    pub year: YearInfo,
    pub month: MonthInfo,
    pub day: u8,
    /// From Sunday, which is 0.
    pub weekday: usize,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    pub millisecond: u16,
    /// In milliseconds from 1970.
    pub time: i64,
    /// In seconds ahead of UTC.
    pub offset: i32,
}

impl Moment {
    pub fn new(time: i64, offset: i32, calendar: &AnyCalendar) -> Moment {
        let local = time + i64::from(offset) * 1000;
        let date = Date::from_rata_die(rata_die(local.div_euclid(MS_PER_DAY)), Ref(calendar));
        let (of_day, millisecond) = (local.rem_euclid(MS_PER_DAY) / 1000, local.rem_euclid(1000) as u16);
        Moment {
            year: date.year(),
            month: date.month(),
            day: date.day_of_month().0,
            weekday: date.weekday() as usize % 7,
            hour: (of_day / 3600) as u8,
            minute: (of_day / 60 % 60) as u8,
            second: (of_day % 60) as u8,
            millisecond,
            time,
            offset,
        }
    }

    pub fn is_noon(&self) -> bool {
        (self.hour, self.minute, self.second) == (12, 0, 0)
    }

    /// The largest component in which the two differ, with `fraction_digits` digits of the second.
    pub fn difference(&self, other: &Moment, fraction_digits: u8) -> Option<Component> {
        let unit = 10u16.pow(3 - u32::from(fraction_digits));
        let fields = |moment: &Moment| {
            [
                (Component::Era, moment.year.era().and_then(|year| year.era_index).map_or(0, i32::from)),
                (Component::Year, moment.year.extended_year()),
                (Component::Month, moment.month.ordinal.into()),
                (Component::Day, moment.day.into()),
                (Component::DayPeriod, (moment.hour / 12).into()),
                (Component::Hour, moment.hour.into()),
                (Component::Minute, moment.minute.into()),
                (Component::Second, moment.second.into()),
                (Component::Fraction, (moment.millisecond / unit).into()),
            ]
        };
        fields(self)
            .into_iter()
            .zip(fields(other))
            .find(|(own, others)| own != others)
            .map(|((component, _), _)| component)
    }
}
