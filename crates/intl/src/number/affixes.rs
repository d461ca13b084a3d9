//! Where a number's sign goes, and its currency symbol or percent sign.

use crate::data::{Data, Supplement, template};
use crate::parts::LITERAL;
use crate::settings::Settings;
use icu_experimental::dimension::provider::currency::essentials::CurrencyEssentialsV1;
use icu_experimental::dimension::provider::currency::symbols::CurrencySymbolsV1;
use icu_experimental::dimension::provider::percent::PercentEssentialsV1;
use icu_experimental::provider::Baked;
use icu_provider::DataPayload;

/// The holes of the templates. The symbol's is 1.
pub(super) const NUMBER: u8 = 0;
pub(super) const SIGN: u8 = 2;

pub(super) struct Affixes {
    pub unsigned: String,
    pub signed: String,
    /// Accounts have their own way with a negative amount.
    pub negative: String,
    pub symbol: String,
    /// What the templates' own text is.
    pub kind: &'static str,
}

impl Affixes {
    pub fn new(data: &Data, supplement: &Supplement, settings: &Settings) -> Option<Affixes> {
        let is_percent_unit = settings.is("unit", "percent") && !settings.is("unitDisplay", "long");
        let percent = |kind| match supplement.get(&format!("{}-percent", settings.get("numberingSystem")?)) {
            Some(own) => Some(Affixes::simple(own.into(), format!("{{2}}{own}"), kind)),
            None => Affixes::percent(data, kind),
        };
        match settings.get("currency") {
            Some(code) if !settings.is("currencyDisplay", "name") => {
                Affixes::currency(data, supplement, settings, code)
            }
            _ if is_percent_unit => percent("unit"),
            _ if settings.is("style", "percent") => percent("percentSign"),
            _ => Some(Affixes::simple("{0}".into(), "{2}{0}".into(), LITERAL)),
        }
    }

    fn simple(unsigned: String, signed: String, kind: &'static str) -> Affixes {
        Affixes { unsigned, negative: signed.clone(), signed, symbol: String::new(), kind }
    }

    fn percent(data: &Data, kind: &'static str) -> Option<Affixes> {
        let patterns = data.load::<PercentEssentialsV1>(&Baked, "")?;
        let signed = patterns.get().signed_pattern.interpolate_to_string(["{0}", "{2}"]);
        Some(Affixes::simple(template(&patterns.get().unsigned_pattern), signed, kind))
    }

    fn currency(data: &Data, supplement: &Supplement, settings: &Settings, code: &str) -> Option<Affixes> {
        let display = settings.get("currencyDisplay").filter(|&display| display != "code");
        let found = display.and_then(|display| currency_symbol(data, supplement, code, display == "narrowSymbol"));
        let (symbol, letter_first, letter_last) = found.as_ref().map_or((code, true, true), |symbol| {
            (symbol.get().as_str(), symbol.get().starts_with_letter(), symbol.get().ends_with_letter())
        });
        let patterns = data.load::<CurrencyEssentialsV1>(&Baked, "")?;
        let patterns = patterns.get();
        let standard_negative = patterns.get_negative(letter_first, letter_last);
        let (positive, negative) = if settings.is("currencySign", "accounting") {
            let negative = patterns.get_negative_accounting(letter_first, letter_last);
            (patterns.get_positive_accounting(letter_first, letter_last), negative)
        } else {
            (patterns.get_positive(letter_first, letter_last), standard_negative)
        };
        let unsigned = positive.interpolate_to_string(["{0}", "{1}"]);
        let negative = negative.map(|pattern| pattern.interpolate_to_string(["{0}", "{1}"]).replace(['-', '−'], "{2}"));
        let signed = negative.clone().filter(|negative| negative.contains("{2}")).unwrap_or(format!("{{2}}{unsigned}"));
        Some(Affixes {
            unsigned,
            negative: negative.unwrap_or(signed.clone()),
            signed,
            symbol: symbol.into(),
            kind: LITERAL,
        })
    }
}

/// `None` if the locale uses the code.
pub(crate) fn currency_symbol(
    data: &Data,
    supplement: &Supplement,
    code: &str,
    is_narrow: bool,
) -> Option<DataPayload<CurrencySymbolsV1>> {
    let of_width = |width: &str| data.load(&Baked, &format!("{width}/{code}"));
    let is_by_code = supplement.get("by-code").is_some_and(|codes| codes.split(' ').any(|listed| listed == code));
    of_width("n").filter(|_| is_narrow).or_else(|| of_width("s").filter(|_| !is_by_code))
}

/// The locale's `~`.
pub(super) fn approximately_sign(data: &Data) -> Option<String> {
    Some(data.load::<PercentEssentialsV1>(&Baked, "")?.get().approximately_sign.to_string())
}
