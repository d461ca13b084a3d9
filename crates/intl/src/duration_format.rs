//! <https://tc39.es/ecma402/#durationformat-objects>

use crate::class::Class;
use crate::data::{Data, required};
use crate::list_format::ListFormat;
use crate::locale::{Resolution, requested, supported_locales_of};
use crate::number::{Number, NumberFormat, symbols};
use crate::options::Options;
use crate::parts::{LITERAL, Parts};
use crate::service::{self, Service};
use crate::settings::Settings;
use crate::temporal::duration::{FIELDS, fields_of};
use crate::temporal::value::Temporal;
use fixed_decimal::{Decimal, Sign};
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, Value, Vm};
use icu_experimental::duration::provider::DigitalDurationDataV1;
use icu_experimental::provider::Baked;
use temporal_rs::Duration;

// Places in `FIELDS`.
const HOURS: usize = 4;
const MINUTES: usize = 5;
const SECONDS: usize = 6;

pub(crate) static CLASS: Class = Class::service(Intrinsic::DurationFormatPrototype, &NATIVES);

static NATIVES: [Native; 5] = [
    Native::constructor("DurationFormat", 0, service::construct::<DurationFormat>),
    Native::method("supportedLocalesOf", 1, supported_locales_of),
    Native::method("resolvedOptions", 0, service::resolved_options::<DurationFormat>),
    Native::method("format", 1, |vm, call| format(vm, call, false)),
    Native::method("formatToParts", 1, |vm, call| format(vm, call, true)),
];

/// One of the units that are shown.
struct Unit {
    numbers: NumberFormat,
    is_always_shown: bool,
    /// Whether it is a part of a clock's reading, as in `1:02:03`.
    is_numeric: bool,
}

pub(crate) struct DurationFormat {
    /// From years down. The units after the last are its fraction.
    units: Vec<Unit>,
    list: ListFormat,
    separator: String,
}

fn is_numeric(style: &str) -> bool {
    matches!(style, "numeric" | "2-digit")
}

/// Gives the unit's style. <https://tc39.es/ecma402/#sec-getdurationunitoptions>
fn read_unit(
    vm: &mut Vm,
    options: Options,
    index: usize,
    [base, previous]: [&'static str; 2],
    settings: &mut Settings,
) -> Completion<&'static str> {
    let styles = ["long", "short", "narrow", "numeric", "2-digit"];
    let (unit, is_on_clock) = (FIELDS[index], (HOURS..=SECONDS).contains(&index));
    let allowed = &styles[..if index < HOURS {
        3
    } else if is_on_clock {
        5
    } else {
        4
    }];
    let (mut style, is_usually_shown) = match options.choice(vm, unit, allowed)? {
        Some(style) => (style, true),
        None if base == "digital" => (if index < HOURS { "short" } else { "numeric" }, is_on_clock),
        None if is_numeric(previous) => ("numeric", is_on_clock),
        None => (base, false),
    };
    let (is_fraction, display_name) = (style == "numeric" && index > SECONDS, format!("{unit}Display"));
    let usual_display = if is_usually_shown && !is_fraction { "always" } else { "auto" };
    let display = options.choice(vm, &display_name, &["auto", "always"])?.unwrap_or(usual_display);
    if is_fraction && display == "always" {
        return Err(options.refuse(vm, &display_name, display));
    }
    if is_numeric(previous) && !is_numeric(style) {
        return Err(options.refuse(vm, unit, style));
    }
    if is_numeric(previous) && is_on_clock {
        style = "2-digit";
    }
    settings.text(unit, style).text(&display_name, display);
    Ok(style)
}

