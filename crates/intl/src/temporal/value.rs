//! How the values of `temporal_rs` get into the heap and out again.

use super::{
    instant, plain_date, plain_date_time, plain_month_day, plain_time, plain_year_month, zoned_date_time, zones,
};
use crate::class::Class;
use crate::date_time::Subject;
use crate::date_time::calendar::CALENDARS;
use crate::parts::text;
use glowplug_vm::for_builtins::{BigInt, Call, Completion, Kind, Object, Throw, Value, Vm};
use icu_calendar::types::RataDie;
use icu_calendar::{Date, Iso};
use temporal_rs::error::ErrorKind;
use temporal_rs::{Calendar, PlainTime, TemporalError, TemporalResult, TimeZone};

const DAYS_SLOT: u32 = 1;
const TIME_SLOT: u32 = 2;
const CALENDAR_SLOT: u32 = 3;
const ZONE_SLOT: u32 = 4;

const NS_PER_DAY: i128 = temporal_rs::NS_PER_DAY as i128;

/// From days since 1970 to days since the year 1.
pub(crate) fn rata_die(epoch_days: i64) -> RataDie {
    const EPOCH: i64 = 719_163;
    RataDie::new(EPOCH + epoch_days)
}

/// Every type but a duration comes down to this.
#[derive(PartialEq)]
pub(crate) struct Stored {
    /// From 1970. A plain value counts as being in UTC.
    pub nanoseconds: i128,
    pub calendar: Calendar,
    /// See [`zones::encode`].
    pub zone: i32,
}

impl Stored {
    pub(super) fn plain(nanoseconds: i128, calendar: &Calendar) -> Stored {
        Stored { nanoseconds, calendar: calendar.clone(), zone: 0 }
    }

    fn read(vm: &Vm, object: Object) -> Stored {
        let slot = |index| object.internal(vm, index).as_number().unwrap_or_default();
        Stored {
            nanoseconds: i128::from(slot(DAYS_SLOT) as i64) * NS_PER_DAY + i128::from(slot(TIME_SLOT) as i64),
            calendar: CALENDARS
                .get(slot(CALENDAR_SLOT) as usize)
                .map_or(Calendar::ISO, |&(_, kind)| Calendar::new(kind)),
            zone: slot(ZONE_SLOT) as i32,
        }
    }

    fn write(&self, vm: &mut Vm, object: Object) {
        let calendar = CALENDARS.iter().position(|&(_, kind)| kind == self.calendar.kind());
        let (days, time) = self.split();
        object.set_internal(vm, DAYS_SLOT, days);
        object.set_internal(vm, TIME_SLOT, time);
        object.set_internal(vm, CALENDAR_SLOT, calendar.map_or(-1, |index| index as i32));
        object.set_internal(vm, ZONE_SLOT, self.zone);
    }

    pub fn of_any(vm: &Vm, value: Value) -> Option<(Subject, Stored)> {
        let object = value.as_kind(vm, Kind::TemporalValue)?;
        let classes = [
            (&instant::CLASS, Subject::Instant),
            (&zoned_date_time::CLASS, Subject::ZonedDateTime),
            (&plain_date::CLASS, Subject::PlainDate),
            (&plain_date_time::CLASS, Subject::PlainDateTime),
            (&plain_time::CLASS, Subject::PlainTime),
            (&plain_year_month::CLASS, Subject::PlainYearMonth),
            (&plain_month_day::CLASS, Subject::PlainMonthDay),
        ];
        let (_, subject) = classes.into_iter().find(|(class, _)| class.recognize(vm, value).is_some())?;
        Some((subject, Stored::read(vm, object)))
    }

    /// Into days, and nanoseconds of the day.
    fn split(&self) -> (i64, i64) {
        let days = self.nanoseconds.div_euclid(NS_PER_DAY);
        (days as i64, (self.nanoseconds - days * NS_PER_DAY) as i64)
    }

    /// The year, month and day in the ISO calendar.
    pub(super) fn date(&self) -> (i32, u8, u8) {
        let date = Date::from_rata_die(rata_die(self.split().0), Iso);
        (date.era_year().year, date.month().ordinal, date.day_of_month().0)
    }

    pub(super) fn time(&self) -> TemporalResult<PlainTime> {
        let mut rest = self.split().1;
        let [nanosecond, microsecond, millisecond, second, minute, hour] = [1000, 1000, 1000, 60, 60, 24].map(|base| {
            let field = rest % base;
            rest /= base;
            field as u16
        });
        PlainTime::try_new(hour as u8, minute as u8, second as u8, millisecond, microsecond, nanosecond)
    }

