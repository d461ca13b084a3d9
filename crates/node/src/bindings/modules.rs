//! Finding, reading and linking modules.

use crate::errno::or_errno;
use glowplug::Value;
use oxc_resolver::{ResolveError, ResolveOptions, Resolver};
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::Path;

glowplug::bindings! {
    pub(super) static TABLE = {
        // Gives a path, or an error's code and message. With no extensions, the specifier must be a file's full name.
        "resolve" => |cx, folder: String, specifier: String, conditions: Vec<String>, extensions: Vec<String>, follows_links: bool| {
            match cx.state::<Resolvers>().resolve(&folder, &specifier, Rules { conditions, extensions, follows_links, is_subpath_import: specifier.starts_with('#') }) {
                Ok(path) => cx.to_value(path)?,
                Err(error) => cx.to_value(describe(error))?,
            }
        },
        "realPath" => |cx, path: String| or_errno(std::fs::canonicalize(path).map(|path| path.to_string_lossy().into_owned())),
        "isFolder" => |cx, path: String| or_errno(std::fs::metadata(path).map(|status| status.is_dir())),
        "readText" => |cx, path: String| or_errno(std::fs::read(path).map(decode)),
        "readStandardInput" => |cx| {
            let mut bytes = Vec::new();
            or_errno(io::stdin().read_to_end(&mut bytes).map(|_| decode(bytes)))
        },
        "setHooks" => |cx, hooks: Value| cx.set_module_hooks(hooks)?,
        "importNow" => |cx, name: String| cx.import_now(&name)?,
        "checkSyntax" => |cx, name: String, source: Value| cx.check_module_syntax(&name, source)?,
    };
}

/// Bytes that are not UTF-8 become U+FFFD, as in Node.
fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Rules {
    conditions: Vec<String>,
    extensions: Vec<String>,
    follows_links: bool,
    is_subpath_import: bool,
}

/// They share one cache of the file system.
#[derive(Default)]
struct Resolvers(HashMap<Rules, Resolver>);

impl Resolvers {
    fn resolve(&mut self, folder: &str, specifier: &str, rules: Rules) -> Result<String, ResolveError> {
        if !self.0.contains_key(&rules) {
            let is_for_import = rules.extensions.is_empty();
            let options = ResolveOptions {
                condition_names: rules.conditions.clone(),
                // A package's `main` may leave out its extension even for `import`.
                extensions: if is_for_import {
                    [".js", ".json"].map(String::from).into()
                } else {
                    rules.extensions.clone()
                },
                fully_specified: is_for_import,
                symlinks: rules.follows_links,
                // For a target in `imports`. Other specifiers of built-in modules never get here.
                builtin_modules: rules.is_subpath_import,
                node_path: !is_for_import,
                ..ResolveOptions::default()
            };
            let resolver = match self.0.values().next() {
                Some(other) => other.clone_with_options(options),
                None => Resolver::new(options),
            };
            self.0.insert(rules.clone(), resolver);
        }
        let resolver = &self.0[&rules];
        // The program may have made the file since the cache last looked.
        let found = resolver.resolve(Path::new(folder), specifier).or_else(|_| {
            resolver.clear_cache();
            resolver.resolve(Path::new(folder), specifier)
        })?;
        Ok(found.full_path().to_string_lossy().into_owned())
    }
}

fn describe(error: ResolveError) -> (&'static str, String) {
    let code = match &error {
        ResolveError::Json(json) => {
            return (
                "ERR_INVALID_PACKAGE_CONFIG",
                format!("Invalid package config {}: {}", json.path.display(), json.message),
            );
        }
        ResolveError::Builtin { resolved, .. } => return ("BUILTIN", resolved.clone()),
        ResolveError::PackagePathNotExported { .. } => "ERR_PACKAGE_PATH_NOT_EXPORTED",
        ResolveError::PackageImportNotDefined(..) => "ERR_PACKAGE_IMPORT_NOT_DEFINED",
        ResolveError::InvalidPackageTarget(..) => "ERR_INVALID_PACKAGE_TARGET",
        ResolveError::InvalidModuleSpecifier(..) => "ERR_INVALID_MODULE_SPECIFIER",
        ResolveError::InvalidPackageConfig(_)
        | ResolveError::InvalidPackageConfigDefault(_)
        | ResolveError::InvalidPackageConfigDirectory(_) => "ERR_INVALID_PACKAGE_CONFIG",
        _ => "NOT_FOUND",
    };
    (code, error.to_string())
}
