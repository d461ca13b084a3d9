//! The algorithm of `import`.

use super::package::Package;
use super::paths::{child_of, is_path, join, split_last, split_package_name, to_file_url, upwards_from};
use super::{Kind, Outcome, Problem, Search};
use glowplug_url::Url;

const NOT_FOUND: &str = "ERR_MODULE_NOT_FOUND";
/// What is tried after the `main` of a package that has no `exports`, and then in the place of it.
const MAIN_ENDINGS: [&str; 7] = ["", ".js", ".json", ".node", "/index.js", "/index.json", "/index.node"];
const INDEX_FILES: [&str; 3] = ["index.js", "index.json", "index.node"];

/// The path that a specifier names, if neither it nor its parent's URL has anything that a URL treats specially.
fn plain_path(specifier: &str, parent: &str) -> Option<String> {
    let is_plain = |path: &&str| {
        path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/.-_@+$".contains(&byte)) && !path.contains("//")
    };
    let path = specifier.strip_prefix("file://").filter(|path| path.starts_with('/')).unwrap_or(specifier);
    let path = Some(path).filter(|path| is_path(path) && !path.ends_with(['/', '.'])).filter(is_plain)?;
    let (folder, _) =
        split_last(parent.strip_prefix("file://").filter(|path| path.starts_with('/')).filter(is_plain)?)?;
    Some(join(folder, path))
}

impl Search<'_> {
    /// A short way to what `resolve_url` and `locate` give, which serves most imports without parsing a URL.
    pub fn locate_plain_file(&mut self, specifier: &str, parent: &str) -> Option<String> {
        self.file_at(&plain_path(specifier, parent)?).map(|file| to_file_url(&file))
    }

    /// ESM_RESOLVE, up to where it looks for the file. The caller has dealt with the names of built-in modules.
    pub fn resolve_url(&mut self, specifier: &str, parent: &str) -> Outcome<Url> {
        let unsupported = || {
            let message = format!(r#"Cannot resolve "{specifier}" from "{parent}", which is in no folder"#);
            Problem { code: "ERR_UNSUPPORTED_RESOLVE_REQUEST", message }
        };
        if is_path(specifier) {
            return Url::parse(parent).and_then(|parent| parent.join(specifier)).ok_or_else(unsupported);
        }
        if let Some(url) = Url::parse(specifier) {
            return Ok(url);
        }
        let parent = Url::parse(parent).filter(|parent| parent.scheme() == "file").ok_or_else(unsupported)?;
        let parent = parent.decoded_path();
        let folder = split_last(&parent).map_or("/", |(folder, _)| folder);
        if !specifier.starts_with('#') {
            return self.resolve_package(specifier, folder);
        }
        let package = self.package_governing(folder)?;
        self.resolve_private_import(specifier, package.as_deref())
    }

    /// The rest of ESM_RESOLVE: the one URL by which the module is known.
    pub fn locate(&mut self, url: &Url) -> Outcome<String> {
        if url.scheme() != "file" {
            return Ok(url.to_string());
        }
        let path = self.checked_path(url)?;
        match self.resolver.files.find(&path) {
            Some(entry) if entry.kind == Kind::File => {
                let tidy = if path.contains("//") { join("/", &path) } else { path };
                let (text, layout) = url.to_text();
                Ok(to_file_url(&self.name_of(&tidy, entry)) + &text[layout.query_start..])
            }
            None if !path.ends_with('/') => Err(self.problem(NOT_FOUND, format!("Cannot find module '{path}'"))),
            _ => {
                let message = format!("Directory import '{path}' is not supported resolving ES modules");
                Err(self.problem("ERR_UNSUPPORTED_DIR_IMPORT", message))
            }
        }
    }

    pub(super) fn checked_path(&self, url: &Url) -> Outcome<String> {
        let is_separator = |after: &str| matches!(after.get(..2), Some("2f" | "2F" | "5c" | "5C"));
        if url.path().split('%').skip(1).any(is_separator) {
            return Err(self.invalid_specifier(url.path(), r#"must not include encoded "/" or "\" characters"#));
        }
        if !url.host().is_empty() {
            return Err(
                self.problem("ERR_INVALID_FILE_URL_HOST", format!(r#"The host of {url} must be "localhost" or empty"#))
            );
        }
        Ok(url.decoded_path())
    }

    /// The folder of the nearest package of that name. No other is tried, since it would be another version.
    pub fn installed_package<'t>(&mut self, specifier: &'t str, from: &str) -> Outcome<(String, &'t str)> {
        let (name, rest) = split_package_name(specifier)
            .ok_or_else(|| self.invalid_specifier(specifier, "is not a valid package name"))?;
        let inside = ["node_modules/", name].concat();
        let mut places = upwards_from(from).map(|folder| child_of(folder, &inside));
        let files = &self.resolver.files;
        match places.find(|place| files.find(place).is_some_and(|entry| entry.kind == Kind::Folder)) {
            Some(folder) => Ok((folder, rest)),
            None => Err(self.problem(NOT_FOUND, format!("Cannot find package '{name}'"))),
        }
    }

    /// PACKAGE_RESOLVE
    pub(super) fn resolve_package(&mut self, specifier: &str, from: &str) -> Outcome<Url> {
        if self.rules.builtins.iter().any(|name| name == specifier) {
            return self.parse(&["node:", specifier].concat());
        }
        if let Some(url) = self.resolve_own_name(specifier, from)? {
            return Ok(url);
        }
        let (folder, rest) = self.installed_package(specifier, from)?;
        match self.package_in(&folder)?.as_deref() {
            Some(package @ Package { exports: Some(exports), .. }) => self.resolve_export(package, exports, rest),
            package if rest.is_empty() => self.resolve_main(&folder, package),
            _ => self.parse(&(to_file_url(&folder) + rest)),
        }
    }

    fn resolve_main(&mut self, folder: &str, package: Option<&Package>) -> Outcome<Url> {
        let main = package.and_then(|package| package.main.as_deref()).map(|main| join(folder, &["./", main].concat()));
        let from_main = main.iter().flat_map(|main| MAIN_ENDINGS.map(|ending| [main, ending].concat()));
        let mut guesses = from_main.chain(INDEX_FILES.iter().map(|name| child_of(folder, name)));
        let files = &self.resolver.files;
        let Some(file) = guesses.find(|path| files.find(path).is_some_and(|entry| entry.kind == Kind::File)) else {
            let wanted = main.clone().unwrap_or_else(|| child_of(folder, INDEX_FILES[0]));
            return Err(self.problem(NOT_FOUND, format!("Cannot find package '{wanted}'")));
        };
        self.parse(&to_file_url(&file))
    }

    fn parse(&self, url: &str) -> Outcome<Url> {
        Url::parse(url).ok_or_else(|| self.invalid_specifier(url, "is not a URL"))
    }
}
