//! A package's `exports` and `imports`.

use super::package::{Field, Package};
use super::paths::{child_of, split_package_name, to_file_url};
use super::{Outcome, Problem, Search};
use glowplug_url::Url;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value as Json};

const INVALID_TARGET: &str = "ERR_INVALID_PACKAGE_TARGET";

/// The key of a map that a specifier has matched.
#[derive(Clone, Copy)]
struct Match<'a> {
    package: &'a Package,
    key: &'a str,
    /// What stood in the place of the key's `*`.
    wildcard: Option<&'a str>,
}

impl Match<'_> {
    fn is_in_imports(self) -> bool {
        self.key.starts_with('#')
    }

    fn fill(self, target: &str) -> String {
        self.wildcard.map_or_else(|| target.into(), |wildcard| target.replace('*', wildcard))
    }
}

enum Target {
    Found(Url),
    /// The package hides it with `null`.
    Hidden,
    /// No condition applies, so a later one may.
    Unmatched,
}

/// Whether a path could leave its package, or enter another.
fn has_forbidden_name(path: &str) -> bool {
    path.split(['/', '\\']).any(|name| {
        let name = percent_decode_str(name).decode_utf8_lossy();
        name == "." || name == ".." || name.eq_ignore_ascii_case("node_modules")
    })
}

/// PACKAGE_IMPORTS_EXPORTS_RESOLVE and PATTERN_KEY_COMPARE: the exact key, or else the most specific pattern.
fn best_match<'a>(package: &'a Package, map: &'a Map<String, Json>, wanted: &'a str) -> Option<(Match<'a>, &'a Json)> {
    if let Some(target) = map.get(wanted).filter(|_| !wanted.contains('*') && !wanted.ends_with('/')) {
        return Some((Match { package, key: wanted, wildcard: None }, target));
    }
    let patterns = map.iter().filter_map(|(key, target)| {
        let (before, after) = key.split_once('*').filter(|(_, after)| !after.contains('*'))?;
        let wildcard = wanted.strip_prefix(before)?.strip_suffix(after).filter(|wildcard| !wildcard.is_empty())?;
        Some(((before.len(), key.len()), (Match { package, key, wildcard: Some(wildcard) }, target)))
    });
    patterns.max_by_key(|(specificity, _)| *specificity).map(|(_, found)| found)
}

