//! Dates in the en-US format. <https://tc39.es/ecma402/#datetimeformat-objects>

use super::calendar::{split, weekday};
use super::{this_date, zone};
use crate::locale::{Options, unsupported};
use glowplug_vm::for_builtins::{Call, Completion, JsString, Vm};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// What a method shows when it is asked for nothing else.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usual {
    Date,
    Time,
    Both,
}

#[derive(Clone, Copy, PartialEq)]
enum Width {
    Numeric,
    TwoDigit,
    Narrow,
    Short,
    Long,
}
use Width::*;

const WIDTHS: [(&str, Width); 5] =
    [("numeric", Numeric), ("2-digit", TwoDigit), ("narrow", Narrow), ("short", Short), ("long", Long)];

impl Width {
    fn number(self, number: i32) -> String {
        if self == TwoDigit { format!("{:02}", number % 100) } else { number.to_string() }
    }

    fn name(self, name: &str) -> &str {
        match self {
            Narrow => &name[..1],
            Short => &name[..3],
            _ => name,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct DateFields {
    weekday: Option<Width>,
    year: Option<Width>,
    month: Option<Width>,
    day: Option<Width>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct TimeFields {
    hour: Option<Width>,
    minute: Option<Width>,
    second: Option<Width>,
    places: Option<usize>,
}

const fn date_fields(weekday: Option<Width>, year: Width, month: Width) -> DateFields {
    DateFields { weekday, year: Some(year), month: Some(month), day: Some(Numeric) }
}

const WITH_SECONDS: TimeFields =
    TimeFields { hour: Some(Numeric), minute: Some(Numeric), second: Some(Numeric), places: None };

const DATE_STYLES: [(&str, DateFields); 4] = [
    ("full", date_fields(Some(Long), Numeric, Long)),
    ("long", date_fields(None, Numeric, Long)),
    ("medium", date_fields(None, Numeric, Short)),
    ("short", date_fields(None, TwoDigit, Numeric)),
];

/// Each with the width of its zone's name.
const TIME_STYLES: [(&str, (TimeFields, Option<Width>)); 4] = [
    ("full", (WITH_SECONDS, Some(Long))),
    ("long", (WITH_SECONDS, Some(Short))),
    ("medium", (WITH_SECONDS, None)),
    ("short", (TimeFields { second: None, ..WITH_SECONDS }, None)),
];

impl DateFields {
    /// `None` if the fields are not neighbours, such as a year and a day.
    fn text(self, local: i64) -> Option<String> {
        let [year, month, day, ..] = split(local);
        let year = self.year.map(|width| width.number(if year > 0 { year } else { 1 - year }));
        let day = self.day.map(|width| width.number(day));
        let weekday = self.weekday.map(|width| width.name(WEEKDAYS[weekday(local)]).to_owned());
        let date = match self.month {
            None => {
                let mut fields = [weekday, year, day].into_iter().flatten();
                let only = fields.next().unwrap_or_default();
                return fields.next().is_none().then_some(only);
            }
            _ if weekday.is_some() && day.is_none() => return None,
            Some(width @ (Numeric | TwoDigit)) => joined([Some(width.number(month + 1)), day, year], "/"),
            Some(width) => {
                let before_year = if day.is_some() { ", " } else { " " };
                let start = joined([Some(width.name(MONTHS[month as usize]).into()), day], " ");
                joined([Some(start), year], before_year)
            }
        };
        Some(joined([weekday, Some(date)], ", "))
    }
}

impl TimeFields {
    /// `None` if the fields are not neighbours, such as hours and seconds.
    fn text(self, local: i64, has_24_hours: bool) -> Option<String> {
        let [.., hour, minute, second, millisecond] = split(local);
        let skips_minutes = self.hour.is_some() && self.second.is_some() && self.minute.is_none();
        if skips_minutes || (self.places.is_some() && self.second.is_none()) {
            return None;
        }
        let is_alone = [self.hour, self.minute, self.second].iter().flatten().count() == 1;
        let part = |number: i32| if is_alone { Numeric } else { TwoDigit }.number(number);
        let hours = self
            .hour
            .map(|width| if has_24_hours { TwoDigit.number(hour) } else { width.number((hour + 11) % 12 + 1) });
        let clock = joined([hours, self.minute.map(|_| part(minute)), self.second.map(|_| part(second))], ":");
        let fraction = self.places.map(|places| format!("{millisecond:03}")[..places].into());
        let half = self.hour.filter(|_| !has_24_hours).map(|_| if hour < 12 { "AM" } else { "PM" }.into());
        Some(joined([Some(joined([Some(clock), fraction], ".")), half], " "))
    }
}

fn joined<const N: usize>(parts: [Option<String>; N], separator: &str) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<String>>().join(separator)
}

/// The fields to show, and the width of the zone's name. <https://tc39.es/ecma402/#sec-createdatetimeformat>
fn fields(vm: &mut Vm, options: Options, usual: Usual) -> Completion<(DateFields, TimeFields, Option<Width>)> {
    let (numbers, names) = WIDTHS.split_at(2);
    let mut date = DateFields {
        weekday: options.choice(vm, "weekday", names)?,
        year: options.choice(vm, "year", numbers)?,
        month: options.choice(vm, "month", &WIDTHS)?,
        day: options.choice(vm, "day", numbers)?,
    };
    let mut time = TimeFields {
        hour: options.choice(vm, "hour", numbers)?,
        minute: options.choice(vm, "minute", numbers)?,
        second: options.choice(vm, "second", numbers)?,
        places: options.count(vm, "fractionalSecondDigits", 1..=3)?,
    };
    let zone_name = options.choice(vm, "timeZoneName", &names[1..])?;
    let (has_date, has_time) = (date != DateFields::default(), time != TimeFields::default());
    let date_style = options.choice(vm, "dateStyle", &DATE_STYLES)?;
    let time_style = options.choice(vm, "timeStyle", &TIME_STYLES)?;
    if date_style.is_some() || time_style.is_some() {
        if has_date || has_time || zone_name.is_some() {
            return Err(vm.type_error("dateStyle and timeStyle cannot be used with single fields"));
        }
        let (time, zone_name) = time_style.unwrap_or_default();
        return match usual {
            Usual::Date if time_style.is_some() => Err(vm.type_error("Invalid option : timeStyle")),
            Usual::Time if date_style.is_some() => Err(vm.type_error("Invalid option : dateStyle")),
            _ => Ok((date_style.unwrap_or_default(), time, zone_name)),
        };
    }
    let needs_both = usual == Usual::Both && !has_date && !has_time;
    if needs_both || (usual == Usual::Date && !has_date) {
        date = date_fields(None, Numeric, Numeric);
    }
    if needs_both || (usual == Usual::Time && !has_time) {
        time = WITH_SECONDS;
    }
    Ok((date, time, zone_name))
}

pub(super) fn format(vm: &mut Vm, call: Call, usual: Usual) -> Completion {
    let Some(instant) = this_date(vm, call)?.1 else { return Ok(JsString::new(vm, "Invalid Date").into()) };
    let options = Options::of(vm, call)?;
    options.require_defaults(vm, &[("calendar", "gregory"), ("numberingSystem", "latn")])?;
    ["era", "dayPeriod"].into_iter().try_for_each(|name| options.choice::<()>(vm, name, &[]).map(drop))?;
    let has_24_hours = match options.get(vm, "hour12")? {
        Some(wish) => !wish.to_boolean(vm),
        None => options.choice(vm, "hourCycle", &[("h12", false), ("h23", true)])?.unwrap_or(false),
    };
    let zone_id = options.text(vm, "timeZone")?;
    let reading = zone::Reading::at(vm, zone_id.as_deref(), instant)?;
    let (date, time, zone_name) = fields(vm, options, usual)?;
    let zone_name = match zone_name {
        Some(Long) => {
            let refuse = || unsupported(vm, &format!("The long name of {}", reading.short_name()));
            Some(reading.long_name().ok_or_else(refuse)?.into())
        }
        short => short.map(|_| reading.short_name()),
    };
    let local = instant + reading.offset();
    let texts = date.text(local).zip(time.text(local, has_24_hours));
    let (date_text, time_text) = texts.ok_or_else(|| unsupported(vm, "This combination of fields"))?;
    let separator = match date.month {
        Some(Long) => " at ",
        None if date.weekday.is_some() => " ",
        _ => ", ",
    };
    let text = joined([Some(date_text), Some(joined([Some(time_text), zone_name], " "))], separator);
    Ok(JsString::new(vm, &text).into())
}
