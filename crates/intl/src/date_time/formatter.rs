//! A formatter of dates, which makes a layout for each type of value when it first meets one.

use super::components::{Component, Components, DATE, Defaults, Subject, TIME};
use super::layout::Layout;
use super::moment::{Input, Moment};
use super::patterns::{Item, Pattern, Patterns, components_of};
use super::zone_names::ZoneNames;
use super::{CLASS, HOUR_CYCLES, calendar, hour_cycle, options, range};
use crate::class::Class;
use crate::data::{Data, required};
use crate::locale::set_keyword;
use crate::number::symbols::Symbols;
use crate::parts::{Parts, SHARED};
use crate::service::Service;
use crate::settings::Settings;
use crate::temporal::zones;
use glowplug_builtins::for_extensions::{system_time_zone, zone_timestamp};
use glowplug_vm::for_builtins::{Completion, Value, Vm};
use icu_calendar::{AnyCalendar, AnyCalendarKind};
use jiff::tz::TimeZone;
use std::sync::OnceLock;

pub(super) struct DateTimeFormat {
    settings: Settings,
    patterns: Patterns,
    symbols: Symbols,
    calendar: AnyCalendar,
    zone: TimeZone,
    /// By subject. `None` if the options suit no value of that type.
    formats: [OnceLock<Option<Box<Format>>>; Subject::COUNT],
}

struct Format {
    pattern: Pattern,
    layout: Layout,
    /// By the largest component that differs.
    ranges: [OnceLock<Option<Layout>>; Component::ALL.len()],
}

impl Service for DateTimeFormat {
    const RESOLVED: &'static str = "locale calendar numberingSystem timeZone hourCycle hour12 weekday era year month day dayPeriod \
        hour minute second fractionalSecondDigits timeZoneName dateStyle timeStyle";
    const IS_LEGACY: bool = true;

    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
        options::read(vm, locales, options, Defaults::DateIfEmpty, None)
    }

    fn build(vm: &mut Vm, settings: &Settings) -> Completion<DateTimeFormat> {
        let data = Data::new(&settings.locale());
        let supplement = data.supplement();
        let calendar = required(vm, "the calendar", settings.get("calendar").and_then(calendar::by_name))?;
        let cycle = HOUR_CYCLES.iter().copied().find(|cycle| settings.is("cycle", cycle));
        // The system's zone may have rules but no name. It may also have changed since the settings were made.
        let zone = if settings.get("isSystemZone").is_some() && settings.is("timeZone", &zones::system_name(vm)) {
            Some(system_time_zone(vm).clone())
        } else {
            settings.get("timeZone").and_then(zones::rules_of)
        };
        Ok(DateTimeFormat {
            settings: settings.clone(),
            symbols: required(vm, "numbers", Symbols::new(&data, &supplement, settings))?,
            patterns: Patterns { cycle: cycle.unwrap_or_else(|| hour_cycle(&data, None)), data, supplement, calendar },
            // The ISO calendar has no eras of its own to name.
            calendar: AnyCalendar::new(if calendar == AnyCalendarKind::Iso {
                AnyCalendarKind::Gregorian
            } else {
                calendar
            }),
            zone: required(vm, "the time zone", zone)?,
            formats: Default::default(),
        })
    }

    fn describe(&self, settings: &mut Settings) {
        let Some(format) = self.format_for(Subject::Date) else { return };
        let shown = components_of(&format.pattern);
        if shown.has(Component::Hour) {
            settings.text("hourCycle", self.patterns.cycle).literal("hour12", self.patterns.is_twelve_hour());
        }
        if self.styles() != [None, None] {
            return;
        }
        for component in Component::ALL {
            match component.value_for(shown[component]) {
                Some(digits) if component == Component::Fraction => settings.literal(component.option(), digits),
                value => settings.optional_text(component.option(), value),
            };
        }
    }
}

impl DateTimeFormat {
    fn styles(&self) -> [Option<&str>; 2] {
        ["dateStyle", "timeStyle"].map(|name| self.settings.get(name))
    }

