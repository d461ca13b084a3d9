//! <https://tc39.es/ecma402/#collator-objects>

use crate::ascii_order;
use crate::cache::Cache;
use crate::class::Class;
use crate::data::{Data, required};
use crate::locale::{Resolution, requested, set_keyword, supported_locales_of};
use crate::options::Options;
use crate::service::{self, Service};
use crate::settings::Settings;
use glowplug_builtins::for_extensions::this_flat;
use glowplug_vm::for_builtins::{Call, Completion, Flat, Intrinsic, Native, Units, Value, Vm};
use icu_collator::CollatorBorrowed;
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::CollationCaseFirst;
use icu_collator::provider::{Baked, CollationMetadataV1};

pub(crate) const CASE_ORDERS: &[&str] = &["upper", "lower", "false"];
pub(crate) const COLLATIONS: &[&str] =
    &["compat", "dict", "emoji", "eor", "phonebk", "pinyin", "stroke", "trad", "unihan", "zhuyin"];

pub(crate) static CLASS: Class = Class::service(Intrinsic::CollatorPrototype, &NATIVES);

static NATIVES: [Native; 4] = [
    Native::constructor("Collator", 0, service::call_or_construct::<Collator>),
    Native::method("supportedLocalesOf", 1, supported_locales_of),
    Native::method("resolvedOptions", 0, service::resolved_options::<Collator>),
    Native::getter("compare", |vm, call| service::bind::<Collator>(vm, call, &BOUND[0])),
];

pub(crate) static BOUND: [Native; 1] = [Native::method("", 2, |vm, call| {
    let (left, right) = (call.arg(0).to_flat(vm)?, call.arg(1).to_flat(vm)?);
    Ok(service::of_callee::<Collator>(vm, call)?.compare(vm, left, right))
})];

pub(crate) struct Collator {
    in_full: CollatorBorrowed<'static>,
    orders_ascii_as_usual: bool,
}

pub(crate) fn has_collation(data: &Data, name: &str) -> bool {
    // ICU4X files the orders of Chinese characters under the script.
    let is_chinese =
        matches!(name, "pinyin" | "stroke" | "unihan" | "zhuyin") && matches!(data.language(), "zh" | "yue");
    is_chinese || COLLATIONS.contains(&name) && data.load::<CollationMetadataV1>(&Baked, name).is_some()
}

impl Service for Collator {
    const RESOLVED: &'static str = "locale usage sensitivity ignorePunctuation collation numeric caseFirst";

    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
        let (requested, options) = (requested(vm, locales)?, Options::coerced(vm, options)?.of(&CLASS));
        let usage = options.choice_or_first(vm, "usage", &["sort", "search"])?;
        options.locale_matcher(vm)?;
        let collation = options.keyword(vm, "collation")?;
        let numeric = options.boolean(vm, "numeric")?.map(|is_numeric| if is_numeric { "true" } else { "false" });
        let case_first = options.choice(vm, "caseFirst", CASE_ORDERS)?;

        let mut resolution = Resolution::new(vm, requested)?;
        let base = resolution.locale.clone();
        let is_supported = |name: &str| usage == "sort" && has_collation(&Data::new(&base), name);
        let collation = resolution.choose("co", collation.as_deref(), is_supported);
        let case_first = resolution.choose("kf", case_first, |order| CASE_ORDERS.contains(&order));
        let numeric = resolution.choose("kn", numeric, |value| matches!(value, "true" | "false"));

        let mut settings = Settings::default();
        settings.text("locale", &resolution.locale).text("usage", usage);
        settings.text("collation", collation.as_deref().unwrap_or("default"));
        settings.literal("numeric", numeric.as_deref().unwrap_or("false")).optional_text("caseFirst", case_first);
        settings
            .text("sensitivity", options.choice_or_first(vm, "sensitivity", &["variant", "base", "accent", "case"])?);
        if let Some(ignores) = options.boolean(vm, "ignorePunctuation")? {
            settings.literal("ignorePunctuation", ignores);
        }
        Ok(settings)
    }

    fn build(vm: &mut Vm, settings: &Settings) -> Completion<Collator> {
        let mut locale = settings.locale();
        for (key, name) in [("co", "collation"), ("kf", "caseFirst"), ("kn", "numeric")] {
            if let Some(value) = settings.get(name).filter(|&value| value != "default") {
                set_keyword(&mut locale, key, value);
            }
        }
        // ICU4X leaves out the collations for searching. The one for German is the phone book's, and the rest match as they sort.
        if settings.is("usage", "search") && locale.id.language.as_str() == "de" {
            set_keyword(&mut locale, "co", "phonebk");
        }
        let mut options = CollatorOptions::default();
        (options.strength, options.case_level) = match settings.get("sensitivity") {
            Some("base") => (Some(Strength::Primary), None),
            Some("accent") => (Some(Strength::Secondary), None),
            Some("case") => (Some(Strength::Primary), Some(CaseLevel::On)),
            _ => (Some(Strength::Tertiary), None),
        };
        options.alternate_handling = settings
            .parse("ignorePunctuation")
            .map(|ignores| if ignores { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable });
        let in_full = required(vm, "collation", CollatorBorrowed::try_new((&locale).into(), options).ok())?;
        let is_untailored = ascii_order::LANGUAGES.contains(&locale.id.language.as_str())
            && locale.id.variants.is_empty()
            && settings.is("collation", "default")
            && settings.is("usage", "sort");
        Ok(Collator { orders_ascii_as_usual: is_untailored && ascii_order::suits(in_full.resolved_options()), in_full })
    }

    fn describe(&self, settings: &mut Settings) {
        let resolved = self.in_full.resolved_options();
        settings.literal("ignorePunctuation", resolved.alternate_handling == AlternateHandling::Shifted);
        let case_first = match resolved.case_first {
            CollationCaseFirst::Upper => "upper",
            CollationCaseFirst::Lower => "lower",
            _ => "false",
        };
        if settings.get("caseFirst").is_none() {
            settings.text("caseFirst", case_first);
        }
    }
}

impl Collator {
    fn compare(&self, vm: &Vm, left: Flat, right: Flat) -> Value {
        let order = match (left.units(vm), right.units(vm)) {
            (Units::Latin1(left), Units::Latin1(right)) => {
                let quickly = self.orders_ascii_as_usual.then(|| ascii_order::compare(left, right));
                quickly.flatten().unwrap_or_else(|| self.in_full.compare_latin1(left, right))
            }
            (Units::Latin1(left), Units::Utf16(right)) => self.in_full.compare_latin1_utf16(left, right),
            (Units::Utf16(left), Units::Latin1(right)) => self.in_full.compare_latin1_utf16(right, left).reverse(),
            (Units::Utf16(left), Units::Utf16(right)) => self.in_full.compare_utf16(left, right),
        };
        Value::int(order as i32)
    }
}

/// <https://tc39.es/ecma402/#sup-String.prototype.localeCompare>
pub(crate) fn locale_compare(vm: &mut Vm, call: Call) -> Completion {
    let (left, right) = (this_flat(vm, call)?, call.arg(0).to_flat(vm)?);
    let settings = [call.arg(1), call.arg(2)];
    if settings != [Value::UNDEFINED; 2] {
        return Ok(service::for_method::<Collator>(vm, 0, settings, Collator::read)?.compare(vm, left, right));
    }
    let kept = Cache::of(vm).default_collator.take();
    let collator = kept.map_or_else(|| service::for_method::<Collator>(vm, 0, settings, Collator::read), Ok)?;
    let order = collator.compare(vm, left, right);
    Cache::of(vm).default_collator = Some(collator);
    Ok(order)
}
