//! <https://tc39.es/ecma402/#pluralrules-objects>

use crate::class::Class;
use crate::data::{Data, required};
use crate::locale::{Resolution, requested, supported_locales_of};
use crate::number::notation::{NOTATIONS, Notation};
use crate::number::rounding::{self, Digits, Rounding};
use crate::number::{Number, range_ends};
use crate::options::Options;
use crate::service::{self, Service};
use crate::settings::Settings;
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, Value, Vm};
use icu_plurals::{PluralCategory, PluralOperands, PluralRuleType, PluralRulesWithRanges};

pub(crate) static CLASS: Class = Class::service(Intrinsic::PluralRulesPrototype, &NATIVES);

static NATIVES: [Native; 5] = [
    Native::constructor("PluralRules", 0, service::construct::<PluralRules>),
    Native::method("supportedLocalesOf", 1, supported_locales_of),
    Native::method("resolvedOptions", 0, service::resolved_options::<PluralRules>),
    Native::method("select", 1, select),
    Native::method("selectRange", 2, select_range),
];

struct PluralRules {
    rules: PluralRulesWithRanges<icu_plurals::PluralRules>,
    rounding: Rounding,
    notation: Notation,
}

pub(crate) fn category_name(category: PluralCategory) -> &'static str {
    match category {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    }
}

impl Service for PluralRules {
    const RESOLVED: &'static str = "locale type notation compactDisplay minimumIntegerDigits minimumFractionDigits \
        maximumFractionDigits minimumSignificantDigits maximumSignificantDigits pluralCategories roundingIncrement roundingMode \
        roundingPriority trailingZeroDisplay";

    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
        let (requested, options) = (requested(vm, locales)?, Options::coerced(vm, options)?.of(&CLASS));
        options.locale_matcher(vm)?;
        let mut settings = Settings::default();
        settings.text("locale", Resolution::new(vm, requested)?.locale);
        settings.text("type", options.choice_or_first(vm, "type", &["cardinal", "ordinal"])?);
        let notation = options.choice_or_first(vm, "notation", NOTATIONS)?;
        let display = options.choice_or_first(vm, "compactDisplay", &["short", "long"])?;
        settings.text("notation", notation).optional_text("compactDisplay", (notation == "compact").then_some(display));
        rounding::read(vm, options, Digits::USUAL_FRACTION, &mut settings).map(|()| settings)
    }

    fn build(vm: &mut Vm, settings: &Settings) -> Completion<PluralRules> {
        let locale = settings.locale();
        let kind = if settings.is("type", "ordinal") { PluralRuleType::Ordinal } else { PluralRuleType::Cardinal };
        Ok(PluralRules {
            rules: required(vm, "plurals", PluralRulesWithRanges::try_new((&locale).into(), kind.into()).ok())?,
            rounding: Rounding::new(settings),
            notation: required(vm, "compact numbers", Notation::new(&Data::new(&locale), settings))?,
        })
    }

    fn describe(&self, settings: &mut Settings) {
        settings.list("pluralCategories", &self.rules.rules().categories().map(category_name).collect::<Vec<_>>());
    }
}

impl PluralRules {
    fn count(&self, number: Number) -> Option<PluralOperands> {
        let Number::Finite(mut decimal) = number else { return None };
        let exponent = self.notation.scale(&mut decimal, &self.rounding);
        Some(self.notation.count(&decimal, exponent))
    }

    fn category(&self, count: Option<PluralOperands>) -> PluralCategory {
        count.map_or(PluralCategory::Other, |count| self.rules.rules().category_for(count))
    }
}

fn select(vm: &mut Vm, call: Call) -> Completion {
    let rules = service::this::<PluralRules>(vm, call)?;
    let category = rules.category(rules.count(Number::from_value(vm, call.arg(0))?));
    Ok(vm.key(category_name(category)).atom().into())
}

/// <https://tc39.es/ecma402/#sec-resolvepluralrange>
fn select_range(vm: &mut Vm, call: Call) -> Completion {
    let rules = service::this::<PluralRules>(vm, call)?;
    let [start, end] = range_ends(vm, call)?.map(|number| rules.count(number));
    let first = rules.category(start);
    let category = if start == end { first } else { rules.rules.resolve_range(first, rules.category(end)) };
    Ok(vm.key(category_name(category)).atom().into())
}
