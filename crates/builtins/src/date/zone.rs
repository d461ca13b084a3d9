//! The system's time zone. The rules of named zones are built in, so that they work where the system has none.

use super::calendar::{DAYS_PER_CYCLE, MAX_TIME, MS_PER_DAY, clip};
use crate::cache::Cache;
use glowplug_vm::for_builtins::{Completion, Intrinsic, Value, Vm};
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// jiff's years end at 9999. Rules no longer change long before that, so a time moves in by whole calendar cycles.
pub fn zone_timestamp(time: i64) -> Timestamp {
    const CYCLE: i64 = DAYS_PER_CYCLE * 86_400;
    const LIMIT: i64 = 15 * CYCLE;
    let second = time.div_euclid(1000);
    let within = if second.abs() > LIMIT { second % CYCLE + second.signum() * LIMIT } else { second };
    Timestamp::from_second(within).unwrap_or_default()
}

pub fn system_time_zone(vm: &mut Vm) -> &TimeZone {
    Cache::of(vm).time_zone.get_or_insert_with(|| TimeZone::try_system().unwrap_or(TimeZone::UTC))
}

/// `name` is as `TZ` would have it. `None` goes back to the system's zone.
pub fn set_time_zone(vm: &mut Vm, name: Option<&str>) {
    let named = |name: &str| TimeZone::get(name.trim_start_matches(':')).or_else(|_| TimeZone::posix(name));
    let time_zone = name.map(|name| named(name).unwrap_or(TimeZone::UTC));
    *Cache::of(vm) = Cache { time_zone, extension: None };
}

/// How many milliseconds local time is ahead of UTC at an instant.
pub fn offset(vm: &mut Vm, time: i64) -> i64 {
    i64::from(system_time_zone(vm).to_offset(zone_timestamp(time)).seconds()) * 1000
}

/// <https://tc39.es/ecma262/#sec-utc-t>, clipped. A time that is skipped or repeated takes the earlier offset.
pub fn to_utc(vm: &mut Vm, local: f64) -> f64 {
    if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY as f64 {
        return f64::NAN;
    }
    use jiff::tz::AmbiguousOffset::{Fold, Gap, Unambiguous};
    let clock = jiff::tz::Offset::UTC.to_datetime(zone_timestamp(local as i64));
    let (Unambiguous { offset } | Gap { before: offset, .. } | Fold { before: offset, .. }) =
        system_time_zone(vm).to_ambiguous_timestamp(clock).offset();
    clip(local - f64::from(offset.seconds()) * 1000.0)
}

/// As `Intl` has it, or else the zone's abbreviation.
pub fn name(vm: &mut Vm, time: i64) -> Completion<String> {
    match vm.realm().try_intrinsic(vm, Intrinsic::TimeZoneNamer) {
        Some(namer) => Ok(namer.call(vm, Value::UNDEFINED, &[time.into()])?.to_string(vm)?.to_rust(vm)),
        None => Ok(system_time_zone(vm).to_offset_info(zone_timestamp(time)).abbreviation().into()),
    }
}
