//! Choosing a locale's pattern for some components. <https://www.unicode.org/reports/tr35/tr35-dates.html#Date_Format_Patterns>
//!
//! ICU4X has a table for each usual set of date fields, and one for times. A table has three lengths, each in three variants:
//!
//! | Variant | Of a date | Of a time |
//! |---|---|---|
//! | 0 | The year as the style has it, perhaps in two digits | The hour |
//! | 1 | The year in full | With minutes |
//! | 2 | With the era | With seconds |
//!
//! Those are made from the locale's date styles. CLDR often has another pattern for the same fields when they are asked for one
//! by one, and the supplement has those under their skeletons, such as `yMd`.

use super::calendar;
use super::components::Component::{self, *};
use super::components::*;
use crate::data::{Data, Supplement};
use icu_calendar::AnyCalendarKind;
use icu_datetime::provider::Baked;
use icu_datetime::provider::fields::{FieldLength, FieldNumericOverrides};
use icu_datetime::provider::packed_pattern::PackedPatterns;
use icu_datetime::provider::pattern::{GenericPatternItem, PatternItem, runtime};
use icu_datetime::provider::semantic_skeletons::{DatetimePatternsGlueV1, DatetimePatternsTimeV1, GluePattern};

pub(crate) const HOUR_CYCLES: &[&str] = &["h11", "h12", "h23", "h24"];
const HOUR_LETTERS: [char; 4] = ['K', 'h', 'H', 'k'];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Field {
    pub letter: char,
    pub width: u8,
    pub numerals: Option<FieldNumericOverrides>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Item {
    Literal(char),
    Field(Field),
}

pub(super) type Pattern = Vec<Item>;

impl Field {
    pub fn component(self) -> Component {
        match self.letter {
            'G' => Era,
            'y' | 'u' | 'r' | 'U' => Year,
            'M' | 'L' => Month,
            'E' | 'e' | 'c' => Weekday,
            'a' | 'b' | 'B' => DayPeriod,
            'K' | 'h' | 'H' | 'k' => Hour,
            'm' => Minute,
            's' => Second,
            'S' => Fraction,
            'z' | 'v' => Zone,
            _ => Day,
        }
    }
}

impl Item {
    fn field(letter: char, width: u8) -> Item {
        Item::Field(Field { letter, width, numerals: None })
    }

    pub fn component(&self) -> Option<Component> {
        if let Item::Field(field) = self { Some(field.component()) } else { None }
    }
}

impl From<PatternItem> for Item {
    fn from(item: PatternItem) -> Item {
        let field = match item {
            PatternItem::Literal(character) => return Item::Literal(character),
            PatternItem::Field(field) => field,
        };
        let (width, numerals) = match field.length {
            FieldLength::One => (NUMERIC, None),
            FieldLength::Two => (TWO_DIGIT, None),
            FieldLength::Three | FieldLength::Six => (SHORT, None),
            FieldLength::Four => (LONG, None),
            FieldLength::Five => (NARROW, None),
            FieldLength::NumericOverride(numerals) => (NUMERIC, Some(numerals)),
        };
        Item::Field(Field { letter: field.symbol.into(), width, numerals })
    }
}

/// What a pattern shows. A plain AM or PM counts as a part of the hour.
pub(super) fn components_of(pattern: &[Item]) -> Components {
    let mut shown = Components::default();
    for item in pattern {
        match item {
            Item::Field(Field { letter: 'a' | 'b', .. }) | Item::Literal(_) => {}
            Item::Field(field) => {
                shown[field.component()] = match field.component() {
                    Weekday | Era | DayPeriod => field.width.max(SHORT),
                    Year if field.width != TWO_DIGIT => NUMERIC,
                    _ => field.width,
                }
            }
        }
    }
    shown
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Length {
    Long,
    Medium,
    Short,
}

/// A cell of one of ICU4X's tables.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub table: &'static str,
    pub length: Length,
    pub variant: u32,
}

impl Cell {
    /// Its place among a table's distinct elements. `GenericPackedPatterns` documents the header, but keeps its reader private.
    pub fn index(self, header: u32) -> usize {
        let (medium, short) = (header & 1, (header & 1) + (header >> 1 & 1));
        let standard = [0, medium, short][self.length as usize];
        let Some(cell) = self.variant.checked_sub(1).map(|variant| 3 * variant + self.length as u32) else {
            return standard as usize;
        };
        let has_every_cell = header & 0b100 != 0;
        (if has_every_cell {
            short + 1 + cell
        } else {
            (header >> (3 + 3 * cell) & 0b111).checked_sub(1).unwrap_or(standard)
        }) as usize
    }

    fn read(self, table: &PackedPatterns) -> Option<Pattern> {
        Some(table.elements.get(self.index(table.header))?.get_default().1.iter().map(Item::from).collect())
    }

    /// `None` for a set of fields that has no table.
    pub fn of_date(shown: Components) -> Option<Cell> {
        let table = match [Year, Month, Day, Weekday].map(|component| shown.has(component)) {
            [true, true, true, true] => "ym0de",
            [true, true, true, false] => "ym0d",
            [true, true, false, false] => "ym0",
            [true, false, false, false] => "y",
            [false, true, true, true] => "m0de",
            [false, true, true, false] => "m0d",
            [false, true, false, false] => "m0",
            [false, false, true, true] => "de",
            [false, false, true, false] => "d",
            [false, false, false, true] => "e",
            _ => return None,
        };
        let length = match shown[Month] {
            0 | LONG => Length::Long,
            NUMERIC | TWO_DIGIT => Length::Short,
            _ => Length::Medium,
        };
        Some(Cell { table, length, variant: if shown.has(Era) { 2 } else { 1 } })
    }
}

fn time_pattern(data: &Data, cell: Cell) -> Option<Pattern> {
    cell.read(data.load::<DatetimePatternsTimeV1>(&Baked, cell.table)?.get())
}

/// The locale's own, or the one that it uses for a clock of twelve hours or not.
pub(crate) fn hour_cycle(data: &Data, is_twelve_hour: Option<bool>) -> &'static str {
    if is_twelve_hour == Some(true)
        && let Some(own) = data.supplement().get("twelve-hour")
    {
        return own;
    }
    let table = is_twelve_hour.map_or("j", |is_twelve_hour| if is_twelve_hour { "h" } else { "h0" });
    let pattern = time_pattern(data, Cell { table, length: Length::Medium, variant: 1 }).unwrap_or_default();
    let has_letter = |letter| pattern.iter().any(|item| matches!(item, Item::Field(field) if field.letter == letter));
    HOUR_LETTERS.into_iter().position(has_letter).map_or("h23", |index| HOUR_CYCLES[index])
}

