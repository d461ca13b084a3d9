//! Finding, reading and linking modules.

use crate::cache::image::{self, Part};
use crate::errno::or_errno;
use crate::export_names;
use glowplug::{Context, FromValue, Result, Value};
use glowplug_resolve::{Kind, Outcome, Resolver, Rules, Search, decode, shown_name, to_file_url};
use std::io::{self, Read};

glowplug::bindings! {
    pub(super) static TABLE = {
        // Each of these six gives what `search` does.
        "findFile" => |cx, request: String, folders: Vec<String>, extensions: Vec<String>, rules: GivenRules| {
            search(cx, &rules.0, None, |search| search.find_file(&request, &folders, &extensions))?
        },
        "findInOwnPackage" => |cx, request: String, folder: String, importer: String, rules: GivenRules| {
            search(cx, &rules.0, Some(&importer), |search| search.find_in_own_package(&request, &folder))?
        },
        "resolveImport" => |cx, specifier: String, parent: String, rules: GivenRules| {
            let (importer, mut wanted) = (shown_name(&parent), None);
            let result = search(cx, &rules.0, Some(&importer), |search| {
                if let Some(url) = search.locate_plain_file(&specifier, &parent) {
                    return Ok(Some(url));
                }
                let url = search.resolve_url(&specifier, &parent)?;
                search.locate(wanted.insert(url)).map(Some)
            })?;
            // `import.meta.resolve` gives the URL even if no file is there.
            if let Some(url) = wanted.filter(|_| result.is_object()) {
                let url = cx.string(&url.to_string())?;
                cx.define(result, "url", url)?;
            }
            result
        },
        "installedPackage" => |cx, specifier: String, folder: String, importer: String| {
            search(cx, &NO_RULES, Some(&importer), |search| Ok(Some(search.installed_package(&specifier, &folder)?.0)))?
        },
        "packageFile" => |cx, folder: String| {
            search(cx, &NO_RULES, None, |search| Ok(search.package_governing(&folder)?.map(|package| package.file())))?
        },
        "packageType" => |cx, folder: String, importer: String| search(cx, &NO_RULES, Some(&importer), |search| {
            Ok(search.package_governing(&folder)?.and_then(|package| package.module_type.clone()))
        })?,
        "realPath" => |cx, path: String| {
            let files = &mut cx.state::<Resolver>().files;
            or_errno(files.find(&path).map(|entry| files.real_path(&path, entry)).ok_or(nix::Error::ENOENT))
        },
        "isFile" => |cx, path: String| cx.state::<Resolver>().files.find(&path).is_some_and(|entry| entry.kind == Kind::File),
        "readText" => |cx, path: String| match image::unchanged_text(cx, &path) {
            Some(text) => text,
            None => {
                let text = cx.state::<Resolver>().files.read_text(&path);
                image::note_read(cx, &path, text.as_ref().map_or(0, String::len));
                cx.to_value(or_errno(text.map_err(crate::packed::files::as_system_error)))?
            }
        },
        "readStandardInput" => |cx| {
            let mut bytes = Vec::new();
            or_errno(io::stdin().read_to_end(&mut bytes).map(|_| decode(bytes)))
        },
        "toFileUrl" => |cx, path: String| to_file_url(&path),
        // The names that CommonJS source exports, and the specifiers that it re-exports.
        "scanExports" => |cx, source: Value, file: String| match image::derived(cx, &file, source, Part::Exports) {
            Some(found) => found,
            None => {
                let found = export_names::scan(&cx.to_string(source)?);
                cx.to_value((found.names, found.reexports))?
            }
        },
        // The specifiers that source names in an `import`, an `export` or a call of `require`.
        "scanImports" => |cx, source: String| export_names::specifiers(&source),
        // Gives the JavaScript, or else a message, its position and whether the source is valid TypeScript.
        "stripTypes" => |cx, source: Value, file: String| match image::derived(cx, &file, source, Part::WithoutTypes) {
            Some(stripped) => stripped,
            None => match cx.strip_types(source)? {
                Ok(stripped) => stripped,
                Err(error) => cx.to_value((error.message.to_owned(), error.position, error.is_unsupported))?,
            },
        },
        "setHooks" => |cx, hooks: Value| cx.set_module_hooks(hooks)?,
        "importNow" => |cx, name: String| cx.import_now(&name)?,
        "isGraphAsync" => |cx, name: String| cx.is_graph_async(&name)?,
        "checkSyntax" => |cx, name: String, source: Value| cx.check_module_syntax(&name, source)?,
    };
}

/// For the searches that use no map of a package, and name no module.
static NO_RULES: Rules = Rules { conditions: Vec::new(), follows_links: true, builtins: Vec::new() };

struct GivenRules(Rules);

impl<'s> FromValue<'s> for GivenRules {
    fn from_value(cx: &mut Context<'s>, rules: Value<'s>) -> Result<'s, GivenRules> {
        let (conditions, follows_links, builtins) = cx.convert(rules)?;
        Ok(GivenRules(Rules { conditions, follows_links, builtins }))
    }
}

/// Gives what was found, or `undefined`. For an error it gives `[code, message]`, and for a deprecation the same with
/// what was found after them.
fn search<'s>(
    cx: &mut Context<'s>,
    rules: &Rules,
    importer: Option<&str>,
    find: impl FnOnce(&mut Search) -> Outcome<Option<String>>,
) -> Result<'s> {
    let resolver = cx.state::<Resolver>();
    let outcome = find(&mut Search { resolver, rules, importer });
    match (outcome, resolver.deprecation.take()) {
        (Ok(found), None) => cx.to_value(found),
        (Ok(found), Some(deprecation)) => cx.to_value((deprecation.code, deprecation.message, found)),
        (Err(error), _) => cx.to_value((error.code, error.message)),
    }
}
