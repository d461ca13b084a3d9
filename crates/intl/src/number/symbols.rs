//! A locale's digits, separators and signs.

use super::systems::digits_of;
use crate::data::{Data, Supplement};
use crate::locale::Resolution;
use crate::parts::Parts;
use crate::settings::Settings;
use fixed_decimal::UnsignedDecimal;
use icu_decimal::provider::{Baked, DecimalSymbolsV1, GroupingSizes};

pub(crate) fn default_system(data: &Data) -> String {
    data.load::<DecimalSymbolsV1>(&Baked, "").map_or("latn".into(), |symbols| symbols.get().numsys().into())
}

/// Settles the key `nu`, which is the last of a locale's, and starts the settings with both.
pub(crate) fn resolve_system(mut resolution: Resolution, option: Option<String>) -> Settings {
    let system = resolution.choose("nu", option.as_deref(), |system| digits_of(system).is_some());
    let mut settings = Settings::default();
    settings.text("locale", &resolution.locale);
    settings.text("numberingSystem", system.as_ref().unwrap_or(&resolution.customs.numbering_system));
    settings
}

pub(crate) struct Symbols {
    pub digits: [char; 10],
    pub decimal: String,
    pub group: String,
    pub grouping: GroupingSizes,
    pub minus: String,
    pub plus: String,
    pub exponent: &'static str,
    pub not_a_number: &'static str,
}

impl Symbols {
    pub fn new(data: &Data, supplement: &Supplement, settings: &Settings) -> Option<Symbols> {
        let system = settings.get("numberingSystem")?;
        let own = data.load::<DecimalSymbolsV1>(&Baked, system).or_else(|| data.load(&Baked, ""))?;
        let own = own.get();
        // The Arabic digits bring their separators to a locale that has none for them.
        let is_borrowed = system.starts_with("arab") && own.numsys() != system;
        let (decimal, group) =
            if is_borrowed { ("٫", "٬") } else { (own.decimal_separator(), own.grouping_separator()) };
        let for_currency = |key| supplement.get(key).filter(|_| settings.is("style", "currency"));
        Some(Symbols {
            digits: digits_of(system)?,
            decimal: for_currency("currency-decimal").unwrap_or(decimal).into(),
            group: for_currency("currency-group").unwrap_or(group).into(),
            grouping: own.grouping_sizes,
            minus: own.minus_sign_prefix().into(),
            plus: own.plus_sign_prefix().into(),
            exponent: supplement.get(&format!("{system}-exponent")).or(supplement.get("exponent")).unwrap_or("E"),
            not_a_number: supplement.get("nan").unwrap_or("NaN"),
        })
    }

    fn write_digit(&self, kind: &'static str, digit: u8, out: &mut Parts) {
        out.push(kind, self.digits[usize::from(digit)].encode_utf8(&mut [0; 4]));
    }

    /// With at least `width` digits, and no separators.
    pub fn write_integer(&self, kind: &'static str, number: u32, width: u8, out: &mut Parts) {
        let length = number.checked_ilog10().map_or(1, |log| log + 1);
        for place in (0..length.max(width.into())).rev() {
            self.write_digit(kind, 10u32.checked_pow(place).map_or(0, |unit| number / unit % 10) as u8, out);
        }
    }

    /// It is grouped if its first group would have `min_grouping` digits.
    pub fn write_decimal(&self, number: &UnsignedDecimal, min_grouping: Option<u8>, out: &mut Parts) {
        let (range, primary) = (number.magnitude_range(), i16::from(self.grouping.primary));
        let secondary = if self.grouping.secondary == 0 { primary } else { self.grouping.secondary.into() };
        let is_grouped = primary > 0 && min_grouping.is_some_and(|min| *range.end() + 1 >= primary + i16::from(min));
        for magnitude in range.rev() {
            if magnitude == -1 {
                out.push("decimal", &self.decimal);
            }
            self.write_digit(if magnitude < 0 { "fraction" } else { "integer" }, number.digit_at(magnitude), out);
            if is_grouped && magnitude >= primary && (magnitude - primary) % secondary == 0 {
                out.push("group", &self.group);
            }
        }
    }
}
