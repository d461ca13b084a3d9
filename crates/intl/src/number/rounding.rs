//! How many digits a number keeps, for `NumberFormat` and `PluralRules`.

use crate::options::{Options, integer_in};
use crate::settings::Settings;
use fixed_decimal::{Decimal, RoundingIncrement, SignedRoundingMode as Mode, UnsignedRoundingMode as Unsigned};
use glowplug_vm::for_builtins::{Completion, Vm};

const MAX_FRACTION_DIGITS: i16 = 100;
const MAX_SIGNIFICANT_DIGITS: i16 = 21;
const INCREMENTS: [i16; 15] = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];
const MODES: [(&str, Mode); 9] = [
    ("halfExpand", Mode::Unsigned(Unsigned::HalfExpand)),
    ("ceil", Mode::Ceil),
    ("floor", Mode::Floor),
    ("expand", Mode::Unsigned(Unsigned::Expand)),
    ("trunc", Mode::Unsigned(Unsigned::Trunc)),
    ("halfCeil", Mode::HalfCeil),
    ("halfFloor", Mode::HalfFloor),
    ("halfTrunc", Mode::Unsigned(Unsigned::HalfTrunc)),
    ("halfEven", Mode::Unsigned(Unsigned::HalfEven)),
];

#[derive(Clone, Copy)]
pub(crate) struct Digits {
    pub min: i16,
    pub max: i16,
}

impl Digits {
    pub const USUAL_FRACTION: Digits = Digits { min: 0, max: 3 };

    fn store(self, settings: &mut Settings, [min, max]: [&str; 2]) {
        settings.literal(min, self.min).literal(max, self.max);
    }

    fn load(settings: &Settings, [min, max]: [&str; 2]) -> Option<Digits> {
        Some(Digits { min: settings.parse(min)?, max: settings.parse(max)? })
    }
}

const FRACTION: [&str; 2] = ["minimumFractionDigits", "maximumFractionDigits"];
const SIGNIFICANT: [&str; 2] = ["minimumSignificantDigits", "maximumSignificantDigits"];

/// <https://tc39.es/ecma402/#sec-setnfdigitoptions>
pub(crate) fn read(vm: &mut Vm, options: Options, mut usual: Digits, settings: &mut Settings) -> Completion<()> {
    let is_compact = settings.is("notation", "compact");
    let integer_digits = options.integer(vm, "minimumIntegerDigits", 1..=MAX_SIGNIFICANT_DIGITS)?.unwrap_or(1);
    let fraction = [options.get(vm, FRACTION[0])?, options.get(vm, FRACTION[1])?];
    let significant = [options.get(vm, SIGNIFICANT[0])?, options.get(vm, SIGNIFICANT[1])?];
    let increment = options.integer(vm, "roundingIncrement", 1..=5000)?.unwrap_or(1);
    if !INCREMENTS.contains(&increment) {
        return Err(vm.range_error("roundingIncrement value is out of range."));
    }
    let mode = options.choice_or_first(vm, "roundingMode", &MODES.map(|(name, _)| name))?;
    let mut priority = options.choice_or_first(vm, "roundingPriority", &["auto", "morePrecision", "lessPrecision"])?;
    let zeros = options.choice_or_first(vm, "trailingZeroDisplay", &["auto", "stripIfInteger"])?;
    if increment != 1 {
        usual.max = usual.min;
    }

    let [has_fraction, has_significant] = [fraction, significant].map(|pair| pair.iter().any(Option::is_some));
    let needs_significant = priority != "auto" || has_significant;
    let needs_fraction = priority != "auto" || !(has_significant || (is_compact && !has_fraction));
    if needs_significant {
        let min = integer_in(vm, SIGNIFICANT[0], significant[0], 1..=MAX_SIGNIFICANT_DIGITS)?.unwrap_or(1);
        let max = integer_in(vm, SIGNIFICANT[1], significant[1], min..=MAX_SIGNIFICANT_DIGITS)?;
        Digits { min, max: max.unwrap_or(MAX_SIGNIFICANT_DIGITS) }.store(settings, SIGNIFICANT);
    }
    if needs_fraction {
        let min = integer_in(vm, FRACTION[0], fraction[0], 0..=MAX_FRACTION_DIGITS)?;
        let max = integer_in(vm, FRACTION[1], fraction[1], min.unwrap_or(0)..=MAX_FRACTION_DIGITS)?;
        let min = min.unwrap_or(usual.min.min(max.unwrap_or(usual.min)));
        usual = Digits { min, max: max.unwrap_or(usual.max.max(min)) };
        usual.store(settings, FRACTION);
    }
    if !needs_significant && !needs_fraction {
        Digits { min: 0, max: 0 }.store(settings, FRACTION);
        Digits { min: 1, max: 2 }.store(settings, SIGNIFICANT);
        priority = "morePrecision";
    }
    if increment != 1 && (needs_significant || !needs_fraction) {
        return Err(vm.type_error("roundingIncrement can only be used with fraction digits"));
    }
    if increment != 1 && usual.min != usual.max {
        return Err(vm.range_error("maximumFractionDigits value is out of range."));
    }
    settings.literal("minimumIntegerDigits", integer_digits).literal("roundingIncrement", increment);
    settings.text("roundingMode", mode).text("roundingPriority", priority).text("trailingZeroDisplay", zeros);
    Ok(())
}

