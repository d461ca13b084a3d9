//! <https://tc39.es/ecma402/#sec-createdatetimeformat>

use super::components::{Component, Defaults};
use super::{CLASS, HOUR_CYCLES, calendar, hour_cycle};
use crate::data::Data;
use crate::locale::{Resolution, requested};
use crate::number::symbols;
use crate::options::Options;
use crate::settings::Settings;
use crate::temporal::zones;
use glowplug_builtins::for_extensions::system_time_zone;
use glowplug_vm::for_builtins::{Completion, Value, Vm};

pub(super) const STYLES: [&str; 4] = ["full", "long", "medium", "short"];

/// Calendars that depend on sighting the moon, which ECMA-402 replaces with a computed one.
const OBSERVED_CALENDARS: [&str; 2] = ["islamic", "islamic-rgsa"];

fn read_locale(vm: &mut Vm, locales: Value, options: Value) -> Completion<(Settings, Options)> {
    let (requested, options) = (requested(vm, locales)?, Options::coerced(vm, options)?.of(&CLASS));
    options.locale_matcher(vm)?;
    let (calendar, system) = (options.keyword(vm, "calendar")?, options.keyword(vm, "numberingSystem")?);
    let (is_twelve_hour, cycle) = (options.boolean(vm, "hour12")?, options.choice(vm, "hourCycle", HOUR_CYCLES)?);

    let mut resolution = Resolution::new(vm, requested)?;
    let is_calendar = |name: &str| calendar::by_name(name).is_some() || OBSERVED_CALENDARS.contains(&name);
    let calendar = match resolution.choose("ca", calendar.as_deref(), is_calendar) {
        Some(name) if OBSERVED_CALENDARS.contains(&name.as_str()) => "islamic-tbla".into(),
        Some(name) => name,
        None => resolution.customs.calendar.into(),
    };
    let cycle = match is_twelve_hour {
        Some(_) => Some(hour_cycle(&Data::new(&resolution.locale), is_twelve_hour).into()),
        None => resolution.choose("hc", cycle, |cycle| HOUR_CYCLES.contains(&cycle)),
    };
    let mut settings = symbols::resolve_system(resolution, system);
    settings.text("calendar", calendar).optional_text("cycle", cycle);
    Ok((settings, options))
}

/// `fixed_zone` is that of a `ZonedDateTime`, which the options may not change.
pub(super) fn read(
    vm: &mut Vm,
    locales: Value,
    options: Value,
    defaults: Defaults,
    fixed_zone: Option<&str>,
) -> Completion<Settings> {
    let (mut settings, options) = read_locale(vm, locales, options)?;
    match (options.get(vm, "timeZone")?, fixed_zone) {
        (Some(_), Some(_)) => return Err(vm.type_error("A ZonedDateTime is formatted in its own time zone")),
        (None, Some(name)) => settings.text("timeZone", name),
        (None, None) => {
            let name = zones::system_name(vm);
            if system_time_zone(vm).iana_name() != Some(name.as_str()) {
                settings.literal("isSystemZone", true);
            }
            settings.text("timeZone", name)
        }
        (Some(value), None) => {
            let asked = value.to_string(vm)?.to_rust(vm);
            let name = zones::normalize(&asked);
            settings
                .text("timeZone", name.ok_or_else(|| vm.range_error(&format!("Invalid time zone specified: {asked}")))?)
        }
    };
    let mut explicit = None;
    for component in Component::ALL {
        let name = component.option();
        let value = match component {
            Component::Fraction => {
                options.integer(vm, name, 1..=3)?.and_then(|digits| component.value_for(digits as u8))
            }
            _ => options.choice(vm, name, component.choices())?,
        };
        settings.optional_text(name, value);
        explicit = explicit.or(value.map(|_| name));
    }
    options.choice(vm, "formatMatcher", &["basic", "best fit"])?;
    let styles = [("dateStyle", Defaults::Time), ("timeStyle", Defaults::Date)];
    let chosen = [options.choice(vm, "dateStyle", &STYLES)?, options.choice(vm, "timeStyle", &STYLES)?];
    for ((name, excluded_by), style) in styles.into_iter().zip(chosen).filter(|(_, style)| style.is_some()) {
        if let Some(component) = explicit {
            return Err(vm.type_error(&format!("Can't set option {component} when {name} is used")));
        }
        if defaults == excluded_by {
            return Err(vm.type_error(&format!("Invalid option : {name}")));
        }
        settings.optional_text(name, style);
    }
    settings.literal("defaults", defaults as u8);
    Ok(settings)
}
