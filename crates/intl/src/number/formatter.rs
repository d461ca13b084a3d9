//! Puts the layers of a number together, for one number or for a range.

use super::affixes::{self, Affixes};
use super::names::Name;
use super::notation::Notation;
use super::rounding::Rounding;
use super::symbols::Symbols;
use super::{CLASS, Number, options};
use crate::class::Class;
use crate::data::{Data, required};
use crate::parts::{END_RANGE, LITERAL, Parts, SHARED, START_RANGE};
use crate::service::Service;
use crate::settings::Settings;
use fixed_decimal::{Decimal, Sign, SignDisplay};
use glowplug_vm::for_builtins::{Completion, Value, Vm};
use icu_plurals::{PluralOperands, PluralRules};

pub(crate) struct NumberFormat {
    rounding: Rounding,
    notation: Notation,
    symbols: Symbols,
    affixes: Affixes,
    name: Option<Name>,
    pub plurals: PluralRules,
    is_percent: bool,
    min_grouping: Option<u8>,
    sign_display: SignDisplay,
    approximately: String,
    range_separator: &'static str,
}

/// A number that has been scaled and rounded, with the sign that it will show.
#[derive(PartialEq)]
pub(crate) struct Rounded {
    number: Number,
    exponent: i16,
    sign: Sign,
}

impl Service for NumberFormat {
    const RESOLVED: &'static str = "locale numberingSystem style currency currencyDisplay currencySign unit unitDisplay \
        minimumIntegerDigits minimumFractionDigits maximumFractionDigits minimumSignificantDigits maximumSignificantDigits \
        useGrouping notation compactDisplay signDisplay roundingIncrement roundingMode roundingPriority trailingZeroDisplay";
    const IS_LEGACY: bool = true;

    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
        options::read(vm, locales, options)
    }

    /// A setting that is missing has its default, so that other formatters need give only a few.
    fn build(vm: &mut Vm, settings: &Settings) -> Completion<NumberFormat> {
        let locale = settings.locale();
        let data = Data::new(&locale);
        let supplement = data.supplement();
        let symbols = required(vm, "numbers", Symbols::new(&data, &supplement, settings))?;
        let plurals = required(vm, "plurals", PluralRules::try_new_cardinal((&locale).into()).ok())?;
        let name = match (settings.get("unit").zip(settings.get("unitDisplay")), settings.get("currency")) {
            (Some(("percent", "short" | "narrow")), _) => None,
            (Some((unit, width)), _) => {
                let what = format!("the {width} name of the unit {unit} in {}", locale.id);
                Some(required(vm, &what, Name::of_unit(&data, &supplement, &plurals, width, unit))?)
            }
            (_, Some(code)) if settings.is("currencyDisplay", "name") => Name::of_currency(&data, code),
            _ => None,
        };
        Ok(NumberFormat {
            rounding: Rounding::new(settings),
            notation: required(vm, "compact numbers", Notation::new(&data, settings))?,
            affixes: required(vm, "the style of number", Affixes::new(&data, &supplement, settings))?,
            is_percent: settings.is("style", "percent"),
            min_grouping: match settings.get("useGrouping") {
                Some("false") => None,
                Some("always") => Some(1),
                Some("min2") => Some(2),
                _ => Some(symbols.grouping.min_grouping.max(1)),
            },
            sign_display: match settings.get("signDisplay") {
                Some("never") => SignDisplay::Never,
                Some("always") => SignDisplay::Always,
                Some("exceptZero") => SignDisplay::ExceptZero,
                Some("negative") => SignDisplay::Negative,
                _ => SignDisplay::Auto,
            },
            approximately: required(vm, "ranges", affixes::approximately_sign(&data))?,
            range_separator: supplement
                .get("range")
                .map_or("–", |template| template.trim_matches(['{', '0', '1', '}'])),
            symbols,
            plurals,
            name,
        })
    }
}

impl NumberFormat {
    pub fn round(&self, mut number: Number) -> Rounded {
        let sign_of = |decimal: Decimal| decimal.with_sign_display(self.sign_display).sign;
        let (exponent, sign) = match &mut number {
            Number::Finite(decimal) => {
                if self.is_percent {
                    decimal.multiply_pow10(2);
                }
                let exponent = self.notation.scale(decimal, &self.rounding);
                decimal.apply_sign_display(self.sign_display);
                (exponent, decimal.sign)
            }
            Number::Infinite { is_negative } => (0, sign_of(if *is_negative { -1 } else { 1 }.into())),
            Number::NaN => (0, sign_of(0.into())),
        };
        Rounded { number, exponent, sign }
    }

