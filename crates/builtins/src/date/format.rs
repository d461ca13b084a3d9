//! Dates as text. <https://tc39.es/ecma262/#sec-todatestring>

use super::calendar::{MS_PER_MINUTE, split, weekday};
use super::zone;
use glowplug_vm::for_builtins::{Completion, Vm};

pub const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

fn padded_year(year: i32) -> String {
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

fn clock(time: i64) -> String {
    let [.., hour, minute, second, _] = split(time);
    format!("{hour:02}:{minute:02}:{second:02} GMT")
}

pub fn offset(minutes: i64, separator: &str) -> String {
    format!("{}{:02}{separator}{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
}

pub fn date(vm: &mut Vm, time: i64) -> Completion<String> {
    let local = time + zone::offset(vm, time);
    let [year, month, day, ..] = split(local);
    Ok(format!("{} {} {day:02} {}", WEEKDAYS[weekday(local)], MONTHS[month as usize], padded_year(year)))
}

pub fn time(vm: &mut Vm, time: i64) -> Completion<String> {
    let ahead = zone::offset(vm, time);
    Ok(format!("{}{} ({})", clock(time + ahead), offset(ahead / MS_PER_MINUTE, ""), zone::name(vm, time)?))
}

pub fn date_and_time(vm: &mut Vm, instant: i64) -> Completion<String> {
    Ok(format!("{} {}", date(vm, instant)?, time(vm, instant)?))
}

pub fn utc(_: &mut Vm, time: i64) -> Completion<String> {
    let [year, month, day, ..] = split(time);
    Ok(format!(
        "{}, {day:02} {} {} {}",
        WEEKDAYS[weekday(time)],
        MONTHS[month as usize],
        padded_year(year),
        clock(time)
    ))
}

pub fn iso(_: &mut Vm, time: i64) -> Completion<String> {
    let [year, month, day, hour, minute, second, millisecond] = split(time);
    let year = if (0..10_000).contains(&year) { padded_year(year) } else { format!("{year:+07}") };
    Ok(format!("{year}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{millisecond:03}Z", month + 1))
}