impl Service for DurationFormat {
    const RESOLVED: &'static str = "locale numberingSystem style years yearsDisplay months monthsDisplay weeks weeksDisplay days \
        daysDisplay hours hoursDisplay minutes minutesDisplay seconds secondsDisplay milliseconds millisecondsDisplay \
        microseconds microsecondsDisplay nanoseconds nanosecondsDisplay fractionalDigits";

    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
        let (requested, options) = (requested(vm, locales)?, Options::new(vm, options)?.of(&CLASS));
        options.locale_matcher(vm)?;
        let system = options.keyword(vm, "numberingSystem")?;
        let mut settings = symbols::resolve_system(Resolution::new(vm, requested)?, system);
        let base = options.choice_or_first(vm, "style", &["short", "long", "narrow", "digital"])?;
        let mut previous = "";
        for index in 0..FIELDS.len() {
            previous = read_unit(vm, options, index, [base, previous], &mut settings)?;
        }
        if let Some(digits) = options.integer(vm, "fractionalDigits", 0..=9)? {
            settings.literal("fractionalDigits", digits);
        }
        settings.text("style", base);
        Ok(settings)
    }

    fn build(vm: &mut Vm, settings: &Settings) -> Completion<DurationFormat> {
        let count =
            (SECONDS + 1..FIELDS.len()).find(|&index| settings.is(FIELDS[index], "numeric")).unwrap_or(FIELDS.len());
        let mut units = Vec::new();
        for (index, name) in FIELDS[..count].iter().enumerate() {
            let (style, mut numbers) = (settings.get(name).unwrap_or_default(), settings.for_numbers());
            if is_numeric(style) {
                numbers
                    .literal("useGrouping", false)
                    .literal("minimumIntegerDigits", if style == "2-digit" { 2 } else { 1 });
            } else {
                numbers.text("unit", singular(index)).text("unitDisplay", style);
            }
            if index + 1 == count && count < FIELDS.len() {
                let digits = settings.parse::<u8>("fractionalDigits");
                numbers.literal("minimumFractionDigits", digits.unwrap_or(0));
                numbers.literal("maximumFractionDigits", digits.unwrap_or(9)).text("roundingMode", "trunc");
            }
            let is_always_shown = settings.is(&format!("{name}Display"), "always");
            units.push(Unit {
                numbers: NumberFormat::build(vm, &numbers)?,
                is_always_shown,
                is_numeric: is_numeric(style),
            });
        }
        let digital =
            required(vm, "durations", Data::new(&settings.locale()).load::<DigitalDurationDataV1>(&Baked, ""))?;
        Ok(DurationFormat {
            units,
            list: ListFormat::build(vm, settings)?,
            separator: digital.get().separator.to_string(),
        })
    }
}

fn singular(index: usize) -> &'static str {
    FIELDS[index].trim_end_matches('s')
}

impl DurationFormat {
    /// The size of each unit that is shown, the last with its fraction.
    fn amounts(&self, duration: &Duration) -> Vec<Decimal> {
        let fields = fields_of(duration).map(i128::unsigned_abs);
        let (whole, rest) = fields.split_at(self.units.len() - 1);
        let mut last = Decimal::from(rest.iter().fold(0, |sum, field| sum * 1000 + field));
        last.multiply_pow10(-3 * (rest.len() as i16 - 1));
        whole.iter().map(|&field| field.into()).chain([last]).collect()
    }

    /// <https://tc39.es/ecma402/#sec-partitiondurationformatpattern>
    pub fn format(&self, vm: &mut Vm, duration: &Duration, as_parts: bool) -> Completion {
        let amounts = self.amounts(duration);
        let is_wanted = |index: usize| self.units[index].is_always_shown || !amounts[index].is_zero();
        let joins_clock =
            |index| index == MINUTES && self.units[HOURS].is_numeric && is_wanted(HOURS) && is_wanted(SECONDS);
        let mut sign = if (duration.sign() as i8) < 0 { Sign::Negative } else { Sign::None };
        let (mut elements, mut follows_numeric) = (Vec::<Parts>::new(), false);
        for (index, unit) in self.units.iter().enumerate().filter(|&(index, _)| is_wanted(index) || joins_clock(index))
        {
            let mut out = match elements.pop_if(|_| follows_numeric) {
                Some(mut clock) => {
                    clock.push(LITERAL, &self.separator);
                    clock
                }
                None => Parts::new(as_parts),
            };
            out.tag = Some(singular(index));
            // Only the first number has the sign.
            let amount = amounts[index].clone().with_sign(std::mem::take(&mut sign));
            unit.numbers.write(Number::Finite(amount), &mut out);
            out.tag = None;
            elements.push(out);
            follows_numeric = unit.is_numeric;
        }
        let texts: Vec<_> = elements.iter().map(|element| element.text.clone()).collect();
        let mut out = Parts::new(as_parts);
        for (index, separator) in self.list.separators(&texts).iter().enumerate() {
            out.push(LITERAL, separator);
            if let Some(element) = elements.get(index) {
                out.append(element);
            }
        }
        out.finish(vm, "unit")
    }
}

fn format(vm: &mut Vm, call: Call, as_parts: bool) -> Completion {
    let formatter = service::this::<DurationFormat>(vm, call)?;
    let duration = Duration::convert(vm, call.arg(0), Value::UNDEFINED)?;
    formatter.format(vm, &duration, as_parts)
}
