//! <https://tc39.es/ecma402/#sec-intl.numberformat>

use super::notation::NOTATIONS;
use super::rounding::{self, Digits};
use super::{CLASS, names, symbols};
use crate::locale::{Resolution, requested};
use crate::options::Options;
use crate::settings::Settings;
use glowplug_vm::for_builtins::{Completion, Value, Vm};
use icu_experimental::provider::Baked;

fn currency_digits(code: &str) -> i16 {
    let table = Baked::SINGLETON_CURRENCY_FRACTIONS_V1;
    let own = table.fractions.iter_copied_values().find(|(key, _)| key.try_into_tinystr().is_ok_and(|key| key == code));
    own.map_or(table.default, |(_, info)| info).digits.into()
}

/// Gives the currency, if that is the style. <https://tc39.es/ecma402/#sec-setnumberformatunitoptions>
fn read_style(vm: &mut Vm, options: Options, settings: &mut Settings) -> Completion<Option<String>> {
    let style = options.choice_or_first(vm, "style", &["decimal", "percent", "currency", "unit"])?;
    let currency = options.string(vm, "currency")?;
    match &currency {
        None if style == "currency" => return Err(vm.type_error("Currency code is required with currency style.")),
        Some(code) if code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            return Err(vm.range_error(&format!("Invalid currency code : {code}")));
        }
        _ => {}
    }
    let currency = currency.filter(|_| style == "currency").map(|code| code.to_ascii_uppercase());
    let currency_display =
        options.choice_or_first(vm, "currencyDisplay", &["symbol", "code", "narrowSymbol", "name"])?;
    let currency_sign = options.choice_or_first(vm, "currencySign", &["standard", "accounting"])?;
    let unit = options.checked(vm, "unit", |unit| names::is_unit(unit).then(|| unit.to_owned()))?;
    if style == "unit" && unit.is_none() {
        return Err(vm.type_error("Unit is required with unit style."));
    }
    let unit_display = options.choice_or_first(vm, "unitDisplay", &["short", "narrow", "long"])?;
    settings.text("style", style);
    if let Some(code) = &currency {
        settings.text("currency", code).text("currencyDisplay", currency_display).text("currencySign", currency_sign);
    } else if style == "unit" {
        settings.optional_text("unit", unit).text("unitDisplay", unit_display);
    }
    Ok(currency)
}

/// `None` for no grouping. <https://tc39.es/ecma402/#sec-getbooleanorstringnumberformatoption>
fn read_grouping(vm: &mut Vm, options: Options, usual: &'static str) -> Completion<Option<&'static str>> {
    let text = match options.get(vm, "useGrouping")? {
        None => return Ok(Some(usual)),
        Some(Value::TRUE) => return Ok(Some("always")),
        Some(value) if !value.to_boolean(vm) => return Ok(None),
        Some(value) => value.to_string(vm)?.to_rust(vm),
    };
    let text = if matches!(&*text, "true" | "false") { usual } else { &text };
    let choice = ["min2", "auto", "always"].into_iter().find(|&choice| choice == text);
    choice.map(Some).ok_or_else(|| options.refuse(vm, "useGrouping", text))
}

pub(super) fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
    let (requested, options) = (requested(vm, locales)?, Options::coerced(vm, options)?.of(&CLASS));
    options.locale_matcher(vm)?;
    let system = options.keyword(vm, "numberingSystem")?;
    let mut settings = symbols::resolve_system(Resolution::new(vm, requested)?, system);
    let currency = read_style(vm, options, &mut settings)?;
    let notation = options.choice_or_first(vm, "notation", NOTATIONS)?;
    let usual_digits = match currency.filter(|_| notation == "standard").map(|code| currency_digits(&code)) {
        Some(digits) => Digits { min: digits, max: digits },
        None if settings.is("style", "percent") => Digits { min: 0, max: 0 },
        None => Digits::USUAL_FRACTION,
    };
    rounding::read(vm, options, usual_digits, settings.text("notation", notation))?;
    let compact_display = options.choice_or_first(vm, "compactDisplay", &["short", "long"])?;
    settings.optional_text("compactDisplay", (notation == "compact").then_some(compact_display));
    match read_grouping(vm, options, if notation == "compact" { "min2" } else { "auto" })? {
        Some(grouping) => settings.text("useGrouping", grouping),
        None => settings.literal("useGrouping", false),
    };
    let signs = ["auto", "never", "always", "exceptZero", "negative"];
    settings.text("signDisplay", options.choice_or_first(vm, "signDisplay", &signs)?);
    Ok(settings)
}