    fn pattern_for(&self, subject: Subject) -> Option<Pattern> {
        let (patterns, [date_style, time_style]) = (&self.patterns, self.styles());
        if date_style.is_none() && time_style.is_none() {
            let defaults = *Defaults::ALL.get(self.settings.parse::<usize>("defaults")?)?;
            return patterns.of_components(subject.components(Components::from_settings(&self.settings), defaults)?);
        }
        // A style may have components that the subject lacks, and then the rest of them choose a pattern.
        let fit = |pattern: Pattern, choose: fn(&Patterns, Components) -> Option<Pattern>| {
            let all = components_of(&pattern);
            let own = all.only(|component| subject.has(component));
            if own == all { Some(pattern) } else { choose(patterns, own) }
        };
        let date =
            date_style.map_or(Some(Pattern::new()), |style| fit(patterns.date_in_style(style)?, Patterns::date))?;
        let time =
            time_style.map_or(Some(Pattern::new()), |style| fit(patterns.time_in_style(style)?, Patterns::time))?;
        let pattern = patterns.join(date, time, date_style.unwrap_or_default())?;
        let shown = components_of(&pattern);
        (shown.has_any(DATE) || shown.has_any(TIME)).then_some(pattern)
    }

    fn lay_out(&self, pattern: &[Item], sources: &[Option<&'static str>]) -> Option<Layout> {
        Layout::new(pattern, sources, &self.patterns, |width| {
            let mut locale = self.settings.locale();
            set_keyword(&mut locale, "nu", self.settings.get("numberingSystem")?);
            ZoneNames::new(&locale, self.settings.get("timeZone")?, width)
        })
    }

    fn format_for(&self, subject: Subject) -> Option<&Format> {
        let make = || {
            let pattern = self.pattern_for(subject)?;
            Some(Box::new(Format { layout: self.lay_out(&pattern, &[])?, pattern, ranges: Default::default() }))
        };
        self.formats[subject as usize].get_or_init(make).as_deref()
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-handledatetimevalue>
    fn prepare(&self, vm: &mut Vm, input: &Input) -> Completion<(&Format, Moment)> {
        // A whole date in the ISO calendar can be converted, but a month of one calendar is not a month of another.
        let is_whole = !matches!(input.subject, Subject::PlainYearMonth | Subject::PlainMonthDay);
        if input.calendar.is_some_and(|own| own != self.patterns.calendar && !(is_whole && own == AnyCalendarKind::Iso))
        {
            return Err(vm.range_error("The calendar of the value is not the calendar of the format"));
        }
        let format = self.format_for(input.subject);
        let format = format.ok_or_else(|| vm.type_error("The options ask for nothing that this type of value has"))?;
        let offset =
            if input.subject.is_exact() { self.zone.to_offset(zone_timestamp(input.time)).seconds() } else { 0 };
        Ok((format, Moment::new(input.time, offset, &self.calendar)))
    }

    pub fn format(&self, vm: &mut Vm, input: &Input, as_parts: bool) -> Completion {
        let ((format, moment), mut out) = (self.prepare(vm, input)?, Parts::new(as_parts));
        format.layout.write([&moment; 2], &self.symbols, &mut out);
        out.finish(vm, "")
    }

    pub fn format_range(&self, vm: &mut Vm, [start, end]: &[Input; 2], as_parts: bool) -> Completion {
        let ((format, start), (_, end)) = (self.prepare(vm, start)?, self.prepare(vm, end)?);
        let shown = components_of(&format.pattern);
        let difference = start.difference(&end, shown[Component::Fraction]);
        let layout = match difference.filter(|&difference| range::is_visible(difference, shown)) {
            None => Some(&format.layout),
            Some(difference) => {
                let make = || {
                    let pattern = self.patterns.range(&format.pattern, shown, difference)?;
                    self.lay_out(&pattern, &range::sources(&pattern))
                };
                format.ranges[difference as usize].get_or_init(make).as_ref()
            }
        };
        let mut out = Parts::new(as_parts);
        out.tag = SHARED;
        required(vm, "ranges of dates", layout)?.write([&start, &end], &self.symbols, &mut out);
        out.finish(vm, "source")
    }
}
