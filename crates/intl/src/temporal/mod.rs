//! <https://tc39.es/proposal-temporal/>
//!
//! `temporal_rs` does the arithmetic, parsing and printing. What is here converts arguments, in the order that scripts can observe.

#[macro_use]
mod rows;

mod arguments;
pub(crate) mod duration;
mod fields;
pub(crate) mod instant;
pub(crate) mod now;
pub(crate) mod plain_date;
pub(crate) mod plain_date_time;
pub(crate) mod plain_month_day;
pub(crate) mod plain_time;
pub(crate) mod plain_year_month;
pub(crate) mod value;
pub(crate) mod zoned_date_time;
pub(crate) mod zones;

/// What the module of each class uses.
mod prelude {
    pub(super) use super::arguments::*;
    pub(super) use super::fields::{Fields, Wanted};
    pub(super) use super::value::{IntoValue, OrThrow, Storable, Stored, Temporal};
    pub(super) use super::zones::zones;
    pub(super) use crate::class::Class;
    pub(super) use crate::options::Options;
    pub(super) use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, Value, Vm};
    pub(super) use temporal_rs::options::{DisplayCalendar, Overflow};
    pub(super) use temporal_rs::{
        Calendar, Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth,
        TemporalResult, ZonedDateTime,
    };
}
