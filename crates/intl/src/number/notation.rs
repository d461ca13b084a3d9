//! Scaling a number for scientific, engineering and compact notation. <https://tc39.es/ecma402/#sec-computeexponent>

use super::rounding::Rounding;
use crate::data::{Data, plural_template};
use crate::settings::Settings;
use fixed_decimal::Decimal;
use icu_decimal::provider::{Baked, CompactPatterns, DecimalCompactLongV1, DecimalCompactShortV1};
use icu_pattern::SinglePlaceholder;
use icu_plurals::{PluralOperands, PluralRules};
use icu_provider::DataPayload;
use icu_provider::marker::ErasedMarker;

pub(crate) const NOTATIONS: &[&str] = &["standard", "scientific", "engineering", "compact"];

pub(crate) enum Notation {
    Standard,
    /// The exponent is a multiple of `step`.
    Exponential {
        step: i16,
    },
    Compact(DataPayload<ErasedMarker<CompactPatterns<'static, SinglePlaceholder>>>),
}

impl Notation {
    pub fn new(data: &Data, settings: &Settings) -> Option<Notation> {
        Some(match settings.get("notation") {
            Some("scientific") => Notation::Exponential { step: 1 },
            Some("engineering") => Notation::Exponential { step: 3 },
            // The symbol of a currency only goes with short words.
            Some("compact") if settings.is("compactDisplay", "long") && !has_currency_symbol(settings) => {
                Notation::Compact(data.load::<DecimalCompactLongV1>(&Baked, "")?.cast())
            }
            Some("compact") => Notation::Compact(data.load::<DecimalCompactShortV1>(&Baked, "")?.cast()),
            _ => Notation::Standard,
        })
    }

    fn exponent_for(&self, magnitude: i16) -> i16 {
        match self {
            Notation::Standard => 0,
            Notation::Exponential { step } => magnitude.div_euclid(*step) * step,
            Notation::Compact(patterns) => {
                let row = patterns.get().0.iter().take_while(|row| i16::from(row.sized) <= magnitude).last();
                row.map_or(0, |row| i16::from(row.sized) - i16::from(row.variable.get_default().0.get()))
            }
        }
    }

    /// Divides the number by a power of ten and rounds it. Gives the exponent.
    pub fn scale(&self, number: &mut Decimal, rounding: &Rounding) -> i16 {
        if matches!(self, Notation::Standard) || number.is_zero() {
            rounding.apply(number);
            return 0;
        }
        let (exact, magnitude) = (number.clone(), number.nonzero_magnitude_start());
        let mut scale_for = |magnitude| {
            let exponent = self.exponent_for(magnitude);
            *number = exact.clone();
            number.multiply_pow10(-exponent);
            rounding.apply(number);
            (exponent, !number.is_zero() && number.nonzero_magnitude_start() + exponent > magnitude)
        };
        match scale_for(magnitude) {
            // Rounding has carried, as from 999,999 to a million.
            (_, true) => scale_for(magnitude + 1).0,
            (exponent, false) => exponent,
        }
    }

    /// What the plural form of a word after the scaled number depends on.
    pub fn count(&self, scaled: &Decimal, exponent: i16) -> PluralOperands {
        match (self, u8::try_from(exponent)) {
            (Notation::Standard, _) => scaled.into(),
            (_, Ok(exponent)) => PluralOperands::from_significand_and_exponent(&scaled.absolute, exponent),
            (_, Err(_)) => (&scaled.absolute.clone().multiplied_pow10(exponent)).into(),
        }
    }

    /// Like `{0}K`.
    pub fn compact_template(&self, scaled: &Decimal, exponent: i16, rules: &PluralRules) -> Option<String> {
        let Notation::Compact(patterns) = self else { return None };
        let magnitude = scaled.nonzero_magnitude_start() + exponent;
        let row = patterns.get().0.iter().take_while(|row| i16::from(row.sized) <= magnitude).last()?;
        Some(plural_template(&row.variable, scaled.into(), rules))
    }
}

fn has_currency_symbol(settings: &Settings) -> bool {
    settings.get("currencyDisplay").is_some_and(|display| display != "name")
}
