//! Reading an object of options. <https://tc39.es/ecma402/#sec-getoption>

use crate::class::Class;
use glowplug_vm::for_builtins::{Completion, Object, Throw, Value, Vm};
use std::ops::RangeInclusive;
use std::str::FromStr;

#[derive(Clone, Copy)]
pub(crate) struct Options {
    object: Option<Object>,
    /// Whose options they are, for messages.
    owner: Option<&'static Class>,
}

impl Options {
    /// <https://tc39.es/ecma262/#sec-getoptionsobject>
    pub fn new(vm: &mut Vm, value: Value) -> Completion<Options> {
        if !value.is_undefined() && !value.is_object() {
            return Err(vm.type_error(&format!("Options must be an object, not {}", value.display(vm))));
        }
        Ok(Options { object: value.as_object(), owner: None })
    }

    /// The older classes also take a primitive.
    pub fn coerced(vm: &mut Vm, value: Value) -> Completion<Options> {
        Ok(Options { object: (!value.is_undefined()).then(|| value.to_object(vm)).transpose()?, owner: None })
    }

    pub fn of(self, owner: &'static Class) -> Options {
        Options { owner: Some(owner), ..self }
    }

    /// `None` for `undefined`.
    pub fn get(self, vm: &mut Vm, name: &str) -> Completion<Option<Value>> {
        let Some(object) = self.object else { return Ok(None) };
        let key = vm.key(name);
        Ok(Some(object.get(vm, key)?).filter(|value| !value.is_undefined()))
    }

    pub fn boolean(self, vm: &mut Vm, name: &str) -> Completion<Option<bool>> {
        Ok(self.get(vm, name)?.map(|value| value.to_boolean(vm)))
    }

    pub fn string(self, vm: &mut Vm, name: &str) -> Completion<Option<String>> {
        self.get(vm, name)?.map(|value| Ok(value.to_string(vm)?.to_rust(vm))).transpose()
    }

    #[cold]
    pub fn refuse(self, vm: &mut Vm, name: &str, text: &str) -> Throw {
        let owner = self.owner.map_or(String::new(), |owner| owner.full_name() + " ");
        vm.range_error(&format!("Value {text} out of range for {owner}options property {name}"))
    }

    /// A string that `parse` accepts.
    pub fn checked<T>(self, vm: &mut Vm, name: &str, parse: impl FnOnce(&str) -> Option<T>) -> Completion<Option<T>> {
        self.string(vm, name)?.map(|text| parse(&text).ok_or_else(|| self.refuse(vm, name, &text))).transpose()
    }

    pub fn parsed<T: FromStr>(self, vm: &mut Vm, name: &str) -> Completion<Option<T>> {
        self.checked(vm, name, |text| text.parse().ok())
    }

    pub fn choice(self, vm: &mut Vm, name: &str, choices: &[&'static str]) -> Completion<Option<&'static str>> {
        self.checked(vm, name, |text| choices.iter().copied().find(|&choice| choice == text))
    }

    /// The first of the choices is the default.
    pub fn choice_or_first(self, vm: &mut Vm, name: &str, choices: &[&'static str]) -> Completion<&'static str> {
        Ok(self.choice(vm, name, choices)?.unwrap_or(choices[0]))
    }

    /// The value for a key of a locale's `-u-` extension, in lower case.
    pub fn keyword(self, vm: &mut Vm, name: &str) -> Completion<Option<String>> {
        self.checked(vm, name, |text| crate::locale::is_keyword_value(text).then(|| text.to_ascii_lowercase()))
    }

    pub fn integer(self, vm: &mut Vm, name: &str, range: RangeInclusive<i16>) -> Completion<Option<i16>> {
        let value = self.get(vm, name)?;
        integer_in(vm, name, value, range)
    }

    /// Both algorithms are the same here, but the option is still checked.
    pub fn locale_matcher(self, vm: &mut Vm) -> Completion<()> {
        self.choice(vm, "localeMatcher", &["lookup", "best fit"]).map(drop)
    }
}

/// <https://tc39.es/ecma402/#sec-defaultnumberoption>
pub(crate) fn integer_in(
    vm: &mut Vm,
    name: &str,
    value: Option<Value>,
    range: RangeInclusive<i16>,
) -> Completion<Option<i16>> {
    let Some(number) = value.map(|value| value.to_number(vm)).transpose()? else { return Ok(None) };
    if !(f64::from(*range.start())..=f64::from(*range.end())).contains(&number) {
        return Err(vm.range_error(&format!("{name} value is out of range.")));
    }
    Ok(Some(number as i16))
}
