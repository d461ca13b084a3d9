//! A pattern with the names that its fields need, and writing a moment by it.

use super::components::{Component, LONG, NARROW, SHORT, TWO_DIGIT};
use super::moment::Moment;
use super::patterns::{Field, Item, Patterns};
use super::zone_names::ZoneNames;
use super::{calendar, numerals};
use crate::number::symbols::Symbols;
use crate::parts::{END_RANGE, LITERAL, Parts};
use icu_calendar::types::{LeapStatus, YearInfo};
use icu_datetime::provider::Baked;
use icu_datetime::provider::names::{
    DatetimeNamesDayperiodV1, DatetimeNamesWeekdayV1, DayPeriodNames, MonthNames, MonthNamesV1, YearNames, YearNamesV1,
};
use icu_pattern::SinglePlaceholderPattern;
use icu_provider::DataPayload;
use icu_time::Hour;

enum Piece {
    Literal(String),
    Number(Field),
    Weekday(DataPayload<DatetimeNamesWeekdayV1>),
    /// An era, or a year in the cycle of sixty.
    YearName(DataPayload<YearNamesV1>),
    Month(Field, DataPayload<MonthNamesV1>),
    DayPeriod(Field, DataPayload<DatetimeNamesDayperiodV1>),
    /// Like `noon:noon|0:at night|6:in the morning`.
    SuppliedPeriod(&'static str),
    Zone(Box<ZoneNames>),
}

pub(super) struct Layout {
    /// Each with its source, in a range.
    pieces: Vec<(Piece, Option<&'static str>)>,
}

/// ICU4X's key for the names of a field.
fn names_key(field: Field) -> String {
    let width = match field.width {
        LONG => "5",
        NARROW => "4",
        width if width < SHORT && field.component() == Component::Month => return "1".into(),
        _ => "3",
    };
    [width, if matches!(field.letter, 'L' | 'c') { "s" } else { "" }].concat()
}

impl Layout {
    /// `sources` is empty unless the pattern is a range's.
    pub fn new(
        pattern: &[Item],
        sources: &[Option<&'static str>],
        patterns: &Patterns,
        zone_names: impl Fn(u8) -> Option<ZoneNames>,
    ) -> Option<Layout> {
        let (data, mut pieces) = (&patterns.data, Vec::new());
        for (index, &item) in pattern.iter().enumerate() {
            let source = sources.get(index).copied().flatten();
            let field = match item {
                Item::Field(field) => field,
                Item::Literal(character) => {
                    // CLDR has a narrow no-break space before AM and PM. That broke too many programs, and V8 undoes it.
                    let character = if character == '\u{202f}' { ' ' } else { character };
                    match pieces.last_mut() {
                        Some((Piece::Literal(text), last)) if *last == source => text.push(character),
                        _ => pieces.push((Piece::Literal(character.into()), source)),
                    }
                    continue;
                }
            };
            let piece = match (field.component(), field.letter) {
                (_, 'G' | 'U') => Piece::YearName(calendar::year_names(data, patterns.calendar, &names_key(field))?),
                (Component::Weekday, _) => Piece::Weekday(data.load(&Baked, &names_key(field))?),
                (Component::DayPeriod, _) => match supplied_periods(field, patterns) {
                    Some(periods) => Piece::SuppliedPeriod(periods),
                    None => Piece::DayPeriod(field, data.load(&Baked, &names_key(field))?),
                },
                (Component::Month, _) => match calendar::month_names(data, patterns.calendar, &names_key(field)) {
                    Some(names) => Piece::Month(field, names),
                    None => Piece::Number(field),
                },
                (Component::Zone, _) => Piece::Zone(Box::new(zone_names(field.width)?)),
                _ => Piece::Number(field),
            };
            pieces.push((piece, source));
        }
        Some(Layout { pieces })
    }

    /// For a single date, both ends are the same.
    pub fn write(&self, [start, end]: [&Moment; 2], symbols: &Symbols, out: &mut Parts) {
        for (piece, source) in &self.pieces {
            out.tag = source.or(out.tag);
            let moment = if *source == END_RANGE { end } else { start };
            match piece {
                Piece::Literal(text) => out.push(LITERAL, text),
                Piece::Number(field) => write_number(*field, moment, symbols, out),
                Piece::Weekday(names) => out.push("weekday", names.get().names.get(moment.weekday).unwrap_or_default()),
                Piece::YearName(names) => write_year_name(names.get(), &moment.year, out),
                Piece::Month(field, names) => write_month(*field, names.get(), moment, symbols, out),
                Piece::DayPeriod(field, names) => {
                    out.push("dayPeriod", day_period(*field, names.get(), moment).unwrap_or_default())
                }
                Piece::SuppliedPeriod(periods) => out.push("dayPeriod", supplied_period(periods, moment)),
                Piece::Zone(names) => out.push("timeZoneName", &names.at(moment.time, moment.offset)),
            }
        }
    }
}

fn write_digits(kind: &'static str, number: i32, field: Field, symbols: &Symbols, out: &mut Parts) {
    if number < 0 {
        out.push(kind, &symbols.minus);
    }
    match field.numerals.and_then(|numerals| numerals::spell(numerals, number.unsigned_abs())) {
        Some(spelled) => out.push(kind, &spelled),
        None => symbols.write_integer(kind, number.unsigned_abs(), field.width, out),
    }
}

fn write_number(field: Field, moment: &Moment, symbols: &Symbols, out: &mut Parts) {
    let (year, hour) = (moment.year.era_year_or_related_iso(), i32::from(moment.hour));
    let (kind, number) = match field.letter {
        'y' if field.width == TWO_DIGIT => ("year", year.rem_euclid(100)),
        'y' => ("year", year),
        'u' => ("year", moment.year.extended_year()),
        'r' => ("relatedYear", year),
        'M' | 'L' => ("month", moment.month.number().into()),
        'K' => ("hour", hour % 12),
        'h' => ("hour", (hour + 11) % 12 + 1),
        'H' => ("hour", hour),
        'k' => ("hour", (hour + 23) % 24 + 1),
        'm' => ("minute", moment.minute.into()),
        's' => ("second", moment.second.into()),
        'S' => {
            if out.text.ends_with(symbols.digits) {
                out.push(LITERAL, &symbols.decimal);
            }
            ("fractionalSecond", i32::from(moment.millisecond) / 10i32.pow(3 - u32::from(field.width)))
        }
        _ => ("day", moment.day.into()),
    };
    write_digits(kind, number, field, symbols, out);
}

fn write_year_name(names: &YearNames, year: &YearInfo, out: &mut Parts) {
    let (kind, name) = match (names, year) {
        (YearNames::FixedEras(names), YearInfo::Era(year)) => {
            ("era", year.era_index.and_then(|index| names.get(index.into())))
        }
        (YearNames::Cyclic(names), YearInfo::Cyclic(year)) => ("yearName", names.get(usize::from(year.year) - 1)),
        _ => ("era", None),
    };
    out.push(
        kind,
        name.or(if let YearInfo::Era(year) = year { Some(year.era.as_str()) } else { None }).unwrap_or_default(),
    );
}

/// In a leap year of a lunisolar calendar, the extra month and the one that it doubles may each have a pattern around them.
fn write_month(field: Field, names: &MonthNames, moment: &Moment, symbols: &Symbols, out: &mut Parts) {
    let (number, status) = (moment.month.number(), moment.month.leap_status());
    let leap_slot = [LeapStatus::Leap, LeapStatus::Base].iter().position(|&leap| leap == status);
    let (name, around, shift) = match names {
        MonthNames::Linear(names) => (names.get(usize::from(number) - 1), None, 0),
        MonthNames::LeapPattern(names) => {
            let around = leap_slot.and_then(|slot| names.get(names.len() - 2 + slot));
            (
                names.get(usize::from(number) - 1),
                around.and_then(|store| SinglePlaceholderPattern::from_ref_store(store).ok()),
                0,
            )
        }
        MonthNames::LeapNumeric(around) if status == LeapStatus::Leap => (None, Some(&**around), 0),
        MonthNames::LeapNumericWithBase(rows) => leap_slot
            .and_then(|slot| rows.get(slot))
            .map_or((None, None, 0), |row| (None, Some(&row.variable), row.sized)),
        _ => (None, None, 0),
    };
    let template = around.map(crate::data::template);
    let (before, after) =
        template.as_deref().map_or(("", ""), |template| template.split_once("{0}").unwrap_or((template, "")));
    out.push("month", before);
    match name {
        _ if template.as_deref() == Some(before) => {}
        Some(name) => out.push("month", name),
        None => write_digits("month", i32::from(number) + i32::from(shift), field, symbols, out),
    }
    out.push("month", after);
}

/// The names are AM, PM, noon and midnight, then the flexible periods, of which the first has their hours in front of it.
fn day_period<'a>(field: Field, names: &'a DayPeriodNames, moment: &Moment) -> Option<&'a str> {
    const NOON: usize = 2;
    const FIRST_FLEXIBLE: usize = 4;
    const RULES_LENGTH: usize = 4;
    let flexible = || match names.day_period_rules()?.name_offset(Hour::try_from(moment.hour).ok()?) {
        0 => names.names.get(FIRST_FLEXIBLE)?.get(RULES_LENGTH..),
        offset => names.names.get(FIRST_FLEXIBLE + offset),
    };
    let noon = names.names.get(NOON).filter(|name| moment.is_noon() && !name.is_empty());
    let own = if field.letter == 'B' { noon.or_else(flexible) } else { None };
    own.or(names.names.get(usize::from(moment.hour / 12)))
}

/// ICU4X has flexible periods only for the locales whose usual times show them.
fn supplied_periods(field: Field, patterns: &Patterns) -> Option<&'static str> {
    let supplement = Some(&patterns.supplement).filter(|_| field.letter == 'B')?;
    let width = Component::DayPeriod.value_for(field.width)?;
    supplement.get(&format!("{width}-periods")).or(supplement.get("periods"))
}

fn supplied_period(periods: &'static str, moment: &Moment) -> &'static str {
    let mut periods = periods.split('|').filter_map(|period| period.split_once(':'));
    let noon = periods.clone().find(|&(start, _)| start == "noon" && moment.is_noon());
    let found = noon.or_else(|| periods.rfind(|(start, _)| start.parse().is_ok_and(|hour: u8| hour <= moment.hour)));
    found.map_or("", |(_, name)| name)
}