    pub(super) fn time_zone(&self) -> TimeZone {
        zones::decode(self.zone)
    }
}

pub(crate) trait Temporal: Sized {
    fn class() -> &'static Class;

    fn read(vm: &Vm, object: Object) -> TemporalResult<Self>;

    fn write(&self, vm: &mut Vm, object: Object);

    /// The specification's `ToTemporal…`, with its options.
    fn convert(vm: &mut Vm, item: Value, options: Value) -> Completion<Self>;

    fn argument(vm: &mut Vm, call: Call, index: usize) -> Completion<Self> {
        Self::convert(vm, call.arg(index), Value::UNDEFINED)
    }

    fn optional_argument(vm: &mut Vm, value: Value) -> Completion<Option<Self>> {
        (!value.is_undefined()).then(|| Self::convert(vm, value, Value::UNDEFINED)).transpose()
    }

    /// If the value is an object of this class.
    fn recognize(vm: &mut Vm, value: Value) -> Completion<Option<Self>> {
        Self::class().recognize(vm, value).map(|object| Self::read(vm, object).or_throw(vm)).transpose()
    }

    fn this(vm: &mut Vm, call: Call) -> Completion<Self> {
        let object = Self::class().this(vm, call)?;
        Self::read(vm, object).or_throw(vm)
    }

    fn create(&self, vm: &mut Vm, new_target: Option<Object>) -> Completion {
        let object = Self::class().instantiate(vm, new_target)?;
        self.write(vm, object);
        Ok(object.into())
    }
}

/// The types that are kept as a [`Stored`].
pub(super) trait Storable: Sized {
    fn class() -> &'static Class;

    fn store(&self) -> Stored;

    fn load(stored: Stored) -> TemporalResult<Self>;

    fn from_item(vm: &mut Vm, item: Value, options: Value) -> Completion<Self>;
}

impl<T: Storable> Temporal for T {
    fn class() -> &'static Class {
        <T as Storable>::class()
    }

    fn read(vm: &Vm, object: Object) -> TemporalResult<T> {
        T::load(Stored::read(vm, object))
    }

    fn write(&self, vm: &mut Vm, object: Object) {
        self.store().write(vm, object);
    }

    fn convert(vm: &mut Vm, item: Value, options: Value) -> Completion<T> {
        T::from_item(vm, item, options)
    }
}

pub(super) trait OrThrow<T> {
    fn or_throw(self, vm: &mut Vm) -> Completion<T>;
}

impl<T> OrThrow<T> for TemporalResult<T> {
    fn or_throw(self, vm: &mut Vm) -> Completion<T> {
        #[cold]
        fn throw(vm: &mut Vm, error: TemporalError) -> Throw {
            let message = format!("Temporal error: {}", error.into_message());
            if error.kind() == ErrorKind::Type { vm.type_error(&message) } else { vm.range_error(&message) }
        }
        self.map_err(|error| throw(vm, error))
    }
}

/// What a method or a getter can give.
pub(super) trait IntoValue {
    fn into_value(self, vm: &mut Vm) -> Completion;
}

macro_rules! into_value {
    ($(|$vm:pat_param, $value:ident| $result:expr => [$($type:ty),*];)*) => {$($(
        impl IntoValue for $type {
            fn into_value(self, $vm: &mut Vm) -> Completion {
                let $value = self;
                $result
            }
        }
    )*)*};
}

into_value! {
    |_, value| Ok(value) => [Value];
    |_, value| Ok(value.into()) => [bool, i32, i64, f64];
    |_, value| Ok(Value::int(value.into())) => [u8, u16];
    |vm, value| Ok(BigInt::from_i128(vm, value).into()) => [i128];
    |vm, value| text(vm, &value) => [String];
    |vm, value| text(vm, value) => [&str];
    |vm, value| value.create(vm, None) => [
        temporal_rs::Duration, temporal_rs::Instant, temporal_rs::PlainDate, temporal_rs::PlainDateTime, temporal_rs::PlainMonthDay,
        PlainTime, temporal_rs::PlainYearMonth, temporal_rs::ZonedDateTime
    ];
}

impl<T: IntoValue> IntoValue for Option<T> {
    fn into_value(self, vm: &mut Vm) -> Completion {
        self.map_or(Ok(Value::UNDEFINED), |value| value.into_value(vm))
    }
}

impl<T: IntoValue> IntoValue for TemporalResult<T> {
    fn into_value(self, vm: &mut Vm) -> Completion {
        self.or_throw(vm)?.into_value(vm)
    }
}