pub(crate) struct Rounding {
    integer_digits: i16,
    fraction: Digits,
    significant: Option<Digits>,
    /// With both kinds of digits, whether the one that keeps more wins. `None` if significant digits always do.
    prefers_precision: Option<bool>,
    /// As a multiple, and a power of ten.
    increment: (RoundingIncrement, i16),
    mode: Mode,
    strips_integers: bool,
}

impl Rounding {
    pub fn new(settings: &Settings) -> Rounding {
        let increment = settings.get("roundingIncrement").unwrap_or("1");
        let multiple = increment.trim_end_matches('0');
        let step = match multiple {
            "2" => RoundingIncrement::MultiplesOf2,
            "5" => RoundingIncrement::MultiplesOf5,
            "25" => RoundingIncrement::MultiplesOf25,
            _ => RoundingIncrement::MultiplesOf1,
        };
        let priority = settings.get("roundingPriority").filter(|&priority| priority != "auto");
        Rounding {
            integer_digits: settings.parse("minimumIntegerDigits").unwrap_or(1),
            fraction: Digits::load(settings, FRACTION).unwrap_or(Digits::USUAL_FRACTION),
            significant: Digits::load(settings, SIGNIFICANT),
            prefers_precision: priority.map(|priority| priority == "morePrecision"),
            increment: (step, (increment.len() - multiple.len()) as i16),
            mode: MODES.iter().find(|(name, _)| settings.is("roundingMode", name)).unwrap_or(&MODES[0]).1,
            strips_integers: settings.is("trailingZeroDisplay", "stripIfInteger"),
        }
    }

    /// <https://tc39.es/ecma402/#sec-formatnumberstring>
    pub fn apply(&self, number: &mut Decimal) {
        let last_significant = |digits: Digits| number.nonzero_magnitude_start() - digits.max + 1;
        let significant = self.significant.filter(|&digits| {
            self.prefers_precision.is_none_or(|prefers| prefers == (last_significant(digits) <= -self.fraction.max))
        });
        let last_shown = if let Some(digits) = significant {
            number.round_with_mode(last_significant(digits), self.mode);
            number.nonzero_magnitude_start() - digits.min + 1
        } else {
            let (step, power) = self.increment;
            number.round_with_mode_and_increment(power - self.fraction.max, self.mode, step);
            -self.fraction.min
        };
        number.trim_end();
        if !self.strips_integers || number.nonzero_magnitude_end() < 0 {
            number.pad_end(last_shown);
        }
        number.trim_start();
        number.pad_start(self.integer_digits);
    }
}
