//! The resolved options of an `Intl` object, as one string that can live in the heap and be the key of a cache.
//!
//! Each line is a name, a sign for the type of the value, and the value: `style:percent`, `minimumIntegerDigits=1`.

use crate::parts::{array_of_text, put};
use glowplug_vm::for_builtins::{Completion, JsString, Object, Value, Vm};
use icu_locale::Locale;
use std::fmt::{Display, Write};
use std::str::FromStr;

const TEXT: char = ':';
const LITERAL: char = '=';
const LIST: char = '*';

#[derive(Clone, Default)]
pub(crate) struct Settings(pub String);

impl Settings {
    fn add(&mut self, name: &str, sign: char, value: &dyn Display) -> &mut Settings {
        self.0.push_str(name);
        self.0.push(sign);
        _ = writeln!(self.0, "{value}");
        self
    }

    /// The value has been validated, so it has no line break.
    pub fn text(&mut self, name: &str, value: impl Display) -> &mut Settings {
        self.add(name, TEXT, &value)
    }

    pub fn optional_text(&mut self, name: &str, value: Option<impl Display>) -> &mut Settings {
        if let Some(value) = value { self.text(name, value) } else { self }
    }

    /// A number or a boolean.
    pub fn literal(&mut self, name: &str, value: impl Display) -> &mut Settings {
        self.add(name, LITERAL, &value)
    }

    pub fn list(&mut self, name: &str, words: &[&str]) -> &mut Settings {
        self.add(name, LIST, &words.join(" "))
    }

    /// The last line for a name is the one that counts.
    fn entry(&self, name: &str) -> Option<(char, &str)> {
        self.0.lines().rev().find_map(|line| {
            let mut rest = line.strip_prefix(name)?.chars();
            rest.next().filter(|sign| [TEXT, LITERAL, LIST].contains(sign)).map(|sign| (sign, rest.as_str()))
        })
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.entry(name).map(|(_, value)| value)
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name) == Some(value)
    }

    pub fn parse<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }

    pub fn locale(&self) -> Locale {
        self.parse("locale").unwrap_or(Locale::UNKNOWN)
    }

    /// New settings with only the locale and numbering system of these, for a formatter that uses another.
    pub fn for_numbers(&self) -> Settings {
        let mut settings = Settings::default();
        for name in ["locale", "numberingSystem"] {
            settings.optional_text(name, self.get(name));
        }
        settings
    }

    /// An object with those of `names` that are set. The names are separated by spaces.
    pub fn to_object(&self, vm: &mut Vm, names: &str) -> Completion {
        let object = Object::new(vm);
        for name in names.split_whitespace() {
            let value: Value = match self.entry(name) {
                None => continue,
                Some((TEXT, text)) => JsString::from_text(vm, text)?.into(),
                Some((LIST, words)) => array_of_text(vm, words.split(' '))?,
                Some((_, literal)) => literal.parse().map_or((literal == "true").into(), Value::int),
            };
            put(vm, object, name, value)?;
        }
        Ok(object.into())
    }
}
