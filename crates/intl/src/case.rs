//! <https://tc39.es/ecma402/#sec-transform-case>

use crate::locale::{default_locale, requested};
use glowplug_builtins::for_extensions::{this_flat, transform_text};
use glowplug_vm::for_builtins::{Call, Completion, Flat, Vm};
use icu_casemap::CaseMapper;
use icu_locale::LanguageIdentifier;

/// The string, and the language if it has rules of its own.
fn arguments(vm: &mut Vm, call: Call) -> Completion<(Flat, Option<LanguageIdentifier>)> {
    let string = this_flat(vm, call)?;
    let locale = requested(vm, call.arg(0))?.into_iter().next().unwrap_or_else(|| default_locale(vm));
    Ok((string, Some(locale.id).filter(|id| matches!(id.language.as_str(), "az" | "el" | "hy" | "lt" | "tr"))))
}

pub(crate) fn to_lower(vm: &mut Vm, call: Call) -> Completion {
    match arguments(vm, call)? {
        (string, None) => transform_text(vm, string, str::to_lowercase),
        (string, Some(id)) => {
            transform_text(vm, string, |text| CaseMapper::new().lowercase_to_string(text, &id).into())
        }
    }
}

pub(crate) fn to_upper(vm: &mut Vm, call: Call) -> Completion {
    match arguments(vm, call)? {
        (string, None) => transform_text(vm, string, str::to_uppercase),
        (string, Some(id)) => {
            transform_text(vm, string, |text| CaseMapper::new().uppercase_to_string(text, &id).into())
        }
    }
}