/// Puts patterns in the holes of a glue pattern.
pub(super) fn glue(glue: &GluePattern, holes: &[&[Item]]) -> Pattern {
    let mut pattern = Pattern::new();
    for item in glue.pattern.items.iter() {
        match item {
            GenericPatternItem::Literal(character) => pattern.push(Item::Literal(character)),
            GenericPatternItem::Placeholder(hole) => {
                pattern.extend(holes.get(usize::from(hole)).copied().unwrap_or_default())
            }
        }
    }
    pattern
}

/// The patterns of one locale, calendar and hour cycle.
pub(super) struct Patterns {
    pub data: Data,
    pub supplement: Supplement,
    pub calendar: AnyCalendarKind,
    pub cycle: &'static str,
}

impl Patterns {
    pub fn is_twelve_hour(&self) -> bool {
        matches!(self.cycle, "h11" | "h12")
    }

    fn supplied(&self, key: &str) -> Option<Pattern> {
        let pattern: runtime::Pattern = self.supplement.get(key)?.parse().ok()?;
        Some(pattern.items.iter().map(Item::from).collect())
    }

    fn supplied_date(&self, key: &str) -> Option<Pattern> {
        match calendar::is_gregorian(self.calendar) {
            true => self.supplied(key),
            false => self.supplied(&format!("{:?}-{key}", self.calendar)),
        }
    }

    fn compiled_date(&self, cell: Cell) -> Option<Pattern> {
        cell.read(calendar::patterns(&self.data, self.calendar, cell.table)?.get())
    }

