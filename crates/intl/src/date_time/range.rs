//! Patterns for ranges, such as `MMM d – d, y`. The fields that appear twice are those of the two ends, and the rest are shared.

use super::calendar;
use super::components::Component::{self, *};
use super::components::{Components, DATE, TIME};
use super::patterns::{Cell, Item, Pattern, Patterns, glue, likest_style};
use crate::parts::{END_RANGE, SHARED, START_RANGE};
use icu_datetime::provider::Baked;
use icu_datetime::provider::range_patterns::{
    DateGreatestDifferenceField as DateField, DatetimePatternsRangeDateGregorianV1, DatetimePatternsRangeGlueV1,
    DatetimePatternsRangeTimeV1, RangePatternInfo, TimeGreatestDifferenceField as TimeField,
};

/// Whether a difference in this component would show in the text.
pub(super) fn is_visible(difference: Component, shown: Components) -> bool {
    let finest = Component::ALL.into_iter().rfind(|&component| component != Zone && shown.has(component));
    difference <= finest.unwrap_or(Day).max(if shown.has(Weekday) { Day } else { Era })
}

impl Patterns {
    fn twice(&self, pattern: &[Item]) -> Option<Pattern> {
        Some(glue(self.data.load::<DatetimePatternsRangeGlueV1>(&Baked, "")?.get(), &[pattern, pattern]))
    }

    fn expand(&self, found: RangePatternInfo, shown: Components) -> Option<Pattern> {
        let pattern = self.adjust(found.pattern().items.iter().map(Item::from).collect(), shown);
        if matches!(found, RangePatternInfo::Symmetric(_)) { self.twice(&pattern) } else { Some(pattern) }
    }

    /// Only the Gregorian calendar's are built in. The others would add 1.4 MB, and repeat the whole date instead.
    fn date_range(&self, shown: Components, difference: Component) -> Option<Pattern> {
        let cell: Cell = self.date_cell(shown).filter(|_| calendar::is_gregorian(self.calendar))?;
        let table = self.data.load::<DatetimePatternsRangeDateGregorianV1>(&Baked, cell.table)?;
        let field = match difference {
            Era => DateField::Era,
            Year => DateField::Year,
            Month => DateField::Month,
            _ => DateField::Day,
        };
        self.expand(table.get().elements.get(cell.index(table.get().header))?.get_date_pattern(field)?.into(), shown)
    }

    fn time_range(&self, shown: Components, difference: Component) -> Option<Pattern> {
        if !shown.has(Hour) || shown.has_any(&[Second, Fraction]) {
            return None;
        }
        let cell = self.time_cell(shown);
        let table = self.data.load::<DatetimePatternsRangeTimeV1>(&Baked, cell.table)?;
        let field = match difference {
            DayPeriod if self.is_twelve_hour() => TimeField::DayPeriodA,
            DayPeriod | Hour => TimeField::Hour,
            _ => TimeField::Minute,
        };
        let found = table.get().elements.get(cell.index(table.get().header))?.get_time_pattern(field)?;
        self.with_zone(self.expand(found.into(), shown)?, shown)
    }

    /// `single` is the pattern for one date, and `difference` the largest component in which the ends differ.
    pub fn range(&self, single: &[Item], shown: Components, difference: Component) -> Option<Pattern> {
        if difference > Day {
            let times = self.time_range(shown, difference).or_else(|| self.twice(&self.time(shown)?))?;
            // A long date is joined to one time with a word like "at", which does not suit a range.
            let style =
                Some(likest_style(shown)).filter(|style| !matches!(*style, "full" | "long")).unwrap_or("medium");
            return self.join(self.date(shown)?, times, style);
        }
        // The ends must be told apart, so the components that differ are shown even if they were not asked for.
        let wider = match difference {
            _ if !shown.has_any(DATE) => shown.with(&[Year, Month, Day]),
            Era | Year if shown.has(Day) => shown.with(&[Year, Month]),
            Era | Year if shown.has(Month) => shown.with(&[Year]),
            Month if shown.has(Day) => shown.with(&[Month]),
            _ => shown,
        };
        let own = if shown.has_any(TIME) || shown.has(Zone) { None } else { self.date_range(wider, difference) };
        own.or_else(|| if wider == shown { self.twice(single) } else { self.twice(&self.of_components(wider)?) })
    }
}

/// Which end each item of a range's pattern belongs to.
pub(super) fn sources(pattern: &[Item]) -> Vec<Option<&'static str>> {
    let is_same = |first: &Item, second: &Item| match (first, second) {
        // The two names of a year in the Chinese calendar are not a repetition.
        (Item::Field(first), Item::Field(second)) if first.component() == Year => first.letter == second.letter,
        _ => first.component().is_some() && first.component() == second.component(),
    };
    let occurs = |item: &Item, among: &[Item]| among.iter().any(|other| is_same(item, other));
    let split = (0..pattern.len()).find(|&at| occurs(&pattern[at], &pattern[..at])).unwrap_or(pattern.len());
    let (start, end) = pattern.split_at(split);
    let tag_half = |half: &[Item], other: &[Item], tag| {
        let first = half.iter().position(|item| occurs(item, other));
        let span = first.zip(half.iter().rposition(|item| occurs(item, other)));
        (0..half.len())
            .map(move |at| if span.is_some_and(|(first, last)| (first..=last).contains(&at)) { tag } else { SHARED })
    };
    tag_half(start, end, START_RANGE).chain(tag_half(end, start, END_RANGE)).collect()
}