impl Search<'_> {
    /// PACKAGE_EXPORTS_RESOLVE. `rest` is what follows the package's name in the specifier.
    pub(super) fn resolve_export(&mut self, package: &Package, exports: &Field, rest: &str) -> Outcome<Url> {
        let (exports, subpath) = (self.parsed(package, exports)?, [".", rest].concat());
        let subpaths = exports.as_object().filter(|map| map.keys().any(|key| key.starts_with('.')));
        let matched = match subpaths {
            Some(map) if !map.keys().all(|key| key.starts_with('.')) => {
                let reason = r#""exports" cannot contain some keys starting with '.' and some not"#;
                return Err(self.invalid_config(&package.file(), reason));
            }
            Some(map) => best_match(package, map, &subpath),
            None => rest.is_empty().then_some((Match { package, key: ".", wildcard: None }, exports)),
        };
        if let Some((matched, target)) = matched
            && let Target::Found(url) = self.resolve_target(matched, target)?
        {
            return Ok(url);
        }
        let message = match rest {
            "" => format!(r#"No "exports" main defined in {}"#, package.file()),
            _ => format!(r#"Package subpath '{subpath}' is not defined by "exports" in {}"#, package.file()),
        };
        Err(self.problem("ERR_PACKAGE_PATH_NOT_EXPORTED", message))
    }

    /// PACKAGE_IMPORTS_RESOLVE
    pub(super) fn resolve_private_import(&mut self, specifier: &str, package: Option<&Package>) -> Outcome<Url> {
        if specifier == "#" || specifier.ends_with('/') {
            return Err(self.invalid_specifier(specifier, "is not a valid internal imports specifier name"));
        }
        if let Some(package @ Package { imports: Some(imports), .. }) = package
            && let Some(map) = self.parsed(package, imports)?.as_object()
            && let Some((matched, target)) = best_match(package, map, specifier)
            && let Target::Found(url) = self.resolve_target(matched, target)?
        {
            return Ok(url);
        }
        let place = package.map(|package| format!(" in package {}", package.file())).unwrap_or_default();
        let message = format!(r#"Package import specifier "{specifier}" is not defined{place}"#);
        Err(self.problem("ERR_PACKAGE_IMPORT_NOT_DEFINED", message))
    }

    /// PACKAGE_SELF_RESOLVE
    pub(super) fn resolve_own_name(&mut self, specifier: &str, folder: &str) -> Outcome<Option<Url>> {
        let Some((name, rest)) = split_package_name(specifier) else { return Ok(None) };
        match self.package_governing(folder)?.as_deref() {
            Some(package @ Package { name: Some(own), exports: Some(exports), .. }) if own == name => {
                self.resolve_export(package, exports, rest).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// PACKAGE_TARGET_RESOLVE. The JSON parser bounds how deep this goes.
    fn resolve_target(&mut self, matched: Match, target: &Json) -> Outcome<Target> {
        match target {
            Json::String(text) => self.resolve_text(matched, text).map(Target::Found),
            Json::Object(conditions) => self.resolve_conditions(matched, conditions),
            Json::Array(choices) => self.resolve_fallbacks(matched, choices),
            Json::Null => Ok(Target::Hidden),
            Json::Bool(_) | Json::Number(_) => Err(self.invalid_target(matched, target)),
        }
    }

    fn resolve_text(&mut self, matched: Match, target: &str) -> Outcome<Url> {
        let invalid = |search: &Search| search.invalid_target(matched, &target.into());
        let Some(inside) = target.strip_prefix("./") else {
            let names_package = !target.starts_with("../") && !target.starts_with('/') && Url::parse(target).is_none();
            if !matched.is_in_imports() || !names_package {
                return Err(invalid(self));
            }
            return self.resolve_package(&matched.fill(target), &matched.package.folder);
        };
        if has_forbidden_name(inside) {
            return Err(invalid(self));
        }
        if matched.wildcard.is_some_and(has_forbidden_name) {
            let reason = format!(r#"is not a valid match in pattern "{}" of {}"#, matched.key, matched.package.file());
            return Err(self.invalid_specifier(&matched.fill(matched.key), &reason));
        }
        // A URL drops tabs and line breaks, which could hide a `..` from the tests above.
        let root = to_file_url(&child_of(&matched.package.folder, ""));
        let url = Url::parse(&[root.as_str(), &matched.fill(inside)].concat());
        url.filter(|url| url.to_string().starts_with(&root)).ok_or_else(|| invalid(self))
    }

    fn resolve_conditions(&mut self, matched: Match, conditions: &Map<String, Json>) -> Outcome<Target> {
        if conditions.keys().any(|key| key.parse::<u32>().is_ok_and(|index| index.to_string() == *key)) {
            return Err(
                self.invalid_config(&matched.package.file(), r#""exports" cannot contain numeric property keys"#)
            );
        }
        let active = &self.rules.conditions;
        for (_, target) in conditions.iter().filter(|(name, _)| *name == "default" || active.contains(name)) {
            match self.resolve_target(matched, target)? {
                Target::Unmatched => {}
                settled => return Ok(settled),
            }
        }
        Ok(Target::Unmatched)
    }

    /// The first choice that is valid wins, whether or not its file exists.
    fn resolve_fallbacks(&mut self, matched: Match, choices: &[Json]) -> Outcome<Target> {
        let mut last = Ok(if choices.is_empty() { Target::Hidden } else { Target::Unmatched });
        for choice in choices {
            match self.resolve_target(matched, choice) {
                Ok(Target::Unmatched) => {}
                passed_over @ (Ok(Target::Hidden) | Err(Problem { code: INVALID_TARGET, .. })) => last = passed_over,
                settled => return settled,
            }
        }
        last
    }

    fn invalid_target(&self, matched: Match, target: &Json) -> Problem {
        let (field, key) = (if matched.is_in_imports() { "imports" } else { "exports" }, matched.key);
        let file = matched.package.file();
        let message = format!(r#"Invalid "{field}" target {target} defined for '{key}' in the package config {file}"#);
        let mut problem = self.problem(INVALID_TARGET, message);
        if !matched.is_in_imports() && target.as_str().is_some_and(|text| !text.is_empty() && !text.starts_with("./")) {
            problem.message.push_str(r#"; targets must start with "./""#);
        }
        problem
    }

    pub(super) fn invalid_specifier(&self, specifier: &str, reason: &str) -> Problem {
        self.problem("ERR_INVALID_MODULE_SPECIFIER", format!(r#"Invalid module "{specifier}" {reason}"#))
    }
}