    /// Gives each field the width that was asked for. A number stays a number, and keeps any padding that the locale gives it.
    pub fn adjust(&self, mut pattern: Pattern, shown: Components) -> Pattern {
        for item in &mut pattern {
            let Item::Field(field) = item else { continue };
            let asked = shown[field.component()];
            match field.component() {
                _ if asked == 0 => {}
                Month if (asked >= SHORT) != (field.width >= SHORT) => {}
                Year if field.letter != 'y' => {}
                Month | Day | Minute | Second => {
                    field.width = if asked < SHORT { field.width.max(asked) } else { asked }
                }
                Hour => {
                    let cycle = HOUR_CYCLES.iter().position(|&cycle| cycle == self.cycle);
                    // In ICU, asking for padded minutes alone is asking for an hour without padding.
                    let is_exact = shown[Minute] == TWO_DIGIT && shown[Second] != NUMERIC && !shown.has(Zone);
                    let width = if is_exact { asked } else { field.width.max(asked) };
                    (field.letter, field.width) = (HOUR_LETTERS[cycle.unwrap_or(0)], width);
                }
                DayPeriod => (field.letter, field.width) = ('B', asked),
                Weekday | Era | Year | Fraction | Zone => field.width = asked,
            }
        }
        pattern
    }

    /// The cell for a date. A medium date that has the month in digits is no good for a name.
    pub fn date_cell(&self, shown: Components) -> Option<Cell> {
        let cell = Cell::of_date(shown)?;
        let is_numeric = || self.compiled_date(cell).is_some_and(|pattern| components_of(&pattern)[Month] < SHORT);
        Some(if cell.length == Length::Medium && is_numeric() { Cell { length: Length::Long, ..cell } } else { cell })
    }

    pub fn date(&self, shown: Components) -> Option<Pattern> {
        let has_eras = !matches!(self.calendar, AnyCalendarKind::Chinese | AnyCalendarKind::Dangi);
        let shown = shown.only(|component| DATE.contains(&component) || (component == Era && has_eras));
        let is_stray_era = shown.has(Era) && !shown.has(Year);
        let Some(cell) = self.date_cell(shown).filter(|_| !is_stray_era) else {
            // No locale has a pattern for these, so the odd one out goes after the rest.
            let odd = [Era, Weekday, Year].into_iter().find(|&odd| shown.has(odd) && (odd != Era || is_stray_era));
            let Some(odd) = odd else { return Some(Pattern::new()) };
            let letter = if odd == Era {
                'G'
            } else if odd == Year {
                'y'
            } else {
                'E'
            };
            return Some(spaced(
                self.date(shown.only(|component| component != odd))?,
                vec![Item::field(letter, shown[odd])],
            ));
        };
        let month = ["", "M", "M", "MMM", "MMMM", "MMM"][usize::from(shown[Month])];
        let letter = |component, letter| if shown.has(component) { letter } else { "" };
        let skeleton = [letter(Era, "G"), letter(Year, "y"), month, letter(Weekday, "E"), letter(Day, "d")].concat();
        Some(self.adjust(self.supplied_date(&skeleton).or_else(|| self.compiled_date(cell))?, shown))
    }

    pub fn date_in_style(&self, style: &str) -> Option<Pattern> {
        let (table, length) = match style {
            "full" => ("ym0de", Length::Long),
            "long" => ("ym0d", Length::Long),
            "medium" => ("ym0d", Length::Medium),
            _ => ("ym0d", Length::Short),
        };
        self.supplied_date(&format!("date-{style}")).or_else(|| self.compiled_date(Cell { table, length, variant: 0 }))
    }

    pub fn time_cell(&self, shown: Components) -> Cell {
        let variant = if shown.has_any(&[Second, Fraction]) { 2 } else { shown.has(Minute).into() };
        Cell { table: if self.is_twelve_hour() { "h" } else { "h0" }, length: Length::Medium, variant }
    }

    fn time_skeleton(&self, shown: Components) -> String {
        let hour = if self.is_twelve_hour() { "h" } else { "H" };
        [hour, ["", "m", "ms"][self.time_cell(shown).variant as usize]].concat()
    }

