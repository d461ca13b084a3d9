//! The locales and options of the `toLocale…` methods. <https://tc39.es/ecma402/>
//!
//! Every locale formats as en-US. An option that would change the text is honoured or refused, and never ignored.

pub(crate) mod number;

use crate::arguments::option;
use glowplug_vm::for_builtins::{Call, Completion, Object, Throw, Value, Vm};
use icu_locale_core::Locale;
use std::ops::RangeInclusive;

/// The first of a list of locales, after checking all. <https://tc39.es/ecma402/#sec-canonicalizelocalelist>
pub(crate) fn first_locale(vm: &mut Vm, locales: Value) -> Completion<Option<Locale>> {
    fn parse(vm: &mut Vm, tag: Value) -> Completion<Locale> {
        let tag = tag.to_string(vm)?.to_rust(vm);
        Locale::try_from_str(&tag).map_err(|_| vm.range_error("Incorrect locale information provided"))
    }
    if locales.is_undefined() || locales.is_string() {
        return locales.is_string().then(|| parse(vm, locales)).transpose();
    }
    let (list, mut first) = (locales.to_object(vm)?, None);
    for position in 0..list.length(vm)? {
        vm.poll()?;
        let tag = list.get_at(vm, position)?;
        if !tag.is_string() && !tag.is_object() {
            return Err(vm.type_error("Language ID should be string or object."));
        }
        first.get_or_insert(parse(vm, tag)?);
    }
    Ok(first)
}

pub(crate) fn unsupported(vm: &mut Vm, what: &str) -> Throw {
    vm.range_error(&format!("{what} is not supported in formatting for a locale"))
}

#[derive(Clone, Copy)]
pub(crate) struct Options(Option<Object>);

impl Options {
    /// Of a call whose arguments are the locales and the options.
    pub fn of(vm: &mut Vm, call: Call) -> Completion<Options> {
        if let Some(locale) = first_locale(vm, call.arg(0))?.filter(|locale| !locale.extensions.unicode.is_empty()) {
            return Err(unsupported(vm, &format!("The extension in {locale}")));
        }
        (!call.arg(1).is_undefined()).then(|| call.arg(1).to_object(vm)).transpose().map(Options)
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> Completion<Option<Value>> {
        let value = if self.0.is_some() { option(vm, self.0, name)? } else { Value::UNDEFINED };
        Ok((!value.is_undefined()).then_some(value))
    }

    pub fn text(self, vm: &mut Vm, name: &str) -> Completion<Option<String>> {
        self.get(vm, name)?.map(|value| Ok(value.to_string(vm)?.to_rust(vm))).transpose()
    }

    pub fn choice<T: Copy>(self, vm: &mut Vm, name: &str, choices: &[(&str, T)]) -> Completion<Option<T>> {
        let Some(text) = self.text(vm, name)? else { return Ok(None) };
        let found = choices.iter().find(|(spelling, _)| *spelling == text).map(|&(_, meaning)| Some(meaning));
        found.ok_or_else(|| unsupported(vm, &format!("Value {text} of option {name}")))
    }

    pub fn count(self, vm: &mut Vm, name: &str, range: RangeInclusive<u8>) -> Completion<Option<usize>> {
        let Some(value) = self.get(vm, name)? else { return Ok(None) };
        let count = value.to_number(vm)?;
        if !(f64::from(*range.start())..=f64::from(*range.end())).contains(&count) {
            return Err(vm.range_error(&format!("{name} value is out of range.")));
        }
        Ok(Some(count as usize))
    }

    /// Refuses each of these options unless it is absent or has the value beside it.
    pub fn require_defaults(self, vm: &mut Vm, defaults: &[(&str, &str)]) -> Completion<()> {
        defaults.iter().try_for_each(|&(name, default)| self.choice(vm, name, &[(default, ())]).map(drop))
    }
}