    /// What the plural form of a word after the number depends on.
    pub fn count(&self, rounded: &Rounded) -> PluralOperands {
        /// Its form is `other` in English, and in most languages the one for a large round count.
        const UNCOUNTABLE: u32 = 100;
        match &rounded.number {
            Number::Finite(decimal) => self.notation.count(decimal, rounded.exponent),
            _ => UNCOUNTABLE.into(),
        }
    }

    fn write_magnitude(&self, rounded: &Rounded, out: &mut Parts) {
        let (symbols, exponent) = (&self.symbols, rounded.exponent);
        let decimal = match &rounded.number {
            Number::Finite(decimal) => decimal,
            Number::Infinite { .. } => return out.push("infinity", "∞"),
            Number::NaN => return out.push("nan", symbols.not_a_number),
        };
        let write_digits = |out: &mut Parts| symbols.write_decimal(decimal, self.min_grouping, out);
        match self.notation.compact_template(decimal, exponent, &self.plurals) {
            Some(template) => out.fill(&template, "compact", &mut |out, _| write_digits(out)),
            None => write_digits(out),
        }
        if let Notation::Exponential { .. } = self.notation {
            out.push("exponentSeparator", symbols.exponent);
            if exponent < 0 {
                out.push_padded("exponentMinusSign", &symbols.minus);
            }
            symbols.write_integer("exponentInteger", exponent.unsigned_abs().into(), 1, out);
        }
    }

    fn write_affixed(&self, sign: Sign, is_approximate: bool, out: &mut Parts, magnitude: &mut dyn FnMut(&mut Parts)) {
        let template = match sign {
            Sign::None if !is_approximate => &self.affixes.unsigned,
            Sign::Negative if !is_approximate => &self.affixes.negative,
            _ => &self.affixes.signed,
        };
        out.fill(template, self.affixes.kind, &mut |out, hole| match hole {
            affixes::NUMBER => magnitude(out),
            affixes::SIGN => {
                if is_approximate {
                    out.push_padded("approximatelySign", &self.approximately);
                }
                match sign {
                    Sign::Negative => out.push_padded("minusSign", &self.symbols.minus),
                    Sign::Positive => out.push_padded("plusSign", &self.symbols.plus),
                    Sign::None => {}
                }
            }
            _ => out.push("currency", &self.affixes.symbol),
        });
    }

    fn write_signed(&self, rounded: &Rounded, is_approximate: bool, out: &mut Parts) {
        self.write_affixed(rounded.sign, is_approximate, out, &mut |out| self.write_magnitude(rounded, out));
    }

    fn write_named(&self, agreeing_with: &Rounded, out: &mut Parts, number: &mut dyn FnMut(&mut Parts)) {
        match &self.name {
            Some(name) => name.write(self.count(agreeing_with), &self.plurals, out, number),
            None => number(out),
        }
    }

    pub fn write_rounded(&self, rounded: &Rounded, out: &mut Parts) {
        self.write_named(rounded, out, &mut |out| self.write_signed(rounded, false, out));
    }

    pub fn write(&self, number: Number, out: &mut Parts) {
        self.write_rounded(&self.round(number), out);
    }

    /// As in ICU, the ends share a name, and share equal affixes that are longer than one character. If they repeat anything, the
    /// separator gets spaces.
    pub fn write_range(&self, ends: [Number; 2], out: &mut Parts) {
        let [start, end] = ends.map(|number| self.round(number));
        out.tag = SHARED;
        if start == end {
            return self.write_named(&start, out, &mut |out| self.write_signed(&start, true, out));
        }
        let mut affixes = Parts::new(false);
        self.write_affixed(start.sign, false, &mut affixes, &mut |_| {});
        let affix_length = affixes.text.chars().count();
        let shares_affixes = start.sign == end.sign && affix_length > 1;
        let repeats = (!shares_affixes && affix_length > 0) || start.exponent != 0;
        let padding = if repeats && !self.range_separator.starts_with(char::is_whitespace) { " " } else { "" };
        let mut write_ends = |out: &mut Parts| {
            for (rounded, tag) in [(&start, START_RANGE), (&end, END_RANGE)] {
                out.tag = tag;
                if shares_affixes {
                    self.write_magnitude(rounded, out)
                } else {
                    self.write_signed(rounded, false, out)
                }
                out.tag = SHARED;
                if tag == START_RANGE {
                    out.push(LITERAL, &[padding, self.range_separator, padding].concat());
                }
            }
        };
        self.write_named(&end, out, &mut |out| {
            if shares_affixes { self.write_affixed(start.sign, false, out, &mut write_ends) } else { write_ends(out) }
        });
    }
}