    /// Without the zone.
    fn clock(&self, shown: Components) -> Option<Pattern> {
        let lone =
            |component, letter| if shown.has(component) { vec![Item::field(letter, shown[component])] } else { vec![] };
        let whole =
            || self.supplied(&self.time_skeleton(shown)).or_else(|| time_pattern(&self.data, self.time_cell(shown)));
        let mut pattern = match [Hour, Minute, Second].map(|component| shown.has(component)) {
            [true, ..] => self.adjust(whole()?, shown),
            [false, true, true] => {
                let whole = whole()?;
                let place = |component| whole.iter().position(|item| item.component() == Some(component));
                spaced(whole.get(place(Minute)?..=place(Second)?)?.to_vec(), lone(DayPeriod, 'B'))
            }
            [false, false, false] => lone(DayPeriod, 'B'),
            [false, is_minute, _] => {
                spaced(vec![Item::field(if is_minute { 'm' } else { 's' }, NUMERIC)], lone(DayPeriod, 'B'))
            }
        };
        if shown.has(Fraction) {
            match pattern.iter().position(|item| item.component() == Some(Second)) {
                Some(second) => pattern.insert(second + 1, Item::field('S', shown[Fraction])),
                None => pattern = spaced(pattern, lone(Fraction, 'S')),
            }
        }
        Some(pattern)
    }

    pub fn with_zone(&self, clock: Pattern, shown: Components) -> Option<Pattern> {
        let zone = [Item::field('z', shown[Zone])];
        match (shown.has(Zone), clock.is_empty()) {
            (false, _) => Some(clock),
            (true, true) => Some(zone.into()),
            (true, false) => {
                Some(glue(self.data.load::<DatetimePatternsGlueV1>(&Baked, "mtz")?.get(), &[&clock, &zone, &zone]))
            }
        }
    }

    pub fn time(&self, shown: Components) -> Option<Pattern> {
        let has_own = shown.has(Zone) && shown.has(Hour) && !shown.has(Fraction);
        match self.supplied(&(self.time_skeleton(shown) + "z")).filter(|_| has_own) {
            Some(pattern) => Some(self.adjust(pattern, shown)),
            None => self.with_zone(self.clock(shown)?, shown),
        }
    }

    pub fn time_in_style(&self, style: &str) -> Option<Pattern> {
        let mut shown =
            Components::default().with(if style == "short" { &[Hour, Minute] } else { &[Hour, Minute, Second] });
        shown[Zone] = if style == "full" {
            LONG_ZONE
        } else if style == "long" {
            SHORT_ZONE
        } else {
            0
        };
        let is_usual_clock = self.is_twelve_hour() == matches!(hour_cycle(&self.data, None), "h11" | "h12");
        match self.supplied(&format!("time-{style}")).filter(|_| is_usual_clock) {
            Some(pattern) => Some(self.adjust(pattern, shown)),
            None => self.time(shown),
        }
    }

    /// `style` is the date's, or the one that it is most like.
    pub fn join(&self, date: Pattern, time: Pattern, style: &str) -> Option<Pattern> {
        if date.is_empty() || time.is_empty() {
            return Some([date, time].concat());
        }
        let usual = Some("{1} {0}").filter(|_| style == "weekday");
        if let Some(template) = self.supplement.get(&format!("join-{style}")).or(usual) {
            return Some(glue(&GluePattern { pattern: template.parse().ok()? }, &[&time, &date]));
        }
        let attributes = if style == "short" {
            "sdt"
        } else if style == "medium" {
            "mdt"
        } else {
            "ldt"
        };
        Some(glue(self.data.load::<DatetimePatternsGlueV1>(&Baked, attributes)?.get(), &[&time, &date]))
    }

    pub fn of_components(&self, shown: Components) -> Option<Pattern> {
        self.join(self.date(shown)?, self.time(shown)?, likest_style(shown))
    }
}

pub(super) fn likest_style(shown: Components) -> &'static str {
    match shown[Month] {
        0 if shown.has(Weekday) && !shown.has_any(&[Year, Day]) && shown.has(Hour) => "weekday",
        LONG if shown.has(Weekday) => "full",
        LONG => "long",
        SHORT => "medium",
        _ => "short",
    }
}

fn spaced(first: Pattern, second: Pattern) -> Pattern {
    let space = if first.is_empty() || second.is_empty() { vec![] } else { vec![Item::Literal(' ')] };
    [first, space, second].concat()
}
