//! Language tags, and choosing a locale from those that a script asks for. <https://tc39.es/ecma402/#locale-and-parameter-negotiation>

mod info;
pub(crate) mod object;

pub(crate) use info::likely_region;

use crate::cache::{Cache, Route, memoize};
use crate::data::Data;
use crate::options::Options;
use crate::parts::array_of_text;
use crate::service::settings_of;
use glowplug_vm::for_builtins::{Call, Completion, PropertyKey, Value, Vm};
use icu_datetime::provider::Baked;
use icu_datetime::provider::names::DatetimeNamesWeekdayV1;
use icu_locale::extensions::unicode::{Key, Value as KeywordValue};
use icu_locale::{Locale, LocaleCanonicalizer, locale};
use std::collections::HashSet;
use std::sync::Arc;
use writeable::Writeable;

/// Old values of keywords, which ICU4X leaves as they are: the keys, the old value and the new one.
const KEYWORD_ALIASES: &[(&str, &str, &str)] = &[
    ("ca", "ethiopic-amete-alem", "ethioaa"),
    ("ca", "islamicc", "islamic-civil"),
    ("kb kc kh kk kn", "yes", "true"),
    ("ks", "primary", "level1"),
    ("ks", "tertiary", "level3"),
    ("ms", "imperial", "uksystem"),
];

