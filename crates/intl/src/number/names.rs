//! The names of units and currencies, which follow a number and agree with it.

use crate::data::{Data, Supplement, plural_template};
use crate::parts::{LITERAL, Parts};
use crate::plural_rules::category_name;
use icu_experimental::dimension::provider::currency::extended::CurrencyExtendedDataV1;
use icu_experimental::dimension::provider::currency::patterns::CurrencyPatternsDataV1;
use icu_experimental::dimension::provider::units::categorized_display_names::*;
use icu_experimental::dimension::provider::units::display_names::UnitsDisplayNames;
use icu_experimental::dimension::provider::units::essentials::UnitsEssentialsV1;
use icu_experimental::provider::Baked;
use icu_plurals::{PluralOperands, PluralRules};
use icu_provider::DataPayload;
use icu_provider::marker::ErasedMarker;

/// <https://tc39.es/ecma402/#table-sanctioned-single-unit-identifiers>
pub(crate) const UNITS: &str = "acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon gigabit gigabyte \
    gram hectare hour inch kilobit kilobyte kilogram kilometer liter megabit megabyte meter microsecond mile mile-scandinavian \
    milliliter millimeter millisecond minute month nanosecond ounce percent petabyte pound second stone terabit terabyte week yard \
    year";

pub(super) fn is_unit(text: &str) -> bool {
    let is_simple = |unit: &str| UNITS.split(' ').any(|known| known == unit);
    is_simple(text) || text.split_once("-per-").is_some_and(|(above, below)| is_simple(above) && is_simple(below))
}

/// A template for each plural form.
pub(super) enum Forms {
    Compiled(DataPayload<ErasedMarker<UnitsDisplayNames<'static>>>),
    /// Like `one:{0} byte|{0} bytes`.
    Supplied(&'static str),
}

impl Forms {
    fn of_unit(data: &Data, supplement: &Supplement, width: &str, unit: &str) -> Option<Forms> {
        let key = format!("{width}-{unit}");
        if let Some(forms) = supplement.get(&key) {
            return Some(Forms::Supplied(forms));
        }
        // ICU4X divides each locale's units by how much that locale uses them, so a parent may have the unit in another table.
        macro_rules! nearest {
            ($($table:ident)*) => {
                [$(data.load_with_distance::<$table>(&Baked, &key).map(|(forms, distance)| (forms.cast(), distance)),)*]
                    .into_iter().flatten().min_by_key(|(_, distance)| *distance)
            };
        }
        let found = nearest!(
            UnitsNamesAreaCoreV1 UnitsNamesAreaExtendedV1 UnitsNamesAreaOutlierV1
            UnitsNamesDurationCoreV1 UnitsNamesDurationExtendedV1 UnitsNamesDurationOutlierV1
            UnitsNamesLengthCoreV1 UnitsNamesLengthExtendedV1 UnitsNamesLengthOutlierV1
            UnitsNamesMassCoreV1 UnitsNamesMassExtendedV1 UnitsNamesMassOutlierV1
            UnitsNamesVolumeCoreV1 UnitsNamesVolumeExtendedV1 UnitsNamesVolumeOutlierV1
        );
        found.map(|(forms, _)| Forms::Compiled(forms))
    }

    fn template(&self, count: PluralOperands, rules: &PluralRules) -> String {
        match self {
            Forms::Compiled(forms) => plural_template(&forms.get().elements, count, rules),
            Forms::Supplied(forms) => {
                let category = category_name(rules.category_for(count));
                let own = forms.split('|').find_map(|form| form.strip_prefix(category)?.strip_prefix(':'));
                own.or(forms.rsplit('|').next()).unwrap_or_default().into()
            }
        }
    }
}

pub(super) enum Name {
    Unit {
        forms: Forms,
        /// Like `{0} per hour`.
        divisor: Option<String>,
    },
    Currency {
        code: String,
        forms: Option<DataPayload<CurrencyExtendedDataV1>>,
        patterns: DataPayload<CurrencyPatternsDataV1>,
    },
}

impl Name {
    pub fn of_unit(data: &Data, supplement: &Supplement, rules: &PluralRules, width: &str, unit: &str) -> Option<Name> {
        let forms_of = |unit| Forms::of_unit(data, supplement, width, unit);
        if let Some(forms) = forms_of(unit) {
            return Some(Name::Unit { forms, divisor: None });
        }
        let (above, below) = unit.split_once("-per-")?;
        let divisor = supplement.get(&format!("{width}-per-{below}")).map(String::from).or_else(|| {
            let name = forms_of(below)?.template(1u8.into(), rules).replace("{0}", "");
            Some(data.load::<UnitsEssentialsV1>(&Baked, width)?.get().per.replace("{1}", name.trim()))
        })?;
        Some(Name::Unit { forms: forms_of(above)?, divisor: Some(divisor) })
    }

    pub fn of_currency(data: &Data, code: &str) -> Option<Name> {
        Some(Name::Currency { code: code.into(), forms: data.load(&Baked, code), patterns: data.load(&Baked, "")? })
    }

    pub fn write(
        &self,
        count: PluralOperands,
        rules: &PluralRules,
        out: &mut Parts,
        number: &mut dyn FnMut(&mut Parts),
    ) {
        match self {
            Name::Unit { forms, divisor } => {
                let template = forms.template(count, rules);
                let template = divisor.as_ref().map(|divisor| divisor.replace("{0}", &template)).unwrap_or(template);
                out.fill(&template, "unit", &mut |out, _| number(out));
            }
            Name::Currency { code, forms, patterns } => {
                let name = forms.as_ref().map_or(code.as_str(), |forms| forms.get().get(count, rules));
                let template = patterns.get().get(count, rules).interpolate_to_string(["{0}", "{1}"]);
                out.fill(&template, LITERAL, &mut |out, hole| {
                    if hole == 0 { number(out) } else { out.push("currency", name) }
                });
            }
        }
    }
}
