//! Time zones: the system's, and those that a script names.

use super::calendar::{DAYS_PER_CYCLE, MAX_TIME, MS_PER_DAY, clip};
use crate::cache::Cache;
use glowplug_vm::for_builtins::{Completion, Vm};
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;

/// What V8 calls the most common zones, by abbreviation and minutes ahead of UTC.
const LONG_NAMES: [(&str, i32, &str); 31] = [
    ("UTC", 0, "Coordinated Universal Time"),
    ("GMT", 0, "Greenwich Mean Time"),
    ("BST", 60, "British Summer Time"),
    ("WET", 0, "Western European Standard Time"),
    ("WEST", 60, "Western European Summer Time"),
    ("CET", 60, "Central European Standard Time"),
    ("CEST", 120, "Central European Summer Time"),
    ("EET", 120, "Eastern European Standard Time"),
    ("EEST", 180, "Eastern European Summer Time"),
    ("MSK", 180, "Moscow Standard Time"),
    ("IST", 330, "India Standard Time"),
    ("CST", 480, "China Standard Time"),
    ("JST", 540, "Japan Standard Time"),
    ("KST", 540, "Korean Standard Time"),
    ("AEST", 600, "Australian Eastern Standard Time"),
    ("AEDT", 660, "Australian Eastern Daylight Time"),
    ("NZST", 720, "New Zealand Standard Time"),
    ("NZDT", 780, "New Zealand Daylight Time"),
    ("ADT", -180, "Atlantic Daylight Time"),
    ("AST", -240, "Atlantic Standard Time"),
    ("EDT", -240, "Eastern Daylight Time"),
    ("EST", -300, "Eastern Standard Time"),
    ("CDT", -300, "Central Daylight Time"),
    ("CST", -360, "Central Standard Time"),
    ("MDT", -360, "Mountain Daylight Time"),
    ("MST", -420, "Mountain Standard Time"),
    ("PDT", -420, "Pacific Daylight Time"),
    ("PST", -480, "Pacific Standard Time"),
    ("AKDT", -480, "Alaska Daylight Time"),
    ("AKST", -540, "Alaska Standard Time"),
    ("HST", -600, "Hawaii-Aleutian Standard Time"),
];

/// jiff's years end at 9999. Rules no longer change long before that, so a time moves in by whole calendar cycles.
fn timestamp(time: i64) -> Timestamp {
    const CYCLE: i64 = DAYS_PER_CYCLE * 86_400;
    const LIMIT: i64 = 15 * CYCLE;
    let second = time.div_euclid(1000);
    let within = if second.abs() > LIMIT { second % CYCLE + second.signum() * LIMIT } else { second };
    Timestamp::from_second(within).unwrap_or_default()
}

fn zone(vm: &mut Vm) -> &TimeZone {
    Cache::of(vm).time_zone.get_or_insert_with(|| TimeZone::try_system().unwrap_or(TimeZone::UTC))
}

/// `name` is as `TZ` would have it. `None` goes back to the system's zone.
pub fn set_time_zone(vm: &mut Vm, name: Option<&str>) {
    let named = |name: &str| TimeZone::get(name.trim_start_matches(':')).or_else(|_| TimeZone::posix(name));
    Cache::of(vm).time_zone = name.map(|name| named(name).unwrap_or(TimeZone::UTC));
}

/// How many milliseconds local time is ahead of UTC at an instant.
pub fn offset(vm: &mut Vm, time: i64) -> i64 {
    i64::from(zone(vm).to_offset(timestamp(time)).seconds()) * 1000
}

/// <https://tc39.es/ecma262/#sec-utc-t>, clipped. A time that is skipped or repeated takes the earlier offset.
pub fn to_utc(vm: &mut Vm, local: f64) -> f64 {
    if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY as f64 {
        return f64::NAN;
    }
    use jiff::tz::AmbiguousOffset::{Fold, Gap, Unambiguous};
    let clock = jiff::tz::Offset::UTC.to_datetime(timestamp(local as i64));
    let (Unambiguous { offset } | Gap { before: offset, .. } | Fold { before: offset, .. }) =
        zone(vm).to_ambiguous_timestamp(clock).offset();
    clip(local - f64::from(offset.seconds()) * 1000.0)
}

pub fn name(vm: &mut Vm, time: i64) -> String {
    let reading = Reading::of(zone(vm), time);
    match reading.long_name() {
        Some(name) => name.into(),
        None if reading.abbreviation.starts_with(['+', '-']) => {
            format!("GMT{}", super::format::offset((reading.seconds / 60).into(), ":"))
        }
        None => reading.abbreviation,
    }
}

/// A zone at one instant.
pub struct Reading {
    abbreviation: String,
    /// Ahead of UTC.
    seconds: i32,
}

impl Reading {
    fn of(zone: &TimeZone, time: i64) -> Reading {
        let info = zone.to_offset_info(timestamp(time));
        Reading { abbreviation: info.abbreviation().into(), seconds: info.offset().seconds() }
    }

    /// In the zone with this IANA name or offset, or else in the system's.
    pub fn at(vm: &mut Vm, id: Option<&str>, time: i64) -> Completion<Reading> {
        let Some(id) = id else { return Ok(Reading::of(zone(vm), time)) };
        let named =
            if id.starts_with(['+', '-']) { DateTimeParser::new().parse_time_zone(id) } else { TimeZone::get(id) };
        let named = named.ok().filter(|zone| !zone.is_unknown());
        named
            .map(|zone| Reading::of(&zone, time))
            .ok_or_else(|| vm.range_error(&format!("Invalid time zone specified: {id}")))
    }

    /// In milliseconds.
    pub fn offset(&self) -> i64 {
        i64::from(self.seconds) * 1000
    }

    pub fn long_name(&self) -> Option<&'static str> {
        LONG_NAMES
            .iter()
            .find(|known| (known.0, known.1 * 60) == (&self.abbreviation, self.seconds))
            .map(|known| known.2)
    }

    /// en-US has abbreviations only for Greenwich and North America.
    pub fn short_name(&self) -> String {
        if matches!(&*self.abbreviation, "UTC" | "GMT") || (self.seconds < 0 && self.long_name().is_some()) {
            return self.abbreviation.clone();
        }
        let (sign, seconds) = (if self.seconds < 0 { '-' } else { '+' }, self.seconds.abs());
        let offset = format!("GMT{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        offset.trim_end_matches(":00").into()
    }
}