/// Whether the text is subtags of 3 to 8 letters and digits.
pub(crate) fn is_keyword_value(text: &str) -> bool {
    text.split('-').all(|part| (3..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

pub(crate) fn canonical_keyword<'a>(key: &str, value: &'a str) -> &'a str {
    let alias = KEYWORD_ALIASES.iter().find(|(keys, old, _)| *old == value && keys.split(' ').any(|own| own == key));
    alias.map_or(value, |(_, _, new)| new)
}

/// The value of a key of the `-u-` extension. It is empty for `true`.
pub(crate) fn keyword(locale: &Locale, key: &str) -> Option<String> {
    locale.extensions.unicode.keywords.get(&key.parse::<Key>().ok()?).map(ToString::to_string)
}

pub(crate) fn set_keyword(locale: &mut Locale, key: &str, value: &str) {
    if let (Ok(key), Ok(value)) = (key.parse::<Key>(), value.parse::<KeywordValue>()) {
        locale.extensions.unicode.keywords.set(key, value);
    }
}

pub(crate) fn canonicalize(locale: &mut Locale) {
    LocaleCanonicalizer::new_extended().canonicalize(locale);
    let keywords: Vec<_> =
        locale.extensions.unicode.keywords.iter().map(|(key, value)| (*key, value.to_string())).collect();
    for (key, value) in keywords {
        set_keyword(locale, key.as_str(), canonical_keyword(key.as_str(), &value));
    }
}

/// From a string, or from an `Intl.Locale`.
pub(crate) fn parse(vm: &mut Vm, tag: Value) -> Completion<Locale> {
    if let Some(object) = object::CLASS.recognize(vm, tag) {
        return Ok(settings_of(vm, object).locale());
    }
    if !tag.is_string() && !tag.is_object() {
        return Err(vm.type_error("Language ID should be string or object."));
    }
    let tag = tag.to_string(vm)?.to_rust(vm);
    let locale = memoize(vm, Route::Settings, tag.as_bytes(), |vm| {
        let mut locale =
            Locale::try_from_str(&tag).map_err(|_| vm.range_error(&format!("Invalid language tag: {tag}")))?;
        canonicalize(&mut locale);
        Ok(locale)
    })?;
    Ok(Locale::clone(&locale))
}

/// `parse`, for choosing a locale. ICU4X cannot hold a language of five to eight letters, and has no data for any. Programs pass
/// such words, like `"default"`, to get the default locale.
fn parse_to_choose(vm: &mut Vm, tag: Value) -> Completion<Locale> {
    if tag.is_object() && object::CLASS.recognize(vm, tag).is_none() {
        let text = tag.to_string(vm)?;
        return parse_to_choose(vm, text.into());
    }
    let Some(text) = tag.as_string().map(|text| text.to_rust(vm)) else { return parse(vm, tag) };
    let (language, rest) = text.split_at(text.find('-').unwrap_or(text.len()));
    let is_long = (5..=8).contains(&language.len()) && language.bytes().all(|letter| letter.is_ascii_alphabetic());
    if is_long && Locale::try_from_str(&format!("und{rest}")).is_ok() { Ok(Locale::UNKNOWN) } else { parse(vm, tag) }
}

pub(crate) fn requested(vm: &mut Vm, locales: Value) -> Completion<Vec<Locale>> {
    locale_list(vm, locales, parse_to_choose)
}

/// <https://tc39.es/ecma402/#sec-canonicalizelocalelist>
fn locale_list(
    vm: &mut Vm,
    locales: Value,
    parse: fn(&mut Vm, Value) -> Completion<Locale>,
) -> Completion<Vec<Locale>> {
    if locales.is_undefined() {
        return Ok(Vec::new());
    }
    if locales.is_string() || object::CLASS.recognize(vm, locales).is_some() {
        return Ok(vec![parse(vm, locales)?]);
    }
    let (list, mut found, mut seen) = (locales.to_object(vm)?, Vec::new(), HashSet::new());
    for position in 0..list.length(vm)? {
        vm.poll()?;
        let key = PropertyKey::from_position(vm, position);
        if list.has_property(vm, key)? {
            let tag = list.get(vm, key)?;
            let locale = parse(vm, tag)?;
            if seen.insert(locale.clone()) {
                found.push(locale);
            }
        }
    }
    Ok(found)
}

/// The longest beginning of the tag that there is data for. ICU4X has no list of its locales, but each names the days of the week.
fn available(locale: &Locale) -> Option<Locale> {
    const WIDE_NAMES: &str = "5";
    let has_data = |locale: &Locale| {
        let data = Data::new(locale);
        data.load_with_distance::<DatetimeNamesWeekdayV1>(&Baked, WIDE_NAMES)
            .is_some_and(|(_, distance)| !data.is_root(distance))
    };
    let (language, script, region) = (locale.id.language, locale.id.script, locale.id.region);
    let mut candidates = [(script, region), (script, None), (None, None)].into_iter();
    candidates.find_map(|(script, region)| Some(Locale::from((language, script, region))).filter(has_data))
}

/// From the variables that POSIX has for it, whose values are like `de_DE.UTF-8`.
pub(crate) fn default_locale(vm: &mut Vm) -> Locale {
    let from_environment = || {
        let name = ["LC_ALL", "LC_MESSAGES", "LANG"]
            .iter()
            .find_map(|key| std::env::var(key).ok().filter(|name| !name.is_empty()))?;
        let mut locale = Locale::try_from_str(&name.split(['.', '@']).next()?.replace('_', "-")).ok()?;
        canonicalize(&mut locale);
        available(&locale)
    };
    Cache::of(vm).default_locale.get_or_insert_with(|| from_environment().unwrap_or(locale!("en-US"))).clone()
}

/// A locale that there is data for, and what it uses unless it is told otherwise.
pub(crate) struct Customs {
    locale: Locale,
    pub numbering_system: String,
    pub calendar: &'static str,
}

impl Customs {
    fn of(locale: Locale) -> Customs {
        let numbering_system = crate::number::symbols::default_system(&Data::new(&locale));
        Customs { numbering_system, calendar: crate::date_time::calendar::preferred(&locale)[0], locale }
    }
}

/// <https://tc39.es/ecma402/#sec-resolvelocale>, a key at a time.
pub(crate) struct Resolution {
    /// With the keywords that have been kept so far.
    pub locale: Locale,
    pub customs: Arc<Customs>,
    asked: Locale,
}

impl Resolution {
    pub fn new(vm: &mut Vm, requested: Vec<Locale>) -> Completion<Resolution> {
        for asked in requested {
            let look_up = |_: &mut Vm| Ok(available(&asked).map(Customs::of).map(Arc::new));
            if let Some(customs) = &*memoize(vm, Route::Settings, asked.id.write_to_string().as_bytes(), look_up)? {
                return Ok(Resolution { locale: customs.locale.clone(), customs: Arc::clone(customs), asked });
            }
        }
        let customs = memoize(vm, Route::Settings, &[], |vm| Ok(Customs::of(default_locale(vm))))?;
        Ok(Resolution { locale: customs.locale.clone(), customs, asked: Locale::UNKNOWN })
    }

    /// The option if it is supported, or else the keyword if that is. The locale keeps a keyword that agrees with the result.
    pub fn choose(&mut self, key: &str, option: Option<&str>, supports: impl Fn(&str) -> bool) -> Option<String> {
        let in_tag = keyword(&self.asked, key).map(|value| if value.is_empty() { "true".into() } else { value });
        let in_tag = in_tag.filter(|value| supports(value));
        let option = option.map(|value| canonical_keyword(key, value)).filter(|value| supports(value));
        let chosen = option.map(String::from).or(in_tag.clone())?;
        if in_tag.as_ref() == Some(&chosen) {
            set_keyword(&mut self.locale, key, &chosen);
        }
        Some(chosen)
    }
}

/// <https://tc39.es/ecma402/#sec-intl.getcanonicallocales>
pub(crate) fn get_canonical_locales(vm: &mut Vm, call: Call) -> Completion {
    let locales = locale_list(vm, call.arg(0), parse)?;
    array_of_text(vm, locales.iter().map(Locale::to_string))
}

/// <https://tc39.es/ecma402/#sec-filterlocales>
pub(crate) fn supported_locales_of(vm: &mut Vm, call: Call) -> Completion {
    let locales = requested(vm, call.arg(0))?;
    Options::coerced(vm, call.arg(1))?.locale_matcher(vm)?;
    array_of_text(vm, locales.iter().filter(|locale| available(locale).is_some()).map(Locale::to_string))
}
