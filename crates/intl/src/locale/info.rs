//! What `Intl.Locale` tells of a locale's customs. <https://tc39.es/proposal-intl-locale-info/>

use super::keyword;
use super::object::WEEKDAYS;
use crate::data::{Data, required};
use crate::parts::{array_of_text, optional_text, put};
use crate::{collator, date_time, number};
use glowplug_vm::for_builtins::{Completion, Object, Value, Vm};
use icu_calendar::week::WeekInformation;
use icu_locale::subtags::Region;
use icu_locale::{Direction, Locale, LocaleDirectionality, LocaleExpander};
use icu_time::zone::iana::IanaParserExtended;

/// The region whose customs apply. <https://tc39.es/proposal-intl-locale-info/#sec-regionpreference>
pub(crate) fn likely_region(locale: &Locale) -> Option<Region> {
    let of_subdivision = |key| keyword(locale, key)?.get(..2)?.parse().ok();
    of_subdivision("rg").or(locale.id.region).or_else(|| of_subdivision("sd")).or_else(|| {
        let mut id = locale.id.clone();
        LocaleExpander::new_extended().maximize(&mut id);
        id.region
    })
}

fn in_likely_region(locale: &Locale) -> Locale {
    Locale::from((locale.id.language, locale.id.script, likely_region(locale)))
}

/// The keyword alone if the tag has it, and otherwise what is usual.
fn list(vm: &mut Vm, locale: &Locale, key: &str, usual: &[&str]) -> Completion {
    match keyword(locale, key) {
        Some(value) => array_of_text(vm, [value]),
        None => array_of_text(vm, usual),
    }
}

pub(super) fn calendars(vm: &mut Vm, locale: &Locale) -> Completion {
    list(vm, locale, "ca", date_time::calendar::preferred(locale))
}

pub(super) fn collations(vm: &mut Vm, locale: &Locale) -> Completion {
    let data = Data::new(locale);
    let usual: Vec<_> =
        collator::COLLATIONS.iter().copied().filter(|name| collator::has_collation(&data, name)).collect();
    list(vm, locale, "co", &usual)
}

pub(super) fn hour_cycles(vm: &mut Vm, locale: &Locale) -> Completion {
    list(vm, locale, "hc", &[date_time::hour_cycle(&Data::new(&in_likely_region(locale)), None)])
}

pub(super) fn numbering_systems(vm: &mut Vm, locale: &Locale) -> Completion {
    list(vm, locale, "nu", &[&number::symbols::default_system(&Data::new(locale))])
}

pub(super) fn text_info(vm: &mut Vm, locale: &Locale) -> Completion {
    let direction = LocaleDirectionality::new_extended().get(&locale.id);
    let direction = optional_text(vm, direction.map(|way| if way == Direction::RightToLeft { "rtl" } else { "ltr" }))?;
    let info = Object::new(vm);
    put(vm, info, "direction", direction).map(|()| info.into())
}

pub(super) fn time_zones(vm: &mut Vm, locale: &Locale) -> Completion {
    let Some(region) = locale.id.region else { return Ok(Value::UNDEFINED) };
    // A zone's short name is the UN/LOCODE of its city, which begins with the country. These few have other names.
    let country = |short: &str| match short {
        "jeruslm" => Some("il".to_owned()),
        "gaza" | "hebron" => Some("ps".to_owned()),
        _ if short.starts_with("utc") || short == "gmt" || short == "unk" => None,
        _ => short.get(..2).map(String::from),
    };
    let wanted = Some(region.as_str().to_ascii_lowercase());
    let zones = IanaParserExtended::new().iter().filter(|zone| country(zone.time_zone.as_str()) == wanted);
    let mut names: Vec<_> = zones.map(|zone| zone.canonical).collect();
    names.sort_unstable();
    array_of_text(vm, names)
}

pub(super) fn week_info(vm: &mut Vm, locale: &Locale) -> Completion {
    let week = required(vm, "weeks", WeekInformation::try_new((&in_likely_region(locale)).into()).ok())?;
    let chosen = keyword(locale, "fw").and_then(|name| WEEKDAYS.iter().position(|&day| day == name));
    let first_day = chosen.map_or(week.first_weekday as i32, |index| index as i32 + 1);
    let mut weekend: Vec<_> = week.weekend().map(|day| day as i32).collect();
    weekend.sort_unstable();
    let weekend = Object::array_of(vm, &weekend.into_iter().map(Value::int).collect::<Vec<_>>())?;
    let info = Object::new(vm);
    put(vm, info, "firstDay", Value::int(first_day))?;
    put(vm, info, "weekend", weekend.into()).map(|()| info.into())
}
