//! Between `Date` and `SystemTime`.

use crate::{Context, FromValue, IntoValue, Result, Value};
use glowplug_builtins::{new_date, time_of};
use std::time::{Duration, SystemTime};

const NANOSECONDS_PER_MILLISECOND: u128 = 1_000_000;

/// From a `Date` that is valid.
impl<'s> FromValue<'s> for SystemTime {
    fn from_value(cx: &mut Context<'s>, value: Value<'s>) -> Result<'s, SystemTime> {
        let time = time_of(cx.vm, value.raw).and_then(|milliseconds| {
            let distance = Duration::from_millis(milliseconds.unsigned_abs());
            let epoch = SystemTime::UNIX_EPOCH;
            if milliseconds < 0 { epoch.checked_sub(distance) } else { epoch.checked_add(distance) }
        });
        cx.expect(time, value, "a valid Date")
    }
}

/// A `Date`, rounded down to a millisecond. It is invalid if the time is more than 273,000 years from 1970.
impl<'s> IntoValue<'s> for SystemTime {
    fn into_value(self, cx: &mut Context<'s>) -> Result<'s> {
        let milliseconds = match self.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(after) => after.as_millis() as f64,
            Err(before) => -(before.duration().as_nanos().div_ceil(NANOSECONDS_PER_MILLISECOND) as f64),
        };
        cx.value(|vm| new_date(vm, milliseconds))
    }
}
