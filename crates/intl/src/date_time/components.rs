//! Which components of a date are shown, and how wide. <https://tc39.es/proposal-temporal/#sec-getdatetimeformat>

use crate::settings::Settings;
use std::ops::{Index, IndexMut};

/// From the largest down, except that the weekday comes first as it does among the options.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Component {
    Weekday,
    Era,
    Year,
    Month,
    Day,
    DayPeriod,
    Hour,
    Minute,
    Second,
    Fraction,
    Zone,
}
use Component::*;

/// A width is how many times a pattern repeats the field's letter, or zero for none.
pub(super) const NUMERIC: u8 = 1;
pub(super) const TWO_DIGIT: u8 = 2;
pub(super) const SHORT: u8 = 3;
pub(super) const LONG: u8 = 4;
pub(super) const NARROW: u8 = 5;

/// The width of a zone is its place in `ZONE_STYLES`, from 1.
pub(super) const SHORT_ZONE: u8 = 1;
pub(super) const LONG_ZONE: u8 = 2;

const WIDTHS: [&str; 5] = ["numeric", "2-digit", "short", "long", "narrow"];
const ZONE_STYLES: [&str; 6] = ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];

pub(super) const DATE: &[Component] = &[Weekday, Year, Month, Day];
pub(super) const TIME: &[Component] = &[DayPeriod, Hour, Minute, Second, Fraction];
const DATE_AND_TIME: &[Component] = &[Weekday, Year, Month, Day, DayPeriod, Hour, Minute, Second, Fraction];

impl Component {
    pub const ALL: [Component; 11] = [Weekday, Era, Year, Month, Day, DayPeriod, Hour, Minute, Second, Fraction, Zone];

    pub fn option(self) -> &'static str {
        [
            "weekday",
            "era",
            "year",
            "month",
            "day",
            "dayPeriod",
            "hour",
            "minute",
            "second",
            "fractionalSecondDigits",
            "timeZoneName",
        ][self as usize]
    }

    /// The value of its option for each width from 1.
    fn values(self) -> &'static [&'static str] {
        match self {
            Zone => &ZONE_STYLES,
            Fraction => &["1", "2", "3"],
            _ => &WIDTHS,
        }
    }

    pub fn choices(self) -> &'static [&'static str] {
        match self {
            Weekday | Era | DayPeriod => &WIDTHS[TWO_DIGIT as usize..],
            Year | Day | Hour | Minute | Second => &WIDTHS[..TWO_DIGIT as usize],
            Month | Fraction | Zone => self.values(),
        }
    }

    pub fn value_for(self, width: u8) -> Option<&'static str> {
        self.values().get(usize::from(width).checked_sub(1)?).copied()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Components([u8; Component::ALL.len()]);

impl Index<Component> for Components {
    type Output = u8;

    fn index(&self, component: Component) -> &u8 {
        &self.0[component as usize]
    }
}

impl IndexMut<Component> for Components {
    fn index_mut(&mut self, component: Component) -> &mut u8 {
        &mut self.0[component as usize]
    }
}

impl Components {
    pub fn from_settings(settings: &Settings) -> Components {
        Components(Component::ALL.map(|component| {
            let value = settings.get(component.option());
            component.values().iter().position(|&known| Some(known) == value).map_or(0, |index| index as u8 + 1)
        }))
    }

    pub fn has(self, component: Component) -> bool {
        self[component] != 0
    }

    pub fn has_any(self, components: &[Component]) -> bool {
        components.iter().any(|&component| self.has(component))
    }

    pub fn only(self, kept: impl Fn(Component) -> bool) -> Components {
        Components(Component::ALL.map(|component| if kept(component) { self[component] } else { 0 }))
    }

    /// Those that it lacks are added as numbers.
    pub fn with(mut self, components: &[Component]) -> Components {
        for &component in components {
            self[component] = self[component].max(NUMERIC);
        }
        self
    }
}

/// What a `Date` shows if the options ask for nothing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Defaults {
    /// The date, unless the options have any component. This is the constructor's way.
    DateIfEmpty,
    Date,
    Time,
    Both,
}

impl Defaults {
    pub const ALL: [Defaults; 4] = [Defaults::DateIfEmpty, Defaults::Date, Defaults::Time, Defaults::Both];
}

/// The type of a value that is formatted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    Date,
    Instant,
    ZonedDateTime,
    PlainDate,
    PlainYearMonth,
    PlainMonthDay,
    PlainTime,
    PlainDateTime,
}

impl Subject {
    pub(super) const COUNT: usize = Subject::PlainDateTime as usize + 1;

    /// Whether it is a point in time, which a time zone makes into a date.
    pub(super) fn is_exact(self) -> bool {
        matches!(self, Subject::Date | Subject::Instant | Subject::ZonedDateTime)
    }

    /// The components of which the options must have one, and those that are added if they do not.
    fn needs(self, defaults: Defaults) -> (&'static [Component], &'static [Component]) {
        match (self, defaults) {
            (Subject::Date, Defaults::DateIfEmpty) => (DATE_AND_TIME, &[Year, Month, Day]),
            (Subject::Date, Defaults::Date) | (Subject::PlainDate, _) => (DATE, &[Year, Month, Day]),
            (Subject::Date, Defaults::Time) | (Subject::PlainTime, _) => (TIME, &[Hour, Minute, Second]),
            (Subject::PlainYearMonth, _) => (&[Year, Month], &[Year, Month]),
            (Subject::PlainMonthDay, _) => (&[Month, Day], &[Month, Day]),
            _ => (DATE_AND_TIME, &[Year, Month, Day, Hour, Minute, Second]),
        }
    }

    pub(super) fn has(self, component: Component) -> bool {
        let (own, _) = self.needs(Defaults::Both);
        self.is_exact() || own.contains(&if component == Era { Year } else { component })
    }

    /// `None` if the options ask only for what this type lacks.
    pub(super) fn components(self, asked: Components, defaults: Defaults) -> Option<Components> {
        let ((required, added), mut shown) = (self.needs(defaults), asked.only(|component| self.has(component)));
        if asked.has_any(required) {
            return Some(shown);
        }
        if self == Subject::ZonedDateTime {
            shown[Zone] = shown[Zone].max(SHORT_ZONE);
        }
        (self.is_exact() || !asked.has_any(DATE_AND_TIME)).then(|| shown.with(added))
    }
}
