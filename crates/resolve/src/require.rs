//! The algorithm of `require`. JavaScript lists the folders to search, since programs change that list.

use super::package::Package;
use super::paths::{child_of, is_path, join, split_package_name};
use super::{Kind, Outcome, Problem, Search};
use glowplug_url::Url;

const NOT_FOUND: &str = "MODULE_NOT_FOUND";

impl Search<'_> {
    /// LOAD_PACKAGE_IMPORTS and LOAD_PACKAGE_SELF: what the package that governs a folder says of a request.
    pub fn find_in_own_package(&mut self, request: &str, folder: &str) -> Outcome<Option<String>> {
        if request.starts_with('#')
            && let Some(package) = self.package_governing(folder)?.filter(|package| package.imports.is_some())
        {
            return match self.resolve_private_import(request, Some(&package)) {
                Err(Problem { code: "ERR_MODULE_NOT_FOUND", .. }) => Err(not_found(request)),
                Ok(url) if url.scheme() == "node" => Ok(Some(url.path().into())),
                other => self.mapped_file(&other?).map(Some),
            };
        }
        self.resolve_own_name(request, folder)?.map(|url| self.mapped_file(&url)).transpose()
    }

    /// LOAD_NODE_MODULES, or for a path the same steps from the folders that it may be relative to.
    pub fn find_file(&mut self, request: &str, folders: &[String], endings: &[String]) -> Outcome<Option<String>> {
        let must_be_folder = matches!(request.rsplit('/').next(), Some("" | "." | ".."));
        for folder in folders {
            if !is_path(request) {
                if !self.resolver.files.may_be_folder(folder) {
                    continue;
                }
                if let Some(file) = self.find_export(request, folder)? {
                    return Ok(Some(file));
                }
            }
            let path = join(folder, request);
            let entry = self.resolver.files.find(&path);
            let mut found = match entry {
                _ if must_be_folder => None,
                Some(entry) if entry.kind == Kind::File => Some(self.name_of(&path, entry)),
                _ => self.with_ending(&path, endings),
            };
            if found.is_none() && entry.is_some_and(|entry| entry.kind == Kind::Folder) {
                found = self.find_in_folder(&path, endings)?;
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// LOAD_PACKAGE_EXPORTS
    fn find_export(&mut self, request: &str, folder: &str) -> Outcome<Option<String>> {
        let Some((name, rest)) = split_package_name(request) else { return Ok(None) };
        match self.package_in(&join(folder, name))?.as_deref() {
            Some(package @ Package { exports: Some(exports), .. }) => {
                let url = self.resolve_export(package, exports, rest)?;
                self.mapped_file(&url).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// RESOLVE_ESM_MATCH
    fn mapped_file(&mut self, url: &Url) -> Outcome<String> {
        let path = self.checked_path(url)?;
        self.file_at(&path).ok_or_else(|| not_found(&path))
    }

    fn with_ending(&mut self, path: &str, endings: &[String]) -> Option<String> {
        endings.iter().find_map(|ending| self.file_at(&[path, ending].concat()))
    }

    /// LOAD_AS_DIRECTORY
    fn find_in_folder(&mut self, folder: &str, endings: &[String]) -> Outcome<Option<String>> {
        let (package, index) = (self.package_in(folder)?, child_of(folder, "index"));
        let Some(package @ Package { main: Some(main), .. }) = package.as_deref() else {
            return Ok(self.with_ending(&index, endings));
        };
        let path = join(folder, main);
        let named = self.file_at(&path).or_else(|| self.with_ending(&path, endings));
        if let Some(file) = named.or_else(|| self.with_ending(&child_of(&path, "index"), endings)) {
            return Ok(Some(file));
        }
        // The search ends here, since a package of this name further up is another version.
        let Some(file) = self.with_ending(&index, endings) else {
            let message = format!(r#"Cannot find module '{path}'. Check the "main" of {}"#, package.file());
            return Err(Problem { code: NOT_FOUND, message });
        };
        let message =
            format!("Invalid 'main' field in '{}' of '{main}'. Fix it, or tell the module author", package.file());
        self.resolver.deprecation = Some(Problem { code: "DEP0128", message });
        Ok(Some(file))
    }
}

fn not_found(name: &str) -> Problem {
    Problem { code: NOT_FOUND, message: format!("Cannot find module '{name}'") }
}
