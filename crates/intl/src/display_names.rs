//! <https://tc39.es/ecma402/#intl-displaynames-objects>

use crate::class::Class;
use crate::data::Data;
use crate::locale::{Resolution, canonicalize, is_keyword_value, requested, supported_locales_of};
use crate::number::currency_symbol;
use crate::options::Options;
use crate::parts::optional_text;
use crate::service::{self, Service};
use crate::settings::Settings;
use glowplug_vm::for_builtins::{Call, Completion, Intrinsic, Native, Value, Vm};
use icu_experimental::dimension::provider::currency::displayname::CurrencyDisplaynameV1;
use icu_experimental::displaynames::provider::*;
use icu_experimental::provider::Baked;
use icu_locale::subtags::{Region, Script, Variant};
use icu_locale::{LanguageIdentifier, Locale};

const TYPES: &[&str] = &["language", "region", "script", "currency", "calendar", "dateTimeField"];
const DATE_TIME_FIELDS: &str =
    "era year quarter month weekOfYear weekday day dayPeriod hour minute second timeZoneName";

pub(crate) static CLASS: Class = Class::service(Intrinsic::DisplayNamesPrototype, &NATIVES);

static NATIVES: [Native; 4] = [
    Native::constructor("DisplayNames", 2, service::construct::<DisplayNames>),
    Native::method("supportedLocalesOf", 1, supported_locales_of),
    Native::method("resolvedOptions", 0, service::resolved_options::<DisplayNames>),
    Native::method("of", 1, of),
];

struct DisplayNames {
    data: Data,
    settings: Settings,
    is_short: bool,
}

impl Service for DisplayNames {
    const RESOLVED: &'static str = "locale style type fallback languageDisplay";

    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
        let (requested, options) = (requested(vm, locales)?, Options::new(vm, options)?.of(&CLASS));
        options.locale_matcher(vm)?;
        let mut settings = Settings::default();
        settings.text("locale", Resolution::new(vm, requested)?.locale);
        settings.text("style", options.choice_or_first(vm, "style", &["long", "short", "narrow"])?);
        let kind = options.choice(vm, "type", TYPES)?.ok_or_else(|| vm.type_error("Intl.DisplayNames needs a type"))?;
        settings.text("type", kind).text("fallback", options.choice_or_first(vm, "fallback", &["code", "none"])?);
        let display = options.choice_or_first(vm, "languageDisplay", &["dialect", "standard"])?;
        settings.optional_text("languageDisplay", (kind == "language").then_some(display));
        Ok(settings)
    }

    fn build(vm: &mut Vm, settings: &Settings) -> Completion<DisplayNames> {
        let data = Data::new(&settings.locale());
        // ICU4X has no names for these, and the supplement has only those of English.
        if let Some(kind @ ("calendar" | "dateTimeField")) = settings.get("type")
            && data.language() != "en"
        {
            return Err(
                vm.range_error(&format!("There is no locale data for names of type {kind} in {}", data.language()))
            );
        }
        Ok(DisplayNames { data, settings: settings.clone(), is_short: !settings.is("style", "long") })
    }
}

/// Looks a key up in a table that has short names as well as ordinary ones.
macro_rules! look_up {
    ($self:ident, $table:ident, $key:expr) => {{
        let table = $self.data.load::<$table>(&Baked, "")?;
        let short = table.get().short_names.get($key).filter(|_| $self.is_short);
        short.or_else(|| table.get().names.get($key)).map(String::from)
    }};
}

impl DisplayNames {
    fn region(&self, region: Region) -> Option<String> {
        look_up!(self, RegionDisplayNamesV1, &region.to_tinystr().to_unvalidated())
    }

    fn script(&self, script: Script) -> Option<String> {
        look_up!(self, ScriptDisplayNamesV1, &script.to_tinystr().to_unvalidated())
    }

    fn variant(&self, variant: Variant) -> Option<String> {
        let table = self.data.load::<VariantDisplayNamesV1>(&Baked, "")?;
        table.get().names.get(&variant.to_tinystr().to_unvalidated()).map(String::from)
    }

