//! <https://tc39.es/ecma402/#sec-intl.supportedvaluesof>

use crate::data::Data;
use crate::number::{names, systems};
use crate::parts::array_of_text;
use crate::{collator, date_time, temporal};
use glowplug_vm::for_builtins::{Call, Completion, Vm};
use icu_experimental::dimension::provider::currency::displayname::CurrencyDisplaynameV1;
use icu_experimental::provider::Baked;
use icu_locale::locale;

/// Those that have a name in English. ICU4X cannot list its data, so each code of three letters is tried.
fn currencies() -> Vec<String> {
    let (english, letters) = (Data::new(&locale!("en")), || 'A'..='Z');
    let codes =
        letters().flat_map(|a| letters().flat_map(move |b| letters().map(move |c| String::from_iter([a, b, c]))));
    codes.filter(|code| english.load::<CurrencyDisplaynameV1>(&Baked, code).is_some()).collect()
}

pub(crate) fn supported_values_of(vm: &mut Vm, call: Call) -> Completion {
    match &*call.arg(0).to_string(vm)?.to_rust(vm) {
        "calendar" => array_of_text(vm, date_time::calendar::CALENDARS.iter().map(|(name, _)| name)),
        "collation" => array_of_text(vm, collator::COLLATIONS),
        "currency" => array_of_text(vm, currencies()),
        "numberingSystem" => array_of_text(vm, systems::names()),
        "timeZone" => array_of_text(vm, temporal::zones::primary_names()),
        "unit" => array_of_text(vm, names::UNITS.split(' ')),
        key => Err(vm.range_error(&format!("Invalid key : {key}"))),
    }
}
