//! Dates as text. <https://tc39.es/ecma262/#sec-todatestring>

use super::calendar::{MS_PER_MINUTE, split, weekday};
use super::zone;
use glowplug_vm::for_builtins::{Completion, Vm};

pub const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/// Room for the longest of the forms that have no name of a zone.
const USUAL_LENGTH: usize = 32;

/// Appends each ASCII lead, and then its number in at least so many digits. This takes a fraction of `format!`'s time.
fn push_fields(text: &mut String, fields: &[(&str, i32, usize)]) {
    for &(lead, number, width) in fields {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(number.unsigned_abs()).bytes();
        let padding = std::iter::repeat_n(b'0', width.saturating_sub(digits.len()));
        lead.bytes().chain(padding).chain(digits).for_each(|byte| text.push(byte.into()));
    }
}

fn push_year(text: &mut String, year: i32) {
    push_fields(text, &[(if year < 0 { " -" } else { " " }, year, 4)]);
}

fn push_clock(text: &mut String, lead: &str, time: i64) {
    let [.., hour, minute, second, _] = split(time);
    push_fields(text, &[(lead, hour, 2), (":", minute, 2), (":", second, 2)]);
    text.push_str(" GMT");
}

pub fn offset(minutes: i64, separator: &str) -> String {
    format!("{}{:02}{separator}{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
}

pub fn date(vm: &mut Vm, time: i64) -> Completion<String> {
    let local = time + zone::offset(vm, time);
    let [year, month, day, ..] = split(local);
    let mut text = String::with_capacity(USUAL_LENGTH);
    text.extend([WEEKDAYS[weekday(local)], " ", MONTHS[month as usize]]);
    push_fields(&mut text, &[(" ", day, 2)]);
    push_year(&mut text, year);
    Ok(text)
}

pub fn time(vm: &mut Vm, time: i64) -> Completion<String> {
    let ahead = zone::offset(vm, time);
    let mut text = String::with_capacity(2 * USUAL_LENGTH);
    push_clock(&mut text, "", time + ahead);
    text.extend([&offset(ahead / MS_PER_MINUTE, ""), " (", &zone::name(vm, time)?, ")"]);
    Ok(text)
}

pub fn date_and_time(vm: &mut Vm, instant: i64) -> Completion<String> {
    Ok(format!("{} {}", date(vm, instant)?, time(vm, instant)?))
}

pub fn utc(_: &mut Vm, time: i64) -> Completion<String> {
    let [year, month, day, ..] = split(time);
    let mut text = String::with_capacity(USUAL_LENGTH) + WEEKDAYS[weekday(time)];
    push_fields(&mut text, &[(", ", day, 2)]);
    text.extend([" ", MONTHS[month as usize]]);
    push_year(&mut text, year);
    push_clock(&mut text, " ", time);
    Ok(text)
}

pub fn iso(_: &mut Vm, time: i64) -> Completion<String> {
    let [year, month, day, hour, minute, second, millisecond] = split(time);
    let year = match year {
        ..0 => ("-", year, 6),
        0..10_000 => ("", year, 4),
        _ => ("+", year, 6),
    };
    let mut text = String::with_capacity(USUAL_LENGTH);
    push_fields(&mut text, &[year, ("-", month + 1, 2), ("-", day, 2)]);
    push_fields(&mut text, &[("T", hour, 2), (":", minute, 2), (":", second, 2), (".", millisecond, 3)]);
    Ok(text + "Z")
}
