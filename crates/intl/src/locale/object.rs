//! <https://tc39.es/ecma402/#locale-objects>

use super::{canonicalize, info, keyword, parse, set_keyword};
use crate::class::Class;
use crate::options::Options;
use crate::parts::{optional_text, text};
use crate::service::{SETTINGS_SLOT, settings_of};
use crate::settings::Settings;
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, Object, Vm};
use icu_locale::subtags::{Variant, Variants, language};
use icu_locale::{Locale, LocaleExpander};

/// From Monday, whose number is 1.
pub(super) const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

macro_rules! getter {
    ($name:literal, |$locale:ident| $value:expr) => {
        Native::getter($name, |vm, call| {
            let $locale = this(vm, call)?;
            optional_text(vm, $value)
        })
    };
}

macro_rules! information {
    ($name:literal, $function:ident) => {
        Native::method($name, 0, |vm, call| this(vm, call).and_then(|locale| info::$function(vm, &locale)))
    };
}

pub(crate) static CLASS: Class = Class { static_count: 0, ..Class::service(Intrinsic::LocalePrototype, &NATIVES) };

static NATIVES: [Native; 23] = [
    Native::constructor("Locale", 1, construct),
    Native::method("toString", 0, |vm, call| this(vm, call).and_then(|locale| text(vm, &locale.to_string()))),
    Native::method("maximize", 0, |vm, call| change(vm, call, maximize)),
    Native::method("minimize", 0, |vm, call| change(vm, call, minimize)),
    getter!("baseName", |locale| Some(locale.id.to_string())),
    getter!("language", |locale| Some(locale.id.language.as_str())),
    getter!("script", |locale| locale.id.script.map(|script| script.to_string())),
    getter!("region", |locale| locale.id.region.map(|region| region.to_string())),
    getter!("variants", |locale| Some(locale.id.variants.to_string()).filter(|text| !text.is_empty())),
    getter!("calendar", |locale| keyword(&locale, "ca")),
    getter!("caseFirst", |locale| keyword(&locale, "kf")),
    getter!("collation", |locale| keyword(&locale, "co")),
    getter!("firstDayOfWeek", |locale| keyword(&locale, "fw")),
    getter!("hourCycle", |locale| keyword(&locale, "hc")),
    getter!("numberingSystem", |locale| keyword(&locale, "nu")),
    Native::getter("numeric", |vm, call| {
        Ok(keyword(&this(vm, call)?, "kn").is_some_and(|value| value.is_empty()).into())
    }),
    information!("getCalendars", calendars),
    information!("getCollations", collations),
    information!("getHourCycles", hour_cycles),
    information!("getNumberingSystems", numbering_systems),
    information!("getTextInfo", text_info),
    information!("getTimeZones", time_zones),
    information!("getWeekInfo", week_info),
];

fn this(vm: &mut Vm, call: Call) -> Completion<Locale> {
    CLASS.this(vm, call).map(|object| settings_of(vm, object).locale())
}

fn store(vm: &mut Vm, object: Object, locale: &Locale) -> Completion {
    let settings = text(vm, &Settings::default().text("locale", locale).0)?;
    object.set_internal(vm, SETTINGS_SLOT, settings);
    Ok(object.into())
}

fn change(vm: &mut Vm, call: Call, change: fn(&mut Locale)) -> Completion {
    let mut locale = this(vm, call)?;
    change(&mut locale);
    let object = CLASS.instantiate(vm, None)?;
    store(vm, object, &locale)
}

fn maximize(locale: &mut Locale) {
    let expander = LocaleExpander::new_extended();
    expander.maximize(&mut locale.id);
    // Where nothing else is known, CLDR's likeliest language is English. ICU4X does not assume that.
    if locale.id.language.is_unknown() {
        locale.id.language = language!("en");
        expander.maximize(&mut locale.id);
    }
}

fn minimize(locale: &mut Locale) {
    maximize(locale);
    LocaleExpander::new_extended().minimize(&mut locale.id);
}

/// `None` if one is malformed or repeated.
fn parse_variants(text: &str) -> Option<Variants> {
    let mut variants = text.split('-').map(|variant| variant.parse().ok()).collect::<Option<Vec<Variant>>>()?;
    variants.sort_unstable();
    variants.windows(2).all(|pair| pair[0] != pair[1]).then(|| Variants::from_vec_unchecked(variants))
}

fn parse_weekday(text: &str) -> Option<String> {
    match text.as_bytes() {
        [digit @ b'0'..=b'7'] => Some(WEEKDAYS[usize::from(digit - b'0' + 6) % WEEKDAYS.len()].into()),
        _ => super::is_keyword_value(text).then(|| text.to_ascii_lowercase()),
    }
}

/// <https://tc39.es/ecma402/#sec-Intl.Locale>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let new_target = CLASS.require_new(vm, call)?;
    let object = CLASS.instantiate(vm, Some(new_target))?;
    let mut locale = parse(vm, call.arg(0))?;
    let options = Options::coerced(vm, call.arg(1))?.of(&CLASS);
    let id = &mut locale.id;
    id.language = options.parsed(vm, "language")?.unwrap_or(id.language);
    id.script = options.parsed(vm, "script")?.or(id.script);
    id.region = options.parsed(vm, "region")?.or(id.region);
    if let Some(variants) = options.checked(vm, "variants", parse_variants)? {
        id.variants = variants;
    }
    let keywords = [
        ("ca", options.keyword(vm, "calendar")?),
        ("co", options.keyword(vm, "collation")?),
        ("fw", options.checked(vm, "firstDayOfWeek", parse_weekday)?),
        ("hc", options.choice(vm, "hourCycle", crate::date_time::HOUR_CYCLES)?.map(String::from)),
        ("kf", options.choice(vm, "caseFirst", crate::collator::CASE_ORDERS)?.map(String::from)),
        ("kn", options.boolean(vm, "numeric")?.map(|is_numeric| is_numeric.to_string())),
        ("nu", options.keyword(vm, "numberingSystem")?),
    ];
    for (key, value) in keywords {
        if let Some(value) = value {
            set_keyword(&mut locale, key, &value);
        }
    }
    canonicalize(&mut locale);
    store(vm, object, &locale)
}
