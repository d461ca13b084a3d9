//! <https://tc39.es/ecma402/#listformat-objects>

use crate::class::Class;
use crate::data::required;
use crate::locale::{Resolution, requested, supported_locales_of};
use crate::options::Options;
use crate::parts::{LITERAL, new_part, text};
use crate::service::{self, Service};
use crate::settings::Settings;
use glowplug_vm::for_builtins::{
    Call, Completion, Intrinsic, IteratorRecord, List, Native, Object, StringBuilder, Value, Vm,
};
use icu_list::ListFormatter;
use icu_list::options::{ListFormatterOptions, ListLength};
use std::fmt;
use writeable::{Part, PartsWrite, Writeable};

pub(crate) static CLASS: Class = Class::service(Intrinsic::ListFormatPrototype, &NATIVES);

static NATIVES: [Native; 5] = [
    Native::constructor("ListFormat", 0, service::construct::<ListFormat>),
    Native::method("supportedLocalesOf", 1, supported_locales_of),
    Native::method("resolvedOptions", 0, service::resolved_options::<ListFormat>),
    Native::method("format", 1, format),
    Native::method("formatToParts", 1, format_to_parts),
];

pub(crate) struct ListFormat(ListFormatter);

impl Service for ListFormat {
    const RESOLVED: &'static str = "locale type style";

    fn class() -> &'static Class {
        &CLASS
    }

    fn read(vm: &mut Vm, locales: Value, options: Value) -> Completion<Settings> {
        let (requested, options) = (requested(vm, locales)?, Options::new(vm, options)?.of(&CLASS));
        options.locale_matcher(vm)?;
        let mut settings = Settings::default();
        settings.text("locale", Resolution::new(vm, requested)?.locale);
        settings.text("type", options.choice_or_first(vm, "type", &["conjunction", "disjunction", "unit"])?);
        settings.text("style", options.choice_or_first(vm, "style", &["long", "short", "narrow"])?);
        Ok(settings)
    }

    fn build(vm: &mut Vm, settings: &Settings) -> Completion<ListFormat> {
        let length = match settings.get("style") {
            Some("long") => ListLength::Wide,
            Some("narrow") => ListLength::Narrow,
            _ => ListLength::Short,
        };
        let new = match settings.get("type") {
            Some("conjunction") => ListFormatter::try_new_and,
            Some("disjunction") => ListFormatter::try_new_or,
            _ => ListFormatter::try_new_unit,
        };
        let formatter = new((&settings.locale()).into(), ListFormatterOptions::default().with_length(length));
        required(vm, "lists", formatter.ok()).map(ListFormat)
    }
}

/// Takes down what a formatter writes around the elements.
struct Separators {
    found: Vec<String>,
    is_in_element: bool,
}

impl fmt::Write for Separators {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if let Some(last) = self.found.last_mut().filter(|_| !self.is_in_element) {
            last.push_str(text);
        }
        Ok(())
    }
}

impl PartsWrite for Separators {
    type SubPartsWrite = Separators;

    fn with_part(&mut self, part: Part, mut write: impl FnMut(&mut Separators) -> fmt::Result) -> fmt::Result {
        self.is_in_element = part == icu_list::parts::ELEMENT;
        write(self)?;
        if std::mem::take(&mut self.is_in_element) {
            self.found.push(String::new());
        }
        Ok(())
    }
}

impl ListFormat {
    /// The text before each element, and after the last. Some languages choose it by how the next element begins.
    pub fn separators(&self, elements: &[String]) -> Vec<String> {
        let mut separators = Separators { found: vec![String::new()], is_in_element: false };
        _ = self.0.format(elements.iter()).write_to_parts(&mut separators);
        separators.found
    }
}

/// The strings of the argument, which keep any lone surrogates, and their separators.
fn lay_out(vm: &mut Vm, call: Call) -> Completion<(List, Vec<String>)> {
    /// No rule looks further into an element than this. Spanish counts the digits of a number that begins with 11.
    const TELLING_UNITS: usize = 32;
    let (formatter, mut strings, mut beginnings) = (service::this::<ListFormat>(vm, call)?, List::new(), Vec::new());
    if !call.arg(0).is_undefined() {
        IteratorRecord::open(vm, call.arg(0))?.for_each(vm, |vm, item| {
            if !item.is_string() {
                return Err(vm.type_error(&format!("Iterable yielded {} which is not a string", item.display(vm))));
            }
            let units = item.to_flat(vm)?.units(vm);
            beginnings.push(units.slice(0, units.len().min(TELLING_UNITS)).to_rust());
            strings.push(vm, item)
        })?;
    }
    Ok((strings, formatter.separators(&beginnings)))
}

fn format(vm: &mut Vm, call: Call) -> Completion {
    let ((strings, separators), mut result) = (lay_out(vm, call)?, StringBuilder::new());
    for (index, separator) in (0..).zip(&separators) {
        result.push_str(separator);
        if index < strings.len() {
            result.push(vm, strings.get(vm, index).assume());
            result.check_length(vm)?;
        }
    }
    Ok(result.finish(vm)?.into())
}

fn format_to_parts(vm: &mut Vm, call: Call) -> Completion {
    let ((strings, separators), parts) = (lay_out(vm, call)?, Object::new_array(vm));
    for (index, separator) in (0..).zip(&separators) {
        if !separator.is_empty() {
            let part = text(vm, separator).and_then(|separator| new_part(vm, LITERAL, separator))?;
            parts.push(vm, part)?;
        }
        if index < strings.len() {
            let part = new_part(vm, "element", strings.get(vm, index))?;
            parts.push(vm, part)?;
        }
    }
    Ok(parts.into())
}