    /// A name such as "British English".
    fn dialect(&self, id: &LanguageIdentifier) -> Option<String> {
        let tag = id.to_string();
        look_up!(self, LocaleDisplayNamesV1, tag.as_str().into())
    }

    /// <https://www.unicode.org/reports/tr35/tr35-general.html#locale_display_name_algorithm>
    fn language(&self, id: &LanguageIdentifier) -> Option<String> {
        let has_dialects = self.settings.is("languageDisplay", "dialect");
        let dialect =
            [(id.script, id.region), (id.script, None), (None, id.region)].into_iter().find_map(|(script, region)| {
                let covered = LanguageIdentifier::from((id.language, script, region));
                Some((self.dialect(&covered).filter(|_| has_dialects)?, covered))
            });
        let (name, covered) = match dialect {
            Some(found) => found,
            None => (
                look_up!(self, LanguageDisplayNamesV1, &id.language.to_tinystr().to_unvalidated())?,
                id.language.into(),
            ),
        };
        let script =
            id.script.filter(|_| covered.script.is_none()).map(|code| self.script(code).unwrap_or(code.to_string()));
        let region =
            id.region.filter(|_| covered.region.is_none()).map(|code| self.region(code).unwrap_or(code.to_string()));
        let variants = id.variants.iter().map(|&code| self.variant(code).unwrap_or(code.to_string()));
        let qualifiers: Vec<_> = script.into_iter().chain(region).chain(variants).collect();
        if qualifiers.is_empty() {
            return Some(name);
        }
        let supplement = self.data.supplement();
        let separator = supplement.get("qualifier-separator").unwrap_or(", ");
        let template = supplement.get("qualified").unwrap_or("{0} ({1})");
        Some(template.replace("{0}", &name).replace("{1}", &qualifiers.join(separator)))
    }

    fn currency(&self, code: &str) -> Option<String> {
        if !self.is_short {
            return Some(self.data.load::<CurrencyDisplaynameV1>(&Baked, code)?.get().to_string());
        }
        let symbol = currency_symbol(&self.data, &self.data.supplement(), code, self.settings.is("style", "narrow"))?;
        Some(symbol.get().as_str().into())
    }

    fn supplied(&self, kind: &str, code: &str) -> Option<String> {
        let (supplement, key) = (self.data.supplement(), format!("{kind}-{code}"));
        let short = supplement.get(&format!("short-{key}")).filter(|_| self.is_short);
        short.or_else(|| supplement.get(&key)).map(String::from)
    }

    /// The code in its canonical form, and its name. `None` if the code is malformed.
    fn find(&self, code: &str) -> Option<(String, Option<String>)> {
        Some(match self.settings.get("type")? {
            "language" => {
                let mut locale = Locale::from(code.parse::<LanguageIdentifier>().ok()?);
                canonicalize(&mut locale);
                (locale.to_string(), self.language(&locale.id))
            }
            "region" => code.parse().ok().map(|region: Region| (region.to_string(), self.region(region)))?,
            "script" => code.parse().ok().map(|script: Script| (script.to_string(), self.script(script)))?,
            "currency" if code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                (code.to_ascii_uppercase(), self.currency(&code.to_ascii_uppercase()))
            }
            "calendar" if is_keyword_value(code) => {
                (code.to_ascii_lowercase(), self.supplied("calendar", &code.to_ascii_lowercase()))
            }
            "dateTimeField" if DATE_TIME_FIELDS.split(' ').any(|field| field == code) => {
                (code.into(), self.supplied("field", code))
            }
            _ => return None,
        })
    }
}

fn of(vm: &mut Vm, call: Call) -> Completion {
    let (names, code) = (service::this::<DisplayNames>(vm, call)?, call.arg(0).to_string(vm)?.to_rust(vm));
    let kind = names.settings.get("type").unwrap_or_default();
    let (code, name) = names.find(&code).ok_or_else(|| vm.range_error(&format!("Invalid {kind} code: {code}")))?;
    optional_text(vm, name.or(names.settings.is("fallback", "code").then_some(code)))
}
